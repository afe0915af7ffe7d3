"""Strides, aliasing and lazily negated tensors. test_opinfo.py checks the strides of each op."""

import opmath
import pytest
import torch
import torch.nn.functional as F
from support import (
    Bound,
    assert_exact,
    assert_same_bits,
    assert_same_memory,
    compiled,
    whole,
)

LAYOUTS = {
    "contiguous": lambda x: x,
    "channels-last": lambda x: x.contiguous(memory_format=torch.channels_last),
    "transposed": lambda x: x.mT.contiguous().mT,
    "gaps": lambda x: torch.stack([x, x], -1)[..., 1],
}


@pytest.fixture(params=LAYOUTS)
def lay_out(request):
    return LAYOUTS[request.param]


@pytest.mark.parametrize("dynamic", [False, True])
def test_ops_whose_fake_kernels_choose_other_strides(lay_out, dynamic):
    def program(x, y):
        rolled = x.roll(1, 0), x.roll((1, 2), (1, 3)), x.roll(0, 1), x.roll(3)
        norms = F.group_norm(x, 2), F.batch_norm(x, None, None, training=True)
        return *rolled, *norms, x.copysign(y), y.copysign(x), F.channel_shuffle(x, 2)

    x, y = lay_out(whole(2, 4, 3, 5)), whole(2, 4, 3, 5)
    torch.testing.assert_close(compiled(program, dynamic)(x, y), program(x, y), check_stride=True)


def test_as_strided_sees_those_strides(lay_out):
    assert_exact(lambda x: x.roll(1, 0).as_strided((6, 8), (8, 1)) + 0, lay_out(whole(2, 3, 2, 4)))


def test_random_ops_give_eagers_draws(lay_out):
    def program(x):
        dropped = F.dropout(x, 0.5), F.dropout2d(x, 0.5), F.alpha_dropout(x, 0.5, True)
        made = torch.rand_like(x), torch.bernoulli(x), torch.bernoulli(x, 0.5), x.bernoulli(0.5)
        filled = (x * 1).bernoulli_(0.5), (x * 1).uniform_(), (x * 1)[..., ::2].normal_() + 0
        return *dropped, *made, *filled, F.rrelu(x - 0.5, training=True), x.normal_() + 0

    def draw(function):
        torch.manual_seed(1)
        return function(lay_out(torch.rand(2, 3, 6, 8)))

    torch.testing.assert_close(draw(compiled(program)), draw(program), check_stride=True)


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_written_tensor_keeps_its_strides(lay_out, dynamic):
    def program(x):
        x.masked_fill_(x > 3, 1)
        first = x * 2
        x.zero_()
        x += first
        return first, x.flatten(), x + 1

    got, want = (lay_out(torch.arange(120.0).view(2, 3, 4, 5)) for _ in range(2))
    got, want = [got, *compiled(program, dynamic)(got)], [want, *program(want)]
    assert_same_bits(got, want)
    assert_same_memory(got, want)


def test_an_exported_program_sees_the_strides_of_a_written_tensor(tmp_path):
    def program(x):
        summed = torch.ops.aten.cumsum_(x.T * 2, 0)
        return (x.T * 2).tril_().as_strided((6,), (1,)) + 0, summed.T.view(-1)

    opmath.export(program, x := whole(2, 3), tmp_path / "a")
    assert_same_bits(opmath.load(tmp_path / "a")(x), program(x))
    assert_exact(program, x)


def test_a_view_of_a_written_input_with_dynamic_sizes():
    def program(x):
        x[:, :-1].add_(1)
        return x[:, : x.shape[1] // 2], x.T[1]

    run = compiled(program, dynamic=True)
    for take in (lambda x: x[:, :6], lambda x: x[1:, 2:9]):
        got, want = (f(take(torch.arange(40.0).view(4, 10))) for f in (run, program))
        torch.testing.assert_close(got, want, check_stride=True)


@pytest.mark.filterwarnings("ignore::opmath.FallbackWarning")
def test_the_gradient_of_an_update_to_one_column():
    def loss(x):
        y = x * 2
        y[:, 1] *= 3
        return y.sum()

    gradient, x = torch.func.grad(loss), whole(4, 3)
    assert_same_bits(compiled(gradient, fallback=True)(x), gradient(x))


@pytest.mark.parametrize("offset", [-1, 0, 2])
def test_writing_a_diagonal(offset):
    def program(x):
        return x.diagonal_scatter(x.diagonal(offset, 2, 0) * 2, offset, 2, 0)

    assert_exact(program, whole(6, 2, 4))


def negated(*shape):
    return torch._neg_view(whole(*shape) + 0.5)


@pytest.mark.parametrize("freeze", [False, True])
def test_negated_inputs_and_weights(freeze):
    model = Bound(lambda w, x, y: (x @ (w * 2) + y, x[1:].T), negated(4, 4))
    assert_exact(model, negated(3, 4), whole(3, 4), freeze=freeze)


def test_a_negated_input_is_written():
    x, want = negated(5), whole(5)
    compiled(lambda x, y: x.copy_(y + 1))(x, want - 1)
    assert x.tolist() == want.tolist()


@pytest.mark.filterwarnings("ignore::opmath.FallbackWarning")
def test_parts_of_a_conjugated_input():
    z = torch.complex(whole(5), whole(5) + 0.5)
    assert_exact(lambda z, w: z.imag * 2 + w.conj().imag + z.real, z.conj(), z, fallback=True)


@pytest.mark.parametrize("make", [negated, torch._efficientzerotensor])
def test_a_lazy_gradient(make):
    x, gradient = whole(67).requires_grad_(), make(67)
    compiled(lambda x: x * 2)(x).backward(gradient)
    assert x.grad.tolist() == (gradient.clone() * 2).tolist()


def test_an_artifact_with_negated_weights_and_inputs(tmp_path):
    model = Bound(lambda w, b, x: x @ w + b, negated(32, 32), negated(32))
    x = negated(9, 32)
    for example in (x, x.resolve_neg()):
        opmath.export(model, example, tmp_path / "m.opmath")
        assert_same_bits(opmath.load(tmp_path / "m.opmath")(x), model(x))
