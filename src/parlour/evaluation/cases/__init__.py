"""Conversation cases: scripted turns with checks go in, and the cases that miss come out."""
