"""Linear layers with random codes, in the layouts that `opmath.from_pretrained` reads."""

import functools
from collections.abc import Callable

import gguf
import torch
from opmath._checkpoints import awq, bitsandbytes, compressed_tensors, gguf_blocks, gptq, mxfp4
from opmath._checkpoints.checkpoint import Encoded
from opmath._checkpoints.layers import QuantizedLinear, QuantizedWeight
from torch import Tensor, nn

_GROUP = 128


def _octets(*shape: int) -> Tensor:
    return torch.randint(256, shape, dtype=torch.uint8)


def _words(rows: int, columns: int) -> Tensor:
    return _octets(rows, 4 * columns).view(torch.int32)


def _scales(*shape: int) -> Tensor:
    return (torch.rand(shape) / 256).half()


def _gptq(outputs: int, inputs: int) -> Encoded:
    decode = functools.partial(
        gptq.decode, bits=4, inputs=inputs, group_size=_GROUP, zero_format="v2"
    )
    tensors = {
        "qweight": _words(inputs // 8, outputs),
        "qzeros": _words(inputs // _GROUP, outputs // 8),
        "scales": _scales(inputs // _GROUP, outputs),
        "g_idx": torch.randperm(inputs, dtype=torch.int32) // _GROUP,
    }
    return Encoded(decode, tensors)


def _awq(outputs: int, inputs: int) -> Encoded:
    tensors = {
        "qweight": _words(inputs, outputs // 8),
        "qzeros": _words(inputs // _GROUP, outputs // 8),
        "scales": _scales(inputs // _GROUP, outputs),
    }
    return Encoded(functools.partial(awq.decode, group_size=_GROUP), tensors)


def _nf4(outputs: int, inputs: int) -> Encoded:
    sizes = {"shape": (outputs, inputs), "block_size": 64, "nested_block_size": 0}
    count = outputs * inputs
    return Encoded(
        functools.partial(bitsandbytes.decode, **sizes, dtype=torch.bfloat16),  # type: ignore[arg-type]
        {"packed": _octets(count // 2), "absmax": _scales(count // 64).float()},
        {"quant_map": torch.linspace(-0.95, 0.95, 16).erfinv()},
    )


def _mxfp4(outputs: int, inputs: int) -> Encoded:
    grid = outputs, inputs // 32
    tensors = {"blocks": _octets(*grid, 16), "scales": _octets(*grid) % 3 + 118}
    return Encoded(functools.partial(mxfp4.decode), tensors)


def _nvfp4(outputs: int, inputs: int) -> Encoded:
    tensors = {
        "packed": _octets(outputs, inputs // 2),
        "scale": (1 + torch.rand(outputs, inputs // 16)).to(torch.float8_e4m3fn),
        "global_scale": torch.tensor([300.0]),
    }
    return Encoded(functools.partial(compressed_tensors.decode_nvfp4, block=(1, 16)), tensors)


def _gguf(block_type: str, halves: slice, outputs: int, inputs: int) -> Encoded:
    """`halves` are the bytes of a block that hold f16 numbers."""
    values, size = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[block_type]]
    blocks = _octets(outputs, inputs // values, size)
    numbers = blocks[..., halves].view(torch.float16)
    numbers.copy_(_scales(*numbers.shape) / 8)
    return Encoded(functools.partial(gguf_blocks.decode, block_type=block_type), {"blocks": blocks})


_HALVES = {
    **dict.fromkeys(("Q4_0", "IQ4_NL", "Q5_0", "Q8_0"), slice(2)),
    **dict.fromkeys(("Q4_1", "Q4_K", "Q5_1", "Q5_K"), slice(4)),
    "Q6_K": slice(208, 210),
    "Q3_K": slice(108, 110),
    "Q2_K": slice(80, 84),
}
LAYOUTS: dict[str, Callable[[int, int], Encoded]] = {
    "gptq": _gptq,
    "awq": _awq,
    "nf4": _nf4,
    "mxfp4": _mxfp4,
    "nvfp4": _nvfp4,
    **{name.lower(): functools.partial(_gguf, name, part) for name, part in _HALVES.items()},
}


def make_layer(layout: str, inputs: int, outputs: int) -> nn.Module:
    weight = QuantizedWeight(LAYOUTS[layout](outputs, inputs), (outputs, inputs), torch.bfloat16)
    return QuantizedLinear(weight, None)
