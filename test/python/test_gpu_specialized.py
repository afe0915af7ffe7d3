"""The schedules that only sm_90 has: wgmma with bulk copies, and clusters of blocks."""

import pytest
import torch
import torch.ao.quantization.fx._decomposed
import torch.nn.functional as F
from support import (
    Bound,
    assert_exact,
    assert_same_bits,
    bf16,
    compiled,
    e4m3,
    e5m2,
    f16,
    f32,
    whole,
)

pytestmark = pytest.mark.parametrize("gpu", [90], indirect=True)
dequantize = torch.ops.quantized_decomposed.dequantize_per_channel_group


def count_kernels(gpu, *instructions):
    kernels = gpu.get_ptx().split(".entry ")[1:]
    return sum(all(x in kernel for x in instructions) for kernel in kernels)


@pytest.mark.parametrize(
    ("dtype", "code"),
    [(bf16, bf16), (bf16, torch.int8), (bf16, e4m3), (f16, e5m2)],
    ids=str,
)
@torch.no_grad()
def test_weights_in_place(dtype, code, gpu):
    def linear(short, long, x, few):
        return F.linear(x, short.to(dtype)).relu(), F.linear(few, long.to(dtype))

    weights = whole(136, 144, dtype=code, bound=3), whole(72, 1040, dtype=code, bound=3)
    assert_exact(linear, *weights, whole(70, 144, dtype=dtype), whole(13, 1040, dtype=dtype))
    assert count_kernels(gpu, "wgmma") > count_kernels(gpu, "mma.sync") == 0
    assert count_kernels(gpu, "wgmma", "barrier.cluster") == 1


@torch.no_grad()
def test_a_block_takes_several_tiles(gpu):
    gpu.orders = (True,)
    x, codes = whole(2500, 32, dtype=bf16), whole(896, 32, dtype=torch.int8)
    assert_exact(lambda x, codes: F.linear(x, codes.to(bf16)), x, codes)
    assert count_kernels(gpu, "setmaxnreg", "%nctaid") == 1


@pytest.mark.parametrize(("group", "scale_type"), [(32, f32), (128, bf16)])
@torch.no_grad()
def test_nibbles_with_zero_points(group, scale_type, gpu):
    def linear(codes, scale, zero, *inputs):
        weight = dequantize(codes, scale, zero, -8, 7, torch.int8, group, bf16)
        return [F.linear(x, weight) for x in inputs]

    groups = 72, 768 // group
    parameters = 2 ** whole(*groups, bound=1, dtype=scale_type), whole(*groups, dtype=torch.int8)
    model = Bound(linear, whole(72, 768, dtype=torch.int8), *parameters)
    inputs = [whole(rows, 768, dtype=bf16, bound=1) for rows in (16, 40, 70)]
    assert_same_bits(compiled(model, freeze=True)(*inputs), model(*inputs))
    assert count_kernels(gpu, "wgmma") > count_kernels(gpu, "mma.sync") == 0


@torch.no_grad()
def test_batches_and_views(gpu):
    def multiply(a, b):
        return a[:, :, 1:] @ b.mT, (a[0, 0, :16] @ b[0, 0].T).T.contiguous()

    assert_exact(multiply, whole(2, 2, 20, 64, dtype=f16), whole(2, 2, 24, 64, dtype=f16))
    assert count_kernels(gpu, "wgmma") > count_kernels(gpu, "mma.sync") == 0


@torch.no_grad()
def test_integer_activations(gpu):
    a, b = torch.randint(-128, 128, (2, 72, 528), dtype=torch.int8)
    assert_exact(lambda a, b: torch._int_mm(a, b.T), a, b)
    assert count_kernels(gpu, "s32.s8.s8", "wgmma") == 1


@torch.no_grad()
def test_sums_of_fp8_are_promoted(gpu):
    def multiply(a, b, a_scale, b_scale, dtype):
        return ((a.to(a_scale.dtype) * a_scale) @ (b.to(b_scale.dtype) * b_scale).T).to(dtype)

    # Terms of one sign would show a sum that is truncated.
    a, b = (8 * torch.rand(2, 24, 4096)).to(e4m3)
    scales = torch.rand(2, 24, 1)
    exact = multiply(a, b, *scales.double(), torch.float64)
    got, eager = (run(a, b, *scales, bf16) for run in (compiled(multiply), multiply))
    assert (got - exact).norm() <= 2 * (eager - exact).norm()
    assert count_kernels(gpu, "f32.e4m3.e4m3") == 1


@torch.no_grad()
def test_each_range_of_dynamic_rows(gpu, compilations):
    model = Bound(lambda w, x: F.linear(x, w.to(bf16)).relu(), whole(70, 128, dtype=torch.int8))
    run = compiled(model, dynamic=True)
    for rows in (2, 9, 17, 65, 300):
        x = whole(rows, 128, dtype=bf16)
        assert_same_bits(run(x), model(x))
    assert len(compilations) == 1


@pytest.mark.parametrize("dtype", [bf16, f32])
@torch.no_grad()
def test_a_cluster_shares_the_sums_of_few_rows(dtype, gpu):
    def linear(x, weight):
        return F.linear(x[:1], weight), F.linear(x, weight)

    assert_exact(linear, whole(20, 8256, dtype=dtype, bound=1), whole(9, 8256, dtype=dtype))
    assert count_kernels(gpu, "barrier.cluster") == 2


def test_products_with_and_without_a_cluster_are_one_kernel(gpu):
    def linear(x, short, long):
        return F.linear(x[:, :1024], short), F.linear(x, long)

    shapes = (1, 2048), (56, 1024), (24, 2048)
    assert_exact(linear, *(whole(*shape, dtype=bf16, bound=1) for shape in shapes))
    assert gpu.get_schedules().count("cluster") == count_kernels(gpu) == 1


@pytest.mark.parametrize(
    ("dtype", "queries", "keys", "depth", "instruction"),
    [
        (bf16, 150, 300, 128, "wgmma"),
        (f16, 70, 130, 48, "wgmma"),
        (bf16, 1, 700, 128, "barrier.cluster"),
        (f16, 5, 700, 48, "barrier.cluster"),
        (f32, 1, 700, 20, "barrier.cluster"),
    ],
)
@torch.no_grad()
def test_attention(dtype, queries, keys, depth, instruction, gpu):
    def attend(q, k, v, mask):
        return [
            F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True),
            F.scaled_dot_product_attention(q, k, v, attn_mask=mask, enable_gqa=True),
        ]

    q = torch.randn(1, 2, queries, depth).to(dtype)
    k, v = torch.randn(2, 1, 1, keys, depth).to(dtype)
    mask = torch.rand(queries, keys) < 0.7
    mask[1:2] = False
    results = compiled(attend)(q, k, v, mask), attend(q, k, v, mask)
    for got, eager, exact in zip(
        *results, attend(q.double(), k.double(), v.double(), mask), strict=True
    ):
        assert (got - exact).norm() <= 2 * (eager - exact).norm()
    assert count_kernels(gpu, instruction) == 2
