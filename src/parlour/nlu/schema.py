"""A world as the NLU sees it: domains, slots and the values that they hold."""

from parlour.world.spec import Domain, Slot
from parlour.world.world import World

from .example import DomainSchema, Kind, SlotSchema

_EMPTY = {"?", "unknown"}
_FLAGS = {"yes", "no", "true", "false"}


def schema_of(world: World, contacts: bool = False) -> list[DomainSchema]:
    """Describe each domain of the world, in order.

    A customer's name, email and phone are left out unless asked for, since they are cut from a
    user's words before any NLU reads them.
    """
    return [
        DomainSchema(
            name=name,
            noun=domain.words,
            slots=[
                _slot(world, name, domain, own)
                for own, slot in domain.slots.items()
                if contacts or not slot.contact
            ],
            synonyms=domain.synonyms,
        )
        for name, domain in world.spec.domains.items()
    ]


def _slot(world: World, domain_name: str, domain: Domain, name: str) -> SlotSchema:
    slot = domain.slots[name]
    values = _values(world, domain_name, name)
    is_column = name in domain.columns
    takes_words = slot.kind == "text" and bool(slot.booking or slot.search)
    return SlotSchema(
        name=name,
        words=slot.words,
        kind=_kind(slot, values),
        values=[*values, *_references(world, domain_name, slot)],
        unit=slot.unit,
        is_key=name == domain.key,
        is_detail=slot.booking,
        is_open=takes_words and not is_column and not (slot.booking and slot.values),
        synonyms=slot.synonyms,
        aliases=slot.aliases,
        role=slot.role or "",
        bound=slot.search if slot.search in ("at least", "at most") else "",
    )


def _values(world: World, domain_name: str, name: str) -> list[str]:
    domain = world.spec.domains[domain_name]
    slot = domain.slots[name]
    if name not in domain.columns:
        return list(slot.values)
    table = world.tables[world.schema.domain_names.index(domain_name)]
    cells = table.columns[name].texts
    if slot.separator:
        items = (item.strip() for cell in cells for item in cell.split(slot.separator))
        cells = list(dict.fromkeys(items))
    return [cell for cell in cells if cell and (slot.verbatim or cell not in _EMPTY)]


def _kind(slot: Slot, values: list[str]) -> Kind:
    if slot.separator:
        return "list"
    if slot.description:
        return "description"
    only_flags = bool(values) and all(value.casefold() in _FLAGS for value in values)
    if slot.flag or only_flags:
        return "flag"
    return slot.kind


def _references(world: World, domain_name: str, slot: Slot) -> list[str]:
    """Values that point into another domain: "the same day", "the hotel", or a venue's name."""
    venues = {name: domain for name, domain in world.spec.domains.items() if domain.venue}
    references = []
    if slot.venue:
        for name, domain in venues.items():
            references += [f"the {name}", *_values(world, name, domain.key)]
    if slot.same:
        others = [
            name
            for name, domain in world.spec.domains.items()
            if name != domain_name and any(own.words == slot.words for own in domain.slots.values())
        ]
        references += [slot.same.replace("{}", name) for name in others]
    return list(dict.fromkeys(references))
