"""The `tilesmith` program that came with the package."""

from __future__ import annotations

import functools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from ._native import Error, Generator

PREFIX = Path(__file__).parent
"""The folder that holds bin/, include/, lib/ and share/, for CMAKE_PREFIX_PATH."""

PROGRAM = PREFIX / "bin/tilesmith"


@functools.cache
def generator() -> Generator:
    return Generator(PREFIX, sys.executable or "")


def run(*arguments: str | Path, meanwhile: Callable[[], None] = lambda: None) -> None:
    """Raises Error with what the program says of its failure."""
    # This Python has Jinja2. Under mpirun, the program must not take itself for one of the ranks.
    own = {name: value for name, value in os.environ.items() if not name.startswith("OMPI_")}
    environment = {"TILESMITH_PYTHON": sys.executable or "python3"} | own
    with tempfile.TemporaryFile() as errors:
        quiet = subprocess.DEVNULL
        child = subprocess.Popen(
            [PROGRAM, *arguments], env=environment, stdin=quiet, stdout=quiet, stderr=errors
        )
        try:
            while child.returncode is None:
                try:
                    child.wait(1)
                except subprocess.TimeoutExpired:
                    meanwhile()
        finally:
            child.kill()
            child.wait()
        errors.seek(0)
        said = errors.read().decode(errors="replace")
    if child.returncode != 0:
        starts = [start for word in ("error: ", "FAILED ") if (start := said.find(word)) >= 0]
        cause = said[min(starts, default=0) :].removeprefix("error: ").removeprefix("note: ").strip()
        raise Error(cause or f"{arguments[0]} ended with the status {child.returncode}")
