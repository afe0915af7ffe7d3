"""Writes the importer's op table from `llvm-tblgen --dump-json` of the dialect."""

import json
import sys
from pathlib import Path


def main(records_path: str, table_path: str) -> None:
    records = json.loads(Path(records_path).read_text())
    attribute_kinds = set(records["!instanceof"]["Attr"])
    table = {}
    for name in records["!instanceof"]["Opmath_Op"]:
        op = records[name]
        arguments = op["arguments"]["args"]
        for overload in op["aten"]:
            table[overload] = {
                "name": op["opName"],
                "operands": [n for kind, n in arguments if kind["def"] not in attribute_kinds],
                "attributes": [n for kind, n in arguments if kind["def"] in attribute_kinds],
            }
    Path(table_path).parent.mkdir(exist_ok=True)
    Path(table_path).write_text(json.dumps(table, indent=1, sort_keys=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
