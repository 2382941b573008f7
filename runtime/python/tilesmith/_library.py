"""The public face of a generated library."""

from __future__ import annotations

import os
from numbers import Real
from pathlib import Path

from . import _csr, _native, _packed, _sparse24
from ._csr import Analysed
from ._frameworks import Array, framework_of
from ._gemm import Activation, Gemm, Operand, activation_of
from ._native import Error
from ._packed import Packed
from ._product import Scalars
from ._sparse24 import Sparse24

PREFIX = Path(__file__).parent
"""The folder that holds bin/, include/, lib/ and share/, for CMAKE_PREFIX_PATH."""


def _storage(operand: Operand) -> Array:
    return operand.buffer if isinstance(operand, Sparse24 | Packed) else operand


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

    def gemm(
        self,
        a: Operand,
        b: Operand,
        c: Array | None = None,
        alpha: complex = 1,
        beta: complex = 0,
        bias: Array | None = None,
        activation: Activation = None,
        out: Array | None = None,
        out_dtype: object = None,
        *,
        tf32: bool = False,
    ) -> Array:
        """activation(alpha * (a @ b) + beta * c + bias), on the current stream of the arrays' framework."""
        if a is None or b is None:
            raise Error(f"{'a' if a is None else 'b'} is None")
        try:
            scalars = Scalars(complex(alpha), complex(beta), activation_of(activation), tf32)
        except (TypeError, ValueError) as error:
            raise Error(f"alpha and beta must be numbers, and activation a name: {error}") from error
        with framework_of(self._native, a=_storage(a), b=_storage(b), c=c, bias=bias, out=out) as framework:
            return Gemm(framework, a, b, scalars).run(c, bias, out, out_dtype)

    def prune24(self, w: Array) -> Array:
        """A copy that keeps the two largest of every four elements of a row; of float32, one of every two."""
        with framework_of(self._native, w=w) as framework:
            return _sparse24.prune(framework, w)

    def compress24(self, w: Array) -> Sparse24:
        """Raises Error, with the first offending place, unless the rows are 2:4. It waits for the stream."""
        with framework_of(self._native, w=w) as framework:
            return _sparse24.compress(framework, w)

    def decompress24(self, w: Sparse24) -> Array:
        """The dense matrix. It waits for the stream."""
        if not isinstance(w, Sparse24):
            raise Error("w does not come from compress24")
        with framework_of(self._native, w=w.buffer) as framework:
            return _sparse24.decompress(framework, w)

    def pack(self, w: Array) -> Packed:
        """Float16 or bfloat16 weights without their zeros, wherever those lie. It waits for the stream."""
        with framework_of(self._native, w=w) as framework:
            return _packed.pack(framework, w)

    def load_packed(self, buffer: Array) -> Packed:
        """The weights whose `buffer` this was. Raises Error if it is truncated, damaged or foreign."""
        with framework_of(self._native, buffer=buffer) as framework:
            return _packed.load(framework, buffer)

    def unpack(self, w: Packed) -> Array:
        """The dense matrix. It waits for the stream."""
        if not isinstance(w, Packed):
            raise Error("w does not come from pack")
        with framework_of(self._native, w=w.buffer) as framework:
            return _packed.unpack(framework, w)

    def spmv(
        self, csr: Array | Analysed, x: Array, y: Array | None = None, alpha: float = 1, beta: float = 0
    ) -> Array:
        """alpha * (csr @ x) + beta * y, in y if there is one. x is a vector or a matrix.

        It waits for the stream, unless `csr` comes from `analyse`."""
        if not all(isinstance(scalar, Real) for scalar in (alpha, beta)):
            raise Error("alpha and beta must be real numbers")
        parts, plan = (
            (csr._csr, csr._plan) if isinstance(csr, Analysed) else (_csr.parts_of(csr, "csr"), None)
        )
        with framework_of(self._native, csr=parts.values, x=x, y=y) as framework:
            return _csr.spmv(framework, parts, plan, x, y, float(alpha), float(beta))

    def analyse(self, csr: Array) -> Analysed:
        """Checks the matrix and learns its pattern, for products with vectors. It waits for the stream."""
        parts = _csr.parts_of(csr, "csr")
        with framework_of(self._native, csr=parts.values) as framework:
            return _csr.analyse(framework, parts)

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
    path = os.fspath(PREFIX / "share/tilesmith/library.tsm" if path is None else path)
    return Library(_native.Library(path, device, None if overlay is None else os.fspath(overlay)))
