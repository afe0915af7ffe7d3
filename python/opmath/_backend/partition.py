"""Splits an ATen graph into native programs, and the nodes that stay with PyTorch."""

import itertools
import operator
from collections.abc import Callable, Mapping, Set
from typing import Any, cast

import torch
from torch import fx

from opmath._backend.options import Options
from opmath._backend.size_nodes import SizeNodes
from opmath._backend.widening import find_widening_nodes
from opmath._errors import CompileError, StaticShapesNeededError, UnsupportedError
from opmath._import.importer import (
    Importer,
    describe_unsupported,
    get_example,
    get_tensors,
    is_supported_tensor,
)
from opmath._ir.layout import Layout, restride
from opmath._ir.sizes import is_dynamic, to_size
from opmath._torch import draws, symbolic
from opmath._torch.guards import may_skip_weight_guards
from opmath._torch.schemas import OpOverload, draws_random_numbers, is_collective, returns_views
from opmath._torch.weights import Weight

_ASSERT = torch.ops.aten._assert_async.msg
_UPDATES = {
    getattr(torch.ops.aten, name).default
    for name in ("copy", "diagonal_scatter", "select_scatter", "slice_scatter")
}


Build = Callable[[str, torch.device], Callable[..., Any]]
"""From a module's text and device to what runs it, as `Executable.call` does."""


def partition(
    graph: fx.Graph, options: Options, weights: Mapping[int, Weight], build: Build
) -> tuple[fx.Graph, list[str]]:
    """Returns the new graph, and a line for each op that it leaves to PyTorch."""
    placeholders = graph.find_nodes(op="placeholder")
    by_node = {placeholders[i]: weight for i, weight in weights.items()}
    parts = _Partition(graph, options, by_node, build)
    writes = _find_writes(graph)
    for node in graph.nodes:
        if node in writes:
            parts.add_write(node)
        else:
            parts.add(node)
    return parts.graph, list(parts.fallbacks.values())


def _find_deferred(graph: fx.Graph, weights: Mapping[fx.Node, Weight]) -> dict[fx.Node, fx.Node]:
    """The nodes that are imported into the run of each reader, and the last reader of each.

    So an op that runs in PyTorch never separates a dequantize from its product.
    """
    widening = find_widening_nodes(graph, [x for x in weights if not weights[x].is_written])
    # From the first write on, an input may no longer have the value that a node has read.
    ending = {
        *itertools.dropwhile(
            lambda x: x.op != "output" and x.target is not torch.ops.aten.copy_.default, graph.nodes
        )
    }
    deferred = set()
    for node in filter(widening.__contains__, graph.nodes):
        devices = {x for user in node.users for x in _find_devices(user)}
        is_movable = ending.isdisjoint(node.users) and devices <= {get_tensors(node)[0].device}
        if is_movable and (node.target is not operator.getitem or node.args[0] in deferred):
            deferred.add(node)
    last_readers: dict[fx.Node, fx.Node] = {}
    for node in sorted(deferred, reverse=True):
        last_readers[node] = max((last_readers.get(x, x) for x in node.users), default=node)
    return last_readers


def _find_writes(graph: fx.Graph) -> set[fx.Node]:
    """The copies into its inputs that end a graph, if the native program can do them all."""
    copies = graph.find_nodes(op="call_function", target=torch.ops.aten.copy_.default)
    if copies and len({x.device for node in graph.nodes for x in get_tensors(node)}) > 1:
        return set()
    for node in copies:
        examples = list(map(get_example, node.all_input_nodes))
        is_last = node.next.op == "output" or node.next in copies
        if (
            node.users
            or not is_last
            or len(examples) != 2
            or not all(map(is_supported_tensor, examples))
        ):
            return set()
        target, source = map(Layout.of, examples)
        is_same = (target.shape, target.dtype) == (source.shape, source.dtype)
        is_plain = target.order is not None and not examples[0].is_neg()
        if node.args[0].op != "placeholder" or not is_plain or not is_same:
            return set()
    return set(copies)


def _find_devices(node: fx.Node) -> list[torch.device]:
    """Those of its operands and results. As in eager, a CPU scalar goes with any."""
    if node.op != "call_function" or not (results := get_tensors(node)):
        return []
    operands = [x for operand in node.all_input_nodes for x in get_tensors(operand)]
    placed = [x for x in operands if x.ndim or not x.is_cpu]
    # The seeds that some of a GPU's ops return are on the CPU.
    return list(dict.fromkeys(x.device for x in (*placed, results[0])))


def _get_producer(node: fx.Node) -> fx.Node:
    """For one of an op's several results, that op."""
    first = node.args[0] if node.target is operator.getitem else node
    assert isinstance(first, fx.Node)
    return first


def _is_view(node: fx.Node) -> bool:
    op = _get_producer(node).target
    return isinstance(op, OpOverload) and returns_views(op)


def _belongs_to_pytorch(node: fx.Node) -> bool:
    """These are no fallback. Only PyTorch has eager's generator and the process groups,
    moves tensors between devices, and checks what tracing assumed of the data."""
    op = node.target
    if symbolic.checks_data_dependent_size(node):
        return True
    if op is torch.ops.aten._to_copy.default:
        return bool(get_example(node).device != get_example(node.all_input_nodes[0]).device)
    return isinstance(op, OpOverload) and (
        draws_random_numbers(op) or is_collective(op) or op is torch.ops.aten.copy_.default
    )


def _get_base(node: fx.Node) -> fx.Node:
    """The node that owns the memory of a view."""
    while _is_view(node):
        node = _get_producer(node).all_input_nodes[0]
    return node


def _reads_raw_memory(node: fx.Node) -> bool:
    return isinstance(node.target, OpOverload) and "as_strided" in node.target.name()


def _has_odd_layout(node: fx.Node) -> bool:
    """Whether its memory has gaps or an offset. Our results have neither."""
    while not is_supported_tensor(example := get_example(node)) or (
        (layout := Layout.of(example)).offset == 0 and layout.order is not None
    ):
        # These keep their operand's offset, though their examples do not show it.
        if node.target not in _UPDATES:
            return False
        node = node.all_input_nodes[0]
    return True


def _find_raw_reads(graph: fx.Graph) -> set[fx.Node]:
    """The nodes whose memory `as_strided` reads, also through views and updates."""
    read: set[fx.Node] = set()
    for node in reversed(graph.nodes):
        if _reads_raw_memory(node) or (
            node in read and (_is_view(node) or node.target in _UPDATES)
        ):
            read.update(node.all_input_nodes)
    return read


def _check_input(
    tensor: torch.Tensor, expected: tuple[object, ...], complaint: str
) -> torch.Tensor:
    """A kernel would read out of bounds if a tensor is not what tracing took it for."""
    if (found := (tensor.dtype, *tensor.shape)) != expected:
        raise RuntimeError(complaint.format(found=found, expected=expected))
    return tensor


def _move_scalar(scalar: torch.Tensor, device: torch.device) -> torch.Tensor:
    """A copy from the CPU would wait for the stream."""
    return torch.full((), scalar.item(), dtype=scalar.dtype, device=device)


class _Partition:
    """Each run of nodes that the importer takes becomes one call in `graph`."""

    def __init__(
        self, source: fx.Graph, options: Options, weights: Mapping[fx.Node, Weight], build: Build
    ) -> None:
        self.graph = fx.Graph()
        self.fallbacks: dict[object, str] = {}
        self._options = options
        self._weights = weights
        self._deferred = _find_deferred(source, weights)
        self._raw_reads = _find_raw_reads(source)
        self._can_specialize = any(
            symbolic.is_symbolic(get_example(x)) for x in source.find_nodes(op="placeholder")
        )
        self._build = build
        self._current: fx.Node
        self._copies: dict[fx.Node, fx.Node] = {}
        self._sizes = SizeNodes(self.graph)
        self._device: torch.device | None
        self._start_run()

    def add_write(self, copy: fx.Node) -> None:
        self._writes[copy] = None
        self._device = get_example(copy).device

    def add(self, node: fx.Node) -> None:
        """Takes the graph's nodes in order."""
        if node not in self._deferred:
            self._current = node
            self._add(node)

    def _list_missing(self, reader: fx.Node) -> list[fx.Node]:
        """The deferred nodes that `reader` needs and the run lacks, in the graph's order."""
        missing, pending = set(), reader.all_input_nodes
        while pending:
            node = pending.pop()
            if node in self._deferred and node not in self._run and node not in missing:
                missing.add(node)
                pending += node.all_input_nodes
        return sorted(missing)

    def _add(self, node: fx.Node) -> None:
        # If one of these falls back, it ends the run, and those before it are missing again.
        while missing := self._list_missing(node):
            for operand in missing:
                if operand in self._deferred and operand not in self._run:
                    self._add(operand)
        is_part = node.target is operator.getitem and _get_producer(node) not in self._run
        # Only PyTorch knows the offset of a tensor that comes from outside.
        is_window = _reads_raw_memory(node) and _is_view(node) and _get_base(node) not in self._run
        if node.op == "output" or is_window or _belongs_to_pytorch(node):
            self._finish_run(node)
        elif node.op == "call_function" and not is_part:
            devices = [] if node.target is operator.getitem else _find_devices(node)
            if self._device and devices and devices[0] != self._device:
                self._finish_run()
            try:
                self._import(node, devices)
            except UnsupportedError as reason:
                message = describe_unsupported(node, reason)
                if not self._options.fallback:
                    raise CompileError(f"{message} (and the option fallback is False)") from None
                self.fallbacks.setdefault(node.target, message)
                self._finish_run(node)
            else:
                self._run[node] = None
                self._device = devices[0] if devices else self._device
                return
        self._deferred.pop(node, None)
        self._copy(node)
        if method := draws.find_filling_method(node):
            self._draw_as_in_place(node, method)

    def _import(self, node: fx.Node, devices: list[torch.device]) -> None:
        """Raises UnsupportedError if the node must stay with PyTorch."""
        if len(devices) > 1:
            raise UnsupportedError(f"its tensors are on {devices[0]} and {devices[1]}")
        if not _is_view(node) and node in self._raw_reads and _has_odd_layout(node):
            raise UnsupportedError("as_strided reads its result, which is not dense")
        if not self._sizes.knows([get_example(x) for x in (node, *node.all_input_nodes)]):
            raise UnsupportedError("it has a size that depends on the data")
        if node.target is _ASSERT:
            self._importer.add_assertion(node)
            return
        try:
            self._importer.add(node)
        except StaticShapesNeededError as reason:
            if self._can_specialize:
                raise
            raise UnsupportedError(f"a size depends on the data, and {reason}") from None

    def _start_run(self) -> None:
        self._run: dict[fx.Node, None] = {}
        self._writes: dict[fx.Node, None] = {}
        self._device = None
        self._importer = Importer(
            self._weights, self._options.module_attributes, freeze=self._options.freeze
        )

    def _copy(self, node: fx.Node) -> None:
        def compute(x: Any) -> Any:
            return self._sizes.get(to_size(x)) if isinstance(x, torch.SymInt) else x

        copy = self._copies[node] = self.graph.node_copy(node, self._copies.__getitem__)
        # Tracing leaves some sizes among the arguments, with no node that computes them.
        with self.graph.inserting_before(copy):
            copy.args = cast(Any, fx.node.map_aggregate(copy.args, compute))
        self._sizes.add_source(copy, get_example(node))

    def _draw_as_in_place(self, node: fx.Node, method: str) -> None:
        copy, filled = self._copies[node], Layout.of(get_example(node.all_input_nodes[0]))
        with self.graph.inserting_before(copy):
            copy.args = method, tuple(map(self._sizes.get, filled.strides)), *copy.args
        copy.target = draws.fill
        strides = tuple(map(self._sizes.get, Layout.of(get_example(node)).strides))
        self._copies[node] = self.graph.call_function(restride, (copy, strides))

    def _pass_input(self, node: fx.Node) -> fx.Node:
        passed, layout = self._copies[node], Layout.of(get_example(node))
        is_guarded = node in self._weights and not may_skip_weight_guards()
        if node.op == "call_function" or (node in self._weights and not is_guarded):
            expected = layout.dtype, *map(self._sizes.get, layout.shape)
            op = _get_producer(node).target
            complaint = (
                "a weight's data has become {found} since it was compiled as {expected}"
                if node in self._weights
                else f"{op} gave a tensor of {{found}}, but its fake kernel said {{expected}}"
            )
            passed = self.graph.call_function(_check_input, (passed, expected, complaint))
        if get_example(node).device != self._device:
            passed = self.graph.call_function(_move_scalar, (passed, self._device))
        # The program takes its arguments to be apart, and may write this one's base early.
        if _is_view(node) and any(_get_base(node) is write.args[0] for write in self._writes):
            passed = self.graph.call_method("clone", (passed,))
        if is_guarded and not layout.is_dynamic and not get_example(node).is_neg():
            return passed
        # An op that ran in PyTorch may have chosen other strides than its example has.
        strides = layout.result_strides if layout.is_dynamic else layout.strides
        return self.graph.call_function(restride, (passed, tuple(map(self._sizes.get, strides))))

    def _describe_result(self, node: fx.Node) -> tuple[Any, ...]:
        layout = Layout.of(get_example(node))
        shape, strides = (
            tuple(map(self._sizes.get, n)) for n in (layout.shape, layout.result_strides)
        )
        return shape, strides, layout.dtype

    def _restore_gaps(self, node: fx.Node, result: fx.Node) -> fx.Node:
        """Our results are dense. One that the caller gets must have eager's gaps."""
        layout = Layout.of(get_example(node))
        is_repeated = 0 in layout.strides and "empty_strided" not in str(node.target)
        if layout.order is not None or is_repeated or all(x.op != "output" for x in node.users):
            return result
        strides = tuple(map(self._sizes.get, layout.strides))
        return self.graph.call_function(restride, (result, strides))

    def _leaves_run(self, node: fx.Node, in_pytorch: Set[fx.Node | None]) -> bool:
        """`in_pytorch` has the nodes that PyTorch runs right after the run."""
        if node in self._deferred:
            return node not in self._copies and not in_pytorch.isdisjoint(node.users)
        return any(
            user in in_pytorch
            or (user not in self._run and user not in self._writes and user not in self._deferred)
            or (user in self._deferred and self._deferred[user] >= self._current)
            for user in node.users
        )

    def _finish_run(self, reader: fx.Node | None = None) -> None:
        """`reader` is the node that ends the run, if it stays with PyTorch."""
        # A view that leaves the run must alias its base, so PyTorch makes it. It computes nothing.
        results: list[fx.Node] = []
        views: list[fx.Node] = []
        in_pytorch = {reader}
        for node in reversed(self._run):
            # An assertion is a result that nothing reads, so that its check is not dead code.
            if node.target is not _ASSERT and not self._leaves_run(node, in_pytorch):
                continue
            if _is_view(node):
                views.append(node)
                in_pytorch.add(node)
            elif isinstance(get_example(node), torch.Tensor):
                results.insert(0, node)
            else:
                value = self._importer.lookup(node)
                self._copies[node] = (
                    self._sizes.get(value) if is_dynamic(value) else get_example(node)
                )
        for write in self._writes:
            self._importer.update(*write.all_input_nodes)
        if results or self._writes:
            text = self._importer.finish(results)
            sizes = tuple(map(self._sizes.get, self._importer.symbols))
            layouts = tuple(map(self._describe_result, results))
            inputs = list(map(self._pass_input, self._importer.inputs))
            assert self._device
            call = self.graph.call_function(
                self._build(text, self._device), (sizes, layouts, *inputs)
            )
            for position, node in enumerate(results):
                result = self.graph.call_function(operator.getitem, (call, position))
                self._copies[node] = self._restore_gaps(node, result)
        for node in reversed(views):
            self._copy(node)
        self._start_run()
