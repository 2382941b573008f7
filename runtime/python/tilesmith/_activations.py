"""The names of activations, and their parameters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from . import _native
from ._native import Error

Activation: TypeAlias = str | Sequence[str | float] | None

# tsm_activation, and the defaults of its parameters. None has to be given.
ACTIVATIONS = {name: (code, defaults) for name, code, defaults, _ in _native.ACTIVATIONS}
READ_PRE_ACTIVATION = tuple(name for name, *_, reads_e in _native.ACTIVATIONS if reads_e)


def activation_of(activation: Activation) -> tuple[int, float, float]:
    if activation is None:
        return 0, 0.0, 0.0
    name, *given = activation if isinstance(activation, tuple | list) and activation else (activation,)
    if not isinstance(name, str) or name not in ACTIVATIONS:
        raise Error(f"the activation {name!r} is not one of {', '.join(ACTIVATIONS)}")
    code, defaults = ACTIVATIONS[name]
    if len(given) > len(defaults) or None in defaults[len(given) :]:
        raise Error(f"{name} takes {len(defaults)} parameters, and not {len(given)}")
    try:
        p0, p1, *_ = map(float, (*given, *defaults[len(given) :], 0, 0))
    except (OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise Error(f"the parameters of the activation {name} must be numbers, and not {given}") from error
    return code, p0, p1
