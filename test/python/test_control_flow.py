"""`torch.cond`, `torch.while_loop`, and `scf` ops in a file."""

import numpy as np
import opmath
import pytest
import torch
import torch.nn.functional as F
from support import Bound, assert_same_bits, bf16, compiled, run_module, whole


def assert_follows_eager(function, *calls, **options):
    """One compilation serves all `calls`."""
    program = compiled(function, **options)
    with torch.no_grad():
        for inputs in calls:
            copies = [x.clone() for x in inputs]
            assert_same_bits(program(*copies), function(*inputs))
            assert_same_bits(copies, inputs)


def branch(x, y):
    a, b = torch.cond(
        x.sum() > 0,
        lambda x, y: (x * 2, y.t().contiguous() + 1),
        lambda x, y: (torch.cond(y.sum() > 0, torch.neg, torch.abs, (x,)), y.t().contiguous()),
        (x, y),
    )
    return a + x, b, a


def swap(count, a, b):
    """Each carried tensor is made from the other's old value."""

    def step(i, a, b):
        return i + 1, b.clone(), torch.cond(i % 2 == 0, torch.add, torch.sub, (a, b)).flip(0)

    return torch.while_loop(lambda i, a, b: i < count, step, (torch.tensor(0), a, b))[1:], a


def fill(count, rows):
    def step(i, rows):
        def double(j, row):
            return j + 1, row * 2

        row = rows.index_select(0, i[None])
        row = torch.while_loop(lambda j, _: j < i, double, (torch.tensor(0), row))[1]
        return i + 1, rows.index_copy(0, (i + 1)[None], row + 1)

    return torch.while_loop(lambda i, _: i < count, step, (torch.tensor(0), rows))[1]


def check_branches(**options):
    signs = (1, 1), (-1, 1), (-1, -1)
    calls = [(whole(3, 5).abs() * s + s, (whole(2, 4).abs() * t + t).to(bf16)) for s, t in signs]
    assert_follows_eager(branch, *calls, **options)


def check_loops(size):
    calls = [(torch.tensor(n), *whole(2, size, dtype=torch.uint8)) for n in (0, 1, 6)]
    assert_follows_eager(swap, *((n, a.clone(), b.clone()) for n, a, b in calls))


def test_branches():
    check_branches()


def test_a_loop_on_several_threads():
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        check_loops(1 << 19)
    finally:
        torch.set_num_threads(threads)


def test_nested_loops_and_a_failed_check():
    assert_follows_eager(fill, (torch.tensor(3), whole(4, 5)))
    with pytest.raises(IndexError, match="out of range"):
        compiled(fill)(torch.tensor(2**62), whole(4, 5))


def test_a_gpu_follows_control_flow(gpu):
    check_branches()
    check_loops(40)
    with pytest.raises(IndexError, match="out of range"):
        compiled(fill)(torch.tensor(2**62), whole(4, 5))


def test_dynamic_sizes_pass_through(compilations):
    def halve(x):
        (x,) = torch.while_loop(lambda x: x.abs().amax() > 1, lambda x: (x / 2,), (x,))
        return torch.cond(x.sum() > 0, lambda x: torch.cat([x, x]), lambda x: x.repeat(2, 1), (x,))

    assert_follows_eager(halve, (whole(3, 8),), (whole(9, 8),), dynamic=True)
    assert len(compilations) == 1


def test_a_frozen_weight_is_packed_once_for_a_loop():
    def recur(codes, scale, x):
        weight = codes.to(x.dtype) * scale

        def step(i, x):
            return i + 1, F.linear(x, weight).sign()

        return torch.while_loop(lambda i, _: i < 3, step, (torch.tensor(0), x))[1]

    model = Bound(recur, whole(256, 256, dtype=torch.int8), torch.full((256, 1), 0.5))
    x = whole(16, 256)
    assert_follows_eager(model, (x,), freeze=True)
    assert "packed once" in str(opmath.explain(model, x, freeze=True))


def test_gradients_of_a_branch():
    def choose(x, w):
        return torch.cond(x.sum() > 0, lambda x, w: x @ w, lambda x, w: (x * x) @ w, (x, w)).sum()

    for sign in (1, -1):
        x, w = (whole(3, 4).abs() * sign).requires_grad_(), whole(4, 2).requires_grad_()
        want = torch.autograd.grad((x @ w if sign > 0 else (x * x) @ w).sum(), (x, w))
        assert_same_bits(torch.autograd.grad(compiled(choose)(x, w), (x, w)), want)


def test_a_refusal_names_the_op_in_the_branch():
    def refuse(x):
        return torch.cond(x.sum() > 0, torch.special.bessel_j0, torch.clone, (x,))

    with pytest.raises(Exception, match=r"does not support cond: .*bessel_j0"):
        compiled(refuse)(torch.ones(2, 2))


ROWS = np.arange(12, dtype=np.float32).reshape(4, 3) - 4

SCAN = """
func.func private @accumulate(%sum: tensor<3xf32>, %row: tensor<3xf32>) -> tensor<3xf32> {
  %0 = arith.addf %sum, %row : tensor<3xf32>
  return %0 : tensor<3xf32>
}
func.func @main(%x: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zeros = arith.constant dense<0.0> : tensor<3xf32>
  %empty = tensor.empty() : tensor<4x3xf32>
  %y:2 = scf.for %i = %c0 to %c4 step %c1 iter_args(%sums = %empty, %sum = %zeros)
      -> (tensor<4x3xf32>, tensor<3xf32>) {
    %row = tensor.extract_slice %x[%i, 0] [1, 3] [1, 1] : tensor<4x3xf32> to tensor<3xf32>
    %next = func.call @accumulate(%sum, %row) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
    %place = affine.apply affine_map<(i) -> (3 - i)>(%i)
    %filled = tensor.insert_slice %next into %sums[%place, 0] [1, 3] [1, 1]
        : tensor<3xf32> into tensor<4x3xf32>
    scf.yield %filled, %next : tensor<4x3xf32>, tensor<3xf32>
  }
  return %y#0 : tensor<4x3xf32>
}"""

SCALARS = """
func.func @main(%x: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  // The first row that starts with a positive number, and that number.
  %found:2 = scf.while (%i = %c0) : (index) -> (index, f32) {
    %first = tensor.extract %x[%i, %c0] : tensor<4x3xf32>
    %goes_on = arith.cmpf ole, %first, %zero : f32
    scf.condition(%goes_on) %i, %first : index, f32
  } do {
  ^bb0(%i: index, %first: f32):
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  %is_late = arith.cmpi sgt, %found#0, %c1 : index
  %factor = scf.if %is_late -> f32 {
    %square = arith.mulf %found#1, %found#1 : f32
    scf.yield %square : f32
  } else {
    scf.yield %zero : f32
  }
  %wide = arith.extf %factor : f32 to f64
  %scaled = opmath.mul %x, %wide : (tensor<4x3xf32>, f64) -> tensor<4x3xf32>
  %y = tensor.insert %found#1 into %scaled[%found#0, %c1] : tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}"""

UNCHANGED = """
func.func @main(%x: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %true = arith.constant true
  %c0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  %c5 = arith.constant 5 : i32
  %negated = opmath.neg %x : (tensor<4x3xf32>) -> tensor<4x3xf32>
  %y:3 = scf.for %i = %c0 to %c5 step %c2 iter_args(%a = %negated, %b = %negated, %c = %x)
      -> (tensor<4x3xf32>, tensor<4x3xf32>, tensor<4x3xf32>) : i32 {
    %same = scf.if %true -> tensor<4x3xf32> {
      scf.yield %b : tensor<4x3xf32>
    } else {
      scf.yield %x : tensor<4x3xf32>
    }
    %sum = arith.addf %a, %same : tensor<4x3xf32>
    scf.yield %sum, %b, %a : tensor<4x3xf32>, tensor<4x3xf32>, tensor<4x3xf32>
  }
  %z = arith.mulf %y#0, %y#2 : tensor<4x3xf32>
  return %z : tensor<4x3xf32>
}"""


def test_a_loop_reads_and_writes_slices(tmp_path):
    np.testing.assert_array_equal(run_module(SCAN, tmp_path, ROWS), ROWS.cumsum(0)[::-1])


def test_scalars_are_carried_and_tested(tmp_path):
    want = ROWS * 4
    want[2, 1] = 2
    np.testing.assert_array_equal(run_module(SCALARS, tmp_path, ROWS), want)


def test_tensors_that_pass_through_keep_their_values(tmp_path):
    np.testing.assert_array_equal(run_module(UNCHANGED, tmp_path, ROWS), 12 * ROWS * ROWS)
