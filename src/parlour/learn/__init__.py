"""Ways to learn, none of which knows a task."""
