"""Each family of quantize ops, with its own formula and types."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from opmath._errors import StaticShapesNeededError
from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder
from opmath._ir.function import Operand, Value
from opmath._ir.sizes import is_dynamic

_BYTES = (torch.int8, torch.uint8)
# A range of more than six bits would not make the packed weight smaller.
_MOST_DECLARED_CODES = 64


def _get_bounds(dtype: torch.dtype, low: float | None, high: float | None) -> dict[str, float]:
    """A bound that is not given is that of `dtype`, which may be a sub-byte type like uint4."""
    name = str(dtype).removeprefix("torch.")
    if dtype.is_floating_point:
        least, greatest = torch.finfo(dtype).min, torch.finfo(dtype).max
    else:
        count = 2 ** int(name.rpartition("int")[2])
        least = 0 if name.startswith("u") else -count // 2
        greatest = least + count - 1
    return {
        "min": float(least if low is None else low),
        "max": float(greatest if high is None else high),
    }


def _check_zero_point(b: Builder, zero_point: Value, scale: Value, codes: torch.dtype) -> Value:
    """An integer zero point must be a value of 8-bit `codes`."""
    if codes not in _BYTES or zero_point.dtype.is_floating_point or zero_point.dtype.itemsize == 1:
        return zero_point
    low, high = torch.iinfo(codes).min, torch.iinfo(codes).max
    within = b.pointwise("ge", zero_point, low), b.pointwise("le", zero_point, high)
    # Choosing parameters for NaN or infinity gives any zero point, which eager goes on with.
    is_lost = b.pointwise("ne", b.pointwise("mul", scale, 0), 0)
    is_valid = b.pointwise("bitwise_or", b.pointwise("bitwise_and", *within), is_lost)
    return b.check(is_valid, zero_point, f"a zero point is outside [{low}, {high}]")


def _emit_quantize(
    call: Call, formula: str, x: Value, parameters: Sequence[Value], **attributes: object
) -> Value:
    scale, *zero_point = parameters
    zero_point = [_check_zero_point(call.b, z, scale, call.dtype) for z in zero_point]
    return call.emit(f"quantize {formula}", x, scale, *zero_point, **attributes)


def _emit_dequantize(
    call: Call, x: Value, parameters: Sequence[Value], low: Any, high: Any, **attributes: object
) -> Value:
    b = call.b
    scale, *zero_point = parameters
    for position, wide in enumerate(zero_point):
        # Integer products take only zero points that are known to be small.
        if (checked := _check_zero_point(b, wide, scale, x.dtype)) is not wide:
            zero_point[position] = b.cast(checked, x.dtype)
    if x.dtype in _BYTES and isinstance(low, int) and isinstance(high, int):
        limits = torch.iinfo(x.dtype)
        if limits.min <= low <= high <= min(low + _MOST_DECLARED_CODES - 1, limits.max):
            attributes["code_range"] = [low, high]
    return call.emit("dequantize", x, scale, *zero_point, **attributes)


def _to_grid(b: Builder, x: Value, blocks: Sequence[int], *parameters: Value | None) -> list[Value]:
    """Each parameter that is given, with one element for each block of `x`."""
    if len(blocks) != x.rank or any(
        size != n and (n != 1 and (n < 1 or size % n))
        for size, n in zip(x.shape, blocks, strict=True)
    ):
        raise ValueError(f"blocks of {list(blocks)} do not tile a tensor of {list(x.shape)}")
    grid = [
        1 if size == block else size // block for size, block in zip(x.shape, blocks, strict=True)
    ]
    given = [p for p in parameters if p is not None and 0 not in p.shape]
    for parameter in given:
        if math.prod(parameter.shape) != math.prod(grid):
            raise ValueError(
                f"a scale or zero point of {list(parameter.shape)} does not fit {grid} blocks"
            )
    return [b.reshape(p, grid if math.prod(grid) != 1 else []) for p in given]


@converts("torchao::quantize_affine")
def quantize_affine(
    call: Call,
    x: Value,
    blocks: Sequence[int],
    scale: Value,
    zero_point: Value | None,
    dtype: torch.dtype,
    low: float | None,
    high: float | None,
) -> Value:
    parameters = _to_grid(call.b, x, blocks, scale, zero_point)
    return _emit_quantize(call, "round_then_shift", x, parameters, **_get_bounds(dtype, low, high))


@converts("torchao::dequantize_affine")
def dequantize_affine(
    call: Call, x: Value, blocks: Sequence[int], scale: Value, zero_point: Value | None, *rest: Any
) -> Value:
    _, low, high, _ = rest
    return _emit_dequantize(call, x, _to_grid(call.b, x, blocks, scale, zero_point), low, high)


def _to_float8_grid(b: Builder, x: Value, scale: Value) -> Value:
    """These ops compute in f32, unless a scale that has dimensions promotes them."""
    if scale.rank == 0 or not scale.dtype.is_floating_point:
        scale = b.cast(scale, torch.float32)
    if math.prod(scale.shape) == 1:
        return b.reshape(scale, [])
    grid = (1,) * (x.rank - scale.rank) + scale.shape
    for count, size in zip(grid, x.shape, strict=True):
        if count not in (1, size) and is_dynamic(count, size):
            raise StaticShapesNeededError("it needs the size of a scale's blocks")
    return b.reshape(scale, grid)


@converts("torchao::quantize_affine_float8_non_decomposed")
def quantize_float8(call: Call, x: Value, scale: Value, _: Any) -> Value:
    b = call.b
    x = b.cast(b.reshape(x, call.shape), torch.float32)
    scale = _to_float8_grid(b, x, scale)
    return call.emit("quantize divide", x, scale, **_get_bounds(call.dtype, None, None))


@converts("torchao::dequantize_affine_float8_non_decomposed")
def dequantize_float8(call: Call, x: Value, scale: Value, _: Any) -> Value:
    x = call.b.reshape(x, call.shape)
    scale = _to_float8_grid(call.b, x, scale)
    return call.emit("dequantize", x, scale, difference_type=torch.float32)


def _to_parameter(b: Builder, number: Operand, dtype: torch.dtype) -> Value:
    """A Python number, or a tensor with one element, which eager reads as one."""
    if isinstance(number, Value) and math.prod(number.shape) != 1:
        raise ValueError(f"a scale or zero point for a whole tensor has the shape {number.shape}")
    return b.reshape(b.tensor(number, dtype), [])


def _to_zero_point(b: Builder, number: Operand, codes: torch.dtype) -> Value:
    if isinstance(number, Value):
        return _to_parameter(b, number, number.dtype)
    if codes not in _BYTES:
        return b.full(number, (), torch.int64)
    if not torch.iinfo(codes).min <= number <= torch.iinfo(codes).max:
        raise ValueError(f"the zero point {number} is out of range for {codes}")
    return b.add_literal(bytes([int(number) % 256]), (), codes)


@converts("quantized_decomposed::quantize_per_tensor")
def quantize_per_tensor(
    call: Call, x: Value, scale: Operand, zero_point: Operand, low: Any, high: Any, _: Any
) -> Value:
    b = call.b
    if isinstance(low, Value):
        # Clamping after the op is the same, but for NaN, which passes through a clamp.
        codes = quantize_per_tensor(call, x, scale, zero_point, None, None, None)
        bounded = b.pointwise("clamp_min", codes, _to_parameter(b, low, call.dtype))
        bounded = b.pointwise("clamp_max", bounded, _to_parameter(b, high, call.dtype))
        return b.pointwise("where", b.pointwise("isnan", x), codes, bounded)
    scale = _to_parameter(b, scale, torch.float64)
    scale = b.check(b.pointwise("ne", scale, 0), scale, "division by a scale of zero")
    return _emit_quantize(
        call,
        "round_then_shift",
        b.cast(x, torch.float32),
        [scale, _to_zero_point(b, zero_point, call.dtype)],
        product_type=torch.float32,
        **_get_bounds(call.dtype, low, high),
    )


@converts("quantized_decomposed::dequantize_per_tensor")
def dequantize_per_tensor(
    call: Call, x: Value, scale: Operand, zero_point: Operand, low: Any, high: Any, *_: Any
) -> Value:
    scale = _to_parameter(call.b, scale, torch.promote_types(call.dtype, torch.float32))
    return _emit_dequantize(
        call, x, [scale, _to_zero_point(call.b, zero_point, x.dtype)], low, high
    )


def _get_channel_blocks(x: Value, axis: int) -> list[int]:
    return [1 if dim == axis % x.rank else size for dim, size in enumerate(x.shape)]


def _get_token_blocks(x: Value) -> list[int]:
    return [1] * (x.rank - 1) + [x.shape[-1]]


def _get_group_blocks(x: Value, scale: Value, size: int) -> list[int]:
    return [1, min(size, x.shape[-1]) if scale.shape[-1] == 1 else size]


def _dequantize_blocks(
    call: Call,
    x: Value,
    blocks: Sequence[int],
    scale: Value,
    zero_point: Value | None,
    low: int,
    high: int,
) -> Value:
    """The difference is taken in the promoted type, in which it may wrap around."""
    difference = torch.promote_types(x.dtype, (zero_point or x).dtype)
    parameters = _to_grid(call.b, x, blocks, scale, zero_point)
    return _emit_dequantize(call, x, parameters, low, high, difference_type=difference)


@converts("quantized_decomposed::quantize_per_channel")
def quantize_per_channel(
    call: Call, x: Value, scale: Value, zero_point: Value, axis: int, low: int, high: int, _: Any
) -> Value:
    parameters = _to_grid(call.b, x, _get_channel_blocks(x, axis), scale, zero_point)
    x = call.b.cast(x, torch.float32)
    return _emit_quantize(
        call, "round_then_shift", x, parameters, **_get_bounds(call.dtype, low, high)
    )


@converts("quantized_decomposed::dequantize_per_channel")
def dequantize_per_channel(
    call: Call, x: Value, scale: Value, zero_point: Value | None, axis: int, *rest: Any
) -> Value:
    return _dequantize_blocks(call, x, _get_channel_blocks(x, axis), scale, zero_point, *rest[:2])


@converts("quantized_decomposed::quantize_per_token")
def quantize_per_token(
    call: Call, x: Value, scale: Value, zero_point: Value, low: int, high: int, _: Any
) -> Value:
    parameters = _to_grid(call.b, x, _get_token_blocks(x), scale, zero_point)
    return _emit_quantize(
        call, "shift_then_round", x, parameters, **_get_bounds(call.dtype, low, high)
    )


@converts("quantized_decomposed::dequantize_per_token")
def dequantize_per_token(
    call: Call, x: Value, scale: Value, zero_point: Value, *rest: Any
) -> Value:
    return _dequantize_blocks(call, x, _get_token_blocks(x), scale, zero_point, *rest[:2])


@converts("quantized_decomposed::quantize_per_channel_group")
def quantize_per_group(call: Call, x: Value, scale: Value, zero_point: Value, *rest: Any) -> Value:
    low, high, _, size = rest
    parameters = _to_grid(call.b, x, _get_group_blocks(x, scale, size), scale, zero_point)
    x = call.b.check(call.b.pointwise("eq", x, x), x, "to_quant must not contain NaNs")
    return _emit_quantize(
        call, "shift_then_round", x, parameters, **_get_bounds(call.dtype, low, high)
    )


@converts("quantized_decomposed::dequantize_per_channel_group")
def dequantize_per_group(
    call: Call, x: Value, scale: Value, zero_point: Value | None, *rest: Any
) -> Value:
    low, high, _, size, _ = rest
    return _dequantize_blocks(
        call, x, _get_group_blocks(x, scale, size), scale, zero_point, low, high
    )


@converts("quantized_decomposed::fake_quant_per_channel")
def fake_quantize_per_channel(
    call: Call, x: Value, scale: Value, zero_point: Value, axis: int, low: int, high: int
) -> Value:
    b = call.b
    parameters = b.cast(scale, torch.float32), b.cast(zero_point, torch.int32)
    scale, zero_point = _to_grid(b, x, _get_channel_blocks(x, axis), *parameters)
    steps = b.pointwise("round", b.pointwise("mul", x, b.pointwise("reciprocal", scale)))
    codes = b.pointwise("clamp_min", b.pointwise("add", zero_point, steps), low)
    codes = b.pointwise("clamp_max", codes, high)
    return call.emit("mul", call.emit("sub", codes, zero_point), scale)
