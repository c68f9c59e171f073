"""Proposals to change or cancel a standing booking."""

from parlour.dialogue.acts import Act, Intent, Notice, notice
from parlour.dialogue.state import Proposal
from parlour.world.identity import find_row
from parlour.world.lexicon import fold
from parlour.world.world import World

from . import selection
from .ledger import Booking
from .turn import BookingTurn


def is_change(world: World, turn: BookingTurn, standing: list[Booking]) -> bool:
    """Whether the turn amends one of the domain's bookings, and does not add another."""
    if Intent.ALSO in turn.intents:
        return False
    if Intent.CHANGE in turn.intents:  # but "make that French" is about the search
        return bool(turn.details) or turn.points_at_a_row or not turn.about_rows
    if Intent.CANCEL in turn.intents:  # "cancel that, and book the other one"
        return True
    if turn.details and not (turn.wishes or turn.about_rows or Intent.BOOK in turn.intents):
        return True  # "my email is ..."
    same_row = [b for b in standing if turn.row is not None and row_of(world, b) == turn.row]
    if Intent.BOOK in turn.intents:  # to book the same row for another day adds a booking
        slots = world.spec.domains[turn.domain].slots
        days = [name for name in turn.details if slots[name].kind == "date" or name.endswith("day")]
        same_row = [b for b in same_row if all(b.details.get(d) == turn.details[d] for d in days)]
    return bool(same_row and turn.details)


def row_of(world: World, booking: Booking) -> int | None:
    """The booking's row in today's table, in which its price or stock may have moved."""
    slots = world.spec.domains[booking.domain].slots
    figures = [name for name, slot in slots.items() if slot.kind == "number"]
    return find_row(world, booking.domain, booking.row, figures)


def change(world: World, turn: BookingTurn, standing: list[Booking]) -> Proposal | Act:
    """One with no target is for the desk to ask about."""
    named = [b for b in standing if any(selection.fits(act, b) for act in turn.names)]
    mentioned = selection.by_mention(turn.state, standing)
    candidates = _likeliest(turn, named or standing) if mentioned is None else mentioned
    if not candidates:
        return notice(Notice.NO_SUCH_BOOKING)
    booked = {fold(booking.name) for booking in named}
    new_names = {fold(act.value) for act in turn.names if act.intent != Intent.EXCLUDE} - booked
    is_by_position = turn.points_at_a_row and not turn.names and mentioned is None
    if not (new_names or is_by_position or turn.details):
        return notice(Notice.WHAT_CHANGE, turn.domain)
    row = None
    if new_names or is_by_position:
        row = _row_named(world, turn, new_names)
        if row is None:
            return notice(Notice.WHICH_ROW, turn.domain)
    proposal = Proposal("change", turn.domain, row, turn.details)
    return _aimed_at(world, proposal, candidates[0]) if len(candidates) == 1 else proposal


def _likeliest(turn: BookingTurn, bookings: list[Booking]) -> list[Booking]:
    """Of several, those that the turn would change and that it describes; or the one just made."""
    changed = [b for b in bookings if b.details | turn.details != b.details] or bookings
    described = [b for b in changed if any(selection.fits(act, b) for act in turn.about_details)]
    just_made = {act.value for act in turn.state.system_acts if act.intent == Intent.BOOK}
    latest = [booking for booking in changed if booking.reference in just_made]
    return described or latest or changed


def _row_named(world: World, turn: BookingTurn, names: set[str]) -> int | None:
    """In "swap the tea for the coffee" both names match, and the new one is meant."""
    if not names:
        return turn.row
    rows = [row for row in turn.topic.rows if fold(world.row(turn.domain, row)[turn.key]) in names]
    return rows[0] if len(rows) == 1 else turn.row


def _aimed_at(world: World, proposal: Proposal, booking: Booking) -> Proposal | Act:
    row = row_of(world, booking) if proposal.row is None else proposal.row
    if row is None:
        return notice(Notice.ROW_GONE, booking.domain, words=booking.name)
    details = booking.details | proposal.details
    return Proposal("change", booking.domain, row, details, [booking.reference])


def chosen_change(
    world: World, turn: BookingTurn, standing: list[Booking], proposal: Proposal
) -> Proposal | Act:
    """The change that was asked for before, now that the user has said of which booking."""
    own = [booking for booking in standing if booking.domain == proposal.domain]
    chosen = selection.by_mention(turn.state, own) or selection.described(turn.acts, own)
    if not chosen:
        return notice(Notice.NO_SUCH_BOOKING)
    return _aimed_at(world, proposal, chosen[0]) if len(chosen) == 1 else proposal


def cancellation(turn: BookingTurn, standing: list[Booking]) -> Proposal | Act:
    """One with no target is for the desk to ask about."""
    earlier = turn.state.proposal
    mentioned = selection.by_mention(turn.state, standing)
    is_specific = mentioned is not None or any(act.slot for act in turn.acts)
    if earlier and earlier.kind == "book" and not (is_specific and standing):
        return notice(Notice.NOTHING_DONE)  # "cancel that" is about the order under way
    if not standing:
        return notice(Notice.NOTHING_BOOKED)
    chosen = selection.described(turn.acts, standing) if mentioned is None else mentioned
    if not chosen:
        return notice(Notice.NO_SUCH_BOOKING)
    names = {fold(act.value) for act in turn.acts if act.intent == Intent.INFORM}
    is_each_named = len({fold(booking.name) for booking in chosen} & names) == len(chosen)
    is_clear = len(chosen) == 1 or mentioned is not None or is_each_named
    targets = [booking.reference for booking in chosen] if is_clear else []
    return Proposal("cancel", chosen[0].domain, targets=targets)
