"""Natural language understanding: a user's words go in, and typed acts come out."""

MAX_CHARACTERS = 2_000
"""The longest message that is read."""
