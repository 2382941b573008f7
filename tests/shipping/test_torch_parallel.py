"""Converted layers under tensor parallelism, in two processes. Run as a program, this is one of them."""

import contextlib
import copy
import sys
from concurrent.futures import ThreadPoolExecutor

from installed import ScratchTest, needs_modules, run

with contextlib.suppress(ImportError):
    import tilesmith.torch
    import torch


@needs_modules("tilesmith", "torch")
class TestTorchParallel(ScratchTest):
    def test_columns_and_rows_run_on_the_kernels(self):
        with ThreadPoolExecutor() as pool:
            ranks = pool.map(
                lambda rank: run(
                    sys.executable, __file__, rank, self.folder / "store", GLOO_SOCKET_IFNAME="lo"
                ),
                range(2),
            )
            self.assertEqual([printed.split()[-1] for printed in ranks], ["right"] * 2)


def one_rank(rank, store):
    from torch import distributed
    from torch.distributed.tensor import Shard, init_device_mesh
    from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
    from torch.testing import assert_close

    distributed.init_process_group("gloo", store=distributed.FileStore(store, 2), rank=rank, world_size=2)
    mesh, lib = init_device_mesh("cpu", (2,)), tilesmith.open(device="emulator")
    tilesmith.torch.use(lib)
    torch.manual_seed(0)
    reference = torch.nn.Sequential(
        torch.nn.Linear(16, 24), torch.nn.ReLU(), torch.nn.Linear(24, 8)
    ).bfloat16()
    for parameter in reference.parameters():
        parameter.data = torch.randint(-1, 2, parameter.shape).bfloat16()
    x = torch.randint(-1, 2, (2, 4, 16)).bfloat16().requires_grad_()
    expected = reference(x)
    expected.sum().backward()

    def plan(by_sequence):
        layouts = ({"input_layouts": Shard(1)}, {"output_layouts": Shard(1)}) if by_sequence else ({}, {})
        return {"0": ColwiseParallel(**layouts[0]), "2": RowwiseParallel(**layouts[1])}

    for converts_first, by_sequence, compiles in (
        (True, False, False),
        (False, True, False),
        (True, False, True),
    ):
        model = copy.deepcopy(reference)
        model.zero_grad()
        model = parallelize_module(
            tilesmith.torch.convert(model) if converts_first else model, mesh, plan(by_sequence)
        )
        model = tilesmith.torch.convert(model)

        def own(whole, by_sequence=by_sequence):
            return whole.chunk(2, 1)[rank] if by_sequence else whole

        given, before = own(x).detach().requires_grad_(), sum(each.calls for each in lib.problems())
        y = (torch.compile(model, fullgraph=True, backend="aot_eager") if compiles else model)(given)
        y.sum().backward()
        assert sum(each.calls for each in lib.problems()) - before == 6
        assert_close([y, given.grad], [own(expected), own(x.grad)], rtol=0, atol=0)
        for name, parameter in model.named_parameters():
            assert_close(parameter.grad.full_tensor(), reference.get_parameter(name).grad, rtol=0, atol=0)
    assert any(" M=12 N=8 K=16 " in each.keys for each in lib.problems()), "the weights were gathered"
    distributed.destroy_process_group()
    print("right")


if __name__ == "__main__":
    one_rank(int(sys.argv[1]), sys.argv[2])
