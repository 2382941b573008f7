"""Scales, amax, the pre-activation output, math types, groups and stacks of weights, on NumPy arrays."""

import contextlib
import itertools

from installed import needs_modules
from test_python import PackageTest, integers

with contextlib.suppress(ImportError):
    import ml_dtypes
    import numpy as np
    import tilesmith
    from numpy.testing import assert_allclose, assert_array_equal

CONFIG = """Problems:
  - {DataType: f32, GroupedGemm: true, M: 8, N: 8, K: 8,
     Parameters: {Family: simt, MacroTile: 64x64, DepthU: 8}}
  - {Transpose: TN, M: 64, N: 64, K: 64, Parameters: {MacroTile: 64x64, ClusterDim: 1x1},
     Sizes: [{DataType: e4m3, DestDataType: f32, FastAccumulation: [false, true]},
             {DataType: f16, DestDataType: f32, Sparse: A},
             {DataType: f16, DestDataType: f32, GroupedGemm: true}]}
  - {DataType: f16, DestDataType: f32, Transpose: TN, Sparse: unstructured, M: 64, N: 16, K: 64,
     Parameters: {MacroTile: 128x16}}
"""


def floats(*values):
    return np.array(values, "float32")


def orders(*shape):
    """Arrays to write, by rows and by columns."""
    return np.empty(shape, "float32"), np.empty((*shape[:-2], shape[-1], shape[-2]), "float32").swapaxes(
        -1, -2
    )


@needs_modules("tilesmith", "numpy", "ml_dtypes")
class TestPythonExtras(PackageTest):
    config = CONFIG

    def test_a_scale_has_one_value_or_one_for_each_row_or_column(self):
        a, b = integers(2, 5, 7), integers(7, 5)  # the result is square, so no axis is told by its length
        rows, columns = integers(5), integers(5)
        for (scale_a, left), (scale_b, right), out in itertools.product(
            [
                (None, 1),
                (2.0, 2),
                (floats(3), 3),
                (rows, rows[:, None]),
                (rows[:, None],) * 2,
                (integers(2, 5, 1),) * 2,
            ],
            [
                (None, 1),
                (np.float32(-2), -2),
                (columns, columns),
                (columns[None],) * 2,
                (integers(2, 1, 1),) * 2,
            ],
            orders(2, 5, 5),
        ):
            self.lib.gemm(a, b, scale_a=scale_a, scale_b=scale_b, out=out)
            assert_array_equal(out, left * (a @ b) * right)

    def test_eight_bit_floats_take_scales_and_fast_sums(self):
        x, w = (integers(n, 32).astype(ml_dtypes.float8_e4m3fn) for n in (3, 8))
        sx, sw = integers(3), integers(8)
        expected = sx[:, None] * (x.astype("float32") @ w.astype("float32").T) * sw
        for is_fast in (False, True):
            got = self.lib.gemm(
                x, w.T, scale_a=sx, scale_b=sw, out_dtype="float32", fast_accumulation=is_fast
            )
            assert_array_equal(got, expected)
        self.assertEqual(sum("FastAccumulation" in each.keys for each in self.lib.problems()), 1)

    def test_c_and_the_result_have_scales_and_amax_comes_before_the_last(self):
        a, b, c, amax = integers(3, 4, 6), integers(6, 5), integers(4, 5), floats(1e9)
        for scale_a in (floats(1), integers(3, 1, 1)):  # the second takes a launch for each batch
            exact = np.maximum(scale_a * (a @ b) + 2 * 3 * c, 0)
            options = {"scale_a": scale_a, "scale_c": floats(3), "scale_d": 0.5, "amax": amax}
            assert_array_equal(self.lib.gemm(a, b, c, beta=2, activation="relu", **options), exact / 2)
            self.assertEqual(amax[0], exact.max())
        for empty in (a[:0], a[:, :0]):
            amax[0] = 7
            self.lib.gemm(empty, b, amax=amax)
            self.assertEqual(amax[0], 0)

    def test_an_epilogue_takes_scales_and_gives_amax(self):
        a, b, sa, sb, amax = integers(3, 6), integers(6, 4), integers(3), integers(4), floats(0)
        got = self.lib.gemm(a, b, epilogue="first(acc) * second(acc)", scale_a=sa, scale_b=sb, amax=amax)
        acc = sa[:, None] * (a @ b) * sb
        assert_array_equal(got, acc[:, :2] * acc[:, 2:])
        self.assertEqual(amax[0], abs(got).max())

    def test_alpha_and_beta_may_be_arrays(self):
        a, b, c, line = integers(4, 6), integers(6, 4), integers(4, 4), integers(4)
        for out in orders(4, 4):
            assert_array_equal(self.lib.gemm(a, b, c, floats(2), floats(3), out=out), 2 * (a @ b) + 3 * c)
            for alpha in (line, line[:, None]):
                assert_array_equal(self.lib.gemm(a, b, alpha=alpha, out=out), alpha * (a @ b))
        self.assertTrue(any("DeviceScalars" in each.keys for each in self.lib.problems()))
        assert_array_equal(self.lib.gemm(a, b, c * np.nan, np.array(2.0), floats(0)), 2 * (a @ b))

    def test_alpha_broadcasts_to_the_result_as_a_bias_does(self):
        for left, right, shapes in (
            ((2, 4, 8), (2, 8, 3), [(2, 1, 1), (2, 4, 1), (2, 1, 3), (3,)]),
            ((2, 2, 8), (8,), [(2, 1), (2,)]),
            ((8,), (2, 8, 2), [(2, 1), (2,)]),
            ((4, 8), (8,), [(4,)]),
        ):
            a, b = integers(*left), integers(*right)
            for shape, epilogue in itertools.product(shapes, (None, "acc + 0")):
                alpha = np.arange(1, 1 + np.prod(shape), dtype="float32").reshape(shape)
                assert_array_equal(self.lib.gemm(a, b, alpha=alpha, epilogue=epilogue), alpha * (a @ b))
        self.refuses("one value for each column", self.lib.gemm, a, a.T, alpha=integers(4, 4))

    def test_outputs_that_are_written_through_copies_may_not_overlap(self):
        a, wide, gemm = integers(4, 4), np.zeros((4, 8), "float32"), self.lib.gemm
        even, odd = wide[:, ::2], wide[:, 1::2]
        self.refuses("out of group 0 and out of group 1 overlap", gemm, [a, -a], a, out=even)
        self.refuses("out and pre_activation overlap", gemm, a, a, out=even, pre_activation=even)
        self.refuses("out of group 0 and a of group 1 overlap", gemm, [a, even], a, out=[even, None])
        self.refuses("out and amax overlap", gemm, a, a, out=even, amax=wide[0, :1])
        self.refuses("pre_activation overlaps a", gemm, a, a + 1, pre_activation=a)
        assert_array_equal(wide, 0)
        gemm([a, -a], a, out=[even, odd])
        assert_array_equal([even, odd], [a @ a, -a @ a])

    def test_the_pre_activation_is_written_and_read_again(self):
        a, b, bias = integers(2, 4, 6), integers(6, 5), integers(5)
        for before, out in itertools.product(orders(2, 4, 5), repeat=2):
            out = np.empty_like(out)
            self.lib.gemm(a, b, bias=bias, activation="relu", pre_activation=before, out=out)
            assert_array_equal(before, a @ b + bias)
            assert_array_equal(out, np.maximum(before, 0))
            self.lib.gemm(a, b, activation="drelu", pre_activation=before, out=out)
            assert_array_equal(out, np.where(a @ b + bias > 0, a @ b, 0))
        narrow = np.empty((2, 4, 5), "float16")
        self.lib.gemm(a, b, pre_activation=narrow)
        assert_array_equal(narrow, a @ b)

    def test_the_bias_gradient_sums_the_result_or_an_operand(self):
        a, b = integers(2, 4, 6), integers(2, 6, 5)
        for (of, expected), out in itertools.product(
            [(None, (a @ b).sum(1)), ("a", a.sum(2)), ("b", b.sum(1))], orders(2, 4, 5)
        ):
            gradient = np.full_like(expected, np.nan)
            assert_array_equal(
                self.lib.gemm(a, b, out=out, bias_gradient=gradient, bias_gradient_of=of), a @ b
            )
            assert_array_equal(gradient, expected)

    def test_a_math_type_narrows_the_operands(self):
        x, w = integers(3, 32) + floats(2**-12), integers(8, 32, dtype="float16")
        got = self.lib.gemm(x, w.T, math_type=np.float16, out_dtype="float32")
        assert_allclose(got, x.astype("float16").astype("float32") @ w.T, rtol=1e-6)
        self.assertFalse(np.array_equal(got, x @ w.T))

    def test_lists_run_as_a_group(self):
        xs = [integers(n, 32, dtype="float16") for n in (3, 70, 0, 9)]
        ws = [integers(n, 32, dtype="float16").T for n in (8, 16, 8, 24)]
        biases, amax = [integers(w.shape[1]) for w in ws], floats(0)
        for alpha in (2, [1, 2, 3, 4]):
            for _ in range(2):
                got = self.lib.gemm(xs, ws, alpha=alpha, bias=biases, amax=amax, out_dtype="float32")
                for y, factor, x, w, bias in zip(got, np.broadcast_to(alpha, 4), xs, ws, biases, strict=True):
                    assert_array_equal(y, factor * (x @ w) + bias)
                self.assertEqual(amax[0], max(abs(y).max(initial=0) for y in got))
        self.assertTrue(any("GroupedGemm" in each.keys for each in self.lib.problems()))
        a, outs = integers(4, 4), list(orders(4, 4))
        got = self.lib.gemm(a, [a, -a], out=outs, epilogue="acc + s", inputs=[{"s": 1}, {"s": 2}])
        self.assertIs(got[1], outs[1])
        assert_array_equal(outs, [a @ a + 1, 2 - a @ a])
        self.assertEqual((self.lib.gemm([], [], amax=amax), amax[0]), ([], 0))

    def test_a_stack_of_weights_is_compressed_stored_and_multiplied(self):
        x = integers(2, 3, 5, 32, dtype="float16")
        stack = self.lib.prune24(integers(3, 8, 32, dtype="float16"))
        assert_array_equal(stack, [self.lib.prune24(w) for w in stack])
        for w in (stack, stack[::-1], stack[:1], stack.swapaxes(1, 2).copy().swapaxes(1, 2)):
            compressed, packed = self.lib.compress24(w), self.lib.pack(w)
            assert_array_equal(self.lib.decompress24(compressed.T), w.swapaxes(1, 2))
            assert_array_equal(self.lib.unpack(packed), w)
            stored = tilesmith.Sparse24(compressed.buffer.copy(), list(w.shape), "float16")
            for weights in (stored, packed, self.lib.load_packed(packed.buffer)):
                assert_array_equal(self.lib.gemm(x, weights.T, out_dtype="float32"), x @ w.swapaxes(1, 2))
        wrong = tilesmith.Sparse24(self.lib.compress24(stack).buffer, (8, 32), "float16")
        self.refuses("the buffer of b", self.lib.gemm, x, wrong.T, out_dtype="float32")
        options = {"scale_b": integers(3, 1, 8), "out_dtype": "float32"}
        self.refuses("batches share their scales", self.lib.gemm, x, self.lib.pack(stack).T, **options)

    def test_a_call_may_be_capped_or_pinned(self):
        x, w = integers(3, 32, dtype="float16"), integers(8, 32, dtype="float16")
        lib = tilesmith.open(self.path, "emulator")
        lib.gemm(x, w.T, out_dtype="float32", max_multiprocessors=1)
        ((keys, calls, kernel),) = lib.problems()
        self.assertEqual((calls, "MaxMultiprocessors=1" in keys), (1, True))
        assert_array_equal(lib.gemm(x, w.T, out_dtype="float32", kernel=kernel), x @ w.T)
        self.refuses("has none named other", lib.gemm, x, w.T, out_dtype="float32", kernel="other")

    def test_bad_input_is_named_and_nothing_is_written(self):
        a, out = integers(4, 4), np.ones((4, 4), "float32")
        for message, options in (
            (r"scale_a has the shape \(3, 1\)", {"scale_a": integers(3)}),
            (r"scale_a has the shape \(1, 4\)", {"scale_a": integers(1, 4)}),
            (r"scale_b has the shape \(4, 1\)", {"scale_b": integers(4, 1)}),
            (r"scale_d has the shape \(4,\)", {"scale_d": integers(4)}),
            ("scale_b is of float64, but must be float32", {"scale_b": np.ones(4)}),
            ("scale_a is a str", {"scale_a": "2"}),
            ("there is a scale_c, but no c", {"scale_c": 2}),
            ("amax is a bool", {"amax": True}),
            (r"amax is float32 \(2,\)", {"amax": floats(0, 0)}),
            ("amax overlaps", {"amax": a[0, :1]}),
            ("pre_activation is None", {"activation": "dgelu"}),
            ("pre_activation is out", {"pre_activation": out}),
            (r"pre_activation has the shape \(4,\)", {"pre_activation": integers(4)}),
            ("takes the place of pre_activation", {"pre_activation": a + 1, "epilogue": "acc"}),
            (r"with the shape \(4,\)", {"bias_gradient": integers(3)}),
            ("bias_gradient_of is 'c'", {"bias_gradient": integers(4), "bias_gradient_of": "c"}),
            ("must be of one type", {"bias_gradient": integers(4), "bias": integers(4, dtype="float16")}),
            ("math_type is int4", {"math_type": "int4"}),
            ("cannot be multiplied as f64", {"math_type": "float64"}),
            ("max_multiprocessors is -1", {"max_multiprocessors": -1}),
            ("kernel is 'a b'", {"kernel": "a b"}),
        ):
            self.refuses(message, self.lib.gemm, a, a + 1, out=out, **options)
        self.refuses("there are 2 groups, but b has 1", self.lib.gemm, [a, a], [a])
        self.refuses(r"group 1: a has the shape \(4, 3\)", self.lib.gemm, [a, a[:, 1:]], a, out=[out, None])
        self.refuses("of group 1 overlaps", self.lib.gemm, [a, a], a, out=out)
        assert_array_equal(out, 1)
