"""Loading a checkpoint into a model of transformers, one layer at a time.

transformers loads what stays dense. The other layers lose their parameters before it does, so that it never
allocates them, and are built from the files afterwards."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from contextlib import ExitStack

import torch
from torch import Tensor
from torch.nn import Module, Parameter
from transformers.conversion_mapping import get_model_conversion_mapping
from transformers.core_model_loading import WeightRenaming, rename_source_key

from ._checkpoint import FLOATS, Layer, open_layers
from ._compressed_tensors import CompressedTensors
from ._converting import keep_dense
from ._matrices import DENSE, Matrix, Recipe, Values
from ._native import Error
from ._schemes import Awq, Float8, Gptq, Mxfp4, OwnBuffers, Scheme, Settings, choice, is_packed
from ._sites import ExpertsSite, Projection, Site, find_sites, naming, replace
from ._stored import FORMS

_SCHEMES: dict[str, Callable[[Settings], Scheme]] = {
    "gptq": Gptq,
    "awq": Awq,
    "compressed-tensors": CompressedTensors,
    "fp8": Float8,
    "mxfp4": Mxfp4,
}

# They repeat a shape, or quantise activations, which stay in 16 bits here.
_UNUSED = re.compile(
    r"shape|weight_shape|(input|output)_(global_scale|scale|zero_point)|activation_scale|[kv]_scale"
)

_ROOM = "tilesmith_room"
_BITS = {"int4": 4.5, "mxfp4": 4.5, "nvfp4": 4.5, "2:4": 9, "unstructured": 16}  # of a weight; else 9


def scheme_for(settings: Settings | None) -> Scheme:
    if settings is None:
        return OwnBuffers()
    if not isinstance(settings, dict):
        raise Error(f"config.json: quantization_config is {settings!r}, and not an object")
    return _SCHEMES[choice(settings, "quant_method", _SCHEMES)](settings)


def _renaming(model: Module) -> Callable[[str], str]:
    """From a checkpoint's keys to the model's."""
    renamings = [each for each in get_model_conversion_mapping(model) if isinstance(each, WeightRenaming)]
    modules, prefix = dict(model.named_modules(remove_duplicate=False)), model.base_model_prefix

    def rename(key: str) -> str:
        if key.rpartition(".")[0] in modules:
            return key
        key = rename_source_key(key, renamings, [])[0]
        if (first := key.partition(".")[0]) in modules:
            return key
        return f"{prefix}.{key}" if f"{prefix}.{first}" in modules else key.removeprefix(f"{prefix}.")

    return rename


class _Files:
    """A checkpoint, as a `Source`. With a recipe, its dense layers are taken too."""

    def __init__(
        self, layers: dict[str, Layer], scheme: Scheme, recipe: Recipe | None, dtype: torch.dtype
    ) -> None:
        self.layers, self.scheme, self.recipe, self.dtype = layers, scheme, recipe, dtype
        self.device = torch.device("cpu")

    def has(self, name: str) -> bool:
        return name in self.layers

    def takes(self, name: str) -> bool:
        return name in self.layers and (self.recipe is not None or self.scheme.takes(self.layers[name]))

    def size(self, name: str) -> int:
        """About the bytes that a layer will take."""
        layer = self.layers.get(name) or Layer(name)
        if self.recipe and "weight" in layer:
            return int(math.prod(layer.entry("weight").shape) * _BITS.get(self.recipe.weights, 9) / 8)
        return layer.size()

    def read(self, projection: Projection) -> Matrix:
        name, shape, is_transposed, has_bias = projection
        layer = self.layers.get(name) or Layer(name)
        layer.device = self.device
        if not is_packed(layer) and (self.recipe or ("weight" in layer and not self.scheme.takes(layer))):
            weight = layer.read("weight", FLOATS, (*shape[:-2], *shape[:-3:-1]) if is_transposed else shape)
            matrix: Matrix = Values(weight.mT if is_transposed else weight, self.recipe or DENSE)
        else:
            matrix = self.scheme.read(layer, shape)
        if isinstance(matrix, Values):
            matrix = matrix._replace(weight=matrix.weight.to(self.dtype))
        bias = layer.read("bias", FLOATS, shape[:-1]) if has_bias or "bias" in layer else None
        if unknown := sorted(part for part in layer.unread if not _UNUSED.fullmatch(part)):
            raise layer.fault(unknown[0], "has no meaning in this format")
        # AutoGPTQ gave every layer a bias, of zeros if it had none.
        if bias is None or not (has_bias or bool(bias.any())):
            return matrix
        return matrix._replace(bias=Parameter(bias.to(self.dtype), requires_grad=False))


def _ignore(model: Module, kind: str, pattern: str) -> None:
    """The class shares its own set."""
    attribute = f"_keys_to_ignore_on_load_{kind}"
    setattr(model, attribute, {*(getattr(model, attribute) or ()), pattern})


def _vacate(site: Site, size: int) -> None:
    """A buffer of the final size tells a device map how much room it needs, and us where it goes."""
    for holder in site.holders:
        for key, parameter in list(holder.named_parameters(recurse=False)):
            delattr(holder, key)
            setattr(holder, key, parameter.detach())  # on meta, for the model's initialisation to write
    site.holders[0].register_buffer(_ROOM, torch.empty(size, dtype=torch.uint8, device="meta"))


class Loader:
    """It is made from a model on the meta device, and finishes once transformers has loaded the rest."""

    def __init__(
        self,
        model: Module,
        paths: list[str] | None,
        scheme: Scheme,
        recipe: Recipe | None,
        skipped: set[Module],
        fuse: bool,
    ) -> None:
        self.skipped, self.closing = skipped, ExitStack()
        self.files = _Files(
            open_layers(paths, _renaming(model), self.closing), scheme, recipe, model.config.dtype
        )
        self.sites = find_sites(model, self._takes, fuse)
        taken = {name for site in self.sites for name in site.layers_in(self.files)}
        self.expanded = self._without_kernels(model, taken)
        for site in self.sites:
            _vacate(site, sum(map(self.files.size, site.layers_in(self.files))))
        keep_dense(model, skipped)  # before a device map wraps the layers' methods
        self.shapes = {key: tensor.shape for key, tensor in model.state_dict().items()}
        for part in model.modules():
            if ties := getattr(part, "all_tied_weights_keys", None):
                kept = dict(part.named_parameters(remove_duplicate=False))
                part.all_tied_weights_keys = {a: b for a, b in ties.items() if a in kept and b in kept}
        prefix = f"{model.base_model_prefix}."
        names = [*(site.name for site in self.sites), *self.expanded]
        if names:
            choices = "|".join(re.escape(name.removeprefix(prefix)) for name in names)
            own = rf"^(?:{re.escape(prefix)})?(?:{choices})\."
            _ignore(model, "missing", own)
            _ignore(model, "unexpected", own)
        _ignore(model, "unexpected", rf"\.(?:{_UNUSED.pattern})$")

    def _takes(self, site: Site) -> bool:
        recipe, names = self.files.recipe, site.layers_in(self.files)
        if recipe and not self.skipped.isdisjoint(site.holders):
            return False
        if not isinstance(site, ExpertsSite):
            return all(map(self.files.takes, names))
        return any(map(self.files.takes, names)) and not (recipe and recipe.weights == "unstructured")

    def _without_kernels(self, model: Module, taken: set[str]) -> list[str]:
        """Quantised routers and embeddings, which are expanded. Other such layers are refused."""
        modules, expanded = dict(model.named_modules()), []
        unused = "|".join(model._keys_to_ignore_on_load_unexpected or ())
        for name, layer in self.files.layers.items():
            if name in taken or not is_packed(layer) or (unused and re.search(unused, f"{name}.")):
                continue
            module = modules.get(name)
            if (
                module is not None
                and "weight" not in layer
                and layer.entries.keys() <= module.state_dict().keys()
            ):
                continue  # its own parameters, which happen to have such names
            weight = getattr(module, "weight", None)
            if isinstance(weight, Tensor) and weight.ndim == 2 and not isinstance(module, torch.nn.Linear):
                expanded.append(name)
            elif (owner := _owner(name, modules)) is not None:
                raise Error(
                    f"{name} is quantised, but no kernel serves this part of a {type(owner).__name__}"
                )
        return expanded

    def finish(self, model: Module) -> None:
        with self.closing, torch.no_grad():
            for key, tensor in model.state_dict().items():
                if tensor.shape != self.shapes.get(key, tensor.shape):
                    raise Error(
                        f"{key} has the shape {tuple(tensor.shape)} in the checkpoint, "
                        f"but config.json makes it {tuple(self.shapes[key])}"
                    )
            for name in self.expanded:
                self._expand(name, model.get_submodule(name))
            for site in self.sites:
                self.files.device = site.holders[0]._buffers.pop(_ROOM).device
                with naming(site.name):
                    made = site.build(self.files)
                if hook := getattr(site.module, "_hf_hook", None):
                    from accelerate.hooks import add_hook_to_module  # which has spread the model over GPUs

                    add_hook_to_module(made, hook)
                replace(model, site, made)
        keep_dense(model, self.skipped)  # which lays out the weights that have come since

    def _expand(self, name: str, module: Module) -> None:
        weight = module.weight
        self.files.device = weight.device
        self.files.layers[name].unread -= {*module._parameters, *module._buffers}
        with naming(name):
            buffer = self.files.read(Projection(name, tuple(weight.shape))).pack()
            weight.copy_(FORMS[buffer.form].dense(buffer.data, tuple(weight.shape), weight.dtype))


def _owner(name: str, modules: dict[str, Module]) -> Module | None:
    """The nearest module around a layer. None if the model was built without that part, such as a head."""
    parts = name.split(".")
    known = max(count for count in range(len(parts) + 1) if ".".join(parts[:count]) in modules)
    owner = modules[".".join(parts[:known])]
    return None if known == 0 or isinstance(owner, torch.nn.ModuleList) else owner
