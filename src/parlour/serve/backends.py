"""A host stands between the API and one run."""

import threading
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from parlour.agent.agent import Agent
from parlour.bookings.desk import Desk
from parlour.errors import InputError
from parlour.learn.generator import SequenceGenerator
from parlour.nlu.examples import example_turns
from parlour.tasks.chat.recipe import MAX_TURNS

from .messages import Json, Opening, Prediction, Turn

# Models keep caches, and import libraries when first used; neither is safe in two threads.
ONE_MODEL_AT_A_TIME = threading.RLock()


class Session(ABC):
    """One dialogue in memory. Its setup and its stored turns are enough to make it again."""

    @abstractmethod
    def take(self, turn: Turn, desk: Desk) -> Json: ...

    @abstractmethod
    def relive(self, turn: Turn, reply: Json) -> None: ...

    def opening(self) -> Json:
        return {}


class Backend:
    kind: str
    converses = True
    is_quick = False  # if a turn takes about a millisecond

    def describe(self) -> Json:
        return {}

    def setup(self, opening: Opening) -> Json:
        return {}

    def session(self, setup: Json) -> Session:
        raise InputError(f"a {self.kind} run holds no dialogues; use /api/predictions")

    def predict(self, asked: Prediction) -> Json:
        raise InputError(f"a {self.kind} run makes no predictions; use /api/dialogues")


def text_of(turn: Turn | Prediction) -> str:
    if turn.text is None:
        raise InputError("give `text`")
    return turn.text


class ConciergeBackend(Backend):
    kind, is_quick = "concierge", True

    def __init__(self, agent: Agent) -> None:
        self.agent, self.examples = agent, example_turns(agent.understanding.glossary)
        self.greeting = agent.start().say("hello")

    def describe(self) -> Json:
        return {"about": self.agent.world.spec.about, "examples": self.examples}

    def session(self, setup: Json) -> Session:
        return _Concierge(self)


class _Concierge(Session):
    def __init__(self, host: ConciergeBackend) -> None:
        self.host, self.dialogue = host, host.agent.start()

    def opening(self) -> Json:
        return {"text": self.host.greeting}

    def take(self, turn: Turn, desk: Desk) -> Json:
        if (turn.text is None) == (turn.acts is None):
            raise InputError("give either `text` or `acts`")
        self.dialogue.desk = desk
        reply = self.dialogue.respond(text_of(turn) if turn.acts is None else turn.acts)
        return vars(reply) | {"done": self.dialogue.done, "matches": self.dialogue.matches()}

    def relive(self, turn: Turn, reply: Json) -> None:
        self.dialogue.relive(reply["tracked"], reply["acts"])


class GeneratorBackend(Backend):
    def __init__(self, kind: str, model: SequenceGenerator) -> None:
        self.kind, self.model, self.converses = kind, model, kind == "chat"

    def write(self, given: Any, decoder: Any, seed: int = 0) -> Any:
        decoding = replace(
            self.model.decoding, decoder=decoder or self.model.decoding.decoder, n_best=1
        )
        with ONE_MODEL_AT_A_TIME:
            return [
                found[0]["output"]
                for found in self.model.n_best([(given, "the input")], decoding, seed)
            ]

    def describe(self) -> Json:
        return {"takes": self.model.takes}

    def predict(self, asked: Prediction) -> Json:
        if self.model.takes == "text":
            return {"outputs": self.write(text_of(asked), asked.decoder)}
        if asked.file is None:  # text would be taken for a path on the server
            raise InputError("give `file`, in base64")
        with TemporaryDirectory() as folder:
            (path := Path(folder, "upload.json")).write_bytes(asked.file)
            try:
                return {"outputs": self.write(str(path), asked.decoder)}
            except InputError as error:
                raise InputError(str(error).replace(str(path), "the file")) from None

    def session(self, setup: Json) -> Session:
        return _Chat(self) if self.converses else super().session(setup)


COMPARED = ("greedy", "beam", "sample", "stochastic-beam")


class _Chat(Session):
    def __init__(self, host: GeneratorBackend) -> None:
        self.host, self.history = host, list[str]()

    def take(self, turn: Turn, desk: Desk) -> Json:
        turns, own = [*self.history, text_of(turn)][-MAX_TURNS:], self.host.model.decoding.decoder
        decoders = dict.fromkeys([own, *COMPARED] if turn.compare else [own])
        replies = {
            name: self.host.write(turns, name, len(self.history) // 2)[0] for name in decoders
        }
        self.relive(turn, reply := {"text": replies[own], "acts": [], "done": False})
        return reply | ({"decoders": replies} if turn.compare else {})

    def relive(self, turn: Turn, reply: Json) -> None:
        self.history += [text_of(turn), reply["text"]]
