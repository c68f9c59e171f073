"""Folders that are made once from some files, and kept."""

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from parlour.archives.archive import files_under
from parlour.files import drop_drafts, new_folder
from parlour.places import cache_folder

PREPARATION = 2  # raised with any change to what a reader or a feature yields


def cached(key: object, paths: Iterable[Path], fill: Callable[[Path], None]) -> Path:
    """Return the folder that `fill` makes, once, for this key and these files."""
    cache = Path(os.environ.get("PARLOUR_CACHE") or cache_folder() / "prepared")
    folder = cache / signature(key, paths)
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            drop_drafts(cache, folder.name)
            with new_folder(folder) as draft:
                fill(draft)
    return folder


def signature(key: object, paths: Iterable[Path]) -> str:
    """Hash a key with the place, size and time of every file under these paths."""
    digest = hashlib.sha256(repr((PREPARATION, key)).encode())
    for file in files_under(*paths):
        status = file.stat()
        digest.update(repr((str(file.resolve()), status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()[:24]
