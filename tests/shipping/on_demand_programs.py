"""Programs that the tests of generating on demand run in processes of their own: NAME [ARGUMENT...]."""

import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tilesmith
from numpy.testing import assert_array_equal
from tilesmith._device_array import allocate

A, B = (np.random.default_rng(seed).integers(-2, 3, (24, 32)).astype("float16") for seed in (1, 2))
EXPECTED = np.abs(A @ B.T) - 3


def fused(lib, a=A, b=B):
    return lib.gemm(a, b.T, epilogue="abs(acc) - s", inputs={"s": 3})


def threads():
    lib = tilesmith.open(device="emulator")
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(fused, [lib] * 8)), [EXPECTED] * 8)


def sent(lib, array):
    """To the double of a GPU."""
    copy = allocate(lib._native, (2, 0), array.shape, array.dtype.name)
    lib._native.copy(copy._memory.address, array.ctypes.data, array.nbytes, 0)
    return copy


def capture():
    lib, driver = tilesmith.open(), ctypes.CDLL("libcuda.so.1")
    a, b, out = sent(lib, A), sent(lib, B), sent(lib, np.zeros_like(EXPECTED))
    graph, replay = ctypes.c_void_p(), ctypes.c_void_p()
    driver.cuStreamBeginCapture_v2(None, 0)
    lib.gemm(a, b.T, epilogue="abs(acc) - s", inputs={"s": 3}, out=out)
    driver.cuStreamEndCapture(None, ctypes.byref(graph))
    assert ctypes.c_int.in_dll(driver, "unsafe_calls").value == 0
    assert not np.from_dlpack(out, device="cpu").any()
    driver.cuGraphInstantiateWithFlags(ctypes.byref(replay), graph, 0)
    driver.cuGraphLaunch(replay, None)
    assert_array_equal(np.from_dlpack(out, device="cpu"), EXPECTED)


def tuned(lib, budget=4):
    """A busy machine may need more time for a first result."""
    try:
        return lib.tune(budget)
    except tilesmith.Error as error:
        assert "got no winner" in str(error) and budget < 100, error
        return tuned(lib, 2 * budget)


def on_gpu(action=None, path=None):
    """Prints its kernel."""
    lib = tilesmith.open(path if action == "open" else None)
    a, b = sent(lib, A), sent(lib, B)
    for _ in range(3):
        assert_array_equal(np.from_dlpack(lib.gemm(a, b.T), device="cpu"), A @ B.T)
    if action == "tune":
        print(tuned(lib))
        assert_array_equal(np.from_dlpack(lib.gemm(a, b.T), device="cpu"), A @ B.T)
        lib.save(path)
    print(lib.problems()[0].kernel)


globals()[sys.argv[1]](*sys.argv[2:])
