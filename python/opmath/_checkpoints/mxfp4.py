"""MXFP4, as gpt-oss stores its experts: 32 four-bit floats share a power of two."""

import functools

import torch
from torch import Tensor

from opmath._checkpoints import codes
from opmath._checkpoints.checkpoint import Encoded, Slot
from opmath._checkpoints.settings import Settings
from opmath._checkpoints.tensors import Tensors


def decode(blocks: Tensor, scales: Tensor) -> Tensor:
    scales = scales.view(torch.float8_e8m0fnu).float()
    return (codes.look_up_e2m1(blocks) * scales[..., None]).flatten(-2)


def read(tensors: Tensors, settings: Settings, slot: Slot) -> Encoded | None:
    blocks, scales = f"{slot.name}_blocks", f"{slot.name}_scales"
    if blocks not in tensors and scales not in tensors:
        return None
    *rows, inputs = slot.shape
    if inputs % 32:
        raise tensors.error(blocks, f"cannot hold {inputs} inputs in blocks of 32")
    stored = {
        "blocks": tensors.read(blocks, (*rows, inputs // 32, 16), (torch.uint8,)),
        "scales": tensors.read(scales, (*rows, inputs // 32), (torch.uint8,)),
    }
    return Encoded(functools.partial(decode), stored, by_row=True)
