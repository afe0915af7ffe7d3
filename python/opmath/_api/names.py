"""Names for a model's inputs and results, by which `opmath-run` finds them in files."""

import contextlib
import inspect
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import Any

import torch


def _list_paths(value: object, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(value, torch.Tensor):
        yield path
    elif isinstance(value, Mapping):
        for key, part in value.items():
            yield from _list_paths(part, (*path, str(key)))
    elif isinstance(value, tuple | list):
        for key, part in zip(getattr(value, "_fields", range(len(value))), value, strict=True):
            yield from _list_paths(part, (*path, str(key)))


def make_distinct(name: str, taken: Container[str]) -> str:
    """`name` as valid UTF-8, with primes added until it is not `taken`."""
    name = name.encode(errors="backslashreplace").decode()
    while name in taken:
        name += "'"
    return name


def _make_unique(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    used, unique = set(taken), list[str]()
    for name in names:
        unique.append(name and make_distinct(name, used))
        used.add(unique[-1])
    return unique


def name_inputs(
    model: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], taken: Iterable[str]
) -> list[str]:
    """For each tensor: its parameter, and its place in that, such as `cache.0`. None is `taken`."""
    parameters = [f"arg{position}" for position in range(len(args))]
    with contextlib.suppress(TypeError, ValueError):  # A built-in function has no signature.
        declared = inspect.signature(getattr(model, "forward", model)).parameters.values()
        positional = [x.name for x in declared if x.kind <= x.POSITIONAL_OR_KEYWORD]
        parameters[: len(positional)] = positional
    named = [*zip(parameters, args, strict=False), *kwargs.items()]
    return _make_unique(
        (".".join(x) for name, value in named for x in _list_paths(value, (name,))), taken
    )


def name_results(result: object) -> list[str]:
    """For each tensor: its place, such as `logits`. One that has only a position gets ""."""
    paths = _list_paths(result, ())
    return _make_unique(
        ("" if all(map(str.isdigit, x)) else ".".join(x) for x in paths), ["__metadata__"]
    )
