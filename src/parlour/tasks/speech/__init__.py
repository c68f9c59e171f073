"""Speech: a phone for each frame of a recording."""
