"""Times a fused SwiGLU beside the plain product, and interpreted epilogues beside a second pass of PyTorch's.

python examples/pytorch/epilogues.py --library build/library
"""

import argparse
import itertools
from collections.abc import Callable

import tilesmith
import torch
from torch import Tensor
from torch.nn import functional
from turns import microseconds

SWIGLU_SHAPE = (28672, 2048, 4096)
SHAPES = [
    (3072, 4096, 768),
    (2048, 8192, 512),
    (4096, 2048, 4096),
    (5120, 8192, 1280),
    (1536, 768, 3584),
    (4096, 16, 4096),
]


def geglu(acc: Tensor, _gate: Tensor) -> Tensor:
    first, second = acc.chunk(2, dim=-1)
    return functional.gelu(first, approximate="tanh") * second


# What PyTorch does to the product. Unfused, that still has the bias, and the activation that is named.
SECOND_PASSES: dict[str, tuple[Callable[[Tensor, Tensor], Tensor], str | None]] = {
    "sigmoid(acc + bias)": (lambda acc, _gate: acc.sigmoid_(), None),
    "acc * gate": (lambda acc, gate: acc.mul_(gate), None),
    "tanh(acc)": (lambda acc, _gate: acc.tanh_(), None),
    "relu(acc + bias) * gate": (lambda acc, gate: acc.mul_(gate), "relu"),
    "gelu(first(acc)) * second(acc)": (geglu, None),
}


class Layer:
    """A linear layer in bf16. Its calls rotate over copies of the inputs, so that those do not stay in L2."""

    def __init__(self, lib: tilesmith.Library, m: int, n: int, k: int) -> None:
        def normal(*shape: int) -> Tensor:
            return torch.randn(shape, dtype=torch.bfloat16, device="cuda")

        copies = max(2, -(-200_000_000 // (2 * (m + n) * k)))
        self.lib = lib
        self.bias = normal(m)
        self.inputs = itertools.cycle(
            [(normal(n, k), normal(m, k) * k**-0.5, normal(n, m)) for _ in range(copies)]
        )
        self.repeats = max(copies, 6)

    def plain(self) -> object:
        x, w, _ = next(self.inputs)
        return self.lib.gemm(x, w.T)

    def fused(self, epilogue: str) -> Callable[[], object]:
        def call() -> object:
            x, w, gate = next(self.inputs)
            inputs = {name: own for name, own in (("bias", self.bias), ("gate", gate)) if name in epilogue}
            return self.lib.gemm(x, w.T, epilogue=epilogue, inputs=inputs or None)

        return call

    def unfused(self, epilogue: str) -> Callable[[], object]:
        second_pass, activation = SECOND_PASSES[epilogue]
        bias = self.bias if "bias" in epilogue else None

        def call() -> object:
            x, w, gate = next(self.inputs)
            return second_pass(self.lib.gemm(x, w.T, bias=bias, activation=activation), gate)

        return call


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", required=True, help="without one, each epilogue would be compiled")
    lib = tilesmith.open(parser.parse_args().library)

    layer = Layer(lib, *SWIGLU_SHAPE)
    plain, fused = microseconds(
        [layer.plain, layer.fused("silu(first(acc)) * second(acc)")], 40, layer.repeats
    )
    print(f"SwiGLU at {SWIGLU_SHAPE}: {fused:.1f} us, {fused / plain:.3f} times the plain product")

    print("M x N x K", "Plain", *SECOND_PASSES, sep=" | ")
    for shape in SHAPES:
        layer = Layer(lib, *shape)
        calls = [make(epilogue) for epilogue in SECOND_PASSES for make in (layer.fused, layer.unfused)]
        plain, *times = microseconds([layer.plain, *calls], 15, layer.repeats)
        cells = [
            f"{fused:.1f} ({unfused:.1f})" for fused, unfused in zip(times[::2], times[1::2], strict=True)
        ]
        print(" x ".join(map(str, shape)), f"{plain:.1f}", *cells, sep=" | ")


if __name__ == "__main__":
    main()
