"""Prints a function of the opmath dialect as text."""

import itertools
import operator
import struct
import types
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import torch

from opmath._errors import UnsupportedError
from opmath._ir.sizes import Size, is_dynamic, split_terms
from opmath._ir.window import Window

OPAQUE_TYPES = {
    torch.float4_e2m1fn_x2: "ui8",
    torch.float8_e4m3fnuz: "ui8",
    torch.float8_e5m2fnuz: "ui8",
    torch.float8_e8m0fnu: "ui8",
    torch.uint16: "i16",
}
"""The dialect lacks these types. It sees their bits, as the integer type beside each."""
_HELD_TYPES = {
    torch.float8_e4m3fnuz: "f8E4M3FNUZ",
    torch.float8_e5m2fnuz: "f8E5M2FNUZ",
    torch.float8_e8m0fnu: "f8E8M0FNU",
    torch.uint16: "ui16",
}
"""MLIR's names for those that have one element in each integer."""
ELEMENT_TYPES = {
    **OPAQUE_TYPES,
    torch.bool: "i1",
    torch.uint8: "ui8",
    torch.int8: "i8",
    torch.int16: "i16",
    torch.int32: "i32",
    torch.int64: "i64",
    torch.float8_e4m3fn: "f8E4M3FN",
    torch.float8_e5m2: "f8E5M2",
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
}
DTYPES = {name: dtype for dtype, name in ELEMENT_TYPES.items()}
BIT_TYPES = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
"""For each size in bytes, the integer type in which bits are shifted and masked."""

_SIZED_OPS = {"as_strided", "expand", "iota", "reshape"}
_MOVING_OPS = {
    *("as_strided", "cat", "expand", "gather", "permute", "reshape", "scatter replace", "slice"),
    "where",
}

Shape = tuple[int, ...]
"""Each is an `int`, or a `Size` that passes for one."""
Scalar = bool | int | float


@dataclass(frozen=True)
class Value:
    name: str
    shape: Shape
    dtype: torch.dtype

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def type(self) -> str:
        sizes = "".join("?x" if is_dynamic(size) else f"{size}x" for size in self.shape)
        return f"tensor<{sizes}{ELEMENT_TYPES[self.dtype]}>"


Operand = Value | Scalar


def quote(text: str) -> str:
    """A string literal, in which no character of `text` has any meaning."""
    data = text.encode(errors="backslashreplace")
    plain = {*range(32, 127)} - {*b'"\\'}
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:02X}" for byte in data) + '"'


def _list_types(values: Sequence[Value]) -> str:
    return ", ".join(value.type for value in values)


def _format_float(number: float) -> str:
    if number - number != 0:
        return "0x" + struct.pack(">d", number).hex().upper()
    digits, _, exponent = repr(number).partition("e")
    return digits + ("" if "." in digits else ".0") + (exponent and f"e{exponent}")


def _format_attribute(value: object) -> str:
    match value:
        case types.EllipsisType():
            return "unit"
        case bool():
            return str(value).lower()
        case int() | Size():
            return str(operator.index(value))
        case float():
            return _format_float(value)
        case str():
            return quote(value)
        case Window():
            return str(value)
        case torch.dtype():
            return ELEMENT_TYPES[value]
        case list() | tuple():
            return (
                f"array<i64: {', '.join(map(_format_attribute, value))}>" if value else "array<i64>"
            )
    raise TypeError(f"no attribute holds {value!r}")


class Function:
    """Each op that is added gets the current `location`."""

    def __init__(self) -> None:
        self.location: tuple[str, int] | None = None
        self.symbols: dict[Size, str] = {}
        """The factors of dynamic sizes, which are the first arguments."""
        self._arguments: list[str] = []
        self._lines: list[str] = []

    def checkpoint(self) -> tuple[int, int]:
        return len(self._arguments), len(self._lines)

    def roll_back(self, checkpoint: tuple[int, int]) -> None:
        del self._arguments[checkpoint[0] :], self._lines[checkpoint[1] :]

    def add_argument(
        self,
        shape: Sequence[int],
        dtype: torch.dtype,
        *,
        frozen: bool,
        name: str | None,
        is_weight: bool,
    ) -> Value:
        value = Value(f"%arg{len(self._arguments)}", tuple(shape), dtype)
        marks = ["opmath.frozen"] * frozen
        if is_dynamic(*shape):
            marks.append(f"opmath.sizes = {self._format_map(shape)}")
        if name and not is_weight:
            marks.append(f"opmath.name = {quote(name)}")
        if name and dtype in _HELD_TYPES:
            marks.append(f"opmath.bits_of = {_HELD_TYPES[dtype]}")
        attributes = f" {{{', '.join(marks)}}}" if marks else ""
        where = f" loc({quote(name)})" if name and is_weight else ""
        self._arguments.append(f"{value.name}: {value.type}{attributes}{where}")
        return value

    def add_op(
        self,
        name: str,
        operands: Sequence[Operand],
        shape: Sequence[int],
        dtype: torch.dtype,
        **attributes: object,
    ) -> Value:
        """Adds `opmath.{name}`. An attribute that is None is left out, and `...` is a unit one."""
        return self.add_op_like(name, operands, [Value("", tuple(shape), dtype)], **attributes)[0]

    def add_op_like(
        self, name: str, operands: Sequence[Operand], models: Sequence[Value], **attributes: object
    ) -> list[Value]:
        """As `add_op`, with a result of the type of each of `models`."""
        if name not in _MOVING_OPS:
            for held in (x.dtype for x in (*models, *operands) if isinstance(x, Value)):
                if held in OPAQUE_TYPES:
                    raise UnsupportedError(f"it computes on {held}")
        typed = [
            (x.name, x.type) if isinstance(x, Value) else self._add_scalar(x) for x in operands
        ]
        if name in _SIZED_OPS:
            typed += [(self._add_index(n), "index") for n in models[0].shape if is_dynamic(n)]
        pairs = [f"{k} = {_format_attribute(v)}" for k, v in attributes.items() if v is not None]
        parts = [
            f"opmath.{name}",
            ", ".join(name for name, _ in typed),
            f"{{{', '.join(pairs)}}}" if pairs else "",
            f": ({', '.join(type_ for _, type_ in typed)}) ->",
        ]
        text = " ".join(filter(None, parts))
        if len(models) == 1:
            return [self._add_tensor(text, models[0].shape, models[0].dtype)]
        return self._begin_op(f"{text} ({_list_types(models)}){self._format_location()}", models)

    def add_cast(self, name: str, value: Value, dtype: torch.dtype) -> Value:
        return self._add_tensor(f"opmath.{name} {value.name} : {value.type} to", value.shape, dtype)

    def add_literal(self, data: bytes, shape: Sequence[int], dtype: torch.dtype) -> Value:
        """`data` has the elements in row-major order."""
        if dtype == torch.bool:
            return self.add_cast("cast", self.add_literal(data, shape, torch.uint8), dtype)
        elements = f'"0x{data.hex().upper()}"' if any(data) else _zero_literal(data, dtype)
        return self._add_tensor(f"opmath.constant dense<{elements}> :", shape, dtype)

    def add_size(self, size: int) -> Value:
        """`size` as a tensor with no dimensions."""
        return self._add_tensor(
            f"tensor.from_elements {self._add_scalar(size)[0]} :", (), torch.int64
        )

    def add_dynamic_slice(self, x: Value, dim: int, start: int, count: int, step: int) -> Value:
        def listed(default: Sequence[int], at_dim: int) -> str:
            sizes = (*default[:dim], at_dim, *default[dim + 1 :])
            return f"[{', '.join(self._add_index(n) if is_dynamic(n) else str(n) for n in sizes)}]"

        bounds = listed([0] * x.rank, start), listed(x.shape, count), listed([1] * x.rank, step)
        text = f"tensor.extract_slice {x.name}{' '.join(bounds)} : {x.type} to"
        return self._add_tensor(text, (*x.shape[:dim], count, *x.shape[dim + 1 :]), x.dtype)

    def add_if(
        self,
        condition: Value,
        models: Sequence[Value],
        build_then: Callable[[], Sequence[Value]],
        build_else: Callable[[], Sequence[Value]],
    ) -> list[Value]:
        """Each branch gives tensors of the types of `models`."""
        flag = self._read_flag(condition)
        results = self._begin_op(f"scf.if {flag} -> ({_list_types(models)}) {{", models)
        self._add_terminator("scf.yield", build_then())
        self._lines.append("} else {")
        self._add_terminator("scf.yield", build_else())
        self._lines.append("}" + self._format_location())
        return results

    def add_while(
        self,
        initial: Sequence[Value],
        build_condition: Callable[[Sequence[Value]], Value],
        build_body: Callable[[Sequence[Value]], Sequence[Value]],
    ) -> list[Value]:
        """Both functions take the tensors that the loop carries, which keep their types."""
        tested, carried = (
            [
                Value(f"%{role}{len(self._lines)}_{i}", x.shape, x.dtype)
                for i, x in enumerate(initial)
            ]
            for role in ("tested", "carried")
        )
        types = _list_types(initial)
        starts = ", ".join(f"{a.name} = {b.name}" for a, b in zip(tested, initial, strict=True))
        results = self._begin_op(f"scf.while ({starts}) : ({types}) -> ({types}) {{", initial)
        self._add_terminator(f"scf.condition({self._read_flag(build_condition(tested))})", tested)
        self._lines.append(f"}} do {{ ^body({', '.join(f'{x.name}: {x.type}' for x in carried)}):")
        self._add_terminator("scf.yield", build_body(carried))
        self._lines.append("}" + self._format_location())
        return results

    def to_text(
        self,
        results: Sequence[Value],
        updates: Sequence[tuple[int, Value]],
        attributes: Mapping[str, str],
        ranges: Mapping[Size, Sequence[int]],
        result_names: Sequence[str],
    ) -> str:
        """Each of `updates` is the position of a tensor among the arguments, and its new value."""
        marks = {s: f" {{opmath.range = {_format_attribute(r)}}}" for s, r in ranges.items()}
        arguments = [f"%{name}: index{marks.get(s, '')}" for s, name in self.symbols.items()]
        arguments += self._arguments
        declared = [
            f"{value.type} {{opmath.name = {quote(name)}}}" if name else value.type
            for value, name in itertools.zip_longest(results, result_names)
        ] + [
            f"{value.type} {{opmath.updates = {len(self.symbols) + position}}}"
            for position, value in updates
        ]
        results = [*results, *(value for _, value in updates)]
        returned = _list_types(results)
        names = ", ".join(value.name for value in results)
        pairs = ", ".join(f"opmath.{name} = {quote(x)}" for name, x in attributes.items())
        return "\n".join(
            [
                f"module attributes {{{pairs}}} {{",
                f"  func.func @main({', '.join(arguments)}) -> ({', '.join(declared)}) {{",
                *(f"    {line}" for line in self._lines),
                f"    return {names} : {returned}" if results else "    return",
                "  }",
                "}\n",
            ]
        )

    def _format_map(self, sizes: Sequence[object]) -> str:
        def format_term(coefficient: int, factors: Sequence[Size]) -> str:
            names = [self.symbols.setdefault(f, f"s{len(self.symbols)}") for f in factors]
            return " * ".join([*names, str(coefficient)])

        results = [
            " + ".join(format_term(*term) for term in split_terms(size))
            if isinstance(size, Size)
            else str(size)
            for size in sizes
        ]
        return f"affine_map<()[{', '.join(self.symbols.values())}] -> ({', '.join(results)})>"

    def _add_index(self, size: object) -> str:
        text, names = self._format_map([size]), ", ".join(f"%{n}" for n in self.symbols.values())
        return self._add_line(f"affine.apply {text}()[{names}]")

    def _format_location(self) -> str:
        return f" loc({quote(self.location[0])}:{self.location[1]}:1)" if self.location else ""

    def _add_line(self, text: str) -> str:
        name = f"%{len(self._lines)}"
        self._lines.append(f"{name} = {text}{self._format_location()}")
        return name

    def _read_flag(self, flag: Value) -> str:
        return self._add_line(f"tensor.extract {flag.name}[] : {flag.type}")

    def _begin_op(self, text: str, models: Sequence[Value]) -> list[Value]:
        """Adds the first line of an op with several results, or with regions."""
        name = f"%{len(self._lines)}"
        self._lines.append(f"{name}:{len(models)} = {text}")
        return [Value(f"{name}#{i}", x.shape, x.dtype) for i, x in enumerate(models)]

    def _add_terminator(self, name: str, values: Sequence[Value]) -> None:
        self._lines.append(f"{name} {', '.join(x.name for x in values)} : {_list_types(values)}")

    def _add_tensor(self, text: str, shape: Sequence[int], dtype: torch.dtype) -> Value:
        tensor_type = Value("", tuple(shape), dtype).type
        return Value(self._add_line(f"{text} {tensor_type}"), tuple(shape), dtype)

    def _add_scalar(self, number: Scalar) -> tuple[str, str]:
        if is_dynamic(number):
            return self._add_line(
                f"arith.index_cast {self._add_index(number)} : index to i64"
            ), "i64"
        if isinstance(number, bool):
            return self._add_line(f"arith.constant {_format_attribute(number)}"), "i1"
        type_ = "i64" if isinstance(number, int) else "f64"
        return self._add_line(f"arith.constant {_format_attribute(number)} : {type_}"), type_


def _zero_literal(data: bytes, dtype: torch.dtype) -> str:
    is_float = dtype.is_floating_point and dtype not in OPAQUE_TYPES
    return "" if not data else "0.0" if is_float else "0"
