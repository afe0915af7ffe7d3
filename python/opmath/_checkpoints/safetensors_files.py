"""Maps the tensors of `model.safetensors`, or of its shards."""

import json
from pathlib import Path, PurePath

import safetensors

from opmath._checkpoints.files import Files, read_json
from opmath._checkpoints.tensors import Tensors


def _find_cut_tensor(path: Path) -> str | None:
    """The first tensor that ends past the end of the file. safetensors does not name it."""
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        data_size = path.stat().st_size - 8 - header_size
        if data_size < 0:
            return None
        try:
            header = json.loads(file.read(header_size))
            header.pop("__metadata__", None)
            ends = [(entry["data_offsets"][1], name) for name, entry in header.items()]
            return min((pair for pair in ends if pair[0] > data_size), default=(0, None))[1]
        except (AttributeError, LookupError, TypeError, ValueError):
            return None


def _add_file(tensors: Tensors, path: Path) -> set[str]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            stored = {name: file.get_tensor(name) for name in file.offset_keys()}
    except safetensors.SafetensorError as error:
        if cut := _find_cut_tensor(path):
            raise ValueError(f"{path}: tensor '{cut}' is cut off: the file is truncated") from None
        raise ValueError(f"{path}: the header is truncated or damaged ({error})") from None
    for name, tensor in stored.items():
        tensors.add(path, name, tensor)
    return set(stored)


def open_safetensors(files: Files) -> Tensors:
    if path := files.find("model.safetensors"):
        tensors = Tensors(path)
        _add_file(tensors, path)
        return tensors

    index = files.find("model.safetensors.index.json")
    if index is None:
        raise FileNotFoundError(
            f"{files.name}: there is no 'model.safetensors' or 'model.safetensors.index.json'. "
            "opmath does not unpickle '.bin' files. For a GGUF file, pass gguf_file="
        )
    weight_map = read_json(index).get("weight_map")
    if not isinstance(weight_map, dict):
        raise ValueError(f"{index}: the file has no 'weight_map'")
    shards: dict[str, list[str]] = {}
    for name, shard in weight_map.items():
        if not isinstance(shard, str) or PurePath(shard).name != shard:
            raise ValueError(f"{index}: tensor '{name}' is in {shard!r}, which is not a file name")
        shards.setdefault(shard, []).append(name)

    tensors = Tensors(index)
    for shard, names in shards.items():
        path = files.require(shard, f", and should hold tensor '{names[0]}'")
        if missing := set(names) - _add_file(tensors, path):
            raise ValueError(f"{path}: tensor '{min(missing)}' is missing")
    return tensors
