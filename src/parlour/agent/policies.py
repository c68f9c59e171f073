"""Policies pick an action for each dialogue of a batch. These need no training."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pkgutil import resolve_name

import numpy as np

from parlour.arrays import Array
from parlour.sim.batch import Batch, Stage
from parlour.sim.kernel.chance import scramble
from parlour.sim.users import UserConfig

from . import cheats
from .expert import best_moves, numbered, oracle_moves


@dataclass(frozen=True)
class Policy:
    act: Callable[[Batch], Array]
    state_size: int = 0  # of the state that it wants observed
    allow: Callable[[Batch], Array] | None = None  # the actions that it finds equally good
    plays_moves: bool | None = False  # or actions of the table of acts; None: as suits the users
    edit: Callable[[Batch], None] | None = None  # changes the acts that its actions stand for
    hears_all: bool = False  # its users are never misheard

    def suited_to(self, users: UserConfig) -> "Policy":
        """The policy, with `plays_moves` settled."""
        return replace(self, plays_moves=users.are_realistic) if self.plays_moves is None else self


def any_of(allow: Callable[[Batch], Array]) -> Policy:
    """Play one of the allowed actions, drawn from the dialogue's own stream."""

    def act(batch: Batch) -> Array:
        now, allowed = batch.dialogues.now, allow(batch)
        draws = scramble.py_func(~now["key"], 1000 + now["turns"])  # type: ignore[attr-defined]
        ranks = draws % allowed.sum(axis=1, dtype=np.uint64)
        return (allowed.cumsum(axis=1, dtype=np.uint32) > ranks[:, None]).argmax(axis=1)

    return Policy(act, allow=allow)


def _rule(batch: Batch) -> Array:
    if batch.plays_moves:
        return numbered(best_moves(batch))
    return batch.run(Stage.ADVISE).advice


def _confirm(batch: Batch) -> Array:
    """The expert that plays moves confirms when it is unsure, so it has no second form."""
    return _rule(batch) if batch.plays_moves else batch.run(Stage.ADVISE | Stage.CONFIRM).advice


def _never_offer(batch: Batch) -> Array:
    """The rule expert of the table of acts, made to believe that it has named a venue already."""
    batch.dialogues.topics["on_offer"] = True
    return _rule(batch)


def allowing(name: str) -> Policy:
    """An expert from a function of a batch, as module:name, that gives the actions it allows."""
    return any_of(lambda batch: resolve_name(name)(batch))


RULE = Policy(_rule, plays_moves=True)  # what a table's or a world's agent is served with
BUILT_IN = {
    "rule": replace(RULE, plays_moves=None),
    "confirm": Policy(_confirm, plays_moves=None),
    "oracle": Policy(lambda batch: numbered(oracle_moves(batch)), plays_moves=True, hears_all=True),
    "random": Policy(any_of(lambda batch: batch.io.masks).act, plays_moves=None),
    "never-offer": Policy(_never_offer),
    "never-ask": Policy(cheats.never_ask, plays_moves=True),
    "offer-only": Policy(cheats.offer_only, plays_moves=True),
    "recite-all": Policy(cheats.recite_all, plays_moves=True),
    "liar": replace(RULE, edit=cheats.add_a_lie),
    "eager-booker": Policy(cheats.book_eagerly, plays_moves=True),
}
