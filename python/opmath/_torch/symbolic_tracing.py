"""Traces plain Python on fake tensors whose sizes have names, without Dynamo."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unittest import mock

import torch
import torch.fx.traceback
from torch import Tensor, fx
from torch._dispatch.python import enable_python_dispatcher
from torch._dynamo.source import ConstantSource
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import disable_proxy_modes_tracing, make_fx
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv

from opmath._torch import symbolic
from opmath._torch.aot import hold_quantization_ops
from opmath._torch.attention import WholeAttention
from opmath._torch.decompositions import get_decompositions
from opmath._torch.fx_tracing import outside_tracing, tracing_alone
from opmath._torch.schemas import OpOverload


def _marked_as_compiling() -> contextlib.AbstractContextManager[Any]:
    """Models then take their paths that do not look at data. Old releases have a global flag."""
    if hasattr(torch.compiler, "_compile_session_context"):
        return torch.compiler._compile_session_context()  # type: ignore[no-any-return]
    return mock.patch.object(torch.compiler, "_is_compiling_flag", True)


class SymbolicTracer:
    def __init__(self) -> None:
        self._shape_env = ShapeEnv(duck_shape=False)
        self._mode = FakeTensorMode(shape_env=self._shape_env)
        self._ranges: dict[Any, tuple[int, int | None]] = {}
        self.names: dict[Any, str] = {}
        """Those of the SymPy symbols."""

    def create_size(self, name: str, example: int, greatest: int | None) -> torch.SymInt:
        """PyTorch takes it to be at least 2."""
        symbol = self._shape_env.create_symbol(example, ConstantSource(name), DimDynamic.DYNAMIC)
        if greatest:
            self._shape_env.constrain_symbol_range(symbol, 2, greatest)
        self.names[symbol], self._ranges[symbol] = name, symbolic.get_range(self._shape_env, symbol)
        size = self._shape_env.create_symintnode(symbol, hint=example)
        assert isinstance(size, torch.SymInt)
        return size

    def create_tensor(self, shape: Sequence[Any], like: Tensor) -> Tensor:
        """A dense fake one, which no graph that is being traced records."""
        with disable_proxy_modes_tracing(), self._mode, enable_python_dispatcher():
            return torch.empty(shape, dtype=like.dtype, device=like.device)

    def list_assumptions(self) -> list[str]:
        """What the traced code took to be true of the sizes, beyond their ranges."""
        found = [
            str(x.xreplace({s: type(s)(name) for s, name in self.names.items()}))
            for x in symbolic.list_assumptions(self._shape_env)
        ]
        for symbol, name in self.names.items():
            value = self._shape_env.replace(symbol)
            if value != symbol:
                found.append(f"{name} is {self.names.get(value, value)}")
            elif (bounds := symbolic.get_range(self._shape_env, symbol)) != self._ranges[symbol]:
                found.append(f"{name} is from {bounds[0]} to {bounds[1]}")
        return found

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Calls of `trace` must be within it."""
        with (
            tracing_alone(),
            _marked_as_compiling(),
            hold_quantization_ops(),
            torch.inference_mode(False),
            torch.no_grad(),
            torch._C._DisableAutocast(),
        ):
            yield

    def trace(self, function: Callable[..., Any], inputs: Sequence[Any]) -> fx.GraphModule:
        """The functional ATen graph of `function`, which may itself call `trace`."""

        def run(*arguments: Any) -> Any:
            with WholeAttention():
                return function(*arguments)

        with outside_tracing(), self._mode, enable_python_dispatcher():
            graph: fx.GraphModule = make_fx(run, get_decompositions(), record_stack_traces=True)(
                *inputs
            )
            ops = [x.target for x in graph.graph.nodes if isinstance(x.target, OpOverload)]
            if any(op._schema.is_mutable for op in ops):
                functional = torch.func.functionalize(fx.Interpreter(graph).run)
                with torch.fx.traceback.preserve_node_meta():
                    graph = make_fx(lambda *given: functional(*given))(*inputs)
        graph.graph.eliminate_dead_code()
        return graph
