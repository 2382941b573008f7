"""The shim over the real cuBLAS and driver, with no workspace given. Run as a program, this is its caller."""

import ctypes
import os
import sys
import threading
import unittest
from ctypes import byref, c_float, c_int64, c_size_t, c_void_p

from installed import PREFIX, ScratchTest, require_gpu, run

SIDE, DEPTH = 128, 65536  # so deep that K is split, which takes a workspace


class TestShimOverCublas(ScratchTest):
    def test_captures_streams_and_resets(self):
        require_gpu()
        config = f"Problems: [{{DataType: f32, Transpose: TN, M: {SIDE}, N: {SIDE}, K: {DEPTH}}}]"
        report = run(
            sys.executable,
            __file__,
            "Caller",
            LD_PRELOAD="libtilesmith_cublas.so",
            LD_LIBRARY_PATH=f"{PREFIX / 'lib'}:{os.environ['CUDA_INCLUDE_DIR']}/../lib64:"
            + os.environ.get("LD_LIBRARY_PATH", ""),
            TILESMITH_LIBRARY=self.generate("library", config),
            TILESMITH_SHIM_REPORT=1,
        )
        self.assertIn("cublasSgemm_v2 served by bf16x6_f32", report)
        for function in ("cublasSgemm_v2_64", "cublasSgemmBatched"):
            self.assertIn(f"{function} served by", report)
        self.assertNotIn("passed on", report)


def call(name, *arguments):
    status = getattr(ctypes.CDLL(None), name)(*arguments)
    assert status == 0, f"{name} gave {status}"


def made(name, *arguments):
    handle = c_void_p()
    call(name, byref(handle), *arguments)
    return handle


def on_device(values):
    pointer = made("cudaMalloc", c_size_t(ctypes.sizeof(values)))
    call("cudaMemcpy", pointer, values, c_size_t(ctypes.sizeof(values)), 1)
    call("cudaDeviceSynchronize")
    return pointer


class Product:
    """Of two matrices that are full of one value, with a handle and a stream of its own."""

    def __init__(self, value):
        self.expected = {value * value * DEPTH}
        self.a = on_device(ctypes.create_string_buffer(bytes(c_float(value)) * SIDE * DEPTH))
        self.c = made("cudaMalloc", c_size_t(4 * SIDE * SIDE))
        self.handle, self.stream = made("cublasCreate_v2"), made("cudaStreamCreateWithFlags", 1)
        call("cublasSetStream_v2", self.handle, self.stream)

    def enqueue(self):
        operands = (byref(c_float(1)), self.a, DEPTH, self.a, DEPTH, byref(c_float(0)), self.c, SIDE)
        call("cublasSgemm_v2", self.handle, 1, 0, SIDE, SIDE, DEPTH, *operands)

    def values(self):
        result = (c_float * (SIDE * SIDE))()
        call("cudaStreamSynchronize", self.stream)
        call("cudaMemcpy", result, self.c, c_size_t(ctypes.sizeof(result)), 2)
        return set(result)


class Caller(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.libraries = [
            ctypes.CDLL(name, ctypes.RTLD_GLOBAL) for name in ("libcudart.so.13", "libcublas.so.13")
        ]

    def tearDown(self):
        # So each test also makes the first call in a context, and follows a reset.
        call("cudaDeviceReset")

    def test_another_threads_capture_survives(self):
        captured, beside = Product(1), Product(2)
        call("cudaStreamBeginCapture", captured.stream, 0)
        thread = threading.Thread(
            target=lambda: (call("cudaSetDevice", 0), beside.enqueue(), beside.enqueue())
        )
        thread.start()
        thread.join()
        captured.enqueue()
        graph = c_void_p()
        call("cudaStreamEndCapture", captured.stream, byref(graph))
        call("cudaGraphLaunch", made("cudaGraphInstantiate", graph, c_size_t(0)), captured.stream)
        for product in (captured, beside):
            self.assertEqual(product.values(), product.expected)

    def test_sizes_of_64_bits(self):
        product, side, depth = Product(3), c_int64(SIDE), c_int64(DEPTH)
        operands = (byref(c_float(1)), product.a, depth, product.a, depth, byref(c_float(0)), product.c, side)
        call("cublasSgemm_v2_64", product.handle, 1, 0, side, side, depth, *operands)
        self.assertEqual(product.values(), product.expected)

    def test_a_batch_of_pointers(self):
        products = [Product(value) for value in (1, 2, 3)]
        a, c = (on_device((c_void_p * 3)(*(getattr(each, name) for each in products))) for name in "ac")
        operands = (byref(c_float(1)), a, DEPTH, a, DEPTH, byref(c_float(0)), c, SIDE)
        call("cublasSgemmBatched", products[0].handle, 1, 0, SIDE, SIDE, 512, *operands, 3)
        self.assertEqual([product.values() for product in products], [{512}, {4 * 512}, {9 * 512}])

    def test_busy_streams_share_no_workspace(self):
        products = [Product(value) for value in (1, 2, 3, 4)]
        for _ in range(20):
            for product in 3 * products:
                product.enqueue()
            for product in products:
                self.assertEqual(product.values(), product.expected)


if __name__ == "__main__":
    unittest.main()
