"""An owner's corrections and a trained NLU go in; one that has learnt them comes out."""
