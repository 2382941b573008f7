"""The installed copy that the tests of shipping use. Run as a program, this installs it."""

import functools
import importlib.util
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TILESMITH_BUILD", SOURCE / "build"))
CMAKE = os.environ.get("CMAKE_COMMAND", "cmake")
PREFIX = BUILD / "tests/shipping/moved prefix"
PROGRAM = PREFIX / "bin/tilesmith"

slow = unittest.skipUnless(os.environ.get("TILESMITH_SLOW_TESTS"), "set TILESMITH_SLOW_TESTS=1 to run it")


def run(*command, status=0, cwd=None, input=None, **environment):
    """What the command printed. It must end with this status."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        input=input,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    assert done.returncode == status, f"{command} ended with {done.returncode}:\n{done.stdout}"
    return done.stdout


def needs_programs(*names):
    return unittest.skipUnless(all(map(shutil.which, names)), f"needs {' and '.join(names)}")


def needs_modules(*names):
    return unittest.skipUnless(all(map(importlib.util.find_spec, names)), f"needs {' and '.join(names)}")


@functools.cache
def gpu_target():
    """The target of the GPU present, or None."""
    line = run(PROGRAM, "doctor").splitlines()[0]
    return line.split(", ")[-2] if line.endswith("multiprocessors") else None


def require_gpu(target="sm_90a"):
    if gpu_target() != target:
        raise unittest.SkipTest(f"needs a GPU for {target}")


def build_project(source, build, *options, target="all"):
    run(CMAKE, "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={PREFIX}", *options)
    return run(CMAKE, "--build", build, "--parallel", os.cpu_count(), "--target", target)


class ScratchTest(unittest.TestCase):
    """The tests of a class share a folder outside the checkout."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="tilesmith test "))
        cls.addClassCleanup(shutil.rmtree, cls.folder)

    @classmethod
    def write(cls, name, text):
        path = cls.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    @classmethod
    def generate(cls, name, config, *targets):
        options = [f"--target={target}" for target in targets or ["sm_90a"]]
        run(PROGRAM, "generate", cls.write(f"{name}.yaml", config), *options, "-o", cls.folder / name)
        return cls.folder / name


if __name__ == "__main__":
    first = PREFIX.with_name("first prefix")
    for folder in (first, PREFIX):
        shutil.rmtree(folder, ignore_errors=True)
    run(CMAKE, "--install", BUILD, "--prefix", first)
    first.rename(PREFIX)
