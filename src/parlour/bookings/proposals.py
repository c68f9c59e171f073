"""Bookings by an agent with tools, whose customer we cannot hear.

One call proposes, and changes nothing. Only a second call, which names that proposal, books,
changes or cancels. Between the two, the agent reads the proposal back to its customer.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from typing import Protocol

from parlour.dialogue.acts import REFERENCE, Act, Intent, Notice, intents_of, notice
from parlour.dialogue.state import DialogueState, Proposal
from parlour.world.world import World

from .desk import Desk
from .ledger import Booking, Ledger
from .orders import new_reference

MAX_PROPOSALS = 10_000  # that are remembered


class Ledgers(Protocol):
    """Where the bookings of one or many customers are kept."""

    def for_new(self) -> Ledger:
        """The ledger that a new booking goes into."""

    def holding(self, reference: str) -> Ledger | None:
        """The ledger in which to look for a booking."""


@dataclass(frozen=True)
class OneLedger:
    """The `Ledgers` of a single customer."""

    ledger: Ledger

    def for_new(self) -> Ledger:
        return self.ledger

    def holding(self, reference: str) -> Ledger:
        return self.ledger


class Declined(Exception):
    """The desk will not do it. Its `acts` say why."""

    def __init__(self, acts: list[Act]) -> None:
        super().__init__()
        self.acts = acts


@dataclass(frozen=True)
class Outcome:
    """What a confirmation did. A change ends one booking and makes another."""

    made: Booking | None
    ended: Booking | None


class Proposals:
    """Proposals by their codes. The desk checks each when it is made, and when it is confirmed."""

    def __init__(self, world: World, ledgers: Ledgers, seed: int) -> None:
        self._world = world
        self._ledgers = ledgers
        self._seed = seed
        self._calls = count(1)
        self._proposals: dict[str, Proposal | Outcome] = {}

    def __contains__(self, code: str) -> bool:
        return code in self._proposals

    def booking(self, reference: str) -> Booking | None:
        """The standing booking that has this reference."""
        ledger = self._ledgers.holding(reference)
        standing = ledger.standing() if ledger else []
        return next((booking for booking in standing if booking.reference == reference), None)

    def propose(self, proposal: Proposal, now: datetime) -> str:
        """Return the code that confirms it, or raise `Declined`."""
        state = self._state(now)
        reply = self._desk(proposal).propose(state, proposal)
        if Intent.READ_BACK not in intents_of(reply):
            raise Declined(reply)
        code = f"P-{new_reference(state)}"
        self._proposals[code] = proposal
        if len(self._proposals) > MAX_PROPOSALS:
            del self._proposals[next(iter(self._proposals))]
        return code

    def confirm(self, code: str, now: datetime) -> Outcome:
        """Carry out a proposal, or raise `Declined`. A repeated call does nothing more."""
        proposal = self._proposals[code]
        if isinstance(proposal, Outcome):
            return proposal
        ended = self.booking(proposal.targets[0]) if proposal.targets else None
        desk = self._desk(proposal)
        reply = desk.confirm(self._state(now), replace(proposal, details={**proposal.details}))
        if not intents_of(reply) & {Intent.BOOK, Intent.CANCEL}:
            raise Declined(reply)
        references = {act.value for act in reply if act.slot == REFERENCE}
        made = [booking for booking in desk.ledger.standing() if booking.reference in references]
        outcome = Outcome(made[0] if made else None, ended)
        self._proposals[code] = outcome
        return outcome

    def _state(self, now: datetime) -> DialogueState:
        """Each call is a turn, from which the next code or reference is derived."""
        return DialogueState(now, self._seed, turn=next(self._calls))

    def _desk(self, proposal: Proposal) -> Desk:
        if not proposal.targets:
            return Desk(self._world, self._ledgers.for_new())
        ledger = self._ledgers.holding(proposal.targets[0])
        if ledger is None:
            raise Declined([notice(Notice.NO_SUCH_BOOKING)])
        return Desk(self._world, ledger)
