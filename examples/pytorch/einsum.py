"""Times lib.einsum beside torch.einsum, on a list of contractions. Both give a row-major result.

python examples/pytorch/einsum.py configs/bench/contractions.csv
"""

import argparse
import csv
import statistics
from collections.abc import Callable
from pathlib import Path

import tilesmith
import torch
from torch.nn import functional
from turns import microseconds

DTYPES = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32, "f64": torch.float64}


def bias_gelu(acc: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return functional.gelu(acc + bias, approximate="tanh")


def swiglu(acc: torch.Tensor) -> torch.Tensor:
    gate, up = acc.chunk(2, dim=-1)
    return functional.silu(gate) * up


# Each one's expression, the same in PyTorch, and how many of the result's last axes its inputs have.
EPILOGUES: dict[str, tuple[str | None, Callable[..., torch.Tensor], dict[str, int]]] = {
    "none": (None, lambda acc: acc, {}),
    "bias_gelu": ("gelu(acc + bias)", bias_gelu, {"bias": 1}),
    "residual": ("acc + other", lambda acc, other: acc + other, {"other": 12}),
    "swiglu": ("silu(first(acc)) * second(acc)", swiglu, {}),
}


def calls_for(lib: tilesmith.Library, row: dict[str, str], name: str) -> list[Callable[[], object]]:
    """Ours, and PyTorch's."""
    extents = {size[0]: int(size[2:]) for size in row["sizes"].split()}
    of_a, of_b, of_result = (row[column][::-1] for column in "abc")  # the list has the fastest index first
    subscripts = f"{of_a},{of_b}->{of_result}"
    epilogue, finish, axes = EPILOGUES[name]

    def tensor(indices: str) -> torch.Tensor:
        return torch.randn([extents[index] for index in indices], dtype=DTYPES[row["type"]], device="cuda")

    a, b = tensor(of_a), tensor(of_b)
    inputs = {own: tensor(of_result[-count:]) for own, count in axes.items()}
    return [
        lambda: lib.einsum(subscripts, a, b, epilogue=epilogue, inputs=inputs or None),
        lambda: finish(torch.einsum(subscripts, a, b), **inputs).contiguous(),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contractions", type=Path)
    parser.add_argument("--library", help="by default, kernels are generated on demand")
    parser.add_argument("--epilogue", choices=EPILOGUES, default="none")
    options = parser.parse_args()
    lib = tilesmith.open(options.library)
    gains: dict[str, list[float]] = {}
    for row in csv.DictReader(options.contractions.read_text(encoding="utf-8-sig").splitlines()):
        if options.epilogue == "swiglu" and row["c"][0] in row["a"] and row["c"][0] in row["b"]:
            continue  # no gate runs along a batch
        ours, theirs = microseconds(calls_for(lib, row, options.epilogue))
        subscripts = "{},{}->{}".format(*(row[column][::-1] for column in "abc"))
        gains.setdefault(row["type"], []).append(theirs / ours)
        print(f"{row['type']:<4} {subscripts:<18} {ours:8.1f} us, PyTorch {theirs:8.1f} us")
    for name, own in gains.items():
        print(f"{name}: {statistics.geometric_mean(own):.2f}x PyTorch, and {min(own):.2f}x at worst")


if __name__ == "__main__":
    main()
