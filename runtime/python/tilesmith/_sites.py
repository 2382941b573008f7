"""The modules of a model whose weights the kernels can take, and what replaces each of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Protocol

import torch
from torch.nn import Module

from ._experts import GATE_UP_NAMES, Experts, SeparateExperts, Stack, UnfusedExpert
from ._gates import Gate, gate_of_block, gate_of_experts
from ._linears import GatedMLP, Linear, linear_holding
from ._matrices import Buffer, Matrix, Values, are_alike, gate_and_up, is_dense, stacked
from ._native import Error
from ._stored import QUANTIZED
from ._views import Shape


class Projection(NamedTuple):
    """A matrix or a stack that a model needs."""

    name: str
    shape: Shape  # the inputs come last
    is_transposed: bool = False  # in its dense weights, the outputs do
    has_bias: bool = False


class Source(Protocol):
    """Where weights come from: a model, or a checkpoint."""

    def has(self, name: str) -> bool: ...

    def read(self, projection: Projection) -> Matrix: ...


def is_conv1d(module: Module) -> bool:
    """GPT-2's linear layer."""
    kind = type(module)
    return kind.__name__ == "Conv1D" and kind.__module__.startswith(("transformers.", "tilesmith."))


def is_linear(module: Module) -> bool:
    """Another subclass may compute something else."""
    return type(module) in (torch.nn.Linear, Linear) or is_conv1d(module)


def is_experts(module: Module) -> bool:
    """Gated ones, behind the experts interface of transformers."""
    weight = module._parameters.get("gate_up_proj")
    return hasattr(module, "is_concatenated") and weight is not None and weight.ndim == 3


def additions(module: Module) -> list[str]:
    """What a replacement would lack. Hooks may also need the dense weight, as those of pruning do."""
    found = [key.strip("_") for key, hooks in vars(module).items() if key.endswith("_hooks") and hooks]
    return [*found, "a forward of its own"] if "forward" in vars(module) else found


def inside(name: str, child: str) -> str:
    return f"{name}.{child}" if name else child


@contextmanager
def naming(name: str) -> Iterator[None]:
    try:
        yield
    except Error as error:
        if name and str(error).startswith(name):
            raise
        raise Error(f"{name or 'the layer'}: {error}") from error


def _projection(name: str, module: Module, attribute: str, is_transposed: bool) -> Projection:
    *stack, rows, k = getattr(module, attribute).shape
    bias = getattr(module, "bias" if attribute == "weight" else f"{attribute}_bias", None)
    shape = (*stack, k, rows) if is_transposed else (*stack, rows, k)
    return Projection(name, shape, is_transposed, bias is not None)


def _linear(matrix: Matrix, projection: Projection, dtype: torch.dtype) -> Module:
    if isinstance(matrix, Values) and is_dense(matrix):
        dense = torch.nn.Linear(*matrix.weight.shape[::-1], bias=False, device="meta")
        dense.weight, dense.bias = torch.nn.Parameter(matrix.weight, requires_grad=False), matrix.bias
        return dense
    with naming(projection.name):
        layer = linear_holding(matrix.pack(), projection.shape, dtype)
    layer._is_transposed = projection.is_transposed
    return layer


class LinearSite:
    def __init__(self, name: str, module: Module) -> None:
        self.name, self.module, self.dtype = name, module, module.weight.dtype
        self.projection = _projection(name, module, "weight", is_conv1d(module))
        self.holders = [module]  # of its parameters

    def layers_in(self, source: Source) -> list[str]:
        """The names under which it would look for its weights."""
        return [self.name]

    def build(self, source: Source) -> Module:
        return _linear(source.read(self.projection), self.projection, self.dtype)


class BlockSite:
    """A gated feed-forward block, whose first layers become one if their weights allow it."""

    def __init__(self, name: str, module: Module, gate: Gate, names: tuple[str, ...]) -> None:
        self.name, self.module, self.gate, self.names = name, module, gate, names
        self.layers = [LinearSite(inside(name, own), module._modules[own]) for own in names]
        self.holders = [layer.module for layer in self.layers]
        first, inner = self.layers[0].projection, self.layers[-1].projection.shape[1]
        self.fused = first._replace(name=inside(name, "gate_up"), shape=(2 * inner, first.shape[1]))

    def layers_in(self, source: Source) -> list[str]:
        if source.has(self.fused.name):
            return [self.fused.name, self.layers[-1].name]
        return [layer.name for layer in self.layers]

    def build(self, source: Source) -> Module:
        *first, last = self.layers
        down = last.build(source)
        if source.has(self.fused.name):
            both = source.read(self.fused)
        else:
            parts = [source.read(layer.projection) for layer in first]
            if not (are_alike(parts) and _is_quantized_by_row(parts[0])):
                made = [
                    _linear(part, own.projection, own.dtype) for part, own in zip(parts, first, strict=True)
                ]
                return _with_children(self.module, dict(zip(self.names, [*made, down], strict=True)))
            both, _ = gate_and_up(parts)  # type: ignore[arg-type]
        return GatedMLP(_linear(both, self.fused, last.dtype), down, self.gate, self.names[:-1])


def _is_quantized_by_row(matrix: Matrix) -> bool:
    if isinstance(matrix, Buffer):
        return False
    recipe = getattr(matrix, "recipe", None)
    return matrix.block_rows == 1 and (recipe is None or recipe.form == QUANTIZED.name)


def _with_children(module: Module, children: dict[str, Module]) -> Module:
    """A shallow copy, so that the model is as it was until all has been built."""
    copied = module.__new__(type(module))
    own = {
        key: value
        for key, value in vars(module).items()
        if key not in ("forward", "_old_forward", "_hf_hook")
    }
    vars(copied).update(own, _modules=module._modules | children)
    return copied


class ExpertsSite:
    # The names of one expert's gate, up and down projections in checkpoints, and in ours.
    LAYOUTS = (("gate_proj", "up_proj", "down_proj"), ("w1", "w3", "w2"), ("gate_up", "down_proj"))

    def __init__(self, name: str, module: Module, gate: Gate) -> None:
        self.name, self.module, self.gate, self.dtype = name, module, gate, module.down_proj.dtype
        self.holders = [module]
        self.gate_up, self.down = (
            _projection(inside(name, own), module, own, module.is_transposed)
            for own in ("gate_up_proj", "down_proj")
        )

    def _whole(self, source: Source) -> tuple[Projection, Projection, bool] | None:
        """The two stacks, if the source has them as such, and whether gate and up are interleaved."""
        for is_interleaved, own in GATE_UP_NAMES.items():
            if source.has(name := inside(self.name, own)):
                down = self.down._replace(name=inside(self.name, "down"))
                return self.gate_up._replace(name=name), down, is_interleaved
        if source.has(self.gate_up.name):
            return self.gate_up, self.down, not self.module.is_concatenated
        return None

    def _separate(self, source: Source) -> list[list[Projection]]:
        count, hidden, inner = self.down.shape

        def layout_of(expert: str) -> tuple[str, ...] | None:
            return next((own for own in self.LAYOUTS if source.has(f"{expert}.{own[0]}")), None)

        if not (usual := layout_of(inside(self.name, "0"))):
            return []

        def projections(expert: str) -> list[Projection]:
            *first, last = layout_of(expert) or usual
            gate_up = [Projection(f"{expert}.{own}", (2 * inner // len(first), hidden)) for own in first]
            return [*gate_up, Projection(f"{expert}.{last}", (hidden, inner))]

        return [projections(inside(self.name, str(i))) for i in range(count)]

    def layers_in(self, source: Source) -> list[str]:
        experts = [whole[:2]] if (whole := self._whole(source)) else self._separate(source)
        return [projection.name for expert in experts for projection in expert]

    def build(self, source: Source) -> Module:
        if not (whole := self._whole(source)):
            return self._from_separate(source)
        first, last, is_interleaved = whole
        both = source.read(first)
        if not isinstance(both, Buffer):
            both, is_interleaved = gate_and_up([both], is_interleaved)
        gate_up = self._stack(both, first)
        del both  # a layer's codes can take gigabytes
        return Experts(gate_up, self._stack(source.read(last), last), self.gate, is_interleaved, self.module)

    def _stack(self, matrix: Matrix, projection: Projection) -> Stack:
        with naming(projection.name):
            return Stack(matrix.pack(), projection.shape, self.dtype)

    def _from_separate(self, source: Source) -> Module:
        experts = self._separate(source)
        firsts = [[source.read(projection) for projection in expert[:-1]] for expert in experts]
        lasts = [source.read(expert[-1]) for expert in experts]
        if not (are_alike([part for parts in firsts for part in parts]) and are_alike(lasts)):
            return SeparateExperts(map(self._by_itself, experts, firsts, lasts))
        # Each expert's parts are freed as soon as they are joined.
        joined, orders = zip(*(gate_and_up(firsts.pop(0), len(each) == 2) for each in experts), strict=True)  # type: ignore[arg-type]
        gate_up = self._stack(stacked(joined), self.gate_up)
        del joined
        return Experts(gate_up, self._stack(stacked(lasts), self.down), self.gate, orders[0], self.module)  # type: ignore[arg-type]

    def _by_itself(self, projections: list[Projection], parts: list[Matrix], last: Matrix) -> Module:
        down = _linear(last, projections[-1], self.dtype)
        if len(parts) == 2 and not (are_alike(parts) and parts[0].block_rows == 1):  # type: ignore[union-attr]
            gate, up = (_linear(part, own, self.dtype) for part, own in zip(parts, projections, strict=False))
            return UnfusedExpert(gate, up, down, self.gate)
        both, _ = gate_and_up(parts, len(parts) == 1)  # type: ignore[arg-type]
        fused = Projection(projections[0].name, self.gate_up.shape[1:])
        return GatedMLP(_linear(both, fused, self.dtype), down, self.gate, ("gate_proj", "up_proj"))


Site = LinearSite | BlockSite | ExpertsSite


def _site_at(name: str, module: Module, fuse: bool) -> Site | None:
    if is_linear(module):
        return LinearSite(name, module)
    if is_experts(module):
        gate = gate_of_experts(module)
        return ExpertsSite(name, module, gate) if gate else None
    if fuse and not additions(module) and (found := gate_of_block(module)):
        layers = [module._modules[own] for own in found[1]]
        if all(is_linear(layer) and not is_conv1d(layer) for layer in layers):
            return BlockSite(name, module, *found)
    return None


def find_sites(model: Module, takes: Callable[[Site], bool], fuse: bool) -> list[Site]:
    """A module that the model has in several places comes once for each."""
    sites: list[Site] = []
    for name, module in model.named_modules(remove_duplicate=False):
        if sites and isinstance(sites[-1], BlockSite) and name.startswith(inside(sites[-1].name, "")):
            continue
        if (site := _site_at(name, module, fuse)) and takes(site):
            sites.append(site)
    return sites


def replace(model: Module, site: Site, made: Module) -> Module:
    """Returns the model, or what has replaced it."""
    made.train(site.module.training)
    if not site.name:
        return made
    parent, _, attribute = site.name.rpartition(".")
    setattr(model.get_submodule(parent), attribute, made)
    return model
