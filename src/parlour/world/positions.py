"""What each position of the state vector means."""

from dataclasses import dataclass

from parlour.arrays import Array
from parlour.sim.kernel.acts import NOWHERE
from parlour.sim.kernel.layout import SHORTLIST

from .schema import Schema
from .vocabulary import Atom, derive_user_acts, parse_atom


@dataclass(frozen=True)
class Positions:
    names: list[str]
    paper_size: int  # the leading positions that ConvLab-2's state has
    user_acts: list[tuple[Atom, int]]
    first_system_act: int
    terminated: int


def lay_out(
    schema: Schema,
    user_acts: list[Atom],
    system_acts: list[Atom],
    counted: list[int],
    domains: Array,
    slots: Array,
) -> Positions:
    """Also notes in `domains` and `slots` where their positions are."""
    names: list[str] = []
    for records in (domains, slots):
        for field in records.dtype.names:
            if field.endswith("_at"):
                records[field] = NOWHERE

    def place(*new: str) -> int:
        names.extend(new)
        return len(names) - len(new)

    def per_domain(field: str, meaning: str, chosen: list[int]) -> None:
        for domain in chosen:
            domains[field][domain] = place(f"{meaning} {schema.domain_names[domain]}")

    def per_slot(field: str, meaning: str, chosen: list[int]) -> None:
        for slot in (schema.fields[number] for number in chosen):
            name = f"{meaning} {schema.domain_names[slot.domain]}-{slot.name}"
            slots[field][slot.number] = place(name)

    def counts(chosen: list[int]) -> None:
        for domain in chosen:
            name = schema.domain_names[domain]
            buckets = [*map(str, range(SHORTLIST)), f"{SHORTLIST}+"]
            domains["count_at"][domain] = place(*(f"matches {name}-{n}" for n in buckets))

    every = list(range(len(schema.domains)))
    tables = [d for d in every if schema.domains[d].table]
    bookable = [d for d in every if schema.domains[d].details]
    searched = [f.number for f in schema.fields if f.spec.search]
    details = [f.number for f in schema.fields if f.spec.booking]
    others = [f.number for f in schema.fields if not f.spec.booking]

    heard = [(atom, place(f"user {atom.name}")) for atom in user_acts]
    first_system_act = place(*(f"system {atom.name}" for atom in system_acts))
    per_slot("filled_at", "filled", searched)
    per_domain("booked_at", "booked", counted)
    counts(counted)
    terminated = place("terminated")
    paper_size = len(names)

    listed = {atom.name for atom in user_acts}
    for name in derive_user_acts(schema.domains):
        if name not in listed:
            heard.append((parse_atom(schema, name), place(f"user {name}")))
    per_domain("booked_at", "booked", [d for d in bookable if d not in counted])
    counts([d for d in tables if d not in counted])
    per_slot("open_at", "open request", others)
    per_slot("filled_at", "filled", details)
    per_slot("told_at", "told", sorted(others + details))
    per_slot("repeated_at", "heard twice", sorted(searched + details))
    per_domain("to_book_at", "to book", bookable)
    per_domain("refused_at", "refused", bookable)
    per_domain("focus_at", "current", every)
    per_domain("offer_at", "on offer", [d for d in tables if schema.domains[d].key])
    if any(atom.slot_label == "*" for atom in system_acts):
        per_domain("asked_at", "some open request", tables)
    return Positions(names, paper_size, heard, first_system_act, terminated)
