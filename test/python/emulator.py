"""Runs CPU tensors through the GPU target: its compiler, its launcher, and a stand-in driver."""

import contextlib
import ctypes
import functools
import os
import re
import subprocess

from opmath._ir.layout import get_span
from opmath._run import compiler
from stand_in import StandInGpu

CHIPS = 80, 89, 90
STREAM = 7


@functools.cache
def get_driver():
    path = compiler.find_built("lib/libOpmathEmulator.so")
    os.environ["OPMATH_CUDA_DRIVER"] = str(path)
    driver = ctypes.CDLL(path)
    driver.emulatorAllow.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
    driver.emulatorLimit.argtypes = [ctypes.c_int, ctypes.c_size_t]
    driver.emulatorForbid.argtypes = [ctypes.c_void_p]
    driver.emulatorTakeCalls.restype = ctypes.c_char_p
    return driver


def take_calls():
    return get_driver().emulatorTakeCalls().decode().splitlines()


@contextlib.contextmanager
def on_device(*tensors):
    """Kernels may touch these, and not a byte more."""
    for x in tensors:
        get_driver().emulatorAllow(x.data_ptr(), get_span(x.shape, x.stride()) * x.itemsize)
    try:
        yield
    finally:
        for x in tensors:
            get_driver().emulatorForbid(x.data_ptr())


class Gpu(StandInGpu):
    """Runs each call in both orders of threads, which must give the same bits."""

    def __init__(self, chip):
        super().__init__(chip)
        get_driver()
        self.is_capturing, self._stack = False, None

    def get_stream(self):
        return STREAM

    def allocate(self, shape, strides, dtype):
        tensor = super().allocate(shape, strides, dtype)
        if self._stack:
            self._stack.enter_context(on_device(tensor))
        return tensor

    def _launch(self, function, tensors, sizes):
        self._run_in_each_order(
            tensors, functools.partial(super()._launch, function, tensors, sizes)
        )

    def _replay(self, graph, calls):
        tensors = [x for call in calls.calls for x in call.tensors]
        self._run_in_each_order(tensors, functools.partial(super()._replay, graph, calls))

    def _run_in_each_order(self, tensors, launch):
        storages = [x.untyped_storage() for x in tensors]
        before, outcomes = [bytes_of(x) for x in storages], []
        for is_reversed in self.orders:
            for storage, data in zip(storages, before, strict=True):
                if bytes_of(storage) != data:
                    ctypes.memmove(storage.data_ptr(), data, len(data))
            get_driver().emulatorConfigure(self.chip, is_reversed, self.is_capturing)
            with on_device(*tensors), contextlib.ExitStack() as self._stack:
                try:
                    launch()
                finally:
                    self._stack = None
            outcomes.append([bytes_of(x) for x in storages])
        assert outcomes[0] == outcomes[-1], "the order of threads changes the result"


def bytes_of(storage):
    return ctypes.string_at(storage.data_ptr(), storage.nbytes())


def name_chip(chip):
    return "sm_90a" if chip == 90 else f"sm_{chip}"


def assemble(ptx, chip, folder):
    """Has ptxas compile every kernel, and returns how many bytes they spill."""
    (folder / "kernels.ptx").write_text(ptx)
    ptxas = compiler.find_built("cuda/bin/ptxas")
    command = [ptxas, f"-arch={name_chip(chip)}", "-v", "kernels.ptx", "-o", "kernels.cubin"]
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stderr
    assert "Performance Loss" not in process.stderr, process.stderr
    spills = re.findall(r"(\d+) bytes spill stores", process.stderr)
    assert len(spills) == ptx.count(".entry ")
    return sum(map(int, spills))
