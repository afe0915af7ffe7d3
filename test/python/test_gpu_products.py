"""Matrix products for NVIDIA GPUs, on the emulator."""

import pytest
import torch
import torch.nn.functional as F
import torchao.quantization as ao
from support import (
    Bound,
    assert_accurate,
    assert_exact,
    assert_same_bits,
    bf16,
    compiled,
    e4m3,
    e5m2,
    every,
    f16,
    f32,
    f64,
    swept,
    whole,
)
from test_formats import FORMATS
from test_founding_programs import make_mlp
from torch import nn

dequantize = torch.ops.torchao.dequantize_affine


class Layers(nn.Module):
    """Several products in one program, since each program costs a run of the compiler."""

    def __init__(self, *sizes):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in sizes)

    def forward(self, *inputs):
        return [
            layer(x) for layer in self.layers for x in inputs if x.shape[1] == layer.in_features
        ]


def split_kernels(ptx):
    return ptx.split(".entry ")[1:]


@pytest.mark.parametrize("name", [*FORMATS, "frozen int4", "frozen a8w4"])
@torch.no_grad()
def test_each_format(name, gpu):
    is_grouped = name not in ("int8", "fp8", "a8w8")
    odd = (96, 48 if name == "nvfp4" else 37) if is_grouped else (77, 37)
    model = Layers((512, 64), odd).to(bf16)
    ao.quantize_(model, FORMATS[name.removeprefix("frozen ")]())
    shapes = (1, 512), (64, 512), (3, odd[0]), (35, odd[0])
    inputs = [torch.randn(shape).to(bf16) for shape in shapes]
    results = compiled(model, freeze="frozen" in name)(*inputs)
    for got, want in zip(results, model(*inputs), strict=True):
        assert (got.float() - want).norm() <= 2**-7 * want.float().norm()
    assert gpu.get_schedules().count("matrix = true") == len(results)
    assert any("mma.sync" in x and "cp.async" in x for x in split_kernels(gpu.get_ptx()))


@pytest.mark.parametrize("gpu", [80, 90], indirect=True)
@torch.no_grad()
def test_every_code_is_decoded_exactly(gpu):
    def decode(codes):
        # Each row has one code, so that a NaN stays in its own result.
        return [
            F.linear(
                torch.eye(1, 64, dtype=dtype), F.pad(codes[:, None], (0, 63)).view(code).to(dtype)
            )
            for dtype in (f16, bf16)
            for code in (torch.int8, torch.uint8, e4m3, e5m2)
        ]

    codes = every(torch.int8)
    assert_same_bits(compiled(decode)(codes), decode(codes))
    assert gpu.get_ptx().count("e4m3x2") > 0 if gpu.chip == 90 else "e4m3" not in gpu.get_ptx()


@pytest.mark.parametrize("dtype", [f16, f32, *swept(bf16)])
@pytest.mark.parametrize("freeze", [False, True])
@torch.no_grad()
def test_groups_and_zero_points_are_exact(dtype, freeze, gpu):
    def linear(codes, scale, zero, *inputs):
        weight = dequantize(codes, [1, 32], scale, zero, torch.int8, -8, 7, output_dtype=dtype)
        return [F.linear(x, weight) for x in inputs]

    scale = 2 ** whole(40, 20, bound=1, dtype=dtype)
    model = Bound(linear, whole(40, 640, dtype=torch.int8), scale, whole(40, 20, dtype=torch.int8))
    inputs = [whole(rows, 640, dtype=dtype, bound=1) for rows in (2, 13, 33)]
    assert_same_bits(compiled(model, freeze=freeze)(*inputs), model(*inputs))


@pytest.mark.parametrize("dtype", [bf16, f32, f64, torch.int64])
@torch.no_grad()
def test_plain_products_in_each_layout(dtype, gpu):
    def multiply(a, b, c, d):
        return a @ b, a[:, :1] @ b, c.mT @ d.mT, c.mT[:2] @ d.mT

    inputs = [whole(*shape, dtype=dtype) for shape in [(2, 19, 40), (2, 40, 24), (45, 33), (7, 45)]]
    assert_same_bits(compiled(multiply)(*inputs), multiply(*inputs))


def test_wide_codes(gpu):
    def linear(codes, scale, x):
        return F.linear(x, dequantize(codes, [1, 32], scale, None, codes.dtype, output_dtype=f16))

    for dtype in (torch.int16, torch.int32):
        assert_exact(
            linear, whole(8, 64, dtype=dtype), torch.ones(8, 2, dtype=f16), whole(1, 64, dtype=f16)
        )


@torch.no_grad()
def test_large_tiles(gpu):
    gpu.orders = (False,)
    x, codes = whole(136, 64, dtype=bf16), whole(8200, 64, dtype=torch.int8)

    def linear(x, codes):
        return F.linear(x, codes.to(bf16)), F.linear(x[:9], codes.to(bf16))

    assert_same_bits(compiled(linear)(x, codes), linear(x, codes))


@pytest.mark.parametrize("weight", [torch.int8, f32])
def test_long_sums_of_f32_are_as_accurate_as_eagers(weight, gpu):
    codes = (40 * torch.randn(16, 4096)).clamp(-127, 127).to(weight)
    assert_accurate(
        lambda x: [F.linear(part, codes.to(x.dtype)) for part in (x, x[:1])], torch.randn(17, 4096)
    )


@pytest.mark.parametrize("depth", [128, *swept(512, 1024)])
@pytest.mark.parametrize("weight", [torch.int8, e4m3, bf16])
def test_short_sums_of_f32_are_as_accurate_as_eagers(weight, depth, gpu):
    codes = (40 * torch.randn(72, depth)).clamp(-127, 127).to(weight)
    assert_accurate(
        lambda x: [F.linear(x[:rows], codes.to(x.dtype)) for rows in (1, 9, 17)],
        torch.randn(17, depth),
    )


@torch.no_grad()
def test_infinities_come_out_as_in_eager(gpu):
    def linear(x, codes, scale):
        return F.linear(x, codes.float() * scale)

    x, codes, scale = (
        whole(20, 64).abs() + 1,
        whole(8, 64, dtype=torch.int8).abs() + 1,
        torch.ones(8, 1),
    )
    x[0, 3], x[1, 5], scale[2], scale[3], codes[3, 7] = (
        torch.inf,
        torch.nan,
        torch.inf,
        torch.inf,
        0,
    )
    assert_same_bits(compiled(linear)(x, codes, scale), linear(x, codes, scale))


@pytest.mark.parametrize("weight", [torch.int8, f32])
@torch.no_grad()
def test_dynamic_rows(weight, gpu, compilations):
    model = Bound(lambda w, x: F.linear(x, w.to(x.dtype)).relu(), whole(70, 128, dtype=weight))
    run = compiled(model, dynamic=True)
    for rows in (2, 9, 17, 75):
        x = whole(rows, 128)
        assert_same_bits(run(x), model(x))
    assert len(compilations) == 1


@torch.no_grad()
def test_the_founding_mlp(gpu):
    model, x = make_mlp("affine"), torch.randn(128, 13)
    got, want = compiled(model, freeze=True)(x), model(x)
    # A sum that differs in its last place can change a code, and with it that one row.
    assert ((got - want).abs().amax(-1) > 1e-6).sum() <= 2
    assert (got - want).norm() <= 2e-3 * want.norm()
    assert sum("mma.sync" in kernel for kernel in split_kernels(gpu.get_ptx())) == 3
