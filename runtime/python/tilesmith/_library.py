"""The public face of a generated library."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import ParamSpec, TypeVar

from . import _csr, _native, _packed, _sparse24
from ._activations import Activation, activation_of
from ._csr import Analysed
from ._epilogue import Epilogue, Request
from ._frameworks import Array, framework_of
from ._fused import FusedGemm
from ._gemm import Gemm, Operand
from ._native import Error
from ._packed import Packed
from ._product import Scalars
from ._sparse24 import Sparse24

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

PREFIX = Path(__file__).parent
"""The folder that holds bin/, include/, lib/ and share/, for CMAKE_PREFIX_PATH."""


def _storage(operand: Operand) -> Array:
    return operand.buffer if isinstance(operand, Sparse24 | Packed) else operand


def _factor(value: Array, name: str) -> complex:
    if getattr(value, "requires_grad", False) and sys.modules["torch"].is_grad_enabled():
        raise Error(f"{name} requires a gradient, which a library's calls do not give: detach it")
    try:
        return complex(value)
    except (OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise Error(f"{name} is {value!r}, but alpha and beta must be numbers") from error


def _uncompiled(method: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """torch.compile must call it as it is, and not follow it into addresses and native structs."""
    hidden: list[Callable[_Arguments, _Result]] = []

    @functools.wraps(method)
    def call(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        if not hidden and "torch._dynamo" in sys.modules:
            hidden.append(sys.modules["torch"].compiler.disable(method))
        return (hidden[0] if hidden else method)(*arguments, **options)

    return call


class Library:
    """A generated library, open on one device. Threads may share it. `tilesmith.open` makes one."""

    def __init__(self, native: _native.Library) -> None:
        self._native = native

    @property
    def device(self) -> str:
        """Such as "cuda:0", "hip:1" or "emulator"."""
        return self._native.device

    def preload(self) -> None:
        """Checks and loads all kernels now, and not each on its first use."""
        self._native.preload()

    @_uncompiled
    def gemm(
        self,
        a: Operand,
        b: Operand,
        c: Array | None = None,
        alpha: complex = 1,
        beta: complex | None = None,
        bias: Array | None = None,
        activation: Activation = None,
        out: Array | None = None,
        out_dtype: object = None,
        *,
        tf32: bool | None = None,
        epilogue: Epilogue | None = None,
        inputs: Mapping[str, Array | float] | None = None,
    ) -> Array:
        """activation(alpha * (a @ b) + beta * c + bias), on the current stream of the arrays' framework.

        Or an `epilogue`, which is an expression of `inputs` and of acc = alpha * (a @ b). One with several
        outputs returns a dict, and `out` and `out_dtype` may then be dicts too."""
        for name, operand in (("a", a), ("b", b)):
            if _storage(operand) is None:
                raise Error(f"{name if operand is None else f'the buffer of {name}'} is None")
        if epilogue is not None:
            for name, given in (("c", c), ("beta", beta), ("bias", bias), ("activation", activation)):
                if given is not None:
                    raise Error(f"epilogue takes the place of {name}: write it into the expression")
        elif inputs is not None:
            raise Error("there are inputs, but no epilogue")
        if beta is None and c is not None:
            raise Error("there is a c, but no beta: pass beta=1 to add it, or beta=0 to leave it unread")
        factors = _factor(alpha, "alpha"), _factor(0 if beta is None else beta, "beta")
        scalars = Scalars(*factors, activation_of(activation), tf32)
        if epilogue is not None:
            request = Request(self._native, epilogue, inputs, out, out_dtype)
            with framework_of(self._native, a=_storage(a), b=_storage(b), **request.arrays()) as framework:
                return FusedGemm(Gemm(framework, a, b, scalars), request).run()
        with framework_of(self._native, a=_storage(a), b=_storage(b), c=c, bias=bias, out=out) as framework:
            return Gemm(framework, a, b, scalars).run(c, bias, out, out_dtype)

    @_uncompiled
    def prune24(self, w: Array) -> Array:
        """A copy that keeps the two largest of every four elements of a row; of float32, one of every two."""
        with framework_of(self._native, w=w) as framework:
            return _sparse24.prune(framework, w)

    @_uncompiled
    def compress24(self, w: Array) -> Sparse24:
        """Raises Error, with the first offending place, unless the rows are 2:4. It waits for the stream."""
        with framework_of(self._native, w=w) as framework:
            return _sparse24.compress(framework, w)

    @_uncompiled
    def decompress24(self, w: Sparse24) -> Array:
        """The dense matrix. It waits for the stream."""
        if not isinstance(w, Sparse24):
            raise Error("w does not come from compress24")
        with framework_of(self._native, w=w.buffer) as framework:
            return _sparse24.decompress(framework, w)

    @_uncompiled
    def pack(self, w: Array) -> Packed:
        """Float16 or bfloat16 weights without their zeros, wherever those lie. It waits for the stream."""
        with framework_of(self._native, w=w) as framework:
            return _packed.pack(framework, w)

    @_uncompiled
    def load_packed(self, buffer: Array) -> Packed:
        """The weights whose `buffer` this was. Raises Error if it is truncated, damaged or foreign."""
        with framework_of(self._native, buffer=buffer) as framework:
            return _packed.load(framework, buffer)

    @_uncompiled
    def unpack(self, w: Packed) -> Array:
        """The dense matrix. It waits for the stream."""
        if not isinstance(w, Packed):
            raise Error("w does not come from pack")
        with framework_of(self._native, w=w.buffer) as framework:
            return _packed.unpack(framework, w)

    @_uncompiled
    def spmv(
        self, csr: Array | Analysed, x: Array, y: Array | None = None, alpha: float = 1, beta: float = 0
    ) -> Array:
        """alpha * (csr @ x) + beta * y, in y if there is one. x is a vector or a matrix.

        It waits for the stream, unless `csr` comes from `analyse`."""
        if x is None:
            raise Error("x is None")
        factors = _factor(alpha, "alpha"), _factor(beta, "beta")
        if any(factor.imag for factor in factors):
            raise Error("alpha and beta must be real numbers")
        analysed = csr if isinstance(csr, Analysed) else None
        parts = _csr.parts_of(analysed._matrix if analysed else csr, "csr")
        with framework_of(self._native, csr=parts.values, x=x, y=y) as framework:
            return _csr.spmv(framework, parts, analysed, x, y, factors[0].real, factors[1].real)

    @_uncompiled
    def analyse(self, csr: Array) -> Analysed:
        """Checks the matrix and learns its pattern, for products with vectors. It waits for the stream."""
        parts = _csr.parts_of(csr, "csr")
        with framework_of(self._native, csr=parts.values) as framework:
            return Analysed(framework, csr, parts)

    @_uncompiled
    def spgemm(self, a: Array, b: Array) -> Array:
        """a @ b, as a CSR matrix of the same kind with sorted rows. It waits for the stream."""
        with framework_of(
            self._native, a=_csr.parts_of(a, "a").values, b=_csr.parts_of(b, "b").values
        ) as framework:
            return _csr.spgemm(framework, a, b)


def open(
    path: str | os.PathLike[str] | None = None,
    device: str = "auto",
    *,
    overlay: str | os.PathLike[str] | None = None,
) -> Library:
    """Opens a library's folder or bundle; by default, the one in this package.

    `device` is "auto" (the current GPU, and never the emulator), "cuda:N", "hip:N" or "emulator"."""
    for name, given in (("path", path), ("overlay", overlay)):
        if not isinstance(given, str | bytes | os.PathLike | None) or (given and "\0" in os.fsdecode(given)):
            raise Error(f"{name} is {given!r}, and not a path")
    path = PREFIX / "share/tilesmith/library.tsm" if path is None else path
    return Library(_native.Library(path, str(device), overlay))
