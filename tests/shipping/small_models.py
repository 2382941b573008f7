"""Small models of transformers, their checkpoints, and how their logits are compared."""

import contextlib
import functools
import json
import logging
import re
import tempfile
from pathlib import Path

from installed import require_gpu

with contextlib.suppress(ImportError):
    import torch
    import transformers
    from safetensors.torch import load_file, save_file

_COMMON = {
    "vocab_size": 64,
    "hidden_size": 256,
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "intermediate_size": 128,
    "initializer_range": 0.06,
    "bos_token_id": None,
    "eos_token_id": None,
    "pad_token_id": None,
}
_ROUTED = {"num_local_experts": 4, "num_experts_per_tok": 2}
SIZES = {
    "llama": {"intermediate_size": 384},
    "gpt2": {"n_inner": 384, "n_positions": 256},
    "mixtral": _ROUTED,
    "qwen3_moe": {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 128},
    # Its kv_a_proj_with_mqa has 160 rows, so that its last block of 128 is ragged, as in the real model.
    "deepseek_v3": {
        "num_hidden_layers": 2,
        "first_k_dense_replace": 1,
        "num_key_value_heads": 4,
        "n_routed_experts": 4,
        "num_experts_per_tok": 2,
        "n_group": 1,
        "topk_group": 1,
        "moe_intermediate_size": 128,
        "q_lora_rank": 128,
        "kv_lora_rank": 128,
        "qk_rope_head_dim": 32,
        "qk_nope_head_dim": 32,
        "v_head_dim": 32,
    },
    "gpt_oss": _ROUTED | {"head_dim": 64, "intermediate_size": 160},
}

LINEAR = r"(proj|proj_with_mqa|\.w[123]|\.c_attn|\.c_fc)\.weight$"
STACK = r"experts\.(gate_up|down)_proj$"


def small(kind, dtype="bfloat16", **sizes):
    transformers.utils.logging.disable_progress_bar()
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **_COMMON | SIZES.get(kind, {}) | sizes)
    model = transformers.AutoModelForCausalLM.from_config(config, dtype=dtype).eval()
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            parameter.data.normal_(0, 4 if "gate_up" in name else 0.2)  # gpt-oss's reach past its limit
    return model


def write(folder, model, encode, settings, pattern=LINEAR, shards=1):
    """Writes `folder`, and in its `dense` the same model with the values that the codes stand for.

    `encode(name, weight)` takes [outputs, inputs], and returns a layer's tensors and those values."""
    with tempfile.TemporaryDirectory() as plain:
        model.save_pretrained(plain)  # with a layer for each expert, as on the Hub
        dense = {key: tensor.clone() for key, tensor in load_file(f"{plain}/model.safetensors").items()}
        config = json.loads(Path(plain, "config.json").read_text())
    encoded = {}
    for key, weight in dense.items():
        if not re.search(pattern, key):
            encoded[key] = weight
            continue
        name, is_transposed = key.removesuffix(".weight"), ".c_" in key or weight.ndim == 3
        tensors, values = encode(name, weight.mT.contiguous() if is_transposed else weight)
        encoded |= {f"{name}{'_' if weight.ndim == 3 else '.'}{part}": each for part, each in tensors.items()}
        dense[key] = (values.mT if is_transposed else values).to(weight.dtype)
    save(folder, encoded, config | {"quantization_config": settings}, shards)
    save(folder / "dense", dense, config)
    return folder


def save(folder, tensors, config, shards=1):
    """Successive tensors go to different shards."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    names = [f"model-{i + 1:05}-of-{shards:05}.safetensors" for i in range(shards)]
    files = {key: names[i % shards] if shards > 1 else "model.safetensors" for i, key in enumerate(tensors)}
    for file in set(files.values()):
        own = {key: tensors[key].contiguous().clone() for key in files if files[key] == file}
        save_file(own, folder / file, {"format": "pt"})
    if shards > 1:
        (folder / "model.safetensors.index.json").write_text(
            json.dumps({"metadata": {}, "weight_map": files})
        )


def logits(model, tokens=7):
    with torch.no_grad():
        return (
            model((torch.arange(tokens, device=model.device) * 11 % 64)[None], use_cache=False)
            .logits[0]
            .cpu()
        )


def logits_error(model, reference, tokens=7):
    """The largest difference, over the largest logit. `reference` is in float32, on the CPU.

    Both take its routing, since rounding may turn a near tie into another expert."""
    routes = {}

    def record(name, _, arguments):
        routes[name] = arguments[1:]

    def replay(name, _, arguments):
        x, (ids, weights) = arguments[0], routes[name]
        return x, ids.to(x.device), weights.to(arguments[2])

    with contextlib.ExitStack() as hooks:
        for each, hook in ((reference, record), (model, replay)):
            for name, module in each.named_modules():
                if name.endswith(".experts"):
                    hooks.enter_context(module.register_forward_pre_hook(functools.partial(hook, name)))
        expected = logits(reference, tokens)
        return float((logits(model, tokens) - expected).abs().max() / expected.abs().max())


def reference_in(folder):
    return transformers.AutoModelForCausalLM.from_pretrained(
        folder, dtype="float32", experts_implementation="eager"
    )


def dense_state(model):
    """A converted model's weights, as they are in one that is not."""
    from tilesmith import _experts, _pretrained

    token = _pretrained._is_saving_dense.set(True)
    try:
        state = {key: tensor.cpu() for key, tensor in model.state_dict().items()}
    finally:
        _pretrained._is_saving_dense.reset(token)
    for name, experts in model.named_modules():
        if isinstance(experts, _experts.SeparateExperts):
            gate, up, down = (
                torch.stack([state.pop(f"{name}.{i}.{part}_proj.weight") for i in range(len(experts))])
                for part in ("gate", "up", "down")
            )
            state |= {f"{name}.gate_up_proj": torch.cat([gate, up], 1), f"{name}.down_proj": down}
    return state


class ModelFixtures:
    @classmethod
    def setUpClass(cls):
        import tilesmith.torch

        if cls.device != "cpu":
            require_gpu()
        super().setUpClass()
        transformers.utils.logging.disable_progress_bar()
        logging.getLogger("tilesmith").setLevel(logging.ERROR)
        tilesmith.torch.use(tilesmith.open(device="emulator" if cls.device == "cpu" else "auto"))

    def assert_agrees(self, model, reference):
        """A model's logits are within a few roundings of its type, and its weights within one."""
        rounding = torch.finfo(model.dtype).eps
        # Experts with scales for 128 x 128 weights take their tokens in e4m3.
        has_8_bit_tokens = any(name.endswith(".gate_then_up") for name, _ in model.named_modules())
        self.assertLess(logits_error(model, reference), 0.08 if has_8_bit_tokens else 4 * rounding)
        state, expected = dense_state(model), reference.state_dict()
        self.assertEqual(state.keys(), expected.keys())
        for key, tensor in state.items():
            torch.testing.assert_close(tensor.float(), expected[key], rtol=rounding, atol=1e-7, msg=key)

    def assert_comes_back(self, model, **options):
        import tilesmith.transformers  # noqa: F401

        with tempfile.TemporaryDirectory() as folder:
            model.save_pretrained(folder, **options)
            loaded, report = transformers.AutoModelForCausalLM.from_pretrained(
                folder, output_loading_info=True
            )
        self.assertFalse(report["missing_keys"] or report["unexpected_keys"], report)
        self.assertTrue(logits(loaded).equal(logits(model)))
        return loaded
