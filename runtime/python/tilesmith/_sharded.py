"""How DTensor may spread a dense layer's operator over a mesh, which keeps each shard on the kernels."""

from __future__ import annotations

from typing import Any

import torch
from torch.distributed.tensor import Partial, Replicate, Shard
from torch.distributed.tensor.experimental import register_sharding

from . import _operators  # noqa: F401  # it defines the operator


def _strategies(x: Any, weight: Any, bias: Any) -> list[tuple[list[object], list[object]]]:  # noqa: ANN401
    """The placements of the result, and of the operands that give it without communication."""
    last, whole = x.ndim - 1, Replicate()
    rows = [
        (whole, whole, whole, whole),
        (Shard(last), whole, Shard(0), Shard(0)),  # column parallelism
        (Partial(), Shard(last), Shard(1), Partial()),  # row parallelism
        *((Shard(axis), Shard(axis), whole, whole) for axis in range(last)),
    ]
    return [
        ([y], [of_x, of_weight, None if bias is None else of_bias]) for y, of_x, of_weight, of_bias in rows
    ]


register_sharding(torch.ops.tilesmith.linear.default)(_strategies)
