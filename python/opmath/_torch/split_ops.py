"""Joins again the ops that Dynamo splits before any backend sees them.

Dynamo writes `addcdiv`, `addcmul_` and, before 2.14, `add_` with a factor as two or three ops. In
16 bits each of those would round, and could overflow. Only the source line tells them from ops that
the program wrote apart.
"""

import re
from typing import Any

import torch
from torch import fx

from opmath._torch.schemas import get_op_name, get_traced_value
from opmath._torch.version import get_release


def _is_part(operand: Any, whole: fx.Node, name: str) -> bool:
    return (
        isinstance(operand, fx.Node)
        and len(operand.users) == 1
        and get_op_name(operand) == name
        and operand.meta.get("stack_trace") == whole.meta.get("stack_trace")
    )


def _join(node: fx.Node, last: str, x: Any, scaled: Any) -> None:
    """`node` may be the last part: it adds a `scaled` term to `x`, or copies an fma into it."""
    # A program cannot write that fma itself, so it needs no source line.
    is_fma = last == "copy_"
    if not _is_part(scaled, node, "fma" if is_fma else "mul"):
        return
    term, factor, *_ = scaled.args
    if isinstance(get_traced_value(factor), torch.Tensor):
        return
    line = (node.meta.get("stack_trace") or "").rpartition('File "')[2].partition("\n")[2]
    for first in ("div", "mul"):
        if (is_fma or f"addc{first}" in line) and _is_part(term, node, first):
            whole = getattr(torch.ops.aten, f"addc{first}" + "_" * (last != "add"))
            node.op, node.target = "call_function", whole.default
            node.args, node.kwargs = (x, *term.args), {"value": factor}
            node.graph.erase_node(scaled)
            node.graph.erase_node(term)
            return
    if last == "add_" and get_release() < (2, 14) and re.search(r"\.add_\(.*alpha=", line):
        node.args, node.kwargs = (x, term), {"alpha": factor}
        node.graph.erase_node(scaled)


def join_split_ops(graph: fx.Graph) -> None:
    for node in graph.nodes:
        name = get_op_name(node)
        if name in ("add", "add_", "copy_") and len(node.args) == 2 and not node.kwargs:
            _join(node, name, *node.args)
