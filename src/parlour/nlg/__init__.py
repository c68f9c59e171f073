"""Natural language generation: acts go in, and words come out."""
