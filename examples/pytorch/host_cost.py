"""Microseconds of the host's time for a call, beside PyTorch's. The products are tiny, so the GPU keeps up.

python examples/pytorch/host_cost.py
"""

import argparse
import copy
import statistics
import time
from collections.abc import Callable

import tilesmith
import tilesmith.torch
import torch

CALLS, ROUNDS = 500, 21


def report(title: str, contenders: dict[str, Callable[[], object]]) -> None:
    """They take turns. A round is shorter than the GPU's queue, and its wait is not timed."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, call in contenders.items():
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(CALLS):
                call()
            times[name].append((time.perf_counter() - start) / CALLS * 1e6)
    print(f"{title}: " + ", ".join(f"{name} {statistics.median(own):.1f} us" for name, own in times.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", help="by default, kernels are generated on demand")
    lib = tilesmith.open(parser.parse_args().library)
    tilesmith.torch.use(lib)
    layer = torch.nn.Linear(256, 256, device="cuda", dtype=torch.bfloat16)
    x, w, bias = layer.weight.detach()[:16].clone(), layer.weight.detach().T, layer.bias.detach()
    dense = tilesmith.torch.convert(copy.deepcopy(layer))
    sparse = tilesmith.torch.Linear24(layer, prune=True)

    report("product", {"torch.mm": lambda: torch.mm(x, w), "lib.gemm": lambda: lib.gemm(x, w)})
    report(
        "with a bias",
        {"torch.addmm": lambda: torch.addmm(bias, x, w), "lib.gemm": lambda: lib.gemm(x, w, bias=bias)},
    )
    layers: dict[str, Callable[[], object]] = {
        "nn.Linear": lambda: layer(x),
        "dense": lambda: dense(x),
        "2:4": lambda: sparse(x),
    }
    report("layer, with gradients", layers)
    with torch.no_grad():
        report("layer", layers)


if __name__ == "__main__":
    main()
