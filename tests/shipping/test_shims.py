"""The shims, preloaded into the programs of preloaded.py."""

import os
import re
import shutil
import sys
import unittest
from pathlib import Path

from installed import BUILD, PREFIX, PROGRAM, SOURCE, ScratchTest, needs_modules, run
from released import RELEASES

CONFIG = """Problems:
  - {Transpose: TN, M: 64, N: 64, K: 64, Beta: 1, Sizes: [%s],
     Parameters: {MacroTile: 64x64, DepthU: 32, ClusterDim: 1x1, GlobalSplitU: 1, EpilogueKernel: compiled}}
"""
COMMON_TYPES = "{DataType: f32, DeviceScalars: [false, true]}, {DataType: f16, DestDataType: f32}"
LT_TYPES = """{DataType: f16, UseBias: M, ActivationType: [none, relu]},
    {DataType: f16, ActivationType: gelu},
    {DataType: e4m3, DestDataType: f32, Beta: 0, UseScaleAB: [Scalar, Vector]},
    {DataType: f8b8, DestDataType: e4m3, Beta: 0, UseScaleCD: true, OutputAmaxD: true}"""
HEADER = Path(os.environ.get("CUDA_INCLUDE_DIR", "")) / "cublasLt.h"

# The loader holds its lock all through the plug-in's constructor, so the other thread stops in the first
# dlopen, that of the driver. An empty product has looked up the vendor's functions beforehand.
HOST = """
    #include <dlfcn.h>
    #include <pthread.h>
    #include <semaphore.h>
    #include <unistd.h>
    int cublasSgemm_v2(void*, int, int, int, int, int, float*, float*, int, float*, int, float*, float*, int);
    int cuCtxPushCurrent_v2(void*);
    sem_t in_constructor;
    __attribute__((noinline)) int multiply(int m) {
      float handle[8] = {0}, one = 1, a = 2, c = 0;
      cuCtxPushCurrent_v2((void*)1);
      return cublasSgemm_v2(handle, 0, 0, m, 1, 1, &one, &a, 1, &a, 1, &one, &c, 1);
    }
    void* other(void* unused) { sem_wait(&in_constructor); multiply(1); return unused; }
    int main(void) {
      pthread_t thread;
      alarm(60);
      sem_init(&in_constructor, 0, 0);
      multiply(0);
      pthread_create(&thread, 0, other, 0);
      return dlopen("./plug_in.so", RTLD_NOW) == 0 || pthread_join(thread, 0);
    }
"""
PLUG_IN = """
    #include <semaphore.h>
    #include <unistd.h>
    extern sem_t in_constructor;
    int multiply(int m);
    __attribute__((constructor)) void start(void) { sem_post(&in_constructor); usleep(300000); multiply(1); }
"""


class Preloading(ScratchTest):
    def settings(self, vendor):
        # The double of the driver finds the kernels' sources under TMPDIR.
        return {
            "LD_PRELOAD": f"libtilesmith_{'cu' if vendor == 'cuda' else vendor}blas.so",
            "LD_LIBRARY_PATH": f"{PREFIX / 'lib'}:{BUILD / 'lib/doubles' / vendor}",
            "TMPDIR": self.folder,
            "TILESMITH_LIBRARY": self.folder / "library",
            "TILESMITH_SHIM_REPORT": 1,
        }

    def preload(self, vendor, case, status=0, **environment):
        command = sys.executable, "-m", "unittest", f"preloaded.{case}"
        return run(*command, status=status, cwd=Path(__file__).parent, **self.settings(vendor) | environment)


@needs_modules("numpy", "ml_dtypes")
class TestCublasShim(Preloading):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.generate("library", CONFIG % f"{COMMON_TYPES}, {{DataType: [f16, c64]}}, {LT_TYPES}")

    def test_calls_are_served_or_passed_on_and_reported(self):
        report = self.preload("cuda", "Cublas")
        self.assertRegex(report, "cublasSgemm_v2_64 served by mma_f32")
        self.assertRegex(report, "cublasStrsm_v2 served by level 3")
        for cause in (
            "the math mode 2",
            "lda is 2",
            "no kernel for f64",
            "no kernel for tf32",
            "only simt would take f16",
        ):
            self.assertRegex(report, f"passed on: .*{cause}")

    def test_nvidias_switch_forbids_tf32(self):
        report = self.preload("cuda", "Cublas.test_the_math_mode_may_ask_for_tf32", 1, NVIDIA_TF32_OVERRIDE=0)
        self.assertIn("cublasSgemm_v2 served by mma_f32", report)

    def test_the_log_has_calls_that_the_library_lacks_and_tune_reads_it(self):
        log = self.folder / "calls.log"
        self.preload("cuda", "Cublas.test_the_rest_is_passed_on_as_it_came", TILESMITH_LOG=log)
        self.assertIn("DataType=f64", run(PROGRAM, "tune", log, "--dry-run", "--target", "sm_90a"))

    def test_without_a_library_all_is_passed_on(self):
        report = self.preload(
            "cuda", "Cublas.test_scalars_may_be_on_the_device", 1, TILESMITH_LIBRARY="absent"
        )
        self.assertRegex(report, "all calls on cuda:1 are passed on.*absent/table.json")
        self.assertIn("passed on: the library did not open", report)

    def test_with_a_library_of_an_older_version_all_is_passed_on(self):
        shutil.unpack_archive(RELEASES / "0.1.0.tar.xz", self.folder / "other/release")
        report = self.passes_on(TILESMITH_LIBRARY=self.folder / "other/release/library.tsm")
        self.assertRegex(report, "are passed on.*tilesmith migrate '.*/library.tsm' -o")

    def passes_on(self, **environment):
        """The report of a call that would otherwise be served."""
        report = self.preload("cuda", "Cublas.test_scalars_may_be_on_the_device", 1, **environment)
        self.assertIn("AssertionError: 26012 != 0", report)  # the vendor's status
        return report

    def test_on_an_old_driver_all_is_passed_on(self):
        self.assertIn(
            "all calls are passed on: the driver is for CUDA 12.9", self.passes_on(DOUBLE_VERSION=12090)
        )

    def test_a_general_kernel_or_one_for_an_older_gpu_serves_nothing(self):
        general = self.generate(
            "other/general",
            "Problems: [{DataType: f32, Transpose: TN, M: 64, N: 64, K: 64, Parameters: {Family: mma}}]",
        )
        self.assertIn(
            "passed on: only a general kernel would take f32", self.passes_on(TILESMITH_LIBRARY=general)
        )
        older = self.generate("other/older", CONFIG % "{DataType: f32, DeviceScalars: true}", "sm_80")
        self.assertIn("for sm_80, which is older than sm_90a", self.passes_on(TILESMITH_LIBRARY=older))

    def test_f32_does_not_run_on_f64_units_that_are_cut_down(self):
        self.assertIn("passed on: only simt would take f32", self.passes_on(DOUBLE_F64_RATIO=64))

    def test_a_call_whose_kernel_is_damaged_is_passed_on(self):
        damaged = shutil.copytree(self.folder / "library", self.folder / "other/damaged")
        for code in damaged.glob("kernels/mma_f32*.cubin"):
            code.write_bytes(b"?")
        self.assertRegex(self.passes_on(TILESMITH_LIBRARY=damaged), "calls are passed on: .*is damaged")

    def test_a_constructor_may_call_while_another_thread_opens_the_library(self):
        doubles = BUILD / "lib/doubles/cuda"
        plug_in = self.write("plug_in.c", PLUG_IN)
        run("cc", "-shared", "-fPIC", plug_in, "-o", self.folder / "plug_in.so")
        host = self.write("host.c", HOST)
        run(
            "cc",
            "-rdynamic",
            host,
            f"-L{doubles}",
            "-l:libcublas.so.13",
            "-l:libcuda.so.1",
            "-o",
            self.folder / "host",
        )
        settings = self.settings("cuda")
        self.assertIn("2  cublasSgemm_v2 passed on: only simt", run("./host", cwd=self.folder, **settings))

    def test_cublaslt(self):
        if not Path(os.environ.get("CUBLASLT_LIBRARY", "")).is_file():
            self.skipTest("needs cuBLASLt")
        report = self.preload("cuda", "CublasLt")
        for line in ("the epilogue 130", "a scale", "sizes differ", "mode of scaling", "differ in type"):
            self.assertIn(line, report)
        self.assertEqual(report.count("cublasLtMatmul served by wgmma_"), 7)


class TestSeveralVersions(ScratchTest):
    def plug_in(self, version):
        """It returns what its own version of cuBLAS does, which is that version."""
        soname = f"libcublas.so.{version}"
        library = self.write("blas.c", f"int cublasSetStream_v2(void* h, void* s) {{ return {version}; }}")
        symbols = self.write("blas.map", f"{soname} {{ global: cublas*; }};")
        options = f"-Wl,-soname,{soname},--version-script,{symbols}"
        run("cc", "-shared", "-fPIC", library, options, "-o", self.folder / soname)
        source = "int cublasSetStream_v2(void*, void*); int go(void) { return cublasSetStream_v2(0, 0); }"
        plug_in = self.folder / f"plug_in{version}.so"
        run("cc", "-shared", "-fPIC", self.write("plug_in.c", source), self.folder / soname, "-o", plug_in)
        return plug_in

    def test_a_call_is_passed_on_to_the_version_that_its_caller_links(self):
        script = "import ctypes, sys; print(*[each.go() for each in list(map(ctypes.CDLL, sys.argv[1:]))])"
        printed = run(
            sys.executable,
            "-c",
            script,
            *map(self.plug_in, (12, 13, 14)),
            LD_PRELOAD="libtilesmith_cublas.so",
            LD_LIBRARY_PATH=f"{PREFIX / 'lib'}:{self.folder}",
        )
        self.assertEqual(printed.split(), ["12", "13", "14"])


@needs_modules("numpy", "ml_dtypes")
class TestHipblasShim(Preloading):
    def test_calls_are_served_or_passed_on(self):
        if re.search("AMD compiler +missing", run(PROGRAM, "doctor")):
            self.skipTest("needs clang-22 or ROCm")
        self.generate("library", CONFIG % COMMON_TYPES, "gfx942")
        self.assertIn("hipblasGemmEx served by mma_f16", self.preload("hip", "Hipblas"))


@unittest.skipUnless(HEADER.exists(), "needs cuBLAS's headers")
class TestCublasDeclarations(ScratchTest):
    def test_constants_and_signatures_are_those_of_its_headers(self):
        shims = SOURCE / "runtime/shims"
        text = (shims / "cublas.hpp").read_text() + (shims / "blas_call.hpp").read_text()
        checks = [
            f"static_assert({name} == {value});" for name, value in re.findall(r"(CU\w+) = (\d+)", text)
        ]
        self.assertGreater(len(checks), 50)

        includes = [
            f"-I{folder}"
            for folder in (SOURCE, SOURCE / "runtime/include", SOURCE / "templates/include", HEADER.parent)
        ]
        expanded = run(
            "c++", "-std=c++20", "-E", "-P", *includes, shims / "cublas.cpp", shims / "cublaslt.cpp"
        )
        functions = re.findall(r'"default"\)\)\) int (cublas\w+)\(([^)]*)\)', expanded)
        self.assertEqual(len(functions), 110)
        # The exported declaration comes before its C++ overloads.
        header = run("c++", "-x", "c++", "-E", "-P", *includes, HEADER)
        theirs = dict(reversed(re.findall(r"(cublas\w+)\(([^)]*)\);", header)))
        checks += [f"static_assert(Alike<int({theirs[name]}), int({ours})>);" for name, ours in functions]
        source = """
            #include <cublasLt.h>
            #include <cstdint>
            #include <type_traits>
            template <class T> using Passed = std::conditional_t<std::is_pointer_v<T>, void*,
                std::conditional_t<std::is_enum_v<T>, int, T>>;
            template <class... Ts> auto passed(int (*)(Ts...)) -> int (*)(Passed<Ts>...);
            template <class A, class B> concept Alike =
                std::is_same_v<decltype(passed((A*)0)), decltype(passed((B*)0))>;
        """
        run(
            "c++",
            "-std=c++20",
            "-fsyntax-only",
            *includes,
            self.write("compare.cpp", source + "\n".join(checks)),
        )
