import pytest
import torch
import torch.nn.functional as F
from support import Bound, assert_accurate, assert_exact, bf16, compiled, e4m3, f32, whole

INDICES = torch.tensor([5, 19, 3, 3, 0, 7, 7, 3, 10, 11])
OFFSETS = torch.tensor([0, 0, 2, 2, 4, 8, 10])


@pytest.mark.parametrize("dtype", [torch.int8, torch.uint8, e4m3, bf16, f32])
@pytest.mark.parametrize("width", [2, 37, 600])
def test_modes_weights_and_empty_bags(dtype, width, each_cpu):
    def bags(codes, scale, indices, offsets, weights):
        table = (codes.float() - 2) * scale
        return [
            *(F.embedding_bag(indices, table, offsets, mode=m) + 0 for m in ("sum", "mean", "max")),
            F.embedding_bag(indices.int().view(5, 2), table, mode="mean", padding_idx=3) + 0,
            F.embedding_bag(
                indices,
                table,
                offsets,
                mode="sum",
                per_sample_weights=weights,
                include_last_offset=True,
            )
            + 0,
        ]

    model = Bound(bags, whole(20, width).abs().to(dtype), 2.0 ** whole(20, 1, bound=2))
    assert_exact(model, INDICES, OFFSETS, whole(10))


def test_long_bags_are_as_accurate_as_eagers():
    inputs = torch.randint(500, (4, 3000)), torch.randn(500, 48).to(bf16)
    assert_accurate(lambda i, table: F.embedding_bag(i, table, mode="sum"), *inputs)


def test_no_indices():
    assert_exact(F.embedding_bag, INDICES[:0], whole(20, 4), OFFSETS[:2])


@pytest.mark.parametrize(
    ("indices", "offsets", "message"),
    [
        ([0, 20, 1], [0, 1, 2], "index out of range for a table of 20 rows"),
        ([0, -1, 1], [0, 1, 2], "index out of range for a table of 20 rows"),
        ([0, 1, 2], [1, 1, 2], "offsets must start at 0"),
        ([0, 1, 2], [0, 2, 1], "never fall"),
        ([0, 1, 2], [0, 1, 2**40], "not pass the last index"),
    ],
)
def test_bad_indices_and_offsets(indices, offsets, message):
    run = compiled(lambda *inputs: F.embedding_bag(*inputs))
    with pytest.raises(RuntimeError, match=rf"test_bags.py:\d+: .*{message}"):
        run(torch.tensor(indices), whole(20, 4), torch.tensor(offsets))
