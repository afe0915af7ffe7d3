"""`opmath.from_pretrained` on GGUF files."""

import opmath
import pytest
import torch
from checkpoints import EXPERTS, GGUF_HALVES, TOKENS, assert_same_model, make_model, write_gguf
from support import bf16, f32

COUNTS = {"expert_count": 4, "expert_used_count": 2, "expert_feed_forward_length": 32}
MOE = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
GEMMA = {"query_pre_attn_scalar": 32, "sliding_window": 3, "num_hidden_layers": 6}
YARN = {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 64}

# A model's type and config, and the file's architecture and metadata.
MODELS = {
    "llama-with-biases": ("llama", {"attention_bias": True, "mlp_bias": True}, "llama", {}),
    "mixtral": ("mixtral", EXPERTS, "llama", COUNTS),
    "qwen2": ("qwen2", {}, "qwen2", {}),
    "qwen2-moe": (
        "qwen2_moe",
        MOE | {"shared_expert_intermediate_size": 64},
        "qwen2moe",
        COUNTS | {"expert_shared_feed_forward_length": 64},
    ),
    "qwen3-wide-heads": ("qwen3", {"head_dim": 64}, "qwen3", {}),
    "qwen3-yarn": (
        "qwen3",
        {"rope_parameters": YARN, "max_position_embeddings": 256},
        "qwen3",
        {
            "rope.scaling.type": "yarn",
            "rope.scaling.factor": 4.0,
            "rope.scaling.original_context_length": 64,
        },
    ),
    "qwen3-moe": ("qwen3_moe", MOE | {"norm_topk_prob": True}, "qwen3moe", COUNTS),
    "gemma2": (
        "gemma2",
        GEMMA,
        "gemma2",
        {
            "attention.sliding_window": 3,
            "attn_logit_softcapping": 50.0,
            "final_logit_softcapping": 30.0,
        },
    ),
    "gemma3": ("gemma3_text", GEMMA, "gemma3", {"attention.sliding_window": 3}),
}


@pytest.mark.parametrize("type_name", GGUF_HALVES)
def test_a_block_type_decodes_bit_for_bit(type_name, tmp_path):
    model = make_model(dtype=f32, hidden_size=256, intermediate_size=512, head_dim=128)
    want = write_gguf(tmp_path / "m.gguf", model, types=[type_name])
    got = opmath.from_pretrained(tmp_path, gguf_file="m.gguf")
    assert sum(t.nbytes for t in got.state_dict().values()) < (tmp_path / "m.gguf").stat().st_size
    assert_same_model(got, want)


@pytest.mark.parametrize("name", MODELS)
def test_an_architecture(name, tmp_path):
    model_type, fields, architecture, metadata = MODELS[name]
    model = make_model(model_type, f32, **fields)
    want = write_gguf(tmp_path / "m.gguf", model, architecture, ["Q8_0", "Q4_1", "Q5_0"], metadata)
    assert_same_model(opmath.from_pretrained(tmp_path, gguf_file="m.gguf"), want)


def test_llama_3s_rotary_frequencies(tmp_path):
    rope = {"rope_type": "llama3", "low_freq_factor": 1.0, "high_freq_factor": 4.0}
    model = make_model(dtype=f32, rope_parameters=YARN | rope)
    divisors = make_model(dtype=f32).model.rotary_emb.inv_freq / model.model.rotary_emb.inv_freq
    extra = {"rope_freqs.weight": (divisors, None)}
    want = write_gguf(tmp_path / "m.gguf", model, edit=lambda tensors: tensors.update(extra))
    assert_same_model(opmath.from_pretrained(tmp_path, gguf_file="m.gguf"), want)


def test_a_tied_embedding_is_stored_once(tmp_path):
    want = write_gguf(tmp_path / "m.gguf", make_model(dtype=f32, tie_word_embeddings=True))
    got = opmath.from_pretrained(tmp_path, gguf_file="m.gguf")
    assert got.lm_head.weight is got.model.embed_tokens.weight
    options = {"max_new_tokens": 4, "min_new_tokens": 4, "eos_token_id": 2}
    assert got.generate(TOKENS, **options).tolist() == want.generate(TOKENS, **options).tolist()
    assert_same_model(got, want)


def test_an_embedding_decodes_only_its_rows(tmp_path):
    want = write_gguf(tmp_path / "m.gguf", make_model(dtype=f32))
    embedding = opmath.from_pretrained(tmp_path, "m.gguf", dtype=bf16).get_input_embeddings()
    shapes = []
    embedding.weight.register_forward_hook(lambda _, __, rows: shapes.append(rows.shape))
    assert torch.equal(embedding(TOKENS), want.get_input_embeddings()(TOKENS).bfloat16())
    assert shapes == [(5, 64)]


@pytest.mark.parametrize("shard", [1, 3])
def test_shards(shard, tmp_path):
    want = write_gguf(tmp_path / "m.gguf", make_model(dtype=f32), split_max_tensors=4)
    assert_same_model(opmath.from_pretrained(tmp_path, f"m-0000{shard}-of-00003.gguf"), want)
