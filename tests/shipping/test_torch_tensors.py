"""A library's own calls on PyTorch's tensors: autograd, and tensors that are more than their elements."""

import contextlib
import gc
import weakref
from unittest import mock

from installed import ScratchTest, needs_modules, require_gpu

with contextlib.suppress(ImportError):
    import tilesmith
    import torch
    from torch.autograd import forward_ad
    from torch.fx.experimental.proxy_tensor import make_fx
    from torch.testing import assert_close

CONFIG = """Problems:
  - {DataType: [f64, c32], M: 8, N: 8, K: 8, Parameters: {Family: simt, MacroTile: 64x64, DepthU: 8}}
  - {DataType: bf16, Transpose: TN, Sparse: A, M: 64, N: 64, K: 64,
     Parameters: {MacroTile: 64x64, DepthU: 64, ClusterDim: 1x1}}
  - {Operation: [SpMV, SpMM, SpGEMM], DataType: f64, IndexBits: 64}
"""


class Tensors:
    @classmethod
    def setUpClass(cls):
        if cls.device != "cpu":
            require_gpu()
        super().setUpClass()
        cls.path = cls.generate("library", CONFIG)
        cls.lib = tilesmith.open(cls.path, "emulator" if cls.device == "cpu" else torch.device("cuda:0"))

    def setUp(self):
        torch.manual_seed(0)
        self.a, self.b = self.integers(4, 4), self.integers(4, 4)

    def integers(self, *shape, dtype="float64"):
        return torch.randint(-2, 3, shape).to(self.device, getattr(torch, dtype))

    def csr(self, offsets, columns, values):
        parts = (torch.tensor(part, device=self.device) for part in (offsets, columns, values))
        return torch.sparse_csr_tensor(
            *parts, (len(offsets) - 1, 4), dtype=torch.float64, check_invariants=False
        )

    def writers(self):
        yield "out", lambda a, out: self.lib.gemm(a, self.b, out=out)
        yield "y", lambda a, out: self.lib.spmv(a.to_sparse_csr(), self.b, out)

    def test_a_write_counts_as_one_in_place(self):
        for _, write in self.writers():
            for view in (lambda y: y, lambda y: y.T, lambda y: y.detach()):
                y = self.integers(4, 4).requires_grad_().exp()
                with torch.no_grad():
                    assert_close(write(self.a, view(y)), self.a @ self.b)
                self.assertRaisesRegex(RuntimeError, "modified by an inplace", y.sum().backward)

    def test_a_write_is_refused_where_pytorchs_is(self):
        with torch.inference_mode():
            inference = self.a.clone()
        for name, write in self.writers():
            for message, a, out in (
                (f"^{name} requires a gradient", self.a, self.a.clone().requires_grad_()),
                (
                    f"requires a gradient, which a call with {name}",
                    self.a.clone().requires_grad_(),
                    self.a.clone(),
                ),
                (f"^{name} is an inference tensor", self.a, inference),
                (f"strides of {name}", self.a, self.a[0].clone().expand(4, 4)),
            ):
                self.assertRaisesRegex(tilesmith.Error, message, write, a, out)
            with torch.inference_mode():
                assert_close(write(self.a, inference), self.a @ self.b)

    def test_a_gradient_is_never_dropped(self):
        leaf = self.a.clone().requires_grad_()
        for name, call in (
            ("b", lambda: self.lib.gemm(self.a, leaf)),
            ("bias", lambda: self.lib.gemm(self.a, self.a, bias=leaf[0])),
            ("x", lambda: self.lib.spmv(self.a.to_sparse_csr(), leaf)),
            ("csr", lambda: self.lib.spmv(leaf.to_sparse_csr(), self.a)),
            ("a", lambda: self.lib.spgemm(leaf.to_sparse_csr(), self.a.to_sparse_csr()).to_dense()),
            ("w", lambda: self.lib.prune24(leaf.bfloat16())),
        ):
            with torch.no_grad():
                expected = call()
            assert_close(result := call(), expected)
            result += leaf
            self.assertRaisesRegex(tilesmith.Error, f"^{name} required a gradient", result.sum().backward)
        self.assertRaisesRegex(
            tilesmith.Error, "^alpha requires", self.lib.gemm, self.a, self.a, alpha=leaf[0, 0]
        )
        with forward_ad.dual_level(), self.assertRaisesRegex(tilesmith.Error, "^a is a dual tensor"):
            self.lib.gemm(forward_ad.make_dual(self.a, self.b), self.b)

    def test_lazy_conjugates_and_negations_are_read_and_written(self):
        a, b, c = (torch.complex(*self.integers(2, 4, 4, dtype="float32")) for _ in range(3))
        expected = a.mH @ b + c.conj()
        assert_close(self.lib.gemm(a.mH, b, c.conj(), beta=1, out=c.conj()), expected)
        assert_close(c, expected.conj())
        negated = torch.complex(self.a, self.b).conj().imag
        assert_close(self.lib.gemm(negated, self.a, out=negated), -self.b @ self.a)

    def test_tensors_that_are_more_than_their_elements_are_refused(self):
        class Scaled(torch.Tensor):
            @classmethod
            def __torch_function__(cls, function, types, args=(), kwargs=None):
                return super().__torch_function__(function, types, args, kwargs)

        class Tagged(torch.Tensor):
            pass

        a = self.a
        for message, b in (
            ("layout torch.sparse_coo", a.to_sparse()),
            ("layout torch.sparse_csr", a.to_sparse_csr()),
            ("nested", torch.nested.nested_tensor([a, a[1:]])),
            ("nested", torch.nested.nested_tensor([a, a[1:]], layout=torch.jagged)),
            ("quantized", torch.quantize_per_tensor(a.float(), 0.5, 0, torch.qint8)),
            ("MaskedTensor", torch.masked.masked_tensor(a, a > 0)),
            ("Scaled", a.as_subclass(Scaled)),
            ("meta device", a.to("meta")),
        ):
            self.assertRaisesRegex(tilesmith.Error, f"^b is .*{message}", self.lib.gemm, a, b)
            self.assertRaisesRegex(tilesmith.Error, f"^out is .*{message}", self.lib.gemm, a, a, out=b)
        assert_close(self.lib.gemm(a.as_subclass(Tagged), torch.nn.Parameter(a, False)), a @ a)
        self.assertRaises(tilesmith.Error, torch.func.vmap(self.lib.gemm), a, a)

    def test_a_trace_does_not_leave_the_call_out(self):
        def product(a):
            return self.lib.gemm(a, self.b) + 1

        self.assertRaisesRegex(tilesmith.Error, "a trace would lack", torch.jit.trace, product, self.a)
        self.assertRaisesRegex(tilesmith.Error, "a trace would lack", make_fx(product), self.a)
        compiled = torch.compile(product, backend="aot_eager")
        for a in (self.a, -self.a):
            assert_close(compiled(a), a @ self.b + 1)

    def test_a_stored_buffer_is_checked_once_for_each_change(self):
        w, x = (
            self.lib.prune24(self.integers(8, 16, dtype="bfloat16")),
            self.integers(3, 16, dtype="bfloat16"),
        )
        made = self.lib.compress24(w)
        stored = tilesmith.Sparse24(made.buffer.clone(), w.shape, w.dtype)
        with mock.patch("tilesmith._devices.is_capturing", return_value=True):
            self.assertRaisesRegex(tilesmith.Error, "CUDA graph", self.lib.gemm, x, stored.T)
        self.lib.gemm(x, stored.T)
        with mock.patch("tilesmith._devices.is_capturing", return_value=True):
            for weights in (made, stored):
                assert_close(self.lib.gemm(x, weights.T), x @ w.T)
        stored.buffer.copy_(self.lib.compress24(w[:4]).buffer)
        self.assertRaisesRegex(tilesmith.Error, r"holds bfloat16 \(4, 16\)", self.lib.gemm, x, stored.T)

    def test_a_captured_call_keeps_its_library_open(self):
        for is_capturing in (False, True):
            library = tilesmith.open(self.path, self.lib.device)
            with mock.patch("tilesmith._devices.is_capturing", return_value=is_capturing):
                library.gemm(self.a, self.b)
            self.assertEqual(library._native in tilesmith._frameworks._captured.values(), is_capturing)

    def test_csr_products_are_pytorchs(self):
        a, b = self.a.to_sparse_csr(), self.csr([0, 3, 3, 4, 6], [2, 0, 2, 1, 3, 0], [1, 2, 3, 4, 5, 6])
        dense = torch.tensor([[2, 0, 4, 0], [0, 0, 0, 0], [0, 4, 0, 0], [6, 0, 0, 5]]).to(self.a)
        assert_close(self.lib.spmv(a, dense[0]), self.a @ dense[0])
        assert_close(self.lib.spgemm(a, a).to_dense(), self.a @ self.a)
        assert_close(self.lib.spgemm(a, b).to_dense(), self.a @ dense)
        assert_close(self.lib.spgemm(b, a).to_dense(), dense @ self.a)
        self.assertEqual(b.col_indices().tolist(), [2, 0, 2, 1, 3, 0])

    def test_formats_convert_as_pytorchs_do(self):
        layouts = {"csr": self.a.to_sparse_csr(), "coo": self.a.to_sparse_coo(), "dense": self.a}
        for source in layouts.values():
            for to, expected in layouts.items():
                assert_close(self.lib.convert(source, to), expected)
                self.assertTrue(self.lib.convert(source.clone().requires_grad_(), to).requires_grad)

    def test_an_analysed_matrix_follows_its_tensor(self):
        x = torch.arange(1.0, 5).to(self.a)
        for change in (
            lambda a: a.values().mul_(2),
            lambda a: a.copy_(self.csr([0, 0, 3], [0, 1, 2], [5, 6, 7])),
            lambda a: a.add_(self.csr([0, 0, 3], [0, 1, 2], [5, 6, 7])),
            lambda a: a.crow_indices()[1].sub_(1),
            lambda a: a.zero_(),
        ):
            analysed = self.lib.analyse(a := self.csr([0, 2, 3], [0, 1, 3], [1, 2, 3]))
            with mock.patch("tilesmith._csr.naming") as analysis:
                self.assertEqual(self.lib.spmv(analysed, x).tolist(), [5, 12])
            analysis.assert_not_called()
            change(a)
            assert_close(self.lib.spmv(analysed, x), a.to_dense() @ x)


@needs_modules("tilesmith", "torch")
class TestTorchTensors(Tensors, ScratchTest):
    device = "cpu"


@needs_modules("tilesmith", "torch")
class TestTorchTensorsOnGpu(Tensors, ScratchTest):
    device = "cuda"

    def test_a_graph_keeps_what_it_points_to(self):
        library, graph = tilesmith.open(self.path), torch.cuda.CUDAGraph()
        a, x = self.a.to_sparse_csr(), self.b[0]
        analysed = library.analyse(a)
        library.spmv(analysed, library.gemm(self.a, x))
        with torch.cuda.graph(graph):
            a.values().mul_(2)
            y = library.spmv(analysed, library.gemm(self.a, x))
        kept = weakref.ref(analysed)
        del library, analysed
        gc.collect()
        self.assertIsNotNone(kept())
        graph.replay()
        assert_close(y, 2 * self.a @ self.a @ x)
