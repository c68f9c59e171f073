"""The booking desk: the only code that books, changes or cancels.

A person's words never do so by themselves. The desk reads a proposal back, and carries it out
only if the very next turn is a plain yes. A program that sends acts states its wish exactly, and
needs no read-back.
"""

import base64
import secrets
from dataclasses import replace

from parlour.dialogue.acts import ALL, REFERENCE, Act, Intent, Notice, intents_of, notice
from parlour.dialogue.state import DialogueState, Proposal
from parlour.world.world import World

from .details import faults
from .drafting import draft
from .ledger import Booking, Ledger, Order, Refused

MIN_CONFIDENCE = 0.7  # of a yes
_BOOKING_ACTS = (Intent.BOOK, Intent.OFFER_BOOKED)
_BESIDE_A_YES = {Intent.AFFIRM, Intent.THANK, Intent.BYE, Intent.GREET}
_VERBS = {"book": {Intent.BOOK}, "change": {Intent.BOOK, Intent.CHANGE}, "cancel": {Intent.CANCEL}}


class Desk:
    def __init__(self, world: World, ledger: Ledger, is_strict: bool = True) -> None:
        """Unless `is_strict`, a program may book with details unsaid, as ConvLab-2's user does."""
        self.world = world
        self.ledger = ledger
        self.is_strict = is_strict

    def hear(self, state: DialogueState) -> list[Act]:
        """Take the user's turn, and return what there is to say about bookings."""
        proposal = state.proposal
        if proposal and proposal.read_back_in == state.turn - 1 and self._is_yes(state, proposal):
            state.proposal = None
            return self._confirm(state, proposal)
        if proposal:
            proposal.read_back_in = None
        intents = intents_of(state.user_acts)
        if Intent.BOOKINGS in intents and Intent.CANCEL not in intents:
            self._let_lapse(state)
            return [*map(_listed, self.ledger.standing())] or [notice(Notice.NOTHING_BOOKED)]
        if not state.in_words:
            state.proposal = None
            return self._cancel_at_once(state)
        if Intent.TERMS in intents:
            self._let_lapse(state)
            return [Act(Intent.TERMS, state.domain)]
        if Intent.CLARIFY in intents_of(state.notices):
            self._let_lapse(state)
            return []
        drafted = draft(self.world, state, self.ledger.standing())
        if isinstance(drafted, Proposal):
            state.proposal = drafted
            return self._next_step(state, drafted)
        if drafted:
            state.proposal = None
            return [drafted, *self._choices(drafted)]
        self._let_lapse(state)
        return self._invitation(state)

    def _invitation(self, state: DialogueState) -> list[Act]:
        """A yes to "how about this one?" is not an order yet."""
        offers = [act for act in state.system_acts if act.intent == Intent.RECOMMEND]
        is_bookable = bool(offers and self.world.spec.domains[offers[0].domain].details)
        if is_bookable and intents_of(state.user_acts) == {Intent.AFFIRM}:
            return [Act(Intent.OFFER_BOOK, offers[0].domain)]
        return []

    def _is_yes(self, state: DialogueState, proposal: Proposal) -> bool:
        """A sure yes, with nothing beside it but thanks, or what was read back."""
        yeses = [act for act in state.user_acts if act.intent == Intent.AFFIRM]
        if state.notices or not any(act.confidence >= MIN_CONFIDENCE for act in yeses):
            return False
        stated = {(act.slot, act.value.casefold()) for act in self._stated(proposal)}
        for booking in self._targets(proposal) if proposal.kind == "cancel" else ():
            stated |= {(slot, value.casefold()) for slot, value in booking.details.items()}
            stated.add((self.world.spec.domains[booking.domain].key, booking.name.casefold()))
        is_all = len(proposal.targets) == len(self.ledger.standing())
        return all(
            act.intent in _BESIDE_A_YES
            or (act.intent in _VERBS[proposal.kind] and (act.value != ALL or is_all))
            or (act.intent == Intent.INFORM and not act.slot and act.domain == proposal.domain)
            or (act.intent == Intent.INFORM and (act.slot, act.value.casefold()) in stated)
            for act in state.user_acts
        )

    def _let_lapse(self, state: DialogueState) -> None:
        """An order outlasts a question about its row, but must be read back again."""
        proposal = state.proposal
        topic = state.topics.get(proposal.domain) if proposal else None
        if proposal and not (
            proposal.kind == "book" and topic and topic.rows[:1] == [proposal.row]
        ):
            state.proposal = None

    def _next_step(self, state: DialogueState, proposal: Proposal) -> list[Act]:
        """Ask for what the proposal lacks or, when it is whole, read it back."""
        domain = proposal.domain
        if proposal.kind != "book" and not proposal.targets:
            return [notice(Notice.WHICH_BOOKING), *map(_listed, self.ledger.standing())]
        targets = self._targets(proposal)
        if len(targets) < len(proposal.targets):
            state.proposal = None
            return [notice(Notice.NO_SUCH_BOOKING)]
        if proposal.kind == "cancel":
            proposal.read_back_in = state.turn
            return [Act(Intent.READ_BACK, domain, value="cancel", parts=(*map(_listed, targets),))]

        proposal.details = {name: value for name, value in proposal.details.items() if value}
        refusals = faults(self.world, domain, proposal.details, state.now)
        for refusal in refusals:
            del proposal.details[refusal.slot]
        if proposal.row is None:
            return refusals + self._which_row(state, domain)
        details = self.world.spec.domains[domain].details
        if missing := [name for name in details if name not in proposal.details]:
            named = (
                [] if state.topics[domain].on_offer else self._stated(proposal, Intent.INFORM)[:1]
            )
            return refusals + named + [Act(Intent.REQUEST, domain, name) for name in missing]
        order = self._order(domain, proposal.row, proposal.details)
        is_repeat = proposal.kind == "change" or Intent.ALSO not in intents_of(state.user_acts)
        for booking in (targets or self.ledger.standing()) if is_repeat else ():
            if (booking.row, booking.details) == (order.row, order.details):
                state.proposal = None
                return [notice(Notice.ALREADY_BOOKED), _listed(booking)]
        proposal.read_back_in = state.turn
        read_back = Act(Intent.READ_BACK, domain, value=proposal.kind, row=proposal.row)
        return [replace(read_back, parts=(*map(_listed, targets),)), *self._stated(proposal)]

    def _which_row(self, state: DialogueState, domain: str) -> list[Act]:
        """The policy offers or refuses a search, and a row is read back only once it was shown."""
        topic = state.topics[domain]
        if not topic.count or state.notices:
            return []
        if topic.constraints or topic.order:
            return [Act(Intent.OFFER_BOOK, domain)]
        return [notice(Notice.WHICH_ROW, domain)]

    def _stated(self, proposal: Proposal, intent: Intent = Intent.OFFER_BOOK) -> list[Act]:
        """The row's name, a trip's route, day and time, and then the details."""
        domain = proposal.domain
        if proposal.row is None:
            return []
        spec = self.world.spec.domains[domain]
        cells = self.world.row(domain, proposal.row)
        is_trip = not spec.venue or any(slot.role for slot in spec.slots.values())
        of_trip = [
            name
            for name in spec.columns
            if is_trip
            and name != spec.key
            and (
                spec.slots[name].role or spec.slots[name].kind in ("time", "date") or name == "day"
            )
        ]
        stated = [
            Act(intent, domain, name, cells.get(name, ""), row=proposal.row)
            for name in [spec.key, *(name for name in of_trip if cells[name])]
        ]
        given = [name for name in spec.details if name in proposal.details]
        return stated + [Act(intent, domain, name, proposal.details[name]) for name in given]

    def _targets(self, proposal: Proposal) -> list[Booking]:
        """Those that still stand: the owner may have cancelled one meanwhile."""
        return [b for b in self.ledger.standing() if b.reference in proposal.targets]

    def _choices(self, refusal: Act) -> list[Act]:
        is_useful = refusal.value == Notice.NO_SUCH_BOOKING
        return [*map(_listed, self.ledger.standing())] if is_useful else []

    def _confirm(self, state: DialogueState, proposal: Proposal) -> list[Act]:
        """Carry out what was read back."""
        domain = proposal.domain
        targets = self._targets(proposal)
        if len(targets) < len(proposal.targets):
            return [notice(Notice.NO_SUCH_BOOKING)]
        if proposal.kind == "cancel":
            return self._cancel(targets)
        assert proposal.row is not None
        if refusals := faults(self.world, domain, proposal.details, state.now):
            return refusals  # the day has passed since
        order = self._order(domain, proposal.row, proposal.details)
        try:
            booking = self.ledger.add(order, _new_reference(), *targets)
        except Refused as refusal:
            state.proposal = replace(proposal, read_back_in=None)
            return [Act(Intent.NO_BOOK, domain, words=str(refusal))]
        done = Act(Intent.BOOK, domain, REFERENCE, booking.reference, row=proposal.row)
        reply = [
            *self._stated(proposal, Intent.BOOK),
            replace(done, parts=(*map(_listed, targets),)),
        ]
        return [*reply, notice(Notice.TRIAL)] if self.ledger.is_trial else reply

    def _cancel(self, bookings: list[Booking]) -> list[Act]:
        for booking in bookings:
            self.ledger.cancel(booking)
        return [replace(_listed(booking), intent=Intent.CANCEL) for booking in bookings]

    def _cancel_at_once(self, state: DialogueState) -> list[Act]:
        """A program's Cancel ends the bookings that it names, or else its domain's latest."""
        cancelled = []
        for act in state.user_acts:
            if act.intent == Intent.CANCEL:
                own = [b for b in self.ledger.standing() if act.domain in (b.domain, "")]
                named = [booking for booking in own if act.value in (booking.reference, ALL)]
                cancelled += self._cancel(named if act.value or not act.domain else own[-1:])
        return cancelled if self.is_strict else []

    def carry_out(self, state: DialogueState, acts: list[Act]) -> list[Act]:
        """Make the booking in a policy's reply, if a program ordered it. Words order nothing."""
        claims = [act for act in acts if act.intent in _BOOKING_ACTS and act.slot == REFERENCE]
        others = [act for act in acts if act.intent not in _BOOKING_ACTS]
        if state.in_words:
            return others
        if not claims:
            return acts
        domain = claims[0].domain or state.domain
        topic = state.topics.get(domain)
        slots = self.world.spec.domains[domain].details if topic else []
        if not (topic and topic.rows and slots):
            return others
        details = {name: topic.slots[name].value if name in topic.slots else "" for name in slots}
        if self.is_strict and not (topic.to_book and all(details.values())):
            return others
        if self.is_strict and (refusals := faults(self.world, domain, details, state.now)):
            return [*others, Act(Intent.NO_BOOK, domain, parts=tuple(refusals))]
        try:
            booking = self._book_at_once(self._order(domain, topic.rows[0], details))
        except Refused as refusal:
            return [*others, Act(Intent.NO_BOOK, domain, words=str(refusal))]
        made = {"value": booking.reference, "row": topic.rows[0], "domain": domain}
        return [replace(act, **made) if act in claims else act for act in acts]  # type: ignore[arg-type]

    def _book_at_once(self, order: Order) -> Booking:
        """The same row again is the same booking or, with other details, replaces it."""
        earlier = [
            b for b in self.ledger.standing() if (b.domain, b.row) == (order.domain, order.row)
        ]
        for booking in earlier:
            if booking.details == order.details:
                return booking
        return self.ledger.add(order, _new_reference(), *earlier[-1:])

    def _order(self, domain: str, row: int, details: dict[str, str]) -> Order:
        spec = self.world.spec.domains[domain]
        cells = self.world.row(domain, row)
        in_order = {name: details[name] for name in spec.details}
        return Order(domain, cells.get(spec.key, ""), cells, in_order)


def _listed(booking: Booking) -> Act:
    """A standing booking, as the agent tells of it."""
    facts = booking.row | booking.details
    parts = (Act(Intent.INFORM, booking.domain, slot, value) for slot, value in facts.items())
    return Act(
        Intent.BOOKINGS,
        booking.domain,
        value=booking.reference,
        words=booking.name,
        parts=(*parts,),
    )


def _new_reference() -> str:
    return base64.b32encode(secrets.token_bytes(5)).decode()
