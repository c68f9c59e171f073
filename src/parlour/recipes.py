"""Every recipe by its name, and the models that they make. Torch loads only to open one."""

from os.path import isfile
from pathlib import Path
from typing import Any

from parlour.learn.recipe import SequenceRecipe
from parlour.runs.folder import Run
from parlour.tasks.caption.recipe import Caption
from parlour.tasks.chat.recipe import HUB, Chat
from parlour.tasks.concierge.recipe import RECIPES as CONCIERGE
from parlour.tasks.guesswhat.recipe import GuessWhat
from parlour.tasks.parse.recipe import Parse
from parlour.tasks.speech.recipe import Speech

SEQUENCES: dict[str, type[SequenceRecipe]] = {
    "caption": Caption,
    "parse": Parse,
    "speech": Speech,
    "chat": Chat,
}
GAME = "guesswhat"
RECIPES: dict[str, Any] = {**CONCIERGE, **SEQUENCES, GAME: GuessWhat}


def recipe_of(run: Run) -> Any:
    return run.recipe(RECIPES)


def writes_sequences(name: str) -> bool:
    """Whether this names a Hugging Face model, or a run of one of the sequence recipes."""
    return name.startswith(HUB) or _recipe_named(name) in SEQUENCES


def plays_guesswhat(name: str) -> bool:
    return _recipe_named(name) == GAME


def _recipe_named(name: str) -> str:
    is_run = isfile(Path(name, "config.json"))  # noqa: PTH113  (a prompt is too long for pathlib)
    return str(Run(Path(name)).config.get("recipe")) if is_run else ""


def open_writer(name: str) -> Any:
    if name.startswith(HUB):
        from parlour.tasks.chat.hub import HubTalker

        return HubTalker(name.removeprefix(HUB))
    from parlour.learn.sequence_task import SequenceTask

    return SequenceTask.open(run := Run(Path(name)), run.recipe(SEQUENCES))
