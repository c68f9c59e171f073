"""Sentences about bookings: questions, read-backs and confirmations."""

import re
from collections.abc import Iterator, Sequence

from parlour.dialogue.acts import REFERENCE, Act, Intent, intents_of
from parlour.english import joined

from .columns import filled
from .parts import ReplyPart, part
from .phrases import Phrases

_QUESTIONS = {
    "quantity": "how many would you like",
    "day": "for which day",
    "date": "for which date",
    "time": "at what time",
}
_DONE = (Intent.BOOK, Intent.OFFER_BOOKED)


def booking_parts(phrases: Phrases, acts: Sequence[Act]) -> Iterator[ReplyPart]:
    """For the acts of one reply about one domain."""
    verb = "order" if phrases.is_shop else "book"
    yield from _offered(phrases, acts, verb)
    yield from _done(phrases, acts)
    is_explained = Intent.LEFT in intents_of(acts)
    for act in acts:
        if act.intent == Intent.NO_BOOK and not is_explained:
            refusal = f"Sorry, I cannot {verb} that{_refused_detail(phrases, act)}."
            yield part("refused", filter(None, [refusal, act.words]))
    asked = [act.slot for act in acts if act.intent == Intent.REQUEST]
    yield part("ask", _questions(phrases, [own for own in asked if own in phrases.spec.details]))


def _offered(phrases: Phrases, acts: Sequence[Act], verb: str) -> Iterator[ReplyPart]:
    offered = [act for act in acts if act.intent == Intent.OFFER_BOOK]
    read_back = next((act for act in acts if act.intent == Intent.READ_BACK), None)
    if read_back and read_back.value in ("book", "change"):
        words = order(phrases, offered)
        sentences = [f"That is {words}.", f"Shall I {verb} it?"]
        if read_back.value == "change":
            old = standing(phrases, read_back.parts[0])
            sentences = [f"I would change {old} to {words}.", "Shall I?"]
            words = f"{words}, in place of {old}"
        yield part(
            "read_back", sentences, lambda: {"row": phrases.cells(read_back.row), "order": words}
        )
    elif offered:
        is_stated = any(act.slot and act.value for act in offered)
        sentences = [f"That is {order(phrases, offered)}."] if is_stated else []
        yield part("ask", [*sentences, f"Would you like to {verb} it?"])


def _done(phrases: Phrases, acts: Sequence[Act]) -> Iterator[ReplyPart]:
    done = [act for act in acts if act.intent in _DONE]
    made = next((act for act in acts if act.slot == REFERENCE and act.value), None)
    words = order(phrases, done) if done else ""
    if made:
        start = "Done: it is now" if made.parts else "All set:"
        sentences = [f"{start} {words}."] if done else []
        yield part(
            "booked",
            [*sentences, f"Your reference is {made.value}."],
            lambda: {"row": phrases.cells(made.row), "order": words, "reference": made.value},
        )
    elif done:
        yield part("ask", [f"So that is {words}."])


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
    details = " ".join(detail(phrases, act) for act in given if not spec.slots[act.slot].contact)
    details = re.sub(r"^(for [^,]*?) for ", r"\1, for ", details)
    contacts = ", ".join(detail(phrases, act) for act in given if spec.slots[act.slot].contact)
    contacts = re.sub(r"(\bwith [^,]*), with ", r"\1 and ", contacts)
    parts = [f"{name} {phrases.after_the_noun(route)}", details] if route else [f"{name} {details}"]
    return ", ".join(own.strip() for own in [*parts, contacts] if own)


def standing(phrases: Phrases, booking: Act) -> str:
    """A booking that was made earlier, from the cells that it was made with."""
    spec = phrases.spec
    telling = [spec.key, *spec.details]
    if not spec.venue:
        telling += phrases.headlines
    return order(phrases, [act for act in booking.parts if act.slot in telling])


def detail(phrases: Phrases, act: Act) -> str:
    """A detail as it follows a row's name: "on Friday"."""
    slot = phrases.spec.slots[act.slot]
    return filled(slot.phrase or f"with {slot.words} {{}}", phrases.value(act))


def _refused_detail(phrases: Phrases, act: Act) -> str:
    return f" {detail(phrases, act)}" if act.slot in phrases.spec.details and act.value else ""


def _questions(phrases: Phrases, details: list[str]) -> Iterator[str]:
    slots = phrases.spec.slots
    if others := [question_for(phrases, name) for name in details if not slots[name].contact]:
        yield f"{joined(others)}?"
    if contacts := [phrases.words(name) for name in details if slots[name].contact]:
        yield f"May I have your {joined(contacts)}?"


def question_for(phrases: Phrases, name: str) -> str:
    """How a detail is asked for: "for which day"."""
    words = phrases.words(name).removeprefix("booking ")
    if words.startswith("number of "):
        return f"for how many {words.removeprefix('number of ')}"
    return _QUESTIONS.get(words, f"which {words}")
