# mypy: disallow-untyped-decorators=false, disallow-subclassing-any=false
"""A layer of experts: `Library.moe` on a module's tensors, as an operator, and its gradient."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from ._devices import library_for
from ._operators import Context, is_unobserved
from ._stored import FORMS
from ._views import dtype_name


def _multiply(
    x: Tensor,
    ids: Tensor,
    weights: Tensor,
    stacks: list[Tensor],
    biases: list[Tensor | None],
    forms: str,
    sizes: list[int],
    epilogue: str,
) -> Tensor:
    """`stacks`, `biases` and `forms` are those of gate_up and of down. Dense stacks have no forms."""
    if forms:
        (experts, inner), hidden = sizes, x.shape[-1]
        shapes = (experts, 2 * inner, hidden), (experts, hidden, inner)
        stacks = [
            FORMS[form].weights(buffer, shape, dtype_name(x.dtype))
            for form, buffer, shape in zip(forms.split(), stacks, shapes, strict=True)
        ]
    inputs = None if biases[0] is None else {"bias": biases[0]}
    if weights.dtype not in (x.dtype, torch.float32):
        weights = weights.float()
    with torch.no_grad():
        return library_for(x).moe(
            x, stacks[0], stacks[1], ids, weights, epilogue=epilogue, inputs=inputs, down_bias=biases[1]
        )


_operator = torch.library.custom_op(
    "tilesmith::experts",
    _multiply,
    mutates_args=(),
    schema="(Tensor x, Tensor ids, Tensor weights, Tensor[] stacks, Tensor?[] biases, str forms, "
    "SymInt[] sizes, str epilogue) -> Tensor",
)
_operator.register_fake(lambda x, *_: x.new_empty(x.shape))


def multiply_experts(*arguments: object) -> Tensor:
    """Those of `_multiply`. The result has no derivative."""
    with torch.no_grad():
        return (_multiply if is_unobserved() else _operator)(*arguments)  # type: ignore[arg-type]


def expert_by_expert(
    x: Tensor, ids: Tensor, weights: Tensor, count: int, expert: Callable[[int, Tensor], Tensor]
) -> Tensor:
    """It waits for the device, to learn the routing."""
    y = torch.zeros_like(x, dtype=torch.promote_types(x.dtype, torch.float32))
    for index in ids.unique().tolist():
        if 0 <= index < count:
            tokens, choices = torch.where(ids == index)
            y.index_add_(0, tokens, expert(index, x[tokens]).to(y.dtype) * weights[tokens, choices, None])
    return y.to(x.dtype)


class _Recomputed(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Context, made: tuple[Tensor, Callable[..., Tensor]], *tracked: Tensor) -> Tensor:
        y, ctx.compute = made
        ctx.save_for_backward(*tracked)
        return y

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Context, dy: Tensor) -> tuple[Tensor | None, ...]:
        leaves = [each.detach().requires_grad_() for each in ctx.saved_tensors]
        with torch.enable_grad():
            y = ctx.compute(*leaves)
        if not y.requires_grad:  # no token chose an expert here
            return None, *map(torch.zeros_like, leaves)
        return None, *torch.autograd.grad(y, leaves, dy)


@torch.compiler.disable
def with_derivative(y: Tensor, compute: Callable[..., Tensor], *tracked: Tensor) -> Tensor:
    """`compute(*tracked)` gives y in PyTorch. Only a backward pass calls it."""
    return _Recomputed.apply((y, compute), *tracked)
