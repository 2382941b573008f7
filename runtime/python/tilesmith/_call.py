"""The arguments of `gemm`, and what can be checked without looking into arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from ._activations import READ_PRE_ACTIVATION, Activation
from ._epilogue import Epilogue
from ._frameworks import Array
from ._native import Error
from ._packed import Packed
from ._quantized import Quantized
from ._sparse24 import Sparse24
from ._views import is_array

Operand: TypeAlias = Array | Sparse24 | Packed | Quantized

# Beside a, b, and the inputs and outputs of an epilogue.
READ = ("c", "bias", "scale_a", "scale_b", "scale_c", "scale_d")
WRITTEN = ("out", "amax", "pre_activation", "bias_gradient")
BY_GROUP = ("alpha", "beta", "a", "b", "inputs", *READ, *WRITTEN)


def storage_of(operand: Operand) -> Array:
    if isinstance(operand, Quantized):
        return operand._buffer
    return operand.buffer if isinstance(operand, Sparse24 | Packed) else operand


class Call(NamedTuple):
    """Plans take alpha and beta to come first."""

    alpha: Any
    beta: Any
    a: Operand
    b: Operand
    c: Array = None
    bias: Array = None
    activation: Activation = None
    out: Array = None
    out_dtype: object = None
    tf32: bool | None = None
    epilogue: Epilogue | None = None
    inputs: Mapping[str, Array | float] | None = None
    scale_a: Array = None
    scale_b: Array = None
    scale_c: Array = None
    scale_d: Array = None
    amax: Array = None
    pre_activation: Array = None
    bias_gradient: Array = None
    bias_gradient_of: str | None = None
    math_type: object = None
    fast_accumulation: bool | None = None
    max_multiprocessors: int | None = None
    kernel: str | None = None
    constant: str | None = None
    quantize_out: bool | None = None

    def groups(self) -> list[Call] | None:
        """The products, if a or b is a list. Whatever is no list, they share."""
        lists = [each for each in (self.a, self.b) if isinstance(each, list | tuple)]
        if not lists:
            return None
        count, given = len(lists[0]), {name: getattr(self, name) for name in BY_GROUP}
        own = {name: values for name, values in given.items() if isinstance(values, list | tuple)}
        for name, values in own.items():
            if len(values) != count:
                raise Error(f"there are {count} groups, but {name} has {len(values)} items")
        return [self._replace(**{name: values[i] for name, values in own.items()}) for i in range(count)]

    def check(self) -> None:
        if self.constant is not None and not (
            isinstance(self.constant, str) and self.constant in ("a", "b", "ab")
        ):
            raise Error(f'constant is {self.constant!r}, and not "a", "b" or "ab"')
        for name, operand in (("a", self.a), ("b", self.b)):
            if storage_of(operand) is None:
                raise Error(f"{name if operand is None else f'the buffer of {name}'} is None")
        if self.epilogue is not None:
            for name in ("c", "beta", "scale_c", "bias", "activation", "pre_activation"):
                if getattr(self, name) is not None:
                    raise Error(f"epilogue takes the place of {name}: write it into the expression")
        elif self.inputs is not None:
            raise Error("there are inputs, but no epilogue")
        if self.beta is None and self.c is not None:
            raise Error("there is a c, but no beta: pass beta=1 to add it, or beta=0 to leave it unread")
        if self.scale_c is not None and self.c is None:
            raise Error("there is a scale_c, but no c")
        if self.bias_gradient_of is not None and self.bias_gradient is None:
            raise Error("there is a bias_gradient_of, but no bias_gradient to receive it")

    def check_quantize_out(self) -> None:
        out = self.out.get("D") if isinstance(self.out, Mapping) else self.out
        if out is not None or self.bias_gradient is not None or self.groups() is not None:
            raise Error("quantize_out takes no out, no bias_gradient and no lists of products")

    def reads_pre_activation(self) -> bool:
        """Otherwise it is written."""
        given = self.activation
        return (given[0] if isinstance(given, list | tuple) and given else given) in READ_PRE_ACTIVATION

    def arrays(self) -> dict[str, Array]:
        """By their names. A scale may be a number, and an epilogue knows its own."""
        given = {name: getattr(self, name) for name in (*READ, *WRITTEN)}
        if self.epilogue is not None:
            del given["out"]
        return {"a": storage_of(self.a), "b": storage_of(self.b)} | {
            name: array
            for name, array in given.items()
            if not (name.startswith("scale") and is_number(array))
        }


def is_number(value: object) -> bool:
    """The scalars of NumPy and ml_dtypes count."""
    return hasattr(value, "__float__") and not is_array(value)
