"""Random codes in each checkpoint format, written from the formats' descriptions and without their libraries.

Each function returns the `encode` and the `settings` of `small_models.write`."""

import contextlib
import zlib

with contextlib.suppress(ImportError):
    import torch

E2M1 = [0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6]


def words(fields, bits, order=None):
    """Along the last axis, from the lowest bits up."""
    fields = fields.long().unflatten(-1, (-1, 32 // bits))[..., order or slice(None)]
    return (fields << torch.arange(0, 32, bits)).sum(-1).to(torch.int32)


def spread(by_block, block, shape):
    by_row = by_block.float().repeat_interleave(block[0], -2)
    return by_row.repeat_interleave(block[1], -1)[..., : shape[-2], : shape[-1]]


def scales_for(weight, block, deviation):
    """Codes with this standard deviation then give values of the weight's own."""
    *stack, rows, k = weight.shape
    grid = *stack, -(-rows // block[0]), -(-k // block[1])
    return (0.5 + torch.rand(grid)) * weight.float().std() / deviation


def integers(weight, bits, group, is_symmetric, order_seed=None):
    """Codes, scales, zero points, the group of each k, and the values."""
    k, half = weight.shape[1], 2 ** (bits - 1)
    scales = scales_for(weight, (1, group or k), half * 0.7).to(weight.dtype)
    zeros = torch.full(scales.shape, half)
    if not is_symmetric:
        zeros += torch.randint(-2, 3, scales.shape)
        zeros[1::50], zeros[2::50] = 0, 2 * half - 1
    groups = torch.arange(k) // (group or k)
    if order_seed is not None:
        groups = groups[torch.randperm(k, generator=torch.Generator().manual_seed(order_seed))]
    codes = torch.randint(2 * half, weight.shape)
    return codes, scales, zeros, groups, (codes - zeros[:, groups]) * scales.float()[:, groups]


def seed_of(name):
    """Layers with one parent take the same input, and so sort it alike."""
    return zlib.crc32(name.rpartition(".")[0].encode())


def gptq(bits=4, group=128, sym=True, desc_act=False, format="gptq", writer="auto_gptq"):
    def encode(name, weight):
        codes, scales, zeros, groups, values = integers(
            weight, bits, group, sym, seed_of(name) if desc_act else None
        )
        points = words(zeros.T, bits)
        if format == "gptq" and writer == "gptqmodel":
            points -= words(torch.ones_like(zeros.T), bits)
        elif format == "gptq":
            points = words((zeros.T - 1) % 2**bits, bits)
        return {
            "qweight": words(codes, bits).T,
            "qzeros": points,
            "scales": scales.T,
            "g_idx": groups.int(),
        }, values

    settings = {
        "quant_method": "gptq",
        "bits": bits,
        "group_size": group or -1,
        "sym": sym,
        "desc_act": desc_act,
    }
    return encode, settings | {"checkpoint_format": format, "meta": {"quantizer": [f"{writer}:1.0"]}}


def awq():
    def encode(name, weight):
        codes, scales, zeros, _, values = integers(weight, 4, 128, False)
        order = [0, 2, 4, 6, 1, 3, 5, 7]
        return {
            "qweight": words(codes.T, 4, order),
            "qzeros": words(zeros.T, 4, order),
            "scales": scales.T,
        }, values

    return encode, {
        "quant_method": "awq",
        "bits": 4,
        "group_size": 128,
        "version": "GEMM",
        "zero_point": True,
    }


def compressed_tensors(format, sparsity=None, **weights):
    groups = {"group_0": {"targets": ["Linear"], "weights": weights}} if weights else {}
    return {
        "quant_method": "compressed-tensors",
        "format": format,
        "config_groups": groups,
        "sparsity_config": sparsity,
    }


def packed_integers(symmetric=True, actorder=None):
    def encode(name, weight):
        codes, scales, zeros, groups, values = integers(weight, 4, 128, symmetric, actorder and seed_of(name))
        tensors = {
            "weight_packed": words(codes, 4),
            "weight_scale": scales,
            "weight_shape": torch.tensor(weight.shape),
        }
        tensors |= {} if symmetric else {"weight_zero_point": words(zeros.T, 4).T}
        return tensors | ({"weight_g_idx": groups.int()} if actorder else {}), values

    weights = {"num_bits": 4, "type": "int", "strategy": "group", "group_size": 128}
    return encode, compressed_tensors("pack-quantized", **weights, symmetric=symmetric, actorder=actorder)


def float8_parts(weight, block, dtype):
    codes, scales = (
        (64 * torch.randn(weight.shape)).to(torch.float8_e4m3fn),
        scales_for(weight, block, 64).to(dtype),
    )
    return codes, scales, codes.float() * spread(scales, block, weight.shape)


def float8(strategy):
    def encode(name, weight):
        block = weight.shape if strategy == "tensor" else (1, weight.shape[1])
        codes, scales, values = float8_parts(weight, block, weight.dtype)
        scales = scales.view(1) if strategy == "tensor" else scales
        return {"weight": codes, "weight_scale": scales, "input_scale": torch.ones(1)}, values

    return encode, compressed_tensors("float-quantized", num_bits=8, type="float", strategy=strategy)


def deepseek():
    def encode(name, weight):
        codes, scales, values = float8_parts(weight, (128, 128), torch.float32)
        return {"weight": codes, "weight_scale_inv": scales}, values

    return encode, {
        "quant_method": "fp8",
        "fmt": "e4m3",
        "activation_scheme": "dynamic",
        "weight_block_size": [128, 128],
    }


def two_of_four(weight):
    """Which are kept."""
    return (torch.rand(weight.numel() // 4, 4).argsort(-1) < 2).view(weight.shape)


def sparse(format="sparse-24-bitmask"):
    def encode(name, weight):
        kept = two_of_four(weight)
        mask = (kept.unflatten(-1, (-1, 8)) << torch.arange(8)).sum(-1).to(torch.uint8)
        tensors = {
            "compressed": weight[kept].view(len(weight), -1),
            "bitmask": mask,
            "shape": torch.tensor(weight.shape)[:, None],
        }
        return {"weight": weight * kept} if format == "dense" else tensors, weight * kept

    sparsity = {
        "format": format,
        "sparsity_structure": "2:4",
        "targets": ["Linear"],
        "ignore": ["re:.*_head"],
    }
    return encode, compressed_tensors(None, sparsity)


def float4_parts(weight):
    codes = torch.randint(16, weight.shape)
    return (codes[..., ::2] + 16 * codes[..., 1::2]).to(torch.uint8), torch.tensor(E2M1)[codes]


def mxfp4():
    def encode(name, weight):
        (data, values), exponents = float4_parts(weight), scales_for(weight, (1, 32), 3).log2().round()
        tensors = {"blocks": data.unflatten(-1, (-1, 16)), "scales": (exponents + 127).to(torch.uint8)}
        return tensors, values * spread(exponents.exp2(), (1, 32), weight.shape)

    return encode, {"quant_method": "mxfp4", "modules_to_not_convert": ["model.layers.*.self_attn"]}


def nvfp4():
    def encode(name, weight):
        (data, values), divisor = float4_parts(weight), torch.tensor([1000.0 + seed_of(name) % 1000])
        scales = (scales_for(weight, (1, 16), 3) * divisor).to(torch.float8_e4m3fn)
        tensors = {"weight_packed": data, "weight_scale": scales, "weight_global_scale": divisor}
        return tensors, values * spread(scales, (1, 16), weight.shape) / divisor

    weights = {"num_bits": 4, "type": "float", "strategy": "tensor_group", "group_size": 16}
    return encode, compressed_tensors("nvfp4-pack-quantized", **weights)
