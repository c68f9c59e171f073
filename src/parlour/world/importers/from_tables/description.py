"""Plans written down as a world.toml, with comments for the owner who edits it."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from parlour.corpora.utterances import UTTERANCES
from parlour.english import singular, words_of_name
from parlour.tables.words import fold
from parlour.world.checks import RESERVED_DOMAINS, RESERVED_SLOTS
from parlour.world.importers.choices import Choices
from parlour.world.spec import WORLD_FORMAT

from .details import details_of
from .lists import is_description
from .names import label_for, words_for
from .plan import Plan
from .roles import trip_ends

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
_ABOUT_SLOTS = """
# search = "equal": simulated users search by it, with bounds if it holds figures.
# request: the chance that a simulated user asks for it. People may search by or ask for any.
# words, synonyms: what it is called. aliases = { fizz = "Sparkling" }: what a value is."""


def world_toml(plans: list[Plan], source: str, choices: Choices) -> str:
    """The whole file, with a domain for each plan."""
    lines = [
        "# Edit freely: `parlour world show` checks it, and docs/worlds.md explains each key.",
        _pair("format", WORLD_FORMAT),
        _pair("name", " + ".join(plan.name for plan in plans)[:80]),
        _pair("about", f"The rows of {source}; its users are simulated"),
    ]
    if choices.utterances:
        lines.append(_pair("utterances", UTTERANCES))
    lines.append("\n[vocabulary]\nshorthand = true  # one action answers all that was asked")
    labels = {*RESERVED_DOMAINS}
    uses = Counter(plan.nouns[0] for plan in plans)
    for plan in plans:
        nouns = plan.nouns if uses[plan.nouns[0]] == 1 else [singular(words_of_name(plan.name))]
        act = label_for(nouns[0], labels | {other.name for other in plans if other is not plan})
        labels.add(fold(act))
        lines += _domain(plan, nouns, act, choices)
    return "\n".join(lines) + "\n"


def _domain(plan: Plan, nouns: list[str], act: str, choices: Choices) -> Iterator[str]:
    section = f"domains.{_key(plan.name)}"
    yield f"\n[{section}]"
    yield _pair("table", plan.table_file)
    yield _pair("spellings", plan.spellings_file, "how your table wrote its cells")
    yield _pair("words", nouns[0], "what users call a row")
    yield _pair("synonyms", nouns[1:], "and what else they call it")
    yield _pair("act", act, "its name in acts")
    yield _pair("key", plan.key, "the column that names a row, if any does")
    yield _pair("venue", bool(plan.key), "a dialogue succeeds only if a row was named")
    yield _pair("variants", bool(plan.key), '"another one" passes over all rows of that name')
    if choices.book:
        yield _pair("book", 0.5, "share of simulated users who book")
        yield _pair("refuse", 0.1)
    if plan.stock:
        yield f"\n[{section}.stock]"
        yield _pair("column", plan.stock.column, "how many there are, booked or not")
        yield _pair("units", plan.stock.units, "the detail that says how many a booking takes")
        yield _pair("per", plan.stock.per, "each such day or sitting has the whole stock")
        yield _pair("nights", plan.stock.nights, "the detail that says for how many days")
    yield f"\n[{section}.users]  # how often simulated users do each of these"
    yield from (_pair(name, *setting) for name, setting in USERS.items())
    yield f"{_ABOUT_SLOTS}\n[{section}.slots]"

    labels = {*RESERVED_SLOTS}
    slots = column_slots(plan, nouns[0]) | details_of(choices, plan.columns)
    for name, settings in slots.items():
        settings["act"] = label_for(name, labels)
        if settings.get("kind") == "text":
            del settings["kind"]
        yield _pair(name, {key: value for key, value in settings.items() if value})


def column_slots(plan: Plan, noun: str) -> dict[str, dict[str, Any]]:
    """The settings of each column's slot."""
    words = words_for(plan.columns, noun, plan.key)
    ends = trip_ends(plan.columns)
    asked_for = [name for name in plan.columns if name != plan.key] or [plan.key]
    chance = round(min(0.4, REQUESTS / len(asked_for)), 4)
    return {
        name: {
            "words": words[name],
            "header": plan.headers.get(name),
            "search": "equal" if name == plan.key or name in plan.searched else None,
            "kind": cells.kind,
            "unit": cells.unit,
            "phrase": "called {}" if name == plan.key else None,
            "separator": cells.separator,
            "strays": bool(cells.strays),
            "flag": cells.is_flag,
            "description": name != plan.key and is_description(name, cells),
            "verbatim": cells.is_verbatim,
            "role": ends.get(name),
            "aliases": cells.aliases,
            "request": chance if name in asked_for else 0,
        }
        for name, cells in plan.columns.items()
    }


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _pair(name: str, value: Any, comment: str = "") -> str:
    pair = f"{_key(name)} = {_value(value)}"
    return f"{pair}  # {comment}" if comment else pair


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair(*item) for item in value.items()) + " }"
    # JSON's strings, numbers and lists are TOML's too.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
