"""A call as an operator's arguments: its tensors, its numbers, and an outline of where they stand."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch import Tensor

from ._call import Call
from ._packed import Packed
from ._quantized import Quantized
from ._sparse24 import Sparse24
from ._views import Contents, Quantization, dtype_name, swapped, tsm_type


class Flat:
    """torch.compile traces this. `is_whole` is False if the call holds something else."""

    def __init__(self, call: Call) -> None:
        self.outline: list[str] = []
        self.tensors: list[Tensor] = []
        self.numbers: list[Any] = []
        self.is_whole = True
        for value in call:
            self._add(value)

    def _add(self, value: object) -> None:
        if value is None or value is True or value is False:
            self.outline.append(f"{value}")
        elif isinstance(value, str | torch.dtype):
            self.outline += ["text", value if isinstance(value, str) else dtype_name(value)]
        elif isinstance(value, Tensor):
            known = [i for i, tensor in enumerate(self.tensors) if tensor is value]
            self.outline += ["tensor", f"{known[0] if known else len(self.tensors)}"]
            self.tensors += [] if known else [value]
            self.is_whole = self.is_whole and value.layout == torch.strided
        elif isinstance(value, int | float | complex | torch.SymInt | torch.SymFloat):
            self.outline.append("number")
            self.numbers.append(value)
        elif isinstance(value, Sparse24 | Packed):
            self._add_all(
                "2:4" if isinstance(value, Sparse24) else "packed",
                [value.buffer, value.dtype, value.is_transposed, *value.shape],
            )
        elif isinstance(value, Quantized):
            traits = [value._dtype, value._is_stack, value.is_transposed, len(value._seal) > 0]
            self._add_all("quantized", [value._buffer, *traits, *value._contents])
        elif isinstance(value, Mapping):
            self._add_all("dict", [part for pair in value.items() for part in pair])
        elif isinstance(value, list | tuple):
            self._add_all("list", list(value))
        else:
            self.is_whole = False

    def _add_all(self, kind: str, parts: list[object]) -> None:
        self.outline += [kind, f"{len(parts)}"]
        for part in parts:
            self._add(part)


def _packed(buffer: Tensor, dtype: str, is_transposed: bool, *shape: int) -> Packed:
    """A call reads the rest of the contents from the buffer."""
    batch, m, k = (1, *(swapped(shape) if is_transposed else shape))[-3:]
    return Packed(buffer, Contents(0, 0, m, k, batch, tsm_type(dtype), 0), is_transposed, len(shape) == 3)


def _read(outline: Iterator[str], tensors: list[Tensor], numbers: Iterator[object]) -> object:
    kind = next(outline)
    if kind in ("None", "True", "False"):
        return None if kind == "None" else kind == "True"
    if kind == "number":
        return next(numbers)
    detail = next(outline)
    if kind in ("text", "tensor"):
        return detail if kind == "text" else tensors[int(detail)]
    parts: list[Any] = [_read(outline, tensors, numbers) for _ in range(int(detail))]
    if kind == "2:4":
        return Sparse24(parts[0], tuple(parts[3:]), parts[1], parts[2])
    if kind == "quantized":
        buffer, dtype, is_stack, is_transposed, is_unsealed, *contents = parts
        return Quantized(
            buffer, Quantization(*contents), dtype, is_stack, is_transposed, [lambda _: False] * is_unsealed
        )
    if kind == "packed":
        return _packed(*parts)
    return dict(zip(parts[::2], parts[1::2], strict=True)) if kind == "dict" else parts


def unflatten(outline: list[str], tensors: list[Tensor], numbers: list[Any]) -> Call:
    words, values = iter(outline), iter(numbers)
    return Call._make(_read(words, tensors, values) for _ in Call._fields)
