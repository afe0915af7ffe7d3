"""The option `activations="int8"`."""

import opmath
import pytest
import torch
import torchao.quantization as ao
from quantized import Each, Quantized
from support import assert_exact, assert_same_bits, bf16, compiled, whole

OPTIONS = {"freeze": True, "activations": "int8"}
LAYERS = [
    (2, "scale", "offset"),
    (3, "centred", "scale"),
    (4, "centred", "scale"),
    (4, "zero", "two scales", "offset"),
    (5, "scale", "offset"),
    (6, "centred", "two scales"),
    (8, "centred", "scale"),
]


def roundable(rows, count=256):
    """Each block has 127 and a scale of its own, so rounding it changes nothing."""
    blocks = whole(rows, count // 32, 32)
    blocks[:, :, 5] = 127 * (-1) ** torch.arange(count // 32)
    return (blocks * 2.0 ** whole(rows, count // 32, 1, bound=1)).flatten(1)


def round_blocks(x):
    blocks = x.unflatten(-1, (-1, 32))
    scale = (blocks.abs().amax(-1, keepdim=True) / 127).clamp_min(torch.finfo().tiny)
    return ((blocks / scale).round() * scale).flatten(-2)


@pytest.mark.parametrize("rows", [1, 70])
def test_each_width_and_parameter(rows, each_multiply_step):
    layers = [Quantized(*x) for x in LAYERS]
    layers += [Quantized(bits, "centred", "scale", group=16) for bits in (3, 6)]
    model, x = Each(*layers), roundable(rows)
    assert opmath.explain(model, x, **OPTIONS).count("activations rounded") == len(layers)
    assert_exact(model, x, **OPTIONS)


def test_any_number_of_rows_gives_the_product_of_the_rounded_blocks():
    model = Each(Quantized(4, "centred", "scale", outputs=96), Quantized(8, "zero", "scale"))
    run = compiled(model, dynamic=True, **OPTIONS)
    for rows in (2, 5, 17, 131):
        x = torch.randn(rows, 256) * torch.rand(256) ** 4
        x[0, :64] = 0
        for got, want, exact in zip(run(x), model(round_blocks(x)), model(x), strict=True):
            assert (got - want).norm() < 1e-5 * want.norm() < (got - exact).norm()


def test_rows_sorted_by_group_and_bf16():
    model, x = Quantized(4, "zero", "scale", "groups"), torch.randn(3, 256).to(bf16)
    assert "activations rounded" in opmath.explain(model, x, **OPTIONS)
    got, want = compiled(model, **OPTIONS)(x).float(), model(x.float())
    assert (got - want).norm() < 0.02 * want.norm()


@torch.no_grad()
def test_torchaos_four_bits_keep_zero_points_of_one_byte():
    model, x = torch.nn.Linear(256, 64).to(bf16), torch.randn(3, 256).to(bf16)
    asymmetric = ao.MappingType.ASYMMETRIC
    ao.quantize_(model, ao.IntxWeightOnlyConfig(torch.int4, ao.PerGroup(32), asymmetric))
    report = opmath.explain(model, x, **OPTIONS)
    assert "i8 zero point" in report and "activations rounded" in report
    got, want = compiled(model, **OPTIONS)(x).float(), model(x).float()
    assert (got - want).norm() < 0.02 * want.norm()


def test_a_row_that_is_not_finite_leaves_the_others():
    model, x = Quantized(4, "centred", "scale"), roundable(3)
    x[0, 40], x[2, 7] = torch.nan, torch.inf
    got = compiled(model, **OPTIONS)(x)
    assert not got[::2].isfinite().any()
    assert_same_bits(got[1], model(x)[1])


def test_other_weights_and_the_default_stay_exact():
    x = torch.randn(3, 256)
    assert "rounded" not in opmath.explain(Quantized(4, "table", "scale"), x, **OPTIONS)
    assert "rounded" not in opmath.explain(Quantized(4, "scale"), x, freeze=True)
    with pytest.raises(ValueError, match="'activations' needs 'freeze'"):
        opmath.explain(Quantized(4, "scale"), x, activations="int8")
