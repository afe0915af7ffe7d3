"""From nodes of an ATen graph to a function of the opmath dialect."""

import functools
import math
import operator
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import torch
from torch import fx
from torch.fx.node import map_aggregate, map_arg

import opmath
from opmath._errors import StaticShapesNeededError, UnsupportedError
from opmath._import.control_flow import convert_control_flow, is_control_flow
from opmath._import.converters import Call, find_converter, find_opaque_converter
from opmath._import.formulas import find_formula
from opmath._ir.builder import Builder
from opmath._ir.function import ELEMENT_TYPES, OPAQUE_TYPES, Value
from opmath._ir.layout import Layout, add_strided_argument
from opmath._ir.sizes import Size, is_dynamic, to_size
from opmath._torch import symbolic
from opmath._torch.fx_tracing import read_bytes, trace
from opmath._torch.scalars import refuse_overflowing_scalars, tighten_clamp_bounds
from opmath._torch.schemas import (
    OpOverload,
    bind_arguments,
    draws_random_numbers,
    find_decomposition,
    has_side_effects,
)
from opmath._torch.weights import Weight

# A larger constant of the graph is passed like a weight.
MAX_LITERAL_ELEMENTS = 1024
_MAX_DECOMPOSITION_DEPTH = 12
_LIBRARY_PATHS = ("<", *(os.path.dirname(str(x.__file__)) + os.sep for x in (torch, opmath)))


def get_location(node: fx.Node) -> tuple[str, int] | None:
    """The innermost line that led to `node`, outside PyTorch if there is one."""
    frames = re.findall(r'File "(.*)", line (\d+)', node.meta.get("stack_trace") or "")
    outside = [frame for frame in frames if not frame[0].startswith(_LIBRARY_PATHS)]
    for path, line in (outside or frames)[-1:]:
        return path, int(line)
    return None


def describe_unsupported(node: fx.Node, reason: UnsupportedError) -> str:
    location = get_location(node)
    where = f"{location[0]}:{location[1]}: " if location else ""
    name = node.target if isinstance(node.target, OpOverload | str) else node.target.__name__
    return f"{where}opmath does not support {name}" + (f": {reason}" if str(reason) else "")


def _check_supported(example: Any) -> Any:
    """Returns `example`, or for a tensor its layout."""
    if isinstance(example, torch.SymInt | torch.SymFloat | torch.SymBool):
        if isinstance(example, torch.SymInt):
            return to_size(example)
        if symbolic.depends_on_data(example):
            raise UnsupportedError("it has a value that depends on the data")
        raise StaticShapesNeededError(f"it has the {type(example).__name__} {example}")
    if isinstance(example, int) and not -(2**63) <= example < 2**63:
        raise UnsupportedError("it has an integer that does not fit int64")
    if isinstance(example, complex):
        raise UnsupportedError("it has a complex number")
    if isinstance(example, torch.Tensor):
        if example.dtype not in ELEMENT_TYPES:
            raise UnsupportedError(f"it has a tensor of {example.dtype}")
        if example.device.type not in ("cpu", "cuda"):
            raise UnsupportedError(f"it has a tensor on {example.device}")
        if example.layout != torch.strided:
            raise UnsupportedError("it has a tensor that is not plainly strided")
        return Layout.of(example)
    return example


def is_supported_tensor(example: Any) -> bool:
    try:
        return isinstance(_check_supported(example), Layout)
    except UnsupportedError:
        return False


def _find_opaque_type(values: Any) -> torch.dtype | None:
    dtypes: list[Any] = []
    map_aggregate(values, lambda x: dtypes.append(getattr(x, "dtype", None)))
    return next((dtype for dtype in dtypes if dtype in OPAQUE_TYPES), None)


def get_example(node: fx.Node) -> Any:
    """A value like the node's result: tensors have its metadata, but may have no data."""
    if node.op == "get_attr" and "val" not in node.meta:
        return get_constant(node)
    return node.meta.get("val")


def get_tensors(node: fx.Node) -> list[torch.Tensor]:
    """The examples of those of its results that are tensors."""
    example = get_example(node)
    parts = example if isinstance(example, list | tuple) else [example]
    return [x for x in parts if isinstance(x, torch.Tensor)]


def _find_used_results(node: fx.Node) -> set[int]:
    if any(user.target is not operator.getitem for user in node.users):
        return set(range(len(get_example(node))))
    return {cast(int, user.args[1]) for user in node.users if user.users}


def _describe_results(node: fx.Node) -> tuple[Any, set[int]]:
    """Also says which are used. The others may be of any type, as a GPU's random state is."""
    example = get_example(node)
    if not isinstance(example, list | tuple):
        return _check_supported(example), {0}
    used = _find_used_results(node)
    return [
        map_aggregate(x, _check_supported) if i in used or is_supported_tensor(x) else None
        for i, x in enumerate(example)
    ], used


def get_constant(node: fx.Node) -> Any:
    return operator.attrgetter(str(node.target))(node.graph.owning_module)


def _is_graph(node: fx.Node) -> bool:
    return node.op == "get_attr" and isinstance(get_constant(node), fx.GraphModule)


class Importer:
    """Takes nodes in order. Those that they use, and it was not given, become its `inputs`."""

    def __init__(
        self,
        weights: Mapping[fx.Node, Weight],
        attributes: Mapping[str, str],
        *,
        freeze: bool,
        keep_strides: bool = True,
    ) -> None:
        """`attributes` are the module's, such as its precision.

        With `keep_strides`, arguments and results are laid out as their examples are.
        """
        self.inputs: list[fx.Node] = []
        self.input_names: dict[fx.Node, str] = {}
        """For the inputs that are no weights. It must be filled before they are read."""
        self._attributes = attributes
        self._freeze = freeze
        self._weights = weights
        self._keep_strides = keep_strides
        self._builder = Builder()
        self._values: dict[fx.Node, Any] = {}
        self._updates: list[tuple[int, Value]] = []

    @property
    def symbols(self) -> list[Size]:
        """These are passed before the inputs."""
        return list(self._builder.symbols)

    def update(self, target: fx.Node, source: fx.Node) -> None:
        """Has the function write `source` into `target`, a dense input, as `copy_` does."""
        old, b = self.lookup(target), self._builder
        value = b.expand(b.cast(self.lookup(source), old.dtype), old.shape)
        value = b.permute(value, self._get_order(target))
        self._updates.append((self.inputs.index(target), value))

    def add(self, node: fx.Node) -> None:
        """If it refuses the node, the importer is as it was before."""
        checkpoint, known, inputs = self._builder.checkpoint(), len(self._values), len(self.inputs)
        self._builder.location = get_location(node)
        try:
            self._values[node] = self._convert(node, self.lookup, ())
        except (StaticShapesNeededError, UnsupportedError):
            self._builder.roll_back(checkpoint)
            del self.inputs[inputs:]
            while len(self._values) > known:
                self._values.popitem()
            raise

    def add_assertion(self, node: fx.Node) -> None:
        """Takes an `_assert_async`, which then has the value of its condition, once checked."""
        source, message = node.args
        assert isinstance(source, fx.Node)
        b, condition = self._builder, self.lookup(source)
        if any(size != 1 for size in condition.shape):
            raise RuntimeError(f"the truth of a tensor of shape {condition.shape} is ambiguous")
        b.location = get_location(node)
        self._values[node] = b.check(b.cast(condition, torch.bool), condition, str(message))
        node.meta["val"] = get_example(source)

    def lookup(self, node: fx.Node) -> Any:
        if node not in self._values:
            self._values[node] = self._add_input(node)
        return self._values[node]

    def finish(
        self,
        results: Sequence[fx.Node],
        ranges: Mapping[Size, Sequence[int]] | None = None,
        result_names: Sequence[str] = (),
    ) -> str:
        """`ranges` has the least value of some `symbols`, and perhaps the greatest."""
        values = [self._builder.permute(self.lookup(x), self._get_order(x)) for x in results]
        return self._builder.to_text(
            values, self._updates, self._attributes, ranges or {}, result_names
        )

    def _get_order(self, node: fx.Node) -> list[int]:
        return (Layout.of(get_example(node)).order or []) if self._keep_strides else []

    def _add_input(self, node: fx.Node) -> Any:
        example = _check_supported(get_example(node))
        if isinstance(example, int | float | Size) or example is None:
            return example
        if not isinstance(example, Layout):
            raise UnsupportedError(f"it takes a {type(example).__name__}")
        if node.op == "get_attr" and math.prod(example.shape) <= MAX_LITERAL_ELEMENTS:
            return self._add_literal(node)
        self.inputs.append(node)
        weight = self._weights.get(node)
        frozen = node.op == "get_attr" or bool(self._freeze and weight and weight.can_be_frozen)
        # A negated tensor is passed as a new copy on each call.
        frozen = frozen and not example.is_dynamic and not get_example(node).is_neg()
        add = functools.partial(
            self._builder.add_argument,
            dtype=example.dtype,
            frozen=frozen,
            name=weight.name if weight else self.input_names.get(node),
            is_weight=weight is not None,
        )
        if self._keep_strides:
            return add_strided_argument(self._builder, example, add)
        return add(example.shape)

    def _add_literal(self, node: fx.Node) -> Value:
        _check_supported(tensor := get_constant(node))
        data = read_bytes(tensor)
        return self._builder.add_literal(data, tensor.shape, tensor.dtype)

    def _convert(
        self, node: fx.Node, lookup: Callable[[fx.Node], Any], within: tuple[OpOverload, ...]
    ) -> Any:
        """`within` has the ops whose decompositions led to `node`."""
        op = node.target
        if symbolic.makes_data_dependent_size(node):
            raise UnsupportedError("it gives a value or a size that depends on the data")
        if op is operator.getitem:
            results, position = node.args
            assert isinstance(results, fx.Node)
            return lookup(results)[position]
        if isinstance(get_example(node), torch.SymInt) or op is torch.ops.aten.sym_size.int:
            return _check_supported(get_example(node))
        if is_control_flow(op):
            return self._convert_control_flow(node, lookup, within)
        if not isinstance(op, OpOverload):
            map_aggregate(get_example(node), _check_supported)
            raise UnsupportedError(f"it needs {op}" if within else "")
        result, used = _describe_results(node)
        args, kwargs = map_arg((node.args, node.kwargs), lookup)
        map_aggregate((args, kwargs), _check_supported)

        if isinstance(result, Layout) and 0 in result.shape:
            return self._builder.full(0, result.shape, result.dtype)

        examples, keyword_examples = map_arg((node.args, node.kwargs), get_example)
        refuse_overflowing_scalars(op, examples, keyword_examples)
        arguments = bind_arguments(op, args, kwargs)
        arguments |= tighten_clamp_bounds(op, examples, keyword_examples)
        if opaque := _find_opaque_type((args, kwargs, result)):
            converter = find_opaque_converter(op, arguments, opaque)
        else:
            converter = find_converter(op, arguments)
        if converter:
            value = converter(Call(self._builder, result, examples, used), *arguments.values())
            if value is not NotImplemented:
                return value
        value = self._decompose(node, op, lookup, within)
        if isinstance(result, list | tuple):
            result = [example if i in used else None for i, example in enumerate(result)]
        return self._conform(value, result)

    def _conform(self, value: Any, example: Any) -> Any:
        """Some of PyTorch's decompositions give other types than the op does."""
        if isinstance(example, list | tuple):
            return [self._conform(*pair) for pair in zip(value, example, strict=True)]
        if not isinstance(example, Layout):
            return example
        if value is None or 0 in example.shape:
            return self._builder.full(0, example.shape, example.dtype)
        if math.prod(value.shape) != math.prod(example.shape) and not is_dynamic(*example.shape):
            raise UnsupportedError("its decomposition gives another shape")
        return self._builder.cast(self._builder.reshape(value, example.shape), example.dtype)

    def _decompose(
        self,
        node: fx.Node,
        op: OpOverload,
        lookup: Callable[[fx.Node], Any],
        within: tuple[OpOverload, ...],
    ) -> Any:
        """Imports the graph of our formula for `node`, or of PyTorch's decomposition."""
        decomposition = find_formula(op) or find_decomposition(op)
        if (
            decomposition is None
            or len(within) >= _MAX_DECOMPOSITION_DEPTH
            or within.count(op) >= 2
            or has_side_effects(op)
            or draws_random_numbers(op)
        ):
            raise UnsupportedError(f"it needs {op}" if within and op != within[0] else "")
        inputs = [x for x in node.all_input_nodes if isinstance(lookup(x), Value | Size)]

        def call(*tensors: torch.Tensor) -> Any:
            given = dict(zip(inputs, tensors, strict=True))
            args, kwargs = map_arg((node.args, node.kwargs), lambda x: given.get(x, lookup(x)))
            result = decomposition(*args, **kwargs)
            if result is NotImplemented:
                raise NotImplementedError("it does not cover these arguments")
            if not isinstance(result, list | tuple):
                return result
            used = _find_used_results(node)
            return tuple(x if i in used else None for i, x in enumerate(result))

        examples = [get_example(x) for x in inputs]
        try:
            traced = trace(call, examples, widen=self._attributes["precision"] != "native")
        except Exception as error:
            if any(map(symbolic.is_symbolic, examples)):
                raise StaticShapesNeededError(f"the decomposition of {op} needs them") from error
            summary = str(error).strip().partition("\n")[0]
            raise UnsupportedError(f"the decomposition of {op} failed: {summary}") from error

        traced.graph.eliminate_dead_code()
        return self._inline(traced, list(map(lookup, inputs)), (*within, op))

    def _convert_control_flow(
        self, node: fx.Node, lookup: Callable[[fx.Node], Any], within: tuple[OpOverload, ...]
    ) -> Any:
        location = self._builder.location

        def inline(graph: fx.GraphModule, arguments: Sequence[Any]) -> Any:
            results = self._inline(graph, arguments, within)
            self._builder.location = location
            return results

        results = map_aggregate(get_example(node), _check_supported)
        arguments = map_arg(node.args, lambda x: get_constant(x) if _is_graph(x) else lookup(x))
        return convert_control_flow(node.target, self._builder, inline, results, arguments)

    def _inline(
        self, module: fx.GraphModule, arguments: Sequence[Any], within: tuple[OpOverload, ...]
    ) -> Any:
        """Imports a decomposition's graph, or a branch's or a loop's, and returns its results."""
        values = dict(zip(module.graph.find_nodes(op="placeholder"), arguments, strict=True))
        for inner in module.graph.nodes:
            if inner.op == "get_attr" and not _is_graph(inner):
                values[inner] = self._add_literal(inner)
            elif inner.op == "call_function" and within:
                values[inner] = self._convert(inner, values.__getitem__, within)
            elif inner.op == "call_function":
                values[inner] = self._convert_in_region(inner, values.__getitem__)
        return map_arg(module.graph.output_node().args[0], values.__getitem__)

    def _convert_in_region(self, node: fx.Node, lookup: Callable[[fx.Node], Any]) -> Any:
        """The user wrote `node`, so a refusal names it and its line."""
        self._builder.location = get_location(node) or self._builder.location
        try:
            return self._convert(node, lookup, ())
        except UnsupportedError as reason:
            raise UnsupportedError(describe_unsupported(node, reason)) from None
