"""What `train dqn` and `train dqfd` can be told."""

from dataclasses import dataclass
from typing import Literal

from parlour.errors import InputError, require_within
from parlour.learn import settings
from parlour.learn.settings import QLearning

from .habits import Habits

Name = Literal["dqfd", "dqn"]
Preset = Literal["paper"] | None

PRESETS: dict[tuple[Name, Preset], QLearning] = {
    ("dqfd", None): settings.DQFD,
    ("dqn", None): settings.DQN,
    ("dqfd", "paper"): settings.PAPER_DQFD,
    ("dqn", "paper"): settings.PAPER_DQN,
}


@dataclass(frozen=True)
class Recipe:
    """The run."""

    seed: int = 0
    """Seeds the weights, the exploration and all three sets of goals."""
    preset: Preset = None
    """The source's settings, and ConvLab-2's state alone."""
    expert: Literal["rule"] = "rule"
    """Who demonstrates."""
    validations: int = 20
    """How many times the agent is scored to pick the best checkpoint."""
    validation_dialogues: int = 2_000
    """Dialogues in each of those scores."""
    test_dialogues: int = 5_000
    """Dialogues in the final score."""
    checkpoint_seconds: float = 10.0
    """The most training that a kill can lose."""
    threads: int = 1
    """Threads for the network. Weights repeat exactly for a given number."""
    learning: QLearning = settings.DQFD
    users: Habits = Habits()  # noqa: RUF009

    def __post_init__(self) -> None:
        require_within(self, 0, 2**63 - 1, "seed")
        require_within(self, 1, 10**7, "validations", "validation_dialogues", "test_dialogues")
        require_within(self, 0, 10**6, "checkpoint_seconds")
        require_within(self, 1, 256, "threads")


def check_name(name: Name, recipe: Recipe) -> None:
    if (name == "dqfd") != (recipe.learning.demonstrations > 0):
        raise InputError("--demonstrations must be 0 for dqn and more than 0 for dqfd")
