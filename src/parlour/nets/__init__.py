"""Torch modules that tasks share."""
