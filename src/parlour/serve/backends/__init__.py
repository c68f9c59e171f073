"""A backend stands between the API and one model, and a session is one of its dialogues."""

import asyncio
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from starlette.concurrency import run_in_threadpool

from parlour.bookings.ledger import Ledger
from parlour.dialogue.acts import Act
from parlour.errors import InputError
from parlour.store.store import Store

from ..messages import Json, Opening, Prediction, Turn

# Torch models keep caches, and import libraries when first used; neither is safe in two threads.
ONE_MODEL_AT_A_TIME = threading.RLock()

Result = TypeVar("Result")


class Session(ABC):
    """One dialogue in memory. What the store has of it is enough to make it again."""

    def opening(self) -> Json:
        """What the client is given before the first turn."""
        return {}

    async def understand(self, turn: Turn) -> list[Act] | None:
        """Read the turn's text off the event loop, if the model has an NLU."""
        return None

    @abstractmethod
    def take(self, turn: Turn, understood: list[Act] | None, ledger: Ledger) -> Json:
        """The reply to a turn."""

    @abstractmethod
    def replay(self, turn: Turn, reply: Json) -> None:
        """Go through a stored turn again. Nothing is booked or cancelled."""

    def save(self) -> Json | None:
        """A state that `Backend.session` resumes from, or None to have the turns replayed."""
        return None


class Backend:
    """What the routes ask of a model. One that holds no dialogues only predicts."""

    kind: str
    converses = True
    is_quick = False
    """Whether `session` and a session's `take` are so quick that turns can queue for a thread."""

    def describe(self) -> Json:
        """What the page needs to know of the model."""
        return {}

    def setup(self, opening: Opening) -> Json:
        """All that is fixed when a dialogue begins, such as a game's photo."""
        return {}

    def session(self, setup: Json, saved: Json | None = None) -> Session:
        """A dialogue at its start, or as `Session.save` left it."""
        raise NotImplementedError

    def renewed(self) -> "Backend | None":
        """A backend on the model's new rows, if they have changed. This one is left as it is."""
        return None

    def predict(self, asked: Prediction) -> Json:
        """The outputs for one input."""
        raise InputError(f"a {self.kind} run makes no predictions; use /api/dialogues")


@dataclass(frozen=True)
class Resumed:
    """A session in memory, and how many turns it has had."""

    session: Session
    turn_count: int


class ServedModel:
    """A backend, which a reload replaces, and its store, which is None if it only predicts."""

    def __init__(self, name: str, backend: Backend, store: Store | None) -> None:
        self.name = name
        self.backend = backend
        self.store = store
        self._threads = ThreadPoolExecutor(store.database.max_writers if store else 1, "turns")
        self.resumed = WeakKeyDictionary[object, Resumed]()
        """The session of each dialogue in memory. Read this before `backend`."""

    def renew(self, backend: Backend) -> None:
        """Serve new rows. The sessions are let go, as each would keep the old rows in memory."""
        self.backend = backend
        self.resumed = WeakKeyDictionary()

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Call off the event loop. Quick work gets few threads, as many would fight for the GIL."""
        if self.backend.is_quick:
            return await asyncio.wrap_future(self._threads.submit(work, *arguments))
        return await run_in_threadpool(work, *arguments)


def text_of(turn: Turn | Prediction) -> str:
    """Refuse a request that has no text."""
    if turn.text is None:
        raise InputError("give `text`")
    return turn.text
