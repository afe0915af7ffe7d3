"""Cuts traced graphs into the steps of a plan: native programs, layers, and ops left to PyTorch."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, fx

from opmath._backend.options import Options
from opmath._errors import CompileError, StaticShapesNeededError, UnsupportedError
from opmath._generation import markers
from opmath._generation.plan import (
    EagerStep,
    LayerStep,
    NativeStep,
    Plan,
    Polynomial,
    Reference,
    Routine,
    TensorType,
)
from opmath._import.importer import (
    Importer,
    describe_unsupported,
    get_constant,
    get_example,
    get_location,
    get_tensors,
)
from opmath._ir.sizes import Size, split_terms, to_size
from opmath._torch import symbolic
from opmath._torch.schemas import OpOverload
from opmath._torch.weights import Weight

# A step copies an op's results into dense tensors, so these arguments change nothing.
_LAYOUT_ARGUMENTS = ("layout", "memory_format", "pin_memory")


class LayerCall(NamedTuple):
    routine: int
    path: str
    layer: int | None


@dataclass(frozen=True)
class TracedRoutine:
    graph: fx.GraphModule
    """It takes sizes, arguments and weights. It returns results, then each state's new value."""
    weights: list[str]
    states: list[tuple[int | None, str]]
    calls: list[LayerCall]


def lower(traced: Sequence[TracedRoutine], names: Mapping[Any, str], options: Options) -> Plan:
    """`names` has those of the symbols in the graphs."""
    plan = Plan([], [], writes_weights=False)
    for routine in traced:
        plan.routines.append(_Lowering(routine, names, options, plan).run())
    return plan


class _Lowering:
    def __init__(
        self, traced: TracedRoutine, names: Mapping[Any, str], options: Options, plan: Plan
    ) -> None:
        self._traced, self._names, self._options, self._plan = traced, names, options, plan
        self._routine = Routine()
        self._numbers: dict[fx.Node, int] = {}

        graph = traced.graph.graph
        inputs = [x for x in graph.find_nodes(op="placeholder") if get_tensors(x)]
        count = len(inputs) - len(traced.weights)
        self._routine.arguments = list(map(self._number, inputs[:count]))
        outputs = list(cast(Sequence[fx.Node], graph.output_node().args[0]))
        self._results = outputs[: len(outputs) - len(traced.states)]

        # For each node that is written into a state or a weight, that one's node.
        states = graph.find_nodes(op="call_function", target=markers.read_state)
        self._targets = dict(zip(outputs[len(self._results) :], states, strict=True))
        for node, state in zip(states, traced.states, strict=True):
            self._routine.states[self._number(node)] = state
        self._weights: dict[fx.Node, Weight] = {}
        for node, path in zip(inputs[count:], traced.weights, strict=True):
            is_written = any(_writes(user, node) for user in node.users)
            plan.writes_weights |= is_written
            self._weights[node] = Weight(path, is_written)
            if node.users:
                self._routine.weights[self._number(node)] = path
        self._start_run()

    def run(self) -> Routine:
        for node in self._traced.graph.graph.nodes:
            try:
                self._add(node)
            except (StaticShapesNeededError, UnsupportedError) as reason:
                where = ":".join(map(str, get_location(node) or ["its code"]))
                raise CompileError(
                    f"{where}: {node.target} cannot take all sizes: {reason}"
                ) from None
        self._finish_run()
        self._routine.results = list(map(self._number, self._results))
        return self._routine

    def _add(self, node: fx.Node) -> None:
        is_number = symbolic.is_symbolic(get_example(node)) and not get_tensors(node)
        is_part = node.target is operator.getitem and node.args[0] not in self._run
        if node.op == "get_attr":
            self._routine.constants[self._number(node)] = get_constant(node)
        elif symbolic.makes_data_dependent_size(node):
            raise UnsupportedError("it gives a value or a size that depends on the data")
        elif (
            node.op != "call_function" or is_number or is_part or node.target is markers.read_state
        ):
            pass
        elif node.target is markers.call_layer:
            self._finish_run()
            call, inputs, _ = cast(Any, node.args)
            outputs = self._number_results(node)
            step = LayerStep(list(map(self._number, inputs)), outputs, *self._traced.calls[call])
            self._routine.steps.append(step)
        elif node.target is torch.ops.aten.copy_.default:
            if node.args[0] not in self._weights:
                raise UnsupportedError("it writes to an argument")
            self._writes.append(cast(Any, node.args[:2]))
        else:
            self._import(node)

    def _import(self, node: fx.Node) -> None:
        try:
            self._importer.add(node)
        except UnsupportedError as reason:
            message = describe_unsupported(node, reason)
            if not self._options.fallback:
                raise CompileError(f"{message} (and the option fallback is False)") from None
            if not isinstance(node.target, OpOverload) or node in self._targets:
                raise CompileError(message) from None
            if message not in self._plan.fallbacks:
                self._plan.fallbacks.append(message)
            self._finish_run()
            self._routine.steps.append(self._make_eager_step(node))
        else:
            self._run[node] = None
            if node in self._targets:
                self._writes.append((self._targets[node], node))
                self._numbers[node] = self._number(self._targets[node])

    def _make_eager_step(self, node: fx.Node) -> EagerStep:
        def describe(argument: Any) -> Any:
            if isinstance(argument, fx.Node):
                if get_tensors(argument):
                    return Reference(self._number(argument))
                argument = get_example(argument)
            return self._describe_size(argument) if isinstance(argument, torch.SymInt) else argument

        def to_plain(value: Any) -> Any:
            return [*map(to_plain, value)] if isinstance(value, list | tuple) else describe(value)

        kwargs = {k: to_plain(v) for k, v in node.kwargs.items() if k not in _LAYOUT_ARGUMENTS}
        inputs = [self._number(x) for x in node.all_input_nodes if get_tensors(x)]
        example = get_example(node)
        parts = example if isinstance(example, list | tuple) else [example]
        positions = [i for i, x in enumerate(parts) if isinstance(x, Tensor)]
        outputs = [self._number(node)] if parts[0] is example and positions else []
        outputs = outputs or self._number_results(node)
        return EagerStep(inputs, outputs, str(node.target), to_plain(node.args), kwargs, positions)

    def _start_run(self) -> None:
        self._run: dict[fx.Node, None] = {}
        self._writes: list[tuple[fx.Node, fx.Node]] = []
        self._importer = Importer(
            self._weights, self._options.module_attributes, freeze=True, keep_strides=False
        )

    def _finish_run(self) -> None:
        def is_read_later(node: fx.Node) -> bool:
            return any(
                x not in self._run and not markers.reads_only_type(x, node) for x in node.users
            )

        results = [
            x
            for x in self._run
            if isinstance(get_example(x), Tensor) and x not in self._targets and is_read_later(x)
        ]
        for target, source in self._writes:
            self._importer.update(target, source)
        if results or self._writes:
            text = self._importer.finish(results)
            inputs, outputs = (list(map(self._number, x)) for x in (self._importer.inputs, results))
            names = list(map(self._name_size, self._importer.symbols))
            self._routine.steps.append(NativeStep(inputs, outputs, text, names))
        self._start_run()

    def _number(self, node: fx.Node) -> int:
        if node not in self._numbers:
            self._numbers[node] = self._add_tensor(get_example(node))
        return self._numbers[node]

    def _number_results(self, node: fx.Node) -> list[int]:
        """For the tensors among an op's several results."""
        numbers = {
            position: self._add_tensor(example)
            for position, example in enumerate(get_example(node) or ())
            if isinstance(example, Tensor)
        }
        self._numbers |= {user: numbers[cast(int, user.args[1])] for user in node.users}
        return list(numbers.values())

    def _add_tensor(self, example: Tensor) -> int:
        shape = tuple(map(self._describe_size, example.shape))
        self._routine.types.append(TensorType(shape, example.dtype))
        return len(self._routine.types) - 1

    def _describe_size(self, number: int | torch.SymInt) -> int | Polynomial:
        size: object = to_size(number)
        if not isinstance(size, Size):
            return cast(int, size)
        terms = split_terms(size)
        return Polynomial(tuple((n, tuple(map(self._name_size, x))) for n, x in terms))

    def _name_size(self, size: Size) -> str:
        if size.expr not in self._names:
            raise CompileError("it has a size that is no sum of products of a call's sizes")
        return self._names[size.expr]


def _writes(node: fx.Node, target: fx.Node) -> bool:
    return node.target is torch.ops.aten.copy_.default and node.args[0] is target
