"""Gives eager's strides to the ops whose fake kernels choose others.

It must happen while tracing, because later views, and the strides of later results, depend on them.
"""

import threading
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._prims_common import (
    compute_elementwise_output_logical_to_physical_perm,
    is_contiguous_or_false,
    suggest_memory_format,
)
from torch.fx.traceback import get_current_meta

from opmath._torch.draws import is_out_of_place
from opmath._torch.schemas import OpOverload

aten = torch.ops.aten

Rule = Callable[..., Tensor]
"""From an op's first result and its tensor operands, to an empty tensor with eager's strides."""


def _contiguous(result: Tensor, *_: Tensor) -> Tensor:
    return result.new_empty(result.shape)


def _in_memory_format(result: Tensor, x: Tensor, *_: Tensor) -> Tensor:
    return torch.empty_like(result, memory_format=suggest_memory_format(x))


def _like_batch_norm(result: Tensor, x: Tensor, *_: Tensor) -> Tensor:
    return _contiguous(result) if x.is_contiguous() else _in_memory_format(result, x)


def _elementwise(result: Tensor, *operands: Tensor) -> Tensor:
    broadcast = [x.expand(result.shape) for x in operands]
    order, _ = compute_elementwise_output_logical_to_physical_perm(*broadcast)
    return torch.empty_permuted(result.shape, order, dtype=result.dtype, device=result.device)


def _like_ldexp(result: Tensor, x: Tensor, exponent: Tensor) -> Tensor:
    """For a float exponent, eager first makes a contiguous tensor of the powers."""
    return _elementwise(
        result, x, _contiguous(exponent) if exponent.is_floating_point() else exponent
    )


def _like_bernoulli(result: Tensor, x: Tensor) -> Tensor:
    return _contiguous(result) if is_out_of_place(get_current_meta()) else torch.empty_like(x)


_RULES: dict[OpOverload, Rule] = {
    aten._batch_norm_no_update.default: _like_batch_norm,
    aten._batch_norm_with_update_functional.default: _like_batch_norm,
    aten._native_batch_norm_legit.no_stats: _like_batch_norm,
    aten._native_batch_norm_legit_functional.default: _like_batch_norm,
    aten._native_batch_norm_legit_no_training.default: _like_batch_norm,
    aten.bernoulli.p: _like_bernoulli,
    aten.channel_shuffle.default: _in_memory_format,
    aten.copysign.Tensor: _elementwise,
    aten.div.Tensor_mode: _elementwise,
    aten.floor_divide.default: _elementwise,
    aten.ldexp.Tensor: _like_ldexp,
    aten.log_sigmoid_forward.default: _contiguous,
    aten.max_unpool2d.default: _in_memory_format,
    aten.native_group_norm.default: _in_memory_format,
    aten.nll_loss2d_forward.default: _contiguous,
    aten.rrelu_with_noise_functional.default: _contiguous,
    aten.special_xlog1py.default: _elementwise,
    aten.xlogy.Tensor: _elementwise,
}
_state = threading.local()


def _correct(op: OpOverload, rule: Rule) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        tensors = [x for x in args if isinstance(x, Tensor)]
        # The call of `op` below comes here again, and must then be traced as it is.
        if getattr(_state, "is_inside", False) or not _need_care(tensors):
            return NotImplemented
        _state.is_inside = True
        try:
            results = op(*args, **kwargs)
        finally:
            _state.is_inside = False
        first, *others = results if isinstance(results, tuple) else [results]
        first = aten.copy(rule(first, *tensors), first)
        return (first, *others) if others else first

    return call


def _need_care(tensors: list[Tensor]) -> bool:
    """The rules are those of the CPU's kernels, and contiguous operands need none."""
    return tensors[0].is_cpu and not all(map(is_contiguous_or_false, tensors))


def _roll(x: Tensor, shifts: list[int], dims: list[int] | None = None) -> Any:
    """Eager concatenates, which chooses the strides."""
    if not dims or not _need_care([x]):
        return NotImplemented
    for shift, dim in zip(shifts, dims, strict=True):
        start = -shift % x.shape[dim]
        x = torch.cat([x.narrow(dim, start, x.shape[dim] - start), x.narrow(dim, 0, start)], dim)
    return x


def get_stride_corrections() -> dict[OpOverload, Callable[..., Any]]:
    """Decompositions, for tracing."""
    return {aten.roll.default: _roll} | {op: _correct(op, rule) for op, rule in _RULES.items()}
