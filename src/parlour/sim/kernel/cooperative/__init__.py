"""The cooperative user, which follows an agenda as ConvLab-2's does."""

from .turns import TURN_LIMIT, open_dialogue, respond

__all__ = ["TURN_LIMIT", "open_dialogue", "respond"]
