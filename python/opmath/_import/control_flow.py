"""`torch.cond` and `torch.while_loop`, whose graphs become the regions of `scf` ops."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import fx

from opmath._errors import UnsupportedError
from opmath._ir.builder import Builder
from opmath._ir.function import Value
from opmath._ir.layout import Layout

Inline = Callable[[fx.GraphModule, Sequence[Any]], Any]
"""Imports a graph with the given arguments, and returns its results."""


def _to_flag(b: Builder, condition: Any) -> Value:
    return b.reshape(b.tensor(condition, torch.bool), ())


def _conform(b: Builder, values: Sequence[Any], models: Sequence[Value]) -> list[Value]:
    """Sizes that are equal may be spelt differently."""
    return [b.reshape(x, model.shape) for x, model in zip(values, models, strict=True)]


def _convert_cond(
    b: Builder, inline: Inline, models: Sequence[Value], condition: Any, *rest: Any
) -> list[Value]:
    then_graph, else_graph, operands = rest

    def build(graph: fx.GraphModule) -> Callable[[], list[Value]]:
        return lambda: _conform(b, inline(graph, operands), models)

    return b.add_if(_to_flag(b, condition), models, build(then_graph), build(else_graph))


def _convert_while_loop(
    b: Builder, inline: Inline, models: Sequence[Value], *arguments: Any
) -> list[Value]:
    condition, body, initial, others = arguments

    def build_condition(carried: Sequence[Value]) -> Value:
        result = inline(condition, [*carried, *others])
        return _to_flag(b, result[0] if isinstance(result, list | tuple) else result)

    return b.add_while(
        _conform(b, initial, models),
        build_condition,
        lambda carried: _conform(b, inline(body, [*carried, *others]), models),
    )


_CONVERTERS: dict[object, Callable[..., list[Value]]] = {
    torch.ops.higher_order.cond: _convert_cond,
    torch.ops.higher_order.while_loop: _convert_while_loop,
}


def is_control_flow(op: object) -> bool:
    return op in _CONVERTERS


def convert_control_flow(
    op: object, b: Builder, inline: Inline, results: Sequence[Any], arguments: Sequence[Any]
) -> list[Value | None]:
    """`results` describes those of `op`. A gradient that is not needed is None among them."""
    if not all(x is None or isinstance(x, Layout) for x in results):
        raise UnsupportedError("it gives a Python number")
    given = [i for i, x in enumerate(results) if x is not None]
    if not given:
        return [None] * len(results)

    def inline_tensors(graph: fx.GraphModule, operands: Sequence[Any]) -> Any:
        values = inline(graph, operands)
        return [x for x in values if x is not None] if isinstance(values, list | tuple) else values

    models = [Value("", results[i].shape, results[i].dtype) for i in given]
    values = dict(zip(given, _CONVERTERS[op](b, inline_tensors, models, *arguments), strict=True))
    return [values.get(i) for i in range(len(results))]
