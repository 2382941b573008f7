"""The rules of `a @ b`, and the copies that strides can force."""

from __future__ import annotations

import itertools
from typing import TypeAlias

from ._frameworks import Array, Framework
from ._native import Error
from ._packed import Packed
from ._product import Product, Scalars
from ._sparse24 import Sparse24
from ._views import View, dtype_name, packed_strides, swapped, tsm_type

Operand: TypeAlias = Array | Sparse24 | Packed
Activation: TypeAlias = str | tuple[str, float] | tuple[str, float, float] | None

# tsm_activation, and the defaults of its parameters.
ACTIVATIONS: dict[str, tuple[int, tuple[float, ...]]] = {
    "none": (0, ()),
    "abs": (1, ()),
    "relu": (2, ()),
    "leaky_relu": (3, (0.01,)),
    "clipped_relu": (4, (0.0, 6.0)),
    "sigmoid": (5, ()),
    "silu": (6, ()),
    "gelu": (7, ()),
    "scaled_gelu": (8, (1.0,)),
    "tanh": (9, (1.0, 1.0)),
}


def activation_of(activation: Activation) -> tuple[int, float, float]:
    name, given = (
        (activation[0], activation[1:]) if isinstance(activation, tuple) else (activation or "none", ())
    )
    if name not in ACTIVATIONS:
        raise Error(f"the activation {name!r} is not one of {', '.join(ACTIVATIONS)}")
    code, defaults = ACTIVATIONS[name]
    if len(given) > len(defaults):
        raise Error(f"{name} takes {len(defaults)} parameters, and not {len(given)}")
    values = (*given, *defaults[len(given) :], 0.0, 0.0)
    return code, values[0], values[1]


def _usual_output(a: str, b: str) -> str:
    wide = [dtype for dtype in (a, b) if not dtype.startswith("float8")]
    return "bfloat16" if not wide else "int32" if wide[0] == "int8" else wide[0]


class Gemm:
    """One call. A vector operand becomes a matrix of one row or column, an axis that the result lacks."""

    def __init__(self, framework: Framework, a: Operand, b: Operand, scalars: Scalars) -> None:
        self.framework = framework
        left, right = self._operand(a, "a"), self._operand(b, "b")
        if left.is_sparse and right.is_sparse:
            raise Error("only one of a and b can be sparse")
        self.has_rows, self.has_columns = len(left.shape) > 1, len(right.shape) > 1
        shapes = f"a has the shape {left.shape}, and b {right.shape}"
        left = left if self.has_rows else left.with_axis(1)
        right = right if self.has_columns else right.with_axis(0)
        pairs = list(itertools.zip_longest(left.shape[-3::-1], right.shape[-3::-1], fillvalue=1))
        if left.shape[-1] != right.shape[-2] or any(x != y and 1 not in (x, y) for x, y in pairs):
            raise Error(f"{shapes}: they cannot be multiplied")
        batch = tuple(y if x == 1 else x for x, y in reversed(pairs))
        self.a = left.broadcast(batch + left.shape[-2:], "a")
        self.b = right.broadcast(batch + right.shape[-2:], "b")
        self.shape = batch + left.shape[-2:-1] * self.has_rows + right.shape[-1:] * self.has_columns
        self.scalars = scalars._replace(tf32=scalars.tf32 or left.is_sparse or right.is_sparse)

    def run(self, c: Array, bias: Array, out: Array, out_dtype: object) -> Array:
        framework = self.framework
        if self.scalars.beta != 0 and c is None:
            raise Error("beta is not 0, but there is no c")
        given_c = framework.view(c, "c") if self.scalars.beta != 0 else None
        given_out = framework.view(out, "out", writable=True) if out is not None else None
        dtype = self._output_type(out_dtype, given_out, given_c)
        if given_out and given_out.shape != self.shape:
            raise Error(f"out has the shape {given_out.shape}, but the result {self.shape}")
        c_view = given_c and self._like_result(given_c, "c")
        bias_view = None if bias is None else self._like_result(framework.packed_view(bias, "bias"), "bias")

        orders = self._orders(dtype)
        result, order = out, None
        if given_out:
            d = self._like_result(given_out, "out")
            is_in_place = c_view and (c_view.address, c_view.strides) == (d.address, d.strides)
            inputs = (self.a, self.b, bias_view, None if is_in_place else c_view)
            if not any(view and view.may_overlap(d) for view in inputs):
                order = next((each for each in orders if _lies_in(d, each)), None)
        if order is None:
            order = orders[0]
            result = self._allocate(dtype, order)
            d = self._like_result(framework.view(result, "the result"), "the result")
        if c_view and not _lies_in(c_view, order):
            framework.assign(result, c, "c")
            c_view = d

        product = Product(self.a, self.b, d, c_view, bias_view)
        self._enqueue(product if order == "C" else product.transposed())
        if out is not None and result is not out:
            framework.assign(out, result, "out")
        return result if out is None else out

    def _operand(self, operand: Operand, name: str) -> View:
        if isinstance(operand, Sparse24 | Packed):
            if operand.is_transposed != (name == "b"):
                kind, call = ("packed", "pack") if isinstance(operand, Packed) else ("2:4", "compress24")
                raise Error(f"{name} is not {kind} along K: use {call}(a), or {call}(b.T).T")
            return operand._view(self.framework, name)
        view = self.framework.view(operand, name)
        if not view.shape:
            raise Error(f"{name} is a scalar")
        is_usable = (view if len(view.shape) > 1 else view.with_axis(1)).is_matrix()
        return view if is_usable else self.framework.packed_view(operand, name)

    def _output_type(self, out_dtype: object, out: View | None, c: View | None) -> str:
        named = {name: view.dtype for name, view in (("out", out), ("c", c)) if view}
        if out_dtype is not None:
            named["out_dtype"] = dtype_name(out_dtype)
        if len(set(named.values())) > 1:
            raise Error(", but ".join(f"{name} is {dtype}" for name, dtype in named.items()))
        dtype = next(iter(named.values()), _usual_output(self.a.dtype, self.b.dtype))
        tsm_type(dtype)
        return dtype

    def _like_result(self, view: View, name: str) -> View:
        view = view.broadcast(self.shape, name)
        view = view if self.has_columns else view.with_axis(0)
        return view if self.has_rows else view.with_axis(1)

    def _orders(self, dtype: str) -> str:
        """In which the library can write the result. Each has a sparse operand on another side."""
        if not self.a.is_sparse and not self.b.is_sparse:
            return "CF"
        if self.a.contents or self.b.contents:
            return "F" if self.a.contents else "C"
        shape = (self.a.shape[-2], self.b.shape[-1])
        by_rows = Product(self.a, self.b, View(None, 0, shape, packed_strides(shape), dtype))
        by_columns = by_rows._replace(d=by_rows.d._replace(strides=(1, shape[0]))).transposed()
        supports = self.framework.library.supports
        found = "C" * supports(by_rows.arguments(self.scalars)) + "F" * supports(
            by_columns.arguments(self.scalars)
        )
        return found or "C"

    def _allocate(self, dtype: str, order: str) -> Array:
        if order == "F" and self.has_rows and self.has_columns:
            return self.framework.empty(swapped(self.shape), dtype).swapaxes(-1, -2)
        return self.framework.empty(self.shape, dtype)

    def _enqueue(self, product: Product) -> None:
        library, workspace = self.framework.library, None
        for args in product.calls(self.scalars):
            if size := library.workspace_size(args):
                if workspace is None or workspace.shape[0] < size:
                    workspace = self.framework.scratch(size)
                args.workspace, args.workspace_size = workspace.address, size
            library.gemm(args, self.framework.stream)


def _lies_in(view: View, order: str) -> bool:
    return (view if order == "C" else view.transposed()).row_pitch() is not None
