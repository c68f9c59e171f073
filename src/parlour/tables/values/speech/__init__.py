"""Values in speech: a turn goes in, and mentions come out that can be spelt for a column."""
