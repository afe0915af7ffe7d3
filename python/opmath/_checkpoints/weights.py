"""Fills a model that was built on the meta device from a checkpoint."""

import re
from typing import Any

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from opmath._checkpoints.checkpoint import Checkpoint, Slot
from opmath._checkpoints.experts import is_experts, load_experts
from opmath._checkpoints.layers import QuantizedLinear, QuantizedWeight, quantize_layer


def _read_quantized(checkpoint: Checkpoint, path: str, layer: nn.Module) -> QuantizedWeight | None:
    parameter = layer._parameters.get("weight")
    if parameter is None or parameter.ndim != 2:
        return None
    shape = tuple((parameter.mT if isinstance(layer, Conv1D) else parameter).shape)
    layer_type = "Embedding" if isinstance(layer, nn.Embedding) else "Linear"
    encoded = checkpoint.read_quantized(
        Slot(checkpoint.locate(f"{path}.weight"), shape, layer_type)
    )
    return None if encoded is None else QuantizedWeight(encoded, shape, parameter.dtype)


def _install(checkpoint: Checkpoint, model: Any, path: str, weight: QuantizedWeight) -> None:
    layer = model.get_submodule(path)
    stored = checkpoint.locate(f"{path}.weight")
    if isinstance(layer, nn.Embedding) and not weight.by_row:
        raise checkpoint.tensors.error(stored, "is an embedding, but its rows are not stored apart")
    layer = quantize_layer(layer, weight)
    model.set_submodule(path, layer)

    # GPTQ's writers give every layer a bias, which is zero where the model has none.
    bias = checkpoint.locate(f"{path}.bias")
    if isinstance(layer, QuantizedLinear) and layer.bias is None and bias in checkpoint.tensors:
        values = checkpoint.read_float(bias, (layer.out_features,))
        if values.any():
            layer.bias = nn.Parameter(values.to(weight.dtype), requires_grad=False)


def _load_quantized_layers(checkpoint: Checkpoint, model: Any, ties: dict[str, str]) -> None:
    weights: dict[str, QuantizedWeight] = {}
    for path, module in list(model.named_modules()):
        if is_experts(module):
            load_experts(checkpoint, path, module)
        elif weight := _read_quantized(checkpoint, path, module):
            weights[f"{path}.weight"] = weight
    for target, source in ties.items():
        if source in weights and checkpoint.locate(target) not in checkpoint.tensors:
            weights.setdefault(target, weights[source])
    for name, weight in weights.items():
        _install(checkpoint, model, name.removesuffix(".weight"), weight)


def _load_other_tensors(checkpoint: Checkpoint, model: Any, ties: dict[str, str]) -> None:
    def read(name: str, like: Tensor) -> Tensor:
        stored, shape = checkpoint.locate(name), tuple(like.shape)
        if not like.is_floating_point():
            return checkpoint.tensors.read(stored, shape).to(like.dtype)
        dtype = next((t for p, t in wider.items() if re.search(p.replace("*", ".*"), name)), None)
        return checkpoint.read_float(stored, shape).to(dtype or like.dtype)

    wider = model._get_dtype_plan(model.config.dtype)
    empty = {name: t for name, t in model.state_dict(keep_vars=True).items() if t.is_meta}
    # Of a tied pair, the checkpoint may store either one, or both.
    partners = {source: target for target, source in ties.items()} | ties
    present = {name for name in empty if checkpoint.locate(name) in checkpoint.tensors}
    borrowed = {name for name in empty if name not in present and partners.get(name) in present}

    loaded: dict[str, Tensor] = {}
    for name, like in empty.items():
        if name not in borrowed:
            values = read(name, like)
            loaded[name] = nn.Parameter(values, False) if isinstance(like, nn.Parameter) else values
    for name in borrowed:
        loaded[name] = loaded[partners[name]]
    for target, source in ties.items():
        if {target, source} <= present and torch.equal(loaded[target], loaded[source]):
            loaded[target] = loaded[source]
    for name, tensor in loaded.items():
        path, _, attribute = name.rpartition(".")
        setattr(model.get_submodule(path), attribute, tensor)


def load_weights(checkpoint: Checkpoint, model: Any) -> None:
    # No checkpoint stores buffers such as the rotary frequencies, so the model computes them.
    # Its parameters are still on the meta device, where initializing them costs nothing.
    for name, buffer in list(model.named_non_persistent_buffers()):
        path, _, attribute = name.rpartition(".")
        setattr(model.get_submodule(path), attribute, torch.empty_like(buffer, device="cpu"))
    model.initialize_weights()

    checkpoint.bind(model)
    ties = dict(model.all_tied_weights_keys)
    _load_quantized_layers(checkpoint, model, ties)
    _load_other_tensors(checkpoint, model, ties)
    checkpoint.check_unread(model)
