"""parlour train"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

import tyro

from parlour.learn.recipe import KeyFlags
from parlour.recipes.kinds import RECIPES
from parlour.recipes.training import new_run, recipe_class_named
from parlour.runs.folder import Run

from .common.terminal import Device, Json, errors, log, parse, working
from .resume import train_and_show

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class Train(Generic[Settings]):
    """Train, then score on examples that were not trained on."""

    recipe: Annotated[Settings, tyro.conf.arg(name="")]
    out: Path
    """A new folder for the run."""
    device: Device = ""
    json: Json = False


@dataclass(frozen=True)
class TrainInWorld(Train[Settings]):
    """Train, then score on goals or dialogues that were not trained on."""

    world: Path | None = None
    """A world's folder; the built-in town if left out."""


def main(arguments: list[str]) -> None:
    name, *flags = arguments or ["--help"]
    if name in ("-h", "--help"):
        print("usage: parlour train RECIPE --out RUN [--help]\n")
        for recipe in RECIPES.values():
            print(f"  {recipe.name:10}{str(recipe.__doc__).splitlines()[0]}")
    else:
        start(name, f"train {name}", flags, tyro.MISSING)


def start(name: str, command: str, flags: list[str], out: Path) -> Run:
    """Train the recipe `name`, into `out` unless the flags say otherwise."""
    recipe = recipe_class_named(name)
    defaults = recipe.defaults(_key_flags(command, flags))
    group: Any = TrainInWorld if recipe.takes_world else Train
    args: Any = parse(group[recipe], command, flags, group(defaults, out), recipe.prefixes_flags)
    world = args.world if recipe.takes_world else None
    with working("Preparing") if recipe.takes_world else errors.status("Preparing the data"):
        run = new_run(args.recipe, args.out, world, log)
    train_and_show(run, args.json)
    return run


def _key_flags(command: str, flags: list[str]) -> KeyFlags:
    parser = argparse.ArgumentParser(f"parlour {command}", add_help=False, allow_abbrev=False)
    parser.add_argument("--preset", choices=["paper"])
    parser.add_argument("--steps", type=int)
    parser.add_argument("--data", nargs="*", type=Path, default=())
    parser.add_argument("--expert")
    parser.add_argument("--users", default=KeyFlags.users)
    parser.add_argument("--noise", type=float, default=0.0)
    parser.add_argument("--text", action="store_true")
    return KeyFlags(**vars(parser.parse_known_args(flags)[0]))
