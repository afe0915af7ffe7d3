"""AWQ's `gemm` layout: each int32 word holds four-bit codes for eight outputs."""

import functools

import torch
from torch import Tensor

from opmath._checkpoints import codes
from opmath._checkpoints.checkpoint import Encoded, Slot
from opmath._checkpoints.settings import Settings
from opmath._checkpoints.tensors import Tensors


def _unpack(words: Tensor) -> Tensor:
    # A word's low half has the even outputs, and its high half the odd ones.
    shifts = torch.tensor([0, 16, 4, 20, 8, 24, 12, 28], dtype=torch.int32, device=words.device)
    return ((words[..., None] >> shifts) & 15).flatten(-2)


def decode(qweight: Tensor, qzeros: Tensor, scales: Tensor, *, group_size: int) -> Tensor:
    return codes.dequantize(_unpack(qweight), scales, _unpack(qzeros), (group_size, 1)).mT


def read(tensors: Tensors, settings: Settings, slot: Slot) -> Encoded | None:
    layer = slot.layer
    if not any(f"{layer}.{part}" in tensors for part in ("qweight", "qzeros", "scales")):
        return None
    settings.get_choice("bits", (4,), 4)
    settings.get_choice("zero_point", (True,), True)
    settings.get_choice("version" if settings.get("version") else "format", ("gemm",), "gemm")
    outputs, inputs = slot.shape
    if outputs % 8:
        raise tensors.error(f"{layer}.qweight", f"cannot hold {outputs} outputs in whole words")
    group_size = settings.get_group_size(inputs)
    count, words = codes.ceil_div(inputs, group_size), (torch.int32,)
    stored = {
        "qweight": tensors.read(f"{layer}.qweight", (inputs, outputs // 8), words),
        "qzeros": tensors.read(f"{layer}.qzeros", (count, outputs // 8), words),
        "scales": tensors.read(f"{layer}.scales", (count, outputs), codes.FLOATS),
    }
    return Encoded(functools.partial(decode, group_size=group_size), stored)
