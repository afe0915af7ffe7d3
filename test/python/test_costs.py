"""Time and memory grow no faster than the job. These count calls and bytes, never seconds."""

import cProfile
import gc
import pstats

import opmath
import pytest
import torch
import torch.nn.functional as F
from opmath._run import compiler, runtime
from support import Bound, assert_same_bits, bf16, compiled, foreign_sort, whole


def test_rows_assigned_in_a_loop():
    def fill_rows(x):
        y = torch.empty_like(x)
        for i in range(len(x)):
            y[i] = x[i] * i
        return y

    def count_calls(rows):
        torch.compiler.reset()
        x, profile = whole(rows, 4), cProfile.Profile()
        assert_same_bits(profile.runcall(compiled(fill_rows), x), fill_rows(x))
        calls = pstats.Stats(profile).stats.items()
        return sum(counts[1] for (path, *_), counts in calls if "/opmath/_" in path)

    assert count_calls(18) < 3 * count_calls(9)


@pytest.mark.filterwarnings("ignore::opmath.FallbackWarning")
def test_the_pieces_of_a_graph_share_a_workspace():
    def count_megabytes():
        with open("/proc/self/statm") as file:
            return int(file.read().split()[1]) * 4096 >> 20

    def program(x):
        for _ in range(8):
            x = foreign_sort((x @ up).relu() @ down)[0]
        return x

    up, down, x = torch.randn(8, 2048), torch.randn(2048, 8) / 99, torch.randn(5000, 8)
    run = compiled(program, dynamic=True, fallback=True)
    run(x[:9].clone())
    before = count_megabytes()
    run(x)
    assert count_megabytes() - before < 3 * 40


@torch.no_grad()
def test_the_shapes_of_a_graph_share_packed_weights(compilations):
    codes, scale = whole(192, 320, dtype=torch.int8), torch.ones(192, 1)
    model = Bound(lambda q, s, x: F.linear(x, q * s).median(0).values, codes, scale)
    run = compiled(model, dynamic=True, freeze=True)
    for rows in (16, 17, 18, 16):
        assert_same_bits(run(x := whole(rows, 320)), model(x))
        if rows == 17:
            codes.neg_()
    assert len(compilations) == 3
    gc.collect()
    shape = (192 * (320 + 4),)
    assert sum(type(x) is torch.Tensor and x.shape == shape for x in gc.get_objects()) == 2


@pytest.mark.parametrize("length", [2**20, 2**20 - 3])
@pytest.mark.parametrize(
    ("reduce", "dtype"),
    [
        (torch.argmax, torch.int8),
        (torch.count_nonzero, torch.int8),
        (lambda x: (x.double() * 3).sum(), torch.int8),
        (torch.var, bf16),
        (torch.std, torch.float32),
    ],
)
def test_a_long_reduction_needs_no_wide_copy(reduce, dtype, length):
    x = whole(length, dtype=dtype)
    x[-2] = 9
    artifact = compiler.compile_to_artifact(opmath.to_mlir(reduce, x), ())
    main, want = runtime.Program(artifact).functions["main"], reduce(x)
    assert main.manifest["workspace"] < length // 8
    main([x, got := torch.empty_like(want)])
    torch.testing.assert_close(got, want)
