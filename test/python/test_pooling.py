import pytest
import torch
import torch.nn.functional as F
from support import assert_accurate, assert_exact, bf16, f32


@pytest.mark.parametrize("dtype", [f32, bf16])
def test_maxima(dtype):
    def program(x):
        return (
            F.max_pool2d(x, 3, 2, 1),
            F.max_pool2d(x[0], (2, 3), dilation=2, ceil_mode=True),
            F.max_pool1d(x[0], 4, padding=2),
            F.max_pool3d(x, 2),
        )

    x = torch.randn(2, 19, 11, 14).to(dtype)
    x[0, 1, 2, 2] = torch.nan
    assert_exact(program, x)


@pytest.mark.parametrize("dtype", [f32, bf16])
def test_averages(dtype):
    def program(x):
        return (
            F.avg_pool2d(x, 2),
            [F.avg_pool2d(x, 3, 2, 1, True, with_padding) for with_padding in (False, True)],
            F.avg_pool2d(x[0], (1, 4), divisor_override=3),
            F.adaptive_avg_pool2d(x, (4, 7)),
        )

    assert_accurate(program, torch.randn(2, 19, 11, 14).to(dtype))
