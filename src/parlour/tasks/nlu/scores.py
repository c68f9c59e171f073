"""How well a network reads held-out turns, and the temperatures that calibrate it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from parlour.dialogue.acts import Act, Intent
from parlour.nlu.decoding import decode
from parlour.nlu.example import Example
from parlour.nlu.features import EncodedTurn
from parlour.nlu.mentions.words import text_key
from parlour.runs.intervals import wilson

from .loss import losses, stacked
from .network import Logits, NluNetwork
from .targets import Targets

BATCH = 16
_CALIBRATED = ("turn", "slots", "accept", "operators", "tags")
_TEMPERATURES = np.linspace(0.7, 2.0, 27).round(2).tolist()


@dataclass(frozen=True)
class HeldOutTurn:
    """A turn that no update has seen."""

    source: str
    example: Example
    encoded: EncodedTurn


class HeldOutReadings:
    """A network's logits for some held-out turns."""

    def __init__(self, network: NluNetwork, turns: Sequence[HeldOutTurn]) -> None:
        self.turns = sorted(turns, key=lambda turn: len(turn.encoded.arrays["words"]))
        self.batches = [self.turns[at : at + BATCH] for at in range(0, len(turns), BATCH)]
        with torch.inference_mode():
            self.logits: list[Logits] = [
                network(stacked([turn.encoded.arrays for turn in batch])) for batch in self.batches
            ]

    def acts(self) -> list[list[Act]]:
        """What each turn is read as."""
        return [
            decode(turn.encoded, _unpadded(logits, row, turn.encoded))
            for batch, logits in zip(self.batches, self.logits, strict=True)
            for row, turn in enumerate(batch)
        ]

    def scores(self) -> dict[str, Any]:
        """The share of turns whose acts are all right, overall and for each source."""
        by_source: dict[str, list[bool]] = {}
        for turn, acts in zip(self.turns, self.acts(), strict=True):
            is_right = gist(acts, turn.example) == gist(turn.example.acts, turn.example)
            by_source.setdefault(turn.source, []).append(is_right)
        everything = [is_right for own in by_source.values() for is_right in own]
        sources = {name: _rate(own) for name, own in sorted(by_source.items())}
        return _rate(everything) | {"by_source": sources}

    def temperatures(self) -> dict[str, float]:
        """For each head, the one under which these turns' labels are likeliest."""
        totals = np.zeros((len(_TEMPERATURES), len(_CALIBRATED)))
        for batch, logits in zip(self.batches, self.logits, strict=True):
            targets = stacked([Targets(turn.example, turn.encoded).arrays() for turn in batch])
            for row, temperature in enumerate(_TEMPERATURES):
                loss = losses(Logits(*(own / temperature for own in logits)), targets)
                totals[row] += [loss[head].item() * len(batch) for head in _CALIBRATED]
        best = totals.argmin(axis=0)
        return {head: _TEMPERATURES[row] for head, row in zip(_CALIBRATED, best, strict=True)}


def gist(acts: Sequence[Act], example: Example) -> set[tuple[str, ...]]:
    """Acts in a form that compares, without what the example's source does not mark."""
    kept: set[tuple[str, ...]] = set()
    for act in acts:
        is_bare = act.intent == Intent.INFORM and not act.value
        if act.intent in example.unlabelled or is_bare:
            continue
        value = "" if act.intent == Intent.UNKNOWN and act.slot else text_key(act.value)
        kept.add((act.intent.value, act.domain if act.slot else "", act.slot, value))
    return kept


def _unpadded(logits: Logits, row: int, turn: EncodedTurn) -> dict[str, Any]:
    arrays = {head: own[row].numpy() for head, own in logits._asdict().items()}
    groups = len(turn.headings) + 1
    return arrays | {"slots": arrays["slots"][:groups], "domains": arrays["domains"][:groups]}


def _rate(outcomes: list[bool]) -> dict[str, Any]:
    interval = list(wilson(sum(outcomes), len(outcomes)))
    return {"n": len(outcomes), "exact": sum(outcomes) / len(outcomes), "exact_ci95": interval}
