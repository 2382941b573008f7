"""The gate of a feed-forward block: as an epilogue, in PyTorch, and recognised in a model's own code."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import Module, functional

# By their names in epilogues.
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "silu": functional.silu,
    "gelu": partial(functional.gelu, approximate="tanh"),
    "gelu_erf": functional.gelu,
    "relu": functional.relu,
}

# The names of a block's layers, with that of the down projection last.
_LAYOUTS = (("gate_proj", "up_proj", "down_proj"), ("gate_up_proj", "down_proj"))


class Gate(NamedTuple):
    """activation(gate) * up. A `limit` clamps both first. With an `alpha`, it is gpt-oss's."""

    activation: str
    limit: float | None = None
    alpha: float | None = None

    def epilogue(self, is_interleaved: bool, has_bias: bool) -> str:
        total = "acc + bias" if has_bias else "acc"
        gate, up = (
            f"{part}({total})" for part in (("even", "odd") if is_interleaved else ("first", "second"))
        )
        if self.limit is not None:
            gate, up = f"min({gate}, {self.limit})", f"clamp({up}, {-self.limit}, {self.limit})"
        if self.alpha is not None:
            return f"swish({gate}, {self.alpha}) * ({up} + 1)"
        return f"{self.activation}({gate}) * {up}"

    def apply(self, both: Tensor, is_interleaved: bool) -> Tensor:
        gate, up = split(both, is_interleaved, -1)
        if self.limit is not None:
            gate, up = gate.clamp(max=self.limit), up.clamp(-self.limit, self.limit)
        if self.alpha is not None:
            return gate * torch.sigmoid(self.alpha * gate) * (up + 1)
        return _ACTIVATIONS[self.activation](gate) * up


def split(both: Tensor, is_interleaved: bool, axis: int) -> tuple[Tensor, ...]:
    """Views of the gate's part and of the up projection's. The axis counts from the end."""
    return tuple(both.unflatten(axis, (-1, 2)).unbind(axis) if is_interleaved else both.chunk(2, axis))


def interleave(parts: list[Tensor] | tuple[Tensor, ...], axis: int) -> Tensor:
    return torch.stack(parts, axis).flatten(axis - 1, axis)


def _samples() -> Tensor:
    """They reach past any limit, and lie close enough around 0 to tell the two forms of GELU apart."""
    return torch.linspace(-7, 7, 256, dtype=torch.float64, device="cpu").sinh()[
        torch.arange(256, device="cpu") * 37 % 256
    ]


def _recognise(module: Module, compute: Callable[[Tensor], Tensor], is_interleaved: bool) -> Gate | None:
    """A model's gate is code, so it is told by its values."""
    numbers = {name: float(value) for name, value in vars(module).items() if type(value) in (int, float)}
    limits = [None, *(value for name, value in numbers.items() if name.endswith("limit") and 0 < value < 1e4)]
    alphas = [value for name, value in numbers.items() if name.endswith("alpha")]
    gates = [Gate(name, limit) for limit in limits for name in _ACTIVATIONS]
    gates += [Gate("swish", limit, alpha) for limit in limits for alpha in alphas]
    both = _samples().view(1, 2, -1)
    try:
        with torch.no_grad():
            got = compute(both.clone())
    except Exception:  # a model's code may want anything of its layers
        return None
    if not isinstance(got, Tensor) or got.shape != (1, 2, 64):
        return None
    matches = (g for g in gates if torch.allclose(got.double(), g.apply(both, is_interleaved), 1e-6, 1e-6))
    return next(matches, None)


def gate_of_experts(experts: Module) -> Gate | None:
    return _recognise(experts, experts._apply_gate, not experts.is_concatenated)


def gate_of_block(block: Module) -> tuple[Gate, tuple[str, ...]] | None:
    """With the names of its layers, if all that it computes is down(gate(x), up(x))."""
    names = next((names for names in _LAYOUTS if all(name in block._modules for name in names)), None)
    if not names or len(inspect.signature(type(block).forward).parameters) != 2:
        return None
    others = [child for name, child in block.named_children() if name not in names]
    if block._parameters or block._buffers or len(others) > 1 or any(each.state_dict() for each in others):
        return None
    if any(isinstance(each, torch.nn.Dropout) for each in others):
        return None
    # The stand-ins scale and reverse, so that the result shows whether each was applied, and once.
    stand_ins = {
        "gate_proj": lambda x: 2 * x.chunk(2, -1)[0],
        "up_proj": lambda x: 2 * x.chunk(2, -1)[1],
        "gate_up_proj": lambda x: 2 * x,
        "down_proj": lambda x: x.flip(-1),
    }
    probe = copy.copy(block)
    vars(probe).update(stand_ins)
    gate = _recognise(block, lambda both: type(block).forward(probe, both / 2).flip(-1), False)
    return (gate, names) if gate else None
