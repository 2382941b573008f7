"""A library's methods for level-3 BLAS."""

from __future__ import annotations

from . import _level3, _native
from ._frameworks import Array, framework_of
from ._level3 import RoutineCall
from ._uncompiled import uncompiled


class Routines:
    """Leading axes are batches, which broadcast. `beta` is 1 if there is a `c`.

    Where the result is a triangle, the other one is that of `c`, or else that of `out`, or else 0.
    Elsewhere, only the triangle of `a` that `lower` names is read, and `b` may be a vector."""

    _native: _native.Library

    @uncompiled
    def _routine(self, call: RoutineCall) -> Array:
        with framework_of(self._native, **call.arrays()) as framework:
            return _level3.run(framework, call)

    def gemmt(
        self,
        a: Array,
        b: Array,
        c: Array = None,
        *,
        lower: bool = True,
        alpha: complex = 1,
        beta: complex | None = None,
        out: Array = None,
        out_dtype: object = None,
    ) -> Array:
        """One triangle of alpha * a @ b + beta * c."""
        return self._routine(RoutineCall("gemmt", a, b, c, out, lower, alpha, beta, out_dtype=out_dtype))

    def syrk(
        self,
        a: Array,
        c: Array = None,
        *,
        lower: bool = True,
        alpha: complex = 1,
        beta: complex | None = None,
        out: Array = None,
        out_dtype: object = None,
    ) -> Array:
        """One triangle of alpha * a @ a.T + beta * c."""
        return self._routine(RoutineCall("syrk", a, None, c, out, lower, alpha, beta, out_dtype=out_dtype))

    def herk(
        self,
        a: Array,
        c: Array = None,
        *,
        lower: bool = True,
        alpha: complex = 1,
        beta: complex | None = None,
        out: Array = None,
    ) -> Array:
        """One triangle of alpha * a @ a.H + beta * c, with a real alpha and beta."""
        return self._routine(RoutineCall("herk", a, None, c, out, lower, alpha, beta))

    def syr2k(
        self,
        a: Array,
        b: Array,
        c: Array = None,
        *,
        lower: bool = True,
        alpha: complex = 1,
        beta: complex | None = None,
        out: Array = None,
    ) -> Array:
        """One triangle of alpha * (a @ b.T + b @ a.T) + beta * c."""
        return self._routine(RoutineCall("syr2k", a, b, c, out, lower, alpha, beta))

    def her2k(
        self,
        a: Array,
        b: Array,
        c: Array = None,
        *,
        lower: bool = True,
        alpha: complex = 1,
        beta: complex | None = None,
        out: Array = None,
    ) -> Array:
        """One triangle of alpha * a @ b.H + conj(alpha) * b @ a.H + beta * c, with a real beta."""
        return self._routine(RoutineCall("her2k", a, b, c, out, lower, alpha, beta))

    def symm(
        self,
        a: Array,
        b: Array,
        c: Array = None,
        *,
        lower: bool = True,
        side: str = "left",
        alpha: complex = 1,
        beta: complex | None = None,
        out: Array = None,
    ) -> Array:
        """alpha * a @ b + beta * c with a symmetric a; or on the right, with b @ a."""
        return self._routine(RoutineCall("symm", a, b, c, out, lower, alpha, beta, side))

    def hemm(
        self,
        a: Array,
        b: Array,
        c: Array = None,
        *,
        lower: bool = True,
        side: str = "left",
        alpha: complex = 1,
        beta: complex | None = None,
        out: Array = None,
    ) -> Array:
        """As symm, with a Hermitian a."""
        return self._routine(RoutineCall("hemm", a, b, c, out, lower, alpha, beta, side))

    def trmm(
        self,
        a: Array,
        b: Array,
        *,
        lower: bool = True,
        unit: bool = False,
        side: str = "left",
        alpha: complex = 1,
        out: Array = None,
    ) -> Array:
        """alpha * a @ b with a triangular a; or on the right, b @ a. `out` may be b."""
        return self._routine(RoutineCall("trmm", a, b, None, out, lower, alpha, 0, side, unit))

    def trsm(
        self,
        a: Array,
        b: Array,
        *,
        lower: bool = True,
        unit: bool = False,
        side: str = "left",
        alpha: complex = 1,
        out: Array = None,
    ) -> Array:
        """The x of a @ x = alpha * b with a triangular a; or on the right, of x @ a. `out` may be b."""
        return self._routine(RoutineCall("trsm", a, b, None, out, lower, alpha, 0, side, unit))
