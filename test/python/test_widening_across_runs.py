"""Neither an op that runs in PyTorch nor a backward graph separates a decode from its product."""

import re

import pytest
import torch
import torch.nn.functional as F
from support import Bound, assert_same_bits, compiled, foreign_sort, whole

N, K = 48, 64
pytestmark = pytest.mark.filterwarnings("ignore::opmath.FallbackWarning")


def decode_bytes(codes, scale):
    return codes * scale


def decode_words(words, scale):
    codes = torch.cat([words >> 4 * i & 15 for i in range(8)], 1)
    return (codes.float() - 8) * scale


def make_weights(decode):
    is_packed = decode is decode_words
    codes = (
        whole(N, K // 8, dtype=torch.int32, bound=2**31 - 1)
        if is_packed
        else whole(N, K, dtype=torch.int8)
    )
    return codes, torch.full((N, 1), 0.25)


def count_largest_result(texts):
    """In elements, among all that the native programs give back."""
    results = "".join(re.search(r"func.func .* -> \((.*)\)", text)[1] for text in texts)
    shapes = re.findall(r"tensor<((?:\d+x)+)", results)
    return max(torch.Size(map(int, shape.split("x")[:-1])).numel() for shape in shapes)


@pytest.mark.parametrize("decode", [decode_bytes, decode_words])
@torch.no_grad()
def test_each_run_decodes_the_weight_again(decode, compilations):
    def function(codes, scale, x):
        w = decode(codes, scale)
        first, second = w.chunk(2)
        y = foreign_sort(F.linear(x, w))[0]
        return y, F.linear(F.dropout(x, 0.5), first), F.linear(foreign_sort(x)[0], second)

    model, x, results = Bound(function, *make_weights(decode)), whole(2, K), []
    for run in (compiled(model, fallback=True), model):
        torch.manual_seed(1)
        results.append(run(x))
    assert_same_bits(*results)
    assert count_largest_result(compilations) <= x.numel()


@torch.no_grad()
def test_picked_experts_are_decoded_after_a_fallback(compilations):
    def function(codes, scale, x, chosen):
        chosen = chosen + 1
        w = codes[chosen] * scale[chosen]
        return w @ foreign_sort(x)[0][..., None]

    model = Bound(function, whole(4, N, K, dtype=torch.int8), torch.full((4, N, 1), 0.5))
    inputs = whole(2, K), torch.tensor([2, 0])
    assert_same_bits(compiled(model, fallback=True)(*inputs), model(*inputs))
    assert count_largest_result(compilations) <= 2 * K


@torch.no_grad()
def test_a_fallback_within_the_decode_runs_once(compilations):
    def function(codes, scale, order, x):
        w = (codes * scale)[:, foreign_sort(order)[1]]
        return F.linear(x, w), F.linear(foreign_sort(x)[0], w)

    model, x = Bound(function, *make_weights(decode_bytes), torch.randperm(K)), whole(2, K)
    run = compiled(model, fallback=True)
    assert_same_bits(run(x), model(x))
    assert count_largest_result(compilations) <= x.numel()
    with torch.profiler.profile() as profile:
        run(x)
    assert [event.name for event in profile.events()].count("aten::sort") == 2


@pytest.mark.filterwarnings("ignore::opmath.WideningWarning")
@torch.no_grad()
def test_pytorch_may_read_or_return_the_wide_weight():
    def function(codes, scale, x):
        w = codes * scale
        rows = w[1:].as_strided((2, 3), (1, 2))
        y = foreign_sort(F.linear(x, w))[0]
        other = codes.float()
        return (
            y,
            foreign_sort(w.T)[0],
            foreign_sort(w[:5])[0],
            rows + 1,
            other,
            other[2],
            F.linear(x, other),
        )

    model, x = Bound(function, *make_weights(decode_bytes)), whole(2, K)
    got = compiled(model, fallback=True)(x)
    assert_same_bits(got, model(x))
    assert got[5].data_ptr() == got[4][2].data_ptr()


@pytest.mark.parametrize("decode", [decode_bytes, decode_words])
def test_the_wide_weight_is_not_saved_for_backward(decode):
    model = Bound(lambda q, s, x: F.linear(x, decode(q, s)), *make_weights(decode))
    x, saved = whole(2, K).requires_grad_(), []
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t) or t, lambda t: t):
        y = compiled(model)(x)
    assert max(t.nbytes for t in saved) == model.weights[0].nbytes
    assert_same_bits(*(torch.autograd.grad(z.sum(), x)[0] + 0 for z in (y, model(x))))
