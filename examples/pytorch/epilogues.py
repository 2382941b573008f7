"""Times a fused SwiGLU beside the plain product, and interpreted epilogues beside a second pass of PyTorch's.

python examples/pytorch/epilogues.py --library build/library [--formats bf16 int4]
"""

import argparse
import itertools
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import tilesmith
import torch
from torch import Tensor
from torch.nn import functional
from turns import microseconds

SWIGLU_SHAPE = (28672, 2048, 4096)
EXPERTS = 8
E4M3 = torch.float8_e4m3fn
E5M2 = torch.float8_e5m2
SHAPES = [
    (3072, 4096, 768),
    (2048, 8192, 512),
    (4096, 2048, 4096),
    (5120, 8192, 1280),
    (1536, 768, 3584),
    (4096, 256, 4096),
    (4096, 16, 4096),
]

Product = Callable[..., Any]  # of fixed operands, which takes the options of lib.gemm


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


def experts(lib: tilesmith.Library, x: Tensor, w: Tensor) -> Product:
    stack = w.repeat(EXPERTS, 1, 1)
    ends = torch.arange(1, EXPERTS + 1, device="cuda") * len(x) // EXPERTS

    # It has no activation, so the unfused side is spared that.
    def product(
        bias: Tensor | None = None,
        activation: str | None = None,
        epilogue: str | None = None,
        inputs: dict[str, Tensor] | None = None,
    ) -> object:
        for_all_experts = {name: own[None] for name, own in inputs.items()} if inputs else None
        return lib.grouped_gemm(x, stack, ends, bias=bias, epilogue=epilogue, inputs=for_all_experts)

    return product


def block_scaled(lib: tilesmith.Library, x: Tensor, w: Tensor) -> Product:
    tokens = lib.quantize(x, "e4m3", block=(1, 128))
    return partial(lib.gemm, tokens, lib.quantize(w, "e4m3", block=(128, 128)).T)


def sparse_e4m3(lib: tilesmith.Library, x: Tensor, w: Tensor) -> Product:
    weights = lib.compress24(lib.prune24(w).to(E4M3))
    return partial(lib.gemm, x.to(E4M3), weights.T, out_dtype=torch.bfloat16)


FORMATS: dict[str, Callable[[tilesmith.Library, Tensor, Tensor], Product]] = {
    "bf16": lambda lib, x, w: partial(lib.gemm, x, w.T),
    "nn": lambda lib, x, w: partial(lib.gemm, x, w.T.contiguous()),
    "f32": lambda lib, x, w: partial(lib.gemm, x.float(), w.float().T),
    "e4m3": lambda lib, x, w: partial(lib.gemm, x.to(E4M3), w.to(E4M3).T, out_dtype=torch.bfloat16),
    "e5m2": lambda lib, x, w: partial(lib.gemm, x.to(E5M2), w.to(E5M2).T, out_dtype=torch.bfloat16),
    "sparse24": lambda lib, x, w: partial(lib.gemm, x, lib.compress24(lib.prune24(w)).T),
    "sparse_e4m3": sparse_e4m3,
    "int4": lambda lib, x, w: partial(lib.gemm, x, lib.quantize(w, "int4", block=(1, 128)).T),
    "mxfp4": lambda lib, x, w: partial(lib.gemm, x, lib.quantize(w, "mxfp4").T),
    "block_scaled": block_scaled,
    "experts": experts,
}


class Layer:
    """A linear layer. Its calls rotate over copies of the inputs, so that those do not stay in L2."""

    def __init__(self, lib: tilesmith.Library, format_name: str, m: int, n: int, k: int) -> None:
        def normal(*shape: int) -> Tensor:
            return torch.randn(shape, dtype=torch.bfloat16, device="cuda")

        copies = max(2, -(-200_000_000 // (2 * (m + n) * k)))
        products = [FORMATS[format_name](lib, normal(n, k), normal(m, k) * k**-0.5) for _ in range(copies)]
        dtype = products[0]().dtype
        self.bias = normal(m).to(dtype)
        self.inputs = itertools.cycle([(product, normal(n, m).to(dtype)) for product in products])
        self.repeats = max(copies, 6)

    def plain(self) -> object:
        product, _ = next(self.inputs)
        return product()

    def fused(self, epilogue: str) -> Callable[[], object]:
        def call() -> object:
            product, gate = next(self.inputs)
            inputs = {name: own for name, own in (("bias", self.bias), ("gate", gate)) if name in epilogue}
            return product(epilogue=epilogue, inputs=inputs or None)

        return call

    def unfused(self, epilogue: str) -> Callable[[], object]:
        second_pass, activation = SECOND_PASSES[epilogue]
        bias = self.bias if "bias" in epilogue else None

        def call() -> object:
            product, gate = next(self.inputs)
            return second_pass(product(bias=bias, activation=activation), gate)

        return call


def time_format(lib: tilesmith.Library, format_name: str) -> None:
    print(f"{format_name}, M x N x K", "Plain", *SECOND_PASSES, sep=" | ")
    ratios = []
    for shape in SHAPES:
        layer = Layer(lib, format_name, *shape)
        calls = [make(epilogue) for epilogue in SECOND_PASSES for make in (layer.fused, layer.unfused)]
        plain, *times = microseconds([layer.plain, *calls], 15, layer.repeats)
        pairs = list(zip(times[::2], times[1::2], strict=True))
        ratios += [fused / unfused for fused, unfused in pairs]
        cells = [f"{fused:.1f} ({unfused:.1f})" for fused, unfused in pairs]
        print(" x ".join(map(str, shape)), f"{plain:.1f}", *cells, sep=" | ")
    print(f"over unfused: {statistics.geometric_mean(ratios):.2f} in the mean, {max(ratios):.2f} at worst")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", required=True, help="without one, each epilogue would be compiled")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    options = parser.parse_args()
    lib = tilesmith.open(options.library)

    layer = Layer(lib, "bf16", *SWIGLU_SHAPE)
    plain, fused = microseconds(
        [layer.plain, layer.fused("silu(first(acc)) * second(acc)")], 40, layer.repeats
    )
    print(f"SwiGLU at {SWIGLU_SHAPE}: {fused:.1f} us, {fused / plain:.3f} times the plain product")
    for format_name in options.formats:
        time_format(lib, format_name)


if __name__ == "__main__":
    main()
