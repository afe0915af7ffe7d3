"""Traces a decoder into a plan: its own code once, and each kind of layer once."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

import torch
import transformers
from torch import Tensor, nn

from opmath._backend.options import Options
from opmath._errors import CompileError
from opmath._generation import markers
from opmath._generation.identity import Describer, UndescribableError
from opmath._generation.lowering import LayerCall, TracedRoutine, lower
from opmath._generation.plan import Plan, Variant
from opmath._generation.weights import replicate
from opmath._run import progress
from opmath._torch.symbolic_tracing import SymbolicTracer
from opmath._torch.trees import tree_flatten, tree_unflatten

_LEAST_CAPACITY = 32
_CONSTANTS = (type(None), bool, int, float, str)


def get_capacity(max_length: int) -> int:
    """The cache is never full, or tracing would ask whether its filled part is contiguous."""
    return max(max_length, _LEAST_CAPACITY) + 1


class _OwnIndex:
    """Replaces a layer's `layer_idx`. Only the cache can use it, so the trace suits any index."""

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError("the layer computes with its index")

    __bool__ = __eq__ = __format__ = __hash__ = __str__ = _refuse


class _TracedCache(transformers.Cache):  # type: ignore[misc]
    """Writes a call's tokens into tensors of a fixed capacity, and gives their filled part."""

    def __init__(self, sizes: Sequence[Any], capacity: int) -> None:
        super().__init__(layers=[])
        _, self._length, self._total = sizes
        self._capacity = capacity
        self.states: list[tuple[int | None, str]] = []
        self.updated: list[Tensor] = []

    def get_seq_length(self, layer_idx: Any = 0) -> Any:
        is_updated = (self._find_layer(layer_idx), "keys") in self.states
        return self._total if is_updated else self._total - self._length

    def get_mask_sizes(self, query_length: Any, layer_idx: Any) -> tuple[Any, int]:
        return self._total, 0

    def update(
        self, key_states: Tensor, value_states: Tensor, layer_idx: Any, *_: Any, **__: Any
    ) -> tuple[Tensor, Tensor]:
        layer = self._find_layer(layer_idx)
        if (layer, "keys") in self.states:
            raise CompileError("it updates a layer of its cache twice in one call")
        places = torch.arange(self._length, device=key_states.device) + self._total - self._length
        for name, added in (("keys", key_states), ("values", value_states)):
            old = markers.read_state(added, len(self.states), self._capacity)
            self.states.append((layer, name))
            self.updated.append(old.index_copy(2, places, added))
        keys, values = (x[:, :, : self._total] for x in self.updated[-2:])
        return keys, values

    @staticmethod
    def _find_layer(index: Any) -> int | None:
        return None if isinstance(index, _OwnIndex) else int(index)


@dataclass
class _LayerTrace:
    routine: int
    structure: Any
    """Of its results, with these leaves."""
    leaves: list[Any] = field(default_factory=list)


class _Tracer:
    def __init__(self, model: Any, variant: Variant, max_length: int) -> None:
        self.model, self.variant = model, variant
        self.symbols = SymbolicTracer()
        self.routines: list[TracedRoutine] = []
        self._capacity = get_capacity(max_length)
        create, longest = self.symbols.create_size, self._capacity - 1
        self._sizes = (
            create("batch", 3, None) if variant.has_batch else 1,
            create("length", 7, longest) if variant.has_many_tokens else 1,
            create("total", 19, longest),
        )
        self._describer = Describer(frozenset(["layer_idx"]))
        self._layers: dict[object, _LayerTrace] = {}

    def trace_model(self) -> None:
        model, (batch, length, total) = self.model, self._sizes
        integer = torch.empty(0, dtype=torch.int64, device=model.device)
        create = self.symbols.create_tensor
        tokens = {"input_ids": create((batch, length), integer)}
        if self.variant.takes_embeddings:
            width = model.get_input_embeddings().embedding_dim
            tokens = {"inputs_embeds": create((batch, length, width), integer.to(model.dtype))}
        inputs = tokens | {
            "attention_mask": create((batch, total), integer.bool()),
            "position_ids": create((batch, length), integer),
        }
        accepted = inspect.signature(model.forward).parameters

        def call(replica: Any, cache: _TracedCache, tensors: Sequence[Tensor]) -> list[Tensor]:
            given = dict(zip(inputs, tensors, strict=True))
            optional: dict[str, Any] = {
                "position_ids": given.pop("position_ids"),
                "logits_to_keep": int(not self.variant.keeps_all_logits),
            }
            given |= {name: x for name, x in optional.items() if name in accepted}
            logits = replica.forward(**given, cache=cache, use_cache=True, return_dict=True).logits
            return [logits if self.variant.keeps_all_logits else logits[:, -1:]]

        self._trace(model, list(inputs.values()), call)

    def _is_layer(self, module: nn.Module) -> bool:
        return isinstance(module, transformers.GradientCheckpointingLayer)

    def _trace(
        self,
        module: nn.Module,
        inputs: Sequence[Tensor],
        call: Callable[[Any, _TracedCache, Sequence[Tensor]], list[Tensor]],
        hides_index: bool = False,
    ) -> None:
        """Adds the routine of `call`, which gets a replica of `module` that has fake tensors."""
        weights: dict[str, Tensor] = {}
        calls: list[LayerCall] = []
        cache = _TracedCache(self._sizes, self._capacity)

        def make_fake(path: str, tensor: Tensor) -> Tensor:
            weights[path] = self.symbols.create_tensor(tensor.shape, tensor)
            return weights[path]

        def adjust(path: str, original: nn.Module, copy: Any) -> bool:
            if hides_index and isinstance(getattr(original, "layer_idx", None), int):
                copy.layer_idx = _OwnIndex()
            if module is not self.model or not self._is_layer(original):
                return False
            copy.forward = functools.partial(self._call_layer, original, path, calls)
            return True

        def run(*arguments: Any) -> list[Tensor]:
            return [*call(replica, cache, arguments[len(symbols) :][: len(inputs)]), *cache.updated]

        replica = replicate(module, make_fake, adjust)
        symbols = [x for x in self._sizes if isinstance(x, torch.SymInt)]
        graph = self.symbols.trace(run, [*symbols, *inputs, *weights.values()])
        self.routines.append(TracedRoutine(graph, list(weights), cache.states, calls))

    def _call_layer(
        self, layer: nn.Module, path: str, calls: list[LayerCall], /, *args: Any, **kwargs: Any
    ) -> Any:
        """Takes the place of the layer's `forward` while the model is traced."""
        leaves, structure = tree_flatten((args, kwargs))
        for leaf in leaves:
            if not isinstance(leaf, (Tensor, _TracedCache, *_CONSTANTS)):
                raise CompileError(f"it passes a {type(leaf).__name__} to its layers")
        indices = {getattr(x, "layer_idx", None) for x in layer.modules()} - {None}
        index = indices.pop() if len(indices) == 1 else None

        trace = None
        # A layer that cannot share its trace is traced again, where an error is its own.
        with contextlib.suppress(TypeError, UndescribableError):
            if index is not None or not indices:
                key = self._describer.describe(layer), str(structure), *map(_describe_leaf, leaves)
                if key not in self._layers:
                    self._layers[key] = self._trace_layer(layer, path, leaves, structure, True)
                trace = self._layers[key]
        trace = trace or self._trace_layer(layer, path, leaves, structure, False)

        like = [x for x in trace.leaves if isinstance(x, Tensor)]
        results = markers.call_layer(
            len(calls),
            [x for x in leaves if isinstance(x, Tensor)],
            [torch.empty(x.shape, dtype=x.dtype, device=x.device) for x in like],
        )
        calls.append(LayerCall(trace.routine, path, index))
        return tree_unflatten(_substitute(trace.leaves, results), trace.structure)

    def _trace_layer(
        self, layer: nn.Module, path: str, leaves: list[Any], structure: Any, hides_index: bool
    ) -> _LayerTrace:
        trace = _LayerTrace(len(self.routines), None)

        def call(replica: Any, cache: _TracedCache, tensors: Sequence[Tensor]) -> list[Tensor]:
            own = [cache if isinstance(x, _TracedCache) else x for x in leaves]
            args, kwargs = tree_unflatten(_substitute(own, tensors), structure)
            trace.leaves, trace.structure = tree_flatten(replica.forward(*args, **kwargs))
            return [x for x in trace.leaves if isinstance(x, Tensor)]

        inputs = [self.symbols.create_tensor(x.shape, x) for x in leaves if isinstance(x, Tensor)]
        with progress.showing(f"tracing {path}"):
            self._trace(layer, inputs, call, hides_index)
        return trace


def _describe_leaf(leaf: Any) -> str:
    if isinstance(leaf, Tensor):
        return f"{leaf.dtype}{list(leaf.shape)}"
    return "cache" if isinstance(leaf, _TracedCache) else repr(leaf)


def _substitute(leaves: Sequence[Any], tensors: Sequence[Tensor]) -> list[Any]:
    replacements = iter(tensors)
    return [next(replacements) if isinstance(x, Tensor) else x for x in leaves]


def trace_plan(model: Any, variant: Variant, max_length: int, options: Options) -> Plan:
    tracer = _Tracer(model, variant, max_length)
    with tracer.symbols.running(), progress.showing("tracing the model"):
        try:
            tracer.trace_model()
        except CompileError:
            raise
        except Exception as error:
            summary = str(error).strip().partition("\n")[0]
            raise CompileError(f"tracing it failed: {type(error).__name__}: {summary}") from error
        plan = lower(tracer.routines, tracer.symbols.names, options)
    if assumptions := tracer.symbols.list_assumptions():
        raise CompileError(f"its code holds only if {' and '.join(assumptions)}")
    if not any(routine.states for routine in plan.routines):
        raise CompileError("it does not use a key-value cache")
    return plan
