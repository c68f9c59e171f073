"""parlour train"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Generic, TypeVar

import tyro

from parlour.errors import InputError, unknown
from parlour.recipes import GAME, RECIPES, SEQUENCES, kind_of
from parlour.runs.folder import Run, require_no_run
from parlour.tasks.concierge.recipe import defaults

from .resume import require_alone, train_and_show
from .terminal import Device, Json, errors, log, parse, working

Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Train(Generic[Kind]):
    """Train, then score on examples that were not trained on."""

    recipe: Annotated[Kind, tyro.conf.arg(name="")]
    out: Path
    """A new folder for the run."""
    device: Device = ""
    json: Json = False


@dataclass(frozen=True)
class TrainInWorld(Train[Kind]):
    """Train, then score on goals or dialogues that were not trained on."""

    world: Path | None = None
    """A world's folder; the built-in town if left out."""


def main(arguments: list[str]) -> None:
    name, *flags = arguments or ["--help"]
    if name in ("-h", "--help"):
        print("usage: parlour train RECIPE --out RUN [--help]\n")
        print("\n".join(f"  {name:10}{kind_of(name).__doc__}" for name in RECIPES))
    elif name in (*SEQUENCES, GAME):
        _start_on_corpus(name, flags)
    elif name in RECIPES:
        start(name, f"train {name}", flags, tyro.MISSING)
    else:
        raise InputError(unknown("recipe", name, RECIPES))


def _early_flags(command: str) -> argparse.ArgumentParser:
    """A few flags set the defaults of the others, so they are read first."""
    early = argparse.ArgumentParser(f"parlour {command}", add_help=False, allow_abbrev=False)
    early.add_argument("--preset", choices=["paper"])
    early.add_argument("--steps", type=int)
    return early


def _start_on_corpus(name: str, flags: list[str]) -> None:
    early = _early_flags(f"train {name}")
    early.add_argument("--data", nargs="*", dest="has_data")
    recipe = kind_of(name).defaults(**vars(early.parse_known_args(flags)[0]))
    kind: Any = Train[type(recipe)]  # type: ignore[misc]
    args = parse(kind, f"train {name}", flags, Train(recipe, tyro.MISSING), prefixes=name == GAME)
    require_alone(name)
    from parlour.learn import distributed  # torch loads once the flags are sound

    def begin() -> None:
        require_no_run(args.out)
        with errors.status("Preparing the data, which is kept for next time"):
            _, notes = resolve_name(recipe.beginner)(args.out, name, args.recipe)
        for note in notes:
            log(note)

    distributed.lead(begin)
    train_and_show(Run(args.out), args.json)


def start(name: str, command: str, flags: list[str], out: Path) -> None:
    early = _early_flags(command)
    early.add_argument("--expert")
    early.add_argument("--noise", type=float, default=0.0)
    early.add_argument("--text", action="store_true")
    recipe = defaults(name, **vars(early.parse_known_args(flags)[0]))
    kind: Any = TrainInWorld[type(recipe)]  # type: ignore[misc]
    args = parse(kind, command, flags, TrainInWorld(recipe, out))
    require_alone(name)
    require_no_run(args.out)
    with working("Preparing"):
        from parlour.tasks.concierge.train import begin  # torch loads once the flags are sound

        run = begin(args.out, args.recipe, args.world)
    train_and_show(run, args.json)
