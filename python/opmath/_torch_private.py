"""Every use of PyTorch's private API, so that a new release of it means reading one file."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator, Sequence, Set
from typing import Any
from unittest import mock

import torch
import torch.fx.traceback
from torch import fx
from torch._ops import OpOverload
from torch.fx.experimental.proxy_tensor import make_fx

__all__ = ["OpOverload"]

aten = torch.ops.aten

GraphCompiler = Callable[[fx.GraphModule, Set[int]], Callable[..., Any]]


def lower_to_aten(
    module: fx.GraphModule, example_inputs: Sequence[Any], compile_aten: GraphCompiler
) -> Callable[..., Any]:
    """Traces Dynamo's graph into functional ATen graphs: one, or a forward and a backward.

    `compile_aten` gets each, with the positions of its inputs that are weights it does not write.
    """
    from torch._dynamo.backends.common import aot_autograd
    from torch._functorch.aot_autograd import make_boxed_func  # type: ignore[attr-defined]

    def compile_forward(graph: fx.GraphModule, _: object) -> Any:
        metadata = torch._guards.TracingContext.get().fw_metadata
        assert metadata is not None
        written = any(info.mutates_data for info in metadata.input_info)
        weights = set(metadata.static_input_indices)
        if written:
            weights = {i for i in weights if not _is_written(metadata, i)}
        return make_boxed_func(compile_aten(graph, weights))

    def compile_backward(graph: fx.GraphModule, _: object) -> Any:
        return make_boxed_func(compile_aten(graph, set()))

    needs_gradient = torch.is_grad_enabled() and any(
        isinstance(x, torch.Tensor) and x.requires_grad for x in example_inputs
    )
    # An op that is held whole silently loses its gradient.
    with contextlib.nullcontext() if needs_gradient else _hold_quantization_ops():
        backend = aot_autograd(
            fw_compiler=compile_forward,
            bw_compiler=compile_backward,
            decompositions={
                aten.native_dropout.default: _dropout,
                aten.native_dropout_backward.default: _dropout_backward,
            },
        )
        return backend(module, example_inputs)


def _dropout(x: torch.Tensor, p: float, train: bool | None) -> tuple[torch.Tensor, torch.Tensor]:
    """As eager's dropout on the CPU: the same draws, and the scale rounded to the type of `x`."""
    if train is False or p in (0, 1):
        kept = train is False or p == 0
        return x * kept, torch.full_like(x, kept, dtype=torch.bool)
    noise = aten.bernoulli.p(torch.empty_like(x), 1 - p)
    return x * (noise / (1 - p)), noise != 0


def _dropout_backward(gradient: torch.Tensor, mask: torch.Tensor, scale: float) -> torch.Tensor:
    return gradient * (mask.to(gradient.dtype) * scale)


def _is_written(metadata: Any, position: int) -> bool:
    return position >= len(metadata.input_info) or bool(metadata.input_info[position].mutates_data)


def _hold_quantization_ops() -> contextlib.AbstractContextManager[Any]:
    """Keeps tracing from expanding torchao's affine ops into casts and arithmetic."""
    if "torchao.quantization.quant_primitives" not in sys.modules:
        return contextlib.nullcontext()
    from torch._export.utils import _special_op_to_preserve_cia
    from torch.export.exported_program import _override_composite_implicit_decomp

    ops = (torch.ops.torchao.quantize_affine.default, torch.ops.torchao.dequantize_affine.default)
    return _override_composite_implicit_decomp(dict.fromkeys(ops, _special_op_to_preserve_cia))


def retrace(graph: fx.GraphModule, inputs: Sequence[Any]) -> fx.GraphModule:
    """`graph` with the shapes of `inputs`, and with its Python numbers as constants."""
    from torch._subclasses.fake_tensor import FakeTensorMode
    from torch.fx.experimental.symbolic_shapes import ShapeEnv

    mode = FakeTensorMode(allow_non_fake_inputs=True, shape_env=ShapeEnv(), static_shapes=True)
    # Detached, so that one tensor that is passed twice stays two inputs.
    fakes = [mode.from_tensor(x.detach()) if isinstance(x, torch.Tensor) else x for x in inputs]
    with mode, torch.no_grad(), torch.fx.traceback.preserve_node_meta():
        return make_fx(lambda *_: fx.Interpreter(graph).run(*_))(*fakes)


def bind_arguments(op: OpOverload, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    """All arguments of a call by name, in the schema's order, with the defaults filled in."""
    return {
        argument.name: args[i]
        if i < len(args)
        else kwargs.get(argument.name, argument.default_value)
        for i, argument in enumerate(op._schema.arguments)
    }


def has_side_effects(op: OpOverload) -> bool:
    return bool(op._schema.is_mutable or not op._schema.returns)


def draws_random_numbers(op: OpOverload) -> bool:
    # The CPU's attention kernel has the tag, but takes no dropout.
    return torch.Tag.nondeterministic_seeded in op.tags and "attention" not in op.name()


def find_decomposition(op: OpOverload) -> Callable[..., Any] | None:
    """PyTorch's own way to write `op` in other ops, if it has one."""
    from torch._decomp import decomposition_table

    if op.namespace == "prims":
        return getattr(op, "impl_aten", None)
    if op.namespace == "aten" and op in decomposition_table:
        return decomposition_table[op]
    return op.decompose if op._can_decompose() else None


@contextlib.contextmanager
def _computing_natively() -> Iterator[None]:
    from torch._prims_common import _computation_dtype_map

    with mock.patch.dict(_computation_dtype_map, clear=True):
        yield


def trace(
    function: Callable[..., Any], tensors: Sequence[torch.Tensor], *, widen: bool
) -> fx.GraphModule:
    """The functional ATen graph of `function` on tensors with the metadata of `tensors`.

    Unless `widen` is set, PyTorch's decompositions leave out their opmath casts.
    """
    from torch._dispatch.python import enable_python_dispatcher
    from torch._subclasses.fake_tensor import FakeTensorMode
    from torch._subclasses.functional_tensor import FunctionalTensorMode, dispatch_functionalize
    from torch.utils._python_dispatch import _disable_current_modes

    with (
        _disable_current_modes(),
        torch._guards.tracing(None),
        FakeTensorMode(allow_non_fake_inputs=True),
        enable_python_dispatcher(),
        torch.no_grad(),
        torch.autocast("cpu", enabled=False),
        contextlib.nullcontext() if widen else _computing_natively(),
    ):
        fakes = [torch.empty_strided(x.shape, x.stride(), dtype=x.dtype) for x in tensors]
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


def read_bytes(tensor: torch.Tensor) -> bytes:
    """The elements of a real tensor, in row-major order, even while a graph is being traced."""
    from torch.utils._python_dispatch import _disable_current_modes

    with _disable_current_modes():
        flat = tensor.detach().clone(memory_format=torch.contiguous_format).view(-1)
        return bytes(flat.view(torch.uint8).tolist())


def get_version(tensor: torch.Tensor) -> int:
    """A number that in-place ops raise. Tensors made under `inference_mode` have none."""
    return 0 if tensor.is_inference() else tensor._version


def forward_versions(function: Callable[..., Any], examples: Sequence[Any]) -> Callable[..., Any]:
    """A write to a tensor subclass raises only the wrapper's version, and a graph sees only the
    tensors inside. This raises theirs too, before it calls `function`."""
    from torch._subclasses.fake_tensor import get_plain_tensors
    from torch.utils._python_dispatch import is_traceable_wrapper_subclass
    from torch.utils.weak import WeakIdKeyDictionary

    positions = [i for i, x in enumerate(examples) if is_traceable_wrapper_subclass(x)]
    if not positions:
        return function
    seen = WeakIdKeyDictionary()
    last_state = None

    def call(*inputs: Any) -> Any:
        nonlocal last_state
        wrappers = [inputs[i] for i in positions]
        with torch._C.DisableTorchFunctionSubclass():
            versions = list(map(get_version, wrappers))
        if (state := (list(map(id, wrappers)), versions)) != last_state:
            for wrapper, version in zip(wrappers, versions, strict=True):
                if seen.get(wrapper) != version:
                    inner = [
                        x for x in get_plain_tensors(wrapper, out=[]) if isinstance(x, torch.Tensor)
                    ]
                    torch.autograd.graph.increment_version(inner)
                    seen[wrapper] = version
            last_state = state
        return function(*inputs)

    return call


@functools.cache
def get_cpu_allocator() -> Callable[[Sequence[int], Sequence[int], torch.dtype], torch.Tensor]:
    """`torch.empty_strided` on the CPU, without the microsecond that dispatch takes."""
    return torch._C._dynamo.guards._empty_strided_cpu  # type: ignore[attr-defined,no-any-return]
