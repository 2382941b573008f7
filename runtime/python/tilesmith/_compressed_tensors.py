"""How compressed-tensors stores a layer's weights: integers, 8-bit and 4-bit floats, and 2:4."""

from __future__ import annotations

import re
from typing import NamedTuple

import torch
from torch import Tensor

from ._checkpoint import FLOATS, Layer
from ._matrices import Codes, Matrix, Recipe, Values
from ._native import Error
from ._schemes import (
    E4M3,
    Scheme,
    Settings,
    block_size,
    blocks_in,
    choice,
    fields_of,
    float8_codes,
    group_size,
    read_order,
    refusal,
    scales_by_block,
    section,
)
from ._views import Shape

_FORMATS = (
    "pack-quantized",
    "int-quantized",
    "float-quantized",
    "naive-quantized",
    "nvfp4-pack-quantized",
    "mxfp4-pack-quantized",
    "mxfp8-quantized",
    "mixed-precision",
    "sparse-24-bitmask",
    "dense",
)


class _Group(NamedTuple):
    """The `weights` of one of the `config_groups`."""

    is_float: bool
    bits: int
    block: tuple[int, int | None] | None  # None if a matrix has one scale
    is_symmetric: bool
    needs_order: bool

    def fits(self, layer: Layer, shape: Shape) -> bool:
        """Tensors show their group more surely than its targets, which name another version's modules."""
        (rows, k), scales = shape[-2:], layer.entry("weight_scale").shape
        grid = self.block and (blocks_in(rows, self.block[0]), blocks_in(k, self.block[1]))
        if "weight_packed" in layer:
            packed = layer.entry("weight_packed")
            words = ("U8", (blocks_in(k, 2),)) if self.is_float else ("I32", (blocks_in(k, 32 // self.bits),))
            has_codes = (packed.dtype, packed.shape[-1:]) == words and (self.bits == 4 or not self.is_float)
        else:
            codes = layer.entry("compressed" if "compressed" in layer else "weight")
            has_codes = (codes.dtype, self.bits) == (E4M3[0] if self.is_float else "I8", 8)
        has_scales = scales[-2:] == grid if grid else set(scales[len(shape) - 2 :]) <= {1}
        return has_codes and has_scales and (self.is_symmetric or "weight_zero_point" in layer)


def _group_of(settings: Settings) -> _Group:
    strategy = choice(settings, "strategy", ("tensor", "channel", "group", "tensor_group", "block"))
    block: tuple[int, int | None] | None = None
    if strategy == "block":
        block = block_size(settings, "block_structure")
    elif strategy != "tensor":
        block = 1, None if strategy == "channel" else group_size(settings)
    is_float = choice(settings, "type", ("int", "float"), "int") == "float"
    is_symmetric = choice(settings, "symmetric", (True,) if is_float else (True, False), True)
    needs_order = settings.get("actorder") in ("group", "dynamic")
    return _Group(is_float, choice(settings, "num_bits", (4, 8), 8), block, is_symmetric, needs_order)


def _matches(name: str, targets: object) -> bool:
    if not isinstance(targets, list) or not all(isinstance(target, str) for target in targets):
        raise refusal("a list of layers", targets, "only names and patterns there")
    try:
        return any(
            re.match(target[3:], name) if target.startswith("re:") else target in (name, "Linear")
            for target in targets
        )
    except re.error as error:
        raise refusal("a pattern", error.pattern, f"only regular expressions: {error}") from None


def _expanded(layer: Layer, dtypes: tuple[str, ...], shape: Shape) -> Tensor:
    """One layer's 2:4 weights, with their zeros."""
    *lines, k = shape
    kept = layer.read("compressed", dtypes, (*lines, k // 2))
    data = layer.read("bitmask", ("U8",), (*lines, blocks_in(k, 8)))
    mask = (data[..., None] >> torch.arange(8, dtype=torch.uint8, device=data.device) & 1).flatten(-2)[
        ..., :k
    ]
    if k % 4 or not bool((mask.unflatten(-1, (-1, 4)).sum(-1) == 2).all()):
        raise layer.fault("bitmask", "does not keep two of every four weights")
    bits = kept.view(torch.uint8) if kept.element_size() == 1 else kept
    return bits.new_zeros(shape).masked_scatter_(mask.bool(), bits).view(kept.dtype)


class CompressedTensors(Scheme):
    def __init__(self, settings: Settings) -> None:
        if transforms := section(section(settings, "transform_config"), "config_groups"):
            raise refusal("transform_config", list(transforms), "no transforms")
        named = section(settings, "config_groups")
        groups = [section(named, name) for name in named]
        for each in (settings, *groups):
            choice(each, "format", _FORMATS, "dense")
        self.groups = [_group_of(section(each, "weights")) for each in groups if each.get("weights")]
        self.sparsity = section(settings, "sparsity_config")
        choice(self.sparsity, "format", ("sparse-24-bitmask", "dense"), "dense")

    def takes(self, layer: Layer) -> bool:
        return super().takes(layer) or self._is_pruned(layer)

    def _is_pruned(self, layer: Layer) -> bool:
        """Such weights are 2:4, but stored with their zeros."""
        if self.sparsity.get("sparsity_structure") != "2:4" or self.sparsity.get("format") != "dense":
            return False
        name = layer.entry("weight").key.removesuffix(".weight") if "weight" in layer else ""
        is_target = _matches(name, self.sparsity.get("targets") or ["Linear"])
        if not name or not is_target or _matches(name, self.sparsity.get("ignore") or []):
            return False
        weight = layer.read("weight", FLOATS)
        is_matrix = weight.ndim == 2 and weight.shape[1] % 4 == 0
        return is_matrix and bool(((weight != 0).view(-1, 4).sum(-1) <= 2).all())

    def read(self, layer: Layer, shape: Shape) -> Matrix:
        is_quantized = any(part in layer for part in ("weight_scale", "weight_packed"))
        if not is_quantized and layer.entry("compressed" if "bitmask" in layer else "weight").dtype in FLOATS:
            return Values(self._unpacked(layer, FLOATS, shape), Recipe("2:4"))
        if not self.groups:
            raise Error(f"{layer.name} is quantised, but config.json has no config_groups with weights")
        group = next((each for each in self.groups if each.fits(layer, shape)), self.groups[0])
        scales = scales_by_block(layer, "weight_scale", shape, group.block)
        if not group.is_float:
            return self._integers(layer, shape, group, scales)
        if "weight_zero_point" in layer and layer.read("weight_zero_point", (*E4M3, *FLOATS)).float().any():
            raise layer.fault("weight_zero_point", "is not 0, but the codes are floats")
        if group.bits == 8:
            return float8_codes(self._unpacked(layer, E4M3, shape), scales, group.block)
        codes = fields_of(
            layer.read("weight_packed", ("U8",), (*shape[:-1], blocks_in(shape[-1], 2))), 4, shape[-1]
        )
        rows, k = group.block or (1, None)
        if scales.dtype != torch.float8_e4m3fn:
            return Codes("mxfp4", codes, scales, rows, k)
        divisor = layer.read_scales("weight_global_scale", FLOATS)
        if divisor.numel() != 1 or not divisor.item():
            raise layer.fault("weight_global_scale", "is not one number other than 0")
        return Codes("nvfp4", codes, scales, rows, k, global_scale=1 / divisor.item())

    @staticmethod
    def _unpacked(layer: Layer, dtypes: tuple[str, ...], shape: Shape) -> Tensor:
        is_sparse = "compressed" in layer or "bitmask" in layer
        return _expanded(layer, dtypes, shape) if is_sparse else layer.read("weight", dtypes, shape)

    def _integers(self, layer: Layer, shape: Shape, group: _Group, scales: Tensor) -> Codes:
        (*lines, k), bits, (block_rows, block_k) = shape, group.bits, group.block or (1, None)

        def unsigned(signed: Tensor) -> Tensor:
            return (signed.short() + 2 ** (bits - 1)).to(torch.uint8)

        if "weight_packed" in layer or not ("weight" in layer or "compressed" in layer):
            codes = fields_of(
                layer.read("weight_packed", ("I32",), (*lines, blocks_in(k, 32 // bits))), bits, k
            )
        else:
            codes = unsigned(self._unpacked(layer, ("I8",), shape))
        zeros = None
        if "weight_zero_point" in layer or not group.is_symmetric:
            *stack, rows, groups = scales.shape
            if layer.entry("weight_zero_point").dtype == "I32":
                words = layer.read(
                    "weight_zero_point", ("I32",), (*stack, blocks_in(rows, 32 // bits), groups)
                )
                zeros = fields_of(words.mT, bits, rows).mT
            else:
                points = layer.read("weight_zero_point", ("I8",), layer.entry("weight_scale").shape)
                zeros = unsigned(points if group.block else points.reshape(*stack, 1, 1)).expand(scales.shape)
        has_order = "weight_g_idx" in layer or group.needs_order
        order = read_order(layer, "weight_g_idx", k, block_k) if has_order else None
        return Codes(f"int{bits}", codes, scales, block_rows, block_k, zeros, order)
