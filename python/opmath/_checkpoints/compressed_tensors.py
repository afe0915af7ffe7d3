"""compressed-tensors: packed integers, plain int8 and fp8, and NVFP4."""

import functools

import torch
from torch import Tensor

from opmath._checkpoints import codes, groups
from opmath._checkpoints.checkpoint import Encoded, Slot
from opmath._checkpoints.settings import Settings
from opmath._checkpoints.tensors import Tensors

_PLAIN = ("int-quantized", "float-quantized", "naive-quantized")
_FORMATS = ("pack-quantized", "nvfp4-pack-quantized", *_PLAIN)


def decode_plain(
    weight: Tensor,
    scale: Tensor,
    zero_point: Tensor | int | None = None,
    g_idx: Tensor | None = None,
    *,
    block: tuple[int, int],
) -> Tensor:
    if g_idx is None:
        return codes.dequantize(weight, scale, zero_point, block)
    return codes.dequantize_scattered(weight, scale, zero_point, g_idx, -1)


def decode_packed(
    packed: Tensor,
    scale: Tensor,
    zero_point: Tensor | None = None,
    g_idx: Tensor | None = None,
    *,
    bits: int,
    inputs: int,
    block: tuple[int, int],
) -> Tensor:
    # Packing adds the same bias to codes and to zero points, so that neither is negative.
    zero: Tensor | int = 1 << (bits - 1)
    if zero_point is not None and zero_point.dtype == torch.int32:
        zero = codes.unpack_words(zero_point, bits, scale.shape[-2], -2)
    elif zero_point is not None:
        zero = zero_point.int() + zero
    return decode_plain(
        codes.unpack_words(packed, bits, inputs, -1), scale, zero, g_idx, block=block
    )


def decode_nvfp4(
    packed: Tensor, scale: Tensor, global_scale: Tensor, *, block: tuple[int, int]
) -> Tensor:
    scale = scale.float() / global_scale[..., None]
    return codes.dequantize(codes.look_up_e2m1(packed), scale, None, block).bfloat16()


def _find_scheme(settings: Settings, slot: Slot) -> Settings | None:
    """A target that names the layer wins over a pattern, and a pattern over a layer's type."""
    section = settings.get_section("config_groups")
    schemes = [section.get_section(key) for key in section.values]
    targets = {str(target): scheme for scheme in schemes for target in scheme.get("targets", [])}
    if slot.layer in targets:
        return targets[slot.layer]
    for target, scheme in sorted(targets.items()):
        if target.startswith("re:") and scheme.matches("targets", target[3:], slot.layer):
            return scheme
    # Targets use the names that the model had in memory, which saving may have changed.
    return targets.get(slot.layer_type, schemes[0] if len(schemes) == 1 else None)


def _get_block(weights: Settings, outputs: int, inputs: int) -> tuple[int, int]:
    match weights.get_choice("strategy", ("tensor", "channel", "group", "tensor_group", "block")):
        case "tensor":
            return outputs, inputs
        case "channel":
            return 1, inputs
        case "block":
            rows, columns = weights.get_block("block_structure")
            return min(rows, outputs), min(columns, inputs)
    return 1, weights.get_group_size(inputs)


def _check_features(settings: Settings) -> None:
    if settings.get_section("transform_config").get("config_groups"):
        raise settings.error("transform_config", "rotates the weights, which opmath does not read")
    settings.get_section("sparsity_config").get_choice("format", ("dense",), "dense")


def read(tensors: Tensors, settings: Settings, slot: Slot) -> Encoded | None:
    _check_features(settings)
    name = slot.name
    has_codes = name in tensors and tensors.peek(name).itemsize == 1
    if not (has_codes or f"{name}_packed" in tensors or f"{name}_scale" in tensors):
        return None
    scheme = _find_scheme(settings, slot)
    if scheme is None:
        raise tensors.error(f"{name}_scale", "belongs to a layer that no config group targets")
    layout = (scheme if scheme.get("format") else settings).get_choice("format", _FORMATS)
    weights = scheme.get_section("weights")
    outputs, inputs = slot.shape
    block = _get_block(weights, outputs, inputs)
    grid = codes.ceil_div(outputs, block[0]), codes.ceil_div(inputs, block[1])

    if layout == "nvfp4-pack-quantized":
        if inputs % 2:
            raise tensors.error(f"{name}_packed", f"cannot hold {inputs} inputs in whole bytes")
        stored = {
            "packed": tensors.read(f"{name}_packed", (outputs, inputs // 2), (torch.uint8,)),
            "scale": tensors.read(f"{name}_scale", grid, (torch.float8_e4m3fn,)),
            "global_scale": tensors.read(f"{name}_global_scale", (1,), (torch.float32,)),
        }
        return Encoded(functools.partial(decode_nvfp4, block=block), stored)

    stored = {"scale": tensors.read(f"{name}_scale", grid, codes.FLOATS)}
    bits = weights.get_choice("num_bits", range(1, 9))
    if layout in _PLAIN:
        decoder = functools.partial(decode_plain, block=block)
        stored["weight"] = tensors.read(name, slot.shape, (torch.int8, *codes.FLOAT8S))
    else:
        weights.get_choice("type", ("int",), "int")
        decoder = functools.partial(decode_packed, bits=bits, inputs=inputs, block=block)
        words = outputs, codes.count_words(inputs, bits)
        stored["packed"] = tensors.read(f"{name}_packed", words, (torch.int32,))
        shape = tensors.read(f"{name}_shape", (2,)).tolist()
        if shape != list(slot.shape):
            problem = f"holds {shape}, but the config implies {list(slot.shape)}"
            raise tensors.error(f"{name}_shape", problem)

    by_row = block[0] == 1
    zero_point = f"{name}_zero_point"
    if not weights.get("symmetric", True):
        if layout in _PLAIN or tensors.peek(zero_point).dtype != torch.int32:
            stored["zero_point"] = tensors.read(zero_point, grid, (torch.int8, *codes.FLOAT8S))
        else:
            words = codes.count_words(grid[0], bits), grid[1]
            stored["zero_point"], by_row = tensors.read(zero_point, words), False
    elif zero_point in tensors and tensors.read(zero_point).float().any():
        raise tensors.error(zero_point, "is not zero, but the config says symmetric")

    if block[0] == 1 and (weights.get("actorder") in ("group", True) or f"{name}_g_idx" in tensors):
        stored |= groups.read_scattered(tensors, f"{name}_g_idx", inputs, block[1])
    defaults = {"g_idx": groups.in_order(inputs, block[1])}
    return Encoded(decoder, stored, defaults=defaults, by_row=by_row and "g_idx" not in stored)
