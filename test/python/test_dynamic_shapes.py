"""One program serves every size."""

import logging
import re

import opmath
import pytest
import torch
import torch.nn.functional as F
import torchao.quantization as ao
from support import (
    Bound,
    assert_as_accurate,
    assert_same_bits,
    bf16,
    compiled,
    run_tool,
    to_float64,
    whole,
)
from torch.utils import _pytree as pytree

# The first are distinct, or tracing would take them for one size.
SIZES = [(3, 7), (2, 2), (5, 3), (4, 4), (2, 67), (9, 33)]

# Of a batch of sequences of 24 elements.
EXACT = {
    "pointwise": lambda x: (x * 2 + x[0]).to(bf16).relu(),
    "sizes-as-data": lambda x: x * x.shape[0] + torch.full((24,), x.shape[1] // 2) + 0,
    "reshapes": lambda x: (x.transpose(0, 1).reshape(-1, 12) + 1).view(x.shape[1], -1, 8) * 2,
    "slices": lambda x: (x[:, -1] + 1, x[:, 1:] + x[:, :-1], x[:, ::2] * 2, x[-1:, :, 3:] - 1),
    "cat": lambda x: torch.cat([x, x[:, :1] + 1, x.abs()], 1).to(torch.int8) + 1,
    "pad": lambda x: F.pad(x, (0, 0, 2, 1), value=3),
    "positions": lambda x: torch.arange(x.shape[0], x.shape[0] + x.shape[1])[:, None] + x,
    "triangle": lambda x: (x @ x.mT).tril() + 0,
    "reductions": lambda x: (
        x.sum() + 0,
        x.sum(1) + 0,
        x.amax((0, 2)),
        x.argmax(1),
        x.mT.contiguous().amin(-1),
    ),
    "cumsum": lambda x: (x[..., 0] > 0).cumsum(1),
    "gather": lambda x: x.gather(1, x.long().abs() % x.shape[1]) + x.flip(1),
    "scatter": lambda x: x.index_copy(1, torch.tensor([1]), x[:, :1] + 1),
    "expand": lambda x: x[:1, :1].expand(x.shape[0], x.shape[1], -1) + 1,
    "bmm": lambda x: (x @ x.mT) @ x + 0,
    "convolution": lambda x: F.conv1d(x.mT, torch.ones(5, 24, 2), stride=2, padding=1) + 0,
    "bags": lambda x: F.embedding_bag(x[..., 0].long().abs(), torch.eye(8), mode="sum"),
    "returned-size": lambda x: ((x + 1).flatten(0, 1)[1:], x.shape[0] * x.shape[1] + 1),
}
ROUNDED = {
    "softmax": lambda x: (x.softmax(1), x.softmax(2), (x @ x.mT).softmax(-1)),
    "norms": lambda x: (F.layer_norm(x, [24]), x.mean(1), x.var((0, 1))),
    "attention": lambda x: F.scaled_dot_product_attention(
        x[None], x[None], x[None], is_causal=True
    ),
    "masked-attention": lambda x: F.scaled_dot_product_attention(
        x[None, :, -1:], x[None], x[None], x[None, :, None, :, 0]
    ),
}


def make(*sizes):
    x = whole(*sizes, 24)
    torch._dynamo.mark_static(x, 2)
    return x


@pytest.mark.parametrize("name", EXACT)
def test_exact_programs(name, compilations, each_cpu):
    run = compiled(EXACT[name], dynamic=True)
    for x in map(make, *zip(*[(3, 7), *((b, s + 2) for b, s in SIZES)], strict=True)):
        results = pytree.tree_map(torch.as_tensor, (run(x), EXACT[name](x)))
        assert_same_bits(*results)
    assert len(compilations) == 1


@pytest.mark.parametrize("name", ROUNDED)
def test_rounded_programs(name, compilations, each_cpu):
    run, function = compiled(ROUNDED[name], dynamic=True), ROUNDED[name]
    for sizes in SIZES:
        x = make(*sizes).normal_()
        results = map(pytree.tree_leaves, (run(x), function(x), function(to_float64(x))))
        for got, eager, exact in zip(*results, strict=True):
            assert_as_accurate(got, eager, exact, exact.abs().max())
    assert len(compilations) == 1


@pytest.mark.parametrize("dtype", [torch.float32, bf16])
@pytest.mark.parametrize("freeze", [False, True])
def test_each_schedule_of_a_product(dtype, freeze, compilations, each_cpu):
    def products(w, v, x):
        return [(x @ each.to(dtype)).relu() + 0 for each in (w.T, v, w[:2].T)]

    model = Bound(products, whole(128, 24, dtype=torch.int8), whole(24, 131, dtype=torch.int8))
    run = compiled(model, dynamic=True, freeze=freeze)
    for rows in (7, 2, 4, 5, 16, 17, 144, 145, 300):
        x = whole(rows, 24, dtype=dtype)
        assert_same_bits(run(x), model(x))
    assert len(compilations) == 1


@pytest.mark.parametrize("dtype", [torch.float32, bf16])
def test_all_sizes_of_a_product(dtype, compilations, each_cpu):
    def products(x, w, v):
        return [(rows @ each).relu() + 0 for rows in (x, x[:1]) for each in (w.T, v)]

    run = compiled(products, dynamic=True)
    for m, k, n in [
        (7, 9, 11),
        (2, 2, 2),
        (3, 300, 65),
        (16, 64, 32),
        (17, 31, 300),
        (140, 513, 7),
    ]:
        inputs = [whole(*shape, dtype=dtype) for shape in ((m, k), (n, k), (k, n))]
        assert_same_bits(run(*inputs), products(*inputs))
    (text,) = compilations
    assert (
        run_tool("opmath-compile", "--emit=report", "-o", "-", text=text).stdout.count("matmul of")
        == 4
    )


def test_an_odd_dynamic_depth_takes_nothing_from_the_next_row():
    run = compiled(lambda x, w: x @ w.T, dynamic=True)
    for k in (33, 64, 301):
        x, w = whole(40, k, dtype=bf16), whole(70, k, dtype=bf16)
        x[1::2, 0] = w[1::2, 0] = torch.nan
        assert_same_bits(run(x, w), x @ w.T)


def test_a_softmax_or_a_norm_of_dynamic_rows_is_one_kernel(compilations):
    def rows(x):
        return x.softmax(-1), x * x.square().mean(-1, keepdim=True).rsqrt()

    run = compiled(rows, dynamic=True)
    for size in (5, 16, 47, 1000):
        x = torch.randn(3, size)
        for got, eager, exact in zip(run(x), rows(x), rows(x.double()), strict=True):
            assert_as_accurate(got, eager, exact, exact.abs().max())
    (text,) = compilations
    assert run_tool("opmath-opt", "--opmath-to-cpu", text=text).stdout.count("plan.launch") == 2


@pytest.mark.parametrize(
    "config",
    [
        ao.Int8DynamicActivationInt8WeightConfig(),
        ao.Int8DynamicActivationIntxWeightConfig(torch.int4, ao.PerGroup(32)),
    ],
)
@torch.no_grad()
def test_quantized_activations(config, compilations):
    model = torch.nn.Sequential(torch.nn.Linear(64, 128)).to(bf16)
    ao.quantize_(model, config)
    run = compiled(model, dynamic=True, freeze=True)
    for sizes in SIZES:
        x = torch.randn(*sizes, 64).to(bf16)
        assert (run(x) - model(x)).float().norm() <= 2**-7 * model(x).float().norm()
    assert len(compilations) == 1
    report = run_tool("opmath-compile", "--emit=report", "-o", "-", text=compilations[0]).stdout
    assert "in integers" in report


def test_strided_inputs_and_gradients(compilations):
    def program(x, w):
        return (x @ w).relu().sum(1)

    run, w = compiled(program, dynamic=True), whole(24, 5).requires_grad_()
    for sizes in SIZES[:4]:
        x = whole(*sizes, 48)[..., ::2].requires_grad_()
        got, want = (torch.autograd.grad(f(x, w).sum(), [x, w]) for f in (run, program))
        assert all(map(torch.equal, got, want))


def test_what_needs_a_size_is_compiled_for_each(compilations, caplog):
    run = compiled(lambda x: x.median(1), dynamic=True)
    with caplog.at_level(logging.INFO, "opmath"):
        for sizes in [(3, 5), (3, 6), (3, 5)]:
            x = whole(*sizes)
            assert_same_bits(run(x), x.median(1))
    assert len(compilations) == 2
    assert "compiled for each shape: it needs the value of" in caplog.text


def clear_the_far_end(x):
    y = x + 1
    y[4096:] = 0
    return y


@pytest.mark.parametrize(
    "function",
    [
        clear_the_far_end,
        lambda x: x + x[::4],
        lambda x: x.masked_fill(x > 0, x.shape[0]),
        lambda x: F.max_pool2d(x, 2).view(x.shape[0], 25) + 1,
    ],
)
def test_what_guards_decide(function):
    run = compiled(function, dynamic=True)
    for shape in [(3, 10, 11), (4, 11, 10)]:
        x = whole(*shape)
        assert_same_bits(run(x), function(x))


@torch.no_grad()
def test_block_scales_of_a_dynamic_size():
    def function(codes, scale):
        return torch.ops.torchao.dequantize_affine_float8_non_decomposed(
            codes, scale, torch.float32
        )

    ours = compiled(function, dynamic=True)
    for count in (2, 4, 64):
        inputs = whole(64, 64, dtype=torch.float8_e4m3fn), whole(count, count)
        assert_same_bits(ours(*inputs), function(*inputs))


@torch.no_grad()
def test_many_sizes_in_one_formula():
    def function(*parts):
        return torch.cat(parts).view(-1, 1).expand(-1, 2) + 1

    parts = [whole(2 + i) for i in range(40)]
    assert_same_bits(compiled(function, dynamic=True)(*parts), function(*parts))


def make_expert():
    codes, scale = torch.randint(-9, 9, (512, 256), dtype=torch.int8), torch.full((512, 1), 0.5)
    return Bound(lambda q, s, x: torch.nn.functional.linear(x, q * s), codes, scale)


def test_a_size_that_is_marked_as_unbacked(compilations):
    model = make_expert()
    run = compiled(model)
    for rows in (5, 1, 0, 9):
        torch._dynamo.decorators.mark_unbacked(x := whole(rows, 256), 0)
        assert_same_bits(run(x), model(x))
    assert len(compilations) == 1


def test_rows_that_the_data_decides():
    def route(x, gate):
        chosen = (gate > 0).nonzero()[:, 0]
        y = expert(x[chosen])
        return x.new_zeros(8, 512).index_add(0, chosen, y), y.sum(0), y.cumsum(0)

    expert, x, run = make_expert(), whole(8, 256), compiled(route, fallback=True)
    with pytest.warns(opmath.FallbackWarning) as caught:
        for count in (4, 0, 1, 8):
            gate = (torch.randperm(8) < count).int()
            assert_same_bits(run(x, gate), route(x, gate))
    said = "".join(str(x.message) for x in caught if x.category is opmath.FallbackWarning)
    assert re.findall(r"support aten\.(\w+)", said) == ["nonzero"]
