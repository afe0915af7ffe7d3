"""All other kernels for NVIDIA GPUs, on the emulator."""

import copy
import re

import pytest
import torch
import torch.nn.functional as F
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
    steps_apart,
    swept,
    whole,
)


@pytest.mark.parametrize("dtype", [f16, bf16])
def test_the_founding_silu(dtype, gpu):
    x = every(dtype)
    assert steps_apart(compiled(F.silu)(x), F.silu(x)).max() <= 1
    accesses = set(re.findall(r"\b(?:ld|st)\.global\S*", gpu.get_ptx()))
    assert accesses == {"ld.global.nc.v4.b32", "st.global.v4.b32"}


def test_arithmetic_and_casts_are_exact(gpu):
    def compute(x, y, codes):
        narrow = [x.to(dtype) for dtype in (e4m3, e5m2, f16, bf16)]
        wide = [codes.view(dtype).float() for dtype in (e4m3, e5m2)]
        return *narrow, *wide, x * y + x, x / y, (x.to(bf16) * 1.3 + 1) * 0.7, x.round(), x < y

    special = torch.tensor([0.0, -0.0, torch.inf, -torch.inf, torch.nan, 1e-40, 464, 57344 * 1.1])
    x = torch.cat([special, torch.randn(4091) * 4 ** (3 * torch.randn(4091))])
    assert_exact(compute, x, x.flip(0), every(torch.uint8))


@pytest.mark.parametrize("dtype", [f32, f64])
def test_functions_come_from_libdevice(dtype, gpu):
    names = "exp expm1 log1p tanh erf sin cos sqrt".split()
    x = torch.cat([torch.rand(60, dtype=dtype) * 9, torch.tensor([0, 1e30, torch.inf, torch.nan])])
    assert_accurate(lambda x: [x ** x.flip(0), *(getattr(x, name)() for name in names)], x)
    assert not re.search(r"\.extern \.func|\bcall\b", gpu.get_ptx())


def test_views_and_gathers(gpu):
    def move(x, table, ids):
        return (
            x.mT + 1,
            torch.cat([x[:, 1:], x[:, ::2]], 1),
            table[ids],
            x.cumsum(1),
            F.pad(x, (1, 2)),
        )

    assert_exact(move, whole(9, 40), whole(30, 16, dtype=bf16), torch.randint(30, (11,)))


@pytest.mark.parametrize("shape", [(1, 4096), (37, 7), (5, 1001), (3, 40000)])
def test_rows(shape, gpu):
    def normalize(x):
        return x.softmax(-1), F.layer_norm(x, x.shape[-1:]), F.rms_norm(x, x.shape[-1:])

    assert_accurate(normalize, torch.randn(shape).to(bf16))
    assert "shfl.sync" in gpu.get_ptx()


def test_reductions_along_each_dimension(gpu):
    def reduce(x, ids):
        return (
            x.sum(0),
            x.amax(1),
            x.sum((0, 2)),
            x.sum(),
            x.argmax(-1),
            ids.sum(1),
            (ids > 6).any(0),
        )

    assert_exact(reduce, whole(70, 33, 64), whole(50, 90, dtype=torch.int64))


@pytest.mark.parametrize(
    ("dtype", "queries", "depth"), [(bf16, 70, 64), (f16, 9, 16), (bf16, 1, 128), (f32, 5, 20)]
)
@torch.no_grad()
def test_attention(dtype, queries, depth, gpu):
    def attend(q, k, v, mask):
        return torch.stack(
            [
                F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True),
                F.scaled_dot_product_attention(q, k, v, attn_mask=mask, enable_gqa=True),
            ]
        )

    q, (k, v) = (
        torch.randn(1, 4, queries, depth).to(dtype),
        torch.randn(2, 1, 2, 150, depth).to(dtype),
    )
    mask = torch.rand(queries, 150) < 0.7
    mask[1:2] = False
    exact = attend(q.double(), k.double(), v.double(), mask)
    got, eager = compiled(attend)(q, k, v, mask), attend(q, k, v, mask)
    assert (got - exact).norm() <= 2 * (eager - exact).norm()
    assert ("mma.sync" in gpu.get_ptx()) == (dtype != f32)


def test_bags(gpu):
    def reduce(codes, scale, ids, offsets, weights):
        table = codes.float() * scale
        return (
            F.embedding_bag(ids, table, offsets, mode="sum", per_sample_weights=weights),
            F.embedding_bag(ids, table, offsets, mode="max", padding_idx=3),
            F.embedding_bag(ids[:16].view(4, 4), table[:, :5], mode="mean"),
        )

    table = whole(20, 48, dtype=torch.int8), 2 ** whole(20, 1, bound=2)
    assert_exact(reduce, *table, torch.randint(20, (23,)), torch.tensor([0, 9, 9, 10]), whole(23))


@pytest.mark.parametrize("dtype", [bf16, f32, torch.int8])
def test_transposes(dtype, gpu):
    def turn(x, y, odd):
        return x.mT.contiguous(), y + x.mT, odd.T.contiguous()

    shapes = (2, 136, 24), (24, 136), (19, 37)
    assert_exact(turn, *(whole(*shape, dtype=dtype) for shape in shapes))
    assert len(re.findall(r"ld\.global\S*\.(?:v\d|b64)", gpu.get_ptx())) >= 8


def test_rotary_embedding_and_a_caches_writes_are_one_kernel(gpu):
    def step(keys, values, rows, q, k, v, cos, sin):
        def rotate(x):
            return x * cos + torch.cat([-x[:, 8:], x[:, :8]], 1) * sin

        keys.index_put_((rows,), rotate(k))
        values.index_put_((rows,), v)
        return rotate(q)

    caches, inputs = list(whole(2, 9, 16, dtype=bf16)), torch.randn(5, 3, 16).to(bf16)
    own = [x.clone() for x in caches]
    arguments = torch.tensor([7, 2, 4]), *(x.clone() for x in inputs)
    assert_same_bits([compiled(step)(*own, *arguments), own], [step(*caches, *arguments), caches])
    assert sum("vote" in kernel for kernel in gpu.get_ptx().split(".entry ")) == 1
    assert gpu.get_ptx().count(".entry ") <= 2


def test_scatters_keep_their_order(gpu):
    def scatter(x, ids, rows):
        return (
            x.index_add(0, ids, rows),
            x.index_put((ids,), rows),
            x[:, 0].index_add(0, ids, rows[:, 0]),
        )

    assert_exact(scatter, torch.randn(45, 12), torch.randint(45, (150,)), torch.randn(150, 12))


@pytest.mark.parametrize("dynamic", [*swept(False), True])
@torch.no_grad()
def test_llama(dynamic, gpu):
    model, inputs = pytest.importorskip("models").llama()
    model = model.eval().to(bf16)
    exact = copy.deepcopy(model).double()(**inputs).logits
    got, eager = (run(**inputs).logits for run in (compiled(model, dynamic), model))
    assert (got - exact).norm() <= 2 * (eager - exact).norm()


def test_attention_keeps_an_infinite_value(gpu):
    q, k, v = (whole(1, 1, n, 16, dtype=f16, bound=1) for n in (8, 3, 3))
    v[..., 2, 0] = torch.inf
    assert compiled(F.scaled_dot_product_attention)(q, k, v)[..., 0].isposinf().all()
