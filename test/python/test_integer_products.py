"""Quantized activations and packed weights, on each multiply step."""

import opmath
import pytest
import torch
import torch.ao.quantization.fx._decomposed
import torch.nn.functional as F
import torchao.quantization  # noqa: F401 (registers its ops)
from support import Bound, assert_exact, bf16, compiled, e4m3, e5m2, f16, swept, whole

ao, qd = torch.ops.torchao, torch.ops.quantized_decomposed
i8, u8 = torch.int8, torch.uint8
# From rows that stream, by rows that decode in registers, to rows that need a panel.
ROWS = (1, 3, 9, 27, 70)


def codes(*shape, dtype=i8):
    return torch.randint(0, 256, shape).to(dtype)


def powers(*shape):
    return 2.0 ** whole(*shape, bound=1)


@pytest.mark.parametrize(
    "each_multiply_step", ["native", "haswell", "neoverse-n1", "cortex-a53"], indirect=True
)
@pytest.mark.parametrize("freeze", [False, True])
def test_the_extremes_do_not_saturate(freeze, each_multiply_step):
    w = torch.tensor([-128, 127], dtype=i8).repeat(32)[:, None].repeat(1, 1030)
    inputs = [torch.full((rows, 1030), value, dtype=i8) for rows, value in ((1, -128), (20, 127))]
    model = Bound(lambda w, *xs: [torch._int_mm(x, w.T) for x in xs], w)
    assert_exact(model, *inputs, freeze=freeze)


@pytest.mark.parametrize(("k", "n"), [(1, 1), (37, 5), (131, 67), (1100, 128)])
@pytest.mark.parametrize("freeze", [False, True])
def test_int_mm(k, n, freeze, each_cpu):
    def products(w, v, *xs):
        return [torch._int_mm(x, each) for x in xs for each in (w.T, v)]

    inputs = [codes(rows, k) for rows in ROWS]
    assert_exact(Bound(products, codes(n, k), codes(k, n)), *inputs, freeze=freeze)


def test_activations_that_are_shifted_to_unsigned():
    def product(w, x):
        shifted = (x.int() + 128).to(u8)
        return shifted.int() @ w.T.int() - w.T.sum(0).int() * 128

    model, x = Bound(product, codes(40, 70)), codes(3, 70)
    assert_exact(model, x)


@pytest.mark.parametrize(("dtype", "low"), [(u8, 0), (i8, -128)])
@pytest.mark.parametrize("freeze", [False, True])
def test_zero_points_on_both_sides(dtype, low, freeze, each_multiply_step):
    bounds = low, low + 255, dtype

    def products(w, scale, zero, *xs):
        w = qd.dequantize_per_channel(w, scale, zero, 0, *bounds)
        xs = [qd.quantize_per_tensor(x, 0.5, low + 100, *bounds) for x in xs]
        return [F.linear(qd.dequantize_per_tensor(x, 0.5, low + 100, *bounds), w) + 0 for x in xs]

    zero = whole(128, dtype=torch.long) + low + 128
    model = Bound(products, codes(128, 160, dtype=dtype), powers(128), zero)
    inputs = [whole(rows, 160, bound=90) for rows in ROWS]
    assert opmath.explain(model, *inputs).count("in integers") == len(ROWS)
    assert_exact(model, *inputs, freeze=freeze)


def four_bit_model(k, n, group, quantizes):
    def products(w, scale, zero, *xs):
        w = ao.dequantize_affine(w, [1, group], scale, zero, i8, -8, 7)
        results = []
        for x in xs:
            if quantizes:
                parameters = [1, k], x[:, :1].abs().clamp(1, 2), x[:, 1:2].to(i8), i8
                x = ao.dequantize_affine(ao.quantize_affine(x, *parameters), *parameters)
            results.append(F.linear(x.float(), w) + 0)
        return results

    grid = n, k // group
    w = torch.randint(-8, 8, (n, k), dtype=i8)
    return Bound(products, w, powers(*grid), whole(*grid, dtype=i8))


@pytest.mark.parametrize("quantizes", [False, True])
@pytest.mark.parametrize("freeze", [False, True])
def test_four_bit_weights(quantizes, freeze, each_multiply_step):
    inputs = [whole(rows, 96, bound=127) for rows in ROWS]
    assert_exact(four_bit_model(96, 120, 32, quantizes), *inputs, freeze=freeze)


@pytest.mark.parametrize(("k", "group"), [(72, 72), (96, 16), (1152, 32)])
@pytest.mark.parametrize("freeze", [False, True])
def test_four_bit_weights_on_narrow_activations(k, group, freeze, each_cpu):
    inputs = [whole(rows, k, dtype=bf16) for rows in ROWS]
    assert_exact(four_bit_model(k, 120, group, False), *inputs, freeze=freeze)


@pytest.mark.parametrize("group", [16, 64])
@pytest.mark.parametrize("freeze", [False, True])
def test_groups_that_eager_rounds_to_bf16(group, freeze):
    def products(w, scale, zero, x):
        four = ao.dequantize_affine(w, [1, group], scale, zero, i8, -8, 7, bf16)
        eight = ao.dequantize_affine_float8_non_decomposed(w.to(e4m3), scale, bf16)
        return F.linear(x, four) + 0, F.linear(x, eight) + 0

    grid = 128, 320 // group
    weights = whole(128, 320, dtype=i8), powers(*grid).to(bf16), whole(*grid, dtype=i8)
    assert_exact(Bound(products, *weights), whole(70, 320, dtype=bf16), freeze=freeze)


@pytest.mark.parametrize("dtype", [i8, e4m3, bf16, *swept(u8, e5m2)])
@pytest.mark.parametrize("k", [2, 78, 1100])
@pytest.mark.parametrize("freeze", [False, True])
def test_pairs_of_bf16(dtype, k, freeze):
    def products(w, v, scale, *xs):
        return [x.float() @ (each.float() * scale) + 0 for x in xs for each in (w.T, v)]

    weights = codes(128, k, dtype=dtype), codes(k, 128, dtype=dtype), powers(128)
    assert_exact(Bound(products, *weights), *(whole(m, k, dtype=bf16) for m in ROWS), freeze=freeze)


@pytest.mark.parametrize(("k", "group"), [(40, 8), (40, 40), (96, 48), (1152, 128), (1152, 1152)])
@pytest.mark.parametrize("quantizes", [False, True])
def test_sizes_of_groups(k, group, quantizes, each_cpu):
    model, inputs = four_bit_model(k, 61, group, quantizes), [whole(m, k, bound=99) for m in ROWS]
    assert_exact(model, *inputs, freeze=True)


@pytest.mark.parametrize("dtype", [i8, e4m3, e5m2, f16, bf16, torch.float32])
def test_frozen_weights_of_each_type(dtype, each_multiply_step):
    def products(w, v, scale, *xs):
        return [x @ (each.float() * scale) + 0 for x in xs for each in (w.T, v)]

    model = Bound(products, whole(128, 77, dtype=dtype), whole(77, 128, dtype=dtype), powers(128))
    assert_exact(model, whole(1, 77), whole(21, 77), whole(70, 77), freeze=True)


@pytest.mark.parametrize("bounds", [(-8, 7), (-128, 127)])
@pytest.mark.parametrize("dtype", [torch.float32, bf16])
def test_infinite_scales_of_a_packed_weight(bounds, dtype, each_cpu):
    def product(w, scale, x):
        return F.linear(x, ao.dequantize_affine(w, [1, 32], scale, None, i8, *bounds, dtype)) + 0

    # Row n is positive, but for a zero at k = n.
    w, scale = (
        (whole(64, 64).abs().clamp(min=1) * (1 - torch.eye(64))).to(i8),
        torch.ones(64, 2, dtype=dtype),
    )
    scale[:, 1] = torch.inf
    x = torch.ones(9, 64, dtype=dtype)
    x[1, 40] = 0
    assert_exact(Bound(product, w, scale), x, freeze=True)


@torch.no_grad()
def test_codes_outside_their_range_are_not_packed():
    model = four_bit_model(64, 64, 32, False)
    model.weights[0][5, 7] = 8
    with pytest.raises(RuntimeError, match="codes outside the range that it declares"):
        compiled(model, freeze=True)(whole(2, 64))
