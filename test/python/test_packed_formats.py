"""Frozen weights at their true width, with every parameter that a format can have.

The numbers are small integers and powers of two, so every order of summing gives eager's bits.
"""

import itertools
import re

import opmath
import pytest
import torch
import torch.nn.functional as F
import torchao  # noqa: F401 (it defines the op dequantize_affine)
from opmath._run.prepared import PreparedWeights
from quantized import Each, Quantized, powers, spread
from support import (
    Bound,
    assert_exact,
    assert_same_bits,
    bf16,
    compiled,
    e4m3,
    f16,
    f32,
    swept,
    whole,
)


def make_layers(**sizes):
    return Each(
        Quantized(2, "centred", "scale", **sizes),
        Quantized(3, "zero", "scale", **sizes),
        Quantized(4, "table", "scale", **sizes),
        Quantized(4, "two scales", "offset", **sizes),
        Quantized(4, "zero", "scale", "groups", **sizes),
        Quantized(5, "scale", "offset", **sizes),
        Quantized(6, "centred", "two scales", **sizes),
        Quantized(8, "table", "scale", **sizes),
    )


def find_formats(model, *inputs):
    report = opmath.explain(model, *inputs, freeze=True)
    return re.findall(r"matmul of .*? by .*?, packed in (.*) ->", report)


def test_each_format_has_its_true_width():
    assert find_formats(make_layers(), whole(1, 256)) == [
        "2 bits, f16 scale per 32",
        "3 bits, f16 scale per 32, i8 zero point per 32",
        "4 bits with a table, f16 scale per 32",
        "4 bits, ui8 scale per 32, f16 offset per 32, f16 scale per 256",
        "4 bits, f16 scale per 32, i8 zero point per 32, rows sorted by group",
        "5 bits, f16 scale per 32, f16 offset per 32",
        "6 bits, ui8 scale per 32, f16 scale per 256",
        "8 bits with a table, f16 scale per 32",
    ]


@pytest.mark.usefixtures("each_multiply_step")
def test_each_format_on_each_processor():
    assert_exact(make_layers(outputs=120), whole(1, 256), whole(70, 256), freeze=True)


@pytest.mark.parametrize("rows", [1, 70])
def test_each_format_with_narrow_activations(rows):
    assert_exact(make_layers(), whole(rows, 256, dtype=bf16, bound=1), freeze=True)


def test_each_format_without_freezing():
    assert_exact(make_layers(outputs=120), whole(2, 256), whole(30, 256))


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.usefixtures("gpu")
def test_each_format_on_a_gpu_frozen_or_not(freeze):
    model = make_layers(inputs=128, outputs=24)
    assert_exact(model, whole(1, 128), whole(20, 128, dtype=bf16, bound=1), freeze=freeze)


@pytest.mark.parametrize(
    ("gpu", "rows", "dtype", "group"),
    [
        (80, (1, 20), bf16, 32),
        (90, (20,), f16, 32),
        *swept(
            *itertools.product((80, 90), [(2, 7), (13, 70)], (bf16, f16, f32), (16, 32, 128, 384))
        ),
    ],
    indirect=["gpu"],
    ids=str,
)
def test_each_format_on_a_gpu(gpu, rows, dtype, group):
    model = make_layers(inputs=384, outputs=24, group=group)
    assert_exact(model, *(whole(count, 384, dtype=dtype, bound=1) for count in rows), freeze=True)
    schedules = gpu.get_schedules().splitlines()
    if dtype != f32 and group == 32:
        assert all("matrix = true" in x for x in schedules)
        assert any("specialized" in x for x in schedules) == (gpu.chip == 90 and rows[-1] > 8)


@pytest.mark.parametrize("gpu", [*swept(80), 90], indirect=True)
@torch.no_grad()
def test_irregular_groups_and_infinities_on_a_gpu(gpu):
    sizes = {"inputs": 128, "outputs": 16}
    model = Each(
        Quantized(4, "zero", "scale", "groups", **sizes), Quantized(5, "scale", "offset", **sizes)
    )
    model.layers[0].groups.random_(4)
    model.layers[1].scale[3, 2] = torch.inf
    inputs = [whole(rows, 128, dtype=bf16, bound=1) for rows in (2, 10)]
    inputs[0][1, 5] = inputs[1][9, 5] = torch.inf
    assert_exact(model, *inputs, freeze=True)


def test_groups_and_sizes_that_no_unit_fits():
    """Codes get more bits until their units divide the groups."""
    sizes = {"inputs": 120, "outputs": 64}
    model = Each(
        Quantized(3, "centred", group=120, **sizes),
        Quantized(3, "table", "scale", "offset", group=24, **sizes),
        Quantized(6, "zero", "scale", group=40, **sizes),
        Quantized(8, "scale", "offset", group=120, **sizes),
    )
    inputs = whole(3, 120), whole(70, 120)
    assert [x.split()[0] for x in find_formats(model, inputs[0])] == ["4", "4", "8", "8"]
    assert_exact(model, *inputs, freeze=True)


@torch.no_grad()
def test_groups_of_unequal_size_and_out_of_range():
    layer, x = Quantized(4, "zero", "scale", "groups"), whole(3, 256)
    run = compiled(layer, freeze=True)
    layer.groups.random_(8)
    assert_same_bits(run(x), layer(x))
    layer.groups[5] = 8
    with pytest.raises(IndexError, match="index out of range for a dimension of size 8"):
        run(x)


def test_scales_that_are_not_finite():
    model = Each(Quantized(3, "centred", "scale"), Quantized(4, "table", "scale", "offset"))
    for layer in model.layers:
        layer.scale[3, 2], layer.scale[40, 0] = torch.inf, torch.nan
    assert_exact(model, whole(2, 256), whole(2, 256, dtype=bf16, bound=1), freeze=True)


def test_a_power_of_two_is_a_scale_of_16_bits():
    def linear(codes, exponents, x):
        return F.linear(x, codes.float() * spread(torch.exp2(exponents.float() - 127), 256))

    exponents = torch.randint(125, 129, (64, 8), dtype=torch.uint8)
    model, x = Bound(linear, whole(64, 256, dtype=e4m3), exponents), whole(20, 256)
    assert find_formats(model, x) == ["8 bits, bf16 scale per 32"]
    assert_exact(model, x, freeze=True)


@torch.no_grad()
def test_dynamic_rows():
    model = Each(Quantized(5, "two scales", "offset"), Quantized(4, "scale", "groups"))
    run = compiled(model, dynamic=True, freeze=True)
    for rows in (2, 17, 150):
        assert_same_bits(run(x := whole(rows, 256)), model(x))


@torch.no_grad()
def test_an_artifact_holds_each_weight_once(tmp_path):
    """The first weight is held one code to a byte, and the second is also read as a table."""

    def layers(codes, scale, tied, ids, x):
        w = torch.ops.torchao.dequantize_affine(codes, (1, 32), scale, None, torch.int8, -8, 7)
        return F.linear(x, w), F.linear(x, tied.float()), tied[ids]

    codes, tied = (whole(1024, 1024, dtype=torch.int8) for _ in range(2))
    model = Bound(layers, codes, powers(1024, 32), tied)
    inputs, path = (torch.tensor([5, 1]), whole(20, 1024)), tmp_path / "model.opmath"
    opmath.export(model, inputs, path)
    weights = codes.nbytes // 2 + model.weights[1].nbytes + tied.nbytes
    assert weights < path.stat().st_size < weights + 100_000
    assert_same_bits(opmath.load(path)(*inputs), model(*inputs))


def test_all_graphs_share_a_packed_weight_until_a_reset(monkeypatch):
    packings, compute = [], PreparedWeights._compute
    monkeypatch.setattr(PreparedWeights, "_compute", lambda *x: packings.append(1) or compute(*x))
    model = Quantized(4, "centred", "scale")
    first = compiled(model, freeze=True)
    for rows in (1, 70):
        assert_same_bits(first(x := whole(rows, 256)), model(x))
    assert len(packings) == 1

    model.scale.data.mul_(2)
    torch.compiler.reset()
    assert_exact(model, x, freeze=True)
