"""Ways to vary an example, so that the network learns to read a schema and not to recall one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from parlour.dialogue.acts import DONT_CARE, Act, Intent
from parlour.nlu.example import DomainSchema, Example, SlotSchema
from parlour.nlu.mentions.words import text_key

from .sources.tables import words_in

SPARE_SLOTS = (2, 3, 4, 5, 6, 8, 12)  # how many to keep of those that a turn says nothing of
OTHER_NAME = 0.35
ABBREVIATED = 0.06
NO_DETAILS = 0.3
OTHER_CONTEXT = 0.4
OTHER_DOMAINS = 0.08
MISSING_VALUE = 0.06
MISSING_COLUMN = 0.1
_ANSWERS = (Intent.AFFIRM, Intent.DENY, Intent.CHANGE, Intent.CANCEL, Intent.ALSO, Intent.REFER)


def varied(
    example: Example, tables: Sequence[DomainSchema], rng: Random, is_generated: bool
) -> Example:
    """The same turn, about a somewhat different table, perhaps among some of these others."""
    example = _with_flag_requests(example)
    if not is_generated:
        example = _renamed(example, rng)
        if rng.random() < NO_DETAILS and Intent.CHANGE not in example.unlabelled:
            example = _without_details(example)
        if rng.random() < 0.3:
            example = replace(example, text=example.text.lower().rstrip(" .?!") or example.text)
    if rng.random() < OTHER_CONTEXT:
        example = _after_another_reply(example, rng)
    if rng.random() < MISSING_VALUE:
        example = _without_a_value(example, rng)
    elif rng.random() < MISSING_COLUMN:
        example = _without_a_column(example, is_generated)
    if rng.random() < OTHER_DOMAINS:
        example = _among_others(example, rng.choices(tables, k=rng.randint(1, 2)), rng)
    return _narrowed(example, rng)


def _with_slots(
    example: Example, change: Callable[[DomainSchema, SlotSchema], SlotSchema | None]
) -> Example:
    domains = [
        replace(domain, slots=[new for slot in domain.slots if (new := change(domain, slot))])
        for domain in example.domains
    ]
    return replace(example, domains=domains)


def _slot_of(example: Example, act: Act) -> SlotSchema | None:
    slots = (
        slot for domain in example.domains if domain.name == act.domain for slot in domain.slots
    )
    return next((slot for slot in slots if slot.name == act.slot), None)


def _with_flag_requests(example: Example) -> Example:
    """Sources differ on "is it waterproof?", so it is always a Request."""
    if not any(act.intent == Intent.VERIFY for act in example.acts):
        return example
    tested = [
        (act, slot)
        for act in example.acts
        if act.value and (slot := _slot_of(example, act)) and not slot.is_key
    ]
    if not tested or any(slot.kind != "flag" for _, slot in tested):
        return example
    flags = [act for act, _ in tested]
    acts = [act for act in example.acts if act.intent != Intent.VERIFY and act not in flags]
    return replace(example, acts=[*acts, *(Act(Intent.REQUEST, a.domain, a.slot) for a in flags)])


def _renamed(example: Example, rng: Random) -> Example:
    def rename(_: DomainSchema, slot: SlotSchema) -> SlotSchema:
        is_renamed = slot.synonyms and rng.random() < OTHER_NAME
        words = rng.choice(slot.synonyms) if is_renamed else slot.words
        if rng.random() < ABBREVIATED:
            words = _abbreviated(words, rng)
        return replace(slot, words=words, synonyms=(), role=rng.choice([slot.role, slot.role, ""]))

    return _with_slots(example, rename)


def _abbreviated(name: str, rng: Random) -> str:
    """A name as a database might have it: "dob", "popu" or "cntry"."""
    words = name.split()
    if len(words) == 3 and rng.random() < 0.5:
        return "".join(word[0] for word in words)
    if rng.random() < 0.3:
        return re.sub(r"(?<=\w)[aeiou]", "", name)
    return " ".join(word[: rng.choice((3, 4))] if len(word) > 6 else word for word in words)


def _without_details(example: Example) -> Example:
    """On a table that takes no bookings, "for 3" is a number with no column."""
    acts = []
    for act in example.acts:
        slot = _slot_of(example, act)
        if not (slot and slot.is_detail):
            acts.append(act)
        elif not act.words or len(example.domains) > 1:
            return example
        elif slot.kind == "number":
            acts.append(Act(Intent.UNKNOWN, value="number", words=act.words))
    if not acts:
        return example
    return _with_slots(
        replace(example, acts=acts), lambda _, slot: None if slot.is_detail else slot
    )


def _after_another_reply(example: Example, rng: Random) -> Example:
    """People often pass over what the agent said. Turns that need it keep it."""
    asked = {act.slot for act in example.system_acts if act.intent == Intent.REQUEST}
    is_answer = any(act.slot in asked or act.intent in _ANSWERS for act in example.acts)
    is_short = len(example.text.split()) < 6 or any(act.value == DONT_CARE for act in example.acts)
    is_read_back = any(act.intent == Intent.READ_BACK for act in example.system_acts)
    # "The other one instead" changes a booking if there is one, and else only the search.
    revises = re.search(r"instead|rather|swap|switch|make (it|that)", example.text.lower())
    if (is_answer and is_short) or is_read_back or revises or len(example.domains) > 1:
        return example
    [domain] = example.domains
    offer = Act(Intent.RECOMMEND, domain.name)
    request = Act(Intent.REQUEST, domain.name, rng.choice(domain.slots).name)
    replies = [
        *([], [offer], [offer], [request], [offer, request], [Act(Intent.REQMORE)]),
        *([offer, Act(Intent.OFFER_BOOK)], [offer, Act(Intent.REQMORE)], [Act(Intent.BOOK)]),
    ]
    return replace(example, system_acts=rng.choice(replies))


def _without_a_value(example: Example, rng: Random) -> Example:
    """Take a value that the turn spells out of the table, which makes it an Unknown."""
    spelt = [
        act
        for act in example.acts
        if act.intent == Intent.INFORM and act.words and text_key(act.words) == text_key(act.value)
    ]
    act = rng.choice(spelt) if spelt else None
    slot = act and _slot_of(example, act)
    if not act or not slot or slot.kind != "text" or slot.is_detail or slot.is_open:
        return example
    others = [value for value in slot.values if act.value.lower() not in value.lower()]
    if not others or not act.value[0].isalpha():
        return example
    unknown = replace(act, intent=Intent.UNKNOWN, value="")
    example = replace(example, acts=[unknown if own is act else own for own in example.acts])
    smaller = replace(slot, values=others[:200])
    return _with_slots(example, lambda _, own: smaller if own is slot else own)


def _without_a_column(example: Example, is_generated: bool) -> Example:
    """Take a column that the turn asks for, or bounds by name, out of the table.

    A corpus's table may have another column that would do, so there the name must be said.
    """
    for act in example.acts:
        slot = _slot_of(example, act)
        if not slot or slot.is_key or slot.is_detail or len(example.domains) > 1:
            continue
        words = words_in(example.text, slot.words, f"{slot.words}s")
        is_asked = act.intent == Intent.REQUEST and (is_generated or words)
        is_measured = slot.kind == "number" and act.intent != Intent.UNKNOWN and words
        if is_asked or is_measured:
            acts = [own for own in example.acts if own.slot != act.slot]
            acts.append(Act(Intent.UNKNOWN, value="column", words=words))
            example = replace(example, acts=acts)
            return _without_slot(example, slot)
    return example


def _without_slot(example: Example, gone: SlotSchema) -> Example:
    return _with_slots(example, lambda _, slot: None if slot is gone else slot)


def _among_others(example: Example, tables: list[DomainSchema], rng: Random) -> Example:
    """A turn stays in the domain last spoken of, unless it names its own."""
    if len(example.domains) > 1:
        return example
    [own] = example.domains
    text = example.text.lower()
    taken = {own.noun, *text.split()}
    others = {table.noun: table for table in tables if table.name != own.name}
    others = {noun: table for noun, table in others.items() if noun not in taken}
    if not others:
        return example
    domains = [own, *(replace(table, name=f"other {noun}") for noun, table in others.items())]
    if own.noun in text and not example.system_acts:
        return replace(example, domains=domains, domain=rng.choice(domains).name)
    return replace(example, domains=domains, domain=own.name)


def _narrowed(example: Example, rng: Random) -> Example:
    """Drop some of what the turn says nothing of, since every heading costs time to train on."""
    spoken_of = {example.domain, *(act.domain for act in example.acts)}
    if len(example.domains) > 3 and rng.random() < 0.8:
        domains = [own for own in example.domains if own.name in spoken_of or rng.random() < 0.3]
        example = replace(example, domains=domains or example.domains)
    needed = {act.slot for act in example.acts}
    needed |= {act.slot for act in example.system_acts if act.intent == Intent.REQUEST}
    text = example.text.lower()
    slots = [slot for domain in example.domains for slot in domain.slots]
    needed |= {s.name for s in slots if s.is_key or s.role or s.words in text}
    if any(slot.is_detail and slot.name in needed for slot in slots):
        needed |= {slot.name for slot in slots if slot.is_detail}
    spare = sorted({slot.name for slot in slots} - needed)
    count = rng.choice(SPARE_SLOTS) * min(2, len(example.domains))
    needed |= set(rng.sample(spare, min(len(spare), count)))
    return _with_slots(example, lambda _, slot: slot if slot.name in needed else None)
