"""A model as MLIR text."""

from collections.abc import Callable
from typing import Any

import torch
from torch.export.graph_signature import InputKind

from opmath import _compiler
from opmath._errors import CompileError, UnsupportedError
from opmath._importer import Importer, describe_unsupported
from opmath._options import Options


class _Function(torch.nn.Module):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: Any) -> Any:
        return self.function(*inputs)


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
    module = model if isinstance(model, torch.nn.Module) else _Function(model)
    with torch.no_grad():
        program = torch.export.export(module, inputs, strict=True).run_decompositions({})

    placeholders = program.graph.find_nodes(op="placeholder")
    specs = dict(zip(placeholders, program.graph_signature.input_specs, strict=True))
    mutated = {spec.target for spec in program.graph_signature.output_specs}
    frozen = {
        node
        for node, spec in specs.items()
        if parsed.freeze and spec.kind != InputKind.USER_INPUT and spec.target not in mutated
    }

    importer = Importer(parsed.precision, frozen, keep_strides=False)
    for node in program.graph.nodes:
        try:
            if node.op == "call_function":
                importer.add(node)
            elif node.op == "placeholder" and isinstance(node.meta["val"], torch.Tensor):
                importer.lookup(node)
        except UnsupportedError as reason:
            raise CompileError(describe_unsupported(node, reason)) from None
    results = [x for x in program.graph.output_node().args[0] if isinstance(x, torch.fx.Node)]
    text = importer.finish(results)
    return _compiler.lower_to_linalg(text) if stage == "linalg" else text
