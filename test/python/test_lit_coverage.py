"""Each op has a lit test of its decomposition, or of its lowering, and an example."""

import json
import re
from pathlib import Path

import pytest
from support import TOOLS, run_tool

TESTS = Path(__file__).parents[1]
RECORDS = TOOLS.parent / "include/opmath/Dialect/Records.json"


def list_ops(composite):
    records = json.loads(RECORDS.read_text())
    ops = [records[name] for name in records["!instanceof"]["Opmath_Op"]]
    return {
        op["opName"]
        for op in ops
        if any(trait["def"].endswith("Composite") for trait in op["traits"]) == composite
    }


def find_subjects(text):
    """The ops that a function with a CHECK-LABEL uses and is named after, perhaps with a suffix."""
    labels = set(re.findall(r"^// CHECK-LABEL: .*?@(\w+)", text, re.M))
    code = re.sub(r"//.*", "", text)
    return {
        op
        for name, body in re.findall(r"^func\.func @(\w+)(.*?)^}", code, re.M | re.S)
        for op in re.findall(r"= opmath\.(\w+)", body)
        if name in labels and f"{name}_".startswith(f"{op}_")
    }


@pytest.mark.parametrize(
    ("composite", "folder"), [(True, "Transforms/Decompose"), (False, "Conversion/ToLinalg")]
)
def test_each_op_has_a_lit_test(composite, folder):
    ops = list_ops(composite)
    assert ops
    tested = {
        op for path in (TESTS / folder).glob("*.mlir") for op in find_subjects(path.read_text())
    }
    missing = ", ".join(f"@{op}" for op in sorted(ops - tested))
    assert not missing, f"test/{folder}/ needs these functions, each with a CHECK-LABEL: {missing}"


def test_each_op_has_an_example_that_verifies():
    records = json.loads(RECORDS.read_text())
    functions = []
    for op in (records[name] for name in records["!instanceof"]["Opmath_Op"]):
        example = re.search(r"```mlir\n(.*?)```", op["description"], re.S)
        assert example, f"the description of {op['opName']} needs an example"
        for line in re.split(r"\n\s*(?=%[\w:]+ =)", example[1].strip()):
            # Its operands become arguments. Their types follow the last colon.
            uses, _, types = line.partition("=")[2].rpartition(" : ")
            names = re.findall(r"%\w+", uses)
            types = re.findall(r"tensor<.*?>|\b(?:index|[if]\d+)\b", types)
            types = ["i1", *types * 2] if op["opName"] == "guard" else types
            arguments = ", ".join(map(": ".join, dict(zip(names, types, strict=False)).items()))
            functions.append(f"func.func @f{len(functions)}({arguments}) {{\n{line}\nreturn }}")
    result = run_tool("opmath-opt", text="\n".join(functions))
    assert result.returncode == 0, result.stderr
