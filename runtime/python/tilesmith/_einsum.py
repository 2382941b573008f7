"""Contractions of two arrays."""

from __future__ import annotations

import math

from ._frameworks import Array, Framework
from ._native import ContractionArgs, Error
from ._subscripts import Indices, parse
from ._views import View, dtype_name, tsm_type


def _described(
    view: View, indices: Indices, tf32: bool = False
) -> tuple[int, int, list[tuple[int, int, int]]]:
    """A tensor is the same along an index that it lacks, which is how an axis of 1 broadcasts."""
    axes = [axis for axis in zip(indices, view.shape, view.strides, strict=True) if axis[1] != 1]
    return view.address, tsm_type(view.dtype, tf32), axes


def einsum(
    framework: Framework, text: str, a: Array, b: Array, out: Array, out_dtype: object, tf32: bool
) -> Array:
    if not isinstance(text, str):
        raise Error(f"the subscripts are {text!r}, and not a string")
    if a is None or b is None:
        raise Error(f"{'a' if a is None else 'b'} is None")
    left, right = framework.view(a, "a"), framework.view(b, "b")
    if left.dtype != right.dtype:
        raise Error(f"a is {left.dtype}, but b {right.dtype}")
    subscripts = parse(text, left.shape, right.shape)
    given = None if out is None else framework.view(out, "out", writable=True)
    usual = "int32" if left.dtype == "int8" else "bfloat16" if left.dtype.startswith("float8") else left.dtype
    dtype = dtype_name(out_dtype) if out_dtype is not None else given.dtype if given else usual
    if given and (given.shape, given.dtype) != (subscripts.shape, dtype):
        raise Error(f"out is {given.dtype} {given.shape}, but the result is {dtype} {subscripts.shape}")
    tsm_type(dtype)

    if given and given.array is out and not given.may_overlap(left) and not given.may_overlap(right):
        result = given
    else:
        result = framework.view(framework.empty(subscripts.shape, dtype), "the result")
    if math.prod(subscripts.shape):
        args = ContractionArgs(
            _described(left, subscripts.a, tf32),
            _described(right, subscripts.b, tf32),
            _described(result, subscripts.result),
        )
        if size := framework.library.contraction_workspace_size(args):
            scratch = framework.scratch(size)
            args.workspace, args.workspace_size = scratch.address, size
        framework.library.contract(args, framework.stream)
    if out is None:
        return framework.result(result.array)
    if result.array is not out:
        framework.assign(out, result.array, "out")
    framework.count_write(out)
    return out
