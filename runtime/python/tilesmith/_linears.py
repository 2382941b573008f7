# mypy: disallow-subclassing-any=false
"""The linear layers. They are custom operators, so torch.compile keeps them in its graph."""

from __future__ import annotations

import torch
from torch import Tensor

from ._forward import dense_forward, frozen_forward, gated_forward
from ._frozen import FrozenLinear
from ._gates import Gate, split
from ._matrices import Buffer, Recipe, Values
from ._native import Error
from ._pretrained import SavesDense
from ._quantizing import FORMATS, Block
from ._views import Shape

# A symbolic trace records these calls, and does not follow them.
torch.fx.wrap("dense_forward")
torch.fx.wrap("frozen_forward")


class Linear(torch.nn.Linear):
    """torch.nn.Linear, with the same parameters, on tilesmith's kernels."""

    def forward(self, input: Tensor) -> Tensor:
        if torch.jit.is_scripting():  # a scripted module must run without Python
            return torch.nn.functional.linear(input, self.weight, self.bias)
        else:
            return dense_forward(input, self.weight, self.bias)


class Linear24(FrozenLinear):
    """A float16 or bfloat16 layer with its weights compressed to 2:4, and frozen.

    Without `prune`, the weights must be 2:4 already."""

    _form = "compressed"

    def __init__(self, dense: torch.nn.Linear, prune: bool = False) -> None:
        super().__init__(dense)
        self._store(Values(dense.weight, Recipe("2:4", prune)).pack().data)

    def forward(self, input: Tensor) -> Tensor:
        if torch.jit.is_scripting():
            return torch.ops.tilesmith.linear24(input, self.compressed, self.bias, self.out_features)
        else:
            shape = self.out_features, self.in_features
            return frozen_forward(input, self.compressed, self.bias, "compressed", shape, self.weight_dtype)


class LinearPacked(FrozenLinear):
    """A float16 or bfloat16 layer whose weights are stored without their zeros, and frozen.

    Loading weights with another mask replaces the buffer, so CUDA graphs must then be captured anew."""

    _form = "packed"

    def __init__(self, dense: torch.nn.Linear) -> None:
        super().__init__(dense)
        self._store(Values(dense.weight, Recipe("unstructured")).pack().data)

    def forward(self, input: Tensor) -> Tensor:
        if torch.jit.is_scripting():
            return torch.ops.tilesmith.linear_packed(input, self.packed, self.bias, self.out_features)
        else:
            shape = self.out_features, self.in_features
            return frozen_forward(input, self.packed, self.bias, "packed", shape, self.weight_dtype)


class LinearQuantized(FrozenLinear):
    """A float16 or bfloat16 layer with its weights quantised as by `Library.quantize`, and frozen."""

    _form = "quantized"

    def __init__(
        self, dense: torch.nn.Linear, format: str = "int4", block: Block = None, *, zeros: bool = False
    ) -> None:
        super().__init__(dense)
        if format not in list(FORMATS):
            raise Error(f"format is {format!r}, and not one of {', '.join(FORMATS)}")
        self._store(Values(dense.weight, Recipe(format, False, block, zeros)).pack().data)

    def forward(self, input: Tensor) -> Tensor:
        if torch.jit.is_scripting():
            return torch.ops.tilesmith.linear_quantized(input, self.quantized, self.bias, self.out_features)
        else:
            shape = self.out_features, self.in_features
            return frozen_forward(input, self.quantized, self.bias, "quantized", shape, self.weight_dtype)


def linear_holding(buffer: Buffer, shape: Shape, dtype: torch.dtype) -> FrozenLinear:
    kind = next(kind for kind in (Linear24, LinearPacked, LinearQuantized) if kind._form == buffer.form)
    outline = torch.nn.Linear(1, 1, bias=False, device="meta")
    outline.weight = torch.nn.Parameter(torch.empty(shape, dtype=dtype, device="meta"))
    layer = kind(outline)
    layer.bias = buffer.bias
    layer._store(buffer.data)
    return layer


def _gated(layer: FrozenLinear, x: Tensor, gate: Gate, epilogue: str) -> Tensor:
    y = None
    if type(layer) is LinearQuantized and not (layer._forward_hooks or layer._forward_pre_hooks):
        y = gated_forward(x, layer.quantized, layer.bias, layer._shape(), layer.weight_dtype, epilogue)
    return gate.apply(layer(x), True) if y is None else y


class GatedMLP(SavesDense):
    """down_proj(activation(gate) * up) in two launches. The rows of `gate_up` are those of each in turn."""

    def __init__(
        self, gate_up: FrozenLinear, down: torch.nn.Module, gate: Gate, names: tuple[str, ...]
    ) -> None:
        """`names` are those of the layers that `gate_up` replaces."""
        super().__init__()
        self.gate_up, self.down_proj = gate_up, down
        self._gate, self._names = gate, names
        self.epilogue = gate.epilogue(True, gate_up.bias is not None)

    def forward(self, x: Tensor) -> Tensor:
        return self.down_proj(_gated(self.gate_up, x, self._gate, self.epilogue))

    def extra_repr(self) -> str:
        return self.epilogue

    def _dense_state(self, state: dict[str, Tensor], prefix: str) -> None:
        for kind, axis in (("weight", -2), ("bias", -1)):
            if (both := state.pop(f"{prefix}gate_up.{kind}", None)) is not None:
                parts = torch.cat(split(both, True, axis), axis).chunk(len(self._names), axis)
                for name, part in zip(self._names, parts, strict=True):
                    state[f"{prefix}{name}.{kind}"] = part.clone()
