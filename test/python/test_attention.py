import re

import pytest
import torch
import torch.nn.functional as F
from support import assert_accurate, assert_exact, bf16, f16, f32, f64, run_tool

attend = F.scaled_dot_product_attention


def make(queries, keys, depth, dtype=f32, groups=4):
    shapes = (queries, 4), (keys, groups), (keys, groups)
    return [torch.randn(2, n, heads, depth).to(dtype).transpose(1, 2) for n, heads in shapes]


@pytest.mark.parametrize("dtype", [f32, bf16, f16])
@pytest.mark.parametrize("sizes", [(1, 1, 1), (1, 150, 64), (3, 17, 24), (9, 9, 7), (70, 131, 40)])
def test_plain_causal_and_masked(sizes, dtype, each_cpu):
    def program(q, k, v, bias):
        masks = bias, bias[:1, :1] > -1, bias[:, :, :1], bias[0, 0, :, :1]
        return (
            attend(q, k, v, scale=0.3),
            attend(q, k, v, is_causal=True),
            [attend(q, k, v, m) for m in masks],
        )

    assert_accurate(program, *make(*sizes, dtype), torch.randn(2, 4, *sizes[:2]).to(dtype))


@pytest.mark.parametrize("queries", [1, 20])
def test_grouped_heads_are_not_copied(queries):
    def program(q, k, v):
        repeated = (x[:, :, None].expand(2, 2, 2, 50, 16).reshape(2, 4, 50, 16) for x in (k, v))
        return attend(q, *repeated, is_causal=True), attend(q, k, v, enable_gqa=True)

    assert_accurate(program, *make(queries, 50, 16, groups=2))


@pytest.mark.parametrize("queries", [2, 20])
@pytest.mark.parametrize("dtype", [f32, f64])
def test_rows_with_no_key_with_one_and_with_nan(queries, dtype):
    q, k, v = make(queries, 100, 8, dtype)
    mask = torch.zeros(queries, 100, dtype=torch.bool)
    mask[1:, 80] = True
    q[0, 0, 1, 3] = torch.nan
    assert_exact(lambda *inputs: attend(*inputs) + 0, q, k, v, mask)


def test_the_scores_are_never_stored(compilations):
    inputs = make(1024, 1024, 16)
    assert_accurate(attend, *inputs)
    plan = run_tool("opmath-opt", "--opmath-to-cpu", text=compilations[0]).stdout
    assert sum(map(int, re.findall(r"(?:workspace|scratch) = (\d+)", plan))) < 1024 * 1024


@pytest.mark.parametrize("special", [None, torch.nan, torch.inf])
def test_blocks_of_keys_that_a_mask_hides(special):
    q, k, v = make(70, 300, 16)
    distance = torch.arange(70)[:, None] + 130 - torch.arange(300)
    if special is not None:
        k[0, 0, 3, 5], v[1, 1, 10, 2], q[0, 1, 2, 4] = special, special, special
    assert_accurate(attend, q, k, v, (distance >= 0) & (distance < 50))
