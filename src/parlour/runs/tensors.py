"""Arrays and plain values in one safetensors file, with a checksum."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from parlour.arrays import Array
from parlour.errors import MALFORMED, InputError
from parlour.files import replacing


def write_tensors(path: Path, arrays: dict[str, Array], values: Any = None) -> None:
    """Replace the file at `path`, all at once. `values` must be JSON."""
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    # One metadata entry, because safetensors writes several in a random order.
    sums = {"crc32": _checksum(arrays, values), "layout": _layout(arrays)}
    note = json.dumps({"values": values, **sums})
    with replacing(path) as draft:
        draft.write_bytes(save(arrays, {"parlour": note}))


def read_tensors(path: Path, cure: str = "") -> tuple[dict[str, Array], Any]:
    """The arrays and values of a file that is whole. `cure` ends the complaint if it is not."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        with safe_open(path, "numpy") as file:
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            note = json.loads(file.metadata()["parlour"])
        is_laid_out = note.get("layout") in (None, _layout(arrays))  # runs of 0.2.0 have none
        if is_laid_out and note["crc32"] == _checksum(arrays, note["values"]):
            return arrays, note["values"]
    except (SafetensorError, *MALFORMED):
        pass
    raise InputError(f"{path}: the file is cut short or was altered{cure}")


def _checksum(arrays: dict[str, Array], values: Any) -> int:
    total = zlib.crc32(json.dumps(values).encode())
    for name in sorted(arrays):
        total = zlib.crc32(arrays[name], total)
    return total


def _layout(arrays: dict[str, Array]) -> int:
    described = sorted((name, array.dtype.str, array.shape) for name, array in arrays.items())
    return zlib.crc32(json.dumps(described).encode())
