"""The ops of bitsandbytes, and models that `transformers` quantizes as it loads them."""

import re
import sys

import models
import opmath
import pytest
import torch
import torchao.quantization as ao
from support import assert_same_bits, bf16, compiled, f16, f32, f64


@pytest.fixture(scope="module")
def bnb():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "kernels", None)  # Or the import asks the Hub for a kernel.
        import bitsandbytes
    return bitsandbytes


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    torch.manual_seed(0)
    sizes = models.SMALL | {"num_hidden_layers": 1, "num_key_value_heads": 2}
    model = models.hf.LlamaForCausalLM(models.hf.LlamaConfig(vocab_size=99, **sizes))
    model.to(bf16).save_pretrained(folder := tmp_path_factory.mktemp("llama"))
    return folder


def load(checkpoint, config=None, dtype=bf16):
    return models.hf.AutoModelForCausalLM.from_pretrained(
        checkpoint, quantization_config=config, dtype=dtype, device_map="cpu", use_kernels=False
    )


def test_dequantize_4bit(bnb):
    quantize, dequantize = bnb.functional.quantize_4bit, bnb.functional.dequantize_4bit
    weights = [
        quantize(torch.randn(40, 512), quant_type="nf4", compress_statistics=True),
        quantize(torch.randn(6, 128, dtype=f16), quant_type="fp4", blocksize=128),
        quantize(torch.randn(4, 64, dtype=bf16), quant_type="nf4", quant_storage=bf16),
        quantize(torch.randn(5, 96), quant_type="nf4"),  # Its last block is short.
    ]

    def function(weights):
        return [dequantize(*weight) for weight in weights]

    got, want = compiled(function)(weights), function(weights)
    # The package's vector and scalar kernels disagree on the sign of FP4's second zero.
    assert torch.equal(got.pop(1), want.pop(1))
    assert_same_bits(got, want)


def make_layer(bnb, kind, dtype, *, nested, repacks):
    layer = bnb.nn.Linear4bit(128, 96, True, dtype, nested, kind)
    layer = layer.to(dtype).to("cpu").eval()
    weight = bnb.functional.dequantize_4bit(layer.weight.data, layer.weight.quant_state).double()
    layer.support_avx512bf16_for_cpu = repacks
    return layer, lambda x: x.double() @ weight.T + layer.bias


@pytest.mark.parametrize(
    ("kind", "dtype", "nested", "repacks"),
    [
        ("nf4", bf16, True, False),
        ("fp4", f32, False, False),
        ("nf4", f32, True, True),
        ("fp4", bf16, False, True),
    ],
)
@torch.no_grad()
def test_a_4bit_layer(bnb, kind, dtype, nested, repacks, compilations):
    if repacks and not bnb.functional.has_avx512bf16():
        pytest.skip("only a processor with AVX512-BF16 repacks")
    layer, exact = make_layer(bnb, kind, dtype, nested=nested, repacks=repacks)
    run, x = compiled(layer, freeze=nested), torch.randn(2, 3, 128).to(dtype)
    got = run(x)
    assert (got - exact(x)).norm() <= 2 * (layer(x) - exact(x)).norm()
    assert_same_bits(run(x), got)
    assert len(compilations) == 1


def test_the_gradient_of_a_4bit_layer(bnb):
    layer, exact = make_layer(bnb, "nf4", f32, nested=True, repacks=False)
    x = torch.randn(6, 128, requires_grad=True)
    got, eager, exact = (
        torch.autograd.grad(f(x).square().sum(), x)[0] for f in (compiled(layer), layer, exact)
    )
    assert (got - exact).norm() <= 2 * (eager - exact).norm()


@pytest.mark.parametrize(
    ("count", "scales", "message"),
    [(100, 4, "100 bytes do not hold 256 codes"), (128, 3, "3 scales do not fit 256 values")],
)
def test_sizes_that_contradict_the_shape(bnb, count, scales, message):
    run = compiled(lambda x, q, s: torch.ops.bitsandbytes.gemm_4bit(x, q, [4, 64], s, 64, "nf4"))
    with pytest.raises(RuntimeError, match=message):
        run(torch.ones(2, 64), torch.zeros(count, 1, dtype=torch.uint8), torch.ones(scales))


@pytest.mark.parametrize("package", ["torchao", "bitsandbytes"])
@torch.no_grad()
def test_a_model_is_explained_and_compiled(bnb, checkpoint, package):
    if package == "torchao":
        config = models.hf.TorchAoConfig(
            ao.IntxWeightOnlyConfig(torch.int4, granularity=ao.PerGroup(32))
        )
    else:
        config = models.hf.BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=bf16,
        )
    model, wide = load(checkpoint, config), load(checkpoint, dtype=f64)
    tokens, query = torch.randint(3, 99, (2, 9)), model.model.layers[0].self_attn.q_proj
    for own, other in zip(model.model.layers.modules(), wide.model.layers.modules(), strict=True):
        if isinstance(own, bnb.nn.Linear4bit):
            other.weight.copy_(
                bnb.functional.dequantize_4bit(own.weight.data, own.weight.quant_state)
            )
        elif isinstance(own, torch.nn.Linear):
            other.weight.copy_(own.weight.dequantize())

    shape, report = query.weight.shape, opmath.explain(model, tokens, freeze=True)
    assert re.search(r"^  model\.layers\.0\.self_attn\.q_proj\.weight(\[0\])?: u?i8", report, re.M)
    assert report.endswith("Fallbacks: none\n")
    assert "L__self" not in report
    assert query.weight.shape == shape, "explaining repacked the weight"

    got, eager, exact = (m(tokens).logits for m in (compiled(model, freeze=True), model, wide))
    assert (got - exact).norm() <= 2 * (eager - exact).norm()
