"""Arrays and plain values in one safetensors file, with a checksum."""

import json
import zlib
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from parlour.arrays import Array
from parlour.errors import InputError
from parlour.files import replacing


def write_tensors(path: Path, arrays: dict[str, Array], values: Any = None) -> None:
    # One metadata entry, because safetensors writes several in a random order.
    note = json.dumps({"values": values, "crc32": _checksum(arrays, values)})
    with replacing(path) as draft:
        draft.write_bytes(save(arrays, {"parlour": note}))


def read_tensors(path: Path) -> tuple[dict[str, Array], Any]:
    try:
        with safe_open(path, "numpy") as file:
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            note = json.loads(file.metadata()["parlour"])
        if note["crc32"] == _checksum(arrays, note["values"]):
            return arrays, note["values"]
    except (SafetensorError, KeyError, TypeError, ValueError):
        pass
    raise InputError(f"{path}: the file is cut short or was altered")


def _checksum(arrays: dict[str, Array], values: Any) -> int:
    total = zlib.crc32(json.dumps(values).encode())
    for name in sorted(arrays):
        total = zlib.crc32(arrays[name], total)
    return total
