"""A call like an earlier one takes its plan, and must still follow its own arguments."""

import contextlib
import random
from unittest import mock

from test_python import PackageTest, integers, needs_package

with contextlib.suppress(ImportError):
    import numpy as np
    import tilesmith
    from numpy.testing import assert_array_equal


@contextlib.contextmanager
def only_repeats():
    with mock.patch("tilesmith._library.launch", side_effect=AssertionError("it was worked out again")):
        yield


@needs_package
class TestPythonPlans(PackageTest):
    def setUp(self):
        self.lib = tilesmith.open(self.path, "emulator")

    def test_a_repeat_takes_its_own_arrays_and_numbers(self):
        def check(alpha, beta):
            a, b, c, bias, rows = (
                integers(2, 3, 5),
                integers(4, 5).T,
                integers(3, 4),
                integers(4),
                integers(3),
            )
            got = self.lib.gemm(a, b, c, alpha, beta, bias, "relu", scale_a=rows)
            assert_array_equal(got, np.maximum(alpha * rows[:, None] * (a @ b) + beta * c + bias, 0))
            outputs, inputs = {"D": "s * acc + g", "E": "acc - t"}, {"t": beta, "g": c, "s": alpha}
            both = self.lib.gemm(a, b, epilogue=outputs, inputs=inputs, out={"E": (e := np.empty_like(got))})
            self.assertEqual(list(both), ["D", "E"])
            self.assertIs(both["E"], e)
            assert_array_equal([both["D"], e], [alpha * (a @ b) + c, a @ b - beta])
            assert_array_equal(self.lib.gemm([a, -a], b, alpha=alpha), [alpha * (a @ b), -alpha * (a @ b)])

        check(2, 3)
        with only_repeats():
            check(-1.5, 1)
            check(1, 0.25)
        self.assertEqual([problem.calls for problem in self.lib.problems()], [6, 3, 3])

    def test_a_repeat_has_a_workspace_and_a_result_of_its_own(self):
        a, b = integers(3, 4096, dtype="float16"), integers(8, 4096, dtype="float16").T
        first = self.lib.gemm(a, b, out_dtype="float32")
        with only_repeats():
            second = self.lib.gemm(-a, b, out_dtype="float32")
        assert_array_equal([first, -second], [a.astype("float32") @ b] * 2)

    def test_a_zero_is_not_a_number_like_others(self):
        a, c = integers(4, 4), np.full((4, 4), np.nan, "float32")
        for _ in range(2):
            self.assertTrue(np.isnan(self.lib.gemm(a, a, c, beta=1)).all())
            assert_array_equal(self.lib.gemm(a, a, c, beta=0), a @ a)
            assert_array_equal(self.lib.gemm(c, a, alpha=0), 0)
            self.refuses("there is no c", self.lib.gemm, a, a, beta=1)
            assert_array_equal(self.lib.gemm(a, a, beta=0), a @ a)
            for low in (0.0, -0.0):
                got = self.lib.gemm(-abs(a) - 1, abs(a) + 1, activation=("clamp", low, 1))
                assert_array_equal(np.signbit(got), np.signbit(low))

    def test_a_number_that_the_host_read_from_an_array_is_read_again(self):
        a = np.ones((4, 4), "float32")
        for value in (2, 3, 4):
            half, single = np.array(value, "float16"), np.array([value], "float32")
            got = self.lib.gemm(a, a, alpha=half, epilogue="acc + s", inputs={"s": half})
            assert_array_equal(got, 5 * value)
            got = self.lib.gemm(a, a, alpha=single, activation=("clamp", 0, single.reshape(())))
            assert_array_equal(got, value)

    def test_a_c_that_is_not_read_is_no_obstacle_to_a_plan(self):
        a, c = integers(4, 4), np.full((4, 4), np.nan, "float32")
        self.lib.gemm(a, a, c, beta=0)
        with only_repeats():
            assert_array_equal(self.lib.gemm(a, a, c, beta=0), a @ a)

    def test_a_repeat_refuses_what_a_first_call_would(self):
        a, out = integers(4, 4), np.ones((4, 4), "float32")
        self.lib.gemm(a, a, out=np.empty_like(out))
        out.flags.writeable = False
        self.refuses("out is not a writable", self.lib.gemm, a, a, out=out)
        self.lib.gemm(a, a)
        self.refuses("masked", self.lib.gemm, np.ma.masked_greater(a, -9), a)
        self.refuses("alpha", self.lib.gemm, a, a, alpha=10**400)
        assert_array_equal(self.lib.gemm(a.astype(">f4"), a), a @ a)

    def test_arrays_that_coincide_or_overlap_in_any_order_of_calls(self):
        """All are cut from one pool, so that calls with the same shapes alias in every way."""
        chance, pool = random.Random(1), integers(64)
        repeats = 0
        for _ in range(400):
            pool[:] = integers(64)
            cuts = [pool[start : start + 16].reshape(4, 4) for start in (0, 0, 8, 16, 32, 48)]
            a, b, c, out = (chance.choice(cuts) for _ in range(4))
            b, out = chance.choice([(b, out), (b.T, out), (b, None)])
            expected = a @ b + 2 * c
            with mock.patch("tilesmith._library.launch", wraps=tilesmith._library.launch) as first_call:
                got = self.lib.gemm(a, b, c, beta=2, out=out)
            repeats += not first_call.called
            assert_array_equal(got, expected)
            self.assertTrue(got is out or not (out is not None or np.shares_memory(got, pool)))
        self.assertGreater(repeats, 100)
