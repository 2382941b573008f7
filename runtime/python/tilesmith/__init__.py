"""Generated GPU kernels for matrix products, on NumPy, PyTorch, CuPy and other DLPack arrays."""

from ._csr import Analysed
from ._device_array import DeviceArray
from ._library import Library, open
from ._native import Error
from ._packed import Packed
from ._program import PREFIX
from ._quantized import Quantized
from ._sparse24 import Sparse24
from ._tuning import Problem

__all__ = [
    "PREFIX",
    "Analysed",
    "DeviceArray",
    "Error",
    "Library",
    "Packed",
    "Problem",
    "Quantized",
    "Sparse24",
    "open",
]
