"""Python numbers are converted, and refused, as eager does."""

import pytest
import torch
import torch.nn.functional as F
from support import assert_exact, assert_same_bits, bf16, compiled, f16, f32, f64, steps_apart

i8, u8 = torch.int8, torch.uint8


@pytest.fixture(params=[bf16, f16, f64])
def default_dtype(request):
    torch.set_default_dtype(request.param)
    yield
    torch.set_default_dtype(f32)


def test_integers_with_floats_under_another_default(default_dtype):
    def program(x):
        arithmetic = x * 0.3, x + 0.3, 0.3 - x, x / 0.3, x / 7, torch.add(x, 0.3), x // 0.3
        choices = torch.where(x > 5, x, 0.3), torch.where(x > 5, 0.1, 0.3), x.clamp(0.3, 299.5)
        return *arithmetic, *choices, x > 299.5, x == 2049.0, x <= 257.1, (x > 9) * 0.3

    assert_exact(program, torch.arange(2100))


USES = {
    "add": lambda x, n: x + n,
    "alpha": lambda x, n: torch.add(x, x, alpha=n),
    "clamp": lambda x, n: x.clamp(0, n),
    "clamp_min": lambda x, n: x.clamp_min(n),
    "fill": lambda x, n: x.clone().fill_(n),
    "full": lambda x, n: torch.full((2,), n, dtype=x.dtype),
    "full_like": lambda x, n: torch.full_like(x, n),
    "hardtanh": lambda x, n: F.hardtanh(x, 0, abs(n)),
    "index_fill": lambda x, n: x.index_fill(0, torch.tensor([1]), n),
    "less": lambda x, n: x < n,
    "masked_fill": lambda x, n: x.masked_fill(x > 1, n),
    "pad": lambda x, n: F.pad(x, (1, 1), value=n),
    "scatter": lambda x, n: x.scatter(0, torch.tensor([1]), n),
    "threshold": lambda x, n: F.threshold(x, 1, n),
    "where": lambda x, n: torch.where(x > 1, x, n),
}


def assert_as_eager(run, name, x, number):
    try:
        want = USES[name](x, number)
    except RuntimeError:
        with pytest.raises(RuntimeError, match=r"overflow|negative|cannot|representable range"):
            run(x, number)
    else:
        assert_same_bits(run(x, number), want)


@pytest.mark.parametrize("name", USES)
def test_a_number_that_its_type_cannot_hold(name):
    for dtype, number in [(u8, 256), (u8, -1), (i8, -129), (f16, 7e4)]:
        torch.compiler.reset()
        assert_as_eager(compiled(USES[name]), name, torch.arange(4).to(dtype), number)


@pytest.mark.parametrize("name", ["alpha", "clamp", "full_like", "threshold"])
def test_a_dynamic_number_that_its_type_cannot_hold(name):
    x, run = torch.arange(4, dtype=i8), compiled(USES[name], dynamic=True)
    for number in (5, 127, 300):
        assert_as_eager(run, name, x, number)


def test_a_dynamic_number_past_int32_is_refused_by_the_call():
    x, run = torch.zeros(4, dtype=torch.int32), compiled(USES["full_like"], dynamic=True)
    assert run(x, 2**31 - 1).eq(2**31 - 1).all()
    with pytest.raises(RuntimeError, match="without overflow"):
        run(x, 2**31)


def test_evenly_spaced_numbers():
    def space(function, *ends):
        counts = (1, 2, 67, 500)
        return [function(*ends, n, dtype=t) for n in counts for t in (bf16, f16, f32, torch.int32)]

    assert_exact(lambda: space(torch.linspace, -3.3, 499))
    powers = compiled(lambda: space(torch.logspace, -1.3, 3.1))()
    for got, want in zip(powers, space(torch.logspace, -1.3, 3.1), strict=True):
        assert steps_apart(got, want).max() <= got.is_floating_point()
