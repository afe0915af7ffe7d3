"""Mixtures of experts, whose weights `transformers` stacks along a first axis."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from opmath._checkpoints.checkpoint import Checkpoint, Encoded, Slot
from opmath._checkpoints.layers import QuantizedWeight, combine

# Most checkpoints store the gate apart from the up projection, under one of two sets of names.
_PARTS = {
    "gate_up_proj": (("gate_proj", "w1"), ("up_proj", "w3")),
    "up_proj": (("up_proj", "w1"),),
    "down_proj": (("down_proj", "w2"),),
}


class QuantizedExperts(nn.Module):
    """Replaces the `forward` of a model's experts. Each projection is a list of weights."""

    has_bias: bool
    has_gate: bool
    act_fn: Callable[[Tensor], Tensor]
    _apply_gate: Callable[[Tensor], Tensor]

    def forward(self, hidden_states: Tensor, top_k_index: Tensor, top_k_weights: Tensor) -> Tensor:
        # One row for each token and choice.
        tokens, choices = top_k_index.shape
        rows = hidden_states[:, None].expand(-1, choices, -1).flatten(0, 1)
        picks = top_k_index.flatten()
        if torch.compiler.is_compiling():
            results = self._run(rows, picks)
        else:
            # Eager would decode an expert once for each row that picks it.
            results = torch.empty_like(rows)
            for expert in picks.unique().tolist():
                results[picks == expert] = self._run(rows[picks == expert], expert)
        weighted = torch.unflatten(results, 0, (tokens, choices)) * top_k_weights[..., None]
        return weighted.sum(1).to(hidden_states.dtype)

    def _run(self, rows: Tensor, picks: Tensor | int) -> Tensor:
        if self.has_gate:
            hidden = self._apply_gate(self._project("gate_up_proj", rows, picks))
        else:
            hidden = self.act_fn(self._project("up_proj", rows, picks))
        return self._project("down_proj", hidden, picks)

    def _project(self, name: str, rows: Tensor, picks: Tensor | int) -> Tensor:
        if isinstance(picks, int):
            parts = [rows @ weight(picks).mT for weight in getattr(self, name)]
        else:
            parts = [torch.bmm(rows[:, None, :], w(picks).mT)[:, 0] for w in getattr(self, name)]
        result = parts[0] if len(parts) == 1 else torch.cat(parts, -1)
        return result + getattr(self, f"{name}_bias")[picks] if self.has_bias else result


def is_experts(module: nn.Module) -> bool:
    """Whether the module follows the interface that `transformers` has for experts."""
    return hasattr(module, "_apply_gate") and hasattr(module, "is_transposed")


def _stack(checkpoint: Checkpoint, slots: list[Slot], experts: list[Encoded]) -> Encoded:
    first = experts[0]
    names = dict.fromkeys(name for expert in experts for name in expert.tensors)
    stored = [expert.defaults | expert.tensors for expert in experts]

    def describe(index: int) -> object:
        expert = experts[index]
        types = {name: stored[index][name].dtype for name in names if name in stored[index]}
        tables = {name: table.tolist() for name, table in expert.tables.items()}
        return expert.decode.func, expert.decode.keywords, types, tables

    for index, slot in enumerate(slots):
        if describe(index) != describe(0):
            raise checkpoint.tensors.error(slot.name, f"is not quantized as '{slots[0].name}' is")
    stacked = {name: torch.stack([tensors[name] for tensors in stored]) for name in names}
    return Encoded(first.decode, stacked, first.tables)


def _read_part(
    checkpoint: Checkpoint, path: str, aliases: tuple[str, ...], shape: tuple[int, ...]
) -> Encoded | Tensor:
    """One projection of all the experts, stored together or one expert at a time."""
    together = Slot(checkpoint.locate(f"{path}.{aliases[0]}"), shape)
    if together.name in checkpoint.tensors:
        return checkpoint.read_quantized(together) or checkpoint.read_float(together.name, shape)

    def find(expert: int, alias: str) -> Slot:
        return Slot(checkpoint.locate(f"{path}.{expert}.{alias}.weight"), shape[1:])

    def is_stored(alias: str) -> bool:
        layers = [find(expert, alias).layer for expert in range(shape[0])]
        return any(map(checkpoint.tensors.has_layer, layers))

    alias = next(filter(is_stored, aliases), None)
    if alias is None:
        problem = f"is missing, and so is '{find(0, aliases[0]).name}'"
        raise checkpoint.tensors.error(together.name, problem)
    slots = [find(expert, alias) for expert in range(shape[0])]
    found = [checkpoint.read_quantized(slot) for slot in slots]
    if not any(found):
        return torch.stack([checkpoint.read_float(slot.name, slot.shape) for slot in slots])
    if None in found:
        name = slots[found.index(None)].name
        raise checkpoint.tensors.error(name, "is missing, or is not quantized as other experts are")
    return _stack(checkpoint, slots, [expert for expert in found if expert])


def _read_projection(
    checkpoint: Checkpoint, path: str, module: Any, name: str
) -> list[tuple[Encoded | Tensor, tuple[int, ...]]]:
    """The parts of a projection, each with its shape as `[experts, outputs, inputs]`."""
    parameter = getattr(module, name)
    shape = tuple((parameter.mT if module.is_transposed else parameter).shape)
    whole = Slot(checkpoint.locate(f"{path}.{name}"), shape)
    if encoded := checkpoint.read_quantized(whole):
        return [(encoded, shape)]
    if whole.name in checkpoint.tensors or module.is_transposed or not module.is_concatenated:
        values = checkpoint.read_float(whole.name, tuple(parameter.shape))
        return [(values.mT if module.is_transposed else values, shape)]
    shape = shape[0], shape[1] // len(_PARTS[name]), shape[2]
    return [(_read_part(checkpoint, path, aliases, shape), shape) for aliases in _PARTS[name]]


def _as_stored(values: Tensor) -> Tensor:
    return values


def load_experts(checkpoint: Checkpoint, path: str, module: Any) -> None:
    names = ("gate_up_proj" if module.has_gate else "up_proj", "down_proj")
    projections = {name: _read_projection(checkpoint, path, module, name) for name in names}
    dtype = module.down_proj.dtype
    if not any(isinstance(part, Encoded) for parts in projections.values() for part, _ in parts):
        for name, parts in projections.items():
            floats = [part for part, _ in parts if isinstance(part, Tensor)]
            values = (floats[0] if len(floats) == 1 else torch.cat(floats, 1)).to(dtype)
            setattr(module, name, nn.Parameter(values.mT if module.is_transposed else values))
        return

    if getattr(module, "has_post_expert_norm", False):
        problem = "belongs to experts with a norm of their own, which opmath does not read"
        raise checkpoint.tensors.error(checkpoint.locate(f"{path}.down_proj"), problem)
    for name, parts in projections.items():
        weights = nn.ModuleList()
        for part, shape in parts:
            # A quantizer leaves in floats a projection whose rows do not fill its blocks.
            if isinstance(part, Tensor):
                part = Encoded(functools.partial(_as_stored), {"values": part})
            weights.append(QuantizedWeight(part, shape, dtype))
        delattr(module, name)
        module.add_module(name, weights)
    module.__class__ = combine(QuantizedExperts, module.__class__)
