"""Generated turns about worlds of several domains, such as the town and MultiWOZ's Cambridge.

Nobody in MultiWOZ refuses a value, counts or cancels. A network that met such a world only in
that corpus would learn that nothing of the kind is ever said there.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

from parlour.dialogue.acts import DONT_CARE, Act, Intent
from parlour.evaluation.speech import SIMULATED_NOW
from parlour.nlg.user.turns import UserContext, UserNLG
from parlour.nlg.user.wordings import Voice
from parlour.nlu.example import DomainSchema, Example, SlotSchema
from parlour.nlu.mentions.quantities import is_reference
from parlour.nlu.schema import schema_of
from parlour.world.world import World

from ..generated.scene import UnfitError
from ..generated.tables import InventedColumn, InventedTable, draw_column
from ..generated.templates import parse
from ..generated.turns import draw_example
from .simulated import UNLABELLED, with_words

# The catalogue's entry whose wordings suit a column or a booking detail, by the slot's words.
_COLUMNS = {
    **dict.fromkeys(("area", "quarter"), "neighbourhood"),
    **dict.fromkeys(("food", "cuisine"), "cuisine"),
    **dict.fromkeys(("destination", "port"), "destination"),
    "address": "address",
    "arrival time": "arrives",
    "day": "weekday",
    "departure station": "origin",
    "departure time": "departs",
    "internet": "wifi",
    "nightly rate": "nightly 40 200 10",
    "parking": "parking",
    "phone number": "phone",
    "price range": "price_band",
    "star rating": "hotel_stars",
}
_DETAILS = {
    **{f"number of {who}": "book_people" for who in ("people", "guests", "passengers")},
    "day": "book_day",
    "number of nights": "book_nights",
    "time": "book_time",
}
_SORTS = ("type", "kind")  # columns whose values are nouns
MIN_COLUMNS = 4  # a table with fewer that the catalogue can word has too little to say


def read(worlds: Sequence[World], count: int) -> Iterator[Example]:
    """About that many turns of each sort in each world."""
    for world in worlds:
        yield from _in_shoppers_words(schema_of(world), count, Random(0))
        yield from _about_one_slot(world, count, Random(0))


def _in_shoppers_words(domains: list[DomainSchema], count: int, rng: Random) -> Iterator[Example]:
    """From the templates of the invented tables."""
    named = [domain for domain in domains if any(slot.is_key for slot in domain.slots)]
    tables = [_table_like(domain, rng) for domain in named]
    tables = [table for table in tables if len(table.columns) >= MIN_COLUMNS]
    for _ in range(count):
        with suppress(UnfitError):
            yield replace(draw_example(tables, SIMULATED_NOW, rng), domains=domains)


def _table_like(domain: DomainSchema, rng: Random) -> InventedTable:
    columns = []
    for slot in domain.slots:
        spellings = {value: value for value in _plain_values(slot)}
        if slot.is_key:
            columns.append(InventedColumn(slot, frozenset({"key"}), {}, spellings))
        elif slot.words in _SORTS:
            forms = {"header": slot.words, "col": "type|kind", "is": "a #", "sort": "#"}
            said = {name: parse(form) for name, form in forms.items()}
            columns.append(InventedColumn(slot, frozenset({"any", "text", *said}), said, spellings))
        elif entry := (_DETAILS if slot.is_detail else _COLUMNS).get(slot.words):
            column = draw_column(entry, str, SIMULATED_NOW.date(), rng)
            column = replace(column, schema=slot, absent=())
            column.rules["header"] = (slot.words,)
            columns.append(replace(column, spellings=spellings) if slot.kind == "text" else column)
    noun = domain.noun.partition(" to ")[0]  # "place to stay" has no plural in the templates
    rules = {"trade": (noun,), "noun": parse(noun)}
    if any(slot.role for slot in domain.slots):
        rules["timetable"] = parse("()")
    return InventedTable(domain, columns, rules, [noun], lacks=[])


def _about_one_slot(world: World, count: int, rng: Random) -> Iterator[Example]:
    """In the simulated users' words, for every slot that is searched, whatever their goals."""
    nlg = UserNLG(world)
    domains = schema_of(world)
    searched = [
        (domain, slot)
        for domain in domains
        for slot in domain.slots
        if slot.kind == "text" and world.spec.domains[domain.name].slots[slot.name].search
    ]
    for number in range(count):
        domain, slot = rng.choice(searched)
        reply, acts = _exchange(domain, slot, rng)
        focus = domain.name
        if not reply:
            focus = rng.choice(["", *(own.name for own in domains)])
        asked = tuple(act.slot for act in reply if act.intent == Intent.REQUEST)
        text = nlg(acts, UserContext(focus, asked, has_booking=True), Voice(number))
        acts = with_words(acts, text)
        yield Example(domains, text, acts, "", reply, SIMULATED_NOW, focus, UNLABELLED)


def _exchange(domain: DomainSchema, slot: SlotSchema, rng: Random) -> tuple[list[Act], list[Act]]:
    """What the agent did, and the user's acts."""
    wish = Act(Intent.INFORM, domain.name, slot.name, rng.choice(_plain_values(slot)))
    question = [Act(Intent.REQUEST, domain.name, slot.name)]
    if slot.is_open:
        return question, [wish]
    reply = rng.choice([[], [], question, [Act(Intent.RECOMMEND, domain.name)]])
    indifference = replace(wish, value=DONT_CARE)
    if not slot.is_key:
        refusal = replace(wish, intent=Intent.EXCLUDE)
        return reply, [rng.choices([refusal, wish, indifference], [4, 1, 1])[0]]
    if any(own.is_detail for own in domain.slots) and rng.random() < 0.5:
        reply = rng.choice([reply, [Act(Intent.BOOK, domain.name)], [Act(Intent.REQMORE)]])
        return reply, [Act(Intent.CANCEL, domain.name), wish]
    return reply, [rng.choice([wish, indifference])]


def _plain_values(slot: SlotSchema) -> list[str]:
    """Those that point to no other domain, and hold none of the catalogue's marks."""
    return [own for own in slot.values if not is_reference(own) and not {*own} & {"/", "^"}]
