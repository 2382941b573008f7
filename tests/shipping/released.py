"""What users of a release hold. Run as a program, this records it for the installed version."""

import contextlib
import inspect
import json
import re
import shutil
import tarfile
import tempfile
from pathlib import Path

from installed import PREFIX, PROGRAM, SOURCE, run

with contextlib.suppress(ImportError):
    import numpy as np
    import tilesmith

RELEASES = Path(__file__).with_name("releases")

SHAPE = {"Transpose": "TN", "M": 4096, "N": 16, "K": 4096}
GEMMS = [
    {"DataType": "bf16", **SHAPE},
    {"DataType": "bf16", "Sparse": "A", **SHAPE},
    {"DataType": "f16", "Sparse": "unstructured", **SHAPE},
]
SPMV = {"Operation": "SpMV", "DataType": "f64", "Rows": 1048576}
UNTUNED = {"DataType": "f16", "Sparse": "A", **SHAPE, "Parameters": {"MacroTile": "64x16"}}
SMALL = {"DestDataType": "f32", "Transpose": "TN", "M": 64, "N": 16, "K": 128}
INT4 = {"DataType": "f16", "CodesA": "int4", **SMALL, "Parameters": {"MacroTile": "64x16", "LocalSplitU": 1}}
FUSED = {
    "DataType": "f16",
    "Epilogue": {"Name": "shifted", "Inputs": {"bias": "per_m"}, "Outputs": {"D": "relu(acc + bias) - 1"}},
    **SMALL,
    "Parameters": {"MacroTile": "64x64", "DepthU": 64, "ClusterDim": "1x1"},
}
CODINGS = ["int4", "int8", "e4m3", "e5m2", "mxfp4", "mxfp6_e2m3", "mxfp6_e3m2", "mxfp8", "nvfp4"]


def flags(*command):
    usage, _, subcommands = run(PROGRAM, *command, "--help").partition("\nSubcommands:\n")
    for names in re.findall(r"^  (-\S+)", usage, re.MULTILINE):
        yield from (" ".join(["tilesmith", *command, name]) for name in names.split(","))
    for name in re.findall(r"^  (\w+)", subcommands, re.MULTILINE):
        yield from flags(*command, name)


def config_keys():
    schema = json.loads(run(PROGRAM, "schema"))
    yield from (f"config {key}" for key in schema["properties"])
    for kind, block in schema["definitions"].items():
        keys = block["properties"]
        parameters = keys["Parameters"]["properties"] if keys["Parameters"] else {}
        yield from (f"config {kind} {key}" for key in [*keys, *parameters])


def python_names():
    yield from (f"python {name}" for name in tilesmith.__all__)
    for name, function in [("open", tilesmith.open), *inspect.getmembers(tilesmith.Library, callable)]:
        if not name.startswith("_"):
            for place, each in enumerate(inspect.signature(function).parameters.values()):
                yield f"python {name} {'*' if each.kind is each.KEYWORD_ONLY else place} {each.name}"


def c_declarations():
    """A struct may grow only at its end, so each of its fields comes with its place."""
    headers = "".join(path.read_text() for path in sorted(PREFIX.glob("include/tilesmith/*.h")))
    text = " ".join(re.sub(r"/\*.*?\*/", "", headers, flags=re.DOTALL).split())
    yield from re.findall(r"TSM_API [\w *]+\(.*?\);|typedef [\w ]+;|TSM_\w+ = \d+|#define TSM_\w+", text)
    for name, fields in re.findall(r"struct (\w+) \{(.*?); \}", text):
        yield from (f"struct {name} {place}{field}" for place, field in enumerate(fields.split(";")))


def interface():
    return {*flags(), *config_keys(), *python_names(), *c_declarations()}


def choices(library):
    """The kernel, the split and the reason that the library gives for each tuned GEMM."""
    problems = ([f"{key}={value}" for key, value in problem.items()] for problem in GEMMS)
    return [run(PROGRAM, "explain", "--library", library, *keys).splitlines()[1:3] for keys in problems]


def is_winner(line):
    return json.loads(line).get("stage", "won") == "won"


def record_library(folder):
    (folder / "configs").mkdir()
    for name, problems in (("h100", [*GEMMS, UNTUNED]), ("h100-csr", [SPMV])):
        lines = (SOURCE / f"configs/tuned/{name}.jsonl").read_text().splitlines(keepends=True)
        kept = (line for line in lines if json.loads(line)["problem"] in problems and is_winner(line))
        (folder / f"{name}.jsonl").write_text("".join(kept))
        config = {"Results": f"../{name}.jsonl", "Problems": problems}
        (folder / f"configs/{name}.yaml").write_text(json.dumps(config))
    (folder / "configs/untuned.yaml").write_text(json.dumps({"Problems": [INT4, FUSED]}))
    run(PROGRAM, "generate", "configs", "--target=sm_90a", "-o", "library", cwd=folder)
    run(PROGRAM, "bundle", "library", "-o", "library.tsm", cwd=folder)
    (folder / "choices.json").write_text(json.dumps(choices(folder / "library")))


def record_weights(folder):
    library = tilesmith.open(folder / "library", "emulator")
    dense = library.prune24(np.random.default_rng(0).integers(-3, 4, (150, 200)).astype("float16"))
    buffers = {"sparse24": library.compress24(dense).buffer, "packed": library.pack(dense).buffer}
    np.savez(folder / "weights.npz", dense=dense, **buffers)
    (folder / "quantised").mkdir()
    for coding in CODINGS:
        buffer = library.quantize(dense, coding, zeros=coding == "int4").buffer
        values = library.dequantize(library.load_quantized(buffer))
        np.savez(folder / f"quantised/{coding}", buffer=buffer, values=values)


def run_example(folder, library, device, **environment):
    """Compiled with the release's headers, and linked with the installed runtime."""
    linking = f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", "-ltilesmith"
    with tempfile.TemporaryDirectory() as scratch:
        run("cc", folder / "gemm.c", "-I", folder / "include", *linking, "-o", f"{scratch}/gemm")
        return run(f"{scratch}/gemm", folder / library, device, **environment)


def record(folder):
    record_library(folder)
    record_weights(folder)
    shutil.copytree(PREFIX / "include", folder / "include")
    shutil.copy(SOURCE / "examples/gemm.c", folder)
    run_example(folder, "library.tsm", "emulator", TILESMITH_LOG=folder / "calls.log")
    (folder / "interface.txt").write_text("".join(line + "\n" for line in sorted(interface())))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
        with tarfile.open(RELEASES / f"{run(PROGRAM, '--version').strip()}.tar.xz", "x:xz") as archive:
            archive.add(scratch, ".")
