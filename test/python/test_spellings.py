"""However a weight is spelt, it is not widened: that would warn, and here a warning fails."""

import pytest
import torch
import torch.ao.quantization.fx._decomposed
import torch.nn.functional as F
import torchao.quantization  # noqa: F401 (registers its ops)
from support import Bound, assert_exact, bf16, e4m3, f16, f32, whole

ao, qd = torch.ops.torchao, torch.ops.quantized_decomposed
i8, u8 = torch.int8, torch.uint8


def nibbles(q):
    packed = q.view(u8)[:, :32]
    return torch.stack([packed & 15, packed >> 4], -1).flatten(1).to(i8) - 8


def halves(q):
    return torch.cat([(q[:, :32] << 4) >> 4, q[:, :32] >> 4], 1)


# From 64 by 64 codes, with 64 by 2 scales and zero points.
WEIGHTS = {
    "cast": lambda q, s, z: q.float(),
    "affine": lambda q, s, z: ao.dequantize_affine(q, [1, 32], s, z, i8),
    "channel": lambda q, s, z: qd.dequantize_per_channel(q, s[:, 0], z[:, 0], 0, -128, 127, i8),
    "input-channel": lambda q, s, z: qd.dequantize_per_channel(q, s[:, 0], None, 1, -128, 127, i8),
    "group": lambda q, s, z: qd.dequantize_per_channel_group(q, s, z, -128, 127, i8, 32, f32),
    "float8": lambda q, s, z: ao.dequantize_affine_float8_non_decomposed(q.to(e4m3), s, f32),
    "divided": lambda q, s, z: q.to(bf16).float() / s[:, :1],
    "two-scales": lambda q, s, z: 0.5 * (s[:, :1] * (q.int() - z[:, :1]).to(f16)) * s[0, 0],
    "offset": lambda q, s, z: q * s[:, :1] + z[:, :1],
    "repeated": lambda q, s, z: (q - z.repeat_interleave(32, 1)) * s.repeat_interleave(32, 1),
    "viewed": lambda q, s, z: ((q.view(64, 2, 32).float() - z[..., None]) * s[..., None]).flatten(
        1
    ),
    "flat": lambda q, s, z: (q.reshape(-1, 32) * s.reshape(-1, 1)).reshape(64, 64),
    "transposed": lambda q, s, z: (q.T.contiguous().float() * s[:, 0]).T,
    "joined": lambda q, s, z: torch.cat([q[:24] * s[:24, :1], q[24:] * s[0, 0]]),
    "nibbles": lambda q, s, z: nibbles(q) * s[:, :1],
    "halves": lambda q, s, z: halves(q) * s[:, :1],
}

# From that weight, 3 by 64 activations and some indices.
USES = {
    "linear": lambda w, x, i: F.linear(x, w, x[0]),
    "untransposed": lambda w, x, i: x @ w,
    "left": lambda w, x, i: w @ x.T,
    "vector": lambda w, x, i: w @ x[0] + torch.addmv(x[1], w.T, x[2]),
    "sliced": lambda w, x, i: x[:, :48] @ w[5:40:2, 16:].T,
    "chunked": lambda w, x, i: sum(F.linear(x, part) for part in w.chunk(2)),
    "gathered": lambda w, x, i: x @ w[i].T,
    "narrowed": lambda w, x, i: F.linear(x.to(bf16), w.to(bf16)),
    "bmm": lambda w, x, i: torch.bmm(x.expand(4, 3, 64), w.view(4, 16, 64).mT),
    "shared-by-batches": lambda w, x, i: torch.bmm(x.expand(2, 3, 64), w.T.expand(2, 64, 64)),
    "einsum": lambda w, x, i: torch.einsum("bk,hdk->hbd", x, w.view(4, 16, 64)),
    "einsum-of-heads": lambda w, x, i: torch.einsum(
        "bhd,nhd->bn", x.view(3, 2, 32), w.view(64, 2, 32)
    ),
    "einsum-of-outputs": lambda w, x, i: torch.einsum("hdk,bk->bdh", w.view(4, 16, 64), x),
    "convolution": lambda w, x, i: F.conv2d(x.view(1, 16, 3, 4), w.view(64, 16, 2, 2), padding=1),
    "embedding": lambda w, x, i: F.embedding(i, w),
    "tied": lambda w, x, i: F.linear(F.embedding(i, w).sign(), w),
    "bag": lambda w, x, i: F.embedding_bag(i.view(2, 3), w, mode="sum"),
}


def check(make_weight, use, **options):
    weights = whole(64, 64, dtype=i8), 2.0 ** whole(64, 2, bound=1), whole(64, 2, dtype=i8)
    model = Bound(lambda q, s, z, *inputs: use(make_weight(q, s, z), *inputs) + 0, *weights)
    assert_exact(model, whole(3, 64), torch.tensor([9, 0, 63, 9, 4, 5]), **options)


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.parametrize("name", WEIGHTS)
def test_weights(name, freeze):
    check(WEIGHTS[name], USES["linear"], freeze=freeze)


@pytest.mark.parametrize("weight", ["affine", "two-scales"])
@pytest.mark.parametrize("name", USES)
def test_uses(name, weight):
    check(WEIGHTS[weight], USES[name], freeze=weight == "affine")


@pytest.mark.sweep
def test_all_pairs():
    for make_weight in WEIGHTS.values():
        for use in USES.values():
            torch.compiler.reset()
            check(make_weight, use)


@pytest.mark.filterwarnings("ignore::opmath.WideningWarning")
def test_views_and_lookups_at_the_edges():
    def program(q, s, i):
        w = (q.view(6, 2, 4).float() * s[..., None]).view(6, 8)
        row = q[:1].float() / 4
        for _ in range(20):
            row = (row * row).clamp(max=4)
        return (
            w[:, 1:-1:2] * 2,
            w[:, 1::2] * 2,
            row[i],
            F.embedding_bag(i[None], (q[:, :1] * s[:, :1]).T) + 0,
        )

    assert_exact(program, whole(6, 8, dtype=i8), 2.0 ** whole(6, 2), torch.tensor([0, 0, 0]))


@pytest.mark.parametrize(("low", "high", "zero"), [(1, 15, 8), (0, 15, 16), (-8, 200, 3)])
def test_declared_ranges(low, high, zero):
    def product(q, s, z, x):
        w = qd.dequantize_per_channel_group(q, s, z, low, high, i8, 32, f32)
        return x @ w.T + 0, x @ qd.dequantize_per_tensor(
            q.T.contiguous(), 0.5, zero, low, high, i8
        ) + 0

    weights = whole(100, 64, dtype=i8) + 8, torch.ones(100, 2), torch.full((100, 2), zero, dtype=i8)
    assert_exact(Bound(product, *weights), whole(9, 64), freeze=True)
