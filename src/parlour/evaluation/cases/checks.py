"""The checks of a case's turn, against what the agent said and what it then holds."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .reading import CaseTurn, Phrase

ROUNDING = 0.051  # a number with a fraction may be said to one decimal place
_FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")
_FLAGS = {"true": "yes", "false": "no"}

Row = dict[str, str]


@dataclass(frozen=True)
class Observation:
    """A dialogue just after a turn."""

    reply: str
    count: int
    row: Row
    """The row on offer; empty if there is none."""
    bookings: list[dict[str, Any]]


@dataclass(frozen=True)
class FailedCheck:
    check: str
    wanted: Any
    got: Any


def failed_checks(turn: CaseTurn, seen: Observation, row_before: Row) -> Iterator[FailedCheck]:
    """Each check of the turn that does not hold, those of the search first."""
    offered = {column: seen.row.get(column, "") for column in turn.offer}
    if not all(_is_same_cell(offered[column], cell) for column, cell in turn.offer.items()):
        yield FailedCheck("offer", turn.offer, offered if seen.row else "no row")

    if turn.matches and not turn.matches[0] <= seen.count <= turn.matches[1]:
        yield FailedCheck("matches", list(turn.matches), seen.count)

    movement = "same" if seen.row == row_before else "other"
    if turn.row and turn.row != movement:
        yield FailedCheck("row", turn.row, movement)

    stated = [name for name in turn.cells if name in seen.row and has(seen.reply, seen.row[name])]
    if stated != turn.cells:
        yield FailedCheck("cells", {name: seen.row.get(name) for name in turn.cells}, seen.reply)

    if unsaid := [phrase for phrase in turn.says if not has(seen.reply, phrase)]:
        yield FailedCheck("says", unsaid, seen.reply)

    if forbidden := [phrase for phrase in turn.never if has(seen.reply, phrase)]:
        yield FailedCheck("never", forbidden, seen.reply)

    recited = [cell for cell in turn.spare if has(seen.reply, cell)]
    if len(recited) > turn.most_spare:
        yield FailedCheck("spare", f"at most {turn.most_spare} of the spare cells", recited)

    booked = [[booking["name"], *booking["details"].values()] for booking in seen.bookings]
    if turn.bookings is not None and not _are_the_bookings(booked, turn.bookings):
        yield FailedCheck("bookings", turn.bookings, booked)


def has(text: str, phrase: Phrase) -> bool:
    """Whole words match whatever their case, accents and punctuation, and numbers by value."""
    if isinstance(phrase, list):
        return any(has(text, item) for item in phrase)
    number = _number(phrase)
    if number is not None:
        tolerance = 0 if number.is_integer() else ROUNDING
        figures = (float(figure.replace(",", "")) for figure in _FIGURE.findall(text))
        if any(abs(figure - abs(number)) <= tolerance for figure in figures):
            return True
    return f" {_words(phrase)} " in f" {_words(text)} "


def _are_the_bookings(booked: list[list[Any]], wanted: list[list[Phrase]]) -> bool:
    texts = [" ".join(map(str, booking)) for booking in booked]

    def is_booked(parts: list[Phrase]) -> bool:
        return any(all(has(text, part) for part in parts) for text in texts)

    return len(booked) == len(wanted) and all(map(is_booked, wanted))


def _is_same_cell(cell: str, wanted: str) -> bool:
    if _number(cell) is not None and _number(cell) == _number(wanted):
        return True
    cell = _words(cell)
    wanted = _words(wanted)
    return _FLAGS.get(cell, cell) == _FLAGS.get(wanted, wanted)


def _words(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    letters = "".join(sign for sign in decomposed if not unicodedata.combining(sign))
    return " ".join(re.sub(r"[\W_]", " ", letters).split())


def _number(text: str) -> float | None:
    try:
        number = float(text.replace(",", "").strip("$£€% "))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
