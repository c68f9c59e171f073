"""Every recipe and every kind of run: a name or a folder in, a trained run, model or score out.

Nothing here loads torch until a model is trained or opened.
"""

from .kinds import RECIPES, Kind, evaluate, kind_among, kind_of, load, recipe_of
from .training import resume, train

__all__ = [
    "RECIPES",
    "Kind",
    "evaluate",
    "kind_among",
    "kind_of",
    "load",
    "recipe_of",
    "resume",
    "train",
]
