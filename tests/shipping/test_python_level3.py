"""Level-3 BLAS from Python, against NumPy: on the emulator, and with PyTorch's tensors on a GPU."""

import itertools
import unittest

import numpy as np
import tilesmith
from installed import ScratchTest, needs_modules, require_gpu
from numpy.testing import assert_array_equal

KERNELS = """Problems:
  - {Sizes: [{DataType: [f32, f64, c64]}, {DataType: f16, DestDataType: f32}], M: 8, N: 8, K: 8,
     Parameters: {Family: simt, MacroTile: 64x64, DepthU: 8}}
"""


def adjoint(matrix):
    return matrix.conj().swapaxes(-1, -2)


def kept(matrix, lower, rest=0):
    mask = np.tri(matrix.shape[-1], dtype=bool)
    return np.where(mask if lower else mask.T, matrix, rest)


class Level3:
    """The tests for any device. `put` makes its arrays, with the same strides, and `get` NumPy's."""

    def setUp(self):
        self.random = np.random.default_rng(25)

    def integers(self, *shape, dtype="c16", by_columns=False):
        parts = self.random.integers(-3, 4, (2, *shape))
        values = (parts[0] + 1j * parts[1] if dtype == "c16" else parts[0]).astype(dtype)
        return values.swapaxes(-1, -2).copy().swapaxes(-1, -2) if by_columns else values

    def check(self, name, expected, *arrays, **options):
        assert_array_equal(self.get(getattr(self.lib, name)(*map(self.put, arrays), **options)), expected)

    def test_triangles_of_results(self):
        for lower, a_by_columns, b_by_columns in itertools.product((True, False), repeat=3):
            a, b = self.integers(9, 5, by_columns=a_by_columns), self.integers(9, 5, by_columns=b_by_columns)
            c = self.integers(9, 9, by_columns=b_by_columns)
            real = c - 1j * np.diag(c.diagonal().imag)
            half = (2 + 1j) * a @ adjoint(b)
            self.check("gemmt", kept(2j * a @ b.T + c, lower, c), a, b.T, c, lower=lower, alpha=2j)
            self.check("syrk", kept(a @ a.T, lower), a, lower=lower)
            self.check("herk", kept(3 * a @ adjoint(a) - real, lower, c), a, c, lower=lower, alpha=3, beta=-1)
            self.check("syr2k", kept(a @ b.T + b @ a.T, lower, c), a, b, c, lower=lower, beta=0)
            self.check("her2k", kept(half + adjoint(half), lower), a, b, lower=lower, alpha=2 + 1j)

    def test_one_column_of_a_matrix_pairs_with_a_packed_one(self):
        x, column = self.integers(4, 1), self.integers(4, 8)[:, :1]
        for a, b in ((x, column), (column, x)):
            self.check("syr2k", kept(a @ b.T + b @ a.T, lower=True), a, b)

    def test_the_other_triangle_of_a_is_not_read(self):
        for lower, side, by_columns in itertools.product((True, False), ("left", "right"), (True, False)):
            a = self.integers(7, 7)
            b = self.integers(*((7, 4) if side == "left" else (4, 7)), by_columns=lower)
            spoilt = np.array(kept(a, lower, np.nan), order="F" if by_columns else "C")
            hermitian = kept(a, lower, adjoint(a)) - 1j * np.diag(a.diagonal().imag)
            unit = kept(a, lower) - np.diag(a.diagonal() - 1)

            def times(matrix, other=b, side=side):
                return matrix @ other if side == "left" else other @ matrix

            options = {"lower": lower, "side": side}
            self.check("symm", times(kept(a, lower, a.T)) + 2j * b, spoilt, b, b, beta=2j, **options)
            self.check("hemm", times(hermitian), spoilt, b, **options)
            self.check("trmm", 1j * times(kept(a, lower)), spoilt, b, alpha=1j, **options)
            self.check("trsm", 2 * b, spoilt, times(unit), unit=True, alpha=2, **options)

    def test_batches_broadcast_and_b_may_be_a_vector(self):
        a, b = self.integers(3, 1, 6, 6, dtype="f4"), self.integers(2, 6, 5, dtype="f4")
        self.check("trmm", kept(a, True) @ b, a, b)
        self.check("trmm", kept(a, True) @ b[0, :, 0], a, b[0, :, 0])
        self.check("trmm", b[0, :, 0] @ kept(a, True), a, b[0, :, 0], side="right")
        self.check("syrk", kept(b @ b.swapaxes(1, 2), True), b)
        self.check("syrk", np.zeros((6, 6)), b[0, :, :0])
        self.check("trsm", np.zeros((3, 1, 6, 0)), a, b[0, :, :0])
        self.check(
            "syrk", kept(b @ b.swapaxes(1, 2), False), b.astype("f2"), lower=False, out_dtype="float32"
        )

    def test_out_may_be_an_input_or_lie_by_columns(self):
        a, b = self.integers(6, 6, dtype="f8"), self.integers(6, 6, dtype="f8")
        for name, expected in (("trmm", kept(a, True) @ b), ("symm", kept(a, True, a.T) @ b)):
            for which, order in itertools.product((0, 1), "CF"):
                arrays = [self.put(np.array(each, order=order)) for each in (a, b)]
                self.assertIs(getattr(self.lib, name)(*arrays, out=arrays[which]), arrays[which])
                assert_array_equal(self.get(arrays[which]), expected)
        for order in "CF":
            out = self.put(np.array(b, order=order))
            self.check("syrk", kept(a @ a.T, True, b), a, out=out)
            assert_array_equal(self.get(self.lib.syrk(self.put(a), out, out=out)), kept(2 * a @ a.T, True, b))

    def test_a_residual_is_small_however_ill_conditioned_the_triangle(self):
        a = np.tril(self.random.standard_normal((300, 300)), -1) + np.eye(300)
        for sides in (3, self.many_sides):
            b = self.random.standard_normal((300, sides))
            x = self.get(self.lib.trsm(self.put(a), self.put(b)))[:, :3]
            self.assertGreater(np.abs(x).max(), 1e25)
            residual = np.abs(a.astype(np.longdouble) @ x - b[:, :3]) / (np.abs(a) @ np.abs(x))
            self.assertLess(residual.max(), 4 * 2**-52)

    def test_an_infinity_reaches_only_the_rows_that_depend_on_it(self):
        for name, rows in itertools.product(("trmm", "trsm"), (20, 150)):
            a, b = np.tril(np.full((rows, rows), 2**-10)) + np.eye(rows), np.ones((rows, 3))
            b[rows - 7, 1] = np.inf
            is_finite = np.isfinite(self.get(getattr(self.lib, name)(self.put(a), self.put(b))))
            self.assertTrue(is_finite[: rows - 7].all() and is_finite[:, ::2].all())
            self.assertFalse(is_finite[rows - 7 :, 1].any())

    def test_a_diagonal_may_be_subnormal_or_near_overflow(self):
        for dtype, values in (
            ("f8", [2.0**-1070, 2.0**1023]),
            ("f4", [2.0**-140, 2.0**127]),
            ("c16", [2.0**-1070 * 1j, 2.0**1022 * (1 + 1j)]),
        ):
            diagonal = np.array(values, dtype)
            self.check("trsm", np.full(2, 1.5), np.diag(diagonal), diagonal * 1.5)

    def test_misuse_is_named(self):
        a, b = (self.put(self.integers(*shape, dtype="f8")) for shape in ((4, 4), (5, 2)))
        for message, action in {
            r"\(4, 4\) and b \(5, 2\)": lambda: self.lib.trsm(a, b),
            "side is 'up'": lambda: self.lib.trsm(a, a, side="up"),
            "beta is not 0, but there is no c": lambda: self.lib.syrk(a, beta=1),
            r"out is float64 \(5, 2\)": lambda: self.lib.syrk(a, out=b),
            "alpha is real": lambda: self.lib.herk(self.put(self.integers(2, 2)), alpha=1j),
            "trsm of f16": lambda: self.lib.trsm(*[self.put(np.eye(2, dtype="f2"))] * 2),
            "a is float64, but b float32": lambda: self.lib.symm(a, self.put(np.eye(4, dtype="f4"))),
        }.items():
            with self.assertRaisesRegex(tilesmith.Error, message):
                action()


@needs_modules("numpy")
class TestLevel3(Level3, ScratchTest):
    many_sides = 4

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.lib = tilesmith.open(cls.generate("library", KERNELS), device="emulator")

    def put(self, array):
        return array

    def get(self, array):
        return np.from_dlpack(array)


class TestLevel3OnGpu(Level3, unittest.TestCase):
    many_sides = 2000

    @classmethod
    def setUpClass(cls):
        require_gpu()
        import torch

        cls.torch, cls.lib = torch, tilesmith.open()

    def put(self, array):
        return self.torch.from_numpy(array).cuda()

    def get(self, tensor):
        return tensor.cpu().numpy()

    def test_a_solution_replays_from_a_graph_with_the_same_bits(self):
        torch = self.torch
        a, b = (
            torch.randn(700, 700, device="cuda") / 30 + 2 * torch.eye(700, device="cuda"),
            torch.randn(700, 9, device="cuda"),
        )
        expected = self.lib.trsm(a, b)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            x = self.lib.trsm(a, b)
        graph.replay()
        self.assertTrue(torch.equal(x, expected))
        torch.testing.assert_close(x, torch.linalg.solve_triangular(a, b, upper=False))
