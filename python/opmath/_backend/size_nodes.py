"""Computes dynamic sizes in the graph that calls the native programs."""

from typing import Any

import torch
from torch import fx

from opmath._errors import StaticShapesNeededError
from opmath._ir.sizes import Size
from opmath._torch import symbolic


class SizeNodes:
    def __init__(self, graph: fx.Graph) -> None:
        self._tracer = fx.proxy.GraphAppendingTracer(graph)
        self._sources: dict[Any, tuple[fx.Node, str | None, int]] = {}
        self._symbols: dict[Any, fx.Proxy] = {}
        self._nodes: dict[Size, fx.Node] = {}

    def add_source(self, node: fx.Node, example: object) -> None:
        """Notes the symbols that a node of the graph gives, unless an earlier one does."""
        if isinstance(example, torch.SymInt):
            self._sources.setdefault(example.node.expr, (node, None, 0))
        elif isinstance(example, torch.Tensor) and example.layout == torch.strided:
            for method in ("size", "stride"):
                for dim, number in enumerate(getattr(example, method)()):
                    if isinstance(number, torch.SymInt):
                        self._sources.setdefault(number.node.expr, (node, method, dim))

    def knows(self, examples: object) -> bool:
        """Whether the nodes so far give each size in `examples` that depends on the data."""
        return all(x in self._sources for x in symbolic.list_data_dependent_symbols(examples))

    def get(self, size: object) -> Any:
        """A static size is returned as it is."""
        if not isinstance(size, Size):
            return size
        if size not in self._nodes:
            for symbol in size.expr.free_symbols - self._symbols.keys():
                if symbol not in self._sources:
                    raise StaticShapesNeededError(f"no input gives {symbol}")
                node, method, dim = self._sources[symbol]
                proxy = fx.Proxy(node, self._tracer)
                self._symbols[symbol] = getattr(proxy, method)(dim) if method else proxy
            self._nodes[size] = symbolic.interpret(size.expr, self._symbols).node
        return self._nodes[size]
