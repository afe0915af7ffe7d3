"""Seeded random graphs, checked op by op against eager, and shrunk when one fails.

Exactly specified ops must match bit for bit through any amount of fusion. The result of every other
op is an output of the graph, is checked by its own rule, and then stands in for eager's, so that an
allowed difference does not spread.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from opmath._backend.dynamo import compile_aten
from opmath._backend.options import Options
from support import assert_as_accurate, assert_same_bits, bf16, e4m3, e5m2, f16, f32, f64
from torch import Tensor
from torch.fx.experimental.proxy_tensor import make_fx

DTYPES = (
    [f16, bf16] * 4
    + [f32] * 3
    + [f64, torch.int8, torch.uint8, torch.int32, torch.int64, torch.bool]
)
SIZES = [1, 1, 2, 3, 4, 5, 8, 17, 32, 70]
SPECIAL = [0.0, -0.0, float("inf"), -float("inf"), float("nan"), 1e-6, 300.0, 6e4, 1e-39, 0.5, 2.5]
SCALARS = [0, 1, 2, -3, 0.1, 1.3, -0.5, 1e-3, 300.0, True]
MAX_ELEMENTS = 6000


@dataclass(frozen=True)
class Step:
    code: str
    """An expression in the operands a, b and c."""
    operands: tuple[int, ...]
    rule: str
    """"exact", "zero" (exact but for the sign of zero), "near" or "sum"."""

    @property
    def function(self) -> Callable[..., Tensor]:
        names = ", ".join("abc"[: len(self.operands)])
        return eval(f"lambda {names}: {self.code}", {"torch": torch, "F": F})


@dataclass(frozen=True)
class Graph:
    """Values are numbered: first the inputs, then the result of each step."""

    inputs: tuple[Tensor, ...]
    steps: tuple[Step, ...]

    def get_outputs(self) -> list[int]:
        used = {operand for step in self.steps for operand in step.operands}
        numbered = enumerate(self.steps, len(self.inputs))
        return [n for n, step in numbered if n not in used or step.rule != "exact"]

    def __str__(self) -> str:
        lines = [f"v{n}: {x.dtype} {list(x.shape)} {x.stride()}" for n, x in enumerate(self.inputs)]
        for n, step in enumerate(self.steps, len(self.inputs)):
            lines.append(f"v{n} = {step.code}  # {', '.join(f'v{i}' for i in step.operands)}")
        return "\n".join(lines)


def make_input(rng, shape):
    dtype = rng.choice(DTYPES)
    generator = torch.Generator().manual_seed(rng.getrandbits(32))
    x = torch.randn(shape, generator=generator) * rng.choice([1, 1, 4, 40])
    if dtype.is_floating_point and x.numel() and rng.random() < 0.4:
        for _ in range(3):
            x.view(-1)[rng.randrange(x.numel())] = rng.choice(SPECIAL)
    x = (
        x > 0
        if dtype == torch.bool
        else x.to(dtype)
        if dtype.is_floating_point
        else x.long().to(dtype)
    )
    if x.dim() >= 2 and rng.random() < 0.2:
        return x.mT.contiguous().mT
    if x.dim() >= 1 and rng.random() < 0.1:
        return torch.stack([x, x], -1)[..., 1]
    return x


def propose(rng, a):
    """A step's code, arity and rule, for the first operand `a`. Eager may reject it."""
    dim, other = (rng.randrange(max(a.dim(), 1)) for _ in range(2))
    size = a.shape[dim] if a.dim() else 1
    scalar, keep = rng.choice(SCALARS), rng.random() < 0.6
    pick = rng.choice
    unary = "neg abs floor ceil trunc round sign square isnan".split()
    integers = [torch.int8, torch.uint8, torch.int64]
    exact = [
        (f"a {pick('+-*/')} b", 2),
        (f"a {pick('+-*')} b", 2),
        (f"a {pick('+-*/')} {scalar}", 1),
        (f"{scalar} {pick('+-*/')} a", 1),
        (f"a {pick(['<', '<=', '==', '!=', '>', '>='])} {pick(['b', scalar])}", 2),
        (f"a {pick('&|^')} b", 2),
        ("torch.where(a > 0, b, c)", 3),
        (f"a.masked_fill(b > 0, {scalar})", 2),
        (
            f"a.{pick(unary)}()",
            1,
        ),
        (f"a.to({pick([f16, bf16, f32, f64, torch.bool])})", 1),
        (f"a.to({pick([e4m3, e5m2])}).to({pick([f16, bf16, f32])})", 1),
        (
            f"a.float().nan_to_num().clamp(0, 100).to({pick(integers)})",
            1,
        ),
        (f"F.{pick(['hardsigmoid', 'leaky_relu'])}(a)", 1),
    ]
    moving = [
        (f"a.transpose({dim}, {other})", 1),
        (f"a.flatten({min(dim, other)}, {max(dim, other)})", 1),
        (f"a.unflatten({dim}, ({pick([1, 2, 4])}, -1))", 1),
        (f"a.unsqueeze({dim}).expand(*a.shape[:{dim}], 3, *a.shape[{dim}:])", 1),
        (f"a[{':, ' * dim}{rng.randrange(size + 1)}::{pick([1, 1, 2, 3])}]", 1),
        (f"a.select({dim}, {rng.randrange(max(size, 1))})", 1),
        (f"torch.cat([a, b], {dim})", 2),
        (f"a.{pick([f'flip({dim})', f'roll(1, {dim})', 'contiguous()', 'tril()'])}", 1),
        (f"a.index_select({dim}, torch.arange(5) * 3 % {max(size, 1)})", 1),
        (f"a.{pick(['argmax', 'argmin'])}({dim}, keepdim={keep})", 1),
    ]
    zero = [
        (f"torch.{pick(['maximum', 'minimum'])}(a, b)", 2),
        (f"a.{pick(['relu()', 'clamp(-1, 1.3)'])}", 1),
        (f"a.{pick(['amax', 'amin'])}({dim}, keepdim={keep})", 1),
    ]
    functions = "exp log tanh sigmoid erf sin cos sqrt rsqrt log1p expm1".split()
    near = [(f"a.{pick(functions)}()", 1), (f"F.{pick(['silu', 'gelu', 'softplus', 'elu'])}(a)", 1)]
    sums = [
        (f"a.{pick(['sum', 'mean'])}({pick([dim, sorted({dim, other})])}, keepdim={keep})", 1),
        (f"a.softmax({dim})", 1),
        (f"a @ {pick(['b', 'b.mT'])}", 2),
    ]
    groups = [(exact, "exact"), (moving, "exact"), (zero, "zero"), (near, "near"), (sums, "sum")]
    choices, rule = rng.choices(groups, [10, 5, 2, 2, 3])[0]
    return *pick(choices), rule


def generate(seed):
    rng = random.Random(seed)
    shape = [rng.choice(SIZES) for _ in range(rng.choice([1, 2, 2, 2, 3, 3]))]
    while torch.Size(shape).numel() > MAX_ELEMENTS // 2:
        shape[rng.randrange(len(shape))] = 2
    shapes = [shape]
    for _ in range(rng.randrange(3)):
        shapes.append([rng.choice([n, n, n, 1]) for n in shape[rng.choice([0, 0, 1, 9]) :]])
    values = [make_input(rng, shape) for shape in shapes]
    inputs, steps, length = tuple(values), [], rng.randint(2, 9)
    while len(steps) < length:
        first = rng.choice([len(values) - 1] * 2 + [rng.randrange(len(values))])
        code, arity, rule = propose(rng, values[first])
        step = Step(code, (first, *(rng.randrange(len(values)) for _ in range(arity - 1))), rule)
        try:
            result = step.function(*(values[i] for i in step.operands))
        except (RuntimeError, IndexError, TypeError, ValueError):
            continue
        if result.numel() <= MAX_ELEMENTS:
            steps.append(step)
            values.append(result)
    return Graph(inputs, tuple(steps))


def run_compiled(graphs):
    """Compiles the graphs as one, and traces them without Dynamo, which is quicker."""

    def run_all(*inputs):
        results, remaining = [], iter(inputs)
        for graph in graphs:
            values = [next(remaining) for _ in graph.inputs]
            for step in graph.steps:
                values.append(step.function(*(values[i] for i in step.operands)))
            results += [values[n] for n in graph.get_outputs()]
        return results

    inputs = [x for graph in graphs for x in graph.inputs]
    # Half of them keep their sizes dynamic, where tracing allows.
    is_dynamic = sum(len(graph.steps) for graph in graphs) % 2 == 0
    traced = make_fx(run_all, tracing_mode="symbolic" if is_dynamic else "real")(*inputs)
    # A vector times a matrix ends by squeezing its own result in place.
    for node in traced.graph.find_nodes(op="call_function", target=torch.ops.aten.squeeze_.dim):
        node.target = torch.ops.aten.squeeze.dim
    results = iter(compile_aten(Options(fallback=False), traced, {})(*inputs))
    return [{n: next(results) for n in graph.get_outputs()} for graph in graphs]


def compare(graph, outputs):
    values = list(graph.inputs)
    for step in graph.steps:
        operands = [values[i] for i in step.operands]
        eager = step.function(*operands)
        got = outputs.get(len(values), eager)
        if step.rule == "exact" or not eager.is_floating_point():
            assert_same_bits(got, eager)
        elif step.rule == "zero":
            assert_same_bits(got + 0.0, eager + 0.0)
        else:
            wide = [x.double() for x in operands]
            # In f64 the only reference is eager, whose gelu cancels in 1 + erf.
            terms = 4 * wide[0].abs() if eager.dtype == f64 and "gelu" in step.code else None
            if step.rule == "sum":
                is_softmax = "softmax" in step.code
                terms = 4 * (
                    eager.double() if is_softmax else step.function(*(x.abs() for x in wide))
                )
            assert_as_accurate(got, eager, step.function(*wide), terms)
        values.append(got if step.rule != "exact" else eager)


def find_failure(graphs):
    try:
        for graph, outputs in zip(graphs, run_compiled(graphs), strict=True):
            compare(graph, outputs)
    except Exception as error:
        return error
    return None


def without_step(graph, position):
    """Users of the step take its first operand instead."""
    gone = len(graph.inputs) + position

    def renumber(n):
        return graph.steps[position].operands[0] if n == gone else n - (n > gone)

    steps = graph.steps[:position] + graph.steps[position + 1 :]
    return replace(
        graph, steps=tuple(replace(s, operands=tuple(map(renumber, s.operands))) for s in steps)
    )


def runs_in_eager(graph):
    values = list(graph.inputs)
    try:
        for step in graph.steps:
            values.append(step.function(*(values[i] for i in step.operands)))
    except (RuntimeError, IndexError, TypeError, ValueError):
        return False
    return bool(graph.steps)


def shrink(graph, fails):
    for position in reversed(range(len(graph.steps))):
        smaller = without_step(graph, position)
        if runs_in_eager(smaller) and fails(smaller):
            graph = smaller
    return graph


@torch.no_grad()
def check(seeds):
    graphs = {seed: generate(seed) for seed in seeds}
    if (together := find_failure(list(graphs.values()))) is None:
        return
    for seed, graph in graphs.items():
        if (error := find_failure([graph])) is not None:
            kind = type(error)
            graph = shrink(graph, lambda smaller, kind=kind: type(find_failure([smaller])) is kind)
            raise AssertionError(f"seed {seed}:\n{graph}\n{find_failure([graph])}")
    raise together
