# mypy: disallow-subclassing-any=false
"""What sparse and quantised layers share: a buffer of weights, through moves, casts, saving and loading."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import torch
from torch import Tensor

from . import _devices, _pretrained
from ._native import Error
from ._operators import FROZEN_OPERATORS, is_transformed
from ._read_only import ReadOnly, refuse_write
from ._read_only_compiled import read_only_in_graph
from ._stored import FORMS, SPARSE_TYPES, Held
from ._views import Shape, dtype_name

_PassedOn: TypeAlias = Any


def _has_other_type(held: Held, dtype: torch.dtype) -> bool:
    return dtype in SPARSE_TYPES and held.dtype not in (None, dtype_name(dtype))


class Frozen(_pretrained.SavesDense):
    """A matrix or a stack. `weight_dtype` is the layer's type. If that is wide, the buffer keeps its own."""

    _form = ""  # the name of its buffer
    _is_transposed = False  # its dense weights are [inputs, outputs], as Conv1D's are

    def __init__(self, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight_dtype = dtype

    def _shape(self) -> Shape:
        raise NotImplementedError

    def _store(self, buffer: Tensor) -> None:
        self.register_buffer(self._form, buffer)
        self._prepare(self.weight_dtype)
        _pretrained.watch()

    def _expanded(self, buffer: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        return FORMS[self._form].dense(buffer, self._shape(), dtype or self.weight_dtype)

    def _held(self) -> Held | None:
        """None if the buffer is yet to be filled, or on a device without a library."""
        with suppress(Error):
            return FORMS[self._form].contents_of(self._buffers[self._form])
        return None

    def _is_own(self, held: Held) -> bool:
        return (1, *held.shape)[-3:] == (1, *self._shape())[-3:]

    def _prepare(self, dtype: torch.dtype) -> None:
        """Gives the layer this type, and checks its buffer so that the first call need not wait.

        Faults are left to that call."""
        buffer = self._buffers[self._form]
        if type(buffer) is Tensor:  # and not a tracer's stand-in
            if buffer.is_inference():
                with torch.inference_mode(False):
                    buffer = self._buffers[self._form] = buffer.clone()
            held = self._held()
            if held and self._is_own(held) and _has_other_type(held, dtype):
                with torch.inference_mode(False):
                    self._buffers[self._form] = FORMS[self._form].buffer_for(self._expanded(buffer, dtype))
        self.weight_dtype = dtype

    def _apply(self, fn: Callable[[Tensor], Tensor], *more: _PassedOn, **options: _PassedOn) -> Frozen:
        buffer = self._buffers[self._form]
        dtype = fn(torch.empty(0, dtype=self.weight_dtype, device=buffer.device)).dtype
        if dtype != self.weight_dtype:  # the next device may have no library
            self._prepare(dtype)

        def keeping_bytes(tensor: Tensor) -> Tensor:
            """Module.type casts integers too."""
            result = fn(tensor)
            return tensor.to(result.device) if tensor.dtype == torch.uint8 != result.dtype else result

        super()._apply(keeping_bytes, *more, **options)
        self._prepare(dtype)
        return self

    def __setstate__(self, state: dict[str, object]) -> None:
        super().__setstate__(state)
        self._prepare(self.weight_dtype)
        _pretrained.watch()

    def _dense_state(self, state: dict[str, Tensor], prefix: str) -> None:
        if (buffer := state.pop(prefix + self._form, None)) is not None:
            place = _devices.serving(buffer, self._buffers[self._form]) or buffer.device
            dense = self._expanded(buffer.to(place)).cpu()
            state[f"{prefix}weight"] = dense.mT.contiguous() if self._is_transposed else dense

    def _load_from_state_dict(
        self, state_dict: dict[str, Tensor], prefix: str, metadata: dict[str, object], *more: _PassedOn
    ) -> None:
        key, own, dtype = prefix + self._form, self._buffers[self._form], self.weight_dtype
        assigns = bool(metadata.get("assign_to_params_buffers"))
        # With strict=False, weights in another form would be passed over.
        for other in FORMS.keys() - {self._form}:
            if prefix + other in state_dict:
                raise Error(f"{prefix}{other} does not hold the weights of a {self}")
        source = key if key in state_dict else f"{prefix}weight"
        if isinstance(given := state_dict.get(source), Tensor):
            state_dict.pop(source)
            stored, held = self._loaded(given, source, is_dense=source != key, keeps_type=assigns)
            state_dict[key] = stored.to(given.device) if assigns else stored
            if held and held.dtype and dtype in SPARSE_TYPES:
                dtype = getattr(torch, held.dtype)
            # A graph of the old buffer serves the new weights only if they are laid out alike.
            is_alike = stored.shape == own.shape and (self._form == "compressed" or held == self._held())
            if not is_alike:
                self._buffers[self._form] = own.new_empty(stored.shape)
        super()._load_from_state_dict(state_dict, prefix, metadata, *more)
        self._prepare(dtype)

    def _loaded(
        self, given: Tensor, name: str, is_dense: bool, keeps_type: bool
    ) -> tuple[Tensor, Held | None]:
        """A checkpoint's weights as a buffer for this layer, and what it holds if a library can tell."""
        shape, dtype = self._shape()[:: -1 if self._is_transposed else 1], self.weight_dtype
        place = None if given.is_meta else _devices.serving(given, self._buffers[self._form])
        stored = given.to(place) if place else given
        try:
            if is_dense:
                if given.shape != shape:
                    raise Error(f"its shape is {tuple(given.shape)}, and not {shape}")
                stored = _narrowed(stored, given.dtype if keeps_type else dtype, dtype)
                stored = FORMS[self._form].buffer_for(stored.mT if self._is_transposed else stored)
            held = FORMS[self._form].contents_of(stored, "buffer") if place else None
        except Error as error:
            raise Error(f"{name}: {error}") from None
        if held and not (self._is_own(held) and held.bytes == len(stored)):
            raise Error(f"{name} does not hold the weights of a {self}")
        if held and not keeps_type and _has_other_type(held, dtype):
            stored = FORMS[self._form].buffer_for(self._expanded(stored))
            held = FORMS[self._form].contents_of(stored)
        return stored, held


class FrozenLinear(Frozen):
    __jit_unused_properties__ = ("weight",)

    def __init__(self, dense: torch.nn.Linear) -> None:
        if not isinstance(getattr(dense, "weight", None), Tensor) or dense.weight.ndim != 2:
            raise Error(f"the layer is a {type(dense).__name__}, and not a torch.nn.Linear")
        super().__init__(dense.weight.dtype)
        self.out_features, self.in_features = dense.weight.shape
        require_16_bits(self.weight_dtype, self._form)
        self.register_parameter("bias", dense.bias)
        self.train(dense.training)

    @property
    def weight(self) -> Tensor:
        """A dense, read-only copy, made anew each time."""
        if torch.compiler.is_compiling() or is_transformed():
            return read_only_in_graph(self._dense_weight())
        with torch.inference_mode(False):  # or its writes would not be counted
            dense = self._dense_weight()
            return dense.as_subclass(ReadOnly) if type(dense) is Tensor else dense

    def __setattr__(self, name: str, value: object) -> None:
        if name == "weight":
            refuse_write()
        super().__setattr__(name, value)

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}, dtype={self.weight_dtype}"

    def _shape(self) -> tuple[int, int]:
        return self.out_features, self.in_features

    def _dense_weight(self) -> Tensor:
        dense = self._expanded(self._buffers[self._form])
        return dense.mT if self._is_transposed else dense

    def _expanded(self, buffer: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        _, expand = FROZEN_OPERATORS[self._form]
        return expand(buffer, self.out_features, self.in_features, dtype or self.weight_dtype)


def require_16_bits(dtype: torch.dtype, form: str) -> None:
    if dtype not in SPARSE_TYPES:
        kind = "the weights to quantise" if form == "quantized" else "sparse weights"
        raise Error(f"{kind} must be float16 or bfloat16, and not {dtype_name(dtype)}")


def _narrowed(dense: Tensor, *wanted: torch.dtype) -> Tensor:
    """In the first of these types that sparse weights can have, or else in one that loses nothing."""
    for dtype in wanted:
        if dtype in SPARSE_TYPES:
            return dense.to(dtype)
    for dtype in SPARSE_TYPES:
        if dense.is_meta or dense.to(dtype).to(dense.dtype).equal(dense):
            return dense.to(dtype)
    raise Error("sparse weights must fit float16 or bfloat16")
