"""The dialogues that a long scoring has finished, so that it can go on after it was stopped."""

import json
from pathlib import Path
from typing import Any

from parlour.errors import InputError, malformed

Record = dict[str, Any]


class Journal:
    """A JSON Lines file: the settings, and then a line for each dialogue as soon as it ends."""

    def __init__(self, path: Path, settings: Record) -> None:
        self.path = path
        self._settings = settings
        self.records: dict[tuple[int, int], Record] = {}
        """Those of earlier runs, by the dialogue's number and trial."""
        if path.exists():
            self._read()

    def add(self, record: Record) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            if not file.tell():
                file.write(json.dumps(self._settings) + "\n")
            file.write(json.dumps(record) + "\n")

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{self.path} {cause}; delete it to start again, or give another --save")

    def _read(self) -> None:
        content = self.path.read_bytes()
        whole = content[: content.rfind(b"\n") + 1]  # a kill may have cut the last line short
        if whole:
            with malformed(f"{self.path}: not the journal of a scoring"):
                settings, *records = map(json.loads, whole.splitlines())
                changed = [name for name, now in self._settings.items() if settings[name] != now]
                self.records = {(record["id"], record["trial"]): record for record in records}
            if changed:
                raise self.refusal(f"was begun with another {changed[0].replace('_', ' ')}")
        with self.path.open("rb+") as file:
            file.truncate(len(whole))
