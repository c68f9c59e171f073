"""The one protocol between a model and a decoder, and constraints upon it.

A stepper is started on some inputs, with one beam each. All tensors begin [inputs, beams], and
are on the device of `first`. Neither a step nor a reordering may read one back from there.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Protocol

import torch
from torch import Tensor

from parlour.arrays import Array


class Stepper(Protocol):
    """A model in the middle of decoding some inputs."""

    first: Tensor  # [inputs]: the tokens to feed first
    ends: tuple[int, ...]  # the tokens that end a sequence

    def step(self, tokens: Tensor) -> Tensor:
        """Feed a token to each beam, and return the log-probabilities of the next."""

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        """Keep these inputs, in rising order. The new beam [i, k] continues `beams[i, k]`."""


class Constraint(Protocol):
    """A rule about which tokens may come next."""

    def restrict(self, log_probs: Tensor, tokens: Tensor) -> Tensor:
        """Take all probability from what may not follow these tokens; in place, if it likes."""

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        """Follow the beams, as a stepper does."""


@dataclass(frozen=True)
class Hypothesis:
    """One decoded sequence."""

    tokens: list[int]  # without the end token
    log_probability: float
    ended: bool  # or else cut, at its limit or where every token was banned
    score: float  # what its decoder ranked it by


def is_end(stepper: Stepper, tokens: Array) -> Array:
    """Tell which tokens end a sequence, in a tensor or in an array."""
    return reduce(or_, (tokens == end for end in stepper.ends))


class Constrained:
    """A stepper under a constraint. The tokens that it allows keep their probability."""

    def __init__(self, stepper: Stepper, constraint: Constraint) -> None:
        self.stepper = stepper
        self.constraint = constraint
        self.first = stepper.first
        self.ends = stepper.ends

    def step(self, tokens: Tensor) -> Tensor:
        return self.constraint.restrict(self.stepper.step(tokens), tokens)

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        self.stepper.reorder(inputs, beams)
        self.constraint.reorder(inputs, beams)


class Banned:
    """A constraint that bans some tokens everywhere, and others at the first step."""

    def __init__(self, device: torch.device, *tokens: int, at_first: Sequence[int] = ()) -> None:
        self.now = torch.tensor([*tokens, *at_first], device=device)
        self.later = self.now[: len(tokens)]

    def restrict(self, log_probs: Tensor, tokens: Tensor) -> Tensor:
        banned = self.now
        self.now = self.later
        return log_probs.index_fill_(2, banned, -torch.inf)

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        """Do nothing, as the ban is the same for every beam."""


def by_beam(inputs: Tensor, beams: Tensor, beams_before: int) -> Callable[[Tensor], Tensor]:
    """Return a function that reorders any state of shape [inputs, beams, ...]."""
    rows = beams.add(inputs[:, None], alpha=beams_before)

    def reordered(state: Tensor) -> Tensor:
        if state.dim() == 3:  # the usual case, in the fewest calls
            return torch.embedding(state.flatten(0, 1), rows)
        return state.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, rows.shape)

    return reordered


def of_inputs(state: Tensor, inputs: Tensor) -> Tensor:
    """Reorder a state that an input's beams share."""
    return state if len(inputs) == len(state) else state.index_select(0, inputs)
