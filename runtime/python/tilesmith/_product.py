"""From a row-major product of strided views to column-major calls of tsm_gemm."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ._extras import ALONG_M, ALONG_N, Extras
from ._native import Error, GemmArgs
from ._views import OP_N, OP_T, Shape, View, tsm_type

SPARSE_A, SPARSE_B, PACKED_A = 1, 2, 3
FAST_ACCUMULATION, CONSTANT_A, CONSTANT_B = 2, 4, 8


class Scalars(NamedTuple):
    alpha: complex = 1
    beta: complex = 0
    activation: tuple[int, float, float] = (0, 0, 0)
    tf32: bool = False
    math_type: int = 0
    fast_accumulation: bool = False
    max_multiprocessors: int = 0
    kernel: str | None = None


def runs_along_rows(vector: View) -> bool:
    """Whether every row is the same adjacent values."""
    (rows, columns), (row_stride, column_stride) = vector.shape[-2:], vector.strides[-2:]
    return 0 in vector.shape or ((rows == 1 or row_stride == 0) and (columns == 1 or column_stride == 1))


def _storage(k_last: View, if_k_major: int) -> tuple[int, int]:
    """An operand's transpose and leading dimension. Where it may be either, K-major has the most kernels."""
    if k_last.is_sparse:
        return if_k_major, 1
    if pitch := k_last.row_pitch():
        return if_k_major, pitch
    return OP_N + OP_T - if_k_major, k_last.transposed().row_pitch() or 0


class Batches:
    """A call walks the last batch axes, as far as each view has one stride for them. Calls walk the rest.

    The views in `shared` have no stride in a call, and so must be the same for all its batches."""

    def __init__(self, shape: Shape, views: Collection[View], shared: Collection[View]) -> None:
        self.shape, self.count, self.inner = shape, 1, None
        self.outer = outer = [axis for axis, extent in enumerate(shape[:-2]) if extent != 1]
        if 0 in shape[:-2]:
            self.count, self.outer = 0, []
        elif outer and all(v.strides[outer[-1]] >= 0 for v in views) and not _vary(shared, outer[-1]):
            self.inner = inner = outer.pop()
            self.count = shape[inner]
            while outer and all(
                v.strides[outer[-1]] == v.strides[inner] * self.count for v in (*views, *shared)
            ):
                self.count *= shape[outer.pop()]

    def stride(self, view: View) -> int:
        return 0 if self.inner is None else view.strides[self.inner]

    def starts(self) -> Iterable[Shape]:
        """An index for each call."""
        return itertools.product(*(range(self.shape[axis]) for axis in self.outer))

    def address(self, view: View, index: Shape) -> int:
        offset = sum(i * view.strides[axis] for i, axis in zip(index, self.outer, strict=True))
        if offset and view.is_sparse:
            raise Error(
                "a sparse or quantised stack is multiplied in one launch, whose batches share their scales "
                "and have no negative strides: pass such scales to an epilogue, or copy such arrays"
            )
        return view.address + offset * view.element_bytes


def _vary(views: Collection[View], axis: int) -> bool:
    return any(view.strides[axis] for view in views)


class Product(NamedTuple):
    """All views have the same batch axes, and those of c, bias and e have the shape of d."""

    a: View
    b: View
    d: View
    c: View | None = None
    bias: View | None = None
    e: View | None = None
    extras: Extras = Extras()

    def transposed(self) -> Product:
        a, b, d = (view.transposed() for view in (self.a, self.b, self.d))
        c, bias, e = (view and view.transposed() for view in (self.c, self.bias, self.e))
        return Product(b, a, d, c, bias, e, self.extras.transposed())

    def arguments(self, scalars: Scalars) -> GemmArgs:
        """Without addresses and batches. A row-major d is the column-major b^T a^T."""
        args = GemmArgs()
        (args.n, args.k), args.m = self.a.shape[-2:], self.b.shape[-1]
        args.alpha, args.alpha_imag = scalars.alpha.real, scalars.alpha.imag
        args.beta, args.beta_imag = scalars.beta.real, scalars.beta.imag
        args.activate(*scalars.activation)
        args.math_type, args.max_multiprocessors = scalars.math_type, scalars.max_multiprocessors
        args.flags = FAST_ACCUMULATION * scalars.fast_accumulation
        args.flags |= CONSTANT_A * self.b.is_constant | CONSTANT_B * self.a.is_constant
        if scalars.kernel is not None:
            args.pin(scalars.kernel)
        args.a_type, args.b_type = tsm_type(self.b.dtype, scalars.tf32), tsm_type(self.a.dtype, scalars.tf32)
        args.trans_a, args.lda = _storage(self.b.transposed(), OP_T)
        args.trans_b, args.ldb = _storage(self.a, OP_N)
        if self.b.quantization:
            args.quantize_a(self.b.quantization)
        if self.a.quantization:
            args.quantize_b(self.a.quantization)
        if not self.a.quantization and not self.b.quantization:
            args.sparse = SPARSE_A * self.b.is_sparse + SPARSE_B * self.a.is_sparse
        if self.b.contents:
            args.sparse = PACKED_A
            args.set_packed(self.b.contents)
        args.d_type, args.ldd = tsm_type(self.d.dtype), self.d.row_pitch() or 0
        args.ldc = (self.c or self.d).row_pitch() or 0
        if self.e:
            args.e_type, args.lde = tsm_type(self.e.dtype), self.e.row_pitch() or 0
        self.extras.describe(args)
        if self.bias:
            if not runs_along_rows(self.bias) and not runs_along_rows(self.bias.transposed()):
                raise Error("bias must have one value for each column of the result, or one for each row")
            if args.bias_type not in (0, tsm_type(self.bias.dtype)):
                raise Error("bias and bias_gradient must be of one type")
            args.bias_type = tsm_type(self.bias.dtype)
            args.bias_axis = ALONG_M if runs_along_rows(self.bias) else ALONG_N
        return args

    def batches(self, others: Collection[View] = ()) -> Batches:
        strided, shared = self._views()
        return Batches(self.d.shape, [*strided.values(), *others], shared.values())

    def calls(self, scalars: Scalars, batches: Batches | None = None) -> Iterator[GemmArgs]:
        """One, unless the batch axes cannot be walked with one stride."""
        common, batches = self.arguments(scalars), batches or self.batches()
        strided, shared = self._views()
        common.batch = batches.count
        for name, view in strided.items():
            setattr(common, f"stride_{name}", batches.stride(view))
        for index in batches.starts():
            args = common.copy()
            for name, view in (strided | shared).items():
                setattr(args, name, batches.address(view, index))
            yield args

    def _views(self) -> tuple[dict[str, View], dict[str, View]]:
        """By their fields: those that have a stride, and the others."""
        shared = self.extras.views()
        strided = {"a": self.b, "b": self.a, "d": self.d, "c": self.c, "bias": self.bias, "e": self.e}
        strided["bias_gradient"] = shared.pop("bias_gradient", None)
        return {name: view for name, view in strided.items() if view}, shared
