"""Modules that hold a weight as it is stored, and decode it where it is used."""

import functools
from collections.abc import Callable
from typing import Any, Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from opmath._checkpoints.checkpoint import Encoded

_INTEGERS = {1: torch.uint8, 2: torch.int16, 4: torch.int32}


class QuantizedWeight(nn.Module):
    """Stands in for a parameter. Models read a weight's `shape`, `dtype` and `device`."""

    def __init__(self, encoded: Encoded, shape: tuple[int, ...], dtype: torch.dtype) -> None:
        super().__init__()
        self.shape, self.dtype = torch.Size(shape), dtype
        self.decoder, self.by_row = encoded.decode, encoded.by_row
        self.tensor_names, self.table_names = tuple(encoded.tensors), tuple(encoded.tables)
        for name, tensor in (encoded.tensors | encoded.tables).items():
            self.register_buffer(name, tensor)

    @property
    def device(self) -> torch.device:
        tensor: Tensor = getattr(self, self.tensor_names[0])
        return tensor.device

    def forward(self, picks: Tensor | int | None = None) -> Tensor:
        """Decodes the weight, or only those rows or experts that `picks` selects."""
        stored = {name: getattr(self, name) for name in self.tensor_names}
        if picks is not None:
            stored = {name: tensor[picks] for name, tensor in stored.items()}
        tables = {name: getattr(self, name) for name in self.table_names}
        return self.decoder(**stored, **tables).to(self.dtype)

    def extra_repr(self) -> str:
        stored = sum(tensor.nbytes for tensor in self.buffers())
        return f"{list(self.shape)}, {8 * stored / self.shape.numel():.2f} bits for each value"

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        # `model.to(dtype)` casts every float buffer, which would round scales and widen fp8 codes.
        # Integers are only moved, so pass each buffer as integers.
        for name, tensor in list(self.named_buffers()):
            bits = tensor.view(_INTEGERS[tensor.itemsize])
            if (moved := fn(bits)) is not bits:
                setattr(self, name, moved.view(tensor.dtype))
        self.dtype = fn(torch.empty(0, dtype=self.dtype, device=self.device)).dtype
        return self


class QuantizedLinear(nn.Module):
    bias: nn.Parameter | None

    def __init__(self, weight: QuantizedWeight, bias: nn.Parameter | None) -> None:
        super().__init__()
        self.out_features, self.in_features = weight.shape
        self.weight = weight
        self.register_parameter("bias", bias)

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight(), self.bias)


class QuantizedEmbedding(nn.Embedding):
    def forward(self, input: Tensor) -> Tensor:
        weight: Any = self.weight
        rows: Tensor = weight(input.flatten())
        return rows.view(*input.shape, self.embedding_dim)


class _DecodedOnAccess(nn.Module):
    """For a layer that computes with `self.weight` in a way of its own, as a router does."""

    quantized_weight: QuantizedWeight

    @property
    def weight(self) -> Tensor:
        weight: Tensor = self.quantized_weight()
        return weight


@functools.cache
def combine(*bases: Any) -> Any:
    """A class that changes one method of a model's own layer, and keeps the others."""
    own = next(base for base in bases if not base.__module__.startswith("opmath."))
    return type(f"Quantized{own.__name__}", bases, {})


def quantize_layer(layer: nn.Module, weight: QuantizedWeight) -> nn.Module:
    """Returns `layer` or its replacement, which computes with `weight`."""
    own: type = type(layer)
    if own in (nn.Linear, Conv1D):
        return QuantizedLinear(weight, layer._parameters["bias"])
    del layer.weight
    if isinstance(layer, nn.Embedding):
        # A subclass comes first, since Gemma's scales the rows that its base class returns.
        plain = own is nn.Embedding
        layer.__class__ = QuantizedEmbedding if plain else combine(own, QuantizedEmbedding)
        layer.add_module("weight", weight)
    else:
        layer.__class__ = combine(_DecodedOnAccess, own)
        layer.add_module("quantized_weight", weight)
    return layer
