"""The Python package on the emulator, with NumPy."""

import contextlib
import gc
import itertools
import math
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from installed import BUILD, PROGRAM, ScratchTest, needs_modules, run

with contextlib.suppress(ImportError):
    import numpy as np
    import tilesmith
    from numpy.testing import assert_allclose, assert_array_equal

CONFIG = """Problems:
  - {DataType: [f32, c32], M: 8, N: 8, K: 8, Parameters: {Family: simt, MacroTile: 64x64, DepthU: 8}}
  - {DataType: f16, DestDataType: f32, Transpose: TN, Sparse: [none, A], M: 64, N: 64, K: 64,
     Parameters: {MacroTile: 64x64, DepthU: 64, ClusterDim: 1x1, GlobalSplitU: 8}}
  - {DataType: f16, DestDataType: f32, Transpose: [TN, TT], Sparse: unstructured, M: 64, N: 16, K: 64,
     Parameters: {MacroTile: 128x16}}
"""

needs_package = needs_modules("tilesmith", "numpy")
seeds = itertools.count()


def integers(*shape, dtype="float32"):
    """Small ones, whose products are exact."""
    return np.random.default_rng(next(seeds)).integers(-3, 4, shape).astype(dtype)


class Foreign:
    """An array of some other framework."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__


class PackageTest(ScratchTest):
    config = CONFIG

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.path = cls.generate("library", cls.config)
        cls.lib = tilesmith.open(cls.path, "emulator")

    def refuses(self, message, call, *arguments, **options):
        with self.subTest(message), self.assertRaisesRegex(tilesmith.Error, message):
            call(*arguments, **options)


@needs_package
class TestPython(PackageTest):
    def test_packed_weights_multiply_from_either_side_and_load_again(self):
        w = integers(150, 200, dtype="float16") * (integers(150, 200) > 1)
        x, bias = integers(2, 200, 5, dtype="float16"), integers(150)
        packed = self.lib.pack(w)
        self.assertEqual(
            (packed.shape, packed.dtype, packed.nonzeros), (w.shape, "float16", np.count_nonzero(w))
        )
        assert_array_equal(self.lib.gemm(packed, x, out_dtype="float32"), w @ x)
        assert_array_equal(self.lib.gemm(packed, x[0, :, 0], out=np.empty(150, "float32")), w @ x[0, :, 0])
        assert_array_equal(self.lib.gemm(packed, x[1], out=np.empty((150, 5), "float32")), w @ x[1])
        assert_array_equal(
            self.lib.gemm(x[0].T, packed.T, bias=bias, out_dtype="float32"), x[0].T @ w.T + bias
        )

        stored = np.frombuffer(packed.buffer.tobytes(), "uint8").copy()
        assert_array_equal(self.lib.unpack(self.lib.load_packed(stored).T), w.T, strict=True)
        assert_array_equal(self.lib.unpack(self.lib.pack(w.T)), w.T)
        self.refuses("truncated", self.lib.load_packed, stored[:-1])
        self.refuses("does not hold packed weights", self.lib.load_packed, np.zeros(4096, "uint8"))
        self.refuses("b is not packed along K", self.lib.gemm, x[0, :150].T, packed)
        self.refuses("f16 or bf16", self.lib.pack, integers(4, 4))

    def test_shapes_are_those_of_matmul(self):
        for left, right in (
            ((5, 7), (7, 3)), ((7,), (7, 3)), ((5, 7), (7,)), ((7,), (7,)),
            ((2, 5, 7), (7,)), ((7,), (2, 7, 3)),
            ((2, 5, 7), (7, 3)), ((2, 3, 5, 7), (2, 3, 7, 1)), ((2, 1, 5, 7), (3, 7, 4)),
            ((0, 7), (7, 3)), ((5, 0), (0, 3)), ((0, 5, 7), (1, 7, 3)),
        ):  # fmt: skip
            with self.subTest(f"{left} @ {right}"):
                a, b = integers(*left), integers(*right)
                assert_array_equal(self.lib.gemm(a, b), a @ b, strict=True)

    def test_any_strides_serve(self):
        def forms():
            big = integers(2, 12, 12)
            square = big[:, :6, :6]
            return (
                square,
                square.swapaxes(1, 2),
                big[:, ::2, ::2],
                square[::-1],
                square[:, ::-1],
                np.broadcast_to(big[0, 0, :6], (2, 6, 6)),
            )

        for a, b in zip(forms(), reversed(forms()), strict=True):
            assert_array_equal(self.lib.gemm(a, b), a @ b)
            assert_array_equal(self.lib.gemm(a[0, :, 0], b), a[0, :, 0] @ b)
        for c, out in itertools.product(forms(), forms()[:-1]):
            a, b = integers(6, 3), integers(2, 3, 6)
            self.assertIs(self.lib.gemm(a, b, c, beta=2, out=out), out)
            assert_array_equal(out, a @ b + 2 * c)

    def test_what_blas_can_address_is_not_copied(self):
        # A foreign array cannot be copied, so a call that tried would be refused.
        a, b, whole = integers(9, 9)[1:6, :7], integers(3, 7).T, np.zeros((4, 8), "float32")
        self.lib.gemm(Foreign(a), Foreign(b), out=Foreign(whole[:3, 1:6].T))
        assert_array_equal(whole, np.pad((a @ b).T, ((0, 1), (1, 2))))
        self.refuses(
            "a would have to be copied", self.lib.gemm, Foreign(integers(10, 14)[::2, ::2]), Foreign(b)
        )

    def test_a_foreign_result_outlives_its_library(self):
        a, b = integers(5, 7), integers(7, 3)
        d = np.from_dlpack(tilesmith.open(self.path, "emulator").gemm(Foreign(a), Foreign(b)))
        gc.collect()
        assert_array_equal(d, a @ b)

    def test_out_may_be_an_input(self):
        a, c = integers(70, 70), integers(70, 70)
        expected = a @ a + c
        assert_array_equal(self.lib.gemm(a, a, c, beta=1, out=c), expected)
        assert_array_equal(self.lib.gemm(a, a, c.T, alpha=0, beta=1, out=c), expected.T)
        expected = a @ a
        assert_array_equal(self.lib.gemm(a, a, out=a), expected)

    def test_the_epilogue(self):
        a, b, c = integers(2, 4, 7), integers(7, 4), integers(4)
        for bias in (integers(4), integers(4, 1), integers(8)[::2], integers(2, 1, 4, dtype="float16")):
            for out in (None, np.empty((2, 4, 4), "float32").swapaxes(1, 2)):
                d = self.lib.gemm(a, b, c, 2, -1, bias, "relu", out)
                assert_array_equal(d, np.maximum(2 * (a @ b) - c + bias, 0))
        x = a @ b / 8
        for activation, expected in (
            (("leaky_relu", 0.5), np.where(x < 0, x / 2, x)),
            (("clipped_relu", 0, 1), np.clip(x, 0, 1)),
            (("clipped_relu", -1, 1), np.where(x > -1, np.minimum(x, 1), 0)),
            (("clamp", -1, 0.5), np.clip(x, -1, 0.5)),
            (["clamp", -np.inf, np.float32(0)], np.minimum(x, 0)),
            ("tanh", np.tanh(x)),
            ("silu", x / (1 + np.exp(-x))),
            ("swish", x / (1 + np.exp(-x))),
            (("swish", 1.702), x / (1 + np.exp(-1.702 * x))),
            ("gelu_erf", x / 2 * (1 + np.vectorize(math.erf)(x / np.sqrt(2)))),
            ("gelu", x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))),
        ):
            assert_allclose(self.lib.gemm(a, b, alpha=1 / 8, activation=activation), expected, atol=1e-5)
        assert_array_equal(self.lib.gemm(a, b, np.full(4, np.nan, "float32"), beta=0), a @ b)

    def test_complex_scalars(self):
        a, b, c = (integers(4, 4) + 1j * integers(4, 4) for _ in range(3))
        assert_array_equal(self.lib.gemm(a, b, c, 2 - 1j, 3j), (2 - 1j) * (a @ b) + 3j * c, strict=True)

    def test_a_workspace_is_given(self):
        a, b = integers(9, 1001, dtype="float16"), integers(7, 1001, dtype="float16").T
        assert_array_equal(self.lib.gemm(a, b, out_dtype=np.float32), a.astype("float32") @ b, strict=True)

    def test_tensiles_values_and_metadata_are_imported(self):
        values = integers(2, 5, 12, dtype="float16")
        pairs = np.array(list(itertools.combinations(range(4), 2)))[integers(2, 5, 6, dtype="int8") % 6]
        dense = np.zeros((2, 5, 6, 4), "float16")
        np.put_along_axis(dense, pairs, values.reshape(pairs.shape), -1)
        dense, nibbles = dense.reshape(2, 5, 24), (pairs @ [1, 4]).astype("uint8")
        metadata = nibbles[..., ::2] | nibbles[..., 1::2] << 4
        for given, expected in (
            ((values, metadata), dense),
            ((np.asfortranarray(values[1]), metadata[1].T, 1), dense[1]),
            ((values, metadata.swapaxes(1, 2), 1), dense),
        ):
            assert_array_equal(self.lib.decompress24(self.lib.import24(*given)), expected, strict=True)
        self.refuses(r"must be uint8 \(2, 3, 5\)", self.lib.import24, values, metadata, 1)
        self.refuses("not a multiple of 4", self.lib.import24, values[..., :6], metadata)
        self.refuses("row 0", self.lib.import24, values, np.zeros_like(metadata))

    def test_an_operand_is_constant_as_its_caller_says_unless_it_was_just_copied(self):
        a, b, calls = integers(3, 8), integers(8, 10), tilesmith._product.Product.calls
        flags = []

        def watched(*arguments):
            for args in calls(*arguments):
                flags.append(args.flags)
                yield args

        by_columns = {"out": np.empty((3, 10), "float32", "F")}
        with mock.patch.object(tilesmith._product.Product, "calls", watched):
            for right, constant, more in (
                (b, "a", {}),
                (b, "b", {}),
                (b, "b", by_columns),
                (b[:, ::2], "ab", {}),
            ):
                assert_array_equal(self.lib.gemm(a, right, constant=constant, **more), a @ right)
        constant_a, constant_b = 4, 8  # of tsm_gemm, in which a row-major result swaps the operands
        self.assertEqual(flags, [constant_b, constant_a, constant_b, constant_b])
        self.refuses("constant is 'c'", self.lib.gemm, a, b, constant="c")

    def test_sparse24_on_either_side(self):
        dense, x = integers(20, 72, dtype="float16"), integers(2, 5, 72, dtype="float16")
        w = self.lib.prune24(dense)
        groups, kept = np.abs(dense).reshape(-1, 4), np.abs(w).reshape(-1, 4)
        assert_array_equal(kept.sum(1), np.sort(groups)[:, 2:].sum(1))
        sparse = self.lib.compress24(np.asfortranarray(w))
        assert_array_equal(self.lib.decompress24(sparse.T), w.T, strict=True)
        expected = x.astype("float32") @ w.T
        assert_array_equal(self.lib.gemm(x, sparse.T, out_dtype="float32"), expected)
        assert_array_equal(self.lib.gemm(sparse, x[0, 0], out_dtype="float32"), expected[0, 0])

        # The library has kernels only for the other order of D.
        stored = tilesmith.Sparse24(sparse.buffer.copy(), sparse.shape, sparse.dtype)
        bias, out = integers(5), np.empty((20, 5), "float32")
        assert_array_equal(self.lib.gemm(stored, x[0].T, bias=bias, out=out), expected[0].T + bias)

        self.refuses("not 2:4: .* row 0, columns 0 to 3", self.lib.compress24, np.ones((4, 8), "float16"))
        self.refuses("b is not 2:4 along K", self.lib.gemm, x[..., :20], sparse)
        self.refuses("only one of a and b", self.lib.gemm, sparse, sparse.T)
        self.refuses(
            "adjacent bytes", self.lib.gemm, tilesmith.Sparse24(sparse.buffer, (99, 72), "float16"), x[0].T
        )

    @needs_modules("ml_dtypes")
    def test_the_types_that_numpy_lacks(self):
        import ml_dtypes

        a, b = integers(5, 16, dtype=ml_dtypes.float8_e4m3fn), integers(3, 16, dtype="float16").T
        assert_array_equal(self.lib.gemm(a, b, out_dtype="float32"), a.astype("float32") @ b)

    def test_bad_input_is_named(self):
        a, gemm = integers(4, 4), self.lib.gemm
        frozen = a.copy()
        frozen.flags.writeable = False
        self.refuses(r"a has the shape \(4, 4\), and b \(3, 4\)", gemm, a, a[1:])
        self.refuses(r"b\[0\] is a list", gemm, a, [[1.0]])
        self.refuses("b is of int16", gemm, a, a.astype("int16"))
        self.refuses("b is not a dense array", gemm, a, a.astype("datetime64[s]"))
        self.refuses("no kernel for f64", gemm, a.astype("float64"), a.astype("float64"))
        self.refuses("there is no c", gemm, a, a, beta=1)
        self.refuses("there is a c, but no beta: pass beta=1", gemm, a, a, a)
        self.refuses("must be numbers", gemm, a, a, alpha="x")
        self.refuses("c is float32, but out_dtype is float16", gemm, a, a, a, beta=1, out_dtype="float16")
        self.refuses("out has the shape", gemm, a, a, out=a[1:])
        self.refuses("out is not a writable", gemm, a, a, out=frozen)
        self.refuses("bias has the shape", gemm, a, a, bias=a[0, 1:])
        self.refuses("bias must have one value for each", gemm, a, a, bias=a)
        self.refuses("'mish' is not one of", gemm, a, a, activation="mish")
        for activation in ((), [], 0, "", (None,), (["relu"],), {"relu": 1}):
            self.refuses("activation .* is not one of", gemm, a, a, activation=activation)
        self.refuses("clamp takes 2 parameters, and not 1", gemm, a, a, activation=("clamp", 0))
        self.refuses("leaky_relu must be numbers", gemm, a, a, activation=("leaky_relu", None))
        self.refuses("one framework", gemm, a, Foreign(a))
        self.refuses("table.json: No such file", tilesmith.open, self.folder, "emulator")
        self.refuses("unknown device", tilesmith.open, self.path, "cpu")

    def test_errors_name_the_users_arguments(self):
        a, half, gemm = integers(4, 4), integers(4, 4, dtype="float16"), self.lib.gemm
        self.refuses("^a is float32, but b float16", gemm, a, half)
        self.refuses("^a is of int64", gemm, a.astype("int64"), a.astype("int64"))
        self.refuses("^bias is f64, but f32 output takes", gemm, a, a, bias=np.ones(4))
        self.refuses("^bias is of int64", gemm, a, a, bias=np.arange(4))
        self.refuses("^alpha is complex, but the result is real", gemm, a, a, alpha=1j)
        self.refuses("^beta is complex", gemm, a, a, a, beta=1j)
        self.refuses("^out is uint8", gemm, a, a, out=a.astype("uint8"))
        self.refuses("^a, b and the result's type ask for f32 input with f16", gemm, a, a, out=half)
        self.refuses("^path is 3", tilesmith.open, 3)
        self.refuses("^path is .*, and not a path", tilesmith.open, f"{self.path}\0.tsm", "emulator")

    def test_a_path_need_not_be_utf8(self):
        link = os.fsencode(self.folder) + b"/biblioth\xe8que"
        os.symlink(self.path, link)
        self.assertEqual(tilesmith.open(os.fsdecode(link), "emulator").device, "emulator")

    def test_a_refused_call_leaves_out_alone(self):
        a, out = integers(4, 4), np.ones((4, 4), "float32")
        self.refuses("bias is f64", self.lib.gemm, a, a, a[0], beta=1, bias=np.ones(4), out=out)
        assert_array_equal(out, 1)

    def test_host_memory_does_not_reach_a_gpu(self):
        script = "import numpy, sys, tilesmith; tilesmith.open(sys.argv[1]).gemm(*numpy.ones((2, 2)))"
        printed = run(
            sys.executable, "-c", script, self.path, status=1, LD_LIBRARY_PATH=BUILD / "lib/doubles/cuda"
        )
        self.assertIn("tilesmith.Error: a is in host memory, but the library is open on cuda:0", printed)

    def test_threads_share_a_bundle(self):
        run(PROGRAM, "bundle", self.path, "-o", self.folder / "library.tsm")
        lib, inputs = (
            tilesmith.open(self.folder / "library.tsm", "emulator"),
            [integers(9, 9) for _ in range(16)],
        )
        with ThreadPoolExecutor(8) as pool:
            assert_array_equal(list(pool.map(lib.gemm, inputs, inputs)), [a @ a for a in inputs])
