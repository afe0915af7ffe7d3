"""GPTQ: codes stream along the inputs and zero points along the outputs, in int32 words."""

import functools

import torch
from torch import Tensor

from opmath._checkpoints import codes, groups
from opmath._checkpoints.checkpoint import Encoded, Slot
from opmath._checkpoints.settings import Settings
from opmath._checkpoints.tensors import Tensors


def _unpack_zeros(qzeros: Tensor, bits: int, outputs: int, zero_format: str) -> Tensor:
    """Version 1 stores a zero point less one, and its writers differ on what becomes of 0."""
    mask = (1 << bits) - 1
    if zero_format == "v1_gptqmodel" and 32 % bits == 0:
        # GPTQModel subtracts from the whole word, so a 0 borrows from its neighbour.
        return codes.unpack_words(qzeros + 0xFFFFFFFF // mask, bits, outputs, -1)
    zeros = codes.unpack_words(qzeros, bits, outputs, -1)
    if zero_format == "v2":
        return zeros
    return zeros + 1 if zero_format == "v1" else (zeros + 1) & mask


def decode(
    qweight: Tensor,
    qzeros: Tensor,
    scales: Tensor,
    g_idx: Tensor | None = None,
    *,
    bits: int,
    inputs: int,
    group_size: int,
    zero_format: str,
) -> Tensor:
    weight = codes.unpack_words(qweight, bits, inputs, -2)
    zeros = _unpack_zeros(qzeros, bits, scales.shape[-1], zero_format)
    if g_idx is None:
        return codes.dequantize(weight, scales, zeros, (group_size, 1)).mT
    return codes.dequantize_scattered(weight, scales, zeros, g_idx, -2).mT


def _apply_overrides(settings: Settings, layer: str) -> Settings:
    """`dynamic` gives other bits or groups to the layers that match a pattern."""
    overrides = settings.get_section("dynamic")
    for key in overrides.values:
        if not key.startswith("-:") and settings.matches("dynamic", key.removeprefix("+:"), layer):
            return Settings(settings.path, settings.values | overrides.get_section(key).values)
    return settings


def _get_zero_format(settings: Settings) -> str:
    settings.get_choice("is_marlin_format", (False,), False)
    key = "checkpoint_format" if settings.get("checkpoint_format") else "format"
    if settings.get_choice(key, ("gptq", "gptq_v2"), "gptq") == "gptq_v2":
        return "v2"
    writer = str(settings.get_section("meta").get("quantizer"))
    return "v1_gptqmodel" if "gptqmodel" in writer else "v1"


def read(tensors: Tensors, settings: Settings, slot: Slot) -> Encoded | None:
    layer = slot.layer
    if not any(f"{layer}.{part}" in tensors for part in ("qweight", "qzeros", "scales")):
        return None
    outputs, inputs = slot.shape
    settings = _apply_overrides(settings, layer)
    bits, group_size = settings.get_choice("bits", (2, 3, 4, 8)), settings.get_group_size(inputs)
    zero_format = _get_zero_format(settings)

    count, words = codes.ceil_div(inputs, group_size), (torch.int32,)
    stored = {
        "qweight": tensors.read(
            f"{layer}.qweight", (codes.count_words(inputs, bits), outputs), words
        ),
        "qzeros": tensors.read(f"{layer}.qzeros", (count, codes.count_words(outputs, bits)), words),
        "scales": tensors.read(f"{layer}.scales", (count, outputs), codes.FLOATS),
    }
    scattered = settings.get("desc_act") and not settings.get("static_groups") and count > 1
    if scattered or f"{layer}.g_idx" in tensors:
        stored |= groups.read_scattered(tensors, f"{layer}.g_idx", inputs, group_size)
    return Encoded(
        functools.partial(
            decode, bits=bits, inputs=inputs, group_size=group_size, zero_format=zero_format
        ),
        stored,
        defaults={"g_idx": groups.in_order(inputs, group_size)},
    )
