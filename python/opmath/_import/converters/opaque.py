"""Which ops may have tensors of the types that the dialect holds only as their bits."""

import functools
from collections.abc import Mapping
from typing import Any

import torch

from opmath._errors import UnsupportedError
from opmath._import.converters.registry import Call, Converter, find_converter
from opmath._ir.builder import Builder
from opmath._ir.function import OPAQUE_TYPES, Operand, Value
from opmath._ir.opaque_casts import get_wide_type
from opmath._torch.schemas import OpOverload

# These ops only move, make or cast elements, so their usual converters serve.
_MOVES_OR_CASTS = frozenset(
    """
    _assert_tensor_metadata _scaled_mm _scaled_mm_v2 _to_copy _unsafe_index _unsafe_view all any
    cat clone constant_pad_nd convert_element_type copy embedding empty empty_like empty_strided
    fill flip full full_like gather index index_put index_select lift_fresh_copy new_empty
    new_empty_strided new_full new_ones new_zeros ones ones_like repeat roll scalar_tensor scatter
    select_scatter slice_scatter stack sum view_copy zero zeros zeros_like
    """.split()
)
# Each of these is the dialect's op of the same name on widened operands.
_COMPARISONS = frozenset(["eq", "ne", "isnan", "isinf"])
_ARITHMETIC = frozenset("abs add bitwise_and bitwise_or bitwise_xor div mul sub".split())


def find_opaque_converter(
    op: OpOverload, arguments: Mapping[str, Any], dtype: torch.dtype
) -> Converter | None:
    """As `find_converter`, for an op that reads or gives the opaque type `dtype`."""
    name = op.overloadpacket.__name__
    if op.is_view or name in _MOVES_OR_CASTS:
        return find_converter(op, arguments)
    if op is torch.ops.aten.where.self:
        return _select
    is_plain = arguments.keys() <= {"self", "other", "alpha"} and arguments.get("alpha", 1) == 1
    if op.namespace == "aten" and name in _COMPARISONS | _ARITHMETIC and is_plain:
        return functools.partial(_compute_widened, name)
    raise UnsupportedError(f"it computes on {dtype}")


def _select(call: Call, condition: Value, *choices: Operand) -> Value:
    return call.emit("where", condition, *(call.b.tensor(x, call.dtype) for x in choices))


def _widen(b: Builder, x: Operand) -> Operand:
    is_opaque = isinstance(x, Value) and x.dtype in OPAQUE_TYPES
    return b.cast(x, get_wide_type(x.dtype)) if isinstance(x, Value) and is_opaque else x


def _compute_widened(name: str, call: Call, *arguments: Operand) -> Value:
    b, operands, common = call.b, arguments[:2], call.dtype
    if name in ("eq", "ne"):
        common = torch.result_type(*call.examples)
    if common in OPAQUE_TYPES:
        # Eager converts each operand, even a Python number, to the common type first.
        operands = tuple(b.tensor(x, common) for x in operands)
    operands = tuple(_widen(b, x) for x in operands)
    if call.dtype not in OPAQUE_TYPES:
        return call.emit(name, *operands)
    return b.cast(b.pointwise(name, *operands), call.dtype)
