"""What was decided about some tables: as a world.toml to edit, and as a summary to read."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import tomlkit

from parlour.corpora.utterances import UTTERANCES
from parlour.english import with_article, words_of_name
from parlour.errors import InputError, unknown
from parlour.runs.report import Section
from parlour.world.checks import RESERVED_DOMAINS, RESERVED_SLOTS
from parlour.world.lexicon import fold
from parlour.world.spec import WORLD_FORMAT

from . import roles
from .cells import Cells
from .choices import Choices
from .town import DAYS

REQUESTS = 1.5  # that a goal has, on average
USERS = {
    "most_constraints": (3, "in one goal"),
    "bounds": (0.8, 'of constraints on figures: "at most 20"'),
    "negations": (0.1, '"not red"'),
    "alternatives": (0.1, '"red or white"'),
    "indifference": (0.05, 'of goals: "any country"'),
    "extremes": (0.12, '"the cheapest"'),
    "lists": (0.08, '"show me three"'),
    "no_match": (0.15, "first ask for what is not there"),
    "asks_at_once": (0.6, "of goals with a name: ask about it in the first turn"),
    "asks_to_book": (0.5, 'of bookings: "book it", before any detail'),
    "change_of_mind": (0.1, ""),
    "another": (0.1, ""),
    "start_over": (0.04, ""),
}
_COUNT = {"kind": "number", "values": [*range(1, 9)]}
DETAILS: dict[str, dict[str, Any]] = {
    "people": {"words": "number of people", "phrase": "for {} people", **_COUNT},
    "guests": {"words": "number of guests", "phrase": "for {} guests", **_COUNT},
    "nights": {"words": "number of nights", "phrase": "for {} nights", **_COUNT},
    "quantity": {"phrase": "{} of them", **_COUNT},
    "day": {"phrase": "on {}", "values": DAYS},
    "time": {
        "phrase": "at {}",
        "kind": "time",
        "values": [f"{h}:{h % 2 * 3}0" for h in range(9, 22)],
    },
    "date": {"phrase": "on {}", "kind": "date"},
}
DETAILS["date"]["values"] = [str(date(2030, 1, 5) + timedelta(47 * n)) for n in range(8)]


@dataclass(frozen=True)
class Plan:
    name: str
    place: str
    noun: str
    columns: dict[str, Cells]
    key: str
    searched: list[str]
    notes: list[str]


def world_toml(plans: list[Plan], source: str, choices: Choices) -> str:
    lines = [
        "# Edit freely: `parlour world show` checks it, and docs/worlds.md explains each key.",
        _pair("format", WORLD_FORMAT),
        _pair("name", plans[0].name if len(plans) == 1 else " + ".join(p.name for p in plans)[:80]),
        _pair("about", f"The rows of {source}; its users are simulated"),
        *([_pair("utterances", UTTERANCES)] if choices.utterances else []),
        "\n[vocabulary]\nshorthand = true  # one action answers all that was asked",
    ]
    taken, nouns = {*RESERVED_DOMAINS}, Counter(plan.noun for plan in plans)
    for plan in plans:
        noun = plan.noun if nouns[plan.noun] == 1 else words_of_name(plan.name)
        lines += _domain(
            plan, noun, _label(noun, taken, [p.name for p in plans if p is not plan]), choices
        )
    return "\n".join(lines) + "\n"


def _domain(plan: Plan, noun: str, act: str, choices: Choices) -> list[str]:
    section, details = f"domains.{_key(plan.name)}", dict(map(_detail, choices.book))
    lines = [
        f"\n[{section}]",
        _pair("table", f"{plan.name}.csv"),
        _pair("spellings", f"{plan.name}.spellings.csv", "how your table wrote its cells"),
        _pair("words", noun, "what users call a row"),
        _pair("synonyms", [], "and what else they call it"),
        _pair("act", act, "its name in acts"),
        _pair("key", plan.key, "the column that names a row"),
        _pair("venue", bool(plan.key), "a dialogue succeeds only if a row was named"),
        _pair("variants", bool(plan.key), '"another one" passes over all rows of that name'),
    ]
    if details:
        lines += [_pair("book", 0.5, "share of simulated users who book"), _pair("refuse", 0.1)]
    lines += [f"\n[{section}.users]  # how often simulated users do each of these"]
    lines += [_pair(name, *setting) for name, setting in USERS.items()]
    lines += [
        '\n# search = "equal": users may search by it, with bounds if it holds figures.',
        "# request: the chance that a simulated user asks for it. People may ask for any.",
        '# words, synonyms: what it is called. aliases = { fizz = "Sparkling" }: what a value is.',
        f"[{section}.slots]",
    ]
    taken, words = {*RESERVED_SLOTS}, _words(plan, noun)
    chance = round(min(0.4, REQUESTS / max(1, len(plan.columns) - 1)), 4)
    for name, cells in plan.columns.items():
        is_key = name == plan.key
        phrase = "called {}" if is_key else ""
        slot = {"words": words[name], "search": "equal" * (is_key or name in plan.searched)}
        slot |= {"kind": cells.kind.replace("text", ""), "unit": cells.unit, "phrase": phrase}
        others = {
            "separator": cells.separator,
            "strays": bool(cells.strays),
            "aliases": cells.aliases,
            "flag": cells.is_flag,
            "description": roles.is_description(cells),
            "role": roles.trip_ends(plan.columns).get(name),
        }
        others |= {"request": 0 if is_key and len(plan.columns) > 1 else chance, "act": _label(name, taken, [])}
        lines.append(_pair(name, {key: value for key, value in (slot | others).items() if value}))
    for name, slot in details.items():
        name = f"booking {name}" if fold(name) in map(fold, plan.columns) else name
        lines.append(_pair(name, {"booking": True, **slot, "act": _label(name, taken, [])}))
    return lines


def _words(plan: Plan, noun: str) -> dict[str, str]:
    """WineName is the name, and RegionName the region. Units stay only to tell columns apart."""

    def short(name: str) -> str:
        words = words_of_name(re.sub(r"\(.*?\)|\[.*?\]", "", name)).split()
        words = words[1:] if words[:1] == [noun] and words[1:] and words[1] != "id" else words
        return " ".join(words[:-1] if words[1:] and words[-1] == "name" else words)

    uses = Counter(map(short, plan.columns))
    return {n: (uses[short(n)] == 1 and short(n)) or words_of_name(n) or n for n in plan.columns}


def _detail(given: str) -> tuple[str, dict[str, Any]]:
    name, _, listed = (part.strip() for part in given.partition("="))
    slot = DETAILS.get(name.lower(), {})
    if values := [value.strip() for value in listed.split(",") if value.strip()]:
        return name, {**slot, "values": values, "closed": True}
    if not slot:
        raise InputError(f"--book: {unknown('detail', name, DETAILS)} (or list values: {name}=a,b)")
    return name.lower(), slot


def _label(name: str, taken: set[str], also_taken: list[str]) -> str:
    label = re.sub(r"[\W_]+", "_", name).strip("_") or "Column"
    while fold(label) in (*taken, *also_taken):
        label += "_"
    taken.add(fold(label))
    return label[0].upper() + label[1:]


def _key(name: str) -> str:
    return tomlkit.key(name).as_string()


def _pair(name: str, value: Any, comment: str = "") -> str:
    return f"{_key(name)} = {_value(value)}" + f"  # {comment}" * bool(comment)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair(*item) for item in value.items()) + " }"
    return tomlkit.item(value).as_string()


def described(plan: Plan) -> Section:
    rows = []
    for name, cells in plan.columns.items():
        role = "searched" if name in plan.searched else "asked for"
        kind = "yes or no" if cells.is_flag else "list" if cells.separator else cells.kind
        facts = (
            [f"{len(cells.values):,} distinct, such as {cells.values[0][:30]}"]
            if cells.values
            else []
        )
        empty = len(cells.column) - cells.filled
        facts += [f"{empty:,} empty"] * bool(empty)
        facts += [f"{cells.strays:,} not a {kind}, kept as text"] * bool(cells.strays)
        rows.append((name, "names a row" if name == plan.key else role, kind, "; ".join(facts)))
    rows += [("", "left out", "", note) for note in plan.notes]
    count = len(next(iter(plan.columns.values())).column)
    title = f"{plan.place}: {count:,} rows, each {with_article(plan.noun)}"
    return Section(title, ("column", "role", "kind", "cells"), rows)
