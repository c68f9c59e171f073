"""parlour world"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tyro.conf import Positional

from parlour.errors import InputError, unknown
from parlour.files import new_folder
from parlour.learn.recipe import Preset
from parlour.runs.report import Section
from parlour.tables.sources import row_sources
from parlour.tasks.concierge.recipe import TRAINING_ROWS
from parlour.world.importers import blaming, write_world
from parlour.world.importers.choices import Choices
from parlour.world.world import SPEC_FILE, World

from .common.terminal import Json, answer, errors, parse, show, working


@dataclass(frozen=True)
class New:
    """Build a world: a folder with an editable world.toml and a table per domain."""

    sources: Positional[list[str]]
    """Tables (CSV, TSV, XLSX, Parquet, JSON Lines, SQLite), a database's URL, a corpus such as
    MultiWOZ, or `town`."""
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
    """Run `world new` or `world show`."""
    verb, *flags = arguments or ["--help"]
    if verb in ("-h", "--help"):
        print("usage: parlour world new SOURCE... --out WORLD\n       parlour world show WORLD")
    elif verb == "new":
        _new(parse(New, "world new", flags))
    elif verb == "show":
        _show(parse(Show, "world show", flags))
    else:
        raise InputError(unknown("world command", verb, ["new", "show"]))


def _new(asked: New) -> None:
    sources = row_sources(asked.sources, asked.tables.table, asked.tables.query)
    with working("Building"), new_folder(asked.out) as draft:
        decided = write_world(sources, draft, asked.preset == "paper", asked.tables)
        # Cells that were just respelt need no second check.
        most_rows = TRAINING_ROWS if decided else None
        with blaming(sources[0], draft):
            facts = World(draft, most_rows).describe()
    steps = [
        ("to change it", f"edit {asked.out / SPEC_FILE}"),
        ("to talk to it", f"parlour serve {asked.out}"),
    ]
    shown = [*decided, Section("Next", (), steps)] if decided else _sections(facts)
    answer(asked.json, facts, lambda: shown)
    if asked.json:
        for section in decided:
            show(section, errors)


def _show(asked: Show) -> None:
    with working("Opening the world"):
        facts = World.open(asked.world).describe(asked.preset)
    answer(asked.json, facts, lambda: _sections(facts))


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
