"""tilesmith.torch: on the emulator with the CPU's tensors, and on a GPU."""

import contextlib
import copy
import io
from unittest import mock

from installed import ScratchTest, needs_modules, require_gpu

with contextlib.suppress(ImportError):
    import tilesmith.torch
    import torch
    from torch.testing import assert_close

CONFIG = """Problems:
  - {DataType: bf16, Transpose: TN, Sparse: [none, A], M: 64, N: 64, K: 64,
     Parameters: {MacroTile: 64x64, DepthU: 64, ClusterDim: 1x1}}
  - {DataType: bf16, Transpose: TN, Sparse: unstructured, M: 64, N: 8, K: 64, Parameters: {MacroTile: 128x8}}
"""


class Layers:
    @classmethod
    def setUpClass(cls):
        if cls.device != "cpu":
            require_gpu()
        super().setUpClass()
        cls.lib = tilesmith.open(
            cls.generate("library", CONFIG), "emulator" if cls.device == "cpu" else "auto"
        )
        tilesmith.torch.use(cls.lib)

    def setUp(self):
        torch.manual_seed(0)

    def signs(self, *shape):
        """Sums of so few of these are exact."""
        return torch.randint(-1, 2, shape).to(self.device, torch.bfloat16)

    def model(self, is_sparse=False):
        layers = torch.nn.Linear(16, 12), torch.nn.ReLU(), torch.nn.Linear(12, 5, bias=False)
        model = torch.nn.Sequential(*layers).to(self.device, torch.bfloat16)
        for parameter in model.parameters():
            values = self.signs(*parameter.shape)
            parameter.data = self.lib.prune24(values) if is_sparse and values.ndim == 2 else values
        return model

    def pairs(self):
        for weights in ("dense", "2:4", "unstructured"):
            reference = self.model(weights == "2:4")
            yield reference, tilesmith.torch.convert(copy.deepcopy(reference), weights)

    def test_outputs_and_gradients_are_pytorchs(self):
        for reference, converted in self.pairs():
            self.assertNotIn(torch.nn.Linear, map(type, converted))
            for shape in ((2, 3, 16), (16,), (0, 16)):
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
            with mock.patch.object(self.lib, "gemm") as general:
                assert_close(converted(x.clone()), reference(x), rtol=0, atol=0)
            general.assert_not_called()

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
