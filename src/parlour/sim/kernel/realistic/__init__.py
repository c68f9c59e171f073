"""The realistic user. It holds things back, has preferences, checks read-backs, and may leave.

Like the cooperative user, it knows its goal and what it has heard, but never the table.
"""

from .traits import draw_traits
from .turns import TURN_LIMIT, respond

__all__ = ["TURN_LIMIT", "draw_traits", "respond"]
