"""Grammar as a foreign language (Vinyals et al., 2015).

By default it departs from the paper: the encoder reads both ways and sees spelling, the decoder
has a cursor on the sentence, and the search admits only trees.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from parlour.arrays import Array
from parlour.corpora import treebank
from parlour.corpora.dataset import Dataset, Facts, Item
from parlour.corpora.treebank import MAX_WORDS, WORD, Tree
from parlour.corpora.vocabulary import END, START, UNKNOWN, Vocabulary, commonest
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Banned, Constraint, Hypothesis
from parlour.errors import InputError, needs_extra
from parlour.learn.sequences.batches import SequenceExample
from parlour.learn.sequences.task import Scored, SequenceTask
from parlour.nets.decoder import Decoder, EncoderDecoder
from parlour.nets.encoders import TokenEncoder
from parlour.runs.intervals import resampled

from . import brackets, generated
from .constraint import Symbols, WellFormed, max_symbols
from .recipe import Parse

FEW_FILES = 10  # with fewer, trees are split one by one and not by file


class Parser(SequenceTask):
    """Writes a sentence's tree as a sequence of brackets."""

    measure = validated_by = "f1"
    groups = "trees"
    recipe: Parse

    @classmethod
    def corpus(cls, recipe: Parse, paths: Sequence[Path], lexicon: Facts | None = None) -> Dataset:
        return Dataset.of("trees", paths, lambda facts: _read(paths))

    @classmethod
    def lexicon_of(cls, recipe: Parse, dataset: Dataset, rows: Array) -> Facts:
        words = (word for row in rows for word in _tree(dataset, row).words)
        facets = (facet for word in words for facet in _facets(word, recipe.spelling))
        symbols = (symbol for row in rows for symbol in _tree(dataset, row).symbols)
        return {"facets": commonest(facets, 2, 90_000), "symbols": commonest(symbols)}

    def build(self) -> EncoderDecoder:
        r = self.recipe
        self.facets, self.symbols = (Vocabulary(self.lexicon[k]) for k in ("facets", "symbols"))
        self.effects = Symbols(self.symbols, self.device)
        embedding = nn.Embedding(len(self.facets), r.width)
        nn.init.normal_(embedding.weight, std=0.1)
        advances = (torch.arange(len(self.symbols)) == self.effects.word).long()
        return EncoderDecoder(
            TokenEncoder(embedding, r.direction, r.dropout),
            Decoder(
                len(self.symbols),
                r.width,
                r.layers,
                r.dropout,
                "source",
                advances if r.cursor else None,
            ),
        )

    def numbers(self, source: list[str]) -> Array:
        """The sentence's last place is an end mark, for the cursor to rest on."""
        facets = [self.facets.encode(_facets(word, self.recipe.spelling)) for word in source]
        return np.array([*facets, [END] * len(facets[0])])

    def examples(
        self, dataset: Dataset, rows: Array, rng: np.random.Generator
    ) -> list[SequenceExample]:
        trees = (_tree(dataset, row) for row in rows)
        return [
            SequenceExample(self.numbers(t.words), [*self.symbols.encode(t.symbols), END])
            for t in trees
        ]

    def constraint(self, lengths: torch.Tensor, decoding: Decoding) -> Constraint:
        if decoding.unconstrained:
            return Banned(self.device, START, UNKNOWN)
        return WellFormed(self.effects, lengths - 1)

    def limit(self, source_length: int, decoding: Decoding) -> int:
        return max_symbols(source_length - 1)

    def _counts(self, trees: list[Tree], decoding: Decoding, seed: int) -> tuple[Array, list[Any]]:
        found = [best for best, *_ in self.decode([tree.words for tree in trees], decoding, seed)]
        said = (self.symbols.decode(hypothesis.tokens) for hypothesis in found)
        return np.array(list(map(brackets.counts, trees, said)), float), found

    def validate(self, dataset: Dataset, rows: Array) -> float:
        trees = [_tree(dataset, row) for row in rows]
        counts, _ = self._counts(trees, self.greedy, 0)
        return brackets.f1(counts.sum(0))

    def score(self, dataset: Dataset, rows: Array, decoding: Decoding, seed: int) -> Scored:
        trees = [_tree(dataset, row) for row in rows]
        counts, found = self._counts(trees, decoding, seed)
        free = counts
        if not decoding.unconstrained:
            free = self._counts(trees, replace(decoding, unconstrained=True), seed)[0]
        matched, wanted, proposed, well_formed = counts.sum(0)
        scores = {"n": len(trees), **resampled("f1", counts, brackets.f1)}
        scores |= {"precision": matched / max(1, proposed), "recall": matched / max(1, wanted)}
        scores |= {"well_formed": well_formed / len(trees)}
        scores |= {"unconstrained_f1": brackets.f1(free.sum(0))}
        scores |= {"unconstrained_well_formed": free[:, 3].mean()}
        outputs = [
            {"input": " ".join(t.words), "output": self.worded(t.words, h), "reference": str(t)}
            for t, h in zip(trees, found, strict=True)
        ]
        return Scored(scores, outputs)

    def sources(self, given: str, place: str) -> list[list[str]]:
        with needs_extra("trees"):
            from nltk.tokenize.destructive import NLTKWordTokenizer

        if len(given) > 50 * MAX_WORDS:
            raise InputError(f"{place}: {len(given):,} characters; the limit is {MAX_WORDS} words")
        plain = given.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
        plain = re.sub(
            "[\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}]", '"', plain
        )
        words = NLTKWordTokenizer().tokenize(plain, convert_parentheses=True)
        if not 1 <= len(words) <= MAX_WORDS:
            raise InputError(f"{place}: {len(words):,} words; a sentence has 1 to {MAX_WORDS}")
        return [words]

    def worded(self, source: list[str], hypothesis: Hypothesis) -> str:
        return str(Tree(self.symbols.decode(hypothesis.tokens), source, [WORD] * len(source)))


@lru_cache(2**16)
def _facets(word: str, spelling: bool) -> tuple[str, ...]:
    if not spelling:
        return (word,)
    shape = "".join(
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word
    )
    lower = word.lower()
    runs = re.sub(r"(.)\1+", r"\1", shape)
    return lower, f"ends {lower[-3:]}", f"ends in {lower[-2:]}", f"like {runs}"


def _tree(dataset: Dataset, row: int) -> Tree:
    return Tree(*(line.split(" ") for line in dataset.text(row).split("\n")))


def _item(tree: Tree, group: str = "", split: str = "") -> Item:
    text = "\n".join(map(" ".join, (tree.symbols, tree.words, tree.tags)))
    return Item(text, group or " ".join(tree.words), split)


def _read(paths: Sequence[Path]) -> Iterator[Item]:
    if not paths:
        yield from map(_item, generated.trees())
        return
    names = [entry.name for entry in treebank.tree_files(paths)]
    if not names:
        raise InputError(f"{', '.join(map(str, paths))}: no trees in Penn Treebank brackets")
    for entry, split in zip(treebank.tree_files(paths), treebank.splits_of(names), strict=True):
        if split != "unused":
            for tree in treebank.read_trees(entry.text(), entry.place):
                yield _item(tree, entry.name if len(names) >= FEW_FILES else "", split)
