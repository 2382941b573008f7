"""Matrices with two non-zeros in every four elements of a row."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ._frameworks import Array, Framework
from ._native import Error, Sparse24Matrix
from ._views import OP_N, OP_T, View, tsm_type


@dataclass(frozen=True, eq=False)
class Sparse24:
    """A compressed matrix. It is the left operand of a product, and its `T` the right one.

    `buffer` is an array of bytes, which may be saved and moved between devices."""

    buffer: Array
    shape: tuple[int, int]
    dtype: str
    is_transposed: bool = False

    @property
    def T(self) -> Sparse24:
        return replace(self, shape=(self.shape[1], self.shape[0]), is_transposed=not self.is_transposed)

    def _matrix(self) -> Sparse24Matrix:
        rows, k = self.T.shape if self.is_transposed else self.shape
        return Sparse24Matrix(tsm_type(self.dtype, tf32=True), rows, k, OP_T, max(k, 1))

    def _view(self, framework: Framework, name: str) -> View:
        buffer, size = framework.view(self.buffer, name), self._matrix().bytes
        if buffer.dtype != "uint8" or buffer.shape != (size,) or not buffer.is_packed():
            raise Error(
                f"the buffer of {name} must be {size} adjacent bytes, for {self.dtype} and {self.shape}"
            )
        return View(buffer.owner, buffer.address, self.shape, (0, 0), self.dtype, is_sparse=True)


def _describe(view: View) -> Sparse24Matrix:
    if len(view.shape) != 2:
        raise Error(f"w has the shape {view.shape}, but must be a matrix")
    pitch = view.row_pitch()
    trans, ld = (OP_T, pitch) if pitch else (OP_N, view.transposed().row_pitch() or 0)
    return Sparse24Matrix(tsm_type(view.dtype, tf32=True), view.shape[0], view.shape[1], trans, ld)


def prune(framework: Framework, w: Array) -> Array:
    dense = framework.packed_view(w, "w")
    matrix = _describe(dense)
    pruned = framework.empty(dense.shape, dense.dtype)
    framework.library.prune24(matrix, dense.address, framework.view(pruned, "w").address, framework.stream)
    return pruned


def compress(framework: Framework, w: Array) -> Sparse24:
    dense = framework.view(w, "w")
    if len(dense.shape) == 2 and not dense.is_matrix():
        dense = framework.packed_view(w, "w")
    matrix = _describe(dense)
    buffer = framework.empty((matrix.bytes,), "uint8")
    target = framework.view(buffer, "w")
    framework.library.compress24(matrix, dense.address, target.address, matrix.bytes, framework.stream)
    return Sparse24(buffer, (dense.shape[0], dense.shape[1]), dense.dtype)


def decompress(framework: Framework, w: Sparse24) -> Array:
    if w.is_transposed:
        return decompress(framework, w.T).T
    matrix, source = w._matrix(), w._view(framework, "w")
    dense = framework.empty(w.shape, w.dtype)
    target = framework.view(dense, "w")
    framework.library.decompress24(matrix, source.address, matrix.bytes, target.address, framework.stream)
    return dense
