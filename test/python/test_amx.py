"""The kernels for AMX. They run in a process of their own, which has the model of AMX loaded.

On a processor that has AMX, the model steps aside.
"""

import ctypes
import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import torch.ao.quantization.fx._decomposed
import torch.nn.functional as F
from opmath._built import find_built
from quantized import Each, Quantized, powers
from support import (
    Bound,
    assert_accurate,
    assert_exact,
    assert_same_bits,
    bf16,
    compiled,
    e4m3,
    run_tool,
    whole,
)

HAS_MODEL = "OpmathTileModel" in os.environ.get("LD_PRELOAD", "")
HAS_HARDWARE = "amx_tile" in Path("/proc/cpuinfo").read_text()
i8, u8 = torch.int8, torch.uint8


@pytest.mark.skipif(HAS_MODEL or platform.machine() != "x86_64", reason="it starts the others")
def test_in_a_process_with_the_model():
    model = {"LD_PRELOAD": str(find_built("lib/libOpmathTileModel.so"))}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:faulthandler", __file__]
    result = subprocess.run(command, env=os.environ | model, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert " 1 skipped" in result.stdout


@pytest.fixture
def model(monkeypatch):
    if not HAS_MODEL:
        pytest.skip("test_in_a_process_with_the_model runs it")
    monkeypatch.setenv("OPMATH_CPU", "native+amx")
    library = ctypes.CDLL(None)
    library.tileModelCountProducts.restype = ctypes.c_int64
    yield library
    library.tileModelRefuse(False)


@pytest.fixture
def on_tiles(model, compilations):
    """Each product and attention of the test must have a schedule on AMX, and some must run."""
    before = model.tileModelCountProducts()
    yield
    assert HAS_HARDWARE or model.tileModelCountProducts() > before
    for text in compilations:
        flags = "--opmath-to-cpu=cpu=native+amx", "--mlir-print-ir-before=opmath-cpu-emit-kernels"
        dump = run_tool("opmath-opt", *flags, "--mlir-disable-threading", text=text).stderr
        scheduled = [line for line in dump.splitlines() if "opmath_plan.schedules" in line]
        assert scheduled and all("matrix = true" in line for line in scheduled)


def test_each_packed_format(on_tiles):
    layers = [
        (2, "scale", "offset"),
        (3, "centred", "scale"),
        (4, "table", "scale"),
        (4, "zero", "two scales"),
        (4, "zero", "scale", "groups"),
        (5, "scale", "offset"),
        (6, "centred", "scale"),
        (8, "centred", "scale"),
    ]
    each = Each(*(Quantized(*x, inputs=320, outputs=120) for x in layers))
    assert_exact(each, whole(45, 320, dtype=bf16), freeze=True)


@pytest.mark.parametrize("freeze", [False, True])
def test_whole_elements_in_both_layouts(freeze, on_tiles):
    def products(halves, across, codes, floats, scale, x):
        weights = halves, across.T, codes.to(bf16) * scale, floats.to(bf16) * scale
        return [F.linear(x, w).relu() for w in weights]

    halves, scale = whole(70, 288, dtype=bf16), powers(70, 1).to(bf16)
    bound = Bound(products, halves, halves.T.contiguous(), halves.to(i8), halves.to(e4m3), scale)
    assert_exact(bound, whole(150, 288, dtype=bf16), freeze=freeze)


@pytest.mark.parametrize("freeze", [False, True])
def test_integers_of_both_signs(freeze, on_tiles):
    qd = torch.ops.quantized_decomposed

    def products(w, v, scale, x):
        signed = qd.dequantize_per_channel(w, scale, None, 0, -128, 127, i8)
        unsigned = qd.dequantize_per_tensor(x.view(u8), 0.5, 0, 0, 255, u8)
        shifted = qd.dequantize_per_tensor(x, 0.5, 3, -128, 127, i8)
        scaled = [F.linear(each, signed) + 0 for each in (unsigned, shifted)]
        return torch._int_mm(x, w.T), torch._int_mm(x, v), *scaled

    w, v, x = (whole(*shape, dtype=i8, bound=127) for shape in ((64, 576), (576, 40), (33, 576)))
    assert_exact(Bound(products, w, v, powers(64)), x, freeze=freeze)


def test_rounded_activations_with_any_number_of_rows(on_tiles):
    each = Each(Quantized(4, "centred", "scale"), Quantized(6, "centred", "scale", group=16))
    run = compiled(each, dynamic=True, freeze=True, activations="int8")
    for rows in (3, 17, 140):
        x = whole(rows, 256)
        x[:, ::32] = 127
        assert_same_bits(run(x), each(x))


@pytest.mark.parametrize(("queries", "keys", "depth"), [(20, 7, 32), (70, 131, 64)])
def test_attention(queries, keys, depth, on_tiles):
    def program(q, k, v, mask):
        attend = F.scaled_dot_product_attention
        return attend(q, k, v, is_causal=True), attend(q, k, v, mask)

    q, k, v = (torch.randn(1, 2, n, depth).to(bf16) for n in (queries, keys, keys))
    assert_accurate(program, q, k, v, torch.rand(queries, keys) < 0.8)


def test_scales_that_would_split_a_pair_of_terms_stay_on_vectors(model):
    def product(w, scale, x):
        return x @ (w.to(bf16) * scale) + 0

    weights = whole(64, 64, dtype=i8), powers(64, 1).to(bf16)
    assert_exact(Bound(product, *weights), whole(32, 64, dtype=bf16))


def test_vectors_run_where_linux_refuses_amx(model):
    model.tileModelRefuse(True)
    before = model.tileModelCountProducts()
    q = torch.randn(1, 2, 40, 32).to(bf16)
    assert_exact(Quantized(4, "centred", "scale"), whole(200, 256, dtype=bf16), freeze=True)
    assert_accurate(F.scaled_dot_product_attention, q, q + 1, q - 1)
    assert model.tileModelCountProducts() == before
