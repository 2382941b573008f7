"""A linear layer's product. A model repeats a few of them, so each is worked out only once."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from ._call import Call, Operand, storage_of
from ._devices import layer_plans, library_for
from ._launch import launch
from ._native import Error, Stored
from ._quantized import Quantized
from ._stored import Form
from ._tensors import run_past_modes, stream_of
from ._views import dtype_name

_MANY_TOKENS = 128


def rows_of(x: Tensor) -> Tensor:
    return x.reshape(math.prod(x.shape[:-1]), x.shape[-1])


def result_for(x: Tensor, features: int) -> Tensor:
    return x.new_empty((*x.shape[:-1], features))


def _allows_tf32() -> bool:
    # The older settings raise once the newer, of PyTorch 2.9, has been used.
    matmul = torch.backends.cuda.matmul
    precision = getattr(matmul, "fp32_precision", None)
    return bool(matmul.allow_tf32 if precision is None else precision == "tf32")


def _signature(x: Tensor, weight: Tensor | Stored | None, bias: Tensor | None) -> tuple[object, ...]:
    return None, None, x, weight, bias, x.dtype is torch.float32 and x.is_cuda and _allows_tf32()


def repeat(x: Tensor, weight: Tensor | Stored | None, bias: Tensor | None) -> Tensor | None:
    """None unless a call like it has been made. The result has no derivative."""
    if torch._C._is_torch_function_mode_enabled():
        return run_past_modes(layer_plans, _signature(x, weight, bias))
    return layer_plans.run(_signature(x, weight, bias))


def _launch(
    x: Tensor, weight: Operand, known_as: Tensor | Stored | None, bias: Tensor | None, gate: str = ""
) -> Tensor:
    """`gate` is an epilogue that halves the outputs. It takes the bias as its input `bias`."""
    for name, tensor in (("weight", storage_of(weight)), ("bias", bias)):
        if tensor is not None and tensor.device != x.device:
            raise Error(f"the input is on {x.device}, but the {name} on {tensor.device}")
    y, signature = result_for(x, weight.shape[0] // (2 if gate else 1)), _signature(x, known_as, bias)
    with torch.no_grad():
        call = Call(1, None, rows_of(x), weight.T, bias=bias, out=rows_of(y), tf32=bool(signature[-1]))
        if gate:
            call = call._replace(bias=None, epilogue=gate, inputs=None if bias is None else {"bias": bias})
        if isinstance(weight, Quantized):
            call = call._replace(constant="b")  # the check of its buffer has waited for every write
        _, recording = launch(library_for(x)._native, call)
    # A layer repeats without its own checks, so only what would pass them becomes a plan.
    is_usual = dtype_name(x.dtype) == dtype_name(weight.dtype) and (
        bias is None or bias.shape == weight.shape[:1]
    )
    if recording and is_usual and len(weight.shape) == 2 and (x.is_floating_point() or x.is_complex()):
        layer_plans.remember(signature, recording._replace(written=[], stream=stream_of(x)), y)
    return y


def _takes_8_bit_tokens(x: Tensor, weight: Operand) -> bool:
    """Only Hopper multiplies block-scaled codes on tensor cores. Few tokens would not repay their launch."""
    return (
        isinstance(weight, Quantized)
        and (weight.codes, weight._contents.block_rows, weight._contents.block_k) == ("e4m3", 128, 128)
        and math.prod(x.shape[:-1]) >= _MANY_TOKENS
        and (x.is_cpu or (not torch.version.hip and torch.cuda.get_device_capability(x.device) == (9, 0)))
    )


def _multiply_codes(x: Tensor, weight: Operand, bias: Tensor | None) -> Tensor:
    library, y = library_for(x), result_for(x, weight.shape[0])
    with torch.no_grad():
        library.gemm(library.quantize(rows_of(x), "e4m3"), weight.T, bias=bias, out=rows_of(y), constant="b")
    return y


def multiply(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    y = repeat(x, weight, bias)
    return _launch(x, weight, weight, bias) if y is None else y


def multiply_frozen(
    form: Form, x: Tensor, buffer: Tensor, bias: Tensor | None, features: int, gate: str = ""
) -> Tensor:
    shape = features, x.shape[-1]
    if (y := repeat(x, form.stored(buffer, shape, x.dtype, gate), bias)) is not None:
        return y
    if buffer.device != x.device:
        raise Error(f"the input is on {x.device}, but the weights on {buffer.device}")
    weights = form.weights(buffer, shape, dtype_name(x.dtype))
    if not gate and _takes_8_bit_tokens(x, weights):
        return _multiply_codes(x, weights, bias)
    return _launch(x, weights, form.stored(buffer, shape, x.dtype, gate), bias, gate)
