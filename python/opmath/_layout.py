"""Between PyTorch's strided tensors and the dialect's dense ones."""

import math
from collections.abc import Callable, Sequence

import torch

from opmath._builder import Builder
from opmath._ir import Value


def get_memory_order(tensor: torch.Tensor) -> list[int] | None:
    """The dimensions from outermost to innermost, or None if there are gaps or overlaps."""
    if tensor.is_contiguous():
        return list(range(tensor.dim()))
    order = sorted(range(tensor.dim()), key=tensor.stride().__getitem__, reverse=True)
    expected = 1
    for dim in reversed(order):
        if tensor.shape[dim] != 1 and tensor.stride(dim) != expected:
            return None
        expected *= tensor.shape[dim]
    return order


def is_plain(tensor: torch.Tensor) -> bool:
    """Whether it is dense, from the start of its memory."""
    if tensor.layout != torch.strided or not all(isinstance(size, int) for size in tensor.shape):
        return True
    return not tensor.storage_offset() and get_memory_order(tensor) is not None


def get_dense_strides(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(shape[dim + 1 :]) for dim in range(len(shape)))


def get_span(shape: Sequence[int], strides: Sequence[int]) -> int:
    """How many elements of memory lie from a tensor's first to its last."""
    if math.prod(shape) == 0:
        return 0
    return 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))


def add_strided_argument(
    b: Builder, tensor: torch.Tensor, add: Callable[[Sequence[int]], Value]
) -> Value:
    """Has `add` make an argument for the memory of `tensor`, and returns the view that reads it."""
    if (order := get_memory_order(tensor)) is not None:
        shape = [tensor.shape[dim] for dim in order]
        return b.unpermute(add(shape), order)
    memory = add([get_span(tensor.shape, tensor.stride())])
    return b.add_op(
        "as_strided", [memory], tensor.shape, tensor.dtype, offset=0, strides=tensor.stride()
    )


def get_result_strides(tensor: torch.Tensor) -> tuple[int, ...]:
    """Those of `tensor`, unless it is not dense."""
    if get_memory_order(tensor) is not None:
        return tensor.stride()
    return get_dense_strides(tensor.shape)


def restride(tensor: torch.Tensor, strides: tuple[int, ...]) -> torch.Tensor:
    """`tensor`, or a copy, with elements at the places that `strides` give."""
    shape = tensor.shape
    if all(n <= 1 or a == b for n, a, b in zip(shape, tensor.stride(), strides, strict=True)):
        return tensor
    copy = torch.empty_strided(shape, strides, dtype=tensor.dtype, device="cpu")
    distinct = tuple(slice(None if stride else 1) for stride in strides)
    copy[distinct] = tensor[distinct]
    return copy
