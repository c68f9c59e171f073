"""Run folders, checkpoints, intervals and reports."""
