"""Reductions and scans."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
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

Dims = int | Sequence[int] | None


def _reduce(call: Call, name: str, x: Value, dims: Dims, *parameters: Scalar) -> Value:
    """Eager converts to the result's type first."""
    b = call.b
    reduced = b.reduce(name, b.cast(x, call.dtype), wrap_dims(dims, x.rank), *parameters)
    return b.reshape(reduced, call.shape)


def _register(name: str, whole: Sequence[str], along_dims: Sequence[str]) -> None:
    converts(*whole)(lambda call, x, *_: _accumulate(call, name, x, None))
    converts(*along_dims)(lambda call, x, dims, *_: _accumulate(call, name, x, dims))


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


def _scan(mode: str, call: Call, x: Value, dim: int, _: Any) -> Value:
    """Eager converts to the result's type first."""
    x = call.b.cast(x, call.dtype)
    return call.b.scan(mode, x, wrap_dim(dim, x.rank)) if x.rank else x


converts("cumsum")(partial(_scan, "sum"))
converts("cumprod")(partial(_scan, "prod"))


def _scan_extremes(mode: str, call: Call, x: Value, dim: int) -> list[Value]:
    """Each running extreme, and the last position that has it. NaN is the extreme."""
    b = call.b
    if x.rank == 0:
        return [x, b.full(0, (), torch.int64)]
    dim = wrap_dim(dim, x.rank)
    extremes = b.scan(mode, x, dim)
    is_extreme = b.pointwise("bitwise_or", b.pointwise("eq", x, extremes), b.pointwise("ne", x, x))
    positions = b.pointwise("where", is_extreme, b.iota(x.shape[dim], dim, x.rank), 0)
    return [extremes, b.scan("amax", positions, dim)]


converts("cummax")(partial(_scan_extremes, "amax"))
converts("cummin")(partial(_scan_extremes, "amin"))
