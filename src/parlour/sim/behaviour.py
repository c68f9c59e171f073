"""How realistic users behave. These figures are part of the environment's version."""

from dataclasses import astuple, dataclass, fields

import numpy as np

from parlour.arrays import Array

# The least that a realistic user has of these chances, in any world.
LEAST_CHANCES = {
    "bounds": 0.3,
    "negations": 0.05,
    "alternatives": 0.05,
    "indifference": 0.05,
    "extremes": 0.05,
    "lists": 0.04,
    "asks_at_once": 0.5,
    "change_of_mind": 0.08,
    "another": 0.12,
    "start_over": 0.01,
}


@dataclass(frozen=True)
class Behaviour:
    # What it says unasked. `bench/people.py` sets the outcome beside people's dialogues.
    opens_with: float = 0.4  # chance of each constraint in a domain's first turn, beside one
    volunteers: float = 0.35  # of each unsaid constraint, whenever it gives another
    gives_details: float = 0.7  # of each detail, when it asks to book
    corrections: float = 2  # the most unsaid constraints that one miss brings out
    asks_together: float = 0.75  # of each further question, in a turn that asks one
    books_first: float = 0.5  # before its questions

    # What else it does, as chances per domain.
    verifies: float = 0.5  # asks "has it parking?", and does not say "I need parking"
    counts: float = 0.06  # opens with "how many are there?"
    idles: float = 0.08  # asks a yes-or-no question about a slot that it does not care about
    compares: float = 0.6  # of those who ask for another row: takes the better of the two
    asks_terms: float = 0.08  # answers a read-back with "can I cancel later?"
    changes: float = 0.1  # a detail, once it is booked
    cancels: float = 0.05

    # What annoys it, against the `tolerance` at which it leaves.
    irrelevant: float = 1.0  # a reply of no use, or one about a domain that it never raised
    ignored: float = 0.75  # a reply that goes against what it said
    repeated: float = 0.5  # a question that it has answered
    missed: float = 0.4  # an offer that misses a constraint that it had not said
    needless: float = 0.25  # a question about what it does not care for, or a check
    takes_in: float = 3  # facts in a turn that it did not ask for, or has heard
    overlong: float = 1.0  # each fact beyond those
    remembers: float = 0.5  # the share of its annoyance that outlasts a finished domain

    # How it is misheard: the NLU's errors on validation turns, from `bench/mishearing.py`.
    loses_value: float = 0.042  # per act; a value heard on another slot is lost and invented
    changes_value: float = 0.008
    loses_request: float = 0.072
    invents_value: float = 0.028  # per turn
    # The shares of values whose doubt is at least 1, 2 and 3.
    doubt_if_right: tuple[float, ...] = (0.177, 0.039, 0.002)
    doubt_if_wrong: tuple[float, ...] = (0.75, 0.48, 0.03)

    def as_record(self) -> Array:
        """For `CompiledWorld.behaviour`."""
        layout = [(field.name, "f4", np.shape(getattr(self, field.name))) for field in fields(self)]
        return np.array([astuple(self)], layout)


DOUBTED_BELOW = (0.95, 0.8, 0.5)  # the confidences below which a doubt is 1, 2 and 3
CONFIDENCES = (1.0, 0.88, 0.7, 0.45)  # one that stands for each doubt


def doubt_of(confidence: float) -> int:
    return sum(confidence < bound for bound in DOUBTED_BELOW)
