"""Find, inform and book over tables."""
