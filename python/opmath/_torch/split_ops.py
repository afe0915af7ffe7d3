"""Joins again the ops that Dynamo splits before any backend sees them.

Dynamo writes `addcdiv`, `addcmul_` and, before 2.14, `add_` with a factor as two or three ops. In
16 bits each of those would round, and could overflow. Only the source line tells them from ops that
the program wrote apart.
"""

import operator
from typing import Any

import torch
from torch import fx

_PRODUCTS = (operator.mul, torch.mul)


def _is_part(operand: Any, whole: fx.Node, *targets: Any) -> bool:
    return (
        isinstance(operand, fx.Node)
        and len(operand.users) == 1
        and (operand.target in targets or str(operand.target) in targets)
        and operand.meta.get("stack_trace") == whole.meta.get("stack_trace")
    )


def _join(node: fx.Node) -> None:
    """`node` may be the last part: it adds a scaled term, or copies the result of an fma."""
    x, scaled = node.args
    if not _is_part(
        scaled, node, *(["prims.fma.default"] if node.target == "copy_" else _PRODUCTS)
    ):
        return
    assert isinstance(scaled, fx.Node)
    term, factor, *_ = scaled.args
    if isinstance(factor, fx.Node) and isinstance(factor.meta.get("example_value"), torch.Tensor):
        return
    line = (node.meta.get("stack_trace") or "").rpartition('File "')[2].partition("\n")[2]
    suffix = "" if node.target is torch.add else "_"
    for name, targets in (("addcdiv", [torch.div]), ("addcmul", _PRODUCTS)):
        if name in line and _is_part(term, node, *targets):
            assert isinstance(term, fx.Node)
            node.op, node.target = "call_method", name + suffix
            node.args, node.kwargs = (x, *term.args), {"value": factor}
            node.graph.erase_node(scaled)
            node.graph.erase_node(term)
            return
    if node.target == "add_" and scaled.target is torch.mul and "alpha" in line:
        node.args, node.kwargs = (x, term), {"alpha": factor}
        node.graph.erase_node(scaled)


def join_split_ops(graph: fx.Graph) -> None:
    for node in graph.nodes:
        if node.target in (torch.add, "add_", "copy_") and len(node.args) == 2 and not node.kwargs:
            _join(node)
