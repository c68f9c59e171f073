"""Corpora of dialogues about services: SGD, and ConvLab-3's unified format.

A download goes in. Each service's rows come out, and what the users wanted of it.
"""

from .formats import read_schema_guided, read_unified
from .goals import Service, ServiceCorpus, ServiceGoal

__all__ = ["Service", "ServiceCorpus", "ServiceGoal", "read_schema_guided", "read_unified"]
