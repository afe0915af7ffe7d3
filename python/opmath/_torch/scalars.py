"""Refuses the Python numbers that eager refuses.

Some ops wrap a number that their tensors' type cannot hold, and others raise. Which do differs
between releases, and tracing checks none. So eager itself is asked, on tiny tensors.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

from opmath._torch import probes
from opmath._torch.fx_tracing import outside_tracing
from opmath._torch.schemas import OpOverload, bind_arguments
from opmath._torch.symbolic import depends_on_data, get_hint


def _holds(dtype: torch.dtype, number: float | torch.SymInt) -> bool:
    if isinstance(number, torch.SymInt):
        # A guard on wider types would keep export from taking a size with no bound.
        if dtype not in (torch.int8, torch.uint8, torch.int16) or depends_on_data(number):
            return True
        return bool(number >= torch.iinfo(dtype).min) and bool(number <= torch.iinfo(dtype).max)
    if dtype.is_floating_point:
        # A pair of four-bit floats has no `finfo`, and can still be zeroed.
        return number == 0 or not torch.finfo(dtype).max < abs(number) < math.inf
    return dtype == torch.bool or torch.iinfo(dtype).min <= number <= torch.iinfo(dtype).max


def _shrink(example: Any) -> Any:
    if isinstance(example, torch.Tensor):
        # Some kernels skip their check for a single element.
        shape = [min(_shrink(size), 2) for size in example.shape]
        return torch.zeros(shape, dtype=example.dtype, device="cpu")
    if isinstance(example, torch.SymInt):
        return get_hint(example.node.shape_env, example.node.expr)
    return torch.device("cpu") if isinstance(example, torch.device) else example


def refuse_overflowing_scalars(
    op: OpOverload, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> None:
    """`args` and `kwargs` may have fake tensors."""
    values = bind_arguments(op, args, dict(kwargs)).values()
    numbers = [
        value
        for argument, value in zip(op._schema.arguments, values, strict=True)
        if isinstance(value, int | float | torch.SymInt) and "number" in str(argument.type)
    ]
    if not numbers:
        return
    leaves = [x.dtype if isinstance(x, torch.Tensor) else x for x in tree_leaves(list(values))]
    dtypes = [x for x in leaves if isinstance(x, torch.dtype)]
    if all(_holds(dtype, x) for dtype in dtypes or [torch.get_default_dtype()] for x in numbers):
        return
    try:
        with outside_tracing():
            op(*tree_map(_shrink, args), **tree_map(_shrink, dict(kwargs)))
    except (IndexError, RuntimeError, ValueError) as error:
        # Any other error comes from the shrunken shapes.
        if "overflow" in str(error) or "representable range" in str(error):
            raise RuntimeError(f"{op}: {error}") from None


def tighten_clamp_bounds(op: OpOverload, args: Sequence[Any], kwargs: Any) -> dict[str, int]:
    """The type's own limit, for each bound of a clamp beyond it that eager ignores."""
    if op.overloadpacket.__name__ not in ("clamp", "clamp_max", "clamp_min", "hardtanh"):
        return {}
    values = bind_arguments(op, args, dict(kwargs))
    dtype = values.pop("self").dtype
    if dtype.is_floating_point or dtype == torch.bool or not probes.ignores_loose_clamp_bounds():
        return {}
    limits = torch.iinfo(dtype)
    return {
        name: limits.min if name.startswith("min") else limits.max
        for name, bound in values.items()
        if isinstance(bound, int | torch.SymInt)
        and not _holds(dtype, bound)
        and not any(isinstance(x, float) for x in values.values())
    }
