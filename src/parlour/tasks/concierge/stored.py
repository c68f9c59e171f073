"""What a run keeps in its folder besides weights: its recipe and, for a policy, its world."""

import hashlib
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from parlour.errors import InputError, first_problem, unknown
from parlour.files import read_text
from parlour.runs.folder import Run

from .recipe import RECIPES, PolicyRecipe, Recipe
from .sim.engine import ENV_VERSION
from .world.vocabulary import read_composites
from .world.world import SPEC_FILE, World

WORLD, COMPOSITES, STATE = "world", "composites.txt", "state.txt"


def create_run(folder: Path, recipe: Recipe, furnish: Callable[[Path], None], **also: Any) -> Run:
    name = next(name for name, kind in RECIPES.items() if type(recipe) is kind)
    settings = TypeAdapter(type(recipe)).dump_python(recipe, mode="json")
    versions = {"parlour": version("parlour"), "env_version": ENV_VERSION}
    return Run.create(folder, {"recipe": name, **versions, **also, "settings": settings}, furnish)


def create_policy_run(folder: Path, recipe: PolicyRecipe, world: World) -> Run:
    def furnish(draft: Path) -> None:
        world.copy_to(draft / WORLD)
        composites = (" ".join(names) for names in world.actions[len(world.atoms) :])
        state = world.positions.names[: world.state_size(recipe.preset)]
        for file, lines in ((COMPOSITES, composites), (STATE, state)):
            (draft / file).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    digest = hashlib.sha256()
    for file in [SPEC_FILE, *world.spec.files]:
        digest.update((world.folder / file).read_bytes())
    # The digest keeps runs on different worlds from being compared as seeds of one.
    return create_run(folder, recipe, furnish, world_digest=digest.hexdigest()[:16])


def recipe_of(run: Run) -> Any:
    name = str(run.config.get("recipe"))
    if name not in RECIPES:
        raise InputError(f"{run.config_file}: {unknown('recipe', name, RECIPES)}")
    try:
        return TypeAdapter(RECIPES[name]).validate_python(run.config.get("settings"))
    except ValidationError as error:
        raise InputError(f"{run.config_file}: settings: {first_problem(error)}") from None


def world_of(run: Run, other: Path | None = None) -> tuple[World, int]:
    """The run's world, or another that its network fits, and the size of the state."""
    trained_on = read_text(run.folder / STATE).splitlines()
    world = World.open(other or run.folder / WORLD)
    if world.positions.names[: len(trained_on)] != trained_on:
        raise InputError(f"{run.folder} was built for another world: its slots or acts differ")
    world.use_composites(read_composites(run.folder / COMPOSITES, world.atoms))
    return world, len(trained_on)


def require_weights(run: Run) -> None:
    if not run.weights.exists():
        raise InputError(f"{run.weights} is missing; try `parlour resume {run.folder}`")
