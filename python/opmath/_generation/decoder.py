"""The compiled programs of one model, as its weights are now."""

import concurrent.futures
import hashlib
import os
import threading
import warnings
import weakref
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from opmath._backend.options import Options
from opmath._errors import CompileError, FallbackWarning
from opmath._generation.identity import identify
from opmath._generation.kv_cache import ReservedLayer
from opmath._generation.plan import LayerStep, NativeStep, Plan, Variant
from opmath._generation.replay import Binding
from opmath._generation.snapshot import Snapshot
from opmath._run import cache, devices, executable, progress
from opmath._run.prepared import SharedResults

_CACHE_LAYER_TYPES = {"full_attention", "sliding_attention", "chunked_attention"}
_VECTOR_BYTES = 16


def _check_servable(model: Any, tensors: Iterable[Tensor]) -> None:
    config = model.config.get_text_config(decoder=True)
    other_layers = set(getattr(config, "layer_types", None) or ()) - _CACHE_LAYER_TYPES
    places = {str(x.device) for x in tensors}
    if not model.can_generate():
        raise CompileError("it has no language-model head")
    if model.config.is_encoder_decoder:
        raise CompileError("it has an encoder")
    if other_layers or getattr(model, "_is_stateful", False):
        raise CompileError("its state is not a cache of keys and values")
    if any(module.training for module in model.modules()):
        raise CompileError("it is in training mode: call eval()")
    if len(places) != 1 or model.device.type not in ("cpu", "cuda"):
        raise CompileError(f"its tensors are on {' and '.join(sorted(places))}")


def _make_readable(tensor: Tensor) -> Tensor:
    """Programs read dense memory, which a GPU needs aligned."""
    is_aligned = tensor.is_cpu or tensor.data_ptr() % _VECTOR_BYTES == 0
    if tensor.is_contiguous() and is_aligned and not tensor.is_neg():
        return tensor
    return tensor.clone(memory_format=torch.contiguous_format)


class Decoder:
    def __init__(self, model: Any, snapshot: Snapshot, max_length: int, options: Options) -> None:
        self.model, self.snapshot, self.max_length = model, snapshot, max_length
        self._options, self._lock = options, threading.Lock()
        self._plans: dict[Variant, Plan] = {}
        self._programs: dict[str, executable.Executable] = {}
        self._packed: SharedResults = weakref.WeakValueDictionary()
        self._identity = identify(model, max_length, options)
        self._weights = {name: _make_readable(x) for name, x in snapshot.tensors.items()}
        self._place = model.device
        self._compile([Variant(False, True), Variant(False, False)])

        plan = self._plans[Variant(False, False)]
        self.writes_weights = plan.writes_weights
        indices = [x.layer for x in plan.routines[-1].steps if isinstance(x, LayerStep)]
        indices += [index for routine in plan.routines for index, _ in routine.states.values()]
        self.layer_count = 1 + max(x for x in indices if x is not None)
        if plan.fallbacks:
            lines = "".join(f"\n  {reason}" for reason in plan.fallbacks)
            warnings.warn(f"some ops run in PyTorch:{lines}", FallbackWarning, stacklevel=1)

    def bind(
        self, variant: Variant, layers: Sequence[ReservedLayer], largest: Sequence[int]
    ) -> Binding:
        if variant not in self._plans:
            with self._lock:
                self._compile([variant])
        place, plan = self._place, self._plans[variant]
        device = devices.get_device(place)
        return Binding(plan, self._programs, self._weights, layers, device, place, largest)

    def _compile(self, variants: Sequence[Variant]) -> None:
        """One variant's programs are compiled while the next is traced."""
        plans: dict[Variant, Plan] = {}
        builds: dict[str, concurrent.futures.Future[executable.Executable]] = {}
        with (
            progress.showing("compiling the model"),
            concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool,
        ):
            for variant in variants:
                plans[variant] = self._find_plan(variant)
                steps = [x for routine in plans[variant].routines for x in routine.steps]
                for text in (x.text for x in steps if isinstance(x, NativeStep)):
                    if text not in builds and text not in self._programs:
                        flags = self._options.flags
                        builds[text] = pool.submit(
                            executable.load, text, flags, self._place, self._packed
                        )
        self._programs |= {text: build.result() for text, build in builds.items()}
        self._plans |= plans

    def _find_plan(self, variant: Variant) -> Plan:
        key = hashlib.sha256(repr((self._identity, variant)).encode()).hexdigest()
        try:
            _check_servable(self.model, self.snapshot.tensors.values())
            if self._identity and (stored := cache.load(key)):
                return Plan.from_bytes(stored)
            # Tracing takes long even to import.
            from opmath._generation.tracing import trace_plan

            plan = trace_plan(self.model, variant, self.max_length, self._options)
        except CompileError as error:
            name = type(self.model).__name__
            raise CompileError(f"cannot generate with {name}: {error}") from error.__cause__
        if self._identity:
            cache.store(key, plan.to_bytes())
        return plan
