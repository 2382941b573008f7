# mypy: disallow-subclassing-any=false, disallow-untyped-decorators=false
"""Checkpoints on tilesmith's kernels. Importing this registers a quantizer and experts with transformers."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable
from typing import Any, TypeAlias

import torch
from torch.nn import Module
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedConfig
from transformers.quantizers import HfQuantizer, register_quantization_config, register_quantizer
from transformers.utils.quantization_config import QuantizationConfigMixin

from . import _devices
from ._converting import convert, patterns_in, skipped_by
from ._coverage import report
from ._dense_modules import register_experts
from ._loading import Loader, scheme_for
from ._matrices import Recipe
from ._native import Error
from ._pretrained import METHOD, VERSION
from ._quantizing import Block
from ._schemes import names_codes
from ._stored import SPARSE_TYPES

__all__ = ["TilesmithConfig", "from_pretrained"]

_Option: TypeAlias = Any

# The options that find a model's files, and its config among them.
_LOCATING = (
    "cache_dir", "code_revision", "force_download", "local_files_only", "proxies", "revision", "subfolder",
    "token", "trust_remote_code",
)  # fmt: skip

register_experts()


@register_quantization_config(METHOD)
class TilesmithConfig(QuantizationConfigMixin):
    """As `quantization_config`, it converts a dense checkpoint while it loads. The options are `convert`'s.

    `source` is the `quantization_config` of a checkpoint in another library's format."""

    def __init__(
        self,
        weights: str = "dense",
        *,
        prune: bool = False,
        skip: str | Iterable[str] = (),
        block: Block = None,
        zeros: bool = False,
        fuse: bool = True,
        source: dict[str, Any] | None = None,
    ) -> None:
        self.quant_method, self.version = METHOD, VERSION
        self.weights, self.prune, self.block, self.zeros = weights, prune, block, zeros
        self.skip, self.fuse, self.source = patterns_in(skip), fuse, source
        self.recipe().check()
        scheme_for(source)

    def recipe(self) -> Recipe:
        return Recipe(self.weights, self.prune, self.block, self.zeros)

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any]) -> TilesmithConfig:
        options = {key: value for key, value in config_dict.items() if key not in ("quant_method", "version")}
        if (version := config_dict.get("version")) != VERSION:
            raise Error(
                f"config.json: the checkpoint has version {version!r}, but this tilesmith reads {VERSION}"
            )
        if unknown := sorted(options.keys() - vars(cls()).keys()):
            raise Error(f"config.json: quantization_config has {', '.join(unknown)}, which tilesmith lacks")
        return cls(**options)


def _default_device() -> torch.device:
    if not _devices.is_served(torch.device("cpu")) and torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    return torch.device("cpu")


@register_quantizer(METHOD)
class _Quantizer(HfQuantizer):
    is_trainable = False
    is_compileable = True
    quantization_config: TilesmithConfig

    def __init__(self, quantization_config: TilesmithConfig, **options: _Option) -> None:
        # transformers loads only dense tensors for us. Of a quantised checkpoint, it would not cast them all.
        super().__init__(quantization_config, **options | {"pre_quantized": False})

    def is_serializable(self) -> bool:
        return True

    def update_dtype(self, dtype: torch.dtype) -> torch.dtype:
        return dtype if dtype in SPARSE_TYPES else torch.bfloat16

    def update_device_map(self, device_map: _Option) -> _Option:
        return {"": _default_device()} if device_map is None else device_map

    def validate_environment(self, device_map: _Option = None, **_: _Option) -> None:
        places = set(map(str, device_map.values())) if isinstance(device_map, dict) else set()
        if "disk" in places or ("cpu" in places and len(places) > 1):
            raise Error(
                "device_map puts layers on the CPU or the disk, but the whole model must fit the GPUs"
            )

    def update_tp_plan(self, config: _Option) -> _Option:
        if getattr(config, "distributed_config", None) is not None:
            raise Error(
                "quantised layers cannot be split over processes: spread whole layers with device_map"
            )
        return config

    def _process_model_before_weight_loading(
        self, model: Module, checkpoint_files: list[str] | None = None, **_: _Option
    ) -> None:
        own = self.quantization_config
        recipe = None if own.weights == "dense" else own.recipe()
        skipped = skipped_by(model, own.skip)
        self.loader = Loader(model, checkpoint_files, scheme_for(own.source), recipe, skipped, own.fuse)

    def _process_model_after_weight_loading(self, model: Module, **_: _Option) -> None:
        self.loader.finish(model)
        report(model, self.loader.skipped, {})
        del self.loader  # whose files could not be copied with the model
        model.config.quantization_config = self.quantization_config = TilesmithConfig()


def _with_our_loader(config: _Option, given: TilesmithConfig) -> _Option:
    """A copy of a model's config. None if the checkpoint is dense, and is to stay so."""
    holders = config, config.get_text_config(decoder=True)
    stored = next(filter(None, (getattr(each, "quantization_config", None) for each in holders)), None)
    stored = stored.to_dict() if isinstance(stored, QuantizationConfigMixin) else stored
    if stored is None and given.weights == "dense":
        return None
    if stored is not None and given.weights != "dense":
        raise Error(f"weights is {given.weights!r}, but the checkpoint is quantised already")
    is_ours = isinstance(stored, dict) and stored.get("quant_method") == METHOD
    settings = given.to_dict() | (stored if is_ours else {"source": stored})
    config = copy.deepcopy(config)
    config.quantization_config = TilesmithConfig.from_dict(settings).to_dict()
    return config


def from_pretrained(
    path: str | os.PathLike[str], model_class: _Option = AutoModelForCausalLM, **options: _Option
) -> Module:
    """`model_class.from_pretrained(path, **options)` on the kernels, whatever the checkpoint's format."""
    given = options.pop("quantization_config", None) or TilesmithConfig()
    if not isinstance(given, TilesmithConfig):
        raise Error(f"quantization_config is a {type(given).__name__}, and not a TilesmithConfig")
    config = options.get("config")
    if not isinstance(config, PreTrainedConfig):
        config = AutoConfig.from_pretrained(
            config or path, **{key: options[key] for key in _LOCATING if key in options}
        )
        fields = [key for key in options if not key.endswith("dtype") and hasattr(config, key)]
        config.update({key: options.pop(key) for key in fields})
    ours = _with_our_loader(config, given)
    options["config"] = ours or config
    wants_info = options.pop("output_loading_info", False)
    model, info = model_class.from_pretrained(path, output_loading_info=True, **options)
    if not ours and (codes := sorted(filter(names_codes, info["unexpected_keys"]))):
        raise Error(f"{path} has {codes[0]}, but its config.json has no quantization_config")
    # transformers has given them random values. A new head is meant to have those.
    prefix = "" if model.base_model is model else f"{model.base_model_prefix}."
    if missing := sorted(key for key in info["missing_keys"] if key.startswith(prefix)):
        raise Error(f"{path} lacks {missing[0]}{f', and {len(missing) - 1} more' if missing[1:] else ''}")
    if not ours:
        model = convert(model if "device_map" in options else model.to(_default_device()), skip=given.skip)
    return (model, info) if wants_info else model
