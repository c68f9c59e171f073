"""`make soak` runs these with more kills and files."""
