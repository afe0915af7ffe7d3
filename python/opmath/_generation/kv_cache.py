"""A layer of the key-value cache that has room for later tokens, so programs write it in place."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import cache_utils


class _FilledPart:
    """The attribute `keys` or `values`, as a view of the layer's memory."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, layer: "ReservedLayer", _: type) -> Tensor | None:
        memory = layer.memory.get(self._name)
        return None if memory is None else memory[:, :, : layer.lengths[self._name]]

    def __set__(self, layer: "ReservedLayer", value: Tensor | None) -> None:
        if value is None or value.ndim != 4:
            layer.memory.pop(self._name, None)
            layer.lengths[self._name] = 0
            return
        memory = layer.memory.get(self._name)
        part = None if memory is None else memory[:, :, : value.shape[2]]
        if part is None or (part.shape, part.dtype) != (value.shape, value.dtype):
            layer.memory[self._name] = value.clone()
        elif not part.is_set_to(value):
            part.copy_(value)
        layer.lengths[self._name] = value.shape[2]


class ReservedLayer(cache_utils.DynamicLayer):  # type: ignore[misc]
    """Assigning to `keys` and `values` works, and with it beam search, cropping and eager calls."""

    keys, values = _FilledPart(), _FilledPart()

    def __init__(self, source: Any = None) -> None:
        self.memory: dict[str, Tensor] = {}
        self.lengths: dict[str, int] = {}
        super().__init__()
        if source is not None and source.get_seq_length():
            self.keys, self.values, self.is_initialized = source.keys, source.values, True

    def lazy_initialization(self, key_states: Tensor, value_states: Tensor) -> None:
        self.keys, self.values = key_states[:, :, :0], value_states[:, :, :0]
        self.is_initialized = True

    def get_seq_length(self) -> int:
        return self.lengths["keys"]

    def reserve(
        self, name: str, shape: Sequence[int], dtype: torch.dtype, device: torch.device
    ) -> Tensor:
        """The memory of the keys or the values, with `shape[2]` places for tokens."""
        old = self.memory.get(name)
        if old is not None and (*old.shape, old.dtype, old.device) == (*shape, dtype, device):
            return old
        # The system provides a page only once it is written. Programs may run under
        # `inference_mode` in one call and outside it in the next.
        with torch.inference_mode(False):
            memory = torch.empty(shape, dtype=dtype, device=device)
        if length := self.lengths[name]:
            filled, part = getattr(self, name), memory[:, :, :length]
            if filled.shape != part.shape:
                raise ValueError(
                    f"the cache holds {name} of {list(filled.shape)}, "
                    f"but this call needs {list(part.shape)}"
                )
            part.copy_(filled)
        self.memory[name], self.is_initialized = memory, True
        return memory


def adopt(cache: Any, count: int) -> list[ReservedLayer]:
    """Gives `cache` at least `count` layers, all of our kind, which keep what it holds."""
    if type(cache) is not cache_utils.DynamicCache or cache.offloading:
        raise ValueError(f"compile_generation takes only a plain DynamicCache, not {cache}")
    for layer in cache.layers:
        if layer.get_seq_length() and layer.get_seq_length() != layer.keys.shape[2]:
            raise ValueError("the cache has dropped tokens that left its sliding window")
    layers = [x if isinstance(x, ReservedLayer) else ReservedLayer(x) for x in cache.layers]
    cache.layers = layers + [ReservedLayer() for _ in range(count - len(layers))]
    return list(cache.layers)
