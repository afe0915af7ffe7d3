"""Prints a function of the opmath dialect as text."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import torch

# These are only moved and reinterpreted, so the dialect sees their bytes.
OPAQUE_TYPES = (torch.float8_e8m0fnu, torch.float4_e2m1fn_x2)
ELEMENT_TYPES = {
    **dict.fromkeys(OPAQUE_TYPES, "ui8"),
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

Shape = tuple[int, ...]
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
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}{ELEMENT_TYPES[self.dtype]}>"


Operand = Value | Scalar


def quote(text: str) -> str:
    """A string literal, in which no character of `text` has any meaning."""
    data = text.encode(errors="backslashreplace")
    plain = {*range(32, 127)} - {*b'"\\'}
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:02X}" for byte in data) + '"'


def _format_float(number: float) -> str:
    if number - number != 0:
        return "0x" + struct.pack(">d", number).hex().upper()
    digits, _, exponent = repr(number).partition("e")
    return digits + ("" if "." in digits else ".0") + (exponent and f"e{exponent}")


def _format_attribute(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case int():
            return str(value)
        case float():
            return _format_float(value)
        case str():
            return quote(value)
        case torch.dtype():
            return ELEMENT_TYPES[value]
        case list() | tuple():
            return f"array<i64: {', '.join(map(str, value))}>" if value else "array<i64>"
    raise TypeError(f"no attribute holds {value!r}")


class Function:
    """Each op that is added gets the current `location`."""

    def __init__(self) -> None:
        self.location: tuple[str, int] | None = None
        self._arguments: list[str] = []
        self._lines: list[str] = []

    def checkpoint(self) -> tuple[int, int]:
        return len(self._arguments), len(self._lines)

    def roll_back(self, checkpoint: tuple[int, int]) -> None:
        del self._arguments[checkpoint[0] :], self._lines[checkpoint[1] :]

    def add_argument(
        self, shape: Sequence[int], dtype: torch.dtype, *, frozen: bool, name: str | None
    ) -> Value:
        """Only a weight has a `name`."""
        value = Value(f"%arg{len(self._arguments)}", tuple(shape), dtype)
        marks = " {opmath.frozen}" * frozen + (f" loc({quote(name)})" if name else "")
        self._arguments.append(f"{value.name}: {value.type}{marks}")
        return value

    def add_op(
        self,
        name: str,
        operands: Sequence[Operand],
        shape: Sequence[int],
        dtype: torch.dtype,
        **attributes: object,
    ) -> Value:
        """Adds `opmath.{name}`. An attribute that is None is left out."""
        typed = [
            (x.name, x.type) if isinstance(x, Value) else self._add_scalar(x) for x in operands
        ]
        pairs = [f"{k} = {_format_attribute(v)}" for k, v in attributes.items() if v is not None]
        parts = [
            f"opmath.{name}",
            ", ".join(name for name, _ in typed),
            f"{{{', '.join(pairs)}}}" if pairs else "",
            f": ({', '.join(type_ for _, type_ in typed)}) ->",
        ]
        return self._add_tensor(" ".join(filter(None, parts)), shape, dtype)

    def add_cast(self, name: str, value: Value, dtype: torch.dtype) -> Value:
        return self._add_tensor(f"opmath.{name} {value.name} : {value.type} to", value.shape, dtype)

    def add_literal(self, data: bytes, shape: Sequence[int], dtype: torch.dtype) -> Value:
        """`data` has the elements in row-major order."""
        if dtype == torch.bool:
            return self.add_cast("cast", self.add_literal(data, shape, torch.uint8), dtype)
        elements = f'"0x{data.hex().upper()}"' if any(data) else _zero_literal(data, dtype)
        return self._add_tensor(f"opmath.constant dense<{elements}> :", shape, dtype)

    def to_text(self, results: Sequence[Value], precision: str) -> str:
        types = ", ".join(value.type for value in results)
        names = ", ".join(value.name for value in results)
        return "\n".join(
            [
                f"module attributes {{opmath.precision = {quote(precision)}}} {{",
                f"  func.func @main({', '.join(self._arguments)}) -> ({types}) {{",
                *(f"    {line}" for line in self._lines),
                f"    return {names} : {types}" if results else "    return",
                "  }",
                "}\n",
            ]
        )

    def _add_line(self, text: str) -> str:
        name = f"%{len(self._lines)}"
        where = f" loc({quote(self.location[0])}:{self.location[1]}:1)" if self.location else ""
        self._lines.append(f"{name} = {text}{where}")
        return name

    def _add_tensor(self, text: str, shape: Sequence[int], dtype: torch.dtype) -> Value:
        tensor_type = Value("", tuple(shape), dtype).type
        return Value(self._add_line(f"{text} {tensor_type}"), tuple(shape), dtype)

    def _add_scalar(self, number: Scalar) -> tuple[str, str]:
        if isinstance(number, bool):
            return self._add_line(f"arith.constant {_format_attribute(number)}"), "i1"
        type_ = "i64" if isinstance(number, int) else "f64"
        return self._add_line(f"arith.constant {_format_attribute(number)} : {type_}"), type_


def _zero_literal(data: bytes, dtype: torch.dtype) -> str:
    return "" if not data else "0.0" if dtype.is_floating_point else "0"
