"""Any function of the state and the mask, as a policy on the fast batch."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from parlour.agent.policies import Policy
from parlour.arrays import Array
from parlour.errors import InputError
from parlour.plugins import call_own
from parlour.sim.batch import Batch

PolicyFunction = Callable[[Array, Array], Any]


def takes_state_and_mask(candidate: object) -> bool:
    """Whether it needs two arguments. An agent from outside is made or started with none."""
    if not callable(candidate) or isinstance(candidate, type):
        return False
    signature = inspect.signature(candidate)
    return _accepts(signature, 2) and not _accepts(signature, 0)


def _accepts(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True


def function_policy(function: PolicyFunction, state_size: int, batched: bool) -> Policy:
    """The function sees only the dialogues that are not over: one at a time, or all as rows.

    It plays moves with realistic users, and with others the table of acts, of `state_size`.
    """

    def act(batch: Batch) -> Array:
        rows = np.flatnonzero(~batch.over)
        states = batch.io.states[rows]
        masks = batch.io.masks[rows]
        if batched:
            chosen = _listed(call_own(function, states, masks))
            if not isinstance(chosen, list | tuple) or len(chosen) != len(rows):
                wanted = f"an action for each of the {len(rows)} states"
                raise InputError(f"with --batched, a policy returns {wanted}, not {chosen!r:.60}")
        else:
            chosen = [call_own(function, *pair) for pair in zip(states, masks, strict=True)]
        actions = np.zeros(batch.count, np.int64)
        actions[rows] = [_checked(action, masks.shape[1]) for action in chosen]
        return actions

    return Policy(act, state_size, plays_moves=None)


def _listed(answer: Any) -> Any:
    """An array, or a tensor on any device, as Python's own numbers."""
    return answer.tolist() if hasattr(answer, "tolist") else answer


def _checked(answer: Any, actions: int) -> int:
    action = _listed(answer)
    if type(action) is not int or not 0 <= action < actions:
        wanted = f"a whole number between 0 and {actions - 1}"
        raise InputError(f"the policy's action must be {wanted}, not {action!r:.60}")
    return action
