"""What a game is played on: boxes and photos in, positions, crops and marked pictures out."""
