"""XML as a stream, with no entities and nothing external."""

import codecs
import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError

# XML 1.0 forbids these characters, even as references. Real dumps have them all the same.
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_CONTROLS_TO_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_FORBIDDEN_REFERENCE = re.compile(
    rb"&#(?:x0*(?:[0-8BCEF]|1[0-9A-F]|D[89A-F][0-9A-F]{2}|FFF[EF])|0*(?:[0-8]|1[124-9]|2\d|3[01]));",
    re.I,
)
_UNFINISHED_REFERENCE = re.compile(rb"&#?\w{0,16}\Z")
_UTF_16 = {  # by a file's first two bytes
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}


def elements(entry: ArchiveEntry, tag: str) -> Iterator[Element]:
    """Yield the elements with this tag. Each is forgotten once the next is asked for."""
    try:
        with entry.open() as file:
            events = iterparse(_LegalXml(file), ("start", "end"))
            _, root = next(events)
            for event, element in events:
                if event == "end" and element.tag == tag:
                    yield element
                    root.clear()
    except DefusedXmlException:
        raise InputError(f"{entry.place}: XML that declares entities is not read") from None
    except (ParseError, LookupError) as error:  # the second, for an unknown encoding
        raise InputError(f"{entry.place}: not XML, or cut short: {error}") from None


class _LegalXml:
    """A file with a space in place of each forbidden character."""

    def __init__(self, file: IO[bytes]) -> None:
        opening = file.read(2)
        file.seek(0)
        encoding = _UTF_16.get(opening)
        self.is_utf_16 = encoding is not None
        self.file = codecs.EncodedFile(file, "utf-8", encoding) if encoding else file
        self.held_back = b""

    def read(self, size: int) -> bytes | str:
        block = self.file.read(size)
        data = self.held_back + block
        unfinished = _UNFINISHED_REFERENCE.search(data[-18:]) if block else None
        self.held_back = unfinished[0] if unfinished else b""
        data = data.removesuffix(self.held_back)
        data = _FORBIDDEN_REFERENCE.sub(b" ", data.translate(_CONTROLS_TO_SPACES))
        # Given a string, the parser ignores the encoding that the file declares.
        return data.decode() if self.is_utf_16 else data
