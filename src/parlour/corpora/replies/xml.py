"""XML as a stream, with no entities and nothing external."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from parlour.archives.archive import Entry
from parlour.errors import InputError


def elements(entry: Entry, tag: str) -> Iterator[Element]:
    """Each is forgotten once the next is asked for."""
    try:
        with entry.open() as file:
            events = iterparse(file, ("start", "end"))
            _, root = next(events)
            for event, element in events:
                if event == "end" and element.tag == tag:
                    yield element
                    root.clear()
    except DefusedXmlException:
        raise InputError(f"{entry.place}: XML that declares entities is not read") from None
    except (ParseError, LookupError) as error:  # the second, for an unknown encoding
        raise InputError(f"{entry.place}: not XML, or cut short: {error}") from None
