"""Kernels touch no byte outside their tensors: each one here ends at a page that faults."""

import ctypes
import mmap

import opmath
import pytest
import torch
from opmath._run import compiler, runtime
from support import assert_same_bits, bf16, compiled, e4m3, f16, f32


def at_end_of_page(x):
    size = -(-x.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = torch.frombuffer(mmap.mmap(-1, size + mmap.PAGESIZE), dtype=torch.uint8)
    end = ctypes.c_void_p(memory.data_ptr() + size)
    assert ctypes.CDLL(None).mprotect(end, mmap.PAGESIZE, 0) == 0
    return memory[size - x.nbytes : size].view(x.dtype).view(x.shape).copy_(x)


def program(*tensors):
    results = []
    for x in tensors:
        wide = x.float()
        row = wide[0, :1].expand(x.shape[1])
        results += [(wide + wide[0]).to(x.dtype), (wide * wide[0, 0]).sum(-1), wide[:2] @ wide.T]
        results += [(wide[:, ::2] + 1).to(x.dtype), (row + wide.amax(0)).to(x.dtype)]
    return results


@pytest.mark.parametrize("dtype", [torch.int8, e4m3, f16, bf16, f32])
def test_tails_stay_in_bounds(dtype, each_cpu):
    inputs = [torch.randint(1, 4, (3, size)).to(dtype) for size in (2, 9, 17, 33, 65, 79)]
    artifact = compiler.compile_to_artifact(opmath.to_mlir(program, *inputs), ())
    want = program(*inputs)
    got = [at_end_of_page(torch.zeros_like(y)) for y in want]
    runtime.Program(artifact).functions["main"]([*map(at_end_of_page, inputs), *got])
    assert_same_bits(got, want)


@torch.no_grad()
def test_memory_is_flat_over_many_calls():
    def count_pages():
        with open("/proc/self/statm") as file:
            return int(file.read().split()[1])

    layers = torch.nn.Linear(64, 512), torch.nn.Softmax(-1), torch.nn.Linear(512, 64)
    run = compiled(torch.nn.Sequential(*layers), dynamic=True, freeze=True)
    inputs = [torch.randn(rows, 64) for rows in range(50, 150)]
    pages = []
    for _ in range(11):
        for x in inputs:
            run(x)
        pages.append(count_pages())
    assert (pages[-1] - pages[0]) * mmap.PAGESIZE < 2**20
