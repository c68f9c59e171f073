"""Corpora of conversations. Paths go in; a stream of pairs of prompt and reply comes out."""
