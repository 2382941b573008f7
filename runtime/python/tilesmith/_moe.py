"""A whole layer of experts."""

from __future__ import annotations

import math
from typing import NamedTuple

from ._call import Operand, storage_of
from ._epilogue import Request
from ._frameworks import Array, Framework
from ._native import Error, MoeArgs
from ._routed import (
    INDEX_BITS,
    Fused,
    add_bias,
    arguments,
    experts_view,
    index_view,
    require_16_bits,
    tokens_view,
)
from ._views import View, tsm_type

SWIGLU = "silu(first(acc)) * second(acc)"
TYPES = ("float16", "bfloat16", "float32")


class Layer(NamedTuple):
    gate_up: Operand
    down: Operand
    request: Request
    down_bias: Array
    quantize_tokens: bool | None

    def arrays(self) -> dict[str, Array]:
        own = {"gate_up": storage_of(self.gate_up), "down": storage_of(self.down)}
        return own | {"down_bias": self.down_bias} | self.request.arrays()


class Described(NamedTuple):
    """All of a call but the addresses of its tokens, their routing and the result."""

    args: MoeArgs
    views: list[View]  # that it points to


def _quantizes_tokens(framework: Framework, layer: Layer, stacks: dict[str, View]) -> bool:
    held = {name: view.quantization for name, view in stacks.items()}
    unfit = [name for name, each in held.items() if not each or not framework.library.multiplies_codes(each)]
    if layer.quantize_tokens is None:
        return not unfit and all(each and each.block_rows == each.block_k == 128 for each in held.values())
    if layer.quantize_tokens and unfit:
        raise Error(
            f"quantize_tokens is True, but {unfit[0]} is not e4m3 with f32 scales for each 128 inputs"
        )
    return bool(layer.quantize_tokens)


def describe(framework: Framework, layer: Layer, x: View, ids: View, weights: View) -> Described:
    stacks = {name: experts_view(framework, getattr(layer, name), name) for name in ("gate_up", "down")}
    for name, view in (("x", x), ("weights", weights)):
        if view.dtype not in TYPES:
            raise Error(f"{name} is {view.dtype}, and not float16, bfloat16 or float32")
    for name, view in stacks.items():
        require_16_bits(x, view, name)
        if view.dtype != x.dtype and not view.quantization:
            raise Error(f"x is {x.dtype}, but {name} {view.dtype}")
    if ids.shape != weights.shape or ids.shape[0] != x.shape[0]:
        raise Error(f"x has the shape {x.shape}, ids {ids.shape} and weights {weights.shape}")
    if len(layer.request.outputs) > 1:
        raise Error("the epilogue of a layer has only one output")

    gate_up, down = (view._replace(dtype=x.dtype) for view in stacks.values())
    first = arguments(x, gate_up, x.dtype)
    fused = Fused(framework, layer.request, first)
    widths = fused.widths({"D": x.dtype})
    experts, hidden, inner = gate_up.shape[0], x.shape[1], widths["D"]
    if gate_up.shape[2] != hidden or down.shape != (experts, hidden, inner):
        raise Error(
            f"x has {hidden} values a token, and the epilogue leaves {inner}, "
            f"but gate_up has the shape {gate_up.shape} and down {down.shape}"
        )
    fused.describe(widths, {})
    second = arguments(x._replace(shape=(x.shape[0], inner)), down, x.dtype)
    views = [gate_up, down, *fused.views.values()]
    if layer.down_bias is not None:
        views.append(add_bias(framework, second, layer.down_bias, "down_bias"))

    args = MoeArgs(first, second)
    args.tokens, args.top = ids.shape
    args.experts, args.hidden, args.inner, args.type = experts, hidden, inner, tsm_type(x.dtype)
    args.quantizes_tokens = _quantizes_tokens(framework, layer, stacks)
    args.x, args.ldx, args.ldy = x.address, x.row_pitch() or 0, max(hidden, 1)
    args.id_bits, args.weights_type = INDEX_BITS[ids.dtype], tsm_type(weights.dtype)
    args.workspace_size = framework.library.moe_workspace_size(args)
    return Described(args, views)


def moe(framework: Framework, layer: Layer, x: Array, ids: Array, weights: Array) -> tuple[Array, Described]:
    if weights is None:
        raise Error("weights is None")
    tokens = tokens_view(framework, x, "x")
    if tokens.is_sparse:
        raise Error("x must be dense: the layer quantises it if it has to")
    choices, shares = index_view(framework, ids, "ids", 2), framework.packed_view(weights, "weights")
    described = describe(framework, layer, tokens, choices, shares)
    y = framework.view(framework.empty(tokens.shape, tokens.dtype), "the result")
    if math.prod(y.shape):
        views = tokens, y, choices, shares, framework.scratch(described.args.workspace_size)
        framework.library.moe(described.args, [view.address for view in views], framework.stream)
    return framework.result(y.array), described
