"""Models as torchao and PT2E quantize them. A widened weight would warn, and so fail."""

import subprocess
import sys

import opmath
import pytest
import torch
import torchao.quantization as ao
from support import bf16, compiled, e4m3, skip_on_old_torch
from torch import nn
from torchao.prototype.mx_formats import inference_workflow as mx
from torchao.quantization.pt2e import quantize_pt2e
from torchao.quantization.pt2e.quantizer import x86_inductor_quantizer as x86
from torchao.quantization.quantize_.common import KernelPreference


def microscaled(dtype):
    return mx.MXDynamicActivationMXWeightConfig(
        activation_dtype=dtype, weight_dtype=dtype, kernel_preference=KernelPreference.EMULATED
    )


FORMATS = {
    "int8": ao.Int8WeightOnlyConfig,
    "fp8": ao.Float8WeightOnlyConfig,
    "int4": lambda: ao.IntxWeightOnlyConfig(torch.int4, ao.PerGroup(32)),
    "a8w8": ao.Int8DynamicActivationInt8WeightConfig,
    "a8w4": lambda: ao.Int8DynamicActivationIntxWeightConfig(torch.int4, ao.PerGroup(32)),
    "mxfp8": lambda: microscaled(e4m3),
    "mxfp4": lambda: microscaled(torch.float4_e2m1fn_x2),
    "nvfp4": mx.NVFP4WeightOnlyConfig,
}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(("rows", "freeze"), [(1, False), (20, False), (1, True), (20, True)])
@torch.no_grad()
def test_torchao(name, rows, freeze):
    model, x = nn.Sequential(nn.Linear(256, 512)).to(bf16), torch.randn(rows, 256).to(bf16)
    ao.quantize_(model, FORMATS[name]())
    want = model(x).float()
    assert (compiled(model, freeze=freeze)(x) - want).norm() <= 2**-7 * want.norm()


@pytest.mark.parametrize("is_dynamic", [False, True])
@pytest.mark.parametrize("freeze", [False, True])
@torch.no_grad()
def test_pt2e(is_dynamic, freeze):
    skip_on_old_torch("torchao's quantizer finds no layers")
    layers = nn.Conv2d(8, 16, 3, padding=1), nn.ReLU(), nn.Flatten(), nn.Linear(256, 64)
    model, x = nn.Sequential(*layers, nn.ReLU(), nn.Linear(64, 10)), torch.randn(20, 8, 4, 4)
    config = x86.get_default_x86_inductor_quantization_config(is_dynamic=is_dynamic)
    observed = quantize_pt2e.prepare_pt2e(
        torch.export.export(model.eval(), (x,)).module(),
        x86.X86InductorQuantizer().set_global(config),
    )
    observed(x)
    model = quantize_pt2e.convert_pt2e(observed)
    want = model(x)
    # A sum that differs in its last place can move a code of the next layer by one.
    assert (compiled(model, freeze=freeze)(x) - want).norm() <= 2**-9 * want.norm()
    assert opmath.explain(model, x).count("in integers") == 3


PEAK_MEMORY = """
import re, sys, torch, torchao.quantization

def read(field):
    return 1024 * int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])

class Layer(torch.nn.Module):
    def __init__(self, size):
        super().__init__()
        self.register_buffer("codes", torch.ones(size, size, dtype=torch.int8))
        self.register_buffer("scale", torch.ones(size, size // 32))

    def forward(self, x):
        dequantize = torch.ops.torchao.dequantize_affine
        return x @ dequantize(self.codes, [1, 32], self.scale, None, torch.int8, -8, 7).T

layer = Layer(16384)
open("/proc/self/clear_refs", "w").write("5")
before = read("VmRSS")
with torch.no_grad():
    run = torch.compile(layer, backend="opmath", options={"freeze": sys.argv[1] == "True"})
    assert (run(torch.ones(16, 16384)) == 16384).all()
print((read("VmHWM") - before) / layer.codes.nbytes)
"""


@pytest.mark.parametrize(("freeze", "bound"), [(False, 0.4), (True, 1.6)])
def test_peak_memory(freeze, bound):
    assert float(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, str(freeze)])) < bound
