"""Policies pick an action for each dialogue of a batch. These need no training."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from parlour.arrays import Array
from parlour.sim.batch import Batch, Stage
from parlour.sim.kernel.chance import scramble


@dataclass(frozen=True)
class Policy:
    act: Callable[[Batch], Array]
    state_size: int = 0  # of the state that it wants observed
    allow: Callable[[Batch], Array] | None = None  # the actions that it finds equally good


def any_of(allow: Callable[[Batch], Array]) -> Policy:
    """Play one of the allowed actions, drawn from the dialogue's own stream."""

    def act(batch: Batch) -> Array:
        now, allowed = batch.dialogues.now, allow(batch)
        draws = scramble.py_func(~now["key"], 1000 + now["turns"])  # type: ignore[attr-defined]
        ranks = draws % allowed.sum(axis=1, dtype=np.uint64)
        return (allowed.cumsum(axis=1, dtype=np.uint32) > ranks[:, None]).argmax(axis=1)

    return Policy(act, allow=allow)


def _rule(batch: Batch) -> Array:
    return batch.run(Stage.ADVISE).advice


def _confirm(batch: Batch) -> Array:
    return batch.run(Stage.ADVISE | Stage.CONFIRM).advice


def _never_offer(batch: Batch) -> Array:
    """The rule expert, made to believe that it has named a venue already."""
    batch.dialogues.topics["on_offer"] = True
    return _rule(batch)


def allowing(name: str) -> Policy:
    """An expert from a function of a batch, as module:name, that gives the actions it allows."""
    return any_of(lambda batch: resolve_name(name)(batch))


RULE = Policy(_rule)
BUILT_IN = {
    "rule": RULE,
    "confirm": Policy(_confirm),
    "never-offer": Policy(_never_offer),
    "random": Policy(any_of(lambda batch: batch.io.masks).act),
}
