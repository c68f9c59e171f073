"""Acts as programs send and get them: `[intent, domain, slot, value]`, in the world's labels."""

from collections.abc import Iterable

from parlour.dialogue.acts import ALL, CHOICE, REFERENCE, RELATIONS, Act, Intent
from parlour.errors import InputError
from parlour.sim.batch import MAX_ACTS
from parlour.sim.kernel import acts as kernel
from parlour.world.codec import WireAct, WireTurn, as_strings
from parlour.world.lexicon import fold
from parlour.world.schema import NOT_BOOK
from parlour.world.world import World

from .encoding import SLOT_NAMES, atom_of

_INTENTS = {fold(intent): intent for intent in Intent}
_SPECIAL_LABELS = {"": "none", CHOICE: "Choice", REFERENCE: "Ref"}
_SHARED_DOMAIN = "Booking"


def from_wire(world: World, turn: WireTurn, focus: str = "") -> list[Act]:
    """An act that the world has no words for becomes an Unknown.

    The agent's acts in the domain `Booking` are about the domain `focus`.
    """
    strings = as_strings(turn)
    if len(strings) > MAX_ACTS:
        raise InputError(f"a turn holds at most {MAX_ACTS} acts, not {len(strings)}")
    return [_typed(world, act, focus) for act in strings]


def _typed(world: World, act: WireAct, focus: str) -> Act:
    intent_label, domain_label, slot_label, value = act
    schema = world.schema
    intent = _INTENTS.get(fold(intent_label))
    number = schema.find_domain(domain_label)
    if number == kernel.BOOKING:
        number = schema.domain_names.index(focus) if focus else None
    if intent is None or number is None:
        return Act(Intent.UNKNOWN, words=" ".join(act))
    domain = schema.domain_names[number] if number >= 0 else ""
    if intent == Intent.INFORM and fold(slot_label) == fold(NOT_BOOK):
        return Act(Intent.CANCEL, domain, value=ALL if value == ALL else "")
    slot_number = schema.find_slot(number, slot_label)
    if slot_number is None or slot_number == kernel.EVERY:
        return Act(Intent.UNKNOWN, domain, value="column", words=slot_label)
    slot = schema.fields[slot_number].name if slot_number >= 0 else SLOT_NAMES[slot_number]
    if intent == Intent.REQUEST and slot == REFERENCE:
        return Act(Intent.BOOK, domain)
    if intent == Intent.SHOW:
        slot = ""
    is_constraint = intent in RELATIONS and slot_number >= 0
    if value in ("?", "none") and not is_constraint:
        value = ""
    return Act(intent, domain, slot, value)


def to_wire(world: World, acts: Iterable[Act], is_user: bool = False) -> list[WireAct]:
    return [_spelt(world, act, is_user) for act in acts]


def _spelt(world: World, act: Act, is_user: bool) -> WireAct:
    domain = world.spec.domains.get(act.domain)
    domain_label = domain.act if domain else "general"
    if is_user and act.intent == Intent.BOOK:
        return [Intent.REQUEST.value, domain_label, "Ref", "?"]
    if is_user and act.intent == Intent.CANCEL:
        return [Intent.INFORM.value, domain_label, NOT_BOOK, act.value or "none"]
    if domain and act.slot in domain.slots:
        slot_label = domain.slots[act.slot].act
    else:
        slot_label = _SPECIAL_LABELS.get(
            CHOICE if act.intent == Intent.SHOW else act.slot, act.slot
        )
    if not is_user and (atom := atom_of(world, act)) != kernel.NOWHERE:
        if world.atoms[atom].domain == kernel.BOOKING:
            domain_label = _SHARED_DOMAIN
        slot_label = world.atoms[atom].slot_label
    return [act.intent.value, domain_label, slot_label, _value(world, act)]


def _value(world: World, act: Act) -> str:
    if act.intent == Intent.REQUEST:
        return "?"
    if act.intent == Intent.UNKNOWN:
        return act.words or "none"
    if act.slot == REFERENCE and act.row is not None and world.spec.references == "row":
        return f"{act.row:08}"
    return str(act.value) or "none"
