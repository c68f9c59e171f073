"""Draws labelled turns, and types them as people do."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from random import Random

from parlour.dialogue.acts import Act, Intent
from parlour.nlu.example import DomainSchema, Example

from .scene import Scene, Scope, UnfitError
from .tables import Table, catalogue, draw_table, trades
from .templates import Template, frames

TURNS_PER_TABLE = 4
SEVERAL_DOMAINS = 0.08  # the share of tables that have others beside them
TYPOS = 0.1  # the share of turns with one
_NO_TABLE = Table(DomainSchema("", "", []), [], {}, [])
_TEXTING = {"'": "", "please": "pls", "thanks": "thx", " you ": " u ", " and ": " & "}


def generate(count: int, seed: int) -> Iterator[Example]:
    """That many labelled turns about invented tables. A seed always gives the same ones."""
    rng = Random(seed)
    made = 0
    while made < count:
        now = datetime(2027, 1, 4, 9) + timedelta(rng.randrange(4) * 93)
        size = rng.randint(2, 3) if rng.random() < SEVERAL_DOMAINS else 1
        tables = [_table(trade, now.date(), rng) for trade in rng.sample(trades(), size)]
        for _ in range(min(TURNS_PER_TABLE, count - made)):
            with suppress(UnfitError):
                yield _example(tables, now, rng)
                made += 1


def _table(trade: str, today: date, rng: Random) -> Table:
    names: list[str] = []
    if rule := catalogue()[trade].rules.get("rows"):
        names = list(dict.fromkeys(_name(rule, today, rng) for _ in range(9)))
    return draw_table(trade, names, today, rng)


def _name(rule: Template, today: date, rng: Random) -> str:
    scene = Scene(_NO_TABLE, today, rng)
    scene.expand(rule, Scope())
    return _tidy(scene.pieces)


def _example(tables: list[Table], now: datetime, rng: Random) -> Example:
    table = rng.choice(tables)
    scene = Scene(table, now.date(), rng)
    scene.expand(frames()["exchange"], Scope())
    start = scene.pieces.index("//") + 1
    pieces = scene.pieces[:start] + _typed(scene.pieces[start:], rng)
    system_acts = [act for act, at, _ in scene.acts if at < start]
    text = _tidy(pieces[start:])
    acts = [replace(act, words=_tidy(pieces[at:end])) for act, at, end in scene.acts if at >= start]
    if rng.random() < 0.4:
        text = text.rstrip(".?!")

    is_placed = any(act.domain for act in system_acts) or table.schema.noun in text.lower()
    if not text or (len(tables) > 1 and not is_placed) or not _are_sound(acts, text):
        raise UnfitError
    domains = [each.schema for each in tables]
    system_text = _tidy(scene.pieces[: start - 1])
    return Example(domains, text, acts, system_text, system_acts, now)


def _are_sound(acts: list[Act], text: str) -> bool:
    """False if chance has made the labels doubtful, as when an unknown name is a row's."""
    unknown = [act.words.lower() for act in acts if act.intent is Intent.UNKNOWN]
    return all(act.words in text for act in acts) and all(unknown)


def _typed(pieces: list[str], rng: Random) -> list[str]:
    """The pieces with one person's habits of case, punctuation and spelling."""
    if rng.random() < TYPOS:
        at = rng.randrange(len(pieces))
        pieces[at] = re.sub(r"\b[a-z]{5,}\b", lambda m: _typo(m[0], rng), pieces[at], count=1)
    if rng.random() < 0.2:
        pieces = [re.sub(r",(?!\d)", "", piece) for piece in pieces]
    for full, short in _TEXTING.items():
        if rng.random() < (0.25 if full == "'" else 0.05):
            pieces = [piece.replace(full, short) for piece in pieces]
    if rng.random() < 0.5:
        return [piece.lower() for piece in pieces]
    first = next((n for n, piece in enumerate(pieces) if piece.strip()), 0)
    pieces[first] = re.sub(r"^\s*\w", lambda match: match[0].upper(), pieces[first])
    return pieces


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
