"""Writes tiny quantized checkpoints, each with the float model that it stands for."""

import json
import sys

import gguf
import numpy as np
import pytest
import torch
import transformers
from opmath._checkpoints.layers import QuantizedWeight
from safetensors.torch import load_file, save_file
from support import assert_same_bits, bf16, e4m3, f16, f32

TOKENS = torch.tensor([[1, 5, 90, 7, 33]])
SIZES = {
    "vocab_size": 96,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 32,
}
EXPERTS = {"num_local_experts": 4, "num_experts_per_tok": 2}


def make_model(model_type="llama", dtype=f16, **fields):
    config = transformers.AutoConfig.for_model(model_type, **SIZES | fields)
    model = transformers.AutoModelForCausalLM.from_config(config, dtype=dtype)
    for parameter in model.requires_grad_(False).parameters():
        parameter += torch.randn_like(parameter) / 20  # Norms and biases start as constants.
    return model.eval()


def edit_config(folder, **fields):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def edit_quantization(folder, **fields):
    old = json.loads((folder / "config.json").read_text())["quantization_config"]
    edit_config(folder, quantization_config=old | fields)


def edit_tensors(folder, edit):
    tensors = {name: t.clone() for name, t in load_file(folder / "model.safetensors").items()}
    edit(tensors)
    save_file({name: t.contiguous() for name, t in tensors.items()}, folder / "model.safetensors")


def is_projection(name):
    return name.endswith(("_proj.weight", ".w1.weight", ".w2.weight", ".w3.weight"))


def write(folder, model, quantize, settings, chosen=is_projection):
    """Returns the float model. `quantize` gives a weight's tensors by suffix, and their values."""
    floats = folder / "floats"
    model.save_pretrained(folder)
    model.save_pretrained(floats)
    decoded = {}

    def replace(tensors):
        for name in filter(chosen, list(tensors)):
            stored, values = quantize(tensors.pop(name))
            decoded[name] = values.to(model.dtype)
            tensors.update({name.removesuffix(".weight") + key: t for key, t in stored.items()})

    edit_tensors(folder, replace)
    edit_config(folder, quantization_config=settings)
    edit_tensors(floats, lambda tensors: tensors.update(decoded))
    return type(model).from_pretrained(floats).requires_grad_(False)


def assert_same_model(got, want):
    """Every weight has the same bits, and so, but for the order of sums, have the logits."""
    for name, parameter in want.named_parameters(remove_duplicate=False):
        path, _, attribute = name.rpartition(".")
        layer = got.get_submodule(path)
        weight = getattr(layer, attribute)
        if isinstance(weight, torch.nn.ModuleList):
            weight = torch.cat([part() for part in weight], 1)
            weight = weight.mT if layer.is_transposed else weight
        elif isinstance(weight, QuantizedWeight):
            weight = weight()
            weight = weight.mT if type(want.get_submodule(path)).__name__ == "Conv1D" else weight
        assert_same_bits(weight, parameter)

    # Sum in f32, with the weights still rounded to the model's type.
    dtype = want.dtype
    for module in got.modules():
        if isinstance(module, QuantizedWeight):
            module.register_forward_hook(lambda _, __, weight: weight.to(dtype).float())
    torch.testing.assert_close(got.float()(TOKENS).logits, want.float()(TOKENS).logits)


def stream(codes, bits):
    """Packs each row into int32 words, from the lowest bit, by way of a list of bits."""
    digits = (codes.numpy()[..., None] >> np.arange(bits) & 1).reshape(len(codes), -1)
    digits = np.pad(digits, ((0, 0), (0, -digits.shape[1] % 32)))
    packed = np.packbits(digits, axis=1, bitorder="little")
    return torch.from_numpy(np.ascontiguousarray(packed).view("<i4"))


def draw_groups(weight, bits, group_size, act_order=False, least_zero=0):
    """Random codes, zero points, scales and groups, and the weight that they give."""
    outputs, inputs = weight.shape
    groups = torch.arange(inputs) // (inputs if group_size == -1 else group_size)
    count = int(groups[-1]) + 1
    groups = groups[torch.randperm(inputs)] if act_order else groups
    codes = torch.randint(2**bits, (outputs, inputs))
    zeros = torch.randint(least_zero, 2**bits, (outputs, count))
    scales = ((torch.rand(outputs, count) + 0.5) / 2 ** (bits + 2)).to(weight.dtype)
    return codes, zeros, scales, groups, (codes - zeros[:, groups]) * scales[:, groups]


def gptq(bits=4, group_size=32, version=1, act_order=False):
    def quantize(weight):
        bias = 2 - version
        codes, zeros, scales, groups, values = draw_groups(
            weight, bits, group_size, act_order, bias
        )
        stored = {
            ".qweight": stream(codes, bits).T,
            ".qzeros": stream(zeros.T - bias, bits),
            ".scales": scales.T,
            ".g_idx": groups.int(),
        }
        return stored, values

    return quantize, {
        "quant_method": "gptq",
        "bits": bits,
        "group_size": group_size,
        "desc_act": act_order,
        "checkpoint_format": "gptq" if version == 1 else "gptq_v2",
    }


def awq(group_size=32):
    def pack(codes):
        return stream(codes.T.unflatten(1, (-1, 8))[..., [0, 2, 4, 6, 1, 3, 5, 7]].flatten(1), 4)

    def quantize(weight):
        codes, zeros, scales, _, values = draw_groups(weight, 4, group_size)
        return {".qweight": pack(codes), ".qzeros": pack(zeros), ".scales": scales.T}, values

    return quantize, {"quant_method": "awq", "bits": 4, "group_size": group_size, "version": "GEMM"}


def fp8(block=(16, 32), e8m0=False):
    from transformers.integrations.finegrained_fp8 import Fp8Dequantize

    def quantize(weight):
        rows, columns = block or weight.shape
        codes = (weight * 500).to(e4m3)
        padded = torch.nn.functional.pad(
            codes.float(), (0, -weight.shape[1] % columns, 0, -weight.shape[0] % rows)
        )
        scale = (torch.rand(len(padded) // rows, padded.shape[1] // columns) + 0.5) / 500
        scale = scale.to(torch.float8_e8m0fnu) if e8m0 else scale
        # transformers decodes only whole blocks.
        values = Fp8Dequantize(None)._dequantize_one(padded, scale, weight.dtype)
        stored = {".weight": codes, ".weight_scale_inv": scale if block else scale.reshape(())}
        return stored, values[: len(weight), : weight.shape[1]]

    return quantize, {"quant_method": "fp8", "weight_block_size": block}


def bnb(kind="nf4", nested=False, block_size=64, storage=torch.uint8):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "kernels", None)  # Or importing it asks the Hub for a kernel.
        from bitsandbytes import functional

    @torch.compiler.set_stance("force_eager")  # It would otherwise run Inductor.
    def quantize(weight):
        packed, state = functional.quantize_4bit(
            weight,
            blocksize=block_size,
            quant_type=kind,
            compress_statistics=nested,
            quant_storage=storage,
        )
        stored = {f".weight.{key}": t.clone() for key, t in state.as_dict(packed=True).items()}
        values = functional.dequantize_4bit(packed, state)
        if kind == "fp4":
            values += 0.0  # Some of its kernels give -0 for a code whose stored level is +0.
        return stored | {".weight": packed}, values

    return quantize, {"quant_method": "bitsandbytes", "load_in_4bit": True}


def compressed(layout="pack-quantized", targets=("Linear",), **arguments):
    from compressed_tensors.compressors import BaseCompressor
    from compressed_tensors.quantization import QuantizationScheme
    from compressed_tensors.quantization.utils import calculate_qparams, generate_gparam

    scheme = QuantizationScheme(targets=list(targets), weights=arguments, format=layout)
    compressor, weights = BaseCompressor.get_value_from_registry(layout), scheme.weights

    def quantize(weight):
        rows, columns = {
            "tensor": weight.shape,
            "channel": (1, weight.shape[1]),
            "block": weights.block_structure,
        }.get(weights.strategy, (1, weights.group_size))
        blocks = weight.unflatten(1, (-1, columns)).unflatten(0, (-1, rows))
        state, overall = {"weight": weight}, None
        if weights.strategy == "tensor_group":
            overall = state["weight_global_scale"] = generate_gparam(weight.min(), weight.max())
        scale, zero = calculate_qparams(blocks.amin((1, 3)), blocks.amax((1, 3)), weights, overall)
        state["weight_scale"] = scale.reshape(1) if weights.strategy == "tensor" else scale
        state["weight_zero_point"] = zero.reshape(state["weight_scale"].shape)
        stored = compressor.compress(state, scheme)
        values = compressor.decompress(stored, scheme)["weight"]
        return {f".{key}": t for key, t in stored.items()}, values

    groups = {"group_0": scheme.model_dump(mode="json")}
    return quantize, {"quant_method": "compressed-tensors", "config_groups": groups}


def write_gpt_oss(folder):
    from transformers.integrations.mxfp4 import convert_moe_packed_tensors

    def quantize(weight):
        experts, inputs, outputs = weight.shape
        blocks = torch.randint(256, (experts, outputs, inputs // 32, 16), dtype=torch.uint8)
        scales = torch.randint(119, 124, blocks.shape[:-1], dtype=torch.uint8)
        return {"_blocks": blocks, "_scales": scales}, convert_moe_packed_tensors(blocks, scales)

    model = make_model("gpt_oss", bf16, **EXPERTS)
    settings = {"quant_method": "mxfp4"}
    return write(folder, model, quantize, settings, lambda name: name.endswith("_proj"))


# Where each GGUF block has its f16 numbers. Any other byte is valid whatever it holds.
GGUF_HALVES = {
    "Q4_0": [0],
    "Q4_1": [0, 2],
    "Q5_0": [0],
    "Q5_1": [0, 2],
    "Q8_0": [0],
    "Q2_K": [80, 82],
    "Q3_K": [108],
    "Q4_K": [0, 2],
    "Q5_K": [0, 2],
    "Q6_K": [208],
    "IQ4_NL": [0],
}


def draw_blocks(shape, type_name):
    """Random blocks for a weight of this shape, and the values that `gguf` decodes from them."""
    block_type = gguf.GGMLQuantizationType[type_name]
    values, size = gguf.GGML_QUANT_SIZES[block_type]
    blocks = torch.randint(256, (*shape[:-1], shape[-1] // values, size), dtype=torch.uint8)

    def decode(scale):
        for start in GGUF_HALVES[type_name]:
            halves = (torch.randn(*blocks.shape[:-1], 1) * scale).half()
            blocks[..., start : start + 2] = halves.view(torch.uint8)
        return torch.from_numpy(gguf.dequantize(blocks.flatten(-2).numpy(), block_type))

    decoded = decode(0.05 / decode(1).std())
    return blocks.flatten(-2), decoded


def write_gguf(
    path, model, architecture="llama", types=("Q4_0",), metadata=(), edit=None, **options
):
    """Gives `model` random quantized matrices, of each type in turn, and writes it."""
    config, writer = model.config, gguf.GGUFWriter(path, architecture, **options)
    rope = config.rope_parameters.get("full_attention", config.rope_parameters)
    fields = {
        "context_length": config.max_position_embeddings,
        "embedding_length": config.hidden_size,
        "block_count": config.num_hidden_layers,
        "feed_forward_length": config.intermediate_size,
        "attention.head_count": config.num_attention_heads,
        "attention.head_count_kv": config.num_key_value_heads,
        "attention.key_length": config.head_dim,
        "attention.layer_norm_rms_epsilon": config.rms_norm_eps,
        "rope.freq_base": float(rope["rope_theta"]),
    }
    for key, value in (fields | dict(metadata)).items():
        writer.add_key_value(f"{architecture}.{key}", value, gguf.GGUFValueType.get_type(value))

    weights = {}
    for name, weight in model.named_parameters():
        if name.endswith("gate_up_proj"):
            for part, half in zip(("gate", "up"), weight.chunk(2, 1), strict=True):
                weights[name.replace("gate_up_proj", f"{part}_proj.weight")] = half
        else:
            weights[name + ".weight" * name.endswith("_proj")] = weight

    [known] = (key for key, name in gguf.MODEL_ARCH_NAMES.items() if name == architecture)
    names, tensors = gguf.get_tensor_name_map(known, config.num_hidden_layers), {}
    for index, (name, weight) in enumerate(weights.items()):
        stored, type_name = weight.to(f32).squeeze(0), None
        if stored.ndim > 1 and not name.endswith("gate.weight"):
            type_name = types[index % len(types)]
            stored, values = draw_blocks(weight.shape, type_name)
            weight.copy_(values)
        if architecture == "llama" and (".q_proj." in name or ".k_proj." in name):
            halves = stored.unflatten(0, (-1, config.head_dim)).chunk(2, 1)
            stored = torch.stack(halves, 2).flatten(0, 2)
        if architecture.startswith("gemma") and name.endswith("norm.weight"):
            stored = stored + 1
            weight.copy_(stored - 1)
        tensors[names.get_name(name, (".weight", ".bias"))] = stored, type_name
    if edit:
        edit(tensors)
    for name, (stored, type_name) in tensors.items():
        raw_dtype = type_name and gguf.GGMLQuantizationType[type_name]
        writer.add_tensor(name, stored.contiguous().numpy(), raw_dtype=raw_dtype)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return model
