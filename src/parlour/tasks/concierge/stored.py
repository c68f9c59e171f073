"""What a concierge run keeps in its folder besides weights: its recipe, world and vocabularies."""

from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from parlour.errors import InputError, first_problem
from parlour.files import read_text
from parlour.runs.folder import Run

from .recipe import Name, Recipe
from .sim.engine import ENV_VERSION
from .world.vocabulary import read_composites
from .world.world import World

WORLD, COMPOSITES, STATE = "world", "composites.txt", "state.txt"


def create_run(folder: Path, name: Name, recipe: Recipe, world: World) -> Run:
    def furnish(draft: Path) -> None:
        world.copy_to(draft / WORLD)
        composites = (" ".join(names) for names in world.actions[len(world.atoms) :])
        state = world.positions.names[: world.state_size(recipe.preset)]
        for file, lines in ((COMPOSITES, composites), (STATE, state)):
            (draft / file).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    versions = {"parlour": version("parlour"), "env_version": ENV_VERSION}
    return Run.create(folder, {"recipe": name, **versions, "settings": asdict(recipe)}, furnish)


def recipe_of(run: Run) -> Recipe:
    try:
        return TypeAdapter(Recipe).validate_python(run.config.get("settings"))
    except ValidationError as error:
        raise InputError(f"{run.config_file}: settings: {first_problem(error)}") from None


def world_of(run: Run, other: Path | None = None) -> tuple[World, int]:
    """The run's world, or another that its network fits, and the size of the state."""
    trained_on = read_text(run.folder / STATE).splitlines()
    world = World.open(other or run.folder / WORLD)
    if world.positions.names[: len(trained_on)] != trained_on:
        raise InputError(f"{world.folder} has other slots or acts than {run.folder} was trained on")
    world.use_composites(read_composites(run.folder / COMPOSITES, world.atoms))
    return world, len(trained_on)
