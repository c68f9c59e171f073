"""Constituency parsing, as writing a linearised tree."""
