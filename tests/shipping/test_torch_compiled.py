"""`Library.gemm` under torch.compile, and its repeats on PyTorch's tensors."""

import contextlib
from unittest import mock

from installed import ScratchTest, needs_modules, require_gpu

with contextlib.suppress(ImportError):
    import tilesmith
    import torch
    from torch.testing import assert_close
    from torch.utils._pytree import tree_map_only


def assert_equal(got, expected):
    assert_close(got, expected, rtol=0, atol=0)


class Compiled:
    @classmethod
    def setUpClass(cls):
        if cls.device != "cpu":
            require_gpu()
        super().setUpClass()
        cls.lib = tilesmith.open(device="emulator" if cls.device == "cpu" else "auto")

    def setUp(self):
        torch.manual_seed(0)
        torch.compiler.reset()

    def signs(self, *shape, dtype="bfloat16"):
        return torch.randint(-1, 2, shape).to(self.device, getattr(torch, dtype))

    def assert_compiles(self, function, make_arguments, backend="aot_eager"):
        """As one graph for any number of tokens, with the results and the writes of the eager call."""
        torch.compiler.reset()
        compiled = torch.compile(function, fullgraph=True, backend=backend)
        for tokens in (3, 5, 7, 1):
            arguments = make_arguments(tokens)
            copies = tree_map_only(torch.Tensor, torch.clone, arguments)
            with torch.compiler.set_stance("fail_on_recompile" if tokens == 7 else "default"):
                got = compiled(*arguments)
            assert_equal([got, arguments], [function(*copies), copies])

    def test_fields_and_epilogues_stay_in_the_graph(self):
        gemm, signs = self.lib.gemm, self.signs
        w, bias, scales = signs(8, 16), signs(8), signs(8, dtype="float32")
        for function in (
            lambda x, h: gemm(x, w.T, h, 2, 1, bias, ("clamp", -2, 3)) + 1,
            lambda x, h: gemm(x[0], w.T, scale_b=scales, out_dtype=torch.float32),
            lambda x, h: gemm(x, w.T, epilogue="relu(acc + b) * g - s", inputs={"b": bias, "g": h, "s": 0.5}),
            lambda x, h: gemm(x, w.T, epilogue="swiglu").sum(-1),
            lambda x, h: gemm(x, w.T, epilogue={"D": "abs(acc)", "E": "acc"}, out_dtype={"E": "float32"}),
            lambda x, h: gemm(x, w.T, epilogue="E = acc; D = h + acc", inputs={"h": h}, out={"D": h})["E"]
            * h,
            lambda x, h: gemm(x, w.T, h, beta=1, out=h) * 2,
            lambda x, h: gemm([x, x[:1]], w.T),
        ):
            self.assert_compiles(function, lambda tokens: (signs(tokens, 16), signs(tokens, 8)))

    def test_quantised_weights_and_tokens_stay_in_the_graph(self):
        lib, w = self.lib, self.signs(8, 160)
        int4, e4m3 = lib.quantize(w, "int4"), lib.quantize(w, "e4m3", (128, 128))

        def layers(x):
            return lib.gemm(x, int4.T), lib.gemm(lib.quantize(x + 1, "e4m3", (1, 128)), e4m3.T)

        self.assert_compiles(layers, lambda tokens: (self.signs(tokens, 160),))
        x = self.signs(4, 160)
        assert_close(layers(x), (x @ lib.dequantize(int4).T, (x + 1) @ w.T), rtol=0.01, atol=0.01)

    def test_further_outputs_and_sparse_weights_pass_through_inductor(self):
        lib, w = self.lib, self.lib.prune24(self.signs(8, 16))
        compressed, packed = lib.compress24(w), lib.pack(w)

        def layers(x, before, amax):
            y = lib.gemm(x + 1, compressed.T, activation="relu", pre_activation=before, amax=amax)
            return y * amax, lib.gemm(packed, x.T) + 1

        def arguments(tokens):
            return self.signs(tokens, 16), self.signs(tokens, 8), self.signs(1, dtype="float32")

        self.assert_compiles(layers, arguments, "inductor")

    def test_a_factor_in_a_tensor_may_change(self):
        x = self.signs(4, 16)
        compiled = torch.compile(
            lambda s: self.lib.gemm(x, x.T, alpha=s), fullgraph=True, backend="aot_eager"
        )
        for alpha in range(1, 20):
            assert_equal(compiled(torch.tensor(alpha / 2, device=self.device)), alpha / 2 * (x @ x.T))

    def test_a_gradient_is_never_dropped(self):
        x, w = self.signs(4, 16), torch.nn.Parameter(self.signs(8, 16))
        y = torch.compile(lambda x: self.lib.gemm(x, w.T) + w.sum(), fullgraph=True, backend="aot_eager")(x)
        assert_equal(y, x @ w.T + w.sum())
        self.assertRaisesRegex(tilesmith.Error, "no derivative", y.sum().backward)
        writing = torch.compile(lambda out: self.lib.gemm(x, w.T, out=out), backend="aot_eager")
        self.assertRaisesRegex(tilesmith.Error, "requires a gradient", writing, self.signs(4, 8))

    def test_no_other_derivative_is_dropped(self):
        x = self.signs(4, 16)

        def product(a):
            return self.lib.gemm(a, x.T).sum() + a.sum()

        for derive in (torch.func.grad(product), lambda a: torch.func.jvp(product, (a,), (a,))):
            for options in ({}, {"fullgraph": True}):
                torch.compiler.reset()
                self.assertRaises(RuntimeError, torch.compile(derive, backend="aot_eager", **options), x)

    def test_numbers_and_the_library_may_change(self):
        x, other = self.signs(4, 16), tilesmith.open(device=self.lib.device)
        compiled = torch.compile(
            lambda lib, s: lib.gemm(x, x.T, epilogue="acc + s", inputs={"s": s}),
            fullgraph=True,
            backend="aot_eager",
        )
        for lib, s in ((self.lib, 2.0), (self.lib, 3.0), (other, 4.0)):
            assert_equal(compiled(lib, s), x @ x.T + s)

    def test_a_bad_call_raises_its_own_error(self):
        x = self.signs(4, 16)
        bad = torch.compile(lambda x: self.lib.gemm(x, x), backend="aot_eager")
        self.assertRaisesRegex(Exception, "they cannot be multiplied", bad, x)

    def test_a_repeat_heeds_autograd_and_buffers(self):
        lib, w = self.lib, torch.nn.Parameter(self.lib.prune24(self.signs(8, 16)))
        x, out, sparse = self.signs(4, 16), self.signs(4, 8), lib.compress24(w)
        with torch.no_grad():
            lib.gemm(x, w.T), lib.gemm(x, w.T, out=out), lib.gemm(x, sparse.T)
            version = out._version
            with mock.patch("tilesmith._library.launch") as first_call:
                assert_equal(lib.gemm(-x, w.T, out=out), -x @ w.T)
                assert_equal(lib.gemm(-x, sparse.T), out)
            first_call.assert_not_called()
            self.assertGreater(out._version, version)
            assert_equal(lib.gemm(x._neg_view(), w.T), out)
            with torch.inference_mode():
                frozen = lib.gemm(x, w.T, out=out.clone())
            self.assertRaisesRegex(tilesmith.Error, "inference tensor", lib.gemm, x, w.T, out=frozen)
        self.assertRaisesRegex(tilesmith.Error, "no derivative", lib.gemm(x, w.T).sum().backward)
        self.assertRaisesRegex(tilesmith.Error, "requires a gradient", lib.gemm, x, w.T, out=out)
        sparse.buffer[:8] = 0
        self.assertRaisesRegex(tilesmith.Error, "the buffer of b", lib.gemm, x, sparse.T)


@needs_modules("tilesmith", "torch")
class TestTorchCompiled(Compiled, ScratchTest):
    device = "cpu"


@needs_modules("tilesmith", "torch")
class TestTorchCompiledOnGpu(Compiled, ScratchTest):
    device = "cuda"

    def test_a_kernel_is_generated_and_repeated_during_a_capture(self):
        x, graph = self.signs(4, 16), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            results = [self.lib.gemm(x, x.T, epilogue="acc * acc - s", inputs={"s": s}) for s in (1, 2)]
        x.copy_(self.signs(4, 16))
        graph.replay()
        assert_equal(results, [((x @ x.T).float() ** 2 - s).bfloat16() for s in (1, 2)])
