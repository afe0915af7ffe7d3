"""Between PyTorch's strided tensors and the dialect's dense ones."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import torch

from opmath._ir.builder import Builder
from opmath._ir.function import Shape, Value
from opmath._ir.sizes import get_example_value, is_dynamic, to_shape, to_size, to_stride
from opmath._torch.fast_calls import is_lazy


@dataclass(frozen=True)
class Layout:
    """A tensor's metadata. Unlike the tensor, it adds no guard when its sizes are compared."""

    shape: Shape
    strides: Shape
    offset: int
    dtype: torch.dtype

    @classmethod
    def of(cls, tensor: torch.Tensor) -> Self:
        strides = tuple(map(to_stride, tensor.stride()))
        return cls(to_shape(tensor.shape), strides, to_size(tensor.storage_offset()), tensor.dtype)

    @property
    def is_dynamic(self) -> bool:
        return is_dynamic(*self.shape, *self.strides)

    @property
    def order(self) -> list[int] | None:
        """The dimensions from outermost to innermost, or None if there are gaps or overlaps."""
        dims = list(range(len(self.shape)))
        by_stride = sorted(dims, key=lambda dim: -get_example_value(self.strides[dim]))
        return next(filter(self._is_dense_in, (dims, by_stride)), None)

    @property
    def result_strides(self) -> Shape:
        """Its own, unless it is not dense."""
        return get_dense_strides(self.shape) if self.order is None else self.strides

    def _is_dense_in(self, order: Sequence[int]) -> bool:
        dims = [dim for dim in order if self.shape[dim] != 1]
        expected = get_dense_strides([self.shape[dim] for dim in dims])
        return 0 in self.shape or tuple(self.strides[dim] for dim in dims) == expected


def get_dense_strides(shape: Sequence[int]) -> Shape:
    return tuple(math.prod(shape[dim + 1 :]) for dim in range(len(shape)))


def get_span(shape: Sequence[int], strides: Sequence[int]) -> int:
    """How many elements of memory lie from a tensor's first to its last."""
    if 0 in shape:
        return 0
    return 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))


def add_strided_argument(
    b: Builder, layout: Layout, add: Callable[[Sequence[int]], Value]
) -> Value:
    """Has `add` make an argument for a tensor's memory, and returns the view that reads it.

    A dynamic tensor that is not dense must be made contiguous before the call.
    """
    if (order := layout.order) is not None:
        return b.unpermute(add([layout.shape[dim] for dim in order]), order)
    if layout.is_dynamic:
        return add(layout.shape)
    return b.window(add([get_span(layout.shape, layout.strides)]), layout.shape, layout.strides)


def restride(tensor: torch.Tensor, strides: Sequence[int]) -> torch.Tensor:
    """`tensor`, or a copy, whose memory has its elements at the places that `strides` give."""
    shape, own = tensor.shape, tensor.stride()
    is_in_place = own == strides or all(
        n <= 1 or a == b for n, a, b in zip(shape, own, strides, strict=True)
    )
    if is_in_place and not is_lazy(tensor):
        return tensor
    copy = torch.empty_strided(shape, strides, dtype=tensor.dtype, device=tensor.device)
    distinct = tuple(slice(None if stride else 1) for stride in strides)
    copy[distinct] = tensor[distinct]
    return copy
