"""The layers wherever a torch.nn.Linear can stand: other inputs, tools, casts and checkpoints."""

import contextlib
import copy
import io
import itertools
from unittest import mock

from installed import ScratchTest, needs_modules
from layers import LayerFixtures

with contextlib.suppress(ImportError):
    import tilesmith.torch
    import torch
    from tilesmith.torch import convert
    from torch.testing import assert_close
    from torch.utils.flop_counter import FlopCounterMode

SPARSE = ("2:4", "unstructured")


def assert_equal(got, expected):
    assert_close(got, expected, rtol=0, atol=0)


class Modules(LayerFixtures):
    def sparse_pairs(self):
        return itertools.islice(self.pairs(), 1, None)

    def assert_multiplies_like(self, model, reference, on_kernels=True):
        x = self.signs(3, 16).to(reference[0].weight.dtype)
        expected = reference(x)
        with mock.patch("torch.nn.functional.linear", wraps=torch.nn.functional.linear) as pytorchs:
            assert_equal(model(x), expected)
        self.assertEqual(pytorchs.called, not on_kernels)

    def test_nested_input(self):
        parts = [self.signs(2, 16), self.signs(3, 16)]
        for (reference, converted), layout in itertools.product(self.pairs(), (torch.strided, torch.jagged)):
            with torch.no_grad():
                y = converted(torch.nested.nested_tensor(parts, layout=layout))
                assert_equal(y.unbind(), [reference(part) for part in parts])

    def test_sparse_input_and_odd_parameters(self):
        reference = self.model().float()
        converted, x = convert(copy.deepcopy(reference)), self.signs(3, 16).float()
        assert_equal(converted[0](x.to_sparse()), reference[0](x))
        converted[0].bias.data = reference[0].bias.data = self.signs(1).float()
        assert_equal(converted[0](x), reference[0](x))
        for _, converted in self.pairs():
            for bad in (self.signs(3, 15), self.signs(1)[0]):
                self.assertRaisesRegex(tilesmith.Error, "^the input is .* takes 16 features", converted, bad)

    def test_a_dtensor(self):
        from torch import distributed
        from torch.distributed._tensor import DeviceMesh, DTensor, Replicate, Shard
        from torch.testing._internal.distributed.fake_pg import FakeStore

        distributed.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)
        self.addCleanup(distributed.destroy_process_group)
        mesh, (reference, converted), x = (
            DeviceMesh(self.device, [0, 1]),
            next(self.pairs()),
            self.signs(3, 16),
        )
        layer = converted[0]
        for name, own in list(layer.named_parameters()):
            setattr(
                layer, name, torch.nn.Parameter(DTensor.from_local(own, mesh, [Shard(0)], run_check=False))
            )
        y = layer(DTensor.from_local(x, mesh, [Replicate()], run_check=False))
        self.assertEqual(y.shape, (3, 24))
        assert_equal(y.to_local(), reference[0](x))
        self.assertRaisesRegex(tilesmith.Error, "DTensor", tilesmith.torch.LinearPacked, layer)

    def test_scripts_and_traces(self):
        x = self.signs(3, 16)
        for reference, converted in self.pairs():
            torch.jit.save(torch.jit.script(converted), file := io.BytesIO())
            assert_equal(torch.jit.load(io.BytesIO(file.getvalue()))(x), reference(x))
            assert_equal(torch.jit.trace(converted, self.signs(2, 16))(x), reference(x))
            self.assert_multiplies_like(torch.fx.symbolic_trace(converted), reference)
            for strict in (False, True):
                exported = torch.export.export(converted, (x,), strict=strict)
                self.assertIn("tilesmith.linear", exported.graph_module.code)
                assert_equal(exported.module()(x), reference(x))

    def test_flops_are_counted(self):
        def flops(model):
            with FlopCounterMode(display=False) as counter:
                model(self.signs(2, 3, 16).requires_grad_()).sum().backward()
            return counter.get_total_flops()

        forward = 2 * 6 * (16 * 12 + 12 * 5)
        self.assertEqual([flops(model) for model in next(self.pairs())], [3 * forward] * 2)
        self.assertEqual([flops(model) for _, model in self.sparse_pairs()], [2 * forward] * 2)

    def test_autocast_keeps_the_range_and_precision_of_its_own_type(self):
        for own, cast, row, expected in (
            (torch.float16, torch.bfloat16, [2.0**17] * 8, 8192),
            (torch.bfloat16, torch.float16, [0, 1025, 0, -1024, 0, 0, 0, 0], 2**-6),
        ):
            dense = torch.nn.Linear(8, 4, bias=False, dtype=own, device=self.device)
            dense.weight.data[:] = torch.tensor([0, 2**-6] * 4)
            x = torch.tensor([row], dtype=torch.float32, device=self.device)
            for weights in ("dense", *SPARSE):
                with torch.autocast(self.device, cast):
                    layer = convert(copy.deepcopy(dense), weights)
                    assert_equal(layer(x), x.new_full((1, 4), expected, dtype=cast))
                    self.assertRaises(RuntimeError, layer, x.int())
                    self.assertRaises(RuntimeError, layer, x.double())

    def test_a_sparse_layer_takes_any_type(self):
        for reference, converted in self.sparse_pairs():
            for cast, on_kernels in (
                (lambda model: model.half(), True),
                (lambda model: model.float(), False),
                (lambda model: model.bfloat16(), True),
                (lambda model: model.double(), False),
                (lambda model: model.cpu().to(self.device, torch.float16), True),
                (lambda model: model.type(torch.bfloat16), True),
            ):
                self.assert_multiplies_like(cast(converted), cast(reference), on_kernels)
                assert_equal(converted[0].weight, reference[0].weight.detach())

    def test_checkpoints_load_into_a_model_without_storage(self):
        for weights, assign, is_converted_first in itertools.product(SPARSE, (False, True), (False, True)):
            reference, model = self.model(is_sparse=True), self.model()
            state = convert(copy.deepcopy(reference), weights).state_dict()
            options = {"prune": weights == "2:4"}
            if is_converted_first:
                model = convert(model, weights, **options).to("meta")
            else:
                model = convert(model.to("meta"), weights, **options)
            if not assign:
                for tensor in model.to_empty(device=self.device).state_dict().values():
                    tensor.zero_()
            model.load_state_dict(state, assign=assign)
            self.assert_multiplies_like(model, reference)

    def test_checkpoints_load_in_either_type_dense_or_not(self):
        for weights, assign, is_dense in itertools.product(SPARSE, (False, True), (False, True)):
            reference, model = self.model(is_sparse=True).half(), convert(self.model(is_sparse=True), weights)
            saved = reference if is_dense else convert(copy.deepcopy(reference), weights)
            model.load_state_dict({name: t.cpu() for name, t in saved.state_dict().items()}, assign=assign)
            self.assert_multiplies_like(model.to(self.device), reference if assign else reference.bfloat16())

    def test_weights_that_do_not_fit_are_refused_even_without_strict(self):
        (reference, model), (_, packed) = self.sparse_pairs()
        for message, state in (
            ("0.weight: the matrix is not 2:4", {"0.weight": torch.ones(12, 16)}),
            (r"0.weight: its shape is \(12, 8\)", {"0.weight": torch.zeros(12, 8)}),
            ("0.packed does not hold the weights", packed.state_dict()),
            (
                "0.compressed: buffer does not hold a 2:4",
                {"0.compressed": torch.zeros_like(model[0].compressed)},
            ),
        ):
            self.assertRaisesRegex(tilesmith.Error, message, model.load_state_dict, state, strict=False)
        self.assert_multiplies_like(model, reference)

    def test_no_write_to_a_sparse_layers_weight_is_lost(self):
        def add_to_data(layer):
            layer.weight.data += 1

        new = self.signs(12, 16)
        for (_, model), mode in itertools.product(self.sparse_pairs(), (torch.no_grad, torch.inference_mode)):
            for write in (
                add_to_data,
                lambda layer: layer.weight.zero_(),
                lambda layer: layer.weight.data.copy_(new),
                lambda layer: layer.weight.detach().T[1:].mul_(2),
                lambda layer: layer.weight.chunk(2)[1].fill_(1),
                lambda layer: layer.weight.__setitem__(0, 1),
                lambda layer: layer.weight.requires_grad_(),
                lambda layer: setattr(layer.weight, "data", new),
                lambda layer: setattr(layer, "weight", torch.nn.Parameter(new)),
                lambda layer: torch.add(new, 1, out=layer.weight),
                lambda layer: torch._foreach_add_([layer.weight], 1),
                lambda layer: torch.nn.init.normal_(layer.weight),
                lambda layer: torch.nn.init.xavier_uniform_(layer.weight),
                lambda layer: self.lib.gemm(new[:, :12], new, out=layer.weight),
            ):
                with mode(), self.assertRaisesRegex(tilesmith.Error, "weight is a read-only copy"):
                    write(model[0])

    def test_no_compiled_write_to_a_sparse_layers_weight_is_lost(self):
        if torch.__version__ < "2.11":
            self.skipTest("needs PyTorch 2.11")

        def set_row(layer):
            layer.weight[0] = 0

        def add_to_data(layer):
            layer.weight.data += 1

        def write_after_a_break(layer):
            weight = layer.weight.T
            torch._dynamo.graph_break()
            weight[1].mul_(2)

        new = self.signs(12, 16)
        for (_, model), mode in zip(self.sparse_pairs(), (torch.no_grad, torch.inference_mode), strict=True):
            for write in (
                set_row,
                add_to_data,
                write_after_a_break,
                lambda layer: layer.weight.mul_(2),
                lambda layer: layer.weight.data.copy_(new),
                lambda layer: layer.weight.detach().T[1:].mul_(2),
                lambda layer: layer.weight.split(5)[1].fill_(1),
                lambda layer: layer.weight.to(new).view(-1).zero_(),
                lambda layer: torch.add(new, 1, out=layer.weight),
                lambda layer: torch.nn.functional.relu(layer.weight, inplace=True),
                lambda layer: torch.nn.init.zeros_(layer.weight),
                lambda layer: self.lib.gemm(new[:, :12], new, out=layer.weight),
            ):
                torch.compiler.reset()
                with mode(), self.assertRaisesRegex(tilesmith.Error, "weight is a read-only copy"):
                    torch.compile(write, backend="aot_eager")(model[0])
            torch.compiler.reset()
            with mode(), self.assertRaisesRegex(RuntimeError, "weight is a read-only copy"):
                torch.compile(set_row, fullgraph=True, backend="aot_eager")(model[0])

    def test_a_sparse_layers_weight_is_read_in_a_graph(self):
        class Reader(torch.nn.Module):
            def __init__(self, layer):
                super().__init__()
                self.layer = layer

            def forward(self, x):
                weight = self.layer.weight
                y = torch.nn.functional.linear(x.to(weight.dtype), weight) * weight.shape[0]
                return (
                    y.add_(weight.T[0]),
                    weight.clone().mul_(2),
                    weight.split(5)[1],
                    len(weight) - weight**2,
                )

        def read_after_a_break(layer, x):
            weight = layer.weight
            torch._dynamo.graph_break()
            return torch.nn.functional.linear(x, weight)

        x = self.signs(3, 16)
        for reference, model in self.sparse_pairs():
            reader, expected = Reader(model[0]), Reader(reference[0])(x)
            for strict in (False, True):
                assert_equal(torch.export.export(reader, (x,), strict=strict).module()(x), expected)
            for mode in (torch.enable_grad, torch.inference_mode):
                torch.compiler.reset()
                with mode():
                    assert_equal(torch.compile(reader, fullgraph=True, backend="aot_eager")(x), expected)
                    found = torch.compile(read_after_a_break, backend="aot_eager")(model[0], x)
                    assert_equal(found, x @ reference[0].weight.T)

    def test_a_sparse_layers_weight_reads_like_any_tensor(self):
        x = self.signs(3, 16)
        for reference, model in self.sparse_pairs():
            weight, expected = model[0].half().weight, reference[0].half().weight.detach()
            torch.save(weight, file := io.BytesIO())
            loaded = torch.load(io.BytesIO(file.getvalue()), weights_only=True)
            for own in (weight.clone(), weight + 0, copy.deepcopy(weight), loaded):
                self.assertIs(type(own), torch.Tensor)
                assert_equal(own.add_(1), expected + 1)
            self.assertEqual((weight.shape, weight.tolist()), (expected.shape, expected.tolist()))
            assert_equal(self.lib.gemm(x.half(), weight.T), x.half() @ expected.T)
            assert_equal(weight.max(1).values, expected.max(1).values)
            if self.device == "cpu":
                self.assertFalse(weight.numpy().flags.writeable)

    def test_a_sparse_layer_follows_writes_to_its_buffer(self):
        for reference, model in self.sparse_pairs():
            ((name, buffer),) = model[0].named_buffers()
            alias = buffer.data if buffer.is_cpu else buffer.detach()  # only host memory shows all writes
            self.assert_multiplies_like(model, reference)
            alias[0] += 1
            self.assertRaisesRegex(tilesmith.Error, f"^{name} does not hold", model, self.signs(3, 16))
            alias[0] -= 1
            self.assert_multiplies_like(model, reference)

    def test_a_24_layer_refuses_another_layers_buffer(self):
        _, model = next(self.sparse_pairs())
        model[0].compressed = model[2].compressed
        self.assertRaisesRegex(tilesmith.Error, r"holds bfloat16 \(5, 12\)", model, self.signs(3, 16))

    def test_skip_takes_a_name_or_any_iterable(self):
        for skip in ("head", iter(["head"]), {"head"}):
            model = convert(
                torch.nn.ModuleDict({"body": self.model()[0], "head": self.model()[0]}), skip=skip
            )
            self.assertEqual(list(map(type, model.values())), [tilesmith.torch.Linear, torch.nn.Linear])
        self.assertRaisesRegex(tilesmith.Error, "^skip must be", convert, model, skip=[model["head"]])

    def test_a_layers_other_state_is_not_dropped(self):
        model = self.model(is_sparse=True)
        model[2].register_buffer("scale", torch.ones(1))
        self.assertRaisesRegex(tilesmith.Error, "^2 has scale", convert, model, "2:4")


@needs_modules("tilesmith", "torch")
class TestTorchModules(Modules, ScratchTest):
    device = "cpu"


@needs_modules("tilesmith", "torch")
class TestTorchModulesOnGpu(Modules, ScratchTest):
    device = "cuda"


class Pretrained(LayerFixtures):
    def llama(self, **options):
        import transformers

        sizes = {"hidden_size": 16, "intermediate_size": 32, "vocab_size": 24, "num_attention_heads": 2}
        config = transformers.LlamaConfig(num_hidden_layers=1, initializer_range=0.5, **sizes, **options)
        return transformers.LlamaForCausalLM(config).to(self.device, torch.bfloat16).eval()

    def assert_comes_back(self, model, weights, **options):
        folder, tokens = self.folder / "model", torch.arange(5, device=self.device)[None]
        model.save_pretrained(folder, **options)
        loaded, report = type(model).from_pretrained(folder, dtype=torch.bfloat16, output_loading_info=True)
        self.assertFalse(report["missing_keys"] or report["unexpected_keys"])
        loaded.model.rotary_emb = model.model.rotary_emb  # which is not saved, and was cast
        dense = [name for name, module in model.named_modules() if type(module) is torch.nn.Linear]
        assert_equal(
            convert(loaded.to(self.device), weights, skip=dense)(tokens).logits, model(tokens).logits
        )

    def test_a_sparse_model_comes_back(self):
        for weights in SPARSE:
            model = convert(self.llama(), weights, prune=weights == "2:4", skip="lm_head")
            self.assert_comes_back(model, weights)
            self.assert_comes_back(model, weights, state_dict=model.state_dict())
            self.assertNotIn("model.layers.0.mlp.up_proj.weight", model.state_dict())

    def test_so_does_one_of_which_a_part_was_converted(self):
        model = self.llama()
        convert(model.model.layers[0].mlp, "2:4", prune=True)
        self.assert_comes_back(copy.deepcopy(model), "2:4")

    def test_a_pruned_head_is_not_tied_again(self):
        import transformers

        model = convert(self.llama(tie_word_embeddings=True), "2:4", prune=True)
        if transformers.__version__.startswith("4."):
            self.assertRaisesRegex(tilesmith.Error, "tie_word_embeddings", model.save_pretrained, self.folder)
            model.config.tie_word_embeddings = False
        self.assert_comes_back(model, "2:4")

    def test_a_model_with_the_hubs_mixin_comes_back(self):
        from huggingface_hub import PyTorchModelHubMixin

        make = self.model

        class Model(torch.nn.Module, PyTorchModelHubMixin):
            def __init__(self):
                super().__init__()
                self.layers = make(is_sparse=True)

        model, x = convert(Model(), "2:4"), self.signs(3, 16)
        model.save_pretrained(self.folder / "mixin")
        assert_equal(Model.from_pretrained(self.folder / "mixin").layers(x), model.layers(x))


@needs_modules("tilesmith", "torch", "transformers")
class TestPretrained(Pretrained, ScratchTest):
    device = "cpu"


@needs_modules("tilesmith", "torch", "transformers")
class TestPretrainedOnGpu(Pretrained, ScratchTest):
    device = "cuda"
