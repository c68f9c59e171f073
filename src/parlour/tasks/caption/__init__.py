"""Image captions."""
