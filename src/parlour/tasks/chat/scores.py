"""How long, varied, generic and relevant some replies are."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from parlour.arrays import Array
from parlour.corpora.vocabulary import ngrams
from parlour.nets.text import TextEncoder
from parlour.runs.intervals import ratio, resampled, wilson

from .everyday import PROMPTS, STOCK_WORDS
from .recipe import WORD_OVERLAP

CHOICES = 20
LENGTHS = {"0 to 5 words": 0, "6 to 10 words": 6, "11 to 20 words": 11, "21 or more words": 21}
TRUE_LENGTHS = {
    "0 to 10 words": 0,
    "11 to 22 words": 11,
    "23 to 50 words": 23,
    "51 or more words": 51,
}
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+(?:'\w+)*")


def words_of(text: str) -> list[str]:
    """The words that the scores count, in lower case."""
    return _WORD.findall(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


class RelevanceJudge:
    """Picks a reply's prompt among 20, which are the same for every system."""

    def __init__(self, model: str, prompts: Sequence[Sequence[str]]) -> None:
        self.last_turns = [turns[-1] for turns in prompts]
        self.texts = list(dict.fromkeys(self.last_turns))
        if len(self.texts) < CHOICES:
            self.texts = list(dict.fromkeys([*self.texts, *PROMPTS]))
        numbers = {text: n for n, text in enumerate(self.texts)}
        rng = np.random.default_rng(0)
        others = [1 + rng.choice(len(numbers) - 1, CHOICES - 1, replace=False) for _ in prompts]
        own = np.array([[numbers[text]] for text in self.last_turns])
        self.choices = np.hstack([own, (own + others) % len(numbers)])
        self.encoder = None if model == WORD_OVERLAP else TextEncoder.open(model, 64)
        self.known = self._meanings(self.texts)

    @torch.inference_mode()
    def _meanings(self, texts: Sequence[str]) -> Any:
        if self.encoder is None:
            return [set(words_of(text)) - STOCK_WORDS for text in texts]
        return torch.nn.functional.normalize(self.encoder(texts, "mean")).numpy(force=True)

    def is_right(self, replies: Sequence[str]) -> Array:
        """A tie is a miss."""
        likeness = np.array(
            [
                [self._likeness(reply, self.known[choice]) for choice in choices]
                for reply, choices in zip(self._meanings(replies), self.choices, strict=True)
            ]
        )
        return likeness[:, 0] > likeness[:, 1:].max(1)

    def _likeness(self, one: Any, other: Any) -> float:
        return one @ other if self.encoder else len(one & other) / max(1, len(one | other))


def distinct(replies: Sequence[list[str]], order: int) -> float:
    """The share of different n-grams among all the replies' n-grams."""
    grams = [gram for words in replies for gram in ngrams(words, order)]
    return len(set(grams)) / max(1, len(grams))


def are_generic(replies: Sequence[list[str]], prompts: Sequence[str]) -> Array:
    """Made of stock words alone, or given to 1% of the different prompts and to at least 3."""
    uses = Counter(reply for reply, _ in set(zip(map(tuple, replies), prompts, strict=True)))
    often = max(3, len(set(prompts)) / 100)
    return np.array([STOCK_WORDS.issuperset(r) or uses[tuple(r)] >= often for r in replies])


def repeated_trigrams(replies: Sequence[list[str]]) -> float:
    """The share of trigrams that their reply has already said."""
    grams = [ngrams(words, 3) for words in replies]
    return sum(len(own) - len(set(own)) for own in grams) / max(1, sum(map(len, grams)))


def _measures(replies: Sequence[list[str]], generic: Array, relevant: Array) -> dict[str, Any]:
    return {
        "mean_length": float(np.mean([len(words) for words in replies])),
        "distinct_1": distinct(replies, 1),
        "distinct_2": distinct(replies, 2),
        "generic_share": float(generic.mean()),
        "repeated_trigrams": repeated_trigrams(replies),
        "relevance": float(relevant.mean()),
    }


def reply_scores(
    replies: Sequence[str], truths: Sequence[str], judge: RelevanceJudge
) -> dict[str, Any]:
    """The replies' scores, overall and by length, beside those of the true replies."""
    words = list(map(words_of, replies))
    true_words = list(map(words_of, truths))
    generic = are_generic(words, judge.last_turns)
    relevant = judge.is_right(replies)
    lengths = np.array([(len(reply), 1) for reply in words], float)
    scores = _measures(words, generic, relevant) | resampled("mean_length", lengths, ratio)
    for name, flags in (("relevance", relevant), ("generic_share", generic)):
        scores[f"{name}_ci95"] = wilson(int(flags.sum()), len(flags))
    scores["by_length"] = {}
    for name, rows in _banded(words, LENGTHS).items():
        measures = _measures([words[row] for row in rows], generic[rows], relevant[rows])
        scores["by_length"][name] = {"n": len(rows), **measures}
    true_generic = are_generic(true_words, judge.last_turns)
    scores["corpus"] = {"true replies": _measures(true_words, true_generic, judge.is_right(truths))}
    return scores


def perplexity(total: Array) -> float:
    """From a summed loss and its number of tokens."""
    return float(np.exp(total[0] / total[1]))


def perplexity_scores(losses: Array, truths: Sequence[str]) -> dict[str, Any]:
    """The true replies' perplexity, overall and by their length."""
    by_length = {
        name: {"n": len(rows), **resampled("perplexity", losses[rows], perplexity)}
        for name, rows in _banded([*map(words_of, truths)], TRUE_LENGTHS).items()
    }
    return resampled("perplexity", losses, perplexity) | {"perplexity_by_length": by_length}


def _banded(replies: Sequence[list[str]], bands: dict[str, int]) -> dict[str, Array]:
    """The rows in each band that has any. A band is given by its fewest words."""
    numbers = np.searchsorted([*bands.values()], [*map(len, replies)], "right") - 1
    return {name: np.flatnonzero(numbers == n) for n, name in enumerate(bands) if n in numbers}
