"""The ways in which programs take packed words apart."""

import opmath
import pytest
import torch
from support import assert_exact, assert_same_bits, bf16, compiled, e4m3, every, f16, f32, f64

u8, i8, i16, i32, i64 = torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64
TYPES = [u8, i8, e4m3, torch.float8_e8m0fnu, i16, torch.uint16, f16, bf16, i32, f32, i64, f64]


@pytest.mark.parametrize("source", [u8, i8, torch.uint16, bf16, i32, f64])
def test_a_view_keeps_every_bit(source):
    x = every(i16)[torch.randperm(2**16)].view(source).view(4, -1)
    # A clone keeps PyTorch from making the view.
    results = compiled(lambda x: [x.view(dtype).clone() for dtype in TYPES])(x)
    for got, dtype in zip(results, TYPES, strict=True):
        assert (got.dtype, got.shape) == (dtype, x.view(dtype).shape)
        assert torch.equal(got.view(u8), x.view(u8))


def test_views_of_slices_and_of_bools():
    def function(blocks, flags):
        halves = blocks[:, 2:6].view(f16).float()
        return halves, flags.view(i32) + 0, (blocks & 1).view(i16).view(torch.bool).logical_not()

    assert_exact(function, torch.randint(256, (50, 18), dtype=u8), torch.rand(3, 8) < 0.5)


def test_views_keep_sizes_dynamic(compilations):
    def function(x):
        return x.view(i32) + 1, x.view(u8) + 1

    run = compiled(function, dynamic=True)
    for shape in ((3, 8), (5, 12)):
        x = torch.randint(-(2**15), 2**15, shape, dtype=i16)
        assert_same_bits(run(x), function(x))
    assert len(compilations) == 1


@pytest.mark.parametrize("dtype", [i32, bf16, torch.bool])
def test_strided_writes_need_no_scatter(dtype):
    bounds = [(0, None, 2), (3, None, 4), (5, None, 4), (1, 50, 3), (2, None, 7), (4, None, 40)]
    bounds += [(7, 8, 3), (9, 9, 2), (-7, None, 2), (79, None, 80)]

    def function(x, y):
        results = []
        for bound in bounds:
            for result, source, index in ((x.clone(), y, (...,)), (x.T.clone(), y.T, ())):
                result[*index, slice(*bound)] = source[*index, slice(*bound)]
                results.append(result)
        return results

    x, y = (torch.randint(-2, 3, (3, 80)).to(dtype) for _ in "xy")
    assert_exact(function, x, y)
    assert "opmath.scatter" not in opmath.to_mlir(function, x, y)


def test_writes_to_every_lane(compilations):
    def unpack(words):
        codes = words.new_empty(words.shape[0], 32)
        for i in (0, 2, 4, 6, 1, 3, 5, 7):
            codes[:, i::8] = (words >> 4 * i) & 15
        codes[:, 1::2] += 1
        return codes

    run = compiled(unpack, dynamic=None)
    for rows in (3, 5, 7):
        words = torch.randint(-(2**31), 2**31, (rows, 4), dtype=i32)
        assert_same_bits(run(words), unpack(words))
    assert len(compilations) == 2
    assert not any("opmath.scatter" in text or "opmath.gather" in text for text in compilations)
