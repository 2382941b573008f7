"""Products whose rows the device shares out among experts."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from typing import NamedTuple

from ._call import Operand, storage_of
from ._epilogue import MATRIX, PER_M, PER_N, Request
from ._frameworks import Array, Framework
from ._names import renamed
from ._native import Error, GemmArgs, usual_output
from ._packed import Packed
from ._product import Product, Scalars
from ._quantized import Quantized, as_multiplied
from ._sparse24 import Sparse24
from ._token_results import add_buffer, as_tokens, require_quantizable
from ._views import STORED_AS, View, dtype_name, packed_strides, tsm_type

INDEX_BITS = {"int32": 32, "int64": 64}
FIELDS = {
    "gather with a quantised b": "rows with a quantised x",
    "a_type": "w",
    "b_type": "x",
    "bias_type": "bias",
    "d_type": "the result",
    "d overlaps a": "out overlaps w",
    "d overlaps b": "out overlaps x",
    "d overlaps": "out overlaps",
}


def _stored_view(framework: Framework, operand: Operand, name: str) -> View:
    if operand is None:
        raise Error(f"{name} is None")
    if isinstance(operand, Packed):
        raise Error(f"{name} is packed, but experts are dense, 2:4 or quantised")
    if not isinstance(operand, Quantized | Sparse24):
        return framework.view(operand, name)
    if operand.is_transposed:
        raise Error(f"{name} is transposed: pass it as it was compressed, with its inputs last")
    return operand._view(framework, name)


def experts_view(framework: Framework, w: Operand, name: str) -> View:
    view = _stored_view(framework, w, name)
    if view.is_sparse and len(view.shape) == 2:
        view = view.broadcast((1, *view.shape), name)
    if len(view.shape) != 3:
        raise Error(f"{name} has the shape {view.shape}, and not [experts, outputs, inputs]")
    is_usable = view.is_sparse or (view.is_matrix() and view.strides[0] >= 0)
    return view if is_usable else framework.packed_view(w, name)


def tokens_view(framework: Framework, x: Operand, name: str) -> View:
    view = _stored_view(framework, x, name)
    if len(view.shape) != 2:
        raise Error(f"{name} has the shape {view.shape}, and not [rows, inputs]")
    return view if view.is_sparse or view.row_pitch() else framework.packed_view(x, name)


def index_view(framework: Framework, indices: Array, name: str, axes: int) -> View:
    if indices is None:
        raise Error(f"{name} is None")
    view = framework.packed_view(indices, name)
    if view.dtype not in INDEX_BITS or len(view.shape) != axes:
        raise Error(f"{name} is {view.dtype} of the shape {view.shape}, and not {axes}-D int32 or int64")
    return view


def require_16_bits(x: View, w: View, name: str) -> None:
    if w.quantization and x.dtype not in ("float16", "bfloat16"):
        raise Error(f"x is {x.dtype}, but {name} is quantised, and so meets float16 or bfloat16")


def arguments(x: View, w: View, dtype: str, kernel: str | None = None) -> GemmArgs:
    """Of x @ w[e].T, without the result's place and the routing."""
    shape = (x.shape[0], w.shape[1])
    args = Product(x, w.transposed(), View(None, 0, shape, packed_strides(shape), dtype)).arguments(
        Scalars(kernel=kernel)
    )
    args.a, args.b, args.batch, args.stride_a = w.address, x.address, w.shape[0], w.strides[0]
    return args


def by_expert(framework: Framework, array: Array, name: str, shape: tuple[int, int, int]) -> View:
    """As [experts, rows, width], with strides of 0 where it is the same."""
    view = framework.packed_view(array, name)
    if len(view.shape) == 2:
        if view.shape[0] not in (1, shape[0]):
            hint = "; a matrix needs the shape [1, rows, outputs]" if view.shape[0] == shape[1] else ""
            raise Error(
                f"{name} has a vector for each of {view.shape[0]} experts, but w has {shape[0]}{hint}"
            )
        view = view.with_axis(1)
    return view.broadcast(shape, name)


def add_bias(framework: Framework, args: GemmArgs, bias: Array, name: str) -> View:
    view = by_expert(framework, bias, name, (args.batch, 1, args.m))
    if args.m > 1 and view.strides[2] != 1:
        raise Error(f"{name} must have a value for each output")
    args.bias, args.bias_type, args.stride_bias = view.address, tsm_type(view.dtype), view.strides[0]
    return view


class Fused:
    """An epilogue's operands. An input of two axes has a row for each expert."""

    def __init__(self, framework: Framework, request: Request, args: GemmArgs) -> None:
        self.framework, self.request, self.args = framework, request, args
        self.views: dict[str, View] = {}
        self.kinds = dict.fromkeys(request.inputs, 0)
        for name, given in request.inputs.items():
            if given.array is not None:
                view = self.views[name] = framework.view(given.array, given.label)
                width, rows = (1, *view.shape)[-1], view.shape[1] if len(view.shape) == 3 else 1
                self.kinds[name] = PER_M * (width != 1) + PER_N * (rows != 1)

    def widths(self, dtypes: Mapping[str, str]) -> dict[str, int]:
        """Of each input and output: all of the product's, or under a gate perhaps half."""
        types = {name: view.dtype for name, view in self.views.items()} | dict(dtypes)
        halved = self.request.halved(self.kinds, types)
        if halved and self.args.m % 2:
            raise Error(f"the epilogue is gated, but w has an odd number of rows, {self.args.m}")
        return {name: self.args.m // (2 if name in halved else 1) for name in [*self.kinds, *dtypes]}

    def describe(self, widths: Mapping[str, int], outputs: Mapping[str, View]) -> None:
        fields = []
        for name, given in self.request.inputs.items():
            if name not in self.views:
                fields.append((name, 0, 0, 0, 0, 0, given.value))
                continue
            shape = (self.args.batch, self.args.n, widths[name])
            view = self.views[name] = by_expert(self.framework, given.array, given.label, shape)
            place = view.address, max(widths[name], 1), view.strides[0]
            fields.append((name, self.kinds[name], tsm_type(view.dtype), *place, 0.0))
        fields += [
            (name, MATRIX, tsm_type(view.dtype), view.address, view.row_pitch() or 0, 0, 0.0)
            for name, view in outputs.items()
            if name != "D"
        ]
        self.args.set_epilogue(self.request.text, fields)


class RoutedCall(NamedTuple):
    x: Operand
    w: Operand
    ends: Array
    rows: Array
    bias: Array
    out: Array
    out_dtype: object
    kernel: str | None
    request: Request | None
    quantize_out: bool

    def arrays(self) -> dict[str, Array]:
        own = {"x": storage_of(self.x), "w": storage_of(self.w), "ends": self.ends, "rows": self.rows}
        return own | {"bias": self.bias} | (self.request.arrays() if self.request else {"out": self.out})

    def outputs(self) -> dict[str, tuple[str, Array, object]]:
        """Each one's label, and its array and type as far as they are given."""
        return dict(self.request.outputs) if self.request else {"D": ("out", self.out, self.out_dtype)}


def _route(framework: Framework, call: RoutedCall, args: GemmArgs) -> list[View]:
    ends = index_view(framework, call.ends, "ends", 1)
    if ends.shape[0] != args.batch:
        raise Error(f"w has {args.batch} experts, but ends {ends.shape[0]}")
    # An empty array may have no address, and the product would then not count as routed.
    args.ends, args.index_bits = ends.address or 8, INDEX_BITS[ends.dtype]
    if call.rows is None:
        return [ends]
    rows = index_view(framework, call.rows, "rows", 1)
    if rows.dtype != ends.dtype:
        raise Error(f"ends is {ends.dtype}, but rows {rows.dtype}")
    args.gather, args.gather_n, args.n = rows.address, args.n, rows.shape[0]
    return [ends, rows]


def _usual_output(x: View, w: View) -> str:
    if x.quantization:
        return x.dtype
    if w.quantization:
        return x.dtype if not x.dtype.startswith("float8") else "bfloat16"
    if not (output := usual_output(tsm_type(w.dtype), tsm_type(x.dtype))):
        raise Error(f"x is {x.dtype}, but w {w.dtype}: convert one of them")
    return STORED_AS[output]


def grouped_gemm(framework: Framework, call: RoutedCall) -> Array:
    x, w = tokens_view(framework, call.x, "x"), experts_view(framework, call.w, "w")
    if x.shape[1] != w.shape[2]:
        raise Error(f"x has the shape {x.shape}, and w {w.shape}: they cannot be multiplied")
    if x.is_sparse and not (x.quantization and w.quantization):
        raise Error("x must be dense, unless both it and w are quantised")
    if not x.quantization and not x.dtype.startswith("float8"):
        require_16_bits(x, w, "w")
    if call.request and call.bias is not None:
        raise Error("epilogue takes the place of bias: write it into the expression")
    if call.quantize_out and call.outputs()["D"][1] is not None:
        raise Error("quantize_out takes no out")
    usual = _usual_output(x, w)
    if w.quantization:
        x, w = as_multiplied(framework.library, x, w, None)

    with ExitStack() as writes:
        given: dict[str, View] = {}
        dtypes: dict[str, str] = {}
        for name, (label, array, dtype) in sorted(call.outputs().items(), key=lambda each: each[0] != "D"):
            if view := writes.enter_context(framework.writing(array, label)):
                given[name] = view
            dtypes[name] = dtype_name(dtype) if dtype else view.dtype if view else dtypes.get("D", usual)
        args = arguments(x, w, dtypes["D"], call.kernel)
        kept = _route(framework, call, args)  # copies must outlive the launch
        if call.bias is not None:
            kept.append(add_bias(framework, args, call.bias, "bias"))
        fused = Fused(framework, call.request, args) if call.request else None
        widths = fused.widths(dtypes) if fused else {"D": args.m}

        written = {}
        for name, (label, _, _) in call.outputs().items():
            shape = (args.n, widths[name])
            view = given.get(name) or framework.view(framework.empty(shape, dtypes[name]), "the result")
            if (view.shape, view.dtype) != (shape, dtypes[name]) or not view.row_pitch():
                raise Error(f"{label} must be row-major {dtypes[name]} of the shape {shape}")
            written[name] = view
        args.d, args.ldd = written["D"].address, written["D"].row_pitch() or 0
        if fused:
            fused.describe(widths, written)
        if call.quantize_out:
            require_quantizable(written["D"].shape, dtypes["D"])
            buffer = add_buffer(framework, args, written["D"].shape)
        try:
            if size := framework.library.workspace_size(args, False):
                kept.append(framework.scratch(size))
                args.workspace, args.workspace_size = kept[-1].address, size
            framework.library.gemm(args, framework.stream)
        except Error as error:
            raise renamed(error, FIELDS) from None

    results = {
        name: framework.result(written[name].array) if array is None else array
        for name, (_, array, _) in call.outputs().items()
    }
    if call.quantize_out:
        results["D"] = as_tokens(framework.library, buffer, results["D"])
    return results if call.request and call.request.returns_dict else results["D"]
