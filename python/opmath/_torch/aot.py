"""Turns Dynamo's graph into functional ATen graphs, through AOTAutograd."""

import contextlib
import dataclasses
import functools
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import torch
from torch import fx

from opmath._torch.aliases import take_views_of_inputs
from opmath._torch.decompositions import get_decompositions
from opmath._torch.in_place import keep_strides_of_written
from opmath._torch.split_ops import join_split_ops
from opmath._torch.weights import Weight

GraphCompiler = Callable[[fx.GraphModule, dict[int, Weight]], Callable[..., Any]]


NodeFinder = Callable[[fx.Graph, list[fx.Node]], set[fx.Node]]


def lower_to_aten(
    module: fx.GraphModule,
    example_inputs: Sequence[Any],
    compile_aten: GraphCompiler,
    find_recomputed: NodeFinder,
) -> Callable[..., Any]:
    """Traces Dynamo's graph into functional ATen graphs: one, or a forward and a backward.

    `compile_aten` gets each, with those of its inputs that are weights, by position.
    `find_recomputed` gets the joint graph and its weights, and says which nodes are not saved.
    """
    from torch._dynamo.backends.common import aot_autograd
    from torch._functorch.aot_autograd import make_boxed_func  # type: ignore[attr-defined]

    pairs = zip(module.graph.find_nodes(op="placeholder"), example_inputs, strict=True)
    sources = [_describe_source(*pair) for pair in pairs]

    # A weight that is saved for the backward graph has the same name in both graphs.
    weights_by_name: dict[str, Weight] = {}

    def compile_forward(graph: fx.GraphModule, _: object) -> Any:
        metadata = torch._guards.TracingContext.get().fw_metadata
        assert metadata is not None
        take_views_of_inputs(graph.graph, metadata)
        inputs = graph.graph.find_nodes(op="placeholder")
        written = [info.mutates_data for info in metadata.input_info]
        if len(written) != len(inputs):  # Effects add tokens, which move the positions.
            written = [any(written)] * len(inputs)
        weights = {
            i: _describe_weight(inputs[i].meta.get("desc"), sources, written[i])
            for i in metadata.static_input_indices
        }
        weights_by_name.update({inputs[i].name: weight for i, weight in weights.items()})
        return make_boxed_func(compile_aten(graph, weights))

    def compile_backward(graph: fx.GraphModule, _: object) -> Any:
        # None is frozen, since a second packed copy would double its memory.
        weights = {
            i: dataclasses.replace(weights_by_name[node.name], is_registered=False)
            for i, node in enumerate(graph.graph.find_nodes(op="placeholder"))
            if node.name in weights_by_name
        }
        return make_boxed_func(compile_aten(graph, weights))

    join_split_ops(module.graph)
    keep_strides_of_written(module.graph)
    module.recompile()
    needs_gradient = torch.is_grad_enabled() and any(
        isinstance(x, torch.Tensor) and x.requires_grad for x in example_inputs
    )
    # An op that is held whole silently loses its gradient.
    with contextlib.nullcontext() if needs_gradient else hold_quantization_ops():
        backend = aot_autograd(
            fw_compiler=compile_forward,
            bw_compiler=compile_backward,
            partition_fn=functools.partial(_partition_for_backward, find_recomputed),
            decompositions=get_decompositions(),
            keep_inference_input_mutations=True,
        )
        return backend(module, example_inputs)


def list_replaced_inputs(module: fx.GraphModule, example_inputs: Sequence[Any]) -> list[Any]:
    """The inputs of Dynamo's graph to whose `data` it assigns."""
    pairs = zip(module.graph.find_nodes(op="placeholder"), example_inputs, strict=True)
    assign = getattr(torch.ops.aten, "shallow_copy_data_", torch.Tensor.set_)
    return [
        x for node, x in pairs if any(u.target is assign and u.args[0] is node for u in node.users)
    ]


def trace_again() -> NoReturn:
    """Has Dynamo read the frame anew. This is the only restart that it takes from a backend."""
    from torch._dynamo.exc import TensorifyScalarRestartAnalysis
    from torch._dynamo.symbolic_convert import InstructionTranslator

    # Otherwise Dynamo insists that the frame takes the same path as before.
    InstructionTranslator.current_tx().speculation_log.clear()
    raise TensorifyScalarRestartAnalysis


def _describe_source(placeholder: fx.Node, example: object) -> Weight:
    """Names an input of Dynamo's graph: L['self']._modules['fc']._parameters['w'] is fc.w."""
    source = getattr(placeholder.meta.get("grapharg"), "source", None)
    path = source.name if source else ""
    keys = re.findall(r"\['(.*?)'\]", path)
    # A tensor that a parameter refers to, such as its scales, is part of it.
    is_registered = isinstance(example, torch.nn.Parameter) or bool(
        re.search(r"\b_(parameters|buffers)\b", path)
    )
    return Weight(".".join(keys[1:] or keys) or placeholder.name, False, is_registered)


def _describe_weight(origin: Any, sources: Sequence[Weight], is_written: bool) -> Weight:
    """`origin` is an input of Dynamo's graph, or a tensor inside one."""
    fields: list[str] = []
    while hasattr(origin, "base"):
        fields.insert(0, str(getattr(origin, "attr", "")))
        origin = origin.base
    if not hasattr(origin, "idx"):
        return Weight("a weight", is_written, is_registered=False)
    source = sources[origin.idx]
    return Weight(".".join([source.name, *fields]), is_written, source.is_registered)


def _partition_for_backward(
    find_recomputed: NodeFinder, joint: fx.GraphModule, *args: Any, **kwargs: Any
) -> Any:
    """The backward graph computes some nodes again, such as those that dequantize a weight."""
    from torch._functorch.partitioners import default_partition
    from torch.utils.checkpoint import CheckpointPolicy

    inputs = joint.graph.find_nodes(op="placeholder")
    weights = [inputs[i] for i in kwargs.get("static_lifetime_input_indices") or ()]
    for node in find_recomputed(joint.graph, weights):
        node.meta["recompute"] = CheckpointPolicy.MUST_RECOMPUTE
        node.meta.setdefault("ac_graph_id", 0)
    return default_partition(joint, *args, **kwargs)


def hold_quantization_ops() -> contextlib.AbstractContextManager[Any]:
    """Keeps tracing from expanding torchao's affine ops into casts and arithmetic."""
    if "torchao.quantization.quant_primitives" not in sys.modules:
        return contextlib.nullcontext()
    from torch._export.utils import _special_op_to_preserve_cia
    from torch.export.exported_program import _override_composite_implicit_decomp

    ops = (torch.ops.torchao.quantize_affine.default, torch.ops.torchao.dequantize_affine.default)
    return _override_composite_implicit_decomp(dict.fromkeys(ops, _special_op_to_preserve_cia))
