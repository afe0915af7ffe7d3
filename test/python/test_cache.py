import io
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from opmath._run import cache, compiler, progress
from support import assert_exact


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("OPMATH_CACHE_DIR", str(tmp_path / "a cache"))
    return tmp_path / "a cache"


@pytest.fixture
def runs(monkeypatch):
    started, run = [], compiler._run
    monkeypatch.setattr(compiler, "_run", lambda *call: started.append(call) or run(*call))
    return started


def check(**options):
    torch.compiler.reset()
    assert_exact(lambda x: x * 3 + 1, torch.randn(5).half(), **options)


def test_a_warm_compile_starts_no_compiler(folder, runs, monkeypatch):
    check()
    check()
    assert len(runs) == 1
    monkeypatch.setenv("OPMATH_CPU", "haswell")
    check()
    assert len(runs) == 2


@pytest.mark.parametrize(
    "damage", [lambda d: d[:-1], lambda d: b"", lambda d: d[:900] + b"?!" + d[902:]]
)
def test_a_damaged_entry_is_rebuilt(damage, folder, runs):
    check()
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    check()
    check()
    assert len(runs) == 2


def test_a_folder_that_cannot_be_written(folder):
    folder.write_text("a file is in the way")
    check()


def test_a_full_disk_leaves_nothing(folder, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", fail)
    cache.store("key", b"data")
    assert not list(folder.iterdir())


def test_the_limit_removes_the_oldest_and_what_was_abandoned(folder, monkeypatch):
    monkeypatch.setenv("OPMATH_CACHE_MB", "1")
    for age, key in enumerate("abc"):
        cache.store(key, bytes(300_000))
        os.utime(folder / f"{key}.opmath-cache", (age, age))
    for name in ("killed.opmath-partial", "notes.txt"):
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
    assert cache.load("a")
    cache.store("d", bytes(300_000))
    assert sorted(path.stem for path in folder.iterdir()) == ["a", "c", "d", "notes"]


def test_writers_and_readers_at_once(folder):
    def store_and_load(number):
        cache.store("key", bytes([number]) * 200_000)
        return cache.load("key")

    with ThreadPoolExecutor(4) as pool:
        assert all(
            len(data) == 200_000 and len(set(data)) == 1
            for data in pool.map(store_and_load, range(40))
        )


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_is_shown_on_a_terminal(is_terminal, monkeypatch):
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    sys.stderr.isatty = lambda: is_terminal
    with progress.showing("compiling"):
        time.sleep(1.5)
    assert ("opmath: compiling, " in sys.stderr.getvalue()) == is_terminal
