"""Splits an ATen graph into native programs, and the nodes that stay with PyTorch."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import fx

from opmath import _layout
from opmath._errors import CompileError, UnsupportedError
from opmath._importer import Importer, describe_unsupported, get_example
from opmath._options import Options
from opmath._torch_private import OpOverload, draws_random_numbers
from opmath._weights import Weight

_UPDATES = {
    getattr(torch.ops.aten, name).default
    for name in ("copy", "diagonal_scatter", "select_scatter", "slice_scatter")
}


Build = Callable[[str, Sequence[fx.Node], Sequence[fx.Node]], Callable[..., Any]]
"""From a module's text, its inputs and its results to what runs it."""


def partition(
    graph: fx.Graph, options: Options, weights: Mapping[int, Weight], build: Build
) -> tuple[fx.Graph, list[str]]:
    """Returns the new graph, and a line for each op that it leaves to PyTorch."""
    placeholders = graph.find_nodes(op="placeholder")
    parts = _Partition(options, {placeholders[i]: weight for i, weight in weights.items()}, build)
    for node in graph.nodes:
        parts.add(node)
    return parts.graph, list(parts.fallbacks.values())


def _get_producer(node: fx.Node) -> fx.Node:
    """For one of an op's several results, that op."""
    first = node.args[0] if node.target is operator.getitem else node
    assert isinstance(first, fx.Node)
    return first


def _is_view(node: fx.Node) -> bool:
    op = _get_producer(node).target
    return isinstance(op, OpOverload) and op.is_view


def _draws_random_numbers(node: fx.Node) -> bool:
    """These run in PyTorch by design: only its generator gives eager's numbers."""
    return isinstance(node.target, OpOverload) and draws_random_numbers(node.target)


def _get_base(node: fx.Node) -> fx.Node:
    """The node that owns the memory of a view."""
    while _is_view(node):
        node = _get_producer(node).all_input_nodes[0]
    return node


def _reads_raw_memory(node: fx.Node) -> bool:
    return isinstance(node.target, OpOverload) and "as_strided" in node.target.name()


def _has_odd_layout(node: fx.Node) -> bool:
    """Whether its memory has gaps or an offset. Our results have neither."""
    while not isinstance(example := get_example(node), torch.Tensor) or _layout.is_plain(example):
        # These keep their operand's offset, though their examples do not show it.
        if node.target not in _UPDATES:
            return False
        node = node.all_input_nodes[0]
    return True


def _is_read_raw(node: fx.Node) -> bool:
    return any(
        _reads_raw_memory(user)
        or ((_is_view(user) or user.target in _UPDATES) and _is_read_raw(user))
        for user in node.users
    )


def _check_result(result: torch.Tensor, expected: tuple[object, ...], op: str) -> torch.Tensor:
    """A kernel would read out of bounds if an op's fake kernel does not tell the truth."""
    if (found := (result.dtype, *result.shape)) != expected:
        raise RuntimeError(f"{op} gave a tensor of {found}, but its fake kernel said {expected}")
    return result


class _Partition:
    """Each run of nodes that the importer takes becomes one call in `graph`."""

    def __init__(self, options: Options, weights: Mapping[fx.Node, Weight], build: Build) -> None:
        self.graph = fx.Graph()
        self.fallbacks: dict[object, str] = {}
        self._options = options
        self._weights = weights
        self._build = build
        self._copies: dict[fx.Node, fx.Node] = {}
        self._start_run()

    def add(self, node: fx.Node) -> None:
        is_part = node.target is operator.getitem and _get_producer(node) not in self._run
        # Only PyTorch knows the offset of a tensor that comes from outside.
        is_window = _reads_raw_memory(node) and _is_view(node) and _get_base(node) not in self._run
        if node.op == "output" or is_window or _draws_random_numbers(node):
            self._finish_run()
        elif node.op == "call_function" and not is_part:
            try:
                if not _is_view(node) and _has_odd_layout(node) and _is_read_raw(node):
                    raise UnsupportedError("as_strided reads its result, which is not dense")
                self._importer.add(node)
            except UnsupportedError as reason:
                message = describe_unsupported(node, reason)
                if not self._options.fallback:
                    raise CompileError(f"{message} (and the option fallback is False)") from None
                self.fallbacks.setdefault(node.target, message)
                self._finish_run()
            else:
                self._run[node] = None
                return
        self._copy(node)

    def _start_run(self) -> None:
        self._run: dict[fx.Node, None] = {}
        self._importer = Importer(self._options, self._weights)

    def _copy(self, node: fx.Node) -> None:
        self._copies[node] = self.graph.node_copy(node, self._copies.__getitem__)

    def _get_checked(self, node: fx.Node) -> fx.Node:
        if node.op != "call_function":
            return self._copies[node]
        example, op = get_example(node), str(_get_producer(node).target)
        arguments = self._copies[node], (example.dtype, *example.shape), op
        return self.graph.call_function(_check_result, arguments)

    def _finish_run(self) -> None:
        # A view that leaves the run must alias its base, so PyTorch makes it. It computes nothing.
        results: list[fx.Node] = []
        views: dict[fx.Node, None] = {}
        for node in reversed(self._run):
            if all(user in self._run and user not in views for user in node.users):
                continue
            if _is_view(node):
                views[node] = None
            elif isinstance(example := get_example(node), torch.Tensor):
                results.insert(0, node)
            else:
                self._copies[node] = example

        if results:
            text = self._importer.finish(results)
            inputs = self._importer.inputs
            function = self._build(text, inputs, results)
            call = self.graph.call_function(function, tuple(map(self._get_checked, inputs)))
            for position, node in enumerate(results):
                self._copies[node] = self.graph.call_function(operator.getitem, (call, position))
        for node in reversed(views):
            self._copy(node)
        self._start_run()
