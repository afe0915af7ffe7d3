"""A GGUF checkpoint. Undoes what llama.cpp's converter does to names, rows and norms."""

import functools
import re
from typing import Any

import gguf
import torch
from torch import Tensor

from opmath._checkpoints import gguf_blocks
from opmath._checkpoints.checkpoint import Checkpoint, Encoded, Slot
from opmath._checkpoints.files import Files
from opmath._checkpoints.gguf_config import make_config
from opmath._checkpoints.gguf_files import GGUFFiles

_NAMES = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "lm_head": "output",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "self_attn.q_norm": "attn_q_norm",
    "self_attn.k_norm": "attn_k_norm",
    "mlp.gate": "ffn_gate_inp",
    "mlp.shared_expert_gate": "ffn_gate_inp_shexp",
    **{
        f"mlp.{owner}{part}_proj": f"ffn_{part}{suffix}"
        for owner, suffix in (("", ""), ("experts.", "_exps"), ("shared_expert.", "_shexp"))
        for part in ("gate", "up", "down")
    },
}
_GEMMA_NAMES = _NAMES | {
    "post_attention_layernorm": "post_attention_norm",
    "pre_feedforward_layernorm": "ffn_norm",
    "post_feedforward_layernorm": "post_ffw_norm",
}


def _restore_rows(rows: Tensor, head_size: int) -> Tensor:
    """llama.cpp rotates neighbours in a head, while transformers rotates its two halves."""
    return torch.unflatten(rows, 0, (-1, head_size // 2, 2)).transpose(1, 2).flatten(0, 2)


def _decode_heads(blocks: Tensor, *, block_type: str, size: int) -> Tensor:
    return gguf_blocks.decode(_restore_rows(blocks, size), block_type=block_type)


class GGUFCheckpoint(Checkpoint):
    def __init__(self, files: Files, filename: str) -> None:
        stored = GGUFFiles(files, filename)
        self.config, self.tensors = make_config(stored), stored.tensors
        self._block_types = stored.block_types
        self._is_llama = stored.get("general.architecture") == "llama"
        self._is_gemma = stored.get("general.architecture").startswith("gemma")

    def bind(self, model: Any) -> None:
        # Llama 3's scaling of the rotary embedding is stored as a divisor for each frequency.
        if self._is_llama and "rope_freqs.weight" in self.tensors:
            rotary = model.model.rotary_emb
            divisors = self.read_float("rope_freqs.weight", tuple(rotary.inv_freq.shape))
            rotary.inv_freq = rotary.inv_freq / divisors

    def locate(self, name: str) -> str:
        path = re.fullmatch(r"(?:model\.layers\.(\d+)\.)?(.*?)(\.weight|\.bias)?", name)
        assert path is not None
        layer = (_GEMMA_NAMES if self._is_gemma else _NAMES).get(path[2], path[2])
        return (f"blk.{path[1]}." if path[1] else "") + layer + (path[3] or ".weight")

    def read_quantized(self, slot: Slot) -> Encoded | None:
        block_type = self._block_types.get(slot.name)
        if block_type is None:
            return None
        blocks = self.tensors.read(slot.name)
        block_values = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[block_type]][0]
        shape = (*blocks.shape[:-2], blocks.shape[-2] * block_values)
        if shape != slot.shape:
            raise self.tensors.shape_error(slot.name, shape, slot.shape)
        decode = functools.partial(gguf_blocks.decode, block_type=block_type)
        if not self._is_rotated(slot.name):
            return Encoded(decode, {"blocks": blocks}, by_row=True)
        # Reordering the blocks now would copy them out of the file.
        decode = functools.partial(_decode_heads, block_type=block_type, size=self.config.head_dim)
        return Encoded(decode, {"blocks": blocks})

    def read_float(self, name: str, shape: tuple[int, ...]) -> Tensor:
        if name.endswith("ffn_gate_inp_shexp.weight") and self.tensors.peek(name).ndim == 1:
            return super().read_float(name, shape[1:])[None]  # GGUF drops leading axes of size 1.
        tensor = super().read_float(name, shape)
        if self._is_rotated(name):
            tensor = _restore_rows(tensor, self.config.head_dim)
        # Gemma's norms multiply by `1 + weight`, and the file holds that sum.
        return tensor - 1 if self._is_gemma and name.endswith("norm.weight") else tensor

    def check_unread(self, model: Any) -> None:
        # A file holds one model, so a tensor that is left over is a feature that would be lost.
        if unread := self.tensors.list_unread():
            raise self.tensors.error(unread[0], "has no place in the model that the file describes")

    def _is_rotated(self, name: str) -> bool:
        return self._is_llama and re.search(r"\.attn_[qk]\.", name) is not None
