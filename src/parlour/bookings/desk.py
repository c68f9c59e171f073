"""The booking desk: every booking, change and cancellation goes through it.

A person's words change nothing by themselves. The desk reads a proposal back, and carries it out
only if the very next turn is a plain yes. A program that sends acts states its wish exactly, and
needs no read-back.
"""

from collections.abc import Callable
from dataclasses import replace

from parlour.arrays import Array
from parlour.dialogue.acts import ALL, REFERENCE, TOLD, Act, Intent, Notice, intents_of, notice
from parlour.dialogue.state import DialogueState, Proposal, Topic
from parlour.world.world import World

from . import direct, remarks
from .details import clashes, faults, tidied
from .drafting import draft
from .ledger import Booking, Ledger, Refused, SoldOut
from .orders import is_same_row, listed, new_reference, order_of, stated
from .shortage import Shortage
from .stock import stockroom_of

MIN_CONFIDENCE = 0.7  # of a yes
_BESIDE_A_YES = {Intent.AFFIRM, Intent.THANK, Intent.BYE, Intent.GREET}
_VERBS = {"book": {Intent.BOOK}, "change": {Intent.BOOK, Intent.CHANGE}, "cancel": {Intent.CANCEL}}


class Desk:
    """Stands between one dialogue and its ledger."""

    def __init__(
        self,
        world: World,
        ledger: Ledger,
        is_strict: bool = True,
        wanted: Callable[[str], Array | None] = lambda domain: None,
    ) -> None:
        """Unless `is_strict`, a program may book with details unsaid, as ConvLab-2's user does.

        `wanted` gives the rows that suit the user, which are the first to stand in for one that
        is sold out.
        """
        self.wanted = wanted
        self.world = world
        self.ledger = ledger
        self.is_strict = is_strict

    def hear(self, state: DialogueState) -> list[Act]:
        """Take the user's turn, and return what there is to say about bookings."""
        proposal = state.proposal
        if proposal and proposal.read_back_in == state.turn - 1 and self._is_yes(state, proposal):
            state.proposal = None
            return self.confirm(state, proposal)
        if proposal:
            proposal.read_back_in = None
        intents = intents_of(state.user_acts)
        if Intent.BOOKINGS in intents and Intent.CANCEL not in intents:
            self._let_lapse(state)
            return listed(self.ledger.standing()) or [notice(Notice.NOTHING_BOOKED)]
        if not state.in_words:
            state.proposal = None
            cancelled = direct.cancel(self.ledger, state)
            return cancelled if self.is_strict else []
        if Intent.TERMS in intents:
            self._let_lapse(state)
            return [Act(Intent.TERMS, state.domain)]
        if Intent.CLARIFY in intents_of(state.notices):
            self._let_lapse(state)
            return []
        drafted = draft(self.world, state, self.ledger.standing())
        if isinstance(drafted, Proposal):
            state.proposal = drafted
            return self.propose(state, drafted)
        if drafted:
            state.proposal = None
            is_astray = drafted.value == Notice.NO_SUCH_BOOKING
            return [drafted, *listed(self.ledger.standing())] if is_astray else [drafted]
        self._let_lapse(state)
        if state.proposal and remarks.balks_at_contacts(self.world, state):
            return [notice(Notice.NEEDED), *self.propose(state, state.proposal)]
        return remarks.invitation(self.world, state) or remarks.receipt(self.world, state)

    def _is_yes(self, state: DialogueState, proposal: Proposal) -> bool:
        """A sure yes, with nothing beside it but thanks, or what was read back."""
        yeses = [act for act in state.user_acts if act.intent == Intent.AFFIRM]
        if state.notices or not any(act.confidence >= MIN_CONFIDENCE for act in yeses):
            return False
        said = {(act.slot, act.value.casefold()) for act in stated(self.world, proposal)}
        for booking in self._targets(proposal) if proposal.kind == "cancel" else ():
            said |= {(slot, value.casefold()) for slot, value in booking.details.items()}
            said.add((self.world.spec.domains[booking.domain].key, booking.name.casefold()))
        is_all = len(proposal.targets) == len(self.ledger.standing())
        return all(
            act.intent in _BESIDE_A_YES
            or (act.intent in _VERBS[proposal.kind] and (act.value != ALL or is_all))
            or (act.intent == Intent.INFORM and not act.slot and act.domain == proposal.domain)
            or (act.intent == Intent.INFORM and (act.slot, act.value.casefold()) in said)
            for act in state.user_acts
        )

    def _let_lapse(self, state: DialogueState) -> None:
        """An order outlasts a question about its row, but must be read back again."""
        proposal = state.proposal
        if proposal and proposal.kind == "book":
            is_still_on_offer = state.topics[proposal.domain].rows[:1] == [proposal.row]
            state.proposal = proposal if is_still_on_offer else None
        else:
            state.proposal = None

    def propose(self, state: DialogueState, proposal: Proposal) -> list[Act]:
        """Ask for what the proposal lacks or, when it is whole, read it back."""
        domain = proposal.domain
        if proposal.kind != "book" and not proposal.targets:
            return [notice(Notice.WHICH_BOOKING), *listed(self.ledger.standing())]
        targets = self._targets(proposal)
        if len(targets) < len(proposal.targets):
            state.proposal = None
            return [notice(Notice.NO_SUCH_BOOKING)]
        if proposal.kind == "cancel":
            proposal.read_back_in = state.turn
            return [Act(Intent.READ_BACK, domain, value="cancel", parts=tuple(listed(targets)))]

        proposal.details = tidied(self.world, domain, proposal.details)
        refusals = faults(self.world, domain, proposal.details, state.now)
        if not refusals and proposal.row is not None:
            refusals = clashes(self.world, domain, proposal.row, proposal.details)
        for refusal in refusals:
            del proposal.details[refusal.slot]
        if proposal.row is None:
            return refusals + remarks.which_row(state, domain)
        if repeated := self._repeated(state, proposal, targets):
            state.proposal = None
            return [notice(Notice.ALREADY_BOOKED), *listed([repeated])]
        if shortage := self._shortage(state, proposal, targets):
            return refusals + shortage
        spec = self.world.spec.domains[domain]
        if missing := [name for name in spec.details if name not in proposal.details]:
            # Contacts are asked for last and by themselves, so that a bare name is no riddle.
            missing = [name for name in missing if not spec.slots[name].contact] or missing
            name = stated(self.world, proposal, Intent.INFORM)[0]
            unsaid = [] if state.topics.get(domain, Topic()).on_offer else [name]
            return refusals + unsaid + [Act(Intent.REQUEST, domain, slot) for slot in missing]
        proposal.read_back_in = state.turn
        read_back = Act(Intent.READ_BACK, domain, value=proposal.kind, row=proposal.row)
        return [replace(read_back, parts=tuple(listed(targets))), *stated(self.world, proposal)]

    def _repeated(
        self, state: DialogueState, proposal: Proposal, targets: list[Booking]
    ) -> Booking | None:
        """The standing booking that the proposal would only make again."""
        if proposal.row is None:
            return None
        if proposal.kind == "book" and Intent.ALSO in intents_of(state.user_acts):
            return None
        cells = self.world.row(proposal.domain, proposal.row)
        for booking in targets or self.ledger.standing():
            is_alike = is_same_row(self.world, proposal.domain, booking.row, cells)
            if is_alike and booking.details == proposal.details:
                return booking
        return None

    def _shortage(
        self, state: DialogueState, proposal: Proposal, targets: list[Booking]
    ) -> list[Act]:
        """If too few are left for the details so far: how many, and what can be had instead."""
        room = stockroom_of(self.world, proposal.domain, self.ledger, state.now)
        if room is None or proposal.row is None:
            return []
        shortage = Shortage(room, proposal.row, proposal.details, *targets)
        return shortage.acts(self.wanted(proposal.domain)) if shortage else []

    def _targets(self, proposal: Proposal) -> list[Booking]:
        """Those that still stand: the owner may have cancelled one meanwhile."""
        return [b for b in self.ledger.standing() if b.reference in proposal.targets]

    def confirm(self, state: DialogueState, proposal: Proposal) -> list[Act]:
        """Carry out what was read back."""
        domain = proposal.domain
        targets = self._targets(proposal)
        if len(targets) < len(proposal.targets):
            return [notice(Notice.NO_SUCH_BOOKING)]
        if proposal.kind == "cancel":
            for booking in targets:
                self.ledger.cancel(booking)
            return listed(targets, Intent.CANCEL)
        assert proposal.row is not None
        if refusals := faults(self.world, domain, proposal.details, state.now):
            return refusals  # the day has passed since
        room = stockroom_of(self.world, domain, self.ledger, state.now)
        order = order_of(self.world, domain, proposal.row, proposal.details, room)
        try:
            booking = self.ledger.add(order, new_reference(state), *targets)
        except Refused as refusal:
            state.proposal = replace(proposal, read_back_in=None)
            is_sold_out = isinstance(refusal, SoldOut)
            shortage = self._shortage(state, proposal, targets) if is_sold_out else []
            return [Act(Intent.NO_BOOK, domain, words=str(refusal)), *shortage]
        done = Act(Intent.BOOK, domain, REFERENCE, booking.reference, row=proposal.row)
        reply = [
            *stated(self.world, proposal, Intent.BOOK),
            replace(done, parts=tuple(listed(targets))),
        ]
        return [*reply, notice(Notice.TRIAL)] if self.ledger.is_trial else reply

    def call_person(self, state: DialogueState) -> list[Act]:
        """If the user wants a person, leave word for the owner, and say whether that was done."""
        if Intent.PERSON not in intents_of(state.user_acts):
            return []
        self.ledger.call_person(state.user_text)
        return [Act(Intent.PERSON, value="" if self.ledger.is_trial else TOLD)]

    def carry_out(self, state: DialogueState, reply: list[Act]) -> list[Act]:
        """A policy's reply, in which a claim to have booked stands only if a program ordered it."""
        if state.in_words:
            return [act for act in reply if act.intent not in direct.BOOKING_ACTS]
        return direct.book(self.world, self.ledger, state, reply, self.is_strict)
