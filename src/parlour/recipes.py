"""Every recipe by its name, and the models that they make. Torch loads only to open one."""

from os.path import isfile
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from parlour.runs.folder import Run
from parlour.tasks.chat.recipe import HUB
from parlour.tasks.concierge.recipe import RECIPES as CONCIERGE

SEQUENCES = {
    "caption": "parlour.tasks.caption.recipe:Caption",
    "parse": "parlour.tasks.parse.recipe:Parse",
    "speech": "parlour.tasks.speech.recipe:Speech",
    "chat": "parlour.tasks.chat.recipe:Chat",
}
GAME = "guesswhat"
RECIPES = {**CONCIERGE, **SEQUENCES, GAME: "parlour.tasks.guesswhat.recipe:GuessWhat"}


def kind_of(name: str) -> Any:
    return resolve_name(RECIPES[name])


def recipe_of(run: Run) -> Any:
    return run.recipe(RECIPES)


def writes_sequences(name: str) -> bool:
    """Whether this names a Hugging Face model, or a run of one of the sequence recipes."""
    return name.startswith(HUB) or recipe_named(name) in SEQUENCES


def plays_guesswhat(name: str) -> bool:
    return recipe_named(name) == GAME


def recipe_named(name: str) -> str:
    is_run = isfile(Path(name, "config.json"))  # noqa: PTH113  (a prompt is too long for pathlib)
    return str(Run(Path(name)).config.get("recipe")) if is_run else ""


def open_generator(name: str) -> Any:
    if name.startswith(HUB):
        from parlour.tasks.chat.hub import HubTalker

        return HubTalker(name.removeprefix(HUB))
    from parlour.learn.sequence_task import SequenceTask

    return SequenceTask.open(run := Run(Path(name)), run.recipe(SEQUENCES))
