"""Which values a booking's details may have."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta

from parlour.dialogue.acts import Act, Notice, notice
from parlour.sim.kernel import acts as kernel
from parlour.tables.values.almanac import WEEKDAYS
from parlour.world.lexicon import Lexicon
from parlour.world.shop.contacts import checked_contact
from parlour.world.spec import Slot
from parlour.world.world import World

MAX_COUNT = 100_000


def faults(world: World, domain: str, details: dict[str, str], now: datetime) -> list[Act]:
    """A notice for each detail that cannot be booked."""
    slots = world.spec.domains[domain].slots
    lexicon = Lexicon(world.lexicon)
    codes = {name: lexicon.encode(slots[name], value) for name, value in details.items()}
    found = [
        notice(Notice.NOT_ALLOWED, domain, name, details[name])
        for name, code in codes.items()
        if not _is_allowed(lexicon, slots[name], details[name], code)
    ]
    if found:
        return found
    days = {name: code - kernel.DATE for name, code in codes.items() if slots[name].kind == "date"}
    found = [
        notice(Notice.PAST, domain, name) for name, day in days.items() if day < now.toordinal()
    ]
    if now.toordinal() in days.values():
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        found += [
            notice(Notice.PAST, domain, name)
            for name, code in codes.items()
            if slots[name].kind == "time" and midnight + timedelta(minutes=code - kernel.TIME) < now
        ]
    return found


def clashes(world: World, domain: str, row: int, details: dict[str, str]) -> list[Act]:
    """A notice for a date on which a weekly row, such as a Monday class, does not take place."""
    slots = world.spec.domains[domain].slots
    cells = world.row(domain, row)
    days = [cell for name, cell in cells.items() if slots[name].words == "day"]
    if not days or days[0].lower() not in WEEKDAYS:
        return []
    return [
        notice(Notice.WRONG_DAY, domain, name, days[0])
        for name, value in details.items()
        if slots[name].kind == "date"
        and date.fromisoformat(value).weekday() != WEEKDAYS[days[0].lower()]
    ]


def sound(world: World, domain: str, details: Mapping[str, str], now: datetime) -> dict[str, str]:
    """Those of the details that could be booked, each taken by itself."""
    return {
        name: value
        for name, value in details.items()
        if value and not faults(world, domain, {name: value}, now)
    }


def tidied(world: World, domain: str, details: Mapping[str, str]) -> dict[str, str]:
    """Without the empty ones, and with contacts in the form in which they are kept."""
    slots = world.spec.domains[domain].slots
    return {
        name: (slots[name].contact and checked_contact(slots[name], value)) or value
        for name, value in details.items()
        if value
    }


def _is_allowed(lexicon: Lexicon, slot: Slot, value: str, code: int) -> bool:
    """Listed text is all that there is. Listed figures are examples, unless the list is closed."""
    if slot.contact:
        return checked_contact(slot, value) is not None
    listed = [lexicon.encode(slot, text) for text in slot.values]
    if listed and (slot.closed or slot.kind == "text"):
        return code in listed
    if listed and all(map(_is_count, listed)):
        return _is_count(code)
    return code >= (kernel.TEXT if slot.kind == "text" else kernel.TIME)


def _is_count(code: int) -> bool:
    count, fraction = divmod(code - kernel.NUMBER, kernel.NUMBER_SCALE)
    return 1 <= count <= MAX_COUNT and not fraction
