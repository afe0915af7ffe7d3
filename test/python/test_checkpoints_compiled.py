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
from support import compiled, f32


def load(folder, *scheme, model_type="llama", **fields):
    write(folder, make_model(model_type, f32, **fields), *scheme)
    return opmath.from_pretrained(folder)


def load_gguf(folder):
    model = make_model(
        dtype=f32, hidden_size=256, intermediate_size=256, head_dim=128, tie_word_embeddings=True
    )
    write_gguf(folder / "m.gguf", model, types=["Q6_K", "Q4_K", "Q5_0", "Q8_0"])
    return opmath.from_pretrained(folder, "m.gguf")


def load_gpt_oss(folder):
    write_gpt_oss(folder)
    return opmath.from_pretrained(folder, dtype=f32)


MODELS = {
    "gguf": load_gguf,
    "w4a16": lambda folder: load(folder, *compressed(num_bits=4, strategy="group", group_size=32)),
    "mixtral-gptq": lambda folder: load(folder, *gptq(), model_type="mixtral", **EXPERTS),
    "gpt-oss": load_gpt_oss,
}
NVFP4 = {"type": "float", "num_bits": 4, "strategy": "tensor_group", "group_size": 16}
LAYERS = {
    "gptq-3-act-order": lambda: gptq(3, act_order=True),
    "awq": awq,
    "nvfp4": lambda: compressed("nvfp4-pack-quantized", scale_dtype=torch.float8_e4m3fn, **NVFP4),
    "fp8": fp8,
    "nf4-nested": lambda: bnb(nested=True),
}


def check(function, x):
    """Compares the values first, so that a failure tells a wrong result from a wide one."""
    with torch.no_grad(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", opmath.WideningWarning)
        torch.testing.assert_close(compiled(function, freeze=True)(x), function(x))
    assert not [str(w.message) for w in caught if w.category is opmath.WideningWarning]


@pytest.mark.parametrize("name", MODELS)
def test_a_model_stays_narrow(name, tmp_path):
    model = MODELS[name](tmp_path)
    check(lambda tokens: model(tokens, use_cache=False).logits, TOKENS)


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_stays_narrow(name, tmp_path):
    model = load(tmp_path, *LAYERS[name](), intermediate_size=1024)
    check(model.model.layers[0].mlp.up_proj, torch.randn(2, 64))


def test_every_gguf_type_stays_narrow(tmp_path):
    model = make_model(dtype=f32, hidden_size=256, intermediate_size=256, head_dim=128)
    layers = torch.nn.ModuleList()
    for name in GGUF_HALVES:
        write_gguf(tmp_path / f"{name}.gguf", model, types=[name])
        layers.append(opmath.from_pretrained(tmp_path, f"{name}.gguf").lm_head)
    check(lambda x: [layer(x) for layer in layers], torch.randn(2, 256))
