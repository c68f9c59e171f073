"""The simulated user's wording: its acts go in, and English comes out."""
