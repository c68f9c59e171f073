"""parlour resume"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tyro.conf import Positional

from parlour.errors import InputError, malformed, worded
from parlour.learn.recipe import Callback
from parlour.recipes import kind_of, resume
from parlour.runs.folder import Run
from parlour.runs.report import Section

from .common.terminal import Device, Json, answer, errors, parse, progress_bar, show


@dataclass(frozen=True)
class Resume:
    """Continue an interrupted run, to the very weights that it would have reached."""

    run: Positional[Path]
    """The run's folder."""
    device: Device = ""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(Resume, "resume", arguments)
    train_and_show(Run(args.run), args.json)


def train_and_show(run: Run, as_json: bool) -> None:
    """Train a run to its end under a progress bar, and print its result."""
    cure = f"`parlour resume {run.folder}` continues"
    try:
        with progress_bar() as progress:
            result = resume(run, Callback(progress, lambda section: show(section, errors)))
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"interrupted; {cure}") from None
    except OSError as error:
        raise InputError(f"{worded(error)}; once that is mended, {cure}") from None
    if result is not None:
        with malformed(f"{run.folder / 'result.json'} was altered"):
            answer(as_json, {"run": str(run.folder), **result}, lambda: _sections(run, result))


def _sections(run: Run, result: dict[str, Any]) -> list[Section]:
    sections = kind_of(run).summarise(run, result)
    speed = f"{result['seconds']:.0f} s"
    for unit in ("frames", "tokens", "games"):
        if rate := result.get(f"{unit}_per_second"):
            speed += f", {rate:,.0f} {unit} a second"
    facts = [("trained in", speed), ("run", str(run.folder)), ("report", str(run.report))]
    return [*sections, Section("Saved", (), facts)]
