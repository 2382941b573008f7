"""lib.einsum against NumPy's: on the emulator, and with PyTorch's tensors on a GPU."""

import math
import unittest

import numpy as np
import tilesmith
from installed import ScratchTest, require_gpu
from numpy.testing import assert_array_equal

KERNELS = """Problems:
  - {DataType: [f16, f32, c64], M: 8, N: 8, K: 8, Parameters: {Family: simt, MacroTile: 64x64, DepthU: 8}}
  - {DataType: f16, Indexed: true, Transpose: [NN, TN, TT], M: 8, N: 8, K: 8,
     Parameters: {MacroTile: 128x16, DepthU: 32}}
  - {DataType: f32, Indexed: true, Transpose: [NN, TT], Epilogue: acc + 1, M: 8, N: 8, K: 8,
     Parameters: {MacroTile: 64x16, DepthU: 32, EpilogueKernel: interpreted}}
"""


class Einsum:
    """The tests for any device. `put` makes its arrays, and `get` NumPy's."""

    dtypes = "f2", "f4", "c16"
    gate_rounds = 100

    def setUp(self):
        self.random = np.random.default_rng(26)

    def integers(self, shape, dtype="f4"):
        parts = self.random.integers(-2, 3, (2, *shape))
        return np.array(parts[0] + 1j * parts[1] if dtype == "c16" else parts[0], dtype)

    def strided(self, shape, dtype):
        """With its axes in any order, and some a slice of a longer one."""
        order = self.random.permutation(len(shape))
        cuts = [slice(*self.cuts[self.random.integers(len(self.cuts))]) for _ in shape]
        stored = self.put(
            self.integers(
                [shape[axis] * abs(cuts[axis].step or 1) + (cuts[axis].start or 0) for axis in order], dtype
            )
        )
        view = stored[(*(cuts[axis] for axis in order), ...)]
        return self.permuted(view, tuple(map(int, np.argsort(order))))

    def check(self, subscripts, a, b, **options):
        dtype = self.get(a).dtype
        expected = np.einsum(
            subscripts,
            *(self.get(x).astype("c16" if dtype == "c16" else "f8") for x in (a, b)),
            optimize=True,
        )
        result = self.get(self.lib.einsum(subscripts, a, b, **options))
        assert_array_equal(result, expected.astype(dtype), err_msg=subscripts, strict=True)

    def random_contractions(self, rounds, dtypes):
        """The subscripts, two operands and an array for the result."""
        for _ in range(rounds):
            letters = list("abcdeFG"[: self.random.integers(2, 8)])
            extents = {letter: int(self.random.choice(self.extents)) for letter in letters}
            while math.prod(extents.values()) > self.most_work:
                extents[self.random.choice(letters)] = int(self.random.integers(1, 5))
            a, b = (
                "".join(self.random.permutation([x for x in letters if self.random.random() < 0.7]))
                for _ in range(2)
            )
            d = "".join(
                self.random.permutation([x for x in sorted(set(a + b)) if self.random.random() < 0.7])
            )
            dtype = self.random.choice(dtypes)
            yield (
                f"{a},{b}->{d}",
                *(self.strided([extents[letter] for letter in term], dtype) for term in (a, b, d)),
            )

    def test_random_contractions(self):
        for subscripts, a, b, out in self.random_contractions(self.rounds, self.dtypes):
            self.check(subscripts, a, b, out=out if self.random.random() < 0.5 else None)

    def test_random_contractions_with_an_epilogue(self):
        for subscripts, a, b, out in self.random_contractions(40, ["f4"]):
            shape = tuple(out.shape)
            some = [size if self.random.random() < 0.5 else 1 for size in shape]
            term = self.strided(some[self.random.integers(2) :], self.random.choice(["f2", "f4"]))
            raw = self.strided(shape, "f4")
            self.lib.einsum(
                subscripts,
                a,
                b,
                epilogue={"D": "relu(acc + term) * twice", "raw": "acc"},
                inputs={"term": term, "twice": 2},
                out={"D": out, "raw": raw},
            )
            sums = np.einsum(subscripts, self.get(a), self.get(b), optimize=True)
            assert_array_equal(self.get(raw), sums, err_msg=subscripts)
            assert_array_equal(self.get(out), 2 * np.maximum(sums + self.get(term), 0), err_msg=subscripts)

    def test_random_contractions_with_a_gate(self):
        gated = 0
        for subscripts, a, b, out in self.random_contractions(self.gate_rounds, ["f4"]):
            of_a, of_b, result = subscripts.replace("->", ",").split(",")
            if not result or out.shape[-1] % 2 or (result[-1] in of_a and result[-1] in of_b):
                continue
            gated += 1
            half = out.shape[-1] // 2
            one, other, ones, others = (
                ("even", "odd", slice(0, None, 2), slice(1, None, 2)),
                ("first", "second", slice(half), slice(half, None)),
            )[gated % 2]
            bias, outside = self.strided([2 * half], "f4"), self.strided([*out.shape[:-1], half], "f4")
            got = self.lib.einsum(
                subscripts,
                a,
                b,
                epilogue={"D": f"{one}(acc + bias) * {other}(acc) + outside", "raw": "acc"},
                inputs={"bias": bias, "outside": outside},
                out={"raw": out},
            )
            sums = np.einsum(subscripts, self.get(a), self.get(b), optimize=True)
            expected = (sums + self.get(bias))[..., ones] * sums[..., others] + self.get(outside)
            assert_array_equal(self.get(got["D"]), expected, err_msg=subscripts)
            assert_array_equal(self.get(out), sums, err_msg=subscripts)
        self.assertGreater(gated, 15)

    def test_an_input_without_the_gated_axis_may_stand_on_both_sides_of_the_gate(self):
        a, b, s = (self.put(self.integers(shape)) for shape in ((5, 7), (7, 6), (5, 1)))
        got = self.lib.einsum("ik,kj->ij", a, b, epilogue="even(acc * s) * odd(acc) + s", inputs={"s": s})
        sums, s = self.get(a) @ self.get(b), self.get(s)
        assert_array_equal(self.get(got), sums[:, ::2] * s * sums[:, 1::2] + s)

    def test_a_gate_is_refused_along_a_batch(self):
        a = self.put(self.integers((3, 4)))
        with self.assertRaisesRegex(tilesmith.Error, "only one of a and b"):
            self.lib.einsum("ki,ki->i", a, a, epilogue="even(acc) * odd(acc)")

    def test_an_epilogue_runs_on_an_empty_sum_and_may_read_out(self):
        a, b, out = (self.put(self.integers(shape)) for shape in ((3, 0), (0, 5), (5, 3)))
        expected = self.get(out) + 1
        self.assertIs(
            self.lib.einsum("ij,jk->ki", a, b, epilogue="acc + old + 1", inputs={"old": out}, out=out), out
        )
        assert_array_equal(self.get(out), expected)

    def test_numpys_rules(self):
        for subscripts, a, b in (
            ("ij,jk", (3, 4), (4, 5)),
            ("bA, Ac", (3, 4), (4, 5)),
            ("aB,c", (3, 4), (2,)),
            ("...ij,...jk->...ik", (2, 1, 3, 4), (6, 4, 5)),
            ("i...,i...", (3, 2, 4), (3, 1)),
            ("ij,jk->...ki", (3, 1), (4, 5)),
            ("iij,j->i", (3, 3, 4), (4,)),
            ("ij,jk", (3, 0), (0, 5)),
            ("ij,jk", (0, 3), (3, 5)),
            (",", (), ()),
        ):
            self.check(subscripts, self.put(self.integers(a)), self.put(self.integers(b)))

    def test_out_may_be_an_operand(self):
        a, b = self.put(self.integers((6, 6))), self.put(self.integers((6, 6)))
        self.check("ij,jk->ki", a, b, out=a)

    def test_misuse_is_named(self):
        a, b = self.put(self.integers((3, 4))), self.put(self.integers((4, 5)))
        for subscripts, cause in (
            ("ij,j1", "'1' at column 5"),
            ("ij", "not for two operands"),
            ("ij,jk->i->k", "not letters"),
            ("i..,jk", "at most one"),
            ("ijk,jk", r"a has the shape \(3, 4\)"),
            ("ij,kj", "'j' has the extent 4 in a, but 5 in b"),
            ("ii,jk", "both the extents 3 and 4"),
            ("ij,jk->ii", "twice"),
            ("ij,jk->x", "in no operand"),
            ("...j,jk->k", "lack the '...'"),
        ):
            with self.assertRaisesRegex(tilesmith.Error, cause):
                self.lib.einsum(subscripts, a, b)
        with self.assertRaisesRegex(tilesmith.Error, r"the result is float32 \(3, 5\)"):
            self.lib.einsum("ij,jk", a, b, out=a)
        for epilogue, inputs, cause in (
            ("acc + x", {"x": a}, "does not broadcast"),
            ("acc + x", {}, "'x' is no input"),
            ("first(acc) * second(acc)", {}, "no even last axis"),
            (None, {"x": 1}, "no epilogue"),
        ):
            with self.assertRaisesRegex(tilesmith.Error, cause):
                self.lib.einsum("ij,jk", a, b, epilogue=epilogue, inputs=inputs)
        with self.assertRaisesRegex(tilesmith.Error, "overlap"):
            self.lib.einsum("ij,jk", a, b, out=self.overlapping(self.put(self.integers((8,))), (3, 5)))


class TestEinsum(Einsum, ScratchTest):
    rounds, most_work = 150, 30_000
    extents = 1, 2, 3, 8, 12, 16, 40, 67
    cuts = (None, None), (None, None), (None, None), (1, None), (None, None, 2), (None, None, -1)

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.lib = tilesmith.open(cls.generate("library", KERNELS), device="emulator")

    put = get = staticmethod(np.asarray)
    permuted = staticmethod(np.transpose)

    def overlapping(self, array, shape):
        return np.lib.stride_tricks.as_strided(array, shape, (4, 4))


class TestEinsumOnGpu(Einsum, unittest.TestCase):
    rounds, most_work = 300, 2_000_000
    dtypes = "f2", "f4", "f8", "c16"
    extents = 1, 3, 8, 12, 24, 64, 100, 264
    cuts = *[(None, None)] * 8, (1, None), (None, None, 2)

    @classmethod
    def setUpClass(cls):
        require_gpu()
        import torch

        cls.torch, cls.lib = torch, tilesmith.open()

    def put(self, array):
        return self.torch.from_numpy(array).cuda()

    def get(self, tensor):
        return tensor.cpu().numpy()

    def permuted(self, tensor, order):
        return tensor.permute(order)

    def overlapping(self, tensor, shape):
        return tensor.as_strided(shape, (1, 1))
