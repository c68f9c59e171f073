"""Where worlds come from: the built-in town, MultiWOZ, and a user's own tables."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import finalize

from parlour.archives.archive import walk
from parlour.errors import InputError
from parlour.runs.report import Section
from parlour.world.world import SPEC_FILE, World

from .choices import Choices
from .town import write_town


def write_world(
    sources: list[Path], folder: Path, paper_state: bool, choices: Choices = Choices()
) -> list[Section]:
    """Returns what was decided about any tables."""
    import tomlkit

    from .from_tables import import_tables
    from .multiwoz import import_multiwoz

    if not sources:
        raise InputError("name what to build the world from")
    is_town, decided = sources == [Path("town")] and not sources[0].exists(), []
    if is_town or _is_multiwoz(sources):
        if choices != Choices():
            raise InputError(f"{sources[0]} has its own columns and bookings; edit its world.toml")
        write_town(folder) if is_town else import_multiwoz(sources, folder)
    else:
        decided = import_tables(sources, choices, folder)
    if paper_state:
        document = tomlkit.parse((folder / SPEC_FILE).read_text("utf-8"))
        document.setdefault("vocabulary", tomlkit.table())["state"] = "paper"
        (folder / SPEC_FILE).write_text(tomlkit.dumps(document), encoding="utf-8")
    return decided


def is_table(path: Path) -> bool:
    """Whether a path names a table, as against a world or a run, which are folders."""
    return path.is_file()


def open_tables(sources: list[Path], choices: Choices = Choices()) -> World:
    """The world of some tables, in a temporary folder that lasts as long as it does."""
    scratch = TemporaryDirectory(prefix="parlour-tables-")
    write_world(sources, Path(scratch.name), False, choices)
    world = World.open(scratch.name)
    finalize(world, scratch.cleanup)
    return world


def _is_multiwoz(sources: list[Path]) -> bool:
    """Any of its files will do, so that the importer can say which others are missing."""
    own = re.compile(r"(restaurant|hotel|attraction|train)_db\.json|(val|test)listfile.*|val\.json")
    return any(own.fullmatch(entry.name) for entry in walk(sources, [".json", ".txt"]))
