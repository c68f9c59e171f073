"""Every dialogue of a server: in memory while it is busy, and always in its run's store."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from parlour.bookings.store import Store
from parlour.errors import InputError, unknown

from .backends import Backend, Session
from .desk import Accept, HurriedDesk, StoredDesk, WouldWait
from .messages import Json, Opening, Turn

IN_MEMORY, MAX_TURNS = 1_000, 500


class Refusal(InputError):
    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


@dataclass(frozen=True)
class ServedModel:
    name: str
    host: Backend
    store: Store | None  # if the host converses


@dataclass(eq=False)
class _Seat:
    lock: threading.Lock = field(default_factory=threading.Lock)
    session: Session | None = None
    turns: int = 0


class Sessions:
    def __init__(
        self, rooms: list[ServedModel], accept: Accept | None, most_dialogues: int
    ) -> None:
        self.rooms, self.accept = {room.name: room for room in rooms}, accept
        self.most_dialogues, self._lock = most_dialogues, threading.Lock()
        # A seat that is in use stays findable even once it has left the recent ones.
        self._seats = WeakValueDictionary[str, _Seat]()
        self._recent = OrderedDict[str, tuple[_Seat, ServedModel, Store]]()

    def room(self, name: str | None) -> ServedModel:
        if name is not None and name not in self.rooms:
            raise Refusal(404, unknown("run", name, self.rooms))
        return self.rooms[name or next(iter(self.rooms))]

    def begin(self, opening: Opening) -> Json:
        room = self.room(opening.run)
        if room.store and room.store.dialogues >= self.most_dialogues:
            raise Refusal(
                429, f"{self.most_dialogues:,} dialogues are stored; raise --most-dialogues"
            )
        session = room.host.session(setup := room.host.setup(opening))
        assert room.store
        room.store.begin(dialogue := secrets.token_urlsafe(24), setup)
        self._remember(dialogue, room, room.store).session = session
        return {"id": dialogue, "run": room.name, **session.opening()}

    def _remember(self, dialogue: str, room: ServedModel, store: Store) -> _Seat:
        with self._lock:
            seat = self._seats.setdefault(dialogue, _Seat())
            self._recent[dialogue] = seat, room, store
            self._recent.move_to_end(dialogue)
            if len(self._recent) > IN_MEMORY:
                self._recent.popitem(last=False)
            return seat

    def find(self, dialogue: str) -> tuple[ServedModel, Store]:
        if known := self._recent.get(dialogue):
            return known[1:]
        for room in self.rooms.values():
            if room.store and room.store.setup_of(dialogue) is not None:
                return room, room.store
        raise Refusal(404, "no such dialogue")

    @contextmanager
    def _seated(
        self, dialogue: str, may_wait: bool = True
    ) -> Iterator[tuple[_Seat, Session, Store]]:
        room, store = self.find(dialogue)
        seat = self._remember(dialogue, room, store)
        if not ((may_wait or room.host.is_quick) and seat.lock.acquire(blocking=may_wait)):
            raise WouldWait
        try:
            if (session := seat.session) is None:
                session = room.host.session(store.setup_of(dialogue) or {})
                for request, reply in (turns := store.turns_of(dialogue)):
                    session.relive(Turn(**request), reply)
                seat.turns = len(turns)
            seat.session = None  # after any failure, it is made again from what was stored
            yield seat, session, store
            seat.session = session
        finally:
            seat.lock.release()

    def history(self, dialogue: str) -> Json:
        with self._seated(dialogue) as (_, session, store):
            turns = [
                {"user": request, "agent": reply} for request, reply in store.turns_of(dialogue)
            ]
            return {
                "id": dialogue,
                "run": self.find(dialogue)[0].name,
                **session.opening(),
                "turns": turns,
            }

    def take(self, dialogue: str, turn: Turn, may_wait: bool = True) -> Json:
        request = turn.model_dump(exclude_defaults=True, exclude={"request_id"})
        with (
            self._seated(dialogue, may_wait) as (seat, session, store),
            ExitStack() as until_stored,
        ):
            for first, reply in (
                store.turns_of(dialogue, turn.request_id) if turn.request_id else ()
            ):
                if first != request:
                    raise Refusal(409, "that request id was used for another message")
                return reply
            if seat.turns >= MAX_TURNS:
                raise Refusal(429, f"a dialogue has at most {MAX_TURNS} turns; begin another")
            desk = StoredDesk(store, dialogue, seat.turns, self.accept, until_stored)
            reply = session.take(turn, desk if may_wait or not self.accept else HurriedDesk())
            store.add_turn(
                (dialogue, seat.turns, turn.request_id or None),
                request,
                reply,
                desk.booked,
                desk.ended,
            )
            seat.turns += 1
            return reply
