"""Convolution, as a product of the input's windows and the weight."""

import math
from collections.abc import Sequence

import torch

from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder
from opmath._ir.function import Scalar, Value
from opmath._ir.layout import get_dense_strides
from opmath._ir.sizes import get_example_value, is_dynamic


def per_dim(values: int | Sequence[int], count: int) -> list[int]:
    """One number stands for all spatial dimensions."""
    listed = [values] if isinstance(values, int) else list(values)
    return listed * count if len(listed) == 1 else listed


def take_windows(
    b: Builder,
    x: Value,
    counts: Sequence[int],
    sizes: Sequence[int],
    strides: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    fill: Scalar,
) -> Value:
    """From [batch, *space, channels] to [batch, *counts, *sizes, channels]."""
    shape = [x.shape[0], *counts, *sizes, x.shape[-1]]
    is_gathered = is_dynamic(*x.shape[1:])
    for dim, (count, size, stride, before, gap) in enumerate(
        zip(counts, sizes, strides, padding, dilation, strict=True), start=1
    ):
        after = (count - 1) * stride + (size - 1) * gap + 1 - before - x.shape[dim]
        # The last window of a pool may pass the padding, by less than a stride.
        x = b.pad(x, dim, before, max(before + stride - 1 if is_dynamic(after) else after, 0), fill)
    if is_gathered:
        axes = [b.iota(size, dim, len(shape)) for dim, size in enumerate(shape)]
        positions = [
            b.pointwise("fma", axes[dim], stride, b.pointwise("mul", axes[dim + len(counts)], gap))
            for dim, (stride, gap) in enumerate(zip(strides, dilation, strict=True), start=1)
        ]
        return b.gather(x, [axes[0], *positions, axes[-1]])
    batch, *space, _ = get_dense_strides(x.shape)
    steps = [[n * m for n, m in zip(space, each, strict=True)] for each in (strides, dilation)]
    return b.window(x, shape, [batch, *steps[0], *steps[1], 1])


def _sum_each_channel(b: Builder, windows: Value, weight: Value, bias: Value | None) -> Value:
    """With one input channel in each group, a product would have nothing to reuse."""
    rank, groups = weight.rank - 2, windows.shape[-1]
    dtype = torch.promote_types(windows.dtype, torch.float32)
    weight = b.permute(weight, [*range(1, weight.rank), 0])
    weight = b.reshape(weight, [*weight.shape[1:-1], groups, weight.shape[-1] // groups])
    terms = b.cast(b.reshape(windows, [*windows.shape, 1]), dtype), b.cast(weight, dtype)
    sums = b.reduce("sum", b.pointwise("mul", *terms), range(rank + 1, 2 * rank + 1))
    if bias:
        sums = b.pointwise("add", sums, b.cast(b.reshape(bias, weight.shape[-2:]), dtype))
    return b.cast(sums, windows.dtype)


def _multiply(b: Builder, windows: Value, weight: Value, bias: Value | None, groups: int) -> Value:
    outputs, channels, *sizes = weight.shape
    rows, taps = math.prod(windows.shape[: len(sizes) + 1]), math.prod(sizes)
    windows = b.reshape(windows, [rows, taps, groups, channels])
    weight = b.reshape(weight, [groups, outputs // groups, channels, taps])
    # The windows have their channels last, and the weight its taps. The smaller one gives way.
    if get_example_value(rows) * 2 >= outputs // groups:
        windows, weight = b.permute(windows, [2, 0, 1, 3]), b.permute(weight, [0, 1, 3, 2])
    else:
        windows = b.permute(windows, [2, 0, 3, 1])
    batch = [groups] * (groups > 1)
    lhs = b.reshape(windows, [*batch, rows, taps * channels])
    rhs = b.transpose(b.reshape(weight, [*batch, outputs // groups, taps * channels]))
    shape = [*batch, rows, outputs // groups]
    if bias:
        bias = b.reshape(bias, [*batch, 1, shape[-1]])
        product = b.add_op("addmm", [bias, lhs, rhs, 1, 1], shape, lhs.dtype)
    else:
        product = b.add_op("matmul", [lhs, rhs], shape, lhs.dtype)
    return b.permute(product, [1, 0, 2]) if batch else product


def _multiply_each_tap(b: Builder, x: Value, weight: Value, groups: int) -> Value:
    """What each input of a transposed convolution adds through each tap, not yet rounded.

    From [batch, *space, channels] to [batch, *space, *taps, outputs].
    """
    dtype = torch.promote_types(x.dtype, torch.float32) if x.dtype.is_floating_point else x.dtype
    channels, outputs, *sizes = weight.shape
    rows, taps = math.prod(x.shape[:-1]), math.prod(sizes)
    lhs = b.permute(b.reshape(x, [rows, groups, channels // groups]), [1, 0, 2])
    rhs = b.permute(b.reshape(weight, [channels, outputs, taps]), [0, 2, 1])
    rhs = b.reshape(rhs, [groups, channels // groups, taps * outputs])
    product = b.add_op(
        "matmul", [b.cast(lhs, dtype), b.cast(rhs, dtype)], [groups, rows, taps * outputs], dtype
    )
    product = b.permute(b.reshape(product, [groups, rows, taps, outputs]), [1, 2, 0, 3])
    return b.reshape(product, [*x.shape[:-1], *sizes, groups * outputs])


def _overlap_add(
    b: Builder,
    parts: Value,
    counts: Sequence[int],
    strides: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
) -> Value:
    """Sums the parts that fall on each output. Selecting them, and not multiplying the weight by
    zeros between the inputs, keeps an infinite weight from giving NaN elsewhere."""
    rank = len(counts)
    shape = [parts.shape[0], *counts, *parts.shape[rank + 1 :]]
    axes = [b.iota(size, dim, len(shape)) for dim, size in enumerate(shape)]
    is_reached = b.full(True, (), torch.bool)
    for dim, (stride, before, gap) in enumerate(
        zip(strides, padding, dilation, strict=True), start=1
    ):
        distance = b.pointwise("fma", axes[dim + rank], -gap, b.pointwise("add", axes[dim], before))
        axes[dim], is_exact = b.find_nearest_step(distance, stride, parts.shape[dim])
        is_reached = b.pointwise("bitwise_and", is_reached, is_exact)
    terms = b.pointwise("where", is_reached, b.gather(parts, axes), 0)
    dtype = parts.dtype if parts.dtype.is_floating_point else torch.int64
    return b.reduce("sum", terms, range(rank + 1, 2 * rank + 1), dtype=dtype)


@converts("convolution")
def convolution(
    call: Call,
    x: Value,
    weight: Value,
    bias: Value | None,
    strides: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    transposed: bool,
    _: Sequence[int],
    groups: int,
) -> Value:
    b = call.b
    batch, outputs, *counts = call.shape
    sizes, rank = weight.shape[2:], len(counts)
    strides, padding, dilation = (per_dim(v, rank) for v in (strides, padding, dilation))
    x = b.permute(x, [0, *range(2, x.rank), 1])
    if transposed:
        parts = _multiply_each_tap(b, x, weight, groups)
        result = _overlap_add(b, parts, counts, strides, padding, dilation)
        result = b.reshape(result, [batch, *counts, outputs])
        if bias:
            result = b.pointwise("add", result, b.cast(bias, result.dtype))
        result = b.cast(result, call.dtype)
    else:
        windows = take_windows(b, x, counts, sizes, strides, padding, dilation, 0)
        is_depthwise = weight.shape[1] == 1 and groups > 1 and x.dtype.is_floating_point
        result = (
            _sum_each_channel(b, windows, weight, bias)
            if is_depthwise
            else _multiply(b, windows, weight, bias, groups)
        )
    return b.permute(
        b.reshape(result, [batch, *counts, outputs]), [0, rank + 1, *range(1, rank + 1)]
    )
