"""What only a GPU can show: CuPy's arrays, and the shim over the real cuBLAS."""

import contextlib
import os
import sys

from installed import PREFIX, ScratchTest, needs_modules, require_gpu, run
from test_python import Foreign

with contextlib.suppress(ImportError):
    import numpy as np
    import tilesmith

CUPY_CONFIG = """Problems:
  - {DataType: f16, DestDataType: f32, Transpose: TN, Sparse: [none, A, unstructured], M: 64, N: 64, K: 64}
  - {DataType: c32, M: 8, N: 8, K: 8, Parameters: {Family: simt, MacroTile: 64x64, DepthU: 8}}
  - {Operation: [SpMV, SpGEMM], DataType: f64, IndexBits: 32}
"""
SHIM_CONFIG = """Problems:
  - {DataType: [f16, bf16, tf32, f32, f64, c32], Transpose: TN, M: 64, N: 64, K: 64}
  - {DataType: e4m3, DestDataType: f32, Transpose: TN, M: 64, N: 64, K: 64}
"""


@needs_modules("tilesmith", "cupy")
class TestCuPy(ScratchTest):
    @classmethod
    def setUpClass(cls):
        require_gpu()
        super().setUpClass()
        cls.path = cls.generate("library", CUPY_CONFIG)
        cls.lib = tilesmith.open(cls.path)

    def test_products_run_on_its_current_stream(self):
        import cupy
        from cupyx.scipy import sparse

        lib = self.lib
        host = np.random.default_rng(0).integers(-1, 2, (72, 200)).astype("float64")
        with cupy.cuda.Stream(non_blocking=True):
            w = cupy.asarray(host.astype("float16"))
            pruned = lib.prune24(w)
            for weights, dense in ((w, host), (lib.pack(w), host), (lib.compress24(pruned), pruned.get())):
                np.testing.assert_array_equal(
                    lib.gemm(w, weights.T, out_dtype="float32").get(), host @ dense.T
                )
            a, b = (sparse.csr_matrix(cupy.asarray(each)) for each in (host, host.T.copy()))
            np.testing.assert_array_equal(lib.spmv(a, cupy.asarray(host[0])).get(), host @ host[0])
            np.testing.assert_array_equal(lib.spgemm(a, b).toarray().get(), host @ host.T)

    def test_an_analysed_matrix_follows_changes_and_outlives_its_stream(self):
        import cupy
        from cupyx.scipy import sparse

        parts = np.array([1.0, 2, 3, 0, 4]), np.int32([2, 0, 2, 0, 1]), np.int32([0, 4, 4, 5])
        x = cupy.array([1.0, 2, 3])
        for change in ("sort_indices", "sum_duplicates", "eliminate_zeros"):
            a = sparse.csr_matrix(tuple(map(cupy.asarray, parts)), shape=(3, 3))
            analysed = self.lib.analyse(a)
            getattr(a, change)()
            self.assertEqual(self.lib.spmv(analysed, x).tolist(), [14, 0, 8])
        handle = cupy.cuda.runtime.streamCreate()
        with cupy.cuda.ExternalStream(handle):
            y = self.lib.spmv(analysed, x)
        cupy.cuda.runtime.streamDestroy(handle)
        del analysed
        self.assertEqual(y.tolist(), [14, 0, 8])

    def test_a_graph_keeps_its_library_and_its_workspace(self):
        import cupy

        lib, x = tilesmith.open(self.path), cupy.ones((64, 16385), "float16")  # unaligned rows are copied
        stored = self.lib.compress24(self.lib.prune24(x))
        w, unchecked = (tilesmith.Sparse24(stored.buffer.copy(), stored.shape, stored.dtype) for _ in "ab")
        with cupy.cuda.Stream() as stream:
            out = lib.gemm(x, w.T, out_dtype="float32")
            stream.begin_capture()
            lib.gemm(x, w.T, out=out)
            self.assertRaisesRegex(tilesmith.Error, "CUDA graph", lib.gemm, x, unchecked.T, out=out)
            graph = stream.end_capture()
            del lib
            bystanders = [cupy.zeros(1 << 18, "uint8") for _ in range(64)]
            out.fill(0)
            graph.launch(stream)
            self.assertTrue((out == 8193).all())
            self.assertFalse(any(each.any() for each in bystanders))

    def test_a_device_array_is_copied_on_request(self):
        import cupy

        x = cupy.ones((8, 16), "float16")
        d = self.lib.gemm(Foreign(x), Foreign(x.T), out_dtype="float32")
        cupy.from_dlpack(d, copy=True).fill(0)
        np.testing.assert_array_equal(cupy.from_dlpack(d).get(), np.full((8, 8), 16))
        np.testing.assert_array_equal(np.from_dlpack(d, device="cpu"), np.full((8, 8), 16))
        self.assertRaises(BufferError, np.from_dlpack, d, device="cpu", copy=False)

    def test_complex_values_may_be_aligned_to_their_parts(self):
        import cupy

        a, out = (cupy.arange(9, dtype="float32")[1:].view("complex64").reshape(2, 2) for _ in "ab")
        self.lib.gemm(a, a, out=out)
        np.testing.assert_array_equal(out.get(), a.get() @ a.get())


@needs_modules("torch")
class TestShimUnderPyTorch(ScratchTest):
    def test_its_products_are_served_exactly_and_the_rest_passed_on(self):
        require_gpu()
        report = run(
            sys.executable,
            __file__,
            LD_PRELOAD="libtilesmith_cublas.so",
            LD_LIBRARY_PATH=f"{PREFIX / 'lib'}:{os.environ.get('LD_LIBRARY_PATH', '')}",
            TILESMITH_LIBRARY=self.generate("library", SHIM_CONFIG),
            TILESMITH_SHIM_REPORT=1,
        )
        for kernel in (
            "wgmma_f16",
            "wgmma_bf16",
            "wgmma_tf32",
            "wgmma_e4m3",
            "mma_f32",
            "mma_f64",
            "mma_c32",
        ):
            self.assertRegex(report, f"served by d?{kernel}")
        self.assertIn("cublasLtMatmul served by", report)
        self.assertIn("StridedBatchedEx served by", report)
        self.assertRegex(report, "passed on: .*no kernel for c64")


def multiply_in_pytorch():
    import torch

    def products(x, w):
        return x[0] @ w[0].T, x @ w.mT, torch.nn.functional.linear(x[0], w[0], w[1, :, 0].contiguous())

    for name in ["float16", "bfloat16", "float32", "tf32", "float64", "complex64", "complex128"]:
        torch.set_float32_matmul_precision("high" if name == "tf32" else "highest")
        host = [torch.randint(-1, 2, (2, rows, 136)).double() for rows in (24, 72)]
        x, w = (each.to("cuda", getattr(torch, name, torch.float32)) for each in host)
        graph = torch.cuda.CUDAGraph()
        results = products(x, w)
        with torch.cuda.graph(graph):
            results += products(x, w)
        graph.replay()
        for got, expected in zip(results, 2 * products(*host), strict=True):
            torch.testing.assert_close(got.cpu(), expected, rtol=0, atol=0, check_dtype=False)

    x, w = (torch.randint(-1, 2, (rows, 64), device="cuda").float() for rows in (16, 32))
    scales = (torch.tensor(value, device="cuda") for value in (2.0, 0.25))
    got = torch._scaled_mm(
        x.to(torch.float8_e4m3fn), w.to(torch.float8_e4m3fn).T, *scales, out_dtype=torch.float32
    )
    torch.testing.assert_close(got.cpu(), x.cpu() @ w.cpu().T / 2, rtol=0, atol=0)


if __name__ == "__main__":
    multiply_in_pytorch()
