"""Linear layers with random codes, whose sums are exact in any order."""

import torch
import torch.nn.functional as F
from support import f16, f32, whole
from torch import nn


def powers(*shape, dtype=f32):
    return (2.0 ** torch.randint(-2, 1, shape)).to(dtype)


def octets(*shape):
    return torch.randint(256, shape, dtype=torch.uint8)


def join_planes(planes):
    """Codes whose every bit lies in a plane of its own, which no published format resembles."""
    bits = (planes[..., None] >> torch.arange(8, dtype=torch.uint8) & 1).flatten(2)
    codes = bits[0]
    for place in range(1, len(planes)):
        codes = codes | bits[place] << place
    return codes


def spread(parameter, size):
    return parameter.repeat_interleave(size // parameter.shape[1], 1)


class Quantized(nn.Module):
    """A Linear with random codes of `bits` bits, and the parameters that `parts` names."""

    def __init__(self, bits, *parts, group=32, inputs=256, outputs=128):
        super().__init__()
        self.bits, self.parts, grid = bits, parts, (outputs, inputs // group)
        self.planes = nn.Buffer(octets(bits, outputs, inputs // 8))
        self.table = nn.Buffer(whole(2**bits))
        self.scale = nn.Buffer(powers(*grid, dtype=f16))
        self.small = nn.Buffer(2 ** torch.randint(2, grid, dtype=torch.uint8))
        self.outer = nn.Buffer(powers(outputs, 1, dtype=f16))
        self.zero = nn.Buffer(torch.randint(min(2**bits, 128), grid, dtype=torch.int8))
        self.offset = nn.Buffer(whole(*grid, dtype=f16, bound=3))
        self.groups = nn.Buffer(torch.randperm(inputs) // group)

    def forward(self, x):
        def expand(parameter):
            if "groups" in self.parts:
                return parameter.float()[:, self.groups]
            return spread(parameter.float(), x.shape[-1])

        codes = join_planes(self.planes)
        w = self.table[codes.long()] if "table" in self.parts else codes.float()
        if "centred" in self.parts:
            w = w - 2 ** (self.bits - 1)
        if "zero" in self.parts:
            w = w - expand(self.zero)
        if "scale" in self.parts:
            w = w * expand(self.scale)
        if "two scales" in self.parts:
            w = w * expand(self.small * self.outer.float())
        if "offset" in self.parts:
            w = w + expand(self.offset)
        return F.linear(x, w.to(x.dtype))


class Each(nn.Module):
    """Several products in one program, since each program costs a run of the compiler."""

    def __init__(self, *layers):
        super().__init__()
        self.layers = nn.ModuleList(layers)

    def forward(self, *inputs):
        return [layer(x) for layer in self.layers for x in inputs]
