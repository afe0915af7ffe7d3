"""Compiling, and comparing with eager."""

import re
import subprocess
from pathlib import Path

import numpy as np
import opmath
import pytest
import torch
from torch.utils import _pytree as pytree

TOOLS = Path(opmath.__file__).parent / "_native" / "bin"
f16, bf16, f32, f64 = torch.float16, torch.bfloat16, torch.float32, torch.float64
e4m3, e5m2 = torch.float8_e4m3fn, torch.float8_e5m2
_INTEGERS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


def skip_on_old_torch(lack):
    """For what PyTorch itself, or a library on it, cannot do before 2.14."""
    if torch.__version__ < "2.14":
        pytest.skip(f"with PyTorch {torch.__version__}, {lack}")


def swept(*cases):
    """Cases for `parametrize` that run only with `--all`. A tuple holds several arguments."""
    cases = [case if type(case) is tuple else (case,) for case in cases]
    return [pytest.param(*case, marks=pytest.mark.sweep) for case in cases]


def compiled(function, dynamic=False, **options):
    options = {"fallback": False, **options}
    return torch.compile(
        function, backend="opmath", fullgraph=True, dynamic=dynamic, options=options
    )


@torch.library.custom_op("test::sort", mutates_args=())
def foreign_sort(x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """An op that opmath does not know, and so leaves to PyTorch."""
    return tuple(y.contiguous() for y in x.sort())


foreign_sort.register_fake(lambda x: (x.new_empty(x.shape), x.new_empty(x.shape, dtype=torch.long)))


def run_tool(name, *arguments, text=None):
    command = [TOOLS / name, *map(str, arguments)]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def run_module(text, folder, argument):
    """Runs a function from one NumPy array to another with `opmath-run`."""
    source, x, y = folder / "module.mlir", folder / "x.npy", folder / "y.npy"
    source.write_text(text)
    np.save(x, argument)
    result = run_tool("opmath-run", source, x, "-o", y)
    assert (result.returncode, result.stderr) == (0, "")
    return np.load(y)


def count_launches(function, *inputs, **options):
    text = opmath.to_mlir(function, *inputs, **options)
    return run_tool("opmath-opt", "--opmath-to-cpu", text=text).stdout.count("opmath_plan.launch")


def add_schedules(text, schedules):
    """Writes them on the one product or attention in `text`."""
    listed = ", ".join(f"#opmath_plan.schedule<{x}>" for x in schedules)
    attribute = f"opmath_plan.schedules = [{listed}]"
    text = re.sub(r"(opmath.matmul \S+ \S+)", rf"\1 {{{attribute}}}", text)
    text = re.sub(r"(opmath.attention [^{]*{)", rf"\1{attribute}, ", text)
    assert text.count(attribute) == 1
    return text


class Bound(torch.nn.Module):
    """`function(*weights, *inputs)`, with the weights as parameters."""

    def __init__(self, function, *weights):
        super().__init__()
        self.function = function
        self.weights = torch.nn.ParameterList(torch.nn.Parameter(w, False) for w in weights)

    def forward(self, *inputs):
        # PyTorch 2.11 cannot trace the unpacking of a ParameterList.
        return self.function(*[self.weights[i] for i in range(len(self.weights))], *inputs)


def whole(*shape, dtype=f32, bound=7):
    """With these, and scales that are powers of two, every sum is exact in any order."""
    return torch.randint(-bound, bound + 1, shape).to(dtype)


def every(dtype):
    """Every bit pattern of an 8-bit or 16-bit type."""
    half = 2 ** (8 * dtype.itemsize - 1)
    return torch.arange(-half, half).to(_INTEGERS[dtype.itemsize]).view(dtype)


def steps_apart(a, b):
    """How many values of their type lie between a and b. The zeros are equal, as are all NaNs."""

    def position(x):
        bits = x.contiguous().view(_INTEGERS[x.element_size()])
        return torch.where(bits < 0, torch.iinfo(bits.dtype).min - bits.long(), bits.long())

    a_nan, b_nan = a.double().isnan(), b.double().isnan()
    first, second = position(a), position(b)
    steps = torch.where(
        (first < 0) == (second < 0), (first - second).double(), first.double() - second
    )
    return torch.where(a_nan | b_nan, torch.where(a_nan & b_nan, 0, torch.inf), steps.abs())


def assert_same_bits(got, want):
    """The sign of zero counts. The sign and the payload of NaN do not."""
    for g, w in zip(pytree.tree_leaves(got), pytree.tree_leaves(want), strict=True):
        assert (g.dtype, g.shape) == (w.dtype, w.shape)
        if g.is_floating_point():
            g, w = g.double(), w.double()
            same = ((g == w) & (g.signbit() == w.signbit())) | (g.isnan() & w.isnan())
        else:
            same = g == w
        assert same.all(), f"{int((~same).sum())} differ: {g[~same][:4]}, eager {w[~same][:4]}"


def assert_same_memory(got, want):
    """The tensors have the same strides, where those matter, and share memory in the same way."""

    def describe(tree):
        tensors = [x for x in pytree.tree_leaves(tree) if isinstance(x, torch.Tensor)]
        tensors = [x for x in tensors if x.layout == torch.strided and x.numel()]
        owners = [x.untyped_storage().data_ptr() for x in tensors]
        return [
            (
                [stride for stride, n in zip(x.stride(), x.shape, strict=True) if n > 1],
                owners.index(owner),
            )
            for x, owner in zip(tensors, owners, strict=True)
        ]

    assert describe(got) == describe(want), (
        f"(strides, owner): {describe(got)}, eager {describe(want)}"
    )


def assert_exact(function, *inputs, **options):
    with torch.no_grad():
        assert_same_bits(compiled(function, **options)(*inputs), function(*inputs))


def assert_as_accurate(got, eager, exact, magnitude=None, by_element=False):
    """Each element is near eager's or the exact one, or within twice eager's worst error.

    Where terms cancel, eager may be right by luck. So an error of one last place of `magnitude`,
    the size of the terms, in the type that they are summed in, is also allowed.
    With `by_element`, eager's error is that of the same element, not its worst.
    """
    assert (got.dtype, got.shape) == (eager.dtype, eager.shape)
    if not got.is_floating_point() or got.numel() == 0:
        return assert_same_bits(got, eager)
    steps = 4 if got.element_size() >= 4 else 1
    near = (steps_apart(got, eager) <= steps) | (steps_apart(got, exact.to(got.dtype)) <= steps)
    bound = 2 * (eager.double() - exact).abs().nan_to_num(0, 0, 0)
    bound = bound if by_element else bound.max()
    if magnitude is not None:
        bound = bound + torch.finfo(torch.promote_types(got.dtype, f32)).eps * magnitude
    bad = ~(near | ((got.double() - exact).abs() <= bound))
    assert not bad.any(), (
        f"{int(bad.sum())} of {bad.numel()} are off: {got[bad][:3].tolist()}, "
        f"eager {eager[bad][:3].tolist()}, exact {exact[bad][:3].tolist()}"
    )
    return None


def to_float64(tree):
    """The same call, in float64."""

    def widen(x):
        if isinstance(x, torch.Tensor) and x.is_floating_point():
            return x.double()
        return f64 if x in (f16, bf16, f32) and isinstance(x, torch.dtype) else x

    return pytree.tree_map(
        lambda x: widen(x) if isinstance(x, torch.Tensor | torch.dtype) else x, tree
    )


def with_gradients(function):
    """`function`'s result, and the gradients of its float operands for a seed of whole numbers."""

    def run(*inputs):
        inputs = [x.detach().requires_grad_(x.is_floating_point()) for x in inputs]
        y = function(*inputs)
        seed = (torch.arange(y.numel()) % 5 - 2).view(y.shape).to(y.dtype)
        gradients = torch.autograd.grad(y, [x for x in inputs if x.requires_grad], seed)
        return y.detach(), *gradients

    return run


def assert_accurate(function, *inputs, **options):
    with torch.no_grad():
        got = compiled(function, **options)(*inputs)
        results = got, function(*inputs), function(*to_float64(inputs))
    for g, eager, exact in zip(*map(pytree.tree_leaves, results), strict=True):
        largest = exact.double().nan_to_num(0, 0, 0).abs().max() if exact.numel() else 0
        assert_as_accurate(g, eager, exact, largest)
