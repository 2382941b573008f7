"""The two forms in which a sparse layer stores its weights, as a tensor of bytes."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from . import _buffers, _devices, _packed, _sparse24
from ._checked_tensors import mark_of, stored
from ._frameworks import framework_of
from ._library import Library
from ._native import Error, Stored
from ._packed import Packed
from ._sparse24 import Sparse24
from ._views import ELEMENTS, Contents, dtype_name

SPARSE_TYPES = tuple(getattr(torch, name) for name, element in ELEMENTS.items() if element.is_float16)


class Form(NamedTuple):
    name: str  # of the layer's buffer
    inspect: _buffers.Inspect[Contents]
    compress: Callable[[Library, Tensor], Sparse24 | Packed]
    expand: Callable[..., Tensor]
    matrix: Callable[[Tensor, Contents], Sparse24 | Packed]
    size: Callable[[tuple[int, ...], str], int]  # 0 if it depends on the values

    def contents_of(self, buffer: Tensor, name: str | None = None) -> Contents:
        """It waits for the stream, unless the buffer is unchanged since the last time."""
        is_counted = not buffer.is_inference()
        if is_counted and not buffer.is_meta and (known := _buffers.recall(mark_of(buffer), self.inspect)):
            return known
        name = name or self.name
        if not is_counted and _devices.is_capturing(buffer):
            raise Error(
                f"{name} cannot be checked while a CUDA graph is captured: clone it outside inference mode"
            )
        with framework_of(_devices.library_for(buffer)._native, buffer=buffer) as framework:
            return _buffers.check(
                framework, buffer, _buffers.bytes_of(framework, buffer, name), name, self.inspect
            )

    def stored(self, buffer: Tensor, shape: tuple[int, int], dtype: torch.dtype) -> Stored | None:
        """For a layer of this shape and type. None if the buffer must be checked first."""
        return None if buffer.is_inference() else stored(buffer, self.inspect, (shape, dtype))

    def weights(self, buffer: Tensor, shape: tuple[int, int], dtype: str | None = None) -> Sparse24 | Packed:
        """They must have this shape, and this type if one is given."""
        contents = self.contents_of(buffer)
        _buffers.require_matrix(contents, self.name, shape, dtype or contents.dtype)
        return self.matrix(buffer, contents)

    def dense(self, buffer: Tensor, shape: tuple[int, int], dtype: torch.dtype) -> Tensor:
        if _devices.is_capturing(buffer):
            raise Error("this needs a dense copy of sparse weights, which cannot be made in a CUDA graph")
        return self.expand(_devices.library_for(buffer), self.weights(buffer, shape)).to(dtype)

    def buffer_for(self, dense: Tensor) -> Tensor:
        if dense.is_meta:
            return dense.new_empty(self.size(dense.shape, dtype_name(dense.dtype)), dtype=torch.uint8)
        return self.compress(_devices.library_for(dense), dense).buffer


COMPRESSED = Form(
    "compressed",
    _sparse24.inspect,
    Library.compress24,
    Library.decompress24,
    lambda buffer, contents: Sparse24(buffer, contents.shape, contents.dtype),
    _sparse24.size_of,
)
PACKED = Form("packed", _packed.inspect, Library.pack, Library.unpack, Packed, lambda shape, dtype: 0)
FORMS = {form.name: form for form in (COMPRESSED, PACKED)}
