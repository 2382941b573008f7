"""The forms in which a frozen layer stores its weights, as a tensor of bytes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from . import _buffers, _devices, _native, _packed, _quantized, _sparse24
from ._checked_tensors import mark_of, stored
from ._frameworks import framework_of
from ._library import Library
from ._native import Error, Stored
from ._packed import Packed
from ._quantized import Quantized
from ._sparse24 import Sparse24
from ._views import ELEMENTS, Contents, Quantization, Shape, dtype_name

SPARSE_TYPES = tuple(getattr(torch, name) for name, element in ELEMENTS.items() if element.is_float16)


class QuantizedContents(NamedTuple):
    """As `Contents`, for weights that serve every type."""

    quantization: Quantization
    dtype: None = None

    @property
    def bytes(self) -> int:
        return _native.quantized_size(self.quantization)

    def holds(self, shape: Shape, dtype: str | None) -> bool:
        return self.quantization[:3] == (1, *shape)[-3:]

    @property
    def shape(self) -> Shape:
        batch, rows, k = self.quantization[:3]
        return (rows, k) if batch == 1 else (batch, rows, k)


Held = Contents | QuantizedContents


class Form(NamedTuple):
    name: str  # of the layer's buffer
    inspect: _buffers.Inspect[Any]
    compress: Callable[[Library, Tensor], Sparse24 | Packed]
    expand: Callable[..., Tensor]
    matrix: Callable[[Tensor, Any, Shape, str], Sparse24 | Packed | Quantized]
    size: Callable[[tuple[int, ...], str], int]  # 0 if it depends on more than the shape and the type
    describe: Callable[[Any], Held] = lambda contents: contents

    def contents_of(self, buffer: Tensor, name: str | None = None) -> Held:
        """It waits for the stream, unless the buffer is unchanged since the last time."""
        is_counted = not buffer.is_inference()
        if is_counted and not buffer.is_meta and (known := _buffers.recall(mark_of(buffer), self.inspect)):
            return self.describe(known)
        name = name or self.name
        if not is_counted and _devices.is_capturing(buffer):
            raise Error(
                f"{name} cannot be checked while a CUDA graph is captured: clone it outside inference mode"
            )
        with framework_of(_devices.library_for(buffer)._native, buffer=buffer) as framework:
            view = _buffers.bytes_of(framework, buffer, name)
            return self.describe(_buffers.check(framework, buffer, view, name, self.inspect))

    def stored(self, buffer: Tensor, shape: Shape, dtype: torch.dtype, epilogue: str = "") -> Stored | None:
        """For a layer of this shape, type and epilogue. None if the buffer must be checked first."""
        return None if buffer.is_inference() else stored(buffer, self.inspect, (shape, dtype, epilogue))

    def weights(self, buffer: Tensor, shape: Shape, dtype: str, any_type: bool = False) -> Any:  # noqa: ANN401
        """The operand. It must have this shape, and this type unless `any_type`."""
        held = self.contents_of(buffer)
        own = held.dtype or dtype
        if not held.holds(shape, own if any_type else dtype):
            raise Error(f"{self.name} holds {own} {held.shape}, and not {own if any_type else dtype} {shape}")
        return self.matrix(buffer, held, shape, own)

    def dense(self, buffer: Tensor, shape: Shape, dtype: torch.dtype) -> Tensor:
        if _devices.is_capturing(buffer):
            kind = "quantised" if self is QUANTIZED else "sparse"
            raise Error(f"this needs a dense copy of {kind} weights, which cannot be made in a CUDA graph")
        name = dtype_name(dtype) if dtype in SPARSE_TYPES else "float32"
        weights = self.weights(buffer, shape, name, any_type=True)
        return self.expand(_devices.library_for(buffer), weights).to(dtype)

    def buffer_for(self, dense: Tensor) -> Tensor:
        if dense.is_meta:
            return dense.new_empty(self.size(dense.shape, dtype_name(dense.dtype)), dtype=torch.uint8)
        return self.compress(_devices.library_for(dense), dense).buffer


def _refuse_dense(library: Library, dense: Tensor) -> Sparse24:
    raise Error("a quantised layer takes no dense weights: load them first, and then convert the model")


COMPRESSED = Form(
    "compressed",
    _sparse24.inspect,
    Library.compress24,
    Library.decompress24,
    lambda buffer, held, shape, dtype: Sparse24(buffer, shape, dtype),
    _sparse24.size_of,
)
PACKED = Form(
    "packed",
    _packed.inspect,
    Library.pack,
    Library.unpack,
    lambda buffer, held, shape, dtype: Packed(buffer, held),
    lambda shape, dtype: 0,
)
QUANTIZED = Form(
    "quantized",
    _quantized.inspect,
    _refuse_dense,
    Library.dequantize,
    lambda buffer, held, shape, dtype: Quantized(buffer, held.quantization, dtype, len(shape) == 3),
    lambda shape, dtype: 0,
    QuantizedContents,
)
FORMS = {form.name: form for form in (COMPRESSED, PACKED, QUANTIZED)}
