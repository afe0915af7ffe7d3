import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import opmath
import pytest
import torch
import torch.nn.functional as F
from opmath._run import compiler
from support import assert_exact, assert_same_bits, compiled, foreign_sort


def test_backend_is_found_without_an_import(tmp_path):
    script = "import torch; print(torch.compile(torch.neg, backend='opmath')(torch.ones(1)).item())"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"-1.0\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"precison": "eager"}, "has no option 'precison'"),
        ({"precision": "fast"}, "must be 'eager' or 'fused' or 'native', not 'fast'"),
        ({"freeze": "yes"}, "must be False or True"),
    ],
)
def test_bad_option(options, message):
    with pytest.raises(Exception, match=message):
        compiled(torch.neg, **options)(torch.ones(1))
    with pytest.raises(ValueError, match=message):
        opmath.to_mlir(torch.neg, torch.ones(1), **options)


@pytest.mark.parametrize("mode", ["default", "reduce-overhead", "max-autotune"])
def test_pytorchs_modes_are_accepted(mode):
    assert torch.compile(torch.neg, backend="opmath", mode=mode)(torch.ones(1)) == -1


def test_an_unknown_mode_is_refused():
    with pytest.raises(Exception, match="there is no mode 'fast'"):
        torch.compile(torch.neg, backend="opmath", mode="fast")(torch.ones(1))


def with_unsupported_op(x):
    y = (x + 1).T
    values, positions = foreign_sort(y)
    return (values * 2 + y).T, positions, foreign_sort(x)[0]


def test_unsupported_op_is_an_error_that_names_it_and_its_line():
    line = with_unsupported_op.__code__.co_firstlineno + 2
    message = f"test_backend.py:{line}: opmath does not support test.sort"
    with pytest.raises(Exception, match=message):
        compiled(with_unsupported_op)(torch.randn(3, 4))
    with pytest.raises(opmath.CompileError, match=message):
        opmath.to_mlir(with_unsupported_op, torch.randn(3, 4))


def test_fallback_warns_once():
    with pytest.warns(opmath.FallbackWarning) as caught:
        assert_exact(with_unsupported_op, torch.randn(3, 4), fallback=True)
    ours = [str(w.message) for w in caught if w.category is opmath.FallbackWarning]
    assert [message.count("test.sort") for message in ours] == [1]


def test_compiler_crash_is_an_exception_with_a_reproducer(tmp_path, monkeypatch):
    crashing = tmp_path / "compiler"
    crashing.write_text("#!/bin/sh\nkill -SEGV $$\n")
    crashing.chmod(0o755)
    monkeypatch.setattr(compiler, "find_built", lambda _: crashing)
    with pytest.raises(Exception, match=r"crashed \(Segmentation fault\)") as caught:
        compiled(lambda x: x.abs() * 123)(torch.ones(3))
    reproducer = re.search(r"\S+\.mlir", str(caught.value))[0]
    with open(reproducer) as file:
        assert "opmath.abs" in file.read()
    os.remove(reproducer)


def test_an_odd_file_name_stays_text(tmp_path):
    path = tmp_path / 'a "b" \\ é}.py'
    path.write_text("def f(x, i):\n    return x[i]\n")
    scope = {}
    exec(compile(path.read_text(), str(path), "exec"), scope)
    with pytest.raises(IndexError, match=re.escape(f"{path}:2: index out of range")):
        compiled(scope["f"])(torch.ones(3), torch.tensor([3]))


@pytest.mark.parametrize(
    "function",
    [
        lambda x, i: x[i],
        lambda x, i: x[:, -i - 1],
        lambda x, i: F.embedding(i - 9, x),
        lambda x, i: x.gather(1, i[None]),
        lambda x, i: x.index_add(0, i, x[:2]),
        lambda x, i: x.scatter(1, i[None], 1.0),
        lambda x, i: F.cross_entropy(x[:2], i),
    ],
)
def test_index_out_of_range(function):
    x, index = torch.randn(4, 4), torch.tensor([1, 4])
    with pytest.raises((IndexError, RuntimeError)):
        function(x, index)
    with pytest.raises(IndexError, match=r"test_backend.py:\d+: index out of range"):
        compiled(function)(x, index)


@pytest.mark.filterwarnings("ignore::opmath.FallbackWarning")
@pytest.mark.parametrize(
    "function",
    [
        lambda x, i: x.index_fill(1, i, 0.0),
        lambda x, i: x.index_fill(0, i, x[0, 0]),
        lambda x, i: x.index_put((i,), x[:2]),
        lambda x, i: x.index_put((i, i), x[0, :2], accumulate=True),
        lambda x, i: x.put(i, x[0, :2]),
        lambda x, i: x.take(i),
        lambda x, i: x.take_along_dim(i[None], 1),
        lambda x, i: x.index_add(0, i, x[:2]),
        lambda x, i: x.index_copy(0, i, x[:2]),
        lambda x, i: x.index_select(0, i),
        lambda x, i: x.index_reduce(0, i, x[:2], "amax"),
        lambda x, i: x.gather(1, i[None]),
    ],
)
def test_a_negative_index_is_taken_if_eager_takes_it(function):
    x, index = torch.randn(4, 4), torch.tensor([-1, 2])
    try:
        function(x, index)
    except (IndexError, RuntimeError):
        with pytest.raises((IndexError, RuntimeError), match="index"):
            compiled(function, fallback=True)(x, index)
    else:
        assert_exact(function, x, index, fallback=True)


@pytest.mark.parametrize("function", [torch.floor_divide, torch.remainder, torch.fmod])
def test_integer_division(function):
    run = compiled(function)
    x = torch.tensor([7, -7, 7, -7, 0, -(2**31)], dtype=torch.int32)
    divisors = torch.tensor([2, 2, -2, -1, 5, 3], dtype=torch.int32)
    with pytest.raises(RuntimeError, match="integer division by zero"):
        run(x, divisors * (x != 0))
    assert_same_bits(run(x, divisors), function(x, divisors))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x + x[:2, :3],
        lambda x: x.sum(2),
        lambda x: x @ x,
        lambda x: x.softmax(-3),
        lambda x: x.half().masked_fill(x > 0, -1e9),
        lambda x: x.int() ** -1,
    ],
)
def test_what_eager_rejects_raises(function):
    with pytest.raises((IndexError, RuntimeError)):
        compiled(function)(torch.ones(3, 4))


def test_strides_of_inputs_and_results():
    x = torch.randn(6, 8, 10)
    inputs = [x.permute(2, 0, 1), x[1:, ::2, 3:7], x[0, :, :1].expand(4, 8, 5), x[:0], x[1, 2, 3]]
    results = compiled(lambda inputs: [x * 2 for x in inputs])(inputs)
    assert_same_bits(results, [x * 2 for x in inputs])
    assert [y.stride() for y in results[:3]] == [(x * 2).stride() for x in inputs[:3]]


def test_mutated_inputs_and_aliased_outputs():
    def program(x, y):
        x[1:].mul_(2)
        z = x + y
        return x[0], z, z.T, z, y.clone()

    x, y = torch.randn(2, 3, 4)
    eager_x, x = x.clone(), x.clone()
    row, z, transposed, same, copy = results = compiled(program)(x, y)
    assert_same_bits((results, x), (program(eager_x, y), eager_x))
    assert row.data_ptr() == x.data_ptr()
    assert z.data_ptr() == transposed.data_ptr() == same.data_ptr()
    assert copy.data_ptr() != y.data_ptr()


@pytest.mark.parametrize("dynamic", [None, True])
def test_changing_shapes_and_numbers(dynamic):
    def program(x, factor):
        return x.view(x.shape[0] * 2, -1) * factor + x.shape[0]

    run = torch.compile(program, backend="opmath", dynamic=dynamic, options={"fallback": False})
    for rows, factor in [(3, 0.5), (5, 1.5), (7, 2.5), (5, 1.5)]:
        x = torch.randn(rows, 6)
        assert_same_bits(run(x, factor), program(x, factor))


def test_calls_from_several_threads():
    def program(x):
        return (x @ x + 1) @ x

    inputs = [torch.randint(3, (96, 96)).float() for _ in range(32)]
    run = compiled(program)
    run(inputs[0])
    with ThreadPoolExecutor(4) as pool:
        assert_same_bits(list(pool.map(run, inputs)), [program(x) for x in inputs])


@pytest.mark.filterwarnings("ignore::opmath.FallbackWarning")
@pytest.mark.parametrize(
    ("view", "window"),
    [(lambda x: x[:, :8], ((2,), (14,))), (lambda x: x[1:], ((2, 2), (1, 2), 15))],
)
def test_as_strided_sees_gaps_and_offsets(view, window):
    def program(x):
        x[0] = 1
        return x.as_strided(*window) + 1, x.as_strided(*window)

    x = torch.randn(8, 14)
    assert_same_bits(compiled(program, fallback=True)(view(x.clone())), program(view(x.clone())))


def test_windows_on_a_slice():
    def program(x):
        part = (x * 2)[:, :8]
        return part.diagonal(-1) + 1, part.diagonal(2, 1, 0) + 1, part.unfold(-1, 3, 2) + 1

    assert_exact(program, torch.randn(8, 14))


@pytest.mark.filterwarnings("ignore::opmath.FallbackWarning")
def test_an_integer_past_int64_is_not_wrapped():
    assert_exact(lambda x: x * 2**63, torch.randn(3), fallback=True)


@pytest.mark.filterwarnings("ignore::opmath.FallbackWarning")
def test_a_fake_kernel_that_lies_is_caught():
    @torch.library.custom_op("test_backend::halve", mutates_args=())
    def halve(x: torch.Tensor) -> torch.Tensor:
        return x.half()

    halve.register_fake(lambda x: torch.empty_like(x))
    with pytest.raises(RuntimeError, match=r"halve.*but its fake kernel said"):
        compiled(lambda x: halve(x) + 1, fallback=True)(torch.ones(64))


def test_a_release_of_pytorch_that_cannot_be_served_is_named(monkeypatch):
    monkeypatch.setattr(torch, "__version__", "2.9.1+cpu")
    with pytest.raises(opmath.CompileError, match=r"cannot serve 2\.9\.1\+cpu: upgrade PyTorch"):
        opmath.to_mlir(torch.neg, torch.ones(1))
    monkeypatch.setattr(torch, "__version__", "3.0.0")
    assert compiled(torch.neg)(torch.ones(1)) == -1
    monkeypatch.delattr("torch._dynamo.backends.common.aot_autograd")
    with pytest.raises(
        Exception, match=r"cannot serve 3\.0\.0 here .*aot_autograd.*: upgrade opmath"
    ):
        compiled(torch.abs)(torch.ones(1))
