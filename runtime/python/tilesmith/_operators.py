# mypy: disallow-untyped-decorators=false
"""The layers' custom operators, which torch.compile keeps in its graph, and their gradients."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ._buffers import contents_of
from ._devices import library_for
from ._layer import Weight, multiply, result_for, rows_of
from ._native import Error
from ._packed import Packed
from ._sparse24 import Sparse24
from ._views import dtype_name, tsm_type

Context: TypeAlias = Any


def is_transformed() -> bool:
    """Under forward-mode differentiation or torch.func, for which custom operators cannot have rules."""
    return bool(
        forward_ad._current_level >= 0
        or (not torch.compiler.is_compiling() and torch._C._are_functorch_transforms_active())
    )


def _multiply(x: Tensor, weight: Weight, bias: Tensor | None) -> Tensor:
    # PyTorch would take the tangent to be zero. Layers avoid this, but an exported graph cannot.
    if forward_ad._current_level >= 0:
        raise Error("tilesmith's operators have no forward-mode derivative: call the layers themselves")
    return multiply(library_for(x), x, weight, bias)


def _packed(buffer: Tensor, rows: int, k: int, dtype: torch.dtype) -> Packed:
    held = contents_of(buffer)
    weight = Packed(buffer, held)
    if (held.m, held.k, held.type) != (rows, k, tsm_type(dtype_name(dtype))):
        raise Error(f"packed holds {weight.dtype} {weight.shape}, and not {dtype_name(dtype)} {(rows, k)}")
    return weight


@torch.library.custom_op("tilesmith::linear", mutates_args=())
def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return _multiply(x, weight, bias)


@torch.library.custom_op("tilesmith::linear24", mutates_args=())
def linear24(x: Tensor, compressed: Tensor, bias: Tensor | None, features: int) -> Tensor:
    return _multiply(x, Sparse24(compressed, (features, x.shape[-1]), dtype_name(x.dtype)), bias)


@torch.library.custom_op("tilesmith::decompress24", mutates_args=())
def decompress24(compressed: Tensor, rows: int, k: int, dtype: torch.dtype) -> Tensor:
    dense: Tensor = library_for(compressed).decompress24(Sparse24(compressed, (rows, k), dtype_name(dtype)))
    return dense


@torch.library.custom_op("tilesmith::linear_packed", mutates_args=())
def linear_packed(x: Tensor, packed: Tensor, bias: Tensor | None, features: int) -> Tensor:
    if packed.device != x.device:
        raise Error(f"the input is on {x.device}, but the weights on {packed.device}")
    return _multiply(x, _packed(packed, features, x.shape[-1], x.dtype), bias)


@torch.library.custom_op("tilesmith::unpack", mutates_args=())
def unpack(packed: Tensor, rows: int, k: int, dtype: torch.dtype) -> Tensor:
    dense: Tensor = library_for(packed).unpack(_packed(packed, rows, k, dtype))
    return dense


def _without_data(x: Tensor, weight: Tensor, bias: Tensor | None, features: int) -> Tensor:
    # One operand on the meta device brings a call here, and a real result would be uninitialised.
    if x.device.type != "meta" and any(
        each.device.type == "meta" for each in (weight, bias) if each is not None
    ):
        raise Error(f"the input is on {x.device}, but the layer on meta")
    return result_for(x, features)


def _save(ctx: Context, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    # Each serves only the other's gradient, and what is saved must not be changed in place.
    (x, weight), needs = inputs[:2], ctx.needs_input_grad
    ctx.save_for_backward(x if needs[1] else None, weight if needs[0] else None)
    ctx.k = x.shape[-1]


def _gradients(
    ctx: Context, dy: Tensor, expand: Callable[..., Tensor] | None = None
) -> tuple[Tensor | None, ...]:
    x, weight = ctx.saved_tensors
    needs = (*ctx.needs_input_grad, False)
    product = torch.nn.functional.linear if is_transformed() else linear
    if needs[0] and expand:
        weight = expand(weight, dy.shape[-1], ctx.k, dy.dtype)
    return (
        product(dy, weight.mH, None) if needs[0] else None,
        product(rows_of(dy).mT, rows_of(x).mH, None) if needs[1] else None,
        rows_of(dy).sum(0) if needs[2] else None,
    )


def _frozen_gradients(expand: Callable[..., Tensor], ctx: Context, dy: Tensor) -> tuple[Tensor | None, ...]:
    return *_gradients(ctx, dy, expand), None


linear.register_fake(lambda x, weight, bias: _without_data(x, weight, bias, weight.shape[0]))
linear.register_autograd(_gradients, setup_context=_save)
for _product, _expand in ((linear24, decompress24), (linear_packed, unpack)):
    _product.register_fake(_without_data)
    _product.register_autograd(partial(_frozen_gradients, _expand), setup_context=_save)
    _expand.register_fake(lambda buffer, rows, k, dtype: buffer.new_empty((rows, k), dtype=dtype))
