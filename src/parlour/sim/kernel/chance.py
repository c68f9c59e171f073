"""Each dialogue's own random stream (SplitMix64)."""

import numpy as np

from parlour.arrays import Record
from parlour.compiled import rule

from .acts import NOWHERE
from .database import item
from .layout import CompiledWorld

_STEP = np.uint64(0x9E3779B97F4A7C15)


@rule
def scramble(key: int, salt: int) -> np.uint64:
    z = np.uint64(key) + (np.uint64(salt) + np.uint64(1)) * _STEP
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@rule
def fraction(bits: np.uint64) -> float:
    return np.int64(bits >> np.uint64(11)) * 2.0**-53


@rule
def uniform(now: Record) -> float:
    now.chance += _STEP
    return fraction(scramble(now.chance, 0))


@rule
def happens(now: Record, probability: float) -> bool:
    return probability > 0 and uniform(now) < probability


@rule
def below(now: Record, bound: int) -> int:
    return int(uniform(now) * bound)


@rule
def outcome(world: CompiledWorld, distribution: int, quantile: float) -> int:
    first, count = distribution, world.outcomes[distribution].count
    while count > 1:
        half = count // 2
        first += half * (world.outcomes[first + half - 1].cumulative <= quantile)
        count -= half
    return world.outcomes[first].value


@rule
def usual_value(world: CompiledWorld, now: Record, slot: int) -> int:
    """Draw a value as often as goals have it."""
    about = world.slots[slot]
    if about.values != NOWHERE:
        return outcome(world, about.values, uniform(now))
    return item(world, slot, below(now, world.domains[about.domain].rows))


@rule
def any_value(world: CompiledWorld, now: Record, slot: int) -> int:
    """Draw each known value equally often."""
    about = world.slots[slot if world.slots[slot].values != NOWHERE else world.slots[slot].members]
    if about.values != NOWHERE:
        return world.outcomes[about.values + below(now, world.outcomes[about.values].count)].value
    return world.levels[about.first_level + below(now, about.end_level - about.first_level)].value
