"""Moves: a small set of actions, and a small state, that are the same in every world.

A move says what kind of turn to take in the domain that the user spoke of last. Which slots it is
about follows from the tracker.
"""

from .observe import observe
from .play import play

__all__ = ["observe", "play"]
