"""Sizes that OpInfo's samples and the random graphs do not reach."""

import pytest
import torch
import torch.nn.functional as F
from support import assert_accurate, assert_exact, bf16, compiled, count_launches, f16, f32

SHAPES = [(1000003,), (3, 70001), (70001, 3), (1031, 517), (6, 50, 700)]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_element_is_counted_once(shape, each_cpu):
    def reductions(x):
        return x.sum(), x.sum(0), x.sum(-1), x.amax(), x.amin(0), x.argmax(-1), (x > 8).any()

    assert_exact(reductions, torch.randint(-9, 10, shape))


@pytest.mark.parametrize("dtype", [f32, bf16])
@pytest.mark.parametrize("shape", SHAPES)
def test_long_sums_are_as_accurate_as_eagers(shape, dtype):
    def reductions(x):
        return x.sum(), x.sum(0), x.mean(-1), x.var(0), x.softmax(0), x.log_softmax(-1)

    assert_accurate(reductions, (torch.rand(shape) + 1).to(dtype))


@pytest.mark.parametrize("dtype", [f32, f16])
def test_softmax_of_special_rows(dtype):
    x = torch.randn(5, 300).to(dtype)
    x[0], x[1, ::2], x[2, 299], x[3, 7], x[4, 0] = -torch.inf, -torch.inf, torch.nan, torch.inf, 6e4
    assert_accurate(lambda x: (x.softmax(-1), x.log_softmax(-1), x.amax(-1)), x)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, w: (x * w).softmax(-1) * 2,
        lambda x, w: F.layer_norm(x + w, [300], w, w).relu(),
        lambda x, w: F.rms_norm(x, [300], w),
    ],
)
def test_row_ops_fuse_with_their_neighbours(function):
    inputs = torch.randn(2, 40, 300).to(bf16), torch.randn(300).to(bf16)
    assert count_launches(function, *inputs) == 1
    assert_accurate(function, *inputs)


@pytest.mark.parametrize("precision", ["fused", "native"])
@pytest.mark.parametrize("dtype", [f16, bf16])
def test_other_policies_stay_close(dtype, precision):
    def program(x, w):
        y = F.layer_norm(F.gelu(x @ w.T), [24]).softmax(-1)
        return (
            y,
            F.mish(x).amax(0),
            torch.where(x > 0, x.sin(), x.abs().logsumexp(0)),
            F.mse_loss(x, w[0].expand_as(x)),
        )

    inputs = torch.randn(9, 40).to(dtype), torch.randn(24, 40).to(dtype) / 6
    for got, want in zip(
        compiled(program, precision=precision)(*inputs), program(*inputs), strict=True
    ):
        assert got.dtype == dtype
        assert (got - want).float().norm() <= 8 * torch.finfo(dtype).eps * want.float().norm()


def test_reducing_one_element_then_broadcasting():
    def program(x, one):
        return x / one.amin(0, keepdim=True), x + one[0, 0].sum(0), one.amax(1).expand(3).argmax(0)

    assert_exact(program, torch.randn(4, 1), torch.randn(1, 1))


def test_a_single_row_keeps_what_it_computes_on_the_way():
    def program(x, y):
        return (x + y) * (x + y).square().mean(-1, keepdim=True).rsqrt()

    assert_accurate(program, *torch.randn(2, 1, 1, 64))
