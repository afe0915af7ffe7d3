"""Traces functions on fake tensors, and computes on real ones meanwhile."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unittest import mock

import torch
import torch.fx.traceback
from torch import fx
from torch._ops import OpOverload
from torch.fx.experimental.proxy_tensor import make_fx

from opmath._torch.symbolic import is_symbolic, refusing_guards
from opmath._torch.version import get_release


@contextlib.contextmanager
def tracing_alone() -> Iterator[None]:
    """Holds Dynamo's lock. Tracing changes global state, so only one thread may trace at a time."""
    from torch._dynamo.convert_frame import compile_lock

    # Before 2.14 the mark of FX's tracing is global. Another thread's compiled function would
    # take it for its own and raise, unless it also sees that something is compiling.
    compiling = mock.patch.object(torch.compiler, "_is_compiling_flag", True)
    with compile_lock, compiling if get_release() < (2, 14) else contextlib.nullcontext():
        yield


def retrace(graph: fx.GraphModule, inputs: Sequence[Any]) -> fx.GraphModule:
    """`graph` with the shapes of `inputs`, and with its Python numbers as constants."""
    from torch._subclasses.fake_tensor import FakeTensorMode
    from torch.fx.experimental.symbolic_shapes import ShapeEnv

    mode = FakeTensorMode(allow_non_fake_inputs=True, shape_env=ShapeEnv(), static_shapes=True)
    # Detached, so that one tensor that is passed twice stays two inputs.
    fakes = [mode.from_tensor(x.detach()) if isinstance(x, torch.Tensor) else x for x in inputs]
    with mode, torch.no_grad(), torch.fx.traceback.preserve_node_meta():
        return make_fx(lambda *_: fx.Interpreter(graph).run(*_))(*fakes)


@contextlib.contextmanager
def _computing_natively() -> Iterator[None]:
    from torch._prims_common import _computation_dtype_map

    with mock.patch.dict(_computation_dtype_map, clear=True):
        yield


def trace(function: Callable[..., Any], tensors: Sequence[Any], *, widen: bool) -> fx.GraphModule:
    """The functional ATen graph of `function` on tensors with the metadata of `tensors`.

    Unless `widen` is set, PyTorch's decompositions leave out their opmath casts. It fails if
    `function` depends on the value of a dynamic size.
    """
    from torch._dispatch.python import enable_python_dispatcher
    from torch._subclasses.fake_tensor import FakeTensorMode
    from torch._subclasses.functional_tensor import FunctionalTensorMode, dispatch_functionalize
    from torch.fx.experimental.symbolic_shapes import ShapeEnv

    symbolic = [x for x in tensors if is_symbolic(x)]
    shape_env = symbolic and (getattr(symbolic[0], "fake_mode", None) or symbolic[0].node).shape_env
    with (
        outside_tracing(),
        torch._guards.tracing(None),
        refusing_guards(shape_env) if shape_env else contextlib.nullcontext(),
        FakeTensorMode(
            allow_non_fake_inputs=True, shape_env=shape_env or ShapeEnv(), static_shapes=True
        ),
        enable_python_dispatcher(),
        torch.no_grad(),
        torch._C._DisableAutocast(),
        contextlib.nullcontext() if widen else _computing_natively(),
    ):
        fakes = [
            torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device=x.device)
            if isinstance(x, torch.Tensor)
            else x
            for x in tensors
        ]
        graph: fx.GraphModule = make_fx(function, decomposition_table=_get_prim_views())(*fakes)
        ops = [node.target for node in graph.graph.nodes if isinstance(node.target, OpOverload)]
        if any(op._schema.is_mutable for op in ops):
            graph = make_fx(dispatch_functionalize(graph, FunctionalTensorMode()))(*fakes)
        return graph


@functools.cache
def _get_prim_views() -> dict[OpOverload, Callable[..., Any]]:
    """These views cannot be functionalized, so they are traced as ATen's."""
    names = (
        "as_strided",
        "broadcast_in_dim",
        "collapse_view",
        "split_dim",
        "squeeze",
        "transpose",
        "view_of",
    )
    ops = [getattr(torch.ops.prims, name).default for name in names]
    return {op: op.impl_aten for op in ops}


def outside_tracing() -> contextlib.AbstractContextManager[Any]:
    """Within it, ops compute on real tensors even while a graph is being traced."""
    from torch.utils._python_dispatch import _disable_current_modes

    return _disable_current_modes()


def read_bytes(tensor: torch.Tensor) -> bytes:
    """The elements of a real tensor, in row-major order."""
    with outside_tracing():
        flat = tensor.detach().clone(memory_format=torch.contiguous_format).view(-1)
        return bytes(flat.view(torch.uint8).tolist())
