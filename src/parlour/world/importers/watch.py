"""Notices when the owner's rows have changed, and opens the world anew on them."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

from parlour.errors import InputError
from parlour.tables.sources import RowSource, fingerprint
from parlour.world.world import SPEC_FILE, World, read_spec

from . import open_tables
from .choices import Choices


class Watch(ABC):
    """Make it before the world is first opened, so that no change falls between the two."""

    def __init__(self, sources: Sequence[RowSource]) -> None:
        self.sources = list(sources)
        self._seen = self._fingerprints()

    def newer(self, world: World) -> World | None:
        """The world with today's rows, if they have changed. Bad rows are refused only once."""
        seen = self._seen
        self._seen = []  # a database that fails now may have failed the last reading too
        found = self._seen = self._fingerprints()
        if found == seen:
            return None
        newer = self._open(world)
        if self._files_changed_since(found) or newer.digest == world.digest:
            return None
        if (newer.atoms, newer.positions.names) != (world.atoms, world.positions.names):
            raise InputError(f"{self.sources[0]}: its slots have changed, which needs a restart")
        newer.use_composites(world.composites)
        return newer

    @abstractmethod
    def _open(self, world: World) -> World:
        """The world as its sources have it now."""

    def _fingerprints(self) -> list[Hashable]:
        return [fingerprint(source) for source in self.sources]

    def _files_changed_since(self, found: list[Hashable]) -> bool:
        """A file that is still being written would lack rows. The next look reads it again."""
        pairs = zip(self.sources, found, strict=True)
        return any(isinstance(own, Path) and fingerprint(own) != seen for own, seen in pairs)


class TableWatch(Watch):
    """Of the owner's files or database. What was decided about their columns stands."""

    def __init__(self, sources: Sequence[RowSource], choices: Choices) -> None:
        super().__init__(sources)
        self.choices = choices

    def _open(self, world: World) -> World:
        return open_tables(self.sources, replace(self.choices, like=world.folder))


class FolderWatch(Watch):
    """Of a world's own folder, whose tables and wording the owner may edit."""

    def __init__(self, folder: Path) -> None:
        super().__init__([folder / file for file in [SPEC_FILE, *read_spec(folder).files]])
        self.folder = folder

    def _open(self, world: World) -> World:
        return World(self.folder)
