"""Lines of text from a stream of bytes, too long to decode in one piece."""

import io
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO

from parlour.errors import InputError
from parlour.files import encoding_of

MAX_LINE = 2**24  # characters
SAMPLE = 2**18  # bytes by which an encoding is known


def decoded_lines(file: IO[bytes], place: str) -> Iterator[str]:
    """Stream a file's lines, each with its ending.

    ASCII reads the same in every encoding but UTF-16. So the encoding is chosen at the first line
    that is not ASCII, however late that comes.
    """
    opening = file.read(4)
    file.seek(0)
    is_utf_16 = b"\0" in opening or opening.startswith((b"\xff\xfe", b"\xfe\xff"))
    lines = _utf_16_lines(file, place) if is_utf_16 else _byte_lines(file, place)
    number = 0
    try:
        for number, line in enumerate(lines, 1):  # noqa: B007
            yield line
    except UnicodeError:
        raise InputError(f"{place}, after line {number}: not text; save it as UTF-8") from None


def _utf_16_lines(file: IO[bytes], place: str) -> Iterator[str]:
    sample = file.read(SAMPLE)
    file.seek(0)
    if len(sample) == SAMPLE:
        sample = sample[: sample.rfind(b"\n") // 2 * 2] or sample  # not inside a surrogate pair
    return _split(file, encoding_of(sample, place), place)


def _byte_lines(file: IO[bytes], place: str) -> Iterator[str]:
    lines = _split(file, "latin-1", place)  # which keeps every byte as it is
    for line in lines:
        if not line.isascii():
            break
        yield line
    else:
        return
    sample = _take(chain([line], lines), SAMPLE)
    encoding = encoding_of("".join(sample).encode("latin-1"), place)
    for line in chain(sample, lines):
        yield line if line.isascii() else line.encode("latin-1").decode(encoding)


def _take(lines: Iterable[str], characters: int) -> list[str]:
    taken = []
    for line in lines:
        taken.append(line)
        characters -= len(line)
        if characters <= 0:
            break
    return taken


def _split(file: IO[bytes], encoding: str, place: str) -> Iterator[str]:
    with io.TextIOWrapper(file, encoding, newline="") as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                raise InputError(f"{place}, line {number}: over {MAX_LINE:,} characters")
            yield line
