"""A model as a file that needs neither PyTorch nor the compiler."""

import dataclasses
import json
import os
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from torch import fx
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, OutputKind

from opmath._api import artifact_file, dynamic_dims, structure
from opmath._api.names import make_distinct, name_inputs, name_results
from opmath._api.stored_weights import compile_with_weights
from opmath._api.tracing import import_whole, trace_model
from opmath._backend.options import Options
from opmath._errors import CompileError, StaticShapesNeededError
from opmath._import.importer import get_example
from opmath._ir.function import OPAQUE_TYPES
from opmath._torch import exporting, version
from opmath._torch.fx_tracing import tracing_alone
from opmath._torch.weights import Weight

Model = Callable[..., Any] | ExportedProgram | str | os.PathLike[str]
_Stored = tuple[str, torch.Tensor]


@version.check()
@tracing_alone()
def export(model: Model, inputs: Any, path: str | os.PathLike[str], **options: Any) -> None:
    """Compiles `model` for the shapes and the device of `inputs`, and writes it with its weights.

    `model` is a module, a function, a `torch.export` program, or the path of a saved one. `inputs`
    is a tuple of arguments, a dict of keyword arguments, or one tensor. For a program it may be
    None, for the shapes that it was exported with, dynamic or not. `options` are those of
    `torch.compile`, but `freeze` is on by default, and an unsupported op is always an error.
    """
    parsed = Options.parse({"freeze": True, **options})
    artifact_file.check_suffix(Path(path))
    if isinstance(model, str | os.PathLike):
        model = torch.export.load(Path(model))
    arguments, keywords = _split_inputs(model, inputs)
    signature = {"args": structure.describe(arguments), "kwargs": structure.describe(keywords)}
    module = model.module() if isinstance(model, ExportedProgram) else model
    dims = dynamic_dims.find(model) if isinstance(model, ExportedProgram) and inputs is None else []
    with exporting.refuse_assigned_buffers():
        program, weights = trace_model(module, arguments, keywords, dims)
    updates = _find_updates(program)
    result = _order_results(program, len(updates))
    signature["result"] = structure.describe(result)

    stored = _name_weights(program, weights)
    given = [node for node in program.graph.find_nodes(op="placeholder") if node not in stored]
    names = name_inputs(module, arguments, keywords, taken=[name for name, _ in stored.values()])
    try:
        importer, results = import_whole(program.graph, weights, parsed, given, names)
        for target, source in updates.items():
            importer.update(target, source)
        ranges = dynamic_dims.find_ranges(importer.symbols, given, dims)
        text = importer.finish(results, ranges, name_results(result))
    except StaticShapesNeededError as reason:
        raise CompileError(
            f"the program cannot keep its dynamic sizes, since {reason}: "
            "pass inputs to compile it for their shapes"
        ) from None
    read = importer.inputs
    _refuse_shared_state(
        [stored[x] for x in read if x in stored], [stored[x] for x in updates if x in stored]
    )

    used = dict(stored[node] for node in read if node not in given)
    artifact, held = compile_with_weights(text, parsed, _find_device(program.graph, read), used)
    artifact_file.write(Path(path), artifact, held, {"signature": json.dumps(signature)})


def _name_weights(program: ExportedProgram, weights: dict[int, Weight]) -> dict[fx.Node, _Stored]:
    """Renames `weights` for a file, and returns each one's name and value."""
    placeholders = program.graph.find_nodes(op="placeholder")
    values, stored = program.state_dict | program.constants, {}
    # A weight is found by its name, so tied ones share theirs, and no others do.
    names: dict[object, str] = {}
    for position, weight in weights.items():
        tensor = values[program.graph_signature.input_specs[position].target or ""]
        name = make_distinct(weight.name, ["", "__metadata__", *names.values()])
        name = names.setdefault(
            (tensor.data_ptr(), tensor.dtype, tensor.shape, tensor.stride()), name
        )
        weights[position] = dataclasses.replace(weight, name=name)
        stored[placeholders[position]] = name, tensor
    return stored


def _split_inputs(model: Model, inputs: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    if inputs is None and isinstance(model, ExportedProgram) and model.example_inputs:
        return tuple(model.example_inputs[0]), dict(model.example_inputs[1] or {})
    if isinstance(inputs, Mapping):
        return (), dict(inputs)
    if isinstance(inputs, torch.Tensor | tuple | list):
        return (inputs,) if isinstance(inputs, torch.Tensor) else tuple(inputs), {}
    raise TypeError(f"inputs must be a tuple, a dict or a tensor, not {type(inputs).__name__}")


def _find_updates(program: ExportedProgram) -> dict[fx.Node, fx.Node]:
    """The inputs that it writes to, and their new values, which are its first outputs."""
    signature, graph = program.graph_signature, program.graph
    inputs = {
        (spec.kind == InputKind.USER_INPUT, spec.target or node.name): node
        for spec, node in zip(
            signature.input_specs, graph.find_nodes(op="placeholder"), strict=True
        )
    }
    updates = {}
    for spec, value in zip(signature.output_specs, graph.output_node().args[0], strict=True):
        if spec.kind == OutputKind.TOKEN:
            raise CompileError("an exported model cannot have side effects")
        if spec.kind != OutputKind.USER_OUTPUT:
            updates[inputs[spec.kind == OutputKind.USER_INPUT_MUTATION, spec.target]] = value
    return updates


def _refuse_shared_state(read: list[_Stored], written: list[_Stored]) -> None:
    """Each weight gets memory of its own, so one would miss what is written to the other."""
    owners = Counter(x.untyped_storage().data_ptr() for _, x in read if x.numel())
    for name, x in written:
        if x.numel() and owners[x.untyped_storage().data_ptr()] > 1:
            raise CompileError(
                f"an exported model cannot write to {name}, which shares memory with another weight"
            )


def _order_results(program: ExportedProgram, first: int) -> Any:
    """Returns a stand-in for its outputs from `first` on, and has it return their tensors."""
    output, nodes = program.graph.output_node(), {}

    def stand_in(node: fx.Node) -> Any:
        if not isinstance(example := get_example(node), torch.Tensor):
            return example
        if example.dtype in OPAQUE_TYPES:
            raise CompileError(f"an exported model cannot return {example.dtype}: view it as uint8")
        nodes[marker := torch.empty(0)] = node
        return marker

    # A class may rebuild itself in another order than it was taken apart in.
    leaves = fx.map_arg(output.args[0][first:], stand_in)
    result = program.call_spec.out_spec.unflatten(leaves)
    nesting = structure.describe(result)
    output.args = ([nodes[x] for _, x in structure.take_apart(nesting, result, "result")],)
    return result


def _find_device(graph: fx.Graph, inputs: list[fx.Node]) -> torch.device:
    examples = [get_example(x) for x in (*inputs, *graph.output_node().all_input_nodes)]
    devices = {x.device for x in examples if isinstance(x, torch.Tensor)} or {torch.device("cpu")}
    if len(devices) > 1:
        raise CompileError(
            f"an exported model must be on one device, not {sorted(map(str, devices))}"
        )
    return devices.pop()
