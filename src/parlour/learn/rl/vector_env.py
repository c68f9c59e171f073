"""What a learner needs from a task."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from parlour.arrays import Array


class Outcome(NamedTuple):
    rewards: Array
    ended: Array


class VectorEnv(Protocol):
    """Episodes played side by side. One that ends is replaced by the next at once."""

    @property
    def states(self) -> Array:
        """[episode, position], 0 or 1; overwritten by each step."""

    @property
    def legal(self) -> Array:
        """[episode, action]; overwritten by each step."""

    def step(self, actions: Array) -> Outcome: ...

    def arrays(self) -> dict[str, Array]:
        """All that changes. Writing these back restores the episodes."""


class Advice(NamedTuple):
    allowed: Array  # [episode, action]: what the expert would accept
    chosen: Array  # [episode]: the one of those that it plays


Expert = Callable[[], Advice]  # for the current state of each episode
