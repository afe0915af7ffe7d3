"""Pools whose windows are unevenly spaced, and sampling a volume at given points."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from opmath._import.formulas.registry import expands, widen


def _find_adaptive_windows(size: int, count: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The start and the end of each of `count` windows over `size` elements, as columns."""
    numbers = torch.arange(count, device=device)[:, None]
    return numbers * size // count, ((numbers + 1) * size + count - 1) // count


def _count_adaptive_taps(size: int, count: int) -> int:
    return size // count if size % count == 0 else min(size // count + 2, size)


@expands("_adaptive_avg_pool3d")
def adaptive_average(x: Tensor, counts: Sequence[int]) -> Any:
    """Each turn averages along one dimension, and moves it to the end."""
    if not x.is_floating_point():
        return NotImplemented
    x = widen(x)
    for count in counts:
        x = x.movedim(-len(counts), -1)
        start, end = _find_adaptive_windows(x.shape[-1], count, x.device)
        taps = start + torch.arange(_count_adaptive_taps(x.shape[-1], count), device=x.device)
        terms = torch.where(taps < end, x[..., torch.minimum(taps, end - 1)], 0)
        x = terms.sum(-1) / (end - start).flatten()
    return x


@expands("_adaptive_avg_pool2d_backward", "_adaptive_avg_pool3d_backward")
def adaptive_average_backward(gradient: Tensor, x: Tensor) -> Tensor:
    """Each element looks for the windows that it lies in, which are adaptive windows too."""
    gradient = widen(gradient)
    for dim, (count, size) in enumerate(zip(gradient.shape, x.shape, strict=True)):
        if count == size:
            continue
        start, end = _find_adaptive_windows(size, count, x.device)
        shares = gradient.movedim(dim, -1) / (end - start).flatten()
        first, last = _find_adaptive_windows(count, size, x.device)
        windows = first + torch.arange(_count_adaptive_taps(count, size), device=x.device)
        terms = torch.where(windows < last, shares[..., torch.minimum(windows, last - 1)], 0)
        gradient = terms.sum(-1).movedim(-1, dim)
    return gradient


def _find_maxima(x: Tensor, taps: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """`taps` has a tensor [..., windows, taps] of positions for each spatial dimension.

    An index is that of its window's last NaN, or else of its first maximum.
    """
    rank = len(taps)
    indices = torch.zeros((), dtype=torch.int64, device=x.device)
    for dim, positions in enumerate(taps):
        shape = [1] * (2 * rank)
        shape[dim], shape[rank + dim] = positions.shape[-2:]
        indices = indices * x.shape[dim - rank] + positions.view(*positions.shape[:-2], *shape)
    indices = indices.flatten(-rank)
    indices = indices.expand(*x.shape[:-rank], *indices.shape[-rank - 1 :])
    elements = x.flatten(-rank).gather(-1, indices.flatten(-rank - 1)).view(indices.shape)
    maxima = elements.amax(-1, keepdim=True)
    ranks = torch.where(elements == maxima, indices, torch.iinfo(torch.int64).max)
    winners = torch.where(elements.isnan(), ~indices, ranks).amin(-1)
    return maxima.squeeze(-1), torch.maximum(winners, ~winners)


@expands("adaptive_max_pool2d", "adaptive_max_pool3d")
def adaptive_maximum(x: Tensor, counts: Sequence[int]) -> tuple[Tensor, Tensor]:
    """A short window repeats its last element."""
    taps = []
    for size, count in zip(x.shape[-len(counts) :], counts, strict=True):
        start, end = _find_adaptive_windows(size, count, x.device)
        steps = torch.arange(_count_adaptive_taps(size, count), device=x.device)
        taps.append(torch.minimum(start + steps, end - 1))
    return _find_maxima(x, taps)


def _spread_to_maxima(rank: int, gradient: Tensor, x: Tensor, *arguments: Any) -> Tensor:
    indices, zeros = arguments[-1], torch.zeros_like(x).flatten(-rank)
    return zeros.scatter_add(-1, indices.flatten(-rank), gradient.flatten(-rank)).view(x.shape)


expands("adaptive_max_pool2d_backward", "fractional_max_pool2d_backward")(
    lambda *arguments: _spread_to_maxima(2, *arguments)
)
expands("adaptive_max_pool3d_backward", "fractional_max_pool3d_backward")(
    lambda *arguments: _spread_to_maxima(3, *arguments)
)


@expands("fractional_max_pool2d", "fractional_max_pool3d")
def fractional_maximum(
    x: Tensor, sizes: Sequence[int], counts: Sequence[int], samples: Tensor
) -> Any:
    """On the CPU, eager rounds each step of a window's start to the type of `x`."""
    rank = len(sizes)
    if not x.is_cpu:
        return NotImplemented
    samples = samples[: len(x)] if x.ndim == rank + 2 else samples[0]
    taps = []
    for dim, (size, count) in enumerate(zip(sizes, counts, strict=True)):
        # In two dimensions, the first sample is for the width.
        sample = samples[..., 1 - dim if rank == 2 else dim, None]
        room, numbers = x.shape[dim - rank] - size, torch.arange(count, device=x.device)
        step = x.new_full((), room) / x.new_full((), max(count - 1, 1))
        starts = ((numbers.to(x.dtype) + sample) * step).long() - (sample * step).long()
        starts = torch.where(numbers == count - 1, room, starts)
        taps.append(starts[..., None] + torch.arange(size, device=x.device))
    return _find_maxima(x, taps)


_LINEAR, _NEAREST, _CUBIC = 0, 1, 2
_ZEROS, _BORDER, _REFLECTION = 0, 1, 2


def _apply_padding(position: Tensor, size: int, padding: int, aligns_corners: bool) -> Tensor:
    low, span = (0, size - 1) if aligns_corners else (-0.5, size)
    if padding == _REFLECTION and span:
        distance = (position - low).abs()
        rest, is_mirrored = distance.fmod(span), (distance / span).floor() % 2 == 1
        position = torch.where(is_mirrored, span - rest, rest) + low
    return position if padding == _ZEROS else position.clamp(0, size - 1)


def _find_neighbors(
    grid: Tensor, size: int, mode: int, padding: int, aligns_corners: bool
) -> tuple[Tensor, Tensor]:
    """For coordinates in [-1, 1], the positions that are mixed and their weights, in a last dim."""
    position = (grid + 1) / 2 * (size - 1) if aligns_corners else ((grid + 1) * size - 1) / 2
    position = position.unsqueeze(-1)
    if mode != _CUBIC:
        position = _apply_padding(position, size, padding, aligns_corners)
    if mode == _NEAREST:
        return position.round(), torch.ones_like(position)
    reach = 1 if mode == _LINEAR else 2
    neighbors = position.floor() + torch.arange(1 - reach, 1 + reach, device=grid.device)
    d = (neighbors - position).abs()
    if mode == _LINEAR:
        return neighbors, 1 - d
    # Keys's kernel.
    a = -0.75
    weights = torch.where(
        d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1, a * (((d - 5) * d + 8) * d - 4)
    )
    return _apply_padding(neighbors, size, padding, aligns_corners), weights


@expands("grid_sampler_3d")
def sample_volume(x: Tensor, grid: Tensor, *options: Any) -> Any:
    """The terms have the shape of the result, and a dimension for the neighbors along each axis."""
    if x.dtype != grid.dtype:
        return NotImplemented
    indices = [
        torch.arange(x.shape[dim], device=x.device).view(-1, *[1] * (7 - dim)) for dim in (0, 1)
    ]
    weights, is_inside = widen(x).new_ones(()), x.new_ones((), dtype=torch.bool)
    for dim, size in enumerate(x.shape[2:]):
        place = (..., *[None] * dim, slice(None), *[None] * (2 - dim))
        neighbors, factors = _find_neighbors(widen(grid)[:, None, ..., 2 - dim], size, *options)
        fits = (neighbors >= 0) & (neighbors < size)
        indices.append(torch.where(fits, neighbors, 0).long()[place])
        weights, is_inside = weights * factors[place], is_inside & fits[place]
    return torch.where(is_inside, x[*indices] * weights, 0).sum([-3, -2, -1])
