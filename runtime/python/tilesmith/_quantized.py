"""Matrices of codes with block scales, as operands."""

from __future__ import annotations

from collections.abc import Callable

from . import _buffers, _native
from ._frameworks import Array, Framework
from ._native import Error
from ._views import ELEMENTS, Quantization, Shape, View, swapped

CODES = {number: name for name, number in _native.CODES.items()}


class Quantized:
    """A quantised matrix, or a stack. It is a product's left operand, and its `T` the right.

    It comes from `Library.quantize`, `from_codes`, or `load_quantized`, which checks a saved `buffer`."""

    def __init__(
        self,
        buffer: Array,
        contents: Quantization,
        dtype: str,
        is_stack: bool = False,
        is_transposed: bool = False,
        seal: list[Callable[[Array], bool]] | None = None,
    ) -> None:
        self._buffer, self._contents, self._dtype = buffer, contents, dtype
        self._is_stack, self.is_transposed = is_stack or contents.batch != 1, is_transposed
        # Tokens get their checksum when their buffer is first asked for. Until then nobody can change it.
        self._seal = seal or []

    @property
    def buffer(self) -> Array:
        """An array of bytes."""
        if self._seal and self._seal[0](self._buffer):
            self._seal.clear()
        return self._buffer

    @property
    def shape(self) -> Shape:
        held = self._contents
        stored = (held.batch, held.rows, held.k) if self._is_stack else (held.rows, held.k)
        return swapped(stored) if self.is_transposed else stored

    @property
    def dtype(self) -> str:
        """What `dequantize` gives, unless it is told."""
        return self._dtype

    @property
    def codes(self) -> str:
        """Such as "int4" or "e2m1"."""
        return CODES[self._contents.codes]

    @property
    def block(self) -> tuple[int, int]:
        """The rows and the k that share a scale."""
        held = self._contents
        return held.block_rows or held.rows, held.block_k or held.k

    @property
    def T(self) -> Quantized:
        """With the last two axes swapped."""
        return Quantized(
            self._buffer, self._contents, self._dtype, self._is_stack, not self.is_transposed, self._seal
        )

    def __reduce__(self) -> tuple[object, ...]:
        return Quantized, (self.buffer, self._contents, self._dtype, self._is_stack, self.is_transposed)

    def _view(self, framework: Framework, name: str) -> View:
        name = f"the buffer of {name}"
        view = _buffers.bytes_of(framework, self._buffer, name)
        if not self._seal:
            known = _buffers.recall(framework.mark(self._buffer), inspect)
            found = known or _buffers.check(framework, self._buffer, view, name, inspect)
            # Other weights of the same form may have been copied into it.
            if found._replace(global_scale=1) != self._contents._replace(global_scale=1):
                raise Error(
                    f"{name} now holds a matrix of another shape or format: pass it to load_quantized"
                )
            self._contents = found
        return view.as_sparse(self.shape, self._dtype)._replace(quantization=self._contents)


def inspect(framework: Framework, buffer: View) -> Quantization:
    return Quantization(
        *framework.library.inspect_quantized(buffer.address, buffer.shape[0], framework.stream)
    )


def as_multiplied(library: _native.Library, a: View, b: View, math: str | None) -> tuple[View, View]:
    """A quantised operand has the type that it is multiplied in."""
    held = [view.quantization for view in (a, b) if view.quantization]
    if len(held) == 2:
        math = math or ("float8_e4m3fn" if all(map(library.multiplies_codes, held)) else "bfloat16")
    elif not math:
        name, dense = ("b", b) if a.quantization else ("a", a)
        if not ELEMENTS[dense.dtype].is_float16 and not dense.dtype.startswith("float8"):
            raise Error(
                f"{name} is {dense.dtype}, but a quantised operand meets float16 or bfloat16: "
                "convert it, or name a math_type"
            )
        math = dense.dtype if ELEMENTS[dense.dtype].is_float16 else "bfloat16"
    return a._replace(dtype=math) if a.quantization else a, b._replace(dtype=math) if b.quantization else b
