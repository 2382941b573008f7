# mypy: disallow-untyped-decorators=false, disallow-subclassing-any=false
"""The layers' custom operators, which torch.compile keeps in its graph, and their gradients."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch._subclasses.fake_tensor import FakeTensor
from torch._subclasses.functional_tensor import FunctionalTensor
from torch.autograd import forward_ad
from torch.utils.flop_counter import flop_registry

from ._layer import multiply, multiply_frozen, repeat, result_for, rows_of
from ._native import Error
from ._stored import COMPRESSED, PACKED, QUANTIZED, Form
from ._tensors import has_only_default_device

Context: TypeAlias = Any

_HAS_SHARDING = torch.__version__ >= "2.5"

# Each has its schema written out, since PyTorch 2.4 infers none from postponed annotations.
_operator = partial(torch.library.custom_op, mutates_args=())


def is_dense(tensor: Tensor) -> bool:
    """Whether it is just strided elements, or a tracer's stand-in. Other kinds need PyTorch's product."""
    is_plain = type(tensor) in (Tensor, torch.nn.Parameter, FakeTensor, FunctionalTensor)
    return is_plain and tensor.layout == torch.strided and not tensor.is_nested


def is_transformed() -> bool:
    """Under forward-mode differentiation or torch.func, for which custom operators cannot have rules."""
    return bool(
        forward_ad._current_level >= 0
        or (not torch.compiler.is_compiling() and torch._C._are_functorch_transforms_active())
    )


def is_unobserved() -> bool:
    """Whether no compiler, tracer or mode needs to see an operator, so that a layer may skip it."""
    return not (
        torch.compiler.is_compiling()
        or torch._C._is_tracing()
        or torch._C._len_torch_dispatch_stack()
        or (torch._C._is_torch_function_mode_enabled() and not has_only_default_device())
    )


def is_sharded(*tensors: Tensor | None) -> bool:
    """Whether all are DTensors, which then know how to spread the dense operator."""
    if not _HAS_SHARDING or any([type(each).__name__ != "DTensor" for each in tensors if each is not None]):
        return False
    from . import _sharded  # noqa: F401  # it is slow to import

    return True


def _require_reverse_mode() -> None:
    # PyTorch would take the tangent to be zero. Layers avoid this, but an exported graph cannot.
    if forward_ad._current_level >= 0:
        raise Error("tilesmith's operators have no forward-mode derivative: call the layers themselves")


def _multiply(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    _require_reverse_mode()
    return multiply(x, weight, bias)


def _multiply_frozen(form: Form, x: Tensor, buffer: Tensor, bias: Tensor | None, features: int) -> Tensor:
    _require_reverse_mode()
    return multiply_frozen(form, x, buffer, bias, features)


@_operator("tilesmith::linear", schema="(Tensor x, Tensor weight, Tensor? bias) -> Tensor")
def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return _multiply(x, weight, bias)


@_operator(
    "tilesmith::linear24", schema="(Tensor x, Tensor compressed, Tensor? bias, SymInt features) -> Tensor"
)
def linear24(x: Tensor, compressed: Tensor, bias: Tensor | None, features: int) -> Tensor:
    return _multiply_frozen(COMPRESSED, x, compressed, bias, features)


@_operator(
    "tilesmith::decompress24", schema="(Tensor compressed, SymInt rows, SymInt k, ScalarType dtype) -> Tensor"
)
def decompress24(compressed: Tensor, rows: int, k: int, dtype: torch.dtype) -> Tensor:
    return COMPRESSED.dense(compressed, (rows, k), dtype)


@_operator(
    "tilesmith::linear_packed", schema="(Tensor x, Tensor packed, Tensor? bias, SymInt features) -> Tensor"
)
def linear_packed(x: Tensor, packed: Tensor, bias: Tensor | None, features: int) -> Tensor:
    return _multiply_frozen(PACKED, x, packed, bias, features)


@_operator("tilesmith::unpack", schema="(Tensor packed, SymInt rows, SymInt k, ScalarType dtype) -> Tensor")
def unpack(packed: Tensor, rows: int, k: int, dtype: torch.dtype) -> Tensor:
    return PACKED.dense(packed, (rows, k), dtype)


@_operator(
    "tilesmith::linear_quantized",
    schema="(Tensor x, Tensor quantized, Tensor? bias, SymInt features) -> Tensor",
)
def linear_quantized(x: Tensor, quantized: Tensor, bias: Tensor | None, features: int) -> Tensor:
    return _multiply_frozen(QUANTIZED, x, quantized, bias, features)


@_operator(
    "tilesmith::dequantize", schema="(Tensor quantized, SymInt rows, SymInt k, ScalarType dtype) -> Tensor"
)
def dequantize(quantized: Tensor, rows: int, k: int, dtype: torch.dtype) -> Tensor:
    return QUANTIZED.dense(quantized, (rows, k), dtype)


@_operator(
    "tilesmith::gated_linear",
    schema="(Tensor x, Tensor quantized, Tensor? bias, SymInt features, str gate) -> Tensor",
)
def gated_linear(x: Tensor, quantized: Tensor, bias: Tensor | None, features: int, gate: str) -> Tensor:
    """It has no derivative."""
    return multiply_frozen(QUANTIZED, x, quantized, bias, features, gate)


# The product and the dense copy, by the name of the layer's buffer.
FROZEN_OPERATORS = {
    COMPRESSED.name: (torch.ops.tilesmith.linear24.default, torch.ops.tilesmith.decompress24.default),
    PACKED.name: (torch.ops.tilesmith.linear_packed.default, torch.ops.tilesmith.unpack.default),
    QUANTIZED.name: (torch.ops.tilesmith.linear_quantized.default, torch.ops.tilesmith.dequantize.default),
}


def _without_data(x: Tensor, weight: Tensor, bias: Tensor | None, features: int) -> Tensor:
    # One operand on the meta device brings a call here, and a real result would be uninitialised.
    if x.device.type != "meta" and any(
        each.device.type == "meta" for each in (weight, bias) if each is not None
    ):
        raise Error(f"the input is on {x.device}, but the layer on meta")
    return result_for(x, features)


def _save(ctx: Context, inputs: tuple[Tensor, ...], output: Tensor | None) -> None:
    # Each serves only the other's gradient, and what is saved must not be changed in place.
    (x, weight), needs = inputs[:2], ctx.needs_input_grad
    ctx.save_for_backward(x if needs[1] else None, weight if needs[0] else None)
    ctx.k = x.shape[-1]


def _gradients(
    ctx: Context, dy: Tensor, expand: Callable[..., Tensor] | None = None
) -> tuple[Tensor | None, ...]:
    x, weight = ctx.saved_tensors
    needs = (*ctx.needs_input_grad, False)
    is_served = (is_dense(dy) or is_sharded(dy, x, weight)) and not is_transformed()
    product = dense_product if is_served else torch.nn.functional.linear
    if needs[0] and expand:
        weight = expand(weight, dy.shape[-1], ctx.k, dy.dtype)
    return (
        product(dy, weight.mH, None) if needs[0] else None,
        product(rows_of(dy).mT, rows_of(x).mH, None) if needs[1] else None,
        rows_of(dy).sum(0) if needs[2] else None,
    )


class _Derivative(torch.autograd.Function):
    """What the operators give their results, for a product that was made without one."""

    @staticmethod
    def forward(
        ctx: Context, x: Tensor, weight: Tensor, bias: Tensor | None, made: tuple[Tensor, str]
    ) -> Tensor:
        _save(ctx, (x, weight), None)
        y, ctx.form = made
        return y

    @staticmethod
    def backward(ctx: Context, dy: Tensor) -> tuple[Tensor | None, ...]:
        return *_gradients(ctx, dy, FROZEN_OPERATORS[ctx.form][1] if ctx.form else None), None


# Function.apply wraps this one for torch.func, which never comes here, and takes as long again.
_apply = super(torch.autograd.Function, _Derivative).apply


def with_derivative(y: Tensor, x: Tensor, weight: Tensor, bias: Tensor | None, form: str = "") -> Tensor:
    """`form` names a frozen layer's buffer, which then stands for the weight."""
    if torch.is_grad_enabled() and (
        weight.requires_grad or x.requires_grad or (bias is not None and bias.requires_grad)
    ):
        return _apply(x, weight, bias, (y, form))
    return y


def dense_product(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if is_unobserved() and (y := repeat(x, weight, bias)) is not None:
        return with_derivative(y, x, weight, bias)
    return linear(x, weight, bias)


def _frozen_gradients(expand: Callable[..., Tensor], ctx: Context, dy: Tensor) -> tuple[Tensor | None, ...]:
    return *_gradients(ctx, dy, expand), None


def _flops(x: Tensor, *_: object, out_val: Tensor) -> object:
    """Zeros count, as they do in a pruned torch.nn.Linear."""
    return 2 * out_val.numel() * x.shape[-1]


# In PyTorch 2.4, register_flop_formula files it under a key that the counter does not look up.
for _name in ("linear", "linear24", "linear_packed", "linear_quantized"):
    flop_registry[getattr(torch.ops.tilesmith, _name)] = _flops
flop_registry[torch.ops.tilesmith.gated_linear] = lambda *given, out_val: 2 * _flops(*given, out_val=out_val)  # type: ignore[operator]

linear.register_fake(lambda x, weight, bias: _without_data(x, weight, bias, weight.shape[0]))
linear.register_autograd(_gradients, setup_context=_save)
gated_linear.register_fake(lambda x, buffer, bias, rows, gate: _without_data(x, buffer, bias, rows // 2))
for _product, _expand in ((linear24, decompress24), (linear_packed, unpack), (linear_quantized, dequantize)):
    _product.register_fake(_without_data)
    _product.register_autograd(partial(_frozen_gradients, _expand), setup_context=_save)
    _expand.register_fake(lambda buffer, rows, k, dtype: buffer.new_empty((rows, k), dtype=dtype))
