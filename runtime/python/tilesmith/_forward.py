"""A layer's forward pass: on the kernels where they serve, and else whatever torch.nn.Linear does."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.nn import functional

from ._layer import repeat
from ._native import Error
from ._operators import (
    FROZEN_OPERATORS,
    dense_product,
    gated_linear,
    is_dense,
    is_sharded,
    is_transformed,
    with_derivative,
)
from ._stored import FORMS, QUANTIZED, SPARSE_TYPES
from ._tensors import has_only_default_device

_is_compiling = torch.compiler.is_compiling
_is_tracing = torch._C._is_tracing
_dispatch_modes = torch._C._len_torch_dispatch_stack
_has_autocast = torch._C._is_any_autocast_enabled
_has_transforms = torch._C._are_functorch_transforms_active
_has_function_mode = torch._C._is_torch_function_mode_enabled


def _may_repeat() -> bool:
    """As is_unobserved and not is_transformed, without autocast. Each lookup shows in a layer's time."""
    return not (
        _is_compiling()
        or _is_tracing()
        or _dispatch_modes()
        or _has_autocast()
        or _has_transforms()
        or forward_ad._current_level >= 0
        or (_has_function_mode() and not has_only_default_device())
    )


def _are_dense(x: Tensor, bias: Tensor | None) -> bool:
    return is_dense(x) and (bias is None or is_dense(bias))


def _is_served(x: Tensor, bias: Tensor | None, features: int) -> bool:
    return (
        (x.dtype.is_floating_point or x.dtype.is_complex)
        and (bias is None or bias.shape == (features,))
        and not is_transformed()
    )


def _autocast_type(x: Tensor) -> torch.dtype | None:
    device = x.device.type
    return (
        torch.get_autocast_dtype(device) if device != "meta" and torch.is_autocast_enabled(device) else None
    )


def _cast(operand: Tensor | None, dtype: torch.dtype) -> Tensor:
    """By autocast's rule."""
    is_cast = operand is not None and operand.dtype.is_floating_point and operand.dtype != torch.float64
    return operand.to(dtype) if is_cast else operand  # type: ignore[union-attr]


def _require_input(x: Tensor, features: int, dtype: torch.dtype) -> None:
    if x.dtype != dtype or x.ndim == 0 or x.shape[-1] != features:
        raise Error(
            f"the input is {x.dtype} {tuple(x.shape)}, but the layer takes {features} features of {dtype}"
        )


def dense_forward(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if _may_repeat() and (y := repeat(x, weight, bias)) is not None:
        return with_derivative(y, x, weight, bias)
    are_usual = (is_dense(weight) and _are_dense(x, bias)) or is_sharded(x, weight, bias)
    if not (are_usual and weight.ndim == 2 and _is_served(x, bias, weight.shape[0])):
        return functional.linear(x, weight, bias)
    if dtype := _autocast_type(x):
        x, weight, bias = _cast(x, dtype), _cast(weight, dtype), _cast(bias, dtype)
    _require_input(x, weight.shape[1], weight.dtype)
    return dense_product(x, weight, bias)


def frozen_forward(
    x: Tensor, buffer: Tensor, bias: Tensor | None, form: str, shape: tuple[int, int], dtype: torch.dtype
) -> Tensor:
    if _may_repeat() and (y := repeat(x, FORMS[form].stored(buffer, shape, dtype), bias)) is not None:
        return with_derivative(y, x, buffer, bias, form)
    product, expand = FROZEN_OPERATORS[form]
    # To cast the input to another type than autocast's would lose its range or its precision.
    if (
        dtype not in SPARSE_TYPES
        or not (_are_dense(x, bias) and _is_served(x, bias, shape[0]))
        or (cast := _autocast_type(x)) not in (None, dtype)
    ):
        return functional.linear(x, expand(buffer, shape[0], shape[1], dtype), bias)
    if cast:
        x, bias = _cast(x, dtype), _cast(bias, dtype)
    _require_input(x, shape[1], dtype)
    return product(x, buffer, bias, shape[0])


def gated_forward(
    x: Tensor, buffer: Tensor, bias: Tensor | None, shape: tuple[int, int], dtype: torch.dtype, gate: str
) -> Tensor | None:
    """A quantised product with this epilogue. None if the gate must be computed apart, as for a gradient."""
    if torch.is_grad_enabled() and (x.requires_grad or (bias is not None and bias.requires_grad)):
        return None
    if _may_repeat() and (y := repeat(x, QUANTIZED.stored(buffer, shape, dtype, gate), bias)) is not None:
        return y
    is_usual = _are_dense(x, bias) and _is_served(x, bias, shape[0]) and _autocast_type(x) in (None, dtype)
    if not is_usual or dtype not in SPARSE_TYPES or x.dtype != dtype:
        return None
    _require_input(x, shape[1], dtype)
    return gated_linear(x, buffer, bias, shape[0], gate)
