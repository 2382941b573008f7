"""The errors of f32 products, beside those of cuBLAS, on several kinds of data.

python examples/pytorch/f32_error.py
"""

import argparse
from collections.abc import Callable

import tilesmith
import torch

KINDS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "normal": lambda x: x,
    "positive": torch.rand_like,
    "spread over 2^40": lambda x: x * torch.exp2(40 * torch.rand_like(x) - 20),
    "spread over 2^200": lambda x: x * torch.exp2(200 * torch.rand_like(x) - 150),
}


def microseconds(call: Callable[[], object]) -> float:
    begin, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    begin.record()
    for _ in range(5):
        call()
    end.record()
    end.synchronize()
    return float(begin.elapsed_time(end)) * 1e3 / 5


def report(title: str, a: torch.Tensor, b: torch.Tensor, gemm: Callable[..., torch.Tensor]) -> None:
    """Each error is in units of 2^-24 of the sum of the products' magnitudes."""
    exact, unit = a.double() @ b.double(), a.abs().double() @ b.abs().double() * 2**-24
    errors = (gemm(a, b) - exact).abs() / unit
    time = microseconds(lambda: gemm(a, b))
    print(f"{title}: rms {errors.square().mean().sqrt():.3f}, worst {errors.max():.2f}, {time:.0f} us")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", help="by default, kernels are generated on demand")
    lib = tilesmith.open(parser.parse_args().library)
    torch.manual_seed(0)
    for k in 256, 4096:
        for kind, shaped in KINDS.items():
            a, b = (shaped(torch.randn(size, device="cuda")) for size in ((4096, k), (k, 4096)))
            for name, gemm in ("cuBLAS", torch.mm), ("tilesmith", lib.gemm):
                report(f"K = {k}, {kind}, {name}", a, b, gemm)


if __name__ == "__main__":
    main()
