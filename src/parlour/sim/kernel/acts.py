"""Acts and values as integers, and the lists that hold them."""

import numpy as np

from parlour.arrays import Array, Record
from parlour.compiled import rule, view

# Intents. The first four double as the relation of a constraint.
INFORM, AT_LEAST, AT_MOST, EXCLUDE = range(4)
REQUEST, CLEAR, ANOTHER, RESTART, CANCEL = range(4, 9)
RECOMMEND, OFFER_BOOK, BOOK, OFFER_BOOKED, SELECT, NO_OFFER, NO_BOOK = range(9, 16)
BYE, GREET, THANK, REQMORE, WELCOME = range(16, 21)
LOWEST, HIGHEST, SHOW = range(21, 24)  # "the cheapest"; "show me three"
AFFIRM, DENY, CHANGE, TERMS, VERIFY, COUNT, COMPARE, REFER, GIVE_UP = range(24, 33)
READ_BACK, CONFIRM, CANCELLED, PARDON = range(33, 37)  # only the agent's
INTENTS = 37
TO_BOOK, TO_CHANGE, TO_CANCEL = range(1, 4)  # the value of a READ_BACK

# Domains and slots that no world declares. Lookup tables keep their last entries for these.
GENERAL, BOOKING = -1, -2
NO_SLOT, CHOICE, REF = -1, -2, -3
EVERY = -4  # in an action: each slot that was asked for or, in a refusal, constrained
SPECIAL_DOMAINS, SPECIAL_SLOTS = 2, 4
NOWHERE = -1  # no row, atom or position

# A value is its kind in the top byte plus a payload, so that times and numbers compare as they are.
NONE, ANY, UNKNOWN, SAME = range(4)
KIND = 1 << 56
SAME_AS = 1 * KIND  # + domain: "the same area as the hotel"
VENUE_OF = 2 * KIND  # + domain: "the hotel"
REFERENCE = 3 * KIND  # + serial * ROW_LIMIT + row + 1
TEXT = 4 * KIND  # + index in the lexicon
STRANGE = 5 * KIND - 1  # some text that no table has
DIGITS = 5 * KIND  # + the digits, as a number
TIME = 6 * KIND  # + minutes since midnight
DATE = 7 * KIND  # + days since the year 1
NUMBER = 32 * KIND  # + the number * NUMBER_SCALE, which may be negative
NUMBER_SCALE = 1_000_000
ROW_LIMIT = 1 << 24
DAY = 24 * 60

ACT = np.dtype(
    [
        ("value", "i8"), ("intent", "i1"), ("domain", "i1"), ("slot", "i2"), ("atom", "i2"),
        ("doubt", "i1"),  # of whoever heard it, from 0 to MAX_DOUBT
    ],
    align=True,
)  # fmt: skip
MAX_DOUBT = 3


@rule
def is_kind(value: int, kind: int) -> bool:
    return kind <= value < kind + KIND


@rule
def is_definite(value: int) -> bool:
    return value != NONE and value != ANY


@rule
def is_order(intent: int) -> bool:
    return intent in (LOWEST, HIGHEST)


@rule
def is_booking(act: Record) -> bool:
    return act.intent == BOOK or act.intent == OFFER_BOOKED


@rule
def is_statement(act: Record) -> bool:
    """Does this act of the agent's claim that a slot has a value?"""
    claims = act.intent == INFORM or RECOMMEND <= act.intent <= OFFER_BOOKED
    return claims and act.slot >= 0 and is_definite(act.value)


# A list of acts is an array whose entry 0 holds the length; the acts are entries 1 to length.


@rule
def size(acts: Array) -> int:
    return acts[0].value


@view
def each(acts: Array) -> Array:
    return acts[1 : 1 + acts[0].value]


@rule
def clear(acts: Array) -> None:
    acts[0].value = 0


@rule
def is_full(acts: Array) -> bool:
    return size(acts) == len(acts) - 1


@rule
def append(acts: Array, intent: int, domain: int, slot: int, value: int, atom: int) -> None:
    if is_full(acts):
        raise IndexError("a list of acts outgrew the room reserved for it")
    acts[0].value += 1
    act = acts[size(acts)]
    act.intent, act.domain, act.slot, act.value, act.atom = intent, domain, slot, value, atom
    act.doubt = 0


@rule
def add(acts: Array, intent: int, domain: int, slot: int, value: int) -> None:
    append(acts, intent, domain, slot, value, NOWHERE)


@rule
def remove_at(acts: Array, place: int) -> None:
    for later in range(place, size(acts)):
        acts[later] = acts[later + 1]
    acts[0].value -= 1


@rule
def place_of(acts: Array, intent: int, domain: int, slot: int) -> int:
    """Where the first such act stands, or 0."""
    for place in range(1, size(acts) + 1):
        act = acts[place]
        if act.slot == slot and act.intent == intent and act.domain == domain:
            return place
    return 0


@rule
def intents_in(acts: Array) -> int:
    """A set of intents, as bits, for `has`."""
    intents = 0
    for act in each(acts):
        intents |= 1 << act.intent
    return intents


@rule
def has(intents: int, intent: int) -> bool:
    return (intents >> intent) & 1 != 0


@rule
def only_asks(intents: int) -> bool:
    """In such a turn, a value or an order is part of a question, and narrows no search."""
    return has(intents, VERIFY) or has(intents, COMPARE)


@rule
def read_back_in(acts: Array) -> int:
    """Where the first read-back stands, or 0."""
    for place in range(1, size(acts) + 1):
        if acts[place].intent == READ_BACK and acts[place].domain >= 0:
            return place
    return 0


@rule
def remove(acts: Array, intent: int, domain: int, slot: int) -> None:
    place = place_of(acts, intent, domain, slot)
    if place:
        remove_at(acts, place)
