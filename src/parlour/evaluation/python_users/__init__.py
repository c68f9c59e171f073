"""A simulated user written in plain Python, in place of the compiled one. The judge is the same.

The user's class goes in. A batch comes out for policies, and a conversation for whole agents.
"""

from .batch import PythonUserBatch
from .conversation import PythonUserConversation
from .seat import User

__all__ = ["PythonUserBatch", "PythonUserConversation", "User"]
