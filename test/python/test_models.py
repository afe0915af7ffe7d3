import copy

import models
import pytest
import torch
import torchao.quantization as ao
from support import bf16, compiled, f32, f64, skip_on_old_torch, swept
from torch.utils import _pytree as pytree


def call(model, inputs, dtype):
    inputs = pytree.tree_map(lambda x: x.to(dtype) if x.is_floating_point() else x, inputs)
    output = model(**inputs)
    return (output if isinstance(output, torch.Tensor) else output[0]).double()


@pytest.mark.parametrize("name", models.MODELS)
@pytest.mark.parametrize("kind", ["f32", "int8", *swept("bf16")])
@torch.no_grad()
def test_within_twice_eagers_error(name, kind):
    if name in ("t5", "whisper"):
        skip_on_old_torch("Dynamo cannot trace the copy of its config")
    model, inputs = models.MODELS[name]()
    dtype = f32 if kind == "f32" else bf16
    model = model.eval().to(dtype)
    wide = copy.deepcopy(model).to(f64)
    if kind == "int8":
        ao.quantize_(model, ao.Int8WeightOnlyConfig())
        for own, other in zip(model.modules(), wide.modules(), strict=True):
            if isinstance(own, torch.nn.Linear):
                other.weight = torch.nn.Parameter(own.weight.qdata.double() * own.weight.scale)
    exact = call(wide, inputs, f64)
    got, eager = (call(m, inputs, dtype) for m in (compiled(model, freeze=kind == "int8"), model))
    assert (got - exact).norm() <= 2 * (eager - exact).norm()


@pytest.mark.parametrize("cache", ["dynamic", "static"])
@torch.no_grad()
def test_generating_compiles_at_most_three_graphs(cache, compilations):
    model = models.llama()[0].eval()
    prompts = [torch.randint(3, 99, (1, length)) for length in range(3, 33, 3)]
    options = {
        "max_new_tokens": 4,
        "min_new_tokens": 4,
        "do_sample": False,
        "disable_compile": True,
    }

    def generate(prompt):
        given = models.hf.StaticCache(model.config, max_cache_len=40) if cache == "static" else None
        return model.generate(prompt, past_key_values=given, **options)

    want = list(map(generate, prompts))
    model.forward = compiled(model.forward, dynamic=True if cache == "dynamic" else None)
    assert all(map(torch.equal, map(generate, prompts), want))
    assert len(compilations) <= 3


@torch.no_grad()
def test_a_token_out_of_range_raises():
    run = compiled(models.llama()[0].eval())
    with pytest.raises(IndexError, match="index out of range"):
        run(torch.tensor([[5, 99]]))
