"""Models from `opmath.from_pretrained` compile whole, and widen no weight."""

import warnings

import opmath
import pytest
import torch
from checkpoints import (
    EXPERTS,
    GGUF_HALVES,
    TOKENS,
    awq,
    bnb,
    compressed,
    fp8,
    gptq,
    make_model,
    write,
    write_gguf,
    write_gpt_oss,
)
from support import assert_as_accurate, bf16, compiled, f32

NVFP4 = {"type": "float", "num_bits": 4, "strategy": "tensor_group", "group_size": 16}
FORMATS = {
    "gptq-3-act-order": lambda: gptq(3, act_order=True),
    "awq": awq,
    "w4a16": lambda: compressed(num_bits=4, strategy="group", group_size=32),
    "fp8": fp8,
    "nf4-nested": lambda: bnb(nested=True),
}


def check(function, *inputs, dynamic=False):
    """Compares the values first, so that a failure tells a wrong result from a wide one."""
    with torch.no_grad(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", opmath.WideningWarning)
        got = compiled(function, dynamic, freeze=True)(*inputs)
        torch.testing.assert_close(got, function(*inputs))
    assert not [str(w.message) for w in caught if w.category is opmath.WideningWarning]


def test_a_gguf_model_stays_narrow(tmp_path):
    model = make_model(dtype=f32, intermediate_size=256, tie_word_embeddings=True)
    write_gguf(tmp_path / "m.gguf", model, types=["Q8_0", "Q5_0"])
    model = opmath.from_pretrained(tmp_path, "m.gguf")
    check(lambda tokens: model(tokens, use_cache=False).logits, TOKENS)


def test_every_gguf_type_stays_narrow(tmp_path):
    model = make_model(dtype=f32, hidden_size=256, intermediate_size=256, head_dim=128)
    layers = torch.nn.ModuleList()
    for name in GGUF_HALVES:
        write_gguf(tmp_path / f"{name}.gguf", model, types=[name])
        layers.append(opmath.from_pretrained(tmp_path, f"{name}.gguf").lm_head)
    check(lambda x: [layer(x) for layer in layers], torch.randn(2, 256))


@pytest.mark.parametrize("name", FORMATS)
def test_a_layer_stays_narrow(name, tmp_path):
    write(tmp_path, make_model(dtype=f32, intermediate_size=1024), *FORMATS[name]())
    layer = opmath.from_pretrained(tmp_path).model.layers[0].mlp.up_proj
    check(layer, torch.randn(3, 64), dynamic=True)


@torch.no_grad()
def test_nvfp4_is_as_accurate_as_eager(tmp_path):
    """Its weight is always rounded to bf16, and the contract lets a product skip that."""
    config = compressed("nvfp4-pack-quantized", scale_dtype=torch.float8_e4m3fn, **NVFP4)
    write(tmp_path, make_model(dtype=f32, intermediate_size=1024), *config)
    layer = opmath.from_pretrained(tmp_path, dtype=bf16).model.layers[0].mlp.up_proj
    x = torch.randn(3, 64, dtype=bf16)
    exact = x.double() @ layer.weight().double().T
    assert_as_accurate(compiled(layer, True, freeze=True)(x), layer(x), exact)


@pytest.mark.parametrize("name", ["gptq", "mxfp4"])
def test_picked_experts_stay_narrow(name, tmp_path):
    if name == "gptq":
        write(tmp_path, make_model("mixtral", f32, **EXPERTS), *gptq())
    else:
        write_gpt_oss(tmp_path)
    experts = opmath.from_pretrained(tmp_path, dtype=f32).model.layers[0].mlp.experts
    picks = torch.tensor([[0, 3], [3, 1], [2, 0]])
    check(experts, torch.randn(3, 64), picks, torch.rand(3, 2), dynamic=True)
