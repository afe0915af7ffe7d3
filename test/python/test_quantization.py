"""Each family's formula, bit for bit, on values next to ties."""

import pytest
import torch
import torch.ao.quantization.fx._decomposed
import torchao.quantization  # noqa: F401 (registers its ops)
from support import assert_exact, bf16, compiled, e4m3, e5m2, f16, f32, f64

ao, qd = torch.ops.torchao, torch.ops.quantized_decomposed
i8 = torch.int8


def near_ties(scale, dtype):
    x = (torch.randint(-150, 150, (8, 64)) + 0.5) * scale.float()
    x = x * (1 + torch.randint(-2, 3, x.shape) * 2.0**-23)
    x[0, :3] = torch.tensor([torch.inf, -torch.inf, -0.0])
    return x.to(dtype)


@pytest.mark.parametrize("scale_dtype", [f32, bf16])
@pytest.mark.parametrize("dtype", [f32, f16, bf16])
def test_affine(dtype, scale_dtype):
    scale, zero = (torch.rand(8, 2) / 10 + 0.01).to(scale_dtype), torch.randint(0, 9, (8, 2))

    def round_trips(x, scale, zero):
        results = []
        for codes, bounds in [(i8, ()), (i8, (-8, 7)), (torch.uint8, ()), (e4m3, ())]:
            q = ao.quantize_affine(x, [1, 32], scale, zero, codes, *bounds)
            results += [q, ao.dequantize_affine(q, [1, 32], scale, zero, codes, output_dtype=dtype)]
        return results

    assert_exact(round_trips, near_ties(scale.repeat_interleave(32, 1), dtype), scale, zero.int())


@pytest.mark.parametrize("grid", [(), (8, 1), (1, 64), (2, 4)])
@pytest.mark.parametrize("dtype", [f32, bf16])
def test_float8(dtype, grid):
    def round_trips(x, scale):
        codes = [ao.quantize_affine_float8_non_decomposed(x, scale, t) for t in (e4m3, e5m2)]
        return codes, [ao.dequantize_affine_float8_non_decomposed(q, scale, dtype) for q in codes]

    x = near_ties(torch.tensor(0.3), dtype)
    x[1, 0] = torch.nan
    assert_exact(round_trips, x, torch.rand(grid) / 10 + 0.01)


@pytest.mark.parametrize("scale_dtype", [f32, f64])
@pytest.mark.parametrize("dtype", [f32, bf16])
def test_quantized_decomposed(dtype, scale_dtype):
    def round_trips(x, s, z):
        codes = -128, 127, i8
        tensor = qd.quantize_per_tensor(x, 0.07, -101, *codes)
        held = qd.quantize_per_tensor.tensor(x, s[0], z[0], -8, 7, i8)
        channel = qd.quantize_per_channel(x, s[:, 0], z[:, 0], 0, *codes)
        token = qd.quantize_per_token(x, s, z, *codes)
        groups = s.expand(8, 2).contiguous(), z.expand(8, 2).contiguous()
        group = qd.quantize_per_channel_group(x, *groups, *codes, 32)
        return (
            (tensor, held, channel, token, group),
            qd.dequantize_per_tensor(tensor, 0.07, -101, *codes, out_dtype=dtype),
            qd.dequantize_per_tensor.tensor(held, s[0], z[0], *codes),
            qd.dequantize_per_channel(channel, s[:, 0], z[:, 0].to(i8), 0, *codes),
            qd.dequantize_per_token(token, s, z, *codes, dtype),
            qd.dequantize_per_channel_group(group, *groups, *codes, 32, dtype),
        )

    scale = (torch.rand(8, 1) / 10 + 0.01).to(scale_dtype)
    assert_exact(round_trips, near_ties(scale, dtype), scale, torch.randint(-9, 9, (8, 1)))


def test_a_scale_of_zero_raises_as_in_eager():
    run = compiled(lambda x, s, z: qd.quantize_per_tensor.tensor(x, s, z, -128, 127, i8))
    with pytest.raises(
        RuntimeError, match=r"test_quantization.py:\d+: division by a scale of zero"
    ):
        run(torch.randn(4), torch.tensor(0.0), torch.tensor(0))


SPELLINGS = [
    lambda q, s, z, t: q.to(t) * s,
    lambda q, s, z, t: s * (q.to(t) - z),
    lambda q, s, z, t: (q - z) * s,
    lambda q, s, z, t: (q.int() - 300).to(t) * s[0, 0].double(),
    lambda q, s, z, t: s[0, 0].float() * (q.to(t) - z.to(t)),
    lambda q, s, z, t: (q.to(t) - 0.3) * 0.37,
    lambda q, s, z, t: (q.view(e4m3).float().T * s.T).to(t),
    lambda q, s, z, t: (q.to(t).view(8, 2, 32) * s[:, :, None]).view(8, 64)[z[:, 0].long() % 8],
]


@pytest.mark.parametrize("scale_dtype", [f32, bf16])
@pytest.mark.parametrize("dtype", [f32, f16, bf16])
def test_raising_changes_no_bit(dtype, scale_dtype):
    q, z = (torch.randint(-128, 128, shape).to(i8) for shape in ((8, 64), (8, 1)))
    scale = torch.rand(8, 1).to(scale_dtype)
    assert_exact(lambda *inputs: [f(*inputs, dtype) for f in SPELLINGS], q, scale, z)


@pytest.mark.parametrize("dtype", [f32, bf16])
def test_choosing_parameters(dtype):
    def choose(x):
        results = []
        for values in (x, x.abs() + 1, x * 0):
            for bounds, codes in [((-128, 127), i8), ((0, 255), torch.uint8)]:
                results.append(qd.choose_qparams.tensor(values, *bounds, 2**-12, codes))
                results.append(qd.choose_qparams_symmetric.tensor(values, *bounds, 2**-12, codes))
            results.append(qd.choose_qparams_per_token_asymmetric(values, i8))
            for mapping in ("SYMMETRIC", "SYMMETRIC_NO_CLIPPING_ERR", "ASYMMETRIC"):
                results.append(ao.choose_qparams_affine(values, mapping, [1, 32], i8, -8, 7))
            results.append(ao.choose_scale_float8(values, [1, 64]))
        return results, qd.choose_qparams_per_token(x.float(), i8)

    assert_exact(choose, torch.randn(8, 64).to(dtype))


def test_bounds_in_tensors_and_fake_quantization():
    def program(x, s, z, low, high):
        codes = qd.quantize_per_tensor.tensor2(x, s[0], z[0], low, high, i8)
        back = qd.dequantize_per_tensor.tensor2(codes, s[0], z[0], low, high, i8)
        return codes, back, qd.fake_quant_per_channel(x, s, z, 0, -128, 127)

    scale = torch.rand(8) / 10 + 0.01
    x, zero = near_ties(scale[:, None], f32), torch.randint(-9, 9, (8,))
    assert_exact(program, x, scale, zero, torch.tensor(-20), torch.tensor(30))


def test_zero_infinite_and_nan_scales():
    def round_trips(x, s, z):
        codes = ao.quantize_affine_float8_non_decomposed(x, s, e4m3)
        return codes, ao.dequantize_affine(x.to(i8), [1, 64], s, z, i8)

    scale = torch.tensor([0, -0.0, torch.inf, torch.nan])[:, None]
    assert_exact(round_trips, torch.randn(4, 64) * 3, scale, torch.ones(4, 1).int())


@pytest.mark.parametrize(
    ("blocks", "grid", "zero", "message"),
    [
        ([1, 32], (8, 3), 0, r"scale or zero point of \[8, 3\] does not fit|is invalid for input"),
        ([1, 24], (8, 2), 0, r"divisible by block_size|do not tile"),
        ([1, 32], (8, 2), 128, r"test_quantization.py:\d+: a zero point is outside \[-128, 127\]"),
    ],
)
@torch.no_grad()
def test_bad_parameters(blocks, grid, zero, message):
    run = compiled(lambda q, s, z: ao.dequantize_affine(q, blocks, s, z, i8))
    with pytest.raises(RuntimeError, match=message):
        run(torch.zeros(8, 64, dtype=i8), torch.ones(grid), torch.full(grid, zero))
