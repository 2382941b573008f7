"""CSR products from Python, on the emulator."""

import contextlib
import weakref
from unittest import mock

from installed import ScratchTest, needs_modules

with contextlib.suppress(ImportError):
    import numpy as np
    import tilesmith
    from numpy.testing import assert_array_equal
    from scipy import sparse

CONFIG = "Problems: [{Operation: [SpMV, SpMM, SpGEMM], DataType: f64, IndexBits: 64}]"


@needs_modules("tilesmith", "scipy")
class TestPythonCsr(ScratchTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.lib = tilesmith.open(cls.generate("library", CONFIG), "emulator")
        cls.random = np.random.default_rng(0)

    def dense(self, *shape):
        return self.random.integers(-3, 4, shape).astype("float64")

    def csr(self, *shape):
        matrix = sparse.csr_array(self.dense(*shape) * (self.random.random(shape) < 0.2))
        matrix.indptr, matrix.indices = matrix.indptr.astype("int64"), matrix.indices.astype("int64")
        return matrix

    def test_spmv_takes_vectors_and_matrices(self):
        a = self.csr(30, 30)
        for x in (self.dense(30), self.dense(60)[::2], self.dense(30, 3), self.dense(3, 30).T):
            assert_array_equal(self.lib.spmv(a, x), a @ x, strict=True)
            expected = 2 * (a @ x) - x
            self.assertIs(self.lib.spmv(a, x, x, alpha=2, beta=-1), x)
            assert_array_equal(x, expected)
        assert_array_equal(self.lib.spmv(self.csr(4, 0), self.dense(0)), np.zeros(4))

    def test_an_analysed_matrix_follows_its_values(self):
        a, x = self.csr(20, 30), self.dense(30)
        analysed = self.lib.analyse(a)
        a.data *= 3
        assert_array_equal(self.lib.spmv(analysed, x), a @ x)

    def test_an_analysed_matrix_keeps_its_last_stream_alive(self):
        def on_a_new_stream(call, *arguments):
            owner = set()  # anything that can be weakly held
            with mock.patch("tilesmith._frameworks.NumPy.stream_owner", owner):
                return call(*arguments), weakref.ref(owner)

        analysed, first = on_a_new_stream(self.lib.analyse, self.csr(20, 30))
        self.assertIsNotNone(first())
        _, second = on_a_new_stream(self.lib.spmv, analysed, self.dense(30))
        self.assertIsNone(first())
        self.assertIsNotNone(second())
        del analysed
        self.assertIsNone(second())

    def test_spgemm_takes_unsorted_rows_and_either_index(self):
        a = self.csr(20, 2)
        b = sparse.csr_matrix(([1.0, 2, 3, 4], [2, 0, 2, 1], [0, 3, 4]), shape=(2, 5))
        for left, right in ((a, b), (self.csr(20, 30), self.csr(30, 9)), (self.csr(3, 0), self.csr(0, 2))):
            c = self.lib.spgemm(left, right)
            self.assertIsInstance(c, sparse.csr_array)
            self.assertTrue(c.has_canonical_format)
            assert_array_equal(c.toarray(), left.toarray() @ right.toarray())
        assert_array_equal(b.indices, [2, 0, 2, 1])

    def test_bad_input_is_named(self):
        a, broken, x = self.csr(20, 30), self.csr(20, 30), self.dense(30)
        broken.indices[0] = 30
        for message, call, *arguments in (
            ("csr is not a CSR matrix", self.lib.spmv, a.tocoo(), x),
            ("cannot be multiplied", self.lib.spmv, a, x[1:]),
            ("cannot be multiplied", self.lib.spmv, a, x.astype("float32")),
            ("y is float64 .30,.", self.lib.spmv, a, x, x),
            ("there is no y", self.lib.spmv, a, x, None, 1, 1),
            ("column.* 30", self.lib.spmv, broken, x),
            ("must be float32 or float64", self.lib.spgemm, a.astype("int32"), a.T.tocsr()),
            ("30.*20|20.*30", self.lib.spgemm, a, a),
        ):
            with self.subTest(message), self.assertRaisesRegex(tilesmith.Error, message):
                call(*arguments)


@needs_modules("tilesmith", "torch")
class TestTorchCsr(ScratchTest):
    def test_products_are_pytorchs(self):
        import torch

        lib = tilesmith.open(self.generate("library", CONFIG), "emulator")
        dense = torch.arange(35.0, dtype=torch.float64).reshape(5, 7) % 3
        a, b = dense.to_sparse_csr(), dense.T.to_sparse_csr()
        self.assertTrue(lib.spmv(a, dense[0]).equal(dense @ dense[0]))
        self.assertTrue(lib.spgemm(a, b).to_dense().equal(dense @ dense.T))
