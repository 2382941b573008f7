"""What was written against a release, or stored with it, still works."""

import contextlib
import json
import shlex
import shutil
from collections import Counter

from installed import PROGRAM, ScratchTest, needs_modules, require_gpu, run
from released import RELEASES, choices, interface, run_example

with contextlib.suppress(ImportError):
    import numpy as np
    import tilesmith
    from numpy.testing import assert_allclose, assert_array_equal
    from scipy import sparse


def table_of(library):
    return json.loads((library / "table.json").read_text())


class ReleasesTest(ScratchTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        for archive in RELEASES.glob("*.tar.xz"):
            shutil.unpack_archive(archive, cls.folder / archive.name)
        cls.releases = sorted(cls.folder.iterdir())
        assert cls.releases
        for release in cls.releases:
            run(PROGRAM, "migrate", "library", "-o", "migrated", cwd=release)
            run(PROGRAM, "migrate", "library.tsm", "-o", "migrated.tsm", cwd=release)

    def examples_run_on(self, device):
        for release in self.releases:
            printed = run_example(release, "migrated.tsm", device)
            self.assertIn("14400 of 14400 elements are right", printed, release.name)


@needs_modules("tilesmith", "scipy")
class TestReleases(ReleasesTest):
    def test_no_declaration_flag_or_key_is_gone(self):
        for release in self.releases:
            promised = set((release / "interface.txt").read_text().splitlines())
            self.assertEqual(promised - interface(), set(), release.name)

    def test_a_program_runs_on_its_bundle(self):
        self.examples_run_on("emulator")

    def test_a_refusal_gives_the_command_that_migrates(self):
        release = shutil.copytree(self.folder / "0.1.0.tar.xz", self.folder / "it's old")
        for name in ("library", "library.tsm"):
            with self.assertRaisesRegex(tilesmith.Error, "tilesmith migrate") as refusal:
                tilesmith.open(release / name, "emulator")
            program, *arguments = shlex.split(str(refusal.exception).partition("with: ")[2])
            run(PROGRAM.with_name(program), *arguments)
            self.assertEqual(choices(arguments[-1]), json.loads((release / "choices.json").read_text()))

    def test_migration_keeps_the_kernels_and_what_chooses_among_them(self):
        for release in self.releases:
            old, new = table_of(release / "library"), table_of(release / "migrated")
            for key in ("name", "family", "tile", "depth", "stages", "cluster", "pace"):
                before, after = ({each["name"]: each.get(key) for each in t["kernels"]} for t in (old, new))
                self.assertLessEqual(before.items(), after.items())
            # The model has lost its terms for a kernel that starts under one like it.
            kept = [v for k, v in old["model"].items() if not k.startswith(("late_", "straggler_"))]
            self.assertLessEqual(Counter(kept), Counter(new["model"].values()))
            self.assertEqual(len(old["solutions"]), len(new["solutions"]))
            self.assertEqual((old["tuned"], old["matrices"]), (new["tuned"], new["matrices"]))

    def test_tuned_shapes_keep_their_winners(self):
        for release in self.releases:
            run(PROGRAM, "generate", "configs", "--target=sm_90a", "-o", "anew", cwd=release)
            for library in ("migrated", "migrated.tsm", "anew"):
                self.assertEqual(
                    choices(release / library), json.loads((release / "choices.json").read_text())
                )
            old, new = table_of(release / "library"), table_of(release / "anew")
            self.assertEqual(len(new["matrices"]), 1)
            self.assertLessEqual(old["matrices"][0].items(), new["matrices"][0].items())

    def test_stored_weights_multiply(self):
        for release in self.releases:
            library = tilesmith.open(release / "migrated", "emulator")
            with np.load(release / "weights.npz") as stored:
                dense, packed = stored["dense"], library.load_packed(stored["packed"])
                compressed = tilesmith.Sparse24(stored["sparse24"], dense.shape, "float16")
            assert_array_equal(library.decompress24(compressed), dense, strict=True)
            assert_array_equal(library.unpack(packed), dense, strict=True)
            x = np.ascontiguousarray(dense[:16])
            for weights in (compressed, packed):
                assert_array_equal(library.gemm(x, weights.T), x @ dense.T)
            wide = dense.astype("float64")
            assert_array_equal(library.spmv(sparse.csr_array(wide), wide[0]), wide @ wide[0])

    def test_quantised_weights_keep_their_values_and_multiply(self):
        paths = list(self.folder.glob("*/quantised/*.npz"))
        self.assertTrue(paths)
        for path in paths:
            library = tilesmith.open(path.parents[1] / "migrated", "emulator")
            with np.load(path) as stored:
                weights, values = library.load_quantized(stored["buffer"]), stored["values"]
            assert_array_equal(library.dequantize(weights), values, strict=True)
            first_columns = library.gemm(np.eye(16, 200, dtype="float16"), weights.T, out_dtype="float32")
            assert_allclose(first_columns, values.T[:16], rtol=2**-10, err_msg=path.name)

    def test_a_named_epilogue_can_be_called(self):
        releases = [each for each in self.releases if table_of(each / "library").get("epilogues")]
        self.assertTrue(releases)
        x, bias = np.eye(8, dtype="float16"), np.arange(-4, 4, dtype="float32")
        for release in releases:
            library = tilesmith.open(release / "migrated.tsm", "emulator")
            y = library.gemm(x, x.T, epilogue="shifted", inputs={"bias": bias}, out_dtype="float32")
            assert_array_equal(y, np.maximum(x + bias, 0) - 1)

    def test_a_log_of_calls_is_read_whole(self):
        for release in self.releases:
            calls = len((release / "calls.log").read_text().splitlines())
            plan = run(PROGRAM, "tune", release / "calls.log", "--dry-run", "--target=sm_90a")
            self.assertIn(f"{calls} calls of 2 problems", plan)


class TestReleasesOnGpu(ReleasesTest):
    @classmethod
    def setUpClass(cls):
        require_gpu()
        super().setUpClass()

    def test_a_program_runs_on_its_bundle(self):
        self.examples_run_on("cuda")
