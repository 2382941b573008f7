# mypy: disallow-subclassing-any=false
"""Hugging Face's `save_pretrained`, for models with sparse or quantised layers.

`from_pretrained` builds dense layers, and leaves those whose `weight` it does not find at random values. So
weights are saved as dense ones, or else under a `quantization_config` that brings our loader in.
No hook tells a layer who saves it, so the method is wrapped. Other models pass straight through."""

from __future__ import annotations

import copy
import functools
import inspect
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import torch

from ._native import Error

SAVERS = {
    "transformers.modeling_utils": "PreTrainedModel",
    "diffusers.models.modeling_utils": "ModelMixin",
    "huggingface_hub.hub_mixin": "PyTorchModelHubMixin",
}

METHOD, VERSION = "tilesmith", 1
"""The `quant_method` and the `version` of a checkpoint that holds the layers' own buffers."""

_is_saving_dense = ContextVar("is_saving_dense", default=False)
_watched: set[type] = set()


class SavesDense(torch.nn.Module):
    def _dense_state(self, state: dict[str, torch.Tensor], prefix: str) -> None:
        """Makes its entries those of the module that it replaced, in host memory. Its children go first."""
        raise NotImplementedError

    def state_dict(self, *arguments: Any, **options: Any) -> Any:  # noqa: ANN401
        state = super().state_dict(*arguments, **options)
        if _is_saving_dense.get():
            self._dense_state(state, options.get("prefix", ""))
        return state


def watch() -> None:
    """A model's library has been imported by the time that its layers are converted."""
    for module, name in SAVERS.items():
        saver = getattr(sys.modules.get(module), name, None)
        if saver and saver not in _watched:
            _watched.add(saver)
            saver.save_pretrained = _saving(saver.save_pretrained)


def _require_true_ties(model: torch.nn.Module, sparse: dict[str, torch.nn.Module]) -> None:
    """Before version 5, transformers ties the head to the embeddings whatever a checkpoint holds."""
    if not hasattr(model, "get_output_embeddings") or not getattr(model.config, "tie_word_embeddings", False):
        return
    head = model.get_output_embeddings()
    if head in sparse.values() and sys.modules["transformers"].__version__.startswith("4."):
        embeddings = model.get_input_embeddings().weight
        if not embeddings.equal(head.weight.to(embeddings)):
            raise Error(
                "the head differs from the embeddings, to which from_pretrained would tie it: "
                "set config.tie_word_embeddings = False"
            )


def _keeps_buffers(model: torch.nn.Module, call: inspect.BoundArguments) -> bool:
    """Only transformers 5 can load them. Sparse layers alone are saved dense, unless they were loaded so."""
    if "save_original_format" not in call.signature.parameters:
        return False
    is_loaded = getattr(model, "quantization_method", None) == METHOD
    return is_loaded or any("quantized" in module._buffers for module in model.modules())


def _save_buffers(
    save: Callable[..., object], model: torch.nn.Module, call: inspect.BoundArguments
) -> object:
    call.arguments["save_original_format"] = False  # which would cut a stack's bytes into experts
    own = model.config
    model.config = copy.copy(own)
    model.config.quantization_config = {"quant_method": METHOD, "version": VERSION}
    try:
        return save(*call.args, **call.kwargs)
    finally:
        model.config = own


def _saving(save: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(save)
    def save_pretrained(model: torch.nn.Module, *arguments: object, **options: object) -> object:
        modules = model.named_modules(remove_duplicate=False) if isinstance(model, torch.nn.Module) else ()
        frozen = {name: module for name, module in modules if isinstance(module, SavesDense)}
        if not frozen:
            return save(model, *arguments, **options)
        call = inspect.signature(save).bind(model, *arguments, **options)
        if _keeps_buffers(model, call):
            return _save_buffers(save, model, call)
        _require_true_ties(model, frozen)
        if call.arguments.get("state_dict") is not None:
            state = call.arguments["state_dict"] = dict(call.arguments["state_dict"])
            for name, layer in reversed(frozen.items()):
                layer._dense_state(state, f"{name}.")
        token = _is_saving_dense.set(True)
        try:
            return save(*call.args, **call.kwargs)
        finally:
            _is_saving_dense.reset(token)

    return save_pretrained
