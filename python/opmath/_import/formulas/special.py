"""The gamma and Bessel functions, and the inverse error function.

Each is computed in f64, with enough terms for a result in f32. An f64 operand is declined.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import sympy
import torch
from torch import Tensor

from opmath._import.formulas.registry import Formula, expands

# Stirling's series and its derivatives start this far to the right, with these Bernoulli numbers.
_SHIFT = 8
_BERNOULLI = {n: float(sympy.bernoulli(n)) for n in range(2, 16, 2)}
_MAX_POLYGAMMA_ORDER = 20


def _expands_in_f64(*names: str) -> Callable[[Formula], Formula]:
    """Registers a function of f64 tensors, and returns it as it is."""

    def register(function: Formula) -> Formula:
        @expands(*names)
        @functools.wraps(function)
        def expand(*arguments: Any) -> Any:
            if any(getattr(x, "dtype", None) == torch.float64 for x in arguments):
                return NotImplemented
            return function(*(x.double() if isinstance(x, Tensor) else x for x in arguments))

        return function

    return register


def _evaluate(coefficients: Sequence[float], x: Tensor) -> Tensor:
    """A polynomial, from its constant term up."""
    total = x * coefficients[-1] + coefficients[-2]
    for coefficient in reversed(coefficients[:-2]):
        total = total * x + coefficient
    return total


@_expands_in_f64("lgamma")
def lgamma(x: Tensor) -> Tensor:
    y = x.abs()
    is_small = y < _SHIFT
    z = torch.where(is_small, y + _SHIFT, y)
    rising = functools.reduce(torch.mul, (y + k for k in range(_SHIFT)))
    series = _evaluate([b / (n * (n - 1)) for n, b in _BERNOULLI.items()], 1 / (z * z)) / z
    stirling = (z - 0.5) * z.log() - z + math.log(2 * math.pi) / 2 + series
    right = torch.where((y == 1) | (y == 2), 0, stirling - torch.where(is_small, rising.log(), 0))
    left = math.log(math.pi) - (y * torch.sin(math.pi * (y - y.round())).abs()).log() - right
    return torch.where(y == math.inf, y, torch.where(x < 0, left, right))


@_expands_in_f64("digamma")
def digamma(x: Tensor) -> Tensor:
    y = torch.where(x < 0, 1 - x, x)
    z = y + _SHIFT
    series = _evaluate([0, *(b / n for n, b in _BERNOULLI.items())], 1 / (z * z))
    right = z.log() - 0.5 / z - series - sum((1 / (y + k) for k in range(1, _SHIFT)), 1 / y)
    fraction = x - x.round()
    left = torch.where(fraction == 0, math.nan, right - math.pi / torch.tan(math.pi * fraction))
    return torch.where(x < 0, left, right)


def _sum_inverse_powers(n: int, x: Tensor) -> Tensor:
    """Hurwitz's zeta(n + 1, x) for x >= 0, by the Euler-Maclaurin formula."""
    steps = torch.arange(_SHIFT + n, dtype=x.dtype, device=x.device)
    z = x + len(steps)
    coefficients = [b * math.comb(n + k - 1, k) / n for k, b in _BERNOULLI.items()]
    tail = (_evaluate([1 / n, *coefficients], 1 / (z * z)) + 0.5 / z) * z**-n
    return ((x.unsqueeze(-1) + steps) ** -(n + 1)).sum(-1) + tail


@_expands_in_f64("polygamma")
def polygamma(n: int, x: Tensor) -> Any:
    if n == 0:
        return digamma(x)
    if not 0 < n <= _MAX_POLYGAMMA_ORDER:
        return NotImplemented
    # For a negative x, the terms on either side of zero are summed apart.
    sign, fraction = (-1) ** (n + 1), x - x.floor()
    rest = torch.where(fraction == 0, 1, x.ceil() - x)
    from_zero = _sum_inverse_powers(n, torch.where(x < 0, fraction, x.abs()))
    before_zero = _sum_inverse_powers(n, rest) - _sum_inverse_powers(n, 1 + x.abs())
    total = from_zero + torch.where(x < 0, sign * before_zero, 0)
    return total * float(sign * math.factorial(n))


@_expands_in_f64("erfinv")
def erfinv(y: Tensor) -> Tensor:
    """Winitzki's approximation, refined by Halley's method."""
    shape, target = 0.147, y.abs()
    w = -torch.log1p(-target * target)
    t = 2 / (math.pi * shape) - w / 2
    x = (w / shape / ((t * t + w / shape).sqrt() + t)).sqrt()
    for _ in range(2):
        step = (x.erf() - target) * (x * x).exp() * (math.sqrt(math.pi) / 2)
        x = x - step / (1 + x * step)
    return torch.where(target == 1, math.inf, x).copysign(y)


def _bessel(order: int, is_scaled: bool, x: Tensor) -> Tensor:
    """I0 or I1, perhaps times exp(-|x|): a power series near zero, and an asymptotic one beyond."""
    y, boundary = x.abs(), 20
    powers = [1 / (math.factorial(k) * math.factorial(k + order)) for k in range(30)]
    near = _evaluate(powers, y * y / 4) * (y / 2 if order else 1)
    terms = [1.0]
    for k in range(1, 9):
        terms.append(terms[-1] * ((2 * k - 1) ** 2 - 4 * order) / (8 * k))
    far = _evaluate(terms, 1 / y) * (2 * math.pi * y).rsqrt()
    if is_scaled:
        result = torch.where(y < boundary, near * (-y).exp(), far)
    else:
        result = torch.where(y < boundary, near, far * y.exp())
    return torch.where(x < 0, -result, result) if order else result


_expands_in_f64("i0", "special_modified_bessel_i0")(lambda x: _bessel(0, False, x))
_expands_in_f64("special_i0e")(lambda x: _bessel(0, True, x))
_expands_in_f64("special_i1", "special_modified_bessel_i1")(lambda x: _bessel(1, False, x))
_expands_in_f64("special_i1e")(lambda x: _bessel(1, True, x))


def _incomplete_gamma(is_upper: bool, a: Tensor, x: Tensor) -> Tensor:
    """Integrates the smaller tail of the gamma density over s = |log(t / x)|.

    The nodes are those of the double-exponential rule, which suits every scale of s.
    """
    spacing = 1 / 32
    t = torch.arange(-128, 128, dtype=x.dtype, device=x.device) * spacing
    nodes = (math.pi / 2 * t.sinh()).exp()
    weights = spacing * math.pi / 2 * t.cosh() * nodes
    is_below = x < a.clamp(min=1)
    scale = 1 / ((x - a).abs() + torch.where(is_below, a.clamp(max=1), 1) * a.sqrt())
    scale = torch.where(is_below & (a < 1), 1 / a, scale)
    s = torch.where(is_below, -scale, scale).unsqueeze(-1) * nodes
    exponent = a.unsqueeze(-1) * s - x.unsqueeze(-1) * s.expm1()
    # log(x^a e^-x / gamma(a)). For a large a, its terms would cancel.
    excess = (x - a) / a
    stirling = (a / (2 * math.pi)).log() / 2 - 1 / (12 * a) - a * (excess - excess.log1p())
    density = torch.where(a > 1000, stirling, a * x.log() - x - lgamma(a))
    tail = density.exp() * scale * (exponent.exp() * weights).sum(-1)

    is_limit = (a == 0) | (x == 0) | (a == math.inf) | (x == math.inf)
    tail, is_below = torch.where(is_limit, 0, tail), torch.where(is_limit, x < a, is_below)
    result = torch.where(is_below != is_upper, tail, 1 - tail)
    return torch.where((a >= 0) & (x >= 0) & ~(is_limit & (a == x)), result, math.nan)


_expands_in_f64("igamma")(lambda a, x: _incomplete_gamma(False, a, x))
_expands_in_f64("igammac")(lambda a, x: _incomplete_gamma(True, a, x))
