# mypy: disallow-untyped-decorators=false, disallow-subclassing-any=false
"""`Library.gemm` in a graph of torch.compile: one operator, which reads tensors and makes new ones."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ._call import WRITTEN, Call, Operand, storage_of
from ._epilogue import parse
from ._flat_call import Flat, unflatten
from ._frameworks import Array, Framework
from ._fused import FusedGemm
from ._gemm import Gemm
from ._launch import request_of
from ._library import Library, library_with
from ._plain import reads_c
from ._quantized import Quantized
from ._tensors import no_derivative
from ._views import Shape, View, dtype_name, packed_strides


def _leaves(value: object) -> list[Tensor]:
    if isinstance(value, Mapping):
        return [leaf for part in value.values() for leaf in _leaves(part)]
    if isinstance(value, list | tuple):
        return [leaf for part in value for leaf in _leaves(part)]
    return [] if value is None else [value]


def _written(call: Call) -> list[Tensor]:
    """Each once, since groups may share an amax."""
    found: list[Tensor] = []
    for name in WRITTEN:
        for tensor in (
            [] if name == "pre_activation" and call.reads_pre_activation() else _leaves(getattr(call, name))
        ):
            if not any([tensor is each for each in found]):
                found.append(tensor)
    return found


def _with_stand_ins(call: Call) -> tuple[Call, list[Tensor]]:
    """The call, writing to new tensors."""
    written = _written(call)
    stand_ins = {id(tensor): tensor.new_empty(tensor.shape) for tensor in written}

    def replaced(value: Array) -> Array:
        if isinstance(value, Mapping):
            return {name: replaced(part) for name, part in value.items()}
        return (
            [replaced(part) for part in value]
            if isinstance(value, list | tuple)
            else stand_ins.get(id(value), value)
        )

    names = [name for name in WRITTEN if name != "pre_activation" or not call.reads_pre_activation()]
    return call._replace(**{name: replaced(getattr(call, name)) for name in names}), list(stand_ins.values())


def _given(call: Call, name: str) -> Tensor | None:
    return call.out.get(name) if isinstance(call.out, Mapping) else call.out if name == "D" else None


_SCHEMA = "(str library, str[] outline, Tensor[] tensors, Scalar[] numbers) -> Tensor[]"


@torch.library.custom_op("tilesmith::gemm", mutates_args=(), schema=_SCHEMA)
def _gemm(library: str, outline: list[str], tensors: list[Tensor], numbers: list[Any]) -> list[Tensor]:
    """What the call's own outputs are to receive, and then its new results."""
    call, stand_ins = _with_stand_ins(unflatten(outline, tensors, numbers))
    call = call._replace(constant=None)  # the compiler may have copied an operand just before
    opened = library_with(library)
    result = opened._plans.run(call)
    results = _leaves(opened._launch(call) if result is None else result)
    return stand_ins + [each.contiguous() for each in results if not any(each is own for own in stand_ins)]


class _Shapes(Framework):
    """It sees tensors that have no memory."""

    def view(self, array: Tensor, name: str, writable: bool = False) -> View:
        shape = tuple(array.shape)
        return View(None, 0, shape, packed_strides(shape), dtype_name(array.dtype))


def _stand_in_type(call: Call, operand: Operand) -> str:
    """Of a dense operand that gives the same result's type."""
    if not isinstance(operand, Quantized):
        return dtype_name(operand.dtype)
    return dtype_name((call.b if operand is call.a and isinstance(call.b, Tensor) else call.a).dtype)


def _new_results(library: Library, call: Call) -> list[tuple[Shape, str]]:
    if isinstance(call.inputs, Mapping):  # no shape depends on their numbers
        symbols = {
            name for name, each in call.inputs.items() if isinstance(each, torch.SymInt | torch.SymFloat)
        }
        call = call._replace(inputs={**call.inputs, **dict.fromkeys(symbols, 0)})
    request, framework = request_of(library._native, call), _Shapes(library._native, {})
    dense = {
        name: torch.empty(operand.shape, dtype=getattr(torch, _stand_in_type(call, operand)), device="meta")
        for name, operand in (("a", call.a), ("b", call.b))
        if not isinstance(operand, Tensor)
    }
    if isinstance(call.a, Quantized) and isinstance(call.b, Quantized):
        call = call._replace(math_type=None)  # the result has a's type
    gemm = Gemm(framework, call._replace(**dense))
    if request is None:
        c = framework.view(call.c, "c") if reads_c(call) else None
        return [] if call.out is not None else [(gemm.shape, gemm.output_type(call.out_dtype, None, c))]
    fused = FusedGemm(gemm, request)
    given = {
        name: framework.view(out.array, name)
        for name, out in request.outputs.items()
        if out.array is not None
    }
    dtypes = fused.output_types(given)
    shapes, _ = fused.shapes(dtypes)
    return [(shapes[name], dtype) for name, dtype in dtypes.items() if name not in given]


@_gemm.register_fake
def _(library: str, outline: list[str], tensors: list[Tensor], numbers: list[Any]) -> list[Tensor]:
    call, stand_ins = _with_stand_ins(unflatten(outline, tensors, numbers))
    groups = call.groups()
    return stand_ins + [
        storage_of(group.a).new_empty(shape, dtype=getattr(torch, dtype))
        for group in ([call] if groups is None else groups)
        for shape, dtype in _new_results(library_with(library), group)
    ]


@torch.library.custom_op(
    "tilesmith::refuse_gradient", mutates_args=(), schema="(Tensor dy, Tensor x) -> Tensor"
)
def _refuse_gradient(dy: Tensor, x: Tensor) -> NoReturn:
    raise no_derivative("an argument of gemm")


_refuse_gradient.register_fake(lambda dy, x: torch.empty_like(x))


class _WithoutDerivative(torch.autograd.Function):
    """The compiler traces a backward pass that may never run, so only its operator may raise."""

    @staticmethod
    def forward(ctx: Any, result: Tensor, tracked: Tensor) -> Tensor:  # noqa: ANN401
        ctx.save_for_backward(tracked)
        return result.clone()

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor, Tensor]:  # noqa: ANN401
        return dy, _refuse_gradient(dy, *ctx.saved_tensors)


@torch.compiler.assume_constant_result
def _output_names(library: str, epilogue: str | tuple[str, ...]) -> tuple[str, ...]:
    """None of them, if the call returns one array."""
    given = epilogue if isinstance(epilogue, str) else dict(zip(epilogue[::2], epilogue[1::2], strict=True))
    definition, returns_dict = parse(library_with(library)._native, given)
    return tuple(definition.outputs) if returns_dict else ()


def gemm(library: Library, call: Call) -> Array:
    flat = Flat(call)
    tracked = [tensor for tensor in flat.tensors if tensor.requires_grad] if torch.is_grad_enabled() else []
    written = _written(call) if flat.is_whole else []
    is_transformed = forward_ad._current_level >= 0 or torch._C._are_functorch_transforms_active()
    if not flat.is_whole or not flat.tensors or (tracked and written) or is_transformed:
        return library._launch(call)  # outside the graph, where it raises as it does without one

    made = _gemm(library._key, flat.outline, [tensor.detach() for tensor in flat.tensors], flat.numbers)
    for tensor, values in zip(written, made, strict=False):
        tensor.copy_(values)
    new = made[len(written) :]
    for tensor in tracked:
        new = [
            _WithoutDerivative.apply(each, tensor)
            if each.dtype.is_floating_point or each.dtype.is_complex
            else each
            for each in new
        ]

    epilogue = call.epilogue
    if isinstance(epilogue, Mapping):
        epilogue = tuple([text for pair in epilogue.items() for text in pair])  # type: ignore[assignment]
    names = () if epilogue is None else _output_names(library._key, epilogue)
    groups, left, results = call.groups(), iter(new), []
    for group in [call] if groups is None else groups:
        own = {
            name: next(left) if _given(group, name) is None else _given(group, name)
            for name in names or ("D",)
        }
        results.append(own if names else own["D"])
    return results[0] if groups is None else results
