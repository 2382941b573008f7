"""The first call of each signature: it is checked, laid out and launched, and becomes a plan if it can."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from . import _native
from ._call import Call
from ._epilogue import Request
from ._frameworks import Array, Framework, framework_of
from ._fused import FusedGemm
from ._gemm import Gemm, fields_in
from ._names import renamed
from ._native import Error, GemmArgs, Route
from ._plain import PlainGemm


class Recording(NamedTuple):
    """All that a call did, if it copied nothing. `Plans.remember` reads these fields."""

    library: _native.Library
    route: Route
    launches: list[GemmArgs]
    workspace: Array
    written: list[Array]
    stream: Callable[[], int | None]  # None if a repeat may not run now
    claim: Callable[[Array], bool]  # of an array that is about to be written; False if it may not be


def request_of(library: _native.Library, call: Call) -> Request | None:
    call.check()
    if call.epilogue is None:
        return None
    return Request(library, call.epilogue, call.inputs, call.out, call.out_dtype)


@contextmanager
def _in_group(index: int | None) -> Iterator[None]:
    try:
        yield
    except Error as error:
        if index is None:
            raise
        raise Error(f"group {index}: {error}") from error


def _enqueue(framework: Framework, launches: list[GemmArgs], is_grouped: bool) -> tuple[Route, Array]:
    """The route of the last launch, and the workspace."""
    library, route, workspace = framework.library, Route(), None
    if size := max(library.workspace_size(args, is_grouped) for args in launches):
        workspace = framework.scratch(size)
        for args in launches:
            args.workspace, args.workspace_size = workspace.address, size
    if is_grouped:
        library.grouped_gemm(launches, framework.stream)
    else:
        for args in launches:
            route = library.gemm(args, framework.stream)
    return route, workspace and workspace.array


def launch(library: _native.Library, call: Call) -> tuple[Array, Recording | None]:
    """The result, and what its repeats need."""
    groups = call.groups()
    if groups == []:
        return [], None
    calls: dict[int | None, Call] = {None: call} if groups is None else dict(enumerate(groups))
    requests: dict[int | None, Request | None] = {}
    arrays: dict[str, Array] = {}
    for index, each in calls.items():
        with _in_group(index):
            request = requests[index] = request_of(library, each)
        own = each.arrays() | (request.arrays() if request else {})
        arrays |= {name if index is None else f"{name}[{index}]": array for name, array in own.items()}

    with framework_of(library, **arrays) as framework, ExitStack() as writes:
        products = []
        for index, each in calls.items():
            with _in_group(index):
                gemm, request = Gemm(framework, each), requests[index]
                products.append((FusedGemm(gemm, request) if request else PlainGemm(gemm)).prepare(writes))
        launches = [args for product in products for args in product.launches]
        # Each launch by itself would clear an amax.
        is_grouped = len(launches) > 1 and (groups is not None or call.amax is not None)
        try:
            route, workspace = _enqueue(framework, launches, is_grouped)
        except Error as error:
            raise renamed(error, fields_in(products[0].order)) from None
        results = [product.finish() for product in products]

    result, repeats = results[0] if groups is None else results, framework.repeats()
    if not repeats or not framework.is_repeatable or (len(launches) > 1 and not is_grouped):
        return result, None
    return result, Recording(library, route, launches, workspace, framework.written, *repeats)
