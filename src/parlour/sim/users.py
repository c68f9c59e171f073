"""How the simulated users behave."""

from dataclasses import dataclass
from typing import Literal

from parlour.errors import InputError, require_within, unknown


@dataclass(frozen=True)
class UserConfig:
    """The simulated users. The defaults are the benchmark's."""

    noise: float = 0.0
    """Chance that a user act is lost, or has its value changed, before the tracker hears it."""
    patience: int = 20
    """Turns in a row without progress that a user sits through before hanging up."""
    acts_per_turn: int = 4
    """The most acts that a user says at once."""
    order: Literal["shuffled", "listed", "booking-first"] = "shuffled"
    """Constraints in random order, in the world's order, or random with booking before asking."""
    change_of_mind: float = 0.0
    """Chance per domain that the user replaces a constraint after the first offer."""
    another: float = 0.0
    """Chance per domain that the user turns down the first venue."""
    start_over: float = 0.0
    """Chance per domain that the user starts over."""
    interrupts: float = 0.0
    """Chance per turn that the user asks its questions before it has said all its constraints."""
    variety: float = 0.0
    """Share of users whose habits, noise apart, are drawn at random instead."""
    text: bool = False
    """Users speak in words, which the agent must understand; in a test, in new wordings."""

    def __post_init__(self) -> None:
        require_within(self, 0, 1, "noise", "change_of_mind", "another", "start_over")
        require_within(self, 0, 1, "interrupts", "variety")
        require_within(self, 1, 20, "patience", "acts_per_turn")
        if self.order not in (orders := ("shuffled", "listed", "booking-first")):
            raise InputError(unknown("--order", self.order, orders))
