"""Seeded ways to damage a file: its bytes, its lines, or the values in its JSON, TOML or zip."""

import io
import json
import re
import tomllib
import zipfile

import tomlkit

from .samples import zipped

PIECES = [b"", b"9" * 30, b"0", b"-", b'"', b"(", b")", b"\n", b"\0", b",", b"\xff", b"[" * 3000]
VALUES = [
    0,
    -1,
    2.5,
    10**30,
    1e308,
    True,
    "",
    " ",
    "x",
    "\N{SNOWMAN}" * 500,
    [],
    {},
    [[]],
    {"a": 1},
]
ONLY_JSON = [None, float("nan"), "\ud800"]


def damaged(name, data, chance):
    if name.endswith(".xlsx") and chance.random() < 0.8:
        book = zipfile.ZipFile(io.BytesIO(data))
        parts = {part: book.read(part) for part in book.namelist()}
        part = chance.choice([*parts, *["xl/worksheets/sheet1.xml"] * 9])
        return zipped(parts | {part: damaged(part, parts[part], chance)})
    if name.endswith((".json", ".jsonl", ".toml")) and chance.random() < 0.7:
        return _with_another_value(name, data, chance)
    return chance.choice([_spliced, _spliced, _flipped, _relined, _renumbered])(data, chance)


def _spliced(data, chance):
    start, cut = chance.randrange(len(data)), chance.choice([0, 1, 1, 3, 20, len(data)])
    return data[:start] + chance.choice([*PIECES, chance.randbytes(2)]) + data[start + cut :]


def _flipped(data, chance):
    (changed := bytearray(data))[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    return bytes(changed)


def _relined(data, chance):
    lines = data.splitlines(keepends=True)
    lines[chance.randrange(len(lines))] = chance.choice([b"", chance.choice(lines) * 2])
    return b"".join(lines)


def _renumbered(data, chance):
    start, end = chance.choice([m.span() for m in re.finditer(rb"\d+", data)] or [(0, 0)])
    return (
        data[:start]
        + chance.choice([b"0", b"-1", b"65536", b"999999999", b"9" * 5000])
        + data[end:]
    )


def _with_another_value(name, data, chance):
    if name.endswith(".toml"):
        content = tomllib.loads(data.decode())
    else:
        content = [*map(json.loads, data.splitlines() if name.endswith("l") else [data])]
    places = [*_places(content)]
    holder, key = chance.choice(places)
    others = [h[k] for h, k in places if not isinstance(h[k], dict | list)]
    toss = chance.random()
    if toss < 0.15:
        del holder[key]
    elif toss < 0.35:
        holder[key] = chance.choice(others)
    else:
        holder[key] = chance.choice(VALUES + ONLY_JSON * (not name.endswith(".toml")))
    if name.endswith(".toml"):
        return tomlkit.dumps(content).encode()
    return "".join(json.dumps(record) + "\n" for record in content).encode()


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])
