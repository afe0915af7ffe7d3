"""`--opmath-from-torch`, on what IREE's importer prints."""

import re

import iree.compiler
import iree.runtime
import pytest
import safetensors.torch
import torch
import torch.ao.quantization.fx._decomposed
import torch.nn.functional as F
import torchao.quantization as ao
from iree.compiler.extras.fx_importer import FxImporter
from opmath._import.converters.registry import get_table
from support import (
    Bound,
    assert_as_accurate,
    assert_same_bits,
    bf16,
    f16,
    run_tool,
    swept,
    to_float64,
    whole,
)
from transformers.models.llama.modeling_llama import LlamaConfig, LlamaDecoderLayer

decomposed = torch.ops.quantized_decomposed


def import_program(model, *inputs, to_core=False, dynamic_shapes=None):
    with torch.no_grad():
        program = torch.export.export(model, inputs, dynamic_shapes=dynamic_shapes)
        program = program.run_decompositions(None if to_core else {})
    importer = FxImporter()
    importer.import_frozen_program(program, import_symbolic_shape_expressions=True)
    return importer.module_op.get_asm(print_generic_op_form=True, enable_debug_info=True)


def convert(text, *passes):
    result = run_tool("opmath-opt", "--opmath-from-torch", *passes, text=text)
    assert result.returncode == 0, result.stderr[:2000]
    return result.stdout


def compile_with_iree(text):
    flags = ["--iree-llvmcpu-target-cpu=host", "--iree-opt-const-eval=true"]
    flags += ["--iree-opt-const-expr-hoisting=true"]
    return iree.compiler.compile_str(text, target_backends=["llvm-cpu"], extra_args=flags)


def run_with_iree(module, *inputs):
    main = iree.runtime.load_vm_flatbuffer(module, driver="local-sync").main
    return torch.from_numpy(main(*(x.numpy() for x in inputs)).to_host().copy())


def run_with_opmath(text, folder, *inputs):
    source, arguments, results = (folder / x for x in ("m.mlir", "x.safetensors", "y.safetensors"))
    source.write_text(text)
    safetensors.torch.save_file({f"arg{i}": x for i, x in enumerate(inputs)}, arguments)
    process = run_tool("opmath-run", source, arguments, "-o", results)
    assert process.returncode == 0, process.stderr[:2000]
    tensors = safetensors.torch.load_file(results)
    return [tensors[f"result{i}"] for i in range(len(tensors))]


class LlamaBlock(torch.nn.Module):
    def __init__(self):
        super().__init__()
        sizes = {"hidden_size": 256, "intermediate_size": 512, "num_key_value_heads": 2}
        config = LlamaConfig(num_attention_heads=4, attn_implementation="sdpa", **sizes)
        self.layer = LlamaDecoderLayer(config, 0)

    def forward(self, x, angles):
        return self.layer(x, position_embeddings=(angles.cos(), angles.sin()))


@pytest.mark.parametrize("dtype", [f16, *swept(torch.float32)])
@torch.no_grad()
def test_a_quantized_llama_block_runs_under_iree_at_its_size(dtype):
    model = LlamaBlock().to(dtype).eval()
    weights = sum(x.numel() for x in model.parameters() if x.ndim == 2)
    ao.quantize_(model, ao.IntxWeightOnlyConfig(torch.int4, ao.PerGroup(64)))
    inputs = torch.randn(1, 5, 256).to(dtype), torch.randn(1, 5, 64).to(dtype)
    lowered = convert(import_program(model, *inputs), "--opmath-to-linalg")
    assert len(re.findall(r"arith.constant .*xi4>", lowered)) == 7

    module = compile_with_iree(lowered)
    # Four bits for each weight. The rest is scales, zero points and code.
    assert weights / 2 < len(module) < weights * 0.75
    exact = LlamaBlock().double()
    for name, parameter in model.named_parameters():
        exact.get_parameter(name).copy_(
            parameter.dequantize() if parameter.ndim == 2 else parameter
        )
    assert_as_accurate(
        run_with_iree(module, *inputs), model(*inputs), exact(*to_float64(inputs)), magnitude=4
    )


@pytest.mark.parametrize("to_core", [True, *swept(False)])
@torch.no_grad()
def test_a_quantized_llama_block_runs_on_our_kernels(to_core, tmp_path):
    model = LlamaBlock().eval()
    ao.quantize_(model, ao.Int8WeightOnlyConfig())
    inputs = torch.randn(1, 5, 256), torch.randn(1, 5, 64)
    text = convert(import_program(model, *inputs, to_core=to_core))
    torch.testing.assert_close(run_with_opmath(text, tmp_path, *inputs), [model(*inputs)])


def exact_ops(x, y, index):
    first, second = x.chunk(2, -1)
    return (
        torch.add(x, y, alpha=2), torch.sub(x, y, alpha=2), 3 - x, x * 1.3, x**2, x**3,
        torch.div(x, y, rounding_mode="trunc"), torch.div(x, y, rounding_mode="floor"),
        x.clamp(-1, 2), x.clamp(max=y), x.masked_fill(y > 0, -2), torch.where(y > 0, x, 0.5),
        ((x > 0) & (y > 0)) | (x < -3), x.float(), x.view(torch.int16), F.relu(x),
        x.flatten(1).t(), x.permute(2, 0, -2)[1:-1:2, -1], x[:, None].expand(-1, 2, -1, -1) + 0,
        torch.cat([second, first], 1), torch.stack(x.unbind(1), -1), x.split([1, 5], 2)[1],
        F.embedding(index, x[0]), x.index_select(-1, index[0]), torch.arange(2, 9, 3) + index[0, 0],
        torch.full((2,), 1.5) * torch.ones_like(x).sum(), x.sum((0, -1), keepdim=True),
        x.amax(1), (x > 5).any(-1), (x != 0).all(), index.int().sum(1),
        F.dropout(x, training=False),
        F.linear(x, y[0], y[1, :, 0]), x @ y[:1].mT, x[0, 0] @ y.mT, x @ y[0, 0],
        torch.baddbmm(x[..., :4], x, y.mT, beta=2),
    )  # fmt: skip


def rounded_ops(x, y, _):
    query, key = x.view(1, 4, 2, 6), y.view(1, 2, 4, 6)
    mask = torch.arange(4) != 1
    return (
        F.silu(x), F.gelu(x), F.gelu(x, approximate="tanh"), x.softmax(1), x.log_softmax(-1),
        x.mean(-1), x.var(1), F.layer_norm(x, (6,), y[0, 0]), F.rms_norm(x, (4, 6), y[0]),
        F.scaled_dot_product_attention(query, key, key, mask[None], enable_gqa=True, scale=0.01),
        F.scaled_dot_product_attention(x / 8, y / 8, y, is_causal=True),
    )  # fmt: skip


def quantized_ops(x, y, _):
    x, scales = x[0].float(), torch.tensor([0.3, 0.7, 1.1, 2.0])
    zeros, limits = torch.tensor([1, -2, 0, 3]), (-8, 7, torch.int8)
    tensor = decomposed.quantize_per_tensor(x, 0.3, 2, *limits)
    rows = decomposed.quantize_per_channel(x, scales, zeros, 0, *limits)
    grid = scales[:, None] * torch.tensor([1.0, 3.0]), zeros[:, None].expand(4, 2).to(torch.int8)
    blocks = torch.ops.torchao.quantize_affine(x, [1, 3], *grid, torch.int8, -8, 7)
    return (
        decomposed.dequantize_per_tensor(tensor, 0.3, 2, *limits),
        decomposed.dequantize_per_channel(rows, scales, zeros, 0, *limits),
        decomposed.dequantize_per_channel_group(blocks, *grid, *limits, 3, torch.float32),
        torch.ops.torchao.dequantize_affine(blocks, [1, 3], *grid, torch.int8, -8, 7),
    )


@pytest.mark.parametrize("function", [exact_ops, rounded_ops, quantized_ops])
def test_converters_agree_with_eager(function, tmp_path):
    y = whole(2, 4, 6, dtype=bf16)
    inputs = whole(2, 4, 6, dtype=bf16), y.where(y != 0, 1), torch.tensor([[3, 0], [1, 1]])
    got = run_with_opmath(convert(import_program(Bound(function), *inputs)), tmp_path, *inputs)
    if function is not rounded_ops:
        return assert_same_bits(got, function(*inputs))
    for results in zip(got, function(*inputs), function(*to_float64(inputs)), strict=True):
        assert_as_accurate(*results)
    return None


def test_dynamic_sizes_reach_linalg():
    def project(weight, x):
        heads = F.linear(x, weight).view(x.shape[0], x.shape[1], 2, 3)
        return (heads + torch.arange(x.shape[1])[:, None, None]).reshape(-1, 6).relu()

    model, free = Bound(project, whole(6, 4)), torch.export.Dim.DYNAMIC
    text = import_program(model, whole(2, 3, 4), dynamic_shapes=(({0: free, 1: free},),))
    x = whole(5, 2, 4)
    module = compile_with_iree(convert(text, "--opmath-to-linalg"))
    assert_same_bits(run_with_iree(module, x), model(x))


def test_the_table_lists_operands_in_the_order_of_their_schemas():
    """The pass binds them by position."""
    for name, row in get_table().items():
        packet, _, overload = name.partition(".")
        op = getattr(torch.ops.aten, packet)
        for schema in (
            getattr(op, x)._schema for x in ([overload] if overload else op.overloads())
        ):
            names = [argument.name for argument in schema.arguments]
            if len(names) == len(row["operands"]) and "Tensor" in str(schema.returns[0].type):
                assert names == row["operands"], schema
