"""A world, opened from its folder."""

import hashlib
import shutil
from collections.abc import Iterable, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from parlour.arrays import Array
from parlour.errors import InputError, unknown
from parlour.files import read_bytes, read_toml
from parlour.sim.batch import MAX_ACTS, LiveBatch, Stage
from parlour.sim.kernel import acts
from parlour.sim.kernel.layout import CompiledWorld
from parlour.tables.table import Table

from . import vocabulary
from .action_table import expert_composites, missing_acts, with_actions
from .checks import problems
from .codec import Codec, Coded, write_acts
from .compile import Compiler, SpecProblem
from .lexicon import Lexicon
from .schema import Field, Schema
from .shop.inventory import Inventory
from .shop.voice import Voice
from .spec import Domain, Spec
from .spellings import read_spellings, spelling_of
from .tables import read_table
from .vocabulary import COMPOSITES, Atom

SPEC_FILE = "world.toml"


def read_spec(folder: Path) -> Spec:
    """Read and check the `world.toml` in a folder."""
    if not (folder / SPEC_FILE).is_file():
        cause = f"it has no {SPEC_FILE}" if folder.exists() else "no such folder"
        raise InputError(f"{folder} is not a world: {cause}")
    spec = read_toml(folder / SPEC_FILE, Spec)
    for problem in problems(spec):
        raise InputError(f"{folder / SPEC_FILE}: {problem}")
    return spec


def _mark_flags(domain: Domain, table: Table) -> None:
    """Before format 3, a world did not say which of its columns hold yes or no."""
    for name, column in table.columns.items():
        slot = domain.slots[name]
        if len(column.texts) < 12:
            meanings = {slot.aliases.get(text, text).lower() for text in column.texts if text}
            slot.flag = slot.flag or (bool(meanings) and meanings <= {"yes", "no"})


def _digest(folder: Path, spec: Spec) -> str:
    digest = hashlib.sha256()
    for file in [SPEC_FILE, *spec.files]:
        digest.update(read_bytes(folder / file))
    return digest.hexdigest()[:16]


class World:
    """Tables, the goals that users bring to them, and the vocabularies that follow from both."""

    def __init__(self, folder: Path, most_rows: int | None = None) -> None:
        """Given `most_rows`, a longer table is cut down to a fixed sample of that many."""
        spec = read_spec(folder)
        self.folder = folder
        self.spec = spec
        self.schema = Schema(spec)
        self.voice = Voice(spec)
        self.lexicon = Lexicon()
        self.digest = _digest(folder, spec)
        """Changes whenever any of its files does."""
        self.notes: list[str] = []
        """What was left out of the owner's tables, if the world was opened straight from them."""
        domains = self.schema.domains
        self.tables = {
            number: read_table(folder / domain.table, domain.columns, spec.format > 1, most_rows)
            for number, domain in enumerate(domains)
            if domain.table
        }
        self._spellings = {
            number: read_spellings(folder / domain.spellings)
            for number, domain in enumerate(domains)
            if domain.spellings and not most_rows  # a sample is only played in acts
        }
        if spec.format < 3:
            for number, table in self.tables.items():
                _mark_flags(domains[number], table)
        files = spec.vocabulary
        self.atoms = self._vocabulary(
            files.system_acts, vocabulary.derive_system_acts(domains, files.shorthand)
        )
        self.atom_numbers = {atom.name: number for number, atom in enumerate(self.atoms)}
        user_acts = self._vocabulary(files.user_acts, vocabulary.derive_user_acts(domains))
        try:
            compiler = Compiler(spec, self.schema, self.lexicon)
            compiled, self.positions = compiler.compile(self.tables, user_acts, self.atoms)
            self.coded_columns = compiler.index.columns
        except SpecProblem as problem:
            raise InputError(f"{folder / SPEC_FILE}: {problem}") from None
        for act in missing_acts(compiled, self.schema):
            raise InputError(f"{folder / files.system_acts}: some goals need the act {act}; add it")

        self.searches: dict[str, Any] = {}  # kept here by the agent, whose stages share them
        self._without_actions = compiled
        file = folder / files.composites
        self._listed = vocabulary.read_composites(file, self.atoms) if files.composites else []

    @classmethod
    def open(cls, folder: str | PathLike[str]) -> "World":
        """Open the world in a folder."""
        return cls(Path(folder))

    def _vocabulary(self, file: str, derived: list[str]) -> list[Atom]:
        if file:
            return vocabulary.read_atoms(self.schema, self.folder / file)
        return [vocabulary.parse_atom(self.schema, name) for name in derived]

    @cached_property
    def composites(self) -> list[tuple[int, ...]]:
        """Those that the world lists, made up to number with the expert's."""
        if len(self._listed) >= COMPOSITES:
            return self._listed
        played = expert_composites(self._without_actions, self.atoms)
        return list(dict.fromkeys(self._listed + played))[:COMPOSITES]

    @cached_property
    def arrays(self) -> CompiledWorld:
        """What the kernel runs on, with no action of several acts. Most callers need none."""
        return with_actions(self._without_actions, self.atoms, [])

    @cached_property
    def compiled(self) -> CompiledWorld:
        """The same with the whole table of acts, which may take a simulation to find."""
        return with_actions(self._without_actions, self.atoms, self.composites)

    @cached_property
    def inventories(self) -> dict[str, Inventory]:
        """For each domain that has a stock."""
        return {
            name: Inventory(domain, domain.stock, self.tables[number])
            for number, (name, domain) in enumerate(self.spec.domains.items())
            if domain.stock
        }

    def use_composites(self, composites: list[tuple[int, ...]]) -> None:
        """Take a run's action table, which its network's outputs are numbered by."""
        self.composites = composites
        self.compiled = with_actions(self._without_actions, self.atoms, composites)

    @property
    def actions(self) -> list[tuple[str, ...]]:
        """The acts, without values, that each action number stands for."""
        table = [(number,) for number in range(len(self.atoms))] + self.composites
        return [tuple(self.atoms[atom].name for atom in action) for action in table]

    @property
    def parts(self) -> Array:
        """[action, act]: which acts each action is made of."""
        parts = np.eye(len(self.atoms) + len(self.composites), len(self.atoms), dtype=bool)
        for action, composite in enumerate(self.composites, len(self.atoms)):
            parts[action, list(composite)] = True
        return parts

    def state_size(self, preset: str | None = None) -> int:
        """How many numbers a policy's input has."""
        if preset not in (None, "paper"):
            raise InputError(unknown("preset", preset, ["paper"]))
        paper = "paper" in (preset, self.spec.vocabulary.state)
        return self.positions.paper_size if paper else len(self.positions.names)

    def find(
        self, domain: str, constraints: Mapping[str, Any] | Iterable[tuple[str, Any]] = ()
    ) -> list[int]:
        """The rows that meet the constraints, in file order. A list of values means any of them."""
        number = self._table_number(domain)
        codec = Codec(self)
        coded = []
        for name, values in dict(constraints).items():
            slot = self._column(number, name)
            if slot is None:
                continue
            for value in values if isinstance(values, list | tuple | set) else [values]:
                code = codec.literal(self.schema.fields[slot], str(value))
                coded.append(Coded(code, acts.INFORM, number, slot))
        return self.search(number, coded).tolist()

    def search(self, domain: int, constraints: list[Coded], among: Array | None = None) -> Array:
        """The rows that meet coded constraints. `among` is a set of rows, as bits."""
        available = self.arrays.available.copy()
        if among is not None:
            available[domain] = among
        compiled = self.arrays._replace(available=available)
        batch = LiveBatch(compiled, 1, room=max(MAX_ACTS, len(constraints)))
        batch.over[:] = False
        write_acts(batch.dialogues.heard[0], constraints)
        batch.dialogues.topics["changed"][0, domain] = True
        batch.run(Stage.TRACK)
        matches = np.unpackbits(batch.dialogues.matches.view(np.uint8), bitorder="little")
        return np.flatnonzero(matches[: len(self.tables[domain])])

    def _column(self, domain: int, name: str) -> int | None:
        """Booking details, of whichever domain, do not narrow a search."""
        slot = self.schema.slots[domain].get(name, self.schema.find_slot(domain, name))
        if slot is not None and slot >= 0:
            return None if self.schema.fields[slot].spec.booking else slot
        if any(name in other.details for other in self.schema.domains):
            return None
        raise InputError(unknown("slot", name, self.schema.domains[domain].columns))

    def _table_number(self, domain: str) -> int:
        """The domain may be named as in `world.toml` or as in an act."""
        names = self.schema.domain_names
        number = names.index(domain) if domain in names else self.schema.find_domain(domain)
        if number is None or number not in self.tables:
            raise InputError(unknown("table", domain, [names[table] for table in self.tables]))
        return number

    def _table_with(self, domain: str, row: int) -> Table:
        table = self.tables[self._table_number(domain)]
        if not 0 <= row < len(table):
            raise InputError(f"{domain} has rows 0 to {len(table) - 1}, and no row {row}")
        return table

    def _field(self, domain: str, slot: str) -> Field:
        number = self._column(self._table_number(domain), slot)
        if number is None:
            raise InputError(f"{slot!r} is a booking detail, not a column")
        return self.schema.fields[number]

    def row(self, domain: str, number: int) -> dict[str, str]:
        """A row's cells by slot, as acts and searches spell them."""
        columns = self._table_with(domain, number).columns
        return {name: column[number] for name, column in columns.items()}

    def cell(self, domain: str, number: int, slot: str) -> str:
        """The slot may be named as in an act. An empty cell is `unknown`, as acts have it."""
        name = self._field(domain, slot).name
        return self._table_with(domain, number).columns[name][number] or "unknown"

    def codes(self, domain: str, slot: str) -> Array:
        """[row]: a column's values as the kernel compares them. Figures are TIME or more."""
        number = self.schema.domain_names.index(domain)
        first = self.arrays.slots["first_cell"][self.schema.slots[number][slot]]
        return self.arrays.cells[first : first + len(self.tables[number])]

    def shown(self, domain: str, row: int, slot: str) -> str:
        """A cell as the owner's table wrote it, such as "$60" for 60. An empty cell is ""."""
        field = self._field(domain, slot)
        cell = self._table_with(domain, row).columns[field.name][row]
        return spelling_of(self._spellings.get(field.domain, {}), field, cell, row)

    def shown_row(self, domain: str, row: int) -> dict[str, str]:
        """A row as the owner's table wrote it, under that table's own headers."""
        about = self.schema.domains[self._table_number(domain)]
        return {
            about.slots[name].header or name: self.shown(domain, row, name)
            for name in about.columns
        }

    def describe(self, preset: str | None = None) -> dict[str, Any]:
        """The facts that `world show` prints."""
        rows = {number: len(table) + table.left_out for number, table in self.tables.items()}
        return {
            "name": self.spec.name,
            "about": self.spec.about,
            "state_size": self.state_size(preset),
            "paper_state_size": self.positions.paper_size,
            "acts": len(self.atoms),
            "actions": len(self.actions),
            "domains": {
                name: {
                    "rows": rows.get(number, 0),
                    "search": domain.searched,
                    "request": domain.requested,
                    "book": domain.details,
                }
                for number, (name, domain) in enumerate(self.spec.domains.items())
            },
        }

    def copy_to(self, folder: Path) -> None:
        """Copy its files into a new folder."""
        folder.mkdir()
        for name in [SPEC_FILE, *self.spec.files]:
            shutil.copyfile(self.folder / name, folder / name)
