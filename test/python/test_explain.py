import re
import warnings

import opmath
import pytest
import torch
import torch.nn.functional as F
from support import (
    Bound,
    assert_exact,
    assert_same_bits,
    bf16,
    compiled,
    foreign_sort,
    run_tool,
    whole,
)


def make(function, dtype=torch.float32):
    return Bound(function, whole(256, 512, dtype=torch.int8), torch.ones(256, 1, dtype=dtype))


def linear(q, s, x):
    return F.linear(x, q.to(s.dtype) * s) + 0


def scattered(q, s, x):
    """No element of a scatter can be computed on its own."""
    w = (q * s).index_add(0, q[0, :2].long().abs(), x)
    return F.linear(x, w) + 0


def test_a_fused_weight_its_roundings_and_a_fallback():
    model = make(lambda q, s, x: foreign_sort(linear(q, s, x).relu())[0], bf16)
    report = opmath.explain(model, whole(2, 512, dtype=bf16))
    assert "weights.0: i8[256, 512], 131072 bytes: fused into kernel_0, a matmul" in report
    assert re.search(r"kernel_0: .*test_explain.py:\d+: matmul .* roundings: \d to bf16", report)
    assert re.search(r"Fallbacks:\n .*test_explain.py:\d+: .*test.sort", report)


def test_the_command_line_gives_the_same_report():
    model, x = make(linear), whole(2, 512)
    result = run_tool("opmath-compile", "--emit=report", "-o", "-", text=opmath.to_mlir(model, x))
    assert result.stdout + "Fallbacks: none\n" == opmath.explain(model, x)


@torch.no_grad()
def test_a_widened_weight_warns_once():
    model, x = make(scattered), whole(2, 512)
    line = r"test_explain.py:\d+: .*widened into 524288 bytes on each call, because kernels"
    assert re.search(r"weights.0: .*" + line, opmath.explain(model, x))
    run = compiled(model)
    with pytest.warns(opmath.WideningWarning, match=line) as caught:
        results = [run(x), run(x)]
    assert sum(w.category is opmath.WideningWarning for w in caught) == 1
    assert_same_bits(results, [model(x)] * 2)


@torch.no_grad()
def test_a_weight_that_is_widened_for_a_fallback_warns():
    run = compiled(make(lambda q, s, x: torch.linalg.qr(q * s)[1] + x), fallback=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", opmath.FallbackWarning)
        with pytest.warns(opmath.WideningWarning, match="an op that runs in PyTorch"):
            run(whole(512))


@pytest.mark.parametrize("function", [linear, lambda q, s, x: linear(q.clamp(-3, 3) * s, s, x)])
def test_expand_weights(function):
    model, x, options = make(function), whole(2, 512), {"freeze": True, "expand_weights": True}
    assert "expanded once into 524288 bytes" in opmath.explain(model, x, **options)
    assert_exact(model, x, **options)
    with pytest.raises(ValueError, match="needs 'freeze'"):
        opmath.explain(model, x, expand_weights=True)


def test_a_shared_weight_is_packed_once():
    model = make(lambda q, s, x, y: (linear(q, s, x), linear(q, s, y)))
    report = opmath.explain(model, whole(20, 512), whole(40, 512), freeze=True)
    assert re.search(r"weights.0: .* packed once into 132096 bytes; fused into kernel", report)
    assert len(re.findall(r"kernel_\d+: .*: pack ->", report)) == 1


def test_the_backward_graph_decodes_the_weight_again():
    model, x = make(linear), whole(2, 512).requires_grad_()
    gradients = [torch.autograd.grad(f(x).sum(), x)[0] + 0 for f in (compiled(model), model)]
    assert_same_bits(*gradients)
