"""Times programs on whatever BLAS they get. Run it with libtileblas.so preloaded, and without.

matmul   NumPy's product of two matrices of doubles
dposv    LAPACK's Cholesky solve, from liblapack.so.3
routes   with the library preloaded: each routine at many sizes, beside the same one of libblas.so.3
"""

from __future__ import annotations

import argparse
import ctypes
import statistics
import time
from collections.abc import Callable, Iterator
from typing import cast

import numpy as np

random = np.random.default_rng(0)


def seconds_of(action: Callable[[], object], repeats: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        action()
    return (time.perf_counter() - start) / repeats


def by_reference(value: object) -> object:
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(value.ctypes.data)
    if isinstance(value, str):
        return value.encode()
    return ctypes.byref(
        ctypes.c_int(value) if isinstance(value, int) else ctypes.c_double(cast(float, value))
    )


def matmul(n: int) -> None:
    a, b = random.standard_normal((2, n, n))
    print("matmul:", *(f"{seconds_of(lambda: a @ b):.3f}" for _ in range(5)), "s")


def dposv(n: int) -> None:
    solve = ctypes.CDLL("liblapack.so.3").dposv_
    matrix = random.random((n, n)) + n * np.eye(n)
    for sides in (1, n):
        given, times = random.random((sides, n)), []
        for _ in range(3):
            a, x, info = matrix.copy(), given.copy(), ctypes.c_int()
            arguments = [
                *map(by_reference, ("U", n, sides, a, n, x, n)),
                ctypes.byref(info),
                ctypes.c_size_t(1),
            ]
            times.append(seconds_of(lambda: solve(*arguments)))  # noqa: B023
        error = np.abs((np.tril(matrix) + np.tril(matrix, -1).T) @ x[0] - given[0]).max()
        print(
            f"dposv, {sides} right-hand sides:",
            *(f"{each:.3f}" for each in times),
            f"s; residual {error:.0e}",
        )


def calls(largest: int) -> Iterator[tuple[str, tuple[object, ...]]]:
    """With a triangle near the identity, so that B can be overwritten again and again."""
    a, b, c = random.standard_normal((3, largest, largest))
    triangle = np.eye(largest) + a * 1e-9
    for n in (size for size in (2, 16, 64, 128, 256, 512, 1024, 1536, 2048, 3072, 4096) if size <= largest):
        for other in sorted({1, min(n, 64), n}):
            yield f"dgemm {n}x{n}x{other}", ("N", "T", n, n, other, 1.0, a, n, b, n, 1.0, c, n)
            yield f"dsyrk {n}x{other}", ("L", "N", n, other, 1.0, a, n, 1.0, c, n)
            yield f"dsymm {n}x{other}", ("L", "L", n, other, 1.0, a, n, b, n, 0.0, c, n)
            yield f"dtrsm {n}x{other}", ("L", "L", "N", "U", n, other, 1.0, triangle, largest, b, n)


def routes(n: int) -> None:
    libraries = ctypes.CDLL(None), ctypes.CDLL("libblas.so.3")
    square = random.standard_normal((2, n, n))
    opening = [
        by_reference(x) for x in ("N", "N", n, n, n, 1.0, square[0], n, square[0], n, 0.0, square[1], n)
    ]
    for _ in range(60):
        libraries[0].dgemm_(*opening)
    for label, values in calls(n):
        arguments = [*map(by_reference, values), *[ctypes.c_size_t(1)] * 4]
        functions = [getattr(library, label.split()[0] + "_") for library in libraries]
        actions = [lambda function=function: function(*arguments) for function in functions]  # noqa: B023
        repeats = max(1, int(0.002 / min(seconds_of(action) for action in actions * 2)))
        rounds = [[seconds_of(action, repeats) for action in actions] for _ in range(7)]
        ours, host = (1e6 * statistics.median(times) for times in zip(*rounds, strict=True))
        print(f"{label:24} {ours:12.2f} us, the host's {host:12.2f} us {host / ours:6.2f}x", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", choices=("matmul", "dposv", "routes"))
    parser.add_argument("-n", type=int, default=8192)
    options = parser.parse_args()
    globals()[options.program](options.n)
