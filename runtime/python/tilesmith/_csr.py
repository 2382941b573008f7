"""Products of the CSR matrices of SciPy, CuPy and PyTorch."""

from __future__ import annotations

import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from ._frameworks import Array, Framework
from ._names import renamed
from ._native import CsrPlan, Error, Matrix
from ._views import View, tsm_type

Views: TypeAlias = tuple[View, View, View]

FORMATS = {"csr": 1, "coo": 2, "dense": 3}


class Csr(NamedTuple):
    offsets: Array
    columns: Array
    values: Array
    shape: tuple[int, ...]

    def views(self, framework: Framework, name: str) -> Views:
        offsets, columns, values = (framework.packed_view(array, name) for array in self[:3])
        if (
            len(self.shape) != 2
            or offsets.shape != (self.shape[0] + 1,)
            or len(values.shape) != 1
            or columns.shape != values.shape
        ):
            raise Error(f"{name} is not one matrix with an offset for each row and a column for each value")
        if not {offsets.dtype, columns.dtype} <= {"int32", "int64"}:
            raise Error(f"the indices of {name} must be int32 or int64")
        if values.dtype not in ("float32", "float64"):
            raise Error(f"{name} is of {values.dtype}, but must be float32 or float64")
        views = offsets, columns, values
        return views if offsets.dtype == columns.dtype else _widened(framework, views)


class Analysed:
    """A CSR matrix that is ready for many calls of `spmv`. It follows the matrix that `analyse` was given."""

    def __init__(self, framework: Framework, matrix: Array, csr: Csr) -> None:
        self._matrix, self._plan = matrix, CsrPlan(framework.library)
        self._lock = threading.Lock()  # the plan's scratch serves one product at a time
        self._stream = framework.stream
        self._pattern: object = None
        self._revisions: list[object] = []
        # Its last stream may be gone by then.
        weakref.finalize(self, _release, self._plan, framework.synchronize).atexit = False  # type: ignore[misc]
        self._follow(framework, csr, sparse_matrix(csr.shape, *csr.views(framework, "csr")))

    def _follow(self, framework: Framework, csr: Csr, matrix: Matrix) -> None:
        """Analyses the matrix, unless its pattern is known to be the plan's."""
        marks = [mark for indices in csr[:2] if (mark := framework.mark(indices))]
        pattern = csr.shape, matrix.type, [mark.place for mark in marks]
        revisions = [mark.revision for mark in marks]
        if marks and pattern == self._pattern:
            # PyTorch counts a write to the values as one to the indices, and a graph may hold such writes.
            if revisions == self._revisions or framework.is_capturing():
                return
        elif framework.is_capturing():
            raise Error("csr has a new pattern, which cannot be analysed while a CUDA graph is captured")
        self._pattern = None
        with naming(a="csr"):
            self._plan.analyse_spmv(framework.stream, matrix)
        self._pattern, self._revisions = pattern, revisions
        self._owners = [mark.owner for mark in marks]

    @contextmanager
    def _plan_for(self, framework: Framework, csr: Csr, matrix: Matrix) -> Iterator[CsrPlan]:
        with self._lock:
            if framework.stream != self._stream and not framework.is_capturing():
                framework.synchronize()  # the other stream may still use the scratch
                self._stream = framework.stream
            self._follow(framework, csr, matrix)
            framework.keep_for_graph(self)
            yield self._plan


def _release(plan: CsrPlan, synchronize: Callable[[], None]) -> None:
    synchronize()
    del plan


def parts_of(matrix: Array, name: str) -> Csr:
    if str(getattr(matrix, "layout", "")) == "torch.sparse_csr":
        return Csr(matrix.crow_indices(), matrix.col_indices(), matrix.values(), tuple(matrix.shape))
    if getattr(matrix, "format", None) != "csr":
        raise Error(f"{name} is not a CSR matrix of SciPy, CuPy or PyTorch")
    return Csr(matrix.indptr, matrix.indices[: matrix.nnz], matrix.data[: matrix.nnz], matrix.shape)


def sparse_matrix(
    shape: tuple[int, ...], rows: View, columns: View, values: View, *, kind: str = "csr"
) -> Matrix:
    """It points into the views, which must outlive its use. `rows` are CSR's offsets, or COO's indices."""
    matrix = Matrix()
    matrix.format, matrix.type, (matrix.rows, matrix.columns) = FORMATS[kind], tsm_type(values.dtype), shape
    matrix.nnz, matrix.index_bits = values.shape[0], 8 * rows.element_bytes
    matrix.column_indices, matrix.values = columns.address, values.address
    if kind == "csr":
        matrix.row_offsets = rows.address
    else:
        matrix.row_indices = rows.address
    return matrix


def dense_matrix(view: View) -> Matrix:
    matrix = Matrix()
    matrix.format, matrix.type, matrix.values = FORMATS["dense"], tsm_type(view.dtype), view.address
    (matrix.rows, matrix.columns), (matrix.row_stride, matrix.column_stride) = view.shape, view.strides
    return matrix


@contextmanager
def naming(**arguments: str) -> Iterator[None]:
    """The user's names for the runtime's matrices."""
    try:
        yield
    except Error as error:
        raise renamed(error, {f"{own}->": f"{name}'s " for own, name in arguments.items()}) from None


@contextmanager
def _new_plan(framework: Framework) -> Iterator[CsrPlan]:
    plan = CsrPlan(framework.library)
    try:
        yield plan
    finally:
        framework.library.wait(framework.stream)


def _product(
    framework: Framework,
    csr: Csr,
    matrix: Matrix,
    analysed: Analysed | None,
    x: View,
    y: View,
    factors: tuple[float, float],
) -> None:
    (alpha, beta), stream = factors, framework.stream
    if analysed and len(x.shape) == 1:
        with analysed._plan_for(framework, csr, matrix) as plan:
            plan.spmv(stream, alpha, matrix, x.address, beta, y.address)
        return
    with _new_plan(framework) as plan, naming(a="csr"):
        if len(x.shape) == 1:
            plan.analyse_spmv(stream, matrix)
            plan.spmv(stream, alpha, matrix, x.address, beta, y.address)
        else:
            plan.analyse_spmm(stream, matrix)
            plan.spmm(stream, alpha, matrix, dense_matrix(x), beta, dense_matrix(y))


def spmv(
    framework: Framework, csr: Csr, analysed: Analysed | None, x: Array, y: Array, alpha: float, beta: float
) -> Array:
    views = csr.views(framework, "csr")
    matrix, dtype, source = sparse_matrix(csr.shape, *views), views[2].dtype, framework.packed_view(x, "x")
    if source.shape[:1] != csr.shape[1:] or len(source.shape) > 2 or source.dtype != dtype:
        raise Error(
            f"csr is {dtype} {csr.shape}, and x {source.dtype} {source.shape}: they cannot be multiplied"
        )
    shape = csr.shape[:1] + source.shape[1:]
    if y is None and beta != 0:
        raise Error("beta is not 0, but there is no y")
    with framework.writing(y, "y") as given:
        target = given or framework.view(framework.empty(shape, dtype), "the result")
        if (target.dtype, target.shape) != (dtype, shape):
            raise Error(f"y is {target.dtype} {target.shape}, but the result {dtype} {shape}")
        if not target.is_packed() or any(map(target.may_overlap, (source, *views))):
            target = framework.view(framework.copy(target.array, "y"), "y")
        _product(framework, csr, matrix, analysed, source, target, (alpha, beta))
        if given and target is not given:
            framework.assign(given.array, target.array, "y")
    return framework.result(target.array) if y is None else y


def _widened(framework: Framework, views: Views) -> Views:
    def wide(indices: View) -> View:
        if indices.dtype == "int64":
            return indices
        copy = framework.empty(indices.shape, "int64")
        framework.assign(copy, indices.array, "an index")
        return framework.view(copy, "an index")

    return wide(views[0]), wide(views[1]), views[2]


def _with_room(framework: Framework, shape: tuple[int, ...], offsets: Array, nnz: int, like: Views) -> Csr:
    columns, values = (framework.empty((nnz,), view.dtype) for view in like[1:])
    return Csr(offsets, columns, values, shape)


def _sorted(framework: Framework, shape: tuple[int, ...], b: Views) -> Views:
    """A copy with sorted rows, and duplicates added up."""
    copy = _with_room(framework, shape, framework.empty(b[0].shape, b[0].dtype), b[2].shape[0], b)
    room = sparse_matrix(shape, *copy.views(framework, "b"))
    with naming(**{"from": "b"}):
        framework.library.convert(sparse_matrix(shape, *b), room, framework.stream)
    return copy._replace(columns=copy.columns[: room.nnz], values=copy.values[: room.nnz]).views(
        framework, "b"
    )


def _sparse_product(framework: Framework, shape: tuple[int, int], k: int, a: Views, b: Views) -> Csr:
    first, second = sparse_matrix((shape[0], k), *a), sparse_matrix((k, shape[1]), *b)
    offsets = framework.empty(a[0].shape, a[0].dtype)
    with _new_plan(framework) as plan, naming(a="a", b="b"):
        counted = sparse_matrix(
            shape, *_with_room(framework, shape, offsets, 0, a).views(framework, "the result")
        )
        plan.spgemm_symbolic(framework.stream, first, second, counted)
        c = _with_room(framework, shape, offsets, counted.nnz, a)
        plan.spgemm_numeric(
            framework.stream, first, second, sparse_matrix(shape, *c.views(framework, "the result"))
        )
    return c


def spgemm(framework: Framework, a: Array, b: Array) -> Array:
    left, right = parts_of(a, "a"), parts_of(b, "b")
    first, second = left.views(framework, "a"), right.views(framework, "b")
    if left.shape[1] != right.shape[0] or first[2].dtype != second[2].dtype:
        raise Error(
            f"a is {first[2].dtype} {left.shape}, and b {second[2].dtype} {right.shape}: "
            "they cannot be multiplied"
        )
    if first[0].dtype != second[0].dtype:
        first, second = _widened(framework, first), _widened(framework, second)
    shape, k = (left.shape[0], right.shape[1]), left.shape[1]
    try:
        c = _sparse_product(framework, shape, k, first, second)
    except Error:
        # The product checks b's order anyway, and no framework's flag for it is reliable. Other faults recur.
        c = None
    c = c or _sparse_product(framework, shape, k, first, _sorted(framework, right.shape, second))
    if hasattr(a, "layout"):
        return framework.result(sys.modules["torch"].sparse_csr_tensor(*c, check_invariants=False))
    return type(a)((c.values, c.columns, c.offsets), shape=shape)
