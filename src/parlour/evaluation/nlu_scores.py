"""How well the NLU reads a corpus's real user turns: the F1 of their acts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from parlour.agent.encoding import encode_user
from parlour.agent.stages import NLU
from parlour.agent.wire import from_wire, to_wire
from parlour.arrays import Array
from parlour.corpora.dialogues import read_corpus
from parlour.corpora.records import USER, RecordedDialogue, RecordedTurn
from parlour.dialogue.acts import Act, Intent
from parlour.dialogue.state import DialogueState
from parlour.errors import InputError
from parlour.nlu import MAX_CHARACTERS
from parlour.runs.intervals import resampled
from parlour.sim.kernel import acts as kernel
from parlour.world.codec import Codec, Coded
from parlour.world.world import World

from .speech import SIMULATED_NOW, last_domain

_COURTESIES = (kernel.BYE, kernel.GREET, kernel.THANK)
# Acts with no slot that some corpora leave unlabelled: courtesies, and a domain's bare mention.
_OPTIONAL = {(intent, kernel.NO_SLOT) for intent in (*_COURTESIES, kernel.INFORM)}
_SEARCHED_AS = {Intent.AT_LEAST: "at least", Intent.AT_MOST: "at most"}
_SEARCHED_IN_TIME_AS = _SEARCHED_AS | {Intent.ABOVE: "at least", Intent.BELOW: "at most"}
_NO_REPLY = RecordedTurn("", "")


@dataclass
class _Reading:
    """One dialogue, as far as it has been read."""

    turns: list[tuple[RecordedTurn, RecordedTurn]]
    """Each labelled user turn, after the turn before it."""
    domain: str = ""
    counts: Array = field(default_factory=lambda: np.zeros(5))
    """Acts that were right, found and meant; turns that were exact, and all turns."""


def score_understanding(
    world: World, nlu: NLU, paths: Sequence[Path], split: str = "test", n: int | None = None
) -> dict[str, Any]:
    """An act is right if its intent, domain, slot and value all are.

    Each turn is read after the corpus's own agent, but the domain in focus is our own guess. Only
    in a corpus that labels them do courtesies and bare mentions of a domain count. Every labelled
    turn of the split is scored, or of its first `n` dialogues.
    """
    dialogues, split = _dialogues_of(paths, split)
    readings = [_Reading(turns) for turns in map(_labelled_turns, dialogues) if turns][:n]
    if not readings:
        raise InputError(f"{paths[0]}: no user turns that are labelled with acts")
    codec = Codec(world)
    labelled = {
        _kind(act)
        for reading in readings
        for _, turn in reading.turns
        for act in codec.encode_user(turn.acts or [])
    }
    uncounted = _OPTIONAL - labelled
    misses = []
    for number in range(max(len(reading.turns) for reading in readings)):
        live = [reading for reading in readings if number < len(reading.turns)]
        pairs = [_input(world, reading, number) for reading in live]
        for reading, understood in zip(live, _understand(nlu, pairs), strict=True):
            _, turn = reading.turns[number]
            meant = _meant(codec, turn)
            found = {act for act in _as_labelled(codec, understood) if _kind(act) not in uncounted}
            reading.counts += len(found & meant), len(found), len(meant), found == meant, 1
            reading.domain = last_domain(understood, reading.domain)
            if found != meant:
                spelt = to_wire(world, understood, is_user=True)
                misses.append({"text": turn.text, "labelled": turn.acts, "understood": spelt})

    counts = np.array([reading.counts for reading in readings])
    scores: dict[str, Any] = {
        "measure": "f1",
        "data": ", ".join(path.resolve().name for path in paths),
        "world": world.spec.name,
        "split": split,
        "n": int(counts[:, 4].sum()),
        "dialogues": len(readings),
    }
    for name, measure in _MEASURES.items():
        scores |= resampled(name, counts, measure)
    return scores | {"misses": misses}


def _dialogues_of(paths: Sequence[Path], split: str) -> tuple[list[RecordedDialogue], str]:
    """Those of the split, and its name. A corpus that is not divided is taken whole."""
    dialogues = read_corpus(*paths).dialogues
    splits = sorted({dialogue.split for dialogue in dialogues})
    if split in splits:
        return [dialogue for dialogue in dialogues if dialogue.split == split], split
    if len(splits) > 1:
        named = ", ".join(filter(None, splits))
        raise InputError(f"{paths[0]}: no dialogues of the split {split}; it has {named}")
    return dialogues, "".join(splits) or "all"


def _labelled_turns(dialogue: RecordedDialogue) -> list[tuple[RecordedTurn, RecordedTurn]]:
    return [
        (before if before.speaker != USER else _NO_REPLY, turn)
        for before, turn in zip([_NO_REPLY, *dialogue.turns], dialogue.turns, strict=False)
        if turn.speaker == USER and turn.acts is not None
    ]


def _input(world: World, reading: _Reading, number: int) -> tuple[str, DialogueState]:
    reply, turn = reading.turns[number]
    acts = from_wire(world, reply.acts or [], reading.domain)
    state = DialogueState(
        SIMULATED_NOW,
        turn=number,
        domain=reading.domain,
        system_acts=[act for act in acts if act.intent != Intent.UNKNOWN],
        system_text=reply.text,
    )
    # The agent would refuse a longer turn, so its acts are all missed.
    return turn.text if len(turn.text) <= MAX_CHARACTERS else "", state


def _understand(nlu: NLU, pairs: list[tuple[str, DialogueState]]) -> list[list[Act]]:
    """In one batch, where the NLU offers that."""
    if hasattr(nlu, "batch"):
        return nlu.batch(pairs)
    return [nlu(text, state) for text, state in pairs]


def _as_labelled(codec: Codec, understood: list[Act]) -> list[Coded]:
    """In the acts that corpora have.

    "Book it for two" is just its detail, and a bare domain or a courtesy is labelled only where
    nothing else is. A yes, a count and the other acts that follow Show are never labelled.
    """
    stated = [_as_stated(codec.world, act) for act in understood]
    turn = [act._replace(doubt=0) for act in encode_user(codec, stated)]  # a label has none
    turn = [act for act in turn if act.intent <= kernel.SHOW]
    if any(act.slot >= 0 and codec.schema.fields[act.slot].spec.booking for act in turn):
        turn = [act for act in turn if act.slot != kernel.REF]
    bare = [act for act in turn if (act.intent, act.slot) == (kernel.INFORM, kernel.NO_SLOT)]
    told = {act.domain for act in turn if act not in bare}
    turn = [act for act in turn if act not in bare or act.domain not in told]
    content = [act for act in turn if act.intent not in _COURTESIES]
    return content or sorted(turn, key=lambda act: act.intent)[:1]


def _as_stated(world: World, act: Act) -> Act:
    """Corpora label with an Inform both a value that the table lacks, and a slot's usual bound."""
    slot = world.spec.domains[act.domain].slots.get(act.slot) if act.domain else None
    if slot is None:
        return act
    if act.intent == Intent.UNKNOWN:
        return replace(act, intent=Intent.INFORM, value=act.words)
    bounds = _SEARCHED_IN_TIME_AS if slot.kind == "time" else _SEARCHED_AS
    if slot.search and bounds.get(act.intent) == slot.search:
        return replace(act, intent=Intent.INFORM)
    return act


def _kind(act: Coded) -> tuple[int, int]:
    return act.intent, min(act.slot, 0)


def _meant(codec: Codec, turn: RecordedTurn) -> set[Any]:
    """An act that the world has no words for stays, and is sure to be missed."""
    return {next(iter(codec.encode_user([act])), tuple(act)) for act in turn.acts or []}


def _share(part: int, whole: int) -> Callable[[Array], float]:
    return lambda total: total[part] / max(1, total[whole])


def _f1(total: Array) -> float:
    return 2 * total[0] / max(1, total[1] + total[2])


_MEASURES = {
    "f1": _f1,
    "precision": _share(0, 1),
    "recall": _share(0, 2),
    "exact_turns": _share(3, 4),
}
