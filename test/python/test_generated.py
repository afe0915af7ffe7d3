"""Operands that their reader computes. A WideningWarning fails any of these tests."""

import opmath
import pytest
import torch
import torch.nn.functional as F
from quantized import Each, octets, powers
from support import Bound, assert_accurate, assert_exact, assert_same_bits, bf16, compiled, whole

N, K = 100, 264


def codes(*shape):
    return whole(*shape, dtype=torch.int8)


def nibbles(packed):
    return torch.cat([packed & 15, packed >> 4], -1)


def make_layers():
    def linear(decode, *weights):
        return Bound(lambda *given: F.linear(given[-1], decode(*given[:-1])), *weights)

    return Each(
        linear(lambda book, i: book[i.long()].flatten(1), whole(256, 4), octets(N, K // 4)),
        linear(
            lambda books, i: books[torch.arange(2), i.long()].sum(2).flatten(1),
            whole(2, 256, 8),
            octets(N, K // 8, 2),
        ),
        linear(lambda b, q: b.gather(1, nibbles(q).long()), whole(N, 16), octets(N, K // 2)),
        linear(lambda q, s, a, b: q * s + b @ a,
               codes(N, K), powers(N, 1), whole(4, K), whole(N, 4)),
        linear(lambda q, s: (q * s).clamp(-1, 1).flip(1), codes(N, K), powers(N, 1)),
        linear(lambda q: (q[:, None] >> torch.arange(4)[:, None] * 8 & 7).flatten(0, 1).T.float(),
               torch.randint(2**31, (K // 4, N), dtype=torch.int32)),
        Bound(lambda q, x: (nibbles(q).float().abs() @ x.T).T, octets(N, K // 2)),
    )  # fmt: skip


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.usefixtures("each_cpu")
def test_products(freeze):
    assert_exact(make_layers(), whole(1, K), whole(30, K), freeze=freeze)


@pytest.mark.usefixtures("gpu")
def test_products_on_a_gpu():
    assert_exact(make_layers(), whole(1, K), whole(10, K))


def test_no_product_stores_its_weight():
    report = opmath.explain(make_layers(), whole(1, K))
    assert report.count("decoded as it is read") == 7


@torch.no_grad()
def test_a_code_past_its_codebook_is_an_error():
    model = Bound(lambda book, i, x: F.linear(x, book[i.long()]), whole(200), octets(N, K))
    for freeze in (False, True):
        with pytest.raises(IndexError, match="index out of range for a dimension of size 200"):
            compiled(model, freeze=freeze)(whole(2, K))


def look_up(levels, q, scale, ids):
    table = levels[nibbles(q).long()] * scale
    return F.embedding(ids, table), F.embedding_bag(ids, table, mode="sum")


def attend(k, v, scale, query):
    keys, values = (k * scale).to(query.dtype), (nibbles(v) - 8.0) * scale
    return F.scaled_dot_product_attention(query, keys, values.to(query.dtype), enable_gqa=True)


def make_cache(length):
    return codes(1, 2, length, 48), octets(1, 2, length, 24), powers(1, 2, length, 1) / 8


@pytest.mark.parametrize("target", ["cpu", "gpu"])
def test_tables_and_caches(target, request):
    if target == "gpu":
        request.getfixturevalue("gpu")
    table = Bound(look_up, whole(16), octets(500, 36), powers(500, 1))
    assert_exact(table, torch.randint(500, (3, 4)))
    for queries in (1, 20):
        assert_accurate(attend, *make_cache(200), torch.randn(1, 4, queries, 48))


@torch.no_grad()
def test_a_cache_of_dynamic_length(compilations):
    run = compiled(attend, dynamic=True)
    for length in (300, 77):
        inputs = *make_cache(length), torch.randn(1, 4, 1, 48)
        for tensor in inputs:
            torch._dynamo.mark_static(tensor, [0, 1, 3])
        torch.testing.assert_close(run(*inputs), attend(*inputs))
    assert len(compilations) == 1


def experts(q, scale, plain, x, picks):
    """One product with quantized matrices and an epilogue, and one with plain ones."""
    w = (nibbles(q[picks]) - 8.0) * scale[picks]
    return torch.bmm(x[:, None], w.to(x.dtype).mT).relu(), torch.bmm(x[:, None], plain[picks].mT)


def make_experts(dtype=torch.float32):
    return Bound(experts, octets(5, 120, 32), powers(5, 120, 1), whole(5, 120, 64, dtype=dtype))


@pytest.mark.parametrize("freeze", [False, True])
@torch.no_grad()
def test_rows_pick_their_expert(freeze):
    model = make_experts()
    run = compiled(model, dynamic=True, freeze=freeze)
    # Experts get no row, one, a few, and more than a tile.
    for counts in ([0, 1, 0, 1, 0], [3, 0, 16, 17, 1], [0, 200, 0, 0, 40]):
        picks = torch.arange(5).repeat_interleave(torch.tensor(counts))
        inputs = whole(len(picks), 64), picks[torch.randperm(len(picks))]
        torch._dynamo.mark_static(inputs[0], 1)
        assert_same_bits(run(*inputs), model(*inputs))
    report = opmath.explain(model, *inputs, freeze=freeze)
    assert report.count("one matrix picked for each row") == 2
    assert ("packed in 4 bits" in report) == freeze
    with pytest.raises(IndexError, match="index out of range"):
        run(whole(2, 64), torch.tensor([0, 5]))


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.usefixtures("gpu")
def test_rows_pick_their_expert_on_a_gpu(freeze):
    inputs = whole(3, 64, dtype=bf16, bound=1), torch.tensor([4, 0, -1])
    assert_exact(make_experts(bf16), *inputs, freeze=freeze)


def test_an_input_of_plain_floats_is_no_quantized_weight():
    def twice_read(x):
        wide = x.double()
        return (wide.softmax(0) @ wide.T).float()

    assert_accurate(twice_read, whole(256, 256, dtype=bf16))
