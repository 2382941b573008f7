"""Tuning the problems that a library has run, and saving their kernels."""

from __future__ import annotations

import numbers
import re
import tempfile
import time
import warnings
from pathlib import Path
from typing import NamedTuple

from . import _native, _program
from ._native import Error


class Problem(NamedTuple):
    keys: str
    """As `tilesmith explain` takes them, in which matrices are column-major."""
    calls: int
    kernel: str


def problems_of(library: _native.Library) -> list[Problem]:
    """The most frequent come first."""
    found = (
        Problem(line.split(maxsplit=2)[2].strip(), calls, kernel)
        for line, calls, kernel in library.problems()
    )
    return sorted(found, key=lambda problem: -problem.calls)


def _usual_folder(library: _native.Library) -> Path:
    return _native.cache_folder() / "tuned" / re.sub(r"\W+", "-", f"{library.gpu} {library.target}")


def _usual_bundle(library: _native.Library) -> Path:
    """Another version of the package has other kernels, and takes only the folder's results."""
    return Path(f"{_usual_folder(library)}-{_program.generator().identity[:8]}.tsm")


def use_earlier_tuning(library: _native.Library) -> None:
    try:
        if (bundle := _usual_bundle(library)).exists():
            _native.check_library(bundle)
            library.lay_over(bundle)
    except Error as error:
        warnings.warn(f"an earlier tuning is not used: {error}", stacklevel=3)


def _search(library: _native.Library, log: Path, seconds: float, folder: Path) -> None:
    from tqdm.auto import tqdm

    start = time.monotonic()
    with tqdm(total=seconds, desc="tuning", bar_format="{desc} |{bar}| {elapsed}") as bar:

        def show() -> None:
            spent = time.monotonic() - start
            bar.n = min(spent, seconds)
            bar.set_description_str("tuning" if spent < seconds else "building the library")

        where = f"--device={library.device}", f"--target={library.target}", f"--output={folder}"
        _program.run("tune", log, f"--budget={seconds:f}s", *where, meanwhile=show)
        bar.n = seconds
        bar.set_description_str("tuned")


def tune(library: _native.Library, budget: object, folder: Path | None) -> Path:
    if not isinstance(budget, numbers.Real) or not 0 < float(budget) <= 1e6:
        raise Error(f"budget is {budget!r}, but must be seconds, above 0 and at most 1000000")
    if library.device == "emulator":
        raise Error("tune needs a GPU: the emulator is never timed")
    lines = [line.replace(" Batch=", f" Calls={calls} Batch=") for line, calls, _ in library.problems()]
    if not lines:
        raise Error("there is nothing to tune: run the products first")
    with tempfile.TemporaryDirectory() as scratch:
        log, results = Path(scratch, "calls.log"), folder or _usual_folder(library)
        log.write_text("".join(lines))
        _search(library, log, float(budget), results)
        # An open bundle stays whole while another process tunes into the folder.
        bundle = Path(scratch, "tuned.tsm") if folder else _usual_bundle(library)
        _program.run("bundle", results, f"--output={bundle}")
        library.lay_over(bundle)
    return results


def save(library: _native.Library, bundle: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "in-use.tsm")
        if not library.write_table_in_use(table):
            raise Error("there is nothing to save: run the products first")
        _program.run("migrate", table, f"--output={bundle}")
