"""Products of the CSR matrices of SciPy, CuPy and PyTorch."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import NamedTuple

from ._frameworks import Array, Framework
from ._native import CsrPlan, Error, Matrix
from ._views import View, tsm_type

DENSE = 3


class Csr(NamedTuple):
    offsets: Array
    columns: Array
    values: Array
    shape: tuple[int, ...]

    def views(self, framework: Framework, name: str) -> tuple[View, View, View]:
        offsets, columns, values = (framework.packed_view(array, name) for array in self[:3])
        if (
            len(self.shape) != 2
            or offsets.shape != (self.shape[0] + 1,)
            or len(values.shape) != 1
            or columns.shape != values.shape
        ):
            raise Error(f"{name} is not one matrix with an offset for each row and a column for each value")
        if offsets.dtype != columns.dtype or offsets.dtype not in ("int32", "int64"):
            raise Error(f"the indices of {name} must all be int32, or all int64")
        if values.dtype not in ("float32", "float64"):
            raise Error(f"{name} is of {values.dtype}, but must be float32 or float64")
        return offsets, columns, values


@dataclass(frozen=True, eq=False)
class Analysed:
    """A CSR matrix that is ready for many calls of `spmv`, on one stream at a time.

    Its values may change in place, but not its pattern."""

    _csr: Csr
    _plan: CsrPlan


def parts_of(matrix: Array, name: str) -> Csr:
    if str(getattr(matrix, "layout", "")) == "torch.sparse_csr":
        return Csr(matrix.crow_indices(), matrix.col_indices(), matrix.values(), tuple(matrix.shape))
    if getattr(matrix, "format", None) != "csr":
        raise Error(f"{name} is not a CSR matrix of SciPy, CuPy or PyTorch")
    return Csr(matrix.indptr, matrix.indices[: matrix.nnz], matrix.data[: matrix.nnz], matrix.shape)


def _sparse(shape: tuple[int, ...], offsets: View, columns: View, values: View) -> Matrix:
    """It points into the views, which must outlive its use."""
    matrix = Matrix()
    matrix.rows, matrix.columns = shape
    matrix.type, matrix.nnz, matrix.index_bits = (
        tsm_type(values.dtype),
        values.shape[0],
        8 * offsets.element_bytes,
    )
    matrix.row_offsets, matrix.column_indices, matrix.values = (
        offsets.address,
        columns.address,
        values.address,
    )
    return matrix


def _dense(view: View) -> Matrix:
    matrix = Matrix()
    matrix.format, matrix.type, matrix.values = DENSE, tsm_type(view.dtype), view.address
    (matrix.rows, matrix.columns), (matrix.row_stride, matrix.column_stride) = view.shape, view.strides
    return matrix


def _on_stream(framework: Framework, plan: CsrPlan | None = None) -> CsrPlan:
    """This plan or a new one, set to the current stream."""
    plan = plan or CsrPlan(framework.library)
    plan.use_stream(framework.stream, framework.stream_owner)
    return plan


def analyse(framework: Framework, csr: Csr) -> Analysed:
    views, plan = csr.views(framework, "csr"), _on_stream(framework)
    plan.analyse_spmv(_sparse(csr.shape, *views))
    return Analysed(csr, plan)


def spmv(
    framework: Framework, csr: Csr, plan: CsrPlan | None, x: Array, y: Array, alpha: float, beta: float
) -> Array:
    views = csr.views(framework, "csr")
    matrix, dtype, source = _sparse(csr.shape, *views), views[2].dtype, framework.packed_view(x, "x")
    if source.shape[:1] != csr.shape[1:] or len(source.shape) > (1 if plan else 2) or source.dtype != dtype:
        raise Error(
            f"csr is {dtype} {csr.shape}, and x {source.dtype} {source.shape}: they cannot be multiplied"
        )
    shape = csr.shape[:1] + source.shape[1:]
    if y is None and beta != 0:
        raise Error("beta is not 0, but there is no y")
    result = y = framework.empty(shape, dtype) if y is None else y
    target = framework.view(y, "y", writable=True)
    if (target.dtype, target.shape) != (dtype, shape):
        raise Error(f"y is {target.dtype} {target.shape}, but the result {dtype} {shape}")
    if not target.is_packed() or any(map(target.may_overlap, (source, *views))):
        result = framework.empty(shape, dtype)
        framework.assign(result, y, "y")
        target = framework.view(result, "y")

    if len(shape) == 2:
        plan = _on_stream(framework)
        plan.analyse_spmm(matrix)
        plan.spmm(alpha, matrix, _dense(source), beta, _dense(target))
    else:
        plan = _on_stream(framework, plan) if plan else analyse(framework, csr)._plan
        plan.spmv(alpha, matrix, source.address, beta, target.address)
    if result is not y:
        framework.assign(y, result, "y")
    return y


def _widened(framework: Framework, csr: Csr) -> Csr:
    offsets, columns = (framework.empty(tuple(array.shape), "int64") for array in csr[:2])
    framework.assign(offsets, csr.offsets, "an index")
    framework.assign(columns, csr.columns, "an index")
    return csr._replace(offsets=offsets, columns=columns)


def spgemm(framework: Framework, a: Array, b: Array) -> Array:
    if not getattr(b, "has_canonical_format", True):
        b = b.copy()
        b.sum_duplicates()
    left, right = parts_of(a, "a"), parts_of(b, "b")
    if left.offsets.dtype != right.offsets.dtype:
        left, right = _widened(framework, left), _widened(framework, right)
    a_views, b_views = left.views(framework, "a"), right.views(framework, "b")
    first, second = _sparse(left.shape, *a_views), _sparse(right.shape, *b_views)
    shape, index_type, dtype = (left.shape[0], right.shape[1]), a_views[0].dtype, a_views[2].dtype

    offsets, plan = framework.empty((shape[0] + 1,), index_type), _on_stream(framework)

    def with_room(nnz: int) -> tuple[Csr, Matrix]:
        csr = Csr(offsets, framework.empty((nnz,), index_type), framework.empty((nnz,), dtype), shape)
        return csr, _sparse(shape, *csr.views(framework, "the result"))

    _, counted = with_room(0)
    plan.spgemm_symbolic(first, second, counted)
    c, product = with_room(counted.nnz)
    plan.spgemm_numeric(first, second, product)
    if hasattr(a, "layout"):
        return sys.modules["torch"].sparse_csr_tensor(*c, check_invariants=False)
    return type(a)((c.values, c.columns, c.offsets), shape=shape)
