"""The first call of each signature: it is checked, laid out and launched, and becomes a plan if it can."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from . import _native
from ._call import Call
from ._epilogue import Request
from ._frameworks import Array, Framework, Viewed, framework_of
from ._fused import FusedGemm
from ._gemm import Gemm, fields_in
from ._names import renamed
from ._native import Error, GemmArgs, Route
from ._plain import PlainGemm, reads_c
from ._prepared import Prepared
from ._token_results import add_buffer, require_quantizable
from ._views import is_array


class Recording(NamedTuple):
    """All that a call did, if it copied nothing. `Plans.remember` reads these fields."""

    library: _native.Library
    route: Route
    launches: list[GemmArgs]
    workspace: Array
    written: list[Array]
    unread: list[Array]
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


def _require_apart(viewed: dict[int | None, list[Viewed]], group: int | None, copied: str) -> None:
    """The runtime checks what the launches write. It never sees an output that is written through a copy."""

    def label(name: str, index: int | None) -> str:
        return name if index is None else f"{name} of group {index}"

    for output in (each.view for each in viewed[group] if each.is_written and each.name == copied):
        for index, views in viewed.items():
            for name, view, is_written in views:
                if (index != group or (is_written and name != copied)) and view.may_share_elements(output):
                    raise Error(f"{label(copied, group)} and {label(name, index)} overlap, or interleave")


def _quantized_result(framework: Framework, product: Prepared) -> list[Array]:
    require_quantizable(product.shape, product.dtype)
    # A vector operand leaves the result other rows than the launch has.
    rows = [(args.batch, args.n) for args in product.launches]
    is_direct = product.order == "C" and rows == [(1, *product.shape)[-3:-1]]
    return [add_buffer(framework, product.launches[0], product.shape)] if is_direct else []


def _clear(library: _native.Library, amax: Array) -> None:
    with framework_of(library, amax=amax) as framework:
        nothing = framework.empty((0, 0), "float32")
    launch(library, Call(1, None, nothing, nothing, amax=amax))


def launch(library: _native.Library, call: Call) -> tuple[Array, Recording | None]:
    """The result, and what its repeats need.

    With `quantize_out` it is a list: the result, and the buffer if that was written in its place."""
    groups = call.groups()
    if groups == []:
        if is_array(call.amax):
            _clear(library, call.amax)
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
        viewed: dict[int | None, list[Viewed]] = {}
        for index, each in calls.items():
            framework.viewed = viewed[index] = []
            with _in_group(index):
                gemm, request = Gemm(framework, each), requests[index]
                products.append((FusedGemm(gemm, request) if request else PlainGemm(gemm)).prepare(writes))
        for index, product in zip(calls, products, strict=True):
            for name in product.copied:
                _require_apart(viewed, index, name)
        launches = [args for product in products for args in product.launches]
        # Each launch by itself would clear an amax.
        is_grouped = len(launches) > 1 and (groups is not None or call.amax is not None)
        buffers = _quantized_result(framework, products[0]) if call.quantize_out else []
        try:
            route, workspace = _enqueue(framework, launches, is_grouped)
        except Error as error:
            raise renamed(error, fields_in(products[0].order)) from None
        results = [product.finish() for product in products]

    result, repeats = results[0] if groups is None else results, framework.repeats()
    if call.quantize_out:
        result = [result, *buffers]
    if not repeats or not framework.is_repeatable or (len(launches) > 1 and not is_grouped):
        return result, None
    unread = [each.c for each in calls.values() if each.c is not None and not reads_c(each)]
    return result, Recording(library, route, launches, workspace, framework.written, unread, *repeats)
