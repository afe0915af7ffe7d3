"""opmath within other compilers and programs."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import iree.compiler
import iree.runtime
import numpy as np
import opmath
import pytest
import safetensors.torch
import torch
import torch.nn.functional as F
import torchao.quantization as ao
from support import TOOLS, assert_as_accurate, bf16, e4m3, f16, f32, run_tool, to_float64, whole

BUILD, EXAMPLES = TOOLS.parent.resolve(), Path(__file__).parents[2] / "examples"
LLVM = Path(
    re.search(r"^LLVM_DIR:PATH=(.*)/lib/cmake", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]
)


def run(*command, data=None):
    process = subprocess.run(command, input=data, capture_output=True, check=False)
    assert process.returncode == 0, (process.stdout + process.stderr).decode(errors="replace")[
        -3000:
    ]
    return process.stdout


def get_bytes(tensor):
    return tensor.contiguous().view(torch.uint8).numpy().tobytes()


def build_example(name, folder):
    """Installs the package in `folder`/prefix, and builds a copy of the example against it."""
    prefix, build = folder / "prefix", folder / "build"
    source = shutil.copytree(EXAMPLES / name, folder / "source")
    run("cmake", "--install", BUILD, "--prefix", prefix)
    compilers = f"-DCMAKE_CXX_COMPILER={LLVM}/bin/clang++", f"-DCMAKE_C_COMPILER={LLVM}/bin/clang"
    flags = "-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld", f"-DCMAKE_PREFIX_PATH={prefix}"
    run("cmake", "-G", "Ninja", "-S", source, "-B", build, *compilers, *flags)
    run("ninja", "-C", build)
    return prefix, build


def test_another_compiler_takes_our_pieces_and_no_target(tmp_path):
    _, build = build_example("embedding", tmp_path)
    source = EXAMPLES / "embedding/acme.mlir"
    lowered = run(build / "acme-opt", source, "--acme-simplify", "--acme-lower")
    run(LLVM / "bin/FileCheck", source, data=lowered)
    link = run("ninja", "-C", build, "-t", "commands", "acme-opt").decode().splitlines()[-1]
    assert "libOpmathFolder" in link
    assert not re.search("libOpmath(CPU|NVVM|Runtime|TargetCommon)|lldELF", link)


@torch.no_grad()
def test_the_installed_package_serves_c_programs(tmp_path):
    prefix, build = build_example("c-api", tmp_path)
    text = "%0 = opmath.iota {dim = 0} : () -> tensor<2xi64>"
    assert b"opmath.iota" in run(build / "print-module", text)

    layers = torch.nn.Linear(128, 96), torch.nn.SiLU(), torch.nn.Linear(96, 40)
    model, x = torch.nn.Sequential(*layers).to(bf16), torch.randn(7, 128).to(bf16)
    ao.quantize_(model, ao.IntxWeightOnlyConfig(torch.int4, ao.PerGroup(32)))
    path, inputs, outputs, raw = (
        tmp_path / n for n in ("m.opmath", "x.safetensors", "y.safetensors", "x")
    )
    opmath.export(model, x, path)
    want = get_bytes(opmath.load(path)(x))
    safetensors.torch.save_file({"x": x}, inputs)
    run(prefix / "bin/opmath-run", path, inputs, "-o", outputs)
    assert get_bytes(safetensors.torch.load_file(outputs)["result0"]) == want
    raw.write_bytes(get_bytes(x))
    assert run(build / "run-model", path, raw, str(len(want))) == want

    (tmp_path / "a.mlir").write_text(opmath.to_mlir(lambda x: x * 3, x))
    assert run(build / "run-model", tmp_path / "a.mlir", raw, str(x.nbytes)) == get_bytes(x * 3)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (b"\n  opmath.mull", None, "<source>:2:3: error: custom op 'opmath.mull' is unknown"),
        (b"", b"target=tpu", "unknown target 'tpu'"),
        (b"", b"speed=11", "bad options 'speed=11'"),
    ],
)
def test_the_c_api_gives_the_reason(source, options, message):
    script = f"""
import ctypes as c
library, result = c.CDLL({str(BUILD / "lib/libOpmathCompiler.so")!r}), c.c_void_p()
library.opmathGetMessages.restype = c.c_char_p
source = {source!r}
assert library.opmathCompile(source, c.c_size_t(len(source)), {options!r}, c.byref(result)) == 1
print(library.opmathGetMessages(result).decode())
"""
    assert message in run(sys.executable, "-c", script).decode()


def test_bytecode_of_a_later_version_is_refused():
    text = b"%0 = opmath.iota {dim = 0} : () -> tensor<2xi64>"
    stored = run(TOOLS / "opmath-opt", "--emit-bytecode", data=text)
    # The section of dialect versions has its number, its length and the version, as varints.
    later = stored.replace(b"\x07\x03\x03", b"\x07\x03\x05", 1)
    process = subprocess.run(TOOLS / "opmath-opt", input=later, capture_output=True, check=False)
    assert b"version 2 of the opmath dialect, and this release reads up to 1" in process.stderr


def test_the_language_server_knows_our_ops():
    text = (
        "func.func @f(%x: tensor<2xi8>) { opmath.silu %x : (tensor<2xi8>) -> tensor<2xi8> return }"
    )
    document = {"uri": "file:///a.mlir", "languageId": "mlir", "version": 1, "text": text}
    messages = [
        {"id": 0, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"id": 1, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    framed = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    result = run_tool("opmath-lsp-server", text=framed)
    assert result.returncode == 0
    assert "'opmath.silu' op failed to infer" in result.stdout


def dequantized_linear(x, codes, scale):
    return F.linear(x, codes.to(x.dtype) * scale).relu()


def make_linear(code, dtype):
    return (
        dequantized_linear,
        whole(5, 32, dtype=dtype),
        whole(9, 32, dtype=code),
        torch.full((9, 1), 0.5, dtype=dtype),
    )


PROGRAMS = {
    "silu in f16": lambda: (lambda x: F.silu(x), torch.randn(4, 33).to(f16)),
    "swiglu in bf16": lambda: (lambda a, b: F.silu(a) * b, *torch.randn(2, 4, 33).to(bf16)),
    "int8 weights": lambda: make_linear(torch.int8, bf16),
    "fp8 weights": lambda: make_linear(e4m3, f32),
    "softmax": lambda: (lambda x: x.softmax(-1), torch.randn(4, 33).to(f16)),
    "attention": lambda: (
        lambda *x: F.scaled_dot_product_attention(*x, is_causal=True),
        *torch.randn(3, 1, 2, 5, 8).to(f16),
    ),
}


def compare(got, function, inputs):
    eager = function(*inputs)
    assert_as_accurate(
        got.reshape(eager.shape).to(eager.dtype), eager, function(*to_float64(inputs)), 1
    )


def lower(function, inputs):
    """NumPy has no bf16 or fp8, so tensors cross as integers, and the result as f32."""
    integers = [
        x.view({1: torch.int8, 2: torch.int16, 4: torch.int32}[x.itemsize]).clone() for x in inputs
    ]
    dtypes = [x.dtype for x in inputs]

    def on_bits(*bits):
        return (
            function(*(x.view(dtype) for x, dtype in zip(bits, dtypes, strict=True)))
            .float()
            .flatten()
        )

    return opmath.to_mlir(on_bits, *integers, stage="linalg"), integers


@pytest.mark.parametrize("name", PROGRAMS)
def test_linalg_runs_under_mlir_runner(name):
    function, *inputs = PROGRAMS[name]()
    text, integers = lower(function, inputs)
    *types, result = re.findall(r"tensor<.*?>", re.search(r"func.func @main.*", text)[0])
    constants = "".join(
        f'%{i} = arith.constant dense<"0x{get_bytes(x).hex()}"> : {types[i]}\n'
        for i, x in enumerate(integers)
    )
    driver = f"""
      func.func private @printMemrefF32(tensor<*xf32>)
      func.func @entry() {{
        {constants}
        %y = call @main({", ".join(f"%{i}" for i in range(len(types)))})
            : ({", ".join(types)}) -> {result}
        %any = tensor.cast %y : {result} to tensor<*xf32>
        call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
        return
      }}}}"""
    passes = """--one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops
      --expand-strided-metadata --lower-affine --arith-expand=include-bf16
      --convert-arith-to-apfloat --convert-scf-to-cf --convert-to-llvm
      --reconcile-unrealized-casts"""
    if "fp8" not in name:
        passes = passes.replace("--convert-arith-to-apfloat", "")
    lowered = run(
        LLVM / "bin/mlir-opt", *passes.split(), data=(text.rstrip()[:-1] + driver).encode()
    )
    names = "runner_utils", "c_runner_utils", "apfloat_wrappers"
    libraries = ",".join(f"{LLVM}/lib/libmlir_{name}.so" for name in names)
    printed = run(
        LLVM / "bin/mlir-runner",
        "-e=entry",
        "--entry-point-result=void",
        f"--shared-libs={libraries}",
        data=lowered,
    )
    compare(torch.tensor(json.loads(printed.partition(b"data =")[2])), function, inputs)


@pytest.mark.parametrize("name", PROGRAMS)
def test_linalg_runs_under_iree(name):
    function, *inputs = PROGRAMS[name]()
    text, integers = lower(function, inputs)
    compiled = iree.compiler.compile_str(
        text, target_backends=["llvm-cpu"], extra_args=["--iree-llvmcpu-target-cpu=host"]
    )
    main = iree.runtime.load_vm_flatbuffer(compiled, driver="local-sync").main
    compare(torch.from_numpy(np.array(main(*(x.numpy() for x in integers)))), function, inputs)
