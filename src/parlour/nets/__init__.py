"""Torch modules that tasks share, and the pretrained models that they start from.

Tokens, frames, texts and photos go in; vectors, logits and boxes come out.
"""
