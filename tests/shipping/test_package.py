"""What cmake --install and CPack give, as C programs use it."""

import re
import shlex
import shutil
import tarfile
from pathlib import Path

from installed import (
    BUILD,
    CMAKE,
    PREFIX,
    PROGRAM,
    SOURCE,
    ScratchTest,
    build_project,
    needs_programs,
    run,
    slow,
)

CONSUMER = Path(__file__).with_name("consumer")


class TestCMakePackage(ScratchTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.source = shutil.copytree(CONSUMER, cls.folder / "source")
        cls.build = cls.folder / "build"
        build_project(cls.source, cls.build)
        cls.bundle = Path((cls.build / "where.txt").read_text())

    def test_a_program_runs_on_the_shared_runtime(self):
        self.assertEqual(run(self.build / "shared", "emulator", self.bundle), "32\n")

    def test_a_program_with_embedded_kernels_is_one_file(self):
        alone = shutil.copy(self.build / "embedded", self.folder / "alone")
        self.assertNotIn("libtilesmith", run("ldd", alone))
        self.assertEqual(run(alone, "emulator", LD_LIBRARY_PATH=PREFIX / "lib"), "32\n")

    def test_kernels_are_made_again_only_when_a_config_changes(self):
        self.assertNotIn("Generating the kernels", build_project(self.source, self.build))
        before = (self.build / "embedded").read_bytes()
        config = self.source / "configs/f32.yaml"
        config.write_text(config.read_text().replace("DepthU: 8", "DepthU: 8, GlobalSplitU: [1, 2]"))
        build_project(self.source, self.build)
        self.assertNotEqual((self.build / "embedded").read_bytes(), before)

    @needs_programs("pkg-config")
    def test_pkg_config_links_either_runtime(self):
        for kind in ("Bdynamic", "Bstatic"):
            found = run(
                "pkg-config",
                "--cflags",
                "--libs",
                "--static",
                "tilesmith",
                PKG_CONFIG_PATH=PREFIX / "lib/pkgconfig",
            )
            flags = shlex.split(found.replace("-ltilesmith", f"-Wl,-{kind} -ltilesmith -Wl,-Bdynamic"))
            program = self.folder / kind
            run("cc", "-std=c99", "-pedantic-errors", CONSUMER / "main.c", *flags, "-o", program)
            self.assertEqual(run(program, "emulator", self.bundle, LD_LIBRARY_PATH=PREFIX / "lib"), "32\n")

    def test_only_the_c_api_is_exported(self):
        for file, option in (("libtilesmith.so", "--dynamic"), ("libtilesmith.a", "--extern-only")):
            names = run("nm", option, "--defined-only", "--just-symbols", PREFIX / "lib" / file).split()
            self.assertIn("tsm_gemm", names)
            self.assertEqual([name for name in names if not name.startswith("tsm_")], [])

    def test_the_runtime_needs_only_the_system(self):
        lines = run("readelf", "--dynamic", PREFIX / "lib/libtilesmith.so").splitlines()
        needed = [line.split("[")[1] for line in lines if "NEEDED" in line]
        self.assertEqual(
            [
                name
                for name in needed
                if not name.startswith(("libstdc++.", "libm.", "libgcc_s.", "libc.", "ld-"))
            ],
            [],
        )

    def test_the_program_finds_its_own_parts(self):
        report = run(PROGRAM, "doctor")
        self.assertIn(str(PREFIX.resolve() / "share/tilesmith/templates"), report)
        self.assertIn("plug-in found", report)
        self.assertNotIn(str(SOURCE), run("readelf", "--dynamic", PROGRAM))

    def test_doctor_says_how_to_get_what_is_missing(self):
        report = run(PROGRAM, "doctor", TILESMITH_PYTHON="false", TILESMITH_CACHE=self.bundle)
        self.assertRegex(report, "Jinja2 +missing.*\n +to get it: apt install python3-jinja2")
        self.assertRegex(report, "cache +missing.*is not a folder\n.*TILESMITH_CACHE")

    def test_each_commands_help_has_an_example(self):
        commands = re.findall(r"(?m)^  (\w+) ", run(PROGRAM, "--help").partition("Subcommands:")[2])
        self.assertIn("bundle", commands)
        for command in commands:
            self.assertIn(f"Example: tilesmith {command}", run(PROGRAM, command, "--help"))

    def test_a_misuse_of_the_function_is_named(self):
        for arguments, cause in (
            ("a-b CONFIGS x", "not a C identifier"),
            ("ab TARGETS sm_80", "CONFIGS is missing"),
        ):
            module = PREFIX / "lib/cmake/tilesmith/tilesmith_add_library.cmake"
            script = f'include("{module}")\ntilesmith_add_library({arguments})'
            self.assertIn(cause, run(CMAKE, "-P", self.write("misuse.cmake", script), status=1))


@needs_programs("dpkg-deb", "dpkg-shlibdeps", "file")
class TestArchives(ScratchTest):
    def test_the_tarball_and_the_deb_hold_a_working_program(self):
        run(
            Path(shutil.which(CMAKE)).with_name("cpack"),
            "--config",
            BUILD / "CPackConfig.cmake",
            "-B",
            self.folder,
        )
        (deb,) = self.folder.glob("*.deb")
        self.assertRegex(run("dpkg-deb", "--field", deb, "Depends"), "python3-jinja2.*libyaml-cpp")
        run("dpkg-deb", "--extract", deb, self.folder / "deb")
        run(self.folder / "deb/usr/bin/tilesmith", "check", CONSUMER / "configs", "--device", "emulator")

        (tarball,) = self.folder.glob("*.tar.gz")
        with tarfile.open(tarball) as archive:
            packed = {name.partition("/")[2] for name in archive.getnames()}
        self.assertLessEqual(
            {"bin/tilesmith", "lib/libtilesmith.a", "share/tilesmith/templates/render.py"}, packed
        )


@slow
class TestFetchContent(ScratchTest):
    def test_a_project_builds_tilesmith_from_git(self):
        commit = run("git", "-C", SOURCE, "rev-parse", "HEAD").strip()
        build = self.folder / "build"
        build_project(CONSUMER, build, f"-DREPOSITORY={SOURCE.as_uri()}", f"-DCOMMIT={commit}")
        self.assertEqual(run(build / "shared", "emulator", (build / "where.txt").read_text()), "32\n")
        plug_ins = build / "_deps/tilesmith-build/lib"
        self.assertEqual(run(build / "embedded", "emulator", LD_LIBRARY_PATH=plug_ins), "32\n")
