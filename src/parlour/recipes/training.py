"""Create a run and train it, for the commands and for Python alike."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from parlour.errors import InputError, unknown
from parlour.learn.recipe import Callback, KeyFlags, Recipe, Result, create_run
from parlour.plugins import name_of
from parlour.runs.folder import Run

from .keywords import keywords_of, on_device, with_keywords
from .kinds import RECIPES, recipe_of


def train(
    recipe: str,
    *,
    out: str | PathLike[str],
    world: str | PathLike[str] | None = None,
    **settings: Any,
) -> Run:
    """Train a recipe into the new folder `out`, and return the run; its `result` has the score.

    The keywords are the flags of `parlour train RECIPE`, such as steps=2000 or preset="paper".
    """
    device = settings.pop("device", None)
    recipe_class = recipe_class_named(recipe)
    if world is not None and not recipe_class.takes_world:
        raise InputError(f"unknown setting 'world': {recipe} is not trained in one")
    if "users" in settings:
        settings["users"] = name_of(settings["users"])
    first = {name: settings[name] for name in keywords_of(KeyFlags()) if name in settings}
    defaults = recipe_class.defaults(with_keywords(KeyFlags(), first))
    configured = with_keywords(defaults, settings, prefixes=recipe_class.prefixes_flags)
    with on_device(device):
        run = new_run(configured, Path(out), None if world is None else Path(world))
        resume(run)
    return run


def recipe_class_named(name: str) -> type[Recipe]:
    """The recipe of `parlour train NAME`."""
    if name not in RECIPES:
        raise InputError(unknown("recipe", name, RECIPES))
    return RECIPES[name]


def new_run(
    recipe: Recipe, out: Path, world: Path | None, tell: Callable[[str], object] = lambda note: None
) -> Run:
    """Create an untrained run, and `tell` what its user should know of the data."""
    from parlour.learn import distributed

    def create() -> None:
        for note in create_run(out, recipe, world):
            tell(note)

    _require_few_enough_processes(recipe)
    distributed.run_on_main_process(create)
    return Run(out)


def resume(run: Run, callback: Callback = Callback()) -> Result | None:
    """Train a run to its end, and return its result. Under torchrun, only rank 0 gets that."""
    from parlour.learn import distributed
    from parlour.learn.trainer import train_run

    recipe = recipe_of(run)
    _require_few_enough_processes(recipe)
    if distributed.is_main_process():
        return train_run(run, recipe, callback)
    if run.result is None:
        recipe.follow(run)
    return None


def _require_few_enough_processes(recipe: Recipe) -> None:
    from parlour.learn import distributed

    if distributed.world_size() > 1 and not recipe.is_distributed:
        able = ", ".join(name for name, other in RECIPES.items() if other.is_distributed)
        raise InputError(f"torchrun spreads {able}; run {recipe.name} without it")
