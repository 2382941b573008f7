"""A model's files of safetensors, as layers whose tensors are checked and read one at a time."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection
from contextlib import ExitStack
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from ._native import Error
from ._views import Shape

# As safetensors names them.
FLOATS = ("F16", "BF16", "F32")

# A stack of experts is no module, so its tensors' names end in "_blocks" and not in ".blocks".
_OF_STACK = re.compile(r"(.*\.(?:gate_up|down)_proj)(?:_(bias|blocks|scales)|(_\w+))?")


class _Entry(NamedTuple):
    file: str
    key: str
    handle: Any
    shape: Shape
    dtype: str


class Layer:
    """The tensors whose names differ only in their last part."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.device = torch.device("cpu")  # to which they are read
        self.entries: dict[str, _Entry] = {}
        self.unread: set[str] = set()

    def __contains__(self, part: str) -> bool:
        return part in self.entries

    def entry(self, part: str) -> _Entry:
        if part not in self.entries:
            has = f", but only {', '.join(sorted(self.entries))}" if self.entries else ""
            raise Error(f"{self.name}: the checkpoint has no {part}{has}")
        return self.entries[part]

    def fault(self, part: str, cause: str) -> Error:
        entry = self.entry(part)
        return Error(f"{self.name}: {entry.key} in {entry.file} {cause}")

    def read(self, part: str, dtypes: Collection[str], shape: Shape | None = None) -> Tensor:
        entry = self.entry(part)
        if entry.dtype not in dtypes:
            raise self.fault(part, f"is {entry.dtype}, and not {' or '.join(dtypes)}")
        if shape is not None and entry.shape != shape:
            raise self.fault(part, f"has the shape {entry.shape}, but config.json makes it {shape}")
        self.unread.discard(part)
        # A copy, since the file is mapped, and may be saved over.
        return entry.handle.get_tensor(entry.key).to(self.device, copy=True)

    def read_scales(self, part: str, dtypes: Collection[str], shape: Shape | None = None) -> Tensor:
        scales = self.read(part, dtypes, shape)
        if not bool((scales != 255 if scales.dtype == torch.uint8 else scales.float().isfinite()).all()):
            raise self.fault(part, "has a scale that is not finite")
        return scales

    def size(self) -> int:
        """In bytes."""
        bits = (
            int(re.findall(r"\d+|$", entry.dtype)[0] or 8) * math.prod(entry.shape)
            for entry in self.entries.values()
        )
        return sum(bits) // 8


def open_layers(
    files: list[str] | None, rename: Callable[[str], str], closing: ExitStack
) -> dict[str, Layer]:
    """By the names that the model has for them. Only the files' headers are read."""
    if not files or not all(file.endswith(".safetensors") for file in files):
        raise Error(
            f"{files[0] if files else 'a state_dict'} is no file of safetensors, which the loader needs"
        )
    layers: dict[str, Layer] = {}
    for file in files:
        try:
            handle = closing.enter_context(safe_open(file, "pt"))
        except (OSError, SafetensorError) as error:
            raise Error(f"{file} cannot be read: {error}") from None
        for key in handle.keys():  # noqa: SIM118
            renamed, stored = rename(key), handle.get_slice(key)
            if of_stack := _OF_STACK.fullmatch(renamed):
                name, part = of_stack[1], of_stack[2] or f"weight{of_stack[3] or ''}"
            else:
                name, _, part = renamed.rpartition(".")
            layer = layers.setdefault(name, Layer(name))
            if part in layer:
                raise layer.fault(part, f"is also in {file}")
            layer.entries[part] = _Entry(file, key, handle, tuple(stored.get_shape()), stored.get_dtype())
            layer.unread.add(part)
    return layers
