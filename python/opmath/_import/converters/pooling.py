"""Pooling and its gradients."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch

from opmath._import.converters.convolution import require_same_dynamic_dims
from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder
from opmath._ir.function import Shape, Value
from opmath._ir.window import Window


def _add_pool(
    b: Builder, name: str, operands: Sequence[Value], result: Any, window: Window, **attributes: Any
) -> Value:
    """ATen's pools may have no batch dimension, and the dialect's must have one."""

    def add_batch(shape: Shape) -> Shape:
        return (1,) * (len(window.size) + 2 - len(shape)) + shape

    require_same_dynamic_dims(operands[0].shape, result.shape)
    batched = [b.reshape(x, add_batch(x.shape)) for x in operands]
    pooled = b.add_op(
        name, batched, add_batch(result.shape), result.dtype, window=window, **attributes
    )
    return b.reshape(pooled, result.shape)


def _get_window(
    rank: int, size: Sequence[int], stride: Sequence[int], *rest: Any, ceil: bool
) -> Window:
    return Window.of(rank, size, stride or size, *rest, ceil=ceil)


def _max_pool(rank: int, call: Call, x: Value, *arguments: Any) -> list[Value | None]:
    window = _get_window(rank, *arguments[:4], ceil=arguments[4])
    return [
        _add_pool(call.b, name, [x], call.result[i], window) if i in call.used else None
        for i, name in enumerate(["max_pool", "max_pool_indices"])
    ]


def _max_pool_backward(rank: int, call: Call, gradient: Value, x: Value, *arguments: Any) -> Value:
    *lists, ceil, indices = arguments
    operands = [gradient, x, call.b.cast(indices, torch.int64)]
    return _add_pool(
        call.b, "max_pool_backward", operands, call.result, _get_window(rank, *lists, ceil=ceil)
    )


def _average(name: str, rank: int, call: Call, *arguments: Any) -> Value:
    *operands, size, stride, padding, ceil, counts_padding, divisor = arguments
    return _add_pool(
        call.b,
        name,
        operands,
        call.result,
        _get_window(rank, size, stride, padding, 1, ceil=ceil),
        count_include_pad=... if counts_padding else None,
        divisor=divisor,
    )


for _rank in (2, 3):
    converts(f"max_pool{_rank}d_with_indices")(partial(_max_pool, _rank))
    converts(f"max_pool{_rank}d_with_indices_backward")(partial(_max_pool_backward, _rank))
    converts(f"avg_pool{_rank}d")(partial(_average, "avg_pool", _rank))
    converts(f"avg_pool{_rank}d_backward")(partial(_average, "avg_pool_backward", _rank))
