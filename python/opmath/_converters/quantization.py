"""Each family of quantize ops, with its own formula and types."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from opmath._builder import Builder
from opmath._converters.registry import Call, converts
from opmath._ir import Operand, Value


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


def _to_grid(b: Builder, x: Value, blocks: Sequence[int], *parameters: Value | None) -> list[Value]:
    """Each parameter that is given, with one element for each block of `x`."""
    if len(blocks) != x.rank or any(
        n < 1 or size % n for size, n in zip(x.shape, blocks, strict=True)
    ):
        raise ValueError(f"blocks of {list(blocks)} do not tile a tensor of {list(x.shape)}")
    grid = [size // block for size, block in zip(x.shape, blocks, strict=True)]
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
    return call.emit("quantize round_then_shift", x, *parameters, **_get_bounds(dtype, low, high))


@converts("torchao::dequantize_affine")
def dequantize_affine(
    call: Call, x: Value, blocks: Sequence[int], scale: Value, zero_point: Value | None, *_: Any
) -> Value:
    return call.emit("dequantize", x, *_to_grid(call.b, x, blocks, scale, zero_point))


def _to_float8_grid(b: Builder, x: Value, scale: Value) -> Value:
    """These ops compute in f32, unless a scale that has dimensions promotes them."""
    if scale.rank == 0 or not scale.dtype.is_floating_point:
        scale = b.cast(scale, torch.float32)
    if math.prod(scale.shape) == 1:
        return b.reshape(scale, [])
    return b.reshape(scale, (1,) * (x.rank - scale.rank) + scale.shape)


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


@converts("quantized_decomposed::quantize_per_tensor.default")
@converts("quantized_decomposed::quantize_per_tensor.tensor")
def quantize_per_tensor(
    call: Call, x: Value, scale: Operand, zero_point: Operand, low: int, high: int, _: Any
) -> Value:
    b = call.b
    scale = _to_parameter(b, scale, torch.float64)
    scale = b.check(b.pointwise("ne", scale, 0), scale, "division by a scale of zero")
    return call.emit(
        "quantize round_then_shift",
        b.cast(x, torch.float32),
        scale,
        _to_parameter(b, zero_point, torch.float32),
        product_type=torch.float32,
        **_get_bounds(call.dtype, low, high),
    )


@converts("quantized_decomposed::dequantize_per_tensor")
def dequantize_per_tensor(
    call: Call, x: Value, scale: Operand, zero_point: Operand, *_: Any
) -> Value:
    scale = _to_parameter(call.b, scale, torch.promote_types(call.dtype, torch.float32))
    return call.emit("dequantize", x, scale, _to_parameter(call.b, zero_point, call.dtype))


def _get_channel_blocks(x: Value, axis: int) -> list[int]:
    return [1 if dim == axis % x.rank else size for dim, size in enumerate(x.shape)]


def _get_token_blocks(x: Value) -> list[int]:
    return [1] * (x.rank - 1) + [x.shape[-1]]


def _get_group_blocks(x: Value, scale: Value, size: int) -> list[int]:
    return [1, min(size, x.shape[-1]) if scale.shape[-1] == 1 else size]


def _dequantize_blocks(
    call: Call, x: Value, blocks: Sequence[int], scale: Value, zero_point: Value | None
) -> Value:
    """The difference is taken in the promoted type, in which it may wrap around."""
    difference = torch.promote_types(x.dtype, (zero_point or x).dtype)
    parameters = _to_grid(call.b, x, blocks, scale, zero_point)
    return call.emit("dequantize", x, *parameters, difference_type=difference)


@converts("quantized_decomposed::quantize_per_channel")
def quantize_per_channel(
    call: Call, x: Value, scale: Value, zero_point: Value, axis: int, low: int, high: int, _: Any
) -> Value:
    parameters = _to_grid(call.b, x, _get_channel_blocks(x, axis), scale, zero_point)
    x = call.b.cast(x, torch.float32)
    return call.emit(
        "quantize round_then_shift", x, *parameters, **_get_bounds(call.dtype, low, high)
    )


@converts("quantized_decomposed::dequantize_per_channel")
def dequantize_per_channel(
    call: Call, x: Value, scale: Value, zero_point: Value | None, axis: int, *_: Any
) -> Value:
    return _dequantize_blocks(call, x, _get_channel_blocks(x, axis), scale, zero_point)


@converts("quantized_decomposed::quantize_per_token")
def quantize_per_token(
    call: Call, x: Value, scale: Value, zero_point: Value, low: int, high: int, _: Any
) -> Value:
    parameters = _to_grid(call.b, x, _get_token_blocks(x), scale, zero_point)
    return call.emit(
        "quantize shift_then_round", x, *parameters, **_get_bounds(call.dtype, low, high)
    )


@converts("quantized_decomposed::dequantize_per_token")
def dequantize_per_token(call: Call, x: Value, scale: Value, zero_point: Value, *_: Any) -> Value:
    return _dequantize_blocks(call, x, _get_token_blocks(x), scale, zero_point)


@converts("quantized_decomposed::quantize_per_channel_group")
def quantize_per_group(call: Call, x: Value, scale: Value, zero_point: Value, *rest: Any) -> Value:
    low, high, _, size = rest
    parameters = _to_grid(call.b, x, _get_group_blocks(x, scale, size), scale, zero_point)
    x = call.b.check(call.b.pointwise("eq", x, x), x, "to_quant must not contain NaNs")
    return call.emit(
        "quantize shift_then_round", x, *parameters, **_get_bounds(call.dtype, low, high)
    )


@converts("quantized_decomposed::dequantize_per_channel_group")
def dequantize_per_group(
    call: Call, x: Value, scale: Value, zero_point: Value | None, *rest: Any
) -> Value:
    *_, size, _ = rest
    return _dequantize_blocks(call, x, _get_group_blocks(x, scale, size), scale, zero_point)
