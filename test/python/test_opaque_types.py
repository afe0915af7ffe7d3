"""The types that the dialect holds as their bits."""

import opmath
import pytest
import torch
import torch.nn.functional as F
from support import (
    Bound,
    assert_exact,
    assert_same_bits,
    bf16,
    compiled,
    e4m3,
    every,
    f16,
    f64,
    skip_on_old_torch,
)

e8m0, u16 = torch.float8_e8m0fnu, torch.uint16
FLOATS = [e8m0, torch.float8_e4m3fnuz, torch.float8_e5m2fnuz]
each_type = pytest.mark.parametrize("dtype", [*FLOATS, u16], ids=str)


@each_type
def test_casts_from_every_bit_pattern(dtype):
    targets = [torch.float32, f64, f16, bf16, e4m3, torch.bool, *FLOATS]
    targets += [torch.int64, torch.int32, torch.int16, torch.uint8] * (dtype == u16)
    assert_exact(lambda x: [x.to(target) for target in targets], every(dtype))


def test_casts_to_floats_round_as_eager():
    # Every tie of these types is a bf16, so this has each tie and both of its neighbours.
    ties = every(bf16).float().view(torch.int32)
    near = torch.cat([ties - 1, ties, ties + 1]).view(torch.float32)
    sources = near, near.double() * (1 + 2**-40), every(f16), every(torch.int16), near > 0
    assert_exact(lambda *xs: [x.to(dtype) for x in xs for dtype in FLOATS], *sources)


def test_casts_to_uint16():
    sources = torch.arange(-70000, 70000), every(torch.int8), torch.arange(2**18) / 4
    assert_exact(lambda *xs: [x.to(u16) for x in xs], *sources)


@each_type
def test_moves_and_arithmetic(dtype):
    if dtype == u16:
        skip_on_old_torch("eager cannot select uint16")

    def function(x, y, index, mask):
        updated = x.clone()
        updated[1::3] = y[1::3]
        moved = x[index], x.view(-1, 4).index_select(0, index), torch.cat([x, y]), x.roll(3)
        moved += F.embedding(index, x.view(-1, 4)), torch.where(mask, x, y), x.repeat(2), updated
        made = torch.zeros_like(x), torch.ones_like(x), torch.full_like(x, 3), torch.stack([x, y])
        return *moved, *made, x * y, x == y, x != y, x == 3, x.isnan(), x.any()

    x = every(dtype)
    y = torch.where(torch.rand(len(x)) < 0.1, x, x[torch.randperm(len(x))])
    assert_exact(function, x, y, torch.randint(64, (9,)), torch.rand(len(x)) < 0.5)


def test_what_eager_does_only_with_some_types():
    skip_on_old_torch("eager cannot flip uint16")

    def function(x, y, floats, fnuz):
        integers = x & y, x | 0x8001, x ^ y, x * 3, x.sum(), x.flip(0), F.pad(x, (1, 2), value=6e4)
        mixed = x / y, x / 70000, x * floats, floats - x, x + 0.5, torch.cat([x, floats])
        return *integers, *mixed, fnuz.abs(), fnuz == 3.1

    x = every(u16)
    assert_exact(function, x, x[torch.randperm(len(x))], every(f16), every(FLOATS[1]))


@pytest.mark.parametrize(
    ("function", "dtype"), [(lambda x: x.cumsum(0), u16), (lambda x: x @ x, FLOATS[1])]
)
def test_other_ops_run_in_pytorch(function, dtype):
    x = torch.randint(1, 4, (4, 4)).to(dtype)
    with pytest.warns(opmath.FallbackWarning, match=f"it computes on {dtype}"):
        assert_exact(function, x, fallback=True)


@each_type
def test_export(dtype, tmp_path):
    x, path = every(dtype), tmp_path / "model.opmath"
    model = Bound(lambda w, x: w.float() - x.float(), x.roll(1))
    opmath.export(model, x, path)
    assert_same_bits(opmath.load(path)(x), model(x))
    with pytest.raises(opmath.CompileError, match=f"cannot return {dtype}"):
        opmath.export(lambda x: x.to(dtype), torch.ones(3), path)


def test_an_artifact_tells_uint16_from_int16(tmp_path):
    for exported, given in ((u16, torch.int16), (torch.int16, u16)):
        opmath.export(lambda x: x.float(), every(exported), tmp_path / "model.opmath")
        with pytest.raises(ValueError, match=f"cannot be {given}"):
            opmath.load(tmp_path / "model.opmath")(every(given))


@pytest.mark.parametrize(("high", "is_declared"), [(31, True), (32, False)])
def test_a_range_of_up_to_64_codes_is_declared(high, is_declared):
    import torch.ao.quantization.fx._decomposed

    def function(q):
        return torch.ops.quantized_decomposed.dequantize_per_tensor(q, 0.5, 0, -32, high, q.dtype)

    codes = torch.arange(-32, 32, dtype=torch.int8)
    assert ("code_range" in opmath.to_mlir(function, codes)) == is_declared
    assert_same_bits(compiled(function)(codes), function(codes))
