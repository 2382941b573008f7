# mypy: disallow-subclassing-any=false
"""The dense copy of a sparse layer's weights. A write to it would be lost, and so raises."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

import torch
from torch import Tensor
from torch.utils._pytree import tree_map, tree_map_only

from ._native import Error

REFUSAL = (
    "a sparse layer's weight is a read-only copy: clone() it to change or train it, "
    "and give the layer new weights with load_state_dict"
)


def refuse_write() -> NoReturn:
    raise Error(REFUSAL)


def _counting_writes(tensor: Tensor) -> Tensor:
    """The same memory. A graph that runs in inference mode gives tensors that count none."""
    if not tensor.is_inference():
        return tensor
    with torch.inference_mode(False):
        counting = torch.empty(0, dtype=tensor.dtype, device=tensor.device)
        return counting.set_(tensor.untyped_storage(), tensor.storage_offset(), tensor.shape, tensor.stride())


class ReadOnly(Tensor):
    """Its views are read-only too, and all other results plain."""

    @classmethod
    def __torch_function__(
        cls,
        function: Callable[..., object],
        types: object,
        args: tuple[object, ...] = (),
        kwargs: dict[str, object] | None = None,
    ) -> object:
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        if name in ("__set__", "requires_grad_"):
            value = (*args[1:], *kwargs.values(), True)[0]
            if value is not False and value is not None:
                refuse_write()
        if function == Tensor.data.__get__:
            function = Tensor.detach  # the same values, but its writes are counted

        copies: list[tuple[Tensor, int]] = []

        def unwrapped(tensor: Tensor) -> Tensor:
            with torch._C.DisableTorchFunctionSubclass():
                plain = _counting_writes(tensor.as_subclass(Tensor))
            copies.append((plain, plain._version))
            return plain

        def guarded(value: object) -> object:
            is_dense = type(value) is Tensor and value.layout == torch.strided and not value.is_nested
            if is_dense and any(torch._C._is_alias_of(value, plain) for plain, _ in copies):
                return Tensor.as_subclass(value, cls)
            return value

        if name in ("__deepcopy__", "__reduce_ex__"):  # their other argument is not to be rebuilt
            return function(unwrapped(args[0]), *args[1:])
        args, kwargs = tree_map_only(ReadOnly, unwrapped, (args, kwargs))
        result = function(*args, **kwargs)
        if any(plain._version != version for plain, version in copies):
            refuse_write()
        if name in ("numpy", "__array__"):
            result.flags.writeable = False  # type: ignore[attr-defined]
        are_several = isinstance(result, tuple | list) and result and isinstance(result[0], Tensor)
        return tree_map(guarded, result) if are_several else guarded(result)
