"""opmath as a guest in a process that forks, has threads or handles signals."""

import ctypes
import os
import re
import shutil
import signal
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import opmath
import pytest
import torch
from opmath._run import compiler, runtime
from support import TOOLS, assert_exact, assert_same_bits, compiled, run_tool, whole


@pytest.fixture
def ignoring_children():
    previous = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    yield
    signal.signal(signal.SIGCHLD, previous)


def test_compiling_while_children_are_ignored(ignoring_children):
    assert_exact(lambda x: x * 41, whole(3))
    text = opmath.to_mlir(lambda: torch.arange(2) * 41)
    assert run_tool("opmath-run", "-", text=text).stdout == "tensor<2xi64> [0, 41]\n"


@pytest.mark.parametrize("script", ["exit 1", r"printf '\211OPMATH\n'; kill -KILL $$"])
def test_a_failed_compile_is_not_cached(script, ignoring_children, tmp_path, monkeypatch):
    (tool := tmp_path / "compiler").write_text(f"#!/bin/sh\n{script}\n")
    tool.chmod(0o755)
    monkeypatch.setattr(compiler, "find_built", lambda _: tool)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("OPMATH_CACHE_DIR", str(tmp_path / "cache"))
    with pytest.raises(opmath.CompileError, match="opmath-compile failed"):
        compiler.compile_to_artifact("module {}", ())
    assert not (tmp_path / "cache").exists()


FORK = """
import os, signal, sys, torch
torch.set_num_threads(2)
x, run = torch.ones(1 << 20), torch.compile(lambda x: x * 2, backend="opmath")
(run if sys.argv[1] == "opmath" else torch.exp)(x)
if os.fork() == 0:
    signal.alarm(60)
    os._exit(int(run(x).numpy().min() != 2))
sys.exit(os.wait()[1] != 0)
"""


@pytest.mark.parametrize("pool_started_by", ["opmath", "eager"])
def test_a_forked_child_has_its_own_threads(pool_started_by):
    subprocess.run([sys.executable, "-c", FORK, pool_started_by], check=True)


def test_two_copies_of_the_runtime(tmp_path, monkeypatch):
    x, programs = whole(8), []
    for factor in (2, 3):
        copy = shutil.copy(TOOLS.parent / "lib/libOpmathRuntime.so", tmp_path / f"{factor}.so")
        monkeypatch.setattr(runtime, "find_built", lambda _, copy=copy: copy)
        runtime._get_library.cache_clear()
        text = opmath.to_mlir(lambda x, factor=factor: x * factor, x)
        programs.append(runtime.Program(compiler.compile_to_artifact(text, ())))
    runtime._get_library.cache_clear()
    for factor, program in zip((2, 3), programs, strict=True):
        program.functions["main"]([x, y := torch.empty(8)])
        assert_same_bits(y, x * factor)


@pytest.mark.parametrize("processors", [1, 2])
def test_no_more_threads_than_processors(processors, tmp_path):
    x, allowed = torch.ones(1024, 1024), sorted(os.sched_getaffinity(0))[:processors]
    opmath.export(torch.exp, x, tmp_path / "m.opmath")
    np.save(tmp_path / "x.npy", x.numpy())
    mask = ["taskset", "-c", ",".join(map(str, allowed))]
    command = [*mask, TOOLS / "opmath-run", "-t", "64", "m.opmath", "x.npy", "-o", "y.npy"]
    display = {"OMP_DISPLAY_AFFINITY": "true", "OMP_AFFINITY_FORMAT": "team of %N"}
    process = subprocess.run(
        command, cwd=tmp_path, env=os.environ | display, capture_output=True, text=True, check=True
    )
    teams = re.findall(r"team of (\d+)", process.stderr + process.stdout)
    assert max(map(int, teams), default=1) == len(allowed)


def test_code_declares_the_libraries_that_it_calls(tmp_path):
    text = opmath.to_mlir(lambda x: (x.sin(), x.double().erf(), x % 3), torch.ones(67))
    artifact = compiler.compile_to_artifact(text, ())
    manifest, size = struct.unpack_from("<2Q", artifact, 16)
    start = 64 + -(-manifest // 64) * 64
    (path := tmp_path / "code.so").write_bytes(artifact[start : start + size])
    listing = subprocess.check_output(["readelf", "-W", "-d", "--dyn-syms", path], text=True)
    needed = [ctypes.CDLL(name) for name in re.findall(r"NEEDED.*\[(.*)\]", listing)]
    called = re.findall(r"UND (\w+)", listing)
    assert called
    assert [name for name in called if not any(hasattr(x, name) for x in needed)] == []


def test_threads_meet_new_shapes_at_once():
    def program(x):
        return (x * 2 + 1).cumsum(0)

    run, inputs = compiled(program, dynamic=True), [whole(rows, 8) for rows in range(10, 18)]
    run(whole(9, 8))
    with ThreadPoolExecutor(4) as pool:
        assert_same_bits(list(pool.map(run, inputs)), list(map(program, inputs)))


def test_threads_compile_at_once(tmp_path):
    x, functions = whole(5), [lambda x: x.abs() * 2, lambda x: x.neg() - 3]

    def export(number):
        opmath.export(functions[number], x, tmp_path / str(number))
        return opmath.load(tmp_path / str(number))(x)

    with ThreadPoolExecutor(2) as pool:
        for use in (lambda number: compiled(functions[number])(x), export):
            assert_same_bits(list(pool.map(use, range(2))), [f(x) for f in functions])
