"""The shape of the Python package."""

import ast
from pathlib import Path

import opmath
import pytest

PACKAGE = Path(opmath.__file__).parent
SHARED = ["_built", "_errors"]
FOLDERS = ["_torch", "_ir", "_import", "_run", "_backend", "_api", "_checkpoints", "_generation"]


def list_imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_module_is_in_a_folder():
    assert {x.parent.name for x in PACKAGE.glob("*/__init__.py")} == set(FOLDERS)
    assert {x.stem for x in PACKAGE.glob("*.py")} == {"__init__", "_entry_points", *SHARED}


@pytest.mark.parametrize("folder", FOLDERS)
def test_no_folder_imports_a_later_one(folder):
    allowed = {*SHARED, *FOLDERS[: FOLDERS.index(folder) + 1]}
    for path in (PACKAGE / folder).rglob("*.py"):
        used = {x.split(".")[1] for x in list_imports(path) if x.startswith("opmath.")}
        assert used <= allowed, f"{path} imports {used - allowed}"


@pytest.mark.parametrize("folder", FOLDERS[1:])
def test_only_one_folder_imports_private_modules_of_pytorch(folder):
    for path in (PACKAGE / folder).rglob("*.py"):
        private = [x for x in list_imports(path) if x.startswith("torch.") and "._" in x]
        assert not private, f"{path} imports {private}"
