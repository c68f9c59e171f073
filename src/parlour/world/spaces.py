"""What a policy sees and what it can do: moves, or the actions of the world's table of acts."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from parlour.arrays import Array
from parlour.sim.kernel.layout import CompiledWorld
from parlour.sim.kernel.moves.kinds import PER_RANK, RANKED, SITUATIONS, Feature, Part

from .world import World

_STYLES = (0, Part.ECHO, Part.DESCRIBE, Part.ECHO | Part.DESCRIBE)
MOVES = np.array(
    [
        0,
        *(Part.ANSWER | style for style in _STYLES),
        *(Part.OFFER | style | question for style in _STYLES for question in (0, Part.ASK)),
        Part.OFFER | Part.RECITE,
        Part.ANSWER | Part.RECITE,
        Part.ASK,
        Part.ASK | Part.ASK_MORE,
        Part.ANSWER | Part.ASK,
        Part.CONFIRM,
        Part.REFUSE,
        Part.ANSWER | Part.ASK_DETAILS,
        Part.READ_BACK,
        Part.ANSWER | Part.COMMIT,
        Part.PARDON,
    ],
    np.int32,
)


@dataclass(frozen=True)
class Space:
    compiled: CompiledWorld
    state: list[str]
    """What each position of the state means."""
    actions: list[tuple[str, ...]]
    """The names of each action's parts."""
    parts: Array
    """[action, part]"""

    @property
    def plays_moves(self) -> bool:
        return bool(self.compiled.summary["plays_moves"][0])


def space_of(world: World, plays_moves: bool, preset: str | None = None) -> Space:
    """`preset` may shorten the state of the table of acts."""
    if not plays_moves:
        state = world.positions.names[: world.state_size(preset)]
        return Space(world.compiled, state, world.actions, world.parts)
    state = [_words(feature.name) for feature in Feature]
    state += [f"{meaning} slot {rank + 1}" for meaning in PER_RANK for rank in range(RANKED)]
    state += [f"current {name}" for name in world.schema.domain_names]
    actions = [tuple(_words(part.name) for part in Part if move & part) for move in MOVES]
    parts = np.column_stack([*(with_part(part) for part in Part), MOVES == 0])
    return Space(compiled_for(world, True), state, actions, parts)


def compiled_for(world: World, plays_moves: bool) -> CompiledWorld:
    if not plays_moves:
        return world.compiled
    summary = world.arrays.summary.copy()
    summary["plays_moves"] = True
    return world.arrays._replace(summary=summary, actions=MOVES, playable=playable())


def with_part(parts: int) -> Array:
    """[move]: whether it has any of these parts."""
    return MOVES & parts != 0


def with_feature(feature: Feature) -> Array:
    """[situation, 1]: whether it has the feature."""
    return np.arange(SITUATIONS)[:, None] & feature != 0


@cache
def playable() -> Array:
    """[situation, move]: whether it can be filled in. A lie or a rash booking can."""
    needs = {
        Part.OFFER | Part.DESCRIBE | Part.RECITE: with_feature(Feature.MATCH),
        Part.ECHO | Part.CONFIRM: with_feature(Feature.DOUBT),
        Part.ASK: with_feature(Feature.CAN_ASK),
        Part.ASK_DETAILS: with_feature(Feature.ORDERING) & ~with_feature(Feature.READY),
        Part.READ_BACK: with_feature(Feature.READY),
        Part.COMMIT: with_feature(Feature.ORDERING),
    }
    possible = with_feature(Feature.DOMAIN) | (MOVES == 0) | with_part(Part.PARDON)
    for parts, is_met in needs.items():
        possible &= is_met | ~with_part(parts)
    return possible


def _words(name: str) -> str:
    return name.lower().replace("_", " ")
