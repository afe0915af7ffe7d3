"""`g_idx`, which says to which group each of a weight's inputs belongs."""

import torch
from torch import Tensor

from opmath._checkpoints.codes import ceil_div
from opmath._checkpoints.tensors import Tensors


def in_order(inputs: int, group_size: int) -> Tensor:
    return torch.arange(inputs, dtype=torch.int32) // group_size


def read_scattered(tensors: Tensors, name: str, inputs: int, group_size: int) -> dict[str, Tensor]:
    """`{"g_idx": ...}`, or nothing where the groups are in order and so need no gather."""
    g_idx = tensors.read(name, (inputs,), (torch.int32, torch.int64))
    count = ceil_div(inputs, group_size)
    outside = (g_idx < 0) | (g_idx >= count)
    if outside.any():
        at = int(outside.nonzero()[0])
        raise tensors.error(name, f"holds {int(g_idx[at])} at {at}, but there are {count} groups")
    g_idx = g_idx.int()
    return {} if torch.equal(g_idx, in_order(inputs, group_size)) else {"g_idx": g_idx}
