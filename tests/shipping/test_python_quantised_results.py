"""`quantize_out` gives the very bytes that quantising the result does."""

import unittest

import numpy as np
import tilesmith
from installed import needs_modules, require_gpu
from test_python import PackageTest

SWIGLU = "silu(first(acc)) * second(acc)"
CONFIG = f"""Problems:
  - &tokens {{DataType: f16, Transpose: TN, CodesD: e4m3, M: 256, N: 32, K: 64,
             Parameters: {{MacroTile: 256x32, DepthU: 64, ClusterDim: 1x1}}}}
  - {{<<: *tokens, Epilogue: "{SWIGLU}"}}
  - {{<<: *tokens, Routing: random, Batch: 2}}
  - {{<<: *tokens, CodesD: none, Routing: [none, random], Batch: 2}}
"""


class QuantisedResults:
    """The tests for any device. `put` makes its arrays, and `get` NumPy's."""

    def small(self, *shape):
        """Their sums are exact in any order."""
        return self.put(np.random.default_rng(shape).integers(-3, 4, shape).astype("f2") / 4)

    def assert_quantised(self, got, plain):
        expected = self.lib.quantize(plain, "e4m3")
        self.assertEqual((got.shape, got.dtype), (expected.shape, expected.dtype))
        np.testing.assert_array_equal(self.get(got.buffer), self.get(expected.buffer))

    def test_any_result_is_quantised_and_so_are_repeats(self):
        w = self.small(300, 72)
        for a, b, options in (
            (self.small(70, 72), w.T, {}),
            (self.small(2, 5, 72), w.T, {}),
            (self.small(70, 72), w.T, {"epilogue": SWIGLU}),
            (self.small(70, 72), w.T, {"bias": self.small(300), "activation": "relu"}),
            (self.small(70, 72), w.T, {"alpha": 0}),
            (self.small(3, 5, 72), self.small(72), {}),
            (self.small(0, 72), w.T, {}),
        ):
            for factor in (1, 2):
                with self.subTest(shape=a.shape, options=list(options), factor=factor):
                    got = self.lib.gemm(a * factor, b, quantize_out=True, **options)
                    self.assert_quantised(got, self.lib.gemm(a * factor, b, **options))

    def test_further_outputs_stay_plain(self):
        x, w, epilogue = self.small(9, 72), self.small(130, 72), {"D": "relu(acc)", "before": "acc"}
        got = self.lib.gemm(x, w.T, epilogue=epilogue, quantize_out=True)
        plain = self.lib.gemm(x, w.T, epilogue=epilogue)
        self.assert_quantised(got["D"], plain["D"])
        np.testing.assert_array_equal(self.get(got["before"]), self.get(plain["before"]))

    def test_routed_results(self):
        arrays = self.small(70, 72), self.small(3, 200, 72), self.put(np.array([5, 5, 70]))
        self.assert_quantised(
            self.lib.grouped_gemm(*arrays, quantize_out=True), self.lib.grouped_gemm(*arrays)
        )


class TestQuantisedResults(QuantisedResults, PackageTest):
    config = CONFIG
    put = get = staticmethod(np.asarray)

    def test_what_cannot_be_quantised_is_named(self):
        x, w = self.small(4, 8), self.small(8, 8)
        for message, a, options in (
            ("takes no out", x, {"out": x.copy()}),
            ("no lists", [x, x], {}),
            (r"float16 of the shape \(8,\)", x[0], {}),
            ("the result is float64", x, {"out_dtype": "float64"}),
        ):
            self.refuses(message, self.lib.gemm, a, w, quantize_out=True, **options)


@needs_modules("torch")
class TestQuantisedResultsOnGpu(QuantisedResults, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        require_gpu()
        import torch

        cls.torch, cls.lib = torch, tilesmith.open()

    def put(self, array):
        return self.torch.from_numpy(array).cuda()

    def get(self, tensor):
        return tensor.cpu().numpy()

    def test_a_graph_feeds_the_next_product(self):
        lib, x, w = self.lib, self.small(3000, 256), self.small(2048, 256)
        down = lib.quantize(self.small(256, 1024), "e4m3", (128, 128))

        def layer(x):
            return lib.gemm(lib.gemm(x, w.T, epilogue=SWIGLU, quantize_out=True), down.T)

        layer(x)
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            y = layer(x)
        x.neg_()
        graph.replay()
        expected = lib.gemm(lib.quantize(lib.gemm(x, w.T, epilogue=SWIGLU), "e4m3"), down.T)
        self.assertTrue(self.torch.equal(y, expected))
        self.assertTrue(
            self.torch.equal(self.torch.compile(layer, fullgraph=True, backend="aot_eager")(x), expected)
        )
