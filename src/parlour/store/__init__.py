"""Turns and what they book go in; dialogues, stock and events come out, of SQLite or PostgreSQL."""
