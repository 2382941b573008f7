"""tilesmith.torch: on the emulator with the CPU's tensors, and on a GPU."""

import contextlib
import copy
import gc
import io
import weakref
from unittest import mock

from installed import ScratchTest, needs_modules
from layers import LayerFixtures

with contextlib.suppress(ImportError):
    import tilesmith.torch
    import torch
    from tilesmith import _buffers, _devices, _layer
    from torch.autograd import forward_ad
    from torch.func import functional_call
    from torch.nn.utils import prune
    from torch.testing import assert_close


class Layers(LayerFixtures):
    def test_outputs_and_gradients_are_pytorchs(self):
        for reference, converted in self.pairs():
            self.assertNotIn(torch.nn.Linear, map(type, converted))
            for shape in ((2, 3, 16), (16,), (0, 16)) * 2:  # the second time, by their plans
                inputs = [self.signs(*shape).requires_grad_()]
                inputs.append(inputs[0].detach().clone().requires_grad_())
                expected, got = reference(inputs[0]), converted(inputs[1])
                assert_close(got, expected, rtol=0, atol=0)
                (expected.sum() + got.sum()).backward()
                assert_close(inputs[1].grad, inputs[0].grad, rtol=0, atol=0)
            for name, parameter in converted.named_parameters():
                assert_close(parameter.grad, reference.get_parameter(name).grad)

    def test_a_repeated_call_follows_its_own_tensors(self):
        for reference, converted in self.pairs():
            for x in (
                self.signs(3, 16),
                self.signs(3, 16),
                self.signs(16, 3).T,
                self.signs(49)[1:].view(3, 16),
            ):
                converted[0].bias.data = reference[0].bias.data = self.signs(12)
                assert_close(converted(x), reference(x), rtol=0, atol=0)
            for mode in (
                torch.enable_grad,
                torch.no_grad,
                torch.inference_mode,
                lambda: torch.device("meta"),
            ):
                with mode():
                    converted(x.clone())
                with mock.patch("tilesmith._layer.launch") as first_call, mode():
                    y = converted(x.clone())
                first_call.assert_not_called()
                assert_close(y, reference(x), rtol=0, atol=0)
                self.assertEqual(y.requires_grad, mode not in (torch.no_grad, torch.inference_mode))

    def test_it_compiles_to_one_graph(self):
        for reference, converted in self.pairs():
            compiled = torch.compile(converted, fullgraph=True, dynamic=True, backend="aot_eager")
            x = self.signs(3, 16)
            assert_close(compiled(x), reference(x), rtol=0, atol=0)

    def test_weights_save_and_load(self):
        x = self.signs(3, 16)
        for (reference, saved), (_, loaded) in zip(self.pairs(), self.pairs(), strict=True):
            file = io.BytesIO()
            torch.save(saved.state_dict(), file)
            loaded.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
            assert_close(loaded(x), reference(x), rtol=0, atol=0)
            assert_close(loaded[0].weight, reference[0].weight.detach(), rtol=0, atol=0)
            if buffers := dict(saved[0].named_buffers()):
                with self.assertRaisesRegex(tilesmith.Error, "does not hold the weights"):
                    loaded[2].load_state_dict(buffers)
        with self.assertRaisesRegex(tilesmith.Error, "packed: .* truncated"):
            loaded[0].load_state_dict({"packed": saved[0].packed[:-128]})

    def test_convert_changes_all_or_nothing(self):
        model = self.model(is_sparse=True)
        torch.nn.init.ones_(model[2].weight)
        with self.assertRaisesRegex(tilesmith.Error, "2: the matrix is not 2:4"):
            tilesmith.torch.convert(model, "2:4")
        with self.assertRaisesRegex(tilesmith.Error, "skip names head"):
            tilesmith.torch.convert(model, skip=["head"])
        self.assertIs(type(model[0]), torch.nn.Linear)
        tilesmith.torch.convert(model, "2:4", prune=True, skip=["0"])
        self.assertIs(type(model[0]), torch.nn.Linear)
        self.assertEqual(model[2].weight.sum(), 5 * 6)

    def test_another_type_is_cast_only_under_autocast(self):
        x = self.signs(3, 16)
        for reference, converted in self.pairs():
            with self.assertRaises(tilesmith.Error):
                converted(x.float())
            with torch.autocast(self.device, torch.bfloat16):
                assert_close(converted(x.float()), reference(x), rtol=0, atol=0)

    def test_a_packed_layer_follows_its_buffer(self):
        x = self.signs(3, 128)
        reference, full = self.packed_pair(1, (128, 64))
        for change in (
            lambda layer: setattr(layer, "packed", full.packed.clone()),
            lambda layer: setattr(layer.packed, "data", full.packed.clone()),
            lambda layer: layer.packed.resize_(full.packed.shape).copy_(full.packed),
        ):
            _, layer = self.packed_pair(0.05, (128, 64))
            layer(x)
            assert_close(functional_call(layer, full.state_dict(), x), reference(x), rtol=0, atol=0)
            change(layer)
            layer.bias = full.bias
            assert_close(layer(x), reference(x), rtol=0, atol=0)

    def test_a_bad_packed_buffer_is_refused(self):
        (_, layer), (_, other), x = self.packed_pair(1), self.packed_pair(1, (16, 8)), self.signs(3, 16)
        good = layer.packed
        for mode in (torch.no_grad, torch.inference_mode):
            with mode():
                damaged = layer.packed = good.clone()
                layer(x)
                damaged[-1] += 1
                for message, layer.packed in (
                    ("damaged", damaged),
                    ("truncated", good[:-128]),
                    ("vector of adjacent bytes", good.view(torch.int8)),
                    (r"holds bfloat16 \(8, 16\), and not bfloat16 \(16, 16\)", other.packed),
                ):
                    self.assertRaisesRegex(tilesmith.Error, message, layer, x)
                    self.assertRaisesRegex(tilesmith.Error, message, getattr, layer, "weight")

    def test_packed_layers_are_ready_for_capture(self):
        def loaded(layer, **options):
            _, other = self.packed_pair(0.1)
            other.load_state_dict(copy.deepcopy(layer.state_dict()), **options)
            return other

        def pickled(layer):
            torch.save(layer, file := io.BytesIO())
            return torch.load(io.BytesIO(file.getvalue()), weights_only=False)

        x, capturing = self.signs(3, 16), mock.patch("tilesmith._devices.is_capturing", return_value=True)
        for mode in (torch.no_grad, torch.inference_mode):
            for make in (
                lambda layer: layer,
                lambda layer: layer._apply(torch.clone),  # as a move between devices does
                lambda layer: loaded(layer, assign=True),
                loaded,
                pickled,
                copy.deepcopy,
            ):
                with mode():
                    reference, layer = self.packed_pair(0.5)
                    layer = make(layer)
                    with capturing:
                        assert_close(layer(x), reference(x), rtol=0, atol=0)
                        functional_call(layer, layer.state_dict(), x)
        layer.packed = layer.packed.clone()
        with capturing, self.assertRaisesRegex(tilesmith.Error, "CUDA graph .* call the layer"):
            layer(x)

    def test_a_checked_buffer_is_freed_with_its_layer(self):
        gc.collect()
        before, (_, layer) = len(_buffers._checked), self.packed_pair(0.5)
        self.assertEqual(len(_buffers._checked), before + 1)
        del layer
        self.assertEqual(len(_buffers._checked), before)

    def test_packed_layers_share_their_compiled_code(self):
        torch.compiler.reset()
        x, graphs, lengths = self.signs(3, 128), [], set()

        def compile_graph(graph, inputs):
            graphs.append(graph)
            return graph.forward

        for tenths in range(1, 11):
            reference, layer = self.packed_pair(tenths / 10, (128, 64))
            lengths.add(len(layer.packed))
            layer.compile(fullgraph=True, backend=compile_graph)
            with torch._dynamo.config.patch(force_parameter_static_shapes=False):
                assert_close(layer(x), reference(x), rtol=0, atol=0)
        self.assertGreater(len(lengths), 8)
        self.assertLessEqual(len(graphs), 2)  # the second takes any length

    def test_packed_layers_share_a_plan(self):
        _devices.layer_plans.clear()
        x = self.signs(3, 128)
        for density in (0.75, 0.72, 0.78, 0.75):
            reference, layer = self.packed_pair(density, (128, 128))
            assert_close(layer(x), reference(x), rtol=0, atol=0)
        self.assertEqual(len(_devices.layer_plans), 1)

    def test_derivatives_of_every_mode_are_pytorchs(self):
        x, v, dy = self.signs(3, 16), self.signs(3, 16), self.signs(3, 5)

        def dual(model):
            with forward_ad.dual_level():
                return forward_ad.unpack_dual(model(forward_ad.make_dual(x, v))).tangent

        def dual_backward(model):
            y = model(leaf := x.clone().requires_grad_())
            with forward_ad.dual_level():
                (dx,) = torch.autograd.grad(y, leaf, forward_ad.make_dual(dy, -dy))
                return forward_ad.unpack_dual(dx).tangent

        def jvp(model):
            return torch.func.jvp(model, (x,), (v,))

        def with_state_as_arguments(model):
            def loss(x, state):
                return torch.func.functional_call(model, state, x).sum()

            return torch.func.grad(loss)(x, dict([*model.named_parameters(), *model.named_buffers()]))

        for reference, converted in self.pairs():
            for derive in (
                with_state_as_arguments,
                dual,
                dual_backward,
                jvp,
                lambda model: torch.func.grad(lambda x: model(x).sum())(x),
                lambda model: torch.func.jacfwd(model)(x[0]),
                lambda model: torch.func.jacrev(model)(x[0]),
                lambda model: torch.func.vmap(model)(x),
            ):
                assert_close(derive(converted), derive(reference), rtol=0, atol=0)
            with self.assertRaisesRegex(tilesmith.Error, "no forward-mode derivative"):
                jvp(torch.export.export(converted, (x,)).module())

    def test_an_input_may_change_unless_the_weights_need_it(self):
        x = self.signs(3, 16)
        for pair in self.pairs():
            gradients = []
            for model in pair:
                hidden = (leaf := x.clone().requires_grad_()) * 1
                hidden[:, :5] += model.requires_grad_(False)(hidden)
                gradients += torch.autograd.grad(hidden.sum(), leaf)
            assert_close(*gradients, rtol=0, atol=0)

    def test_hooks_are_kept_or_refused(self):
        for message, add in (
            ("forward_hooks", lambda layer: layer.register_forward_hook(lambda _, x, y: 2 * y)),
            ("backward_hooks", lambda layer: layer.register_full_backward_hook(lambda *_: None)),
            ("state_dict_pre_hooks", lambda layer: layer.register_state_dict_pre_hook(print)),
            ("forward_pre_hooks.*prune.remove", lambda layer: prune.identity(layer, "weight")),
            ("a forward of its own", lambda layer: setattr(layer, "forward", torch.neg)),
        ):
            model, x = self.model(is_sparse=True), self.signs(3, 16).requires_grad_()
            add(model[2])
            for weights in ("2:4", "unstructured"):
                with self.assertRaisesRegex(tilesmith.Error, f"^2 has {message}"):
                    tilesmith.torch.convert(model, weights)
                self.assertIs(type(model[0]), torch.nn.Linear)
            expected = model(x)
            assert_close(tilesmith.torch.convert(model)(x), expected, rtol=0, atol=0)

    def test_the_meta_device_gives_shapes(self):
        x = self.signs(3, 16)
        for _, converted in self.pairs():
            y = converted.to("meta")(x.to("meta"))
            self.assertEqual((y.shape, y.dtype, y.is_meta), ((3, 5), x.dtype, True))
            self.assertRaisesRegex(tilesmith.Error, "the layer on meta", converted, x)

    def test_a_replaced_library_stays_open(self):
        library = tilesmith.open(self.folder / "library", self.lib.device)
        tilesmith.torch.use(library)
        tilesmith.torch.use(self.lib)
        replaced = weakref.ref(library)
        del library
        gc.collect()
        self.assertIsNotNone(replaced())

    def test_tf32_follows_each_of_pytorchs_settings(self):
        matmul = torch.backends.cuda.matmul
        self.addCleanup(torch.set_float32_matmul_precision, "highest")
        for precision, expected in (("high", True), ("medium", True), ("highest", False)):
            torch.set_float32_matmul_precision(precision)
            self.assertIs(_layer._allows_tf32(), expected)
        for matmul.allow_tf32 in (True, False):
            self.assertIs(_layer._allows_tf32(), matmul.allow_tf32)
        if hasattr(matmul, "fp32_precision"):
            for matmul.fp32_precision, expected in (("tf32", True), ("ieee", False)):
                self.assertIs(_layer._allows_tf32(), expected)


@needs_modules("tilesmith", "torch")
class TestTorch(Layers, ScratchTest):
    device = "cpu"


@needs_modules("tilesmith", "torch")
class TestTorchOnGpu(Layers, ScratchTest):
    device = "cuda"

    def test_a_graph_replays_it(self):
        for reference, converted in self.pairs():
            x, graph = self.signs(3, 16), torch.cuda.CUDAGraph()
            with torch.no_grad(), torch.cuda.graph(graph):
                y = converted(x)
            x.copy_(self.signs(3, 16))
            graph.replay()
            assert_close(y, reference(x).detach(), rtol=0, atol=0)

    def test_a_graph_outlives_a_change_of_library(self):
        (reference, layer), x, graph = self.packed_pair(0.5), self.signs(3, 16), torch.cuda.CUDAGraph()
        layer.cpu().cuda()
        tilesmith.torch.use(tilesmith.open(self.folder / "library"))
        self.addCleanup(tilesmith.torch.use, self.lib)
        with torch.no_grad(), torch.cuda.graph(graph):
            y = layer(x)
        tilesmith.torch.use(self.lib)
        _devices.layer_plans.clear()
        gc.collect()
        graph.replay()
        assert_close(y, reference(x).detach(), rtol=0, atol=0)

    def test_a_capture_refuses_unchecked_weights(self):
        (_, layer), x = self.packed_pair(0.5), self.signs(3, 16)
        layer.packed = layer.packed.clone()
        with torch.cuda.graph(torch.cuda.CUDAGraph()):
            self.assertRaisesRegex(tilesmith.Error, "CUDA graph", layer, x + 1)
