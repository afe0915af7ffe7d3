"""Seeded random programs of views and writes, through Dynamo, on inputs with gaps and offsets.

All values are small integers. Results, strides, aliasing and the inputs' memory must equal eager's.
"""

import random
import sys

import pytest
import torch
from support import assert_same_bits, assert_same_memory, compiled

pytestmark = pytest.mark.filterwarnings("ignore::opmath.FallbackWarning")

INPUTS = "m m.T m[:,:-2] m[1:] m[::2] m[1:,2:].T m[:,1::2]".split()
VIEWS = [
    *"{a}[1:] {a}[...,:-1] {a}[::2] {a}[0] {a}[...,-1] {a}.mT {a}[None] {a}.diagonal()".split(),
    *"{a}.flatten() {a}.contiguous() {a}.chunk(2,-1)[1] {a}[...,:{a}.shape[-1]//2]".split(),
]
VALUES = (
    "{a}+1 {a}*2 {a}-{b} {a}.clone() {a}.flip(0) {a}.roll(1,-1) {a}.sum(0) torch.cat([{a},{a}])"
)
WRITES = [
    *"{a}.add_(1) {a}.mul_(2) {a}.zero_() {a}.copy_({b}.clone()) {a}.sub_({b}+1) {a}[0]=5".split(),
    *"{a}[...,1:].neg_() {a}.masked_fill_({a}>9,3) {a}.index_fill_(0,torch.tensor([-1]),7)".split(),
]
SHAPES = [(6, 8), (9, 10)]


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(1000 if metafunc.config.getoption("--all") else 30))


def make_inputs(layouts, shape):
    """Returns the inputs, and the tensors that own their memory."""
    owners = [torch.arange(float(shape[0] * shape[1])).view(shape) + i for i in range(len(layouts))]
    return [eval(code, {"m": m}) for code, m in zip(layouts, owners, strict=True)], owners


def define(layouts, lines, results):
    names = ", ".join(f"v{i}" for i in range(len(layouts)))
    source = "\n    ".join([f"def program({names}):", *lines, f"return [{', '.join(results)}]"])
    exec(source, scope := {"torch": torch})
    return scope["program"], source


def generate(rng):
    layouts = rng.choices(INPUTS, k=rng.randint(1, 2))
    names, lines, length = [f"v{i}" for i in range(len(layouts))], [], rng.randint(3, 7)
    while len(lines) < length:
        kind = rng.choice([VIEWS, VIEWS, VALUES.split(), WRITES, WRITES])
        line = rng.choice(kind).format(a=rng.choice(names), b=rng.choice(names))
        new = [f"v{len(names)}"] * (kind is not WRITES)
        line = " = ".join([*new, line])
        try:
            for shape in SHAPES:
                define(layouts, [*lines, line], [])[0](*make_inputs(layouts, shape)[0])
        except (IndexError, RuntimeError):
            continue
        lines.append(line)
        names += new
    return layouts, *define(layouts, lines, rng.sample(names, min(3, len(names))))


@torch.no_grad()
def test_views_and_writes(seed):
    layouts, program, source = generate(random.Random(seed))
    print(layouts, source, sep="\n", file=sys.stderr)
    is_dynamic = seed % 3 != 0
    run = compiled(program, is_dynamic, fallback=True)
    for shape in SHAPES[: 1 + is_dynamic]:
        (ours, our_memory), (eagers, eager_memory) = (make_inputs(layouts, shape) for _ in range(2))
        got, want = run(*ours), program(*eagers)
        assert_same_bits([got, our_memory], [want, eager_memory])
        assert_same_memory([*ours, *got], [*eagers, *want])
