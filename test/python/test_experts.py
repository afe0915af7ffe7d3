"""Mixtures of experts."""

import copy

import models
import pytest
import torch
from support import Bound, assert_exact, assert_same_bits, bf16, compiled, f32, f64, whole


def ends(*values):
    return torch.tensor(values, dtype=torch.int32)


def test_each_form_of_grouped_product():
    def function(x, w, offsets):
        by_rows = torch._grouped_mm(x, w.mT, offsets)
        return by_rows, torch._grouped_mm(w, x.T, offsets), torch._grouped_mm(w, w.mT)

    run, x, w = compiled(function), whole(16, 32, dtype=bf16), whole(3, 20, 32, dtype=bf16)
    for offsets in (ends(5, 5, 16), ends(0, 0, 16), ends(16, 16, 16), ends(1, 2, 16)):
        assert_same_bits(run(x, w, offsets), function(x, w, offsets))
    for offsets in (ends(5, 4, 16), ends(-1, 4, 16), ends(5, 6, 17)):
        with pytest.raises(RuntimeError, match="offsets of a grouped product"):
            run(x, w, offsets)


@torch.no_grad()
def test_quantized_experts_with_any_number_of_rows(compilations):
    import transformers.integrations.moe  # noqa: F401 (it registers the op)

    def function(codes, scale, x, offsets):
        return torch.ops.transformers.grouped_mm_fallback(x, (codes * scale).mT, offsets)

    model = Bound(function, whole(4, 48, 64, dtype=torch.int8), torch.full((4, 48, 1), 0.5))
    run = compiled(model)
    # Rows after the last group belong to no expert.
    for rows, offsets in ((2, ends(0, 1, 1, 2)), (9, ends(3, 3, 4, 7))):
        x = whole(rows, 64)
        torch._dynamo.mark_dynamic(x, 0)
        assert_same_bits(run(x, offsets), model(x, offsets))
    assert len(compilations) == 1


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((32, 16), "does not support aten._grouped_mm.*divide the sum"),
        ((2, 32, 16), "batch sizes have to match"),
    ],
)
def test_grouped_products_that_are_refused(shape, message):
    run = compiled(lambda *operands: torch._grouped_mm(*operands))
    with pytest.raises(RuntimeError, match=message):
        run(whole(16, 32, dtype=bf16), whole(*shape, dtype=bf16), ends(8, 8, 16))


def test_histc():
    def function(x):
        bounds = (8, 0, 7), (60, 0, 59), (7, -0.3, 1.1), (1, -2, 2)
        return [torch.histc(y, *bound) for y in (x, x.double()) for bound in bounds]

    special = torch.tensor([torch.nan, torch.inf, -torch.inf, -0.0])
    assert_exact(function, torch.cat([torch.arange(-20, 700) / 10, special]).view(4, -1))


@pytest.mark.parametrize("dtype", [f32, bf16])
@pytest.mark.filterwarnings("ignore:Dynamo detected a call")
@torch.no_grad()
def test_mixtral_compiles_with_its_routing(dtype):
    sizes = models.SMALL | {"num_hidden_layers": 1, "num_key_value_heads": 2}
    config = models.hf.MixtralConfig(vocab_size=99, num_local_experts=4, **sizes)
    model = models.hf.MixtralForCausalLM(config).eval().to(dtype)
    experts = model.model.layers[0].mlp.experts
    for weight in experts.parameters():
        weight.mul_(16)  # Or they would hardly reach the logits.
    wide = copy.deepcopy(model).to(f64)
    wide.set_experts_implementation("eager")
    run, prompts = compiled(model), torch.randint(3, 99, (2, 1, 6))
    got = torch.cat([run(prompt).logits for prompt in prompts])
    eager, exact = (torch.cat([m(prompt).logits for prompt in prompts]) for m in (model, wide))
    assert (got - exact).norm() <= 2 * (eager - exact).norm()
