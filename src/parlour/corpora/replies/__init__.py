"""Readers that stream pairs of prompt and reply."""
