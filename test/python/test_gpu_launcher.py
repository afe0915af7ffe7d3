"""The launcher against the stand-in driver, and the faults that the emulator must catch."""

import gc
import os
import re
import struct
import subprocess
import sys
import zlib

import emulator
import opmath
import pytest
import torch
import torch.nn.functional as F
from opmath._backend import dynamo
from opmath._backend.options import Options
from opmath._run import compiler, devices, executable
from support import add_schedules, assert_exact, bf16, compiled, run_tool, whole
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx

ENTER = "cuCtxPushCurrent 0", "cuStreamIsCapturing"
LAUNCH, LEAVE = f"cuLaunchKernelEx {emulator.STREAM}", "cuCtxPopCurrent"


@pytest.fixture
def device(monkeypatch):
    gpu = emulator.Gpu.install(monkeypatch, 80)
    gpu.orders = (False,)
    return gpu


def get_calls_of_warm(function, *inputs):
    run = compiled(function)
    run(*inputs)
    emulator.take_calls()
    run(*inputs)
    return emulator.take_calls()


def look_up(table, ids):
    return (table[ids] @ table.T).relu()


def test_a_call_only_launches_on_the_current_stream(device):
    calls = get_calls_of_warm(lambda x: x.softmax(-1) @ x.T, torch.randn(12, 32))
    assert calls == [*ENTER, LAUNCH, LAUNCH, LEAVE]


def test_a_call_waits_only_for_the_kernels_that_check(device):
    calls = get_calls_of_warm(look_up, torch.randn(40, 32), torch.arange(12))
    waiting = [LAUNCH, "cuEventRecord", LAUNCH, "cuEventSynchronize"]
    assert calls == [*ENTER, *waiting, LEAVE]


def test_a_bad_index_raises_and_the_next_call_works(device):
    run, table = compiled(look_up), whole(4, 32)
    with pytest.raises(IndexError, match=r"test_gpu_launcher.py:\d+: index out of range"):
        run(table, torch.tensor([1, 4]))
    assert torch.equal(run(table, torch.tensor([1, 3])), look_up(table, torch.tensor([1, 3])))


def test_a_captured_stream_is_not_waited_for(device):
    run, inputs = compiled(look_up), (whole(4, 32), torch.tensor([1, 3]))
    run(*inputs)
    device.is_capturing = True
    try:
        assert torch.equal(run(*inputs), look_up(*inputs))
    finally:
        emulator.get_driver().emulatorConfigure(80, False, False)


def replayed(function, **arguments):
    return torch.compile(function, backend="opmath", mode="reduce-overhead", **arguments)


def test_a_graph_is_built_once_and_follows_its_arguments(device):
    run, table = replayed(look_up, dynamic=True), whole(4, 32)
    for count in (2, 3, 5):
        ids = torch.randint(4, (count,))
        emulator.take_calls()
        assert torch.equal(run(table, ids), look_up(table, ids))
    calls = set(emulator.take_calls()) - {"cuGraphExecKernelNodeSetParams"}
    assert calls == {*ENTER, f"cuGraphLaunch {emulator.STREAM}", LEAVE}
    ids = torch.randint(4, (70,))  # It takes another schedule.
    assert torch.equal(run(table, ids), look_up(table, ids))


def test_a_bad_index_in_a_graph_raises_at_the_next_call(device):
    run, table, good = replayed(look_up), whole(4, 32), torch.tensor([1, 3])
    run(table, torch.tensor([1, 4]))
    with pytest.raises(IndexError, match=r"py:\d+: index out of range.*in an earlier replay"):
        run(table, good)
    assert torch.equal(run(table, good), look_up(table, good))


def test_merged_kernels_report_their_own_checks(device):
    def look_up_both(short, long, ids, others):
        return F.embedding(ids, short), F.embedding(others, long)

    run, tables, ids = compiled(look_up_both), (whole(4, 8), whole(6, 8)), torch.tensor([1, 3])
    assert get_calls_of_warm(look_up_both, *tables, ids, ids + 1).count(LAUNCH) == 1
    with pytest.raises(IndexError, match="of size 4"):
        run(*tables, ids + 1, ids)
    with pytest.raises(IndexError, match="of size 6"):
        run(*tables, ids, ids + 3)


def test_an_update_waits_for_what_reads_the_old_value(device):
    def update(x, y):
        old = x.flip(0) * 2
        x.copy_(y)
        return old

    x, y = whole(4096), whole(4096)
    want = x.flip(0) * 2
    device.orders = (False, True)
    assert torch.equal(compiled(update)(x, y), want)
    assert torch.equal(x, y)


def test_a_misaligned_view_is_read_in_place(device, compilations):
    run, x = compiled(lambda x: x + 1), whole(4099, dtype=bf16)
    for start in (0, 1, 3, 0):
        assert torch.equal(run(x[start : start + 4096]), x[start : start + 4096] + 1)
    assert len(compilations) == 2


def test_inputs_are_updated_in_place(device):
    def update(cache, ids, rows):
        return cache.index_copy_(0, ids, rows).sum()

    cache, arguments = whole(9, 16), (torch.tensor([7, 2]), whole(2, 16))
    want = cache.clone()
    assert compiled(update)(cache, *arguments) == update(want, *arguments)
    assert torch.equal(cache, want)


def test_constants_are_copied_once(device):
    def scale(x):
        return x * torch.tensor([1.0, 2, 3])

    assert_exact(scale, whole(5, 3))
    assert get_calls_of_warm(scale, whole(5, 3)) == [*ENTER, LAUNCH, LEAVE]


def load(text, device, edit=lambda ptx: ptx, flags=("--target=sm_80",)):
    """The function `main`, after `edit` has changed its PTX, but not the length of that."""
    artifact = bytearray(compiler.compile_to_artifact(text, flags))
    start = artifact.index(b"//\n// Generated by LLVM")
    end = start + struct.unpack_from("<Q", artifact, 24)[0]
    artifact[start:end] = edit(artifact[start:end].decode()).ljust(end - start).encode()
    struct.pack_into("<I", artifact, 12, zlib.crc32(artifact[16:]))
    return device.bind(executable.Program(bytes(artifact)).functions["main"])


def remove_nth(pattern, number):
    def edit(ptx):
        found = list(re.finditer(pattern, ptx))[number]
        return ptx[: found.start()] + ptx[found.end() :]

    return edit


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize(
    ("family", "edit", "fault"),
    [
        ("softmax", remove_nth(r"bar\.sync\s+0;", 0), "race on shared memory"),
        ("softmax", remove_nth(r"bar\.sync\s+0;", 1), "race on shared memory"),
        ("product", remove_nth(r"bar\.sync\s+0;", 0), "race on|has yet to write"),
        ("product", remove_nth(r"cp\.async\.wait_group\s+\d;", 0), "has yet to write"),
    ],
)
def test_removed_synchronization_is_caught(family, edit, fault, is_reversed, device):
    function, *inputs = {
        "softmax": (lambda x: x.softmax(-1), whole(2, 2048)),
        "product": (F.linear, whole(32, 1024, dtype=bf16), whole(32, 1024, dtype=bf16)),
    }[family]
    text, result = opmath.to_mlir(function, *inputs), function(*inputs)
    device.orders = (is_reversed,)
    load(text, device)([*inputs, result], ())
    with pytest.raises(RuntimeError, match=f"cannot launch kernel_0: .*({fault}).* thread \\d+"):
        load(text, device, edit)([*inputs, result], ())


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        (remove_nth(r"wgmma\.wait_group\.sync\.aligned 1;", 0), "race on shared memory"),
        (remove_nth(r"mbarrier\.arrive\.shared.*;", 0), "deadlock"),
        (remove_nth(r"griddepcontrol\.wait;", 0), "while the previous kernel may run"),
        (remove_nth(r"barrier\.cluster\.wait;", 0), "race on shared memory"),
        (remove_nth(r"barrier\.cluster\.wait;", 1), "a block that has ended"),
    ],
)
def test_removed_synchronization_of_warp_groups_is_caught(edit, fault, device):
    schedule = (
        "kind = specialized, matrix = true, tile_m = 16, tile_n = 64, block_m = 16, block_n = 64, "
        "k_step = 64, stages = 2, splits = 1, cluster = 2"
    )
    inputs = whole(16, 512, dtype=bf16), whole(64, 512, dtype=bf16)
    text = add_schedules(opmath.to_mlir(F.linear, *inputs), [schedule])
    device.chip, device.orders = 90, (False, True)
    with pytest.raises(RuntimeError, match=fault):
        load(text, device, edit, ["--target=sm_90a"])([*inputs, F.linear(*inputs)], ())


def test_an_access_out_of_bounds_is_caught(device):
    run = load(opmath.to_mlir(torch.neg, whole(64)), device)
    with pytest.raises(RuntimeError, match="out of bounds of global memory"):
        run([whole(64), whole(63)], ())


def test_bad_launches_are_errors(device):
    x = whole(65)
    text, tensors = opmath.to_mlir(torch.neg, x[:64]), [x[:64], whole(64)]
    with pytest.raises(RuntimeError, match="does not start at a multiple of 16 bytes"):
        load(text, device)([x[1:], whole(64)], ())
    with pytest.raises(RuntimeError, match="needs sm_90, and GPU 0 is sm_80"):
        load(text, device, flags=["--target=sm_90"])(tensors, ())
    device.chip = 100
    with pytest.raises(RuntimeError, match="needs sm_90a, and GPU 0 is sm_100"):
        load(text, device, flags=["--target=sm_90a"])(tensors, ())
    emulator.get_driver().emulatorLimit(13000, 0)
    try:
        with pytest.raises(RuntimeError, match="cannot allocate the constants: out of memory"):
            load(text, device)(tensors, ())
    finally:
        emulator.get_driver().emulatorLimit(13000, sys.maxsize)
    with pytest.raises(RuntimeError, match="cannot load the kernels"):
        load(text, device, lambda ptx: ptx.replace("ret;", "rot;"))(tensors, ())
    run = load(text, device)
    with pytest.raises(RuntimeError, match="a program for cpu got a tensor on meta"):
        devices.Gpu._launch(device, run.args[0], [x.to("meta")], ())
    with pytest.raises(RuntimeError, match="cannot find GPU 5: invalid device ordinal"):
        run.args[0].launch(tensors, (), None, 5, 0)
    with pytest.raises(RuntimeError, match="the artifact is for a GPU"):
        run.args[0](tensors)


def test_each_device_gets_its_own_module(device):
    tensors = [whole(64), whole(64)]
    function = load(opmath.to_mlir(torch.neg, tensors[0]), device).args[0]
    emulator.take_calls()
    with emulator.on_device(*tensors):
        for number in (0, 1, 1):
            function.launch(tensors, (), None, number, 0)
    calls = emulator.take_calls()
    assert calls.count("cuModuleLoadDataEx") == 2
    assert calls[-4:] == ["cuCtxPushCurrent 1", ENTER[1], "cuLaunchKernelEx 0", LEAVE]


@pytest.mark.parametrize("is_captured", [False, True])
def test_a_program_is_unloaded_later_and_never_under_a_graph(is_captured, device):
    text, tensors = opmath.to_mlir(torch.neg, whole(64)), [whole(64), whole(64)]
    gc.collect()
    run = load(text, device)
    run(tensors, ())
    device.is_capturing = is_captured
    run(tensors, ())
    device.is_capturing = False
    emulator.take_calls()
    del run
    assert not emulator.take_calls()
    load(text, device)(tensors, ())
    assert ("cuModuleUnload" in emulator.take_calls()) != is_captured


@pytest.mark.parametrize("is_missing", [True, False])
def test_a_missing_or_old_driver_is_an_error(is_missing, tmp_path):
    text = opmath.to_mlir(torch.neg, whole(4))
    assert (
        run_tool("opmath-compile", "--target=sm_80", "-o", tmp_path / "a", text=text).returncode
        == 0
    )
    script = """
import ctypes as c, sys
c.CDLL(sys.argv[3]).emulatorLimit(11080, None)
runtime, program, data = c.CDLL(sys.argv[1]), c.c_void_p(), open(sys.argv[2], "rb").read()
runtime.opmathGetError.restype = c.c_char_p
assert runtime.opmathLoad(data, c.c_size_t(len(data)), c.byref(program)) == 0
assert runtime.opmathLaunch(program, c.c_size_t(0), bytes(16), None, 0, None) == 1
print(runtime.opmathGetError().decode())
"""
    runtime, driver = (compiler.find_built(f"lib/libOpmath{x}.so") for x in ("Runtime", "Emulator"))
    environment = os.environ | {"OPMATH_CUDA_DRIVER": "libnone.so" if is_missing else str(driver)}
    message = subprocess.check_output(
        [sys.executable, "-c", script, runtime, tmp_path / "a", driver], env=environment, text=True
    )
    if is_missing:
        assert "cannot open NVIDIA's driver: libnone.so" in message
    else:
        assert "too old: it is for CUDA 11.8, and opmath needs 12.1" in message


@pytest.fixture
def trace(monkeypatch):
    """Compiles a function of CUDA tensors that do not exist, and lists each program's device."""

    def compile_only(function, *shapes, fallback=False):
        places, build = [], executable.build
        monkeypatch.setattr(executable, "build", lambda *x: places.append(str(x[2])) or build(*x))
        with FakeTensorMode():
            inputs = [torch.empty(shape, dtype=bf16, device=place) for place, *shape in shapes]
            graph = make_fx(function)(*inputs)
        dynamo.compile_aten(Options(fallback=fallback), graph, {})
        return places

    monkeypatch.setattr(devices.Gpu, "get_capability", lambda _: 86)
    return compile_only


def test_cuda_tensors_choose_the_gpu(trace):
    def block(x, scalar):
        aten, x = torch.ops.aten, F.layer_norm(x * scalar, (64,))
        x = aten._scaled_dot_product_flash_attention(x, x, x, 0.0, True)[0]
        x = aten._scaled_dot_product_efficient_attention(x, x, x, x, False)[0]
        return F.hardswish(aten._scaled_dot_product_cudnn_attention(x, x, x, None, False)[0]).triu()

    assert trace(block, ("cuda:0", 1, 2, 64, 64), ("cpu",)) == ["cuda:0"]


def test_each_device_has_its_own_programs(trace):
    def move(x, y):
        return x + 1, y + 1, torch.ops.aten._to_copy(y * 2, device=x.device) * x

    assert trace(move, ("cpu", 4), ("cuda:1", 4)) == ["cpu", "cuda:1", "cpu"]


def test_an_op_on_mixed_devices_is_refused(trace):
    with pytest.raises(opmath.CompileError, match="its tensors are on cuda:0 and cpu"):
        trace(lambda x, y: torch.ops.aten.index(x, [y.long()]), ("cuda:0", 4), ("cpu", 2))


@pytest.mark.parametrize(("capability", "chip"), [(86, "sm_80"), (90, "sm_90a"), (100, "sm_90")])
def test_only_its_own_chip_gets_sm_90a(capability, chip, monkeypatch):
    monkeypatch.setattr(devices.Gpu, "get_capability", lambda _: capability)
    assert devices.get_device(torch.device("cuda:0")).get_flags()[0] == f"--target={chip}"


def test_an_old_or_missing_gpu_is_refused(monkeypatch):
    gpu = devices.get_device(torch.device("cuda:0"))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(opmath.CompileError, match="finds no NVIDIA driver"):
        gpu.get_flags()
    monkeypatch.setattr(gpu, "get_capability", lambda: 75)
    with pytest.raises(opmath.CompileError, match="is sm_75, and opmath needs sm_80"):
        gpu.get_flags()
