"""Einsum's subscripts for two operands, by NumPy's rules."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from ._native import Error
from ._views import Shape

# A letter's code; the axes of an ellipsis count back from -1.
Indices = tuple[int, ...]

_TERM = re.compile(r"([A-Za-z]*)(\.\.\.)?([A-Za-z]*)")
_STRAY = re.compile(r"[^A-Za-z.,> -]")


class Subscripts(NamedTuple):
    a: Indices
    b: Indices
    result: Indices
    shape: Shape  # of the result


def _name(index: int) -> str:
    return repr(chr(index)) if index > 0 else f"the axis {index} of the ellipsis"


def _parts(term: str, name: str) -> tuple[Indices, bool, Indices]:
    """What stands before an ellipsis, whether there is one, and what follows."""
    found = _TERM.fullmatch(term)
    if found is None:
        raise Error(f"the subscripts {term!r} of {name} are not letters with at most one '...'")
    return tuple(map(ord, found[1])), bool(found[2]), tuple(map(ord, found[3]))


def _operand(term: str, shape: Shape, name: str) -> Indices:
    before, has_ellipsis, after = _parts(term, name)
    rest = len(shape) - len(before) - len(after)
    if rest < 0 or (rest > 0 and not has_ellipsis):
        raise Error(f"{name} has the shape {shape}, which the subscripts {term!r} do not fit")
    return (*before, *range(-rest, 0), *after)


def _extents(operands: dict[str, tuple[Indices, Shape]]) -> dict[int, int]:
    """An extent of 1 broadcasts, but not along a diagonal."""
    extents: dict[int, int] = {}
    for name, (indices, shape) in operands.items():
        own: dict[int, int] = {}
        for index, extent in zip(indices, shape, strict=True):
            if own.setdefault(index, extent) != extent:
                raise Error(f"{_name(index)} has both the extents {own[index]} and {extent} in {name}")
        for index, extent in own.items():
            if extents.get(index, 1) == 1:
                extents[index] = extent
            elif extent not in (1, extents[index]):
                raise Error(f"{_name(index)} has the extent {extents[index]} in a, but {extent} in b")
    return extents


def _result(term: str | None, inputs: Indices) -> Indices:
    broadcast = range(min(0, *inputs, 0), 0)
    if term is None:
        return (*broadcast, *sorted(index for index in inputs if index > 0 and inputs.count(index) == 1))
    before, has_ellipsis, after = _parts(term, "the result")
    if broadcast and not has_ellipsis:
        raise Error(f"the result's subscripts {term!r} lack the '...' of the operands")
    for index in before + after:
        if index not in inputs:
            raise Error(f"{_name(index)} is in the result, but in no operand")
        if (before + after).count(index) > 1:
            raise Error(f"{_name(index)} stands twice in the result")
    return (*before, *broadcast, *after)


@functools.lru_cache(maxsize=512)
def parse(text: str, a_shape: Shape, b_shape: Shape) -> Subscripts:
    if stray := _STRAY.search(text):
        raise Error(f"the subscripts have {stray[0]!r} at column {stray.start() + 1}")
    inputs, arrow, output = text.replace(" ", "").partition("->")
    terms = inputs.split(",")
    if len(terms) != 2:
        raise Error(f"the subscripts {text!r} are not for two operands")
    a, b = _operand(terms[0], a_shape, "a"), _operand(terms[1], b_shape, "b")
    extents = _extents({"a": (a, a_shape), "b": (b, b_shape)})
    result = _result(output if arrow else None, a + b)
    return Subscripts(a, b, result, tuple(extents[index] for index in result))
