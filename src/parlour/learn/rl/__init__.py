"""Reinforcement learners: environments or episodes in, updates of a policy out."""
