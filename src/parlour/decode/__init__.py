"""Greedy, sampled and beam decoding, over one protocol that every model follows.

A `Stepper`, which gives the next token's log-probabilities, goes in; ranked hypotheses come out.
"""
