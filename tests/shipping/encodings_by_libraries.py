"""Writes checkpoints with the formats' own libraries, from slices of SmolLM2's weights.

    build/torch/bin/python tests/shipping/encodings_by_libraries.py build/formats OUTPUT

The libraries quantise, pack and dequantise each layer. Their model classes need a GPU or an older
transformers, so their packages' `__init__` is not run."""

import importlib
import json
import sys
import tempfile
import types
from pathlib import Path
from unittest import mock

import torch
from encodings_by_hand import seed_of
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from small_models import LINEAR, STACK, small, write

REAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def sliced(real, kind, dtype):
    """A small model, each of whose matrices is a part of one of the real model's."""
    model = small(kind, dtype)
    wholes = (weight for key, weight in sorted(real.items()) if "down_proj" in key or "up_proj" in key)
    for parameter in model.parameters():
        for matrix in parameter.data.view(-1, *parameter.shape[-2:]) if parameter.ndim > 1 else ():
            whole = next(wholes)
            whole = whole if (len(whole) > whole.shape[1]) == (len(matrix) > matrix.shape[1]) else whole.T
            matrix.copy_(whole[: len(matrix), : matrix.shape[1]] / 4)  # the real norms scale inputs down so
    return model


def module_of(package, name):
    if package not in sys.modules:
        bare = sys.modules[package] = types.ModuleType(package)
        bare.__path__ = [str(LIBRARIES / package)]
    return importlib.import_module(f"{package}.{name}")


def linear_with(weight):
    layer = torch.nn.Linear(*weight.shape[::-1], bias=False)
    layer.weight.data = weight.clone()
    return layer


def auto_gptq(bits, group, sym, desc_act):
    def encode(name, weight):
        layer, k = linear_with(weight.float()), weight.shape[1]
        solver = module_of("auto_gptq", "quantization.gptq").GPTQ(layer)
        solver.quantizer.configure(bits, perchannel=True, sym=sym, mse=False)
        random = torch.Generator().manual_seed(seed_of(name))
        solver.add_batch(
            torch.randn(1, 512, k, generator=random) * torch.rand(k, generator=random).exp(), None
        )
        with mock.patch("torch.cuda.synchronize"):
            scales, zeros, g_idx = solver.fasterquant(group_size=group, actorder=desc_act)
        packer = module_of("auto_gptq", "nn_modules.qlinear.qlinear_cuda")
        packed = packer.QuantLinear(bits, group, k, len(weight), False)
        packed.pack(layer.half(), scales, zeros, g_idx)
        tensors = dict(packed.state_dict())
        return tensors, packed.float()(torch.eye(k)).T

    return encode, {
        "quant_method": "gptq",
        "bits": bits,
        "group_size": group,
        "sym": sym,
        "desc_act": desc_act,
    }


def autoawq():
    def encode(name, weight):
        # Its quantiser's module imports data sets, so the rounding to nearest is ours.
        groups = weight.float().unflatten(1, (-1, 128))
        scales = ((groups.amax(-1) - groups.amin(-1)) / 15).half().float()
        zeros = (-groups.amin(-1) / scales).round().clamp(0, 15)
        codes = ((groups / scales[..., None]).round() + zeros[..., None]).clamp(0, 15)
        layer = linear_with(((codes - zeros[..., None]) * scales[..., None]).flatten(1))
        packer = module_of("awq", "modules.linear.gemm")
        packed = packer.WQLinear_GEMM.from_linear(layer, 4, 128, scales=scales.T, zeros=zeros.T)
        values = packer.dequantize_gemm(packed.qweight, packed.qzeros, packed.scales, 4, 128)
        return dict(packed.state_dict()), values.T

    return encode, {
        "quant_method": "awq",
        "bits": 4,
        "group_size": 128,
        "version": "gemm",
        "zero_point": True,
    }


def calibrated(weight, preset):
    """A model of one layer, with the scales that llm-compressor's default observer would give it."""
    from compressed_tensors import quantization
    from compressed_tensors.quantization import utils

    model = torch.nn.Sequential(linear_with(weight))
    quantization.apply_quantization_config(
        model, quantization.QuantizationConfig(config_groups={preset: ["Linear"]})
    )
    layer, shared = model[0], {}
    if hasattr(layer, "weight_global_scale"):
        # vLLM wants one for gate and up. Here all layers share it.
        shared["global_scale"] = layer.weight_global_scale.data = utils.generate_gparam(
            *torch.tensor([-2.0, 2.0])
        )
    rows, groups = (
        (1, *layer.weight_scale.shape, 1)[:2] if layer.weight_scale.ndim < 2 else layer.weight_scale.shape
    )
    blocks = weight.view(rows, len(weight) // rows, groups, -1)
    low, high = blocks.amin((1, 3)), blocks.amax((1, 3))
    scales, zeros = utils.calculate_qparams(low, high, layer.quantization_scheme.weights, **shared)
    layer.weight_scale.data.copy_(scales.view_as(layer.weight_scale))
    if hasattr(layer, "weight_zero_point"):
        layer.weight_zero_point.data.copy_(zeros.view_as(layer.weight_zero_point))
    return model


def compressed_tensors(preset=None, is_sparse=False):
    from compressed_tensors import ModelCompressor

    def compress(weight):
        if is_sparse:
            weight = weight * (weight.view(-1, 4).abs().argsort(-1).argsort(-1) >= 2).view_as(weight)
        model = calibrated(weight, preset) if preset else torch.nn.Sequential(linear_with(weight))
        options = {}
        if is_sparse:
            from compressed_tensors.config import Sparse24BitMaskConfig

            options["sparsity_config"] = Sparse24BitMaskConfig(targets=["Linear"], ignore=["lm_head"])
            options["quantization_format"] = preset and "float-quantized"
        compressor = ModelCompressor.from_pretrained_model(model, **options)
        compressor.compress_model(model)
        return model, compressor

    def encode(name, weight):
        model, compressor = compress(weight)
        tensors = {part: tensor.clone() for part, tensor in model[0].state_dict().items()}
        compressor.decompress_model(model)
        return tensors, model[0].weight.data

    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder, "config.json")).write_text("{}")
        compress(torch.ones(128, 128, dtype=torch.bfloat16))[1].update_config(folder)
        return encode, json.loads(config.read_text())["quantization_config"]


def transformers_fp8():
    from transformers import FineGrainedFP8Config
    from transformers.integrations.finegrained_fp8 import Fp8Dequantize, Fp8Quantize

    quantizer = types.SimpleNamespace(quantization_config=FineGrainedFP8Config())

    def encode(name, weight):
        whole = torch.nn.functional.pad(weight, (0, 0, 0, -len(weight) % 128))  # it knows no ragged blocks
        codes, scales = Fp8Quantize(quantizer).convert({"layer.weight": whole}).values()
        values = Fp8Dequantize(quantizer)._dequantize_one(codes, scales)
        return {"weight": codes[: len(weight)], "weight_scale_inv": scales}, values[: len(weight)]

    return encode, quantizer.quantization_config.to_dict()


def gpt_oss():
    """OpenAI's package only reads the format. compressed-tensors writes the same bytes."""
    pack, _ = compressed_tensors("MXFP4A16")

    def encode(name, weight):
        packed, _ = pack(name, weight.flatten(0, 1))
        stack = weight.shape[:2]
        tensors = {
            "blocks": packed["weight_packed"].view(*stack, -1, 16),
            "scales": packed["weight_scale"].view(*stack, -1),
        }
        with tempfile.TemporaryDirectory() as folder:
            save_file(tensors, f"{folder}/model.safetensors")
            reader = module_of("gpt_oss", "torch.weights").Checkpoint(folder, torch.device("cpu"))
            return tensors, reader._get_mxfp4_tensor("blocks", "scales")

    return encode, {"quant_method": "mxfp4"}


def checkpoints():
    """Each one's name, model, type, encoding and quantised tensors."""
    yield "auto_gptq", "qwen3_moe", "float16", auto_gptq(4, 128, False, False), LINEAR
    yield "auto_gptq desc_act", "llama", "float16", auto_gptq(4, 128, False, True), LINEAR
    yield "auto_gptq int8", "gpt2", "float16", auto_gptq(8, -1, False, False), LINEAR
    yield "autoawq", "mixtral", "float16", autoawq(), LINEAR
    yield "transformers fp8", "deepseek_v3", "bfloat16", transformers_fp8(), LINEAR
    yield "gpt_oss", "gpt_oss", "bfloat16", gpt_oss(), STACK
    for preset, kind, dtype in (
        ("W4A16", "qwen3_moe", "bfloat16"),
        ("W4A16_ASYM", "llama", "float16"),
        ("W8A8", "llama", "float16"),
        ("FP8", "llama", "bfloat16"),
        ("FP8_DYNAMIC", "mixtral", "bfloat16"),
        ("FP8_BLOCK", "llama", "bfloat16"),
        ("NVFP4A16", "llama", "bfloat16"),
    ):
        yield f"compressed_tensors {preset}", kind, dtype, compressed_tensors(preset), LINEAR
    # Later versions have dropped 2:4.
    for name in [name for name in sys.modules if name.startswith("compressed_tensors")]:
        del sys.modules[name]
    sys.path.insert(0, str(LIBRARIES / "older"))
    yield "compressed_tensors 2 of 4", "mixtral", "bfloat16", compressed_tensors(is_sparse=True), LINEAR
    yield (
        "compressed_tensors 2 of 4 in fp8",
        "llama",
        "bfloat16",
        compressed_tensors("FP8_DYNAMIC", True),
        LINEAR,
    )


if __name__ == "__main__":
    LIBRARIES, output = map(Path, sys.argv[1:])
    sys.path.append(str(LIBRARIES))
    try:
        real = load_file(hf_hub_download(REAL_MODEL, "model.safetensors"))
    except OSError as error:
        print(f"needs {REAL_MODEL}, which cannot be downloaded: {type(error).__name__}")
        sys.exit()
    with torch.no_grad():
        for name, kind, dtype, encoding, pattern in checkpoints():
            write(output / name, sliced(real, kind, dtype), *encoding, pattern, shards=2)
