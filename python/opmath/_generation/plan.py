"""A traced decoder as plain data, which a later process can run without tracing.

A routine numbers its tensors. Each is dense, and its sizes are polynomials in those of a call.
"""

import io
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import torch

SIZE_NAMES = ("batch", "length", "total")
"""The sequences of a call, the tokens that it adds to each, and those that each then has."""


class Variant(NamedTuple):
    """What a plan is traced for. All calls of one variant share it, whatever their sizes."""

    has_batch: bool
    has_many_tokens: bool
    keeps_all_logits: bool = False
    takes_embeddings: bool = False


@dataclass(frozen=True)
class Polynomial:
    terms: tuple[tuple[int, tuple[str, ...]], ...]
    """Each term's coefficient, and the names of its factors."""

    def evaluate(self, sizes: Mapping[str, int]) -> int:
        return sum(n * math.prod(sizes[name] for name in names) for n, names in self.terms)


@dataclass(frozen=True)
class TensorType:
    shape: tuple[int | Polynomial, ...]
    dtype: torch.dtype

    def get_shape(self, sizes: Mapping[str, int]) -> list[int]:
        return [n if isinstance(n, int) else n.evaluate(sizes) for n in self.shape]


@dataclass(frozen=True)
class Reference:
    """A tensor of the routine, among the arguments of an op."""

    number: int


@dataclass(frozen=True)
class Step:
    inputs: list[int]
    outputs: list[int]


@dataclass(frozen=True)
class NativeStep(Step):
    text: str
    size_names: list[str]


@dataclass(frozen=True)
class EagerStep(Step):
    op: str
    args: Any
    kwargs: Any
    positions: list[int]
    """Which of the op's results are the `outputs`."""


@dataclass(frozen=True)
class LayerStep(Step):
    routine: int
    path: str
    """Of the layer in the model. The routine's weights are named from there on."""
    layer: int | None
    """Its place in the key-value cache."""


@dataclass
class Routine:
    types: list[TensorType] = field(default_factory=list)
    arguments: list[int] = field(default_factory=list)
    weights: dict[int, str] = field(default_factory=dict)
    constants: dict[int, torch.Tensor] = field(default_factory=dict)
    states: dict[int, tuple[int | None, str]] = field(default_factory=dict)
    """Tensors of the cache: a layer, or None for that of the step, and "keys" or "values"."""
    steps: list[Step] = field(default_factory=list)
    results: list[int] = field(default_factory=list)


@dataclass
class Plan:
    routines: list[Routine]
    """One for each kind of layer, and last the model's own."""
    fallbacks: list[str]
    writes_weights: bool

    def to_bytes(self) -> bytes:
        torch.save(self, file := io.BytesIO())
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        parts = [Routine, NativeStep, EagerStep, LayerStep, Reference, TensorType, Polynomial]
        with torch.serialization.safe_globals([cls, *parts]):
            plan: Self = torch.load(io.BytesIO(data), weights_only=True)
        return plan
