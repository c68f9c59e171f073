"""Allow only what can still become one tree over exactly the input's words."""

from itertools import product

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.corpora.treebank import WORD
from parlour.corpora.vocabulary import END, Vocabulary
from parlour.decode.stepper import by_beam
from parlour.nets.device import to_device

MAX_DEPTH = 64
DEPTH, WORDS_LEFT, OPENS_LEFT, STACK = range(4)  # columns of a beam's state
# A beam's case is the weighted sum of its three counts, each cut to its cap.
CAPS = (MAX_DEPTH, 1, 1)
CASE_WEIGHTS = (4, 2, 1)


def max_brackets(words: Array) -> Array:
    """How many brackets a tree over so many words may open."""
    return 2 * words + 6


def max_symbols(words: int) -> int:
    """The longest tree over so many words, with its end token."""
    return words + 2 * max_brackets(words) + 1


class Symbols:
    """What each token does, and what may be said in each case: tables, so that a step is short."""

    def __init__(self, vocabulary: Vocabulary, device: torch.device) -> None:
        names = vocabulary.words
        opens, closes = (np.char.startswith(names, bracket) for bracket in "()")
        self.word = vocabulary.numbers[WORD]
        change = np.zeros((len(names), STACK + MAX_DEPTH + 1), np.int64)
        change[opens, DEPTH] = 1
        change[closes, DEPTH] = -1
        change[self.word, WORDS_LEFT] = -1
        change[opens, OPENS_LEFT] = -1
        allowed = []
        may_close = []
        for depth, has_words, has_opens in product(*(range(cap + 1) for cap in CAPS)):
            allowed.append(opens & bool(has_words and has_opens and depth < MAX_DEPTH))
            allowed[-1][self.word] = has_words and depth > 0
            may_close.append(depth > 1 or not has_words)
        closers = vocabulary.encode(f"){name[1:]}" for name in names)
        self.opens = to_device(opens, device)
        self.change = to_device(change, device)
        self.closer = to_device(np.array(closers), device)
        self.allowed = to_device(np.array(allowed), device)
        self.may_close = to_device(np.array(may_close), device)
        self.floors = to_device(np.zeros(STACK, np.int64), device)
        self.caps = to_device(np.array(CAPS), device)
        self.case_weights = to_device(np.array(CASE_WEIGHTS), device)


class WellFormed:
    """Keeps each beam's stack of open brackets, and allows only what fits it."""

    def __init__(self, symbols: Symbols, lengths: Tensor) -> None:
        self.symbols = symbols
        # The stack holds what closes each open bracket, and at its bottom the end.
        self.state = lengths.new_full((len(lengths), 1, STACK + MAX_DEPTH + 1), END)
        self.state[:, 0, :STACK] = torch.stack([0 * lengths, lengths, max_brackets(lengths)], 1)

    def restrict(self, log_probs: Tensor, tokens: Tensor) -> Tensor:
        return torch.where(self.step(tokens), log_probs, -torch.inf)

    def step(self, tokens: Tensor) -> Tensor:
        """Which tokens may follow these."""
        symbols = self.symbols
        said = tokens[..., None]
        state = self.state.add_(torch.embedding(symbols.change, tokens))
        opened = symbols.opens.take(said)
        # A dead beam is fed any token, and must not leave the stack.
        counts = state[..., :STACK].clamp(symbols.floors, symbols.caps)
        case = (counts * symbols.case_weights).sum(2, keepdim=True)
        top = STACK + counts[..., DEPTH, None]
        closer = torch.where(opened, symbols.closer.take(said), state.gather(2, top))
        state.scatter_(2, top, closer)
        allowed = torch.embedding(symbols.allowed, case[..., 0])
        return allowed.scatter_(2, closer, symbols.may_close.take(case) & ~opened)

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        self.state = by_beam(inputs, beams, self.state.shape[1])(self.state)
