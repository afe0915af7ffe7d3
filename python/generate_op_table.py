"""Writes the importers' op tables from `llvm-tblgen --dump-json` of the dialect."""

import json
import sys
from pathlib import Path


def main(records_path: str, python_path: str, cpp_path: str) -> None:
    records = json.loads(Path(records_path).read_text())
    attribute_kinds = set(records["!instanceof"]["Attr"])
    table, rows = {}, []
    for name in records["!instanceof"]["Opmath_Op"]:
        op = records[name]
        arguments = {argument: kind["def"] for kind, argument in op["arguments"]["args"]}
        operands = [x for x, kind in arguments.items() if kind not in attribute_kinds]
        attributes = [x for x in arguments if x not in operands]
        kinds = "".join(
            "-" if "scalar" in records[arguments[x]]["summary"] else "t" for x in operands
        )
        for overload in op["aten"]:
            table[overload] = {"name": op["opName"], "operands": operands, "attributes": attributes}
            if not attributes:
                rows.append(f'{{"aten.{overload}", "opmath.{op["opName"]}", "{kinds}"}},\n')
    Path(python_path).parent.mkdir(exist_ok=True)
    Path(python_path).write_text(json.dumps(table, indent=1, sort_keys=True))
    Path(cpp_path).write_text("".join(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
