"""Programs that call BLAS. test_blas.py runs them with tileblas preloaded."""

import ctypes
import itertools
import os
import unittest
from ctypes import byref, c_int, c_void_p
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

blas = ctypes.CDLL(None)
random = np.random.default_rng(25)


def integers(rows, columns, dtype="c16"):
    """Column-major, with a gap after each column."""
    parts = random.integers(-3, 4, (2, columns, rows + 1))
    return (parts[0] + 1j * parts[1] if dtype == "c16" else parts[0]).astype(dtype).T[:rows]


def call(name, *arguments):
    """Arrays bring their leading dimensions, and scalars are pairs of doubles."""
    passed = []
    for each in arguments:
        if hasattr(each, "data_ptr"):
            passed += [c_void_p(each.data_ptr()), byref(c_int(each.stride(1)))]
        elif isinstance(each, np.ndarray):
            passed += [c_void_p(each.ctypes.data), byref(c_int(each.strides[1] // each.itemsize))]
        elif isinstance(each, str):
            passed.append(each.encode())
        else:
            passed.append(
                byref(c_int(each)) if isinstance(each, int) else (ctypes.c_double * 2)(each.real, each.imag)
            )
    getattr(blas, name + "_")(*passed)


def op(matrix, trans):
    return matrix if trans == "N" else matrix.T if trans == "T" else matrix.conj().T


def stored(rows, columns, trans):
    return integers(rows, columns) if trans == "N" else integers(columns, rows)


def triangle(side, uplo):
    return np.tri(side, dtype=bool) if uplo == "L" else np.tri(side, dtype=bool).T


class Routines:
    """With sizes of `long` and `short`, either way round."""

    def each_shape(self):
        return (self.long, self.short), (self.short, self.long)

    def test_gemm(self):
        for (m, k), trans in zip(self.each_shape(), ("NC", "TN"), strict=True):
            a, b, c = stored(m, k, trans[0]), stored(k, self.short + 3, trans[1]), integers(m, self.short + 3)
            expected = 2j * op(a, trans[0]) @ op(b, trans[1]) - c
            call("zgemm", *trans, *c.shape, k, 2j, a, b, -1.0, c)
            assert_array_equal(c, expected)

    def test_rank_2k(self):
        for (n, k), uplo, trans in (
            ((self.middling, 5), "L", "N"),
            ((self.middling, 5), "U", "C"),
            ((9, self.long), "L", "C"),
        ):
            a, b, c = stored(n, k, trans), stored(n, k, trans), integers(n, n)
            half = (1 + 2j) * op(a, trans) @ op(b, trans).conj().T
            whole = half + half.conj().T + 2 * (c - 1j * np.diag(c.diagonal().imag))
            expected = np.where(triangle(n, uplo), whole, c)
            call("zher2k", uplo, trans, n, k, 1 + 2j, a, b, 2.0, c)
            assert_array_equal(c, expected)

    def with_sides(self):
        for side, uplo in itertools.product("LR", "LU"):
            rows, others = (self.middling, 3) if (side, uplo) != ("R", "U") else (self.short, self.long)
            a, b = integers(rows, rows), integers(rows, others) if side == "L" else integers(others, rows)
            yield (
                side,
                uplo,
                a,
                triangle(rows, uplo),
                b,
                (lambda a, b, side=side: a @ b if side == "L" else b @ a),
            )

    def test_hemm(self):
        for side, uplo, a, is_stored, b, times in self.with_sides():
            whole = np.where(is_stored, a, a.conj().T)
            np.fill_diagonal(whole, a.diagonal().real)
            a[~is_stored], c = np.nan, integers(*b.shape)
            expected = 2 * times(whole, b) + 1j * c
            call("zhemm", side, uplo, *b.shape, 2.0, a, b, 1j, c)
            assert_array_equal(c, expected)

    def test_trsm_undoes_trmm(self):
        for (side, uplo, a, is_stored, b, times), trans in zip(self.with_sides(), "NCTN", strict=True):
            a[...] = np.where(is_stored, a / 1024 + np.eye(len(a)), np.nan)
            given = b.copy()
            call("ztrmm", side, uplo, trans, "N", *b.shape, 2j, a, b)
            assert_array_equal(b, 2j * times(op(np.nan_to_num(a), trans), given))
            call("ztrsm", side, uplo, trans, "N", *b.shape, -0.5j, a, b)
            assert_allclose(b, given, atol=1e-12)


class Beyond(Routines, unittest.TestCase):
    """For 2 MiB, half of which is the workspace."""

    long, middling, short = 4000, 270, 18


class Large(Routines, unittest.TestCase):
    long, middling, short = 9000, 2700, 300


class Gemmt(unittest.TestCase):
    def test_one_triangle_is_written(self):
        for name, uplo, trans in (("zgemmt", "L", "NC"), ("zgemmtr", "U", "TN")):
            a, b, c = stored(7, 4, trans[0]), stored(4, 7, trans[1]), integers(7, 7)
            expected = np.where(triangle(7, uplo), op(a, trans[0]) @ op(b, trans[1]) + 3 * c, c)
            call(name, uplo, *trans, 7, 4, 1.0, a, b, 3.0, c)
            assert_array_equal(c, expected)


def multiply(side):
    a, c = integers(side, side, "f8"), integers(side, side, "f8")
    call("dgemm", "N", "T", side, side, side, 1.0, a, a, 0.0, c)
    assert_array_equal(c, a @ a.T)


class Repeated(unittest.TestCase):
    def test_until_a_gpu_would_pay(self):
        for _ in range(25):
            multiply(500)
        if (child := os.fork()) == 0:
            multiply(500)
            os._exit(0)
        self.assertEqual(os.waitpid(child, 0)[1], 0)


class Small(unittest.TestCase):
    def test_no_driver_is_loaded(self):
        for side in [1, 30] * 500 + [100] * 20:
            multiply(side)
        self.assertNotIn("libcuda", Path("/proc/self/maps").read_text())


class OnDevice(unittest.TestCase):
    def test_any_mix_of_host_and_device(self):
        import torch

        for places in itertools.product((False, True), repeat=3):
            a, b, c = integers(40, 40), integers(40, 9), integers(40, 9)
            expected = (np.tril(a) + np.tril(a, -1).T) @ b + c
            a, b, c = (
                torch.from_numpy(x.T.copy()).cuda().T if is_there else x
                for x, is_there in zip((a, b, c), places, strict=True)
            )
            call("zsymm", "L", "L", 40, 9, 1.0, a, b, 1.0, c)
            assert_array_equal(c.cpu() if places[2] else c, expected)


class Numpy(unittest.TestCase):
    def test_matmul(self):
        a, b = integers(20, 30, "f8").copy(), integers(30, 10, "f8").copy()
        assert_array_equal(a @ b, np.einsum("ik,kj", a, b))
        assert_array_equal(a @ a.T, np.einsum("ik,jk", a, a))


class BadArguments(unittest.TestCase):
    def test_nothing_is_written(self):
        c = integers(1, 1)
        before = c.copy()
        call("dgemm", "n", "t", -1, 1, 1, 1.0, c, c, 0.0, c)
        blas.cblas_zgemm(101, 111, 111, -1, 1, 1, None, None, 1, None, 1, None, c_void_p(c.ctypes.data), 1)
        assert_array_equal(c, before)
