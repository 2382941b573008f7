"""Tokens a second of a decoder with Llama 8B's sizes and random weights: PyTorch's layers, and tilesmith's.

python examples/pytorch/decode.py --library build/library
"""

import argparse
import copy
import statistics
import time
from collections.abc import Callable
from typing import Literal

import tilesmith
import tilesmith.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH, HIDDEN, VOCABULARY = 4096, 14336, 128256
HEADS, KEY_HEADS, HEAD_WIDTH = 32, 8, 128


class FeedForward(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gate_up_proj = nn.Linear(WIDTH, 2 * HIDDEN, bias=False)
        self.down_proj = nn.Linear(HIDDEN, WIDTH, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        gate, up = self.gate_up_proj(x).chunk(2, -1)
        return self.down_proj(functional.silu(gate) * up)


class Block(nn.Module):
    """It decodes the token at the end of its cache."""

    def __init__(self, context: int) -> None:
        super().__init__()
        self.attention_norm, self.mlp_norm = nn.RMSNorm(WIDTH, 1e-5), nn.RMSNorm(WIDTH, 1e-5)
        self.qkv = nn.Linear(WIDTH, (HEADS + 2 * KEY_HEADS) * HEAD_WIDTH, bias=False)
        self.out = nn.Linear(WIDTH, WIDTH, bias=False)
        self.mlp = FeedForward()
        self.register_buffer("cache", torch.randn(2, KEY_HEADS, context, HEAD_WIDTH))

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        heads = self.qkv(self.attention_norm(x)).view(-1, HEAD_WIDTH)
        turned = heads[: HEADS + KEY_HEADS]
        torch.addcmul(turned * cos, turned.roll(HEAD_WIDTH // 2, -1), sin, out=turned)
        self.cache[:, :, -1] = heads[HEADS:].view(2, KEY_HEADS, HEAD_WIDTH)
        queries = heads[:HEADS].view(1, KEY_HEADS, -1, HEAD_WIDTH)
        attended = functional.scaled_dot_product_attention(queries, self.cache[:1], self.cache[1:])
        x = x + self.out(attended.reshape(1, WIDTH))
        return x + self.mlp(self.mlp_norm(x))


class Decoder(nn.Module):
    def __init__(self, layers: int, context: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, WIDTH)
        self.blocks = nn.ModuleList(Block(context) for _ in range(layers))
        self.norm = nn.RMSNorm(WIDTH, 1e-5)
        self.head = nn.Linear(WIDTH, VOCABULARY, bias=False)
        angles = context * 500000 ** -(torch.arange(0, HEAD_WIDTH, 2, dtype=torch.float32) / HEAD_WIDTH)
        self.register_buffer("cos", angles.cos().repeat(2).bfloat16())
        self.register_buffer("sin", torch.cat([-angles.sin(), angles.sin()]).bfloat16())

    def forward(self, token: Tensor) -> Tensor:
        x = self.embedding(token)
        for block in self.blocks:
            x = block(x, self.cos, self.sin)
        return self.head(self.norm(x))


def pruned(model: Decoder, prune: Callable[[Tensor], Tensor]) -> Decoder:
    """The head stays dense, as it does in published sparse models."""
    result = copy.deepcopy(model)
    for layer in result.blocks.modules():
        if isinstance(layer, nn.Linear):
            layer.weight.copy_(prune(layer.weight))
    return result


def converted(model: Decoder, weights: Literal["dense", "2:4", "unstructured"], token: Tensor) -> Decoder:
    expected = model(token).float()
    tilesmith.torch.convert(model, weights, skip=[] if weights == "dense" else ["head"])
    error = (model(token) - expected).norm() / expected.norm()
    print(f"{weights}: the logits differ from PyTorch's on the same weights by {error:.2%}")
    return model


def as_graph(step: Callable[[], object]) -> Callable[[], object]:
    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    replay: Callable[[], object] = graph.replay
    return replay


def report(title: str, steps: dict[str, Callable[[], object]], tokens: int, rounds: int = 9) -> None:
    """Against the first contender. They take turns, since the card's clock drifts."""
    rates: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(rounds):
        for name, step in steps.items():
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(tokens):
                step()
            torch.cuda.synchronize()
            rates[name].append(tokens / (time.perf_counter() - start))
    for name, own in rates.items():
        ratio = statistics.median(own) / statistics.median(next(iter(rates.values())))
        print(f"{title}, {name}: {statistics.median(own):.1f} tokens a second, {ratio:.3f}x")


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", help="by default, kernels are generated on demand")
    parser.add_argument("--layers", type=int, default=32)
    parser.add_argument("--context", type=int, default=1024, help="tokens in the cache")
    options = parser.parse_args()
    library = tilesmith.open(options.library)
    tilesmith.torch.use(library)
    torch.set_default_device("cuda")
    torch.set_default_dtype(torch.bfloat16)
    dense, token = Decoder(options.layers, options.context), torch.tensor([1])
    torch.set_default_device(None)

    models = {
        "PyTorch": dense,
        "2:4": converted(pruned(dense, library.prune24), "2:4", token),
        "50 % zeros": converted(pruned(dense, lambda w: functional.dropout(w, 0.5)), "unstructured", token),
        "dense": converted(copy.deepcopy(dense), "dense", token),
    }

    def step_of(model: Decoder) -> Callable[[], object]:
        return lambda: token.copy_(model(token).argmax(-1))

    report("graph", {name: as_graph(step_of(model)) for name, model in models.items()}, tokens=10)
    report("eager", {name: step_of(model) for name, model in models.items()}, tokens=2)


if __name__ == "__main__":
    main()
