import re

import opmath
import pytest
import torch
import torch.nn.functional as F
from support import Bound, assert_same_bits, bf16, compiled, f32, swept, whole, with_gradients
from torch import nn

# The op, the shapes of its input and its weight, and its options.
CASES = [
    (F.conv1d, (2, 5, 17), (7, 5, 3), {"stride": 2, "padding": 1}),
    (F.conv2d, (1, 3, 15, 16), (8, 3, 7, 7), {"stride": 2, "padding": 3}),
    (F.conv2d, (2, 16, 6, 5), (24, 16, 1, 1), {}),
    (F.conv2d, (1, 8, 2, 2), (70, 8, 3, 3), {"padding": 1}),
    (F.conv2d, (1, 3, 16, 16), (20, 3, 4, 4), {"stride": 4}),
    (F.conv2d, (2, 8, 9, 9), (12, 4, 3, 2), {"groups": 2, "dilation": (2, 3), "padding": (0, 4)}),
    (F.conv2d, (2, 20, 7, 7), (40, 1, 3, 3), {"groups": 20, "padding": "same"}),
    (F.conv3d, (1, 4, 5, 6, 7), (6, 4, 2, 3, 2), {"stride": (1, 2, 3)}),
    (F.conv_transpose1d, (2, 6, 5), (6, 3, 4), {"stride": 3, "padding": 2, "output_padding": 1}),
    (F.conv_transpose2d, (1, 4, 5, 5), (4, 2, 3, 3), {"stride": 2, "groups": 2, "dilation": 2}),
    (F.conv2d, (1, 64, 7, 6), (20, 64, 3, 3), {"stride": (2, 1), "padding": 1}),
    (F.conv2d, (1, 37, 5, 5), (9, 37, 3, 3), {"padding": 4}),
    (F.conv2d, (2, 16, 7, 7), (8, 16, 1, 1), {"stride": 2}),
    (F.conv_transpose1d, (2, 3, 5), (3, 2, 2), {"groups": 3, "dilation": 3, "output_padding": 2}),
]


@pytest.mark.parametrize(("op", "shape", "weight", "options"), CASES)
@pytest.mark.parametrize(("stored", "dtype"), [(f32, f32), (torch.int8, bf16)])
def test_convolutions(op, shape, weight, options, stored, dtype):
    def program(w, scale, bias, x):
        return op(x, w.to(dtype) * scale, bias, **options) + 0

    outputs = op(torch.zeros(shape), torch.zeros(weight), **options).shape[1]
    scale = 2.0 ** whole(weight[0], *[1] * (len(weight) - 1), bound=1, dtype=dtype)
    model = Bound(program, whole(*weight, dtype=stored), scale, whole(outputs, dtype=dtype))
    x = whole(*shape, dtype=dtype)
    with torch.no_grad():
        got = compiled(model, freeze=stored != f32)(x)
    # Without bf16 instructions, eager's transposed convolution rounds its partial sums.
    w, scale, bias = (tensor.float() for tensor in model.weights)
    assert_same_bits(got, (op(x.float(), w * scale, bias, **options) + 0).to(dtype))


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_transposed_weight_meets_no_invented_zeros(dynamic):
    x, weight = torch.rand(2, 2, 5) + 1, torch.ones(2, 3, 3)
    weight[0, 0, 0] = torch.inf
    transposed = torch.nn.functional.conv_transpose1d
    got = compiled(lambda x, w: transposed(x, w, stride=2), dynamic)(x, weight)
    # In f32 eager may take a kernel that pads the input.
    torch.testing.assert_close(got, transposed(x.double(), weight.double(), stride=2).float())


def check_gradients(case, dynamic=False):
    op, shape, weight, options = CASES[case]
    outputs = op(torch.zeros(shape), torch.zeros(weight), **options).shape[1]
    inputs = whole(*shape), nn.Parameter(whole(*weight)), whole(outputs)

    def program(x, w, bias):
        return op(x, w, bias, **options)

    got = with_gradients(compiled(program, dynamic))(*inputs)
    want = with_gradients(program)(*(x.double() for x in inputs))
    torch.testing.assert_close(got, [x.float() for x in want], rtol=0, atol=0)


@pytest.mark.parametrize("case", [0, 5, 6, 9, 13, *swept(1, 2, 3, 4, 7, 8, 10, 11, 12)])
def test_gradients(case):
    check_gradients(case)


@pytest.mark.parametrize("case", [1, 5, 6, 10, *swept(0, 7, 9, 11, 13)])
def test_on_a_gpu(case, gpu):
    check_gradients(case)


def test_one_program_serves_every_image_size():
    layers = nn.Conv2d(3, 8, 3, 2, 1), nn.MaxPool2d(3, 2, 1), nn.Conv2d(8, 8, 3, 1, 1, groups=8)
    model = nn.Sequential(*layers, nn.ConvTranspose2d(8, 2, 3, 2)).requires_grad_(False)
    for weight in model.parameters():
        weight.copy_(whole(*weight.shape, bound=2))
    run = compiled(model, dynamic=True)
    run(whole(2, 3, 21, 18))
    with torch.compiler.set_stance("fail_on_recompile"):
        for x in whole(2, 3, 21, 18), whole(5, 3, 16, 31):
            assert_same_bits(run(x), model(x))


@pytest.mark.parametrize("channels", [5, 64])
def test_quantized_activations_are_padded_with_their_zero_point(channels):
    def program(w, codes):
        return F.conv2d((codes.float() - 77) * 0.5, w.float() * 0.25, padding=1) + 0

    model = Bound(program, whole(24, channels, 3, 3, dtype=torch.int8))
    codes = torch.randint(256, (2, channels, 6, 7), dtype=torch.uint8)
    with torch.no_grad():
        assert_same_bits(compiled(model, freeze=True)(codes), model(codes))


def test_a_residual_block_is_one_kernel_for_each_convolution():
    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            layers = [
                (nn.Conv2d(16, 16, size, padding="same", groups=groups), nn.BatchNorm2d(16))
                for size, groups in [(3, 1), (3, 16), (1, 1)]
            ]
            self.layers = nn.ModuleList(nn.Sequential(*layer) for layer in layers)

        def forward(self, x):
            first = self.layers[0](x).relu()
            return (self.layers[2](F.relu6(self.layers[1](first))) + first).relu()

    model = Block().eval().to(memory_format=torch.channels_last)
    x = torch.randn(2, 16, 9, 9).to(memory_format=torch.channels_last)
    with torch.no_grad():
        torch.testing.assert_close(compiled(model, freeze=True)(x), model(x))
        report = opmath.explain(model, x, freeze=True)
    kernels = re.findall(r": (\w+) .*-> f32\[(.*)\]", report.partition("Kernels of prepare")[0])
    assert kernels == [
        ("convolution", "162, 16"),
        ("pointwise", "3, 3, 16"),  # The depthwise weight, with its channels last.
        ("pointwise", "2, 9, 9, 16"),
        ("matmul", "162, 16"),
    ]
