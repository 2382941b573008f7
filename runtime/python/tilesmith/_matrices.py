"""A layer's weights on their way into a buffer, while rows can still be joined and experts stacked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor

from ._devices import library_for
from ._frozen import require_16_bits
from ._gates import interleave, split
from ._native import Error
from ._quantizing import FORMATS, Block
from ._stored import COMPRESSED, FORMS, PACKED, QUANTIZED

SPARSE_FORMS = {"2:4": COMPRESSED.name, "unstructured": PACKED.name}
_MID_RANGE = {"int4": 8, "int8": 128}


class Recipe(NamedTuple):
    """What `convert` does to dense weights."""

    weights: str
    prune: bool = False
    block: Block = None
    zeros: bool = False

    @property
    def form(self) -> str:
        return SPARSE_FORMS.get(self.weights, QUANTIZED.name)

    def check(self) -> None:
        kinds = ["dense", *SPARSE_FORMS, *FORMATS]
        if self.weights not in kinds or (self.prune and self.weights != "2:4"):
            raise Error(
                f"weights is {self.weights!r}, but must be {'2:4' if self.prune else ', '.join(kinds)}"
            )
        if (self.block is not None or self.zeros) and self.weights not in FORMATS:
            raise Error(f"block and zeros are for quantised weights, but weights is {self.weights!r}")
        if self.block is not None and not (isinstance(self.block, tuple | list) and len(self.block) == 2):
            raise Error(f"block is {self.block!r}, and not two sizes such as (1, 128)")


DENSE = Recipe("dense")


class Buffer(NamedTuple):
    """Weights that are in their final form."""

    form: str
    data: Tensor
    bias: Tensor | None = None

    def pack(self) -> Buffer:
        return self


class Values(NamedTuple):
    weight: Tensor
    recipe: Recipe
    bias: Tensor | None = None

    @property
    def block_rows(self) -> int | None:
        return self.recipe.block[0] if self.recipe.block else 1

    def pack(self) -> Buffer:
        weight, (format, prune, block, zeros), form = self.weight.detach(), self.recipe, self.recipe.form
        require_16_bits(weight.dtype, form)
        if form == QUANTIZED.name and not weight.is_meta:
            data = library_for(weight).quantize(weight, format, block, zeros=zeros).buffer
        else:
            pruned = library_for(weight).prune24(weight) if prune and not weight.is_meta else weight
            data = FORMS[form].buffer_for(pruned)
        return Buffer(form, data, self.bias)


class Codes(NamedTuple):
    """The arguments of `from_codes`. The codes are bytes, and the scales have an axis for rows and for k."""

    format: str
    codes: Tensor
    scales: Tensor
    block_rows: int
    block_k: int | None
    zeros: Tensor | None = None
    g_idx: Tensor | None = None
    global_scale: float = 1
    bias: Tensor | None = None

    def pack(self) -> Buffer:
        # Symmetric checkpoints may list their zero points, which would only slow the kernel.
        is_symmetric = self.zeros is None or bool((self.zeros == _MID_RANGE[self.format]).all())
        quantized = library_for(self.codes).from_codes(
            self.codes,
            self.scales,
            self.format,
            (self.block_rows, self.block_k),
            zeros=None if is_symmetric else self.zeros,
            g_idx=self.g_idx,
            global_scale=self.global_scale,
        )
        return Buffer(QUANTIZED.name, quantized.buffer, self.bias)

    def by_row(self) -> Codes:
        """The same weights, with scales for each row."""
        if self.block_rows == 1:
            return self
        scales = self.scales.repeat_interleave(self.block_rows, -2)[..., : self.codes.shape[-2], :]
        return self._replace(scales=scales, block_rows=1)

    def without_global_scale(self) -> Codes:
        return self._replace(scales=self.scales.float() * self.global_scale, global_scale=1)


Rows: TypeAlias = Values | Codes
Matrix: TypeAlias = Values | Codes | Buffer


def _traits(part: Rows) -> object:
    """What the rows of one buffer share."""
    if isinstance(part, Values):
        return part.recipe, part.weight.dtype, part.bias is None
    return (
        part.format,
        part.block_rows,
        part.block_k,
        part.scales.dtype,
        part.zeros is None,
        part.bias is None,
    )


def is_dense(part: Matrix) -> bool:
    return isinstance(part, Values) and part.recipe == DENSE


def are_alike(parts: Sequence[Matrix]) -> bool:
    """Whether one buffer can hold them all."""
    if any(isinstance(part, Buffer) or is_dense(part) for part in parts):
        return False
    if any(_traits(part) != _traits(parts[0]) for part in parts):  # type: ignore[arg-type]
        return False
    first, *orders = (getattr(part, "g_idx", None) for part in parts)
    return all(each is first if each is None or first is None else each.equal(first) for each in orders)


def _combined(parts: Sequence[Rows], combine: Callable[[list[Tensor]], Tensor]) -> Rows:
    """`combine` gets each of their arrays in turn, with the rows as the last axis but one."""
    if len({getattr(part, "global_scale", 1) for part in parts}) > 1:
        parts = [part.without_global_scale() for part in parts]  # type: ignore[union-attr]
    first = parts[0]
    names = ["weight"] if isinstance(first, Values) else ["codes", "scales", "zeros"]
    arrays = {
        name: combine([getattr(part, name).detach() for part in parts])
        for name in names
        if getattr(first, name) is not None
    }
    if first.bias is not None:
        bias = combine([part.bias.detach()[..., None] for part in parts])[..., 0]  # type: ignore[union-attr]
        arrays["bias"] = torch.nn.Parameter(bias, first.bias.requires_grad)
    return first._replace(**arrays)


def stacked(parts: Sequence[Rows]) -> Rows:
    return _combined(parts, torch.stack)


def gate_and_up(parts: Sequence[Rows], is_interleaved: bool = False) -> tuple[Rows, bool]:
    """From the two, or from one that has both. With whether their rows are now interleaved, which is faster.

    Rows that share their scales stay together."""
    first = parts[0]
    if isinstance(first, Codes) and len(parts) == 2 and first.codes.shape[-2] % first.block_rows:
        parts = [part.by_row() for part in parts]  # type: ignore[union-attr]
    if is_interleaved:
        return first, True
    if parts[0].block_rows != 1:
        return (first if len(parts) == 1 else _combined(parts, partial(torch.cat, dim=-2))), False
    return _combined(parts, _in_turns), True


def _in_turns(arrays: list[Tensor]) -> Tensor:
    return interleave(arrays if len(arrays) == 2 else split(arrays[0], False, -2), -2)
