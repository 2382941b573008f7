"""The rules of `a @ b`, and the copies that strides can force."""

from __future__ import annotations

import itertools
import operator
from contextlib import ExitStack

from ._activations import activation_of
from ._call import Call, Operand, storage_of
from ._extras import Extras, ExtrasReader
from ._frameworks import Array, Framework
from ._native import Error, usual_output
from ._packed import Packed
from ._product import Product, Scalars
from ._quantized import Quantized, as_multiplied
from ._sparse24 import Sparse24
from ._views import ELEMENTS, STORED_AS, Shape, View, dtype_name, packed_strides, swapped

# The fields of tsm_gemm_args, as a caller of `gemm` knows them.
FIELDS = {
    "a_type, d_type and sparse": "a, b and the result's type",
    "alpha_imag is not 0": "alpha is complex",
    "beta_imag is not 0": "beta is complex",
    "bias_type": "bias",
    "d_type": "the result",
    "e_type": "pre_activation",
    "e is null": "pre_activation is None",
    "e equals d": "pre_activation is out",
}
OVERLAPPING = {"d": "out", "e": "pre_activation"}


def fields_in(order: str) -> dict[str, str]:
    left, right = ("b", "a") if order == "C" else ("a", "b")
    arrays = {"a": left, "b": right, "scale_a": f"scale_{left}", "scale_b": f"scale_{right}", **OVERLAPPING}
    overlaps = {
        f"{first} overlaps {second}": f"{OVERLAPPING[first]} overlaps {arrays[second]}"
        for first, second in itertools.product(OVERLAPPING, arrays)
    }
    overlaps |= {f"{own} overlaps": f"{name} overlaps" for own, name in OVERLAPPING.items()}
    overlaps |= {f"overlaps {own}": f"overlaps {arrays[own]}" for own in "ab"}
    sides = {"a_type": left, "b_type": right, "scale_a": arrays["scale_a"], "scale_b": arrays["scale_b"]}
    return FIELDS | overlaps | sides


def _usual_output(a: str, b: str, math_type: int) -> str:
    for name, dtype in (("a", a), ("b", b)):
        if not ELEMENTS[dtype].tsm_type:
            raise Error(f"{name} is of {dtype}, for which there are no kernels")
    if not (output := usual_output(math_type or ELEMENTS[a].tsm_type, math_type or ELEMENTS[b].tsm_type)):
        raise Error(f"a is {a}, but b {b}: convert one of them, or name a math_type")
    return STORED_AS[output]


def _scalars_of(call: Call) -> Scalars:
    """But for alpha and beta."""
    math = None if call.math_type is None else dtype_name(call.math_type)
    if math not in (None, "tf32") and not (math in ELEMENTS and ELEMENTS[math].tsm_type):
        raise Error(f"math_type is {math}, for which there are no kernels")
    if math and call.tf32 is not None and bool(call.tf32) != (math == "tf32"):
        raise Error(f"math_type is {math}, but tf32 is {call.tf32}")
    try:
        cap = operator.index(0 if call.max_multiprocessors is None else call.max_multiprocessors)
    except TypeError:
        cap = -1
    if not 0 <= cap < 2**31:
        raise Error(f"max_multiprocessors is {call.max_multiprocessors!r}, and not a count")
    if call.kernel is not None and not (isinstance(call.kernel, str) and call.kernel.isidentifier()):
        raise Error(f"kernel is {call.kernel!r}, and not a kernel's name")
    return Scalars(
        activation=activation_of(call.activation),
        tf32=bool(call.tf32) or math == "tf32",
        math_type=ELEMENTS[math].tsm_type if math in ELEMENTS else 0,
        fast_accumulation=bool(call.fast_accumulation),
        max_multiprocessors=cap,
        kernel=call.kernel,
    )


class Gemm:
    """One product. A vector operand becomes a matrix of one row or column, an axis that the result lacks."""

    def __init__(self, framework: Framework, call: Call) -> None:
        self.framework, self.call = framework, call
        self.scalars, self.extras = _scalars_of(call), Extras()
        parameters = call.activation if isinstance(call.activation, list | tuple) else ()
        framework.note_host_read(call.tf32, call.fast_accumulation, call.max_multiprocessors, *parameters)
        left, right = self._operand(call.a, "a"), self._operand(call.b, "b")
        are_quantized = left.quantization and right.quantization
        if left.is_sparse and right.is_sparse and not are_quantized:
            raise Error("only one of a and b can be sparse, and then the other is not quantised")
        like_left = left.dtype
        if left.quantization or right.quantization:
            left, right = as_multiplied(framework.library, left, right, STORED_AS.get(self.scalars.math_type))
        self.usual_output = (
            like_left if are_quantized else _usual_output(left.dtype, right.dtype, self.scalars.math_type)
        )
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
            if call.tf32 is not None and not call.tf32:
                raise Error(
                    f"{'a' if left.is_sparse else 'b'} is compressed float32, which is multiplied as tf32: "
                    "leave out tf32=False, or pass the dense matrix"
                )
            self.scalars = self.scalars._replace(tf32=True)

    def read_extras(self, dtype: str, is_gated: bool, writes: ExitStack) -> None:
        """Alpha and beta too, once the result's type is known."""
        shape = (*self.a.shape[:-1], self.b.shape[-1])
        columns = shape[-1] // 2 if is_gated and self.has_columns else shape[-1]
        reader = ExtrasReader(self.framework, self.call, shape, dtype, columns)
        alpha, beta, self.extras = reader.read(self.like_result, writes)
        self.scalars = self.scalars._replace(alpha=alpha, beta=beta)

    def inputs(self) -> list[View]:
        return [self.a, self.b, *self.extras._replace(amax=None, bias_gradient=None).views().values()]

    def _operand(self, operand: Operand, name: str) -> View:
        view = self._addressable(operand, name)
        # A copy was written just now.
        is_constant = self.call.constant in (name, "ab") and view.array is storage_of(operand)
        return view._replace(is_constant=is_constant)

    def _addressable(self, operand: Operand, name: str) -> View:
        if isinstance(operand, Quantized):
            if operand.is_transposed != (name == "b"):
                raise Error(f"{name} is not quantised along K: use quantize(a, ...), or quantize(b.T, ...).T")
            return operand._view(self.framework, name)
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
        orders = self._orders(dtype)
        if not self.extras.bias_gradient or self.extras.summed != "out":
            return orders
        if "C" not in orders:
            raise Error("the library's kernels for this sparse operand give no bias_gradient of out")
        return "C"

    def _orders(self, dtype: str) -> str:
        if not self.a.is_sparse and not self.b.is_sparse:
            return "CF"
        if self.a.quantization or self.b.quantization:
            # The weights become the library's A, but either side would do.
            return "C" if self.b.quantization or self.extras.bias_gradient else "F"
        if self.a.contents or self.b.contents:
            return "F" if self.a.contents else "C"
        shape = (self.a.shape[-2], self.b.shape[-1])
        scalars = self.scalars._replace(activation=(0, 0, 0))
        by_rows = Product(self.a, self.b, View(None, 0, shape, packed_strides(shape), dtype))
        by_columns = by_rows._replace(d=by_rows.d._replace(strides=(1, shape[0]))).transposed()
        supports = self.framework.library.supports
        found = "C" * supports(by_rows.arguments(scalars)) + "F" * supports(by_columns.arguments(scalars))
        return found or "C"

    def allocate(self, shape: Shape, dtype: str, order: str) -> Array:
        if order == "F" and self.has_rows and self.has_columns and len(shape) > 1:
            return self.framework.empty(swapped(shape), dtype).swapaxes(-1, -2)
        return self.framework.empty(shape, dtype)

    def new_result(self, dtype: str, order: str) -> View:
        return self.like_result(
            self.framework.view(self.allocate(self.shape, dtype, order), "the result"), "the result"
        )


def lies_in(view: View, order: str) -> bool:
    return (view if order == "C" else view.transposed()).row_pitch() is not None
