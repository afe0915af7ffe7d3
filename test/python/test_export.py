"""Ahead-of-time artifacts."""

import struct
import zlib
from pathlib import Path

import models
import numpy as np
import opmath
import pytest
import safetensors.torch
import torch
import torchao.quantization as ao
from opmath._run import compiler
from support import Bound, assert_same_bits, bf16, foreign_sort, run_tool, skip_on_old_torch, whole
from test_formats import FORMATS
from torch import nn

STORED = Path(__file__).parents[1] / "Stored/v1"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a mödel; $(rm).opmath"


def get_weights(path):
    data = path.read_bytes()
    return safetensors.torch.load(data[-struct.unpack_from("<Q", data, 40)[0] :])


@pytest.mark.parametrize("name", FORMATS)
@torch.no_grad()
def test_weights_stay_narrow(name, path, monkeypatch):
    if name.endswith("fp4"):
        skip_on_old_torch("torch.export loses a constant of the subclass")
    model, x = nn.Sequential(nn.Linear(256, 512)).to(bf16), torch.randn(20, 256).to(bf16)
    ao.quantize_(model, FORMATS[name]())
    opmath.export(model, (x,), path)
    assert max(get_weights(path).values(), key=lambda w: w.nbytes).itemsize == 1
    assert path.stat().st_size < 1.5 * 256 * 512
    monkeypatch.setattr(compiler, "_run", None)
    want = model(x).float()
    assert (opmath.load(path)(x) - want).norm() <= 2**-7 * want.norm()


@pytest.mark.parametrize("name", ["llama", "dlrm", "resnet"])
@torch.no_grad()
def test_models(name, path):
    model, inputs = models.MODELS[name]()
    inputs |= {"use_cache": False} if name == "llama" else {}
    opmath.export(model.eval(), inputs, path)
    got, want = opmath.load(path)(**dict(reversed(inputs.items()))), model(**inputs)
    torch.testing.assert_close(got, dict(want) if isinstance(want, dict) else want)


@pytest.mark.parametrize("is_dynamic", [False, True])
def test_a_saved_program(is_dynamic, path):
    model, x = nn.Sequential(nn.Linear(8, 4), nn.Tanh()), torch.randn(3, 8)
    shapes = ({0: torch.export.Dim("rows")},) if is_dynamic else None
    saved = path.with_suffix(".pt2")
    torch.export.save(torch.export.export(model, (x,), dynamic_shapes=shapes), saved)
    other = torch.randn(5, 8) if is_dynamic else x
    opmath.export(str(saved), (other,) if is_dynamic else None, path)
    torch.testing.assert_close(opmath.load(path)(other), model(other))
    assert "with Python's opmath.export" in run_tool("opmath-run", saved).stderr


def test_arguments_and_results_keep_their_structure(path):
    def function(pair, count, unused, options):
        return {"sum": pair[0] + pair[1] * count, "rest": [pair[0], None, (options["x"].T, 3)]}

    arguments = [whole(2, 3), whole(3, 2).T], 2, whole(1), {"x": whole(4, 5)}
    opmath.export(function, arguments, path)
    run = opmath.load(path)
    torch.testing.assert_close(run(*arguments), function(*arguments))
    for position, wrong, message in [
        (0, [whole(2, 3)], r"args\[0\] must be a sequence of 2"),
        (1, 3, r"args\[1\] was exported as 2, and cannot be 3"),
        (2, whole(2), r"args\[2\] must be torch.float32\[1\], not torch.float32\[2\]"),
        (2, whole(1).to("meta"), r"args\[2\] must be on cpu, not meta"),
        (3, {"x": 1.0}, r"args\[3\]\['x'\] must be a tensor"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            run(*arguments[:position], wrong, *arguments[position + 1 :])


def test_an_example_that_is_given_twice_is_two_inputs(path):
    a, b = whole(3), whole(3)
    opmath.export(lambda a, b: a - b, (a, a), path)
    assert torch.equal(opmath.load(path)(a, b), a - b)
    assert "opmath.sub %arg0, %arg1" in opmath.to_mlir(lambda a, b: a - b, a, a)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_tensor_in_the_code_is_no_argument():
    text = opmath.to_mlir(lambda x: x * torch.tensor([2.0, 3.0]), whole(2))
    assert "%arg1" not in text


def test_results_keep_their_keys_when_a_class_reorders_them(path):
    class Reordered(dict):
        pass

    torch.utils._pytree.register_pytree_node(
        Reordered, lambda x: ([x["b"], x["a"]], None), lambda v, _: Reordered(a=v[1], b=v[0])
    )

    class Model(nn.Module):
        def forward(self, x):
            return Reordered(a=x + 1, b=x * 2)

    x = whole(3)
    opmath.export(torch.export.export(Model(), (x,)), None, path)
    torch.testing.assert_close(opmath.load(path)(x), {"a": x + 1, "b": x * 2})


def test_an_updated_input_may_be_given_twice(path):
    text = """
      func.func @main(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>)
          -> (tensor<64x64xf32> {opmath.updates = 0}) {
        %0 = opmath.permute %b {dims = array<i64: 1, 0>} : (tensor<64x64xf32>) -> tensor<64x64xf32>
        %1 = opmath.sub %a, %0 : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
        return %1 : tensor<64x64xf32>
      }"""
    assert run_tool("opmath-compile", "-o", path, text=text).returncode == 0
    x = whole(64, 64)
    want = x - x.T
    opmath.load(path)(x, x)
    assert torch.equal(x, want)


def test_odd_names_stay_text_and_tied_weights_are_stored_once(path):
    class Odd(nn.Module):
        def __init__(self):
            super().__init__()
            weights = [nn.Parameter(whole(4)) for _ in range(3)]
            for name, weight in zip(
                ["a}) %0", "__metadata__", "\\é", "tied"], weights + weights[:1], strict=True
            ):
                self.register_parameter(name, weight)

        def forward(self, x):
            return sum(x * weight for weight in self._parameters.values())

    model, x = Odd(), whole(4)
    opmath.export(torch.export.export(model, (x,)), None, path)
    assert len(get_weights(path)) == 3
    assert_same_bits(opmath.load(path)(x), model(x))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda x: x.view(torch.float8_e8m0fnu), "cannot return .*e8m0fnu: view it as uint8"),
        (lambda x: foreign_sort(x)[0], r"test_export.py:\d+: opmath does not support test.sort"),
    ],
)
def test_a_refusal_leaves_the_old_file(model, message, path):
    path.write_text("old")
    with pytest.raises(opmath.CompileError, match=message):
        opmath.export(model, whole(3, 4), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_a_failed_write_leaves_nothing(path):
    path.mkdir()
    with pytest.raises(IsADirectoryError, match="mödel"):
        opmath.export(nn.ReLU(), whole(3), path)
    assert list(path.parent.iterdir()) == [path]


def reseal(data):
    return data[:12] + struct.pack("<I", zlib.crc32(data[16:])) + data[16:]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:20], "is truncated"),
        (lambda data: data[:-1], "is truncated"),
        (lambda data: data + b"\0", "checksum does not match"),
        (lambda data: data[:-1] + b"?", "checksum does not match"),
        (
            lambda data: data[:24] + bytes([data[24] ^ 1]) + data[25:],
            "checksum does not match|truncated",
        ),
        (
            lambda data: data[:8] + b"\2" + data[9:],
            "has format version 2, and this runtime reads 1",
        ),
        (
            lambda data: reseal(data.replace(b'"avx2"', b'"avx9"')),
            "needs avx9, which this processor lacks",
        ),
        (
            lambda data: reseal(data.replace(b'"x86_64"', b'"mips64"')),
            "is for mips64, and this processor is",
        ),
        (
            lambda data: reseal(data.replace(b'"I8"', b'"U8"')),
            "weight '.*' must be tensor<.*xi8>, not",
        ),
    ],
)
def test_damage_is_named(damage, message, path):
    path.write_bytes(damage((STORED / "model.opmath").read_bytes()))
    with pytest.raises(RuntimeError, match=f"cannot load .*mödel.*({message})"):
        opmath.load(path)


def test_an_artifact_of_the_tool_with_dynamic_sizes(path):
    text = """
      func.func @main(%n: index, %x: tensor<?x3xf32> {opmath.sizes = affine_map<()[n] -> (n, 3)>},
                      %w: tensor<3xf32> {opmath.frozen}) -> tensor<?x3xf32> {
        %0 = opmath.neg %w : (tensor<3xf32>) -> tensor<3xf32>
        %1 = opmath.mul %x, %0 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
        return %1 : tensor<?x3xf32>
      }"""
    assert run_tool("opmath-compile", "-o", path, text=text).returncode == 0
    run, w = opmath.load(path), whole(3)
    for x in (whole(0, 3), whole(7, 3)):
        assert torch.equal(run(x, w), x * -w)


@torch.no_grad()
def test_for_a_gpu(path, gpu):
    def linear(codes, scale, x):
        return (
            x
            @ torch.ops.torchao.dequantize_affine(codes, [1, 32], scale, None, torch.int8, -8, 7).T
        )

    model, x = Bound(linear, whole(9, 64, dtype=torch.int8), torch.ones(9, 2)), whole(3, 64)
    opmath.export(model, x, path)
    run = opmath.load(path)
    with pytest.raises(ValueError, match="must be on cuda, not cpu"):
        run(x)
    run._program.device_type = "cpu"  # That is where the emulator's tensors are.
    assert torch.equal(run(x), model(x))


@pytest.mark.parametrize("name", ["model.opmath", "model.mlir", "model.mlirbc"])
def test_what_version_1_stored_still_runs(name, tmp_path):
    inputs = [STORED / "arguments.safetensors"] if "mlir" in name else [STORED / "x.npy"]
    result = run_tool("opmath-run", STORED / name, *inputs, "-o", tmp_path / "y.npy")
    assert result.returncode == 0, result.stderr
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), np.load(STORED / "y.npy"), rtol=1e-5)


def test_what_version_1_stored_still_loads():
    got = opmath.load(STORED / "model.opmath")(torch.from_numpy(np.load(STORED / "x.npy")))
    assert np.array_equal(got, np.load(STORED / "y.npy"))
    assert run_tool("opmath-opt", STORED / "ops.mlir").returncode == 0
