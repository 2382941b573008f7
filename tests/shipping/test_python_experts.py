"""Routed products and whole layers of experts, against NumPy on the emulator and PyTorch on a GPU."""

import unittest

import numpy as np
import tilesmith
from installed import needs_modules, require_gpu

GPT_OSS = (
    "min(even(acc + bias), limit) * sigmoid(1.702 * min(even(acc + bias), limit))"
    " * (clamp(odd(acc + bias), -limit, limit) + 1)"
)


def silu(x):
    return x / (1 + np.exp(-x))


def swiglu(acc, _expert):
    gate, up = np.split(acc, 2, axis=-1)
    return silu(gate) * up


def layer_of(x, gate_up, down, ids, weights, activation=swiglu, down_bias=None):
    y = np.zeros(x.shape)
    for (token, choice), expert in np.ndenumerate(ids):
        if 0 <= expert < len(gate_up):
            result = down[expert] @ activation(gate_up[expert] @ x[token].astype(float), expert)
            y[token] += weights[token, choice] * (result + (0 if down_bias is None else down_bias[expert]))
    return y


def products_of(x, w, ends):
    return np.concatenate(
        [rows @ each.T for rows, each in zip(np.split(x.astype(float), ends), w, strict=False)]
    )


class Experts:
    """The tests for any device. `put` makes its arrays, and `get` NumPy's."""

    def setUp(self):
        self.random = np.random.default_rng(24)

    def normal(self, *shape):
        """Weights keep their inputs' size."""
        return (self.random.standard_normal(shape) / (shape[-1] ** 0.5 if len(shape) == 3 else 1)).astype(
            "f2"
        )

    def assert_near(self, got, expected, tolerance=3e-3):
        self.assertEqual(tuple(got.shape), expected.shape)
        np.testing.assert_allclose(
            self.get(got), expected, rtol=0, atol=tolerance * np.abs(expected).max(initial=0)
        )

    def routing(self, tokens, top, experts):
        ids = np.argsort(self.random.random((tokens, experts)))[:, :top].astype("i4")
        return ids, self.random.random((tokens, top)).astype("f4")

    def test_rows_go_to_their_experts(self):
        x, w, bias = self.normal(40, 72), self.normal(5, 24, 72), self.normal(5, 24)
        for ends in ([3, 3, 20, 39, 40], [0, 0, 40, 40, 40], [0, 0, 0, 0, 40]):
            for dtype in ("i4", "i8"):
                got = self.lib.grouped_gemm(
                    *map(self.put, (x, w, np.array(ends, dtype))), bias=self.put(bias)
                )
                self.assert_near(got, products_of(x, w, ends) + np.repeat(bias, np.diff([0, *ends]), axis=0))

    def test_rows_are_gathered_and_those_after_the_last_end_left_alone(self):
        x, w, out = self.normal(9, 72), self.normal(3, 24, 72), self.put(np.full((20, 24), 7, "f2"))
        rows, ends = self.random.integers(-1, 10, 20), np.array([4, 11, 15])
        self.lib.grouped_gemm(self.put(x), self.put(w), self.put(ends), rows=self.put(rows), out=out)
        gathered = np.where(((rows >= 0) & (rows < 9))[:, None], x[rows % 9], 0)
        self.assert_near(out[:15], products_of(gathered, w, ends))
        self.assertTrue((self.get(out[15:]) == 7).all())

    def test_bad_ends_stay_in_bounds(self):
        x, w = self.put(self.normal(20, 72)), self.put(self.normal(5, 24, 72))
        room = self.put(np.full((60, 24), 7, "f2"))
        for ends in (
            [-5, 30, 2, 2**31 - 1, -(2**31)],
            [20, 0, 20, 0, 20],
            [2**40, -(2**40), 5, 2**32 + 1, 9],
        ):
            self.lib.grouped_gemm(x, w, self.put(np.array(ends)), out=room[20:40])
        self.assertTrue((self.get(room[:20]) == 7).all() and (self.get(room[40:]) == 7).all())

    def test_a_layer_takes_any_routing(self):
        x, gate_up, down = self.normal(7, 72), self.normal(6, 48, 72), self.normal(6, 72, 24)
        ids, weights = self.routing(7, 3, 6)
        strays = np.where(ids % 2 == 0, ids, np.array([-1, 6, 2**32 + 1]))
        for each in (ids, strays, np.full_like(ids, 4), np.full_like(ids, -1)):
            shares = np.where((each >= 0) & (each < 6), weights, np.nan).astype("f4")
            got = self.lib.moe(*map(self.put, (x, gate_up, down, each, shares)))
            self.assert_near(got, layer_of(x, gate_up, down, each, weights))
        for tokens, top in ((0, 3), (7, 0)):
            few = x[:tokens], gate_up, down, ids[:tokens, :top], weights[:tokens, :top]
            self.assert_near(self.lib.moe(*map(self.put, few)), np.zeros((tokens, 72)))

    def test_many_choices_are_sorted_among_the_most_experts(self):
        x, gate_up, down = self.normal(150, 8), self.normal(1024, 16, 8), self.normal(1024, 8, 8)
        ids, weights = self.routing(150, 9, 20)
        arrays = x, gate_up, down, 1023 - 53 * ids, weights
        self.assert_near(self.lib.moe(*map(self.put, arrays)), layer_of(*arrays))

    def test_a_layer_takes_an_epilogue_with_inputs_by_expert(self):
        x, gate_up, down = 3 * self.normal(7, 72), self.normal(6, 48, 72), self.normal(6, 72, 24)
        bias, down_bias = self.normal(6, 48), self.normal(6, 72)
        arrays = x, gate_up, down, *self.routing(7, 2, 6)

        def clamped(acc, expert):
            gate, up = np.minimum((acc + bias[expert])[::2], 2), np.clip((acc + bias[expert])[1::2], -2, 2)
            return silu(1.702 * gate) / 1.702 * (up + 1)

        inputs = {"bias": self.put(bias), "limit": 2}
        got = self.lib.moe(
            *map(self.put, arrays), epilogue=GPT_OSS, inputs=inputs, down_bias=self.put(down_bias)
        )
        self.assert_near(got, layer_of(*arrays, clamped, down_bias))

    def test_a_layer_takes_compressed_experts(self):
        lib, x, (ids, weights) = self.lib, self.normal(9, 136), self.routing(9, 2, 3)
        dense = self.put(self.normal(3, 256, 136)), self.put(self.normal(3, 136, 128))
        for compress, expand, tolerance in (
            (lambda w: lib.quantize(w, "int4"), lib.dequantize, 3e-3),
            (
                lambda w: lib.quantize(w, "e4m3", (128, 128)),
                lib.dequantize,
                0.08,
            ),  # the tokens are rounded too
            (lambda w: lib.compress24(lib.prune24(w)), lib.decompress24, 3e-3),
        ):
            stacks = [compress(w) for w in dense]
            got = lib.moe(self.put(x), *stacks, self.put(ids), self.put(weights))
            self.assert_near(
                got, layer_of(x, *(self.get(expand(w)) for w in stacks), ids, weights), tolerance
            )


class TestPythonExperts(Experts, unittest.TestCase):
    put = get = staticmethod(np.asarray)

    @classmethod
    def setUpClass(cls):
        cls.lib = tilesmith.open(device="emulator")

    def test_what_does_not_fit_is_named(self):
        x, gate_up, down = self.normal(7, 72), self.normal(6, 48, 72), self.normal(6, 72, 24)
        ids, weights = self.routing(7, 2, 6)
        for message, call in {
            "w has 6 experts, but ends 2": lambda: self.lib.grouped_gemm(x, gate_up, np.array([3, 7])),
            "ends is float64": lambda: self.lib.grouped_gemm(x, gate_up, np.ones(6)),
            "each of 7 experts, but w has 6; a matrix needs": lambda: self.lib.grouped_gemm(
                x, gate_up, np.ones(6, int), epilogue="acc * gate", inputs={"gate": self.normal(7, 48)}
            ),
            "cannot be multiplied": lambda: self.lib.grouped_gemm(x, down, np.ones(6, int)),
            "number of experts is 1025": lambda: self.lib.grouped_gemm(
                x, self.normal(1025, 1, 72), np.ones(1025, int)
            ),
            r"not \[experts, outputs, inputs\]": lambda: self.lib.moe(x, gate_up[0], down, ids, weights),
            "number of experts is 0": lambda: self.lib.grouped_gemm(
                x, gate_up[:0], np.ones(0, int), quantize_out=True
            ),
            "gate_up is None": lambda: self.lib.moe(x, None, down, ids, weights),
            "x is float32, but w is quantised": lambda: self.lib.grouped_gemm(
                x.astype("f4"), self.lib.quantize(gate_up, "int4"), np.ones(6, int)
            ),
            "the epilogue leaves 24": lambda: self.lib.moe(x, gate_up, down[:, :, :16], ids, weights),
            "the epilogue leaves 48": lambda: self.lib.moe(
                x, gate_up, down, ids, weights, epilogue="relu(acc)"
            ),
            r"ids \(7, 2\) and weights \(7, 1\)": lambda: self.lib.moe(x, gate_up, down, ids, weights[:, :1]),
            "x is float32, but gate_up float16": lambda: self.lib.moe(
                x.astype("f4"), gate_up, down, ids, weights
            ),
            "gate_up is not e4m3": lambda: self.lib.moe(x, gate_up, down, ids, weights, quantize_tokens=True),
        }.items():
            with self.subTest(message), self.assertRaisesRegex(tilesmith.Error, message):
                call()


@needs_modules("torch")
class TestExpertsOnGpu(Experts, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        require_gpu()
        import torch

        cls.torch, cls.lib = torch, tilesmith.open()

    def put(self, array):
        return self.torch.from_numpy(np.ascontiguousarray(array)).cuda()

    def get(self, tensor):
        return tensor.float().cpu().numpy()

    def test_a_graph_follows_the_routing(self):
        torch = self.torch
        for tokens in (5, 700):
            x, gate_up, down = self.normal(tokens, 256), self.normal(8, 256, 256), self.normal(8, 256, 128)
            arrays = [self.put(each) for each in (x, gate_up, down, *self.routing(tokens, 2, 8))]
            self.lib.moe(*arrays)
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                y = self.lib.moe(*arrays)
            for experts in (8, 2, 8):
                ids, weights = self.routing(tokens, 2, experts)
                arrays[3].copy_(self.put(ids))
                arrays[4].copy_(self.put(weights))
                graph.replay()
                self.assert_near(y, layer_of(x, gate_up, down, ids, weights))
                self.assertTrue(torch.equal(y, self.lib.moe(*arrays)))
