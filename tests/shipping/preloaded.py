"""Programs that call cuBLAS and hipBLAS. test_shims.py runs them under a shim, on doubles of the drivers."""

import ctypes
import os
import unittest
from ctypes import byref, c_float, c_int, c_longlong, c_size_t, c_void_p

import ml_dtypes
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

program = ctypes.CDLL(None)
random = np.random.default_rng(0)
TYPES = {"float32": 0, "float64": 1, "float16": 2, "complex128": 5}


class Handle(ctypes.Structure):
    _fields_ = (("stream", c_void_p), ("pointers", c_int), ("math", c_int), ("multiprocessors", c_int))


def matrices(batch, rows, columns, dtype):
    """Column-major, with a gap after each column."""
    values = random.integers(-3, 4, (batch, columns, rows + 3)).astype(dtype)
    return (values + 1j * values[..., ::-1] if dtype == "complex128" else values)[..., :rows].swapaxes(1, 2)


def at(array):
    return array.ctypes.data_as(c_void_p)


def ld(array):
    return array.strides[2] // array.itemsize


def stride(array):
    return c_longlong(array.strides[0] // array.itemsize)


class Blas:
    M, N, K = 9, 5, 26

    @classmethod
    def setUpClass(cls):
        # Privately, as Python loads the libraries of its modules.
        cls.driver = ctypes.CDLL(cls.driver_name)
        cls.original = ctypes.CDLL(cls.blas_name)
        context = c_void_p()
        cls.driver.cuDevicePrimaryCtxRetain(byref(context), 1)
        cls.driver.cuCtxPushCurrent_v2(context)

    def setUp(self):
        self.handle = Handle()

    def call(self, name, *arguments, trans="TN", batch=1, dtype="float32", output=None, alpha=2, beta=-1):
        """The status, after checking C. The first of `arguments` lays out a matrix; the rest come last."""
        lay_out, more = arguments[0] if arguments else lambda x: (at(x), ld(x)), arguments[1:]
        a, b = matrices(batch, self.K, self.M, dtype), matrices(batch, self.K, self.N, dtype)
        c = matrices(batch, self.M, self.N, output or dtype)
        left = (a.conj() if trans[0] == "C" else a).swapaxes(1, 2)
        before, expected = c.copy(), alpha * (left.astype(c.dtype) @ b) + beta * c
        scalars = [np.array(value, c.dtype) for value in (alpha, beta)]
        operations = (self.op_n + "NTC?".index(letter) for letter in trans)
        given = (
            byref(self.handle), *operations, self.M, self.N, self.K,
            at(scalars[0]), *lay_out(a), *lay_out(b), at(scalars[1]), *lay_out(c), *more,
        )  # fmt: skip
        # An int of either width takes one register or stack slot.
        status = getattr(program, self.prefix + name)(
            *(c_longlong(x) if type(x) is int else x for x in given)
        )
        assert_array_equal(c, expected if status == 0 else before)
        return status

    def strided_ex(self, compute, **options):
        def lay_out(x):
            return at(x), TYPES[x.dtype.name], ld(x), stride(x)

        return self.call("GemmStridedBatchedEx", lay_out, 3, compute, -1, batch=3, **options)

    def last_stream(self):
        return c_void_p.in_dll(self.driver, "stream_of_last_launch").value

    def test_each_form_is_served_on_the_handles_stream(self):
        self.handle.stream = 0x1230
        self.assertEqual(self.call(self.sgemm), 0)
        self.assertEqual(self.last_stream(), 0x1230)
        self.assertEqual(self.call("SgemmStridedBatched", lambda x: (at(x), ld(x), stride(x)), 2, batch=2), 0)
        halves = {"dtype": "float16", "output": "float32"}
        self.assertEqual(
            self.call(
                "GemmEx", lambda x: (at(x), TYPES[x.dtype.name], ld(x)), self.compute_32f, -1, **halves
            ),
            0,
        )
        self.assertEqual(self.strided_ex(self.compute_32f, **halves), 0)

    def test_arrays_of_pointers_and_sizes_of_64_bits_are_served(self):
        def pointers(x):
            return (c_void_p * len(x))(*(matrix.ctypes.data for matrix in x))

        def typed(x):
            return pointers(x), TYPES[x.dtype.name], ld(x)

        halves = {"dtype": "float16", "output": "float32", "batch": 3}
        for bits in ("", "_64"):
            self.assertEqual(self.call("SgemmBatched" + bits, lambda x: (pointers(x), ld(x)), 3, batch=3), 0)
            self.assertEqual(self.call("GemmBatchedEx" + bits, typed, 3, self.compute_32f, -1, **halves), 0)
        self.assertEqual(self.call(self.sgemm + "_64"), 0)

    def routine(self, name, *arguments):
        """Matrices bring their leading dimensions, and floats are passed by address."""
        passed = []
        for x in arguments:
            is_matrix = isinstance(x, np.ndarray)
            passed += [at(x), ld(x)] if is_matrix else [byref(c_float(x)) if isinstance(x, float) else x]
        return getattr(program, self.prefix + name)(
            byref(self.handle), *(c_longlong(x) if type(x) is int else x for x in passed)
        )

    def test_level_3_is_served(self):
        left, lower, upper, non_unit = self.modes
        suffix = self.sgemm.removeprefix("Sgemm")
        a, b, c = (matrices(1, 6, 6, "float32") for _ in range(3))
        is_lower, before = np.tri(6, dtype=bool), c.copy()
        self.assertEqual(self.routine("Ssyr2k" + suffix, upper, self.op_n + 1, 6, 6, 2.0, a, b, 1.0, c), 0)
        assert_array_equal(c[0], before[0] + 2 * is_lower.T * (a[0].T @ b[0] + b[0].T @ a[0]))

        triangular = left + 1, lower, self.op_n, non_unit + 1, 6, 6
        self.assertEqual(self.routine("Strmm" + suffix + "_64", *triangular, 2.0, a, b, c), 0)
        assert_array_equal(c[0], 2 * b[0] @ (np.tril(a[0], -1) + np.eye(6)))
        self.assertEqual(self.routine("Strsm" + suffix, *triangular, 0.5, a, c), 0)
        assert_array_equal(c, b)
        arrays = [(c_void_p * 1)(x.ctypes.data) for x in (a, c)]
        self.assertEqual(
            self.routine("StrsmBatched", *triangular, 1.0, arrays[0], ld(a), arrays[1], ld(c), 1), 0
        )
        assert_array_equal(c[0] @ (np.tril(a[0], -1) + np.eye(6)), b[0])

    def seen(self, name):
        return c_int.in_dll(self.driver, name)

    def needing_a_workspace(self):
        # These operands are not aligned, so they are copied.
        return self.strided_ex(self.compute_32f, dtype="float16", output="float32")

    def test_a_workspace_is_allocated_once_and_spoils_no_capture(self):
        self.handle.stream = 0x10
        self.assertEqual(self.needing_a_workspace(), 0)
        before = self.seen("allocations").value
        for self.handle.stream in (0x10, 0x10, 0x20):
            self.assertEqual(self.needing_a_workspace(), 0)
        self.assertEqual(self.seen("allocations").value, before)

        # While the other streams are busy, a new one gets a block of its own.
        self.seen("event_status").value, self.handle.stream = 600, 0x30
        self.addCleanup(setattr, self.seen("event_status"), "value", 0)
        for _ in range(2):
            self.assertEqual(self.needing_a_workspace(), 0)
        self.assertEqual(self.seen("allocations").value, before + 1)
        self.assertEqual(self.seen("unsafe_calls").value, 0)

    def test_calls_are_served_after_a_reset(self):
        self.assertEqual(self.needing_a_workspace(), 0)
        self.reset()
        self.assertEqual(self.needing_a_workspace(), 0)

    def test_scalars_may_be_on_the_device(self):
        self.handle.pointers = 1
        self.assertEqual(self.call(self.sgemm), 0)

    def test_the_rest_is_passed_on_as_it_came(self):
        passed_on = 1000 * self.K + self.M + 3
        self.assertEqual(self.call(self.sgemm, trans="T?"), passed_on)
        self.assertEqual(self.call(self.sgemm, lambda x: (at(x), 2)), 1000 * self.K + 2)
        pedantic = self.compute_32f + 1
        self.assertEqual(self.strided_ex(pedantic), 1000 * pedantic + 3)
        self.assertEqual(self.strided_ex(self.compute_64f, dtype="float64"), 1000 * self.compute_64f + 3)
        self.handle.math = 2
        self.assertEqual(self.call(self.sgemm), passed_on)


class Hipblas(Blas, unittest.TestCase):
    driver_name, blas_name = "libamdhip64.so.7", "libhipblas.so.3"
    prefix, sgemm, op_n, compute_32f, compute_64f = "hipblas", "Sgemm", 111, 2, 7
    modes = 141, 122, 121, 131  # left, lower, upper and non-unit

    def reset(self):
        self.assertEqual(program.hipDeviceReset(), 0)

    def test_a_workspace_is_the_callers_until_an_empty_one_is_set(self):
        workspace = np.zeros(1 << 20, "uint8")
        for size in (workspace.size, 0):
            workspace[:] = 0
            self.assertEqual(
                program.hipblasSetWorkspace(byref(self.handle), at(workspace), c_size_t(size)), 0
            )
            self.assertEqual(self.needing_a_workspace(), 0)
            self.assertEqual(workspace.any(), size > 0)


class Cublas(Blas, unittest.TestCase):
    driver_name, blas_name = "libcuda.so.1", "libcublas.so.13"
    prefix, sgemm, op_n, compute_32f, compute_64f = "cublas", "Sgemm_v2", 0, 68, 70
    modes = 0, 0, 1, 0

    def reset(self):
        self.driver.cuDevicePrimaryCtxReset_v2(1)

    def test_a_routine_with_a_bad_mode_is_passed_on(self):
        a, c = matrices(1, 6, 6, "float32"), matrices(1, 6, 6, "float32")
        self.assertEqual(self.routine("Ssyrk_v2", 2, 0, 6, 6, 1.0, a, 1.0, c), 2000 + ld(c))

    def test_complex_and_half_scalars(self):
        self.assertEqual(self.call("Zgemm_v2", trans="CN", dtype="complex128", alpha=1 - 2j, beta=3j), 0)
        self.assertEqual(self.call("Hgemm", dtype="float16"), 0)
        self.handle.pointers = 1
        self.assertNotEqual(self.call("Hgemm", dtype="float16"), 0)

    def test_the_math_mode_may_ask_for_tf32(self):
        self.handle.math = 3 | 16
        self.assertNotEqual(self.call(self.sgemm), 0, "the library has no tf32")

    def test_a_workspace_is_the_callers_until_the_stream_changes(self):
        # These operands are not aligned, so they need one.
        halves = {"dtype": "float16", "output": "float32"}
        workspace = np.zeros(1 << 20, "uint8")
        for size, is_served in ((workspace.size, True), (0, False)):
            program.cublasSetWorkspace_v2(byref(self.handle), at(workspace), c_size_t(size))
            self.assertEqual(self.strided_ex(68, **halves) == 0, is_served)
        self.assertTrue(workspace.any())
        program.cublasSetStream_v2(byref(self.handle), c_void_p(0x70))
        self.assertEqual(self.strided_ex(68, **halves), 0)
        self.assertEqual(self.last_stream(), 0x70)


class CublasLt(unittest.TestCase):
    """The descriptors are those of the real cuBLASLt, which makes them without a GPU."""

    EPILOGUE, BIAS, TRANS_A = 7, 8, 3
    A_SCALE, B_SCALE, D_SCALE, AMAX, FAST, MODES = 17, 18, 20, 21, 25, (31, 32)

    @classmethod
    def setUpClass(cls):
        double, cls.lt = ctypes.CDLL("libcublasLt.so.13"), ctypes.CDLL(os.environ["CUBLASLT_LIBRARY"])
        for slot, kind in (("matmul_getter", "MatmulDesc"), ("layout_getter", "MatrixLayout")):
            getter = getattr(cls.lt, f"cublasLt{kind}GetAttribute")
            c_void_p.in_dll(double, slot).value = ctypes.cast(getter, c_void_p).value
        Cublas.setUpClass()

    def described(self, attributes):
        matmul = c_void_p()
        self.lt.cublasLtMatmulDescCreate(byref(matmul), 68, 0)
        for name, value in ({self.TRANS_A: c_int(1)} | attributes).items():
            size = c_size_t(ctypes.sizeof(value))
            self.assertEqual(self.lt.cublasLtMatmulDescSetAttribute(matmul, name, byref(value), size), 0)
        return matmul

    def matmul(self, attributes, k_of_b=24, function=None):
        """A linear layer. Returns the status, D and what it is without the epilogue."""
        a, b = matrices(2, 24, 9, "float16"), matrices(2, k_of_b, 5, "float16")
        c, d = matrices(2, 9, 5, "float16"), np.zeros((2, 5, 9), "float16").swapaxes(1, 2)
        matmul, operands = self.described(attributes), []
        for x in (a, b, c, d):
            layout = c_void_p()
            self.lt.cublasLtMatrixLayoutCreate(byref(layout), 2, *map(c_longlong, (*x.shape[1:], ld(x))))
            self.lt.cublasLtMatrixLayoutSetAttribute(layout, 5, byref(c_int(2)), c_size_t(4))
            self.lt.cublasLtMatrixLayoutSetAttribute(layout, 6, byref(stride(x)), c_size_t(8))
            operands += [at(x), layout]
        alpha, beta, workspace = (
            np.array(0.125, "float32"),
            np.array(1, "float32"),
            np.zeros(1 << 20, "uint8"),
        )
        status = (function or program.cublasLtMatmul)(
            c_void_p(1), matmul, at(alpha), *operands[:4], at(beta), *operands[4:],
            None, at(workspace), c_size_t(workspace.size), c_void_p(0x50),
        )  # fmt: skip
        return status, d, a.swapaxes(1, 2).astype("float32") @ b[:, :24] / 8 + c

    def test_linear_layers_are_served(self):
        bias = np.arange(9, dtype="float16") / 4
        for epilogue, finish in (
            (1, lambda x: x),
            (4, lambda x: x + bias[:, None]),
            (6, lambda x: np.maximum(x + bias[:, None], 0)),
            (32, lambda x: x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))),
        ):
            status, d, plain = self.matmul({self.EPILOGUE: c_int(epilogue), self.BIAS: at(bias)})
            self.assertEqual(status, 0)
            assert_allclose(d, finish(plain), rtol=1e-3, atol=1e-4)
        self.assertEqual(c_void_p.in_dll(Cublas.driver, "stream_of_last_launch").value, 0x50)

    def test_the_rest_is_passed_on(self):
        for attributes, k in (
            ({self.EPILOGUE: c_int(130)}, 24),
            ({self.A_SCALE: c_void_p(256)}, 24),
            ({}, 32),
        ):
            status, d, _ = self.matmul(attributes, k)
            self.assertEqual(status, 0x50)
            self.assertFalse(d.any())

    def scaled(self, attributes, b_type="float8_e4m3fn", d_type="float32", beta=0):
        """The status, D, and the plain product."""
        codes = {"float32": 0, "bfloat16": 14, "float8_e4m3fn": 28, "float8_e5m2": 29}
        a, b = (
            random.integers(-2, 3, (rows, 32)).astype(getattr(ml_dtypes, dtype))
            for rows, dtype in ((16, "float8_e4m3fn"), (8, b_type))
        )
        d, layouts = np.zeros((8, 16), d_type), [c_void_p() for _ in range(4)]
        types = a.dtype.name, b_type, "float32" if d_type == "float32" else "bfloat16", d_type
        for layout, dtype, x in zip(layouts, types, (a, b, d, d), strict=True):
            sizes = map(c_longlong, (*x.shape[::-1], x.shape[1]))
            self.lt.cublasLtMatrixLayoutCreate(byref(layout), codes[dtype], *sizes)
        status = program.cublasLtMatmul(
            c_void_p(1), self.described(attributes), byref(c_float(1)), at(a), layouts[0], at(b), layouts[1],
            byref(c_float(beta)), at(d), layouts[2], at(d), layouts[3],
            None, None, c_size_t(0), c_void_p(0x50),
        )  # fmt: skip
        return status, d.astype("float32"), b.astype("float32") @ a.astype("float32").T

    def test_scaled_eight_bit_floats_are_served(self):
        rows, columns, amax = (
            np.arange(2, 18, dtype="float32"),
            np.arange(3, 11, dtype="float32"),
            np.ones(1, "float32"),
        )
        scales = {self.A_SCALE: at(rows), self.B_SCALE: at(columns), self.FAST: ctypes.c_int8(1)}
        status, d, plain = self.scaled(scales)
        self.assertEqual(status, 0)
        assert_array_equal(d, 6 * plain)
        status, d, plain = self.scaled(scales | dict.fromkeys(self.MODES, c_int(3)))
        self.assertEqual(status, 0)
        assert_array_equal(d, plain * rows * columns[:, None])
        narrow = {self.D_SCALE: at(rows), self.AMAX: at(amax)}, "float8_e5m2", "float8_e4m3fn"
        status, d, plain = self.scaled(*narrow)
        self.assertEqual((status, amax[0]), (0, abs(plain).max()))
        assert_array_equal(d, (2 * plain).astype("float8_e4m3fn").astype("float32"))

        self.assertEqual(self.scaled(*narrow, beta=1)[0], 0x50)
        self.assertEqual(self.scaled({self.D_SCALE: at(rows)})[0], 0x50)
        self.assertEqual(self.scaled(scales | dict.fromkeys(self.MODES, c_int(4)))[0], 0x50)

    def test_calls_from_cublas_itself_are_passed_on(self):
        self.assertEqual(self.matmul({}, function=Cublas.original.built_on_matmul)[0], -0x50)
