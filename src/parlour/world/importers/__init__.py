"""Where worlds come from: the built-in town, public corpora, and a user's own tables."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import finalize

from parlour.archives.archive import walk
from parlour.errors import InputError
from parlour.runs.report import Section
from parlour.tables.formats import ENDINGS
from parlour.tables.sources import RowSource
from parlour.world.world import SPEC_FILE, World

from .choices import Choices
from .from_tables import Imported, import_tables
from .town import write_town

_MULTIWOZ = re.compile(
    r"(restaurant|hotel|attraction|train)_db\.json|(val|test)listfile.*|val\.json"
)
_SCHEMA_GUIDED = re.compile(r"dialogues_\d+\.json")


def is_table(path: Path) -> bool:
    """Whether a path names a file of tables or a folder of them, and not a world or a run."""
    if path.is_dir():
        is_ours = (path / SPEC_FILE).exists() or (path / "config.json").exists()
        others = {*ENDINGS} - {".json", ".jsonl"}  # which a broken run has too
        return not is_ours and any(file.suffix.lower() in others for file in path.iterdir())
    endings = {*ENDINGS, ".txt", ".zip", ".tar", ".tgz", ".7z"}
    return not endings.isdisjoint(map(str.lower, path.suffixes))


def open_tables(sources: Sequence[RowSource], choices: Choices = Choices()) -> World:
    """The world of some tables, in a temporary folder that lasts as long as it does.

    A column whose cells have two readings is kept as text. The world's `notes` say so, and say
    what was left out.
    """
    scratch = TemporaryDirectory(prefix="parlour-tables-")
    folder = Path(scratch.name)
    try:
        imported = _import(sources, folder, choices, strict=False)
        with blaming(sources[0], folder):
            world = World(folder)
    except BaseException:
        scratch.cleanup()
        raise
    world.notes = imported.notes
    finalize(world, scratch.cleanup)
    return world


def write_world(
    sources: Sequence[RowSource], folder: Path, paper_state: bool, choices: Choices = Choices()
) -> list[Section]:
    """Fill a folder with a world, and return what was decided about any tables."""
    imported = _import(sources, folder, choices, strict=True)
    if paper_state:
        import tomlkit

        document = tomlkit.parse((folder / SPEC_FILE).read_text("utf-8"))
        document.setdefault("vocabulary", tomlkit.table())["state"] = "paper"
        (folder / SPEC_FILE).write_text(tomlkit.dumps(document), encoding="utf-8")
    return imported.sections


@contextmanager
def blaming(source: RowSource, draft: Path) -> Iterator[None]:
    """A draft of a world is about to vanish, so a fault in it is told of its source."""
    try:
        yield
    except InputError as error:
        cause = str(error).replace(str(draft), "").lstrip("/\\")
        raise InputError(f"{source} makes no world: {cause}") from None


def _import(given: Sequence[RowSource], folder: Path, choices: Choices, strict: bool) -> Imported:
    if not given:
        raise InputError("name what to build the world from")
    sources = [source for source in given if isinstance(source, Path)]
    if len(sources) < len(given):
        return import_tables(given, choices, folder, strict)
    write = _writer_for(sources)
    if write is None:
        return import_tables(sources, choices, folder, strict)
    if choices != Choices():
        raise InputError(f"{sources[0]} has its own columns and bookings; edit its world.toml")
    write(sources, folder)
    return Imported([], [])


def _writer_for(sources: list[Path]) -> Callable[[list[Path], Path], None] | None:
    """What writes the world of the town or of a corpus, known by its files. None for tables."""
    if sources == [Path("town")] and not sources[0].exists():
        return lambda sources, folder: write_town(folder)
    names = {entry.name for entry in walk(sources, [".json", ".txt"])}
    if {"dialogues.json", "ontology.json"} <= names:
        from .services import import_unified

        return import_unified
    # Any one file of these will do, so that the importer can say which others are missing.
    if any(map(_MULTIWOZ.fullmatch, names)):
        from .multiwoz import import_multiwoz

        return import_multiwoz
    if any(map(_SCHEMA_GUIDED.fullmatch, names)):
        from .services import import_schema_guided

        return import_schema_guided
    return None
