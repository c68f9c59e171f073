"""Policies pick an action for each dialogue of a batch. These three need no training."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from parlour.compiled import Array

from .batch import Batch, Stage
from .sim.chance import scramble


@dataclass(frozen=True)
class Policy:
    act: Callable[[Batch], Array]
    state_size: int = 0  # of the state that it wants observed


def _rule(batch: Batch) -> Array:
    return batch.run(Stage.ADVISE).advice


def _never_offer(batch: Batch) -> Array:
    """The rule expert, made to believe that it has named a venue already."""
    batch.dialogues.topics["on_offer"] = True
    return _rule(batch)


def _random(batch: Batch) -> Array:
    """Any possible action, drawn from the dialogue's own stream so that batches do not matter."""
    now, legal = batch.dialogues.now, batch.io.masks
    draws = scramble.py_func(~now["chance"], now["turns"])  # type: ignore[attr-defined]
    ranks = draws % legal.sum(axis=1, dtype=np.uint64)
    return (legal.cumsum(axis=1, dtype=np.uint32) > ranks[:, None]).argmax(axis=1)


RULE = Policy(_rule)
BUILT_IN = {"rule": RULE, "never-offer": Policy(_never_offer), "random": Policy(_random)}
