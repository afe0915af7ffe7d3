"""Asks the installed PyTorch what it does, where its releases or processors differ."""

import functools
import itertools

import torch

from opmath._torch.fx_tracing import outside_tracing


@functools.cache
def narrows_float64_directly() -> bool:
    """PyTorch 2.14 rounds to f32 first, and 2.16 does not."""
    with outside_tracing():
        past_tie = torch.tensor(1 + 2**-11 + 2**-40, dtype=torch.float64, device="cpu")
        return bool(past_tie.half() > 1)


@functools.cache
def saturates_to_e4m3() -> bool:
    """PyTorch 2.11 gives NaN for a number that is too large, and 2.14 gives the largest e4m3."""
    with outside_tracing():
        large = torch.tensor(1000, dtype=torch.float32, device="cpu")
        return not bool(large.to(torch.float8_e4m3fn).float().isnan())


@functools.cache
def widens_linspace() -> bool:
    """PyTorch 2.14 rounds each step of a 16-bit `linspace`, and 2.16 computes it in f32."""
    with outside_tracing():
        return bool(torch.linspace(0, 499, 500, dtype=torch.bfloat16, device="cpu")[63] != 63)


@functools.cache
def ignores_loose_clamp_bounds() -> bool:
    """PyTorch 2.14 wraps or refuses a bound outside an integer's range, and 2.16 ignores it."""
    with outside_tracing():
        return bool(torch.zeros(2, dtype=torch.uint8, device="cpu").clamp_min(-1)[0] == 0)


@functools.cache
def rounds_subnormals_to_nearest_e8m0() -> bool:
    """PyTorch 2.14 rounds all numbers above the least e8m0 up, and 2.16 only from the tie on."""
    with outside_tracing():
        below_tie = torch.tensor(0x500000, dtype=torch.int32, device="cpu").view(torch.float32)
        return bool(below_tie.to(torch.float8_e8m0fnu).view(torch.uint8) == 0)


@functools.cache
def find_int4_cpu_layout() -> tuple[int, bool] | None:
    """How `_convert_weight_to_int4pack_for_cpu` packs, which depends on the instruction set.

    Returns the rows in a block, and whether the two that share a byte are half a block apart.
    """
    rows, columns = 128, 32
    with outside_tracing():
        random = torch.Generator().manual_seed(0)
        codes = torch.randint(
            16, (rows, columns), generator=random, dtype=torch.int32, device="cpu"
        )
        packed = torch.ops.aten._convert_weight_to_int4pack_for_cpu(codes, 1).flatten()
        for height, by_halves in itertools.product((16, 32, 64, 128), (True, False)):
            blocks = codes.view(-1, height, columns).mT
            low, high = blocks.chunk(2, -1) if by_halves else (blocks[..., ::2], blocks[..., 1::2])
            if torch.equal(packed, (low | high << 4).flatten().byte()):
                return height, by_halves
    return None
