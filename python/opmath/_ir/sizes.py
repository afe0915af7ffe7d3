"""Sizes that differ from call to call."""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, cast

import sympy
import torch

from opmath._errors import StaticShapesNeededError, UnsupportedError
from opmath._torch import symbolic


class Size:
    """Passes for an `int` in a shape. What needs its value raises StaticShapesNeededError.

    Two sizes are equal if they are the same polynomial. Those that are not may still agree.
    """

    def __init__(self, expr: sympy.Expr, shape_env: Any) -> None:
        self.expr = expr
        self.shape_env = shape_env

    def __repr__(self) -> str:
        return str(self.expr)

    def __hash__(self) -> int:
        return hash(self.expr)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Size) and bool(self.expr == other.expr)

    def __index__(self) -> NoReturn:
        raise StaticShapesNeededError(f"it needs the value of {self}")

    def __bool__(self) -> bool:
        return self > 0 or self < 0

    def _apply(self, function: Callable[[Any, Any], Any], other: object) -> int:
        if not isinstance(other, int | Size):
            self.__index__()
        return _wrap(function(self.expr, getattr(other, "expr", other)), self.shape_env)

    def _decide(self, function: Callable[[Any, Any], Any], other: object) -> bool:
        condition = function(self.expr, getattr(other, "expr", other))
        if (known := symbolic.decide(self.shape_env, condition)) is None:
            raise StaticShapesNeededError(f"it needs to know whether {condition}")
        return known

    def __add__(self, other: object) -> int:
        return self._apply(operator.add, other)

    def __mul__(self, other: object) -> int:
        return self._apply(operator.mul, other)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: object) -> int:
        return self._apply(operator.sub, other)

    def __rsub__(self, other: object) -> int:
        return self._apply(lambda a, b: b - a, other)

    def __neg__(self) -> int:
        return self * -1

    def __abs__(self) -> int:
        return self * (1 if self >= 0 else -1)

    def __floordiv__(self, other: object) -> int:
        return self._apply(symbolic.floor_divide, other)

    def __rfloordiv__(self, other: object) -> NoReturn:
        self.__index__()

    def __mod__(self, other: object) -> int:
        return 0 if self == other else self.__index__()

    __rmod__ = __truediv__ = __rtruediv__ = __rfloordiv__

    def __lt__(self, other: object) -> bool:
        return self._decide(operator.lt, other)

    def __le__(self, other: object) -> bool:
        return self._decide(operator.le, other)

    def __gt__(self, other: object) -> bool:
        return self._decide(operator.gt, other)

    def __ge__(self, other: object) -> bool:
        return self._decide(operator.ge, other)


@functools.lru_cache(maxsize=4096)
def _expand(expr: sympy.Expr) -> sympy.Expr:
    return sympy.expand(expr, deep=False)


def _wrap(expr: sympy.Expr, shape_env: Any) -> int:
    expr = _expand(expr)
    return int(expr) if expr.is_Integer else cast(int, Size(expr, shape_env))


def is_dynamic(*sizes: object) -> bool:
    return any(isinstance(size, Size) for size in sizes)


def to_size(number: int | torch.SymInt) -> int:
    if isinstance(number, int):
        return number
    if symbolic.depends_on_data(number) and not symbolic.is_never_negative(number):
        raise UnsupportedError("it has a size that depends on the data")
    size: object = _wrap(number.node.expr, number.node.shape_env)
    # A dynamic size never broadcasts. PyTorch sees to that only for plain symbols.
    if (
        isinstance(size, Size)
        and (value := get_example_value(size)) in (0, 1)
        and has_value(size, value)
    ):
        return value
    return cast(int, size)


def to_shape(numbers: Iterable[int | torch.SymInt]) -> tuple[int, ...]:
    return tuple(map(to_size, numbers))


def to_stride(number: int | torch.SymInt) -> int:
    """PyTorch's strides have max(1, size), which matters only to a tensor with no elements."""
    size: object = to_size(number)
    if not isinstance(size, Size):
        return cast(int, size)
    expr = size.expr.replace(
        lambda part: type(part).__name__ == "Max" and len(part.args) == 2 and part.args[0] == 1,
        lambda part: part.args[1],
    )
    return _wrap(expr, size.shape_env)


def get_example_value(size: object) -> int:
    """Its value in the call that is being traced."""
    if isinstance(size, Size):
        return symbolic.get_hint(size.shape_env, size.expr)
    return cast(int, size)


def is_short(size: object) -> bool:
    """Whether it is dynamic, and at most a long sequence. Dynamo traces again when that changes."""
    return isinstance(size, Size) and symbolic.guard(size.shape_env, size.expr <= 8192)


def has_value(size: object, value: int) -> bool:
    """For a dynamic size, Dynamo traces again when the answer changes."""
    if isinstance(size, Size):
        return symbolic.guard(size.shape_env, sympy.Eq(size.expr, value))
    return size == value


def split_terms(size: Size) -> list[tuple[int, list[Size]]]:
    """Each term's coefficient and factors. A factor is a symbol, or what is no polynomial."""
    terms = []
    for term in size.expr.as_ordered_terms():
        coefficient, rest = term.as_coeff_Mul()
        powers = [factor.as_base_exp() for factor in rest.as_ordered_factors() if factor != 1]
        if not coefficient.is_Integer or not all(n.is_Integer and n > 0 for _, n in powers):
            return [(1, [size])]
        factors = [Size(base, size.shape_env) for base, power in powers for _ in range(power)]
        terms.append((int(coefficient), factors))
    return terms
