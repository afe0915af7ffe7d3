"""Convolution and its gradients."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from opmath._errors import StaticShapesNeededError
from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder
from opmath._ir.function import Shape, Value
from opmath._ir.sizes import is_dynamic
from opmath._ir.window import Window


def require_same_dynamic_dims(first: Shape, second: Shape) -> None:
    """The dialect infers a dynamic size from a dynamic one, whatever guards have found."""
    if [*map(is_dynamic, first)] != [*map(is_dynamic, second)]:
        raise StaticShapesNeededError(f"it has windows over {first} that give {second}")


def _get_window(x: Value, weight: Value, result: Shape, *lists: Sequence[int]) -> Window:
    if is_dynamic(x.shape[1], *weight.shape):
        raise StaticShapesNeededError("its channels or its taps are dynamic")
    require_same_dynamic_dims(x.shape, result)
    return Window.of(x.rank - 2, weight.shape[2:], *lists)


@converts("convolution")
def convolution(
    call: Call,
    x: Value,
    weight: Value,
    bias: Value | None,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    transposed: bool,
    output_padding: Sequence[int],
    groups: int,
) -> Value:
    window = _get_window(x, weight, call.shape, stride, padding, dilation)
    extra = [*output_padding] * (x.rank - 2 if len(output_padding) == 1 else 1)
    return call.b.add_op(
        "conv_transpose" if transposed else "convolution",
        [x, weight, bias or 0],
        call.shape,
        call.dtype,
        window=window,
        groups=groups,
        output_padding=extra if transposed else None,
    )


@converts("conv1d.default", "conv2d.default", "conv3d.default")
def exported_convolution(call: Call, x: Value, weight: Value, *arguments: Any) -> Any:
    """PyTorch's decomposition chooses a kernel by the sizes, which would fix dynamic ones."""
    bias, stride, padding, dilation, groups = arguments
    if x.rank != weight.rank:
        return NotImplemented
    return convolution(call, x, weight, bias, stride, padding, dilation, False, [0], groups)


def _find_overhangs(window: Window, image: Shape, counts: Shape) -> list[int]:
    """For each spatial dimension, how far the padded image extends past its last window."""
    return [
        size + 2 * window.padding[dim] - window.get_span(dim) - (count - 1) * window.stride[dim]
        for dim, (size, count) in enumerate(zip(image[2:], counts[2:], strict=True))
    ]


def _drop_spare_windows(
    b: Builder, window: Window, image: Value, counts: Shape
) -> tuple[Window, Value]:
    """An output padding of a stride or more makes room for more windows than `counts`."""
    overhangs = _find_overhangs(window, image.shape, counts)
    if all(n < stride for n, stride in zip(overhangs, window.stride, strict=True)):
        return window, image
    for dim, (padding, overhang) in enumerate(zip(window.padding, overhangs, strict=True)):
        image = b.pad(image, 2 + dim, padding, padding - overhang, 0)
    return replace(window, padding=[0] * len(overhangs)), image


@converts("convolution_backward")
def convolution_backward(
    call: Call,
    gradient: Value,
    x: Value,
    weight: Value,
    _: Sequence[int] | None,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    transposed: bool,
    __: Sequence[int],
    groups: int,
    ___: Sequence[bool],
) -> list[Value | None]:
    b = call.b
    window = _get_window(x, weight, gradient.shape, stride, padding, dilation)
    results: list[Value | None] = [None] * 3
    if 2 in call.used:
        wide = b.cast(gradient, torch.promote_types(gradient.dtype, torch.float32))
        sums = b.reduce("sum", wide, [0, *range(2, x.rank)])
        results[2] = b.cast(b.flatten(sums), gradient.dtype)
    # A transposed convolution is the adjoint of the one that takes its result to its input.
    image, windowed = (gradient, x) if transposed else (x, gradient)
    if transposed:
        window, image = _drop_spare_windows(b, window, image, windowed.shape)
    attributes = {"window": window, "groups": groups}
    if 0 in call.used and transposed:
        [results[0]] = b.add_op_like("convolution", [image, weight, 0], [x], **attributes)
    elif 0 in call.used:
        overhangs = _find_overhangs(window, x.shape, gradient.shape)
        [results[0]] = b.add_op_like(
            "conv_transpose", [gradient, weight, 0], [x], **attributes, output_padding=overhangs
        )
    if 1 in call.used:
        [results[1]] = b.add_op_like(
            "convolution_backward_weight", [windowed, image], [weight], **attributes
        )
    return results
