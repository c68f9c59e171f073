"""Every recipe, by its name. None of these imports loads torch."""

from typing import Any

from parlour.learn.recipe import SequenceRecipe
from parlour.runs.folder import Run
from parlour.tasks.caption.recipe import Caption
from parlour.tasks.concierge.recipe import RECIPES as CONCIERGE
from parlour.tasks.parse.recipe import Parse
from parlour.tasks.speech.recipe import Speech

SEQUENCES: dict[str, type[SequenceRecipe]] = {"caption": Caption, "parse": Parse, "speech": Speech}
RECIPES: dict[str, Any] = {**CONCIERGE, **SEQUENCES}


def recipe_of(run: Run) -> Any:
    return run.recipe(RECIPES)
