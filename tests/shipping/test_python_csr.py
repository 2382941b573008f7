"""CSR products from Python, on the emulator."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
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

    def test_each_format_converts_to_each(self):
        places = self.random.integers(0, 7, (2, 40))  # unsorted, and with duplicates
        coo = sparse.coo_array((1 + abs(self.dense(40)), tuple(places)), shape=(7, 9))
        for source in coo, self.csr(7, 9), self.dense(9, 7).T, np.zeros((3, 0)), np.zeros((2, 2)):
            expected = sparse.csr_array(source).tocoo()
            assert_array_equal(self.lib.convert(source, "dense"), expected.toarray(), strict=True)
            for to in "csr", "coo":
                got = self.lib.convert(source, to)
                self.assertEqual((got.format, got.shape), (to, source.shape))
                for part in "row", "col", "data":
                    assert_array_equal(getattr(got.tocoo(), part), getattr(expected, part))
        for message, source, to in (
            ("to is 'csc'", coo, "csc"),
            ("is csc", coo.tocsc(), "csr"),
            ("two axes", self.dense(3), "csr"),
        ):
            self.assertRaisesRegex(tilesmith.Error, message, self.lib.convert, source, to)
        coo.row[3] = 7
        self.assertRaisesRegex(tilesmith.Error, "matrix's row_indices", self.lib.convert, coo, "csr")

    def test_an_analysed_matrix_follows_its_values(self):
        a, x = self.csr(20, 30), self.dense(30)
        analysed = self.lib.analyse(a)
        a.data *= 3
        assert_array_equal(self.lib.spmv(analysed, x), a @ x)
        assert_array_equal(self.lib.spmv(analysed, np.c_[x, -x]), a @ np.c_[x, -x])

    def test_an_analysed_matrix_follows_its_pattern(self):
        def swap_rows(a):
            a.indptr[1:3] = 1

        for change in (
            lambda a: a.max(),  # which adds up duplicates
            lambda a: a.sort_indices(),
            lambda a: a.eliminate_zeros(),
            lambda a: setattr(a, "data", 2 * a.data),
            lambda a: a.resize(2, 3),
            swap_rows,
        ):
            indices = np.array([2, 0, 2, 0, 1], "int64"), np.array([0, 4, 4, 5], "int64")
            a, x = sparse.csr_array(([1.0, 2, 3, 0, 4], *indices), shape=(3, 3)), np.array([1.0, 2, 3])
            analysed = self.lib.analyse(a)
            assert_array_equal(self.lib.spmv(analysed, x), [14, 0, 8])
            change(a)
            a.indices, a.indptr = a.indices.astype("int64", copy=False), a.indptr.astype("int64", copy=False)
            assert_array_equal(self.lib.spmv(analysed, x), a @ x)
        a.indices[0] = 3
        self.assertRaisesRegex(
            tilesmith.Error, r"^csr's column_indices\[0\] is 3", self.lib.spmv, analysed, x
        )

    def test_threads_share_an_analysed_matrix(self):
        a, vectors = self.csr(2, 20000), self.dense(8, 20000)
        analysed = self.lib.analyse(a)
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda x: self.lib.spmv(analysed, x), vectors))
        assert_array_equal(results, vectors @ a.T)

    def test_an_analysed_matrix_waits_for_the_device_and_not_for_a_stream_that_may_be_gone(self):
        with mock.patch("tilesmith._frameworks.NumPy.synchronize") as synchronize:
            analysed, x = self.lib.analyse(self.csr(20, 30)), self.dense(30)
            self.lib.spmv(analysed, x)
            synchronize.assert_not_called()
            with mock.patch("tilesmith._frameworks.NumPy.stream", 5):
                self.lib.spmv(analysed, x)
                self.lib.spmv(analysed, x)
            self.assertEqual(synchronize.call_count, 1)
            del analysed
            self.assertEqual(synchronize.call_count, 2)

    def test_what_scipy_multiplies_is_multiplied(self):
        a, x = self.csr(20, 30), self.dense(30)
        expected, y = a @ x, np.zeros(20, ">f8")
        a.indices, a.data = a.indices.astype("int32"), a.data.astype(">f8")
        self.assertIs(self.lib.spmv(a, x.astype(">f8"), y), y)
        assert_array_equal(y, expected)

    def test_spgemm_does_not_rely_on_the_flag_for_sorted_rows(self):
        a, b = self.csr(5, 20), self.csr(20, 30)
        self.assertTrue(b.has_canonical_format)
        b.indices[:] = 29 - b.indices
        assert_array_equal(self.lib.spgemm(a, b).toarray(), a.toarray() @ b.toarray())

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
            ("^csr's column.* 30", self.lib.spmv, broken, x),
            ("^a's column.* 30", self.lib.spgemm, broken, self.csr(30, 2)),
            ("^b's column.* 30", self.lib.spgemm, self.csr(2, 20), broken),
            ("^x is a masked array", self.lib.spmv, a, np.ma.masked_less(x, 0)),
            ("^x is None", self.lib.spmv, a, None),
            ("strides of y", self.lib.spmv, a, x, np.lib.stride_tricks.as_strided(x, (20,), (0,))),
            ("must be float32 or float64", self.lib.spgemm, a.astype("int32"), a.T.tocsr()),
            ("30.*20|20.*30", self.lib.spgemm, a, a),
        ):
            with self.subTest(message), self.assertRaisesRegex(tilesmith.Error, message):
                call(*arguments)
