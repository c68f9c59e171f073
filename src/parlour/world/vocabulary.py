"""The acts that each side can say, without values: `Domain-Intent-Slot-Tag`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from parlour.errors import InputError, unknown
from parlour.files import read_text
from parlour.sim.kernel import acts
from parlour.sim.kernel.layout import SHORTLIST

from .schema import NOT_BOOK, Schema
from .spec import Domain

COMPOSITES = 291
MAX_ATOMS = 32  # in a composite


@dataclass(frozen=True)
class Atom:
    name: str
    intent: int
    domain: int
    slot_label: str
    tag: int


def atom_name(domain: str, intent: str, slot: str, tag: int = 1) -> str:
    mark = "?" if intent == "Request" else "none" if slot == "none" else tag
    return f"{domain}-{intent}-{slot}-{mark}"


def delexicalise(turn: Iterable[Sequence[str]]) -> list[str]:
    """Name each act of a turn; the tag counts repeats."""
    seen: Counter[tuple[str, str, str]] = Counter()
    names = []
    for intent, domain, slot, *_ in turn:
        seen[domain, intent, slot] += 1
        names.append(atom_name(domain, intent, slot, seen[domain, intent, slot]))
    return names


def parse_atom(schema: Schema, name: str) -> Atom:
    if name.count("-") != 3:
        raise ValueError(f"{name!r} is not Domain-Intent-Slot-Tag")
    domain_label, intent_label, slot_label, mark = name.split("-")
    domain, intent = schema.find_domain(domain_label), schema.find_intent(intent_label, slot_label)
    if domain is None:
        raise ValueError(unknown("domain", domain_label, [d.act for d in schema.domains]))
    if intent is None:
        raise ValueError(f"unknown intent {intent_label!r}")
    if intent == acts.CANCEL:
        slot_label = "none"
    if domain != acts.BOOKING and schema.find_slot(domain, slot_label) is None:
        raise ValueError(f"world.toml gives {domain_label} no slot with act = {slot_label!r}")
    tag = int(mark) if mark.isdecimal() else 1
    if not 1 <= tag <= SHORTLIST:
        raise ValueError(f"the tag of {name} must be between 1 and {SHORTLIST}")
    return Atom(name, intent, domain, slot_label, tag)


def _lines(path: Path) -> Iterator[tuple[str, list[str]]]:
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.split():
            yield f"{path}, line {number}", line.split()


def read_atoms(schema: Schema, path: Path) -> list[Atom]:
    atoms: dict[str, Atom] = {}
    for place, names in _lines(path):
        try:
            atoms |= {name: parse_atom(schema, name) for name in names}
        except ValueError as error:
            raise InputError(f"{place}: {error}") from None
    return list(atoms.values())


def read_composites(path: Path, atoms: list[Atom]) -> list[tuple[int, ...]]:
    numbers = {atom.name: number for number, atom in enumerate(atoms)}
    composites = []
    for place, names in _lines(path):
        if strange := [name for name in names if name not in numbers]:
            raise InputError(f"{place}: {unknown('act', strange[0], numbers)}")
        if not 2 <= len(set(names)) <= MAX_ATOMS:
            raise InputError(f"{place}: a composite holds 2 to {MAX_ATOMS} acts")
        composites.append(tuple(sorted({numbers[name] for name in names})))
    return list(dict.fromkeys(composites))


def commonest(turns: Iterable[Iterable[str]], known: Iterable[str]) -> list[tuple[str, ...]]:
    """The most frequent sets of two or more known acts, ties in alphabetical order."""
    known = set(known)
    counts = Counter(tuple(sorted(known.intersection(turn))) for turn in turns)
    sets = [names for names in counts if 2 <= len(names) <= MAX_ATOMS]
    return sorted(sets, key=lambda names: (-counts[names], names))[:COMPOSITES]


def derive_system_acts(domains: Iterable[Domain], shorthand: bool = False) -> list[str]:
    names = {atom_name("general", kind, "none") for kind in ("bye", "greet", "reqmore", "welcome")}
    for domain in domains:
        said = [("Inform", slot.act) for slot in domain.slots.values() if not slot.booking]
        searched = [domain.slots[name].act for name in domain.searched]
        said += [("Request", slot) for slot in searched]
        if domain.table:
            said += [("Inform", "Choice")] + [("NoOffer", slot) for slot in ["none", *searched]]
        if domain.table and shorthand:
            said += [("Inform", "*"), ("NoOffer", "*")]
        if domain.key:
            said.append(("Recommend", domain.slots[domain.key].act))
        names |= {atom_name(domain.act, *act) for act in said}
        for detail in (domain.slots[name].act for name in domain.details):
            names |= {atom_name("Booking", i, detail) for i in ("Request", "Book", "NoBook")}
            names |= {atom_name("Booking", "Book", "Ref"), atom_name("Booking", "NoBook", "none")}
    return sorted(names)


def derive_user_acts(domains: Iterable[Domain]) -> list[str]:
    names = {atom_name("general", intent, "none") for intent in ("bye", "greet", "thank")}
    for domain in domains:
        said = [("Inform", "none"), ("Inform", NOT_BOOK), ("Restart", "none")]
        said += [("Inform", domain.slots[name].act) for name in domain.searched + domain.details]
        said += [("Request", domain.slots[name].act) for name in domain.requested]
        if domain.table:
            said += [("Inform", "Choice"), ("Another", "none")]
        names |= {atom_name(domain.act, *act) for act in said}
    return sorted(names)
