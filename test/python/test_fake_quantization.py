import pytest
import torch
from support import assert_exact, assert_same_bits, bf16, compiled, every, f16, f32, f64, whole

aten, i32 = torch.ops.aten, torch.int32
SPECIAL = [torch.nan, torch.inf, -torch.inf, 1e30, -1e30, 1e10, -0.0, 0.0, -1e-3, 1e-42]


def near_ties(scale):
    """Where the order of rounding and shifting shows, and whether they are fused."""
    ties = (torch.arange(-140, 140) + 0.5) * scale
    neighbours = [ties.nextafter(torch.tensor(end)) for end in (-torch.inf, torch.inf)]
    return torch.cat([ties, *neighbours, torch.tensor(SPECIAL)])


def test_values_and_masks_equal_eagers():
    def function(scale, zero_point, *inputs):
        results = []
        for x in inputs:
            rows = x.expand(3, -1)
            results += [
                aten.fake_quantize_per_tensor_affine_cachemask(x, 0.1, 3, -128, 127),
                aten.fake_quantize_per_channel_affine_cachemask(rows, scale, zero_point, 0, -8, 99),
                aten.fake_quantize_per_channel_affine_cachemask(
                    rows.T, scale, zero_point * 0.75, 1, -8, 99
                ),
            ]
        return results

    inputs = near_ties(0.1), near_ties(0.1).to(f64), every(f16), every(bf16)
    assert_exact(
        function, torch.tensor([0.1, 0.3, 4]), torch.tensor([7, 0, -8], dtype=i32), *inputs
    )


def test_parameters_in_tensors_and_the_switch():
    def function(x, scale, zero_point, enabled):
        return aten._fake_quantize_per_tensor_affine_cachemask_tensor_qparams(
            x, scale, zero_point, enabled, 0, 255
        )

    run = compiled(function)
    for enabled in (0, 1):
        inputs = near_ties(0.3), torch.tensor([0.3]), torch.tensor(101.7), torch.tensor([enabled])
        assert_same_bits(run(*inputs), function(*inputs))


def differentiate(function, inputs):
    results = function(*inputs)
    torch.manual_seed(1)
    gradients = [
        torch.autograd.grad(y, inputs, whole(*y.shape), retain_graph=True, materialize_grads=True)
        for y in results
    ]
    return results, gradients


def test_gradients_equal_eagers():
    """Every number is a small multiple of 1/64, so the sums are exact in any order."""

    def function(x, scale, zero_point):
        fixed = scale.detach(), zero_point.detach().int()
        return (
            torch.fake_quantize_per_tensor_affine(x, 0.25, 3, -8, 7),
            torch.fake_quantize_per_tensor_affine(x, fixed[0][0], fixed[1][0], -8, 7),
            torch.fake_quantize_per_channel_affine(x, *fixed, 1, -9, 9),
            torch._fake_quantize_learnable_per_tensor_affine(
                x, scale[:1], zero_point[:1], -8, 7, 2
            ),
            torch._fake_quantize_learnable_per_tensor_affine(x, scale[1:2], zero_point[1:2], -8, 7),
            torch._fake_quantize_learnable_per_channel_affine(x, scale, zero_point, 1, -8, 7, 0.5),
        )

    inputs = (
        whole(5, 3, 67, bound=200) / 64,
        torch.tensor([0.25, 0.5, 0.125]),
        torch.tensor([2.5, -3.2, 9]),
    )
    inputs = [x.requires_grad_() for x in inputs]
    got, want = (differentiate(f, inputs) for f in (compiled(function), function))
    assert_same_bits(got[0], want[0])
    # Autograd adds the zeros of the unused results, which loses the sign of a zero.
    torch.testing.assert_close(got[1], want[1], rtol=0, atol=0)


@pytest.mark.parametrize(
    ("scale", "zero_point", "bounds", "message"),
    [
        (
            torch.ones(3),
            torch.zeros(3, dtype=i32),
            (-8, 7),
            r"\[3\] does not fit 4 channels|consistent",
        ),
        (torch.ones(4, dtype=f64), torch.zeros(4, dtype=i32), (-8, 7), "(?i)scale must be float"),
        (torch.ones(4), torch.zeros(4), (7, -8), "quant_min"),
        (torch.ones(4), torch.full((4,), 8, dtype=i32), (-8, 7), "`zero_point` must be between"),
    ],
)
def test_bad_parameters(scale, zero_point, bounds, message):
    def function(x, scale, zero_point):
        return torch.fake_quantize_per_channel_affine(x, scale, zero_point, 0, *bounds)

    with pytest.raises(RuntimeError, match=message):
        compiled(function)(torch.ones(4, 5, dtype=f32), scale, zero_point)
