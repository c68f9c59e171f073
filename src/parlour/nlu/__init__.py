"""From a user's words to acts, and from acts to words, for any world."""
