"""A world: what `world.toml` and its tables say, and the arrays that they become."""
