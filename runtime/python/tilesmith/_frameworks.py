"""What each kind of array does its own way: export, allocation, copies and the current stream."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from . import _native
from ._native import Error
from ._views import ELEMENTS, Shape, View, dtype_name, packed_strides, swapped

Array: TypeAlias = Any

# DLPack's device types.
CPU, CUDA, ROCM, CUDA_MANAGED = 1, 2, 10, 13
DEVICE_TYPES = {"emulator": CPU, "cuda": CUDA, "hip": ROCM}
DTYPES = {(element.dlpack_code, element.bits): name for name, element in ELEMENTS.items()}


@dataclass(frozen=True, eq=False)
class DeviceArray:
    """A result for arrays of a framework that tilesmith does not know. Its `from_dlpack` takes it."""

    _memory: _native.Memory
    _device: tuple[int, int]
    shape: Shape
    strides: Shape
    dtype: str

    def __dlpack__(self, **_options: object) -> object:
        _, code, bits = ELEMENTS[self.dtype]
        return self._memory.export(self.shape, self.strides, code, bits, *self._device)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device

    @property
    def T(self) -> DeviceArray:
        return self.swapaxes(-1, -2)

    def swapaxes(self, first: int, second: int) -> DeviceArray:
        if sorted((first, second)) != [-2, -1]:
            raise Error("only the last two axes can be swapped")
        return replace(self, shape=swapped(self.shape), strides=swapped(self.strides))


class Framework:
    """Any producer of DLPack. It has no current stream, so calls take the default one and wait for it."""

    stream = 0
    stream_owner: Any = None  # whose end may destroy the stream

    def __init__(self, library: _native.Library) -> None:
        self.library = library
        kind, _, ordinal = library.device.partition(":")
        self.device = (DEVICE_TYPES[kind], int(ordinal or 0))

    def export(self, array: Array) -> tuple[object, str | None]:
        """What to import, and the type of its elements unless DLPack tells it."""
        return array.__dlpack__(), None

    def empty(self, shape: Shape, dtype: str) -> Array:
        memory = _native.Memory(self.library, math.prod(shape) * ELEMENTS[dtype].bits // 8)
        return DeviceArray(memory, self.device, shape, packed_strides(shape), dtype)

    def assign(self, target: Array, source: Array, name: str) -> None:
        raise Error(f"{name} would have to be copied, which needs NumPy, PyTorch or CuPy arrays")

    def finish(self) -> None:
        self.library.wait(self.stream)

    def view(self, array: Array, name: str, writable: bool = False) -> View:
        try:
            exported, dtype = self.export(array)
            imported = _native.Imported(exported, writable)
        except (AttributeError, BufferError, RuntimeError, TypeError, ValueError) as error:
            raise Error(
                f"{name} is not a {'writable ' * writable}dense array that DLPack can describe"
            ) from error
        kind, ordinal = imported.device
        if (CUDA if kind == CUDA_MANAGED else kind, ordinal) != self.device:
            place = "in host memory" if kind == CPU else f"on GPU {ordinal}"
            raise Error(f"{name} is {place}, but the library is open on {self.library.device}")
        dtype = dtype or DTYPES.get(imported.element, f"DLPack's type {imported.element}")
        if dtype not in ELEMENTS:
            raise Error(f"{name} is of {dtype}, for which there are no kernels")
        return View(imported, imported.address, imported.shape, imported.strides, dtype)

    def packed_view(self, array: Array, name: str) -> View:
        """Of a row-major copy, unless the array is one."""
        view = self.view(array, name)
        if view.is_packed():
            return view
        copy = self.empty(view.shape, view.dtype)
        self.assign(copy, array, name)
        return self.view(copy, name)

    def scratch(self, size: int) -> View:
        return self.view(self.empty((size,), "uint8"), "the workspace")


class Known(Framework):
    """Its allocator knows the current stream, so nothing has to wait."""

    def assign(self, target: Array, source: Array, name: str) -> None:
        target[...] = source

    def finish(self) -> None:
        pass


class NumPy(Known):
    def export(self, array: Array) -> tuple[object, str | None]:
        # NumPy does not export the types that ml_dtypes adds.
        is_added = array.dtype.isbuiltin == 2
        return array.view(f"u{array.itemsize}") if is_added else array, array.dtype.name

    def empty(self, shape: Shape, dtype: str) -> Array:
        try:
            return sys.modules["numpy"].empty(shape, dtype)
        except TypeError as error:
            raise Error(f"NumPy has no {dtype} until ml_dtypes is imported") from error


class CuPy(Known):
    def __init__(self, library: _native.Library) -> None:
        super().__init__(library)
        self.cupy = sys.modules["cupy"]
        self.gpu = self.cupy.cuda.Device(self.device[1])
        with self.gpu:
            self.stream_owner = self.cupy.cuda.get_current_stream()
        self.stream = self.stream_owner.ptr

    def export(self, array: Array) -> tuple[object, str | None]:
        return array.__dlpack__(stream=-1), None

    def empty(self, shape: Shape, dtype: str) -> Array:
        with self.gpu:
            return self.cupy.empty(shape, dtype)

    def assign(self, target: Array, source: Array, name: str) -> None:
        with self.gpu:
            target[...] = source


class PyTorch(Known):
    def __init__(self, library: _native.Library) -> None:
        super().__init__(library)
        self.torch = sys.modules["torch"]
        self.place = "cpu" if self.device[0] == CPU else f"cuda:{self.device[1]}"
        if self.place != "cpu":
            self.stream_owner = self.torch.cuda.current_stream(self.place)
            self.stream = self.stream_owner.cuda_stream

    def export(self, array: Array) -> tuple[object, str | None]:
        # DLPack has no flag for a conjugation or negation that is yet to be done.
        plain = array.detach().resolve_conj().resolve_neg()
        if plain.element_size() == 1:
            plain = plain.view(self.torch.uint8)
        return self.torch.to_dlpack(plain), dtype_name(array.dtype)

    def view(self, array: Array, name: str, writable: bool = False) -> View:
        if writable and (array.is_conj() or array.is_neg()):
            raise Error(f"{name} is a conjugated or negated view, and cannot be written")
        return super().view(array, name, writable)

    def empty(self, shape: Shape, dtype: str) -> Array:
        return self.torch.empty(shape, dtype=getattr(self.torch, dtype), device=self.place)

    def assign(self, target: Array, source: Array, name: str) -> None:
        target.detach().copy_(source.detach())


def _kind_of(array: Array) -> type[Framework]:
    for module, array_type, kind in (
        ("torch", "Tensor", PyTorch),
        ("numpy", "ndarray", NumPy),
        ("cupy", "ndarray", CuPy),
    ):
        if isinstance(array, getattr(sys.modules.get(module), array_type, ())):
            return kind
    return Framework


@contextmanager
def framework_of(library: _native.Library, **arrays: Array) -> Iterator[Framework]:
    """For one call on these arrays, of which some may be None."""
    given = {name: array for name, array in arrays.items() if array is not None}
    for name, array in given.items():
        if not hasattr(array, "__dlpack__"):
            raise Error(f"{name} is a {type(array).__name__}, and not an array")
    kinds = {_kind_of(array) for array in given.values()}
    if len(kinds) != 1:
        raise Error(f"{', '.join(given or arrays)} must be arrays of one framework")
    framework = kinds.pop()(library)
    yield framework
    framework.finish()
