"""PyTorch's own samples of each op in compiled_opinfos.txt, which must compile and be right.

Right means each element's value, the strides, and which tensors share memory. With `--all` the
other ops are tried too, and one that compiles must be added to the list.
"""

import contextlib
import copy
import functools
import re
import warnings
import zlib
from pathlib import Path

import opmath
import pytest
import torch
from support import (
    assert_as_accurate,
    assert_same_memory,
    bf16,
    compiled,
    f16,
    f32,
    skip_on_old_torch,
    to_float64,
)
from torch._dynamo.exc import TorchDynamoException
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.opinfo.core import BinaryUfuncInfo, UnaryUfuncInfo
from torch.utils import _pytree as pytree

COMPILED = set(Path(__file__).with_name("compiled_opinfos.txt").read_text().split())
# These sum with weights that are computed from rounded coordinates. Eager is right at one element
# only by luck, so its worst error is the measure.
INTERPOLATES = re.compile("grid_sampl|interpolate|upsample")
QUICK_SHARE = 12
# Samples are taken evenly. A few ops have more than a thousand.
QUICK_SAMPLES, ALL_SAMPLES = 4, 12


def get_name(op):
    return f"{op.name}.{op.variant_test_name}".rstrip(".")


def pytest_generate_tests(metafunc):
    cases = [
        pytest.param(op, dtype, dynamic, id=f"{get_name(op)}-{dtype}" + "-dynamic" * dynamic)
        for op in op_db
        if get_name(op) in COMPILED
        for dtype, dynamic in list_variants(op)
    ]
    others = [pytest.param(op, id=get_name(op)) for op in op_db if is_candidate(op)]
    if not metafunc.config.getoption("--all"):
        cases = [case for case in cases if zlib.crc32(case.id.encode()) % QUICK_SHARE == 0]
        others = others[:: 4 * QUICK_SHARE]
    if "dtype" in metafunc.fixturenames:
        metafunc.parametrize(("op", "dtype", "dynamic"), cases)
    elif "op" in metafunc.fixturenames:
        metafunc.parametrize("op", others)


def list_variants(op):
    """Each is a type, and whether sizes are dynamic."""
    supported = op.supported_dtypes("cpu")
    first = [x for x in (f32, torch.int64) if x in supported][:1]
    narrow = () if op.name == "histc" else (f16, bf16)  # Eager would count in 16 bits.
    static = [(x, False) for x in (*first, *narrow) if x in supported]
    return static + [(x, True) for x in first]


def is_candidate(op):
    # Jiterator needs a GPU, sparse samples cannot be copied, and empty tensors hold anything.
    is_testable = not re.search("^jiterator|^sparse|empty|resize", op.name)
    return is_testable and list_variants(op) and get_name(op) not in COMPILED


def get_tensors(tree):
    return [x for x in pytree.tree_leaves(tree) if isinstance(x, torch.Tensor)]


def copy_call(call):
    return pytree.tree_map_only(torch.Tensor, copy.deepcopy, call)


def lay_out(x, order):
    """A copy of `x` whose dimensions lie in `order`, a function of its rank."""
    if x.layout != torch.strided or x.dim() < 2:
        return x
    return torch.empty_permuted(x.shape, list(order(x.dim())), dtype=x.dtype).copy_(x)


def list_calls(op, dtype, limit):
    """Its samples, and the one with the most dimensions also transposed and channels-last."""
    calls = [((s.input, *s.args), s.kwargs) for s in op.sample_inputs("cpu", dtype)]
    deepest = max(
        calls, key=lambda c: sum(n > 1 for x in get_tensors(c) if x.numel() for n in x.shape)
    )
    calls = calls[:: -(-len(calls) // limit)]
    for order in (lambda n: range(n)[::-1], lambda n: [0, *range(2, n), 1]):
        args, kwargs = pytree.tree_map_only(
            torch.Tensor, lambda x, order=order: lay_out(x, order), deepest
        )
        with contextlib.suppress(RuntimeError):  # A view may need other strides.
            op.op(*copy_call(args), **copy_call(kwargs))
            calls.append((args, kwargs))
    return calls


def find_magnitude(op, call, exact):
    """The size of the terms that an element is computed from."""
    terms = [
        x.double().nan_to_num(0, 0, 0).abs()
        for x in get_tensors((call, exact))
        if x.is_floating_point() and x.numel()
    ]
    # The weight of prelu broadcasts along another dimension than the last.
    if isinstance(op, UnaryUfuncInfo | BinaryUfuncInfo) and "prelu" not in op.name:
        return functools.reduce(torch.maximum, terms, torch.zeros(()))
    # A window function has no operand, and sums cosines.
    return max((x.max() for x in terms), default=0) + (not get_tensors(call))


def compare(op, call, used, got):
    """`used` is the copy of `call` that gave `got`."""
    args, kwargs = copy_call(call)
    eager = op.op(*args, **kwargs)
    try:
        wide_args, wide_kwargs = to_float64(copy_call(call))
        exact = op.op(*wide_args, **wide_kwargs)
    except RuntimeError:
        exact = eager
    magnitude = 4 * find_magnitude(op, call, exact)
    for g, e, x in zip(*map(pytree.tree_leaves, (got, eager, exact)), strict=True):
        if not isinstance(e, torch.Tensor):
            assert g == e or e != e
        elif e.is_complex() or e.layout != torch.strided:
            torch.testing.assert_close(g, e)
        else:
            x = x if x.shape == e.shape else e
            assert_as_accurate(
                g, e, x.double(), magnitude, by_element=not INTERPOLATES.search(op.name)
            )
    assert_same_memory((used, got), ((args, kwargs), eager))


def call_addcdiv(*args, **kwargs):
    """Dynamo splits this op, and opmath joins it again if the source line names it."""
    return torch.addcdiv(*args, **kwargs)


def run_all(op, calls, dynamic):
    """Returns the copies of `calls` that it passed, and the results."""
    calls, function = copy_call(calls), call_addcdiv if op.name == "addcdiv" else op.op
    for x in get_tensors(calls) if dynamic else ():
        for dim in range(x.dim()):
            torch._dynamo.maybe_mark_dynamic(x, dim)
    return calls, compiled(lambda calls: [function(*a, **k) for a, k in calls])(calls)


def is_random(op, calls):
    state = torch.get_rng_state()
    for args, kwargs in copy_call(calls):
        op.op(*args, **kwargs)
    return not torch.equal(state, torch.get_rng_state())


@torch.no_grad()
def test_op(op, dtype, dynamic, request):
    warnings.simplefilter("ignore")
    if op.name == "view_copy":
        skip_on_old_torch("Dynamo cannot trace it on a transposed tensor")
    limit = ALL_SAMPLES if request.config.getoption("--all") and not dynamic else QUICK_SAMPLES
    calls = list_calls(op, dtype, limit)
    for call, used, got in zip(calls, *run_all(op, calls, dynamic), strict=True):
        compare(op, call, used, got)


@torch.no_grad()
def test_an_unlisted_op_is_refused_by_name(op):
    warnings.simplefilter("ignore")
    calls = list_calls(op, list_variants(op)[0][0], ALL_SAMPLES)
    if is_random(op, calls):
        pytest.skip("it draws random numbers")
    with pytest.raises(TorchDynamoException) as caught:
        run_all(op, calls, dynamic=False)
    if not isinstance(cause := getattr(caught.value, "inner_exception", None), opmath.CompileError):
        torch.compiler.reset()
        with pytest.raises(TorchDynamoException):
            torch.compile(
                lambda: [op.op(*a, **k) for a, k in calls], backend="aot_eager", fullgraph=True
            )()
        pytest.skip("PyTorch cannot trace it")
    assert "opmath does not support" in str(cause)
