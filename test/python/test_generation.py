"""`opmath.compile_generation`."""

import argparse
import copy
import pickle
import threading

import emulator
import numpy as np
import opmath
import pytest
import torch
import transformers as hf
from checkpoints import EXPERTS, make_model, write_gguf
from opmath._generation import forward, identity, tracing
from support import bf16, f32

PROMPT = torch.tensor([[1, 5, 90, 7, 33, 8, 21]])
LONG_ROPE = {"rope_type": "longrope", "short_factor": [1.0] * 16, "long_factor": [3.0] * 16}
BATCH = {
    "input_ids": torch.tensor([[0, 0, 4, 9, 11], [3, 8, 2, 70, 6]]),
    "attention_mask": torch.tensor([[0, 0, 1, 1, 1], [1, 1, 1, 1, 1]]),
}


def make(model_type="llama", dtype=f32, **fields):
    return make_model(model_type, dtype, **{"num_hidden_layers": 2} | fields)


def generate(model, *args, seed=0, **kwargs):
    torch.manual_seed(seed)
    settings = {"max_new_tokens": 5, "min_new_tokens": 5, "do_sample": False, "pad_token_id": 0}
    settings |= {"return_dict_in_generate": True, "output_logits": True}
    return model.generate(*args, **settings | kwargs)


def assert_generates_alike(model, eager, *args, **kwargs):
    got, want = generate(model, *args, **kwargs), generate(eager, *args, **kwargs)
    assert torch.equal(got.sequences, want.sequences)
    torch.testing.assert_close(got.logits, want.logits, atol=1e-4, rtol=1e-4)


def compile_copy(eager, **options):
    return opmath.compile_generation(copy.deepcopy(eager), **{"fallback": False} | options)


@pytest.fixture(scope="module")
def pair():
    torch.manual_seed(0)
    eager = make()
    return compile_copy(eager), eager


@pytest.fixture
def traces(monkeypatch):
    """The path of each layer that is traced."""
    paths, trace_layer = [], tracing._Tracer._trace_layer

    def record(self, layer, path, *rest):
        paths.append(path)
        return trace_layer(self, layer, path, *rest)

    monkeypatch.setattr(tracing._Tracer, "_trace_layer", record)
    return paths


def test_one_model_through_the_features_of_generate(pair, compilations, monkeypatch):
    model, eager = pair
    for length in (1, 2, 7):
        assert_generates_alike(*pair, PROMPT[:, :length])
    assert_generates_alike(*pair, PROMPT, do_sample=True, top_k=20, temperature=2.0)
    assert_generates_alike(*pair, PROMPT, use_cache=False)
    assert_generates_alike(*pair, PROMPT, cache_implementation="static")
    with torch.inference_mode():
        assert_generates_alike(*pair, PROMPT)
    monkeypatch.setattr(forward, "_CHUNK_TOKENS", 3)
    assert_generates_alike(*pair, PROMPT)
    assert not compilations

    class Streamer(list):
        put, end = list.append, lambda self: None

    sequences = generate(model, PROMPT, streamer=(streamer := Streamer())).sequences
    assert torch.equal(torch.cat([x.flatten() for x in streamer]), sequences[0])

    assert_generates_alike(*pair, **BATCH)
    count = len(compilations)
    assert_generates_alike(*pair, PROMPT, num_beams=3)
    assert len(compilations) == count
    assert_generates_alike(*pair, PROMPT.repeat(1, 2), prompt_lookup_num_tokens=3)
    assert_generates_alike(*pair, inputs_embeds=eager.get_input_embeddings()(PROMPT))


def test_a_cache_continues_a_text_in_both_directions(pair):
    want = generate(pair[1], PROMPT, max_new_tokens=10, min_new_tokens=10).sequences
    for first, second in (pair, pair[::-1], pair[:1] * 2):
        start = generate(first, PROMPT)
        assert torch.equal(generate(second, start.sequences, cache=start.cache).sequences, want)
        assert start.cache.get_seq_length() == want.shape[1] - 1


def test_changed_weights_are_seen_and_copies_are_independent(pair):
    model, eager = copy.deepcopy(pair[0]), copy.deepcopy(pair[1])
    assert_generates_alike(model, eager, PROMPT)
    for each in (model, eager):
        with torch.no_grad():
            each.model.layers[1].mlp.up_proj.weight.mul_(-30)
    assert_generates_alike(model, eager, PROMPT)
    assert_generates_alike(pickle.loads(pickle.dumps(model)), eager, PROMPT)
    assert_generates_alike(*pair, PROMPT)

    # PyTorch keeps no record of this write.
    for each in (model, eager):
        each.model.layers[0].mlp.down_proj.weight.data.mul_(20)
    assert_generates_alike(opmath.compile_generation(model), eager, PROMPT)


def test_a_plan_is_cached_by_structure_and_code(traces, monkeypatch):
    eager = make(num_hidden_layers=3, rms_norm_eps=1e-3)
    compile_copy(eager)
    assert traces == ["model.layers.0"] * 2
    other = make(num_hidden_layers=3, rms_norm_eps=1e-3)
    assert_generates_alike(compile_copy(other), other, PROMPT)
    assert len(traces) == 2

    code = hf.models.llama.modeling_llama
    monkeypatch.setattr(code, "rotate_half", lambda x: 9 * x)
    assert_generates_alike(compile_copy(eager), eager, PROMPT)
    assert len(traces) == 4


def test_layers_that_differ_in_any_attribute_are_not_alike():
    def describe(setting):
        module = torch.nn.Identity()
        module.setting = setting
        return identity.Describer().describe(module)

    for make_setting in (
        np.float32,
        np.arange,
        lambda n: argparse.Namespace(n=n),
        lambda n: lambda: n,
    ):
        assert describe(make_setting(2)) == describe(make_setting(2)) != describe(make_setting(3))


def test_what_cannot_be_described_is_refused_each_time():
    describer, parts = identity.Describer(), [threading.Lock()]
    for _ in range(2):
        with pytest.raises(identity.UndescribableError):
            describer.describe(parts)


def test_a_layer_that_computes_with_its_index_is_traced_alone(monkeypatch):
    attention = hf.models.llama.modeling_llama.LlamaAttention
    original = attention.forward

    def scaled(self, *args, **kwargs):
        output, weights = original(self, *args, **kwargs)
        return output * (9 if self.layer_idx == 1 else 1), weights

    monkeypatch.setattr(attention, "forward", scaled)
    eager = make()
    assert_generates_alike(compile_copy(eager), eager, PROMPT)


@pytest.mark.parametrize(
    ("model_type", "fields"),
    [
        ("gpt2", {}),
        # Its frequencies change, in a buffer, once the text is longer than 8 tokens.
        (
            "phi3",
            {
                "rope_parameters": LONG_ROPE,
                "original_max_position_embeddings": 8,
                "pad_token_id": 0,
            },
        ),
        ("gemma2", {"sliding_window": 3, "head_dim": 32, "attn_implementation": "eager"}),
    ],
)
def test_other_architectures(model_type, fields):
    eager = make(model_type, **fields)
    assert_generates_alike(compile_copy(eager), eager, PROMPT)


def test_a_mixture_compiles_with_its_routing():
    eager = make("mixtral", **EXPERTS)
    assert_generates_alike(compile_copy(eager), eager, PROMPT)


def test_a_quantized_model_keeps_one_packed_copy(tmp_path):
    eager = write_gguf(tmp_path / "m.gguf", make(), types=["Q4_0"])
    model = opmath.from_pretrained(tmp_path, gguf_file="m.gguf")
    opmath.compile_generation(model, fallback=False)
    assert_generates_alike(model, eager, PROMPT)
    programs = model.generate.get_decoder()._programs.values()
    entries = [
        x for program in programs if program._prepared for x in program._prepared._entries.values()
    ]
    packed = {x.data_ptr(): x.nbytes for entry in entries for x in entry.results}
    assert 0.5 < sum(packed.values()) / (tmp_path / "m.gguf").stat().st_size < 1.2


def test_torchao_weights_in_bf16():
    from torchao import quantization as ao

    eager = make(dtype=bf16)
    ao.quantize_(eager, ao.Int8WeightOnlyConfig())
    got, want = (generate(x, PROMPT).logits for x in (compile_copy(eager), eager))
    assert (got[0] - want[0]).norm() < 0.02 * want[0].norm()


def test_on_a_gpu(gpu):
    eager = make(num_hidden_layers=1)
    model = compile_copy(eager, max_length=16)
    emulator.take_calls()
    assert_generates_alike(model, eager, PROMPT[:, :3], max_new_tokens=3, min_new_tokens=3)
    calls = emulator.take_calls()
    assert calls.count("cuGraphInstantiate") == 1
    assert calls.count(f"cuGraphLaunch {emulator.STREAM}") == 2 * len(gpu.orders)


def test_a_text_past_the_length_is_refused(pair):
    with pytest.raises(ValueError, match=r"the prompt has 4097 tokens.*compiled for 4096"):
        generate(pair[0], torch.ones(1, 4097, dtype=torch.long))
    with pytest.raises(ValueError, match="the text has reached 4097 tokens"):
        generate(pair[0], torch.ones(1, 4095, dtype=torch.long))
    with pytest.raises(ValueError, match="does not support the argument output_attentions"):
        generate(pair[0], PROMPT, output_attentions=True)
    with pytest.raises(IndexError, match="index out of range"):
        generate(pair[0], PROMPT + 1000)
    assert_generates_alike(*pair, PROMPT)


def branch_on_length(module, inputs):
    return inputs[0] * 2 if inputs[0].shape[1] > 10 else None


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda: make().train(), "training mode"),
        (lambda: make().model, "no language-model head"),
        (lambda: make("mamba"), "its state is not a cache of keys and values"),
        (
            lambda: make(rope_parameters={"rope_type": "dynamic", "factor": 2.0}),
            "tracing it failed",
        ),
        (
            lambda: (m := make(), m.model.norm.register_forward_pre_hook(branch_on_length))[0],
            "length",
        ),
    ],
)
def test_a_model_that_cannot_be_served_is_left_as_it_was(build, reason):
    model = build()
    before = [dict(vars(module)) for module in model.modules()]
    with pytest.raises(opmath.CompileError, match=f"cannot generate with .*{reason}"):
        opmath.compile_generation(model)
    for module, attributes in zip(model.modules(), before, strict=True):
        assert vars(module).keys() == attributes.keys()
        assert all(value is attributes[name] for name, value in vars(module).items())


def test_bad_arguments():
    with pytest.raises(TypeError, match="needs a transformers model, not Linear"):
        opmath.compile_generation(torch.nn.Linear(2, 2))
    with pytest.raises(ValueError, match="max_length must be a positive integer"):
        opmath.compile_generation(make(), max_length=0)
    with pytest.raises(ValueError, match="no option 'speed'"):
        opmath.compile_generation(make(), speed=1)
