"""Ops that the importer expands by formulas of its own, beyond the range of their OpInfos."""

import pytest
import torch
import torch.nn.functional as F
from support import (
    assert_exact,
    bf16,
    compiled,
    every,
    f16,
    f32,
    f64,
    steps_apart,
    whole,
    with_gradients,
)
from torch import special


def assert_rounded_from_f64(function, *inputs):
    with torch.no_grad():
        got = compiled(function)(*inputs)
    for ours, exact in zip(got, function(*(x.double() for x in inputs)), strict=True):
        is_off = steps_apart(ours, exact.float()) > 1
        assert not is_off.any(), (
            [x[is_off][:3] for x in inputs],
            ours[is_off][:3],
            exact[is_off][:3],
        )


def test_special_functions_are_rounded_from_f64():
    def program(x):
        bessels = special.i0(x), special.i0e(x), special.i1(x), special.i1e(x)
        # Eager misses the poles of order 1, and the limits of the higher orders.
        polygammas = x.abs().polygamma(1), x.clamp(-1e30, 1e30).polygamma(2)
        return x.lgamma(), x.digamma(), x.erfinv(), *polygammas, *bessels

    near_one = 1 + torch.arange(-9, 10) * 2.0**-23
    assert_rounded_from_f64(program, torch.cat([every(bf16).float(), near_one, 2 * near_one]))


def test_the_incomplete_gamma_functions_at_every_scale():
    # Eager's own f64 is less exact than f32 for some larger shapes.
    scales = torch.cat([torch.logspace(-4, 1.25, 40), torch.tensor([0, -1, torch.inf])])
    a, x = torch.cartesian_prod(scales, torch.cat([scales, scales * 9])).T
    large = torch.logspace(3, 7, 9)
    a, x = torch.cat([a, large, large]), torch.cat([x, large, large + 2 * large.sqrt()])
    assert_rounded_from_f64(lambda a, x: (torch.igamma(a, x), torch.igammac(a, x)), a, x)


@pytest.mark.parametrize("dtype", [f16, f32, f64])
def test_the_parts_of_a_float(dtype):
    limits = torch.finfo(dtype)
    edges = torch.tensor([limits.tiny / 8, limits.tiny, -limits.max], dtype=dtype)
    x = torch.cat([every(f16).to(dtype), edges])
    assert_exact(lambda x: (*x.frexp(), x.nextafter(x.roll(77)), x.nextafter(-x), x.angle()), x)


def test_the_gradients_of_adaptive_pools():
    def pool(x):
        pools = F.adaptive_avg_pool2d, F.adaptive_max_pool2d
        pooled = [f(x, (3, 9)) for f in pools] + [F.adaptive_avg_pool3d(x, (2, 5, 4))]
        return torch.cat([y.flatten() for y in pooled])

    x = whole(2, 3, 8, 7)
    torch.testing.assert_close(with_gradients(compiled(pool))(x), with_gradients(pool)(x))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda i: F.one_hot(i, 3), "Class values must be smaller"),
        (lambda i: i.masked_scatter(i > 0, i[:2]), "out of range"),
        (lambda i: i.index_put([i > 0], i[:2]), "out of range"),
        (lambda i: torch.segment_reduce(torch.ones(3), "amin", lengths=i), "out of range"),
    ],
)
def test_what_eager_refuses_fails_the_call(function, message):
    run, valid = compiled(function), torch.tensor([0, 1, 2, 0])
    assert torch.equal(run(valid), function(valid))
    with pytest.raises(RuntimeError, match=message):
        run(torch.arange(4))
