"""Calls that every launch makes, without the overhead of their public forms."""

import functools
from collections.abc import Callable, Sequence

import torch


@functools.cache
def get_cpu_allocator() -> Callable[[Sequence[int], Sequence[int], torch.dtype], torch.Tensor]:
    """`torch.empty_strided` on the CPU, without the microsecond that dispatch takes."""
    return torch._C._dynamo.guards._empty_strided_cpu  # type: ignore[attr-defined,no-any-return]


def get_current_stream(device: int) -> int:
    """The CUstream, without the microseconds that making its Python object takes."""
    return torch._C._cuda_getCurrentRawStream(device)


def is_lazy(tensor: torch.Tensor) -> bool:
    """Whether its memory lacks its values: it is marked as negated, or as all zeros."""
    return tensor.is_neg() or tensor._is_zerotensor()
