"""A backend stands between the API and one model, and a session is one of its dialogues."""

import threading
from abc import ABC, abstractmethod

from parlour.bookings.ledger import Ledger
from parlour.dialogue.acts import Act
from parlour.errors import InputError

from .messages import Json, Opening, Prediction, Turn

# Torch models keep caches, and import libraries when first used; neither is safe in two threads.
ONE_MODEL_AT_A_TIME = threading.RLock()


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
    """Whether `session` and a session's `take` are quick enough for the event loop."""

    def describe(self) -> Json:
        """What the page needs to know of the model."""
        return {}

    def setup(self, opening: Opening) -> Json:
        """All that is fixed when a dialogue begins, such as a game's photo."""
        return {}

    def session(self, setup: Json, saved: Json | None = None) -> Session:
        """A dialogue at its start, or as `Session.save` left it."""
        raise NotImplementedError

    def predict(self, asked: Prediction) -> Json:
        raise InputError(f"a {self.kind} run makes no predictions; use /api/dialogues")


def text_of(turn: Turn | Prediction) -> str:
    if turn.text is None:
        raise InputError("give `text`")
    return turn.text
