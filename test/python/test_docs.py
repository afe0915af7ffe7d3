import os
import re
import subprocess
import sys
import types
from pathlib import Path

import pytest
import torch
from opmath._import.converters.registry import CONVERTERS, get_table
from opmath._import.formulas.registry import FORMULAS
from support import TOOLS, run_tool

ROOT = Path(__file__).parents[2]
GENERATED = ["ops.md", "passes.md"]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def get_examples(page):
    blocks = re.findall(r"^```(python|mlir|sh)\n(.*?)^```", page.read_text(), re.M | re.S)
    return [(language, text) for language, text in blocks if not text.startswith(("./dev", "sudo"))]


def normalize(ir):
    """Drops line breaks and the numbers of values, which any change to a pass would shift."""
    return re.sub(r"%(arg)?\d+", r"%\1", " ".join(ir.split()))


def check_excerpt(excerpt, file, after):
    """The parts between the `...` must be in the file, or in one dump of the pass, in order."""
    dumps = [Path(file).read_text()]
    if after:
        dumps = [x for x in dumps[0].split("IR Dump After") if f"({after}) //" in x]
    parts = [re.escape(part.strip()) for part in normalize(excerpt).split("...")]
    # Atomic groups, so that a mismatch does not backtrack for minutes.
    pattern = "".join(f"(?>.*?{part})" for part in parts)
    assert any(re.match(pattern, normalize(x)) for x in dumps), f"not in {file}:\n{excerpt}"


@pytest.mark.parametrize(
    "page", [x for x in PAGES if x.name not in GENERATED and get_examples(x)], ids=lambda x: x.name
)
def test_a_page_can_be_followed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("build").symlink_to(TOOLS.parent)
    # Dynamo caches modules by name, so each page needs its own.
    module = types.ModuleType("example_" + page.stem.replace("-", "_"))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for language, text in get_examples(page):
        if language == "python":
            exec(text, vars(module))
        elif language == "sh":
            subprocess.run(["sh", "-ec", text], check=True)
        elif source := re.match(r"// From ([\w.]+)(?:, after (\S+))?\n", text):
            check_excerpt(text[source.end() :], *source.groups())
        else:
            result = run_tool("opmath-opt", "--opmath-to-cpu", text=text)
            assert result.returncode == 0, result.stderr
            if saved := re.match(r"// Save this as (\S+)", text):
                Path(saved[1]).write_text(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings]


def test_the_reference_is_current():
    pages = {name: (TOOLS.parent / "docs" / name).read_text() for name in GENERATED}
    pages["supported-ops.md"] = subprocess.check_output(
        [sys.executable, ROOT / "python/list_supported_ops.py"], text=True
    )
    for name, text in pages.items():
        assert text == (ROOT / "docs" / name).read_text(), "run ./dev docs"


def test_every_listed_aten_op_exists():
    names = [name for name in [*get_table(), *CONVERTERS, *FORMULAS] if "::" not in name]
    missing = []
    for name in names:
        packet, _, overload = name.partition(".")
        op = getattr(torch.ops.aten, packet, None)
        if op is None or (overload and overload not in op.overloads()):
            missing.append(name)
    assert not missing
