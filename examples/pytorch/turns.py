"""Times calls that take turns, from CUDA graphs."""

import statistics
from collections.abc import Callable

import torch


def microseconds(calls: list[Callable[[], object]], rounds: int = 5, repeats: int = 2) -> list[float]:
    """Each call's median. Its graph has so many repeats, with a tiny kernel after each."""
    spacer = torch.zeros(4096, device="cuda")
    graphs = [torch.cuda.CUDAGraph() for _ in calls]
    for call, graph in zip(calls, graphs, strict=True):
        call()
        with torch.cuda.graph(graph):
            for _ in range(repeats):
                call()
                spacer.add_(1)
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for graph, own in zip(graphs, times, strict=True):
            begin, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            graph.replay()  # so that the next one does not wait for the host
            begin.record()
            graph.replay()
            end.record()
            end.synchronize()
            own.append(begin.elapsed_time(end) * 1e3 / repeats)
    return [statistics.median(own) for own in times]
