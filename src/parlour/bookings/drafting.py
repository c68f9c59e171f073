"""From a person's turn to a proposal: what they seem to want booked, changed or cancelled.

Nothing here touches a ledger. A misunderstanding can at worst be read back, and refused.
"""

from parlour.dialogue.acts import Act, Intent, Notice, intents_of, notice
from parlour.dialogue.state import DialogueState, Proposal
from parlour.world.world import World

from . import changes, selection
from .details import sound
from .ledger import Booking
from .turn import BookingTurn

_QUESTIONS = {Intent.REQUEST, Intent.VERIFY, Intent.DESCRIBE, Intent.COUNT, Intent.SHOW}
_QUESTIONS |= {Intent.VALUES, Intent.AVERAGE, Intent.TOTAL, Intent.COMPARE, Intent.CHAT}


def draft(world: World, state: DialogueState, standing: list[Booking]) -> Proposal | Act | None:
    """A proposal; or a notice of why there is none; or nothing, if the turn is about the search."""
    turn = BookingTurn(world, state, standing)
    earlier = state.proposal
    if Intent.DENY in turn.intents and not _is_correction(turn, standing):
        is_called_off = earlier or turn.about_details or turn.intents & {Intent.BOOK, Intent.CANCEL}
        return notice(Notice.NOTHING_DONE) if is_called_off else None
    if selection.is_about_bookings(state, turn.acts):
        if earlier and earlier.kind == "change" and Intent.CANCEL not in turn.intents:
            return changes.chosen_change(world, turn, standing, earlier)
        return changes.cancellation(turn, standing)
    if not turn.detail_slots:
        return notice(Notice.NOT_BOOKABLE, turn.domain) if Intent.BOOK in turn.intents else None
    if turn.intents & _QUESTIONS and not turn.intents & {Intent.BOOK, Intent.CHANGE}:
        return None
    if earlier and _goes_on(turn, earlier):
        return _amended(turn, earlier)
    own = [booking for booking in standing if booking.domain == turn.domain]
    if own and changes.is_change(world, turn, own):
        return changes.change(world, turn, own)
    if not _is_order(turn, has_booked=bool(own)):
        return None
    if len({act.value for act in turn.names if act.intent == Intent.INFORM}) > 1:
        return notice(Notice.ONE_AT_A_TIME, turn.domain)
    return Proposal(
        "book", turn.domain, turn.row, _remembered(world, turn, standing) | turn.details
    )


def _is_correction(turn: BookingTurn, standing: list[Booking]) -> bool:
    """As in "no, make it four", against "don't book it for four"."""
    has_wish = turn.details or any(act.intent != Intent.EXCLUDE for act in turn.about_rows)
    is_amending = Intent.CHANGE in turn.intents or (turn.details and not turn.wishes)
    has_target = turn.state.proposal or (standing and is_amending)
    return bool(has_wish and has_target and Intent.CANCEL not in turn.intents)


def _goes_on(turn: BookingTurn, earlier: Proposal) -> bool:
    is_new_order = earlier.kind == "change" and Intent.ALSO in turn.intents
    return earlier.kind != "cancel" and earlier.domain == turn.domain and not is_new_order


def _is_order(turn: BookingTurn, has_booked: bool) -> bool:
    """Asked for outright; or details for a row; or one more; or a yes to "shall I book it?"."""
    was_invited = Intent.OFFER_BOOK in intents_of(turn.state.system_acts)
    return bool(
        Intent.BOOK in turn.intents
        or (turn.wishes and (turn.topic.on_offer or turn.about_rows))
        or (has_booked and Intent.ALSO in turn.intents and (turn.details or turn.points_at_a_row))
        or (was_invited and Intent.AFFIRM in turn.intents and not turn.about_rows)
    )


def _remembered(world: World, turn: BookingTurn, standing: list[Booking]) -> dict[str, str]:
    """Details from earlier turns that could still be booked. Contacts hold in every domain."""
    known = {}
    own = world.spec.domains[turn.domain].contacts
    earlier = [(booking.domain, booking.details) for booking in standing]
    earlier += [
        (domain, {name: slot.value for name, slot in topic.slots.items()})
        for domain, topic in turn.state.topics.items()
    ]
    for domain, details in earlier:
        contacts = world.spec.domains[domain].contacts if domain in world.spec.domains else {}
        for kind in own.keys() & contacts.keys():
            if details.get(contacts[kind]):
                known[own[kind]] = details[contacts[kind]]
    slots = turn.topic.slots
    known |= {name: slots[name].value for name in turn.detail_slots if name in slots}
    return sound(world, turn.domain, _unrefused(turn, known), turn.state.now)


def _unrefused(turn: BookingTurn, details: dict[str, str]) -> dict[str, str]:
    """After "not Thursday", the day is open again."""
    refused = {(a.slot, a.value) for a in turn.about_details if a.intent == Intent.EXCLUDE}
    return dict(detail for detail in details.items() if detail not in refused)


def _amended(turn: BookingTurn, earlier: Proposal) -> Proposal | None:
    """The proposal under way with what the turn adds to it, if it adds anything."""
    is_urged = turn.intents & {Intent.BOOK, Intent.AFFIRM, Intent.CHANGE}
    finds_its_row = earlier.row is None and turn.about_rows and turn.topic.count
    if not (is_urged or turn.about_details or turn.points_at_a_row or finds_its_row):
        return None
    row = turn.row if turn.about_rows or earlier.row is None else earlier.row
    details = _unrefused(turn, earlier.details) | turn.details
    return Proposal(earlier.kind, turn.domain, row, details, earlier.targets)
