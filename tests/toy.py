"""A model small enough to search exhaustively."""

import numpy as np
import torch

from parlour.decode.choosing import Streams
from parlour.decode.search import search
from parlour.decode.settings import Decoding

END = 0


class Toy:
    """Its odds for the next token are a random function of the input and of all that was said."""

    def __init__(self, vocabulary=4, seed=0, banned=lambda said: (), sharpness=1.5):
        self.vocabulary, self.seed, self.banned = vocabulary, seed, banned
        self.sharpness = sharpness

    def log_probs(self, given, said):
        rng = np.random.default_rng([self.seed, given, len(said), *said])
        logits = self.sharpness * rng.normal(size=self.vocabulary)
        log_probs = logits - np.logaddexp.reduce(logits)
        log_probs[list(self.banned(said))] = -np.inf
        return log_probs

    def total(self, given, tokens, before=()):
        said = [*before, *tokens]
        return sum(self.log_probs(given, said[:n])[said[n]] for n in range(len(before), len(said)))

    def everything(self, given, limit, said=()):
        """Each sequence that ends or reaches the limit, with its end token."""
        if len(said) == limit or (said and said[-1] == END):
            return [said]
        possible = np.flatnonzero(self.log_probs(given, said) > -np.inf).tolist()
        return [s for token in possible for s in self.everything(given, limit, (*said, token))]

    def decode(self, inputs, limit, seed=0, rival_inputs=(), **settings):
        limits = limit if isinstance(limit, list) else [limit] * len(inputs)
        return search(
            ToyStepper(self, inputs),
            limits,
            Decoding(**settings),
            Streams(seed, inputs),
            lambda: ToyStepper(self, rival_inputs),
        )


class ToyStepper:
    ends = (END,)

    def __init__(self, toy, inputs):
        self.toy, self.inputs, self.fed = toy, list(inputs), [[()] for _ in inputs]
        self.first = torch.ones(len(inputs), dtype=torch.long)

    def step(self, tokens):
        self.fed = [
            [(*fed, token) for fed, token in zip(beams, row, strict=True)]
            for beams, row in zip(self.fed, tokens.tolist(), strict=True)
        ]
        rows = zip(self.inputs, self.fed, strict=True)
        table = [[self.toy.log_probs(given, fed[1:]) for fed in beams] for given, beams in rows]
        return torch.tensor(np.array(table), dtype=torch.float32)

    def reorder(self, inputs, beams):
        kept = list(zip(inputs.tolist(), beams.tolist(), strict=True))
        self.fed = [[self.fed[index][beam] for beam in row] for index, row in kept]
        self.inputs = [self.inputs[index] for index, _ in kept]


def whole(hypothesis):
    return (*hypothesis.tokens, *[END] * hypothesis.ended)
