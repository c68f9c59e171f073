"""Bookings by a program, which sends acts. It states its wish exactly, so nothing is read back."""

from dataclasses import replace

from parlour.dialogue.acts import ALL, REFERENCE, Act, Intent
from parlour.dialogue.state import DialogueState
from parlour.world.world import World

from .details import faults, tidied
from .ledger import Booking, Ledger, Order, Refused, SoldOut
from .orders import is_same_row, listed, new_reference, order_of
from .shortage import Shortage
from .stock import stockroom_of

BOOKING_ACTS = (Intent.BOOK, Intent.OFFER_BOOKED)


def cancel(ledger: Ledger, state: DialogueState) -> list[Act]:
    """A Cancel ends the booking that it names, or all of them, or else its domain's latest."""
    cancelled = []
    for act in state.user_acts:
        if act.intent != Intent.CANCEL:
            continue
        own = [booking for booking in ledger.standing() if act.domain in (booking.domain, "")]
        named = [booking for booking in own if act.value in (booking.reference, ALL)]
        for booking in named if act.value or not act.domain else own[-1:]:
            ledger.cancel(booking)
            cancelled.append(booking)
    return listed(cancelled, Intent.CANCEL)


def book(
    world: World, ledger: Ledger, state: DialogueState, reply: list[Act], is_strict: bool
) -> list[Act]:
    """Make the booking that a policy's reply claims, or take the claim out of the reply."""
    claims = [act for act in reply if act.intent in BOOKING_ACTS and act.slot == REFERENCE]
    if not claims:
        return reply
    others = [act for act in reply if act.intent not in BOOKING_ACTS]
    domain = claims[0].domain or state.domain
    topic = state.topics.get(domain)
    slots = world.spec.domains[domain].details if topic else []
    if not (topic and topic.rows and slots):
        return others
    details = {name: topic.slots[name].value if name in topic.slots else "" for name in slots}
    if is_strict and not (topic.to_book and all(details.values())):
        return others
    if is_strict and (refusals := faults(world, domain, details, state.now)):
        return [*others, Act(Intent.NO_BOOK, domain, parts=tuple(refusals))]
    row = topic.rows[0]
    details |= tidied(world, domain, details)
    room = stockroom_of(world, domain, ledger, state.now)
    order = order_of(world, domain, row, details, room)
    earlier = [
        booking
        for booking in ledger.standing()
        if booking.domain == domain and is_same_row(world, domain, booking.row, order.row)
    ]
    try:
        booking = _keep(ledger, order, earlier, new_reference(state))
    except SoldOut:
        room = stockroom_of(world, domain, ledger, state.now)
        shortage = Shortage(room, row, details, *earlier[-1:]).acts() if room else []
        return [*others, Act(Intent.NO_BOOK, domain), *shortage]
    except Refused as refusal:
        return [*others, Act(Intent.NO_BOOK, domain, words=str(refusal))]
    made = replace(claims[0], domain=domain, value=booking.reference, row=row)
    return [made if act in claims else act for act in reply]


def _keep(ledger: Ledger, order: Order, earlier: list[Booking], reference: str) -> Booking:
    """The same row again is the same booking or, with other details, replaces it."""
    for booking in earlier:
        if booking.details == order.details:
            return booking
    return ledger.add(order, reference, *earlier[-1:])
