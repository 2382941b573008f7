"""The rules of `a @ b`, and the copies that strides can force."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import TypeAlias

from ._frameworks import Array, Framework
from ._names import renamed
from ._native import Error, GemmArgs, usual_output
from ._packed import Packed
from ._product import Product, Scalars
from ._sparse24 import Sparse24
from ._views import ELEMENTS, STORED_AS, Shape, View, dtype_name, packed_strides, swapped

Operand: TypeAlias = Array | Sparse24 | Packed

# The fields of tsm_gemm_args, as a caller of `gemm` knows them.
FIELDS = {
    "a_type, d_type and sparse": "a, b and the result's type",
    "alpha_imag is not 0": "alpha is complex",
    "beta_imag is not 0": "beta is complex",
    "bias_type": "bias",
    "d_type": "the result",
}


def fields_in(order: str) -> dict[str, str]:
    left, right = ("b", "a") if order == "C" else ("a", "b")
    return {**FIELDS, "a_type": left, "b_type": right}


def _usual_output(a: str, b: str) -> str:
    for name, dtype in (("a", a), ("b", b)):
        if not ELEMENTS[dtype].tsm_type:
            raise Error(f"{name} is of {dtype}, for which there are no kernels")
    if not (output := usual_output(ELEMENTS[a].tsm_type, ELEMENTS[b].tsm_type)):
        raise Error(f"a is {a}, but b {b}: convert one of them")
    return STORED_AS[output]


class Gemm:
    """One call. A vector operand becomes a matrix of one row or column, an axis that the result lacks."""

    def __init__(self, framework: Framework, a: Operand, b: Operand, scalars: Scalars) -> None:
        self.framework = framework
        left, right = self._operand(a, "a"), self._operand(b, "b")
        if left.is_sparse and right.is_sparse:
            raise Error("only one of a and b can be sparse")
        self.usual_output = _usual_output(left.dtype, right.dtype)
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
        if left.dtype == "float32" and (left.is_sparse or right.is_sparse):
            if scalars.tf32 is not None and not scalars.tf32:
                raise Error(
                    f"{'a' if left.is_sparse else 'b'} is compressed float32, which is multiplied as tf32: "
                    "leave out tf32=False, or pass the dense matrix"
                )
            scalars = scalars._replace(tf32=True)
        self.scalars = scalars

    def run(self, c: Array, bias: Array, out: Array, out_dtype: object) -> Array:
        if self.scalars.beta != 0 and c is None:
            raise Error("beta is not 0, but there is no c")
        framework = self.framework
        given_c = framework.view(c, "c") if self.scalars.beta != 0 else None
        bias_view = None if bias is None else self.like_result(framework.packed_view(bias, "bias"), "bias")
        if bias_view and not ELEMENTS[bias_view.dtype].tsm_type:
            raise Error(f"bias is of {bias_view.dtype}, for which there are no kernels")
        with framework.writing(out, "out") as given_out:
            dtype = self.output_type(out_dtype, given_out, given_c)
            if given_out and given_out.shape != self.shape:
                raise Error(f"out has the shape {given_out.shape}, but the result {self.shape}")
            d = self._multiply(given_c and self.like_result(given_c, "c"), bias_view, given_out, dtype)
            if given_out and d.array is not given_out.array:
                framework.assign(given_out.array, d.array, "out")
        return framework.result(d.array) if out is None else out

    def _multiply(self, c: View | None, bias: View | None, out: View | None, dtype: str) -> View:
        """Into `out`, if the kernels can write it there without touching an input; else into a new array."""
        orders, order = self.orders(dtype), None
        if out:
            d = self.like_result(out, "out")
            is_in_place = c and (c.address, c.strides) == (d.address, d.strides)
            inputs = (self.a, self.b, bias, None if is_in_place else c)
            if not any(view and view.may_overlap(d) for view in inputs):
                order = next((each for each in orders if lies_in(d, each)), None)
        if order is None:
            order = orders[0]
            d = self.like_result(
                self.framework.view(self.allocate(self.shape, dtype, order), "the result"), "the result"
            )

        copies_c = c and not lies_in(c, order)
        product = Product(self.a, self.b, d, d if copies_c else c, bias)
        product = product if order == "C" else product.transposed()
        try:
            if c and copies_c and (first := next(product.calls(self.scalars), None)):
                self.framework.library.workspace_size(first)  # refuses a bad call before d changes
                self.framework.assign(d.array, c.array, "c")
            self.enqueue(product.calls(self.scalars))
        except Error as error:
            raise renamed(error, fields_in(order)) from None
        return d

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

    def output_type(self, out_dtype: object, out: View | None, c: View | None) -> str:
        named = {name: view.dtype for name, view in (("out", out), ("c", c)) if view}
        if out_dtype is not None:
            named["out_dtype"] = dtype_name(out_dtype)
        if len(set(named.values())) > 1:
            raise Error(", but ".join(f"{name} is {dtype}" for name, dtype in named.items()))
        dtype = next(iter(named.values()), self.usual_output)
        if dtype not in ELEMENTS or not ELEMENTS[dtype].tsm_type:
            raise Error(f"{next(iter(named))} is {dtype}, for which there are no kernels")
        return dtype

    def like_result(self, view: View, name: str) -> View:
        return self.as_matrices(view.broadcast(self.shape, name))

    def as_matrices(self, view: View) -> View:
        """With the axes that a vector operand took from the result."""
        view = view if self.has_columns else view.with_axis(0)
        return view if self.has_rows else view.with_axis(1)

    def orders(self, dtype: str) -> str:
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

    def allocate(self, shape: Shape, dtype: str, order: str) -> Array:
        if order == "F" and self.has_rows and self.has_columns and len(shape) > 1:
            return self.framework.empty(swapped(shape), dtype).swapaxes(-1, -2)
        return self.framework.empty(shape, dtype)

    def enqueue(self, calls: Iterable[GemmArgs]) -> None:
        library, workspace = self.framework.library, None
        for args in calls:
            if size := library.workspace_size(args):
                if workspace is None or workspace.shape[0] < size:
                    workspace = self.framework.scratch(size)
                args.workspace, args.workspace_size = workspace.address, size
            library.gemm(args, self.framework.stream)


def lies_in(view: View, order: str) -> bool:
    return (view if order == "C" else view.transposed()).row_pitch() is not None
