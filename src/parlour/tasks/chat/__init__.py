"""Open-domain replies: the glimpse model, and any Hugging Face causal model."""
