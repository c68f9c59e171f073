"""Every dialogue of a server: in memory while it is busy, and always in its model's store."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TypeVar
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool

from parlour.bookings.store import BOOKED, REPLACED, CancelledMeanwhile, Store, StoredTurn
from parlour.bookings.stored import TurnLedger
from parlour.dialogue.acts import Act, Intent
from parlour.errors import InputError, unknown

from .accept import Accept, EventLoopLedger, NeedsOwner, OwnerLedger
from .backends import Backend, Session
from .messages import Json, Opening, Refusal, Turn

MAX_IN_MEMORY = 1_000  # dialogues
MAX_TURNS = 500
MAX_DIALOGUES = 1_000_000

Result = TypeVar("Result")


@dataclass(frozen=True)
class ServedModel:
    name: str
    backend: Backend
    store: Store | None
    """None if the backend holds no dialogues."""

    async def run(self, work: Callable[[], Result]) -> Result:
        """Threads that fight for the interpreter halve the rate, so quick work gets none."""
        return work() if self.backend.is_quick else await run_in_threadpool(work)


class ServedDialogue:
    """Takes one dialogue's turns one at a time, and stores each before it is answered."""

    def __init__(self, key: str, model: ServedModel, accept: Accept | None) -> None:
        assert model.store
        self._key = key
        self._model = model
        self._store = model.store
        self._accept = accept
        self._lock = asyncio.Lock()
        self._session: Session | None = None

    async def opening(self) -> Json:
        session = await self._model.run(self._resume)
        return {"id": self._key, "run": self._model.name, **session.opening()}

    async def history(self) -> Json:
        async with self._lock:
            exchanges = self._store.turns_of(self._key)
            turns = [{"user": request, "agent": reply} for request, reply in exchanges]
            return await self.opening() | {"turns": turns, "bookings": self.bookings()}

    def bookings(self) -> list[Json]:
        return self._store.bookings(self._key)

    async def take(self, turn: Turn) -> Json:
        """The reply to a turn. One that was sent before gets its first reply again."""
        async with self._lock:
            if turn.request_id and (first := self._store.turn_with_id(self._key, turn.request_id)):
                request, reply = first
                if request != turn.content():
                    raise Refusal(409, "that request id was used for another message")
                return reply
            number = self._store.turn_count(self._key)
            if turn.after not in (None, number):
                raise Refusal(409, f"this dialogue has had {number} turns, not {turn.after}")
            if number >= MAX_TURNS:
                raise Refusal(429, f"a dialogue has at most {MAX_TURNS} turns; begin another")
            return await self._answer(turn, number)

    async def cancel(self, reference: str) -> None:
        """Cancel a booking by a turn, so that the agent and the transcript both know of it."""
        async with self._lock:
            statuses = {booking["reference"]: booking["status"] for booking in self.bookings()}
            if statuses.get(reference, REPLACED) == REPLACED:
                raise Refusal(404, "this dialogue has no such booking")
            if statuses[reference] == BOOKED:
                turn = Turn(acts=[[Intent.CANCEL.value, "general", "none", reference]])
                await self._answer(turn, self._store.turn_count(self._key))
                self._store.cancel(reference)  # even if a user's own tracker dropped the act

    async def _answer(self, turn: Turn, number: int) -> Json:
        session = await self._model.run(self._resume)
        understood = await session.understand(turn)
        while True:
            try:
                return await self._attempt(turn, understood, number)
            except CancelledMeanwhile:
                continue  # the next attempt sees the cancellation

    async def _attempt(self, turn: Turn, understood: list[Act] | None, number: int) -> Json:
        def play(ledger: TurnLedger) -> Json:
            session = self._resume()
            self._session = None  # after any failure, it is made again from what was stored
            reply = session.take(turn, understood, ledger)
            request_id = turn.request_id or None
            ledger.commit(StoredTurn(number, request_id, turn.content(), reply, session.save()))
            self._session = session
            return reply

        def play_with_owner(accept: Accept) -> Json:
            with ExitStack() as until_stored:
                return play(OwnerLedger(self._store, self._key, number, accept, until_stored))

        if self._accept is None:
            return await self._model.run(lambda: play(TurnLedger(self._store, self._key, number)))
        try:
            ledger = EventLoopLedger(self._store, self._key, number)
            return await self._model.run(lambda: play(ledger))
        except NeedsOwner:
            return await run_in_threadpool(play_with_owner, self._accept)

    def _resume(self) -> Session:
        """The session in memory, or else one made from the store."""
        if self._session is None:
            saved = self._store.state_of(self._key)
            session = self._model.backend.session(self._store.setup_of(self._key) or {}, saved)
            if saved is None:
                for request, reply in self._store.turns_of(self._key):
                    session.replay(Turn(**request), reply)
            self._session = session
        return self._session


class Sessions:
    """Begins and finds dialogues. Only the event loop calls it."""

    def __init__(
        self,
        models: Sequence[ServedModel],
        accept: Accept | None = None,
        max_dialogues: int = MAX_DIALOGUES,
    ) -> None:
        self.models = {model.name: model for model in models}
        self._accept = accept
        self._max_dialogues = max_dialogues
        self._recent = OrderedDict[str, ServedDialogue]()
        # One that is in a turn must be found, with its lock, even once it is no longer recent.
        self._in_memory = WeakValueDictionary[str, ServedDialogue]()

    def model(self, name: str | None) -> ServedModel:
        """The model of this name, or the first."""
        if name is not None and name not in self.models:
            raise Refusal(404, unknown("run", name, self.models))
        return self.models[name or next(iter(self.models))]

    async def begin(self, opening: Opening) -> Json:
        model = self.model(opening.run)
        if not model.store:
            raise InputError(f"a {model.backend.kind} run holds no dialogues; use /api/predictions")
        if model.store.dialogue_count >= self._max_dialogues:
            cause = f"{self._max_dialogues:,} dialogues are stored; raise --most-dialogues"
            raise Refusal(429, cause)
        setup = await model.run(lambda: model.backend.setup(opening))
        return await self.find(model.store.begin(setup)).opening()

    def find(self, key: str) -> ServedDialogue:
        """The dialogue that has this id."""
        dialogue = self._in_memory.get(key) or self._stored(key)
        self._in_memory[key] = dialogue
        self._recent[key] = dialogue
        self._recent.move_to_end(key)
        if len(self._recent) > MAX_IN_MEMORY:
            self._recent.popitem(last=False)
        return dialogue

    def _stored(self, key: str) -> ServedDialogue:
        for model in self.models.values():
            if model.store and model.store.setup_of(key) is not None:
                return ServedDialogue(key, model, self._accept)
        raise Refusal(404, "no such dialogue")
