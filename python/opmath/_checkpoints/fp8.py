"""Fine-grained fp8: a scale for each block of the weight, or one for all of it."""

import functools

import torch
from torch import Tensor

from opmath._checkpoints import codes
from opmath._checkpoints.checkpoint import Encoded, Slot
from opmath._checkpoints.settings import Settings
from opmath._checkpoints.tensors import Tensors


def decode(weight: Tensor, scale: Tensor, *, block: tuple[int, int]) -> Tensor:
    if scale.dtype == torch.uint8:
        scale = scale.view(torch.float8_e8m0fnu)
    return codes.dequantize(weight, scale.float(), None, block)


def read(tensors: Tensors, settings: Settings, slot: Slot) -> Encoded | None:
    if slot.name not in tensors or tensors.peek(slot.name).dtype in codes.FLOATS:
        return None
    outputs, inputs = block = slot.shape
    if settings.get("weight_block_size") is not None:
        block = settings.get_block("weight_block_size")
    block = min(block[0], outputs), min(block[1], inputs)
    grid = codes.ceil_div(outputs, block[0]), codes.ceil_div(inputs, block[1])

    # Despite its usual name, the scale multiplies.
    name = f"{slot.name}_scale" if f"{slot.name}_scale" in tensors else f"{slot.name}_scale_inv"
    scale = tensors.read(name, grid, (*codes.FLOATS, torch.float8_e8m0fnu, torch.uint8))
    stored = {
        "weight": tensors.read(slot.name, slot.shape, codes.FLOAT8S),
        # PyTorch can index bytes on every device, which picking experts needs.
        "scale": scale.view(torch.uint8) if scale.itemsize == 1 else scale,
    }
    return Encoded(functools.partial(decode, block=block), stored)
