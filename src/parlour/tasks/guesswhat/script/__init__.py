"""Scripted players, who turn any scene of boxes into games."""
