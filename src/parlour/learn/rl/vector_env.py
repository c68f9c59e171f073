"""What a learner needs from a task."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from parlour.arrays import Array
from parlour.learn.learner import Learner
from parlour.learn.settings import Descent
from parlour.nets.policy_network import PolicyNetwork


class StepResult(NamedTuple):
    """What one step brought each episode."""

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

    def step(self, actions: Array) -> StepResult: ...

    def snapshot(self) -> dict[str, Array]:
        """All that changes as the episodes are played."""

    def restore(self, snapshot: dict[str, Array]) -> None:
        """Go back to a snapshot, among whose arrays there may be others."""


class EnvLearner(Learner):
    """A learner that plays in a vector environment, whose episodes its snapshots include."""

    def __init__(
        self, network: PolicyNetwork, env: VectorEnv, settings: Descent, seed: int
    ) -> None:
        super().__init__(network, settings, seed)
        self.network = network
        self.env = env

    def snapshot(self) -> tuple[dict[str, Array], dict[str, Any]]:
        arrays, values = super().snapshot()
        return arrays | self.env.snapshot(), values

    def restore(self, arrays: dict[str, Array], values: dict[str, Any]) -> None:
        super().restore(arrays, values)
        self.env.restore(arrays)


class Advice(NamedTuple):
    """What an expert makes of each episode's state."""

    allowed: Array  # [episode, action]: what the expert would accept
    chosen: Array  # [episode]: the one of those that it plays


Expert = Callable[[], Advice]  # for the current state of each episode
