"""Matrices with zeros anywhere."""

from __future__ import annotations

from . import _buffers
from ._frameworks import Array, Framework
from ._native import Weights
from ._views import Contents, Shape, View, swapped, tsm_type


class Packed:
    """Unstructured-sparse weights, or a stack. They are a product's left operand, and their `T` the right.

    They come from `Library.pack`, or from `Library.load_packed`, which checks a `buffer` that was saved."""

    def __init__(
        self, buffer: Array, contents: Contents, is_transposed: bool = False, is_stack: bool = False
    ) -> None:
        self._buffer, self._contents, self.is_transposed = buffer, contents, is_transposed
        self._is_stack = is_stack or contents.batch != 1

    @property
    def buffer(self) -> Array:
        """An array of bytes."""
        return self._buffer

    @property
    def shape(self) -> Shape:
        held = self._contents
        stored = (held.batch, held.m, held.k) if self._is_stack else (held.m, held.k)
        return swapped(stored) if self.is_transposed else stored

    @property
    def dtype(self) -> str:
        return self._contents.dtype

    @property
    def nonzeros(self) -> int:
        return self._contents.nonzeros

    @property
    def T(self) -> Packed:
        """With the last two axes swapped."""
        return Packed(self._buffer, self._contents, not self.is_transposed, self._is_stack)

    def _view(self, framework: Framework, name: str) -> View:
        name, matrix = f"the buffer of {name}", (self._contents.shape, self.dtype)
        view = _buffers.bytes_of(framework, self._buffer, name)
        contents = _buffers.contents_of(framework, self._buffer, view, name, inspect, matrix)
        return view.as_sparse(self.shape, self.dtype, contents)


def inspect(framework: Framework, buffer: View) -> Contents:
    return Contents(*framework.library.inspect_packed(buffer.address, buffer.shape[0], framework.stream))


def _describe(dense: View) -> Weights:
    return Weights(tsm_type(dense.dtype), *_buffers.layout_of(dense))


def pack(framework: Framework, w: Array) -> Packed:
    dense = _buffers.weights_view(framework, w)
    weights = _describe(dense)
    library, stream = framework.library, framework.stream
    size = library.packed_size(weights, dense.address, stream)
    buffer = framework.empty((size,), "uint8")
    target = framework.view(buffer, "w")
    contents = Contents(*library.pack(weights, dense.address, target.address, size, stream))
    _buffers.remember(framework.mark(buffer), inspect, contents)
    return Packed(buffer, contents, is_stack=len(dense.shape) == 3)


def load(framework: Framework, buffer: Array) -> Packed:
    view = _buffers.bytes_of(framework, buffer, "buffer")
    return Packed(buffer, _buffers.check(framework, buffer, view, "buffer", inspect))


def unpack(framework: Framework, w: Packed) -> Array:
    if w.is_transposed:
        return unpack(framework, w.T).swapaxes(-1, -2)
    source, dense = w._view(framework, "w"), framework.empty(w.shape, w.dtype)
    target = framework.view(dense, "w")
    framework.library.unpack(
        _describe(target), source.address, source.buffer_bytes, target.address, framework.stream
    )
    return dense
