"""parlour train"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import tyro

from parlour.errors import InputError, unknown
from parlour.runs.folder import require_no_run
from parlour.tasks.concierge.recipe import PRESETS, Name, Recipe, check_name
from parlour.tasks.concierge.sources.town import open_world
from parlour.tasks.concierge.stored import create_run

from .resume import train_and_show
from .terminal import Json, parse, working

NAMES: tuple[Name, ...] = ("dqfd", "dqn")


@dataclass(frozen=True)
class Train:
    """Train an agent, then score it on goals that it has not met."""

    out: Path
    """A new folder for the run."""
    world: Path | None = None
    """A world's folder; the built-in town if left out."""
    json: Json = False
    recipe: Recipe = Recipe()  # noqa: RUF009


def main(arguments: list[str]) -> None:
    name, *flags = arguments or ["--help"]
    if name in ("-h", "--help"):
        print(f"usage: parlour train {{{','.join(NAMES)}}} --out RUN [--world WORLD] [--help]")
    elif name in NAMES:
        start(name, f"train {name}", flags, tyro.MISSING)
    else:
        raise InputError(unknown("recipe", name, NAMES))


def start(name: Name, command: str, flags: list[str], out: Path) -> None:
    # The preset and the steps set the defaults of all other flags, so they are read first.
    early = argparse.ArgumentParser(f"parlour {command}", add_help=False, allow_abbrev=False)
    early.add_argument("--preset", choices=["paper"])
    early.add_argument("--steps", type=int)
    chosen = early.parse_known_args(flags)[0]
    learning = PRESETS[name, chosen.preset]
    if chosen.steps is not None:
        learning = learning.scaled_to(chosen.steps)
    args = parse(Train, command, flags, Train(out, recipe=Recipe(learning=learning)))
    check_name(name, args.recipe)
    require_no_run(args.out)
    with working("Opening the world"):
        run = create_run(args.out, name, args.recipe, open_world(args.world))
    train_and_show(run, args.json)
