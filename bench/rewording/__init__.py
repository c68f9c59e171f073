"""One agent's acts in other words, honest and not, for `bench/replies.py` and the tests."""
