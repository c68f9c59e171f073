"""Ways to turn a model of the next token into whole sequences, over one stepper protocol."""
