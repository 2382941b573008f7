"""What each kind of array does its own way: export, allocation, copies and the current stream.

Every array reaches the kernels through `view` or `writing`, which honour or refuse what DLPack cannot say."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from . import _native
from ._device_array import CPU, CUDA, CUDA_MANAGED, ROCM, allocate
from ._native import Error
from ._views import ELEMENTS, Shape, View, is_array, overlaps_itself

Array: TypeAlias = Any

# The last two fields of a Recording.
Repeats: TypeAlias = tuple[Callable[[], int | None], Callable[[Array], bool]]

DEVICE_TYPES = {"emulator": CPU, "cuda": CUDA, "hip": ROCM}
DTYPES = {(element.dlpack_code, element.bits): name for name, element in ELEMENTS.items()}

# What a CUDA graph points to, by identity. Nothing tells when the graph is gone.
_captured: dict[int, object] = {}


class Mark(NamedTuple):
    """It tells, without waiting, that an array is as it was."""

    owner: object  # while it lives, the place is not reused
    place: object
    revision: object


class Viewed(NamedTuple):
    name: str
    view: View
    is_written: bool


class Framework:
    """Any producer of DLPack. It has no current stream, so calls take the default one and wait for it."""

    stream = 0

    def __init__(self, library: _native.Library, arrays: dict[str, Array]) -> None:
        self.library = library
        kind, _, ordinal = library.device.partition(":")
        self.device = (DEVICE_TYPES[kind], int(ordinal or 0))
        self.is_repeatable = True  # by its launches alone
        self.written: list[Array] = []
        self.viewed: list[Viewed] = []

    def owns(self, value: object) -> bool:
        return is_array(value) and _kind_of(value) is type(self)

    def note_host_read(self, *values: object) -> None:
        """A repeat would keep the numbers that were read from arrays."""
        self.is_repeatable &= not any(is_array(value) for value in values)

    def repeats(self) -> Repeats | None:
        """None unless plans can read its arrays, and repeat this call."""
        return None

    def objection(self, array: Array) -> str | None:
        """What the array is, if that is more than its elements."""
        return None

    def needs_copy(self, array: Array) -> bool:
        """Whether its memory, as DLPack would describe it, holds other values than the array."""
        return False

    def export(self, array: Array, writable: bool) -> tuple[object, str | None]:
        """What to import, and the type of its elements unless DLPack tells it."""
        try:
            return array.__dlpack__(max_version=(1, 0), copy=False if writable else None), None
        except TypeError:  # a producer of DLPack 0.x
            return array.__dlpack__(), None

    def empty(self, shape: Shape, dtype: str) -> Array:
        return allocate(self.library, self.device, shape, dtype)

    def scalar(self, value: float, name: str) -> Array:
        """One float32 on the device."""
        raise Error(f"{name} is a number, which needs NumPy, PyTorch or CuPy arrays: pass an array")

    def copy(self, array: Array, name: str) -> Array:
        """A row-major one."""
        view = self._import(array, name)
        copy = self.empty(view.shape, view.dtype)
        self.assign(copy, array, name)
        return copy

    def assign(self, target: Array, source: Array, name: str) -> None:
        self.is_repeatable = False
        self._assign(target, source, name)

    def _assign(self, target: Array, source: Array, name: str) -> None:
        to, of = self._import(target, name, writable=True), self._import(source, name)
        if to.shape != of.shape or not to.is_packed() or not of.is_packed():
            raise Error(f"{name} would have to be copied, which needs NumPy, PyTorch or CuPy arrays")
        self.library.copy(to.address, of.address, to.span_bytes, self.stream)

    def require_writable(self, array: Array, name: str) -> None:
        view = self._import(array, name, writable=True)
        require_distinct(name, view.shape, view.strides)

    def count_write(self, array: Array) -> None:
        """For frameworks that track writes."""

    def result(self, array: Array) -> Array:
        """A new array, as the caller gets it."""
        return array

    def mark(self, array: Array) -> Mark | None:
        """None where calls wait anyway, and so can look at the array each time."""
        return None

    def is_capturing(self) -> bool:
        """Whether work goes into a CUDA graph, where nothing may wait."""
        return False

    def keep_for_graph(self, needed: object) -> None:
        if id(needed) not in _captured and self.is_capturing():
            _captured[id(needed)] = needed

    def synchronize(self) -> None:
        """Waits for all the device's streams."""
        self.library.wait(self.stream)

    def finish(self) -> None:
        self.library.wait(self.stream)

    def view(self, array: Array, name: str, writable: bool = False) -> View:
        """Of the array, or of a copy if kernels cannot address it."""
        if objection := self.objection(array):
            raise Error(f"{name} is {objection}")
        if writable:
            self.require_writable(array, name)
        if not self.needs_copy(array):
            view = self._import(array, name, writable)
            self.viewed.append(Viewed(name, view, writable))
            if view.address % view.element_bytes == 0:
                return view
            # A GPU's own strided copy would fault.
            if self.device[0] != CPU and not view.is_packed():
                raise Error(f"{name} is neither contiguous nor aligned to {view.element_bytes} bytes")
        return self._import(self.copy(array, name), name)

    def packed_view(self, array: Array, name: str) -> View:
        """Of a row-major copy, unless the array is one."""
        view = self.view(array, name)
        return view if view.is_packed() else self._import(self.copy(array, name), name)

    @contextmanager
    def writing(self, array: Array, name: str) -> Iterator[View | None]:
        """A view, if there is an array, whose elements end up in it."""
        if array is None:
            yield None
            return
        view = self.view(array, name, writable=True)
        yield view
        if view.array is not array:
            self.assign(array, view.array, name)
        self.count_write(array)
        self.written.append(array)

    def scratch(self, size: int) -> View:
        return self._import(self.empty((size,), "uint8"), "the workspace")

    def _import(self, array: Array, name: str, writable: bool = False) -> View:
        try:
            exported, dtype = self.export(array, writable)
            imported = _native.Imported(exported, writable)
        except (AttributeError, BufferError, RuntimeError, TypeError, ValueError) as error:
            cause = f": {error}" if isinstance(error, BufferError | Error) else ""
            raise Error(
                f"{name} is not a {'writable ' * writable}dense array that DLPack can describe{cause}"
            ) from error
        kind, ordinal = imported.device
        if (CUDA if kind == CUDA_MANAGED else kind, ordinal) != self.device:
            place = "in host memory" if kind == CPU else f"on GPU {ordinal}"
            raise Error(f"{name} is {place}, but the library is open on {self.library.device}")
        dtype = dtype or DTYPES.get(imported.element, f"DLPack's type {imported.element}")
        if dtype not in ELEMENTS:
            raise Error(f"{name} is of {dtype}, for which there are no kernels")
        return View(imported, imported.address, imported.shape, imported.strides, dtype, array=array)


def require_distinct(name: str, shape: Shape, strides: Shape, element_size: int = 1) -> None:
    if overlaps_itself(shape, strides, element_size):
        raise Error(f"the strides of {name} make its elements overlap, so it cannot be written")


class Known(Framework):
    """Its allocator knows the current stream, so nothing has to wait."""

    def finish(self) -> None:
        pass


class NumPyLike(Known):
    module: Any

    def objection(self, array: Array) -> str | None:
        kind, plain = type(array), self.module.ndarray
        if kind is plain or all(
            getattr(kind, method) is getattr(plain, method) for method in ("__array_ufunc__", "__matmul__")
        ):
            return None
        return f"a {kind.__name__}, whose own arithmetic would be lost: pass a plain array"

    @staticmethod
    def has_odd_strides(array: Array) -> bool:
        """DLPack's count whole elements."""
        axes = zip(array.shape, array.strides, strict=True)
        return any(extent > 1 and stride % (array.itemsize or 1) for extent, stride in axes)

    def scalar(self, value: float, name: str) -> Array:
        array = self.empty((1,), "float32")
        self._fill(array, value)
        return array

    def _fill(self, array: Array, value: float) -> None:
        array.fill(value)

    def copy(self, array: Array, name: str) -> Array:
        copy = self.empty(array.shape, array.dtype.newbyteorder("="))
        self.assign(copy, array, name)
        return copy

    def require_writable(self, array: Array, name: str) -> None:
        require_distinct(name, array.shape, array.strides, array.itemsize)


class NumPy(NumPyLike):
    def __init__(self, library: _native.Library, arrays: dict[str, Array]) -> None:
        super().__init__(library, arrays)
        self.module = sys.modules["numpy"]

    def repeats(self) -> Repeats:
        _introduce_numpy(self.module)
        return lambda: 0, lambda array: True

    def objection(self, array: Array) -> str | None:
        if (masked := sys.modules.get("numpy.ma")) and masked.isMaskedArray(array):
            is_masked = array.mask.any() if array.dtype.names is None else False
            return "a masked array, whose mask would be lost: pass its filled()" if is_masked else None
        return super().objection(array)

    def needs_copy(self, array: Array) -> bool:
        return not array.dtype.isnative or self.has_odd_strides(array)

    def export(self, array: Array, writable: bool) -> tuple[object, str | None]:
        # NumPy does not export the types that ml_dtypes adds.
        is_added = array.dtype.type.__module__ != "numpy"
        plain = self.module.asarray(array)
        return plain.view(f"u{array.itemsize}") if is_added else plain, array.dtype.name

    def empty(self, shape: Shape, dtype: str) -> Array:
        try:
            return self.module.empty(shape, dtype)
        except TypeError as error:
            raise Error(f"NumPy has no {dtype} until ml_dtypes is imported") from error

    def _assign(self, target: Array, source: Array, name: str) -> None:
        target[...] = source

    def require_writable(self, array: Array, name: str) -> None:
        super().require_writable(array, name)
        if not array.flags.writeable:
            raise Error(f"{name} is not a writable array")


@functools.cache
def _introduce_numpy(numpy: Array) -> None:
    def allocator(array: Array) -> Callable[[], Array]:
        if array.flags.c_contiguous:
            return functools.partial(numpy.empty, array.shape, array.dtype)
        stored, dtype = array.swapaxes(-1, -2).shape, array.dtype
        return lambda: numpy.empty(stored, dtype).swapaxes(-1, -2)

    traits = attrgetter("shape", "strides", "dtype", "dtype.type", "flags.writeable")
    _native.know_arrays(numpy.ndarray, attrgetter("ctypes.data"), [traits], allocator)
    _native.know_values(numpy.dtype)


class CuPy(NumPyLike):
    def __init__(self, library: _native.Library, arrays: dict[str, Array]) -> None:
        super().__init__(library, arrays)
        self.module = sys.modules["cupy"]
        self.gpu = self.module.cuda.Device(self.device[1])
        with self.gpu:
            self.current = self.module.cuda.get_current_stream()
        self.stream = self.current.ptr

    def objection(self, array: Array) -> str | None:
        if not array.dtype.isnative or self.has_odd_strides(array):
            return "in another byte order, or has strides that are no multiple of its elements' size"
        return super().objection(array)

    def export(self, array: Array, writable: bool) -> tuple[object, str | None]:
        return array.__dlpack__(stream=-1), None

    def empty(self, shape: Shape, dtype: str) -> Array:
        try:
            with self.gpu:
                array = self.module.empty(shape, dtype)
        except TypeError as error:
            raise Error(f"CuPy has no {dtype}") from error
        self.keep_for_graph(array)  # its pool would hand the memory to others
        return array

    def _assign(self, target: Array, source: Array, name: str) -> None:
        if any(array.data.ptr % array.itemsize for array in (target, source)):  # its kernels would fault
            super()._assign(target, source, name)
            return
        with self.gpu:
            target[...] = source

    def _fill(self, array: Array, value: float) -> None:
        with self.gpu:
            array.fill(value)

    def mark(self, array: Array) -> Mark:
        return Mark(array, (array.data.ptr, array.shape, array.strides, array.dtype), None)

    def is_capturing(self) -> bool:
        # The default stream cannot be captured, and CuPy captures nothing with HIP.
        return self.stream != 0 and self.device[0] == CUDA and bool(self.current.is_capturing())

    def synchronize(self) -> None:
        self.gpu.synchronize()


def _is_of(array: Array, module: str, array_type: str) -> bool:
    return isinstance(array, getattr(sys.modules.get(module), array_type, ()))


def _kind_of(array: Array) -> type[Framework]:
    if _is_of(array, "torch", "Tensor"):
        from ._tensors import PyTorch  # PyTorch is optional

        return PyTorch
    if _is_of(array, "numpy", "ndarray"):
        return NumPy
    return CuPy if _is_of(array, "cupy", "ndarray") else Framework


@contextmanager
def framework_of(library: _native.Library, **arrays: Array) -> Iterator[Framework]:
    """For one call on these arrays, of which some may be None."""
    given = {name: array for name, array in arrays.items() if array is not None}
    for name, array in given.items():
        if not is_array(array):
            raise Error(f"{name} is a {type(array).__name__}, and not an array")
    kinds = {_kind_of(array) for array in given.values()}
    if len(kinds) != 1:
        raise Error(f"{', '.join(given or arrays)} must be arrays of one framework")
    framework = kinds.pop()(library, given)
    _native.begin_call()
    framework.keep_for_graph(library)  # closing it would unload its kernels
    yield framework
    framework.finish()
