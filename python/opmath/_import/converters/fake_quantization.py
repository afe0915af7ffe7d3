"""The `fake_quantize` ops of quantization-aware training, and their gradients.

The formulas are those of eager's CPU kernels, which differ slightly from one op to the next.
"""

import math
from dataclasses import dataclass

import torch

from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder
from opmath._ir.function import Value

_BAD_ZERO_POINT = "`zero_point` must be between `quant_min` and `quant_max`"


@dataclass(frozen=True)
class _Grid:
    """The values `(code - zero_point) * scale`, for the codes from `low` to `high`."""

    b: Builder
    scale: Value
    zero_point: Value
    low: int
    high: int

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError(f"quant_min {self.low} is greater than quant_max {self.high}")

    def get_inverse_scale(self) -> Value:
        return self.b.pointwise("reciprocal", self.scale)

    def round_then_shift(self, x: Value) -> Value:
        b, x = self.b, _widen(self.b, x)
        steps = b.pointwise("mul", x, b.cast(self.get_inverse_scale(), x.dtype))
        return b.pointwise("add", b.cast(self.zero_point, x.dtype), b.pointwise("round", steps))

    def shift_then_round(self, x: Value) -> Value:
        b, x = self.b, _widen(self.b, x)
        inverse, shift = (b.cast(y, x.dtype) for y in (self.get_inverse_scale(), self.zero_point))
        return b.pointwise("round", b.cast(b.pointwise("fma", x, inverse, shift), torch.float32))

    def contains(self, codes: Value) -> Value:
        bounds = self.b.pointwise("ge", codes, self.low), self.b.pointwise("le", codes, self.high)
        return self.b.pointwise("bitwise_and", *bounds)

    def count_steps(self, codes: Value, dtype: torch.dtype) -> Value:
        """From the zero point to the nearest code. NaN goes to the lowest, and -0 to 0."""
        b = self.b
        codes = b.pointwise("where", b.pointwise("ge", codes, self.low), codes, self.low)
        codes = b.pointwise("where", b.pointwise("eq", codes, 0), 0, codes)
        codes = b.cast(b.pointwise("clamp_max", codes, self.high), dtype)
        return b.pointwise("sub", codes, b.cast(self.zero_point, dtype))

    def decode(self, codes: Value, dtype: torch.dtype = torch.float32) -> Value:
        return self.b.pointwise(
            "mul", self.count_steps(codes, dtype), self.b.cast(self.scale, dtype)
        )


def _widen(b: Builder, x: Value) -> Value:
    if not x.dtype.is_floating_point or x.dtype.itemsize == 1:
        raise ValueError(f"fake_quantize takes floats of 16 bits or more, not {x.dtype}")
    return b.cast(x, torch.promote_types(x.dtype, torch.float32))


def _pass_through_int64(b: Builder, codes: Value) -> Value:
    """Some of eager's kernels do. On x86, a value that does not fit becomes the least integer."""
    return b.pointwise("where", b.pointwise("lt", codes, 2.0**63), codes, -math.inf)


def _to_scalar(b: Builder, parameter: Value, dtype: torch.dtype) -> Value:
    if math.prod(parameter.shape) != 1:
        raise ValueError(f"a parameter for a whole tensor has the shape {list(parameter.shape)}")
    return b.cast(b.reshape(parameter, []), dtype)


def _to_channels(b: Builder, parameter: Value, x: Value, axis: int) -> Value:
    if not 0 <= axis < x.rank:
        raise ValueError(f"axis {axis} is out of range for a tensor of rank {x.rank}")
    if parameter.rank != 1 or parameter.shape[0] != x.shape[axis]:
        raise ValueError(
            f"a scale or zero point of {list(parameter.shape)} "
            f"does not fit {x.shape[axis]} channels"
        )
    return b.reshape(parameter, [size if dim == axis else 1 for dim, size in enumerate(x.shape)])


def _snap_tensor(grid: _Grid, x: Value) -> list[Value]:
    """The nearest values of `grid`, and the mask of the elements that were not clamped."""
    codes = grid.round_then_shift(x)
    return [grid.b.cast(grid.decode(codes), x.dtype), grid.contains(codes)]


def _snap_channels(grid: _Grid, x: Value) -> list[Value]:
    b, is_float = grid.b, grid.zero_point.dtype.is_floating_point
    codes = _pass_through_int64(
        b, (grid.shift_then_round if is_float else grid.round_then_shift)(x)
    )
    # Eager multiplies in f64. For a whole number of steps, f32 gives the same result sooner.
    dtype = torch.float64 if is_float or x.dtype == torch.float64 else torch.float32
    return [b.cast(grid.decode(codes, dtype), x.dtype), grid.contains(codes)]


@converts("fake_quantize_per_tensor_affine_cachemask.default")
def per_tensor(
    call: Call, x: Value, scale: float, zero_point: int, low: int, high: int
) -> list[Value]:
    b = call.b
    grid = _Grid(
        b, b.full(scale, (), torch.float32), b.full(zero_point, (), torch.int64), low, high
    )
    if not low <= zero_point <= high:
        raise ValueError(_BAD_ZERO_POINT)
    return _snap_tensor(grid, x)


@converts("_fake_quantize_per_tensor_affine_cachemask_tensor_qparams.default")
def per_tensor_with_tensors(
    call: Call, x: Value, scale: Value, zero_point: Value, enabled: Value, low: int, high: int
) -> list[Value]:
    b = call.b
    parameters = _to_scalar(b, scale, torch.float32), _to_scalar(b, zero_point, torch.int32)
    values, mask = _snap_tensor(_Grid(b, *parameters, low, high), x)
    is_off = b.pointwise("eq", _to_scalar(b, enabled, torch.int32), 0)
    return [b.pointwise("where", is_off, x, values), b.pointwise("bitwise_or", is_off, mask)]


@converts("fake_quantize_per_channel_affine_cachemask.default")
def per_channel(
    call: Call, x: Value, scale: Value, zero_point: Value, axis: int, low: int, high: int
) -> list[Value]:
    b = call.b
    if scale.dtype not in (torch.float32, torch.bfloat16):
        raise ValueError(f"the scale must be float32 or bfloat16, not {scale.dtype}")
    if zero_point.dtype not in (torch.int32, torch.float32, torch.float16):
        raise ValueError(
            f"the zero point must be int32, float32 or float16, not {zero_point.dtype}"
        )
    if zero_point.dtype == torch.int32:
        zero_point = b.check_range(zero_point, low, high, _BAD_ZERO_POINT)
    scale, zero_point = (_to_channels(b, p, x, axis) for p in (scale, zero_point))
    return _snap_channels(_Grid(b, b.cast(scale, torch.float32), zero_point, low, high), x)


def _make_learned_grid(b: Builder, scale: Value, zero_point: Value, low: int, high: int) -> _Grid:
    """`zero_point` is a float that has been rounded."""
    zero_point = b.pointwise("clamp_max", b.pointwise("clamp_min", zero_point, low), high)
    return _Grid(b, b.cast(scale, torch.float32), b.cast(zero_point, torch.int32), low, high)


def _make_learned_channels(
    b: Builder, x: Value, scale: Value, zero_point: Value, axis: int, low: int, high: int
) -> _Grid:
    scale, zero_point = (_to_channels(b, p, x, axis) for p in (scale, zero_point))
    return _make_learned_grid(b, scale, b.pointwise("round", zero_point), low, high)


@converts("_fake_quantize_learnable_per_tensor_affine.default")
def learnable_per_tensor(
    call: Call, x: Value, scale: Value, zero_point: Value, low: int, high: int, _: float
) -> Value:
    b = call.b
    scale, zero_point = (_to_scalar(b, p, torch.float32) for p in (scale, zero_point))
    grid = _make_learned_grid(b, scale, b.pointwise("round", zero_point), low, high)
    return _snap_tensor(grid, x)[0]


@converts("_fake_quantize_learnable_per_channel_affine.default")
def learnable_per_channel(
    call: Call, x: Value, scale: Value, zero_point: Value, axis: int, low: int, high: int, _: float
) -> Value:
    grid = _make_learned_channels(call.b, x, scale, zero_point, axis, low, high)
    return _snap_channels(grid, x)[0]


def _differentiate(
    call: Call, grid: _Grid, gradient: Value, x: Value, factor: float, axis: int | None
) -> list[Value]:
    """The gradients of `x`, the scale and the zero point. The last two are times `factor`."""
    b = call.b
    gradient, x = b.cast(gradient, torch.float32), b.cast(x, torch.float32)
    codes = _pass_through_int64(b, grid.shift_then_round(x))
    is_inside = grid.contains(codes)
    steps = grid.count_steps(codes, torch.float32)
    error = b.pointwise("fma", steps, grid.scale, b.pointwise("neg", x))
    inside = b.pointwise("mul", b.pointwise("mul", gradient, error), grid.get_inverse_scale())
    by_scale = b.pointwise("where", is_inside, inside, b.pointwise("mul", gradient, steps))
    outside = b.pointwise("mul", b.pointwise("neg", gradient), grid.scale)
    by_zero_point = b.pointwise("where", is_inside, 0, outside)

    dims = [dim for dim in range(x.rank) if dim != axis]
    sums = (b.reduce("sum", b.pointwise("mul", y, factor), dims) for y in (by_scale, by_zero_point))
    results = b.pointwise("mul", gradient, b.cast(is_inside, torch.float32)), *sums
    return [
        b.cast(b.reshape(value, result.shape), result.dtype)
        for value, result in zip(results, call.result, strict=True)
    ]


@converts("_fake_quantize_learnable_per_tensor_affine_backward.default")
def learnable_per_tensor_backward(
    call: Call,
    gradient: Value,
    x: Value,
    scale: Value,
    zero_point: Value,
    low: int,
    high: int,
    factor: float,
) -> list[Value]:
    b = call.b
    scale, zero_point = (_to_scalar(b, p, torch.float32) for p in (scale, zero_point))
    # Unlike the forward op, this one rounds the zero point by adding a half and truncating.
    grid = _make_learned_grid(b, scale, b.pointwise("add", zero_point, 0.5), low, high)
    return _differentiate(call, grid, gradient, x, factor, None)


@converts("_fake_quantize_learnable_per_channel_affine_backward.default")
def learnable_per_channel_backward(
    call: Call,
    gradient: Value,
    x: Value,
    scale: Value,
    zero_point: Value,
    axis: int,
    low: int,
    high: int,
    factor: float,
) -> list[Value]:
    grid = _make_learned_channels(call.b, x, scale, zero_point, axis, low, high)
    return _differentiate(call, grid, gradient, x, factor, axis)
