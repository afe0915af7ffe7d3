"""Finds the nodes of an ATen graph that widen stored tensors, whatever their types.

Their results must not be kept in memory, between two native programs or for a backward graph.
Whoever reads them computes them again.
"""

import math
import operator
from collections.abc import Iterable

import torch
from torch import fx

from opmath._errors import UnsupportedError
from opmath._import.importer import get_example, get_tensors
from opmath._ir.sizes import get_example_value, to_shape
from opmath._torch.schemas import OpOverload, draws_random_numbers, has_side_effects, is_collective

# A result is widened if it is this many times as large as all that it comes from.
_WIDENING_RATIO = 1.5
_PICKING_OPS = frozenset(["index", "index_select"])
_MOVING_OPS = _PICKING_OPS | {"_to_copy", "_unsafe_view", "cat", "constant_pad_nd", "repeat"}


def find_widening_nodes(graph: fx.Graph, weights: Iterable[fx.Node]) -> set[fx.Node]:
    """The ops that give a widened weight, and those between them and `weights`."""
    # For each expression of stored tensors, the nodes whose bytes it comes from.
    sources = {node: frozenset([node]) for node in weights}
    picked: set[fx.Node] = set()
    found: set[fx.Node] = set()
    for node in graph.nodes:
        if node.op == "get_attr":
            sources[node] = frozenset([node])
        if not is_pure(node):
            continue
        operands = [x for x in node.all_input_nodes if count_bytes(x)]
        if _picks_matrices(node) and operands and operands[0] in sources:
            if not all(x in sources for x in operands) or picked.intersection(operands):
                picked.add(node)
            operands = operands[:1]
        elif not all(x in sources for x in operands):
            continue
        elif picked.intersection(operands):
            # Otherwise all that follows from the data would pass for a weight.
            if not _maps_or_moves(node):
                continue
            picked.add(node)
        sources[node] = frozenset().union(*(sources[x] for x in operands))
        size, stored = count_bytes(node), sum(map(count_bytes, sources[node]))
        has_grown = stored and size >= _WIDENING_RATIO * stored and not is_view(node)
        if has_grown or (_maps_or_moves(node) and found.intersection(operands)):
            found.add(node)
        elif size < stored and _count_elements(node) < max(map(_count_elements, operands)):
            # A part of a weight is compared with its own bytes, not with those of the whole.
            sources[node] = frozenset([node])

    for node in reversed(graph.nodes):
        if node in found:
            found.update(x for x in node.all_input_nodes if x in sources and is_pure(x))
    return found


def find_decoding_nodes(joint: fx.Graph, weights: Iterable[fx.Node]) -> set[fx.Node]:
    """What a backward graph decodes again. A float weight may be updated before that runs."""
    unwritten = [
        x for x in weights if all(u.target is not torch.ops.aten.copy_.default for u in x.users)
    ]
    widening = find_widening_nodes(joint, unwritten)
    codes = {x for x in unwritten for t in get_tensors(x) if _holds_codes(t.dtype)}
    for node in joint.nodes:
        if node in widening and codes.intersection(node.all_input_nodes):
            codes.add(node)
    return codes & widening


def _holds_codes(dtype: torch.dtype) -> bool:
    return dtype.itemsize == 1 or not dtype.is_floating_point


def _get_size(tensor: torch.Tensor) -> int:
    """How many elements it has in the call that is traced, or 1 if the data decides that."""
    try:
        return math.prod(map(get_example_value, to_shape(tensor.shape)))
    except UnsupportedError:
        return 1


def _count_elements(node: fx.Node) -> int:
    return sum(map(_get_size, get_tensors(node)))


def count_bytes(node: fx.Node) -> int:
    return sum(_get_size(x) * x.element_size() for x in get_tensors(node))


def is_pure(node: fx.Node) -> bool:
    op = node.target
    if not isinstance(op, OpOverload):
        return op is operator.getitem and is_pure(node.all_input_nodes[0])
    has_effects = has_side_effects(op) or draws_random_numbers(op) or is_collective(op)
    return bool(get_tensors(node)) and not has_effects


def _get_name(node: fx.Node) -> str:
    return str(node.target.overloadpacket.__name__) if isinstance(node.target, OpOverload) else ""


def is_view(node: fx.Node) -> bool:
    return not isinstance(node.target, OpOverload) or node.target.is_view


def _maps_or_moves(node: fx.Node) -> bool:
    is_pointwise = torch.Tag.pointwise in getattr(node.target, "tags", ())
    return is_pointwise or is_view(node) or _get_name(node) in _MOVING_OPS


def _picks_matrices(node: fx.Node) -> bool:
    """As a router picks experts. The indices need not be stored."""
    return _get_name(node) in _PICKING_OPS and get_example(node.all_input_nodes[0]).ndim >= 3
