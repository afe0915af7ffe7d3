"""Traces a model outside `torch.compile`."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import fx
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind

from opmath._backend.options import Options
from opmath._errors import CompileError, UnsupportedError
from opmath._import.importer import (
    MAX_LITERAL_ELEMENTS,
    Importer,
    describe_unsupported,
    get_example,
)
from opmath._torch import exporting
from opmath._torch.repacking import postpone_repacking
from opmath._torch.weights import Weight


class _Function(torch.nn.Module):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: Any, **keywords: Any) -> Any:
        return self.function(*inputs, **keywords)


class _TensorResults(torch.nn.Module):
    """Leaves out the results that export cannot describe, such as a decoder's cache."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, *inputs: Any, **keywords: Any) -> list[torch.Tensor]:
        return exporting.list_tensors(self.model(*inputs, **keywords))


def _inline_literals(program: ExportedProgram) -> None:
    """Export makes an input of each `torch.tensor(...)` in the code. Passes need their values."""
    graph, specs = program.graph, program.graph_signature.input_specs
    for node, spec in list(zip(graph.find_nodes(op="placeholder"), specs, strict=True)):
        is_literal = spec.kind == InputKind.CONSTANT_TENSOR and "lifted_tensor_" in node.name
        if is_literal and get_example(node).numel() <= MAX_LITERAL_ELEMENTS:
            program.graph_module.register_buffer(node.name, program.constants[spec.target or ""])
            with graph.inserting_before(next(x for x in graph.nodes if x.op != "placeholder")):
                node.replace_all_uses_with(graph.get_attr(node.name), propagate_meta=True)
            graph.erase_node(node)
            specs.remove(spec)


def _name_weight(module: torch.nn.Module, target: str) -> str:
    """Shortens export's names for the tensors inside a weight, and for those that it refers to."""
    if (flat := target.removeprefix("L__self___")) != target:
        for name, _ in module.named_parameters():
            if flat.startswith(start := name.replace(".", "_") + "_"):
                return f"{name}.{flat.removeprefix(start)}"
    return re.sub(r"parametrizations\.(.*)\.original(\d+)$", r"\1[\2]", target)


def trace_model(
    model: Callable[..., Any],
    inputs: Sequence[Any],
    keywords: Mapping[str, Any] | None = None,
    dynamic_dims: Sequence[Mapping[int, Any]] = (),
    *,
    only_tensors: bool = False,
) -> tuple[ExportedProgram, dict[int, Weight]]:
    """A functional ATen program, and those of its inputs that are weights, by position.

    `dynamic_dims` is empty, or has the `torch.export.Dim`s of each tensor among the arguments.
    With `only_tensors`, the program returns a flat list of the tensors among the model's results.
    """
    module = model if isinstance(model, torch.nn.Module) else _Function(model)
    # A graph has no Python left for Dynamo to read.
    is_strict = not isinstance(module, fx.GraphModule)
    prefix = "model." * only_tensors
    if only_tensors:
        module = _TensorResults(module)
    examples = exporting.separate_tensors((tuple(inputs), dict(keywords or {})))
    shapes = torch.export.ShapesCollection()
    for tensor, dims in zip(exporting.list_tensors(examples), dynamic_dims, strict=False):
        shapes[tensor] = dims
    with (
        torch.no_grad(),
        exporting.trace_data_as_detach(),
        exporting.removing_leaked_hooks(),
        postpone_repacking(module),
    ):
        program = torch.export.export(
            module,
            *examples,
            dynamic_shapes=shapes if any(dynamic_dims) else None,
            strict=is_strict,
        )
        program = exporting.decompose(program)
    _inline_literals(program)

    signature = program.graph_signature
    written = {spec.target for spec in signature.output_specs}
    weights = {
        position: Weight(
            _name_weight(module, spec.target or "").removeprefix(prefix),
            is_written=spec.target in written,
        )
        for position, spec in enumerate(signature.input_specs)
        if spec.kind != InputKind.USER_INPUT
    }
    return program, weights


def import_whole(
    graph: fx.Graph,
    weights: Mapping[int, Weight],
    options: Options,
    declared: Sequence[fx.Node],
    names: Sequence[str],
) -> tuple[Importer, list[fx.Node]]:
    """One function with dense arguments, `declared` first, and the tensors that it returns.

    `names` has one for each tensor in `declared` that is no weight.
    """
    placeholders = graph.find_nodes(op="placeholder")
    by_node = {placeholders[i]: weight for i, weight in weights.items()}
    importer = Importer(
        by_node, options.module_attributes, freeze=options.freeze, keep_strides=False
    )
    inputs = [x for x in declared if x not in by_node and isinstance(get_example(x), torch.Tensor)]
    # Tensors inside a dataclass, which only export can take apart, leave all without names.
    if len(inputs) == len(names):
        importer.input_names = dict(zip(inputs, names, strict=True))
    results: list[fx.Node] = []
    fx.map_arg(graph.output_node().args, results.append)
    steps = [
        *((importer.lookup, x) for x in declared if isinstance(get_example(x), torch.Tensor)),
        *((importer.add, x) for x in graph.nodes if x.op == "call_function"),
        *((importer.lookup, x) for x in results),
    ]
    for step, node in steps:
        try:
            step(node)
        except UnsupportedError as reason:
            raise CompileError(describe_unsupported(node, reason)) from None
    return importer, [x for x in results if isinstance(get_example(x), torch.Tensor)]
