"""From values or codes to a quantised buffer, and back."""

from __future__ import annotations

import array
import functools
import math
import operator
from typing import NamedTuple

from . import _buffers, _native
from ._frameworks import Array, Framework, Known, framework_of
from ._names import renamed
from ._native import CODES, SCALE_TYPES, Error
from ._quantized import Quantized, inspect
from ._views import Quantization, Shape, View, dtype_name, tsm_type


class Format(NamedTuple):
    codes: str
    block_k: int = 128
    scale_type: str | None = None  # that `quantize` gives it; None for that of the values


FORMATS = {
    "int4": Format("int4"),
    "int8": Format("int8"),
    "e4m3": Format("e4m3", 128, "f32"),
    "e5m2": Format("e5m2", 128, "f32"),
    "mxfp4": Format("e2m1", 32, "e8m0"),
    "nvfp4": Format("e2m1", 16, "e4m3"),
    "mxfp6_e2m3": Format("e2m3", 32, "e8m0"),
    "mxfp6_e3m2": Format("e3m2", 32, "e8m0"),
    "mxfp8": Format("e4m3", 32, "e8m0"),
}
FLOATS = {"float16": "f16", "bfloat16": "bf16", "float32": "f32"}
SCALES = FLOATS | {"float8_e4m3fn": "e4m3", "float8_e8m0fnu": "e8m0"}
CODE_ARRAYS = {"e4m3": "float8_e4m3fn", "e5m2": "float8_e5m2"}
Block = tuple[int | None, int | None] | None


def _format_named(name: object) -> Format:
    if not isinstance(name, str) or name.lower() not in FORMATS:
        raise Error(f"format is {name!r}, and not one of {', '.join(FORMATS)}")
    return FORMATS[name.lower()]


def _block_of(given: Block, form: Format, k: int) -> tuple[int, int]:
    """0 stands for all."""
    if given is None:
        return 1, form.block_k
    try:
        rows, depth = (0 if size is None or size == -1 else operator.index(size) or -1 for size in given)
    except (TypeError, ValueError):
        rows = depth = -1
    if not 0 <= min(rows, depth) <= max(rows, depth) <= 2**46:
        raise Error(f"block is {given!r}, and not two sizes such as (1, 128), or None for all of an axis")
    if depth >= k and depth != form.block_k:
        return rows, 0
    if depth % 16:
        raise Error(f"block is {given!r}, but along K it must be a multiple of 16, or a whole row")
    return rows, depth


def _sizes(view: View, name: str) -> tuple[int, int, int]:
    if len(view.shape) not in (2, 3):
        raise Error(f"{name} has the shape {view.shape}, but must be a matrix, or a stack of them")
    batch, rows, k = (1, *view.shape)[-3:]
    return batch, rows, k


def _forwards(framework: Framework, given: Array, name: str) -> View:
    view = framework.view(given, name)
    return view if min(view.strides, default=0) >= 0 else framework.packed_view(given, name)


def _strided(view: View) -> tuple[int, ...]:
    return view.address, *(0, 0, 0, *view.strides)[-3:]


def _usual_dtype(contents: Quantization) -> str:
    return next((name for name, own in FLOATS.items() if SCALE_TYPES[own] == contents.scale_type), "float32")


def _new_buffer(framework: Framework, contents: Quantization) -> View:
    return framework.view(framework.empty((_native.quantized_size(contents),), "uint8"), "the buffer")


def tokens_like(batch: int, rows: int, k: int) -> Quantization:
    return Quantization(batch, rows, k, 1, 128, CODES["e4m3"], SCALE_TYPES["f32"])


def seal(library: _native.Library, buffer: Array) -> bool:
    """False while nothing may wait."""
    with framework_of(library, buffer=buffer) as framework:
        if framework.is_capturing():
            return False
        view = framework.view(buffer, "buffer")
        library.seal_quantized(view.address, view.shape[0], framework.stream)
        _buffers.check(framework, buffer, view, "buffer", inspect)
        return True


def quantize(framework: Framework, w: Array, format: str, block: Block, zeros: bool) -> Quantized:
    form, values = _format_named(format), _forwards(framework, w, "w")
    if values.dtype not in FLOATS:
        raise Error(f"w is {values.dtype}, and not {', '.join(FLOATS)}")
    sizes = _sizes(values, "w")
    scale_type = SCALE_TYPES[form.scale_type or FLOATS[values.dtype]]
    contents = Quantization(
        *sizes, *_block_of(block, form, sizes[2]), CODES[form.codes], scale_type, bool(zeros)
    )
    is_tokens = contents == tokens_like(*sizes)
    if not is_tokens and framework.is_capturing():
        raise Error("while a CUDA graph is captured, only e4m3 in blocks of (1, 128) can be quantised")
    try:
        buffer = _new_buffer(framework, contents)
        global_scale = framework.library.quantize(
            contents,
            tsm_type(values.dtype),
            _strided(values),
            buffer.address,
            buffer.shape[0],
            framework.stream,
        )
    except Error as error:
        raise renamed(error, {"quantized: there": "there", "quantized": "w", "values": "w"}) from None
    contents, is_stack = contents._replace(global_scale=global_scale), len(values.shape) == 3
    if is_tokens:
        return Quantized(
            buffer.array, contents, values.dtype, is_stack, seal=[functools.partial(seal, framework.library)]
        )
    _buffers.remember(framework.mark(buffer.array), inspect, contents)
    return Quantized(buffer.array, contents, values.dtype, is_stack)


def _integers(framework: Framework, given: Array, name: str, dtype: str) -> Array:
    """Of this type, which must hold them all."""
    own = dtype_name(given.dtype) if isinstance(framework, Known) else framework.view(given, name).dtype
    if own == dtype:
        return given
    if not isinstance(framework, Known) or not own.startswith(("int", "uint")):
        raise Error(f"{name} is {own}, but must be {dtype}")
    converted, back = framework.empty(tuple(given.shape), dtype), framework.empty(tuple(given.shape), own)
    framework.assign(converted, given, name)
    framework.assign(back, converted, name)
    if bool(((back != given) | (given < 0)).any()):
        raise Error(f"{name} has a value that is negative or too large: add the zero point to signed codes")
    return converted


def _by_block(view: View, name: str, contents: Quantization, stack: Shape) -> View:
    grid = tuple(
        -(-size // block) if block else min(size, 1)
        for size, block in ((contents.rows, contents.block_rows), (contents.k, contents.block_k))
    )
    if math.prod(view.shape) == 1 == math.prod((*stack, *grid)):
        return view
    if view.shape == (*stack, grid[0]) and grid[1] == 1:
        return view.with_axis(0)
    if view.shape != (*stack, *grid):
        raise Error(f"{name} has the shape {view.shape}, but the blocks of codes make {(*stack, *grid)}")
    return view


def _scale_type(dtype: str, form: Format) -> int:
    """Bytes are the bits of the format's own scales."""
    own = form.scale_type if dtype == "uint8" and form.scale_type in ("e8m0", "e4m3") else SCALES.get(dtype)
    if own is None:
        raise Error(f"scales is {dtype}, and not {', '.join(SCALES)}")
    return SCALE_TYPES[own]


def _reordering(framework: Framework, g_idx: Array, contents: Quantization) -> View | None:
    """None if each group's k lie together anyway."""
    view = framework.packed_view(_integers(framework, g_idx, "g_idx", "int32"), "g_idx")
    if view.shape != (contents.k,):
        raise Error(f"g_idx has the shape {view.shape}, but codes has {contents.k} columns")
    groups = array.array("i", bytes(4 * contents.k))
    framework.library.copy(groups.buffer_info()[0], view.address, 4 * contents.k, framework.stream)
    return (
        None
        if all(group == k // (contents.block_k or contents.k) for k, group in enumerate(groups))
        else view
    )


def _global_scale(given: object) -> float:
    """As a float32 holds it."""
    try:
        value = array.array("f", [float(given.item() if hasattr(given, "item") else given)])[0]  # type: ignore[arg-type]
    except (RuntimeError, TypeError, ValueError):
        value = math.nan
    if value == 0 or not math.isfinite(value):
        raise Error(f"global_scale is {given!r}, and not one finite number other than 0")
    return value


def from_codes(
    framework: Framework,
    codes: Array,
    scales: Array,
    format: str,
    block: Block,
    zeros: Array,
    g_idx: Array,
    global_scale: object,
) -> Quantized:
    form = _format_named(format)
    if framework.is_capturing():
        raise Error("from_codes waits for the stream, and cannot be captured in a CUDA graph")
    if dtype_name(getattr(codes, "dtype", None)) != CODE_ARRAYS.get(form.codes):
        codes = _integers(framework, codes, "codes", "uint8")
    given, factors = _forwards(framework, codes, "codes"), _forwards(framework, scales, "scales")
    sizes, stack = _sizes(given, "codes"), given.shape[:-2]
    contents = Quantization(
        *sizes,
        *_block_of(block, form, sizes[2]),
        CODES[form.codes],
        _scale_type(factors.dtype, form),
        zeros is not None,
        global_scale=1 if global_scale is None else _global_scale(global_scale),
    )
    parts = [given, _by_block(factors, "scales", contents, stack)]
    if zeros is not None:
        points = _forwards(framework, _integers(framework, zeros, "zeros", "uint8"), "zeros")
        parts.append(_by_block(points, "zeros", contents, stack))
    order = None if g_idx is None else _reordering(framework, g_idx, contents)
    contents = contents._replace(is_reordered=order is not None)
    try:
        buffer = _new_buffer(framework, contents)
        framework.library.import_codes(
            contents,
            [_strided(part) for part in parts],
            order.address if order else 0,
            buffer.address,
            buffer.shape[0],
            framework.stream,
        )
    except Error as error:
        raise renamed(error, {"quantized: there": "there", "quantized": "codes"}) from None
    _buffers.remember(framework.mark(buffer.array), inspect, contents)
    return Quantized(buffer.array, contents, _usual_dtype(contents), bool(stack))


def load(framework: Framework, buffer: Array) -> Quantized:
    contents = _buffers.check(
        framework, buffer, _buffers.bytes_of(framework, buffer, "buffer"), "buffer", inspect
    )
    return Quantized(buffer, contents, _usual_dtype(contents))


def dequantize(framework: Framework, q: Quantized, dtype: object) -> Array:
    if q.is_transposed:
        return dequantize(framework, q.T, dtype).swapaxes(-1, -2)
    name = q.dtype if dtype is None else dtype_name(dtype)
    if name not in FLOATS:
        raise Error(f"dtype is {name}, and not {', '.join(FLOATS)}")
    source, values = q._view(framework, "q"), framework.empty(q.shape, name)
    framework.library.dequantize(
        q._contents,
        source.address,
        source.buffer_bytes,
        tsm_type(name),
        _strided(framework.view(values, "the result")),
        framework.stream,
    )
    return values
