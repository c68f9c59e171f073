"""How often a decoder in training is fed the truth (Bengio et al., 2015)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from parlour.errors import InputError, require_within

MIN_SHARE = 0.01  # two of the decays never reach 0, so they aim for this


@dataclass(frozen=True)
class Schedule:
    """Scheduled sampling. Epsilon is the chance of feeding the true previous token."""

    schedule: Literal[
        "teacher-forcing", "linear", "exponential", "inverse-sigmoid", "always-sampling", "uniform"
    ] = "teacher-forcing"
    """How epsilon falls. Uniform follows the inverse sigmoid, but feeds any token at random."""
    own_token: Literal["sampled", "argmax"] = "sampled"
    """What the model is fed instead of the truth."""
    first_epsilon: float = 1.0
    """Epsilon at the start."""
    last_epsilon: float = 0.75
    """Epsilon at the end of the run, from which the decay's constant is derived."""
    decay_constant: float | None = None
    """Gives that constant instead: c in 1 - c i, k in k^i, or k in k / (k + exp(i / k))."""

    def __post_init__(self) -> None:
        require_within(self, 0, 1, "first_epsilon")
        require_within(self, 0, self.first_epsilon, "last_epsilon")
        if self.decay_constant is not None:
            if self.schedule in ("teacher-forcing", "always-sampling"):
                raise InputError(f"--decay-constant does not apply to {self.schedule}")
            bounds = (0, 1) if self.schedule in ("linear", "exponential") else (1, 10**12)
            require_within(self, *bounds, "decay_constant")

    def over(self, updates: int) -> Callable[[int], float]:
        """Epsilon at each update of a run that has so many."""
        first = self.first_epsilon
        last = self.last_epsilon
        given = self.decay_constant
        share = max(MIN_SHARE, last / first) if first else 1.0
        match self.schedule:
            case "teacher-forcing":
                return lambda i: 1.0
            case "always-sampling":
                return lambda i: 0.0
            case "linear":
                c = (first - last) / updates if given is None else given
                return lambda i: max(last, first - c * i)
            case "exponential":
                k = share ** (1 / updates) if given is None else given
                return lambda i: first * k**i
        k = _sigmoid_constant(share, updates) if given is None else given
        return lambda i: first * _inverse_sigmoid(i, k)


def _inverse_sigmoid(i: int, k: float) -> float:
    return k / (k + math.exp(min(i / k, 700)))


def _sigmoid_constant(share: float, updates: int) -> float:
    low = 1.0
    high = 1e15
    for _ in range(60):
        k = math.sqrt(low * high)
        low, high = (k, high) if _inverse_sigmoid(updates, k) < share else (low, k)
    return k
