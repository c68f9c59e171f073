"""Draws labelled turns, and types them as people do."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from random import Random

from parlour.nlu.example import DomainSchema, Example

from .rules import BUILT_IN
from .scene import Scope, TurnDraft, UnfitError
from .tables import InventedTable, catalogue, draw_table, trades
from .templates import Template, frames

TURNS_PER_TABLE = 3
SEVERAL_DOMAINS = 0.08  # the share of tables that have others beside them
TYPOS = 0.15  # the share of turns in which one piece may have one
_NO_TABLE = InventedTable(DomainSchema("", "", []), [], {}, [], [])
# What chance joins badly: "no a pool", "for for", "for 2 4".
_CLUMSY = re.compile(r"\b(no|the|an?|your|any) (an?|the|any) |\b(for|to|at|on) \3\b|\d \d+\b")
_TEXTING = {
    "'": "",
    "please": "pls",
    "thanks": "thx",
    "something": "smth",
    "want to": "wanna",
    "with ": "w/ ",
    " you ": " u ",
    " and ": " & ",
    " are ": " r ",
}


def generate(count: int, seed: int) -> Iterator[Example]:
    """That many labelled turns about invented tables. A seed always gives the same ones."""
    rng = Random(seed)
    made = 0
    while made < count:
        now = datetime(2027, 1, 4, 9) + timedelta(rng.randrange(5) * 71)
        size = rng.randint(2, 3) if rng.random() < SEVERAL_DOMAINS else 1
        tables = [invent_table(trade, now.date(), rng) for trade in rng.sample(trades(), size)]
        for _ in range(min(TURNS_PER_TABLE, count - made)):
            with suppress(UnfitError):
                yield draw_example(tables, now, rng)
                made += 1


def invent_table(trade: str, today: date, rng: Random) -> InventedTable:
    """A table of that trade, with names for its rows if it has any."""
    names: list[str] = []
    if rule := catalogue()[trade].rules.get("rows"):
        names = list(dict.fromkeys(_name(rule, today, rng) for _ in range(9)))
    return draw_table(trade, names, today, rng)


def _name(rule: Template, today: date, rng: Random) -> str:
    scene = TurnDraft(_NO_TABLE, BUILT_IN, today, rng)
    scene.expand(rule, Scope())
    return _tidy(scene.pieces)


def draw_example(tables: list[InventedTable], now: datetime, rng: Random) -> Example:
    """A turn about one of the tables. Raises UnfitError if the template drawn does not suit."""
    table = rng.choice(tables)
    scene = TurnDraft(table, BUILT_IN, now.date(), rng)
    scene.expand(frames()["exchange"], Scope())
    start = scene.pieces.index("//") + 1
    pieces = scene.pieces[:start] + _typed(scene.pieces[start:], rng)
    system_text = _tidy(pieces[: start - 1])
    system_acts = [act for act, at, _ in scene.acts if at < start]
    text = _tidy(pieces[start:])
    if rng.random() < 0.4:
        text = text.rstrip(".?!")
    acts = [replace(act, words=_tidy(pieces[at:end])) for act, at, end in scene.acts if at >= start]
    if not text or _CLUMSY.search(text.lower()) or any(act.words not in text for act in acts):
        raise UnfitError

    focus = table
    if table.schema.noun in text.lower() and not any(act.domain for act in system_acts):
        focus = rng.choice(tables)  # the noun changes the subject
    domains = [each.schema for each in tables]
    return Example(domains, text, acts, system_text, system_acts, now, focus.schema.name)


def _typed(pieces: list[str], rng: Random) -> list[str]:
    """The pieces with one person's habits of case, punctuation and spelling."""
    if rng.random() < TYPOS:
        at = rng.randrange(len(pieces))
        pieces[at] = re.sub(r"\b[a-z]{5,}\b", lambda m: _typo(m[0], rng), pieces[at], count=1)
    if rng.random() < 0.2:
        pieces = [re.sub(r",(?!\d)", "", piece) for piece in pieces]
    for full, short in _TEXTING.items():
        if rng.random() < (0.25 if full == "'" else 0.03):
            pieces = [piece.replace(full, short) for piece in pieces]
    case = rng.choices([_in_sentences, _in_lower_case, _in_capitals], [50, 49, 1])[0]
    return case(pieces)


def _in_lower_case(pieces: list[str]) -> list[str]:
    return [piece.lower() for piece in pieces]


def _in_capitals(pieces: list[str]) -> list[str]:
    return [piece.upper() for piece in pieces]


def _in_sentences(pieces: list[str]) -> list[str]:
    cased = []
    starts_sentence = True
    for piece in pieces:
        start = r"(^|[.?!] )\s*[a-z]" if starts_sentence else r"[.?!] [a-z]"
        cased.append(re.sub(start, lambda match: match[0].upper(), piece))
        if piece.strip():
            starts_sentence = piece.rstrip()[-1] in ".?!"
    return cased


def _typo(word: str, rng: Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    dropped = word[:at] + word[at + 1 :]
    doubled = word[:at] + word[at] + word[at:]
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return rng.choice([dropped, doubled, swapped])


def _tidy(pieces: list[str]) -> str:
    text = " ".join("".join(pieces).split())
    text = re.sub(r"\b[Aa] (?=one\b)", "", text)
    text = re.sub(r" (?=[,.?!:;](?!\d))", "", text)
    text = re.sub(r"(?<=[,.?!])[,.?](?![.\d])", "", text)
    return re.sub(r"\b([Aa]) (?!one|eu|us|uni|and |or )(?=[aeiouAEIO])", r"\1n ", text).strip(", ")
