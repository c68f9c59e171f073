"""Dialogue acts: what a turn means, apart from its wording."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

Item = TypeVar("Item")

ALL = "all"  # the value of a Show or a Cancel that means every one
DONT_CARE = "dontcare"
TOLD = "told"  # the value of the agent's Person, if a message was left for the owner
# In place of a slot: how many rows match, and a booking's reference.
CHOICE, REFERENCE = "#choice", "#reference"


class Intent(StrEnum):
    """What an act does. Each comment gives an example, and the fields that the act fills."""

    # The user narrows the search. Each has a slot and a value.
    INFORM = "Inform"  # "red". Several values of a slot are alternatives. No slot: "a hotel".
    EXCLUDE = "Exclude"  # "not red"
    AT_LEAST = "AtLeast"  # "20 or more"
    AT_MOST = "AtMost"  # "no more than 20"
    ABOVE = "Above"  # "over 20". No value: "a bigger one", than the row on offer.
    BELOW = "Below"  # "under 20". No value: "anything cheaper?"
    NEAR = "Near"  # "about 20"
    CONTAINS = "Contains"  # "a pool and wifi": an item of a list, or words in a cell, that it needs

    # The user steers the search.
    LOW = "Low"  # "something cheap": slot
    HIGH = "High"  # "a strong one": slot
    LOWEST = "Lowest"  # "the cheapest": slot. The value "2" is the second cheapest.
    HIGHEST = "Highest"  # "the strongest": likewise
    CLEAR = "Clear"  # "forget the price": slot. "Any country" is an Inform of DONT_CARE.
    ANOTHER = "Another"  # "what else is there?"
    RESTART = "Restart"  # "scrap that"
    REVERSE = "Reverse"  # "and the other way round", of a trip
    REFER = "Refer"  # "the second one": the value is "1", "2", "-1" (last), "-2" or "middle"

    # The user asks. Constraints in the same turn say which rows the question is about.
    REQUEST = "Request"  # "how much is it?": slot
    VERIFY = "Verify"  # "is it red?": the turn's constraints, but for a name, are only tested
    DESCRIBE = "Describe"  # "tell me more"
    COUNT = "Count"  # "how many?". With a slot: how many different values it has.
    SHOW = "Show"  # "list them": the value is ALL or a count. Requests name the columns to list.
    VALUES = "Values"  # "which countries do you have?": slot
    AVERAGE = "Average"  # slot
    TOTAL = "Total"  # slot
    COMPARE = "Compare"  # of the rows named, by the slot of a Request, Lowest or Highest

    # The user books. A detail, such as the day, is an Inform of its slot.
    BOOK = "Book"  # "I'll take it". The agent's: it is booked, with the reference as its value.
    ALSO = "Also"  # "and another for Saturday": one more booking
    CHANGE = "Change"  # "make it six"; "the other one instead"
    CANCEL = "Cancel"  # "call it off". The value is ALL, a reference, or empty.
    BOOKINGS = "Bookings"  # "what did I order?"
    TERMS = "Terms"  # "can I cancel later?": a question about booking, which changes nothing
    AFFIRM = "Affirm"  # "yes"
    DENY = "Deny"  # "no"; "don't book it"; "leave it as it is"

    # The user says something else.
    GREET = "greet"
    THANK = "thank"
    BYE = "bye"
    HELP = "Help"  # "what can you do?"
    PERSON = "Person"  # "can I talk to a human?". The agent answers with a Person too.
    GIVE_UP = "GiveUp"  # a simulated user leaves unsatisfied
    CHAT = "Chat"  # small talk, or anything else that asks nothing of the table
    # Words that could not be used, in `words`. With a slot, they are a value that it lacks, or a
    # row's name. With none, the value says what they seem: "column", "value" or "number".
    UNKNOWN = "Unknown"

    # Only the agent says these. It also says Inform, Request, Book and the courtesies.
    RECOMMEND = "Recommend"
    SELECT = "Select"
    NO_OFFER = "NoOffer"
    OFFER_BOOK = "OfferBook"
    OFFER_BOOKED = "OfferBooked"
    NO_BOOK = "NoBook"
    REQMORE = "reqmore"
    WELCOME = "welcome"
    READ_BACK = "ReadBack"  # the value is "book", "change" or "cancel"; a yes may follow
    CONFIRM = "Confirm"  # "did you say red?": slot and value
    CLARIFY = "Clarify"  # its alternatives are the readings to choose from
    RELAX = "Relax"  # without the constraints on this slot, `row` is the nearest match
    LEFT = "Left"  # too few of `row` are left: the value says how many, and `parts` for when
    INSTEAD = "Instead"  # what is left in its place: another `row`, or another value of a detail
    NOTICE = "Notice"  # the value is one of `Notice`


class Notice(StrEnum):
    """What the agent tells the user beside the facts."""

    NOT_UNDERSTOOD = "not understood"
    UNSURE = "unsure"  # the agent acts on the turn, but may have misread it
    DROPPED = "dropped"  # the constraints in `parts` no longer hold
    NO_MORE = "no more"  # every match has been shown
    NO_ORDER = "no order"  # the slot holds no figures to rank or to average
    NO_SUCH_POSITION = "no such position"
    ROW_GONE = "row gone"  # the row named in `words` left the table
    WHICH_ROW = "which row"
    WHICH_BOOKING = "which booking"
    ONE_AT_A_TIME = "one at a time"
    NOT_BOOKABLE = "not bookable"
    NOTHING_BOOKED = "nothing booked"
    NO_SUCH_BOOKING = "no such booking"
    NOTHING_DONE = "nothing done"
    ALREADY_BOOKED = "already booked"
    WHAT_CHANGE = "what change"
    PAST = "past"  # the date or time in `slot`
    WRONG_DAY = "wrong day"  # the row takes place on the weekday in `words`
    NOT_ALLOWED = "not allowed"  # the value in `words`, for `slot`
    TRIAL = "trial"
    NOTED = "noted"  # the customer's name, email or phone, given before any order
    NEEDED = "needed"  # the contacts that the agent has asked for, without which it cannot book
    STOCK_VARIES = "stock varies"  # how many are left depends on the detail in `slot`


RELATIONS = frozenset(
    {
        Intent.INFORM,
        Intent.EXCLUDE,
        Intent.AT_LEAST,
        Intent.AT_MOST,
        Intent.ABOVE,
        Intent.BELOW,
        Intent.NEAR,
        Intent.CONTAINS,
    }
)
ORDERS = frozenset({Intent.LOWEST, Intent.HIGHEST})


@dataclass(frozen=True)
class Act:
    """One thing that a speaker does in a turn.

    `domain` and `slot` are names from `world.toml`; the domain is empty for an act such as a yes.
    `value` is spelt as the world's table has it: a number is in the column's unit, a time is
    `HH:MM`, a date is ISO, and a flag is `yes` or `no`.
    """

    intent: Intent
    domain: str = ""
    slot: str = ""
    value: str = ""
    confidence: float = 1.0
    words: str = ""
    """The part of the turn that the act came from, if one part did."""
    alternatives: tuple["Act", ...] = ()
    """Other readings of those words that are nearly as likely. The agent then asks."""
    row: int | None = None
    """In the agent's acts, the number of the row that the fact is about."""
    parts: tuple["Act", ...] = ()
    """In the agent's acts, the details of a booking, or the constraints that were dropped."""
    atom: str = ""
    """Its name in the world's vocabulary, if a policy chose it from there."""


def intents_of(acts: Iterable[Act]) -> set[Intent]:
    return {act.intent for act in acts}


def of_slot(acts: Iterable[Act], slot: str) -> list[Act]:
    return [act for act in acts if act.slot == slot]


def position_in(items: Sequence[Item], position: str) -> Item | None:
    """The item at the value of a Refer, or None if there is none."""
    if position == "middle":
        return items[len(items) // 2] if len(items) % 2 else None
    if not re.fullmatch(r"-?[1-9][0-9]{0,8}", position) or abs(int(position)) > len(items):
        return None
    return items[int(position) - 1 if int(position) > 0 else int(position)]


def notice(kind: Notice, domain: str = "", slot: str = "", words: str = "") -> Act:
    return Act(Intent.NOTICE, domain, slot, kind, words=words)
