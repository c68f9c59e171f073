"""A world's actions and user turns in English, with one stock value for each slot.

The values tell a text expert nothing, and without them there are few distinct turns to score.
"""

from collections.abc import Iterable

from parlour.nlg.language import Narrator
from parlour.sim.kernel import acts
from parlour.world.codec import Act
from parlour.world.schema import INTENT_NAMES, NOT_BOOK
from parlour.world.vocabulary import Atom
from parlour.world.world import World

_SPECIAL = {acts.NO_SLOT: "none", acts.CHOICE: "5", acts.REF: "7GAWK763", acts.EVERY: "none"}


def _stock_value(world: World, slot: int, tag: int = 1) -> str:
    if slot < 0:
        return _SPECIAL[slot]
    field = world.schema.fields[slot]
    table = world.tables.get(field.domain)
    cells = table.columns[field.name].take(slice(200)) if table and not field.spec.booking else ()
    known = dict.fromkeys(text for text in [*cells, *field.spec.values] if text not in ("", "?"))
    values = list(known) or ["7" * max(1, field.spec.digits)]
    return values[(tag - 1) % len(values)]


def word_user_turn(world: World, turn: Iterable[tuple[int, int, int]]) -> str:
    """The turn is given as (intent, domain, slot)."""
    spelt, schema = [], world.schema
    for intent, domain, slot in turn:
        label = NOT_BOOK if intent == acts.CANCEL else schema.slot_label(slot)
        name = INTENT_NAMES.get(intent, "Inform")
        spelt.append([name, schema.domain_label(domain), label, _stock_value(world, slot)])
    return Narrator(schema).user(spelt) or "..."


def word_actions(world: World) -> list[str]:
    return [
        _word_action(world, [world.atoms[world.atom_numbers[name]] for name in action])
        for action in world.actions
    ]


def _word_action(world: World, atoms: list[Atom]) -> str:
    schema, narrator = world.schema, Narrator(world.schema)
    shared = [atom.slot_label for atom in atoms if atom.domain == acts.BOOKING]

    def fit(domain: int) -> tuple[int, bool]:
        """Booking acts are worded for a domain that has their slots, as booking details if so."""
        slots = [schema.find_slot(domain, label) for label in shared]
        details = sum(s is not None and s >= 0 and schema.fields[s].spec.booking for s in slots)
        return details + sum(s is not None for s in slots), bool(schema.domains[domain].details)

    narrator.focus = max(range(len(schema.domains)), key=fit)
    spelt: list[Act] = []
    for atom in atoms:
        domain = narrator.focus if atom.domain == acts.BOOKING else atom.domain
        slot = schema.find_slot(domain, atom.slot_label)
        value = _stock_value(world, acts.NO_SLOT if slot is None else slot, atom.tag)
        label = schema.domain_label(atom.domain)
        spelt.append([INTENT_NAMES[atom.intent], label, atom.slot_label, value])
    return narrator.agent(spelt)
