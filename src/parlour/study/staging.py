"""What a job reads from this machine's disk, and how its paths change when it runs on another."""

import json
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from os.path import isfile
from pathlib import Path
from typing import IO, Any

from parlour.archives.archive import files_under
from parlour.corpora import coco
from parlour.files import write_text
from parlour.recipes.kinds import RECIPES, recipe_named
from parlour.runs.folder import Run
from parlour.store.folder import ID_FILE
from parlour.store.sqlite_file import STORE_FILE

from .plan import Job

CONFIG = "config.json"
# What customers said stays on this machine. A run that 0.3 served may still hold its store.
PRIVATE = (STORE_FILE, ID_FILE)

Bundle = tuple[Path, ...]  # paths that travel together, and keep their places among each other


def folders_of(job: Job) -> dict[str, Path]:
    """The worlds, runs and models that it names, and the models that those runs name in turn."""
    named = [word for word in job.arguments if _is_ours(word)]
    for run in _runs(named):
        named += filter(_is_ours, _strings(run.config.get("settings")))
    return {word: Path(word).resolve() for word in named}


def corpora_of(job: Job) -> Iterator[tuple[list[str], Bundle]]:
    """Each list of paths that it or its runs have as --data, with all that is read for it."""
    runs = _runs(word for word in job.command if _is_ours(word))
    after_flag = job.command[job.command.index("--data") + 1 :] if "--data" in job.command else ()
    lists = [run.config.get("settings", {}).get("data", []) for run in runs]
    lists.append([*takewhile(lambda word: not word.startswith("--"), after_flag)])
    recipes = {job.command[1], *(run.config["recipe"] for run in runs)} & RECIPES.keys()
    finds_photos = any(RECIPES[name].finds_photos for name in recipes)
    for words in lists:
        if words := [word for word in words if Path(word).exists()]:
            paths = [Path(word).resolve() for word in words]
            beside = [*coco.nearby(paths), *coco.boxes_beside(paths)] if finds_photos else []
            yield words, (*dict.fromkeys([*paths, *beside]),)


def _is_ours(word: str) -> bool:
    return any(isfile(Path(word, name)) for name in (CONFIG, "world.toml"))  # noqa: PTH113


def _runs(folders: Iterable[str]) -> list[Run]:
    """A Hugging Face model's folder has a config too."""
    is_run = (folder for folder in folders if Path(folder, "result.json").exists())
    return [Run(Path(folder)) for folder in is_run if recipe_named(folder) in RECIPES]


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
    elif isinstance(value, str) and value:
        yield value


def pack(bundle: Bundle, file: IO[bytes]) -> None:
    """Write the bundle's files to a tar archive, under their whole paths. No store goes in."""
    with tarfile.open(fileobj=file, mode="w", dereference=True) as archive:
        for path in dict.fromkeys(files_under(*bundle)):
            if not path.name.startswith(PRIVATE):
                archive.add(path, under(Path(), path))


def unpack(file: IO[bytes], root: Path) -> None:
    """Extract what `pack` wrote, under `root`."""
    with tarfile.open(fileobj=file) as archive:
        archive.extractall(root, filter="data")  # which writes nothing outside the root


def under(root: Path, path: Path) -> Path:
    """Where an absolute path lies once it is unpacked under `root`."""
    return root / path.relative_to(path.anchor)


def readdress(folder: Path, moves: Mapping[str, str]) -> None:
    """Put the new paths into a run's config and result."""

    def moved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: moved(part) for key, part in value.items()}
        if isinstance(value, list):
            return [*map(moved, value)]
        return moves.get(value, value) if isinstance(value, str) else value

    if (folder / "result.json").exists():
        for file in (folder / CONFIG, folder / "result.json"):
            write_text(file, json.dumps(moved(json.loads(file.read_bytes())), indent=2) + "\n")
