# mypy: disallow-subclassing-any=false
"""The modules of transformers that keep their dense parameters, and multiply them on the kernels."""

from __future__ import annotations

import copy

import torch
from torch import Tensor
from torch.nn import Module
from transformers import pytorch_utils

from ._experts_operator import multiply_experts
from ._forward import dense_forward
from ._gates import gate_of_experts
from ._operators import is_dense, is_transformed
from ._pretrained import METHOD
from ._sites import is_conv1d, is_experts
from ._stored import SPARSE_TYPES


class Conv1D(pytorch_utils.Conv1D):
    def forward(self, x: Tensor) -> Tensor:
        return dense_forward(x, self.weight.T, self.bias)


@torch.compiler.disable  # type: ignore[misc]
def _prepare(experts: Module) -> None:
    """Finds the epilogue, which is empty if the kernels cannot serve these experts."""
    gate = gate_of_experts(experts) if is_experts(experts) else None
    experts._tilesmith_epilogue = gate.epilogue(not experts.is_concatenated, experts.has_bias) if gate else ""
    if gate and experts.is_transposed:  # the kernels read along K
        with torch.inference_mode(False):
            for weight in filter(is_dense, (experts.gate_up_proj, experts.down_proj)):
                weight.data = weight.data.mT.contiguous().mT


def experts_forward(
    experts: Module, hidden_states: Tensor, top_k_index: Tensor, top_k_weights: Tensor
) -> Tensor:
    """For the experts interface. What `Library.moe` cannot do, such as gradients, goes to its default."""
    if not hasattr(experts, "_tilesmith_epilogue"):
        _prepare(experts)
    if experts._tilesmith_epilogue:
        stacks = [experts.gate_up_proj, experts.down_proj]
        biases = [experts.gate_up_proj_bias, experts.down_proj_bias] if experts.has_bias else []
        tensors = [hidden_states, top_k_weights, *stacks, *biases]
        if (
            hidden_states.dtype in SPARSE_TYPES
            and hidden_states.dtype == stacks[0].dtype
            and all([is_dense(each) for each in tensors])
            and not (torch.is_grad_enabled() and any([each.requires_grad for each in tensors]))
            and not is_transformed()
        ):
            stacks = [stack.mT for stack in stacks] if experts.is_transposed else stacks
            routed = hidden_states, top_k_index, top_k_weights
            return multiply_experts(
                *routed, stacks, biases or [None, None], "", [], experts._tilesmith_epilogue
            )
    from transformers.integrations.moe import grouped_mm_experts_forward

    return grouped_mm_experts_forward(experts, hidden_states, top_k_index, top_k_weights)


def register_experts() -> None:
    from transformers.integrations.moe import ExpertsInterface  # version 4 has Conv1D, but not this

    ExpertsInterface.register(METHOD, experts_forward)


def adopt(module: Module) -> None:
    if is_conv1d(module):
        module.__class__ = Conv1D
        return
    register_experts()
    _prepare(module)
    if module._tilesmith_epilogue:
        module.config = copy.copy(module.config)  # which all layers share, also those that are skipped
        module.config._experts_implementation_internal = METHOD
