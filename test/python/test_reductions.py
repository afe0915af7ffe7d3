"""Sizes that OpInfo's samples and the random graphs do not reach."""

import opmath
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


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("dynamic", [False, True])
def test_a_constant_row_has_no_variance(dtype, dynamic):
    def program(x):
        layers = torch.nn.functional
        norms = layers.layer_norm(x, x.shape[1:], eps=1e-12), layers.group_norm(x, 1, eps=1e-12)
        variance, mean = torch.var_mean(x, 1, keepdim=True)
        return *norms, layers.instance_norm(x[None], eps=1e-12), variance, x - mean, x.std(1)

    x = torch.tensor([[0.1], [0.7], [3.3], [1000.1]], dtype=dtype).repeat(1, 777)
    assert not any(y.any() for y in compiled(program, dynamic)(x))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_a_variance_is_finite_where_its_type_holds_it(dtype):
    def program(x):
        return x.var(1), (x * 1e15).std(1), torch.var_mean(x * 0 + 1e37, 1)

    x = torch.randn(2, 768, dtype=dtype) * 2e18
    torch.testing.assert_close(compiled(program)(x), program(x))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_scattered_sums_are_rounded_once(dtype):
    def program(x, index, source):
        rows = index[:, 0]
        return [
            x.scatter_add(0, index, source),
            x.scatter_reduce(0, index, source, "sum", include_self=False),
            x.index_add(0, rows, source),
            x.index_put((rows,), source, accumulate=True),
            torch.func.vjp(lambda x: x.gather(0, index), x)[1](source)[0],
            torch.func.vjp(lambda x: x[rows], x)[1](source)[0],
            torch.func.vjp(lambda x: x.index_select(0, rows), x)[1](source)[0],
        ]

    x, index = torch.zeros(3, 4, dtype=dtype), torch.ones(4096, 4, dtype=torch.int64)
    for y in compiled(program)(x, index, index.to(dtype)):
        assert y.tolist() == [[0] * 4, [4096] * 4, [0] * 4]


def test_alpha_times_the_source_may_be_out_of_range(tmp_path):
    def program(x, source):
        one = torch.ones_like(x)
        return [
            x.index_add(0, torch.arange(4), source, alpha=4),
            x.add(source, alpha=4),
            x.clone().add_(source, alpha=4),
            torch.addcdiv(x, source, one, value=4),
            x.clone().addcdiv_(source, one / 8, value=0.5),
            x.clone().addcmul_(source, one * 8, value=0.5),
        ]

    x, source = torch.full((4, 67), -60000).half(), torch.full((4, 67), 20000).half()
    opmath.export(program, (x, source), tmp_path / "a")
    for run in (compiled(program), opmath.load(tmp_path / "a")):
        assert all(y.eq(20000).all() for y in run(x, source))
