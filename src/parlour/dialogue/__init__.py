"""The types that the stages of the pipeline pass to each other: acts, and the dialogue's state."""
