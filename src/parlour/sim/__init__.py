"""A compiled world and a user configuration go in; batches of simulated dialogues come out."""
