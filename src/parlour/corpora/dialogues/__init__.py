"""Corpora of dialogues. Paths go in; a `Corpus` of recorded dialogues comes out."""

from .reader import Corpus, read_corpus

__all__ = ["Corpus", "read_corpus"]
