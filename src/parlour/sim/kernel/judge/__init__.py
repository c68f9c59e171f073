"""The one judge. It follows what both sides say, then checks it against the goal and the tables.

It never looks inside the user, so saved dialogues get the same verdict as live ones.
"""

from .following import hear_agent, hear_user
from .reasons import REASONS, SUCCESS, UNANSWERED
from .verdict import pass_verdict

__all__ = ["REASONS", "SUCCESS", "UNANSWERED", "hear_agent", "hear_user", "pass_verdict"]
