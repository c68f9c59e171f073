"""Open the model that a command names. Its own way of decoding is the flags' default."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from parlour.errors import InputError
from parlour.learn.recipe import SequenceRecipe
from parlour.recipes import SEQUENCES, recipe_of
from parlour.runs.folder import Run

from .terminal import parse


def open_model(kind: Any, command: str, arguments: list[str]) -> tuple[Any, Any]:
    name = parse(kind, command, arguments).run
    recipe = recipe_of(run := Run(Path(name)))
    if not isinstance(recipe, SequenceRecipe):
        raise InputError(
            f"{name} is a {run.config['recipe']} run; {command} takes {', '.join(SEQUENCES)}"
        )
    args = parse(kind, command, arguments, replace(kind(name), decoding=recipe.decoding))
    from parlour.learn.sequence_task import SequenceTask

    return args, SequenceTask.open(run, recipe)
