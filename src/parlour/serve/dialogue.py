"""One served dialogue. The store has the truth of it, since another server may take its turns."""

import asyncio
from concurrent.futures import Executor
from dataclasses import dataclass

from parlour.bookings.ledger import Booking
from parlour.dialogue.acts import Act, Intent
from parlour.store.bookings import BOOKED, REPLACED
from parlour.store.database import MAX_ATTEMPTS, Conflict
from parlour.store.dialogues import StoredTurn
from parlour.store.ledgers import Accept, TurnLedger

from .backends import Resumed, ServedModel
from .messages import Json, Refusal, Turn

MAX_TURNS = 500


@dataclass(frozen=True)
class Approval:
    """The owner's `--accept`, and the one thread that calls it and stores what it accepts."""

    accept: Accept
    thread: Executor


class NeedsApproval(Exception):
    """The turn must wait for the owner's function. Nothing of it was kept."""


class UnapprovedLedger(TurnLedger):
    """For the threads that all customers share, where a slow owner would hold everyone up."""

    def approve(self, booking: Booking, replaces: Booking | None) -> None:
        raise NeedsApproval


class ServedDialogue:
    """Takes one dialogue's turns one at a time, and stores each before it is answered."""

    def __init__(
        self, key: str, model: ServedModel, customer: str | None, approval: Approval | None
    ) -> None:
        assert model.store
        self.model = model
        self.customer = customer
        self._key = key
        self._store = model.store
        self._approval = approval
        self._lock = asyncio.Lock()

    async def opening(self) -> Json:
        """Its id, and what the client is given before the first turn."""
        async with self._lock:
            return await self.model.run(self._opening)

    async def history(self) -> Json:
        """Its opening, its turns and its bookings."""
        async with self._lock:
            return await self.model.run(self._history)

    async def bookings(self) -> list[Json]:
        return await self.model.run(self._bookings)

    async def take(self, turn: Turn) -> Json:
        """The reply to a turn. One that was sent before gets its first reply again."""
        async with self._lock:
            return await self._answer(turn, MAX_TURNS)

    async def cancel(self, reference: str) -> None:
        """Cancel a booking by a turn, so that the agent and the transcript both know of it."""
        async with self._lock:
            statuses = {own["reference"]: own["status"] for own in await self.bookings()}
            if statuses.get(reference, REPLACED) == REPLACED:
                raise Refusal(404, "this dialogue has no such booking")
            if statuses[reference] == BOOKED:
                turn = Turn(acts=[[Intent.CANCEL.value, "general", "none", reference]])
                await self._answer(turn, max_turns=None)
                # A user's own tracker may have dropped the act.
                await self.model.run(self._store.cancel, reference, "customer")

    async def _answer(self, turn: Turn, max_turns: int | None) -> Json:
        for _ in range(MAX_ATTEMPTS):
            resumed, earlier = await self.model.run(self._look_up, turn)
            if earlier:
                if earlier.request != turn.content():
                    raise Refusal(409, "that request id was used for another message")
                return earlier.reply
            number = resumed.turn_count
            if turn.after not in (None, number):
                raise Refusal(409, f"this dialogue has had {number} turns, not {turn.after}")
            if max_turns is not None and number >= max_turns:
                raise Refusal(429, f"a dialogue has at most {max_turns} turns; begin another")
            understood = await resumed.session.understand(turn)
            try:
                return await self._attempt(resumed, turn, understood)
            except Conflict:
                continue  # the next attempt sees what has changed
        raise Refusal(503, "too much is changing at once, so nothing was done; try again")

    async def _attempt(self, resumed: Resumed, turn: Turn, understood: list[Act] | None) -> Json:
        approval = self._approval
        kind = UnapprovedLedger if approval else TurnLedger
        ledger = kind(self._store, self._key, resumed.turn_count)
        try:
            return await self.model.run(self._play, resumed, turn, understood, ledger)
        except NeedsApproval:
            assert approval

        def play_with_approval() -> Json:
            afresh = self._resume()
            if afresh.turn_count != resumed.turn_count:
                raise Conflict
            ledger = TurnLedger(self._store, self._key, afresh.turn_count, approval.accept)
            return self._play(afresh, turn, understood, ledger)

        return await asyncio.wrap_future(approval.thread.submit(play_with_approval))

    # The rest wait for the store, so they run in threads.

    def _opening(self) -> Json:
        return {"id": self._key, "run": self.model.name, **self._resume().session.opening()}

    def _history(self) -> Json:
        stored = self._store.dialogues.turns(self._key)
        turns = [{"user": turn.request, "agent": turn.reply} for turn in stored]
        return self._opening() | {"turns": turns, "bookings": self._bookings()}

    def _bookings(self) -> list[Json]:
        bookings = self._store.bookings.of_dialogue(self._key)
        if not bookings and self._store.dialogues.turn_count(self._key) is None:
            raise no_such_dialogue()
        return bookings

    def _look_up(self, turn: Turn) -> tuple[Resumed, StoredTurn | None]:
        """The session, and the stored turn that had this one's request id."""
        resumed = self._resume()  # first, so that a turn stored after it makes a conflict
        if not turn.request_id:
            return resumed, None
        return resumed, self._store.dialogues.turn_with_id(self._key, turn.request_id)

    def _play(
        self, resumed: Resumed, turn: Turn, understood: list[Act] | None, ledger: TurnLedger
    ) -> Json:
        in_memory = self.model.resumed
        held = in_memory.pop(self, None)  # after any failure, it is made again from the store
        session = resumed.session
        reply = session.take(turn, understood, ledger)
        stored = StoredTurn(resumed.turn_count, turn.request_id or None, turn.content(), reply)
        ledger.commit(stored, session.save())
        if held is resumed:  # or else the rows have been reloaded
            in_memory[self] = Resumed(session, resumed.turn_count + 1)
        return reply

    def _resume(self) -> Resumed:
        """The session in memory, unless the rows were reloaded or another server took a turn."""
        in_memory = self.model.resumed
        resumed = in_memory.get(self)
        if resumed and resumed.turn_count == self._store.dialogues.turn_count(self._key):
            return resumed
        in_memory.pop(self, None)
        stored = self._store.dialogues.find(self._key)
        if stored is None:
            raise no_such_dialogue()
        session = self.model.backend.session(stored.setup, stored.state)
        if stored.turn_count and stored.state is None:
            for turn in self._store.dialogues.turns(self._key)[: stored.turn_count]:
                session.replay(Turn(**turn.request), turn.reply)
        in_memory[self] = Resumed(session, stored.turn_count)
        return in_memory[self]


def no_such_dialogue() -> Refusal:
    """The same answer whether it never was, or has been deleted."""
    return Refusal(404, "no such dialogue")
