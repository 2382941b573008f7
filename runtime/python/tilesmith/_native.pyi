from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias, overload

class Error(RuntimeError): ...
class BadEpilogue(Error): ...

# The name, that of its arrays, tsm_type, DLPack's code, the bits, and whether it is a 16-bit float.
_Quantization: TypeAlias = tuple[int, int, int, int, int, int, int, bool, bool, float]

CODES: dict[str, int]
SCALE_TYPES: dict[str, int]
ELEMENT_TYPES: list[tuple[str, str, int, int, int, bool]]

# The name, tsm_activation, the defaults of its parameters, and whether it reads E.
ACTIVATIONS: list[tuple[str, int, list[float | None], bool]]

def quantized_size(fields: _Quantization, /) -> int: ...
def usual_output(a: int, b: int, /) -> int:
    """0 if these types are not multiplied with each other."""

def factor_type(output: int, /) -> int:
    """Of an alpha or a beta on the device."""

def cache_folder() -> Path: ...
def check_library(bundle: Path, /) -> None:
    """Raises if any of its files is damaged."""

def begin_call() -> None:
    """The next kernel that this thread generates gets a notice."""

class Generator:
    def __init__(self, prefix: Path, python: str, /) -> None: ...
    @property
    def identity(self) -> str: ...

_Described: TypeAlias = tuple[int, int, list[tuple[int, int, int]]]

class ContractionArgs:
    workspace: int
    workspace_size: int
    def __init__(self, a: _Described, b: _Described, d: _Described, /) -> None: ...
    def set_epilogue(self, text: str, /) -> None: ...
    def add_operand(self, name: str, tensor: _Described | None, value: float, /) -> None: ...

class Level3Args:
    routine: int
    type: int
    c_type: int
    side: int
    triangle: int
    unit_diagonal: int
    trans_a: int
    trans_b: int
    m: int
    n: int
    k: int
    batch: int
    alpha: float
    alpha_imag: float
    beta: float
    beta_imag: float
    a: int
    lda: int
    stride_a: int
    b: int
    ldb: int
    stride_b: int
    c: int
    ldc: int
    stride_c: int
    workspace: int
    workspace_size: int

class MoeArgs:
    tokens: int
    top: int
    experts: int
    hidden: int
    inner: int
    type: int
    quantizes_tokens: int
    x: int
    ldx: int
    ldy: int
    id_bits: int
    weights_type: int
    workspace_size: int
    def __init__(self, gate_up: GemmArgs, down: GemmArgs, /) -> None: ...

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
    alpha_on_device: int
    beta_on_device: int
    alpha_vector: int
    alpha_vector_axis: int
    e: int
    e_type: int
    lde: int
    stride_e: int
    bias_gradient: int
    bias_gradient_of: int
    stride_bias_gradient: int
    scale_a: int
    scale_b: int
    scale_c: int
    scale_d: int
    amax: int
    math_type: int
    flags: int
    max_multiprocessors: int
    workspace: int
    workspace_size: int
    ends: int
    gather: int
    gather_n: int
    quantized_d: int
    quantized_d_size: int
    index_bits: int
    def copy(self) -> GemmArgs: ...
    def activate(self, activation: int, p0: float, p1: float, /) -> None: ...
    def set_packed(self, fields: tuple[int, ...], /) -> None: ...
    def quantize_a(self, fields: _Quantization, /) -> None: ...
    def quantize_b(self, fields: _Quantization, /) -> None: ...
    def pin(self, kernel: str, /) -> None: ...
    def set_epilogue(
        self, text: str, operands: Sequence[tuple[str, int, int, int, int, int, float]], /
    ) -> None:
        """An operand has the fields of tsm_epilogue_operand."""

class Route: ...

class Stored:
    def __init__(self, address: int, form: object, packed: tuple[int, ...] | None, /) -> None: ...

def know_arrays(
    kind: type,
    address: Callable[[Any], int],
    traits: Sequence[Callable[[Any], object]],
    allocator: Callable[[Any], Callable[[], Any]],
    /,
) -> None: ...
def know_exchange(kind: type, table: object, traits: list[Callable[[Any], object]], /) -> None: ...
def know_operands(kind: type, stored: Callable[[Any], Stored | None], /) -> None: ...
def know_values(kind: type, /) -> None: ...

class Plans:
    def run(self, call: tuple[object, ...], /) -> Any:  # noqa: ANN401
        """The result; or None, and then nothing has run."""
    def remember(self, call: tuple[object, ...], recording: object, result: object, /) -> None: ...
    def clear(self) -> None: ...
    def __len__(self) -> int: ...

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

class Weights:
    def __init__(
        self, type: int, batch: int, m: int, k: int, trans: int, ld: int, stride: int, /
    ) -> None: ...

class Sparse24Matrix:
    def __init__(
        self, type: int, batch: int, rows: int, k: int, trans: int, ld: int, stride: int, /
    ) -> None: ...
    @property
    def bytes(self) -> int: ...

class Library:
    def __init__(
        self, path: Path | None, device: str, overlay: Path | None, generator: Generator | None, /
    ) -> None: ...
    @property
    def device(self) -> str: ...
    @property
    def gpu(self) -> str: ...
    @property
    def target(self) -> str: ...
    def lay_over(self, overlay: Path, /) -> None: ...
    def problems(self) -> list[tuple[str, int, str]]:
        """Each has its line of a log, its count and its kernel."""
    def write_table_in_use(self, file: Path, /) -> bool: ...
    def preload(self) -> None: ...
    def copy(self, to: int, source: int, size: int, stream: int, /) -> None: ...
    def wait(self, stream: int, /) -> None: ...
    def supports(self, args: GemmArgs, /) -> bool: ...
    def workspace_size(self, args: GemmArgs, is_grouped: bool, /) -> int: ...
    def epilogue_definition(self, name: str, /) -> str: ...
    def epilogue_rows(self, args: GemmArgs, name: str, /) -> int: ...
    def gemm(self, args: GemmArgs, stream: int, /) -> Route: ...
    def grouped_gemm(self, groups: Sequence[GemmArgs], stream: int, /) -> None: ...
    def contraction_workspace_size(self, args: ContractionArgs, /) -> int: ...
    def contract(self, args: ContractionArgs, stream: int, /) -> None: ...
    def level3_workspace_size(self, args: Level3Args, /) -> int: ...
    def level3(self, args: Level3Args, stream: int, /) -> None: ...
    def moe_workspace_size(self, args: MoeArgs, /) -> int: ...
    def moe(self, args: MoeArgs, places: Sequence[int], stream: int, /) -> None: ...
    def prune24(self, matrix: Sparse24Matrix, dense: int, pruned: int, stream: int, /) -> None: ...
    def compress24(
        self, matrix: Sparse24Matrix, dense: int, buffer: int, size: int, stream: int, /
    ) -> None: ...
    def import24(
        self,
        matrix: Sparse24Matrix,
        values: int,
        metadata: int,
        layout: int,
        buffer: int,
        size: int,
        stream: int,
        /,
    ) -> None: ...
    def inspect24(self, buffer: int, size: int, stream: int, /) -> list[int]: ...
    def decompress24(
        self, matrix: Sparse24Matrix, buffer: int, size: int, dense: int, stream: int, /
    ) -> None: ...
    def packed_size(self, weights: Weights, dense: int, stream: int, /) -> int: ...
    def pack(self, weights: Weights, dense: int, buffer: int, size: int, stream: int, /) -> list[int]: ...
    def inspect_packed(self, buffer: int, size: int, stream: int, /) -> list[int]: ...
    def unpack(self, weights: Weights, buffer: int, size: int, dense: int, stream: int, /) -> None: ...
    def multiplies_codes(self, fields: _Quantization, /) -> bool: ...
    def quantize(
        self,
        fields: _Quantization,
        type: int,
        values: tuple[int, ...],
        buffer: int,
        size: int,
        stream: int,
        /,
    ) -> float: ...
    def import_codes(
        self,
        fields: _Quantization,
        parts: Sequence[tuple[int, ...]],
        g_idx: int,
        buffer: int,
        size: int,
        stream: int,
        /,
    ) -> None: ...
    def dequantize(
        self,
        fields: _Quantization,
        buffer: int,
        size: int,
        type: int,
        values: tuple[int, ...],
        stream: int,
        /,
    ) -> None: ...
    def seal_quantized(self, buffer: int, size: int, stream: int, /) -> None: ...
    def inspect_quantized(self, buffer: int, size: int, stream: int, /) -> _Quantization: ...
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
    row_indices: int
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
