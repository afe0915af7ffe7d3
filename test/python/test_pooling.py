import pytest
import torch
import torch.nn.functional as F
from support import assert_accurate, assert_exact, bf16, compiled, f32, whole, with_gradients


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


def test_bytes_of_dynamic_sizes():
    assert_exact(
        lambda x: F.max_pool2d(x, 2), torch.randint(256, (2, 3, 7, 9)).byte(), dynamic=True
    )


def check_indices_and_gradients():
    def find_indices(x):
        options = {"return_indices": True, "ceil_mode": True}
        return F.max_pool2d(x, 3, 2, 1, **options), F.max_pool3d(x, (2, 3, 1), **options)

    def pool(x):
        pooled = (
            F.max_pool2d(x, 3, 2, 1),
            F.max_pool3d(x, 2, 1, dilation=(1, 2, 3)),
            F.avg_pool2d(x, 3, 2, 1, ceil_mode=True, count_include_pad=False),
            F.avg_pool3d(x, (2, 2, 4), 1, (0, 1, 2), divisor_override=4),
        )
        return torch.cat([y.flatten() for y in pooled])

    x = whole(2, 19, 8, 11, bound=2)
    torch.testing.assert_close(with_gradients(compiled(pool))(x), with_gradients(pool)(x))
    x[0, 1, 2, 1:4], x[1, 2] = torch.nan, -torch.inf
    assert_exact(find_indices, x)


def test_indices_and_gradients():
    check_indices_and_gradients()


def test_on_a_gpu(gpu):
    check_indices_and_gradients()
