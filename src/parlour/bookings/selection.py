"""Which of the standing bookings a turn means: by reference, position, name or detail."""

from collections import defaultdict
from datetime import date

from parlour.dialogue.acts import ALL, Act, Intent, intents_of, position_in
from parlour.dialogue.state import DialogueState
from parlour.world.lexicon import fold

from .ledger import Booking


def is_about_bookings(state: DialogueState, acts: list[Act]) -> bool:
    """Whether the turn's names and details pick out a booking, and leave the search alone."""
    intents = intents_of(acts)
    if Intent.CANCEL in intents:
        return Intent.BOOK not in intents or Intent.DENY in intents
    return bool(intents & {Intent.BOOKINGS, Intent.TERMS}) or is_choosing(state, acts)


def is_choosing(state: DialogueState, acts: list[Act]) -> bool:
    """Whether the turn answers "which booking do you mean?"."""
    proposal = state.proposal
    was_asked = bool(proposal and proposal.kind != "book" and not proposal.targets)
    answers = {Intent.INFORM, Intent.REFER, Intent.CANCEL, Intent.CHANGE, Intent.UNKNOWN}
    answers |= {Intent.THANK, Intent.AFFIRM, Intent.CHAT, Intent.SHOW}
    return was_asked and intents_of(acts) <= answers


def points_at_booking(state: DialogueState, acts: list[Act]) -> bool:
    """Whether "the first one" counts among the bookings, and not among the rows shown."""
    changes_a_detail = {Intent.CHANGE, Intent.INFORM} <= intents_of(acts)
    return is_about_bookings(state, acts) or (changes_a_detail and not state.proposal)


def by_mention(state: DialogueState, standing: list[Booking]) -> list[Booking] | None:
    """Those that the turn gives by reference, by position or as "all"; None if it does not."""
    said = f"{state.user_text} {' '.join(act.value for act in state.user_acts)}".upper()
    if referenced := [booking for booking in standing if booking.reference.upper() in said]:
        return referenced
    if any(act.value == ALL for act in state.user_acts):
        return described(state.user_acts, standing)
    positions = [act.value for act in state.user_acts if act.intent == Intent.REFER]
    if positions and points_at_booking(state, state.user_acts):
        return [booking for position in positions if (booking := position_in(standing, position))]
    return None


def described(acts: list[Act], standing: list[Booking]) -> list[Booking]:
    """Those that fit every name, cell and detail in the turn."""
    by_slot = defaultdict(list)
    for act in acts:
        if act.slot and act.intent in (Intent.INFORM, Intent.CONTAINS, Intent.UNKNOWN):
            by_slot[act.slot].append(act)
    domains = {act.domain for act in acts if act.intent == Intent.INFORM}
    refused = [act for act in acts if act.intent == Intent.EXCLUDE]
    return [
        booking
        for booking in standing
        if (not domains or booking.domain in domains)
        and all(any(fits(act, booking) for act in own) for own in by_slot.values())
        and not any(fits(act, booking) for act in refused)
    ]


def fits(act: Act, booking: Booking) -> bool:
    """Whether the booking has the act's value. "The Friday one" fits a booking on any Friday."""
    own = booking.details.get(act.slot, booking.row.get(act.slot, ""))
    if not own or not act.value:
        return False
    if act.intent == Intent.CONTAINS:
        return fold(act.value) in fold(own)
    return fold(act.value) == fold(own) or fold(act.words).removeprefix("on ") == _weekday(own)


def _weekday(detail: str) -> str | None:
    try:
        return f"{date.fromisoformat(detail):%A}".lower()
    except ValueError:
        return None
