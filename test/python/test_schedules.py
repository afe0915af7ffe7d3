"""Schedules that are written in the IR give the same results as those that are chosen."""

import re

import opmath
import pytest
import torch
import torch.ao.quantization.fx._decomposed
import torch.nn.functional as F
from opmath._run import executable
from quantized import Quantized
from support import add_schedules, assert_as_accurate, assert_same_bits, bf16, f32, whole


def run_with(schedules, function, *inputs, result):
    text = add_schedules(opmath.to_mlir(function, *inputs, freeze=True), schedules)
    weights = dict(function.named_buffers()) if isinstance(function, Quantized) else {}
    arguments = [weights[name] for name in re.findall(r' loc\("(\w+)"\)', text)]
    run = executable.build(text, (), torch.device("cpu"))
    return run(
        (), [(tuple(result.shape), result.contiguous().stride(), result.dtype)], *arguments, *inputs
    )[0]


@pytest.mark.parametrize(
    "schedules",
    [
        ["kind = direct, tile_m = 6, tile_n = 64, block_m = 3, block_n = 16, k_step = 64"],
        ["kind = staged, tile_m = 7, tile_n = 128, block_m = 7, block_n = 8, k_step = 192"],
        [
            "kind = staged, max_rows = 50, tile_m = 4, tile_n = 64, block_m = 2, block_n = 32, "
            "k_step = 64",
            "kind = direct, tile_m = 30, tile_n = 64, block_m = 1, block_n = 8, k_step = 4096",
        ],
    ],
)
def test_a_product_on_a_cpu(schedules, monkeypatch):
    monkeypatch.setenv("OPMATH_CPU", "haswell")
    model, x = Quantized(4, "zero", "scale", inputs=320, outputs=120), whole(37, 320)
    assert_same_bits(run_with(schedules, model, x, result=(want := model(x))), want)


@pytest.mark.parametrize(
    ("gpu", "schedule"),
    [
        (80, "staged, tile_m = 16, tile_n = 64, block_m = 16, block_n = 32, k_step = 128"),
        (90, "specialized, tile_m = 8, tile_n = 256, block_m = 8, block_n = 128, k_step = 128"),
        (
            90,
            "specialized, tile_m = 96, tile_n = 256, block_m = 96, block_n = 128, k_step = 64, "
            "cluster = 3",
        ),
    ],
    indirect=["gpu"],
)
def test_a_product_on_a_gpu(gpu, schedule):
    schedule = f"kind = {schedule}, matrix = true, stages = 3, splits = 1"
    x, w = whole(37, 320, dtype=bf16), whole(70, 320, dtype=bf16)
    assert_same_bits(run_with([schedule], F.linear, x, w, result=(want := F.linear(x, w))), want)


@pytest.mark.usefixtures("gpu")
def test_the_padding_of_a_long_step_has_no_zero_points():
    def multiply(a, b):
        dequantize = torch.ops.quantized_decomposed.dequantize_per_tensor
        return F.linear(*(dequantize(x, 2.0, 3, -128, 127, torch.int8) for x in (a, b)))

    schedule = "kind = staged, tile_m = 16, tile_n = 32, block_m = 16, block_n = 32, k_step = 128"
    a, b = whole(16, 96, dtype=torch.int8), whole(32, 96, dtype=torch.int8)
    got = run_with([f"{schedule}, stages = 2, splits = 1"], multiply, a, b, result=multiply(a, b))
    assert_same_bits(got, multiply(a, b))


@pytest.mark.parametrize(
    ("schedule", "dtype"),
    [
        ("kind = stream, tile_m = 1", f32),
        ("kind = staged, tile_m = 24, k_step = 32", f32),
        ("kind = staged, matrix = true, tile_m = 32, k_step = 64, stages = 3", bf16),
    ],
)
def test_attention(schedule, dtype, monkeypatch, request):
    monkeypatch.setenv("OPMATH_CPU", "haswell")
    if "stages" in schedule:
        request.getfixturevalue("gpu")

    def attend(q, k, v):
        return F.scaled_dot_product_attention(q, k, v, is_causal=True)

    inputs = [torch.randn(1, 1, 150, 16).to(dtype) for _ in range(3)]
    eager, exact = attend(*inputs), attend(*(x.double() for x in inputs))
    got = run_with([schedule], attend, *inputs, result=eager)
    assert_as_accurate(got, eager, exact, exact.abs().max())
