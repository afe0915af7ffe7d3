"""Makes a `transformers` config from a GGUF file's metadata.

transformers has a mapping of its own, but it drops the size of a head, the scaling of the rotary
embedding and some counts of experts, and the model is then wrong without an error.
"""

from collections.abc import Callable
from typing import Any

import transformers

from opmath._checkpoints.files import naming
from opmath._checkpoints.gguf_files import GGUFFiles

Fields = dict[str, Any]


class _Metadata:
    """The keys under the architecture's name."""

    def __init__(self, files: GGUFFiles, architecture: str) -> None:
        self.files, self._prefix = files, f"{architecture}."

    def __getitem__(self, key: str) -> Any:
        return self.files.require(self._prefix + key)

    def get(self, key: str, default: Any = None) -> Any:
        return self.files.get(self._prefix + key, default)


def _describe_rope(metadata: _Metadata) -> Fields:
    rope = {"rope_type": "default", "rope_theta": metadata.get("rope.freq_base", 10000.0)}
    scaling = metadata.get("rope.scaling.type", "none")
    if scaling == "none":
        return rope
    if scaling not in ("linear", "yarn"):
        raise ValueError(f"{metadata.files.path}: opmath does not read rope scaling {scaling!r}")
    rope |= {"rope_type": scaling, "factor": metadata["rope.scaling.factor"]}
    if scaling == "yarn":
        rope["original_max_position_embeddings"] = metadata["rope.scaling.original_context_length"]
        for key in ("beta_fast", "beta_slow"):
            rope[key] = metadata.get(f"rope.scaling.yarn_{key}")
        rope["attention_factor"] = metadata.get("rope.scaling.yarn_attn_factor")
    return rope


def _describe_decoder(metadata: _Metadata) -> Fields:
    files = metadata.files
    width, heads = metadata["embedding_length"], metadata["attention.head_count"]
    if not isinstance(heads, int) or heads < 1:
        raise ValueError(f"{files.path}: the count of heads is {heads!r}")
    ends = [files.get(f"tokenizer.ggml.{kind}_token_id") for kind in ("eos", "eot", "eom")]
    ends = list(dict.fromkeys(token for token in ends if token is not None))
    vocabulary = metadata.get("vocab_size") or files.count("tokenizer.ggml.tokens")
    return {
        "vocab_size": vocabulary or len(files.tensors.peek("token_embd.weight")),
        "hidden_size": width,
        "intermediate_size": metadata["feed_forward_length"],
        "num_hidden_layers": metadata["block_count"],
        "num_attention_heads": heads,
        "num_key_value_heads": metadata.get("attention.head_count_kv", heads),
        "head_dim": metadata.get("attention.key_length", width // heads),
        "max_position_embeddings": metadata["context_length"],
        "rms_norm_eps": metadata["attention.layer_norm_rms_epsilon"],
        "rope_parameters": _describe_rope(metadata),
        "tie_word_embeddings": "output.weight" not in files.tensors,
        "bos_token_id": files.get("tokenizer.ggml.bos_token_id"),
        "eos_token_id": ends[0] if len(ends) == 1 else ends or None,
        "pad_token_id": files.get("tokenizer.ggml.padding_token_id"),
    }


def _describe_experts(metadata: _Metadata) -> Fields:
    return {
        "num_experts": metadata["expert_count"],
        "num_experts_per_tok": metadata["expert_used_count"],
        "moe_intermediate_size": metadata["expert_feed_forward_length"],
    }


def _llama(metadata: _Metadata) -> Fields:
    """Mistral and Mixtral are stored under this name too."""
    fields: Fields = {"model_type": "llama"}
    if metadata.get("attention.key_length") is None and metadata.get("rope.dimension_count"):
        fields["head_dim"] = metadata["rope.dimension_count"]
    if metadata.get("expert_count"):
        return fields | {
            "model_type": "mixtral",
            "num_local_experts": metadata["expert_count"],
            "num_experts_per_tok": metadata["expert_used_count"],
        }
    return fields | {
        "attention_bias": "blk.0.attn_q.bias" in metadata.files.tensors,
        "mlp_bias": "blk.0.ffn_up.bias" in metadata.files.tensors,
    }


def _qwen2_moe(metadata: _Metadata) -> Fields:
    return _describe_experts(metadata) | {
        "model_type": "qwen2_moe",
        "shared_expert_intermediate_size": metadata["expert_shared_feed_forward_length"],
    }


def _qwen3_moe(metadata: _Metadata) -> Fields:
    return _describe_experts(metadata) | {"model_type": "qwen3_moe", "norm_topk_prob": True}


def _describe_gemma(metadata: _Metadata, layers_of_27b: int) -> Fields:
    # The file does not give the queries' scale. As llama.cpp does, tell the one exception by depth.
    scalar = metadata["attention.key_length"]
    if metadata["block_count"] == layers_of_27b:
        scalar = metadata["embedding_length"] // metadata["attention.head_count"]
    return {
        "query_pre_attn_scalar": scalar,
        "sliding_window": metadata["attention.sliding_window"],
        "attn_logit_softcapping": metadata.get("attn_logit_softcapping"),
        "final_logit_softcapping": metadata.get("final_logit_softcapping"),
    }


def _gemma3(metadata: _Metadata) -> Fields:
    local = {"rope_type": "default", "rope_theta": metadata.get("rope.freq_base_swa", 10000.0)}
    return _describe_gemma(metadata, 62) | {
        "model_type": "gemma3_text",
        "rope_parameters": {"full_attention": _describe_rope(metadata), "sliding_attention": local},
    }


_ARCHITECTURES: dict[str, Callable[[_Metadata], Fields]] = {
    "gemma2": lambda metadata: _describe_gemma(metadata, 46) | {"model_type": "gemma2"},
    "gemma3": _gemma3,
    "llama": _llama,
    "qwen2": lambda metadata: {"model_type": "qwen2"},
    "qwen2moe": _qwen2_moe,
    "qwen3": lambda metadata: {"model_type": "qwen3"},
    "qwen3moe": _qwen3_moe,
}


def make_config(files: GGUFFiles) -> Any:
    architecture = files.require("general.architecture")
    if architecture not in _ARCHITECTURES:
        raise ValueError(
            f"{files.path}: the architecture is {architecture!r}, "
            f"but opmath reads only {', '.join(_ARCHITECTURES)}"
        )
    metadata = _Metadata(files, architecture)
    fields = _describe_decoder(metadata) | _ARCHITECTURES[architecture](metadata)
    with naming(files.path):
        return transformers.AutoConfig.for_model(**fields)
