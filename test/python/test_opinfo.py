"""PyTorch's own samples of each op in compiled_opinfos.txt, which must compile and be right.

Right means each element's value, the strides, and which tensors share memory. With `--all` the
other ops are tried too, and one that compiles must be added to the list. A name in the list may be
followed by the only types whose samples all compile.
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
    assert_same_bits,
    assert_same_memory,
    bf16,
    compiled,
    f16,
    f32,
    skip_on_old_torch,
    to_float64,
)
from torch._dynamo.exc import TorchDynamoException
from torch.testing._internal import common_methods_invocations
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.opinfo.core import BinaryUfuncInfo, UnaryUfuncInfo
from torch.utils import _pytree as pytree

LISTED = Path(__file__).with_name("compiled_opinfos.txt").read_text().splitlines()
COMPILED = {name: types for name, *types in map(str.split, LISTED)}
# Eager gives equal elements in no stated order.
BREAKS_TIES = {"argsort", "kthvalue", "mode", "sort", "topk"}
# These sum with weights that are computed from rounded coordinates or scores. Eager is right at one
# element only by luck, so its worst error is the measure.
INTERPOLATES = re.compile("grid_sampl|interpolate|upsample|scaled_dot_product")
QUICK_SHARE = 16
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
        if str(dtype).removeprefix("torch.") in COMPILED[get_name(op)] or not COMPILED[get_name(op)]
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
    static = [(x, False) for x in (*first, f16, bf16) if x in supported]
    return static + [(x, True) for x in first]


def is_candidate(op):
    # Jiterator needs a GPU, and sparse samples cannot be copied.
    is_testable = not re.search("^jiterator|^sparse", op.name)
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
    if "flash_attention" in op.name:
        return calls  # Eager's private op misreads a last dimension that is not dense.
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


def run_eager(op, calls):
    """Returns the copies of `calls` that it passed, and the results."""
    calls = copy_call(calls)
    torch.manual_seed(0)
    return calls, [op.op(*args, **kwargs) for args, kwargs in calls]


def run_exactly(op, call, eager):
    """The result in f64, if the op takes that type and draws no random numbers."""
    with contextlib.suppress(RuntimeError):
        if not is_random(op, [call]):
            args, kwargs = to_float64(copy_call(call))
            return op.op(*args, **kwargs)
    return eager


def compare_tied_indices(op, call, got, eager):
    """Both must name distinct elements of the same values."""
    (x, *args), kwargs = call
    if kwargs.get("stable") or x.ndim == 0:
        return assert_same_bits(got, eager)
    position = 1 if op.name in ("kthvalue", "topk") else 0
    dim = kwargs.get("dim", [*args, -1, -1][position] if len(args) > position else -1)
    got, eager = (i if i.ndim == x.ndim else i.unsqueeze(dim) for i in (got, eager))
    torch.testing.assert_close(x.gather(dim, got), x.gather(dim, eager), rtol=0, atol=0)
    assert got.sort(dim).values.diff(dim=dim).all()
    return None


def compare(op, call, ours, eagers):
    """`ours` and `eagers` are each a copy of `call`, and the result that it gave."""
    got, eager = ours[1], eagers[1]
    exact = run_exactly(op, call, eager)
    magnitude = 4 * find_magnitude(op, call, exact)
    for g, e, x in zip(*map(pytree.tree_leaves, (got, eager, exact)), strict=True):
        if not isinstance(e, torch.Tensor):
            assert g == e or e != e
        elif "empty" in op.name:  # Its elements may hold anything.
            assert (g.dtype, g.shape) == (e.dtype, e.shape)
        elif e.is_complex() or e.layout != torch.strided:
            torch.testing.assert_close(g, e)
        elif op.name in BREAKS_TIES and e.dtype == torch.int64:
            compare_tied_indices(op, call, g, e)
        else:
            x = x if x.shape == e.shape else e
            assert_as_accurate(
                g, e, x.double(), magnitude, by_element=not INTERPOLATES.search(op.name)
            )
    assert_same_memory(ours, eagers)


def check(op, calls, dynamic):
    ours, eagers = (
        zip(*run, strict=True) for run in (run_all(op, calls, dynamic), run_eager(op, calls))
    )
    for runs in zip(calls, ours, eagers, strict=True):
        compare(op, *runs)


def call_unseeded(op, *args, **kwargs):
    return op(*args, **kwargs)


@pytest.fixture(autouse=True)
def seed_outside_the_graph(monkeypatch):
    """The OpInfos of random ops set the seed in a way that Dynamo cannot trace."""
    monkeypatch.setattr(common_methods_invocations, "wrapper_set_seed", call_unseeded)


def call_addcdiv(*args, **kwargs):
    """Dynamo splits this op, and opmath joins it again if the source line names it."""
    return torch.addcdiv(*args, **kwargs)


def run_all(op, calls, dynamic):
    """Returns the copies of `calls` that it passed, and the results."""
    calls, function = copy_call(calls), call_addcdiv if op.name == "addcdiv" else op.op
    for x in get_tensors(calls) if dynamic else ():
        for dim in range(x.dim()):
            torch._dynamo.maybe_mark_dynamic(x, dim)
    torch.manual_seed(0)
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
    check(op, list_calls(op, dtype, limit), dynamic)


@torch.no_grad()
def test_an_unlisted_op_is_refused_by_name(op):
    warnings.simplefilter("ignore")
    calls = list_calls(op, list_variants(op)[0][0], ALL_SAMPLES)
    if is_random(op, calls):
        pytest.skip("PyTorch draws its random numbers, which is no refusal")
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
