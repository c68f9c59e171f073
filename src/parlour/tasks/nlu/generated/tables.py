"""Draws a table from the catalogue, with its own columns, headers, units and cells."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from random import Random
from typing import cast

from parlour.nlu.example import DomainSchema, Kind, SlotSchema

from .templates import Template, parse, sections

SHAPES = ("pre", "is", "has", "do")  # "a red one", "is in Leeds", "has a pool", "takes pets"
_LISTS = {"header", "nouns", "values", "range", "unit", "cell", "columns", "always", "details"}


@dataclass(frozen=True)
class Entry:
    """A table, column or unit of the catalogue."""

    kind: str
    lists: dict[str, list[str]]
    rules: dict[str, Template]
    names: tuple[str, ...] = ()
    """Its own, and those of the entries that it starts from."""


@dataclass(frozen=True, eq=False)
class InventedColumn:
    schema: SlotSchema
    tags: frozenset[str]
    rules: dict[str, Template]
    spellings: dict[str, str] = field(default_factory=dict)
    """For each cell, how people say it: "Britain/the UK^British" has a synonym and adjective."""
    absent: tuple[str, ...] = ()
    """Values of its sort that this table lacks."""
    figures: tuple[str, ...] = ()
    """The numbers, times or dates that people might say of it, in order."""


@dataclass(frozen=True)
class InventedTable:
    schema: DomainSchema
    columns: list[InventedColumn]
    rules: dict[str, Template]
    nouns: list[str]
    """What people call a row."""
    lacks: list[str]
    """The catalogue's names for columns that such a table could have, and this one has not."""


@cache
def catalogue() -> dict[str, Entry]:
    """Every entry by name. `== rent price` starts from the entry `price`, and overrides fields."""
    entries: dict[str, Entry] = {}
    for heading, lines in sections("catalogue/*.txt"):
        name, kind = heading.split()
        if name in entries:
            raise ValueError(f"the catalogue has {name} twice")
        base = entries.get(kind, Entry(kind, {}, {}))
        entry = Entry(base.kind, dict(base.lists), dict(base.rules), (name, *base.names))
        entries[name] = entry
        for key, text in (line.split(": ", 1) for line in lines):
            if key in _LISTS:
                entry.lists[key] = text.split(", ")
            elif entry.kind == "flag" and key in SHAPES:
                entry.rules[key] = parse(f"{{Inform #({text})}}")
            else:
                entry.rules[key] = parse(text)
    return entries


def trades() -> list[str]:
    """The names of the catalogue's tables."""
    return [name for name, entry in catalogue().items() if entry.kind == "table"]


def draw_table(trade: str, names: list[str], today: date, rng: Random) -> InventedTable:
    """A table of that trade, with a row for each name but the first. With none it has no key."""
    entry = catalogue()[trade]
    optional = entry.lists["columns"]
    chosen = rng.sample(optional, min(len(optional), rng.randint(3, 8)))
    if rng.random() < 0.8 and optional[0] not in chosen:  # the price, which few tables lack
        chosen.append(optional[0])
    style = rng.choice(_HEADER_STYLES)
    columns = [
        draw_column(name, style, today, rng) for name in chosen + entry.lists.get("always", [])
    ]
    rng.shuffle(columns)
    if names:
        columns.insert(0, _key(style(rng.choice(entry.lists["header"])), names, rng))
    for alternatives in entry.lists.get("details", []):
        if rng.random() < 0.75:
            columns.append(draw_column(rng.choice(alternatives.split("/")), str, today, rng))
    by_header: dict[str, InventedColumn] = {}
    for column in columns:
        by_header.setdefault(column.schema.name.lower(), column)
    columns = list(by_header.values())

    noun = trade.replace("_", " ")
    nouns = entry.lists["nouns"]
    rules = entry.rules | {"trade": (noun,), "noun": parse("|".join(nouns))}
    lacks = [name.split()[0] for name in optional if name not in chosen]
    schema = DomainSchema(trade, noun, [column.schema for column in columns])
    return InventedTable(schema, columns, rules, nouns, lacks)


def _key(header: str, names: list[str], rng: Random) -> InventedColumn:
    """Some rows are named with everyday words, which seldom mean the row when people say them."""
    lacking, *present = names
    decoys = rng.sample(catalogue()["decoy"].lists["values"], rng.choice([0, 0, 4, 12]))
    schema = SlotSchema(header, _words(header), values=present + decoys, is_key=True)
    return InventedColumn(
        schema, frozenset({"key"}), {}, {name: name for name in present}, (lacking,)
    )


def draw_column(
    mention: str, style: Callable[[str], str], today: date, rng: Random
) -> InventedColumn:
    """`price 5 90 1` is the entry `price`, from 5 to 90 in steps of 1."""
    name, _, limits = mention.partition(" ")
    entry = catalogue()[name]
    is_detail = name.startswith("book_")
    header = style(rng.choice(entry.lists["header"]))
    words = _words(header)
    if is_detail and header in ("people", "guests", "nights"):
        words = f"number of {header}"
    rules = entry.rules | {"header": (words,)}
    unit = ""
    if "unit" in entry.lists:
        measure = catalogue()[rng.choice(entry.lists["unit"])]
        unit = measure.lists["cell"][0] if rng.random() < 0.7 else ""
        rules |= measure.rules if unit else {"units": measure.rules["units"]}

    figures = _figures(entry.kind, limits or entry.lists.get("range", [""])[0], today)
    pool = entry.lists.get("values", [])
    size = max(3, min(10, len(pool) * 3 // 4))
    kept = pool if is_detail or len(pool) <= size else rng.sample(pool, size)
    case = str if entry.kind == "description" else rng.choice([str, str, _capital, str.lower])
    spellings = {case(re.split(r"[/^]", spelling)[0]): spelling for spelling in kept}
    absent = tuple(spelling for spelling in pool if spelling not in kept)

    values = _cells(entry.kind, list(spellings), figures, rng)
    role = next((end for end in ("origin", "destination") if end in entry.names), "")
    kind = cast(Kind, entry.kind)
    schema = SlotSchema(header, words, kind, values, unit, is_detail=is_detail, role=role)
    return InventedColumn(schema, _tags(entry, is_detail), rules, spellings, absent, figures)


def _tags(entry: Entry, is_detail: bool) -> frozenset[str]:
    if is_detail:
        return frozenset({"detail", *entry.names})
    if "phone" in entry.names or "address" in entry.names:  # asked for, never searched by
        return frozenset({"any", "ask"})
    return frozenset({"any", entry.kind, *entry.names, *entry.rules})


def _cells(kind: str, words: list[str], figures: tuple[str, ...], rng: Random) -> list[str]:
    if kind == "flag":
        return ["yes", "no"]
    if kind == "description":
        blurbs = catalogue()["blurb"].lists["values"]
        return [_capital(rng.choice(blurbs).format(own, rng.choice(words))) for own in words]
    return words or sorted(rng.sample(figures, min(12, len(figures))), key=figures.index)


@cache
def _figures(kind: str, limits: str, today: date) -> tuple[str, ...]:
    if kind == "date":
        return tuple(str(today + timedelta(days)) for days in range(1, 200, 2))
    if not limits:
        return ()
    if kind == "time":
        hours = range(*map(int, limits.split()))
        return tuple(f"{h:02}:{m:02}" for h in hours for m in (0, 0, 0, 0, 15, 30, 30, 45))
    low, high, step = map(float, limits.split())
    return tuple(f"{low + n * step:.10g}" for n in range(round((high - low) / step) + 1))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _camel_case(header: str) -> str:
    return header.title().replace(" ", "")


def _snake_case(header: str) -> str:
    return header.replace(" ", "_")


_HEADER_STYLES: list[Callable[[str], str]] = [str, _capital, _camel_case, _snake_case, _snake_case]


def _words(header: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", re.sub(r"\(.*\)", "", header))
    return spaced.lower().strip()
