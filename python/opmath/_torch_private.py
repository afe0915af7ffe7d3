"""Every use of PyTorch's private API, so that a new release of it means reading one file."""

import contextlib
import copy
import functools
import itertools
import operator
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn
from unittest import mock

import torch
import torch.fx.traceback
from torch import fx
from torch._ops import OpOverload
from torch.export import ExportedProgram
from torch.fx.experimental.proxy_tensor import make_fx

from opmath._decompositions import get_decompositions
from opmath._errors import CompileError
from opmath._weights import Weight

__all__ = ["OpOverload"]


GraphCompiler = Callable[[fx.GraphModule, dict[int, Weight]], Callable[..., Any]]
NodeFinder = Callable[[fx.Graph, list[fx.Node]], set[fx.Node]]


def lower_to_aten(
    module: fx.GraphModule,
    example_inputs: Sequence[Any],
    compile_aten: GraphCompiler,
    find_recomputed: NodeFinder,
) -> Callable[..., Any]:
    """Traces Dynamo's graph into functional ATen graphs: one, or a forward and a backward.

    `compile_aten` gets each, with those of its inputs that are weights, by position.
    `find_recomputed` gets the joint graph and its weights, and says which nodes are not saved.
    """
    from torch._dynamo.backends.common import aot_autograd
    from torch._functorch.aot_autograd import make_boxed_func  # type: ignore[attr-defined]

    names = [_get_source_name(node) for node in module.graph.find_nodes(op="placeholder")]

    def compile_forward(graph: fx.GraphModule, _: object) -> Any:
        metadata = torch._guards.TracingContext.get().fw_metadata
        assert metadata is not None
        inputs = graph.graph.find_nodes(op="placeholder")
        weights = {
            i: _describe_weight(inputs[i].meta.get("desc"), names, metadata)
            for i in metadata.static_input_indices
        }
        return make_boxed_func(compile_aten(graph, weights))

    def compile_backward(graph: fx.GraphModule, _: object) -> Any:
        return make_boxed_func(compile_aten(graph, {}))

    needs_gradient = torch.is_grad_enabled() and any(
        isinstance(x, torch.Tensor) and x.requires_grad for x in example_inputs
    )
    # An op that is held whole silently loses its gradient.
    with contextlib.nullcontext() if needs_gradient else _hold_quantization_ops():
        backend = aot_autograd(
            fw_compiler=compile_forward,
            bw_compiler=compile_backward,
            partition_fn=functools.partial(_partition_for_backward, find_recomputed),
            decompositions=_get_tracing_decompositions(),
            keep_inference_input_mutations=True,
        )
        return backend(module, example_inputs)


def list_replaced_inputs(module: fx.GraphModule, example_inputs: Sequence[Any]) -> list[Any]:
    """The inputs of Dynamo's graph to whose `data` it assigns."""
    pairs = zip(module.graph.find_nodes(op="placeholder"), example_inputs, strict=True)
    assign = torch.ops.aten.shallow_copy_data_
    return [
        x for node, x in pairs if any(u.target is assign and u.args[0] is node for u in node.users)
    ]


def trace_again() -> NoReturn:
    """Has Dynamo read the frame anew. This is the only restart that it takes from a backend."""
    from torch._dynamo.exc import TensorifyScalarRestartAnalysis
    from torch._dynamo.symbolic_convert import InstructionTranslator

    # Otherwise Dynamo insists that the frame takes the same path as before.
    InstructionTranslator.current_tx().speculation_log.clear()
    raise TensorifyScalarRestartAnalysis


def _get_source_name(placeholder: fx.Node) -> str:
    """L['self']._modules['fc']._parameters['weight'] is fc.weight."""
    source = getattr(placeholder.meta.get("grapharg"), "source", None)
    keys = re.findall(r"\['(.*?)'\]", source.name) if source else []
    return ".".join(keys[1:] or keys) or placeholder.name


def _describe_weight(origin: Any, names: Sequence[str], metadata: Any) -> Weight:
    """`origin` is an input of Dynamo's graph, or a tensor inside one."""
    fields: list[str] = []
    while hasattr(origin, "base"):
        fields.insert(0, str(getattr(origin, "attr", "")))
        origin = origin.base
    position = getattr(origin, "idx", None)
    written = [info.mutates_data for info in metadata.input_info]
    # The positions differ if some inputs alias each other.
    if position is None or len(written) != len(names):
        return Weight("a weight", is_written=any(written))
    return Weight(".".join([names[position], *fields]), is_written=written[position])


def _partition_for_backward(
    find_recomputed: NodeFinder, joint: fx.GraphModule, *args: Any, **kwargs: Any
) -> Any:
    """The backward graph dequantizes weights again, so that the forward one need not save them."""
    from torch._functorch.partitioners import default_partition
    from torch.utils.checkpoint import CheckpointPolicy

    inputs = joint.graph.find_nodes(op="placeholder")
    weights = [inputs[i] for i in kwargs.get("static_lifetime_input_indices") or ()]
    for node in find_recomputed(joint.graph, weights):
        node.meta["recompute"] = CheckpointPolicy.MUST_RECOMPUTE
        node.meta.setdefault("ac_graph_id", 0)
    return default_partition(joint, *args, **kwargs)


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


def is_symbolic(value: object) -> bool:
    if isinstance(value, torch.Tensor) and value.layout == torch.strided:
        return any(map(is_symbolic, (*value.shape, *value.stride())))
    return isinstance(value, torch.SymInt | torch.SymFloat | torch.SymBool)


def depends_on_data(number: Any) -> bool:
    from torch.fx.experimental.symbolic_shapes import has_free_unbacked_symbols

    return has_free_unbacked_symbols(number)


def decide(shape_env: Any, condition: Any) -> bool | None:
    """What the guards and the symbols' ranges say of a SymPy condition."""
    known = shape_env._maybe_evaluate_static(condition)
    return None if known is None else bool(known)


def guard(shape_env: Any, condition: Any) -> bool:
    return bool(shape_env.evaluate_expr(condition))


def get_range(shape_env: Any, expr: Any) -> tuple[int, int | None]:
    """The least value of a size, and the greatest if it has one."""
    bounds = shape_env.bound_sympy(expr)
    return int(bounds.lower), int(bounds.upper) if bounds.upper < 2**62 else None


def list_assumptions(shape_env: Any) -> list[Any]:
    """What tracing took to be true, and does not follow from the symbols' ranges."""
    checked = (x for group in shape_env.deferred_runtime_asserts.values() for x in group)
    conditions = (shape_env.replace(x.expr) for x in (*shape_env.guards, *checked))
    # By default the conditions are axioms, and each would prove itself.
    return [x for x in conditions if not shape_env._maybe_evaluate_static(x, axioms=())]


def get_hint(shape_env: Any, expr: Any) -> int:
    return int(expr.xreplace(shape_env.backed_var_to_val))


def floor_divide(a: Any, b: Any) -> Any:
    from torch.utils._sympy.functions import FloorDiv

    return FloorDiv(a, b)


def interpret(expr: Any, symbols: dict[Any, fx.Proxy]) -> Any:
    """Adds the nodes that compute a SymPy expression."""
    from torch.utils._sympy.interp import sympy_interp
    from torch.utils._sympy.reference import PythonReferenceAnalysis

    return sympy_interp(PythonReferenceAnalysis, symbols, expr)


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
    # Attention has the tag even without dropout. With it, its converter refuses.
    return torch.Tag.nondeterministic_seeded in op.tags and "attention" not in op.name()


def find_decomposition(op: OpOverload) -> Callable[..., Any] | None:
    """PyTorch's own way to write `op` in other ops, if it has one."""
    from torch._decomp import decomposition_table

    if op.namespace == "prims":
        return getattr(op, "impl_aten", None)
    if op.namespace == "aten" and op in decomposition_table:
        return decomposition_table[op]
    return op.decompose if op._can_decompose() else None


def _get_tracing_decompositions() -> dict[Any, Callable[..., Any]]:
    """`out_dtype` takes an op as its argument, so it is expanded before the importer sees it."""
    from torch._higher_order_ops.out_dtype import out_dtype, out_dtype_fallback

    return get_decompositions() | {out_dtype: out_dtype_fallback}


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

    symbolic = [x for x in tensors if is_symbolic(x)]
    shape_env = symbolic and (getattr(symbolic[0], "fake_mode", None) or symbolic[0].node).shape_env
    with (
        outside_tracing(),
        torch._guards.tracing(None),
        shape_env.error_on_new_guards() if shape_env else contextlib.nullcontext(),
        FakeTensorMode(allow_non_fake_inputs=True, shape_env=shape_env or None, static_shapes=True),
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


@functools.cache
def narrows_float64_directly() -> bool:
    """PyTorch 2.14 rounds to f32 first, and 2.16 does not."""
    with outside_tracing():
        past_tie = torch.tensor(1 + 2**-11 + 2**-40, dtype=torch.float64, device="cpu")
        return bool(past_tie.half() > 1)


@functools.cache
def find_int4_cpu_layout() -> tuple[int, bool] | None:
    """How `_convert_weight_to_int4pack_for_cpu` packs, which depends on the instruction set.

    Returns the rows in a block, and whether the two that share a byte are half a block apart.
    """
    rows, columns = 128, 32
    with outside_tracing():
        random = torch.Generator().manual_seed(0)
        codes = torch.randint(
            16, (rows, columns), generator=random, dtype=torch.int32, device="cpu"
        )
        packed = torch.ops.aten._convert_weight_to_int4pack_for_cpu(codes, 1).flatten()
        for height, by_halves in itertools.product((16, 32, 64, 128), (True, False)):
            blocks = codes.view(-1, height, columns).mT
            low, high = blocks.chunk(2, -1) if by_halves else (blocks[..., ::2], blocks[..., 1::2])
            if torch.equal(packed, (low | high << 4).flatten().byte()):
                return height, by_halves
    return None


def trace_data_as_detach() -> contextlib.AbstractContextManager[Any]:
    """Export makes a constant without values of `x.data`, and crashes if that is written to."""
    from torch._dynamo.variables.tensor import TensorVariable

    def detach(tensor: Any, translator: Any) -> Any:
        return tensor.call_method(translator, "detach", [], {})

    return mock.patch.object(TensorVariable, "method_attr_data", detach)


def decompose(program: ExportedProgram) -> ExportedProgram:
    try:
        decomposed: ExportedProgram = program.run_decompositions(_get_tracing_decompositions())
    except AssertionError as error:
        if not re.search("compiled_fn to be GraphModule|Aliased inputs", str(error)):
            raise
        raise CompileError(
            "an exported model cannot write to a tensor that shares memory with another"
        ) from error
    return decomposed


@contextlib.contextmanager
def refuse_assigned_buffers() -> Iterator[None]:
    """Export drops an assignment to a buffer, with only a warning."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", ".*side effects")
        yield
    for x in caught:
        if re.search(r"side effects.*\._buffers", str(x.message)):
            raise CompileError(
                "an exported model cannot assign to a buffer, even with +=: use copy_ or add_"
            )
        warnings.warn_explicit(x.message, x.category, x.filename, x.lineno)


def separate_tensors(values: Any) -> Any:
    """`values` with an object of its own for each tensor. Export takes equal ones as one input."""
    from torch.utils._pytree import tree_map_only

    return tree_map_only(torch.Tensor, torch.Tensor.detach, values)


def list_tensors(values: Any) -> list[torch.Tensor]:
    """In the order of an exported program's inputs."""
    from torch.utils._pytree import tree_leaves

    return [x for x in tree_leaves(values) if isinstance(x, torch.Tensor)]


_get_version = operator.attrgetter("_version")


def get_versions(tensors: Sequence[torch.Tensor]) -> list[int]:
    """Numbers that in-place ops raise. Tensors made under `inference_mode` have none."""
    try:
        return list(map(_get_version, tensors))
    except RuntimeError:
        return [0 if x.is_inference() else x._version for x in tensors]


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
            versions = get_versions(wrappers)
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


def cheapen_weight_guards(module: fx.GraphModule, examples: Sequence[Any]) -> None:
    """Dynamo flattens each of torchao's weights twice on every call, which for one token takes
    as long as half of the kernels. Reading the attributes that flattening would is as sound."""
    from torch._dynamo.guards import GuardBuilder
    from torch._dynamo.source import SubclassAttrListSource

    base = getattr(sys.modules.get("torchao.utils"), "TorchAOBaseTensor", None)
    context = torch._guards.TracingContext.try_get()
    if base is None or context is None:
        return
    guards = context.guards_context.dynamo_guards
    for node, weight in zip(module.graph.find_nodes(op="placeholder"), examples, strict=True):
        source = getattr(node.meta.get("grapharg"), "source", None)
        if (
            source is None
            or getattr(type(weight), "__tensor_flatten__", None) is not base.__tensor_flatten__
        ):
            continue
        slow = [
            guard
            for guard in guards.get_guards_for_source(source)
            + guards.get_guards_for_source(SubclassAttrListSource(source))
            if guard.create_fn
            in (GuardBuilder.TENSOR_SUBCLASS_METADATA_MATCH, GuardBuilder.EQUALS_MATCH)
        ]
        present, metadata = weight.__tensor_flatten__()
        # The tensors that it has are guarded one by one.
        absent = [n for n in getattr(weight, "optional_tensor_data_names", ()) if n not in present]
        if len(slow) == 2:
            guards.inner.difference_update(slow)
            guards.add(source.make_guard(_match_attributes(weight, list(metadata), absent)))


def _match_attributes(
    weight: Any, names: Sequence[str], absent: Sequence[str]
) -> Callable[..., None]:
    read = operator.attrgetter(*names, "__class__")
    expected = copy.deepcopy(read(weight))

    def check(other: Any) -> bool:
        for name in absent:
            if getattr(other, name) is not None:
                return False
        return bool(read(other) == expected)

    def add_guard(builder: Any, guard: Any) -> None:
        text = f"{guard.name} has the same {', '.join([*names, *absent])}"
        builder.get_guard_manager(guard).add_lambda_guard(check, [text], guard.user_stack)

    return add_guard


def is_collective(op: OpOverload) -> bool:
    return op.namespace in ("_c10d_functional", "_c10d_functional_autograd", "c10d", "_dtensor")


@functools.cache
def get_cpu_allocator() -> Callable[[Sequence[int], Sequence[int], torch.dtype], torch.Tensor]:
    """`torch.empty_strided` on the CPU, without the microsecond that dispatch takes."""
    return torch._C._dynamo.guards._empty_strided_cpu  # type: ignore[attr-defined,no-any-return]


def get_current_stream(device: int) -> int:
    """The CUstream, without the microseconds that making its Python object takes."""
    return torch._C._cuda_getCurrentRawStream(device)
