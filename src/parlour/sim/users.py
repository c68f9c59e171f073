"""How the simulated users behave."""

from dataclasses import dataclass, fields
from typing import Annotated, Literal

from annotated_types import Interval

from parlour.errors import InputError, require_within, unknown
from parlour.plugins import name_of

from .behaviour import LEAST_CHANCES

Chance = Annotated[float, Interval(ge=0, le=1)]
REALISTIC, COOPERATIVE = "realistic", "cooperative"
ORDERS = ("shuffled", "listed", "booking-first")


@dataclass(frozen=True, kw_only=True)
class UserChances:
    """The settings that a world may also give for each domain. The higher chance holds."""

    change_of_mind: Chance = 0.0
    """Chance per domain that the user replaces a constraint after the first offer."""
    another: Chance = 0.0
    """Chance per domain that the user turns down the first venue."""
    start_over: Chance = 0.0
    """Chance per domain that the user starts over."""
    bounds: Chance = 0.0
    """Chance that a number, time or date is given as "at least" or "at most"."""
    negations: Chance = 0.0
    """Chance that a constraint is given as "not red"."""
    alternatives: Chance = 0.0
    """Chance that a constraint is given as "red or white"."""
    indifference: Chance = 0.0
    """Chance per domain that the user says that any value of some slot will do."""
    extremes: Chance = 0.0
    """Chance per domain that the user wants the lowest or highest of some slot."""
    lists: Chance = 0.0
    """Chance per domain that the user asks to see two to five rows."""
    no_match: Chance = 0.0
    """Chance per domain that the user opens with a value that matches nothing."""
    asks_at_once: Chance = 0.0
    """Chance that a user who names a row asks about it in the same turn."""
    asks_to_book: Chance = 0.0
    """Chance that a user says "book it" before giving any detail."""


CHANCES = tuple(field.name for field in fields(UserChances))


@dataclass(frozen=True, kw_only=True)
class RewardWeights:
    """What a dialogue pays. They change the reward, and never the verdict."""

    success_reward: float = 80.0
    """Paid once, at the end of a dialogue that succeeds."""
    turn_cost: float = 1.0
    """Of each of the agent's turns."""
    act_cost: float = 0.25
    """Of each act in them."""
    off_topic_cost: float = 5.0
    """Of each turn that speaks of a domain that the user never raised."""


WEIGHTS = tuple(field.name for field in fields(RewardWeights))  # in the order of REWARD_PARTS


@dataclass(frozen=True, kw_only=True)
class UserConfig(UserChances, RewardWeights):
    """The simulated users, and what serving them pays. The defaults are the benchmark's."""

    users: str = REALISTIC
    """realistic; cooperative, as ConvLab-2's; or a user of your own, as file.py:Name."""
    tolerance: float = 2.5
    """Realistic users leave, on average, when as annoyed as by this many useless replies."""
    mishearing: float = 1.0
    """Realistic users' acts are misheard this many times as often as the NLU mishears people."""
    noise: float = 0.0
    """Chance that a user act is lost, or has its value changed, before the tracker hears it."""
    patience: int = 20
    """Turns in a row without progress that a user sits through before hanging up."""
    acts_per_turn: int = 4
    """The most acts that a user says at once."""
    order: Literal["shuffled", "listed", "booking-first"] = "shuffled"
    """Constraints in random order, in the world's order, or random with booking before asking."""
    interrupts: float = 0.0
    """Chance per turn that the user asks its questions before it has said all its constraints."""
    variety: float = 0.0
    """Share of users whose patience, order and changes of course are drawn at random instead."""
    text: bool = False
    """Users speak in words, which the agent must understand; in a test, in new wordings."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "users", name_of(self.users))  # Python may give the class itself
        require_within(self, 0, 1, "noise", "interrupts", "variety", *CHANCES)
        require_within(self, 1, 20, "patience", "acts_per_turn")
        require_within(self, 0, 10, "mishearing")
        require_within(self, 0, 10**6, "tolerance", *WEIGHTS)
        if self.order not in ORDERS:
            raise InputError(unknown("--order", self.order, ORDERS))
        if self.users not in (REALISTIC, COOPERATIVE) and not self.are_in_python:
            raise InputError(unknown("--users", self.users, (REALISTIC, COOPERATIVE)))

    @property
    def are_realistic(self) -> bool:
        return self.users == REALISTIC

    @property
    def are_in_python(self) -> bool:
        return ":" in self.users

    def chance(self, name: str) -> float:
        """One of the `UserChances`, of which realistic users have a least share."""
        least = LEAST_CHANCES.get(name, 0.0) if self.are_realistic else 0.0
        return float(max(getattr(self, name), least))
