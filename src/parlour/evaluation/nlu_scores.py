"""How well a world's understanding reads a corpus's real user turns."""

from pathlib import Path
from typing import Any

import numpy as np

from parlour.arrays import Array
from parlour.corpora.dialogues import read_corpus
from parlour.corpora.utterances import labelled_turns, read_utterances
from parlour.errors import InputError
from parlour.nlu.spotting import Context
from parlour.nlu.teaching import understanding_of
from parlour.nlu.understanding import COURTESIES
from parlour.runs.intervals import resampled
from parlour.sim.kernel import acts
from parlour.world.codec import Act, Codec, Coded
from parlour.world.lexicon import fold
from parlour.world.world import World


def score_understanding(
    world: World, paths: tuple[Path, ...], split: str = "test"
) -> dict[str, Any]:
    """An act is right if its intent, domain, slot and value all are.

    Each turn is read after the corpus's own agent, but the domain in focus is our own guess. Only
    in a corpus that labels them do courtesies and bare mentions of a domain count.
    """
    corpus = read_corpus(*paths)
    named = [dialogue for dialogue in corpus.dialogues if dialogue.split == split]
    dialogues = [turns for turns in map(labelled_turns, named or corpus.dialogues) if turns]
    if file := world.spec.utterances:
        learnt = {_words(dialogue) for dialogue in read_utterances(world.folder / file)}
        dialogues = [dialogue for dialogue in dialogues if _words(dialogue) not in learnt]
    if not dialogues:
        raise InputError(
            f"{paths[0]}: no labelled user turns that {world.folder} has not learnt from"
        )
    understanding, codec = understanding_of(world), Codec(world)
    labelled = {
        _kind(own) for turns in dialogues for t in turns for own in codec.encode_user(t["acts"])
    }
    counts, contexts = np.zeros((len(dialogues), 5)), [Context()] * len(dialogues)
    samples: list[dict[str, Any]] = []
    for number in range(max(map(len, dialogues))):
        live = [row for row, turns in enumerate(dialogues) if number < len(turns)]
        for row in live:
            focus = contexts[row].focus
            reply = codec.encode_system(dialogues[row][number]["after"], focus)
            contexts[row] = Context().after(reply, focus)
        turns = [(dialogues[row][number]["text"], contexts[row]) for row in live]
        for row, (text, context), heard in zip(
            live, turns, understanding(turns, codec), strict=True
        ):
            meant = _meant(codec, dialogues[row][number]["acts"])
            found = {own for own in heard if _kind(own) in labelled or _kind(own) not in _OPTIONAL}
            counts[row] += len(found & meant), len(found), len(meant), found == meant, 1
            contexts[row] = Context(
                next((own.domain for own in reversed(heard) if own.domain >= 0), context.focus)
            )
            if found != meant:
                samples.append(
                    {
                        "text": text,
                        "labelled": dialogues[row][number]["acts"],
                        "understood": codec.spell(heard),
                    }
                )
    scores: dict[str, Any] = {
        "measure": "f1",
        "data": ", ".join(path.resolve().name for path in paths),
    }
    scores |= {"world": world.spec.name, "n": int(counts[:, 4].sum()), "dialogues": len(dialogues)}
    for name, measure in _MEASURES.items():
        scores |= resampled(name, counts, measure)
    return scores | {"misses": samples}


def _words(dialogue: list[dict[str, Any]]) -> tuple[str, ...]:
    return tuple(fold(turn["text"]) for turn in dialogue)


def _kind(own: Coded) -> tuple[int, int]:
    return own.intent, min(own.slot, 0)


def _meant(codec: Codec, turn: list[Act]) -> set[Any]:
    """An act that the world has no words for stays, and is sure to be missed."""
    return {next(iter(codec.encode_user([own])), tuple(own)) for own in turn}


def _share(part: int, whole: int) -> Any:
    return lambda total: total[part] / max(1, total[whole])


def _f1(total: Array) -> float:
    return 2 * total[0] / max(1, total[1] + total[2])


_MEASURES = {
    "f1": _f1,
    "precision": _share(0, 1),
    "recall": _share(0, 2),
    "exact_turns": _share(3, 4),
}
# Acts with no slot that some corpora leave unlabelled: courtesies, and a domain's bare mention.
_OPTIONAL = {(intent, acts.NO_SLOT) for intent in (*COURTESIES, acts.INFORM)}
