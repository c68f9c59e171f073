"""parlour world"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tyro.conf import Positional

from parlour.errors import InputError, unknown
from parlour.files import new_folder
from parlour.learn.recipe import Preset
from parlour.runs.report import Section
from parlour.tasks.concierge.recipe import PRACTISED_ROWS
from parlour.world.importers import write_world
from parlour.world.importers.choices import Choices
from parlour.world.world import SPEC_FILE, World

from .terminal import Json, answer, errors, parse, show, working


@dataclass(frozen=True)
class New:
    """Build a world: a folder with an editable world.toml and a table per domain."""

    sources: Positional[list[Path]]
    """Tables (CSV, TSV, XLSX, JSON Lines, SQLite), a MultiWOZ download, or `town`."""
    out: Path
    """A new folder for the world."""
    preset: Preset = None
    """Keep the state to ConvLab-2's positions."""
    json: Json = False
    tables: Choices = Choices()


@dataclass(frozen=True)
class Show:
    """Check a world and describe it."""

    world: Positional[Path]
    """The world's folder."""
    preset: Preset = None
    """Count only ConvLab-2's positions of the state."""
    json: Json = False


def main(arguments: list[str]) -> None:
    verb, *flags = arguments or ["--help"]
    if verb in ("-h", "--help"):
        print("usage: parlour world new SOURCE... --out WORLD\n       parlour world show WORLD")
    elif verb == "new":
        new = parse(New, "world new", flags)
        with working("Building"), new_folder(new.out) as draft:
            decided = write_world(new.sources, draft, new.preset == "paper", new.tables)
            try:
                # Cells that were just respelt need no second check.
                most_rows = PRACTISED_ROWS if decided and not new.tables.like else None
                facts = World(draft, most_rows).describe()
            except InputError as error:  # the draft is about to vanish, so name the source
                cause = str(error).replace(str(draft), "")
                raise InputError(f"{new.sources[0]} makes no world: {cause.lstrip('/')}") from None
        steps = [("to change it", f"edit {new.out / SPEC_FILE}")]
        steps += [("to train", f"parlour train dqfd --world {new.out} --out runs/{new.out.name}")]
        shown = [*decided, Section("Next", (), steps)] if decided else _sections(facts)
        answer(new.json, facts, lambda: shown)
        for section in decided if new.json else ():
            show(section, errors)
    elif verb == "show":
        asked = parse(Show, "world show", flags)
        with working("Opening the world"):
            facts = World.open(asked.world).describe(asked.preset)
        answer(asked.json, facts, lambda: _sections(facts))
    else:
        raise InputError(unknown("world command", verb, ["new", "show"]))


def _sections(facts: dict[str, Any]) -> list[Section]:
    sizes = [
        ("about", facts["about"]),
        (
            "state",
            "{state_size} positions; {paper_state_size} under --preset paper".format(**facts),
        ),
        ("actions", "{actions}, made of {acts} acts".format(**facts)),
    ]
    header = ("domain", "rows", "search", "request", "book")
    rows = [
        (name, f"{domain['rows']:,}", *(", ".join(domain[part]) for part in header[2:]))
        for name, domain in facts["domains"].items()
    ]
    return [Section(facts["name"], (), sizes), Section("Domains", header, rows)]
