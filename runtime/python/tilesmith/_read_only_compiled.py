# mypy: disallow-untyped-decorators=false
"""A read-only copy that torch.compile can trace. A write ends the graph, and so raises as in eager mode."""

from __future__ import annotations

from collections.abc import Callable
from types import FunctionType

import torch
from torch import Tensor
from torch._dynamo.eval_frame import skip_code
from torch.utils._pytree import tree_map_only

from ._read_only import REFUSAL, ReadOnly

_IS_TRACEABLE = torch.__version__ >= "2.11"


# The tracer hides counts of writes and storages from Python code, but not shapes. So these two answer with
# the length of a tensor, which nothing uses and the compiler drops.
@torch.compiler.allow_in_graph
def _writes(tensor: Tensor) -> Tensor:
    return torch.empty(0 if tensor.is_inference() else tensor._version)


@torch.compiler.allow_in_graph
def _aliases(tensor: Tensor, copies: list[Tensor]) -> Tensor:
    return torch.empty(sum(torch._C._is_alias_of(tensor, copy) for copy in copies))


def _guarded(value: object, copies: list[Tensor]) -> object:
    if isinstance(value, Tensor) and value.layout == torch.strided and len(_aliases(value, copies)):
        return value.as_subclass(CompiledReadOnly)
    return value


def _trace(function: Callable[..., object], args: tuple[object, ...], kwargs: dict[str, object]) -> object:
    if function == Tensor.data.__get__:
        function = Tensor.detach
    copies: list[Tensor] = []

    def unwrapped(tensor: Tensor) -> Tensor:
        with torch._C.DisableTorchFunctionSubclass():
            copies.append(tensor.detach())
        return copies[-1]

    args, kwargs = tree_map_only(ReadOnly, unwrapped, (args, kwargs))
    before = [len(_writes(copy)) for copy in copies]
    result = function(*args, **kwargs)
    if before != [len(_writes(copy)) for copy in copies] or any(copy.requires_grad for copy in copies):
        torch._dynamo.graph_break(msg=REFUSAL)
    if type(result) is tuple or type(result) is list:
        return type(result)([_guarded(each, copies) for each in result])
    return _guarded(result, copies)


@torch.compiler.disable
def _run(*call: object) -> object:
    return ReadOnly.__torch_function__.__func__(*call)  # type: ignore[attr-defined]


class CompiledReadOnly(ReadOnly):
    @classmethod
    def __torch_function__(
        cls,
        function: Callable[..., object],
        types: object,
        args: tuple[object, ...] = (),
        kwargs: dict[str, object] | None = None,
    ) -> object:
        if torch.compiler.is_dynamo_compiling():
            return _trace(function, args, kwargs or {})
        return _run(cls, function, types, args, kwargs)


def _forwarding(name: str) -> Callable[..., object]:
    def function(plain: Tensor, *args: object, **kwargs: object) -> object:
        return getattr(plain, name)(*args, **kwargs)

    def method(*args: object, **kwargs: object) -> object:
        return CompiledReadOnly.__torch_function__(function, (CompiledReadOnly,), args, kwargs)

    return method


# The tracer takes an inherited method for a property if it is written in Python, as `split` is.
for _name, _function in vars(Tensor).items():
    if isinstance(_function, FunctionType) and not _name.startswith("_"):
        setattr(CompiledReadOnly, _name, _forwarding(_name))

# It is traced only as a part of its caller. On its own, it could be split between a write and the check.
skip_code(CompiledReadOnly.__torch_function__.__code__)

# A copy from outside the graph, as after a break, is left to eager mode: PyTorch fails on it as an input.
if _IS_TRACEABLE:
    torch._dynamo.config.nontraceable_tensor_subclasses.update((ReadOnly, CompiledReadOnly))


@torch.compiler.assume_constant_result
def _is_exporting() -> bool:
    """Called for real, since the tracer of PyTorch 2.11 takes the answer to be yes."""
    return bool(torch.compiler.is_exporting())


def read_only_in_graph(dense: Tensor) -> Tensor:
    """An exported graph holds only plain tensors."""
    if _IS_TRACEABLE and torch.compiler.is_dynamo_compiling() and not _is_exporting():
        return dense.as_subclass(CompiledReadOnly)
    return dense
