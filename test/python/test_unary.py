"""Every unary op on every 16-bit input, and the error bounds in f32 and f64."""

import itertools

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from opmath._torch import probes
from support import (
    assert_exact,
    assert_same_bits,
    bf16,
    compiled,
    e4m3,
    e5m2,
    every,
    f16,
    f32,
    f64,
    steps_apart,
)

EXACT = {
    **{
        name: getattr(torch, name)
        for name in "abs ceil floor frac isinf isnan logical_not neg reciprocal relu round sign "
        "square trunc".split()
    },
    **{
        name: getattr(F, name)
        for name in "hardshrink hardsigmoid hardswish hardtanh leaky_relu".split()
    },
    "signbit": lambda x: x.signbit() & (x == x),
    "softshrink": lambda x: F.softshrink(x) + 0,
    "cube": lambda x: x**3,
}

# The most ulps by which an f32 result is off. docs/numerics.md lists them.
BOUNDS = {
    "sqrt": 0.5, "rsqrt": 1.5, "exp": 1, "exp2": 1, "expm1": 2, "log": 1, "log2": 2, "log10": 1,
    "log1p": 2, "sin": 2, "cos": 2, "tan": 4, "asin": 4, "acos": 4, "atan": 3, "sinh": 3, "cosh": 3,
    "tanh": 3, "asinh": 3, "acosh": 3, "atanh": 3, "erf": 2, "erfc": 4, "sigmoid": 3, "silu": 3,
    "softplus": 3, "logsigmoid": 3, "mish": 4, "elu": 2, "pow": 1,
}  # fmt: skip
INEXACT = {name: getattr(torch, name, None) or getattr(F, name) for name in BOUNDS} | {
    "pow": lambda x: x**1.375,
    "gelu": F.gelu,
    "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"),
}
# Eager's f64 formulas for these lose the negative tail.
REFERENCES = INEXACT | {
    "gelu": lambda x: x / 2 * torch.erfc(-x * 0.5**0.5),
    "gelu_tanh": lambda x: x * torch.sigmoid((8 / torch.pi) ** 0.5 * (x + 0.044715 * x**3)),
}


def apply_all(functions, x):
    """Each on a copy of its own, so that each is a kernel of its own."""
    run = compiled(lambda xs: [f(x) for f, x in zip(functions.values(), xs, strict=True)])
    return dict(zip(functions, run([x.clone() for _ in functions]), strict=True))


@pytest.mark.parametrize("dtype", [f16, bf16])
def test_exact_ops_on_every_input(dtype, each_cpu):
    x = every(dtype)
    for name, got in apply_all(EXACT, x).items():
        assert_same_bits(got, EXACT[name](x))


@pytest.mark.parametrize("dtype", [f16, bf16])
def test_inexact_ops_on_every_input(dtype, each_cpu):
    x = every(dtype)
    off = {}
    for name, got in apply_all(INEXACT, x).items():
        rounded = REFERENCES[name](x.double()).to(dtype)
        bad = (steps_apart(got, rounded) > 1) & (steps_apart(got, INEXACT[name](x)) > 1)
        if bad.any():
            off[name] = x[bad][:3].tolist()
    assert not off


def sample_floats():
    """Bit patterns across the whole range, and as many values of everyday size."""
    patterns = torch.randint(-(2**31), 2**31, (2**19,)).int().view(f32)
    spreads = torch.tensor([0.3, 1, 4, 30]).repeat_interleave(2**17)
    return torch.cat([patterns, torch.randn(2**19) * spreads, every(bf16).float()])


def measure_ulps(got, exact):
    """Zero where both are the same infinity or NaN."""
    ulp = 2.0 ** (torch.frexp(exact)[1].clamp(min=-125).double() - 24)
    same = (got == exact.float()) & got.isinf() | got.isnan() & exact.isnan()
    return torch.where(same, 0, (got - exact).abs() / ulp).nan_to_num(torch.inf)


def test_f32_error_bounds(each_cpu):
    x = sample_floats()
    too_large = {}
    for name, got in apply_all({name: INEXACT[name] for name in BOUNDS}, x).items():
        errors = measure_ulps(got, REFERENCES[name](x.double()))
        if name in ("sigmoid", "silu", "mish"):  # As in eager, exp leaves the normal range here.
            errors = errors[x > -87]
        if errors.max() > BOUNDS[name]:
            too_large[name] = float(errors.max())
    assert not too_large


@pytest.mark.parametrize("name", ["gelu", "gelu_tanh"])
def test_f32_gelu_keeps_its_tail(name):
    x = torch.linspace(-9, 9, 2**20)
    exact = REFERENCES[name](x.double())
    ours, eagers = (measure_ulps(f(x), exact) for f in (compiled(INEXACT[name]), INEXACT[name]))
    for start in range(-9, 9):
        within = (x >= start) & (x <= start + 1)
        assert ours[within].max() <= max(4, 2 * eagers[within].max())
    assert ours.max() <= 200


def test_f64_is_near_eager():
    patterns = torch.randint(-(2**63), 2**63 - 1, (2**14,)).view(f64)
    x = torch.cat([patterns, torch.randn(2**14, dtype=f64) * 3, every(bf16)[::16].double()])
    functions = {name: INEXACT[name] for name in BOUNDS}
    worst = {
        name: steps_apart(got, functions[name](x)).max()
        for name, got in apply_all(functions, x).items()
    }
    assert not {name: steps for name, steps in worst.items() if steps > 5}


@pytest.mark.parametrize("dtype", [f32, f64])
def test_signed_zeros_and_special_values(dtype):
    x = torch.tensor([0.0, -0.0, torch.inf, -torch.inf, torch.nan], dtype=dtype)
    odd = "sqrt expm1 log1p sin tan asin atan sinh tanh asinh atanh erf".split()
    assert_exact(lambda x: [getattr(torch, name)(x) for name in odd], x)
    values = torch.cat([x, torch.tensor([1, -1, 2, -2, -3, 0.5], dtype=dtype)])
    a, b = torch.cartesian_prod(values, values).T
    functions = [
        torch.pow,
        torch.atan2,
        torch.fmod,
        torch.remainder,
        torch.floor_divide,
        torch.hypot,
    ]
    for function, got in zip(
        functions, compiled(lambda a, b: [f(a, b) for f in functions])(a, b), strict=True
    ):
        want = function(a, b)
        assert steps_apart(got, want).max() <= 2, function
        assert_same_bits(got[want == 0], want[want == 0])


@pytest.mark.parametrize("dtype", [f32, f64])
def test_powers_and_remainders(dtype):
    a, b = (torch.randn(2**16, dtype=dtype) * 8).exp(), torch.randn(2**16, dtype=dtype) * 9
    near_one, multiples = 1 + b / 30, b * torch.randint(999, b.shape)
    for x, y in [(a, b), (near_one, a.clamp(max=2000))]:
        assert steps_apart(compiled(torch.pow)(x, y), x.double().pow(y).to(dtype)).max() <= 2
    for x in (a, multiples):
        assert_exact(torch.fmod, x, b)
    tens = torch.tensor([10.0**k for k in range(23)], dtype=dtype)
    assert compiled(torch.log10)(tens).tolist() == list(range(23))


TYPES = [
    torch.bool,
    torch.uint8,
    torch.int8,
    torch.int16,
    torch.int32,
    torch.int64,
    e4m3,
    e5m2,
    f16,
    bf16,
    f32,
    f64,
]


@pytest.mark.parametrize("source", TYPES)
def test_casts(source, each_cpu):
    if source.itemsize <= 2:
        x = every(source) if source != torch.bool else torch.randn(99) > 0
    elif source.is_floating_point:
        halves = torch.cat([every(f16).double(), every(bf16).double()])
        x = torch.cat(
            [halves * (1 + e * 2.0**-k) for e, k in itertools.product([-1, 1], [8, 11, 23, 40])]
        )
        x = x.to(source)
    else:
        x = (torch.randint(-(2**62), 2**62, (9999,)) >> torch.randint(63, (9999,))).to(source)
        x[0] = 16842753  # Rounding through f32 gives another bf16 than rounding once.
    # A float that an integer type cannot hold has no defined result.
    small = x.double().nan_to_num().clamp(0, 100).to(source) if source.is_floating_point else x

    def casts(x, small):
        results = [(x if t.is_floating_point or t == torch.bool else small).to(t) for t in TYPES]
        return results, [x.to(t).float() for t in (e4m3, e5m2, f16, bf16)]

    assert_exact(casts, x, small)


def test_f64_is_rounded_once_where_pytorch_does_so(monkeypatch):
    monkeypatch.setattr(probes, "narrows_float64_directly", lambda: True)
    ties = (every(f16).float().view(torch.int32) | 0x1000).view(f32).double()
    x = torch.cat([ties, ties * (1 + 2**-40), ties * (1 - 2**-40), ties * 1e300, ties * 1e-300])
    with np.errstate(over="ignore"):
        want = torch.from_numpy(x.numpy().astype("f2"))
    assert_same_bits(compiled(lambda x: x.half())(x), want)


def test_a_scalar_f64_reaches_f16_without_a_library():
    def casts(x):
        return x.to(e5m2).to(f16), x.float().abs().copysign(-x.float()).to(f16)

    assert_exact(casts, torch.tensor(-1.3, dtype=f64))


def test_nan_payloads_do_not_carry_into_the_sign():
    x = torch.tensor([0x7FFFFFFF, -1, 0x7F800001]).int().view(f32).repeat(50)
    halves = torch.tensor([0x7FFF, -1]).short().view(f16).repeat(50)
    assert_exact(
        lambda x, h: ((x * 2).to(bf16), (h.float() * 2).to(bf16), x.to(e4m3), x.to(e5m2)), x, halves
    )


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_ldexp_where_the_power_alone_is_out_of_range(dtype):
    limits = torch.finfo(dtype)
    values = [
        0,
        -1.7,
        limits.max,
        limits.tiny * 0.75,
        limits.tiny * limits.eps,
        torch.inf,
        torch.nan,
    ]
    x, exponents = torch.tensor(values, dtype=dtype)[:, None], torch.arange(-2200, 2200).int()
    assert_exact(torch.ldexp, x.repeat(1, len(exponents)), exponents)
