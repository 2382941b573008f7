"""Between the CSR, COO and dense matrices of SciPy, CuPy and PyTorch."""

from __future__ import annotations

import importlib
import sys

from ._csr import FORMATS, dense_matrix, naming, parts_of, sparse_matrix
from ._frameworks import Array, Framework
from ._native import Error, Matrix
from ._views import Shape, View

SPARSE_MODULES = {"numpy": "scipy.sparse", "cupy": "cupyx.scipy.sparse"}


def arrays_of(matrix: Array) -> tuple[str, list[Array]]:
    """Its format, and its row offsets or indices, column indices and values; or the dense matrix itself."""
    kind = str(getattr(matrix, "layout", None) or getattr(matrix, "format", "dense"))
    if kind in ("csr", "torch.sparse_csr"):
        return "csr", list(parts_of(matrix, "matrix")[:3])
    if kind not in ("dense", "torch.strided", "coo", "torch.sparse_coo"):
        raise Error(f"matrix is {kind}, and not CSR, COO or dense")
    if kind in ("dense", "torch.strided"):
        return "dense", [matrix]
    if matrix.ndim != 2 or (kind != "coo" and matrix.dense_dim()):
        raise Error("matrix is not one matrix with a row and a column for each value")
    if kind == "coo":
        return "coo", [matrix.row, matrix.col, matrix.data]
    # Only values() carries a gradient, and it needs sorted entries.
    matrix = matrix.coalesce() if matrix.requires_grad else matrix
    return "coo", [*matrix._indices(), matrix.values() if matrix.requires_grad else matrix._values()]


def _describe(kind: str, shape: Shape, views: list[View]) -> Matrix:
    """It points into the views, which must outlive its use."""
    if kind == "dense":
        return dense_matrix(views[0])
    rows, columns, values = views
    lengths = (shape[0] + 1,) if kind == "csr" else values.shape, values.shape
    if len(values.shape) != 1 or (rows.shape, columns.shape) != lengths:
        raise Error("the lengths of matrix's indices do not agree with its shape and its values")
    if rows.dtype != columns.dtype or rows.dtype not in ("int32", "int64"):
        raise Error("the indices of matrix must be all int32 or all int64")
    return sparse_matrix(shape, rows, columns, values, kind=kind)


def _as_matrix(kind: str, shape: Shape, rows: Array, columns: Array, values: Array) -> Array:
    owner = type(values).__module__.partition(".")[0]
    if owner == "torch":
        torch = sys.modules["torch"]
        if kind == "csr":
            return torch.sparse_csr_tensor(rows, columns, values, shape, check_invariants=False)
        indices = torch.stack([rows, columns])
        return torch.sparse_coo_tensor(indices, values, shape, check_invariants=False, is_coalesced=True)
    if owner not in SPARSE_MODULES:
        raise Error("only SciPy, CuPy and PyTorch have sparse matrices to convert to")
    module = importlib.import_module(SPARSE_MODULES[owner])
    make = getattr(module, f"{kind}_{'array' if owner == 'numpy' else 'matrix'}")
    return make((values, columns, rows) if kind == "csr" else (values, (rows, columns)), shape=shape)


def convert(framework: Framework, matrix: Array, kind: str, arrays: list[Array], to: str) -> Array:
    """`kind` and `arrays` are from arrays_of."""
    if not isinstance(to, str) or to not in FORMATS:
        raise Error(f"to is {to!r}, and not one of {', '.join(FORMATS)}")
    views = [framework.packed_view(array, "matrix") for array in arrays]
    shape = views[0].shape if kind == "dense" else tuple(matrix.shape)
    if len(shape) != 2:
        raise Error(f"matrix has the shape {shape}, but must have two axes")
    source, dtype = _describe(kind, shape, views), views[-1].dtype
    index = "int64" if kind == "dense" else views[0].dtype

    def with_room(nnz: int) -> tuple[list[View], Matrix]:
        sparse = [((shape[0] + 1 if to == "csr" else nnz,), index), ((nnz,), index), ((nnz,), dtype)]
        parts = [(shape, dtype)] if to == "dense" else sparse
        made = [framework.view(framework.empty(*part), "the result") for part in parts]
        return made, _describe(to, shape, made)

    room = source.nnz
    made, target = with_room(room)
    with naming(**{"from": "matrix"}):
        try:
            framework.library.convert(source, target, framework.stream)
        except Error:
            if target.nnz <= room:
                raise
            made, target = with_room(target.nnz)  # a dense matrix's entries are counted by now
            framework.library.convert(source, target, framework.stream)
    if to == "dense":
        return framework.result(made[0].array)
    rows, columns, values = (view.array for view in made)
    rows = rows if to == "csr" else rows[: target.nnz]
    return framework.result(_as_matrix(to, shape, rows, columns[: target.nnz], values[: target.nnz]))
