"""Where an array's elements lie, whoever owns it."""

from __future__ import annotations

import math
import sys
from typing import Any, NamedTuple

from ._native import ELEMENT_TYPES, Error

Shape = tuple[int, ...]


class Element(NamedTuple):
    tsm_type: int  # 0 if it is never multiplied
    dlpack_code: int
    bits: int
    is_float16: bool = False


STORED_AS = {code: array for _, array, code, *_ in ELEMENT_TYPES}
TF32 = next(code for name, _, code, *_ in ELEMENT_TYPES if name == "tf32")

# By the names that NumPy and PyTorch share. The last three are for indices, buffers and scales.
ELEMENTS = {row[1]: Element(*row[2:]) for row in ELEMENT_TYPES if row[2] != TF32} | {
    "int64": Element(0, 0, 64),
    "uint8": Element(0, 1, 8),
    "float8_e8m0fnu": Element(0, 14, 8),
}
OP_N, OP_T = 0, 1


def dtype_name(dtype: object) -> str:
    """Of a name, a framework's dtype or one of NumPy's scalar types."""
    return str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")


def tsm_type(dtype: str, tf32: bool = False) -> int:
    if dtype not in ELEMENTS or not ELEMENTS[dtype].tsm_type:
        raise Error(f"there are no kernels for {dtype}")
    return TF32 if tf32 and dtype == "float32" else ELEMENTS[dtype].tsm_type


def packed_strides(shape: Shape) -> Shape:
    strides = [1] * len(shape)
    for axis in reversed(range(1, len(shape))):
        strides[axis - 1] = strides[axis] * max(shape[axis], 1)
    return tuple(strides)


def swapped(values: Shape) -> Shape:
    return (*values[:-2], values[-1], values[-2])


def overlaps_itself(shape: Shape, strides: Shape, element_size: int) -> bool:
    """Unless each axis steps over all that the finer ones reach, as those of any slice do."""
    reach = element_size
    for stride, extent in sorted(zip(map(abs, strides), shape, strict=True)):
        if extent > 1 and stride < reach:
            return 0 not in shape
        reach += (extent - 1) * stride
    return False


class Contents(NamedTuple):
    """What a sparse buffer holds: tsm_packed. A 2:4 one counts neither non-zeros nor packets."""

    bytes: int
    nonzeros: int
    m: int
    k: int
    batch: int
    type: int
    largest_packet: int

    @property
    def shape(self) -> Shape:
        return (self.m, self.k) if self.batch == 1 else (self.batch, self.m, self.k)

    def holds(self, shape: Shape, dtype: str) -> bool:
        return (self.batch, self.m, self.k, self.dtype) == (*(1, *shape)[-3:], dtype)

    @property
    def dtype(self) -> str:
        return STORED_AS[self.type]


class Quantization(NamedTuple):
    """What a quantised buffer holds: tsm_quantized."""

    batch: int
    rows: int
    k: int
    block_rows: int
    block_k: int
    codes: int
    scale_type: int
    has_zeros: bool = False
    is_reordered: bool = False
    global_scale: float = 1


class View(NamedTuple):
    """Strides count elements. A sparse or quantised matrix has strides of 0, and a stack 1 before those."""

    owner: object
    address: int
    shape: Shape
    strides: Shape
    dtype: str
    is_sparse: bool = False
    contents: Contents | None = None  # if it is unstructured
    array: Any = None  # that was viewed, which is a sparse matrix's buffer
    buffer_bytes: int = 0  # of a sparse matrix
    is_constant: bool = False  # no earlier work that may still run writes it
    quantization: Quantization | None = None  # such a matrix counts as sparse

    @property
    def element_bytes(self) -> int:
        return ELEMENTS[self.dtype].bits // 8

    @property
    def span_bytes(self) -> int:
        return len(self._span())

    def as_sparse(self, shape: Shape, dtype: str, contents: Contents | None = None) -> View:
        """The matrix or the stack that these bytes hold."""
        strides = (1, 0, 0)[-len(shape) :]
        return View(
            self.owner, self.address, shape, strides, dtype, True, contents, self.array, self.shape[0]
        )

    def transposed(self) -> View:
        return self._replace(shape=swapped(self.shape), strides=swapped(self.strides))

    def with_axis(self, from_end: int) -> View:
        """With a new axis of extent 1, before so many of the last."""
        at = len(self.shape) - from_end
        return self._replace(
            shape=(*self.shape[:at], 1, *self.shape[at:]), strides=(*self.strides[:at], 0, *self.strides[at:])
        )

    def broadcast(self, shape: Shape, name: str) -> View:
        if shape == self.shape:
            return self
        new = len(shape) - len(self.shape)
        if new < 0 or any(
            own not in (1, wanted) for own, wanted in zip(self.shape, shape[new:], strict=True)
        ):
            raise Error(f"{name} has the shape {self.shape}, which does not broadcast to {shape}")
        kept = (stride if extent != 1 else 0 for extent, stride in zip(self.shape, self.strides, strict=True))
        return self._replace(shape=shape, strides=(0,) * new + tuple(kept))

    def row_pitch(self) -> int | None:
        """The leading dimension, if the last two axes are a row-major matrix."""
        (rows, columns), (row_stride, column_stride) = self.shape[-2:], self.strides[-2:]
        if 0 in self.shape:
            return max(columns, 1)
        if columns > 1 and column_stride != 1:
            return None
        return columns if rows == 1 else row_stride if row_stride >= columns else None

    def is_matrix(self) -> bool:
        return self.is_sparse or bool(self.row_pitch() or self.transposed().row_pitch())

    def is_packed(self) -> bool:
        axes = zip(self.shape, self.strides, packed_strides(self.shape), strict=True)
        return 0 in self.shape or all(extent == 1 or stride == packed for extent, stride, packed in axes)

    def may_overlap(self, other: View) -> bool:
        mine, theirs = self._span(), other._span()
        return max(mine.start, theirs.start) < min(mine.stop, theirs.stop)

    def may_share_elements(self, other: View) -> bool:
        """It also tells x[::2] from x[1::2]."""
        step = math.gcd(*self._byte_strides(), *other._byte_strides())
        offset = (other.address - self.address) % (step or 1)
        return self.may_overlap(other) and not self.element_bytes <= offset <= step - other.element_bytes

    def _byte_strides(self) -> list[int]:
        axes = zip(self.shape, self.strides, strict=True)
        return (
            [1] if self.is_sparse else [stride * self.element_bytes for extent, stride in axes if extent > 1]
        )

    def _span(self) -> range:
        if self.is_sparse:
            return range(self.address, self.address + self.buffer_bytes)
        if 0 in self.shape:
            return range(0)
        reaches = [(extent - 1) * stride for extent, stride in zip(self.shape, self.strides, strict=True)]
        first, last = sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches)
        return range(
            self.address + first * self.element_bytes, self.address + (last + 1) * self.element_bytes
        )


def is_array(value: object) -> bool:
    """From NumPy 2.6 on, its scalars have __dlpack__ too."""
    if not hasattr(value, "__dlpack__"):
        return False
    return not isinstance(value, getattr(sys.modules.get("numpy"), "generic", ()))
