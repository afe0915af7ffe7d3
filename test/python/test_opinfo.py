"""PyTorch's own samples of each op. An op is either right, or refused by name."""

import copy
import warnings
import zlib

import opmath
import pytest
import torch
from support import assert_as_accurate, bf16, f16, f32, to_float64
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils import _pytree as pytree

QUICK_SHARE = 12
# Samples are taken evenly. A few ops have more than a thousand.
QUICK_SAMPLES, ALL_SAMPLES = 4, 12


def get_name(op):
    return f"{op.name}.{op.variant_test_name}".rstrip(".")


def pytest_generate_tests(metafunc):
    cases = [
        pytest.param(op, dtype, dynamic, id=f"{get_name(op)}-{dtype}" + "-dynamic" * dynamic)
        for op in op_db
        for dtype, dynamic in ((f32, False), (f16, False), (bf16, False), (f32, True))
        # Jiterator needs a GPU, sparse samples cannot be copied, and empty tensors hold anything.
        if dtype in op.supported_dtypes("cpu")
        and not op.name.startswith(("jiterator", "sparse"))
        and "empty" not in op.name
        and "resize" not in op.name
    ]
    if not metafunc.config.getoption("--all"):
        cases = [case for case in cases if zlib.crc32(case.id.encode()) % QUICK_SHARE == 0]
    metafunc.parametrize(("op", "dtype", "dynamic"), cases)


def get_tensors(tree):
    return [x for x in pytree.tree_leaves(tree) if isinstance(x, torch.Tensor)]


def copy_call(call):
    return pytree.tree_map_only(torch.Tensor, copy.deepcopy, call)


def compare(function, call, got):
    eager = function(*copy_call(call[0]), **copy_call(call[1]))
    try:
        args, kwargs = to_float64(copy_call(call))
        exact = function(*args, **kwargs)
    except RuntimeError:
        exact = eager
    sizes = [
        x.double().nan_to_num(0, 0, 0).abs().max()
        for x in get_tensors((call, exact))
        if x.is_floating_point() and x.numel()
    ]
    if not get_tensors(call):  # A window function sums cosines.
        sizes.append(1)
    for g, e, x in zip(*map(pytree.tree_leaves, (got, eager, exact)), strict=True):
        if not isinstance(e, torch.Tensor):
            assert g == e or e != e
        elif e.is_complex() or e.layout != torch.strided:
            torch.testing.assert_close(g, e)
        else:
            x = x if x.shape == e.shape else e
            assert_as_accurate(g, e, x.double(), 4 * max(sizes, default=0))


def run_all(function, calls, dynamic, **how):
    calls = copy_call(calls)
    for x in get_tensors(calls) if dynamic else ():
        for dim in range(x.dim()):
            torch._dynamo.maybe_mark_dynamic(x, dim)
    return torch.compile(
        lambda calls: [function(*a, **k) for a, k in calls], fullgraph=True, dynamic=False, **how
    )(calls)


def check(function, calls, dynamic):
    """Returns what happened, unless a result is wrong."""
    torch.compiler.reset()
    with torch.random.fork_rng():
        state = torch.get_rng_state()
        for args, kwargs in copy_call(calls):
            function(*args, **kwargs)
        is_random = not torch.equal(state, torch.get_rng_state())
    try:
        results = run_all(function, calls, dynamic, backend="opmath", options={"fallback": False})
    except Exception as error:
        cause = getattr(error, "inner_exception", error)
        if isinstance(cause, opmath.CompileError) and "does not support" in str(cause):
            return f"refused: {cause}"
        if is_tracing_failure(function, calls, dynamic):
            return "untraceable"
        raise
    if is_random:
        return "random"
    for call, got in zip(calls, results, strict=True):
        compare(function, call, got)
    return "right"


def is_tracing_failure(function, calls, dynamic):
    """Whether PyTorch fails on these calls without opmath."""
    torch.compiler.reset()
    try:
        run_all(function, calls, dynamic, backend="aot_eager")
    except Exception:
        return True
    return False


@torch.no_grad()
def test_op(op, dtype, dynamic, request, record_property):
    warnings.simplefilter("ignore")
    calls = [((s.input, *s.args), s.kwargs) for s in op.sample_inputs("cpu", dtype)]
    limit = ALL_SAMPLES if request.config.getoption("--all") and not dynamic else QUICK_SAMPLES
    calls = calls[:: -(-len(calls) // limit)]
    record_property(f"{dtype}" + " with dynamic sizes" * dynamic, check(op.op, calls, dynamic))
