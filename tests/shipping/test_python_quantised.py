"""Quantised operands on NumPy arrays. The small floats' values come from ml_dtypes."""

import contextlib
import itertools
import pickle

from installed import needs_modules
from test_python import PackageTest, integers

with contextlib.suppress(ImportError):
    import ml_dtypes
    import numpy as np
    import tilesmith
    from numpy.testing import assert_allclose, assert_array_equal

CONFIG = """Problems:
  - {DataType: f16, DestDataType: f32, CodesA: int4, BlockA: 1x32, ZeroPointsA: true, Transpose: TN,
     M: 64, N: 16, K: 128, Parameters: {MacroTile: 64x16, LocalSplitU: 1}}
  - {DataType: f16, DestDataType: f32, Transpose: TN, M: 64, N: 64, K: 64,
     Parameters: {MacroTile: 64x64, DepthU: 64, ClusterDim: 1x1}}
  - {DataType: e4m3, DestDataType: f32, CodesA: e4m3, BlockA: 128x128, CodesB: e4m3, Transpose: TN,
     M: 64, N: 16, K: 128, Parameters: {MacroTile: 64x16, SwapOperands: false}}
"""
FLOAT_CODES = {
    "mxfp4": ("float4_e2m1fn", 16),
    "mxfp6_e2m3": ("float6_e2m3fn", 64),
    "mxfp6_e3m2": ("float6_e3m2fn", 64),
    "mxfp8": ("float8_e4m3fn", 256),
}


def spread(by_block, block, shape):
    return by_block.repeat(block[0], -2).repeat(block[1], -1)[..., : shape[-2], : shape[-1]]


@needs_modules("tilesmith", "numpy", "ml_dtypes")
class TestPythonQuantised(PackageTest):
    config = CONFIG

    def setUp(self):
        self.random = np.random.default_rng(1)

    def int4_parts(self, *shape):
        grid = (*shape[:-1], -(-shape[-1] // 32))
        codes, zeros = (self.random.integers(0, 16, size, "uint8") for size in (shape, grid))
        return codes, (2.0 ** self.random.integers(-2, 2, grid)).astype("float16"), zeros

    def test_codes_with_ragged_groups_round_trip_and_multiply_exactly(self):
        for shape in ((70, 200), (2, 5, 33), (1, 1)):
            codes, scales, zeros = self.int4_parts(*shape)
            w = (codes - spread(zeros, (1, 32), shape).astype("float32")) * spread(scales, (1, 32), shape)
            q = self.lib.from_codes(codes, scales, "int4", (1, 32), zeros=zeros)
            assert_array_equal(self.lib.dequantize(q), w)
            x, bias = integers(3, shape[-1], dtype="float16"), integers(shape[-2])
            y = self.lib.gemm(x, q.T, bias=bias, activation="relu", out_dtype="float32")
            assert_array_equal(y, np.maximum(x @ w.swapaxes(-1, -2) + bias, 0))
            assert_array_equal(self.lib.gemm(q, x.T, out_dtype="float32"), w @ x.T)

    def test_a_reordered_k_gives_the_product_in_the_callers_order(self):
        codes, scales, zeros = self.int4_parts(9, 80)
        g_idx = self.random.permutation(np.arange(80) // 32)
        q = self.lib.from_codes(codes, scales, "int4", (1, 32), zeros=zeros, g_idx=g_idx)
        w, x = (
            (codes - zeros[:, g_idx].astype("float32")) * scales[:, g_idx],
            integers(3, 80, dtype="float16"),
        )
        assert_array_equal(self.lib.dequantize(q), w)
        assert_array_equal(self.lib.gemm(x, q.T, out_dtype="float32"), x @ w.T)

    def test_every_float_code_has_its_value_under_a_power_of_two(self):
        for name, (dtype, count) in FLOAT_CODES.items():
            codes = np.resize(np.arange(count, dtype="uint8"), (8, 64))
            bits = self.random.integers(100, 150, (8, 2), "uint8")
            bits[0, 0] = 255  # NaN
            scales = bits.view(ml_dtypes.float8_e8m0fnu).astype("float32")
            expected = codes.view(getattr(ml_dtypes, dtype)).astype("float32") * scales.repeat(32, 1)
            assert_array_equal(self.lib.dequantize(self.lib.from_codes(codes, bits, name)), expected, name)

    def test_quantising_takes_the_nearest_code(self):
        w = self.random.normal(size=(130, 200)).astype("float32")
        steps = {"int4": 1 / 7, "int8": 1 / 127, "e4m3": 1 / 14, "mxfp4": 1 / 2, "nvfp4": 1 / 2.7}
        for name, step in steps.items():
            q = self.lib.quantize(w, name)
            error = abs(self.lib.dequantize(q) - w)
            self.assertLessEqual(error.max(), abs(w).max() * step / 2, name)
            self.assertGreater(error.max(), 0)
        positive = abs(w) + 8
        errors = [
            abs(self.lib.dequantize(self.lib.quantize(positive, "int4", zeros=zeros)) - positive).max()
            for zeros in (False, True)
        ]
        self.assertLess(errors[1], 0.6 * errors[0])

    def test_both_sides_in_eight_bits(self):
        x, w = (self.random.normal(size=(rows, 300)) * 2.0 ** (np.arange(300) // 128) for rows in (5, 140))
        qx = self.lib.quantize(x.astype("float32"), "e4m3", (1, 128))
        qw = self.lib.quantize(w.astype("float32"), "e4m3", (128, 128))
        expected = self.lib.dequantize(qx) @ self.lib.dequantize(qw).T
        assert_allclose(self.lib.gemm(qx, qw.T, out_dtype="float32"), expected, atol=0.1)
        self.assertLess(np.linalg.norm(expected - x @ w.T), 0.05 * np.linalg.norm(expected))

    def test_a_stored_buffer_loads_and_a_damaged_one_does_not(self):
        w = integers(20, 130)
        for name in ("nvfp4", "e4m3"):
            q = self.lib.quantize(w, name)
            for loaded in (self.lib.load_quantized(q.buffer.copy()), pickle.loads(pickle.dumps(q))):
                assert_array_equal(self.lib.dequantize(loaded), self.lib.dequantize(q))
        damaged, newer = q.buffer.copy(), q.buffer.copy()
        damaged[300] ^= 1
        newer[24] = 99
        for buffer, cause in (
            (damaged, "checksum"),
            (newer, "version 99"),
            (q.buffer[:-16].copy(), "truncated|bytes"),
            (np.zeros_like(damaged), "quantised"),
        ):
            self.assertRaisesRegex(tilesmith.Error, cause, self.lib.load_quantized, buffer)

    def test_bad_parts_are_named(self):
        codes, scales, zeros = self.int4_parts(6, 64)
        beyond = codes.copy()
        beyond[4, 9] = 16
        usual = {"codes": codes, "scales": scales, "format": "int4", "block": (1, 32)}
        for change, cause in (
            ({"scales": scales.T}, r"scales has the shape \(2, 6\).*\(6, 2\)"),
            ({"codes": beyond}, "row 4.*9"),
            ({"codes": codes.astype("int8") - 8}, "negative"),
            ({"zeros": zeros + 16}, "zero"),
            ({"g_idx": np.arange(64) % 3}, "g_idx"),
            ({"g_idx": np.ones(64, int)}, "g_idx"),
            ({"block": (1, 24)}, "multiple of 16"),
            ({"format": "int3"}, "not one of int4"),
            ({"global_scale": np.inf}, "finite"),
        ):
            with self.subTest(cause), self.assertRaisesRegex(tilesmith.Error, cause):
                self.lib.from_codes(**usual | change)
        q = self.lib.from_codes(**usual)
        for x, cause in ((integers(3, 64), "float16 or bfloat16"), (integers(3, 65, dtype="float16"), "65")):
            self.assertRaisesRegex(tilesmith.Error, cause, self.lib.gemm, x, q.T)

    def test_empty_matrices(self):
        for rows, k in itertools.product((0, 3), repeat=2):
            q = self.lib.quantize(np.zeros((rows, k), "float16"), "int4", (1, 32), zeros=True)
            y = self.lib.gemm(integers(2, k, dtype="float16"), q.T, out_dtype="float32")
            assert_array_equal(y, np.zeros((2, rows)))
