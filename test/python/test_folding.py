import copy
import gc
import itertools
import re
from pathlib import Path

import pytest
import torch
from support import compiled, run_tool
from torch import nn
from torchao import quantization

PROGRAM = Path(__file__).parent.parent / "Folding" / "any-order.mlir"
PASSES = ["widen,opmath-decompose", "sink-dequantize", "fuse-dequantize", "fold-constants"]


@pytest.mark.parametrize("order", list(itertools.permutations(PASSES)), ids=" ".join)
def test_fp8_weight_stays_fp8_in_any_order_of_passes(order):
    steps = [f"opmath-{name},opmath-simplify-casts,canonicalize" for name in order]
    lowering = "opmath-to-linalg,canonicalize,opmath-fold-constants,linalg-fuse-elementwise-ops"
    pipeline = f"--pass-pipeline=builtin.module({','.join([*steps, lowering])})"
    result = run_tool("opmath-opt", PROGRAM, pipeline)
    assert result.returncode == 0, result.stderr
    assert re.findall(r"constant dense<.*> : tensor<(?:2x4|4x2|8)x(\w+)>", result.stdout) == [
        "f8E4M3FN"
    ]


class Scaled(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(8), requires_grad=False)

    def forward(self, x):
        return x * (self.weight * 2)


@pytest.mark.parametrize("freeze", [False, True])
def test_visible_changes_to_weights_are_seen(freeze):
    first, second, x = Scaled(), Scaled(), torch.randn(8)
    for model in (first, second, first):
        assert torch.equal(compiled(model, freeze=freeze)(x), model(x))
    run = compiled(first, freeze=freeze)
    for change in (
        lambda: first.weight.add_(1),
        lambda: first.load_state_dict(second.state_dict()),
        lambda: setattr(first.weight, "data", torch.randn(8)),
        lambda: setattr(first, "weight", nn.Parameter(torch.randn(8), requires_grad=False)),
    ):
        change()
        assert torch.equal(run(x), first(x))


@pytest.mark.parametrize("freeze", [False, True])
def test_only_frozen_work_is_done_once(freeze):
    model, x = Scaled(), torch.randn(8)
    run = compiled(model, freeze=freeze)
    before = run(x)
    model.weight.data.add_(1)  # Nothing records this write.
    assert torch.equal(run(x), before if freeze else model(x))


def test_a_buffer_that_the_model_writes_is_not_frozen():
    class Counter(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("count", torch.zeros(()))

        def forward(self, x):
            return x + self.count.add_(1) * 2

    run = compiled(Counter(), freeze=True)
    with torch.inference_mode():
        assert [float(run(torch.zeros(()))) for _ in range(3)] == [2, 4, 6]


@torch.no_grad()
def test_loading_into_a_tensor_subclass_is_seen():
    first, second = (nn.Linear(32, 16).bfloat16() for _ in range(2))
    second.weight.mul_(3)
    for model in (first, second):
        quantization.quantize_(model, quantization.Int8WeightOnlyConfig())
    run, x = compiled(first, freeze=True), torch.randn(4, 32).bfloat16()
    run(x)
    first.load_state_dict(second.state_dict())
    torch.testing.assert_close(run(x), second(x), atol=0.02, rtol=0.02)


@torch.no_grad()
def test_a_write_is_seen_after_a_part_of_a_subclass_was_replaced():
    models = [nn.Linear(32, 16).bfloat16() for _ in range(3)]
    for model in models:
        quantization.quantize_(model, quantization.Int8WeightOnlyConfig())
    first, second, third = models
    run, x = compiled(first, freeze=True), torch.randn(40, 32).bfloat16()
    run(x)
    first.weight.qdata = second.weight.qdata.clone()
    torch.testing.assert_close(run(x), first(x), atol=0.02, rtol=0.02)
    first.load_state_dict(third.state_dict())
    torch.testing.assert_close(run(x), third(x), atol=0.02, rtol=0.02)


@torch.no_grad()
def test_packed_copies_go_when_the_model_does():
    def count_copies():
        gc.collect()
        return sum(
            type(x) is torch.Tensor and x.shape == (192 * 320 * 4,) for x in gc.get_objects()
        )

    model = nn.Linear(192, 320)
    compiled(model, freeze=True)(torch.randn(40, 192))
    assert count_copies() == 1
    del model
    assert count_copies() == 0


@torch.no_grad()
def test_a_change_to_how_a_weight_is_quantized_is_seen(compilations):
    model, x = nn.Sequential(nn.Linear(32, 16)), torch.randn(4, 32)
    other = copy.deepcopy(model)
    for each in (model, other):
        quantization.quantize_(each, quantization.Int8DynamicActivationInt8WeightConfig())
    run, weight = compiled(model), model[0].weight
    run(x)
    compiled(other)(x)
    assert len(compilations) == 1
    for name, value in [("act_pre_scale", torch.full((32,), 2.0)), ("act_quant_kwargs", None)]:
        setattr(weight, name, value)
        torch.testing.assert_close(run(x), model(x))
    assert len(compilations) == 3


@pytest.mark.parametrize("holder", ["argument", "attribute"])
@torch.inference_mode()
def test_only_parameters_and_buffers_are_frozen(holder):
    class Model(nn.Module):
        def forward(self, x, state=None):
            return x + (self.state if state is None else state).sum(0)

    model, x, state = Model(), torch.ones(8), torch.ones(4, 8)
    model.state, inputs = state, (x, state) if holder == "argument" else (x,)
    torch._dynamo.mark_static_address(state)
    run = compiled(model, freeze=True)
    run(*inputs)
    state.add_(1)  # Nothing records a write under inference_mode.
    assert torch.equal(run(*inputs), model(*inputs))


def test_a_frozen_call_leaves_the_model_as_it_was(tmp_path):
    model, x = nn.Sequential(nn.Linear(32, 16)), torch.randn(8, 32, requires_grad=True)
    quantization.quantize_(model, quantization.Int8WeightOnlyConfig())
    (want,), pending = torch.autograd.grad(model(x).sum(), x), model(x).sum()
    with torch.no_grad():
        compiled(model, freeze=True)(x.detach())
    assert torch.equal(torch.autograd.grad(pending, x)[0], want)
    torch.save(model.state_dict(), tmp_path / "weights")
    assert torch.equal(copy.deepcopy(model)(x), model(x))
    assert model.bfloat16()(x.bfloat16()).dtype == torch.bfloat16


@torch.no_grad()
def test_a_frozen_weight_can_be_swapped():
    model, x = Scaled(), torch.randn(8)
    run = compiled(model, freeze=True)
    run(x)
    torch.utils.swap_tensors(model.weight, Scaled().weight)
    assert torch.equal(run(x), model(x))


@pytest.mark.parametrize("freeze", [False, True])
@torch.no_grad()
def test_a_weight_that_gets_other_strides_is_read_by_them(freeze):
    model, x = nn.Linear(8, 8), torch.randn(3, 8)
    run = compiled(model, freeze=freeze)
    run(x)
    model.weight.data = model.weight.data.T
    torch.testing.assert_close(run(x), model(x))


@torch.no_grad()
def test_the_tensors_inside_a_subclass_are_frozen_and_named(compilations):
    model = nn.Sequential(nn.Linear(32, 16))
    quantization.quantize_(model, quantization.Int8WeightOnlyConfig())
    compiled(model, freeze=True)(torch.randn(4, 32))
    assert re.search(r'xi8> \{opmath.frozen\} loc\("[\w.]*weight.qdata"\)', compilations[0])
