"""The F1 of the reader's acts against SGD's labels of the system's turns.

An act is right if its kind, slot and value all are. A value is right in SGD's canonical form or in
the turn's own words. OFFER and INFORM are one kind, as they are to the judge.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import CHOICE
from parlour.nlu.replies.labels import UNKNOWN, Move, Role, SentenceReading
from parlour.nlu.replies.reader import Network, ReplyReader
from parlour.nlu.replies.table import squashed
from parlour.runs.intervals import resampled

from ..sources.sgd import TODAY
from ..sources.tables import FLAGS
from .corpora import SGD_MOVES, SgdTurn, sgd_domains

Acts = dict[tuple[str, str], set[str]]
"""For each kind of act and slot, the spellings of its value."""

_KINDS = {move: kind for kind, move in SGD_MOVES.items() if move != Move.READ_BACK}
_KINDS[Move.NO_MATCH] = "NOTIFY_FAILURE"
_WITH_VALUE = ("INFORM", "CONFIRM", "INFORM_COUNT")


def score(network: Network, turns: Sequence[SgdTurn]) -> dict[str, Any]:
    """The F1 over these turns, and for each service."""
    services = {turn.service for turn in turns}
    readers = {own: ReplyReader(sgd_domains(own)[:1], network, TODAY) for own in services}
    counts = []
    for turn in turns:
        name = turn.service.name
        read = read_acts(readers[turn.service](turn.text, name, {name: turn.asked}))
        labelled = labelled_acts(turn)
        right = sum(bool(values & read.get(act, set())) for act, values in labelled.items())
        counts.append((right, len(read), len(labelled)))
    table = np.array(counts)
    names = np.array([turn.service.name for turn in turns])
    by_service = {
        name: {"n": int((names == name).sum()), "f1": _f1(table[names == name].sum(axis=0))}
        for name in sorted(set(names.tolist()))
    }
    return {"n": len(turns), **resampled("f1", table, _f1), "by_service": by_service}


def _f1(total: Array) -> float:
    right, read, labelled = total
    return float(2 * right / max(1, read + labelled))


def labelled_acts(turn: SgdTurn) -> Acts:
    """The acts that SGD gives a turn."""
    acts: Acts = {}
    for action in turn.actions:
        kind = "INFORM" if action["act"] == "OFFER" else action["act"]
        slot = action["slot"] if kind in ("INFORM", "CONFIRM", "REQUEST") else ""
        values = [*action["values"], *action["canonical_values"]] if kind in _WITH_VALUE else [""]
        acts[kind, slot] = {_key(value) for value in values}
    return acts


def read_acts(sentences: Sequence[SentenceReading]) -> Acts:
    """A reading in SGD's terms. Of two values for a slot, the first is taken."""
    moves = {move for sentence in sentences for move in sentence.moves}
    acts: Acts = {(_KINDS[move], ""): {""} for move in moves if move in _KINDS}
    acts |= {("REQUEST", slot): {""} for sentence in sentences for slot in sentence.asks}
    confirms = Move.READ_BACK in moves and not moves & {Move.REFUSED, Move.OFFER_BOOK}
    roles = [Role.STATED, Role.FOUND, Role.ECHOED if confirms else Role.LISTED]
    values = [said for sentence in sentences for said in sentence.values if said.value != UNKNOWN]
    for said in (said for said in values if said.role in roles):
        act = ("CONFIRM" if confirms else "INFORM", said.slot)
        spellings = {_key(said.value), _key(said.words)} - {""}
        acts.setdefault(("INFORM_COUNT", "") if said.slot == CHOICE else act, spellings)
    return acts


def _key(value: str) -> str:
    return FLAGS.get(value.lower()) or squashed(value)
