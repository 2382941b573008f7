from collections.abc import Sequence
from os import PathLike
from typing import Any, overload

class Error(RuntimeError): ...
class BadEpilogue(Error): ...

# The name, that of its arrays, tsm_type, DLPack's code, the bits, and whether it is a 16-bit float.
ELEMENT_TYPES: list[tuple[str, str, int, int, int, bool]]

# The name, tsm_activation, the defaults of its parameters, and whether it reads E.
ACTIVATIONS: list[tuple[str, int, list[float | None], bool]]

def usual_output(a: int, b: int, /) -> int:
    """0 if these types are not multiplied with each other."""

class GemmArgs:
    m: int
    n: int
    k: int
    batch: int
    sparse: int
    alpha: float
    alpha_imag: float
    beta: float
    beta_imag: float
    a: int
    a_type: int
    lda: int
    stride_a: int
    trans_a: int
    b: int
    b_type: int
    ldb: int
    stride_b: int
    trans_b: int
    c: int
    ldc: int
    stride_c: int
    d: int
    d_type: int
    ldd: int
    stride_d: int
    bias: int
    bias_type: int
    bias_axis: int
    stride_bias: int
    workspace: int
    workspace_size: int
    def activate(self, activation: int, p0: float, p1: float, /) -> None: ...
    def with_packed(
        self, size: int, nonzeros: int, m: int, k: int, batch: int, type: int, largest: int, /
    ) -> GemmArgs: ...

class Definition:
    @staticmethod
    def parse(line: str, /) -> Definition: ...
    def add_output(self, name_and_type: str, expression: str, /) -> None: ...
    @property
    def inputs(self) -> dict[str, int]:
        """The kind of each that is declared."""
    @property
    def outputs(self) -> dict[str, int]:
        """The type of each, or 0. D is the first."""
    @property
    def expressions(self) -> str:
        """The line, without its name and its inputs."""

class FusedArgs:
    def __init__(
        self,
        plain: GemmArgs,
        epilogue: str,
        operands: Sequence[tuple[str, int, int, int, int, int, float]],
        /,
    ) -> None:
        """An operand has the fields of tsm_epilogue_operand."""
    @property
    def args(self) -> GemmArgs: ...

class Weights:
    def __init__(self, type: int, m: int, k: int, trans: int, ld: int, /) -> None: ...

class Sparse24Matrix:
    def __init__(self, type: int, rows: int, k: int, trans: int, ld: int, /) -> None: ...
    @property
    def bytes(self) -> int: ...

class Library:
    def __init__(
        self, path: str | PathLike[str], device: str, overlay: str | PathLike[str] | None, /
    ) -> None: ...
    @property
    def device(self) -> str: ...
    def preload(self) -> None: ...
    def copy(self, to: int, source: int, size: int, stream: int, /) -> None: ...
    def wait(self, stream: int, /) -> None: ...
    def supports(self, args: GemmArgs, /) -> bool: ...
    def workspace_size(self, args: GemmArgs, /) -> int: ...
    def epilogue_definition(self, name: str, /) -> str: ...
    def epilogue_rows(self, args: GemmArgs, name: str, /) -> int: ...
    def gemm(self, args: GemmArgs, stream: int, /) -> None: ...
    def gemm_at(
        self, args: GemmArgs, a: int, b: int, d: int, bias: int, workspace: int, size: int, stream: int, /
    ) -> None: ...
    def prune24(self, matrix: Sparse24Matrix, dense: int, pruned: int, stream: int, /) -> None: ...
    def compress24(
        self, matrix: Sparse24Matrix, dense: int, buffer: int, size: int, stream: int, /
    ) -> None: ...
    def inspect24(self, buffer: int, size: int, stream: int, /) -> list[int]: ...
    def decompress24(
        self, matrix: Sparse24Matrix, buffer: int, size: int, dense: int, stream: int, /
    ) -> None: ...
    def packed_size(self, weights: Weights, dense: int, stream: int, /) -> int: ...
    def pack(self, weights: Weights, dense: int, buffer: int, size: int, stream: int, /) -> list[int]: ...
    def inspect_packed(self, buffer: int, size: int, stream: int, /) -> list[int]: ...
    def unpack(self, weights: Weights, buffer: int, size: int, dense: int, stream: int, /) -> None: ...
    def convert(self, source: Matrix, to: Matrix, stream: int, /) -> None: ...

class Memory:
    @overload
    def __init__(self, host_size: int, /) -> None: ...
    @overload
    def __init__(self, library: Library, size: int, /) -> None: ...
    @property
    def address(self) -> int: ...
    def export(
        self,
        shape: Sequence[int],
        strides: Sequence[int],
        code: int,
        bits: int,
        device_type: int,
        device_id: int,
        /,
    ) -> Any: ...  # noqa: ANN401

def flag_as_copied(capsule: object, /) -> None: ...

class Imported:
    def __init__(self, exporter: object, writable: bool, /) -> None: ...
    @property
    def address(self) -> int: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def device(self) -> tuple[int, int]: ...
    @property
    def element(self) -> tuple[int, int]: ...

class Matrix:
    format: int
    type: int
    rows: int
    columns: int
    values: int
    nnz: int
    index_bits: int
    row_offsets: int
    column_indices: int
    row_stride: int
    column_stride: int

class CsrPlan:
    def __init__(self, library: Library, /) -> None: ...
    def analyse_spmv(self, stream: int, a: Matrix, /) -> None: ...
    def analyse_spmm(self, stream: int, a: Matrix, /) -> None: ...
    def spmv(self, stream: int, alpha: float, a: Matrix, x: int, beta: float, y: int, /) -> None: ...
    def spmm(self, stream: int, alpha: float, a: Matrix, x: Matrix, beta: float, y: Matrix, /) -> None: ...
    def spgemm_symbolic(self, stream: int, a: Matrix, b: Matrix, c: Matrix, /) -> None: ...
    def spgemm_numeric(self, stream: int, a: Matrix, b: Matrix, c: Matrix, /) -> None: ...
