"""Allow only what can still become one tree over exactly the input's words."""

import numpy as np
import torch
from torch import Tensor

from parlour.corpora.treebank import WORD
from parlour.corpora.vocabulary import END, Vocabulary

MOST_DEPTH = 64
DEPTH, WORDS_LEFT, OPENS_LEFT, STACK = range(4)  # columns of a beam's state


def most_brackets(words: int) -> int:
    return 2 * words + 6


def most_symbols(words: int) -> int:
    return words + 2 * most_brackets(words) + 1


class Symbols:
    """What each token does."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        names = vocabulary.words
        self.opens, closes = (np.char.startswith(names, bracket) for bracket in "()")
        self.closer = np.array(vocabulary.encode(f"){name[1:]}" for name in names))
        self.word = vocabulary.numbers[WORD]
        self.change = np.zeros((len(names), STACK), np.int32)
        self.change[self.opens, DEPTH], self.change[closes, DEPTH] = 1, -1
        self.change[self.word, WORDS_LEFT], self.change[self.opens, OPENS_LEFT] = -1, -1


class WellFormed:
    def __init__(self, symbols: Symbols, lengths: Tensor) -> None:
        self.symbols = symbols
        self.state = np.zeros((len(lengths), 1, STACK + MOST_DEPTH + 1), np.int32)
        self.state[:, 0, WORDS_LEFT] = lengths.numpy()
        self.state[:, 0, OPENS_LEFT] = [most_brackets(words) for words in lengths.tolist()]
        self.state[..., STACK] = END  # the stack holds what closes each open bracket

    def step(self, tokens: Tensor) -> Tensor:
        symbols, said = self.symbols, tokens.numpy().reshape(-1)
        state, beams = self.state.reshape(len(said), -1), np.arange(len(said))
        opened = symbols.opens[said]
        state[:, :STACK] += symbols.change[said]
        # A dead beam is fed any token, and must not leave the stack.
        depth = state[:, DEPTH].clip(0, MOST_DEPTH)
        state[opened, STACK + depth[opened]] = symbols.closer[said[opened]]
        has_words = state[:, WORDS_LEFT] > 0
        may_open = has_words & (state[:, OPENS_LEFT] > 0) & (depth < MOST_DEPTH)
        allowed = may_open[:, None] & symbols.opens
        allowed[:, symbols.word] = has_words & (depth > 0)
        allowed[beams, state[beams, STACK + depth]] = ~opened & ((depth > 1) | ~has_words)
        return torch.from_numpy(allowed.reshape(*tokens.shape, -1))

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        self.state = np.ascontiguousarray(self.state[inputs.numpy()[:, None], beams.numpy()])
