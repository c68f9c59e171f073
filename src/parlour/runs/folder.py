"""A run: a folder that stands alone, is written atomically and is never overwritten."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from parlour.errors import InputError, first_problem, malformed
from parlour.files import new_folder, read_text, require_unused, write_text

RUN_FORMAT = 1
LEXICON = "lexicon.safetensors"  # what the training data fixed, such as the vocabulary
MET = "met.safetensors"  # marks of what was trained or validated on, which no score may include


class StoredRecipe(Protocol):
    """What a run needs of a recipe's class to read its settings back."""

    name: ClassVar[str]
    former_defaults: ClassVar[Mapping[str, Any]]


Settings = TypeVar("Settings", bound=StoredRecipe)


class Run:
    """A run's folder, which is checked when opened. It can stand wherever a path can."""

    def __init__(self, folder: Path) -> None:
        self.config_file = folder / "config.json"
        self._keep_in(folder)
        if not self.config_file.is_file():
            cause = "it has no config.json" if folder.exists() else "no such folder"
            raise InputError(f"{folder} is not a run: {cause}")
        self.config = _read_json(self.config_file)
        stored = self.config.get("format")
        if not isinstance(stored, int):
            raise InputError(f"{self.config_file}: not a run's config: it has no format version")
        if stored > RUN_FORMAT:
            raise InputError(f"{self.config_file}: format {stored} needs a newer Parlour")

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def _keep_in(self, folder: Path) -> None:
        self.folder = folder
        self.weights = folder / "weights.safetensors"
        self.checkpoint = folder / "checkpoint.safetensors"
        self.report = folder / "report.html"
        self._result = folder / "result.json"

    def stage(self, name: str) -> "Run":
        """A folder within, with weights, metrics and a result of its own, and the run's config."""
        stage = copy(self)
        stage._keep_in(self.folder / name)
        return stage

    @classmethod
    def create(
        cls,
        folder: Path,
        config: dict[str, Any],
        write_files: Callable[[Path], object] = lambda folder: None,
        result: dict[str, Any] | None = None,
    ) -> "Run":
        """Given a result, the run is finished from the start: a score with no training."""
        require_no_run(folder)
        with new_folder(folder) as draft:
            write_files(draft)
            _write_json(draft / "config.json", {"format": RUN_FORMAT, **config})
            if result:
                _write_json(draft / "result.json", result)
        return cls(folder)

    def recipe(self, *kinds: type[Settings]) -> Settings:
        """The stored settings, as whichever of these recipes has the run's `name`."""
        by_name = {kind.name: kind for kind in kinds}
        name = str(self.config.get("recipe"))
        if name not in by_name:
            cause = f"this needs a run of {', '.join(by_name)}, not of {name!r}"
            raise InputError(f"{self.config_file}: {cause}")
        kind = by_name[name]
        settings = self.config.get("settings")
        if isinstance(settings, dict):
            settings = _with_defaults(settings, kind.former_defaults)
        try:
            return TypeAdapter(kind).validate_python(settings)
        except ValidationError as error:
            raise InputError(f"{self.config_file}: settings: {first_problem(error)}") from None

    def require_weights(self) -> None:
        """Refuse a run that was stopped before its first validation."""
        if not self.weights.exists():
            raise InputError(f"{self.weights} is missing; try `parlour resume {self.folder}`")

    def require_data(self, digest: str, paths: Sequence[Path]) -> None:
        """Refuse data other than what the run was created with."""
        if digest != self.config.get("data_digest"):
            places = ", ".join(map(str, paths)) or "the generated data"
            raise InputError(f"{places}: changed since {self.folder} was begun")

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Hold the run's lock, so that no second process trains it."""
        try:
            lock = FileLock(self.folder / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"{self.folder} is being trained by another process") from None
        with lock:
            yield

    def write_metrics(self, history: list[dict[str, Any]]) -> None:
        """Replace metrics.jsonl, with a line for each point."""
        write_text(self.folder / "metrics.jsonl", "".join(json.dumps(m) + "\n" for m in history))

    def read_metrics(self) -> list[dict[str, Any]]:
        """The points of the learning curve so far."""
        path = self.folder / "metrics.jsonl"
        with malformed(f"{path}: not JSON Lines"):
            return [*map(json.loads, read_text(path).splitlines())] if path.exists() else []

    @property
    def result(self) -> dict[str, Any] | None:
        """What training ended with, or None while it is unfinished."""
        return _read_json(self._result) if self._result.exists() else None

    def finish(self, result: dict[str, Any]) -> None:
        """Write the result, which marks the run as finished, and drop its checkpoint."""
        _write_json(self._result, result)
        self.checkpoint.unlink(missing_ok=True)


def require_no_run(folder: Path) -> None:
    """Refuse a folder that holds anything, and say so if that is a run."""
    if (folder / "config.json").exists():
        raise InputError(
            f"{folder} already holds a run; choose another --out, "
            f"or continue it with `parlour resume {folder}`"
        )
    require_unused(folder)


def _read_json(path: Path) -> dict[str, Any]:
    with malformed(f"{path}: not JSON"):
        content = json.loads(read_text(path))
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected a JSON object")
    return content


def _write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps(content, indent=2) + "\n")


def _with_defaults(settings: dict[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """A group of settings gets its own defaults likewise."""
    merged = {**defaults, **settings}
    for name, group in defaults.items():
        if isinstance(group, Mapping) and isinstance(settings.get(name), dict):
            merged[name] = _with_defaults(settings[name], group)
    return merged
