"""Layers for PyTorch on tilesmith's kernels, and the conversion of a model to them."""

from ._converting import convert
from ._coverage import Coverage, coverage
from ._devices import use
from ._experts import Experts
from ._linears import GatedMLP, Linear, Linear24, LinearPacked, LinearQuantized

__all__ = [
    "Coverage",
    "Experts",
    "GatedMLP",
    "Linear",
    "Linear24",
    "LinearPacked",
    "LinearQuantized",
    "convert",
    "coverage",
    "use",
]
