"""What a case is, and reading a set of them from a folder, a JSON Lines file or an archive."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from parlour.archives.archive import existing, one_file, walk
from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError, first_problem, unknown
from parlour.world.importers.choices import Choices

CASES_FILE = "cases.jsonl"
WORLD_FOLDER = "world"  # beside exported corrections: the world that they are about
DEFAULT_NOW = datetime(2027, 1, 4, 9)  # a Monday

Phrase = str | list[str]  # a list stands for any of its items
CaseAct = Annotated[list[str], Field(min_length=4, max_length=4)]  # intent, domain, slot, value

# A set may come from anyone, so its options name no file, model or address.
_OPTIONS = [option.name for option in fields(Choices) if "Path" not in str(option.type)]
_CHOICES = TypeAdapter(Choices)


class CaseTurn(BaseModel):
    """What the user says, and what must then hold. A misspelt check is refused, not skipped."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    say: str
    means: list[CaseAct] | None = None
    after: list[CaseAct] | None = None
    """For `means`: the agent's last acts, in place of those of the turn before."""
    domain: str = ""
    """With `after`: the domain last spoken of."""
    offer: dict[str, str] = {}
    matches: tuple[int, int] | None = None
    row: Literal["same", "other"] | None = None
    cells: list[str] = []
    says: list[Phrase] = []
    never: list[Phrase] = []
    spare: list[Phrase] = []
    most_spare: int = Field(default=2, ge=0)
    bookings: list[list[Phrase]] | None = None
    example: str = ""


class Case(BaseModel):
    """One conversation. Any other keys are the writer's own notes."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    table: str = ""
    options: dict[str, Any] = {}
    now: datetime = DEFAULT_NOW
    turns: list[CaseTurn] = Field(min_length=1)

    @field_validator("table")
    @classmethod
    def _stays_in_the_set(cls, table: str) -> str:
        path = PurePosixPath(table)
        if path.is_absolute() or ".." in path.parts or "\\" in table or "\0" in table:
            raise ValueError(f"{table!r} is not a path within the set")
        return str(path) if table else ""

    @field_validator("options")
    @classmethod
    def _describe_a_table(cls, options: dict[str, Any]) -> dict[str, Any]:
        for name in options:
            if name not in _OPTIONS:
                raise ValueError(unknown("option", name, _OPTIONS))
        try:
            _choices(options)
        except ValidationError as error:
            raise ValueError(first_problem(error)) from None
        return options

    def choices(self) -> Choices:
        """Its options, as the importer of tables takes them."""
        return _choices(self.options)


def _choices(options: dict[str, Any]) -> Choices:
    """A lone word may stand for a list of one."""
    listed = {
        name: [value]
        for name, value in options.items()
        if isinstance(value, str) and isinstance(getattr(Choices, name), tuple)
    }
    return _CHOICES.validate_python(options | listed)


@dataclass(frozen=True)
class CaseSet:
    cases: list[Case]
    tables: dict[str, Path]
    """Where each case's `table` can be read. Empty if the tables were not asked for."""

    def by_agent(self) -> list[list[Case]]:
        """The cases in groups that share a table and options."""
        groups: dict[str, list[Case]] = {}
        for case in self.cases:
            agent = json.dumps([case.table, case.options], sort_keys=True)
            groups.setdefault(agent, []).append(case)
        return list(groups.values())


@contextmanager
def open_cases(path: Path, with_tables: bool) -> Iterator[CaseSet]:
    """Check a whole set before any of it is played. An archive's tables last until the exit."""
    existing([path])
    if path.is_dir():
        path = path / CASES_FILE
    with TemporaryDirectory(prefix="parlour-cases-") as scratch:
        entry = _cases_entry(path)
        is_archive = entry.place != str(path)
        if not with_tables:
            yield CaseSet(_read(entry), {})
        elif is_archive:
            tables = _unpack_tables(path, entry, Path(scratch))
            yield CaseSet(_read(entry, tables), tables)
        else:
            tables = _tables_beside(path, entry)
            yield CaseSet(_read(entry, tables), tables)


def _cases_entry(path: Path) -> ArchiveEntry:
    """The file itself or, in an archive, the least deeply buried `cases.jsonl`."""
    existing([path])
    entries = list(walk([path], [".jsonl"]))
    if not entries and not {".zip", ".7z", ".tar", ".tgz"} & set(path.suffixes):
        return one_file(path)
    found = [entry for entry in entries if entry.place == str(path) or entry.name == CASES_FILE]
    if not found:
        raise InputError(f"{path}: it has no {CASES_FILE}")
    return min(found, key=lambda entry: entry.place.count("/"))


def _read(entry: ArchiveEntry, tables: dict[str, Path] | None = None) -> list[Case]:
    """Given `tables`, each case must name one of them."""
    ids: set[str] = set()

    def checked(record: Any) -> Case:
        try:
            case = Case.model_validate(record)
        except ValidationError as error:
            raise InputError(
                first_problem(error).replace("unknown setting", "no such check")
            ) from None
        if case.id in ids:
            raise InputError(f"an earlier case also has the id {case.id!r}")
        ids.add(case.id)
        if tables is not None and not case.table:
            raise InputError("the case has no table; give it one, or name an agent to test")
        if tables is not None and case.table not in tables:
            raise InputError(f"table: {case.table!r} is not in the set")
        return case

    cases = list(entry.records("not JSON Lines", checked))
    if not cases:
        raise InputError(f"{entry.place}: no cases in it")
    return cases


def _named_tables(entry: ArchiveEntry) -> set[str]:
    return {case.table for case in _read(entry) if case.table}


def _tables_beside(file: Path, entry: ArchiveEntry) -> dict[str, Path]:
    """A link that leads out of the set's folder is not in the set."""
    folder = file.parent.resolve()
    paths = {table: file.parent / table for table in _named_tables(entry)}
    return {
        table: path
        for table, path in paths.items()
        if path.is_file() and path.resolve().is_relative_to(folder)
    }


def _unpack_tables(archive: Path, entry: ArchiveEntry, scratch: Path) -> dict[str, Path]:
    """Only the tables that the cases name are written, each in a folder of its own."""
    folder = PurePosixPath(entry.place).parent
    wanted = {folder / table: table for table in _named_tables(entry)}
    endings = {suffix.lower() for place in wanted for suffix in ("", *place.suffixes)}
    tables: dict[str, Path] = {}
    for member in walk([archive], endings):
        place = PurePosixPath(member.place)
        if place not in wanted or wanted[place] in tables:
            continue
        was_compressed = member.name != place.name.lower()
        copy = scratch / str(len(tables)) / (place.stem if was_compressed else place.name)
        copy.parent.mkdir()
        with member.open() as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        tables[wanted[place]] = copy
    return tables
