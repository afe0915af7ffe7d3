"""Packs the hardware check: the kernels for each chip, their inputs and eager's results."""

import argparse
import json
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cases
import opmath
import torch
from opmath._built import find_built
from opmath._run import compiler
from opmath._torch.fx_tracing import read_bytes

CHIPS = 80, 89, 90


class Model(torch.nn.Module):
    def __init__(self, case: cases.Case) -> None:
        super().__init__()
        self.function = case.function
        self.weights = torch.nn.ParameterList(torch.nn.Parameter(w, False) for w in case.weights)

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        # PyTorch 2.11 cannot trace the unpacking of a ParameterList.
        return self.function(*[self.weights[i] for i in range(len(self.weights))], *inputs)


def add_case(
    case: cases.Case, folder: Path, is_timed: bool, chips: Sequence[int]
) -> dict[str, Any]:
    folder.mkdir(parents=True)
    text = opmath.to_mlir(Model(case), *case.inputs, freeze=True)
    for chip in chips:
        artifact = compiler.compile_to_artifact(text, [f"--target=sm_{chip}"])
        (folder / f"sm_{chip}.opmath").write_bytes(artifact)
    arguments = [*case.weights, *case.inputs]
    for position, x in enumerate(arguments):
        # The check repeats what is stored, so the start of a large tensor will do.
        stored = x.flatten()[:65536] if is_timed and x.dtype != torch.int64 else x
        (folder / f"{position}.bin").write_bytes(read_bytes(stored))
    entry: dict[str, Any] = {"name": case.name, "folder": folder.name, "product": case.product}
    if not is_timed:
        exact = case.function(
            *(x.double() if x.is_floating_point() else x for x in arguments)
        ).double()
        errors = (case.function(*arguments) - exact).abs()
        (folder / "exact.bin").write_bytes(read_bytes(exact))
        entry["eager"] = {"norm": errors.norm().item(), "worst": errors.max().item()}
    return entry


def copy_runtime(folder: Path) -> None:
    """With the libraries that a bare machine may lack."""
    folder.mkdir()
    runtime = find_built("lib/libOpmathRuntime.so")
    shutil.copy(runtime, folder)
    needed = subprocess.check_output(["ldd", runtime], text=True)
    for name, path in re.findall(r"(lib(?:gomp|z)\.so\S*) => (\S+)", needed):
        shutil.copy(path, folder / name)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets gpu-check/ and gpu-check.tar.gz")
    parser.add_argument("--chip", type=int, choices=CHIPS, action="append", help="by default all")
    parser.add_argument("--no-timing", action="store_true", help="leave out the timed cases")
    arguments = parser.parse_args()
    bundle = arguments.folder / "gpu-check"
    shutil.rmtree(bundle, ignore_errors=True)

    torch.manual_seed(0)
    groups = {
        "checked": cases.list_checked(),
        "timed": () if arguments.no_timing else cases.list_timed(),
    }
    index = {
        group: [
            add_case(case, bundle / f"{group}{number}", group == "timed", arguments.chip or CHIPS)
            for number, case in enumerate(listed)
        ]
        for group, listed in groups.items()
    }
    (bundle / "cases.json").write_text(json.dumps(index))
    copy_runtime(bundle / "lib")
    for name in ("check.py", "gpu.py"):
        shutil.copy(Path(__file__).with_name(name), bundle)
    archive = Path(shutil.make_archive(str(bundle), "gztar", bundle.parent, bundle.name))
    print(
        f"{archive} has {archive.stat().st_size / 1e6:.1f} MB. Unpack it on a machine with a GPU,"
    )
    print("and run: python3 gpu-check/check.py")


if __name__ == "__main__":
    main()
