"""Training the general NLU: labelled turns go in, and a run with its weights comes out."""
