"""What a run keeps in its folder besides weights: its recipe and, for a policy, its world."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from parlour.errors import InputError
from parlour.files import read_text
from parlour.learn.recipe import Recipe
from parlour.runs.folder import Run
from parlour.sim.kernel.engine import ENV_VERSION
from parlour.world.vocabulary import read_composites
from parlour.world.world import World

from .recipe import KINDS, RECIPES, PolicyRecipe

WORLD, COMPOSITES, STATE = "world", "composites.txt", "state.txt"


def create_run(folder: Path, recipe: Recipe, furnish: Callable[[Path], None], **also: Any) -> Run:
    name = next(name for name, kind in KINDS.items() if type(recipe) is kind)
    return Run.of_recipe(folder, name, recipe, furnish, env_version=ENV_VERSION, **also)


def create_policy_run(folder: Path, recipe: PolicyRecipe, world: World) -> Run:
    def furnish(draft: Path) -> None:
        world.copy_to(draft / WORLD)
        composites = (" ".join(names) for names in world.actions[len(world.atoms) :])
        state = world.positions.names[: world.state_size(recipe.preset)]
        for file, lines in ((COMPOSITES, composites), (STATE, state)):
            (draft / file).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    # The digest keeps runs on different worlds from being compared as seeds of one.
    return create_run(folder, recipe, furnish, world_digest=world.digest)


def recipe_of(run: Run) -> Any:
    return run.recipe(RECIPES)


def world_of(
    run: Run, other: Path | None = None, most_rows: int | None = None
) -> tuple[World, int]:
    """The run's world, or another that its network fits, and the size of the state."""
    trained_on = read_text(run.folder / STATE).splitlines()
    world = World(other or run.folder / WORLD, most_rows)
    if world.positions.names[: len(trained_on)] != trained_on:
        cure = f"for newer rows, use `world new --like {run.folder / WORLD}`"
        raise InputError(
            f"{run.folder} was built for another world: its slots or acts differ; {cure}"
        )
    world.use_composites(read_composites(run.folder / COMPOSITES, world.atoms))
    return world, len(trained_on)
