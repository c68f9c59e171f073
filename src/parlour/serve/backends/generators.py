"""The backend of a model that writes sequences: chat, captions, parses and phones."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from parlour.bookings.ledger import Ledger
from parlour.dialogue.acts import Act
from parlour.errors import InputError
from parlour.learn.sequences.generator import SequenceGenerator
from parlour.tasks.chat.recipe import MAX_TURNS

from ..messages import Json, Prediction, Turn
from . import ONE_MODEL_AT_A_TIME, Backend, Session, text_of

COMPARED_DECODERS = ("greedy", "beam", "sample", "stochastic-beam")


class GeneratorBackend(Backend):
    """Predicts for any such model, and holds dialogues for a chat model."""

    def __init__(self, kind: str, model: SequenceGenerator) -> None:
        self.kind = kind
        self.model = model
        self.converses = kind == "chat"

    def generate(self, given: Any, decoder: Any, seed: int = 0) -> list[Json]:
        """The best `output` for each example in `given`, and whether it was `cut` short."""
        decoder = decoder or self.model.decoding.decoder
        decoding = replace(self.model.decoding, decoder=decoder, n_best=1)
        with ONE_MODEL_AT_A_TIME:
            examples = self.model.n_best([(given, "the input")], decoding, seed)
            return [hypotheses[0] for hypotheses in examples]

    def describe(self) -> Json:
        return {"takes": self.model.takes}

    def predict(self, asked: Prediction) -> Json:
        found = self._generate_for(asked)
        return {
            "outputs": [best["output"] for best in found],
            "cut": [best["cut"] for best in found],
        }

    def _generate_for(self, asked: Prediction) -> list[Json]:
        if self.model.takes == "text":
            return self.generate(text_of(asked), asked.decoder)
        if asked.file is None:  # text would be taken for a path on the server
            raise InputError("give `file`, in base64")
        with TemporaryDirectory() as folder:
            path = Path(folder, "upload.json")
            path.write_bytes(asked.file)
            try:
                return self.generate(str(path), asked.decoder)
            except InputError as error:
                raise InputError(str(error).replace(str(path), "the file")) from None

    def session(self, setup: Json, saved: Json | None = None) -> Session:
        return ChatSession(self)


class ChatSession(Session):
    """A conversation, whose last turns are the next prompt."""

    def __init__(self, backend: GeneratorBackend) -> None:
        self._backend = backend
        self._history: list[str] = []

    def take(self, turn: Turn, understood: list[Act] | None, ledger: Ledger) -> Json:
        context = [*self._history, text_of(turn)][-MAX_TURNS:]
        seed = len(self._history) // 2
        own = self._backend.model.decoding.decoder
        decoders = dict.fromkeys([own, *COMPARED_DECODERS] if turn.compare else [own])
        found = {name: self._backend.generate(context, name, seed)[0] for name in decoders}
        reply = {"text": found[own]["output"], "cut": found[own]["cut"], "acts": [], "done": False}
        if turn.compare:
            reply["decoders"] = {name: best["output"] for name, best in found.items()}
            reply["cut_decoders"] = [name for name, best in found.items() if best["cut"]]
        self.replay(turn, reply)
        return reply

    def replay(self, turn: Turn, reply: Json) -> None:
        self._history += [text_of(turn), reply["text"]]
