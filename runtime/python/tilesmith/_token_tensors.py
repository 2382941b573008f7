# mypy: disallow-untyped-decorators=false
"""PyTorch's tokens are quantised before every product, so they have a short way, and an operator."""

from __future__ import annotations

import functools

import torch
from torch import Tensor

from . import _native
from ._library import library_with
from ._quantized import Quantized
from ._quantizing import FLOATS, seal, tokens_like
from ._tensors import current_stream
from ._views import Quantization, tsm_type

_BAND_ROWS = 64
_TYPES = {getattr(torch, name): (name, tsm_type(name)) for name in FLOATS}


@functools.lru_cache(maxsize=4096)
def _contents(rows: int, k: int) -> tuple[Quantization, int]:
    contents = tokens_like(1, rows, k)
    return contents, _native.quantized_size(contents)


def quantize_again(library: _native.Library, x: Tensor, device: torch.device) -> Quantized | None:
    """For a library that has quantised tokens on this device. None unless x is a plain matrix there."""
    is_plain = type(x) is Tensor and x.layout == torch.strided and not x.is_nested and not x.is_neg()
    if not is_plain or x.device != device or x.dim() != 2 or x.dtype not in _TYPES:
        return None
    if torch._C._is_torch_function_mode_enabled() or (stream := current_stream(device.index, False)) is None:
        return None
    if stream and torch.cuda.is_current_stream_capturing():  # the graph must keep the library open
        return None
    (dtype, number), (contents, size) = _TYPES[x.dtype], _contents(*x.shape)
    buffer = torch.empty(size, dtype=torch.uint8, device=device)
    library.quantize(contents, number, (x.data_ptr(), 0, *x.stride()), buffer.data_ptr(), size, stream)
    return Quantized(buffer, contents, dtype, seal=[functools.partial(seal, library)])


@torch.library.custom_op("tilesmith::quantize_tokens", mutates_args=())
def _quantize_tokens(library: str, x: Tensor) -> Tensor:
    return library_with(library).quantize(x, "e4m3")._buffer


@_quantize_tokens.register_fake
def _(library: str, x: Tensor) -> Tensor:
    # The rows may be a symbol. Every band of them takes as many bytes.
    one, two = (_contents(bands * _BAND_ROWS, int(x.shape[-1]))[1] for bands in (1, 2))
    bands = x.shape[:-2].numel() * ((x.shape[-2] + _BAND_ROWS - 1) // _BAND_ROWS)
    return x.new_empty(one + (bands - 1) * (two - one), dtype=torch.uint8)


def _seal_for(library: str, buffer: Tensor) -> bool:
    return seal(library_with(library)._native, buffer)


def quantize_in_graph(library: str, x: Tensor) -> Quantized | None:
    """torch.compile traces this. None for what must raise, as it does without a graph."""
    if not isinstance(x, Tensor) or x.dim() not in (2, 3) or x.dtype not in _TYPES:
        return None
    contents = tokens_like(x.shape[0] if x.dim() == 3 else 1, x.shape[-2], x.shape[-1])
    buffer, sealing = _quantize_tokens(library, x.detach()), functools.partial(_seal_for, library)
    return Quantized(buffer, contents, _TYPES[x.dtype][0], x.dim() == 3, seal=[sealing])
