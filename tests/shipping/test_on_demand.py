"""`tilesmith.open()` generates each kernel when a call first needs it. What ran can be tuned and saved."""

import contextlib
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from installed import BUILD, PROGRAM, ScratchTest, needs_modules, run
from test_python import PackageTest, integers

with contextlib.suppress(ImportError):
    import numpy as np
    import scipy.sparse
    import tilesmith
    from numpy.testing import assert_array_equal

NOTICE = "tilesmith: generating "


def program(*arguments, **environment):
    return run(sys.executable, Path(__file__).with_name("on_demand_programs.py"), *arguments, **environment)


def kernels_of(lib):
    return {problem.keys: problem.kernel for problem in lib.problems()}


@needs_modules("tilesmith", "numpy", "scipy")
class TestOnDemand(PackageTest):
    config = """Problems:
  - {DataType: f16, Transpose: TN, M: 64, N: 64, K: 64,
     Parameters: {MacroTile: 64x24, DepthU: 64, ClusterDim: 1x1}}
"""

    def setUp(self):
        self.x, self.w = integers(5, 32, dtype="float16"), integers(16, 32, dtype="float16")

    def test_a_saved_companion_brings_a_kernel_for_the_calls_that_it_cannot_take(self):
        lib, a = tilesmith.open(device="emulator"), np.ones((64, 64))
        lib.gemm(a, a)
        self.assertRegex(lib.problems()[0].kernel, "^dmma_f64")
        lib.save(bundle := self.folder / "wide.tsm")
        sizes = ("DataType=f64", "Transpose=NN", "M=4097", "N=4097", "K=4097")
        self.assertIn("runs mma_f64", run(PROGRAM, "explain", "--library", bundle, *sizes))

    def test_calls_get_specialised_kernels_which_a_saved_bundle_keeps(self):
        x, w, bias, csr = self.x, self.w, integers(16), scipy.sparse.csr_array(integers(6, 16))

        def work(lib):
            assert_array_equal(lib.gemm(x, lib.pack(w).T, out_dtype="float32"), x @ w.T)
            # Over a K as short as x's, a general kernel is the faster one.
            long_x, long_w = (np.pad(each, ((0, 0), (0, 480))) for each in (x, w))
            assert_array_equal(lib.gemm(long_x, long_w.T, bias=bias, activation="abs"), abs(x @ w.T + bias))
            assert_array_equal(lib.gemm([x, x[1:]], w.T)[1], x[1:] @ w.T)
            amax, fused = np.zeros(1, "float32"), {"bias": bias, "activation": "abs"}
            got = lib.gemm([x, x[2:]], [w.T, w.T.copy()], amax=amax, **fused)
            self.assertEqual(amax[0], max(y.max() for y in got))
            assert_array_equal(lib.gemm(np.ones((3, 0)), np.ones((0, 2))), np.zeros((3, 2)))
            pruned = lib.prune24(integers(4, 32))
            assert_array_equal(lib.decompress24(lib.compress24(pruned)), pruned)
            assert_array_equal(lib.spmv(csr, bias), csr @ bias)
            return kernels_of(lib)

        lib = tilesmith.open(device="emulator")
        lib.preload()
        self.refuses("nothing to save", lib.save, self.folder / "saved.tsm")
        kernels = work(lib)
        self.assertRegex(
            " ".join(sorted(kernels.values())), r"^bitmap_f16_f32\S+ .*wgmma_f16_f16\S+_EP_[0-9a-f]{10}"
        )
        lib.save(self.folder / "saved.tsm")
        self.assertEqual(work(tilesmith.open(self.folder / "saved.tsm", "emulator")), kernels)
        self.assertIn("_GROUPED_", " ".join(kernels.values()))
        self.assertLess((self.folder / "saved.tsm").stat().st_size, 8e6)

        self.refuses(
            "is not a bundle|not a tilesmith bundle|would",
            lib.save,
            notes := self.write("notes.yaml", "mine"),
        )
        self.assertEqual(notes.read_text(), "mine")
        self.refuses("tune needs a GPU", lib.tune)
        self.refuses("budget is '1m'", lib.tune, "1m")

    def test_a_library_with_a_path_grows_only_if_asked(self):
        x, w = self.x, self.w
        self.refuses("has no kernel for f16 to f32", self.lib.gemm, x, w.T, out_dtype="float32")
        self.refuses("no library to open", tilesmith.open, generate=False)
        growing = tilesmith.open(self.path, "emulator", generate=True)
        for dtype in ("float16", "float32"):
            assert_array_equal(growing.gemm(x, w.T, out_dtype=dtype), x @ w.T)
        own, generated = sorted(kernels_of(growing).values())
        self.assertRegex(own, "^wgmma_f16_f16_TN_MT64x24_")
        self.assertRegex(generated, "^wgmma_f16_f32_TN_")


@needs_modules("tilesmith", "numpy")
class TestOnDemandCache(ScratchTest):
    def test_processes_with_no_home_share_one_kernel_and_mend_it(self):
        homeless = {
            "HOME": self.write("a file", ""),
            "TILESMITH_CACHE": "",
            "XDG_CACHE_HOME": "",
            "TMPDIR": self.folder,
        }
        with ThreadPoolExecutor() as pool:
            printed = "".join(pool.map(lambda _: program("threads", **homeless), range(3)))
        self.assertRegex(printed, rf"^{NOTICE}wgmma_f16_f16_TN\S+_EP_.*\n$")
        self.assertEqual(program("threads", **homeless), "")

        (cache,) = self.folder.glob("tilesmith-cache-*")
        self.assertEqual(cache.stat().st_mode & 0o777, 0o700)
        for kind in ("kernel", "supplement"):
            (entry,) = cache.glob(f"*.{kind}")
            entry.write_bytes(entry.read_bytes()[::-1])
        self.assertEqual(program("threads", **homeless), printed)

        entry.unlink()
        failure = program("threads", **homeless, status=1, TILESMITH_PYTHON="false")
        self.assertIn("tilesmith.Error: cannot generate kernels for sm_90a: cannot render", failure)


@needs_modules("tilesmith", "numpy", "tqdm")
class TestOnDemandDriver(ScratchTest):
    """On the double of a GPU, which finds the kernels' sources under TMPDIR."""

    def program(self, *arguments):
        doubles = f"{BUILD / 'lib/doubles/cuda'}:{BUILD / 'lib'}"
        return program(
            *arguments, LD_LIBRARY_PATH=doubles, TMPDIR=self.folder, TILESMITH_CACHE=self.folder / "cache"
        )

    def test_a_kernel_is_generated_during_a_capture(self):
        self.assertIn(NOTICE, self.program("capture"))

    def test_tuning_serves_this_process_later_ones_and_a_bundle(self):
        bundle, tuned = self.folder / "tuned.tsm", self.folder / "cache/tuned/a-double-of-a-GPU-sm_90a"
        (self.folder / "tuned").symlink_to(tuned)
        printed = self.program("on_gpu", "tune", bundle)
        *_, folder, kernel = printed.splitlines()
        self.assertEqual(Path(folder), tuned)
        self.assertRegex(printed, r"tuning \|[^\0]*tuned \|")
        table = json.loads((tuned / "table.json").read_text())
        (winner,) = table["winners"]
        self.assertEqual(table["kernels"][winner["kernel"]]["name"], kernel)
        self.assertEqual(self.program("on_gpu").split(), [kernel])
        self.assertEqual(self.program("on_gpu", "open", bundle).split(), [kernel])
        self.assertIn(
            kernel,
            run(
                PROGRAM,
                "explain",
                "--library",
                bundle,
                "DataType=f16",
                "Transpose=TN",
                "M=24",
                "N=24",
                "K=32",
            ),
        )

        (kept,) = tuned.parent.glob("*.tsm")
        kept.write_bytes(kept.read_bytes()[:-9] + b"x" * 9)
        self.assertIn("an earlier tuning is not used", self.program("on_gpu"))
