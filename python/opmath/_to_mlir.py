"""A model as MLIR text."""

from collections.abc import Callable
from typing import Any

import torch

from opmath import _compiler
from opmath._errors import CompileError, UnsupportedError
from opmath._export import trace_model
from opmath._importer import Importer, describe_unsupported
from opmath._options import Options


def to_mlir(model: Callable[..., Any], *inputs: Any, stage: str = "opmath", **options: Any) -> str:
    """Returns `model`, traced on `inputs`, as a module with the function `main`.

    Its arguments are the model's parameters and buffers, then the tensors in `inputs`. Its results
    are the new values of any that the model changes in place, then the model's. `stage` is
    "opmath" for the ops as they are imported, or "linalg" for upstream's dialects only. `options`
    are those of `torch.compile`, but an unsupported op is always an error.
    """
    if stage not in ("opmath", "linalg"):
        raise ValueError(f"stage must be 'opmath' or 'linalg', not {stage!r}")
    parsed = Options.parse(options)
    graph, weights = trace_model(model, inputs)

    placeholders = graph.find_nodes(op="placeholder")
    by_node = {placeholders[i]: weight for i, weight in weights.items()}
    importer = Importer(parsed, by_node, keep_strides=False)
    for node in graph.nodes:
        try:
            if node.op == "call_function":
                importer.add(node)
            elif node.op == "placeholder" and isinstance(node.meta["val"], torch.Tensor):
                importer.lookup(node)
        except UnsupportedError as reason:
            raise CompileError(describe_unsupported(node, reason)) from None
    results: list[torch.fx.Node] = []
    torch.fx.map_arg(graph.output_node().args, results.append)
    text = importer.finish(results)
    return _compiler.lower_to_linalg(text, parsed) if stage == "linalg" else text
