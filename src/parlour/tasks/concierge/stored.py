"""What a run keeps in its folder besides weights: its recipe and, for a policy, its world."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from parlour.errors import InputError
from parlour.files import read_text
from parlour.learn.recipe import NewRun
from parlour.runs.folder import Run
from parlour.sim.kernel.engine import ENV_VERSION
from parlour.sim.users import COOPERATIVE, REALISTIC
from parlour.world.spaces import Space, space_of
from parlour.world.vocabulary import read_composites
from parlour.world.world import World

from .recipe import POLICY_RECIPES, PolicyRecipe, TextExpert, plays_only_acts

WORLD = "world"
COMPOSITES = "composites.txt"  # the actions that are made of several acts
STATE = "state.txt"  # the meaning of each of the network's inputs


def new_policy_run(recipe: PolicyRecipe, world: World) -> NewRun:
    """A run with its own copy of the world, and the names of its network's inputs and outputs."""

    def write_files(folder: Path) -> None:
        world.copy_to(folder / WORLD)
        composites = (" ".join(names) for names in world.actions[len(world.atoms) :])
        state = space_of(world, recipe.actions == "moves", recipe.preset).state
        for file, lines in ((COMPOSITES, composites), (STATE, state)):
            (folder / file).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    # The digest keeps runs on different worlds from being compared as seeds of one.
    return NewRun(recipe, write_files, {"env_version": ENV_VERSION, "world_digest": world.digest})


def recipe_of(run: Run) -> Any:
    """The settings of a policy's run or of a text expert's."""
    return run.recipe(*POLICY_RECIPES, TextExpert)


def usual_users(agent: object) -> str:
    """Whom an agent meets unless told otherwise. The table of acts cannot read back a booking."""
    if isinstance(agent, str | os.PathLike) and plays_only_acts(os.fspath(agent)):
        return COOPERATIVE
    return REALISTIC


def world_of(
    run: Run, other: World | Path | None = None, most_rows: int | None = None
) -> tuple[World, Space]:
    """The run's world, or another that its network fits, and what the network sees and does."""
    recipe = recipe_of(run)
    trained_on = read_text(run.folder / STATE).splitlines()
    world = other if isinstance(other, World) else World(other or run.folder / WORLD, most_rows)
    plays_moves = recipe.actions == "moves"
    names = space_of(world, True).state if plays_moves else world.positions.names
    if names[: len(trained_on)] != trained_on or (plays_moves and names != trained_on):
        cure = f"for newer rows, use `world new --like {run.folder / WORLD}`"
        raise InputError(
            f"{run.folder} was built for another world: its slots or acts differ; {cure}"
        )
    world.use_composites(read_composites(run.folder / COMPOSITES, world.atoms))
    return world, replace(space_of(world, plays_moves), state=trained_on)
