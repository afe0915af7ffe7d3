"""`opmath.from_pretrained` on safetensors: each format's bits, and the model that results."""

import copy
import subprocess
import sys

import opmath
import pytest
import torch
import transformers
from checkpoints import (
    EXPERTS,
    TOKENS,
    assert_same_model,
    awq,
    bnb,
    compressed,
    draw_groups,
    edit_quantization,
    edit_tensors,
    fp8,
    gptq,
    is_projection,
    make_model,
    stream,
    write,
    write_gpt_oss,
)
from safetensors.torch import load_file
from support import assert_same_bits, bf16, f16, f32
from torch.utils._python_dispatch import TorchDispatchMode

GROUPS = {"strategy": "group", "group_size": 32}
FLOAT8 = {"type": "float", "num_bits": 8}
NVFP4 = {
    "type": "float",
    "num_bits": 4,
    "strategy": "tensor_group",
    "group_size": 16,
    "scale_dtype": torch.float8_e4m3fn,
}
FORMATS = {
    **{
        f"gptq-v{version}-{bits}": lambda bits=bits, version=version: gptq(bits, version=version)
        for bits in (2, 3, 4, 8)
        for version in (1, 2)
    },
    "gptq-act-order": lambda: gptq(act_order=True),
    "gptq-act-order-3": lambda: gptq(3, act_order=True),
    "gptq-one-group": lambda: gptq(group_size=-1),
    "gptq-partial-group": lambda: gptq(group_size=64),
    "awq": awq,
    **{
        f"packed-{bits}": lambda bits=bits: compressed(num_bits=bits, **GROUPS)
        for bits in (2, 3, 4, 5, 6, 8)
    },
    "packed-asymmetric": lambda: compressed(num_bits=4, symmetric=False, **GROUPS),
    "packed-asymmetric-3": lambda: compressed(num_bits=3, symmetric=False, **GROUPS),
    "packed-channel": lambda: compressed(num_bits=4, symmetric=False, strategy="channel"),
    "packed-tensor": lambda: compressed(num_bits=4, symmetric=False, strategy="tensor"),
    "int8": lambda: compressed("int-quantized", strategy="channel"),
    "int8-asymmetric": lambda: compressed("int-quantized", symmetric=False, **GROUPS),
    "float8-tensor": lambda: compressed("float-quantized", strategy="tensor", **FLOAT8),
    "float8-channel": lambda: compressed("float-quantized", strategy="channel", **FLOAT8),
    "float8-block": lambda: compressed(
        "float-quantized", strategy="block", block_structure=[16, 32], **FLOAT8
    ),
    "nvfp4": lambda: compressed("nvfp4-pack-quantized", **NVFP4),
    "fp8": fp8,
    "fp8-partial-blocks": lambda: fp8((64, 64)),
    "fp8-e8m0": lambda: fp8(e8m0=True),
    "fp8-tensor": lambda: fp8(None),
    "nf4": bnb,
    "nf4-nested": lambda: bnb(nested=True),
    "nf4-stored-as-bf16": lambda: bnb(storage=bf16),
    "fp4": lambda: bnb("fp4"),
    "fp4-nested": lambda: bnb("fp4", nested=True, block_size=32),
}


def count_bytes(tensors):
    return sum(tensor.nbytes for tensor in tensors)


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_decodes_bit_for_bit(name, tmp_path):
    dtype = f16 if name.startswith(("gptq", "awq", "fp4")) else bf16
    want = write(tmp_path, make_model(dtype=dtype), *FORMATS[name]())
    got = opmath.from_pretrained(tmp_path)
    stored = load_file(tmp_path / "model.safetensors")
    assert count_bytes(got.state_dict().values()) <= count_bytes(stored.values())
    assert_same_model(got, want)


@pytest.mark.parametrize("nested", [False, True])
def test_bitsandbytes_blocks_may_be_many_and_partial(nested, tmp_path):
    want = write(tmp_path, make_model(dtype=f32, intermediate_size=301), *bnb("nf4", nested, 128))
    assert_same_model(opmath.from_pretrained(tmp_path), want)


@pytest.mark.parametrize("bits", [2, 3, 4, 8])
def test_gptqmodel_wraps_a_zero_point_of_zero(bits, tmp_path):
    def quantize(weight):
        codes, zeros, scales, _, values = draw_groups(weight, bits, 32)
        qzeros = stream(zeros.T, bits) - stream(torch.ones_like(zeros.T), bits)
        qzeros = stream((zeros.T - 1) % 8, 3) if bits == 3 else qzeros
        return {".qweight": stream(codes, bits).T, ".qzeros": qzeros, ".scales": scales.T}, values

    settings = gptq(bits)[1] | {"meta": {"quantizer": ["gptqmodel:4.0.0"]}}
    want = write(tmp_path, make_model(), quantize, settings)
    assert_same_model(opmath.from_pretrained(tmp_path), want)


def test_gptq_layers_may_have_bits_of_their_own(tmp_path):
    (narrow, settings), (wide, _) = gptq(4), gptq(8, 16)
    settings["dynamic"] = {r"+:.*\.down_proj": {"bits": 8, "group_size": 16}}
    want = write(
        tmp_path, make_model(), lambda w: (wide if w.shape[1] == 96 else narrow)(w), settings
    )
    assert_same_model(opmath.from_pretrained(tmp_path), want)


def test_compressed_layers_follow_their_config_group(tmp_path):
    narrow, settings = compressed(num_bits=4, **GROUPS)
    wide, other = compressed("int-quantized", ["re:.*down_proj"], strategy="channel")
    settings["config_groups"]["group_1"] = other["config_groups"]["group_0"]
    want = write(
        tmp_path, make_model(), lambda w: (wide if w.shape[1] == 96 else narrow)(w), settings
    )
    assert_same_model(opmath.from_pretrained(tmp_path), want)


def test_compressed_groups_may_be_scattered(tmp_path):
    def quantize(weight):
        codes, zeros, scales, groups, values = draw_groups(weight, 4, 32, act_order=True)
        stored = {
            ".weight_packed": stream(codes, 4),
            ".weight_zero_point": stream(zeros.T, 4).T,
            ".weight_scale": scales,
            ".weight_g_idx": groups.int(),
            ".weight_shape": torch.tensor(weight.shape),
        }
        return stored, values

    settings = compressed(num_bits=4, symmetric=False, **GROUPS)[1]
    want = write(tmp_path, make_model(), quantize, settings)
    assert_same_model(opmath.from_pretrained(tmp_path), want)


@pytest.mark.parametrize("act_order", [False, True])
def test_g_idx_is_kept_only_where_it_scatters(act_order, tmp_path):
    write(tmp_path, make_model(), *gptq(act_order=act_order))
    names = opmath.from_pretrained(tmp_path).state_dict()
    assert any(name.endswith("g_idx") for name in names) == act_order


def test_float_experts_that_are_stored_together(tmp_path):
    model = make_model("gpt_oss", bf16, **EXPERTS)
    want = write(tmp_path, model, *awq(), lambda name: name.endswith("_proj.weight"))
    assert_same_model(opmath.from_pretrained(tmp_path), want)


def test_mxfp4_experts(tmp_path):
    want = write_gpt_oss(tmp_path)
    assert_same_model(opmath.from_pretrained(tmp_path), want)


@pytest.mark.parametrize(
    "name", ["gptq-act-order-3", "awq", "packed-asymmetric", "nvfp4", "fp8-e8m0", "nf4-nested"]
)
def test_experts_that_are_stored_one_by_one(name, tmp_path):
    def with_router(name):
        return is_projection(name) or name.endswith(".gate.weight")

    model = make_model("mixtral", num_local_experts=8)
    want = write(tmp_path, model, *FORMATS[name](), with_router)
    assert_same_model(opmath.from_pretrained(tmp_path), want)


def test_only_some_experts_may_be_scattered(tmp_path):
    formats = [gptq(act_order=index % 2 == 1)[0] for index in range(16)]
    model = make_model("qwen3_moe", moe_intermediate_size=64, **EXPERTS)
    want = write(tmp_path, model, lambda weight: formats.pop()(weight), gptq()[1])
    assert_same_model(opmath.from_pretrained(tmp_path), want)


@pytest.mark.parametrize("quantized", [".self_attn.", ".w1."])
def test_experts_may_stay_floats(quantized, tmp_path):
    model = make_model("mixtral", **EXPERTS)
    want = write(tmp_path, model, *awq(), lambda name: quantized in name)
    assert_same_model(opmath.from_pretrained(tmp_path), want)


def test_a_quantized_embedding_is_tied_and_keeps_its_scaling(tmp_path):
    model = make_model("gemma2", tie_word_embeddings=True)
    scheme = compressed(targets=["Embedding"], num_bits=4, **GROUPS)
    want = write(tmp_path, model, *scheme, lambda name: "embed_tokens" in name)
    got = opmath.from_pretrained(tmp_path)
    got.tie_weights()
    assert got.lm_head.weight is got.model.embed_tokens.weight
    assert_same_model(got, want)


def test_gpt2s_transposed_layers(tmp_path):
    quantize, settings = gptq()

    def transposed(weight):
        stored, values = quantize(weight.T)
        return stored, values.T

    def chosen(name):
        return ".c_" in name and name.endswith("weight")

    want = write(tmp_path, make_model("gpt2"), transposed, settings, chosen)
    got = opmath.from_pretrained(tmp_path)
    assert got.lm_head.weight is got.transformer.wte.weight
    assert_same_model(got, want)


def test_a_bias_that_the_model_lacks_counts_unless_it_is_zero(tmp_path):
    write(tmp_path, make_model(), *gptq())
    biases = {"up": torch.zeros(96, dtype=f16), "gate": torch.ones(96, dtype=f16)}
    named = {f"model.layers.0.mlp.{part}_proj.bias": bias for part, bias in biases.items()}
    edit_tensors(tmp_path, lambda tensors: tensors.update(named))
    mlp = opmath.from_pretrained(tmp_path).model.layers[0].mlp
    assert mlp.up_proj.bias is None
    assert_same_bits(mlp.gate_proj(torch.zeros(64, dtype=f16)), biases["gate"])


def test_float_shards_and_their_generation_config(tmp_path):
    want = make_model(tie_word_embeddings=True)
    want.generation_config.max_new_tokens = 3
    want.save_pretrained(tmp_path / "inner", max_shard_size="20KB")
    assert len(list(tmp_path.glob("inner/*.safetensors"))) > 2
    got = opmath.from_pretrained(tmp_path, subfolder="inner")
    assert got.generate(TOKENS).tolist() == want.generate(TOKENS).tolist()
    assert_same_model(got, want)


def test_a_hub_name_is_found_in_the_cache(tmp_path):
    repository, commit = tmp_path / "models--someone--tiny", "0123456789" * 4
    want = write(repository / "snapshots" / commit, make_model(), *awq())
    options = {"cache_dir": tmp_path, "revision": commit, "local_files_only": True}
    assert_same_model(opmath.from_pretrained("someone/tiny", **options), want)


def test_options(tmp_path):
    write(tmp_path, make_model(), *awq())
    model = opmath.from_pretrained(
        tmp_path, dtype="float32", attn_implementation="eager", use_cache=False, device_map="cpu"
    )
    assert type(model) is transformers.LlamaForCausalLM and not model.training
    result = model(TOKENS, output_attentions=True)
    assert (result.logits.dtype, result.past_key_values, len(result.attentions)) == (f32, None, 1)
    assert opmath.from_pretrained(tmp_path, device_map="meta").lm_head.weight.is_meta


def test_loading_makes_no_float_matrix(tmp_path):
    write(tmp_path, make_model("mixtral", **EXPERTS), *gptq())
    sizes = []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            result = op(*args, **kwargs or {})
            made = isinstance(result, torch.Tensor) and not op.is_view and not result.is_meta
            if made and result.is_floating_point() and op.overloadpacket != torch.ops.aten.set_:
                sizes.append(result.numel())
            return result

    with Watch():
        opmath.from_pretrained(tmp_path)
    assert 0 < max(sizes) < 32 * 64  # The smallest weight.


def test_casting_the_model_leaves_what_is_stored(tmp_path):
    write(tmp_path, make_model(dtype=f32), *fp8())
    model = opmath.from_pretrained(tmp_path)
    weight = model.model.layers[0].mlp.up_proj.weight
    before = copy.deepcopy(weight.state_dict())
    assert model.bfloat16()(TOKENS).logits.dtype == bf16
    assert_same_bits(weight.state_dict(), before)


def test_state_moves_only_between_quantized_models(tmp_path):
    write(tmp_path / "a", make_model(), *fp8())
    floats = write(tmp_path / "b", make_model(), *fp8())
    first, second = (opmath.from_pretrained(tmp_path / name) for name in "ab")
    stored = (tmp_path / "a/model.safetensors").read_bytes()
    first.load_state_dict(second.state_dict())
    assert (tmp_path / "a/model.safetensors").read_bytes() == stored
    assert_same_model(copy.deepcopy(first), floats)
    with pytest.raises(RuntimeError, match="Missing key"):
        floats.load_state_dict(first.state_dict())


def test_saving_is_refused(tmp_path):
    write(tmp_path, make_model(), *gptq())
    model = opmath.from_pretrained(tmp_path)
    for part in model, model.model:
        with pytest.raises(NotImplementedError, match="cannot be saved"):
            part.save_pretrained(tmp_path / "saved")
    assert not (tmp_path / "saved").exists()


def test_activation_scales_are_left_unused(tmp_path, recwarn):
    want = write(tmp_path, make_model(), *fp8())
    scale = {"model.layers.0.mlp.up_proj.input_scale": torch.tensor(0.5)}
    edit_tensors(tmp_path, lambda tensors: tensors.update(scale))
    edit_quantization(tmp_path, activation_scheme="static")
    assert_same_model(opmath.from_pretrained(tmp_path), want)
    assert not [warning for warning in recwarn if "not used" in str(warning.message)]


def test_transformers_is_an_extra():
    script = """
import sys, opmath
opmath.from_pretrained
assert "transformers" not in sys.modules
sys.modules["transformers"] = None
opmath.from_pretrained(".")
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install 'opmath[transformers]'" in result.stderr
