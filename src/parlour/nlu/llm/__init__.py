"""A language model as the NLU: a turn goes to a chat server, and checked acts come back.

The model only proposes acts. It writes no reply, and nothing that it says reaches the dialogue
until it has been found in the world, or read by the grammar of values.
"""

from .client import LanguageModelError
from .nlu import LanguageModelNLU

__all__ = ["LanguageModelError", "LanguageModelNLU"]
