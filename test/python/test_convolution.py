import pytest
import torch
import torch.nn.functional as F
from support import Bound, assert_same_bits, bf16, compiled, f32, whole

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
