"""Our own model of replies: an LSTM encoder and decoder with attention, over shared subwords."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from parlour.arrays import Array
from parlour.corpora.dataset import Dataset, Facts
from parlour.corpora.vocabulary import END, START
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Banned, Constrained, Constraint, Hypothesis, Stepper
from parlour.learn.sequences.batches import SequenceExample, padded, shuffled
from parlour.learn.sequences.task import SequenceTask
from parlour.nets.decoder import Attention, Decoder, EncoderDecoder

from .corpus import conversations, prompt_and_reply
from .glimpse import OPENING, GlimpseEncoder, GlimpseStepper, glimpses
from .recipe import Chat
from .scores import RelevanceJudge, perplexity
from .subwords import Shards, Subwords, learn_subwords
from .talker import Talker, Turns

SUBWORD_SAMPLE = 200_000  # pairs that subwords are learnt from
POOL = 1_000  # prompts kept as rivals


class Chatter(Talker, SequenceTask):
    """Plain seq2seq, with target attention, or the glimpse model."""

    validated_by = "perplexity"
    groups = "conversations"
    recipe: Chat
    _shards: Shards | None = None

    @classmethod
    def corpus(cls, recipe: Chat, paths: Sequence[Path], lexicon: Facts | None = None) -> Dataset:
        return conversations(paths)

    @classmethod
    def lexicon_of(cls, recipe: Chat, dataset: Dataset, rows: Array) -> Facts:
        RelevanceJudge(recipe.judge, [[""]])  # if it cannot be had, say so before training
        sample = rows[shuffled(len(rows), 0, 0, min(len(rows), SUBWORD_SAMPLE))]
        pairs = (prompt_and_reply(dataset.text(row)) for row in sample)
        texts = (text[:1_000] for turns, reply in pairs for text in (turns[-1], reply))
        pool = [prompt_and_reply(dataset.text(row))[0][-recipe.turns :] for row in sample[:POOL]]
        return {"subwords": learn_subwords(texts, recipe.subwords), "pool": pool}

    def build(self) -> EncoderDecoder:
        r = self.recipe
        self.pool = self.lexicon["pool"]
        self.judge = self.recipe.judge
        self.subwords = Subwords(self.lexicon["subwords"], r.turns, r.prompt_tokens, r.reply_tokens)
        self.glimpse = r.glimpse if r.architecture == "glimpse" else r.reply_tokens
        attends_to_itself = r.architecture == "target-attention"
        attention: Attention = "source and target" if attends_to_itself else "source"
        sizes = (len(self.subwords), r.width, r.layers)
        # Unscaled, the encoder's long states would soon fix attention on one place.
        decoder = Decoder(*sizes, r.dropout, attention, sharpness=r.width**-0.5)
        decoder.output.weight = decoder.embedding.weight
        self.reader = GlimpseEncoder(decoder.embedding, r.dropout)
        return EncoderDecoder(self.reader, decoder)

    def examples(
        self, dataset: Dataset, rows: Array, rng: np.random.Generator
    ) -> list[SequenceExample]:
        if self._shards is None:
            self._shards = Shards(dataset, self.subwords)
        return [example for row in rows for example in glimpses(*self._shards[row], self.glimpse)]

    def losses(self, prompts: Sequence[Turns], replies: Sequence[str]) -> Array:
        pairs = zip(self.subwords.prompts(prompts), self.subwords.replies(replies), strict=True)
        parts = [list(glimpses(x.tolist(), y.tolist(), self.glimpse)) for x, y in pairs]
        totals = self.given_the_truth([example for part in parts for example in part])
        return np.add.reduceat(totals[:, ::2], np.cumsum([0, *map(len, parts[:-1])]))

    def validate(self, dataset: Dataset, rows: Array) -> float:
        prompts, replies = zip(*(prompt_and_reply(dataset.text(row)) for row in rows), strict=True)
        return perplexity(self.losses(prompts, replies).sum(0))

    def numbers(self, source: Turns) -> Array:
        turns = [" ".join(turn.split()) for turn in source]
        return np.array([OPENING, *self.subwords.prompts([turns])[0], END])[:, None]

    def constraint(self, lengths: torch.Tensor, decoding: Decoding) -> Constraint:
        return Banned(self.device, START, OPENING, at_first=[END])

    def start(self, sources: Sequence[Array], decoding: Decoding) -> Stepper:
        if self.recipe.architecture != "glimpse":
            return super().start(sources, decoding)
        prompts, lengths = padded([source[:-1, 0] for source in sources], device=self.device)
        stepper = GlimpseStepper(self.frozen, self.reader, prompts, lengths, self.glimpse)
        return Constrained(stepper, self.constraint(lengths, decoding))

    def worded(self, source: Turns, hypothesis: Hypothesis) -> str:
        return self.subwords.text(hypothesis.tokens)
