"""Reading the text files that people edit, and writing so that a crash loses nothing."""

import codecs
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
from itertools import dropwhile, islice
from pathlib import Path
from typing import IO, Any, TypeVar

from charset_normalizer import from_bytes
from pydantic import BaseModel, ValidationError

from parlour.errors import InputError, first_problem, malformed

Model = TypeVar("Model", bound=BaseModel)
LEGACY_ENCODING = "cp1252"
ENCODINGS = ["utf_8", "utf_16", LEGACY_ENCODING]
_UTF_8_AS_LEGACY = re.compile("[ÃÂ][\xa0-\xbf]|â€[™œ“”¦]")
_RIVAL_ENCODINGS = (
    *(f"cp125{number}" for number in range(8)),  # Windows, from Polish to Baltic
    *("cp874", "koi8_r", "mac_roman", "gb18030", "big5", "cp932", "cp949", "euc_jp"),
)
_CLEAR_LEAD = 0.015  # in chardet's confidence; a few names or symbols fit many encodings alike
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_FORMULA = re.compile(r"'*\s*[=+@-]")


def read_bytes(path: Path) -> bytes:
    """A missing file is bad input."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    return path.read_bytes()


def read_text(path: Path) -> str:
    """In whichever of the usual encodings it was saved."""
    return decode(read_bytes(path), path)


def writing_lines(path: Path, compressed: bool) -> IO[str]:
    """Open a file to write UTF-8 to, through gzip if `compressed`."""
    opener: Any = partial(gzip.open, compresslevel=4) if compressed else open
    return opener(path, "wt", encoding="utf-8")


def read_toml(path: Path, schema: type[Model]) -> Model:
    """A setting that the schema refuses is reported by its name."""
    with malformed(f"{path}: not TOML"):
        content = tomllib.loads(read_text(path))
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from None


def decode(data: bytes, place: object) -> str:
    """The text in these bytes, without any byte order mark."""
    return data.decode(encoding_of(data, place)).removeprefix("\ufeff")


def encoding_of(
    data: bytes, place: object, given: str | None = None, cure: str = "save it as UTF-8"
) -> str:
    """The first of the usual encodings that fits, or else the one given.

    Ranking them by looks would garble emoji and symbols. Nearly any bytes fit Windows-1252, so
    that is taken only for text that then looks Western.
    """
    if given:
        return _checked(given, data, place)
    fits = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if not fits:
        raise InputError(f"{place}: not text in UTF-8, UTF-16 or Windows-1252; {cure}")
    fit = min(fits, key=lambda fit: ENCODINGS.index(fit.encoding))
    if fit.encoding == LEGACY_ENCODING and _is_garbled(data):
        raise InputError(f"{place}: its encoding is unclear, or it mixes two; {cure}")
    return "utf-8-sig" if fit.encoding == "utf_8" else fit.encoding


def _checked(encoding: str, data: bytes, place: object) -> str:
    try:
        data.decode(encoding)
    except LookupError:
        raise InputError(f"--encoding: unknown encoding {encoding!r}; one is cp1251") from None
    except UnicodeError as error:
        raise InputError(f"{place}: not text in {encoding}: {error}") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


def _is_garbled(data: bytes) -> bool:
    """Whether, as Windows-1252, it has pieces of UTF-8 or reads clearly worse than otherwise."""
    if _UTF_8_AS_LEGACY.search(data.decode(LEGACY_ENCODING)):
        return True
    import chardet  # slow to import, and most text is UTF-8

    lines = dropwhile(lambda line: line.isascii(), io.BytesIO(data))
    sample = b"".join(islice(lines, 2_000))
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_RIVAL_ENCODINGS)
    western = sample.decode(LEGACY_ENCODING)
    return not any(
        sample.decode(guess["encoding"] or LEGACY_ENCODING, "replace") == western
        for guess in guesses
        if guess["confidence"] >= guesses[0]["confidence"] - _CLEAR_LEAD
    )


def lines_in(data: bytes, encoding: str) -> Iterator[str]:
    """Each with its ending."""
    return io.TextIOWrapper(io.BytesIO(data), encoding, newline="")


def well_formed(text: str) -> str:
    """JSON can spell half a character, which no file could then hold."""
    return text.encode(errors="replace").decode()


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run text that begins like a formula."""
    return "'" + text if _FORMULA.match(text) else text


def from_spreadsheet_text(text: str) -> str:
    """Undo `spreadsheet_text`."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")


def drop_drafts(folder: Path, name: str = "*") -> None:
    """Those that killed processes left. The caller must be the only one that writes them."""
    for draft in folder.glob(f".{name}.*draft"):
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A full disk's error names no file, and a draft's name would mean nothing to a user."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM or ".draft" in str(error.filename):
            error.filename = str(path)
            error.filename2 = None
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
    """Write UTF-8, whole or not at all."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def require_absent(path: Path) -> None:
    """Refuse to overwrite a file."""
    if path.exists():
        raise InputError(f"{path} already exists and is never overwritten")


def require_unused(folder: Path) -> None:
    """Refuse a folder that has anything in it."""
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
