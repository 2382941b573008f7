"""How much of a model runs on the kernels."""

from __future__ import annotations

import logging
import math
import re
from typing import NamedTuple

import torch
from torch.nn import Module

from ._frozen import Frozen
from ._linears import Linear
from ._pretrained import METHOD
from ._sites import inside, is_conv1d, is_experts

_log = logging.getLogger("tilesmith")


class Coverage(NamedTuple):
    """Counts of parameters. Those of embeddings are left out."""

    converted: int
    left: dict[str, int]
    """By the names of the parameters."""

    @property
    def share(self) -> float:
        total = self.converted + sum(self.left.values())
        return self.converted / total if total else 1


def _is_converted(module: Module) -> bool:
    if is_experts(module):
        return bool(module.config._experts_implementation == METHOD)
    return isinstance(module, Frozen | Linear) or (
        is_conv1d(module) and type(module).__module__.startswith(METHOD)
    )


def coverage(model: Module) -> Coverage:
    """Which of a model's parameters the kernels multiply by, or add."""
    embeddings = (module for module in model.modules() if isinstance(module, torch.nn.Embedding))
    seen, converted = {module.weight for module in embeddings}, 0
    left: dict[str, int] = {}
    for name, module in model.named_modules():
        own = {key: each for key, each in module.named_parameters(recurse=False) if each not in seen}
        seen.update(own.values())
        sizes = {
            inside(name, key): 0 if torch.nn.parameter.is_lazy(each) else each.numel()
            for key, each in own.items()
        }
        if _is_converted(module):
            converted += sum(sizes.values()) + (
                math.prod(module._shape()) if isinstance(module, Frozen) else 0
            )
        else:
            left |= sizes
    return Coverage(converted, left)


def report(model: Module, skipped: set[Module], reasons: dict[Module, str]) -> None:
    """It names the modules with matrices that were left, and warns unless the caller chose all of them."""
    covered = coverage(model)
    left: dict[str, str] = {}
    for key, size in covered.left.items():
        name = key.rpartition(".")[0]
        if size and model.get_parameter(key).ndim > 1:
            module = model.get_submodule(name)
            reason = "skipped" if module in skipped else reasons.get(module, type(module).__name__)
            left.setdefault(re.sub(r"(?<![^.])\d+(?![^.])", "*", name) or "the model itself", reason)
    _log.log(
        logging.WARNING if set(left.values()) - {"skipped"} else logging.INFO,
        "tilesmith: the kernels have %.1f %% of the parameters outside embeddings%s",
        math.floor(1000 * covered.share) / 10,
        ". Left to PyTorch: " + ", ".join(f"{name} ({why})" for name, why in left.items()) if left else "",
    )
