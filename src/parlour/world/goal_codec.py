"""Goals as ConvLab-2 writes them, to and from one dialogue's arrays."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from parlour.errors import InputError, unknown
from parlour.sim.kernel.acts import KIND, NO_SLOT, NONE, VENUE_OF
from parlour.sim.kernel.goals import FAILS
from parlour.sim.kernel.layout import MAX_SHOWN
from parlour.sim.kernel.state import DialogueArrays

from .codec import Codec
from .schema import INTENT_NAMES


class DomainGoal(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    info: dict[str, str] = {}
    reqt: list[str] = []
    book: dict[str, str] = {}
    relations: dict[str, Literal["AtLeast", "AtMost", "Exclude", "Lowest", "Highest"]] = {}
    alternatives: dict[str, str] = {}
    show: int = Field(default=0, ge=0, le=MAX_SHOWN)
    cancels: bool = False
    # First choices, which the judge has no use for.
    fail_info: dict[str, str] = {}
    first_info: dict[str, str] = {}
    fail_book: dict[str, str] = {}
    first_book: dict[str, str] = {}


class Goal(BaseModel):
    domain_order: list[str] = []
    domains: dict[str, DomainGoal]
    realistic: bool = False
    """Nothing may be booked or cancelled without a yes, and a trip must be near its time."""


def read_goal(codec: Codec, batch: DialogueArrays, i: int) -> Goal:
    """A ride's places are left out where they follow from the order of the domains."""
    schema, topics = codec.schema, batch.topics[i]
    domains = {}
    for domain in topics["goal"][: batch.now["goal_size"][i]]:
        topic = topics[domain]
        parts: dict[str, Any] = {"info": {}, "book": {}, "relations": {}, "alternatives": {}}
        for name, slot in schema.slots[domain].items():
            want = int(batch.values["want"][i, slot])
            if want != NONE and want // KIND != VENUE_OF // KIND:
                part = "book" if schema.fields[slot].spec.booking else "info"
                parts[part][name] = codec.text(slot, want)
                relation, other = batch.relations[i, slot].tolist()
                parts["relations"] |= {name: INTENT_NAMES[relation]} if relation else {}
                parts["alternatives"] |= {name: codec.text(slot, other)} if other else {}
        first_choice = "fail_info" if topic["detour"] == FAILS else "first_info"
        detours = {"first": first_choice, "full": "fail_book", "change": "first_book"}
        for which, name in detours.items():
            final = "info" if which == "first" else "book"
            if (slot := int(topic[f"{which}_slot"])) != NO_SLOT:
                first = codec.text(slot, int(topic[f"{which}_value"]))
                parts[name] = parts[final] | {schema.fields[slot].name: first}
        requested = batch.flags["requested"][i]
        reqt = [name for name, slot in schema.slots[domain].items() if requested[slot]]
        domains[schema.domain_names[domain]] = DomainGoal(
            reqt=reqt,
            show=batch.listings["wants_shown"][i, domain],
            cancels=topic["cancels"],
            **parts,
        )
    return Goal(domain_order=list(domains), domains=domains, realistic=batch.now["realistic"][i])


def write_goal(codec: Codec, batch: DialogueArrays, i: int, goal: Goal) -> None:
    schema, order = codec.schema, goal.domain_order or list(goal.domains)
    if not order or sorted(order) != sorted(goal.domains):
        raise InputError("the goal needs one or more domains, each listed once in domain_order")
    for rank, name in enumerate(order):
        if name not in schema.domain_names:
            raise InputError(unknown("domain", name, schema.domain_names))
        domain, wanted = schema.domain_names.index(name), goal.domains[name]
        about, slots = schema.domains[domain], schema.slots[domain]
        found = [slot for slot in slots if slot not in about.details]
        allowed = (
            (wanted.info, about.columns or about.searched),
            (wanted.reqt, found if about.table else about.requested),
            (wanted.book, about.details),
            ([*wanted.relations, *wanted.alternatives], [*wanted.info] if about.table else []),
        )
        for named, known in allowed:
            if strange := [slot for slot in named if slot not in known]:
                raise InputError(unknown(f"{name} slot", strange[0], known))

        batch.topics["goal"][i, rank] = domain
        batch.topics["wanted"][i, domain] = True
        batch.topics["wants_booking"][i, domain] = bool(wanted.book)
        batch.topics["cancels"][i, domain] = wanted.cancels
        batch.flags["requested"][i, [slots[slot] for slot in wanted.reqt]] = True
        for slot, text in (wanted.info | wanted.book).items():
            field = schema.fields[slots[slot]]
            batch.values["want"][i, field.number] = codec.constraint(field, text)
        for slot, relation in wanted.relations.items():
            batch.relations["relation"][i, slots[slot]] = schema.find_intent(relation)
        for slot, text in wanted.alternatives.items():
            batch.relations["other"][i, slots[slot]] = codec.literal(
                schema.fields[slots[slot]], text
            )
        batch.listings["wants_shown"][i, domain] = wanted.show if about.key else 0
    batch.now["goal_size"][i] = len(order)
    batch.now["realistic"][i] = goal.realistic
