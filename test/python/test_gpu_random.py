"""Seeded random shapes and formats, through whichever schedule sm_90a chooses for them."""

import random

import pytest
import torch
import torch.nn.functional as F
from support import Bound, assert_same_bits, bf16, compiled, e4m3, f16, f32, swept, whole
from torch.utils import _pytree as pytree

pytestmark = pytest.mark.parametrize("gpu", [90], indirect=True)
SEEDS = [*range(3), *swept(*range(3, 150))]


def pick_size(chance, most):
    """Often at the edge of a tile."""
    edge = 2 ** chance.randint(0, most.bit_length() - 1) + chance.choice([-1, 0, 0, 1])
    return max(chance.choice([edge, chance.randint(1, most)]), 1)


@pytest.mark.parametrize("seed", SEEDS)
@torch.no_grad()
def test_product(seed, gpu):
    chance = random.Random(seed)
    dtype = chance.choice([bf16, bf16, f16, f32])
    code = chance.choice([dtype, torch.int8, torch.int8, torch.uint8, e4m3])
    group, groups = chance.choice([16, 32, 48, 64, 128, 256]), chance.choice([1, 1, 2, 3, 8])
    rows, columns, has_zero = pick_size(chance, 300), pick_size(chance, 200), chance.random() < 0.3
    is_packed, scale_type = (
        code == torch.uint8 and chance.random() < 0.7,
        chance.choice([dtype, f32]),
    )
    finish = chance.choice(
        [torch.relu, torch.Tensor.float, lambda y: y.T.contiguous(), lambda y: y]
    )

    def linear(codes, scale, zero, x):
        weight = (codes & 15 if is_packed else codes).to(scale_type)
        weight = (weight - zero.to(scale_type) if has_zero else weight) * scale
        return finish(F.linear(x, weight.flatten(1).to(dtype)))

    model = Bound(
        linear,
        torch.randint(8, (columns, groups, group)).to(code),
        2 ** whole(columns, groups, 1, dtype=scale_type, bound=1),
        torch.randint(8, (columns, groups, 1)).to(code),
    )
    x = whole(rows, groups * group, dtype=dtype, bound=1)
    if rows > 1 and chance.random() < 0.2:
        torch._dynamo.mark_dynamic(x, 0)
    assert_same_bits(compiled(model, dynamic=None, freeze=is_packed)(x), model(x))


PROLOGUES = [
    lambda x: x - x.amax(-1, keepdim=True),
    lambda x: x - x.amin(),
    lambda x: x * x.amax(-2, keepdim=True),
    lambda x: x.flip(-1) + x.flip(-2),
    lambda x: (x * 2).mT.contiguous().mT,
    lambda x: (x > 0).to(x.dtype)[..., :1, :].expand_as(x),
    lambda x: (x + 1)[..., ::2, :],
    lambda x: torch.cat([-x, x], -1)[..., 1 : x.shape[-1] + 1],
    lambda x: x.abs().sum(-1, keepdim=True).clamp(max=2) * x,
]
GATES = [
    lambda a, b: a.relu() * b,
    lambda a, b: a.float() - b.float(),
    lambda a, b: (a.mT * b.mT).contiguous(),
    lambda a, b: (a + torch.arange(a.shape[-1])).flip(-1) * b,
    lambda a, b: (a + b, a),
    lambda a, b: (a > 0).flatten() * b.flatten(),
    lambda a, b: a.amax(-1, keepdim=True) + b,
]


@pytest.mark.parametrize("seed", SEEDS)
@torch.no_grad()
def test_prologues_and_gates(seed, gpu):
    chance = random.Random(seed)
    dtype = chance.choice([bf16, f16, f32])
    code = chance.choice([dtype, torch.int8])
    prologues, gate = chance.choices(PROLOGUES, k=2), chance.choice(GATES)

    def layer(x, *weights):
        h = prologues[1](prologues[0](x))
        return gate(*(h @ weight.to(dtype).mT for weight in weights))

    batch, rows = chance.choice([(), (), (1,), (2,)]), pick_size(chance, chance.choice([4, 8, 64]))
    terms = chance.choice([pick_size(chance, 300), 128, 384, 1152, 2048])
    shape = *chance.choice([(), batch]), pick_size(chance, 70), terms
    inputs = [whole(*batch, rows, terms, dtype=dtype, bound=1)]
    inputs += [whole(*shape, dtype=code, bound=1) for _ in range(2)]
    got, want = (pytree.tree_leaves(run(*inputs)) for run in (compiled(layer), layer))
    assert all(map(torch.equal, got, want))


@pytest.mark.parametrize("seed", SEEDS)
@torch.no_grad()
def test_attention(seed, gpu):
    chance = random.Random(seed)
    dtype, depth = chance.choice([bf16, f16, f32]), chance.choice([16, 24, 32, 64, 80, 96, 128])
    batch, shared, heads = chance.randint(1, 2), chance.randint(1, 2), chance.choice([1, 2, 3, 7])
    queries, keys = (
        pick_size(chance, 9 if heads > 2 or dtype == f32 else 200),
        pick_size(chance, 400),
    )
    masking = chance.choice(["none", "causal", "mask"])
    mask = torch.rand(batch, shared * heads, queries, keys) < 0.8 if masking == "mask" else None

    def attend(q, k, v):
        return F.scaled_dot_product_attention(
            q.transpose(1, 2), k, v, mask, is_causal=masking == "causal", enable_gqa=True
        )

    inputs = (
        torch.randn(batch, queries, shared * heads, depth).to(dtype),
        *(torch.randn(batch, shared, keys, depth).to(dtype) for _ in range(2)),
    )
    exact = attend(*(x.double() for x in inputs))
    got = compiled(attend, dynamic=chance.random() < 0.2)(*inputs)
    assert (got - exact).norm() <= 2 * (attend(*inputs) - exact).norm()
