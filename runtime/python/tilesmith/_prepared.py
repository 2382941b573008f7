"""A product that is ready to launch."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ._frameworks import Array
from ._native import GemmArgs
from ._views import Shape


class Prepared(NamedTuple):
    launches: list[GemmArgs]
    order: str  # "C" or "F", in which they write the result
    finish: Callable[[], Array]  # it follows the launches, and gives what the caller gets
    copied: list[str]  # the outputs that `finish` writes, and the launches do not
    views: object  # whose memory the launches point to
    shape: Shape  # of the result
    dtype: str
