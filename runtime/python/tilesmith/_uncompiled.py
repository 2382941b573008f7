"""Keeps torch.compile out of a library's calls."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def uncompiled(method: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """torch.compile must call it as it is, and not follow it into addresses and native structs."""
    hidden: list[Callable[_Arguments, _Result]] = []

    @functools.wraps(method)
    def call(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        if not hidden and "torch._dynamo" in sys.modules:
            hidden.append(sys.modules["torch"].compiler.disable(method))
        return (hidden[0] if hidden else method)(*arguments, **options)

    return call
