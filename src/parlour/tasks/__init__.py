"""The tasks. Each adds its records, its model and its judge; none imports another."""
