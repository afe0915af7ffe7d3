"""Reductions and scans."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from opmath._import.converters.registry import (
    CONVERTERS,
    Call,
    Converter,
    converts,
    wrap_dim,
    wrap_dims,
)
from opmath._ir.builder import Builder
from opmath._ir.function import Scalar, Value
from opmath._ir.sizes import is_short

Dims = int | Sequence[int] | None


def _reduce(call: Call, name: str, x: Value, dims: Dims, *parameters: Scalar) -> Value:
    """Eager converts to the result's type first."""
    b = call.b
    reduced = b.reduce(name, b.cast(x, call.dtype), wrap_dims(dims, x.rank), *parameters)
    return b.reshape(reduced, call.shape)


def _register(name: str, whole: Sequence[str], partial: Sequence[str]) -> None:
    converts(*whole)(lambda call, x, *_: _accumulate(call, name, x, None))
    converts(*partial)(lambda call, x, dims, *_: _accumulate(call, name, x, dims))


def _accumulate(call: Call, name: str, x: Value, dims: Dims) -> Value:
    if name in ("amax", "amin") or call.dtype.is_floating_point:
        return _reduce(call, name, x, dims)
    # Integers are summed as i64, which wraps to the same result.
    b = call.b
    wide = b.reduce(name, b.cast(x, call.dtype), wrap_dims(dims, x.rank), dtype=torch.int64)
    return b.reshape(b.cast(wide, call.dtype), call.shape)


_register("sum", ["sum.default"], ["sum.dim_IntList"])
_register("prod", ["prod.default"], ["prod.dim_int"])
_register("mean", ["mean.default"], ["mean.dim"])
_register("amax", ["max.default"], ["amax"])
_register("amin", ["min.default"], ["amin"])


def _quantify(call: Call, name: str, x: Value, dims: Dims) -> Value:
    b = call.b
    taken = [] if dims == [] else wrap_dims(dims, x.rank)
    return b.reshape(b.cast(b.reduce(name, b.cast(x, torch.bool), taken), call.dtype), call.shape)


@converts("any")
def any_(call: Call, x: Value, dims: Dims = None, *_: Any) -> Value:
    return _quantify(call, "amax", x, dims)


@converts("all")
def all_(call: Call, x: Value, dims: Dims = None, *_: Any) -> Value:
    return _quantify(call, "amin", x, dims)


@converts("var.correction")
def var(call: Call, x: Value, dims: Dims, correction: Scalar | None, _: bool) -> Value:
    return _reduce(call, "var", x, dims, 1 if correction is None else correction)


@converts("std.correction")
def std(call: Call, x: Value, dims: Dims, correction: Scalar | None, _: bool) -> Value:
    return _reduce(call, "std", x, dims, 1 if correction is None else correction)


def _register_pair(name: str, first: Converter, second: Converter) -> None:
    @converts(name)
    def both(call: Call, *arguments: Any) -> list[Value]:
        one = replace(call, result=call.result[0])
        return [first(one, *arguments), second(one, *arguments)]


def take_stable_mean(b: Builder, x: Value, dims: Sequence[int]) -> Value:
    """The mean that is subtracted from `x`: for equal elements, it is their value."""
    if x.dtype == torch.float64:
        # Scaled, so that the sum cannot overflow. The error then restores what underflows.
        rough = b.pointwise("mul", b.reduce("mean", b.pointwise("mul", x, 2.0**-40), dims), 2.0**40)
        error = b.reduce("mean", b.pointwise("sub", x, rough), dims)
        return b.pointwise(
            "add", rough, b.pointwise("where", b.pointwise("isnan", error), 0, error)
        )
    wide = b.cast(x, torch.float64) if x.dtype in (torch.float32, torch.bfloat16) else x
    return b.cast(b.reduce("mean", wide, dims), x.dtype)


def _mean_beside_variance(call: Call, x: Value, dims: Dims, *_: Any) -> Value:
    return call.b.reshape(take_stable_mean(call.b, x, wrap_dims(dims, x.rank)), call.shape)


_register_pair("var_mean.correction", var, _mean_beside_variance)
_register_pair("std_mean.correction", std, _mean_beside_variance)
_register_pair("aminmax.default", CONVERTERS["amin"], CONVERTERS["amax"])


def _find_extreme(b: Builder, name: str, x: Value, dim: int | None) -> list[Value]:
    """The extreme, and the first position that has it. NaN is the extreme."""
    if dim is None or x.rank == 0:
        x, dim = b.flatten(x), 0
    dim = wrap_dim(dim, x.rank)
    extreme = b.reduce(name, x, [dim])
    found = b.pointwise("bitwise_or", b.pointwise("eq", x, extreme), b.pointwise("ne", x, x))
    positions = b.pointwise("where", found, b.iota(x.shape[dim], dim, x.rank), x.shape[dim])
    return [extreme, b.reduce("amin", positions, [dim])]


def _register_search(name: str) -> None:
    @converts(f"arg{name}")
    def position(call: Call, x: Value, dim: int | None, _: bool) -> Value:
        return call.b.reshape(_find_extreme(call.b, f"a{name}", x, dim)[1], call.shape)

    @converts(f"{name}.dim")
    def value_and_position(call: Call, x: Value, dim: int, _: bool) -> list[Value]:
        found = _find_extreme(call.b, f"a{name}", x, dim)
        return [call.b.reshape(value, call.result[0].shape) for value in found]


_register_search("max")
_register_search("min")


def _sum_prefixes(b: Builder, x: Value, dim: int) -> Value:
    """Quadratic, but it needs no number of steps. Models count positions this way."""
    size, rank = x.shape[dim], x.rank + 1
    terms = b.reshape(b.cast(x, torch.int64), (*x.shape[:dim], 1, *x.shape[dim:]))
    is_before = b.pointwise("le", b.iota(size, dim + 1, rank), b.iota(size, dim, rank))
    return b.reshape(b.reduce("sum", b.pointwise("where", is_before, terms, 0), [dim + 1]), x.shape)


def _scan(call: Call, name: str, x: Value, dim: int) -> Value:
    """Doubles the reach of each element at every step. Eager accumulates in a wider float."""
    b = call.b
    x = b.cast(x, call.dtype)
    if x.rank == 0 or math.prod(x.shape) == 0:
        return x
    dim = wrap_dim(dim, x.rank)
    if call.dtype.is_floating_point:
        x = b.cast(x, torch.float64 if call.dtype.itemsize >= 4 else torch.float32)
    if name == "add" and not call.dtype.is_floating_point and is_short(x.shape[dim]):
        return b.cast(_sum_prefixes(b, x, dim), call.dtype)
    for step in range((int(x.shape[dim]) - 1).bit_length()):
        reach = 2**step
        joined = b.pointwise(name, b.slice(x, dim, 0, -reach), b.slice(x, dim, reach, None))
        x = b.cat([b.slice(x, dim, 0, reach), joined], dim)
    return b.cast(x, call.dtype)


@converts("cumsum")
def cumsum(call: Call, x: Value, dim: int, _: Any) -> Value:
    return _scan(call, "add", x, dim)


@converts("cumprod")
def cumprod(call: Call, x: Value, dim: int, _: Any) -> Value:
    return _scan(call, "mul", x, dim)
