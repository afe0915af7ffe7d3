"""Chooses the nodes of a forward graph that its backward graph computes again.

Such a node's result is not saved. Its operands are, and the backward graph's kernels fuse it.
"""

from collections.abc import Iterable

import torch
from torch import fx

from opmath._backend.widening import count_bytes, find_decoding_nodes, is_pure, is_view
from opmath._torch.schemas import OpOverload


def find_recomputed_nodes(joint: fx.Graph, weights: Iterable[fx.Node]) -> set[fx.Node]:
    return find_decoding_nodes(joint, weights) | _find_cheap_activations(joint)


def _get_owner(node: fx.Node) -> fx.Node:
    """The node whose memory `node` is, or is a view of."""
    while is_pure(node) and isinstance(node.target, OpOverload) and is_view(node):
        node = node.all_input_nodes[0]
    return node


def _find_cheap_activations(joint: fx.Graph) -> set[fx.Node]:
    """Widening casts, and pointwise ops on tensors that are saved anyway.

    No input or result of the forward graph is saved for them, since the user may write to one of
    those before the backward graph runs.
    """
    # PyTorch's partitioner refuses to recompute anything in a graph with side effects.
    if any(x.op == "call_function" and x.is_impure(impure_random=False) for x in joint.nodes):
        return set()
    backward = {x for x in joint.find_nodes(op="placeholder") if x.name.startswith("tangents")}
    for node in joint.nodes:
        if node.op == "call_function" and backward.intersection(node.all_input_nodes):
            backward.add(node)
    saved = {_get_owner(x) for node in backward for x in node.all_input_nodes} - backward
    visible = {
        *joint.find_nodes(op="placeholder"),
        *map(_get_owner, joint.output_node().all_input_nodes),
    }

    found: set[fx.Node] = set()
    for node in joint.nodes:
        if node in backward or not is_pure(node) or not isinstance(node.target, OpOverload):
            continue
        owners = {_get_owner(x) for x in node.all_input_nodes if count_bytes(x)}
        if not owners or owners & visible:
            continue
        if is_view(node):
            is_cheap = owners <= found
        elif node.target is torch.ops.aten._to_copy.default:
            is_cheap = count_bytes(node) > sum(map(count_bytes, owners))
            saved |= owners if is_cheap and node in saved else set()
        else:
            is_cheap = torch.Tag.pointwise in node.target.tags and owners <= saved
        if is_cheap and _get_owner(node) not in visible and "recompute" not in node.meta:
            found.add(node)
    return found
