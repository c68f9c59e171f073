"""What the schema cannot say: that the parts of a `world.toml` fit one another."""

from collections import Counter
from collections.abc import Iterable, Iterator

from parlour.errors import unknown
from parlour.tables.values.almanac import WEEKDAYS

from .shop.contacts import is_phone_region
from .shop.voice import voice_problems
from .spec import Domain, Link, Slot, Spec, Stock, split_names

RESERVED_DOMAINS = {"general", "booking"}
RESERVED_SLOTS = {"none", "choice", "ref", "notbook"}


def problems(spec: Spec) -> Iterator[str]:
    """Each with its place in the file."""
    yield from _labels("domains", spec.domains, RESERVED_DOMAINS)
    yield from _sets("orders", spec.orders, "domain", spec.domains)
    if any(not split_names(order) for order in spec.orders):
        yield "orders: a goal needs at least one domain"
    tables = [name for name, domain in spec.domains.items() if domain.table]
    yield from _known("vocabulary.counted", spec.vocabulary.counted or [], "table", tables)
    for name, domain in spec.domains.items():
        yield from _domain(f"domains.{name}", domain)
    yield from voice_problems(spec)
    for number, link in enumerate(spec.links):
        yield from _link(f"links.{number}", link, spec)


def _known(place: str, names: Iterable[str], kind: str, known: Iterable[str]) -> Iterator[str]:
    for name in names:
        if name not in known:
            yield f"{place}: {unknown(kind, name, known)}"


def _sets(place: str, weights: dict[str, float], kind: str, known: Iterable[str]) -> Iterator[str]:
    for names in map(split_names, weights):
        yield from _known(place, names, kind, known)
        if len(set(names)) < len(names):
            yield f"{place}: {', '.join(names)!r} names a {kind} twice"
    if not any(weights.values()):
        yield f"{place}: every weight is 0"


def _labels(
    place: str, parts: dict[str, Slot] | dict[str, Domain], reserved: set[str]
) -> Iterator[str]:
    uses = Counter(part.act.casefold() for part in parts.values())
    for name, part in parts.items():
        if "," in name or not name.strip():
            yield f"{place}: {name!r} must be a name without commas"
        if uses[part.act.casefold()] > 1 or part.act.casefold() in reserved:
            yield f"{place}.{name}: the act name {part.act!r} is taken; set `act` to another"


def _domain(place: str, domain: Domain) -> Iterator[str]:
    yield from _labels(f"{place}.slots", domain.slots, RESERVED_SLOTS)
    yield from _known(f"{place}.key", filter(None, [domain.key]), "slot", domain.columns)
    yield from _sets(f"{place}.constraints", domain.constraints, "search slot", domain.searched)
    yield from _known(f"{place}.together", domain.together, "slot", domain.columns)
    for need in domain.needs:
        yield from _known(f"{place}.needs", split_names(need), "search slot", domain.searched)
    if domain.venue and not domain.key:
        yield f"{place}: a venue needs a `key`, the slot that names it"
    if domain.key and domain.key in domain.slots and domain.slots[domain.key].separator:
        yield f"{place}: the key names one row, so it has no `separator`"
    if domain.spellings and not domain.table:
        yield f"{place}: `spellings` needs a `table`"
    if domain.variants and not domain.key:
        yield f"{place}: `variants` needs a `key`"
    if domain.book and not domain.details:
        yield f"{place}.book: no slot has `booking = true`"
    if domain.details and not domain.table:
        yield f"{place}: a service has no bookings; its search slots make up the order"
    if domain.stock:
        yield from (f"{place}.stock: {problem}" for problem in _stock(domain.stock, domain))
    if len(domain.contacts) < sum(bool(slot.contact) for slot in domain.slots.values()):
        yield f"{place}: two slots have the same `contact`"
    for constraints in domain.constraints:
        if domain.book < 1 and not set(domain.requested) - set(split_names(constraints)):
            yield f"{place}: a goal constrained by {constraints!r} has nothing left to request"
    for name, slot in domain.slots.items():
        for problem in _slot(slot, domain):
            yield f"{place}.slots.{name}: {problem}"


def _stock(stock: Stock, domain: Domain) -> Iterator[str]:
    counts = [name for name in (stock.units, stock.nights) if name]
    if stock.column not in domain.columns:
        yield unknown("column", stock.column, domain.columns)
        return
    if strange := [name for name in [*counts, *stock.per] if name not in domain.details]:
        yield unknown("booking detail", strange[0], domain.details)
        return
    for name in [stock.column, *counts]:
        if domain.slots[name].kind != "number":
            yield f'{name!r} needs kind = "number"'
    days = [name for name in stock.per if names_a_day(domain.slots[name])]
    times = [name for name in stock.per if domain.slots[name].kind == "time"]
    if len(days[:1] + times[:1]) < len(stock.per):
        yield "`per` takes a date or a day of the week, a time, or one of each"
    if stock.nights and not days:
        yield "`nights` needs a date or a day in `per`"


def names_a_day(slot: Slot) -> bool:
    """Whether a booking detail is a date or a day of the week."""
    return slot.kind == "date" or all(value.lower() in WEEKDAYS for value in slot.values)


def _slot(slot: Slot, domain: Domain) -> Iterator[str]:
    if slot.search in ("at least", "at most") and slot.kind == "text":
        yield f'search = "{slot.search}" needs kind = "number", "time" or "date"'
    if slot.separator and (slot.kind != "text" or slot.booking or not domain.table):
        yield "`separator` is only for a table's columns of text"
    if (slot.flag or slot.description) and slot.kind != "text":
        yield "`flag` and `description` are only for text"
    if slot.contact and (not slot.booking or slot.kind != "text" or slot.closed):
        yield "`contact` is only for a booking detail that takes any text"
    if slot.phone_region and not is_phone_region(slot.phone_region):
        yield f"the phone region {slot.phone_region!r} is not a country's code, such as GB or US"
    if slot.closed and not slot.booking:
        yield "`closed` is only for a booking detail"
    if slot.booking and (slot.search or slot.request):
        yield "a booking detail is neither searched nor requested"
    if slot.values and not any(slot.values.values()):
        yield "every weight in `values` is 0"
    if (slot.booking or not domain.table) and not (slot.values or slot.digits):
        yield "it is not in a table, so it needs `values`"
    if slot.digits and (domain.table or slot.search):
        yield "`digits` is only for what a service supplies"
    if slot.venue and (domain.table or not slot.search):
        yield "`venue` is only for the search slots of a service"
    if not domain.table and slot.search and slot.request:
        yield "a service's slot is searched or requested, not both"
    if slot.after and slot.after not in domain.columns:
        yield unknown("slot", slot.after, domain.columns)
    elif slot.after and {slot.kind, domain.slots[slot.after].kind} != {"time"}:
        yield "`after` is only for two times"


def _link(place: str, link: Link, spec: Spec) -> Iterator[str]:
    slots = {f"{d}.{s}": slot for d, at in spec.domains.items() for s, slot in at.slots.items()}
    named = filter(None, [link.to, link.source, link.plus, link.replaces, *link.when])
    if missing := list(_known(place, named, "slot", slots)):
        yield from missing
        return
    owner = {f"{d}.{s}": at for d, at in spec.domains.items() for s in at.slots}
    if slots[link.to].kind != slots[link.source].kind:
        yield f"{place}: {link.to} and {link.source} are of different kinds"
    if link.plus and not (slots[link.plus].kind == "number" and slots[link.to].values):
        yield f"{place}: `plus` adds a number to a slot whose `values` are listed in order"
    if link.replaces and (owner[link.to].table or owner[link.replaces] is not owner[link.to]):
        yield f"{place}: `replaces` swaps one slot of a service for another"
