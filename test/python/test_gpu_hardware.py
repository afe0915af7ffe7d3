"""Tensors that are on a GPU, at sizes that fill it. These run only where there is one."""

import copy

import opmath
import pytest
import torch
import torch.nn.functional as F
from support import assert_exact, assert_same_bits, bf16, compiled, e4m3, f16, f32, whole

pytestmark = [
    pytest.mark.usefixtures("cuda"),
    pytest.mark.filterwarnings("error::opmath.FallbackWarning"),
]


def look_up(table, ids):
    return (table[ids] @ table.T).relu()


@pytest.mark.parametrize("code", [bf16, torch.int8, e4m3], ids=str)
@torch.no_grad()
def test_products_of_each_number_of_rows(code):
    def linear(x, codes):
        return F.linear(x, codes.to(x.dtype))

    codes, run = (
        whole(4104, 2064, dtype=code, bound=3),
        compiled(linear, dynamic=None),
    )
    for rows in (1, 2, 8, 9, 16, 17, 64, 65, 300, 2500):
        x = whole(rows, 2064, dtype=bf16, bound=1)
        assert_same_bits(run(x, codes), linear(x.double(), codes).to(bf16))


@pytest.mark.parametrize(("batch", "queries", "keys"), [(1, 1, 5000), (9, 3, 777), (3, 1500, 1500)])
@pytest.mark.parametrize(("dtype", "depth"), [(bf16, 128), (f16, 80)], ids=str)
@torch.no_grad()
def test_attention(batch, queries, keys, dtype, depth):
    def attend(q, k, v):
        return F.scaled_dot_product_attention(q, k, v, is_causal=queries == keys, enable_gqa=True)

    q = torch.randn(batch, queries, 16, depth, dtype=dtype).transpose(1, 2)
    k, v = torch.randn(2, batch, 4, keys, depth, dtype=dtype)
    run = compiled(attend)
    exact = attend(q.double(), k.double(), v.double())
    assert (run(q, k, v) - exact).norm() <= 2 * (attend(q, k, v) - exact).norm()
    assert all(torch.equal(run(q, k, v), run(q, k, v)) for _ in range(10))


def test_moving_much_data():
    def move(x, ids):
        return x.T.contiguous(), x[1:, 3:].T + 1, x.float().index_add(0, ids, x.float().flip(0))

    assert_exact(move, whole(3000, 1032, dtype=bf16), torch.randint(3000, (3000,)))


@torch.no_grad()
def test_a_kernel_that_starts_early_sees_all_earlier_writes():
    def step(x, weight):
        return F.linear(x, weight) % 3

    run, x, weight = (
        compiled(step),
        whole(2, 1024, dtype=f16),
        whole(1024, 1024, dtype=f16, bound=1),
    )
    results = []
    for function in (run, step):
        y, own = x, weight.clone()
        for _ in range(200):
            y = function(function(y, own), own.neg_())
        results.append(y)
    assert torch.equal(*results)


def test_a_bad_index_raises_at_once_or_in_a_graph_later():
    table, good, bad = whole(4, 32), torch.tensor([1, 3]), torch.tensor([1, 4])
    with pytest.raises(IndexError, match="index out of range"):
        compiled(look_up)(table, bad)
    run = torch.compile(look_up, backend="opmath", mode="reduce-overhead")
    run(table, bad)
    torch.cuda.synchronize()
    with pytest.raises(IndexError, match="in an earlier replay"):
        run(table, good)
    assert torch.equal(run(table, good), look_up(table, good))


@torch.no_grad()
def test_a_graph_follows_its_arguments():
    run = torch.compile(look_up, backend="opmath", mode="reduce-overhead", dynamic=True)
    calls = [(whole(40, 64, dtype=bf16), torch.randint(40, (n,))) for n in (3, 3, 5, 70, 90, 3)]
    assert_same_bits([run(*x) for x in calls], [look_up(*x) for x in calls])


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_a_users_graph_can_capture_a_call(mode):
    run = torch.compile(look_up, backend="opmath", mode=mode)
    table, ids = whole(4, 32), torch.tensor([1, 3])
    run(table, ids)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        result = run(table, ids)
    ids.fill_(2)
    graph.replay()
    assert torch.equal(result, look_up(table, ids))


@torch.no_grad()
def test_llama():
    model, inputs = pytest.importorskip("models").llama()
    model = model.eval().to(bf16)
    exact = copy.deepcopy(model).double()(**inputs).logits
    got, eager = (run(**inputs).logits for run in (compiled(model), model))
    assert (got - exact).norm() <= 2 * (eager - exact).norm()


def test_generation():
    model, inputs = pytest.importorskip("models").llama()
    model = model.eval().to(f32)
    options = {"max_new_tokens": 12, "min_new_tokens": 12, "do_sample": False}
    want = model.generate(inputs["input_ids"], **options)
    got = opmath.compile_generation(model, 64).generate(inputs["input_ids"], **options)
    assert torch.equal(got, want)
