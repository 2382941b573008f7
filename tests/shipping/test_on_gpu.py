"""What only a GPU can show: CuPy's arrays, and the shim over the real cuBLAS."""

import contextlib
import os
import sys
import weakref

from installed import PREFIX, ScratchTest, needs_modules, require_gpu, run

with contextlib.suppress(ImportError):
    import numpy as np
    import tilesmith

CUPY_CONFIG = """Problems:
  - {DataType: f16, DestDataType: f32, Transpose: TN, Sparse: [none, A, unstructured], M: 64, N: 64, K: 64}
  - {Operation: [SpMV, SpGEMM], DataType: f64, IndexBits: 32}
"""
SHIM_CONFIG = "Problems: [{DataType: [f16, bf16, tf32, f32, f64, c32], Transpose: TN, M: 64, N: 64, K: 64}]"


@needs_modules("tilesmith", "cupy")
class TestCuPy(ScratchTest):
    def test_products_run_on_its_current_stream(self):
        require_gpu()
        import cupy
        from cupyx.scipy import sparse

        lib = tilesmith.open(self.generate("library", CUPY_CONFIG))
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

        with cupy.cuda.Stream(non_blocking=True) as stream:
            analysed, used = lib.analyse(a), weakref.ref(stream)
        del stream
        self.assertIsNotNone(used())
        del analysed  # it waits for that stream
        np.testing.assert_array_equal(lib.spmv(a, cupy.asarray(host[0])).get(), host @ host[0])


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
        for kernel in ("wgmma_f16", "wgmma_bf16", "wgmma_tf32", "mma_f32", "mma_f64", "mma_c32"):
            self.assertIn(f"served by {kernel}", report)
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


if __name__ == "__main__":
    multiply_in_pytorch()
