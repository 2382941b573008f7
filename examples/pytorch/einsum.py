"""Times lib.einsum beside torch.einsum, on a list of contractions. Both give a row-major result.

python examples/pytorch/einsum.py configs/bench/contractions.csv
"""

import argparse
import csv
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tilesmith
import torch

DTYPES = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32, "f64": torch.float64}


def microseconds(calls: list[Callable[[], object]], rounds: int = 5) -> list[float]:
    """Each call's median. They take turns, in graphs of two calls with a tiny kernel after each."""
    spacer = torch.zeros(4096, device="cuda")
    graphs = [torch.cuda.CUDAGraph() for _ in calls]
    for call, graph in zip(calls, graphs, strict=True):
        call()
        with torch.cuda.graph(graph):
            for _ in range(2):
                call()
                spacer.add_(1)
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for graph, own in zip(graphs, times, strict=True):
            begin, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            graph.replay()  # so that the next one does not wait for the host
            begin.record()
            graph.replay()
            end.record()
            end.synchronize()
            own.append(begin.elapsed_time(end) * 1e3 / 2)
    return [statistics.median(own) for own in times]


def by_torch(subscripts: str, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return torch.einsum(subscripts, a, b).contiguous()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contractions", type=Path)
    parser.add_argument("--library", help="by default, kernels are generated on demand")
    options = parser.parse_args()
    lib = tilesmith.open(options.library)
    gains: dict[str, list[float]] = {}
    for row in csv.DictReader(options.contractions.read_text(encoding="utf-8-sig").splitlines()):
        extents = {size[0]: int(size[2:]) for size in row["sizes"].split()}
        terms = [row[name][::-1] for name in "abc"]  # the list has the fastest index first
        a, b = (
            torch.randn([extents[index] for index in term], dtype=DTYPES[row["type"]], device="cuda")
            for term in terms[:2]
        )
        subscripts = "{},{}->{}".format(*terms)
        ours, theirs = microseconds([partial(einsum, subscripts, a, b) for einsum in (lib.einsum, by_torch)])
        gains.setdefault(row["type"], []).append(theirs / ours)
        print(f"{row['type']:<4} {subscripts:<18} {ours:8.1f} us, PyTorch {theirs:8.1f} us")
    for name, own in gains.items():
        print(f"{name}: {statistics.geometric_mean(own):.2f}x PyTorch, and {min(own):.2f}x at worst")


if __name__ == "__main__":
    main()
