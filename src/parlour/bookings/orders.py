"""An order as the ledger keeps it, and as the agent tells of it."""

import base64
import hashlib

from parlour.dialogue.acts import Act, Intent
from parlour.dialogue.state import DialogueState, Proposal
from parlour.world.world import World

from .ledger import Booking, Order
from .stock import Stockroom


def order_of(
    world: World, domain: str, row: int, details: dict[str, str], room: Stockroom | None = None
) -> Order:
    """With a `room`, it claims its share of the stock."""
    spec = world.spec.domains[domain]
    cells = world.row(domain, row)
    claims = room.claims(row, details) if room else ()
    in_order = {name: details[name] for name in spec.details}
    return Order(domain, cells.get(spec.key, ""), cells, in_order, claims=claims)


def is_same_row(world: World, domain: str, one: dict[str, str], other: dict[str, str]) -> bool:
    """Whether a row's cells are as they were, but for its stock."""
    stock = world.spec.domains[domain].stock
    ignored = {stock.column: ""} if stock else {}
    return one | ignored == other | ignored


def new_reference(state: DialogueState) -> str:
    """It follows from the dialogue's seed and turn, so a simulated dialogue repeats exactly."""
    digest = hashlib.sha256(f"{state.seed} {state.turn}".encode()).digest()
    return base64.b32encode(digest[:5]).decode()


def stated(world: World, proposal: Proposal, intent: Intent = Intent.OFFER_BOOK) -> list[Act]:
    """What is read back: the row's name, a trip's route, day and time, and then the details."""
    if proposal.row is None:
        return []
    domain = proposal.domain
    spec = world.spec.domains[domain]
    cells = world.row(domain, proposal.row)
    itinerary = [name for name in spec.itinerary if cells[name]]
    of_row = [
        Act(intent, domain, name, cells.get(name, ""), row=proposal.row)
        for name in dict.fromkeys([spec.key, *itinerary])
    ]
    given = [name for name in spec.details if name in proposal.details]
    return of_row + [Act(intent, domain, name, proposal.details[name]) for name in given]


def listed(bookings: list[Booking], intent: Intent = Intent.BOOKINGS) -> list[Act]:
    """An act for each booking, whose parts are its row's cells and its details."""
    acts = []
    for booking in bookings:
        facts = booking.row | booking.details
        parts = tuple(Act(Intent.INFORM, booking.domain, *fact) for fact in facts.items())
        act = Act(intent, booking.domain, value=booking.reference, words=booking.name, parts=parts)
        acts.append(act)
    return acts
