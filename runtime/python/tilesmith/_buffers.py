"""What PyTorch's packed buffers hold. Kernels trust it, so a buffer is checked anew after each change."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from . import _devices
from ._native import Error
from ._views import Contents

# By storage, so that aliases such as a state_dict's share the check; then by view, with its version.
_checked: WeakKeyDictionary[torch.UntypedStorage, dict[object, tuple[int, Contents]]] = WeakKeyDictionary()


def contents_of(buffer: Tensor) -> Contents:
    """It waits for the stream, unless the buffer is unchanged since the last time."""
    if buffer.is_inference():  # it does not count its changes
        return _check(buffer)
    storage, version = buffer.untyped_storage(), buffer._version
    view = buffer.data_ptr(), buffer.shape, buffer.stride(), buffer.dtype
    if (views := _checked.get(storage)) and (known := views.get(view)) and known[0] == version:
        return known[1]
    contents = _check(buffer)
    _checked.setdefault(storage, {})[view] = version, contents
    return contents


def _check(buffer: Tensor) -> Contents:
    if _devices.is_capturing(buffer):
        remedy = "clone them outside inference mode, and " if buffer.is_inference() else ""
        raise Error(
            "new or changed packed weights cannot be checked while a CUDA graph is captured: "
            f"{remedy}call the layer with them once before"
        )
    return _devices.library_for(buffer).load_packed(buffer)._contents
