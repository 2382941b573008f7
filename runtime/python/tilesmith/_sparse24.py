"""Matrices with two non-zeros in every four elements of a row."""

from __future__ import annotations

import operator
from dataclasses import dataclass

from . import _buffers
from ._frameworks import Array, Framework
from ._native import Error, Sparse24Matrix
from ._views import OP_T, Contents, Shape, View, dtype_name, swapped, tsm_type


@dataclass(frozen=True, eq=False)
class Sparse24:
    """A compressed matrix, or a stack of them. It is a product's left operand, and its `T` the right one.

    `buffer` is an array of bytes, which may be saved and moved between devices. The first call that takes it
    checks that it holds a matrix of this shape and type."""

    buffer: Array
    shape: Shape
    dtype: str
    is_transposed: bool = False

    @property
    def T(self) -> Sparse24:
        """With the last two axes swapped."""
        return Sparse24(self.buffer, swapped(self._sizes()), self.dtype, not self.is_transposed)

    def _sizes(self) -> Shape:
        """The shape, which a file may have given back as a list or an array."""
        try:
            sizes = tuple(map(operator.index, self.shape))
        except TypeError:
            sizes = ()
        if len(sizes) not in (2, 3):
            raise Error(f"the shape of a Sparse24 is {self.shape!r}, and not two integers, or three")
        if min(sizes) < 0 or max(sizes) >= 2**63:
            raise Error(f"the shape of a Sparse24 is {self.shape!r}, which no matrix has")
        return sizes

    def _view(self, framework: Framework, name: str) -> View:
        name, shape, dtype = f"the buffer of {name}", self._sizes(), dtype_name(self.dtype)
        stored = swapped(shape) if self.is_transposed else shape
        view, size = _buffers.bytes_of(framework, self.buffer, name), size_of(stored, dtype)
        if view.shape != (size,):
            raise Error(f"{name} must be {size} adjacent bytes, for {dtype} and {shape}")
        _buffers.contents_of(framework, self.buffer, view, name, inspect, (stored, dtype))
        return view.as_sparse(shape, dtype)


def _describe(dense: View) -> Sparse24Matrix:
    return Sparse24Matrix(tsm_type(dense.dtype, tf32=True), *_buffers.layout_of(dense))


def size_of(shape: Shape, dtype: str) -> int:
    """Of the buffer."""
    batch, rows, k = (1, *shape)[-3:]
    return Sparse24Matrix(tsm_type(dtype, tf32=True), batch, rows, k, OP_T, max(k, 1), 0).bytes


def inspect(framework: Framework, buffer: View) -> Contents:
    rows, k, batch, held = framework.library.inspect24(buffer.address, buffer.shape[0], framework.stream)
    return Contents(buffer.shape[0], 0, rows, k, batch, held, 0)


def prune(framework: Framework, w: Array) -> Array:
    dense = framework.packed_view(_buffers.weights_view(framework, w).array, "w")
    pruned = framework.empty(dense.shape, dense.dtype)
    target = framework.view(pruned, "w")
    framework.library.prune24(_describe(dense), dense.address, target.address, framework.stream)
    return framework.result(pruned)


def compress(framework: Framework, w: Array) -> Sparse24:
    dense = _buffers.weights_view(framework, w)
    matrix, (batch, rows, k) = _describe(dense), (1, *dense.shape)[-3:]
    buffer = framework.empty((matrix.bytes,), "uint8")
    target = framework.view(buffer, "w")
    framework.library.compress24(matrix, dense.address, target.address, matrix.bytes, framework.stream)
    contents = Contents(matrix.bytes, 0, rows, k, batch, tsm_type(dense.dtype, tf32=True), 0)
    _buffers.remember(framework.mark(buffer), inspect, contents)
    return Sparse24(buffer, dense.shape, contents.dtype)


def import_tensile(framework: Framework, values: Array, metadata: Array, layout: int) -> Sparse24:
    kept, places = _buffers.weights_view(framework, values), framework.packed_view(metadata, "metadata")
    *stack, rows, half = kept.shape
    if not isinstance(layout, int) or layout not in (0, 1):
        raise Error(f"metadata_layout is {layout!r}, and not 0 or 1")
    if half % 4:
        raise Error(f"values has {half} columns, which is not a multiple of 4")
    expected = (*stack, half // 4, rows) if layout else (*stack, rows, half // 4)
    if (places.dtype, places.shape) != ("uint8", expected):
        raise Error(f"metadata is {places.dtype} {places.shape}, but must be uint8 {expected}")
    if stack and kept.strides[0] == 0:  # which would share the metadata too
        kept = framework.packed_view(values, "values")
    batch, _, _, *storage = _buffers.layout_of(kept)
    held = tsm_type(kept.dtype, tf32=True)
    matrix = Sparse24Matrix(held, batch, rows, 2 * half, *storage)
    buffer = framework.empty((matrix.bytes,), "uint8")
    target = framework.view(buffer, "values")
    framework.library.import24(
        matrix, kept.address, places.address, layout, target.address, matrix.bytes, framework.stream
    )
    return Sparse24(buffer, (*stack, rows, 2 * half), kept.dtype)


def decompress(framework: Framework, w: Sparse24) -> Array:
    if w.is_transposed:
        return decompress(framework, w.T).swapaxes(-1, -2)
    source = w._view(framework, "w")
    dense = framework.empty(source.shape, source.dtype)
    target = framework.view(dense, "w")
    framework.library.decompress24(
        _describe(target), source.address, source.buffer_bytes, target.address, framework.stream
    )
    return dense
