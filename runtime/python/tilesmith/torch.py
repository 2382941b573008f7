"""Linear layers for PyTorch. They are custom operators, so torch.compile keeps them in its graph."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from typing import Any, Literal, TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from . import _operators
from ._buffers import contents_of
from ._devices import library_for, use
from ._native import Error
from ._operators import is_transformed
from ._views import Contents, dtype_name

__all__ = ["Linear", "Linear24", "LinearPacked", "convert", "use"]

_PassedOn: TypeAlias = Any


def _is_autocast(device: str) -> bool:
    return device != "meta" and bool(torch.is_autocast_enabled(device))


class Linear(torch.nn.Linear):
    """torch.nn.Linear, with the same parameters, on tilesmith's kernels."""

    def forward(self, input: Tensor) -> Tensor:
        operands = [input, self.weight, self.bias]
        if _is_autocast(input.device.type) and input.dtype.itemsize <= 4:
            dtype = torch.get_autocast_dtype(input.device.type)
            operands = [None if operand is None else operand.to(dtype) for operand in operands]
        y: Tensor = (functional.linear if is_transformed() else _operators.linear)(*operands)
        return y


class _FrozenLinear(torch.nn.Module):
    def __init__(self, dense: torch.nn.Linear) -> None:
        super().__init__()
        self.out_features, self.in_features = dense.weight.shape
        self.weight_dtype = dense.weight.dtype
        if self.weight_dtype not in (torch.float16, torch.bfloat16):
            raise Error(
                f"sparse weights must be float16 or bfloat16, and not {dtype_name(self.weight_dtype)}"
            )
        self.register_parameter("bias", dense.bias)
        self.train(dense.training)

    def _checked(self, input: Tensor) -> Tensor:
        x = input.to(self.weight_dtype) if _is_autocast(input.device.type) else input
        if x.dtype != self.weight_dtype or x.shape[-1] != self.in_features:
            raise Error(f"the input has {x.shape[-1]} features of {x.dtype}, but the layer is {self}")
        return x

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}, dtype={self.weight_dtype}"


class Linear24(_FrozenLinear):
    """A float16 or bfloat16 layer with its weights compressed to 2:4, and frozen.

    Without `prune`, the weights must be 2:4 already."""

    _HEADER_BYTES = 40  # the magic, version, type and sizes
    compressed: Tensor

    def __init__(self, dense: torch.nn.Linear, prune: bool = False) -> None:
        super().__init__(dense)
        library = library_for(dense.weight)
        weight = library.prune24(dense.weight) if prune else dense.weight
        self.register_buffer("compressed", library.compress24(weight).buffer)

    @property
    def weight(self) -> Tensor:
        """A dense copy, made anew each time."""
        dense: Tensor = _operators.decompress24(
            self.compressed, self.out_features, self.in_features, self.weight_dtype
        )
        return dense

    def forward(self, input: Tensor) -> Tensor:
        x = self._checked(input)
        if is_transformed():
            return functional.linear(x, self.weight, self.bias)
        y: Tensor = _operators.linear24(x, self.compressed, self.bias, self.out_features)
        return y

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *more: _PassedOn) -> None:
        # Padding gives matrices of other types and shapes the same size.
        own = self.compressed[: self._HEADER_BYTES].tolist()
        if state_dict.get(f"{prefix}compressed", self.compressed)[: len(own)].tolist() != own:
            raise Error(f"{prefix}compressed does not hold the weights of a {self}")
        super()._load_from_state_dict(state_dict, prefix, *more)


class LinearPacked(_FrozenLinear):
    """A float16 or bfloat16 layer whose weights are stored without their zeros, and frozen.

    Loading weights with another mask replaces the buffer, so CUDA graphs must then be captured anew."""

    packed: Tensor

    def __init__(self, dense: torch.nn.Linear) -> None:
        super().__init__(dense)
        self.register_buffer("packed", library_for(dense.weight).pack(dense.weight).buffer)
        self._check_ahead()

    @property
    def weight(self) -> Tensor:
        """A dense copy, made anew each time."""
        dense: Tensor = _operators.unpack(self.packed, self.out_features, self.in_features, self.weight_dtype)
        return dense

    def forward(self, input: Tensor) -> Tensor:
        x = self._checked(input)
        if is_transformed():
            return functional.linear(x, self.weight, self.bias)
        y: Tensor = _operators.linear_packed(x, self.packed, self.bias, self.out_features)
        return y

    def _check_ahead(self) -> Contents | None:
        """So that the first call need not wait. Faults are left to it: the buffer may yet be filled."""
        if type(self.packed) is not Tensor:  # a tracer's stand-in
            return None
        if self.packed.is_inference():
            with torch.inference_mode(False):
                self.packed = self.packed.clone()
        with suppress(Error):
            return contents_of(self.packed)
        return None

    def _apply(self, *arguments: _PassedOn, **options: _PassedOn) -> LinearPacked:
        super()._apply(*arguments, **options)
        self._check_ahead()
        return self

    def __setstate__(self, state: dict[str, object]) -> None:
        super().__setstate__(state)
        self._check_ahead()

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *more: _PassedOn) -> None:
        if (stored := state_dict.get(f"{prefix}packed")) is not None:
            try:
                found = library_for(self.packed).load_packed(stored.to(self.packed.device))
            except Error as error:
                raise Error(f"{prefix}packed: {error}") from error
            own = ((self.out_features, self.in_features), dtype_name(self.weight_dtype), len(stored))
            if (found.shape, found.dtype, found._contents.bytes) != own:
                raise Error(f"{prefix}packed does not hold the weights of a {self}")
            if found._contents != self._check_ahead() or stored.shape != self.packed.shape:
                self.packed = self.packed.new_empty(stored.shape)
        super()._load_from_state_dict(state_dict, prefix, *more)
        self._check_ahead()


def _refuse_hooks(name: str, layer: torch.nn.Module) -> None:
    """A replacement would lack them, and they may need the dense weight, as those of pruning do."""
    found = [key.strip("_") for key, hooks in vars(layer).items() if key.endswith("_hooks") and hooks]
    if "forward" in vars(layer):
        found.append("a forward of its own")
    if found:
        how = " with torch.nn.utils.prune.remove" if hasattr(layer, "weight_mask") else ""
        raise Error(
            f"{name or 'the layer'} has {' and '.join(found)}, which a sparse layer would lose: "
            f"remove them{how}, or skip the layer"
        )


def convert(
    model: torch.nn.Module,
    weights: Literal["dense", "2:4", "unstructured"] = "dense",
    *,
    prune: bool = False,
    skip: Collection[str] = (),
) -> torch.nn.Module:
    """Replaces the model's Linear layers, but for those named in `skip`, and returns it.

    After an error the model is as it was."""
    if weights not in ("dense", "2:4", "unstructured") or (prune and weights != "2:4"):
        raise Error(f"weights is {weights!r}, but must be {'2:4' if prune else 'dense, 2:4 or unstructured'}")
    modules = dict(model.named_modules(remove_duplicate=False))
    if unknown := sorted(set(skip) - modules.keys()):
        raise Error(f"skip names {', '.join(unknown)}, which the model lacks")
    skipped = {inner for name in skip for inner in modules[name].modules()}
    # Another subclass may compute something else.
    layers = {
        name: module
        for name, module in modules.items()
        if isinstance(module, torch.nn.Linear)
        and type(module) in (torch.nn.Linear, Linear)
        and module not in skipped
    }
    if weights == "dense":
        for layer in layers.values():
            layer.__class__ = Linear  # which keeps its hooks, and its parameters tied
        return model

    for name, layer in layers.items():
        _refuse_hooks(name, layer)
    compressed: dict[torch.nn.Module, _FrozenLinear] = {}
    for name, layer in layers.items():
        try:
            if layer not in compressed:
                compressed[layer] = Linear24(layer, prune) if weights == "2:4" else LinearPacked(layer)
        except Error as error:
            raise Error(f"{name or 'the layer'}: {error}") from error
    for name, layer in layers.items():
        if not name:
            return compressed[layer]
        parent, _, attribute = name.rpartition(".")
        setattr(modules[parent], attribute, compressed[layer])
    return model
