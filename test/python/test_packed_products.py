"""PyTorch's own products of narrow operands."""

import opmath
import pytest
import torch
import torch.nn.functional as F
from opmath._run import executable
from support import (
    Bound,
    assert_as_accurate,
    assert_exact,
    assert_same_bits,
    bf16,
    compiled,
    e4m3,
    f16,
    f32,
    skip_on_old_torch,
    whole,
)
from torch._higher_order_ops.out_dtype import out_dtype
from torch._subclasses.fake_tensor import FakeTensorMode

aten, i8, i32 = torch.ops.aten, torch.int8, torch.int32
WHOLE, BY_ROW = F.ScalingType.TensorWise, F.ScalingType.RowWise


def powers(*shape, dtype=f32):
    return (2.0 ** torch.randint(-6, -3, shape)).to(dtype)


def make_int4(rows, dtype=f32, columns=128, group=32):
    codes = torch.randint(16, (rows, columns), dtype=i32)
    shape = columns // group, rows
    return codes, torch.stack([powers(*shape), whole(*shape) / 32], -1).to(dtype)


def decode_int4(codes, pairs):
    scale, offset = pairs.double().permute(2, 1, 0)[..., None]
    return ((codes.view(*scale.shape[:2], -1) - 8) * scale + offset).flatten(1)


def int4_linear(packed, pairs, x):
    return torch._weight_int4pack_mm_for_cpu(x, packed, 32, pairs)


@pytest.mark.parametrize(("dtype", "freeze"), [(f32, False), (bf16, True)])
@torch.no_grad()
def test_int8(dtype, freeze):
    codes, scale = whole(70, 128, dtype=i8, bound=127), torch.rand(70).to(dtype)
    model = Bound(lambda q, s, x: torch._weight_int8pack_mm(x, q, s), codes, scale)
    x = torch.randn(3, 128).to(dtype)
    exact = x.double() @ codes.double().T * scale
    assert_as_accurate(compiled(model, freeze=freeze)(x), model(x), exact)


# 176 rows are whole blocks and a rest, which may be packed in another way.
@pytest.mark.parametrize(
    ("rows", "dtype", "freeze"), [(16, f32, False), (64, f16, False), (176, bf16, True)]
)
def test_int4_for_the_cpu(rows, dtype, freeze):
    codes, pairs = make_int4(rows, dtype)
    model = Bound(int4_linear, aten._convert_weight_to_int4pack_for_cpu(codes, 1), pairs)
    assert_exact(model, whole(3, 128, dtype=dtype), freeze=freeze)


@torch.no_grad()
def test_int4_keeps_its_rows_dynamic(compilations):
    codes, pairs = make_int4(32)
    model = Bound(int4_linear, aten._convert_weight_to_int4pack_for_cpu(codes, 1), pairs)
    run = compiled(model, dynamic=True)
    for x in (whole(3, 128), whole(7, 128)):
        assert_same_bits(run(x), model(x))
    assert len(compilations) == 1
    with pytest.raises(RuntimeError, match="256 columns does not fit a weight with 128"):
        run(whole(3, 256))


def pack_for_mma(codes, words):
    """Each thread's words, from the layout of the B operand of `mma.m16n8k16` in the PTX manual."""
    rows, columns = codes.shape
    tile, outer, thread, word = torch.meshgrid(
        *map(torch.arange, (rows // 8, columns // (32 * words), 32, words)), indexing="ij"
    )
    row, first = 8 * tile + thread // 4, 32 * (outer * words + word) + 2 * (thread % 4)
    return sum(codes[row, first + k] << 4 * i for i, k in enumerate((0, 8, 16, 24, 1, 9, 17, 25)))


@pytest.mark.parametrize("words", [1, 4])
def test_int4_for_the_gpu(words):
    """Eager has no CPU kernel for it. So it is traced for a GPU, and the module runs on the CPU."""
    codes, pairs = make_int4(24, bf16, columns=256, group=64)
    inputs = whole(3, 256, dtype=bf16), pack_for_mma(codes, words), pairs

    def function(x, packed, pairs):
        return torch._weight_int4pack_mm(x, packed, 64, pairs)

    with FakeTensorMode():
        fakes = [torch.empty(x.shape, dtype=x.dtype, device="cuda") for x in inputs]
    run = executable.build(opmath.to_mlir(function, *fakes), (), torch.device("cpu"))
    (got,) = run((), [((3, 24), (24, 1), bf16)], *inputs)
    assert_same_bits(got, (inputs[0].double() @ decode_int4(codes, pairs).T).to(bf16))


@pytest.mark.parametrize(
    ("columns", "group", "pairs", "message"),
    [
        (128, 16, torch.ones(8, 16, 2), "group size must be one of"),
        (64, 32, torch.ones(4, 16, 2), "64 columns does not fit a weight with 128"),
        (128, 32, torch.ones(16, 4, 2), r"must be \[4, 16, 2\], not \[16, 4, 2\]"),
        (128, 32, torch.ones(4, 16, 2, dtype=bf16), "scales must be torch.float32"),
    ],
)
def test_bad_int4_arguments(columns, group, pairs, message):
    run = compiled(lambda x, w, s: torch._weight_int4pack_mm_for_cpu(x, w, group, s))
    with pytest.raises(RuntimeError, match=message):
        run(torch.ones(2, columns), torch.zeros(16, 64, dtype=torch.uint8), pairs)


def test_scaled_mm():
    skip_on_old_torch("Dynamo cannot trace F.scaled_mm")

    def function(w, scale, bias, x, x_scale):
        return (
            F.scaled_mm(x, w.T, x_scale[0], WHOLE, scale[0, 0], WHOLE, output_dtype=f32),
            F.scaled_mm(x, w.T, x_scale, BY_ROW, scale, BY_ROW, bias=bias),
        )

    model = Bound(function, whole(48, 64, dtype=e4m3), powers(1, 48), whole(48, dtype=bf16))
    assert_exact(model, whole(16, 64, dtype=e4m3), powers(16, 1))


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (WHOLE, r"TensorWise scales of \[16, 1\] do not fit a matrix of \[16, 128\]"),
        (F.ScalingType.BlockWise1x128, "does not support aten._scaled_mm_v2.*scales for blocks"),
    ],
)
def test_scales_that_scaled_mm_refuses(recipe, message):
    skip_on_old_torch("Dynamo cannot trace F.scaled_mm")
    run = compiled(lambda x, s: F.scaled_mm(x, x.T, s, recipe, s.T, recipe))
    with pytest.raises(RuntimeError, match=message):
        run(whole(16, 128, dtype=e4m3), powers(16, 1))


def test_out_dtype():
    def function(w, x, half):
        return (
            out_dtype(aten.mm.default, i32, x, w.T),
            out_dtype(aten.linear.default, i32, x, w, None),
            out_dtype(aten.mul.Scalar, i32, x, 0.7),
            out_dtype(aten.mm.default, f32, half, half.T),
        )

    model = Bound(function, whole(40, 96, dtype=i8, bound=127))
    inputs = whole(5, 96, dtype=i8, bound=127), whole(4, 32, dtype=bf16, bound=100)
    assert_exact(model, *inputs)
    assert opmath.explain(model, *inputs).endswith("Fallbacks: none\n")
