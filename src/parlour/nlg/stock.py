"""Sentences that say what is sold out, and what can be had instead."""

from collections.abc import Iterator, Sequence

from parlour.dialogue.acts import Act, Intent

from .bookings import detail
from .parts import ReplyPart, part
from .phrases import Phrases


def shortage(phrases: Phrases, acts: Sequence[Act]) -> Iterator[ReplyPart]:
    """For the acts of one reply about one domain."""
    left = next((act for act in acts if act.intent == Intent.LEFT), None)
    if left:
        others = [act for act in acts if act.intent == Intent.INSTEAD]
        sentences = [_too_few(phrases, left), *_ways_out(phrases, left, others)]
        yield part(
            "sold_out", sentences, lambda: {"row": phrases.cells(left.row), "left": int(left.value)}
        )


def _too_few(phrases: Phrases, left: Act) -> str:
    name = _told_apart(phrases, left.row)
    when = "".join(f" {detail(phrases, act)}" for act in left.parts)
    if left.value == "0":
        gone = "fully booked" if when and not phrases.is_shop else "sold out"
        return f"Sorry, {name} is {gone}{when}."
    stock = phrases.spec.stock
    if stock and stock.units and phrases.words(stock.units).startswith("number of "):
        return f"Sorry, {name} has room for only {left.value}{when}."
    return f"Sorry, I have only {left.value} of {name} left{when}."


def _ways_out(phrases: Phrases, left: Act, others: list[Act]) -> Iterator[str]:
    """The question is about the first, since that is what a yes takes."""
    stock = phrases.spec.stock
    for act in reversed(others):
        if act.row != left.row:
            offer = _told_apart(phrases, act.row, phrases.headlines)
            yield f"The nearest {phrases.noun} that is available is {offer}."
            if len(others) == 1:
                yield "Would you like that instead?"
        elif stock and act.slot == stock.units:
            yield f"{'Or would' if others[1:] else 'Would'} you like just {act.value}?"
        else:
            name = phrases.name(act.row)
            yield f"{'Or would' if others[1:] else 'Would'} you like {name} {detail(phrases, act)}?"


def _told_apart(phrases: Phrases, row: int | None, slots: Sequence[str] = ()) -> str:
    """A row's name and these cells. One size may be sold out and not another, so that is said."""
    if row is None or not phrases.spec.key:
        return phrases.name(row)
    telling = [*phrases.world.inventories[phrases.domain].marks_of(row), *slots]
    cells = phrases.modifiers(
        row, [own for own in dict.fromkeys(telling) if own != phrases.spec.key]
    )
    return f"{phrases.name(row)} ({cells})" if cells else phrases.name(row)
