"""A world's actions and user turns in English, with one stock value for each slot.

The values tell a text expert nothing, and without them there are few distinct turns to score.
"""

from collections.abc import Iterable

from parlour.agent.wire import WireAct, from_wire
from parlour.dialogue.acts import Intent, Notice
from parlour.nlg.system import SystemNLG
from parlour.nlg.user.turns import UserContext, UserNLG
from parlour.sim.kernel import acts
from parlour.sim.kernel.moves.kinds import Part
from parlour.world.schema import INTENT_NAMES, NOT_BOOK
from parlour.world.spaces import MOVES
from parlour.world.vocabulary import Atom
from parlour.world.world import World

MAX_VALUES = 200  # of a column, that stock values are taken from
_SPECIAL = {acts.NO_SLOT: "none", acts.CHOICE: "5", acts.REF: "7GAWK763", acts.EVERY: "none"}


def word_user_turn(world: World, turn: Iterable[tuple[int, int, int]]) -> str:
    """The turn is given as (intent, domain, slot)."""
    schema = world.schema
    spelt = []
    for intent, domain, slot in turn:
        label = NOT_BOOK if intent == acts.CANCEL else schema.slot_label(slot)
        name = INTENT_NAMES.get(intent, "Inform")
        value = "1" if intent == acts.REFER else _stock_value(world, slot)
        spelt.append([name, schema.domain_label(domain), label, value])
    said = from_wire(world, spelt)
    context = UserContext(domain=said[0].domain if said else "")
    return UserNLG(world)(said, context) or "..."


def word_replies(world: World, turns: list[list[WireAct]]) -> list[str]:
    """The agent's words for each turn."""
    nlg = SystemNLG(world)
    typed = (from_wire(world, turn) for turn in turns)
    return [nlg([act for act in turn if act.intent != Intent.UNKNOWN]) or "..." for turn in typed]


def spell_moves(world: World) -> list[list[WireAct]]:
    """A stock turn for each move in the first domain, then in the second, and so on."""
    domains = range(len(world.schema.domains))
    return [_spell_move(world, domain, move) for domain in domains for move in MOVES.tolist()]


def _spell_move(world: World, domain: int, move: int) -> list[WireAct]:
    if move == Part.PARDON:
        return [[Intent.NOTICE.value, "general", "none", Notice.NOT_UNDERSTOOD.value]]
    about, slots = world.schema.domains[domain], world.schema.slots[domain]
    name = [slots[about.key]] if about.key else []
    searched = [slots[slot] for slot in about.searched if slot != about.key]
    details = [slots[slot] for slot in about.details]
    is_about_order = move & (Part.ASK_DETAILS | Part.COMMIT)
    parts = {
        Part.OFFER: (acts.RECOMMEND, name),
        Part.ANSWER: (acts.INFORM, [] if is_about_order else [_most_requested(world, domain)]),
        Part.ECHO: (acts.INFORM, searched[:1]),
        Part.DESCRIBE: (acts.INFORM, searched[1:3]),
        Part.RECITE: (acts.INFORM, [slots[slot] for slot in about.columns]),
        Part.ASK: (acts.REQUEST, searched[-1:]),
        Part.ASK_MORE: (acts.REQUEST, searched[-2:-1]),
        Part.CONFIRM: (acts.CONFIRM, searched[:1]),
        Part.REFUSE: (acts.NO_OFFER, searched[:1]),
        Part.ASK_DETAILS: (acts.REQUEST, details),
        Part.READ_BACK: (acts.OFFER_BOOK, name + details),
        Part.COMMIT: (acts.BOOK, [*name, *details, acts.REF]),
    }
    said = [(intent, slot) for part, (intent, own) in parts.items() if move & part for slot in own]
    return [
        [INTENT_NAMES[intent], about.act, world.schema.slot_label(slot), _stock_value(world, slot)]
        for intent, slot in dict.fromkeys(said)
    ] or [[Intent.REQMORE.value, "general", "none", "none"]]


def spell_actions(world: World) -> list[list[WireAct]]:
    """A stock turn for each action of the world's table."""
    return [
        _spell_action(world, [world.atoms[world.atom_numbers[name]] for name in action])
        for action in world.actions
    ]


def _spell_action(world: World, atoms: list[Atom]) -> list[WireAct]:
    schema = world.schema
    focus = _booked_domain(world, atoms)
    spelt = []
    for atom in atoms:
        domain = focus if atom.domain == acts.BOOKING else atom.domain
        slot = schema.find_slot(domain, atom.slot_label)
        if slot == acts.EVERY and atom.intent == acts.INFORM:
            slot = _most_requested(world, domain)
        elif slot is None or slot == acts.EVERY:
            slot = acts.NO_SLOT
        value = _stock_value(world, slot, atom.tag)
        labels = schema.domain_label(domain), schema.slot_label(slot)
        is_offer = (atom.intent, atom.domain, slot) == (acts.INFORM, acts.BOOKING, acts.NO_SLOT)
        intent = acts.OFFER_BOOK if is_offer else atom.intent  # as MultiWOZ labels an offer
        spelt.append([INTENT_NAMES[intent], *labels, value])
    return spelt


def _booked_domain(world: World, atoms: list[Atom]) -> int:
    """Booking acts are worded for a domain that has their slots, as booking details if so."""
    schema = world.schema
    shared = [atom.slot_label for atom in atoms if atom.domain == acts.BOOKING]

    def fit(domain: int) -> tuple[int, bool, bool]:
        found = (schema.find_slot(domain, label) for label in shared)
        slots = [slot for slot in found if slot is not None]
        details = [slot for slot in slots if slot >= 0 and schema.fields[slot].spec.booking]
        is_spoken_of = any(atom.domain == domain for atom in atoms)
        return len(slots) + len(details), is_spoken_of, bool(schema.domains[domain].details)

    return max(range(len(schema.domains)), key=fit)


def _most_requested(world: World, domain: int) -> int:
    """The slot that stands for all that were asked for."""
    slots = world.schema.slots[domain].values()
    return max(slots, key=lambda slot: world.schema.fields[slot].spec.request)


def _stock_value(world: World, slot: int, tag: int = 1) -> str:
    if slot < 0:
        return _SPECIAL[slot]
    field = world.schema.fields[slot]
    table = world.tables.get(field.domain)
    cells = table.columns[field.name].texts[:MAX_VALUES] if table and not field.spec.booking else []
    known = dict.fromkeys(text for text in [*cells, *field.spec.values] if text not in ("", "?"))
    values = list(known) or ["7" * max(1, field.spec.digits)]
    return values[(tag - 1) % len(values)]
