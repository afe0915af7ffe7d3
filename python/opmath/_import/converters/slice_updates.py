"""Writes to a slice.

None becomes a scatter, which the compiler cannot trace through. Programs unpack their weights this
way, as in `codes[:, i::8] = words >> 4 * i & 15`.
"""

from dataclasses import dataclass
from typing import Any

from opmath._import.converters.registry import Call, converts, wrap_dim
from opmath._ir.builder import Builder
from opmath._ir.function import Value
from opmath._ir.sizes import is_dynamic


@dataclass(frozen=True)
class _Interleaved(Value):
    """`lanes[i]` has the elements `i::len(lanes)` along `dim`, and a size of 1 after `dim`."""

    dim: int
    lanes: tuple[Value, ...]


def _replace_lane(b: Builder, x: Value, source: Value, dim: int, lane: int, step: int) -> Value:
    """Writes to every lane in turn leave one concatenation, rather than a nest of them."""
    before, after = source.shape[: dim + 1], source.shape[dim + 1 :]
    if isinstance(x, _Interleaved) and (x.dim, len(x.lanes)) == (dim, step):
        lanes = list(x.lanes)
    else:
        grouped = b.reshape(x, (*before, step, *after))
        lanes = [b.narrow(grouped, dim + 1, i, 1) for i in range(step)]
    lanes[lane] = b.reshape(source, (*before, 1, *after))
    joined = b.reshape(b.cat(lanes, dim + 1), x.shape)
    return _Interleaved(joined.name, x.shape, x.dtype, dim, tuple(lanes))


def _select_by_position(b: Builder, x: Value, source: Value, dim: int, taken: range) -> Value:
    indices = [b.iota(size, d, x.rank) for d, size in enumerate(x.shape)]
    distance = b.pointwise("sub", indices[dim], taken.start)
    indices[dim], is_written = b.find_nearest_step(distance, taken.step, len(taken))
    return b.pointwise("where", is_written, b.gather(source, indices), x)


# A concatenation has an operand for each lane, and a word has at most this many fields.
_MOST_LANES = 32


@converts("slice_scatter")
def slice_scatter(call: Call, x: Value, source: Value, dim: int, *bounds: Any) -> Value:
    b = call.b
    dim = wrap_dim(dim, x.rank)
    if is_dynamic(size := x.shape[dim], *bounds) and bounds[2] == 1 and (bounds[0] or 0) >= 0:
        start, count = bounds[0] or 0, source.shape[dim]
        if count == 0:  # Then the start may be past the end.
            return x
        parts = [b.narrow(x, dim, 0, start), b.cast(source, x.dtype)]
        parts.append(b.narrow(x, dim, start + count, size - start - count))
        return b.cat([part for part in parts if part.shape[dim] != 0], dim)
    if not (taken := range(size)[slice(*bounds)]):
        return x
    source = b.expand(b.cast(source, x.dtype), (*x.shape[:dim], len(taken), *x.shape[dim + 1 :]))
    if len(taken) * taken.step == size and 1 < taken.step <= _MOST_LANES:
        return _replace_lane(b, x, source, dim, taken.start, taken.step)
    if taken.step != 1 and len(taken) != 1:
        return _select_by_position(b, x, source, dim, taken)
    parts = [b.slice(x, dim, 0, taken.start), source, b.slice(x, dim, taken[-1] + 1, None)]
    return b.cat([part for part in parts if part.shape[dim]], dim)


@converts("select_scatter")
def select_scatter(call: Call, x: Value, source: Value, dim: int, index: int) -> Value:
    dim = wrap_dim(dim, x.rank)
    source = call.b.expand(source, x.shape[:dim] + x.shape[dim + 1 :])
    source = call.b.reshape(source, (*x.shape[:dim], 1, *x.shape[dim + 1 :]))
    return slice_scatter(call, x, source, dim, index, index + 1 or None, 1)


@converts("diagonal_scatter")
def diagonal_scatter(
    call: Call, x: Value, source: Value, offset: int, first: int, second: int
) -> Value:
    b, first, second = call.b, wrap_dim(first, x.rank), wrap_dim(second, x.rank)
    if 0 in source.shape:
        return x
    axes = [b.iota(size, dim, x.rank) for dim, size in enumerate(x.shape)]
    is_written = b.pointwise("eq", b.pointwise("sub", axes[second], axes[first]), offset)
    along = b.pointwise("minimum", axes[first if offset >= 0 else second], source.shape[-1] - 1)
    others = [axis for dim, axis in enumerate(axes) if dim not in (first, second)]
    return b.pointwise("where", is_written, b.gather(b.cast(source, x.dtype), [*others, along]), x)
