"""Epilogues from Python, against NumPy in float64."""

import contextlib
import math
import os
from unittest import mock

from installed import PROGRAM, ScratchTest, needs_modules, require_gpu, run
from test_python import CONFIG, Foreign, PackageTest, integers, needs_package

with contextlib.suppress(ImportError):
    import numpy as np
    import tilesmith
    from numpy.testing import assert_allclose, assert_array_equal

with contextlib.suppress(ImportError):
    import torch

WITH_A_NAME = (
    CONFIG
    + """  - {DataType: f16, DestDataType: f32, Transpose: TN, M: 64, N: 64, K: 64,
     Epilogue: {Name: gated, Inputs: {bias: per_m, skip: matrix},
                Outputs: {D: "relu(first(acc + bias)) * second(acc) + skip", before: acc + bias}},
     Parameters: {MacroTile: 128x64, DepthU: 64, ClusterDim: 1x1}}
"""
)
SWIGLU = "silu(first(acc + bias)) * second(acc + bias)"


def wide(array):
    return np.asarray(array, "float64")


def swiglu(sums):
    gate, up = np.split(sums, 2, axis=-1)
    return gate / (1 + np.exp(-gate)) * up


def gated(sums, bias, skip):
    return np.maximum(np.split(sums + bias, 2, axis=-1)[0], 0) * np.split(sums, 2, axis=-1)[1] + skip


@needs_package
class TestEpilogues(PackageTest):
    config = WITH_A_NAME

    def setUp(self):
        self.a, self.b = integers(5, 7), integers(7, 6)
        self.acc = wide(self.a) @ wide(self.b)

    def fused(self, epilogue, out=None, **inputs):
        return self.lib.gemm(self.a, self.b, epilogue=epilogue, inputs=inputs, out=out)

    def test_functions_agree_with_numpy(self):
        v, g, x = integers(6), integers(5, 6), self.acc / 8
        for text, expected in {
            "relu(acc + v) * g": np.maximum(x + v, 0) * g,
            "where(acc > v, exp(acc), sqrt(abs(g))) - log(2 + v * v)": np.where(
                x > v, np.exp(x), abs(g) ** 0.5
            )
            - np.log(2 + v * v),
            "clamp(tanh(acc) / 3, -0.25, 0.25) + min(v, g)": np.clip(np.tanh(x) / 3, -0.25, 0.25)
            + np.minimum(v, g),
            "erf(acc) * (v != g)": np.vectorize(math.erf)(x) * (v != g),
        }.items():
            got = self.lib.gemm(self.a, self.b, alpha=0.125, epilogue=text, inputs={"v": v, "g": g})
            assert_allclose(got, expected, rtol=1e-5, atol=1e-5, err_msg=text)

    def test_inputs_broadcast_by_their_shapes(self):
        a = integers(2, 3, 5, 7)
        shapes = [(), (1,), (6,), (1, 6), (5, 1), (5, 6), (3, 1, 1), (2, 1, 1, 6), (3, 5, 1), (2, 3, 5, 6)]
        for x in (2, -0.5, True, np.float32(3), *(np.asarray(integers(*shape)) for shape in shapes)):
            for out in (None, np.empty((2, 3, 6, 5), "float32").swapaxes(-1, -2)):
                got = self.lib.gemm(a, self.b, epilogue="acc - x", inputs={"x": x}, out=out)
                assert_array_equal(got, wide(a) @ self.b - x, err_msg=str(np.shape(x)))

    def test_inputs_may_have_any_strides_and_their_own_types(self):
        for x in (
            integers(6, 5).T,
            integers(10, 12)[::2, ::2],
            integers(5, 9)[::-1, :6],
            integers(12)[::-2],
            integers(5, 4)[:, :1],
            np.broadcast_to(integers(6), (5, 6)),
            integers(5, 6, dtype=">f4"),
            integers(5, 6, dtype="int8"),
            integers(6, dtype="float16"),
        ):
            for out in (None, np.empty((6, 5), "float32").T):
                assert_array_equal(self.fused("acc * x", out, x=x), self.acc * x)
        a, x = integers(3, 5, 7), integers(3, 5, 6)[::-1]
        assert_array_equal(self.lib.gemm(a, self.b, epilogue="acc * x", inputs={"x": x}), a @ self.b * x)

    def test_vectors_and_empty_products(self):
        for a_shape, b_shape in [
            ((7,), (7, 6)),
            ((6, 7), (7,)),
            ((2, 6, 7), (7,)),
            ((7,), (2, 7, 6)),
            ((1, 7), (7, 6)),
            ((3, 7), (7, 2)),
            ((0, 7), (7, 6)),
            ((5, 0), (0, 6)),
        ]:
            with self.subTest(a=a_shape, b=b_shape):
                a, b = integers(*a_shape), integers(*b_shape)
                acc = wide(a) @ b
                x, y = integers(*acc.shape), integers(*acc[..., ::2].shape)
                assert_array_equal(self.lib.gemm(a, b, epilogue="acc + x", inputs={"x": x}), acc + x)
                got = self.lib.gemm(a, b, epilogue="even(acc + x) - odd(acc) * y", inputs={"x": x, "y": y})
                assert_array_equal(got, (acc + x)[..., ::2] - acc[..., 1::2] * y)
        v = integers(7)
        self.assertEqual(self.lib.gemm(v, v, epilogue="acc + x", inputs={"x": 1}), v @ v + 1)
        self.refuses("no axis to halve", self.lib.gemm, v, v, epilogue="even(acc)")

    def test_a_gate_goes_along_the_last_axis_whatever_the_layout_of_out(self):
        bias, scale, row = integers(6), integers(3), integers(5, 1)
        for out in (None, np.empty((5, 3), "float32"), np.empty((3, 5), "float32").T):
            got = self.fused(SWIGLU + " * scale + row", out, bias=bias, scale=scale, row=row)
            assert_allclose(got, swiglu(self.acc + bias) * scale + row, rtol=1e-5, atol=1e-5)

    def test_sparse_operands(self):
        x, bias = integers(2, 6, 128, dtype="float16"), integers(72)
        pruned = self.lib.prune24(integers(72, 128, dtype="float16"))
        acc, options = wide(x) @ wide(pruned).T, {"out_dtype": "float32", "inputs": {"bias": bias}}
        for w in (self.lib.compress24(pruned), self.lib.pack(pruned)):
            expected = swiglu(acc + bias)
            assert_allclose(self.lib.gemm(x, w.T, epilogue=SWIGLU, **options), expected, rtol=1e-5, atol=1e-5)
            got = self.lib.gemm(w, x[0, 0], epilogue=SWIGLU, **options)
            assert_allclose(got, expected[0, 0], rtol=1e-5, atol=1e-5)

            # The library has these only with a column-major result.
            inputs = {"g": integers(72, 6), "v": integers(6), "r": bias[:, None]}
            got = self.lib.gemm(w, x[1].T, epilogue="acc * g + v - r", inputs=inputs, out_dtype="float32")
            assert_array_equal(got, acc[1].T * inputs["g"] + inputs["v"] - inputs["r"])
            self.refuses(
                r"gemm\(x, w.T\)", self.lib.gemm, w, x[1].T, epilogue="odd(acc)", out_dtype="float32"
            )

    def test_several_outputs(self):
        outputs = {"before": "acc + 1", "D": "even(acc)", "sign": "odd(acc) > 0"}
        got = self.lib.gemm(
            self.a, self.b, epilogue=outputs, out_dtype={"before": np.float16, "sign": "int8"}
        )
        assert_array_equal(got["D"], self.acc[:, ::2].astype("float32"), strict=True)
        assert_array_equal(got["before"], (self.acc + 1).astype("float16"), strict=True)
        assert_array_equal(got["sign"], (self.acc[:, 1::2] > 0).astype("int8"), strict=True)
        self.assertEqual(list(self.fused({"D": "acc"})), ["D"])
        self.assertEqual(self.fused("D = acc; half:f16 = acc / 2")["half"].dtype, "float16")

        both = np.empty((5, 12), "float32")
        out = {"D": both[:, :6], "minus": both[:, 6:]}
        self.assertIs(self.fused({"D": "acc", "minus": "-acc"}, out)["minus"], out["minus"])
        assert_array_equal(both, np.hstack([self.acc, -self.acc]))
        for other in (both[:, :6], both[:, 3:9], both[:, ::2]):
            self.refuses("overlap", self.fused, {"D": "acc", "e": "-acc"}, {"D": both[:, :6], "e": other})

    def test_an_output_may_be_an_input_or_overlap_one(self):
        h = integers(6, 6)
        for out, x in ((h[:5], h[:5]), (h[1:], h[:5]), (h[:5], h[0]), (h.T[:5], h.T[:5]), (h[:5], h.T[:5])):
            expected = self.acc - x
            self.assertIs(self.fused("acc - x", out, x=x), out)
            assert_array_equal(out, expected)
        x = h[:5]
        expected = {"D": self.acc + x, "e": 2 * x}
        for name, got in self.fused({"D": "acc + x", "e": "2 * x"}, {"e": x}, x=x).items():
            assert_array_equal(got, expected[name])

    def test_a_name_finds_its_kernel_even_for_one_row(self):
        log = self.folder / "calls.log"
        with mock.patch.dict(os.environ, TILESMITH_LOG=str(log)):
            lib = tilesmith.open(self.path, "emulator")
        w, bias = integers(144, 64, dtype="float16"), integers(144)
        for rows in (1, 20):
            x, skip = integers(rows, 64, dtype="float16"), integers(rows, 72)
            inputs = {"bias": bias[None], "skip": skip}
            got, acc = lib.gemm(x, w.T, epilogue="gated", inputs=inputs, out_dtype="float32"), wide(x) @ w.T
            assert_array_equal(got["D"], gated(acc, bias, skip))
            assert_array_equal(got["before"], acc + bias)
            keys = log.read_text().splitlines()[-1].split()[2:]
            self.assertIn("compiled in", run(PROGRAM, "explain", "--library", self.path, *keys))
        self.refuses("inputs lacks 'skip'", self.fused, "gated", bias=1)
        self.refuses("none named 'gate'; it has gated", self.fused, "gate")

    def test_any_array_with_dlpack(self):
        x = integers(5, 6)
        got = self.lib.gemm(Foreign(self.a), Foreign(self.b), epilogue="acc * x", inputs={"x": Foreign(x)})
        assert_array_equal(np.from_dlpack(got), self.acc * x)
        self.refuses(r"inputs\['x'\] must be arrays of one framework", self.fused, "acc * x", x=Foreign(x))

    def test_mistakes_are_told_in_the_callers_terms(self):
        out, x = np.full((5, 6), 7, "float32"), integers(6)
        for message, epilogue, inputs in [
            ("D, column 12: 'y' is no input; there are acc, x", "relu(acc + y)", {"x": x}),
            ("e, column 5: expected a number", {"D": "acc", "e": "acc*"}, {}),
            ("D, column 4: expected an operator", "acc\0 + 1", {}),
            ("D, column 5: expected an operator", "acc \N{MINUS SIGN} 1", {}),
            ("D, column 4: expected an operator, found ';'", {"D": "acc; e = 1"}, {}),
            ("no output is named D", {"d": "acc"}, {}),
            ("no output is named D", "", {}),
            ("epilogue is 3, and not a string", 3, {}),
            ("no expression uses the input 'x'", "acc", {"x": x}),
            ("a name takes only", "acc + x", {"x\0": 1}),
            ("which is an output", "acc", {"D": x}),
            (r"\['x'\] has the shape \(5,\), which does not broadcast to \(5, 6\)", "acc + x", {"x": x[:5]}),
            (r"\['x'\] is a list, and neither", "acc + x", {"x": [1]}),
            (r"\['x'\] is a complex, and neither", "acc + x", {"x": 1j}),
            (r"\['x'\] is a NoneType", "acc + x", {"x": None}),
            (r"\['x'\] is of int64", "acc + x", {"x": x.astype("int64")}),
            ("'x' is f64, but", "acc + x", {"x": np.array(1.0)}),
            (r"\['x'\] is a masked array", "acc + x", {"x": np.ma.masked_equal(x, x[0])}),
            (r"out has the shape \(5, 6\), but the result \(5, 3\)", "even(acc)", {}),
            ("all of the last axis in one place", "even(acc + x) + x", {"x": x}),
        ]:
            self.refuses(message, self.fused, epilogue, out, **inputs)
        assert_array_equal(out, 7)

        gemm = self.lib.gemm
        self.refuses(r"\(6,\), which does not broadcast to \(5, 3\)", self.fused, "odd(acc) * x", x=x)
        self.refuses(r"shape \(5, 5\) is odd", gemm, self.a, self.a.T, epilogue="odd(acc)")
        self.refuses("out has 'e', but the epilogue's outputs are D", self.fused, "acc", {"e": out})
        self.refuses("no epilogue", gemm, self.a, self.b, inputs={"x": x})
        self.refuses("not a dict", gemm, self.a, self.b, epilogue="acc", inputs=[x])
        self.refuses("complex", gemm, self.a.astype("complex64"), self.b.astype("complex64"), epilogue="acc")
        for name, value in {"c": out, "beta": 0, "bias": x, "activation": "relu"}.items():
            self.refuses(f"takes the place of {name}", gemm, self.a, self.b, epilogue="acc", **{name: value})


class OnTensors:
    @classmethod
    def setUpClass(cls):
        if cls.device != "cpu":
            require_gpu()
        super().setUpClass()
        cls.lib = tilesmith.open(cls.generate("library", WITH_A_NAME), cls.device.replace("cpu", "emulator"))

    def setUp(self):
        self.x, self.w = (self.integers(*shape).half() for shape in ((2, 70, 192), (272, 192)))
        self.bias, self.skip = self.integers(272), self.integers(2, 70, 136)

    def integers(self, *shape):
        return torch.from_numpy(integers(*shape)).to(self.device)

    def test_names_and_text_on_dense_and_sparse_weights(self):
        pruned, inputs = self.lib.prune24(self.w), {"bias": self.bias, "skip": self.skip}
        acc, bias, skip = (
            wide(self.x.cpu()) @ wide(pruned.cpu()).T,
            wide(self.bias.cpu()),
            wide(self.skip.cpu()),
        )
        for w in (pruned, self.lib.compress24(pruned), self.lib.pack(pruned)):
            got = self.lib.gemm(self.x, w.T, epilogue="gated", inputs=inputs, out_dtype=torch.float32)
            assert_array_equal(got["D"].cpu(), gated(acc, bias, skip))
            assert_array_equal(got["before"].cpu(), acc + bias)
            scaled = {"bias": self.bias, "s": self.bias[0]}
            got = self.lib.gemm(self.x, w.T, epilogue=SWIGLU + " + s", inputs=scaled, out_dtype=torch.float32)
            assert_allclose(got.cpu(), swiglu(acc + bias) + bias[0], rtol=1e-5, atol=1e-4)

    def test_autograd_learns_of_inputs_and_writes(self):
        def call(**options):
            outputs = {"D": "acc + bias", "e": "acc"}
            return self.lib.gemm(self.x[0], self.w.T, epilogue=outputs, inputs={"bias": self.bias}, **options)

        out = {"D": self.integers(70, 272), "e": self.integers(70, 272)}
        call(out=out)
        self.assertTrue(all(each._version > 0 for each in out.values()))
        self.bias.requires_grad_()
        self.assertRaisesRegex(tilesmith.Error, r"inputs\['bias'\] requires a gradient", call, out=out)
        for result in call(out_dtype="float32").values():
            self.assertRaisesRegex(tilesmith.Error, "no derivative", result.sum().backward)


@needs_modules("tilesmith", "numpy", "torch")
class TestEpiloguesOnTensors(OnTensors, ScratchTest):
    device = "cpu"


@needs_modules("tilesmith", "numpy", "torch")
class TestEpiloguesOnGpu(OnTensors, ScratchTest):
    device = "cuda:0"

    def test_a_graph_reads_a_scalar_at_each_replay(self):
        scale, h = torch.ones((), device=self.device), self.integers(2, 70, 272)

        def step():
            self.lib.gemm(self.x, self.w.T, epilogue="h + s * acc", inputs={"h": h, "s": scale}, out=h)

        expected = h.double() + 3 * (self.x.double() @ self.w.double().T)
        step()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            step()
        scale.fill_(2)
        graph.replay()
        assert_array_equal(h.cpu(), expected.cpu())

    def test_an_input_in_host_memory_is_refused(self):
        with self.assertRaisesRegex(tilesmith.Error, r"inputs\['s'\] is in host memory"):
            self.lib.gemm(self.x, self.w.T, epilogue="s * acc", inputs={"s": torch.ones(())})
