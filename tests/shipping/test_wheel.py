"""The wheel, built and installed where nothing of the checkout is at hand."""

import sys
import unittest
import zipfile

from installed import BUILD, SOURCE, ScratchTest, needs_modules, run, slow

SCRIPT = """if True:
    import numpy as np, tilesmith
    lib, w = tilesmith.open(device="emulator"), np.ones((3, 8), "float16")
    print(int(lib.gemm(w, lib.pack(w).T, epilogue="acc + 1", out_dtype="float32").sum()))
    lib.save("kernels.tsm")"""


@slow
@needs_modules("tilesmith")
@unittest.skipUnless((BUILD / "nvrtc/newest").exists(), "needs PyPI, which `tools/setup test` did not use")
class TestWheel(ScratchTest):
    def run_installed(self, name, *arguments, **options):
        alone = {"PYTHONPATH": "", "LD_LIBRARY_PATH": "", "TILESMITH_CACHE": self.folder / "cache"}
        return run(self.folder / "env/bin" / name, *arguments, cwd=self.folder, **alone, **options)

    def test_it_needs_only_the_system_and_generates_what_it_runs(self):
        run(sys.executable, "-m", "venv", self.folder / "env")
        # Unoptimised, it is packaged alike in half the time.
        self.run_installed("pip", "wheel", "--no-deps", "--config-settings=cmake.build-type=None", SOURCE)
        (wheel,) = self.folder.glob("*.whl")
        self.run_installed("pip", "install", wheel, "numpy", "auditwheel")
        self.assertRegex(
            " ".join(self.run_installed("auditwheel", "show", wheel).split()), 'platform tag: "manylinux_2_'
        )

        (site,) = self.folder.glob("env/lib/*/site-packages")
        binaries = [
            site / name for name in zipfile.ZipFile(wheel).namelist() if ".so" in name or "/bin/" in name
        ]
        outside = {
            line.split()[0]
            for line in run("ldd", *binaries).splitlines()
            if "=>" in line and str(site) not in line
        }
        self.assertLessEqual(outside, {"libc.so.6", "libm.so.6", "libgcc_s.so.1", "libstdc++.so.6"})

        self.assertRegex(self.run_installed("python", "-c", SCRIPT), r"^(tilesmith: generating .*\n){2}81\n$")
        self.assertIn("bitmap_f16_f32", self.run_installed("tilesmith", "inspect", "kernels.tsm", "bitmap"))
        self.run_installed(
            "tilesmith", "check", SOURCE / "tests/shipping/consumer/configs", "--device=emulator"
        )
        self.assertIn("site-packages/nvidia/cu13/bin/nvdisasm", self.run_installed("tilesmith", "doctor"))
