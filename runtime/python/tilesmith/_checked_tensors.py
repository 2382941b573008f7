"""PyTorch's buffers of sparse weights, as plans take them: only while unchanged since their check."""

from __future__ import annotations

import ctypes
import functools
import weakref
import zlib
from typing import Any

import torch
from torch import Tensor

from . import _buffers, _native, _packed, _quantized, _sparse24
from ._frameworks import Mark
from ._native import Stored
from ._packed import Packed
from ._quantized import Quantized
from ._sparse24 import Sparse24
from ._views import Contents, Quantization, dtype_name


def mark_of(tensor: Tensor) -> Mark:
    """PyTorch counts no write through `.data` or a raw pointer. In host memory, the bytes show them."""
    revision: object = None if tensor.is_inference() else tensor._version
    if tensor.is_cpu:
        adjacent = tensor.contiguous()
        revision = revision, zlib.crc32((ctypes.c_char * adjacent.nbytes).from_address(adjacent.data_ptr()))
    return Mark(
        tensor.untyped_storage(), (tensor.data_ptr(), tensor.shape, tensor.stride(), tensor.dtype), revision
    )


@functools.lru_cache(maxsize=4096)
def _stored(
    address: int, device: torch.device, held: Contents | Quantization, is_packed: bool, claims: object
) -> Stored:
    if isinstance(held, Quantization):
        return Stored(address, (held, device, claims), None)
    # Packed weights share a plan, whatever their length. The kernel follows the tenths of their zeros.
    tenths = int(100 * (1 - held.nonzeros / max(held.batch * held.m * held.k, 1)) + 5) // 10
    form = is_packed, held.shape, held.type, tenths, device, claims
    return Stored(address, form, held if is_packed else None)


def _look_up(buffer: Tensor, inspect: _buffers.Inspect[Any], claims: object) -> Stored | None:
    if buffer.stride() != (1,):
        return None
    held = _buffers.recall(mark_of(buffer), inspect)
    return held and _stored(buffer.data_ptr(), buffer.device, held, inspect is _packed.inspect, claims)


# By storage, and then by address. A weak reference to the tensor would forbid torch.utils.swap_tensors.
_last_found: dict[int, dict[int, tuple[tuple[object, ...], Stored]]] = {}


def stored(buffer: Tensor, inspect: _buffers.Inspect[Any], claims: object) -> Stored | None:
    """`claims` is what the caller takes the buffer to hold."""
    if type(buffer) is not Tensor or buffer.layout != torch.strided:
        return None
    if buffer.is_cpu or buffer.is_inference():
        return _look_up(buffer, inspect, claims)
    storage, address = buffer.untyped_storage(), buffer.data_ptr()
    state = buffer._version, buffer.nbytes, buffer.stride(), buffer.dtype, inspect, claims, _buffers.checks
    if (places := _last_found.get(id(storage))) and (last := places.get(address)) and last[0] == state:
        return last[1]
    if found := _look_up(buffer, inspect, claims):
        if not places:
            weakref.finalize(storage, _last_found.pop, id(storage), None)
        _last_found.setdefault(id(storage), {})[address] = state, found
    return found


def _operand(inspect: _buffers.Inspect[Any], w: Sparse24 | Packed) -> Stored | None:
    shape = w._sizes() if isinstance(w, Sparse24) else w.shape
    return stored(w.buffer, inspect, (shape, dtype_name(w.dtype), bool(w.is_transposed)))


def _quantized_operand(q: Quantized) -> Stored | None:
    buffer, claims = q._buffer, (q._contents, q._dtype, q._is_stack, q.is_transposed)
    if q._seal and type(buffer) is Tensor:
        return Stored(buffer.data_ptr(), (buffer.device, claims), None)
    return stored(buffer, _quantized.inspect, claims)


_native.know_operands(Quantized, _quantized_operand)
_native.know_operands(Sparse24, functools.partial(_operand, _sparse24.inspect))
_native.know_operands(Packed, functools.partial(_operand, _packed.inspect))
