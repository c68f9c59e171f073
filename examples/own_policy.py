"""Policies as plain functions: `parlour eval examples/own_policy.py:first_allowed`."""

import numpy as np

rng = np.random.default_rng(0)


def first_allowed(state, mask):
    """One dialogue's state and mask go in, and the number of an action comes out."""
    return mask.argmax()


def any_allowed(states, masks):
    """With --batched, each argument has a row for each dialogue that is not over."""
    return (rng.random(masks.shape) * masks).argmax(axis=1)
