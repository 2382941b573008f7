"""Linear layers for PyTorch. They are custom operators, so torch.compile keeps them in its graph."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, Literal, TypeAlias

import torch
from torch import Tensor

from ._layer import forget_plans, multiply, result_for, rows_of
from ._library import Library, open
from ._native import Error
from ._packed import Packed
from ._sparse24 import Sparse24
from ._views import Contents, dtype_name, tsm_type

__all__ = ["Linear", "Linear24", "LinearPacked", "convert", "use"]

_Context: TypeAlias = Any
_libraries: dict[torch.device, Library] = {}


def use(library: Library) -> None:
    """Makes this the library of all layers on its device. One that is open on the emulator serves the CPU."""
    name = "cpu" if library.device == "emulator" else library.device.replace("hip", "cuda")
    _libraries[torch.device(name)] = library
    forget_plans()


def _library_for(tensor: Tensor) -> Library:
    device = tensor.device
    if device not in _libraries:
        if device.type != "cuda":
            raise Error(
                f"a tensor is on {device}: move the model to a GPU, or use() a library on the emulator"
            )
        use(open(device=f"{'hip' if torch.version.hip else 'cuda'}:{device.index}"))
    return _libraries[device]


@torch.library.custom_op("tilesmith::linear", mutates_args=())
def _linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return multiply(_library_for(x), x, weight, bias)


@torch.library.custom_op("tilesmith::linear24", mutates_args=())
def _linear24(x: Tensor, compressed: Tensor, bias: Tensor | None, features: int) -> Tensor:
    return multiply(
        _library_for(x), x, Sparse24(compressed, (features, x.shape[-1]), dtype_name(x.dtype)), bias
    )


@torch.library.custom_op("tilesmith::decompress24", mutates_args=())
def _decompress24(compressed: Tensor, rows: int, k: int, dtype: torch.dtype) -> Tensor:
    dense: Tensor = _library_for(compressed).decompress24(Sparse24(compressed, (rows, k), dtype_name(dtype)))
    return dense


@torch.library.custom_op("tilesmith::linear_packed", mutates_args=())
def _linear_packed(
    x: Tensor, packed: Tensor, bias: Tensor | None, features: int, nonzeros: int, largest: int
) -> Tensor:
    contents = Contents(
        len(packed), nonzeros, features, x.shape[-1], 1, tsm_type(dtype_name(x.dtype)), largest
    )
    return multiply(_library_for(x), x, Packed(packed, contents), bias)


@torch.library.custom_op("tilesmith::unpack", mutates_args=())
def _unpack(packed: Tensor, rows: int, k: int, dtype: torch.dtype) -> Tensor:
    library = _library_for(packed)
    dense: Tensor = library.unpack(library.load_packed(packed))
    return dense


def _save(ctx: _Context, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:2])


def _gradients(ctx: _Context, dy: Tensor, expand: _Context = None) -> tuple[Tensor | None, ...]:
    x, weight = ctx.saved_tensors
    needs = (*ctx.needs_input_grad, False)
    if needs[0] and expand:
        weight = expand(weight, dy.shape[-1], x.shape[-1], x.dtype)
    return (
        _linear(dy, weight.mH, None) if needs[0] else None,
        _linear(rows_of(dy).mT, rows_of(x).mH, None) if needs[1] else None,
        rows_of(dy).sum(0) if needs[2] else None,
    )


_linear.register_fake(lambda x, weight, bias: result_for(x, weight.shape[0]))
_linear24.register_fake(lambda x, compressed, bias, features: result_for(x, features))
_linear_packed.register_fake(lambda x, packed, bias, features, *sizes: result_for(x, features))
for _expand in (_decompress24, _unpack):
    _expand.register_fake(lambda buffer, rows, k, dtype: buffer.new_empty((rows, k), dtype=dtype))
_linear.register_autograd(_gradients, setup_context=_save)
_linear24.register_autograd(lambda ctx, dy: (*_gradients(ctx, dy, _decompress24), None), setup_context=_save)
_linear_packed.register_autograd(
    lambda ctx, dy: (*_gradients(ctx, dy, _unpack), None, None, None), setup_context=_save
)


class Linear(torch.nn.Linear):
    """torch.nn.Linear, with the same parameters, on tilesmith's kernels."""

    def forward(self, input: Tensor) -> Tensor:
        operands = [input, self.weight, self.bias]
        if torch.is_autocast_enabled(input.device.type) and input.dtype.itemsize <= 4:
            dtype = torch.get_autocast_dtype(input.device.type)
            operands = [None if operand is None else operand.to(dtype) for operand in operands]
        y: Tensor = _linear(*operands)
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
        x = input.to(self.weight_dtype) if torch.is_autocast_enabled(input.device.type) else input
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
        library = _library_for(dense.weight)
        weight = library.prune24(dense.weight) if prune else dense.weight
        self.register_buffer("compressed", library.compress24(weight).buffer)

    @property
    def weight(self) -> Tensor:
        """A dense copy, made anew each time."""
        dense: Tensor = _decompress24(self.compressed, self.out_features, self.in_features, self.weight_dtype)
        return dense

    def forward(self, input: Tensor) -> Tensor:
        y: Tensor = _linear24(self._checked(input), self.compressed, self.bias, self.out_features)
        return y

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *more: _Context) -> None:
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
        weights = _library_for(dense.weight).pack(dense.weight)
        self.register_buffer("packed", weights.buffer)
        self._sizes = weights.nonzeros, weights._contents.largest_packet

    @property
    def weight(self) -> Tensor:
        """A dense copy, made anew each time."""
        dense: Tensor = _unpack(self.packed, self.out_features, self.in_features, self.weight_dtype)
        return dense

    def forward(self, input: Tensor) -> Tensor:
        y: Tensor = _linear_packed(
            self._checked(input), self.packed, self.bias, self.out_features, *self._sizes
        )
        return y

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *more: _Context) -> None:
        if (stored := state_dict.get(f"{prefix}packed")) is not None:
            try:
                found = _library_for(self.packed).load_packed(stored.to(self.packed.device))
            except Error as error:
                raise Error(f"{prefix}packed: {error}") from error
            own = ((self.out_features, self.in_features), dtype_name(self.weight_dtype), len(stored))
            if (found.shape, found.dtype, found._contents.bytes) != own:
                raise Error(f"{prefix}packed does not hold the weights of a {self}")
            if stored.shape != self.packed.shape:
                self.packed = self.packed.new_empty(stored.shape)
            self._sizes = found.nonzeros, found._contents.largest_packet
        super()._load_from_state_dict(state_dict, prefix, *more)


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
