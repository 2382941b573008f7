"""What a product takes and gives beside its matrices: its factors and scales, amax and the bias gradient."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import NamedTuple

from ._call import Call, is_number
from ._frameworks import Array, Framework
from ._native import Error, GemmArgs, factor_type
from ._views import STORED_AS, Shape, View, tsm_type

ALONG_M, ALONG_N = 0, 1
SCALE_A_VECTOR, SCALE_B_VECTOR = 16, 32
SUMMED = {"out": 0, "b": 1, "a": 2}  # tsm_operand, in a row-major product


class Extras(NamedTuple):
    """Each view has the product's batch axes, and then one value, one row or one column."""

    alpha_on_device: View | None = None
    beta_on_device: View | None = None
    alpha_vector: View | None = None
    scale_a: View | None = None
    scale_b: View | None = None
    scale_c: View | None = None
    scale_d: View | None = None
    amax: View | None = None
    bias_gradient: View | None = None
    summed: str = "out"

    def transposed(self) -> Extras:
        return self._replace(
            alpha_vector=self.alpha_vector and self.alpha_vector.transposed(),
            scale_a=self.scale_b,
            scale_b=self.scale_a,
            summed={"a": "b", "b": "a"}.get(self.summed, self.summed),
        )

    def views(self) -> dict[str, View]:
        """By their fields in the column-major call, whose A is b."""
        swapped = self._replace(scale_a=self.scale_b, scale_b=self.scale_a)
        return {name: view for name, view in swapped._asdict().items() if isinstance(view, View)}

    def describe(self, args: GemmArgs) -> None:
        """Sets all but their addresses."""
        args.flags |= SCALE_A_VECTOR * _is_vector(self.scale_b) | SCALE_B_VECTOR * _is_vector(self.scale_a)
        if self.alpha_vector:
            args.alpha_vector_axis = ALONG_M if self.alpha_vector.shape[-1] != 1 else ALONG_N
        if self.bias_gradient:
            args.bias_gradient_of, args.bias_type = SUMMED[self.summed], tsm_type(self.bias_gradient.dtype)


def _is_vector(view: View | None) -> bool:
    return view is not None and view.shape[-2:] != (1, 1)


def _require_constant(value: Array, name: str) -> None:
    if getattr(value, "requires_grad", False) and sys.modules["torch"].is_grad_enabled():
        raise Error(f"{name} requires a gradient, which a library's calls do not give: detach it")


def factor(value: Array, name: str) -> complex:
    """An array's value is fetched, which waits for it."""
    _require_constant(value, name)
    try:
        return complex(value)
    except (OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise Error(f"{name} is {value!r}, but alpha and beta must be numbers") from error


class ExtrasReader:
    """For a product of this shape, with both matrix axes, whose result has this type and so many columns."""

    def __init__(self, framework: Framework, call: Call, shape: Shape, dtype: str, columns: int) -> None:
        self.framework, self.call, self.dtype, self.columns = framework, call, dtype, columns
        self.batch, self.m, self.n = shape[:-2], *shape[-2:]

    def read(
        self, like_result: Callable[[View, str], View], writes: ExitStack
    ) -> tuple[complex, complex, Extras]:
        """Alpha and beta too. One that is read on the device counts as 1."""
        call = self.call
        alpha = self._on_device(call.alpha, "alpha")
        beta = None if call.c is None else self._on_device(call.beta, "beta")
        vector = None if alpha else self._alpha_vector(like_result)
        if vector and not _is_vector(vector):
            alpha, vector = self._by_batch(vector), None
        extras = Extras(
            alpha,
            beta,
            vector,
            self._scale("scale_a", (self.m, 1)),
            self._scale("scale_b", (1, self.n)),
            self._scale("scale_c", (1, 1)),
            self._scale("scale_d", (1, 1)),
            self._amax(writes),
            *self._bias_gradient(writes),
        )
        return (
            1 if alpha or vector else self._factor(call.alpha, "alpha"),
            1 if beta else self._factor(0 if call.beta is None else call.beta, "beta"),
            extras,
        )

    def _factor(self, value: Array, name: str) -> complex:
        self.framework.note_host_read(value)
        return factor(value, name)

    def _factor_type(self) -> str:
        return STORED_AS[factor_type(tsm_type(self.dtype))]

    def _by_batch(self, alpha: View) -> View:
        if alpha.dtype != self._factor_type():
            raise Error(f"alpha has one value for each batch, which a result of {self.dtype} does not take")
        return alpha

    def _one_value(self, view: View) -> View:
        return view._replace(shape=(*self.batch, 1, 1), strides=(0,) * (len(self.batch) + 2))

    def _on_device(self, value: Array, name: str) -> View | None:
        _require_constant(value, name)
        if self.framework.owns(value):
            self.framework.is_repeatable &= not getattr(value, "requires_grad", False)
            with suppress(Error):  # it is elsewhere
                view = self.framework.view(value, name)
                if math.prod(view.shape) == 1 and view.dtype == self._factor_type():
                    return self._one_value(view)
        return None

    def _alpha_vector(self, like_result: Callable[[View, str], View]) -> View | None:
        alpha = self.call.alpha
        if not self.framework.owns(alpha) or math.prod(getattr(alpha, "shape", ())) == 1:
            return None
        view = like_result(self._floats(alpha, "alpha"), "alpha")
        rows, columns = (view.shape[axis] if view.strides[axis] else 1 for axis in (-2, -1))
        if rows > 1 and columns > 1:
            raise Error("alpha must have one value for each column of the result, or one for each row")
        return view._replace(shape=(*self.batch, rows, columns))

    def _floats(self, array: Array, name: str) -> View:
        view = self.framework.packed_view(array, name)
        if view.dtype != "float32":
            raise Error(f"{name} is of {view.dtype}, but must be float32")
        return view

    def _vector(self, view: View, name: str, line: tuple[int, int]) -> View:
        """It has one value, or one for each element of this line."""
        is_one = math.prod(view.shape[-2:]) == 1
        return view.broadcast((*self.batch, *((1, 1) if is_one else line)), name)

    def _scale(self, name: str, line: tuple[int, int]) -> View | None:
        given = getattr(self.call, name)
        if given is None:
            return None
        view = self._floats(self.framework.scalar(float(given), name) if is_number(given) else given, name)
        if math.prod(view.shape) == 1:
            return self._one_value(view)
        return self._vector(view.with_axis(0) if len(view.shape) == 1 and line[0] != 1 else view, name, line)

    def _written(self, name: str, writes: ExitStack) -> View | None:
        return writes.enter_context(self.framework.writing(getattr(self.call, name), name))

    def _amax(self, writes: ExitStack) -> View | None:
        view = self._written("amax", writes)
        if view and (math.prod(view.shape), view.dtype) != (1, "float32"):
            raise Error(f"amax is {view.dtype} {view.shape}, but must be one float32")
        return view and self._one_value(view)

    def _bias_gradient(self, writes: ExitStack) -> tuple[View | None, str]:
        summed = "out" if self.call.bias_gradient_of is None else self.call.bias_gradient_of
        if not isinstance(summed, str) or summed not in SUMMED:
            raise Error(f"bias_gradient_of is {summed!r}, and not 'out', 'a' or 'b'")
        view = self._written("bias_gradient", writes)
        shape = (*self.batch, {"out": self.columns, "a": self.m, "b": self.n}[summed])
        if view and (view.shape != shape or not view.is_packed()):
            raise Error(f"bias_gradient must be contiguous, with the shape {shape}, and has {view.shape}")
        return view and view.with_axis(1), summed
