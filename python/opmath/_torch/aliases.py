"""Results of a graph that are views of an input which it writes.

The functional graph takes such a view of the input's new value. AOTAutograd then makes the real
view from that one's strides and offset, so they must be the input's. Ours would be dense.
"""

import operator
from typing import Any, cast

import torch
from torch import fx
from torch._functorch._aot_autograd.schemas import OutputType

from opmath._torch.schemas import OpOverload, returns_views


def take_views_of_inputs(graph: fx.Graph, metadata: Any) -> None:
    """Has `graph` take those views of the inputs themselves."""
    inputs, output = graph.find_nodes(op="placeholder"), graph.output_node()
    results, written = list(cast(Any, output.args[0])), metadata.mutated_inp_runtime_indices
    if len(inputs) != len(metadata.input_info):  # Effects add tokens, which move the positions.
        return
    copies = graph.find_nodes(op="call_function", target=torch.ops.aten.copy_.default)
    old_values: dict[fx.Node, fx.Node] = {x.args[1]: x.args[0] for x in copies}
    old_values |= {new: inputs[i] for new, i in zip(results, written, strict=False)}

    def replay(view: fx.Node) -> fx.Node | None:
        if view in old_values:
            return old_values[view]
        is_view = view.target is operator.getitem or (
            isinstance(view.target, OpOverload) and returns_views(view.target)
        )
        if not is_view or (base := replay(view.all_input_nodes[0])) is None:
            return None
        return graph.node_copy(view, lambda x: base if x is view.args[0] else x)

    with graph.inserting_before(output):
        for position, info in enumerate(metadata.output_info, start=len(written)):
            if info.output_type == OutputType.alias_of_input:
                results[position] = replay(results[position]) or results[position]
    output.args = (tuple(results),)
