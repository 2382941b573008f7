"""The library that serves each of PyTorch's devices."""

from __future__ import annotations

import torch
from torch import Tensor

from ._library import Library, open
from ._native import Error, Plans

_libraries: dict[torch.device, Library] = {}
_ever_used: set[Library] = set()  # closing one would unload kernels that a CUDA graph may point to

layer_plans = Plans()


def use(library: Library) -> None:
    """Makes this the library of all layers on its device. One that is open on the emulator serves the CPU.

    It stays open until the program ends."""
    if not isinstance(library, Library):
        raise Error(f"library is a {type(library).__name__}, and does not come from tilesmith.open")
    name = "cpu" if library.device == "emulator" else library.device.replace("hip", "cuda")
    _ever_used.add(library)
    _libraries[torch.device(name)] = library
    layer_plans.clear()


def library_for(tensor: Tensor) -> Library:
    device = tensor.device
    if device not in _libraries:
        if device.type != "cuda":
            raise Error(
                f"a tensor is on {device}: move the model to a GPU, or use() a library on the emulator"
            )
        use(open(device=f"{'hip' if torch.version.hip else 'cuda'}:{device.index}"))
    return _libraries[device]


def is_served(device: torch.device) -> bool:
    return device in _libraries


def serving(*tensors: Tensor) -> torch.device | None:
    """A device with a library, on which to work on weights: that of one of these tensors, if possible."""
    own = [tensor.device for tensor in tensors if tensor.is_cuda or tensor.device in _libraries]
    return next(iter([*own, *_libraries]), None)


def is_capturing(tensor: Tensor) -> bool:
    """Whether work on its device now goes into a CUDA graph, where nothing may wait."""
    if not tensor.is_cuda:
        return False
    with torch.cuda.device(tensor.device):
        return bool(torch.cuda.is_current_stream_capturing())
