"""Generated turns for training the NLU: what shoppers say and public corpora lack.

All of it is model-written data. `catalogue/` describes invented tables, `frames/` holds the
sentences with their labels, and `templates.py` explains the notation of both. A score on these
turns says nothing about people's.
"""

from .turns import generate

__all__ = ["generate"]
