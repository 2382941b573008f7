"""The public face of a generated library."""

from __future__ import annotations

import itertools
import os
import sys
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from . import (
    _conversion,
    _csr,
    _einsum,
    _moe,
    _native,
    _packed,
    _program,
    _quantizing,
    _routed,
    _sparse24,
    _tuning,
)
from ._activations import Activation
from ._call import Call, Operand
from ._csr import Analysed
from ._epilogue import Epilogue, Request
from ._extras import factor
from ._frameworks import Array, framework_of
from ._launch import launch
from ._native import Error
from ._packed import Packed
from ._quantized import Quantized
from ._quantizing import Block
from ._routines import Routines
from ._sparse24 import Sparse24
from ._token_results import as_tokens
from ._tuning import Problem
from ._uncompiled import uncompiled

_Path: TypeAlias = str | os.PathLike[str]

# An operator can take a library only by a number.
_numbers = itertools.count()
_libraries: weakref.WeakValueDictionary[str, Library] = weakref.WeakValueDictionary()


def library_with(key: str) -> Library:
    """A key is text, since torch.compile would make a symbol of a number."""
    if (library := _libraries.get(key)) is None:
        raise Error("the library of this graph is closed, or was another process's")
    return library


def _path(given: object, name: str) -> Path:
    if not isinstance(given, str | bytes | os.PathLike) or "\0" in os.fsdecode(given):
        raise Error(f"{name} is {given!r}, and not a path")
    if not os.fsdecode(given):
        raise Error(f"{name} is empty")
    return Path(os.fsdecode(given))


class Library(Routines):
    """A generated library, open on one device. Threads may share it. `tilesmith.open` makes one."""

    def __init__(self, native: _native.Library) -> None:
        self._native, self._plans, self._key = native, _native.Plans(), str(next(_numbers))
        self._token_device: object = None  # PyTorch's, once it has had tokens quantised
        _libraries[self._key] = self

    @property
    def device(self) -> str:
        """Such as "cuda:0", "hip:1" or "emulator"."""
        return self._native.device

    def preload(self) -> None:
        """Checks and loads its kernels now, and not each on its first use. It generates none."""
        self._native.preload()

    def gemm(
        self,
        a: Operand,
        b: Operand,
        c: Array | None = None,
        alpha: complex | Array = 1,
        beta: complex | Array | None = None,
        bias: Array | None = None,
        activation: Activation = None,
        out: Array | None = None,
        out_dtype: object = None,
        *,
        tf32: bool | None = None,
        epilogue: Epilogue | None = None,
        inputs: Mapping[str, Array | float] | None = None,
        scale_a: Array | float | None = None,
        scale_b: Array | float | None = None,
        scale_c: Array | float | None = None,
        scale_d: Array | float | None = None,
        amax: Array | None = None,
        pre_activation: Array | None = None,
        bias_gradient: Array | None = None,
        bias_gradient_of: str | None = None,
        math_type: object = None,
        fast_accumulation: bool | None = None,
        max_multiprocessors: int | None = None,
        kernel: str | None = None,
        constant: str | None = None,
        quantize_out: bool = False,
    ) -> Array:
        """activation(alpha * (a @ b) + beta * c + bias), on the current stream of the arrays' framework.

        Or an `epilogue`, which is an expression of `inputs` and of acc = alpha * (a @ b). One with several
        outputs returns a dict, and `out` and `out_dtype` may then be dicts too. If a or b is a list, the
        products run as a group, and give a list. The manual's page on Python has the rest."""
        # A Call, whose construction would take a good part of a repeat's time.
        fields = (
            alpha, beta, a, b, c, bias, activation, out, out_dtype, tf32, epilogue, inputs,
            scale_a, scale_b, scale_c, scale_d, amax, pre_activation, bias_gradient, bias_gradient_of,
            math_type, fast_accumulation, max_multiprocessors, kernel, constant,
            True if quantize_out else None,
        )  # fmt: skip
        if quantize_out:
            Call(*fields).check_quantize_out()
        if (torch := sys.modules.get("torch")) is not None and torch.compiler.is_compiling():
            from . import _compiled

            result = _compiled.gemm(self, Call(*fields[:-1]))
            return self._as_tokens(result) if quantize_out else result
        if torch is not None and torch._C._is_torch_function_mode_enabled():
            from ._tensors import run_past_modes

            result = run_past_modes(self._plans, fields)
        else:
            result = self._plans.run(fields)
        result = self._launch(Call(*fields)) if result is None else result
        return self._as_tokens(*result) if quantize_out else result

    def _as_tokens(self, result: Array, buffer: Array = None) -> Array:
        if isinstance(result, dict):
            return {**result, "D": self._as_tokens(result["D"], buffer)}
        return self.quantize(result, "e4m3") if buffer is None else as_tokens(self._native, buffer, result)

    @uncompiled
    def _launch(self, call: Call) -> Array:
        result, recording = launch(self._native, call)
        if recording:
            self._plans.remember(call, recording, result)
        return result

    @uncompiled
    def einsum(
        self,
        subscripts: str,
        a: Array,
        b: Array,
        *,
        epilogue: Epilogue | None = None,
        inputs: Mapping[str, Array | float] | None = None,
        out: Array = None,
        out_dtype: object = None,
        tf32: bool = False,
    ) -> Array:
        """As numpy.einsum, for two operands. The result is row-major, unless `out` is given.

        `epilogue` is as in `gemm`, and its `inputs` broadcast against the result.
        """
        return _einsum.einsum(self._native, subscripts, a, b, epilogue, inputs, out, out_dtype, tf32)

    @uncompiled
    def grouped_gemm(
        self,
        x: Operand,
        w: Operand,
        ends: Array,
        *,
        rows: Array | None = None,
        bias: Array | None = None,
        epilogue: Epilogue | None = None,
        inputs: Mapping[str, Array | float] | None = None,
        out: Array | None = None,
        out_dtype: object = None,
        kernel: str | None = None,
        quantize_out: bool = False,
    ) -> Array:
        """x[ends[e - 1]:ends[e]] @ w[e].T for each expert e, as the same rows of one result.

        With `rows`, x[rows] takes the place of x. It never waits to read `ends`."""
        if epilogue is None and inputs is not None:
            raise Error("there are inputs, but no epilogue")
        request = None if epilogue is None else Request(self._native, epilogue, inputs, out, out_dtype)
        call = _routed.RoutedCall(x, w, ends, rows, bias, out, out_dtype, kernel, request, bool(quantize_out))
        with framework_of(self._native, **call.arrays()) as framework:
            return _routed.grouped_gemm(framework, call)

    @uncompiled
    def moe(
        self,
        x: Array,
        gate_up: Operand,
        down: Operand,
        ids: Array,
        weights: Array,
        *,
        epilogue: Epilogue | None = None,
        inputs: Mapping[str, Array | float] | None = None,
        down_bias: Array | None = None,
        quantize_tokens: bool | None = None,
    ) -> Array:
        """Each token through the experts that `ids` names, summed by `weights`. It never waits for the ids.

        An expert is down[e] @ epilogue(gate_up[e] @ token), and the usual epilogue is SwiGLU."""
        request = Request(self._native, _moe.SWIGLU if epilogue is None else epilogue, inputs, None, None)
        layer = _moe.Layer(gate_up, down, request, down_bias, quantize_tokens)
        with framework_of(self._native, x=x, ids=ids, weights=weights, **layer.arrays()) as framework:
            return _moe.moe(framework, layer, x, ids, weights)[0]

    def problems(self) -> list[Problem]:
        """The products that it has run, the most frequent first, each with its kernel."""
        return _tuning.problems_of(self._native)

    def tune(self, budget: float = 60, folder: _Path | None = None) -> Path:
        """Searches for so many seconds for the best kernels of its `problems`, and takes them from now on.

        It returns the folder of the results. By default that is in the cache, where `open()` finds them."""
        return _tuning.tune(
            self._native, budget, None if folder is None else _path(folder, "folder").absolute()
        )

    def save(self, bundle: _Path) -> None:
        """Writes the kernels in use as one file, for `open` or `tsm_open`. It needs no compiler."""
        _tuning.save(self._native, _path(bundle, "bundle"))

    @uncompiled
    def prune24(self, w: Array) -> Array:
        """A copy that keeps the two largest of every four elements of a row; of float32, one of every two."""
        with framework_of(self._native, w=w) as framework:
            return _sparse24.prune(framework, w)

    @uncompiled
    def compress24(self, w: Array) -> Sparse24:
        """Raises Error, with the first offending place, unless the rows are 2:4. It waits for the stream."""
        with framework_of(self._native, w=w) as framework:
            return _sparse24.compress(framework, w)

    @uncompiled
    def import24(self, values: Array, metadata: Array, metadata_layout: int = 0) -> Sparse24:
        """From Tensile's form: the kept half of each row, and their places. It waits for the stream."""
        if metadata is None:
            raise Error("metadata is None")
        with framework_of(self._native, values=values, metadata=metadata) as framework:
            return _sparse24.import_tensile(framework, values, metadata, metadata_layout)

    @uncompiled
    def decompress24(self, w: Sparse24) -> Array:
        """The dense matrix. It waits for the stream."""
        if not isinstance(w, Sparse24):
            raise Error("w does not come from compress24")
        with framework_of(self._native, w=w.buffer) as framework:
            return _sparse24.decompress(framework, w)

    @uncompiled
    def pack(self, w: Array) -> Packed:
        """Float16 or bfloat16 weights without their zeros, wherever those lie. It waits for the stream."""
        with framework_of(self._native, w=w) as framework:
            return _packed.pack(framework, w)

    @uncompiled
    def load_packed(self, buffer: Array) -> Packed:
        """The weights whose `buffer` this was. Raises Error if it is truncated, damaged or foreign."""
        with framework_of(self._native, buffer=buffer) as framework:
            return _packed.load(framework, buffer)

    @uncompiled
    def unpack(self, w: Packed) -> Array:
        """The dense matrix. It waits for the stream."""
        if not isinstance(w, Packed):
            raise Error("w does not come from pack")
        with framework_of(self._native, w=w.buffer) as framework:
            return _packed.unpack(framework, w)

    def quantize(self, w: Array, format: str, block: Block = None, *, zeros: bool = False) -> Quantized:
        """To the nearest codes, with a scale for each `block`, and a zero point too if `zeros`.

        It waits for the stream, except for "e4m3" in blocks of (1, 128), which is for tokens."""
        is_usual = block is None or (type(block) is tuple and block == (1, 128))
        is_tokens = is_usual and isinstance(format, str) and format == "e4m3" and zeros is False
        torch = sys.modules.get("torch")
        if is_tokens and torch is not None and torch.compiler.is_compiling():
            from ._token_tensors import quantize_in_graph

            if made := quantize_in_graph(self._key, w):
                return made
        return self._quantize(w, format, block, zeros, is_tokens)

    @uncompiled
    def _quantize(self, w: Array, format: str, block: Block, zeros: bool, is_tokens: bool) -> Quantized:
        if is_tokens and self._token_device:
            from ._token_tensors import quantize_again

            if made := quantize_again(self._native, w, self._token_device):
                return made
        with framework_of(self._native, w=w) as framework:
            made = _quantizing.quantize(framework, w, format, block, zeros)
        if made._seal and type(made._buffer).__module__ == "torch":
            self._token_device = made._buffer.device
        return made

    @uncompiled
    def from_codes(
        self,
        codes: Array,
        scales: Array,
        format: str,
        block: Block = None,
        *,
        zeros: Array | None = None,
        g_idx: Array | None = None,
        global_scale: Array | float | None = None,
    ) -> Quantized:
        """(code - zero) * scale * global_scale, from one uint8 for each value. It waits for the stream."""
        if codes is None or scales is None:
            raise Error(f"{'codes' if codes is None else 'scales'} is None")
        with framework_of(self._native, codes=codes, scales=scales, zeros=zeros, g_idx=g_idx) as framework:
            return _quantizing.from_codes(framework, codes, scales, format, block, zeros, g_idx, global_scale)

    @uncompiled
    def load_quantized(self, buffer: Array) -> Quantized:
        """The matrix whose `buffer` this was. Raises Error if it is truncated, damaged or foreign."""
        with framework_of(self._native, buffer=buffer) as framework:
            return _quantizing.load(framework, buffer)

    @uncompiled
    def dequantize(self, q: Quantized, dtype: object = None) -> Array:
        """The values, rounded to `dtype` or to `q.dtype`."""
        if not isinstance(q, Quantized):
            raise Error("q does not come from quantize or from_codes")
        with framework_of(self._native, q=q._buffer) as framework:
            return _quantizing.dequantize(framework, q, dtype)

    @uncompiled
    def spmv(
        self, csr: Array | Analysed, x: Array, y: Array | None = None, alpha: float = 1, beta: float = 0
    ) -> Array:
        """alpha * (csr @ x) + beta * y, in y if there is one. x is a vector or a matrix.

        It waits for the stream, unless `csr` comes from `analyse`."""
        if x is None:
            raise Error("x is None")
        factors = factor(alpha, "alpha"), factor(beta, "beta")
        if any(each.imag for each in factors):
            raise Error("alpha and beta must be real numbers")
        analysed = csr if isinstance(csr, Analysed) else None
        parts = _csr.parts_of(analysed._matrix if analysed else csr, "csr")
        with framework_of(self._native, csr=parts.values, x=x, y=y) as framework:
            return _csr.spmv(framework, parts, analysed, x, y, factors[0].real, factors[1].real)

    @uncompiled
    def convert(self, matrix: Array, to: str) -> Array:
        """As "csr", "coo" or "dense", sorted and with duplicates added up. It waits for the stream."""
        kind, arrays = _conversion.arrays_of(matrix)
        with framework_of(self._native, matrix=arrays[-1]) as framework:
            return _conversion.convert(framework, matrix, kind, arrays, to)

    @uncompiled
    def analyse(self, csr: Array) -> Analysed:
        """Checks the matrix and learns its pattern, for products with vectors. It waits for the stream."""
        parts = _csr.parts_of(csr, "csr")
        with framework_of(self._native, csr=parts.values) as framework:
            return Analysed(framework, csr, parts)

    @uncompiled
    def spgemm(self, a: Array, b: Array) -> Array:
        """a @ b, as a CSR matrix of the same kind with sorted rows. It waits for the stream."""
        with framework_of(
            self._native, a=_csr.parts_of(a, "a").values, b=_csr.parts_of(b, "b").values
        ) as framework:
            return _csr.spgemm(framework, a, b)


def open(
    path: _Path | None = None,
    device: str = "auto",
    *,
    overlay: _Path | None = None,
    generate: bool | None = None,
) -> Library:
    """Opens a library's folder or bundle, which stays as it is unless `generate` is True. Without a path,
    each kernel is generated when a call first needs it.

    `device` is "auto" (the current GPU, and never the emulator), "cuda:N", "hip:N" or "emulator"."""
    own = None if path is None else _path(path, "path")
    overlay = (os.environ.get("TILESMITH_OVERLAY") or None) if overlay is None else overlay
    over = None if overlay is None else _path(overlay, "overlay")
    if own is None and (shipped := _program.PREFIX / "share/tilesmith/library.tsm").exists():
        own = shipped
    generates = path is None if generate is None else generate
    if own is None and not generates:
        raise Error("generate is False, but there is no library to open: pass its path")
    native = _native.Library(own, str(device), over, _program.generator() if generates else None)
    if path is None and overlay is None and generates:
        _tuning.use_earlier_tuning(native)
    return Library(native)
