"""What our model and a Hugging Face one share: rivals, the back-off, and being scored."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from parlour.arrays import Array
from parlour.corpora.dataset import Dataset
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Hypothesis, Stepper
from parlour.errors import InputError
from parlour.files import well_formed
from parlour.learn.sequences.generator import Scored, SequenceGenerator

from .corpus import prompt_and_reply
from .scores import RelevanceJudge, perplexity_scores, reply_scores

Turns = Sequence[str]


class Talker(SequenceGenerator):
    """A model that replies to a conversation."""

    measure = "relevance"
    judge: str
    pool: Sequence[Turns]  # the prompts that rivals are drawn from

    @abstractmethod
    def losses(self, prompts: Sequence[Turns], replies: Sequence[str]) -> Array:
        """Of each true reply: its negative log-probability, and its tokens."""

    @classmethod
    def require_decoder(cls, decoding: Decoding) -> None:
        """Any will do."""

    def sources(self, given: str | Turns, place: str) -> list[Turns]:
        """A prompt, or the turns so far with the latest last."""
        turns = [given] if isinstance(given, str) else given
        if not (turns and all(isinstance(turn, str) for turn in turns)):
            raise InputError(f"{place}: expected text, or a list of turns")
        return [[*map(well_formed, turns)]]

    def rivals(self, decoding: Decoding, seed: int) -> Callable[[], Stepper]:
        @cache
        def prompts() -> list[Array]:
            drawn = np.random.default_rng(seed).permutation(len(self.pool))[: decoding.rivals]
            return [self.numbers(self.pool[index]) for index in drawn]

        return lambda: self.start(prompts(), decoding)

    def decode(
        self, sources: Sequence[Any], decoding: Decoding, seed: int
    ) -> list[list[Hypothesis]]:
        """With a back-off, beam search's reply stands unless it has so many characters."""
        if not decoding.back_off:
            return super().decode(sources, decoding, seed)
        found = super().decode(sources, replace(decoding, decoder="beam", length_power=0), seed)
        lengths = [len(self.worded(s, best)) for s, (best, *_) in zip(sources, found, strict=True)]
        long = [index for index, length in enumerate(lengths) if length >= decoding.back_off]
        again = super().decode([sources[index] for index in long], decoding, seed)
        for index, hypotheses in zip(long, again, strict=True):
            found[index] = hypotheses
        return found

    def score(self, dataset: Dataset, rows: Array, decoding: Decoding, seed: int) -> Scored:
        """Reply to these rows' prompts, and score the replies."""
        prompts, truths = zip(*(prompt_and_reply(dataset.text(row)) for row in rows), strict=True)
        judge = RelevanceJudge(self.judge, prompts)
        found = self.decode(prompts, decoding, seed)
        replies = [self.worded(p, best) for p, (best, *_) in zip(prompts, found, strict=True)]
        scores = {"n": len(rows), "judge": self.judge, **reply_scores(replies, truths, judge)}
        scores |= perplexity_scores(self.losses(prompts, truths), truths)
        outputs = [
            {"input": prompt, "output": reply, "reference": truth}
            for prompt, reply, truth in zip(prompts, replies, truths, strict=True)
        ]
        return Scored(scores, outputs)
