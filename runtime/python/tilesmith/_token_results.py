"""Results that a product quantises as tokens."""

from __future__ import annotations

import functools

from . import _native
from ._frameworks import Array, Framework
from ._native import Error, GemmArgs
from ._quantized import Quantized
from ._quantizing import FLOATS, seal, tokens_like
from ._views import Shape, dtype_name


def require_quantizable(shape: Shape, dtype: str) -> None:
    if dtype not in FLOATS or len(shape) not in (2, 3):
        raise Error(
            f"quantize_out needs a matrix or a stack of {', '.join(FLOATS)}, "
            f"but the result is {dtype} of the shape {shape}"
        )


def add_buffer(framework: Framework, args: GemmArgs, shape: Shape) -> Array:
    """For the launch that writes all of a row-major result."""
    size = _native.quantized_size(tokens_like(*(1, *shape)[-3:]))
    buffer = framework.view(framework.empty((size,), "uint8"), "the buffer")
    args.quantized_d, args.quantized_d_size = buffer.address, size
    return buffer.array


def as_tokens(library: _native.Library, buffer: Array, scratch: Array) -> Quantized:
    """`scratch` has the result's shape and type."""
    contents, is_stack = tokens_like(*(1, *scratch.shape)[-3:]), len(scratch.shape) == 3
    return Quantized(
        buffer, contents, dtype_name(scratch.dtype), is_stack, seal=[functools.partial(seal, library)]
    )
