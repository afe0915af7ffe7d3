"""Sorts, searches and scans."""

import pytest
import torch
from support import assert_accurate, assert_exact, assert_same_bits, bf16, compiled, f32, f64, whole


def with_ties(*shape, dtype):
    """Many equal elements, and every number that a sort treats specially."""
    x = whole(*shape, dtype=dtype, bound=100)
    if dtype.is_floating_point:
        special = [0.0, -0.0, torch.inf, -torch.inf, torch.nan, -torch.nan]
    else:
        special = [torch.iinfo(dtype).min, torch.iinfo(dtype).max]
    special = torch.tensor(special, dtype=dtype).repeat(x.numel() // 40 + 1)
    x.view(-1)[torch.randperm(x.numel())[: len(special)]] = special
    return x


def check_sorts(length, dtype):
    counts = 1, 5, length // 4, length - 1

    def program(x):
        sorts = x.sort(stable=True), x.T.sort(dim=0, descending=True, stable=True)
        return sorts, [x.topk(k, largest=k != 5) for k in counts]

    x = with_ties(3, length, dtype=dtype)
    sorts, tops = compiled(program)(x)
    assert_same_bits(sorts, program(x)[0])
    # Eager's topk breaks ties in no stated order. Ours is that of a stable sort.
    for k, top in zip(counts, tops, strict=True):
        assert_same_bits(top, [y[:, :k] for y in x.sort(stable=True, descending=k != 5)])


@pytest.mark.parametrize(
    ("length", "dtype"), [(37, f32), (64, torch.uint8), (65, bf16), (333, torch.int64), (1500, f64)]
)
def test_sorts(length, dtype):
    check_sorts(length, dtype)


@pytest.mark.parametrize(("length", "dtype"), [(20, bf16), (150, f32)])
def test_sorts_on_a_gpu(length, dtype, gpu):
    check_sorts(length, dtype)


def test_a_router_serves_every_number_of_tokens():
    def route(scores):
        best = scores.topk(2, dim=0)
        return best, scores.topk(2).indices.flatten().sort(stable=True)

    run = compiled(route)
    torch._dynamo.mark_dynamic(first := torch.randn(5, 8), 0)
    run(first)
    with torch.compiler.set_stance("fail_on_recompile"):
        for x in torch.randn(3, 8), torch.randn(301, 8):
            assert_same_bits(run(x), route(x))


def test_nucleus_sampling_keeps_eagers_tokens():
    def keep_nucleus(logits):
        ordered, tokens = logits.sort(descending=True)
        is_dropped = ordered.softmax(-1).cumsum(-1) > 0.9
        return logits.masked_fill(is_dropped.scatter(1, tokens, is_dropped), -torch.inf)

    assert_exact(keep_nucleus, 4 * torch.randn(2, 5000))


def test_order_statistics_take_nan_as_eager_does():
    def program(x):
        found = x.median(1), x.nanmedian(1), x.cummax(1), x.cummin(0), x.max(1)
        return found, x.median(), x.nanmedian(), x.kthvalue(3).values, x.argmin(0)

    x = whole(4, 11)
    x[1, 3], x[2, 1:] = torch.nan, torch.nan
    assert_exact(program, x)


def test_a_search_for_one_number_converts_it_to_the_type_of_the_bounds():
    assert_exact(torch.searchsorted, torch.tensor([1, 2, 3]).half(), torch.tensor(1.0001))


def check_scans():
    def program(x, codes):
        floats = x.cumsum(0), x.cumsum(1), x.flatten().cumsum(0), (x / 9 + 1).to(bf16).cumprod(2)
        return floats, codes.cumsum(2, dtype=torch.int8), (codes > 0).cumsum(1), codes.cummax(2)

    assert_accurate(program, torch.randn(3, 70, 21), whole(3, 70, 21, dtype=torch.int8, bound=99))


def test_scans():
    check_scans()


def test_scans_on_a_gpu(gpu):
    check_scans()


def test_a_float_scan_serves_every_length_in_eagers_order():
    run = compiled(lambda x: (x.cumsum(0), x.cumsum(1)), dynamic=True)
    run(torch.randn(3, 5))
    with torch.compiler.set_stance("fail_on_recompile"):
        x = torch.randn(19, 3001)
        assert_same_bits(run(x), (x.cumsum(0), x.cumsum(1)))
