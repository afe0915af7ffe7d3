"""Ops that stand in a traced graph for a layer, and for a tensor of the key-value cache."""

from typing import cast

import torch
from torch import Tensor, fx

_library = torch.library.Library("opmath", "FRAGMENT")
_library.define("call_layer(int call, Tensor[] inputs, Tensor[] like) -> Tensor[]")
_library.define("read_state(Tensor like, int state, int capacity) -> Tensor")
call_layer, read_state = torch.ops.opmath.call_layer.default, torch.ops.opmath.read_state.default


def _call_layer(call: int, inputs: list[Tensor], like: list[Tensor]) -> list[Tensor]:
    return [x.new_empty(x.shape) for x in like]


def _read_state(like: Tensor, state: int, capacity: int) -> Tensor:
    batch, heads, _, size = like.shape
    return like.new_empty(batch, heads, capacity, size)


torch.library.register_fake(call_layer, _call_layer, lib=_library)
torch.library.register_fake(read_state, _read_state, lib=_library)


def reads_only_type(user: fx.Node, operand: fx.Node) -> bool:
    if user.target is call_layer:
        return operand not in cast(list[fx.Node], user.args[1])
    return user.target is read_state
