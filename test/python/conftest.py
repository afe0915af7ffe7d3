import gc
import os
import re

import aarch64
import emulator
import hardware
import pytest
import torch
from opmath._run import compiler
from support import run_tool, swept


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also the long sweeps")
    parser.addoption("--chip", type=int, help="compile for this GPU, such as 80, and emulate it")
    parser.addoption("--hardware", action="store_true", help="only the GPU tests, on a real GPU")


def pytest_configure(config):
    config.addinivalue_line("markers", "sweep: runs only with --all")
    if hasattr(config, "workerinput"):  # The workers already fill the cores.
        torch.set_num_threads(1)


def pytest_collection_modifyitems(config, items):
    if config.getoption("--hardware") and not config.getoption("--chip"):
        items[:] = [item for item in items if {"gpu", "cuda"} & set(item.fixturenames)]


def pytest_collection_finish():
    # Tracing allocates so much that the collector would keep walking all that was imported.
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_runtest_setup(item):
    if item.get_closest_marker("sweep") and not item.config.getoption("--all"):
        pytest.skip("needs --all")


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    os.environ["OPMATH_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def fresh_state():
    torch.compiler.reset()
    torch.manual_seed(0)
    # On PyTorch 2.11, threads that compile at once leave `dynamic=False` set for the process.
    with torch._dynamo.config.patch(automatic_dynamic_shapes=True):
        yield


def install_gpu(request, monkeypatch, chip):
    runner = hardware if request.config.getoption("--hardware") else emulator
    return runner.Gpu.install(monkeypatch, chip)


@pytest.fixture(autouse=True)
def chosen_chip(request, monkeypatch):
    if chip := request.config.getoption("--chip"):
        install_gpu(request, monkeypatch, chip).orders = (True,)


def print_schedules(chip, text, flags):
    target = f"--target={emulator.name_chip(chip)}"
    printing = "--mlir-print-ir-after=opmath-nvvm-choose-schedules"
    printed = run_tool(
        "opmath-compile", target, *flags, printing, "--emit=llvm", "-o", "-", text=text
    )
    return "\n".join(re.findall(r"opmath_plan.schedules = .*", printed.stderr))


@pytest.fixture
def gpu(request, monkeypatch, tmp_path):
    """Runs the test on the emulator. Then ptxas must take its kernels, with no spills."""
    device, sources = install_gpu(request, monkeypatch, getattr(request, "param", 80)), []
    compile_to_artifact = compiler.compile_to_artifact

    def record(text, flags):
        sources.append((text, flags[1:]))
        return compile_to_artifact(text, flags)

    def emit(chip):
        return [
            compiler.emit(text, (f"--target={emulator.name_chip(chip)}", *flags), "asm").decode()
            for text, flags in sources
        ]

    monkeypatch.setattr(compiler, "compile_to_artifact", record)
    device.get_ptx = lambda: "".join(emit(device.chip))
    device.get_schedules = lambda: "".join(print_schedules(device.chip, *x) for x in sources)
    yield device
    if request.config.getoption("--hardware"):
        return
    chips = emulator.CHIPS if request.config.getoption("--all") else {device.chip, 90}
    # A schedule that a test writes for sm_90 may fit no other chip.
    for chip in filter(lambda chip: chip >= device.chip, chips):
        assert not any(emulator.assemble(ptx, chip, tmp_path) for ptx in emit(chip)), "spills"


@pytest.fixture
def compilations(monkeypatch):
    """The text of each module that is compiled, or found in the cache."""
    texts, compile_to_artifact = [], compiler.compile_to_artifact

    def record(text, *rest):
        texts.append(text)
        return compile_to_artifact(text, *rest)

    monkeypatch.setattr(compiler, "compile_to_artifact", record)
    return texts


def choose_cpu(name, monkeypatch):
    if name == "haswell" and torch.backends.cpu.get_cpu_capability() != "AVX512":
        pytest.skip("the native run covers it")
    monkeypatch.setenv("OPMATH_CPU", name)


@pytest.fixture(params=["native", "haswell"])
def each_cpu(request, monkeypatch):
    """Runs the test with this processor's vectors, and with AVX2's."""
    choose_cpu(request.param, monkeypatch)


@pytest.fixture(params=["native", "haswell", "neoverse-n1", *swept("cortex-a53")])
def each_multiply_step(request, monkeypatch, tmp_path):
    """Also runs it on AArch64, with dot products and with the portable step."""
    choose_cpu(request.param, monkeypatch)
    if request.param not in ("native", "haswell"):
        aarch64.install(monkeypatch, tmp_path)


@pytest.fixture
def cuda(request):
    """Makes a real GPU the default device."""
    if not request.config.getoption("--hardware"):
        pytest.skip("needs --hardware")
    with torch.device("cuda"):
        yield
