# mypy: disallow-subclassing-any=false
"""What the sparse layers share: a buffer of weights, through moves, casts, saving and loading."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import torch
from torch import Tensor

from . import _devices, _pretrained
from ._native import Error
from ._operators import SPARSE_OPERATORS, is_transformed
from ._read_only import ReadOnly, refuse_write
from ._read_only_compiled import read_only_in_graph
from ._stored import FORMS, SPARSE_TYPES
from ._views import Contents, dtype_name

_PassedOn: TypeAlias = Any


class FrozenLinear(torch.nn.Module):
    """`weight_dtype` is the layer's type. If it is a wider one, the buffer keeps its own."""

    __jit_unused_properties__ = ("weight",)
    _form = ""  # the name of its buffer

    def __init__(self, dense: torch.nn.Linear) -> None:
        super().__init__()
        if not isinstance(getattr(dense, "weight", None), Tensor) or dense.weight.ndim != 2:
            raise Error(f"the layer is a {type(dense).__name__}, and not a torch.nn.Linear")
        self.out_features, self.in_features = dense.weight.shape
        self.weight_dtype = dense.weight.dtype
        if self.weight_dtype not in SPARSE_TYPES:
            raise Error(
                f"sparse weights must be float16 or bfloat16, and not {dtype_name(self.weight_dtype)}"
            )
        self.register_parameter("bias", dense.bias)
        self.train(dense.training)
        _pretrained.watch()

    @property
    def weight(self) -> Tensor:
        """A dense, read-only copy, made anew each time."""
        if torch.compiler.is_compiling() or is_transformed():
            return read_only_in_graph(self._expanded(self._buffers[self._form]))
        with torch.inference_mode(False):  # or its writes would not be counted
            dense = self._expanded(self._buffers[self._form])
            return dense.as_subclass(ReadOnly) if type(dense) is Tensor else dense

    def __setattr__(self, name: str, value: object) -> None:
        if name == "weight":
            refuse_write()
        super().__setattr__(name, value)

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}, dtype={self.weight_dtype}"

    def _store(self, dense: Tensor) -> None:
        self.register_buffer(self._form, FORMS[self._form].buffer_for(dense))
        self._prepare(self.weight_dtype)

    def _expanded(self, buffer: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        _, expand = SPARSE_OPERATORS[self._form]
        return expand(buffer, self.out_features, self.in_features, dtype or self.weight_dtype)

    def _held(self) -> Contents | None:
        """None if the buffer is yet to be filled, or on a device without a library."""
        with suppress(Error):
            return FORMS[self._form].contents_of(self._buffers[self._form])
        return None

    def _prepare(self, dtype: torch.dtype) -> None:
        """Gives the layer this type, and checks its buffer so that the first call need not wait.

        Faults are left to that call."""
        buffer = self._buffers[self._form]
        if type(buffer) is Tensor:  # and not a tracer's stand-in
            if buffer.is_inference():
                with torch.inference_mode(False):
                    buffer = self._buffers[self._form] = buffer.clone()
            held = self._held()
            is_own = held and held.shape == (self.out_features, self.in_features)
            if held and is_own and dtype in SPARSE_TYPES and held.dtype != dtype_name(dtype):
                with torch.inference_mode(False):
                    self._buffers[self._form] = FORMS[self._form].buffer_for(self._expanded(buffer, dtype))
        self.weight_dtype = dtype

    def _apply(self, fn: Callable[[Tensor], Tensor], *more: _PassedOn, **options: _PassedOn) -> FrozenLinear:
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
        """Makes the layer's entries those of a torch.nn.Linear, in host memory."""
        if (buffer := state.pop(prefix + self._form, None)) is not None:
            place = _devices.serving(buffer, self._buffers[self._form]) or buffer.device
            state[f"{prefix}weight"] = self._expanded(buffer.to(place)).cpu()

    def _save_to_state_dict(self, destination: dict[str, Tensor], prefix: str, *more: _PassedOn) -> None:
        super()._save_to_state_dict(destination, prefix, *more)
        if _pretrained.is_saving.get():
            self._dense_state(destination, prefix)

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
            if held and dtype in SPARSE_TYPES:
                dtype = getattr(torch, held.dtype)
            # A graph of the old buffer serves the new weights only if they are laid out alike.
            is_alike = stored.shape == own.shape and (self._form == "compressed" or held == self._held())
            if not is_alike:
                self._buffers[self._form] = own.new_empty(stored.shape)
        super()._load_from_state_dict(state_dict, prefix, metadata, *more)
        self._prepare(dtype)

    def _loaded(
        self, given: Tensor, name: str, is_dense: bool, keeps_type: bool
    ) -> tuple[Tensor, Contents | None]:
        """A checkpoint's weights as a buffer for this layer, and what it holds if a library can tell."""
        shape, dtype = (self.out_features, self.in_features), self.weight_dtype
        place = None if given.is_meta else _devices.serving(given, self._buffers[self._form])
        stored = given.to(place) if place else given
        try:
            if is_dense:
                if given.shape != shape:
                    raise Error(f"its shape is {tuple(given.shape)}, and not {shape}")
                stored = FORMS[self._form].buffer_for(
                    _narrowed(stored, given.dtype if keeps_type else dtype, dtype)
                )
            held = FORMS[self._form].contents_of(stored, "buffer") if place else None
        except Error as error:
            raise Error(f"{name}: {error}") from None
        if held and (held.shape, held.bytes) != (shape, len(stored)):
            raise Error(f"{name} does not hold the weights of a {self}")
        if held and not keeps_type and dtype in SPARSE_TYPES and held.dtype != dtype_name(dtype):
            stored = FORMS[self._form].buffer_for(self._expanded(stored))
            held = FORMS[self._form].contents_of(stored)
        return stored, held


def _narrowed(dense: Tensor, *wanted: torch.dtype) -> Tensor:
    """In the first of these types that sparse weights can have, or else in one that loses nothing."""
    for dtype in wanted:
        if dtype in SPARSE_TYPES:
            return dense.to(dtype)
    for dtype in SPARSE_TYPES:
        if dense.is_meta or dense.to(dtype).to(dense.dtype).equal(dense):
            return dense.to(dtype)
    raise Error("sparse weights must fit float16 or bfloat16")
