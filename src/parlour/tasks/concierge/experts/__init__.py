"""Experts that learn from a corpus, and the one way to open any expert."""
