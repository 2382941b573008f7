# mypy: disallow-subclassing-any=false
"""PyTorch's tensors as arrays: what they can be besides their elements, and what autograd must learn."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import NoReturn

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.utils._device import DeviceContext

from . import _devices, _native
from ._checked_tensors import mark_of
from ._device_array import CPU
from ._frameworks import Known, Mark, Repeats, require_distinct
from ._native import Error
from ._read_only import ReadOnly, refuse_write
from ._views import Shape, dtype_name


def _has_own_arithmetic(kind: type[Tensor]) -> bool:
    function = getattr(kind.__torch_function__, "__func__", kind.__torch_function__)
    usual = (Tensor.__torch_function__.__func__, torch.nn.Parameter.__torch_function__)
    return function not in usual or kind.__torch_dispatch__ is not Tensor.__torch_dispatch__


def no_derivative(name: str) -> Error:
    return Error(
        f"{name} required a gradient, but a library's calls have no derivative: "
        "detach it, or use tilesmith.torch.Linear"
    )


class _WithoutDerivative(torch.autograd.Function):
    """A result that stops the backward pass, which would otherwise take it for a constant."""

    @staticmethod
    def forward(ctx: torch.autograd.function.FunctionCtx, made: tuple[Tensor, str], *_: Tensor) -> Tensor:
        result, ctx.name = made
        return result

    @staticmethod
    def backward(ctx: torch.autograd.function.FunctionCtx, _: Tensor) -> NoReturn:
        raise no_derivative(ctx.name)


def current_stream(gpu: int | None, needs_gradient: bool) -> int | None:
    """None if something watches or differentiates the call."""
    if (
        (needs_gradient and torch.is_grad_enabled())
        or forward_ad._current_level >= 0
        or torch._C._is_tracing()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
    ):
        return None
    return 0 if gpu is None else int(torch._C._cuda_getCurrentRawStream(gpu))


def stream_for(tensor: Tensor, needs_gradient: bool) -> Callable[[], int | None]:
    """For the repeats of a call on its device."""
    return partial(current_stream, tensor.device.index if tensor.is_cuda else None, needs_gradient)


def stream_of(tensor: Tensor) -> Callable[[], int]:
    """The same, for callers that know that nothing watches."""
    return partial(torch._C._cuda_getCurrentRawStream, tensor.device.index) if tensor.is_cuda else int


def has_only_default_device() -> bool:
    """Whether the one function mode is that of `torch.set_default_device` or of `with torch.device`."""
    return (
        torch._C._len_torch_function_stack() == 1
        and type(torch._C._get_function_stack_at(0)) is DeviceContext
    )


def run_past_modes(plans: _native.Plans, call: tuple[object, ...]) -> Tensor | None:
    """A mode would be asked about every attribute that a plan reads."""
    if not has_only_default_device():
        return None
    with torch._C.DisableTorchFunction():
        return plans.run(call)


def _claim(tensor: Tensor) -> bool:
    if tensor.is_inference():
        return bool(torch.is_inference_mode_enabled())
    torch.autograd.graph.increment_version(tensor)
    return True


def _allocator(tensor: Tensor) -> Callable[[], Tensor]:
    return partial(
        torch.empty_strided, tensor.shape, tensor.stride(), dtype=tensor.dtype, device=tensor.device
    )


class PyTorch(Known):
    def __init__(self, library: _native.Library, arrays: dict[str, Tensor]) -> None:
        super().__init__(library, arrays)
        if torch.jit.is_tracing() or torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY):
            raise Error("a trace would lack this call, and return uninitialised memory: use tilesmith.torch")
        self.place = "cpu" if self.device[0] == CPU else f"cuda:{self.device[1]}"
        if self.place != "cpu":
            self.stream = torch.cuda.current_stream(self.place).cuda_stream
        self.arrays = arrays

    def repeats(self) -> Repeats | None:
        tensors = list(self.arrays.values())
        return (
            None
            if self._tracked()
            else (stream_for(tensors[0], any(t.requires_grad for t in tensors)), _claim)
        )

    def objection(self, array: Tensor) -> str | None:
        if array.is_nested:
            return "a nested tensor, and not a dense one"
        if array.layout != torch.strided:
            return f"a tensor of the layout {array.layout}, and not a dense one"
        if type(array) is not Tensor and not isinstance(array, ReadOnly) and _has_own_arithmetic(type(array)):
            return f"a {type(array).__name__}, whose own arithmetic would be lost: pass a plain tensor"
        if array.is_quantized:
            return "a quantized tensor, whose scales would be lost: pass its dequantize()"
        if array.is_meta:
            return "on the meta device, and has no values"
        if forward_ad._current_level >= 0 and forward_ad.unpack_dual(array).tangent is not None:
            return "a dual tensor, whose tangent would be lost"
        return None

    def needs_copy(self, array: Tensor) -> bool:
        return bool(array.is_conj() or array.is_neg())

    def export(self, array: Tensor, writable: bool) -> tuple[object, str | None]:
        plain = array.detach()
        if plain.element_size() == 1:
            plain = plain.view(torch.uint8)
        return torch.to_dlpack(plain), dtype_name(array.dtype)

    def empty(self, shape: Shape, dtype: str) -> Tensor:
        return torch.empty(shape, dtype=getattr(torch, dtype), device=self.place)

    def scalar(self, value: float, name: str) -> Tensor:
        return torch.full((1,), value, dtype=torch.float32, device=self.place)

    def copy(self, array: Tensor, name: str) -> Tensor:
        copy = torch.empty(array.shape, dtype=array.dtype, device=array.device)
        self.assign(copy, array, name)
        return copy

    def _assign(self, target: Tensor, source: Tensor, name: str) -> None:
        target.detach().copy_(source.detach())

    def require_writable(self, array: Tensor, name: str) -> None:
        if isinstance(array, ReadOnly):
            refuse_write()
        require_distinct(name, array.shape, array.stride())
        if array.is_inference() and not torch.is_inference_mode_enabled():
            raise Error(f"{name} is an inference tensor, which only inference mode may write")
        if tracked := self._tracked():
            raise Error(
                f"{next(iter(tracked))} requires a gradient, which a call with {name} cannot give: "
                "detach it, or use torch.no_grad()"
            )

    def count_write(self, array: Tensor) -> None:
        if not array.is_inference():
            torch.autograd.graph.increment_version(array)

    def result(self, array: Tensor) -> Tensor:
        tracked = self._tracked()
        if not tracked or not (array.is_floating_point() or array.is_complex()):
            return array
        return _WithoutDerivative.apply((array, next(iter(tracked))), *tracked.values())

    def mark(self, array: Tensor) -> Mark:
        return mark_of(array)

    def is_capturing(self) -> bool:
        return _devices.is_capturing(next(iter(self.arrays.values())))

    def synchronize(self) -> None:
        if self.place != "cpu":
            torch.cuda.synchronize(self.place)

    def _tracked(self) -> dict[str, Tensor]:
        arrays = self.arrays if torch.is_grad_enabled() else {}
        return {name: array for name, array in arrays.items() if array.requires_grad}


_LAYOUT = [attrgetter("shape", "dtype", "device"), Tensor.stride]
_FLAGS = [Tensor.requires_grad.__get__, Tensor.is_conj, Tensor.is_neg]
for _kind in (Tensor, torch.nn.Parameter):
    _native.know_arrays(_kind, Tensor.data_ptr, _LAYOUT + _FLAGS, _allocator)
    if _table := getattr(Tensor, "__dlpack_c_exchange_api__", None):  # newer versions of PyTorch have it
        _native.know_exchange(_kind, _table, _FLAGS)
_native.know_values(torch.dtype)
