"""`convert` on the models of transformers, and the quantised layers and experts that it makes."""

import contextlib
import copy
import io
import tempfile
from unittest import mock

from installed import ScratchTest, needs_modules
from small_models import SIZES, ModelFixtures, dense_state, logits, logits_error, small

with contextlib.suppress(ImportError):
    import tilesmith.torch
    import torch
    import transformers
    from tilesmith.torch import Experts, GatedMLP, LinearQuantized, convert, coverage
    from tilesmith.transformers import from_pretrained
    from torch.testing import assert_close


def with_weights_of(model):
    """The same architecture, unconverted, in float32."""
    config = copy.deepcopy(model.config)
    config.tie_word_embeddings = False
    reference = transformers.AutoModelForCausalLM.from_config(
        config, dtype="float32", experts_implementation="eager"
    )
    reference.load_state_dict(dense_state(model))
    return reference.eval()


class Models(ModelFixtures):
    def small(self, *arguments, **sizes):
        return small(*arguments, **sizes).to(self.device)

    def test_each_architecture_is_reached_and_comes_back(self):
        for kind in SIZES:
            with self.subTest(kind):
                original = self.small(kind)
                dense, quantized = convert(copy.deepcopy(original)), convert(copy.deepcopy(original), "int4")
                self.assertEqual(coverage(original).converted, 0)
                for model in (dense, quantized):
                    self.assertGreater(coverage(model).share, 0.95)
                    self.assert_agrees(model, with_weights_of(model))
                for key, tensor in dense_state(quantized).items():
                    expected = original.state_dict()[key].cpu().float()
                    self.assertLessEqual((tensor - expected).norm(), 0.15 * expected.norm(), key)
                self.assertEqual(
                    str(self.assert_comes_back(quantized)).count("Quantized"),
                    str(quantized).count("Quantized"),
                )
                self.assertFalse(hasattr(quantized.config, "quantization_config"))
                with tempfile.TemporaryDirectory() as folder:
                    dense.save_pretrained(folder)
                    self.assertTrue(logits(from_pretrained(folder)).equal(logits(dense)))

    def test_sparse_experts_and_conv1d_are_saved_dense(self):
        for kind in ("gpt2", "mixtral", "gpt_oss"):
            with self.subTest(kind), tempfile.TemporaryDirectory() as folder:
                model = convert(self.small(kind), "2:4", prune=True, skip="lm_head")
                self.assertGreater(coverage(model).share, 0.95)
                self.assert_agrees(model, with_weights_of(model))
                model.save_pretrained(folder)
                loaded = transformers.AutoModelForCausalLM.from_pretrained(folder).to(self.device)
                blank = convert(self.small(kind, initializer_range=1.0), "2:4", prune=True, skip="lm_head")
                blank.load_state_dict(loaded.state_dict())
                for again in (convert(loaded, "2:4", skip="lm_head"), blank):
                    self.assertTrue(logits(again).equal(logits(model)))

    def test_it_says_what_it_left(self):
        model = self.small("qwen3_moe", num_hidden_layers=2)
        with self.assertLogs("tilesmith") as logged:
            convert(model, "unstructured", skip=["*.self_attn.[qk]_proj", "model.layers.1.self_attn"])
        self.assertRegex(
            logged.output[0],
            r"^WARNING.* have \d+\.\d % of .* model.layers.\*.self_attn.q_proj \(skipped\), .*"
            r"experts \(experts have no unstructured kernels\), "
            r"model.layers.\*.mlp.gate \(Qwen3MoeTopKRouter\)",
        )
        left = coverage(model).left
        self.assertEqual(left["model.layers.1.self_attn.v_proj.weight"], 128 * 256)
        self.assertNotIn("model.layers.0.self_attn.v_proj.weight", left)
        self.assertRaisesRegex(
            tilesmith.Error, r"skip names \*.attention, which", convert, model, skip="*.attention"
        )

    def test_experts_that_are_skipped_or_unknown_stay(self):
        model = convert(self.small("mixtral", num_hidden_layers=2), skip="*.1.mlp")
        with mock.patch.object(
            tilesmith.Library, "moe", autospec=True, side_effect=tilesmith.Library.moe
        ) as moe:
            logits(model)
        self.assertEqual(moe.call_count, 1)
        for weights in ("dense", "int4"):
            model = convert(self.small("mixtral", hidden_act="mish"), weights)
            self.assertIn("model.layers.0.mlp.experts.down_proj", coverage(model).left)

    def test_only_a_plain_gated_block_is_fused(self):
        for kind, options, epilogue in (
            ("gemma", {"head_dim": 64}, "gelu(even(acc)) * odd(acc)"),
            ("phi3", {}, "silu(even(acc)) * odd(acc)"),
            (
                "llama",
                {"hidden_act": "gelu", "mlp_bias": True},
                "gelu_erf(even(acc + bias)) * odd(acc + bias)",
            ),
            ("llama", {"hidden_act": "mish"}, None),
        ):
            model = convert(self.small(kind, **options), "int4")
            self.assertEqual(getattr(model.model.layers[0].mlp, "epilogue", None), epilogue)
            self.assertLess(logits_error(model, with_weights_of(model)), 0.03)
        for options in ({"fuse": False}, {"skip": "*.up_proj"}):
            model = convert(self.small("llama"), "int4", **options)
            self.assertIsInstance(
                self.assert_comes_back(model).model.layers[0].mlp.gate_proj, LinearQuantized
            )

    def test_gradients_pass_through_every_kind_of_block(self):
        tokens = torch.arange(7)[None]
        for kind, weights in (("llama", "int4"), ("gpt_oss", "int4"), ("gpt_oss", "dense")):
            model = convert(self.small(kind, num_experts_per_tok=4), weights)
            gradients = []
            for each in (model, with_weights_of(model)):
                each(tokens.to(each.device), labels=tokens.to(each.device)).loss.backward()
                gradients.append(each.model.embed_tokens.weight.grad.float().cpu())
            self.assertLess((gradients[0] - gradients[1]).norm(), 0.1 * gradients[1].norm(), kind)

    def test_state_dicts_copies_and_casts(self):
        model = convert(self.small("deepseek_v3"), "int4")
        with torch.device("meta"):
            outline = convert(small("deepseek_v3"), "int4")
        outline.load_state_dict(model.state_dict(), assign=True)
        outline.model.rotary_emb = model.model.rotary_emb
        torch.save(model.model.layers, file := io.BytesIO())
        unpickled = copy.deepcopy(model)
        unpickled.model.layers = torch.load(io.BytesIO(file.getvalue()), weights_only=False)
        for other in (outline.eval(), unpickled):
            self.assertTrue(logits(other).equal(logits(model)))
        self.assertLess(logits_error(model.float(), with_weights_of(model)), 1e-4)
        with self.assertRaisesRegex(
            tilesmith.Error, "q_a_proj.weight: a quantised layer takes no dense weights"
        ):
            model.load_state_dict(self.small("deepseek_v3").state_dict(), strict=False)

    def test_an_error_leaves_the_model_as_it_was(self):
        model = self.small("mixtral")
        before = str(model)
        model.lm_head.weight.data[0, 0] = torch.inf
        for options, message in (
            ({"weights": "nvfp4"}, "^lm_head: "),
            ({"weights": "int3"}, "^weights is 'int3', but must be dense, 2:4, unstructured, int4"),
            ({"weights": "int4", "block": (1, 24)}, "q_proj: block is .* a multiple of 16"),
            ({"weights": "2:4", "zeros": True}, "are for quantised weights"),
        ):
            self.assertRaisesRegex(tilesmith.Error, message, convert, model, **options)
        self.assertEqual(str(model), before)

    def test_many_tokens_meet_block_scaled_weights_in_8_bits(self):
        layer = LinearQuantized(torch.nn.Linear(256, 160).to(self.device, torch.bfloat16), "e4m3", (128, 128))
        x, lib = (
            torch.randn(2, 64, 256).to(self.device, torch.bfloat16),
            tilesmith._devices.library_for(layer.bias),
        )
        rounded = lib.dequantize(lib.quantize(x.flatten(0, 1), "e4m3"), "float32").view_as(x)
        weight = lib.dequantize(lib.load_quantized(layer.quantized), "float32")
        for _ in range(2):
            assert_close(layer(x).float(), rounded @ weight.T + layer.bias, rtol=0.008, atol=0.004)
            assert_close(layer(x[0]).float(), x[0].float() @ weight.T + layer.bias, rtol=0.008, atol=0.008)

    def test_blocks_stay_in_one_compiled_graph(self):
        x = torch.randn(1, 5, 256).to(self.device, torch.bfloat16)
        for kind, weights, own in (
            ("llama", "int4", GatedMLP),
            ("mixtral", "int4", Experts),
            ("gpt_oss", "dense", object),
        ):
            block = convert(self.small(kind), weights).model.layers[0].mlp
            self.assertIsInstance(getattr(block, "experts", block), own)
            with torch.no_grad():
                assert_close(
                    torch.compile(block, fullgraph=True, backend="aot_eager")(x), block(x), rtol=0, atol=0
                )

    def test_the_experts_interface_knows_the_kernels(self):
        model = self.small("qwen3_moe")
        model.set_experts_implementation("tilesmith")
        with mock.patch.object(
            tilesmith.Library, "moe", autospec=True, side_effect=tilesmith.Library.moe
        ) as moe:
            self.assertLess(logits_error(model, with_weights_of(model)), 0.03)
        self.assertTrue(moe.called)


@needs_modules("tilesmith", "torch", "transformers")
class TestModels(Models, ScratchTest):
    device = "cpu"


@needs_modules("tilesmith", "torch", "transformers")
class TestModelsOnGpu(Models, ScratchTest):
    device = "cuda"

    def test_a_captured_block_follows_its_input(self):
        for kind, weights in (("llama", "int4"), ("qwen3_moe", "int4"), ("qwen3_moe", "dense")):
            block = convert(self.small(kind), weights).model.layers[0].mlp
            x, graph = torch.randn(1, 5, 256, device="cuda", dtype=torch.bfloat16), torch.cuda.CUDAGraph()
            with torch.no_grad():
                block(x)
                with torch.cuda.graph(graph):
                    y = block(x)
                x.normal_()
                graph.replay()
                assert_close(y, block(x), rtol=0, atol=0)
