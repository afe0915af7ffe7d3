"""Small integers and scales that are powers of two make every sum exact, in any order."""

import pytest
import torch
import torch.nn.functional as F
import torchao.quantization.quant_primitives  # noqa: F401 (registers its ops)
from support import (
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
    whole,
)

ao = torch.ops.torchao
# Both schedules, with a tail in each dimension, and with more rows than one tile has.
SHAPES = [
    (1, 1, 1),
    (1, 131, 67),
    (5, 64, 3),
    (12, 300, 17),
    (13, 7, 1),
    (29, 260, 131),
    (301, 13, 20),
]


@pytest.mark.parametrize("dtype", [f32, f64, bf16, f16, torch.int8, torch.int64])
@pytest.mark.parametrize("transposed", [False, True])
def test_every_kind_of_shape(dtype, transposed, each_cpu):
    calls = []
    for m, k, n in [*SHAPES, (3, 0, 2), (0, 4, 2)]:
        w = whole(n, k, dtype=dtype).T if transposed else whole(k, n, dtype=dtype)
        calls.append((whole(m, k, dtype=dtype), w, whole(n, dtype=dtype)))
    assert_exact(
        lambda calls: [(torch.addmm(c, a, b).abs(), (a @ b) + 0) for a, b, c in calls], calls
    )


@pytest.mark.parametrize("codes", [e4m3, e5m2, torch.int8, torch.uint8])
@pytest.mark.parametrize("blocks", [(66, 96), (1, 96), (1, 32), (1, 8), (2, 3), (66, 1)])
def test_quantized_weights(codes, blocks, each_cpu):
    q = whole(66, 96).abs().to(codes)
    grid = 66 // blocks[0], 96 // blocks[1]
    scale, zero = 2.0 ** whole(*grid, bound=2), whole(*grid, dtype=torch.int8, bound=2)

    def products(q, scale, zero, few, many):
        w = ao.dequantize_affine(q, blocks, scale, zero if blocks[0] == 1 else None, codes)
        return [y + 0 for y in (F.linear(few, w), F.linear(many, w), many[:, :66] @ w, w @ few.T)]

    assert_exact(products, q, scale, zero, whole(3, 96), whole(19, 96))


@pytest.mark.parametrize("codes", [e4m3, e5m2])
@pytest.mark.parametrize("rows", [1, 40])
@pytest.mark.parametrize("dtype", [f32, bf16])
def test_every_fp8_code_is_decoded(codes, rows, dtype, each_multiply_step):
    q = torch.zeros(256, 64, dtype=torch.int8)
    q[:, 5] = every(torch.int8)

    def product(x, q, scale):
        return F.linear(x, ao.dequantize_affine_float8_non_decomposed(q, scale, dtype)) + 0

    assert_exact(product, torch.ones(rows, 64).to(dtype), q.view(codes), torch.tensor(0.5))


@pytest.mark.parametrize("rows", [2, 40])
def test_zero_infinite_and_nan_scales(rows):
    scale = torch.tensor([0, torch.inf, torch.inf, torch.nan, 2])[:, None]
    q = whole(5, 37, dtype=e4m3)
    q[1] = 1

    def product(x, q, scale):
        return F.linear(x, ao.dequantize_affine_float8_non_decomposed(q, scale, f32)) + 0

    assert_exact(product, torch.ones(rows, 37), q, scale)


@pytest.mark.parametrize(("m", "n"), [(1, 40), (40, 1), (1, 1), (20, 40)])
def test_consumers_that_are_and_are_not_epilogues(m, n):
    def program(x, weights):
        a, b, c, d, e = (x @ w for w in weights)
        return (a * a).sum(), (b + 1, b * b), c * d + c.amax(), torch.cat([e.relu(), e], -1)

    assert_exact(program, whole(m, 9).abs(), [whole(9, n).abs() for _ in range(5)])


def test_products_with_dimensions_of_size_one():
    def program(a, b, v):
        stacked = torch.stack([a @ b, (a + 1) @ b], 2), torch.stack([a @ v, (a + 1) @ v], 1)
        return stacked, torch.cat([((a + 2) @ v[:, None]).T, a.T]), a[:1] @ b + b, v.dot(v) * v

    assert_exact(program, whole(5, 7).abs(), whole(7, 9).abs(), whole(7).abs())


def test_batches_and_strided_operands(each_cpu):
    a, b = whole(3, 2, 20, 33), whole(3, 33, 2, 18)
    assert_exact(lambda a, b: (a @ b.transpose(1, 2) + a[..., :1]).mT.contiguous() + 0, a, b)
    assert_exact(lambda a, b: a[..., ::2].mT @ b[0, :20, 0, ::2] + 0, a, b)


@pytest.mark.parametrize("dtype", [f32, bf16])
@pytest.mark.parametrize("rows", [1, 64])
def test_long_sums_are_as_accurate_as_eagers(dtype, rows):
    assert_accurate(F.linear, torch.randn(rows, 8192).to(dtype), torch.randn(200, 8192).to(dtype))


def test_any_number_of_threads_gives_the_same_bits():
    def program(x, w):
        y = F.linear(x, w)
        return y, F.linear(x[:2], w), y.softmax(-1), y.sum(0), y.sum(), F.layer_norm(y, [700])

    inputs, run, before = (
        (torch.randn(150, 520), torch.randn(700, 520)),
        compiled(program),
        torch.get_num_threads(),
    )
    results = []
    try:
        for threads in (1, 2, 3, 7):
            torch.set_num_threads(threads)
            results.append(run(*inputs))
    finally:
        torch.set_num_threads(before)
    for result in results[1:]:
        assert_same_bits(result, results[0])
