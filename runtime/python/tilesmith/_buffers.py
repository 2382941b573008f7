"""What the buffers of sparse and quantised matrices hold. Kernels trust it, so each change is checked."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from ._frameworks import Array, Framework, Mark
from ._names import renamed
from ._native import Error
from ._views import OP_N, OP_T, Contents, Quantization, Shape, View

ALIGNMENT = 16

# It checks a buffer of one format, and waits for the stream.
Held = TypeVar("Held", Contents, Quantization)
Inspect: TypeAlias = Callable[[Framework, View], Held]

# By the memory's owner, so that aliases such as a state_dict's share the check; then by format and place.
_checked: dict[int, dict[object, tuple[object, Any]]] = {}
checks = 0  # so far, by which others know that what they have recalled still holds


def recall(mark: Mark | None, inspect: Inspect[Held]) -> Held | None:
    if mark and (places := _checked.get(id(mark.owner))) and (known := places.get((inspect, mark.place))):
        return known[1] if known[0] == mark.revision else None
    return None


def remember(mark: Mark | None, inspect: Inspect[Held], contents: Held) -> None:
    global checks
    if not mark:
        return
    if id(mark.owner) not in _checked:
        weakref.finalize(mark.owner, _checked.pop, id(mark.owner), None)
    _checked.setdefault(id(mark.owner), {})[inspect, mark.place] = mark.revision, contents
    checks += 1


def bytes_of(framework: Framework, buffer: Array, name: str) -> View:
    """Of a copy, if they are not adjacent and aligned, as those in a mapped file may not be."""
    view = framework.packed_view(buffer, name)
    if view.dtype != "uint8" or len(view.shape) != 1:
        raise Error(f"{name} must be a vector of adjacent bytes")
    return framework.view(framework.copy(buffer, name), name) if view.address % ALIGNMENT else view


def check(framework: Framework, buffer: Array, view: View, name: str, inspect: Inspect[Held]) -> Held:
    if framework.is_capturing():
        raise Error(
            f"{name} is new or changed, and cannot be checked while a CUDA graph is captured: "
            "call the layer or the product with it once before"
        )
    try:
        contents = inspect(framework, view)
    except Error as error:
        raise renamed(error, {"buffer": name, "compressed": name}) from None
    remember(framework.mark(buffer), inspect, contents)
    return contents


def require_matrix(contents: Contents, name: str, shape: Shape, dtype: str) -> None:
    if not contents.holds(shape, dtype):
        raise Error(f"{name} holds {contents.dtype} {contents.shape}, and not {dtype} {shape}")


def contents_of(
    framework: Framework,
    buffer: Array,
    view: View,
    name: str,
    inspect: Inspect[Contents],
    matrix: tuple[Shape, str],
) -> Contents:
    """Of a buffer that must hold a matrix of this shape and type. It waits, unless that is known."""
    contents = recall(framework.mark(buffer), inspect)
    if not contents or not contents.holds(*matrix):
        contents = check(framework, buffer, view, name, inspect)
        require_matrix(contents, name, *matrix)
    return contents


def weights_view(framework: Framework, w: Array) -> View:
    """Of a matrix or a stack to compress, or of a copy that the kernels can address."""
    dense = framework.view(w, "w")
    if len(dense.shape) not in (2, 3):
        raise Error(f"w has the shape {dense.shape}, but must be a matrix, or a stack of them")
    return dense if dense.is_matrix() and dense.strides[0] >= 0 else framework.packed_view(w, "w")


def layout_of(dense: View) -> tuple[int, int, int, int, int, int]:
    """Its batch, rows, k, transpose, leading dimension and stride."""
    batch, rows, k = (1, *dense.shape)[-3:]
    pitch = dense.row_pitch()
    trans, ld = (OP_T, pitch) if pitch else (OP_N, dense.transposed().row_pitch() or 0)
    return batch, rows, k, trans, ld, dense.strides[0] if batch > 1 else 0
