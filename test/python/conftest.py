import os

import aarch64
import pytest
import torch
from opmath import _compiler


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="every OpInfo, and 10,000 random graphs")


def pytest_configure(config):
    if hasattr(config, "workerinput"):  # The workers already fill the cores.
        torch.set_num_threads(1)


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    os.environ["OPMATH_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def fresh_state():
    torch.compiler.reset()
    torch.manual_seed(0)


@pytest.fixture
def compilations(monkeypatch):
    """The text of each module that is compiled, or found in the cache."""
    texts, compile_to_artifact = [], _compiler.compile_to_artifact

    def record(text, options):
        texts.append(text)
        return compile_to_artifact(text, options)

    monkeypatch.setattr(_compiler, "compile_to_artifact", record)
    return texts


@pytest.fixture(params=["native", "haswell"])
def each_cpu(request, monkeypatch):
    """Runs the test with this processor's vectors, and with AVX2's."""
    if request.param != "native" and torch.backends.cpu.get_cpu_capability() != "AVX512":
        pytest.skip("the native run covers it")
    monkeypatch.setenv("OPMATH_CPU", request.param)


@pytest.fixture(params=["native", "haswell", "neoverse-n1", "cortex-a53"])
def each_multiply_step(request, monkeypatch, tmp_path):
    """Also runs it on AArch64, with dot products and with the portable step."""
    monkeypatch.setenv("OPMATH_CPU", request.param)
    if request.param not in ("native", "haswell"):
        aarch64.install(monkeypatch, tmp_path)


def pytest_terminal_summary(terminalreporter):
    """Counts what the OpInfo tests found, since a refusal passes too."""
    counts = {}
    for report in terminalreporter.stats.get("passed", []):
        for dtype, outcome in report.user_properties:
            counts.setdefault(dtype, {}).setdefault(outcome.partition(":")[0], []).append(report)
    for dtype, outcomes in sorted(counts.items()):
        listed = ", ".join(f"{len(found)} {outcome}" for outcome, found in sorted(outcomes.items()))
        terminalreporter.write_line(f"OpInfos in {dtype}: {listed}")
