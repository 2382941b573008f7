# mypy: disallow-subclassing-any=false
"""Layers of experts with sparse or quantised weights. They are called as those of transformers are."""

from __future__ import annotations

from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ._devices import is_capturing
from ._experts_operator import expert_by_expert, multiply_experts, with_derivative
from ._frozen import Frozen
from ._gates import Gate, interleave, split
from ._matrices import Buffer
from ._native import Error
from ._pretrained import SavesDense
from ._stored import SPARSE_TYPES
from ._views import Shape

# The name of gate_up, by whether its rows are interleaved. So no checkpoint is read in the wrong order.
GATE_UP_NAMES = {True: "gate_up", False: "gate_then_up"}


class Stack(Frozen):
    """One projection of every expert: [experts, outputs, inputs]."""

    def __init__(self, buffer: Buffer, shape: Shape, dtype: torch.dtype) -> None:
        super().__init__(dtype)
        self._form, self.shape = buffer.form, shape
        self.register_parameter("bias", buffer.bias)
        self._store(buffer.data)

    def extra_repr(self) -> str:
        return f"{self._form}, shape={self.shape}, dtype={self.weight_dtype}"

    def _shape(self) -> Shape:
        return self.shape


class Experts(SavesDense):
    """The weighted sum of each token's experts, by `Library.moe`. Its weights are frozen."""

    def __init__(
        self, gate_up: Stack, down: Stack, gate: Gate, is_interleaved: bool, replaced: torch.nn.Module
    ) -> None:
        super().__init__()
        self.add_module(GATE_UP_NAMES[is_interleaved], gate_up)
        self.down = down
        self.num_experts = down.shape[0]
        self._gate, self._is_interleaved = gate, is_interleaved
        self._was_interleaved, self._was_transposed = not replaced.is_concatenated, replaced.is_transposed
        self.epilogue = gate.epilogue(is_interleaved, gate_up.bias is not None)

    def extra_repr(self) -> str:
        return self.epilogue

    def forward(self, hidden_states: Tensor, top_k_index: Tensor, top_k_weights: Tensor) -> Tensor:
        stacks, dtype = self._stacks(), self.down.weight_dtype
        biases = [stack.bias for stack in stacks]
        present = [bias for bias in biases if bias is not None]
        in_pytorch = partial(self._in_pytorch, top_k_index)
        if dtype not in SPARSE_TYPES:
            return in_pytorch(hidden_states, top_k_weights, *present)
        y = multiply_experts(
            hidden_states.to(dtype),
            top_k_index,
            top_k_weights,
            [stack._buffers[stack._form] for stack in stacks],
            biases,
            f"{stacks[0]._form} {stacks[1]._form}",
            [self.num_experts, self.down.shape[2]],
            self.epilogue,
        ).to(hidden_states.dtype)
        tracked = [hidden_states, top_k_weights, *present]
        if torch.is_grad_enabled() and any([each.requires_grad for each in tracked]):
            return with_derivative(y, in_pytorch, *tracked)
        return y

    def _stacks(self) -> tuple[Stack, Stack]:
        return self._modules[GATE_UP_NAMES[self._is_interleaved]], self.down

    def _in_pytorch(self, ids: Tensor, x: Tensor, weights: Tensor, *biases: Tensor) -> Tensor:
        """On a dense copy of this layer's weights."""
        left = iter(biases)
        gate_up, down = (
            (
                stack._expanded(stack._buffers[stack._form], x.dtype),
                None if stack.bias is None else next(left),
            )
            for stack in self._stacks()
        )

        def expert(index: int, tokens: Tensor) -> Tensor:
            def project(rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
                return functional.linear(
                    rows, weight[index], None if bias is None else bias[index].to(x.dtype)
                )

            return project(self._gate.apply(project(tokens, *gate_up), self._is_interleaved), *down)

        return expert_by_expert(x, ids, weights, self.num_experts, expert)

    def _keys(self, prefix: str) -> list[tuple[str, str, int | None]]:
        """Each dense array's key here and in transformers, and the axis that is interleaved only here."""
        own, is_reordered = GATE_UP_NAMES[self._is_interleaved], self._is_interleaved != self._was_interleaved
        return [
            (f"{prefix}{own}.weight", f"{prefix}gate_up_proj", -2 if is_reordered else None),
            (f"{prefix}{own}.bias", f"{prefix}gate_up_proj_bias", -1 if is_reordered else None),
            (f"{prefix}down.weight", f"{prefix}down_proj", None),
            (f"{prefix}down.bias", f"{prefix}down_proj_bias", None),
        ]

    def _turned(self, array: Tensor) -> Tensor:
        return array.mT if self._was_transposed and array.ndim == 3 else array

    def _dense_state(self, state: dict[str, Tensor], prefix: str) -> None:
        for own, theirs, axis in self._keys(prefix):
            if (array := state.pop(own, None)) is not None:
                array = torch.cat(split(array, True, axis), axis) if axis else array
                state[theirs] = self._turned(array).contiguous()

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *more: Any) -> None:  # noqa: ANN401
        for own, theirs, axis in self._keys(prefix):
            if theirs in state_dict:
                array = self._turned(state_dict.pop(theirs))
                state_dict[own] = interleave(split(array, False, axis), axis) if axis else array
        super()._load_from_state_dict(state_dict, prefix, *more)


class UnfusedExpert(torch.nn.Module):
    """One whose gate and up projections cannot share a buffer."""

    def __init__(
        self, gate_proj: torch.nn.Module, up_proj: torch.nn.Module, down_proj: torch.nn.Module, gate: Gate
    ) -> None:
        super().__init__()
        self.gate_proj, self.up_proj, self.down_proj, self._gate = gate_proj, up_proj, down_proj, gate

    def forward(self, x: Tensor) -> Tensor:
        return self.down_proj(self._gate.apply(torch.cat([self.gate_proj(x), self.up_proj(x)], -1), False))


class SeparateExperts(torch.nn.ModuleList):
    """Experts that no stack can hold, since they differ in their formats or in the order of K."""

    @torch.compiler.disable  # type: ignore[misc]
    def forward(self, hidden_states: Tensor, top_k_index: Tensor, top_k_weights: Tensor) -> Tensor:
        if is_capturing(hidden_states):
            raise Error("experts that differ in their formats or in g_idx cannot be captured in a CUDA graph")
        return expert_by_expert(hidden_states, top_k_index, top_k_weights, len(self), lambda i, x: self[i](x))
