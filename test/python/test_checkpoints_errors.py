"""`opmath.from_pretrained` on bad checkpoints: each error names the file and the tensor."""

import json
import re
import struct

import opmath
import pytest
import torch
from checkpoints import (
    EXPERTS,
    awq,
    bnb,
    compressed,
    edit_config,
    edit_quantization,
    edit_tensors,
    fp8,
    gptq,
    make_model,
    write,
    write_gguf,
    write_gpt_oss,
)
from safetensors.torch import load_file
from support import f32

UP = "model.layers.0.mlp.up_proj"
FORMATS = {
    "gptq": lambda: gptq(act_order=True),
    "awq": awq,
    "packed": lambda: compressed(num_bits=4, strategy="group", group_size=32, symmetric=False),
    "int8": lambda: compressed("int-quantized", strategy="channel"),
    "fp8": fp8,
    "nf4": lambda: bnb(nested=True),
}


def assert_refused(folder, *words, gguf_file=None, error=ValueError, **options):
    with pytest.raises(error, match=".*".join(map(re.escape, words))):
        opmath.from_pretrained(folder, gguf_file, **options)


def cut(path, size):
    path.write_bytes(path.read_bytes()[:size])


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, make_model(), *gptq(act_order=True))
    return tmp_path


@pytest.fixture
def shards(tmp_path):
    """The index's path and its map from tensors to files."""
    make_model().save_pretrained(tmp_path, max_shard_size="20KB")
    index = tmp_path / "model.safetensors.index.json"
    return index, json.loads(index.read_text())["weight_map"]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("damage", ["missing", "short"])
def test_each_tensor_of_a_layer_is_checked(name, damage, tmp_path):
    write(tmp_path, make_model(), *FORMATS[name]())
    path = tmp_path / "model.safetensors"
    intact, keys = path.read_bytes(), [key for key in load_file(path) if key.startswith(UP)]
    assert len(keys) > 1
    for key in keys:

        def edit(tensors, key=key):
            tensor = tensors.pop(key)
            if damage == "short":
                tensors[key] = tensor[:-1]

        path.write_bytes(intact)
        edit_tensors(tmp_path, edit)
        assert_refused(tmp_path, "model.safetensors", f"'{key}'")


@pytest.mark.parametrize("name", FORMATS)
def test_a_shape_that_contradicts_the_config(name, tmp_path):
    write(tmp_path, make_model(), *FORMATS[name]())
    edit_config(tmp_path, intermediate_size=128)
    assert_refused(tmp_path, "model.safetensors", "mlp.gate_proj", "the config implies")


@pytest.mark.parametrize("group", [-1, 2])
def test_a_g_idx_out_of_range(group, folder):
    edit_tensors(folder, lambda tensors: tensors[f"{UP}.g_idx"][7:8].fill_(group))
    assert_refused(folder, "model.safetensors", f"'{UP}.g_idx' holds {group} at 7", "2 groups")


def test_a_wrong_type(folder):
    name = f"{UP}.qweight"
    edit_tensors(folder, lambda tensors: tensors.update({name: tensors[name].float()}))
    assert_refused(folder, "model.safetensors", name, "float32", "int32")


def test_a_missing_float_tensor(folder):
    edit_tensors(folder, lambda tensors: tensors.pop("model.norm.weight"))
    assert_refused(folder, "model.safetensors", "'model.norm.weight' is missing")


def test_codes_are_never_taken_for_floats(tmp_path):
    write(tmp_path, make_model(), *fp8())
    edit_config(tmp_path, quantization_config=None)
    assert_refused(tmp_path, "model.safetensors", "q_proj.weight", "float8_e4m3fn")


def test_a_scale_that_has_no_layer(folder):
    name = "model.layers.0.mlp.act.scales"
    edit_tensors(folder, lambda tensors: tensors.update({name: torch.ones(96)}))
    assert_refused(folder, "model.safetensors", name, "no place")


def test_a_float_tensor_that_has_no_layer(folder):
    edit_tensors(folder, lambda tensors: tensors.update({"pooler.weight": torch.ones(2)}))
    with pytest.warns(UserWarning, match="'pooler.weight' is not used") as caught:
        opmath.from_pretrained(folder)
    assert caught[0].filename == __file__


def test_a_missing_expert(tmp_path):
    write(tmp_path, make_model("mixtral", **EXPERTS), *awq())
    layer = "model.layers.0.block_sparse_moe.experts.2.w3"
    keys = [f"{layer}.{part}" for part in ("qweight", "qzeros", "scales")]
    edit_tensors(tmp_path, lambda tensors: list(map(tensors.pop, keys)))
    assert_refused(tmp_path, "model.safetensors", "experts.2.w3", "missing")


def test_missing_mxfp4_scales(tmp_path):
    write_gpt_oss(tmp_path)
    name = "model.layers.0.mlp.experts.down_proj_scales"
    edit_tensors(tmp_path, lambda tensors: tensors.pop(name))
    assert_refused(tmp_path, "model.safetensors", f"'{name}' is missing")


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("gptq", "quant_method", "aqlm"),
        ("gptq", "bits", 5),
        ("gptq", "group_size", 0),
        ("gptq", "checkpoint_format", "marlin"),
        ("gptq", "dynamic", {"(": {}}),
        ("awq", "version", "gemv"),
        ("fp8", "weight_block_size", [128]),
        ("nf4", "load_in_8bit", True),
        ("int8", "transform_config", {"config_groups": {"u": {"type": "hadamard"}}}),
        ("int8", "sparsity_config", {"format": "sparse-24-bitmask"}),
    ],
)
def test_an_unknown_setting(name, key, value, tmp_path):
    write(tmp_path, make_model(), *FORMATS[name]())
    edit_quantization(tmp_path, **{key: value})
    assert_refused(tmp_path, "config.json", f"quantization_config.{key}")


def test_a_truncated_file(folder):
    path = folder / "model.safetensors"
    last = max(load_file(path).items(), key=lambda item: item[1].data_ptr())[0]
    cut(path, -1)
    assert_refused(folder, "model.safetensors", f"'{last}'", "truncated")
    for size in 100, 3, 0:
        cut(path, size)
        assert_refused(folder, "model.safetensors", "header is truncated")


def test_a_missing_shard(shards):
    index, files = shards
    name, shard = next(iter(files.items()))
    (index.parent / shard).unlink()
    assert_refused(index.parent, shard, name, error=FileNotFoundError)


def test_a_tensor_that_is_not_in_its_shard(shards):
    index, files = shards
    shard = files["model.norm.weight"]
    index.write_text(json.dumps({"weight_map": files | {"absent.weight": shard}}))
    assert_refused(index.parent, shard, "'absent.weight' is missing")


def test_a_shard_outside_the_folder(shards):
    index, files = shards
    index.write_text(json.dumps({"weight_map": files | {"lm_head.weight": "../other"}}))
    assert_refused(index.parent, index.name, "lm_head.weight", "not a file name")


def test_a_damaged_config(folder):
    edit_config(folder, hidden_size="wide")
    assert_refused(folder, "config.json", "hidden_size")
    cut(folder / "config.json", 40)
    assert_refused(folder, "config.json", "not valid JSON")
    (folder / "config.json").unlink()
    assert_refused(folder, "config.json", "gguf_file=", error=FileNotFoundError)
    assert_refused(folder / "absent", "absent is not a folder", error=FileNotFoundError)


def test_nothing_is_unpickled(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    assert_refused(folder, "does not unpickle", error=FileNotFoundError)


def test_no_code_of_a_checkpoint_runs(folder):
    (folder / "custom.py").write_text("raise SystemExit('ran')")
    classes = {"AutoConfig": "custom.Config", "AutoModelForCausalLM": "custom.Model"}
    edit_config(folder, auto_map=classes, architectures=["Model"])
    assert type(opmath.from_pretrained(folder)).__name__ == "LlamaForCausalLM"
    assert_refused(folder, "does not run", trust_remote_code=True)
    edit_config(folder, model_type="custom")
    assert_refused(folder, "config.json", "'custom'", "does not run")


def test_a_config_does_not_choose_kernels(folder):
    edit_config(folder, attn_implementation="eager", _attn_implementation_internal="eager")
    assert opmath.from_pretrained(folder).config._attn_implementation == "sdpa"


def test_bad_options(folder):
    assert_refused(folder, "dtype", "int8", dtype=torch.int8)
    assert_refused(folder, "device_map", device_map={"model": "cpu"})
    assert_refused(folder, "'colour'", colour=1, error=TypeError)


def replace(name, tensor, type_name=None):
    return {"edit": lambda tensors: tensors.update({name: (tensor, type_name)})}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"edit": lambda t: t.pop("blk.0.attn_k.weight")}, ["'blk.0.attn_k.weight' is missing"]),
        ({"metadata": {"feed_forward_length": 64}}, ["blk.0.ffn_gate.weight", "[96, 64]"]),
        ({"metadata": {"rope.scaling.type": "longrope"}}, ["longrope"]),
        ({"architecture": "granite"}, ["'granite'"]),
        (replace("output_norm.weight", torch.ones(32)), ["output_norm.weight", "[32]", "[64]"]),
        (replace("blk.0.attn_sinks.weight", torch.ones(2)), ["blk.0.attn_sinks.weight"]),
        (
            replace("output.weight", torch.zeros(96, 66, dtype=torch.uint8), "IQ2_XXS"),
            ["'output.weight'", "IQ2_XXS"],
        ),
    ],
)
def test_a_bad_gguf_file(change, words, tmp_path):
    write_gguf(tmp_path / "m.gguf", make_model(dtype=f32), **change)
    assert_refused(tmp_path, "m.gguf", *words, gguf_file="m.gguf")


def test_a_gguf_type_without_a_name(tmp_path):
    path = tmp_path / "m.gguf"
    write_gguf(path, make_model(dtype=f32))
    entry = b"token_embd.weight" + struct.pack("<IQQ", 2, 64, 96)
    path.write_bytes(path.read_bytes().replace(entry + b"\x02", entry + b"\xf0"))
    assert_refused(tmp_path, "m.gguf", "'token_embd.weight'", "type 240", gguf_file="m.gguf")


def test_a_truncated_gguf_file(tmp_path):
    write_gguf(tmp_path / "m.gguf", make_model(dtype=f32))
    cut(tmp_path / "m.gguf", -40)
    assert_refused(tmp_path, "m.gguf", "'output.weight'", "truncated", gguf_file="m.gguf")
    for size in [*range(1000, 0, -37), 0]:
        cut(tmp_path / "m.gguf", size)
        assert_refused(tmp_path, "m.gguf", "header is truncated", gguf_file="m.gguf")


def test_a_missing_gguf_shard(tmp_path):
    write_gguf(tmp_path / "m.gguf", make_model(dtype=f32), split_max_tensors=4)
    first, second, _ = sorted(tmp_path.iterdir())
    second.unlink()
    assert_refused(tmp_path, second.name, gguf_file=first.name, error=FileNotFoundError)
