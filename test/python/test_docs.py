import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from opmath._converters.registry import CONVERTERS, get_table
from support import run_tool

ROOT = Path(__file__).parents[2]


def get_examples(language):
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    pattern = rf"^```{language}\n(.*?)^```"
    return [block for page in pages for block in re.findall(pattern, page.read_text(), re.M | re.S)]


@pytest.mark.parametrize("code", get_examples("python"), ids=lambda _: "")
def test_python_examples_run(code):
    exec(code, {"__name__": "example"})


@pytest.mark.parametrize("text", get_examples("mlir"), ids=lambda _: "")
def test_mlir_examples_compile(text):
    result = run_tool("opmath-opt", "--opmath-to-cpu", text=text)
    assert result.returncode == 0, result.stderr


def test_the_table_of_ops_is_current():
    printed = subprocess.check_output(
        [sys.executable, ROOT / "python/list_supported_ops.py"], text=True
    )
    assert printed == (ROOT / "docs/supported-ops.md").read_text(), "run ./dev docs"


def test_every_listed_aten_op_exists():
    names = [name for name in [*get_table(), *CONVERTERS] if "::" not in name]
    missing = []
    for name in names:
        packet, _, overload = name.partition(".")
        op = getattr(torch.ops.aten, packet, None)
        if op is None or (overload and overload not in op.overloads()):
            missing.append(name)
    assert not missing
