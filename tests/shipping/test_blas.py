"""examples/blas, under Netlib's testers."""

import ctypes
import re
import sys
import unittest
from pathlib import Path

from installed import PREFIX, ScratchTest, build_project, require_gpu, run, slow

TESTERS = next((path.parent for path in Path("/usr/lib").glob("*/blas/xblat3s")), None)

# simt takes every transpose, so four kernels do.
FEW_KERNELS = """Problems:
  - {DataType: [f32, f64, c32, c64], M: 8, N: 8, K: 8,
     Parameters: {Family: simt, MacroTile: 64x64, DepthU: 8}}
"""


class Netlib:
    device = "emulator"
    config = None  # the example's own
    sizes = None  # the testers' own

    @classmethod
    def setUpClass(cls):
        if TESTERS is None:
            raise unittest.SkipTest("needs libblas-test")
        if cls.device != "emulator":
            require_gpu()
        super().setUpClass()
        options = [f"-DTILEBLAS_CONFIGS={cls.write('few.yaml', cls.config)}"] if cls.config else []
        build_project(PREFIX / "share/tilesmith/examples/blas", cls.folder / "build", *options)
        # The loader splits LD_PRELOAD at spaces, so the folder goes elsewhere.
        cls.environment = {
            "LD_PRELOAD": "libtileblas.so",
            "LD_LIBRARY_PATH": f"{cls.folder / 'build'}:{PREFIX / 'lib'}",
            "TILEBLAS_DEVICE": cls.device,
        }

    def gemm_section(self, tester, settings):
        text = (TESTERS / settings).read_text()
        text = re.sub(r"(?im)^(?!\w*gemm)(\w+ +)T( PUT F)", r"\1F\2", text)
        if self.sizes:
            text = re.sub(
                r".*(NUMBER OF VALUES OF N)\n.*", rf"{len(self.sizes.split())} \1\n{self.sizes}", text
            )
        log = self.folder / f"{tester}.log"
        printed = run(TESTERS / tester, input=text, cwd=self.folder, TILESMITH_LOG=log, **self.environment)
        self.assertIn("tilesmith-call", log.read_text(), "another BLAS did the work")
        return printed

    def test_fortran(self):
        for letter in "sdcz":
            with self.subTest(letter):
                self.gemm_section(f"xblat3{letter}", f"{letter}blat3.in")
                summary = (self.folder / f"{letter}blat3.out").read_text()
                self.assertRegex(summary, "GEMM +PASSED THE TESTS OF ERROR-EXITS")
                self.assertRegex(summary, "GEMM +PASSED THE COMPUTATIONAL TESTS")
                self.assertNotIn("*****", summary)

    def test_cblas(self):
        for letter in "sdcz":
            with self.subTest(letter):
                summary = self.gemm_section(f"x{letter}cblat3", f"{letter}in3")
                for part in (
                    "TESTS OF ERROR-EXITS",
                    "COLUMN-MAJOR +COMPUTATIONAL",
                    "ROW-MAJOR +COMPUTATIONAL",
                ):
                    self.assertRegex(summary, f"gemm +PASSED THE {part}")
                self.assertNotIn("*****", summary)

    def test_its_own_handlers_name_the_argument(self):
        self.assertEqual(
            run(sys.executable, __file__, **self.environment),
            "DGEMM: argument 3 is not valid\ncblas_zgemm: argument 4 is not valid\n",
        )


class TestNetlibInBrief(Netlib, ScratchTest):
    config = FEW_KERNELS
    sizes = "0 2 5"


@slow
class TestNetlibInFull(Netlib, ScratchTest):
    pass


class TestNetlibOnGpu(Netlib, ScratchTest):
    device = "auto"


if __name__ == "__main__":
    blas = ctypes.CDLL(None)
    bad, one = ctypes.byref(ctypes.c_int(-1)), ctypes.byref(ctypes.c_int(1))
    blas.dgemm_(b"n", b"t", bad, one, one, None, None, one, None, one, None, None, one)
    blas.cblas_zgemm(101, 111, 111, -1, 1, 1, None, None, 1, None, 1, None, None, 1)
