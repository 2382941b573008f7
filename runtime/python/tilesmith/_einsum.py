"""Contractions of two arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from ._epilogue import Epilogue, Output, Request
from ._frameworks import Array, Framework, framework_of
from ._native import ContractionArgs, Error, Library
from ._subscripts import Indices, Subscripts, parse
from ._views import View, dtype_name, tsm_type

_Described: TypeAlias = tuple[int, int, list[tuple[int, int, int]]]


def _described(view: View, indices: Indices, tf32: bool = False) -> _Described:
    """A tensor is the same along an index that it lacks, which is how an axis of 1 broadcasts."""
    axes = [axis for axis in zip(indices, view.shape, view.strides, strict=True) if axis[1] != 1]
    return view.address, tsm_type(view.dtype, tf32), axes


def _broadcast(view: View, label: str, subscripts: Subscripts) -> _Described:
    shape = subscripts.shape
    first = len(shape) - len(view.shape)
    if first < 0 or any(own not in (1, size) for own, size in zip(view.shape, shape[first:], strict=True)):
        raise Error(f"{label} has the shape {view.shape}, which does not broadcast to the result's {shape}")
    return _described(view, subscripts.result[first:])


def _result(
    framework: Framework, output: Output, shape: tuple[int, ...], usual: str, others: list[View]
) -> View:
    """Where the kernels write an output: the caller's array, unless that may overlap one of `others`."""
    given = None if output.array is None else framework.view(output.array, output.label, writable=True)
    dtype = dtype_name(output.dtype) if output.dtype is not None else given.dtype if given else usual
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
        tensors = {name: _broadcast(view, terms[name].label, subscripts) for name, view in views.items()}

        usual = (
            "int32" if left.dtype == "int8" else "bfloat16" if left.dtype.startswith("float8") else left.dtype
        )
        results: dict[str, View] = {}
        for name, output in outputs.items():
            others = [left, right, *views.values(), *results.values()]
            results[name] = _result(
                framework, output, subscripts.shape, results["D"].dtype if results else usual, others
            )
        tensors |= {name: _described(view, subscripts.result) for name, view in results.items()}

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
