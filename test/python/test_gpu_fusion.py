"""Norms and gates that become a part of their products' kernel, on the emulator."""

import pytest
import torch
import torch.nn.functional as F
from quantized import Each, Quantized
from support import (
    assert_accurate,
    assert_exact,
    assert_same_bits,
    bf16,
    compiled,
    f16,
    f32,
    swept,
    whole,
)

pytestmark = pytest.mark.parametrize("gpu", [*swept(80), 90], indirect=True)


def count_entries(gpu):
    return gpu.get_ptx().count(".entry ")


def centre(x):
    """Has a norm's two steps, and is exact."""
    return x - x.amax(-1, keepdim=True)


@pytest.mark.parametrize(
    ("rows", "dtype", "kernels"),
    [(1, bf16, 1), (20, f16, 2), *swept((4, f32, 1), (8, f16, 1), (64, bf16, 2), (40, f32, 2))],
    ids=str,
)
def test_a_norm_and_a_gate(rows, dtype, kernels, gpu):
    def gate(x, u, v):
        return F.linear(h := centre(x), u).relu() * F.linear(h, v)

    weights = [whole(72, 1280, dtype=dtype, bound=1) for _ in range(2)]
    assert_exact(gate, whole(rows, 1280, dtype=dtype, bound=1), *weights)
    assert count_entries(gpu) == kernels


@pytest.mark.parametrize("rows", [2, *swept(7, 30)])
@pytest.mark.parametrize(
    "parts", [[4, "table", "scale", "groups"], *swept([5, "two scales", "offset"])], ids=str
)
def test_a_gate_of_packed_weights(rows, parts, gpu):
    class Gate(Each):
        def forward(self, x):
            return torch.maximum(*super().forward(centre(x)))

    model = Gate(*(Quantized(*parts, inputs=1024, outputs=24) for _ in range(2)))
    assert_exact(model, whole(rows, 1024, dtype=bf16, bound=1), freeze=True)
    assert gpu.get_schedules().count("kind") == 1


@pytest.mark.parametrize("norm", [F.rms_norm, *swept(F.layer_norm)])
def test_products_that_share_a_norm(norm, gpu):
    def project(x, gain, *weights):
        h = norm(x, x.shape[-1:], gain)
        return [F.linear(h, weight) for weight in weights]

    shapes = (3, 1, 384), (384,), (48, 384), (16, 384), (16, 384)
    assert_accurate(project, *(torch.randn(shape).to(bf16) for shape in shapes))
    assert count_entries(gpu) == 1


def test_rounding_the_activations(gpu):
    def linear(x, codes):
        step = x.abs().amax(-1, keepdim=True) / 127
        return torch._int_mm((x / step).round().to(torch.int8), codes.T) * 2

    assert_exact(linear, torch.randn(4, 256), whole(40, 256, dtype=torch.int8))
    assert count_entries(gpu) == 1


@torch.no_grad()
def test_a_prologue_reports_a_bad_index(gpu):
    def look_up(table, ids):
        return F.linear(table[ids], table)

    table, run = whole(24, 128, dtype=bf16), compiled(look_up)
    assert_same_bits(run(table, ids := torch.tensor([3, 23])), look_up(table, ids))
    assert count_entries(gpu) == 1
    with pytest.raises(IndexError, match="index out of range"):
        run(table, ids + 1)


@torch.no_grad()
def test_a_norm_reads_its_input_before_an_update(gpu):
    def step(state, rows, new, weight):
        h = centre(state)
        state.index_put_((rows,), new)
        return F.linear(h, weight) + state[:, :16]

    state, *rest = whole(4, 64), torch.tensor([2]), whole(1, 64), whole(16, 64)
    own = state.clone()
    assert_same_bits([compiled(step)(own, *rest), own], [step(state, *rest), state])
