"""The routines of level-3 BLAS. A row-major result is the column-major one of the transposed call."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from ._extras import factor
from ._frameworks import Array, Framework
from ._native import Error, Level3Args
from ._views import OP_N, OP_T, Shape, View, dtype_name, tsm_type

# They are numbered from 1, and the first five write a triangle.
ROUTINES = ("gemmt", "syrk", "herk", "syr2k", "her2k", "symm", "hemm", "trmm", "trsm")
CONJUGATED = {OP_N: 3, OP_T: 2}


class RoutineCall(NamedTuple):
    name: str
    a: Array
    b: Array
    c: Array
    out: Array
    lower: bool
    alpha: complex
    beta: complex | None = None
    side: str = "left"
    unit: bool = False
    out_dtype: object = None

    def arrays(self) -> dict[str, Array]:
        return {"a": self.a, "b": self.b, "c": self.c, "out": self.out}

    @property
    def writes_triangle(self) -> bool:
        return ROUTINES.index(self.name) < 5


def _matrices(framework: Framework, array: Array, name: str, by_rows: bool = False) -> View:
    """Of the array, or of a copy if BLAS cannot describe it."""
    if array is None:
        raise Error(f"{name} is None")
    view = framework.view(array, name)
    if len(view.shape) < 2:
        raise Error(f"{name} has the shape {view.shape}, but must be a matrix, or a stack of them")
    suits = view.row_pitch() if by_rows else view.is_matrix()
    return view if suits and min(view.strides) >= 0 else framework.packed_view(array, name)


def _operands(framework: Framework, call: RoutineCall) -> tuple[View, View, Shape]:
    """A, B, and the last axes of the result. A vector becomes a matrix of one right-hand side."""
    a = _matrices(framework, call.a, "a")
    rows, columns = a.shape[-2:]
    if call.name in ("syrk", "herk"):
        return a, a, (rows, rows)
    if not call.writes_triangle and call.b is not None and len(framework.view(call.b, "b").shape) == 1:
        b = framework.packed_view(call.b, "b")
        b, last = b.with_axis(0 if call.side == "left" else 1), b.shape
    else:
        b = _matrices(framework, call.b, "b", by_rows=not call.writes_triangle)
        last = (rows, rows) if call.writes_triangle else b.shape[-2:]
    if call.writes_triangle:
        fits = b.shape[-2:] == ((columns, rows) if call.name == "gemmt" else (rows, columns))
    else:
        fits = rows == columns == b.shape[-2 if call.side == "left" else -1]
    if not fits:
        raise Error(f"a has the shape {a.shape} and b {b.shape}, which {call.name} does not take together")
    if a.dtype != b.dtype:
        raise Error(f"a is {a.dtype}, but b {b.dtype}")
    # One operation serves both.
    if call.name in ("syr2k", "her2k") and _transposed(a.transposed())[0] != _transposed(b.transposed())[0]:
        a, b = framework.packed_view(call.a, "a"), framework.packed_view(call.b, "b")
    return a, b, last


def _batch_shape(a: View, b: View) -> Shape:
    pairs = itertools.zip_longest(a.shape[-3::-1], b.shape[-3::-1], fillvalue=1)
    return tuple(own if own != 1 else other for own, other in pairs)[::-1]


def _stacks(views: list[View]) -> Iterator[list[View]]:
    """The views as stacks of one batch axis, which joins as many of the last as all step evenly through."""
    axes = [axis for axis, extent in enumerate(views[0].shape[:-2]) if extent != 1]
    count, steps = 1, [view.strides[axes[-1]] if axes else 0 for view in views]
    while axes and all(
        view.strides[axes[-1]] == step * count for view, step in zip(views, steps, strict=True)
    ):
        count *= views[0].shape[axes.pop()]
    for index in itertools.product(*(range(views[0].shape[axis]) for axis in axes)):
        yield [
            view._replace(
                address=view.address
                + view.element_bytes
                * sum(i * view.strides[axis] for i, axis in zip(index, axes, strict=True)),
                shape=(count, *view.shape[-2:]),
                strides=(step, *view.strides[-2:]),
            )
            for view, step in zip(views, steps, strict=True)
        ]


def _transposed(stack: View) -> tuple[int, int, int, int]:
    """The operation, address, leading dimension and stride that make the matrices' transposes."""
    pitch = stack.row_pitch()
    operation, ld = (OP_N, pitch) if pitch else (OP_T, stack.transposed().row_pitch() or 0)
    return operation, stack.address, ld, stack.strides[0]


def _arguments(call: RoutineCall, a: View, b: View, c: View, alpha: complex, beta: complex) -> Level3Args:
    args = Level3Args()
    args.routine, args.type, args.c_type = ROUTINES.index(call.name) + 1, tsm_type(a.dtype), tsm_type(c.dtype)
    args.batch, args.n, args.m, args.k = *c.shape, a.shape[-1]
    if call.name == "gemmt":
        a, b = b, a
    elif call.writes_triangle:
        a, b = a.transposed(), b.transposed()
    args.trans_a, args.a, args.lda, args.stride_a = _transposed(a)
    args.trans_b, args.b, args.ldb, args.stride_b = _transposed(b)
    _, args.c, args.ldc, args.stride_c = _transposed(c)
    args.triangle = bool(call.lower) == (call.writes_triangle or args.trans_a == OP_N)
    args.side, args.unit_diagonal = call.side == "left", bool(call.unit)
    if call.name in ("herk", "her2k"):
        args.trans_a, alpha = CONJUGATED[args.trans_a], alpha.conjugate()
    args.alpha, args.alpha_imag, args.beta, args.beta_imag = alpha.real, alpha.imag, beta.real, beta.imag
    return args


def _launch(
    framework: Framework, call: RoutineCall, views: list[View], alpha: complex, beta: complex
) -> None:
    scratch: View | None = None
    for a, b, c in _stacks(views):
        args = _arguments(call, a, b, c, alpha, beta)
        if size := framework.library.level3_workspace_size(args):
            scratch = scratch if scratch and scratch.shape[0] >= size else framework.scratch(size)
            args.workspace, args.workspace_size = scratch.address, size
        framework.library.level3(args, framework.stream)


def _require_result(framework: Framework, array: Array, name: str, shape: Shape, dtype: str) -> View:
    view = framework.view(array, name)
    if (view.shape, view.dtype) != (shape, dtype):
        raise Error(f"{name} is {view.dtype} {view.shape}, but the result is {dtype} {shape}")
    return view


def _is_same(one: View, other: View) -> bool:
    return (one.address, one.shape, one.strides) == (other.address, other.shape, other.strides)


def run(framework: Framework, call: RoutineCall) -> Array:
    if call.side not in ("left", "right"):
        raise Error(f"side is {call.side!r}, and not 'left' or 'right'")
    alpha, beta = (
        factor(call.alpha, "alpha"),
        factor(call.c is not None if call.beta is None else call.beta, "beta"),
    )
    if beta and call.c is None:
        raise Error("beta is not 0, but there is no c")
    a, b, last = _operands(framework, call)
    batch = _batch_shape(a, b)
    given = next(
        (framework.view(x, name) for name, x in (("out", call.out), ("c", call.c)) if x is not None), a
    )
    shape, dtype = (*batch, *last), given.dtype if call.out_dtype is None else dtype_name(call.out_dtype)

    def as_matrices(view: View) -> View:
        return view if len(last) == 2 else view.with_axis(0 if call.side == "left" else 1)

    # Kernels write straight to `out` if BLAS can describe it, and it overlaps nothing that they still read.
    c = None if call.c is None else _require_result(framework, call.c, "c", shape, dtype)
    start, result = call.c if beta or call.writes_triangle else None, None
    if call.out is not None:
        framework.require_writable(call.out, "out")
        out = _require_result(framework, call.out, "out", shape, dtype)
        is_in_place = call.name in ("trmm", "trsm") and _is_same(as_matrices(out), b)
        overlaps = (
            out.may_overlap(a)
            or (out.may_overlap(b) and not is_in_place)
            or (c and out.may_overlap(c) and not _is_same(out, c))
        )
        if out.array is call.out and as_matrices(out).row_pitch() and min(out.strides) >= 0 and not overlaps:
            result = out
        if start is None and call.writes_triangle:
            start, c = call.out, out
    result = result or framework.view(framework.empty(shape, dtype), "the result")
    if start is not None and c and not _is_same(c, result):
        framework.assign(result.array, start, "c")

    views = [view.broadcast((*batch, *view.shape[-2:]), name) for view, name in ((a, "a"), (b, "b"))] + [
        as_matrices(result)
    ]
    if math.prod(shape):
        if start is None and call.writes_triangle:
            _launch(framework, call._replace(lower=not call.lower), views, 0j, 0j)
        _launch(framework, call, views, alpha, beta)
    if call.out is None:
        return framework.result(result.array)
    if result.array is not call.out:
        framework.assign(call.out, result.array, "out")
    framework.count_write(call.out)
    return call.out
