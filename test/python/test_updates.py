"""Programs that write into their inputs."""

import pytest
import torch
from support import assert_same_bits, compiled, run_tool, whole


def append(cache, count, new):
    cache.index_copy_(1, count + torch.arange(new.shape[1]), new)
    count += new.shape[1]
    return cache.sum(1) + 0


def swap(a, b, _):
    old = a.clone()
    a.copy_(b)
    b.copy_(old)
    return old


def read_old_and_new(cache, count, new):
    old = cache[:, :1] * 2
    return old, append(cache, count, new), cache[:, 1:].mT @ new[:, :1].expand(-1, 99, -1) + 0


def normalize(a, b, _):
    a -= a.amax(-1, keepdim=True) + a.flip(0)
    b.copy_(b @ b.mT @ b + 0)
    return a + b


@pytest.mark.parametrize("function", [append, read_old_and_new, swap, normalize])
@pytest.mark.parametrize("dynamic", [False, True])
def test_inputs_end_as_in_eager(function, dynamic):
    second = whole(3, 100, 40) if function in (swap, normalize) else torch.tensor(0)
    ours = whole(3, 100, 40), second, whole(3, 2, 40)
    theirs, run = [x.clone() for x in ours], compiled(function, dynamic)
    assert_same_bits((run(*ours), ours), (function(*theirs), theirs))
    assert ours[0]._version > 0


def test_a_cache_is_not_copied(compilations):
    compiled(append)(whole(3, 100, 40), torch.tensor(7), whole(3, 2, 40))
    steps = "--opmath-to-cpu", "--mlir-print-ir-after=opmath-resolve-views"
    assert "opmath_plan.in_place" in run_tool("opmath-opt", *steps, text=compilations[0]).stderr


def test_a_view_from_before_a_random_op_has_the_old_values():
    def program(cache, index, new):
        row = cache[0]
        old = row * (torch.rand(16) < 2)
        cache.index_copy_(0, index, new)
        return old + cache.sum(0) + 0

    inputs = whole(8, 16), torch.tensor([0]), whole(1, 16)
    assert_same_bits(compiled(program)(*(x.clone() for x in inputs)), program(*inputs))


def test_an_index_out_of_range_changes_nothing():
    cache, count = torch.zeros(3, 100, 40), torch.tensor(100)
    with pytest.raises(IndexError, match="index out of range"):
        compiled(append)(cache, count, torch.ones(3, 2, 40))
    assert (int(count), int(cache.count_nonzero())) == (100, 0)
