"""Contractions of two arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from ._epilogue import SCALAR, Epilogue, Output, Request
from ._frameworks import Array, Framework, framework_of
from ._native import ContractionArgs, Error, Library
from ._subscripts import Indices, parse
from ._views import Shape, View, dtype_name, tsm_type

_Described: TypeAlias = tuple[int, int, list[tuple[int, int, int]]]


def _described(view: View, indices: Indices, tf32: bool = False, keeps_last: bool = False) -> _Described:
    """A tensor is the same along an index that it lacks, which is how an axis of 1 broadcasts."""
    axes = list(zip(indices, view.shape, view.strides, strict=True))
    kept = [axis for axis in axes if axis[1] != 1 or (keeps_last and axis is axes[-1])]
    return view.address, tsm_type(view.dtype, tf32), kept


def _broadcast(view: View, label: str, indices: Indices, shape: Shape) -> _Described:
    first = len(shape) - len(view.shape)
    if first < 0 or any(own not in (1, size) for own, size in zip(view.shape, shape[first:], strict=True)):
        raise Error(f"{label} has the shape {view.shape}, which does not broadcast to {shape}")
    return _described(view, indices[first:])


def _shapes(request: Request, whole: Shape, dtypes: Mapping[str, str]) -> dict[str, Shape]:
    """Of each input and output. A gate halves the last axis of some."""
    halved = request.halved(dict.fromkeys(request.inputs, SCALAR), dtypes)
    if halved and (not whole or whole[-1] % 2):
        raise Error(f"the epilogue is gated, but the product's shape {whole} has no even last axis")
    return {
        name: (*whole[:-1], whole[-1] // 2) if name in halved else whole
        for name in [*request.inputs, *dtypes]
    }


def _dtype(framework: Framework, output: Output, usual: str) -> str:
    if output.dtype is not None:
        return dtype_name(output.dtype)
    return usual if output.array is None else framework.view(output.array, output.label).dtype


def _result(framework: Framework, output: Output, shape: Shape, dtype: str, others: list[View]) -> View:
    """Where the kernels write an output: the caller's array, unless that may overlap one of `others`."""
    given = None if output.array is None else framework.view(output.array, output.label, writable=True)
    if given and (given.shape, given.dtype) != (shape, dtype):
        raise Error(f"{output.label} is {given.dtype} {given.shape}, but the result is {dtype} {shape}")
    tsm_type(dtype)
    if given and given.array is output.array and not any(map(given.may_overlap, others)):
        return given
    return framework.view(framework.empty(shape, dtype), "the result")


def _delivered(framework: Framework, output: Output, result: View) -> Array:
    if output.array is None:
        return framework.result(result.array)
    if result.array is not output.array:
        framework.assign(output.array, result.array, output.label)
    framework.count_write(output.array)
    return output.array


def einsum(
    library: Library,
    text: str,
    a: Array,
    b: Array,
    epilogue: Epilogue | None,
    inputs: Mapping[str, Array] | None,
    out: Array,
    out_dtype: object,
    tf32: bool,
) -> Array:
    if not isinstance(text, str):
        raise Error(f"the subscripts are {text!r}, and not a string")
    if a is None or b is None:
        raise Error(f"{'a' if a is None else 'b'} is None")
    if epilogue is None and inputs is not None:
        raise Error("there are inputs, but no epilogue")
    request = None if epilogue is None else Request(library, epilogue, inputs, out, out_dtype)
    outputs = request.outputs if request else {"D": Output("out", out, out_dtype)}
    terms = request.inputs if request else {}
    with framework_of(library, a=a, b=b, **(request.arrays() if request else {"out": out})) as framework:
        left, right = framework.view(a, "a"), framework.view(b, "b")
        if left.dtype != right.dtype:
            raise Error(f"a is {left.dtype}, but b {right.dtype}")
        subscripts = parse(text, left.shape, right.shape)
        views = {
            name: framework.view(term.array, term.label)
            for name, term in terms.items()
            if term.array is not None
        }
        usual = (
            "int32" if left.dtype == "int8" else "bfloat16" if left.dtype.startswith("float8") else left.dtype
        )
        usual = _dtype(framework, outputs["D"], usual)
        dtypes = {name: _dtype(framework, output, usual) for name, output in outputs.items()}
        shapes = _shapes(request, subscripts.shape, dtypes) if request else {"D": subscripts.shape}
        tensors = {
            name: _broadcast(view, terms[name].label, subscripts.result, shapes[name])
            for name, view in views.items()
        }

        results: dict[str, View] = {}
        for name, output in outputs.items():
            others = [left, right, *views.values(), *results.values()]
            results[name] = _result(framework, output, shapes[name], dtypes[name], others)
            is_halved = shapes[name] != subscripts.shape
            tensors[name] = _described(results[name], subscripts.result, keeps_last=is_halved)

        args = ContractionArgs(
            _described(left, subscripts.a, tf32), _described(right, subscripts.b, tf32), tensors.pop("D")
        )
        if request:
            args.set_epilogue(request.text)
        for name in [*terms, *outputs.keys() - {"D"}]:
            args.add_operand(name, tensors.get(name), terms[name].value if name in terms else 0)
        if size := library.contraction_workspace_size(args):
            scratch = framework.scratch(size)
            args.workspace, args.workspace_size = scratch.address, size
        library.contract(args, framework.stream)
        delivered = {name: _delivered(framework, outputs[name], view) for name, view in results.items()}
    return delivered if request and request.returns_dict else delivered["D"]
