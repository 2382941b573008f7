"""From a row-major product of strided views to column-major calls of tsm_gemm."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ._native import Error, GemmArgs
from ._views import OP_N, OP_T, Shape, View, tsm_type

SPARSE_A, SPARSE_B, PACKED_A = 1, 2, 3
ALONG_M, ALONG_N = 0, 1


class Scalars(NamedTuple):
    alpha: complex
    beta: complex
    activation: tuple[int, float, float]
    tf32: bool | None  # None if the caller did not say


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
    """A call walks the last batch axes, as far as each view has one stride for them. Calls walk the rest."""

    def __init__(self, shape: Shape, views: Collection[View]) -> None:
        self.shape, self.count, self.inner = shape, 1, None
        self.outer = outer = [axis for axis, extent in enumerate(shape[:-2]) if extent != 1]
        if outer and all(view.strides[outer[-1]] >= 0 for view in views):
            self.inner = inner = outer.pop()
            self.count = shape[inner]
            while outer and all(v.strides[outer[-1]] == v.strides[inner] * self.count for v in views):
                self.count *= shape[outer.pop()]

    def stride(self, view: View) -> int:
        return 0 if self.inner is None else view.strides[self.inner]

    def starts(self) -> Iterable[Shape]:
        """An index for each call."""
        return () if 0 in self.shape else itertools.product(*(range(self.shape[axis]) for axis in self.outer))

    def address(self, view: View, index: Shape) -> int:
        offset = sum(i * view.strides[axis] for i, axis in zip(index, self.outer, strict=True))
        return view.address + offset * view.element_bytes


class Product(NamedTuple):
    """All views have the same batch axes, and those of c and bias have the shape of d."""

    a: View
    b: View
    d: View
    c: View | None = None
    bias: View | None = None

    def transposed(self) -> Product:
        c, bias = (view and view.transposed() for view in (self.c, self.bias))
        return Product(self.b.transposed(), self.a.transposed(), self.d.transposed(), c, bias)

    def arguments(self, scalars: Scalars) -> GemmArgs:
        """Without addresses and batches. A row-major d is the column-major b^T a^T."""
        args = GemmArgs()
        (args.n, args.k), args.m = self.a.shape[-2:], self.b.shape[-1]
        args.alpha, args.alpha_imag = scalars.alpha.real, scalars.alpha.imag
        args.beta, args.beta_imag = scalars.beta.real, scalars.beta.imag
        args.activate(*scalars.activation)
        tf32 = bool(scalars.tf32)
        args.a_type, args.b_type = tsm_type(self.b.dtype, tf32), tsm_type(self.a.dtype, tf32)
        args.trans_a, args.lda = _storage(self.b.transposed(), OP_T)
        args.trans_b, args.ldb = _storage(self.a, OP_N)
        args.sparse = SPARSE_A * self.b.is_sparse + SPARSE_B * self.a.is_sparse
        if self.b.contents:
            args.sparse = PACKED_A
            args = args.with_packed(*self.b.contents)
        args.d_type, args.ldd = tsm_type(self.d.dtype), self.d.row_pitch() or 0
        args.ldc = (self.c or self.d).row_pitch() or 0
        if self.bias:
            if not runs_along_rows(self.bias) and not runs_along_rows(self.bias.transposed()):
                raise Error("bias must have one value for each column of the result, or one for each row")
            args.bias_type = tsm_type(self.bias.dtype)
            args.bias_axis = ALONG_M if runs_along_rows(self.bias) else ALONG_N
        return args

    def calls(self, scalars: Scalars, batches: Batches | None = None) -> Iterator[GemmArgs]:
        """One, unless the batch axes cannot be walked with one stride."""
        args = self.arguments(scalars)
        views = {name: view for name, view in zip(("b", "a", "d", "c", "bias"), self, strict=True) if view}
        batches = batches or Batches(self.d.shape, views.values())
        args.batch = batches.count
        for name, view in views.items():
            setattr(args, f"stride_{name}", batches.stride(view))
        for index in batches.starts():
            for name, view in views.items():
                setattr(args, name, batches.address(view, index))
            yield args
