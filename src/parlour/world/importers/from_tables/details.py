"""The slots that `--book` adds."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from parlour.errors import InputError, unknown
from parlour.tables.values import parse_date, parse_number, parse_time
from parlour.tables.words import fold
from parlour.world.importers.choices import Choices
from parlour.world.importers.town import DAYS

# Their values are only examples, for simulated users to choose from.
_COUNT = {"kind": "number", "values": [*range(1, 9)]}
_TIMES = [f"{hour}:{'30' if hour % 2 else '00'}" for hour in range(9, 22)]
_DATES = [str(date(2030, 1, 5) + timedelta(47 * step)) for step in range(8)]
_NAMES = ["Jo Bloggs", "Jane Doe", "John Smith", "Mary Major", "Richard Roe"]
_EMAILS = [f"{name.split()[0].lower()}@example.org" for name in _NAMES]
_PHONES = [f"+447700900{number}" for number in range(101, 106)]  # a range set aside for fiction
DETAILS: dict[str, dict[str, Any]] = {
    "people": {"words": "number of people", "phrase": "for {} people", **_COUNT},
    "guests": {"words": "number of guests", "phrase": "for {} guests", **_COUNT},
    "nights": {"words": "number of nights", "phrase": "for {} nights", **_COUNT},
    "quantity": {"phrase": "{} of them", **_COUNT},
    "day": {"phrase": "on {}", "values": DAYS},
    "time": {"phrase": "at {}", "kind": "time", "values": _TIMES},
    "date": {"phrase": "on {}", "kind": "date", "values": _DATES},
    "name": {"contact": "name", "words": "name", "phrase": "under the name {}", "values": _NAMES},
    "email": {
        "contact": "email",
        "words": "email address",
        "phrase": "with the email {}",
        "values": _EMAILS,
    },
    "phone": {
        "contact": "phone",
        "words": "phone number",
        "phrase": "with the phone number {}",
        "values": _PHONES,
    },
}


def details_of(choices: Choices, columns: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The settings of each detail, under a name that no column has."""
    taken = {*map(fold, columns), "name"}  # a booking's own `name` is its row's
    details = {}
    for name, settings in map(detail_of, choices.book):
        prefix = "customer" if "contact" in settings else "booking"
        is_phone = settings.get("contact") == "phone"
        region = {"phone_region": choices.phone_region.upper()} if is_phone else {}
        own = f"{prefix} {name}" if fold(name) in taken else name
        details[own] = {"booking": True, **settings, **region}
    return details


def detail_of(given: str) -> tuple[str, dict[str, Any]]:
    """The name and the settings of a built-in detail, or of the closed list NAME=a,b,c."""
    name, _, listed = (part.strip() for part in given.partition("="))
    settings = DETAILS.get(name.lower(), {})
    values = [value.strip() for value in listed.split(",") if value.strip()]
    if values and name:
        settings = {} if "contact" in settings else settings
        return name, {**settings, "kind": kind_of(values), "values": values, "closed": True}
    if not settings:
        raise InputError(f"--book: {unknown('detail', name, DETAILS)} (or list values: {name}=a,b)")
    return name.lower(), settings


def kind_of(values: list[str]) -> str:
    """The kind of slot that holds all these values."""
    for kind, parse in (("number", parse_number), ("time", parse_time), ("date", parse_date)):
        if all(parse(value) is not None for value in values):
            return kind
    return "text"
