"""How GPTQ, AWQ, DeepSeek and gpt-oss store a layer's weights, and how we do."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import torch
from torch import Tensor

from ._checkpoint import FLOATS, Layer
from ._matrices import Buffer, Codes, Matrix
from ._native import Error
from ._stored import FORMS
from ._views import Shape

Settings = Mapping[str, Any]
E4M3 = ("F8_E4M3",)

# A layer that has one of these, or a weight of 8 bits, is not dense.
_PACKED_PARTS = {"qweight", "scales", "blocks", "weight_packed", "weight_scale", "weight_scale_inv", *FORMS}


def is_packed(layer: Layer) -> bool:
    has_codes = "weight" in layer and layer.entry("weight").dtype not in (*FLOATS, "F64")
    return has_codes or not _PACKED_PARTS.isdisjoint(layer.entries)


def names_codes(key: str) -> bool:
    return key.rpartition(".")[2] in _PACKED_PARTS


def refusal(key: str, value: object, supported: str) -> Error:
    return Error(f"config.json: in quantization_config, {key} is {value!r}, but tilesmith runs {supported}")


def choice(settings: Settings, key: str, allowed: Collection[object], default: object = None) -> Any:  # noqa: ANN401
    value = default if settings.get(key) is None else settings[key]
    if (folded := value.lower() if isinstance(value, str) else value) not in list(allowed):
        raise refusal(key, value, f"only {' or '.join(map(repr, allowed))}")
    return folded


def section(settings: Settings, key: str) -> Settings:
    if not isinstance(value := settings.get(key) or {}, Mapping):
        raise refusal(key, value, "only an object there")
    return value


def group_size(settings: Settings, default: int | None = None) -> int | None:
    """None for a whole row."""
    size = settings.get("group_size", default)
    if type(size) is not int or (size != -1 and (size <= 0 or size % 16)):
        raise refusal("group_size", size, "only -1 and multiples of 16")
    return None if size == -1 else size


def block_size(settings: Settings, key: str) -> tuple[int, int]:
    block = settings.get(key)
    is_pair = isinstance(block, list | tuple) and [type(size) for size in block] == [int, int]
    if not (block and is_pair and min(block) > 0 and block[1] % 16 == 0):
        raise refusal(key, block, "only two sizes, of which the second is a multiple of 16")
    return block[0], block[1]


def blocks_in(size: int, block: int | None) -> int:
    return -(-size // (block or size))


def fields_of(words: Tensor, bits: int, count: int) -> Tensor:
    """A byte for each of the first `count` fields along the last axis, from the lowest bits up."""
    data = words.contiguous().flatten().view(torch.uint8).view(*words.shape[:-1], -1)
    return (data if bits == 8 else torch.stack([data & 15, data >> 4], -1).flatten(-2))[..., :count]


class Scheme:
    """A `quant_method`. Making one checks its settings."""

    def takes(self, layer: Layer) -> bool:
        return is_packed(layer)

    def read(self, layer: Layer, shape: Shape) -> Matrix:
        raise NotImplementedError


def _matrix_shape(layer: Layer, shape: Shape) -> Shape:
    if len(shape) != 2:
        raise Error(f"{layer.name}: this format has a layer for each expert, and no stack of them")
    return shape


def _first_fitting(options: Iterable[tuple[int, int | None]], layer: Layer, k: int) -> tuple[int, int | None]:
    """The bits and the group size that a layer's shapes agree with. Failing that, the usual ones."""
    options = list(options)
    found = layer.entry("qweight").shape[:1], layer.entry("scales").shape[:1]
    fitting = (own for own in options if found == ((blocks_in(k, 32 // own[0]),), (blocks_in(k, own[1]),)))
    return next(fitting, options[0])


class Gptq(Scheme):
    def __init__(self, settings: Settings) -> None:
        key = "checkpoint_format" if "checkpoint_format" in settings else "format"
        self.is_v1 = choice(settings, key, ("gptq", "gptq_v2"), "gptq") == "gptq"
        choice(settings, "is_marlin_format", (False,), False)
        choice(settings, "pack_dtype", ("int32",), "int32")
        choice(settings, "rotation", (None,))
        self.needs_order = bool(settings.get("desc_act")) and not settings.get("static_groups")
        self.borrows = "gptqmodel" in str(section(settings, "meta").get("quantizer"))
        # Some layers may have other settings, which their shapes show.
        overrides = section(settings, "dynamic")
        variants = [settings, *({**settings, **section(overrides, pattern)} for pattern in overrides)]
        self.options = [(choice(each, "bits", (4, 8)), group_size(each, -1)) for each in variants]

    def read(self, layer: Layer, shape: Shape) -> Codes:
        rows, k = _matrix_shape(layer, shape)
        bits, group = _first_fitting(self.options, layer, k)
        groups = blocks_in(k, group)
        words = layer.read("qweight", ("I32",), (blocks_in(k, 32 // bits), rows))
        points = layer.read("qzeros", ("I32",), (groups, blocks_in(rows, 32 // bits)))
        # Version 1 stores each zero point less 1. GPTQModel subtracts from whole words, with borrows.
        if self.is_v1 and self.borrows:
            points = points + (0x11111111 if bits == 4 else 0x01010101)
        zeros = fields_of(points, bits, rows)
        if self.is_v1 and not self.borrows:
            zeros = (zeros + 1) & (2**bits - 1)
        has_order = "g_idx" in layer or (self.needs_order and groups > 1)
        order = read_order(layer, "g_idx", k, group) if has_order else None
        scales = layer.read_scales("scales", FLOATS, (groups, rows))
        return Codes(f"int{bits}", fields_of(words.T, bits, k), scales.T, 1, group, zeros.T, order)


def read_order(layer: Layer, part: str, k: int, group: int | None) -> Tensor | None:
    """None if each group's k lie together."""
    order = layer.read(part, ("I32", "I64"), (k,)).long()
    usual = torch.arange(k, device=order.device) // (group or k)
    if not order.sort().values.equal(usual):
        raise layer.fault(part, f"does not put {group or k} inputs in each of {blocks_in(k, group)} groups")
    return None if order.equal(usual) else order


class Awq(Scheme):
    def __init__(self, settings: Settings) -> None:
        for key in ("version", "format", "checkpoint_format"):
            choice(settings, key, ("gemm",), "gemm")
        if settings.get("backend") == "llm-awq":
            raise refusal("backend", "llm-awq", "only AutoAWQ's layout")
        choice(settings, "bits", (4,), 4)
        self.group = group_size(settings, 128)

    def read(self, layer: Layer, shape: Shape) -> Codes:
        rows, k = _matrix_shape(layer, shape)
        groups, words = blocks_in(k, self.group), blocks_in(rows, 8)

        def by_output(part: str, lines: int) -> Tensor:
            """A word has its four even outputs, and then the odd ones."""
            fields = fields_of(layer.read(part, ("I32",), (lines, words)), 4, 8 * words)
            return fields.view(lines, words, 2, 4).mT.flatten(1)[:, :rows].T

        codes, zeros = by_output("qweight", k), by_output("qzeros", groups)
        return Codes(
            "int4", codes, layer.read_scales("scales", FLOATS, (groups, rows)).T, 1, self.group, zeros
        )


def scales_by_block(layer: Layer, part: str, shape: Shape, block: tuple[int, int | None] | None) -> Tensor:
    """Without a block, the matrix has one scale, which is given to each row."""
    *stack, rows, k = shape
    dtypes = (*FLOATS, *E4M3, "U8", "F8_E8M0")
    if block:
        return layer.read_scales(part, dtypes, (*stack, blocks_in(rows, block[0]), blocks_in(k, block[1])))
    scales = layer.read_scales(part, FLOATS)
    if scales.numel() != torch.Size(stack).numel():
        raise layer.fault(
            part, f"has the shape {tuple(scales.shape)}, but config.json gives a matrix one scale"
        )
    return scales.reshape(*stack, 1, 1).expand(*stack, rows, 1)


def float8_codes(codes: Tensor, scales: Tensor, block: tuple[int, int | None] | None) -> Codes:
    rows, k = block or (1, None)
    if scales.dtype == torch.uint8:
        scales = scales.view(torch.float8_e8m0fnu)
    # The 8-bit tensor cores take their scales in f32.
    return Codes("e4m3", codes.view(torch.uint8), scales.float() if rows > 1 else scales, rows, k)


class Float8(Scheme):
    """DeepSeek's and Qwen's, and with one scale for a matrix AutoFP8's."""

    def __init__(self, settings: Settings) -> None:
        choice(settings, "fmt", ("e4m3",), "e4m3")
        self.block = block_size(settings, "weight_block_size") if settings.get("weight_block_size") else None

    def read(self, layer: Layer, shape: Shape) -> Codes:
        codes = layer.read("weight", E4M3, shape)
        # Despite its name, the inverse multiplies too.
        part = "weight_scale" if "weight_scale" in layer else "weight_scale_inv"
        return float8_codes(codes, scales_by_block(layer, part, shape, self.block), self.block)


class Mxfp4(Scheme):
    def __init__(self, settings: Settings) -> None:
        """It has none."""

    def read(self, layer: Layer, shape: Shape) -> Codes:
        grid = *shape[:-1], blocks_in(shape[-1], 32)
        codes = fields_of(layer.read("blocks", ("U8",), (*grid, 16)).flatten(-2), 4, shape[-1])
        return Codes("mxfp4", codes, layer.read_scales("scales", ("U8",), grid), 1, 32)


class OwnBuffers(Scheme):
    """What `save_pretrained` wrote."""

    def read(self, layer: Layer, shape: Shape) -> Buffer:
        form = next((form for form in FORMS.values() if form.name in layer), None)
        if not form:
            raise Error(
                f"{layer.name}: the checkpoint has {', '.join(sorted(layer.entries)) or 'nothing'} for it, "
                "which no quantization_config in config.json explains"
            )
        data = layer.read(form.name, ("U8",))
        try:
            held = form.contents_of(data, "it")
        except Error as error:
            raise layer.fault(form.name, f"is refused: {error}") from None
        if (1, *held.shape)[-3:] != (1, *shape)[-3:]:
            raise layer.fault(form.name, f"holds the shape {held.shape}, but config.json makes it {shape}")
        return Buffer(form.name, data)
