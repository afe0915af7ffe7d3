"""bitsandbytes' NF4 and FP4: a table of 16 values, and blocks that run over the flat weight."""

import functools
import json

import torch
from torch import Tensor

from opmath._checkpoints import codes
from opmath._checkpoints.checkpoint import Encoded, Slot
from opmath._checkpoints.settings import Settings
from opmath._checkpoints.tensors import Tensors


def decode(
    packed: Tensor,
    absmax: Tensor,
    quant_map: Tensor,
    nested_absmax: Tensor | None = None,
    nested_offset: Tensor | None = None,
    nested_quant_map: Tensor | None = None,
    *,
    shape: tuple[int, ...],
    block_size: int,
    nested_block_size: int,
    dtype: torch.dtype,
) -> Tensor:
    if nested_absmax is not None and nested_offset is not None and nested_quant_map is not None:
        levels = nested_quant_map[absmax.int()].unsqueeze(-2)
        absmax = codes.dequantize(levels, nested_absmax.unsqueeze(-2), None, (1, nested_block_size))
        absmax = absmax.squeeze(-2) + nested_offset

    indices = torch.stack([packed >> 4, packed & 15], -1).flatten(-2)[..., : shape[0] * shape[1]]
    # Where no block crosses the end of a row, show the compiler that the groups lie along rows.
    rows = shape[0] if shape[1] % block_size == 0 else 1
    levels = quant_map[indices.unflatten(-1, (rows, -1)).int()]
    weight = codes.dequantize(levels, absmax.unflatten(-1, (rows, -1)), None, (1, block_size))
    return weight.reshape(*packed.shape[:-1], *shape).to(dtype)


def _read_state(tensors: Tensors, name: str, slot: Slot) -> dict[str, int | float | str]:
    """The JSON that a tensor of bytes holds."""
    text = tensors.read(name, dtypes=(torch.uint8,)).numpy().tobytes()
    try:
        stored = json.loads(text)
        shape = tuple(stored["shape"])
        state = {"blocksize": int(stored["blocksize"]), "dtype": stored["dtype"]}
        if "nested_blocksize" in stored:
            state["nested_blocksize"] = int(stored["nested_blocksize"])
            state["nested_offset"] = float(stored["nested_offset"])
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        raise tensors.error(name, f"is not a quantization state ({error!r})") from None
    if shape != slot.shape:
        raise tensors.shape_error(slot.name, shape, slot.shape)
    if min(state["blocksize"], state.get("nested_blocksize", 1)) < 1:
        raise tensors.error(name, "gives a block size that is not positive")
    if state["dtype"] not in ("float16", "bfloat16", "float32"):
        raise tensors.error(name, f"gives the unknown type {state['dtype']!r}")
    return state


def read(tensors: Tensors, settings: Settings, slot: Slot) -> Encoded | None:
    settings.get_choice("load_in_8bit", (False,), False)
    name = slot.name
    states = [f"{name}.quant_state.bitsandbytes__{kind}" for kind in ("nf4", "fp4")]
    found = [state for state in states if state in tensors]
    if not found and f"{name}.absmax" not in tensors:
        return None
    expected = states[settings.get("bnb_4bit_quant_type") == "fp4"]
    state = _read_state(tensors, found[0] if found else expected, slot)

    size, f32 = slot.shape[0] * slot.shape[1], (torch.float32,)
    # For sharded training, the bytes may be stored under a wider type.
    packed = tensors.read(name).reshape(-1).view(torch.uint8)
    if len(packed) != codes.ceil_div(size, 2):
        raise tensors.error(name, f"has {len(packed)} bytes, but the config implies {size} codes")
    block_size, nested_size = int(state["blocksize"]), int(state.get("nested_blocksize", 0))
    blocks = codes.ceil_div(size, block_size)
    stored = {
        "packed": packed,
        "absmax": tensors.read(f"{name}.absmax", (blocks,), (torch.uint8,) if nested_size else f32),
    }
    tables = {"quant_map": tensors.read(f"{name}.quant_map", (16,), f32)}
    if nested_size:
        outer = (codes.ceil_div(blocks, nested_size),)
        stored["nested_absmax"] = tensors.read(f"{name}.nested_absmax", outer, f32)
        stored["nested_offset"] = torch.tensor([state["nested_offset"]], dtype=torch.float32)
        tables["nested_quant_map"] = tensors.read(f"{name}.nested_quant_map", (256,), f32)
    decoder = functools.partial(
        decode,
        shape=slot.shape,
        block_size=block_size,
        nested_block_size=min(nested_size, blocks),
        dtype=getattr(torch, str(state["dtype"])),
    )
    return Encoded(decoder, stored, tables)
