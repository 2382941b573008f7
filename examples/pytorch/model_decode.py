"""Tokens a second from a CUDA graph, for whole models with random weights.

python examples/pytorch/model_decode.py                   # llama and qwen
python examples/pytorch/model_decode.py qwen --layers 8

llama               decode.py's decoder with Llama 8B's sizes: int4 against PyTorch in bf16
transformers-llama  the same with transformers' Llama, whose other kernels take longer
qwen                transformers' Qwen3-30B-A3B: bf16 and int4 against each of its own experts
"""

import argparse
import copy
import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import decode
import tilesmith
import tilesmith.torch
import torch
import transformers
from torch import Tensor, nn

LLAMA = {"hidden_size": 4096, "intermediate_size": 14336, "num_key_value_heads": 8, "vocab_size": 128256}
QWEN = {"hidden_size": 2048, "moe_intermediate_size": 768, "num_key_value_heads": 4, "vocab_size": 151936}
QWEN |= {"num_experts": 128, "num_experts_per_tok": 8, "norm_topk_prob": True}
LARGEST_ERROR = 0.1  # of the logits, through all layers in bf16

Step = Callable[[], Tensor]


class FullCache:
    """A layer's new keys and values take the last place, so that every step does the same work."""

    def __init__(self, config: transformers.PreTrainedConfig, context: int) -> None:
        shape = config.num_hidden_layers, 2, 1, config.num_key_value_heads, context, config.head_dim
        self.layers = torch.randn(shape, device="cuda", dtype=torch.bfloat16)

    def update(self, keys: Tensor, values: Tensor, layer: int, *_: object) -> tuple[Tensor, Tensor]:
        all_keys, all_values = self.layers[layer]
        all_keys[:, :, -1:], all_values[:, :, -1:] = keys, values
        return all_keys, all_values


def random_model(kind: str, layers: int, sizes: dict[str, int]) -> nn.Module:
    config = transformers.AutoConfig.for_model(
        kind, num_hidden_layers=layers, num_attention_heads=32, head_dim=128, **sizes
    )
    with torch.device("cuda"):
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    model.model.embed_tokens.weight.normal_()
    return model.eval().requires_grad_(False)


def step_of(model: nn.Module, cache: FullCache, token: Tensor) -> Step:
    """Its layers in turn. Its own forward would also build a mask, which a full cache does not need."""
    body, position = model.model, torch.tensor([[cache.layers.shape[-2] - 1]], device="cuda")

    def step() -> Tensor:
        x = body.embed_tokens(token[None])
        angles = body.rotary_emb(x, position)
        for layer in body.layers:
            x = layer(x, position_embeddings=angles, past_key_values=cache)
        return model.lm_head(body.norm(x))[0]

    return step


def sharing_weights(model: nn.Module) -> nn.Module:
    return copy.deepcopy(model, {id(tensor): tensor for tensor in (*model.parameters(), *model.buffers())})


def in_int4(model: nn.Module, library: tilesmith.Library) -> nn.Module:
    """A converted copy. The model's own weights are rounded alike, so that both compute the same."""
    converted = tilesmith.torch.convert(sharing_weights(model), "int4")
    for name, weight in model.named_parameters():
        if weight.ndim > 1 and "embed" not in name and not name.endswith("gate.weight"):
            weight.copy_(library.dequantize(library.quantize(weight, "int4")))
    return converted


@contextmanager
def routed_alike(model: nn.Module, routes: dict[str, tuple[Tensor, ...]]) -> Iterator[None]:
    """The first model's routing serves the others, since rounding may turn a near tie into another expert."""

    def hook(name: str, _: nn.Module, arguments: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        return arguments[0], *routes.setdefault(name, arguments[1:])

    with ExitStack() as hooks:
        for name, module in model.named_modules():
            if name.endswith(".experts"):
                hooks.enter_context(module.register_forward_pre_hook(partial(hook, name)))
        yield


def compare(
    title: str, models: dict[str, nn.Module], step_for: Callable[[nn.Module], Step], token: Tensor
) -> None:
    routes: dict[str, tuple[Tensor, ...]] = {}
    logits = []
    for model in models.values():
        with routed_alike(model, routes):
            logits.append(step_for(model)().float())
    errors = [float((each - logits[0]).norm() / logits[0].norm()) for each in logits[1:]]
    first, *others = models
    for name, error in zip(others, errors, strict=True):
        print(f"{title}, {name}: the logits differ from those of {first} by {error:.2%}")

    def graph_of(step: Step) -> Callable[[], object]:
        replay = decode.as_graph(lambda: token.copy_(step().argmax(-1)))
        return lambda: (replay(), step)  # the graph points to the step's tensors

    decode.report(title, {name: graph_of(step_for(model)) for name, model in models.items()}, tokens=10)
    if not all(error < LARGEST_ERROR for error in errors):
        raise SystemExit("the logits are wrong")


def against_int4(model: nn.Module, head: str, library: tilesmith.Library) -> dict[str, nn.Module]:
    whole = in_int4(model, library)
    usual = sharing_weights(whole)  # published checkpoints keep a dense head
    setattr(usual, head, tilesmith.torch.convert(sharing_weights(getattr(model, head))))
    return {"PyTorch in bf16": model, "int4 with a bf16 head": usual, "int4": whole}


def llama(layers: int | None, context: int, library: tilesmith.Library, token: Tensor) -> None:
    torch.set_default_dtype(torch.bfloat16)
    with torch.device("cuda"):
        model = decode.Decoder(layers or 32, context)
    torch.set_default_dtype(torch.float32)
    compare("llama", against_int4(model, "head", library), lambda each: partial(each, token), token)


def transformers_llama(layers: int | None, context: int, library: tilesmith.Library, token: Tensor) -> None:
    model = random_model("llama", layers or 32, LLAMA)
    step_for = partial(step_of, cache=FullCache(model.config, context), token=token)
    compare("transformers-llama", against_int4(model, "lm_head", library), step_for, token)


def qwen(layers: int | None, context: int, library: tilesmith.Library, token: Tensor) -> None:
    model = random_model("qwen3_moe", layers or 48, QWEN)
    quantized, models = in_int4(model, library), {}  # 57 GiB and 15 more, which just fit an H100
    # "eager" waits for the device, and the others fetch their kernels from the Hub.
    for experts in ("batched_mm", "grouped_mm"):
        models[experts] = sharing_weights(model)
        models[experts].set_experts_implementation(experts)
    models["tilesmith in bf16"] = tilesmith.torch.convert(sharing_weights(model))
    models["tilesmith in int4"] = quantized
    compare("qwen", models, partial(step_of, cache=FullCache(model.config, context), token=token), token)


MODELS = {"llama": llama, "transformers-llama": transformers_llama, "qwen": qwen}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", metavar="MODEL", default=["llama", "qwen"])
    parser.add_argument("--library", help="kernels that it lacks are generated on demand")
    parser.add_argument("--layers", type=int, help="by default, all")
    parser.add_argument("--context", type=int, default=1024, help="tokens in the cache")
    options = parser.parse_args()
    if unknown := set(options.models) - MODELS.keys():
        parser.error(f"{', '.join(unknown)} is not one of {', '.join(MODELS)}")
    library = tilesmith.open(options.library, generate=True)
    tilesmith.torch.use(library)
    for name in options.models:
        torch.manual_seed(0)
        with torch.no_grad():
            MODELS[name](options.layers, options.context, library, torch.tensor([1], device="cuda"))
        gc.collect()
        torch.cuda.empty_cache()


if __name__ == "__main__":
    main()
