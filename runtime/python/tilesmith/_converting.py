"""`convert`: a model's own weights go onto the kernels."""

from __future__ import annotations

import fnmatch
from collections.abc import Iterable

import torch
from torch.nn import Module

from ._coverage import report
from ._linears import Linear
from ._matrices import Recipe, Values
from ._native import Error
from ._quantizing import FORMATS, Block
from ._sites import ExpertsSite, Projection, Site, additions, find_sites, is_conv1d, is_experts, replace

Skip = str | Iterable[str]


def patterns_in(skip: Skip) -> list[str]:
    patterns = list(skip) if isinstance(skip, Iterable) and not isinstance(skip, str) else [skip]
    if not all(isinstance(pattern, str) for pattern in patterns):
        raise Error("skip must be a module's name, or several")
    return patterns


def skipped_by(model: Module, skip: Skip) -> set[Module]:
    modules = dict(model.named_modules(remove_duplicate=False))
    found = {
        pattern: [pattern] if pattern in modules else fnmatch.filter(modules, pattern)
        for pattern in patterns_in(skip)
    }
    if unknown := sorted(pattern for pattern, names in found.items() if not names):
        raise Error(f"skip names {', '.join(unknown)}, which the model lacks")
    return {inner for names in found.values() for name in names for inner in modules[name].modules()}


class _OwnWeights:
    """A model's, as a `Source`."""

    def __init__(self, model: Module, recipe: Recipe) -> None:
        self.model, self.recipe = model, recipe
        self.modules = dict(model.named_modules(remove_duplicate=False))

    def has(self, name: str) -> bool:
        parent, _, own = name.rpartition(".")
        return name in self.modules or own in self.modules[parent]._parameters

    def read(self, projection: Projection) -> Values:
        if layer := self.modules.get(projection.name):
            weight, bias = layer.weight, layer.bias
        else:
            parent, _, own = projection.name.rpartition(".")
            weight, bias = (getattr(self.modules[parent], key, None) for key in (own, f"{own}_bias"))
        return Values(weight.mT if projection.is_transposed else weight, self.recipe, bias)


def _refuse_additions(site: Site, names: dict[Module, str], recipe: Recipe) -> None:
    own = ("gate_up_proj", "gate_up_proj_bias", "down_proj", "down_proj_bias", "act_fn", "weight", "bias")
    for layer in site.holders:
        keys = *layer._parameters, *layer._buffers, *layer._modules
        if found := additions(layer) or [key for key in keys if key not in own]:
            how = " with torch.nn.utils.prune.remove" if hasattr(layer, "weight_mask") else ""
            raise Error(
                f"{names[layer] or 'the layer'} has {' and '.join(found)}, which a "
                f"{'quantised' if recipe.weights in FORMATS else 'sparse'} layer would lose: "
                f"remove them{how}, or skip the layer"
            )


def keep_dense(model: Module, skipped: set[Module]) -> None:
    """A change of class keeps a layer's hooks, and its parameters tied."""
    for module in set(model.modules()) - skipped:
        if type(module) is torch.nn.Linear:
            module.__class__ = Linear
        elif is_conv1d(module) or is_experts(module):
            from ._dense_modules import adopt  # which needs transformers

            adopt(module)


def _freeze(
    model: Module, recipe: Recipe, skipped: set[Module], fuse: bool
) -> tuple[Module, dict[Module, str]]:
    """With the reason for each module that could not take the form."""
    source, is_sparse = _OwnWeights(model, recipe), recipe.weights not in FORMATS
    names = {module: name for name, module in reversed(source.modules.items())}
    sites = find_sites(model, lambda site: skipped.isdisjoint(site.holders), fuse and not is_sparse)
    made: dict[Module, Module] = {}
    reasons: dict[Module, str] = {}
    for site in sites:
        if site.module in made:
            continue
        try:
            if isinstance(site, ExpertsSite) and recipe.weights == "unstructured":
                raise Error(f"{site.name}: experts have no unstructured kernels")
            _refuse_additions(site, names, recipe)
            made[site.module] = site.build(source)
        except Error as error:
            # Pruning tools often reach only the Linear layers of a model.
            if not is_sparse or isinstance(site.module, torch.nn.Linear):
                raise
            reasons[site.module] = str(error).partition(": ")[2] or str(error)
    for site in sites:
        if site.module in made:
            model = replace(model, site, made[site.module])
    return model, reasons


def convert(
    model: Module,
    weights: str = "dense",
    *,
    prune: bool = False,
    skip: Skip = (),
    block: Block = None,
    zeros: bool = False,
    fuse: bool = True,
) -> Module:
    """Replaces the model's linear layers and experts, but for those that `skip` matches, and returns it.

    `weights` is "dense", "2:4", "unstructured", or a format of `quantize` with its `block` and `zeros`.
    With `fuse`, a quantised gate and up projection become one. After an error the model is as it was."""
    recipe = Recipe(weights, prune, block, zeros)
    recipe.check()
    if not isinstance(model, Module):
        raise Error(f"model is a {type(model).__name__}, and not a torch.nn.Module")
    skipped = skipped_by(model, skip)
    reasons: dict[Module, str] = {}
    if weights == "dense":
        keep_dense(model, skipped)
    else:
        model, reasons = _freeze(model, recipe, skipped, fuse)
    report(model, skipped, reasons)
    return model
