"""The backend of an agent for a table, a world or a concierge run."""

import asyncio
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from parlour.agent.pipeline import Agent
from parlour.agent.stages import NLU
from parlour.bookings.ledger import Ledger
from parlour.dialogue.acts import Act
from parlour.dialogue.state import DialogueState
from parlour.errors import InputError
from parlour.nlu.neural import NeuralNLU

from ..messages import Json, Refusal, Turn
from . import Backend, Session, text_of

MAX_SLOW_NLU_CALLS = 64  # at a time


class ConciergeBackend(Backend):
    """The NLU runs in threads of its own, as it is most of a turn's work."""

    kind = "concierge"
    is_quick = True

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.greeting = agent.greeting()
        self._suggestions = agent.suggestions()
        # The built-in NLU computes outside the GIL; a language model only waits for its server.
        is_slow = getattr(_load_nlu(agent), "is_slow", False)
        threads = MAX_SLOW_NLU_CALLS if is_slow else os.cpu_count()
        self._nlu_threads = ThreadPoolExecutor(threads, thread_name_prefix="nlu")

    async def understand(self, text: str, state: DialogueState) -> list[Act]:
        reading = self._nlu_threads.submit(lambda: self.agent.understand(text, state))
        try:
            return await asyncio.wrap_future(reading)
        except InputError as error:  # the owner's to mend, and it may name a path or an address
            logging.getLogger("parlour").error(error)
            raise Refusal(503, "text cannot be read just now, so nothing was done") from None

    def renewed(self) -> Backend | None:
        agent = self.agent.renewed()
        return ConciergeBackend(agent) if agent else None

    def describe(self) -> Json:
        return {"about": self.agent.world.spec.about, "examples": self._suggestions}

    def session(self, setup: Json, saved: Json | None = None) -> Session:
        return ConciergeSession(self, saved)


def _load_nlu(agent: Agent) -> NLU | None:
    """Load the built-in NLU now, so that the first customer does not wait for it."""
    try:
        if isinstance(agent.nlu, NeuralNLU):
            agent.understand("hello", DialogueState(datetime.now()))
    except InputError as error:
        logging.getLogger("parlour").warning("Only acts can be served for now: %s", error)
        return None
    return agent.nlu


class ConciergeSession(Session):
    def __init__(self, backend: ConciergeBackend, saved: Json | None) -> None:
        self._backend = backend
        self._dialogue = backend.agent.start(saved=saved)

    def opening(self) -> Json:
        return {"text": self._backend.greeting}

    async def understand(self, turn: Turn) -> list[Act] | None:
        if (turn.text is None) == (turn.acts is None):
            raise InputError("give either `text` or `acts`")
        if turn.text is None:
            return None
        self._dialogue.state.now = datetime.now()
        return await self._backend.understand(turn.text, self._dialogue.state)

    def take(self, turn: Turn, understood: list[Act] | None, ledger: Ledger) -> Json:
        dialogue = self._dialogue
        dialogue.ledger = ledger
        dialogue.state.now = datetime.now()
        if turn.acts is None:
            reply = dialogue.respond(text_of(turn), understood=understood)
        else:
            reply = dialogue.respond(turn.acts)
        return {
            "text": reply.text,
            "acts": reply.acts,
            "understood": reply.understood,
            "done": dialogue.done,
            "matches": dialogue.matches(),
        }

    def replay(self, turn: Turn, reply: Json) -> None:
        """Only a store of format 1 has turns with no saved state."""
        self._dialogue.replay(reply["tracked"], reply["acts"])

    def save(self) -> Json:
        return self._dialogue.save()
