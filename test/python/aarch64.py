"""Runs compiled code under qemu-user, in place of the runtime."""

import ctypes
import json
import math
import struct
import subprocess

from opmath._run import compiler, executable

# It needs no C library. The whole memory of a call comes from stdin, and goes to stdout.
DRIVER = """
typedef void Kernel(void **, long, long);
static _Alignas(64) char memory[%d];
static void transfer(long call, long file) {
  for (long done = 0; done < sizeof memory;) {
    register long x0 asm("x0") = file, x1 asm("x1") = (long)memory + done;
    register long x2 asm("x2") = sizeof memory - done, x8 asm("x8") = call;
    asm volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
    done += x0;
  }
}
void _start(void) {
  int status = 0;
  transfer(63, 0);
  %s
  transfer(64, 1);
  register long x0 asm("x0") = status, x8 asm("x8") = 93;
  asm volatile("svc 0" : : "r"(x0), "r"(x8));
}
"""
CLANG = (
    "clang-22 --target=aarch64-linux-gnu -march=armv8.2-a+dotprod -fuse-ld=lld -nostdlib -static"
)


def align(size):
    return math.ceil(size / 64) * 64


class Function:
    def __init__(self, manifest, constants, assembly, folder):
        self.manifest, self.constants, self.folder = manifest, constants, folder
        self.assembly = assembly

    size_count = 0

    def __call__(self, tensors, _=()):
        launches, count = self.manifest["launches"], len(self.manifest["inputs"])
        sizes = [x.untyped_storage().nbytes() - x.storage_offset() * x.itemsize for x in tensors]
        parts = {
            ("input", i) if i < count else ("output", i - count): ctypes.string_at(x.data_ptr(), n)
            for i, (x, n) in enumerate(zip(tensors, sizes, strict=True))
        }
        parts["constant", 0] = self.constants
        parts["workspace", 0] = b"\xff" * self.manifest["workspace"]
        parts["scratch"] = b"\xff" * max(launch["scratch"] for launch in launches)
        memory, starts = b"", {}
        for name, data in parts.items():
            starts[name], memory = len(memory), memory + data.ljust(align(len(data)))
        calls = []
        for launch in launches:
            places = [starts[kind, index] + offset for kind, index, offset in launch["slots"]]
            pointers = "".join(f"memory + {place}, " for place in [*places, starts["scratch"]])
            name, tasks = launch["kernel"], launch["tasks"]
            calls.append(f"Kernel {name}; {name}((void *[]){{{pointers}&status}}, 0, {tasks});")
        memory = self.run(DRIVER % (len(memory), "\n".join(calls)), memory)
        for index, (x, size) in enumerate(zip(tensors[count:], sizes[count:], strict=True)):
            ctypes.memmove(x.data_ptr(), memory[starts["output", index] :], size)

    def run(self, driver, memory):
        (self.folder / "driver.c").write_text(driver)
        (self.folder / "kernels.s").write_bytes(self.assembly)
        subprocess.run([*CLANG.split(), "driver.c", "kernels.s"], cwd=self.folder, check=True)
        return subprocess.check_output(["qemu-aarch64", "./a.out"], input=memory, cwd=self.folder)


def install(monkeypatch, folder):
    compile_to_artifact = compiler.compile_to_artifact

    class Program:
        def __init__(self, source):
            artifact = compile_to_artifact(*source)
            assembly = compiler.emit(*source, "asm")
            manifest, code, _ = struct.unpack_from("<3Q", artifact, 16)
            constants = artifact[64 + align(manifest) + align(code) :]
            self.functions = {
                entry["name"]: Function(entry, constants, assembly, folder)
                for entry in json.loads(artifact[64 : 64 + manifest])["functions"]
            }

    monkeypatch.setattr(compiler, "compile_to_artifact", lambda *source: source)
    monkeypatch.setattr(executable, "Program", Program)
