"""Studies: recipes x settings x seeds, on this machine or on a Ray cluster."""
