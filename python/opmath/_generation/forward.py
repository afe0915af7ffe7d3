"""What takes the place of a model's `forward` while it generates."""

import inspect
from typing import Any

import torch
import transformers
from torch import Tensor
from transformers.modeling_outputs import CausalLMOutputWithPast

from opmath._generation import kv_cache
from opmath._generation.decoder import Decoder
from opmath._generation.plan import Variant
from opmath._generation.replay import Binding

# A long prompt is read in chunks, which bounds the memory of its activations.
_CHUNK_TOKENS = 512


class Forward:
    """For one call of `generate`."""

    def __init__(self, decoder: Decoder) -> None:
        self.__signature__ = inspect.signature(decoder.model.forward)
        self._decoder = decoder
        self._cache: Any = None
        self._layers: list[kv_cache.ReservedLayer] = []
        self._bindings: dict[tuple[Variant, int], Binding] = {}
        """Those for single tokens, by variant and batch, which are kept from call to call."""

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
            self._bindings.clear()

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

        kept = self._bindings.get((variant, batch))
        if kept is None or kept.has_lost_cache():
            kept = self._decoder.bind(variant, self._layers, (batch, 1, self._decoder.max_length))
            kept.keep_bound()
            self._bindings[variant, batch] = kept
        return kept.call(total, tokens, mask, positions)
