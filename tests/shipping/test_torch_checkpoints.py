"""Checkpoints of every format: their logits against PyTorch's on dequantised weights, and their faults."""

import contextlib
import copy
import json
import os
from pathlib import Path

import encodings_by_hand as by_hand
from installed import SOURCE, ScratchTest, needs_modules, run
from small_models import LINEAR, STACK, ModelFixtures, logits, reference_in, save, small, write

with contextlib.suppress(ImportError):
    import tilesmith.torch
    import torch
    import transformers
    from safetensors.torch import load_file
    from tilesmith.transformers import TilesmithConfig, from_pretrained
    from torch.utils._python_dispatch import TorchDispatchMode

Q = "model.layers.0.self_attn.q_proj"


class Formats(ModelFixtures):
    def written(self, kind, encoding, dtype="bfloat16", sizes=None, **options):
        self.count = getattr(self, "count", 0) + 1
        return write(
            self.folder / f"{self.id()} {self.count}", small(kind, dtype, **sizes or {}), *encoding, **options
        )

    def check_folder(self, folder):
        model, report = from_pretrained(folder, output_loading_info=True)
        self.assertFalse(report["missing_keys"] or report["unexpected_keys"], report)
        self.assertEqual(model.device.type, self.device)
        self.assertGreater(tilesmith.torch.coverage(model).share, 0.95)
        self.assert_agrees(model, reference_in(folder / "dense"))
        self.assert_comes_back(model, max_shard_size="200KB")
        return model

    def check(self, *arguments, **options):
        return self.check_folder(self.written(*arguments, **options))


class ByHand(Formats):
    def test_gptq(self):
        model = self.check("llama", by_hand.gptq(), shards=3)
        self.assertIsInstance(model.model.layers[0].mlp, tilesmith.torch.GatedMLP)
        self.assertFalse(model.get_submodule(Q)._held().quantization.has_zeros)
        self.check("gpt2", by_hand.gptq())

    def test_gptqs_zero_points_in_each_version(self):
        for options in ({}, {"writer": "gptqmodel"}, {"format": "gptq_v2"}):
            with self.subTest(**options):
                self.check("llama", by_hand.gptq(sym=False, desc_act=True, **options), "float16")

    def test_gptq_in_8_bits_with_one_group(self):
        self.check("llama", by_hand.gptq(8, None, sym=False), "float16")

    def test_gptq_with_experts_and_a_quantised_router(self):
        model = self.check(
            "mixtral",
            by_hand.gptq(),
            sizes={"num_local_experts": 8},
            pattern=rf"{LINEAR}|\.gate\.weight",
            shards=2,
        )
        self.assertIsInstance(model.model.layers[0].mlp.experts, tilesmith.torch.Experts)

    def test_experts_with_orders_of_their_own_run_one_by_one(self):
        model = self.check("mixtral", by_hand.gptq(sym=False, desc_act=True), "float16")
        self.assertEqual(len(model.model.layers[0].mlp.experts), 4)

    def test_gptq_with_other_settings_for_some_layers(self):
        (usual, settings), (wide, _) = by_hand.gptq(sym=False), by_hand.gptq(8, None, sym=False)
        settings["dynamic"] = {"+:.*up_proj": {"bits": 8, "group_size": -1}, "-:.*k_proj": {}}
        encoding = lambda name, weight: (wide if "up_proj" in name else usual)(name, weight), settings
        model = self.check("llama", encoding, "float16", pattern=r"(?<!k)_proj\.weight")
        self.assertIs(type(model.model.layers[0].self_attn.k_proj), tilesmith.torch.Linear)
        self.assertIsInstance(model.model.layers[0].mlp.up_proj, tilesmith.torch.LinearQuantized)

    def test_experts_that_are_quantised_in_part_or_differently(self):
        (usual, settings), (wide, _) = by_hand.gptq(sym=False), by_hand.gptq(8, None, sym=False)
        settings["dynamic"] = {r"+:.*1\.up_proj": {"bits": 8, "group_size": -1}, r"-:.*experts\.0\.": {}}
        encoding = lambda name, weight: (wide if "1.up_proj" in name else usual)(name, weight), settings
        self.check("qwen3_moe", encoding, "float16", pattern=r"experts\.[123]\.\w+_proj\.weight$")
        self.check("qwen3_moe", by_hand.float8("channel"), pattern=r"(?<!down)_proj\.weight$")

    def test_awq(self):
        self.check("llama", by_hand.awq(), "float16", {"attention_bias": True, "tie_word_embeddings": True})
        self.check("qwen3_moe", by_hand.awq(), "float16")

    def test_compressed_tensors_in_int4(self):
        self.check("qwen3_moe", by_hand.packed_integers())
        self.check("llama", by_hand.packed_integers(False, "group"), "float16")

    def test_compressed_tensors_in_fp8(self):
        self.check("llama", by_hand.float8("tensor"))
        self.check("mixtral", by_hand.float8("channel"))

    def test_compressed_tensors_in_2_of_4(self):
        for kind, format in (("llama", "dense"), ("mixtral", "sparse-24-bitmask")):
            self.assertIsInstance(
                self.check(kind, by_hand.sparse(format)).get_submodule(Q), tilesmith.torch.Linear24
            )

    def test_compressed_tensors_in_nvfp4(self):
        self.check("qwen3_moe", by_hand.nvfp4())

    def test_deepseeks_fp8(self):
        self.check("llama", by_hand.deepseek())
        self.check("deepseek_v3", by_hand.deepseek())

    def test_fp8_experts_whose_gate_ends_inside_a_block(self):
        self.check("mixtral", by_hand.deepseek(), sizes={"intermediate_size": 160})

    def test_fp8_experts_that_are_stacked_already(self):
        folder = self.written("qwen3_moe", by_hand.deepseek())
        tensors, experts = load_file(folder / "model.safetensors"), "model.layers.0.mlp.experts"
        for part in ("", "_scale_inv"):
            gate, up, down = (
                torch.stack([tensors.pop(f"{experts}.{i}.{own}_proj.weight{part}") for i in range(4)])
                for own in ("gate", "up", "down")
            )
            tensors[f"{experts}.gate_up_proj{part}"] = torch.cat([gate, up], 1)
            tensors[f"{experts}.down_proj{part}"] = down
        save(folder, tensors, json.loads((folder / "config.json").read_text()))
        self.check_folder(folder)

    def test_gpt_oss_in_mxfp4(self):
        self.check("gpt_oss", by_hand.mxfp4(), pattern=STACK)

    def test_a_dense_checkpoint_is_quantised_while_it_loads(self):
        for kind in ("llama", "mixtral"):
            folder, config = self.folder / kind, TilesmithConfig("int4", skip="lm_*")
            small(kind).save_pretrained(folder)
            model = transformers.AutoModelForCausalLM.from_pretrained(folder, quantization_config=config)
            converted = tilesmith.torch.convert(from_pretrained(folder), "int4", skip="lm_head")
            self.assertTrue(logits(model).equal(logits(converted)))
            self.assertTrue(logits(self.assert_comes_back(copy.deepcopy(model))).equal(logits(model)))

    def test_no_dense_weights_are_made(self):
        largest = []

        class Watch(TorchDispatchMode):
            def __torch_dispatch__(self, function, types, arguments=(), options=None):
                made = function(*arguments, **options or {})
                if isinstance(made, torch.Tensor) and not made.is_meta and made.is_floating_point():
                    largest.append(made.numel() if made.ndim > 1 else 0)  # a vector reserves a GPU's memory
                return made

        folder = self.written("mixtral", by_hand.gptq())
        with Watch():
            model = from_pretrained(folder)
        self.assertEqual(max(largest), model.lm_head.weight.numel())

    def test_other_classes_types_and_options(self):
        folder = self.written("mixtral", by_hand.gptq(), "float16", {"num_hidden_layers": 2})
        body = from_pretrained(folder, transformers.AutoModel, dtype=torch.bfloat16, num_hidden_layers=1)
        self.assertEqual(len(body.layers), 1)
        self.assertEqual({parameter.dtype for parameter in body.parameters()}, {torch.bfloat16})
        classifier = from_pretrained(folder, transformers.AutoModelForSequenceClassification, num_labels=3)
        self.assertEqual(classifier.score.out_features, 3)
        body.save_pretrained(folder / "body")
        self.assertTrue(logits_of_body(from_pretrained(folder / "body").model).equal(logits_of_body(body)))

    def test_it_generates_and_may_be_saved_over_its_files(self):
        folder = self.written("llama", by_hand.gptq())
        from_pretrained(folder).save_pretrained(folder)
        model, prompt = from_pretrained(folder), torch.tensor([[1, 2, 3]], device=self.device)
        model.save_pretrained(folder)
        first = model.generate(prompt, max_new_tokens=3, do_sample=False)
        self.assertTrue(
            from_pretrained(folder).generate(prompt, max_new_tokens=3, do_sample=False).equal(first)
        )


def logits_of_body(body):
    with torch.no_grad():
        return body(torch.arange(7, device=body.device)[None]).last_hidden_state


class Faults(Formats):
    def refused(self, folder, message, tensors=None, settings=None, config=None):
        """With these changes, of which None removes a tensor."""
        own = json.loads((folder / "config.json").read_text()) | (config or {})
        if settings:
            own["quantization_config"] |= settings
        changed = load_file(folder / "model.safetensors") | (tensors or {})
        save(folder / "bad", {key: each for key, each in changed.items() if each is not None}, own)
        with self.subTest(message), self.assertRaisesRegex(tilesmith.Error, message):
            from_pretrained(folder / "bad")

    def test_unknown_schemes_are_refused_by_name(self):
        folder = self.written("llama", by_hand.gptq())
        for settings, message in (
            (
                {"quant_method": "bitsandbytes"},
                "quant_method is 'bitsandbytes', but tilesmith runs only 'gptq' or",
            ),
            ({"quant_method": None}, "quant_method is None"),
            ({"bits": 3}, "bits is 3"),
            ({"group_size": 24}, "group_size is 24"),
            ({"checkpoint_format": "marlin"}, "checkpoint_format is 'marlin'"),
            ({"dynamic": [1]}, r"dynamic is \[1\]"),
            ({"quant_method": "awq", "version": "gemv"}, "version is 'gemv'"),
            ({"quant_method": "fp8", "weight_block_size": [128]}, r"weight_block_size is \[128\]"),
            (by_hand.compressed_tensors("marlin-24"), "format is 'marlin-24'"),
            (by_hand.compressed_tensors(None, {"format": "sparse-bitmask"}), "format is 'sparse-bitmask'"),
            (by_hand.compressed_tensors(None, num_bits=2, strategy="channel"), "num_bits is 2"),
            (
                by_hand.sparse()[1] | {"transform_config": {"config_groups": {"R1": {}}}},
                "transform_config .*R1",
            ),
            ({"quant_method": "tilesmith", "version": 2}, "has version 2, but this tilesmith reads 1"),
        ):
            self.refused(folder, f"^config.json: .*{message}", settings=settings)
        with self.assertRaisesRegex(tilesmith.Error, "quantised already"):
            from_pretrained(folder, quantization_config=TilesmithConfig("int8"))

    def test_bad_tensors_are_named(self):
        folder = self.written("mixtral", by_hand.gptq())
        good, expert = load_file(folder / "model.safetensors"), "model.layers.0.block_sparse_moe.experts.2.w3"
        for part, tensor, message in (
            ("qzeros", None, "q_proj: the checkpoint has no qzeros, but only g_idx, qweight, scales"),
            (
                "qweight",
                good[f"{Q}.qweight"][1:],
                r"qweight in .*model.safetensors has the shape \(31, 256\), .*\(32, 256\)",
            ),
            ("qweight", good[f"{Q}.qweight"].float(), "qweight in .* is F32, and not I32"),
            ("scales", good[f"{Q}.scales"] / 0, "scales in .* has a scale that is not finite"),
            ("g_idx", good[f"{Q}.g_idx"] + 1, "g_idx in .* does not put 128 inputs in each of 2 groups"),
            ("lora_A", torch.ones(2), "lora_A in .* has no meaning in this format"),
        ):
            self.refused(folder, message, {f"{Q}.{part}": tensor})
        self.refused(
            folder,
            "experts.2.w3: the checkpoint has no qweight",
            {key: None for key in good if expert in key},
        )
        self.refused(folder, f"lacks {Q}.weight", {key: None for key in good if Q in key})
        self.refused(folder, r"norm.weight has the shape \(3,\)", {"model.norm.weight": torch.ones(3)})
        self.refused(
            folder, "qkv_proj is quantised, but", {"model.layers.0.self_attn.qkv_proj.qweight": torch.ones(1)}
        )
        self.refused(folder, r"qzeros in .* config.json makes it \(4, 32\)", settings={"group_size": 64})
        self.refused(
            folder, "has .*qweight, but its config.json has no quant", config={"quantization_config": None}
        )

    def test_bad_masks_and_missing_scales(self):
        self.refused(
            self.written("llama", by_hand.sparse()),
            "does not keep two of every four",
            {f"{Q}.bitmask": torch.full((256, 32), 7, dtype=torch.uint8)},
        )
        self.refused(
            self.written("llama", by_hand.deepseek()),
            "has no weight_scale_inv",
            {f"{Q}.weight_scale_inv": None},
        )

    def test_bad_files_are_named(self):
        folder = self.written("llama", by_hand.gptq(), shards=2)
        shard = folder / "model-00002-of-00002.safetensors"
        shard.write_bytes(shard.read_bytes()[:-9])
        self.assertRaisesRegex(tilesmith.Error, f"{shard.name} cannot be read", from_pretrained, folder)
        shard.unlink()
        self.assertRaisesRegex(
            tilesmith.Error, f"{shard.name} cannot be read: No such", from_pretrained, folder
        )

    def test_a_damaged_buffer_is_refused(self):
        folder = self.folder / "saved"
        from_pretrained(self.written("llama", by_hand.gptq())).save_pretrained(folder)
        tensors = load_file(folder / "model.safetensors")
        damaged = tensors[f"{Q}.quantized"].clone()
        damaged[999] ^= 1
        self.refused(
            folder, "q_proj.quantized in .* is refused: .*(damaged|checksum)", {f"{Q}.quantized": damaged}
        )
        other = tensors[f"{Q}.quantized".replace("q_proj", "k_proj")]
        self.refused(folder, r"holds the shape \(128, 256\)", {f"{Q}.quantized": other})


class ByLibraries(Formats):
    def test_what_the_formats_libraries_wrote(self):
        """TILESMITH_CHECKPOINTS may name what `encodings_by_libraries.py` wrote on another machine."""
        folder = Path(os.environ.get("TILESMITH_CHECKPOINTS", self.folder / "libraries"))
        python, libraries = SOURCE / "build/torch/bin/python", SOURCE / "build/formats"
        if not folder.exists():
            if not libraries.exists():
                self.skipTest("needs the formats' libraries, which `tools/setup test` installs")
            printed = run(python, Path(__file__).with_name("encodings_by_libraries.py"), libraries, folder)
            if not folder.exists():
                self.skipTest(printed.splitlines()[-1])
        written = sorted(folder.iterdir())
        self.assertGreater(len(written), 8)
        for each in written:
            with self.subTest(each.name):
                self.check_folder(each)


@needs_modules("tilesmith", "torch", "transformers")
class TestCheckpoints(ByHand, Faults, ScratchTest):
    device = "cpu"


@needs_modules("tilesmith", "torch", "transformers")
class TestCheckpointsOnGpu(ByHand, Faults, ScratchTest):
    device = "cuda"

    @needs_modules("accelerate")
    def test_a_device_map(self):
        folder = self.written("mixtral", by_hand.gptq())
        self.assertTrue(
            logits(from_pretrained(folder, device_map="auto")).equal(logits(from_pretrained(folder)))
        )
        with self.assertRaisesRegex(tilesmith.Error, "device_map puts layers on the CPU"):
            from_pretrained(folder, device_map={"model": 0, "lm_head": "cpu"})


@needs_modules("tilesmith", "torch", "transformers")
class TestLibraryCheckpoints(ByLibraries, ScratchTest):
    device = "cpu"


@needs_modules("tilesmith", "torch", "transformers")
class TestLibraryCheckpointsOnGpu(ByLibraries, ScratchTest):
    device = "cuda"
