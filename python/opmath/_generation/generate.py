"""Runs a model's own `generate`, with compiled programs in the place of its `forward`."""

import inspect
from typing import Any

import torch
import transformers
from torch import Tensor
from transformers.modeling_outputs import CausalLMOutputWithPast

from opmath._backend.options import Options
from opmath._generation import kv_cache
from opmath._generation.decoder import Decoder, Snapshot
from opmath._generation.plan import Variant
from opmath._generation.replay import Binding
from opmath._generation.weights import copy_shallowly

# A long prompt is read in chunks, which bounds the memory of its activations.
_CHUNK_TOKENS = 512
_IN_PLACE_CACHES = ("static", "sliding_window", "hybrid", "hybrid_chunked")


class CompiledGenerate:
    """The model's `generate`. Calls may overlap."""

    def __init__(self, model: Any, max_length: int, options: Options) -> None:
        self._model, self._max_length, self._options = model, max_length, options
        self._decoder: Decoder | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._model, self._max_length, self._options)

    def get_decoder(self) -> Decoder:
        snapshot, decoder = Snapshot(self._model), self._decoder
        if decoder is None or not decoder.snapshot.matches(snapshot):
            # The old packed weights are freed first.
            decoder = self._decoder = None
            decoder = self._decoder = Decoder(
                self._model, snapshot, self._max_length, self._options
            )
        return decoder

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Our cache is updated in place already, and these would have transformers compile too.
        config = kwargs.get("generation_config") or self._model.generation_config
        if kwargs.get("cache_implementation", config.cache_implementation) in _IN_PLACE_CACHES:
            kwargs["cache_implementation"] = None
        stand_in = copy_shallowly(self._model)
        vars(stand_in).update(forward=Forward(self.get_decoder()), _compiled_call_impl=None)
        # `generate` asks for the device twice for each token, which searches for a parameter.
        first = next(self._model.parameters(), None)
        stand_in._parameters = {"_first": first, **stand_in._parameters}
        return type(stand_in).generate(stand_in, *args, **kwargs)


class Forward:
    """For one call of `generate`."""

    def __init__(self, decoder: Decoder) -> None:
        self.__signature__ = inspect.signature(decoder.model.forward)
        self._decoder = decoder
        self._cache: Any = None
        self._layers: list[kv_cache.ReservedLayer] = []
        # The binding for single tokens, and what it is valid for.
        self._binding: Binding | None = None
        self._bound_to: list[Any] = []

    def __call__(
        self,
        input_ids: Tensor | None = None,
        *,
        attention_mask: Tensor | None = None,
        position_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        cache: Any = None,
        logits_to_keep: int = 0,
        use_cache: bool | None = None,
        return_dict: bool = True,
        **others: Any,
    ) -> Any:
        for name, value in others.items():
            if value is not None and value is not False:
                raise ValueError(f"compile_generation does not support the argument {name}")
        tokens = input_ids if inputs_embeds is None else inputs_embeds
        assert tokens is not None
        kept = transformers.DynamicCache() if cache is None else cache
        if kept is not self._cache or kept.layers != self._layers:
            self._cache, self._layers = kept, kv_cache.adopt(kept, self._decoder.layer_count)

        batch, length = tokens.shape[:2]
        past = self._layers[0].get_seq_length()
        if past + length > self._decoder.max_length:
            what = "the prompt has" if past == 0 else "the text has reached"
            raise ValueError(
                f"{what} {past + length} tokens, but the model was compiled for "
                f"{self._decoder.max_length}: pass a greater max_length to compile_generation"
            )
        if batch * length == 0:
            raise ValueError("the prompt is empty")
        if position_ids is None:
            position_ids = torch.arange(past, past + length, device=tokens.device)
        if attention_mask is None:
            attention_mask = torch.ones(batch, past + length, dtype=torch.bool)
        if attention_mask.shape != (batch, past + length):
            raise ValueError(
                f"the attention mask must be {[batch, past + length]}, for {past} tokens in the "
                f"cache and {length} new ones, but is {list(attention_mask.shape)}"
            )
        logits = self._read(
            tokens, attention_mask, position_ids.expand(batch, length), logits_to_keep
        )
        is_kept = cache is not None or use_cache
        return CausalLMOutputWithPast(logits=logits, cache=kept if is_kept else None)

    def _read(self, tokens: Tensor, mask: Tensor, positions: Tensor, wanted: int) -> Tensor:
        """The logits of the last `wanted` tokens, or of all if that is 0."""
        length = tokens.shape[1]
        if length == 1:
            return self._run(tokens, mask, positions, keeps_all=False)
        past, wanted = mask.shape[1] - length, min(wanted or length, length)
        # What a model writes to its buffers may depend on the whole prompt.
        chunk = length if self._decoder.writes_weights else _CHUNK_TOKENS
        split = length - wanted if wanted > 1 and chunk < length else 0
        starts = [*range(0, split, chunk), *range(split, length, chunk)]
        parts = []
        for start, end in zip(starts, [*starts[1:], length], strict=True):
            keeps_all = wanted > 1 and start >= split
            part = tokens[:, start:end], mask[:, : past + end], positions[:, start:end]
            parts.append(self._run(*part, keeps_all))
        return torch.cat(parts, 1)[:, -wanted:]

    def _run(self, tokens: Tensor, mask: Tensor, positions: Tensor, keeps_all: bool) -> Tensor:
        (batch, length), total = tokens.shape[:2], mask.shape[1]
        variant = Variant(batch > 1, length > 1, keeps_all and length > 1, tokens.ndim == 3)
        if length > 1:
            binding = self._decoder.bind(variant, self._layers, (batch, length, total))
            return binding.call(total, tokens, mask, positions)

        def describe() -> list[Any]:
            return [variant, batch, *(id(layer.memory) for layer in self._layers)]

        if self._binding is None or self._bound_to != describe():
            largest = batch, 1, self._decoder.max_length
            self._binding = self._decoder.bind(variant, self._layers, largest)
            self._binding.keep_bound()
            # Holding the memory keeps its `id` from being reused.
            self._memory = [layer.memory for layer in self._layers]
            self._bound_to = describe()
        return self._binding.call(total, tokens, mask, positions)
