"""The expert that plays moves. It sees what a learner sees, and never the goal."""

from typing import Any

import numpy as np

from parlour.arrays import Array
from parlour.sim.batch import Batch
from parlour.sim.kernel.acts import ANY
from parlour.sim.kernel.moves.kinds import Feature, Part
from parlour.world.spaces import MOVES

_NUMBERS = np.zeros(2 * max(Part), np.int64)
_NUMBERS[MOVES] = np.arange(len(MOVES))


def numbered(moves: Array) -> Array:
    """The action number of each set of parts."""
    return _NUMBERS[moves]


def has(batch: Batch, feature: Feature) -> Array:
    return batch.dialogues.now["features"] & feature.value != 0


def best_moves(batch: Batch) -> Array:
    """Each dialogue's move, as a set of parts. The first rule that applies decides."""
    features = batch.dialogues.now["features"].copy()

    def has(feature: Feature) -> Array:
        return features & feature.value != 0

    # Each threshold is the best of those tried on validation goals.
    echo = np.where(has(Feature.DOUBT_2), Part.ECHO, 0)
    is_wide_open = has(Feature.CAN_ASK) & has(Feature.MATCHES_4) & has(Feature.SOUGHT_70)
    offer = Part.OFFER | Part.DESCRIBE | echo | np.where(is_wide_open, Part.ASK, 0)
    rules = [
        (has(Feature.HEARD_NOTHING), Part.PARDON),
        (~has(Feature.DOMAIN), 0),
        (has(Feature.AGREED), Part.ANSWER | Part.COMMIT),
        (has(Feature.READY) & ~has(Feature.QUESTION), Part.READ_BACK),
        (has(Feature.ORDERING) & ~has(Feature.READY), Part.ANSWER | Part.ASK_DETAILS),
        (~has(Feature.MATCH), Part.REFUSE),
        (has(Feature.QUESTION), Part.ANSWER | echo),
        (has(Feature.DOUBT_3), Part.CONFIRM),
        (has(Feature.NEEDY), Part.ASK | Part.ASK_MORE),
    ]
    return first_that_applies(rules, offer)


def first_that_applies(rules: list[tuple[Array, Any]], otherwise: Any) -> Array:
    return np.select([applies for applies, _ in rules], [move for _, move in rules], otherwise)


def oracle_moves(batch: Batch) -> Array:
    """The expert's, but it reads the goal, and so asks and describes only while some is unheard."""
    dialogues = batch.dialogues
    in_focus = batch.compiled.slots["domain"] == dialogues.now["focus"][:, None]
    is_wanted = (dialogues.values["want"] > ANY) & ~batch.compiled.slots["detail"]
    knows_all = ~(in_focus & is_wanted & ~dialogues.flags["filled"]).any(axis=1)
    moves = best_moves(batch)
    return np.where(knows_all & (moves & Part.OFFER != 0), Part.OFFER, moves)
