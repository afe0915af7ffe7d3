"""Reads and writes by masks, segments and counts."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from opmath._import.formulas.registry import expands, widen

aten = torch.ops.aten


def _count_before(mask: Tensor) -> Tensor:
    """For each true element, how many come before it in row-major order. The others get 0."""
    return torch.where(mask, mask.flatten().cumsum(0).view(mask.shape) - 1, 0)


@expands("masked_scatter")
def masked_scatter(x: Tensor, mask: Tensor, source: Tensor) -> Any:
    if source.numel() == 0:
        return NotImplemented
    x, mask = torch.broadcast_tensors(x, mask)
    return torch.where(mask, source.take(_count_before(mask)), x)


@expands("index_put")
def put_by_mask(
    x: Tensor, indices: Sequence[Tensor | None], values: Tensor, accumulate: bool = False
) -> Any:
    """The converter takes all other indices."""
    mask, *others = indices
    if mask is None or others or (values.numel() == 0 and x.numel() != 0):
        return NotImplemented
    if mask.shape != x.shape[: mask.ndim] or values.dtype != x.dtype:
        return NotImplemented
    mask, rest = mask.bool(), x.shape[mask.ndim :]
    values = values.reshape(((1,) * x.ndim + values.shape)[-1 - len(rest) :])
    if len(values) > 1:
        # An index out of range reports a mask that selects another number of elements.
        places = _count_before(mask) + len(values) * (mask.sum() != len(values))
        values = values[places]
    else:
        values = values[0]
    mask = mask.view(*mask.shape, *(1,) * len(rest))
    return torch.where(mask, x + values if accumulate else values, x)


@expands("put")
def put(x: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Any:
    if (index.numel(), index.dtype, source.dtype) != (source.numel(), torch.int64, x.dtype):
        return NotImplemented
    return x.flatten().index_put([index.flatten()], source.flatten(), accumulate).view(x.shape)


@expands("nonzero_static")
def nonzero_static(x: Tensor, *, size: int, fill_value: int = -1) -> Tensor:
    """The spare row at the end takes all elements that are not wanted."""
    mask = x.flatten() != 0
    rows = torch.where(mask, _count_before(mask), size).clamp(max=size)
    positions = torch.arange(len(mask), device=x.device)
    found = rows.new_full([size + 1], -1).scatter(0, rows, positions)[:size, None]
    columns = [
        found // max(math.prod(x.shape[d + 1 :]), 1) % max(n, 1) for d, n in enumerate(x.shape)
    ]
    return torch.where(found < 0, fill_value, torch.cat(columns, 1))


def _clamp_indices(x: Tensor, indices: Sequence[Tensor | None]) -> list[Tensor | None]:
    return [
        None if index is None else index.clamp(-size, size - 1)
        for index, size in zip(indices, x.shape, strict=False)
    ]


@expands("_unsafe_masked_index")
def masked_index(x: Tensor, mask: Tensor, indices: Sequence[Tensor | None], fill: Any) -> Any:
    if x.numel() == 0:
        x = x.new_zeros([max(size, 1) for size in x.shape])
    return aten.index(x, _clamp_indices(x, indices)).masked_fill(~mask, fill)


@expands("_unsafe_masked_index_put_accumulate")
def masked_index_put(
    x: Tensor, mask: Tensor, indices: Sequence[Tensor | None], values: Tensor
) -> Any:
    return aten.index_put(x, _clamp_indices(x, indices), values.masked_fill(~mask, 0), True)


@expands("scatter_reduce")
def scatter_mean(
    x: Tensor, dim: int, index: Tensor, source: Tensor, _: str, *, include_self: bool = True
) -> Tensor:
    """The converter takes the other reductions."""
    sums = widen(x).scatter_reduce(dim, index, widen(source), "sum", include_self=include_self)
    counts = torch.full_like(x, include_self, dtype=torch.int64)
    counts = counts.scatter_add(dim, index, torch.ones_like(index, dtype=torch.int64)).clamp(min=1)
    return sums / counts if x.is_floating_point() else sums // counts


@expands("index_reduce")
def index_reduce(
    x: Tensor, dim: int, index: Tensor, source: Tensor, reduce: str, *, include_self: bool = True
) -> Any:
    expected = [index.numel() if d == dim % x.ndim else size for d, size in enumerate(x.shape)]
    if list(source.shape) != expected or index.is_floating_point() or reduce == "sum":
        return NotImplemented
    shape = [-1 if d == dim % source.ndim else 1 for d in range(source.ndim)]
    index = index.long().view(shape).expand(source.shape)
    return x.scatter_reduce(dim, index, source, reduce, include_self=include_self)


@expands("segment_reduce")
def segment_reduce(
    data: Tensor,
    reduce: str,
    *,
    lengths: Tensor | None = None,
    offsets: Tensor | None = None,
    axis: int = 0,
    unsafe: bool = False,
    initial: float | None = None,
    **_: Any,
) -> Any:
    if offsets is None and lengths is not None:
        offsets = torch.nn.functional.pad(lengths.cumsum(-1), (1, 0))
    if offsets is None:
        return NotImplemented
    axis, offsets, length = axis % data.ndim, offsets.long(), data.shape[axis]
    is_valid = (offsets.diff() >= 0).all()
    if lengths is not None and not unsafe:
        is_valid = is_valid & (offsets[..., -1] == length).all()
    # An index out of range reports segments that are not valid.
    offsets = torch.where(is_valid, offsets, -1)
    reduce = reduce.removeprefix("a")
    starts = offsets.new_zeros(*offsets.shape[:-1], length + 1)
    starts = starts.scatter_add(-1, offsets, torch.ones_like(offsets))
    # Segment 0 has the elements before the first offset, and the last one those after the last.
    trailing = (..., *(None,) * (data.ndim - axis - 1))
    segments = starts[..., :length].cumsum(-1)[trailing].expand(data.shape)
    identities = {"max": -math.inf, "min": math.inf, "prod": 1}
    shape = [offsets.shape[-1] + 1 if d == axis else size for d, size in enumerate(data.shape)]
    start = widen(data).new_full(shape, identities.get(reduce, 0) if initial is None else initial)
    mode = {"max": "amax", "min": "amin", "mean": "sum"}.get(reduce, reduce)
    result = start.scatter_reduce(axis, segments, widen(data), mode).narrow(
        axis, 1, shape[axis] - 2
    )
    if reduce != "mean":
        return result
    counts = offsets.diff()[trailing]
    return result / (counts if initial is None else counts.clamp(min=1))


@expands("embedding_renorm")
def embedding_renorm(table: Tensor, indices: Tensor, max_norm: float, norm_type: float) -> Tensor:
    is_used = table.new_zeros(len(table), 1, dtype=torch.bool).index_fill(
        0, indices.flatten().long(), True
    )
    norms = torch.linalg.vector_norm(table, norm_type, 1, keepdim=True).double()
    scaled = widen(table) * (max_norm / (norms + 1e-7)).to(widen(table).dtype)
    return torch.where(is_used & (norms > max_norm), scaled, table)


@expands("as_strided_scatter")
def as_strided_scatter(
    x: Tensor, source: Tensor, shape: Sequence[int], strides: Sequence[int], offset: int | None = 0
) -> Any:
    """The converter has checked that `x` is dense, and starts its storage."""
    order = sorted(range(x.ndim), key=x.stride, reverse=True)
    memory = x.permute(order)
    places = torch.arange(x.numel(), device=x.device).as_strided(shape, strides, offset or 0)
    written = memory.flatten().index_put([places.flatten()], source.flatten())
    return written.view(memory.shape).permute([order.index(dim) for dim in range(x.ndim)])
