"""GuessWhat?!: find the object that the oracle has in mind, by questions of yes or no."""
