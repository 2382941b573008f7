"""A training step and an encoder with GELU, unchanged: by themselves, and with the shim.

python examples/pytorch/training.py --build build --library build/library

Each contender is a process, and they take turns.
"""

import argparse
import functools
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import torch
from contenders import process

STEPS, ROUNDS = 3, 15


def encoder(width: int, layers: int) -> torch.nn.Module:
    layer = torch.nn.TransformerEncoderLayer(width, width // 64, 4 * width, 0.0, "gelu", batch_first=True)
    return torch.nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)


def training_step(dtype: torch.dtype) -> Callable[[], torch.Tensor]:
    model, tokens = encoder(1024, 4).to(dtype), torch.randn(16, 512, 1024, dtype=dtype)
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01, fused=True)

    def step() -> torch.Tensor:
        optimiser.zero_grad()
        loss = (model(tokens) - tokens.roll(1, -1)).float().square().mean()
        loss.backward()
        optimiser.step()
        return loss.detach()

    return step


def encoding(dtype: torch.dtype) -> Callable[[], torch.Tensor]:
    model, tokens = encoder(768, 12).to(dtype).eval(), torch.randn(32, 384, 768, dtype=dtype)
    return torch.inference_mode()(lambda: model(tokens).float().abs().mean())  # type: ignore[no-any-return]


WORKLOADS = {"training step": training_step, "encoder": encoding}


@functools.cache
def prepared(workload: str, dtype: torch.dtype) -> Callable[[], torch.Tensor]:
    torch.manual_seed(0)
    with torch.device("cuda"):
        return WORKLOADS[workload](dtype)


def run(workload: str, dtype: torch.dtype) -> tuple[float, float]:
    """Milliseconds a step, and its last result."""
    step = prepared(workload, dtype)
    torch.cuda.synchronize()
    start = time.perf_counter()
    result = float([step() for _ in range(STEPS)][-1])
    return (time.perf_counter() - start) * 1000 / STEPS, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default="build", help="or the prefix of an installed copy")
    parser.add_argument("--library", type=Path, required=True)
    options = parser.parse_args()
    shim = options.build.resolve() / "lib/libtilesmith_cublas.so"
    contenders = {"cuBLAS": process(), "shim": process(LD_PRELOAD=shim, TILESMITH_LIBRARY=options.library)}
    for workload in WORKLOADS:
        for dtype in torch.bfloat16, torch.float32:
            runs: dict[str, list[tuple[float, float]]] = {name: [] for name in contenders}
            for _ in range(ROUNDS):
                for name, pool in contenders.items():
                    runs[name].append(pool.submit(run, workload, dtype).result())
            for name, own in runs.items():
                median = statistics.median(milliseconds for milliseconds, _ in own)
                print(f"{workload}, {dtype}, {name}: {median:.2f} ms, ending at {own[-1][1]:.5f}")


if __name__ == "__main__":
    main()
