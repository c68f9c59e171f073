"""The settings of each learner. Each field is at once a default, a type, a flag and its help."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

from parlour.errors import InputError, require_within


@dataclass(frozen=True)
class Descent:
    """Gradient descent."""

    steps: int = 1
    """Updates."""
    batch: int = 128
    """Examples in an update."""
    learning_rate: float = 2e-3
    """Adam's rate at its highest."""
    l2: float = 1e-5
    """Weight decay."""

    def __post_init__(self) -> None:
        require_within(self, 1, 10**12, "steps")
        require_within(self, 1, 65_536, "batch")
        require_within(self, 1e-9, 1, "learning_rate")
        require_within(self, 0, 1, "l2")

    def scaled_to(self, steps: int) -> Self:
        """The same run in fewer or more steps, with every schedule stretched to fit."""
        return replace(self, steps=steps)


@dataclass(frozen=True)
class Learning(Descent):
    """What all ways of learning a policy share."""

    episodes: int = 128
    """Dialogues played side by side."""
    hidden: tuple[int, ...] = (192,)
    """Units in each hidden layer."""
    head: Literal["factored", "flat"] = "factored"
    """Score an action as the sum of its acts' scores, or give each action an output."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 1, 65_536, "episodes")
        if not self.hidden or not all(1 <= units <= 8192 for units in self.hidden):
            raise InputError("--hidden needs one or more sizes between 1 and 8,192")


@dataclass(frozen=True)
class Imitation(Learning):
    """Imitation. The learning rate falls to 0 over the run."""

    steps: int = 2_000
    """Updates."""
    demonstrations: int = 40_000
    """Frames that the expert plays, unless a corpus is given."""
    learning_rate: float = 5e-3

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 1, 5_000_000, "demonstrations")


@dataclass(frozen=True)
class PolicyGradient(Learning):
    """PPO. The learning rate and the entropy bonus fall to 0 over the run."""

    steps: int = 1_000_000
    """Frames that the agent plays."""
    episodes: int = 256
    batch: int = 512
    l2: float = 0.0
    horizon: int = 16
    """Turns of each dialogue played in a round."""
    epochs: int = 2
    """Passes over a round's frames."""
    gamma: float = 0.95
    """Discount."""
    trace: float = 0.8
    """Lambda of the advantage estimate."""
    clip: float = 0.2
    """How far a round may move the probability of an action."""
    entropy_weight: float = 0.02
    """Weight of the entropy bonus at the start."""
    value_weight: float = 1.0
    """Weight of the critic's loss."""
    reward_scale: float = 0.0125
    """Rewards are multiplied by this."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 1, 1000, "horizon", "epochs")
        require_within(self, 0, 1, "gamma", "trace", "clip", "entropy_weight")
        require_within(self, 1e-9, 1000, "value_weight", "reward_scale")


@dataclass(frozen=True)
class Reinforcement(Descent):
    """REINFORCE. The learning rate falls to 0 over the run."""

    l2: float = 0.0
    trace: float = 1.0
    """Below 1, the baseline's own forecasts stand in for later rewards."""
    entropy_weight: float = 0.0
    """Weight of the entropy bonus at the start."""
    final_entropy_weight: float = 0.0
    """And at the end. Below 0, it settles on one action, which greedy play will then take."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 0, 1, "trace")
        require_within(self, -1, 1, "entropy_weight", "final_entropy_weight")


@dataclass(frozen=True)
class QLearning(Learning):
    """Q-learning. Lengths that you leave alone scale with --steps."""

    steps: int = 250_000
    """Frames that the agent plays."""
    learning_rate: float = 1.5e-3
    demonstrations: int = 40_000
    """Frames that the expert plays first; they are never forgotten."""
    pretrain: int = 1_000
    """Updates on the demonstrations alone."""
    round_frames: int = 512
    """Frames played in a round."""
    round_updates: int = 8
    """Updates after each round."""
    replay: int = 200_000
    """Transitions kept, demonstrations included."""
    gamma: float = 0.9
    """Discount."""
    reward_scale: float = 0.0125
    """Rewards are multiplied by this; --margin is in the same units."""
    n_step: int = 10
    """Length of the n-step return."""
    n_step_weight: float = 1.0
    """Weight of the n-step loss."""
    margin: float = 0.8
    """How far the expert's actions must lead the others."""
    margin_weight: float = 1.0
    """Weight of the margin loss."""
    trust_frames: int = 0
    """Frames over which trust in the expert fades to nothing; 0 keeps it for good."""
    decay: float = 0.99
    """The rate is multiplied by this every --decay-frames."""
    decay_frames: int = 2_000
    """Frames between decays."""
    rate_floor: float = 1e-7
    """The rate never falls below this."""
    epsilon: float = 0.1
    """Share of random actions at the start."""
    final_epsilon: float = 0.01
    """Share of random actions after --epsilon-frames."""
    epsilon_frames: int = 150_000
    """Frames over which that share falls."""
    target_frames: int = 1_500
    """Frames between copies to the target network."""
    priority_exponent: float = 0.4
    """Alpha: 0 replays all transitions evenly."""
    correction: float = 0.6
    """Beta at the start; it rises to 1."""
    demonstration_bonus: float = 1.0
    """Added to a demonstration's priority."""

    def __post_init__(self) -> None:
        super().__post_init__()
        lengths = ("round_frames", "decay_frames", "epsilon_frames", "target_frames")
        require_within(self, 1, 10**12, *lengths, "round_updates")
        require_within(self, 0, 10**9, "demonstrations", "pretrain", "trust_frames")
        require_within(self, 1, 1000, "n_step")
        require_within(self, 1, 20_000_000, "replay")
        require_within(self, 0, 1, "gamma", "decay", "epsilon", "final_epsilon", "rate_floor")
        require_within(self, 0, 1, "priority_exponent", "correction")
        require_within(self, 1e-9, 1000, "reward_scale", "demonstration_bonus")
        require_within(self, 0, 1000, "n_step_weight", "margin", "margin_weight")
        if self.pretrain and not self.demonstrations:
            raise InputError("--pretrain needs --demonstrations; set both to 0 or neither")
        if self.replay < (least := self.demonstrations + 3 * self.episodes):
            raise InputError(f"--replay must be at least {least:,}, to hold the demonstrations")

    def scaled_to(self, steps: int) -> Self:
        share = super().scaled_to(steps).steps / self.steps

        def scaled(length: int, by: float = share) -> int:
            return math.ceil(length * by)

        return replace(
            self,
            steps=steps,
            demonstrations=scaled(self.demonstrations, min(share, 1)),
            pretrain=scaled(self.pretrain, min(share, 1)),
            trust_frames=scaled(self.trust_frames),
            decay_frames=scaled(self.decay_frames),
            epsilon_frames=scaled(self.epsilon_frames),
            target_frames=scaled(self.target_frames, min(share, 1)),
        )
