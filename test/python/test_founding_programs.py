from itertools import pairwise

import opmath
import pytest
import torch
import torch.nn.functional as F
import torchao.quantization.quant_primitives  # noqa: F401 (registers its ops)
from support import (
    assert_accurate,
    bf16,
    compiled,
    count_launches,
    e4m3,
    every,
    f16,
    f32,
    steps_apart,
)
from torch import nn

ao = torch.ops.torchao


@pytest.mark.parametrize("dtype", [f16, bf16])
def test_silu_is_one_kernel_within_an_ulp_of_eager(dtype, each_cpu):
    x = every(dtype)
    assert count_launches(F.silu, x) == 1
    assert steps_apart(compiled(F.silu)(x), F.silu(x)).max() <= 1


@pytest.mark.parametrize("stage", ["opmath", "linalg"])
def test_native_silu_has_no_f32(stage):
    x = every(f16)
    assert "f32" not in opmath.to_mlir(F.silu, x, stage=stage, precision="native")
    assert "f32" in opmath.to_mlir(F.silu, x, stage="linalg")


def test_swiglu_is_one_kernel_that_rounds_between_its_ops():
    def swiglu(a, b):
        return F.silu(a) * b

    a, b = torch.randn(2, 33, 129).to(bf16)
    assert count_launches(swiglu, a, b) == 1
    assert torch.equal(compiled(swiglu)(a, b), compiled(F.silu)(a) * b)


class Fp8Linear(nn.Module):
    def __init__(self, inputs, outputs, spelling):
        super().__init__()
        dense = nn.Linear(inputs, outputs)
        self.bias, self.spelling = dense.bias, spelling
        self.register_buffer("scale", dense.weight.detach().abs().max() / 448)
        self.register_buffer("input_scale", torch.tensor(6 / 448))
        self.weight = nn.Parameter(self.quantize(dense.weight.detach(), self.scale), False)

    def quantize(self, x, scale):
        if self.spelling == "float8":
            return ao.quantize_affine_float8_non_decomposed(x, scale, e4m3)
        return ao.quantize_affine(x, list(x.shape), scale, torch.tensor(0.0), e4m3)

    def dequantize(self, q, scale):
        if self.spelling == "float8":
            return ao.dequantize_affine_float8_non_decomposed(q, scale, f32)
        return ao.dequantize_affine(q, list(q.shape), scale, torch.tensor(0.0), e4m3)

    def forward(self, x):
        x = self.dequantize(self.quantize(x, self.input_scale), self.input_scale)
        return F.linear(x, self.dequantize(self.weight.data, self.scale), self.bias)


def make_mlp(spelling):
    layers = [Fp8Linear(*sizes, spelling) for sizes in pairwise([13, 512, 256, 128])]
    return nn.Sequential(*(module for layer in layers for module in (layer, nn.ReLU())))


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.parametrize("spelling", ["affine", "float8"])
@torch.no_grad()
def test_mlp_agrees_with_eager(spelling, freeze, monkeypatch, tmp_path):
    monkeypatch.setenv("OPMATH_DUMP_DIR", str(tmp_path))
    model, x = make_mlp(spelling), torch.randn(128, 13)
    got, want = compiled(model, freeze=freeze)(x), model(x)
    # A sum that differs in its last place can change a code, and with it that one row.
    rows_off = ((got - want).abs().amax(-1) > 1e-6).sum()
    assert rows_off <= 2
    assert (got - want).norm() <= 2e-3 * want.norm()
    assert [path.read_text().count("opmath.dequantize") for path in tmp_path.iterdir()] == [6]


@pytest.mark.parametrize("spelling", ["affine", "float8"])
def test_mlp_is_its_first_quantize_and_three_products(spelling):
    assert count_launches(make_mlp(spelling), torch.randn(128, 13)) == 4


def test_mlp_runs_with_gradients_enabled():
    model, x = make_mlp("affine")[:2], torch.randn(128, 13)
    torch.testing.assert_close(compiled(model)(x), model(x))


def test_fused_drops_the_rounding_between_ops_but_not_a_cast():
    x = torch.randn(259).to(bf16)
    assert_accurate(F.silu, x, precision="fused")
    got = compiled(lambda x: (x * 1.3) * 1.7, precision="fused")(x)
    assert torch.equal(got, (x.float() * 1.3 * 1.7).to(bf16))
    wide = torch.randn(259)
    assert torch.equal(
        compiled(lambda x: x.to(bf16) * 2, precision="fused")(wide), wide.to(bf16) * 2
    )


def test_native_rounds_every_step():
    x = torch.randn(259).to(f16)
    got = compiled(F.silu, precision="native")(x)
    assert torch.equal(got, x / ((-x).exp() + 1))
