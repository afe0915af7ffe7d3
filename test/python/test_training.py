import copy

import pytest
import torch
import torch.nn.functional as F
from support import (
    Bound,
    assert_as_accurate,
    assert_same_bits,
    bf16,
    compiled,
    f16,
    f32,
    swept,
    whole,
    with_gradients,
)
from torch import nn


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(50, 32)
        self.norm = nn.LayerNorm(32)
        self.block = nn.Sequential(nn.Linear(32, 64), nn.GELU(), nn.Dropout(0.1), nn.Linear(64, 32))
        self.head = nn.Linear(32, 10)

    def forward(self, tokens, labels):
        x = self.embed(tokens)
        x = x + self.block(self.norm(x))
        return F.cross_entropy(self.head(F.silu(x).mean(1)), labels)


def train(model, run, autocast):
    torch.manual_seed(1)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-2)
    losses = []
    for _ in range(50):
        tokens = torch.randint(50, (64, 4))
        with torch.autocast("cpu", bf16, enabled=autocast):
            loss = run(tokens, tokens[:, 0] % 10)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    return torch.tensor(losses)


@pytest.mark.parametrize("autocast", [False, True])
def test_bf16_training_follows_eager(autocast):
    eager = Network().to(f32 if autocast else bf16)
    ours = copy.deepcopy(eager)
    want, got = train(eager, eager, autocast), train(ours, compiled(ours), autocast)
    assert want[-5:].mean() < 0.8 * want[0]
    torch.testing.assert_close(got, want, rtol=0.02, atol=0)


@pytest.mark.parametrize("dtype", [f32, bf16])
def test_random_ops_draw_from_pytorchs_generator(dtype):
    def program(x):
        return F.dropout(x * 2, 0.3) + torch.rand_like(x), torch.randn(5) * 2

    x, results = torch.randn(9, 40).to(dtype), []
    for run in (program, compiled(program)):
        torch.manual_seed(3)
        results.append((run(x), run(x)))
    assert_same_bits(*results)


def loss(function, **options):
    return lambda x, t: [function(x, t, reduction=r, **options) for r in ("none", "mean", "sum")]


FUNCTIONS = {
    **{
        name: lambda x, _, name=name: [getattr(F, name)(x)]
        for name in "elu gelu glu hardshrink hardsigmoid hardswish hardtanh leaky_relu logsigmoid "
        "mish relu rrelu selu sigmoid silu softplus softshrink tanh".split()
    },
    "elu_": lambda x, _: [F.elu(x * 1, 1.3, inplace=True)],
    "gelu_tanh": lambda x, _: [F.gelu(x, approximate="tanh")],
    "logit": lambda _, t: [t.logit(), t.logit(0.1)],
    "prelu": lambda x, t: [F.prelu(x, t[0])],
    "softmax": lambda x, _: [x.softmax(0), x.softmax(1)],
    "log_softmax": lambda x, _: [x.log_softmax(1)],
    "layer_norm": lambda x, t: [F.layer_norm(x, [12], t[0], t[1])],
    "group_norm": lambda x, t: [F.group_norm(x.view(4, 4, 6), 2, t[0, :4], t[1, :4])],
    "batch_norm": lambda x, t: [F.batch_norm(x, None, None, t[0], t[1], training=True)],
    "mse": loss(F.mse_loss),
    "smooth_l1": loss(F.smooth_l1_loss, beta=0.75),
    "huber": loss(F.huber_loss, delta=0.75),
    "soft_margin": lambda x, t: loss(F.soft_margin_loss)(x, t.detach()),
    "binary_cross_entropy": lambda x, t: loss(F.binary_cross_entropy)(t, (x > 0).to(x.dtype)),
}


def differentiate(function, dtype, x, t, weights):
    """Each result and its gradients. The weights are powers of two, which no type rounds."""
    inputs = [value.to(dtype).requires_grad_() for value in (x, t)]
    results = []
    for y in function(*inputs):
        seed = weights[: y.numel()].view(y.shape).to(dtype)
        results += [y, *torch.autograd.grad(y, inputs, seed, True, materialize_grads=True)]
    return [result.detach() for result in results]


@pytest.mark.parametrize("dtype", [f32, bf16, *swept(f16)])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_gradients(name, dtype):
    x, t = (torch.randn(8, 12) * 2).to(dtype), (torch.rand(8, 12) * 0.9 + 0.05).to(dtype)
    arguments = x, t, 2.0 ** torch.randint(-2, 3, (96,))
    function = FUNCTIONS[name]
    with torch._functorch.config.patch(donated_buffer=False):
        got = differentiate(compiled(function), dtype, *arguments)
    eager = differentiate(function, dtype, *arguments)
    exact = differentiate(function, torch.float64, *arguments)
    for g, e, wide in zip(got, eager, exact, strict=True):
        assert_as_accurate(g, e, wide, wide.abs().max())


def attend(masking):
    mask = torch.rand(2, 1, 9, 9) < 0.7
    mask[0, 0, 3] = False
    options = {"causal": {"is_causal": True}, "masked": {"attn_mask": mask, "scale": 0.3}}[masking]
    return lambda q, k, v: F.scaled_dot_product_attention(q, k, v, enable_gqa=True, **options)


@pytest.mark.parametrize(
    ("masking", "dtype", "dynamic"), [("causal", bf16, True), ("masked", f32, False)]
)
def test_the_gradients_of_attention(masking, dtype, dynamic):
    function, inputs = attend(masking), [torch.randn(2, n, 9, 16).to(dtype) for n in (6, 3, 3)]
    got = with_gradients(compiled(function, dynamic))(*inputs)
    eager = with_gradients(function)(*inputs)
    exact = with_gradients(function)(*(x.double() for x in inputs))
    for g, e, wide in zip(got, eager, exact, strict=True):
        assert_as_accurate(g, e, wide, wide.abs().max())


def test_attentions_gradient_is_right_if_it_falls_back():
    q, k, v = (torch.randn(2, n, 9, 16) for n in (6, 3, 3))
    y, *want = with_gradients(attend("causal"))(q, k, v)
    seed = (torch.arange(y.numel()) % 5 - 2.0).view(y.shape)
    compiled(torch.neg)(q)  # Registers the op.
    got = torch.ops.opmath.attention_backward(seed, q, k, v, None, True, None)
    torch.testing.assert_close(got, want)


@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
def test_the_gradients_of_an_embedding_bag(mode):
    def program(table, indices, offsets, *weights):
        options = {"mode": mode, "padding_idx": 2, "include_last_offset": mode == "mean"}
        return F.embedding_bag(
            indices, table, offsets, per_sample_weights=[*weights, None][0], **options
        )

    indices, offsets = torch.tensor([4, 1, 2, 2, 0, 4, 4, 3, 5]), torch.tensor([0, 3, 3, 4, 9])
    inputs = whole(7, 19, bound=2), indices, offsets, *[whole(9)] * (mode == "sum")
    got = with_gradients(compiled(program))(*inputs)
    torch.testing.assert_close(got, with_gradients(program)(*inputs))


def test_a_backward_graph_repeats_cheap_work_and_saves_no_wide_weight():
    def program(codes, x):
        hidden = F.linear(x, codes.to(bf16) * 0.125)
        return (F.silu(hidden) * hidden.float().square().mean(-1, keepdim=True)).sum()

    saved = set()

    def record(tensor):
        saved.add((tensor.dtype, *tensor.shape))
        return tensor

    model = Bound(program, whole(96, 64, dtype=torch.int8))
    x = whole(8, 64, dtype=bf16, bound=1).requires_grad_()
    with torch.autograd.graph.saved_tensors_hooks(record, lambda tensor: tensor):
        loss = compiled(model)(x)
    assert saved == {(torch.int8, 96, 64), (bf16, 8, 96), (f32, 8, 1)}
    torch.testing.assert_close(
        *(torch.autograd.grad(y, x) for y in (loss, model(x))), rtol=0.02, atol=8
    )
