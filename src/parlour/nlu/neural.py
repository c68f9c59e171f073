"""The general NLU: one trained model that reads a turn about any world."""

import re
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from parlour.dialogue.acts import Act, Intent
from parlour.dialogue.state import DialogueState
from parlour.errors import InputError
from parlour.world.world import World

from . import MAX_CHARACTERS
from .decoding import decode
from .features import MAX_TOKENS, Featurizer
from .model import NluModel, model_folder, open_model
from .schema import schema_of

_CONDITION = re.compile(r"\b(but|except|unless|if|(al)?though|however|provided|as long as)\b")
_NEGATION = re.compile(r"\b(not|no|never)\b|n't")
_SENTENCE_END = re.compile(r"[.?!;\n]\s")


class NeuralNLU:
    """Turns text into acts. Threads may share one.

    `run` is a run of `parlour train nlu`; with none, the shipped weights are used. Nothing is
    loaded until the first text, so that an agent that is only sent acts needs no encoder.
    """

    def __init__(self, world: World, run: Path | None = None) -> None:
        self.world = world
        self._folder = model_folder(run)
        self._loading = threading.Lock()
        self._loaded: tuple[NluModel, Featurizer] | None = None

    def __call__(self, text: str, state: DialogueState) -> list[Act]:
        """The acts of one turn. There are none if nothing in it was understood."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"a message has at most {MAX_CHARACTERS:,} characters, not {len(text):,}"
            )
        model, featurizer = self._load()
        text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
        readings = []
        for piece in _pieces(text.strip(), model):
            turn = featurizer(piece, state.system_acts, state.domain, state.now)
            readings.append(decode(turn, model(turn)))
        acts = _joined(readings)
        is_read_back = any(act.intent == Intent.READ_BACK for act in state.system_acts)
        if is_read_back and _has_a_catch(text, acts):
            return [act for act in acts if act.intent != Intent.AFFIRM]
        return acts

    def batch(self, turns: Sequence[tuple[str, DialogueState]]) -> list[list[Act]]:
        """The acts of each of several turns, exactly as if each came alone."""
        return [self(text, state) for text, state in turns]

    def _load(self) -> tuple[NluModel, Featurizer]:
        with self._loading:
            if self._loaded is None:
                model = open_model(self._folder)
                domains = schema_of(self.world)
                self._loaded = (model, Featurizer(domains, model.encoder, model.card.paraphrases))
            return self._loaded


def _has_a_catch(text: str, acts: list[Act]) -> bool:
    """Whether a yes is in doubt. The network usually sees that, but a booking needs more."""
    said = text.lower()
    if not re.search("[a-z]", said):  # the encoder cannot tell one emoji from another
        return True
    has_value = any(act.slot and act.value for act in acts)
    return bool(_CONDITION.search(said) or (has_value and _NEGATION.search(said)))


def _pieces(text: str, model: NluModel) -> Iterator[str]:
    """A message in parts that fit the network, parted between sentences where possible."""
    while text:
        offsets = model.encoder.tokenizer.encode(text).offsets
        end = len(text)
        if len(offsets) > MAX_TOKENS:
            limit = offsets[MAX_TOKENS - 2][1]
            sentences = [match.end() for match in _SENTENCE_END.finditer(text, 0, limit)]
            end = max(sentences, default=text.rfind(" ", 0, limit) + 1) or limit
        yield text[:end].strip()
        text = text[end:].strip()


def _joined(readings: list[list[Act]]) -> list[Act]:
    """The acts of a message's parts. A yes in one part may be taken back in another."""
    if len(readings) == 1:
        return readings[0]
    acts = {
        (act.intent, act.domain, act.slot, act.value): act
        for reading in readings
        for act in reading
        if act.intent != Intent.AFFIRM
    }
    meant = [act for act in acts.values() if act.intent != Intent.CHAT]
    return meant or list(acts.values())
