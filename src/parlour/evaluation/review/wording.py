"""Readings in an owner's words, and the menus from which an owner can put one together."""

from collections.abc import Sequence
from typing import Any

from parlour.dialogue.acts import DONT_CARE, Act, Intent
from parlour.errors import InputError
from parlour.world.world import World

from ..cases.meanings import COMPARISONS

# Each takes a {column}, a {value}, both or neither. The menu lists them in this order.
PHRASES = {
    Intent.INFORM: "{column} is {value}",
    Intent.EXCLUDE: "{column} is not {value}",
    Intent.CONTAINS: "{column} has {value}",
    Intent.AT_MOST: "{column} at most {value}",
    Intent.AT_LEAST: "{column} at least {value}",
    Intent.BELOW: "{column} below {value}",
    Intent.ABOVE: "{column} above {value}",
    Intent.NEAR: "{column} about {value}",
    Intent.LOW: "low {column}",
    Intent.HIGH: "high {column}",
    Intent.LOWEST: "lowest {column}",
    Intent.HIGHEST: "highest {column}",
    Intent.CLEAR: "forget the {column}",
    Intent.REQUEST: "asks for the {column}",
    Intent.VALUES: "asks for each {column} there is",
    Intent.AVERAGE: "average {column}",
    Intent.TOTAL: "total {column}",
    Intent.COUNT: "asks how many",
    Intent.SHOW: "list {value}",
    Intent.REFER: "number {value} of those shown",
    Intent.DESCRIBE: "asks to hear more",
    Intent.VERIFY: "asks if it is so",
    Intent.COMPARE: "compare them",
    Intent.ANOTHER: "another one",
    Intent.RESTART: "start over",
    Intent.REVERSE: "the other way round",
    Intent.BOOK: "book it",
    Intent.ALSO: "one more booking",
    Intent.CHANGE: "change the booking",
    Intent.CANCEL: "cancel the booking",
    Intent.BOOKINGS: "asks what is booked",
    Intent.TERMS: "asks how booking works",
    Intent.AFFIRM: "yes",
    Intent.DENY: "no",
    Intent.GREET: "hello",
    Intent.THANK: "thanks",
    Intent.BYE: "goodbye",
    Intent.HELP: "asks for help",
    Intent.CHAT: "small talk",
}


def in_words(world: World, acts: Sequence[Act]) -> str:
    """Such as "colour is Red; lowest price"."""
    return "; ".join(_phrase(world, act) for act in acts) or "nothing"


def require_whole(acts: Sequence[Act]) -> None:
    """Refuse a reading that lacks a column or a value that its intent needs."""
    if not acts:
        raise InputError("a reading needs at least one act; dismiss the turn if it has none")
    for act in acts:
        phrase = PHRASES.get(act.intent)
        if phrase is None:
            raise InputError(f"{act.intent} is not something that a correction can teach")
        is_bare_wish = act.intent == Intent.INFORM and not act.slot and not act.value
        if "{column}" in phrase and not act.slot and not is_bare_wish:
            raise InputError(f"{act.intent} needs a column")
        needs_value = "{value}" in phrase and act.intent not in COMPARISONS and not is_bare_wish
        if needs_value and not act.value:
            raise InputError(f"{act.intent} needs a value")


def menus(world: World) -> dict[str, Any]:
    """Each intent with its phrase, and each column with the labels that its acts have."""
    return {
        "intents": [{"intent": intent, "phrase": phrase} for intent, phrase in PHRASES.items()],
        "columns": [
            {"domain": domain.act, "slot": slot.act, "words": slot.words}
            for domain in world.spec.domains.values()
            for slot in domain.slots.values()
        ],
    }


def _phrase(world: World, act: Act) -> str:
    if act.intent == Intent.UNKNOWN:
        return f'could not use "{act.words or act.value}"'
    domain = world.spec.domains.get(act.domain)
    if domain and act.intent == Intent.INFORM and not act.slot:
        return f"any {domain.words}"
    column = domain.slots[act.slot].words if domain and act.slot in domain.slots else act.slot
    value = "anything" if act.value == DONT_CARE else act.value or "that of the one on offer"
    return PHRASES.get(act.intent, act.intent.lower()).format(column=column, value=value)
