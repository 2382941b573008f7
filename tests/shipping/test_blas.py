"""examples/blas: under Netlib's and LAPACK's testers, and under the programs of blas_users.py."""

import re
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from installed import BUILD, PREFIX, ScratchTest, build_project, needs_modules, require_gpu, run, slow

TESTERS = next((path.parent for path in Path("/usr/lib").glob("*/blas/xblat3s")), None)
LAPACK = next((path.parent for path in Path("/usr/lib").glob("*/lapack/xlintsts")), None)

# simt takes every transpose and pattern, so four kernels do.
FEW_KERNELS = """Problems:
  - {DataType: [f32, f64, c32, c64], M: 8, N: 8, K: 8,
     Parameters: {Family: simt, MacroTile: 64x64, DepthU: 8}}
"""


def routines_of(letter):
    return ["gemm", "symm", "trmm", "trsm", "syrk", "syr2k"] + ["hemm", "herk", "her2k"] * (letter in "cz")


class Built:
    device = "emulator"
    config = None  # the example's own
    options = ()

    @classmethod
    def setUpClass(cls):
        if TESTERS is None:
            raise unittest.SkipTest("needs libblas-test")
        if cls.device != "emulator":
            require_gpu()
        super().setUpClass()
        options = [f"-DTILEBLAS_CONFIGS={cls.write('few.yaml', cls.config)}"] if cls.config else []
        build_project(PREFIX / "share/tilesmith/examples/blas", cls.folder / "build", *options, *cls.options)
        # The loader splits LD_PRELOAD at spaces, so the folder goes elsewhere.
        # The host's BLAS and LAPACK are the reference ones.
        cls.unforced = {
            "LD_PRELOAD": "libtileblas.so",
            "LD_LIBRARY_PATH": f"{cls.folder / 'build'}:{PREFIX / 'lib'}:{TESTERS}:{LAPACK or TESTERS}",
        }
        cls.forced = cls.unforced | {"TILEBLAS_DEVICE": cls.device, "TILEBLAS_ROUTE": "device"}

    def use(self, case, **environment):
        command = sys.executable, "-m", "unittest", f"blas_users.{case}"
        return run(*command, cwd=Path(__file__).parent, **environment)

    def run_forced(self, tester, text):
        """Without a host's BLAS that has the routines, no call can go there."""
        return run(tester, input=text, cwd=self.folder, TILEBLAS_HOST="libm.so.6", **self.forced)


class Netlib(Built):
    sizes = "0 1 2 3 5 9"

    def summaries(self, tester, settings):
        def summary(letter):
            text = (TESTERS / settings.format(letter)).read_text()
            sizes = rf"{len(self.sizes.split())} \1\n{self.sizes}"
            printed = self.run_forced(
                TESTERS / tester.format(letter), re.sub(r".*(NUMBER OF VALUES OF N)\n.*", sizes, text)
            )
            return printed or (self.folder / f"{letter}blat3.out").read_text()

        # Processes that share a GPU wait for one another at every call.
        with ThreadPoolExecutor(None if self.device == "emulator" else 1) as pool:
            return dict(zip("sdcz", pool.map(summary, "sdcz"), strict=True))

    def assert_passed(self, summaries, parts):
        for letter, summary in summaries.items():
            self.assertNotRegex(summary, r"\*\*\*\*\*|FAIL|SUSPECT")
            for routine in routines_of(letter):
                for part in parts:
                    self.assertRegex(summary, f"(?i){letter}{routine} +PASSED THE {part}")

    def test_fortran(self):
        self.assert_passed(
            self.summaries("xblat3{}", "{}blat3.in"), ["TESTS OF ERROR-EXITS", "COMPUTATIONAL"]
        )

    def test_cblas(self):
        parts = "TESTS OF ERROR-EXITS", "COLUMN-MAJOR +COMPUTATIONAL", "ROW-MAJOR +COMPUTATIONAL"
        self.assert_passed(self.summaries("x{}cblat3", "{}in3"), parts)


@needs_modules("numpy")
class TestNetlibInBrief(Netlib, ScratchTest):
    config = FEW_KERNELS
    sizes = "0 3"

    def test_its_own_handlers_name_the_argument(self):
        printed = self.use("BadArguments", **self.unforced)
        self.assertIn("DGEMM: argument 3 is not valid\ncblas_zgemm: argument 4 is not valid\n", printed)

    def test_calls_that_exceed_the_memory_are_cut(self):
        self.use("Beyond", TILEBLAS_MEMORY_MIB=2, **self.forced)

    def test_gemmt_runs_on_either_side(self):
        for environment in (self.forced, self.unforced):
            self.use("Gemmt", **environment)

    def test_without_a_gpu_the_host_takes_everything(self):
        self.use("Repeated", CUDA_VISIBLE_DEVICES="", **self.unforced)

    def test_small_calls_leave_the_gpu_closed(self):
        drivers = f"{BUILD / 'lib/doubles/cuda'}:{self.unforced['LD_LIBRARY_PATH']}"
        self.use("Small", **self.unforced | {"LD_LIBRARY_PATH": drivers})


@needs_modules("numpy")
class TestBlasUnderNumpy(Built, ScratchTest):
    config = FEW_KERNELS
    options = "-DTILEBLAS_INDEX_BITS=64", "-DTILEBLAS_PREFIX=scipy_", "-DTILEBLAS_SUFFIX=64_"

    def test_matmul_runs_on_either_side(self):
        if not list(Path(__import__("numpy").__path__[0]).parent.glob("numpy.libs/libscipy_openblas64_*")):
            self.skipTest("needs NumPy's wheel")
        log = self.folder / "calls.log"
        self.use("Numpy", TILESMITH_LOG=log, **self.unforced)
        self.assertFalse(log.exists())
        self.use("Numpy", TILESMITH_LOG=log, **self.forced)
        self.assertRegex(log.read_text(), "(?s)DataType=f64.*Pattern=...erD")


@slow
class TestNetlibInFull(Netlib, ScratchTest):
    pass


class TestNetlibOnGpu(Netlib, ScratchTest):
    device = "auto"
    sizes = "0 1 2 3 7 31 33 64 65"

    def test_lapacks_linear_equations(self):
        if LAPACK is None:
            self.skipTest("needs liblapack-test")

        for letter in "sdcz":
            printed = self.run_forced(LAPACK / f"xlintst{letter}", (LAPACK / f"{letter}test.in").read_text())
            self.assertNotRegex(printed, r"(?i)fail|\*\*\*")
            self.assertGreater(printed.count("passed the threshold"), 40)
            self.assertIn("End of tests", printed)

    @needs_modules("numpy")
    def test_large_calls_go_through_panels_and_halves(self):
        for mib in (4096, 96):
            self.use("Large", TILEBLAS_MEMORY_MIB=mib, **self.forced)

    @needs_modules("numpy", "torch")
    def test_device_memory_is_used_in_place(self):
        self.use("OnDevice", **self.unforced)

    @needs_modules("numpy")
    def test_a_slow_host_gives_way_and_a_child_process_goes_back_to_it(self):
        log = self.folder / "repeated.log"
        self.use("Repeated", TILESMITH_LOG=log, **self.unforced)
        self.assertIn("M=500", log.read_text())
