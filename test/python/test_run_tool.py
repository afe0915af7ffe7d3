"""How opmath-run finds its inputs, and how the tools write their files."""

import os
import subprocess

import numpy as np
import opmath
import pytest
import torch
from safetensors.torch import load_file, save_file
from support import TOOLS, run_tool
from torch import nn

RELU = """func.func @main() -> tensor<4xf32> {
  %x = opmath.constant dense<[1.0, -2.0, 3.0, 4.0]> : tensor<4xf32>
  %y = opmath.relu %x : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}"""
IDS, MASK = torch.tensor([5, 6, 7]), torch.tensor([1, 1, 0])


class Encoder(nn.Module):
    def forward(self, input_ids, attention_mask):
        return {"logits": input_ids * 10 + attention_mask, "count": attention_mask.sum()}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module", params=["arguments", "keywords"])
def encoder(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("encoder") / "m.opmath"
    keywords = {"input_ids": IDS, "attention_mask": MASK}
    opmath.export(Encoder(), keywords if request.param == "keywords" else (IDS, MASK), path)
    return path


def test_tensors_are_bound_by_name(encoder):
    save_file({"input_ids": IDS, "attention_mask": MASK}, "in.safetensors")
    result = run_tool("opmath-run", encoder, "in.safetensors", "-o", "out.safetensors")
    assert (result.returncode, result.stderr) == (0, "")
    results = load_file("out.safetensors")
    assert results["logits"].tolist() == results["result0"].tolist() == [51, 61, 70]
    assert results["count"] == 2


def test_a_result_may_be_named_like_a_position():
    opmath.export(lambda: {"result1": torch.ones(1), "result0": torch.zeros(1)}, (), "m.opmath")
    run_tool("opmath-run", "m.opmath", "-o", "out.safetensors")
    assert load_file("out.safetensors") == {"result0": 0, "result1": 1}


def test_tensors_without_a_name_fill_the_remaining_inputs(encoder):
    save_file({"attention_mask": MASK}, "mask.safetensors")
    np.save("ids.npy", IDS.numpy())
    result = run_tool("opmath-run", encoder, "mask.safetensors", "ids.npy")
    assert result.stdout.startswith("tensor<3xi64> [51, 61, 70]")


def test_the_signature(encoder):
    assert run_tool("opmath-run", "--signature", encoder).stdout.splitlines() == [
        "function 'main'",
        "  input 0 'input_ids': tensor<3xi64>",
        "  input 1 'attention_mask': tensor<3xi64>",
        "  result 0 'logits': tensor<3xi64>",
        "  result 1 'count': tensor<i64>",
    ]


@pytest.mark.parametrize(
    ("files", "status", "message"),
    [
        ([["input_ids"]], 1, "input 1 'attention_mask': tensor<3xi64>"),
        ([["input_ids", "attention_mask", "extra"]], 1, "has 'extra', which names no input"),
        ([["input_ids"], ["input_ids"]], 1, "'input_ids' is in both 0.safetensors and 1."),
        ([["input_ids", "mask"]], 0, "warning: 'mask' in 0.safetensors names no input"),
    ],
)
def test_names_that_do_not_fit(encoder, files, status, message):
    paths = [f"{number}.safetensors" for number in range(len(files))]
    for names, path in zip(files, paths, strict=True):
        save_file({name: IDS.clone() for name in names}, path)
    result = run_tool("opmath-run", encoder, *paths)
    assert result.returncode == status
    assert message in result.stderr


def test_weights_are_bound_by_name():
    model, x = nn.LayerNorm(8), torch.randn(2, 8)
    nn.init.normal_(model.bias)
    save_file(model.state_dict(), "m.safetensors")
    np.save("x.npy", x.numpy())
    text = opmath.to_mlir(model, x, freeze=True)
    run_tool("opmath-run", "-", "x.npy", "m.safetensors", "-o", "y.npy", text=text)
    torch.testing.assert_close(torch.from_numpy(np.load("y.npy")), model(x))


def test_an_input_with_the_name_of_a_weight_stays_an_input():
    class Model(nn.Linear):
        def forward(self, weight):
            return weight - self.weight

    model, x = Model(2, 2), torch.randn(2, 2)
    opmath.export(model, (x,), "m.opmath")
    assert torch.equal(opmath.load("m.opmath")(x), model(x))


@pytest.mark.parametrize(
    "name", "float8_e8m0fnu float8_e4m3fnuz float8_e5m2fnuz float4_e2m1fn_x2 uint16".split()
)
def test_each_type_that_an_artifact_takes_is_read(name):
    bits = torch.arange(120, 136, dtype=torch.uint8)
    x = bits.view(getattr(torch, name))
    opmath.export(lambda x: x.view(torch.uint8) + 1, (x,), "m.opmath")
    save_file({"x": x}, "x.safetensors")
    result = run_tool("opmath-run", "m.opmath", "x.safetensors", "-o", "y.npy")
    assert result.returncode == 0, result.stderr
    assert np.array_equal(np.load("y.npy"), bits + 1)


def test_bits_of_another_type_are_refused():
    x = torch.ones(4, dtype=torch.int16)
    opmath.export(lambda x: x + 1, (x,), "m.opmath")
    np.save("x.npy", np.ones(4, "u2"))
    result = run_tool("opmath-run", "m.opmath", "x.npy")
    assert "(x) must be tensor<4xi16>, not tensor<4xui16>" in result.stderr


def test_an_input_that_does_not_fit_in_memory_is_named():
    run_tool("opmath-compile", "-o", "m.opmath", text=RELU)
    with open("x.npy", "wb") as file:
        file.truncate(2**30)
    command = ["prlimit", f"--as={2**28}", TOOLS / "opmath-run", "m.opmath", "x.npy"]
    message = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert "cannot read x.npy: it does not fit in memory" in message


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("opmath-run -", "y.npz"),
        ("opmath-run -", "y.CSV"),
        ("opmath-compile", "m.mlir"),
        ("opmath-compile --emit=asm", "m.opmath"),
        ("opmath-opt", "m.opmath"),
    ],
)
def test_a_suffix_of_another_format_is_refused(command, path):
    result = run_tool(*command.split(), "-o", path, text=RELU)
    assert "whose suffix names another format" in result.stderr
    assert not os.path.exists(path)


def test_export_refuses_a_suffix_of_another_format():
    with pytest.raises(ValueError, match="whose suffix names another format"):
        opmath.export(torch.neg, torch.ones(1), "m.pt2")


def test_the_suffix_of_bytecode_gives_bytecode(tmp_path):
    run_tool("opmath-opt", "-o", "m.mlirbc", text=RELU)
    assert (tmp_path / "m.mlirbc").read_bytes().startswith(b"ML\xefR")


@pytest.mark.parametrize("tool", ["opmath-opt", "opmath-compile", "opmath-run", "export"])
def test_a_file_keeps_its_mode(tool, tmp_path):
    (path := tmp_path / "out").touch()
    path.chmod(0o640)
    if tool == "export":
        opmath.export(torch.neg, torch.ones(1), path)
    else:
        run_tool(tool, "-", "-o", path, text=RELU)
    assert path.stat().st_size > 0
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("alias", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
def test_output_to_a_descriptor_appends(alias, tmp_path):
    (log := tmp_path / "log").write_text("before\n")
    with log.open("a") as file:
        command = [TOOLS / "opmath-opt", "-o", alias]
        subprocess.run(command, input=RELU.encode(), stdout=file, check=True)
    assert log.read_text().startswith("before\nmodule")
