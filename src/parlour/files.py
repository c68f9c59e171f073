"""Reading the text files that people edit, and writing so that a crash loses nothing."""

import errno
import gzip
import io
import math
import os
import re
import secrets
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

from charset_normalizer import CharsetMatch, from_bytes
from pydantic import BaseModel, ValidationError

from parlour.errors import InputError, first_problem, malformed

Model = TypeVar("Model", bound=BaseModel)
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_FORMULA = re.compile(r"'*\s*[=+@-]")


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    return path.read_bytes()


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def writing_lines(path: Path, compressed: bool) -> IO[str]:
    opener: Any = partial(gzip.open, compresslevel=4) if compressed else open
    return opener(path, "wt", encoding="utf-8")


def read_toml(path: Path, schema: type[Model]) -> Model:
    with malformed(f"{path}: not TOML"):
        content = tomllib.loads(read_text(path))
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from None


def decode(data: bytes, place: object) -> str:
    return str(_as_text(data, place))


def encoding_of(beginning: bytes, place: object) -> str:
    encoding = _as_text(beginning, place).encoding
    return "utf-8-sig" if encoding == "utf_8" else encoding


def text_lines(data: bytes, place: object) -> Iterator[str]:
    """Each with its ending."""
    return lines_in(data, encoding_of(data, place))


def lines_in(data: bytes, encoding: str) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding, newline="")


def _as_text(data: bytes, place: object) -> CharsetMatch:
    """The first of the encodings that fits. Ranking by looks would garble emoji and symbols."""
    fits = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if not fits:
        raise InputError(f"{place}: not a text file; save it as UTF-8")
    return min(fits, key=lambda fit: ENCODINGS.index(fit.encoding))


def well_formed(text: str) -> str:
    """JSON can spell half a character, which no file could then hold."""
    return text.encode(errors="replace").decode()


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run text that begins like a formula."""
    return "'" + text if _FORMULA.match(text) else text


def from_spreadsheet_text(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")


def drop_drafts(folder: Path, name: str = "*") -> None:
    """Those that killed processes left. The caller must be the only one that writes them."""
    for draft in folder.glob(f".{name}.*draft"):
        shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A full disk's error names no file, and a draft's name would mean nothing to a user."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM or ".draft" in str(error.filename):
            error.filename, error.filename2 = str(path), None
        raise


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to; it takes the place of `path` only once it is whole."""
    draft = _draft_of(path)
    try:
        with _naming(path):
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def require_absent(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} already exists and is never overwritten")


def require_unused(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} already exists and is never overwritten; choose another --out")


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yield a folder to fill; it appears as `folder` only once it is whole."""
    require_unused(folder)
    folder = folder.resolve()
    if folder == Path.cwd():
        raise InputError("--out cannot be the current folder; name a new one")
    draft = _draft_of(folder)
    try:
        with _naming(folder):
            draft.mkdir(parents=True)
            yield draft
            require_unused(folder)  # another process may have been quicker
            draft.replace(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
