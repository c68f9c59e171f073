"""Sentences about bookings: questions, read-backs and confirmations."""

import re
from collections.abc import Iterator, Sequence

from parlour.dialogue.acts import REFERENCE, Act, Intent
from parlour.english import joined

from .columns import filled
from .phrases import Phrases

_QUESTIONS = {
    "quantity": "how many would you like",
    "day": "for which day",
    "date": "for which date",
    "time": "at what time",
}
_DONE = (Intent.BOOK, Intent.OFFER_BOOKED)


def booking_sentences(phrases: Phrases, acts: Sequence[Act]) -> Iterator[str]:
    """For the acts of one reply about one domain."""
    verb = "order" if "quantity" in phrases.spec.details else "book"
    offered = [act for act in acts if act.intent == Intent.OFFER_BOOK]
    done = [act for act in acts if act.intent in _DONE]
    read_back = next((act for act in acts if act.intent == Intent.READ_BACK), None)
    if read_back and read_back.value == "book":
        yield f"That is {order(phrases, offered)}."
        yield f"Shall I {verb} it?"
    elif read_back and read_back.value == "change":
        old = standing(phrases, read_back.parts[0])
        yield f"I would change {old} to {order(phrases, offered)}."
        yield "Shall I?"
    elif offered:
        if any(act.slot and act.value for act in offered):
            yield f"That is {order(phrases, offered)}."
        yield f"Would you like to {verb} it?"

    references = [act for act in acts if act.slot == REFERENCE and act.value]
    if references and done:
        start = "Done: it is now" if references[0].parts else "All set:"
        yield f"{start} {order(phrases, done)}."
    elif done:
        yield f"So that is {order(phrases, done)}."
    if references:
        yield f"Your reference is {references[0].value}."
    for act in acts:
        if act.intent == Intent.NO_BOOK:
            yield f"Sorry, I cannot {verb} that{_refused_detail(phrases, act)}."
            yield from filter(None, [act.words])
    asked = [act.slot for act in acts if act.intent == Intent.REQUEST]
    if questions := [_question(phrases, slot) for slot in asked if slot in phrases.spec.details]:
        yield f"{joined(questions)}?"


def order(phrases: Phrases, acts: Sequence[Act]) -> str:
    """What is booked, from acts about a row's name, its route and the details."""
    spec = phrases.spec
    stated = [act for act in acts if act.slot in spec.slots and act.value]
    row = next((act.row for act in acts if act.row is not None), None)
    names = [act.value for act in stated if act.slot == spec.key]
    if row is not None and spec.key:
        name = phrases.name(row)
    else:
        name = names[0] if names else f"the {phrases.noun}"
    route = [act for act in stated if act.slot in spec.columns and act.slot != spec.key]
    quantities = [act.value for act in stated if act.slot == "quantity"]
    if quantities:
        name = f"{quantities[0]} \N{MULTIPLICATION SIGN} {name}"
    given = [act for act in stated if act.slot in spec.details and act.slot != "quantity"]
    details = " ".join(_detail(phrases, act) for act in given)
    details = re.sub(r"^(for [^,]*?) for ", r"\1, for ", details)
    if route:
        return f"{name} {phrases.after_the_noun(route)}, {details}".removesuffix(", ")
    return f"{name} {details}".strip()


def standing(phrases: Phrases, booking: Act) -> str:
    """A booking that was made earlier, from the cells that it was made with."""
    spec = phrases.spec
    telling = [spec.key, *spec.details]
    if not spec.venue:
        telling += phrases.headlines
    return order(phrases, [act for act in booking.parts if act.slot in telling])


def _detail(phrases: Phrases, act: Act) -> str:
    slot = phrases.spec.slots[act.slot]
    return filled(slot.phrase or f"with {slot.words} {{}}", phrases.value(act))


def _refused_detail(phrases: Phrases, act: Act) -> str:
    return f" {_detail(phrases, act)}" if act.slot in phrases.spec.details and act.value else ""


def _question(phrases: Phrases, detail: str) -> str:
    words = phrases.words(detail).removeprefix("booking ")
    if words.startswith("number of "):
        return f"for how many {words.removeprefix('number of ')}"
    return _QUESTIONS.get(words, f"which {words}")
