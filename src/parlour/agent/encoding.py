"""Typed acts, to and from the integers that the kernel works on."""

from collections.abc import Iterable

from parlour.dialogue.acts import CHOICE, REFERENCE, Act, Intent
from parlour.sim.behaviour import doubt_of
from parlour.sim.kernel import acts as kernel
from parlour.sim.kernel.layout import MAX_SHOWN
from parlour.world.codec import Codec, Coded, plain_code
from parlour.world.schema import INTENT_NAMES
from parlour.world.world import World

CODES = {Intent(name): code for code, name in INTENT_NAMES.items()}
_INTENTS = {code: intent for intent, code in CODES.items()}
_SLOT_CODES = {"": kernel.NO_SLOT, CHOICE: kernel.CHOICE, REFERENCE: kernel.REF}
SLOT_NAMES = {code: name for name, code in _SLOT_CODES.items()}
# Values are whole numbers to the kernel, so "under 20" is at most the one below 20.
_STRICT_BOUNDS = {Intent.ABOVE: (kernel.AT_LEAST, 1), Intent.BELOW: (kernel.AT_MOST, -1)}
_SYSTEM_ONLY = {
    *range(kernel.RECOMMEND, kernel.NO_BOOK + 1),
    *range(kernel.READ_BACK, kernel.INTENTS),
}
# What a policy can say. The other acts of a reply are those of the queries and the desk.
_OF_POLICIES = {intent for intent, code in CODES.items() if code < kernel.LOWEST} | {Intent.CONFIRM}


def domain_number(world: World, domain: str) -> int:
    return world.schema.domain_names.index(domain) if domain else kernel.GENERAL


def slot_number(world: World, domain: str, slot: str) -> int:
    if slot in _SLOT_CODES:
        return _SLOT_CODES[slot]
    return world.schema.slots[domain_number(world, domain)][slot]


def encode_user(codec: Codec, acts: Iterable[Act]) -> list[Coded]:
    """The acts that the kernel's tracker knows. The others are left to the rest of the pipeline."""
    return [coded for act in acts if (coded := encode_user_act(codec, act))]


def encode_user_act(codec: Codec, act: Act) -> Coded | None:
    domain = domain_number(codec.world, act.domain)
    if act.intent == Intent.BOOK:
        return Coded(kernel.NONE, kernel.REQUEST, domain, kernel.REF)
    if act.intent == Intent.CANCEL:
        return Coded(kernel.NONE, kernel.CANCEL, domain)
    if act.intent == Intent.SHOW:
        count = min(rows_asked(act), MAX_SHOWN)
        return Coded(
            kernel.NUMBER + count * kernel.NUMBER_SCALE, kernel.SHOW, domain, kernel.CHOICE
        )
    if act.intent == Intent.REFER:
        position = plain_code(kernel.REFER, act.value)
        return Coded(position, kernel.REFER, domain) if position else None
    intent, step = _STRICT_BOUNDS.get(act.intent, (CODES.get(act.intent), 0))
    if act.intent == Intent.CONTAINS and _is_list(codec.world, act):
        intent = kernel.INFORM  # the nearest that the kernel has
    if intent is None or intent in _SYSTEM_ONLY:
        return None
    slot = slot_number(codec.world, act.domain, act.slot)
    value = kernel.NONE
    if slot >= 0 and intent <= kernel.EXCLUDE:
        value = codec.constraint(codec.schema.fields[slot], act.value)
    if value >= kernel.TIME:
        value += step
    return Coded(value, intent, domain, slot, doubt=doubt_of(act.confidence))


def _is_list(world: World, act: Act) -> bool:
    return bool(act.slot and world.spec.domains[act.domain].slots[act.slot].separator)


def rows_asked(show: Act, everything: int = MAX_SHOWN) -> int:
    """How many rows a Show asks for."""
    is_count = show.value.isascii() and show.value.isdecimal() and len(show.value) < 10
    return max(1, int(show.value)) if is_count else everything


def encode_system(codec: Codec, acts: Iterable[Act]) -> list[Coded]:
    """The agent's acts that the kernel knows, with their places in the world's vocabulary."""
    world = codec.world
    turn = []
    for act in acts:
        if act.intent not in _OF_POLICIES:
            continue
        intent = CODES[act.intent]
        domain = domain_number(world, act.domain)
        slot = slot_number(world, act.domain, act.slot)
        value = kernel.NONE
        if slot == kernel.REF and act.value:
            value = kernel.REFERENCE + (0 if act.row is None else act.row + 1)
        elif slot >= 0 and act.value:
            value = codec.constraint(codec.schema.fields[slot], act.value)
        turn.append(Coded(value, intent, domain, slot, atom_of(world, act)))
    return turn


def atom_of(world: World, act: Act) -> int:
    """The act's number in the agent's vocabulary, or NOWHERE."""
    if act.atom in world.atom_numbers:
        return world.atom_numbers[act.atom]
    if act.intent not in _OF_POLICIES:
        return kernel.NOWHERE
    domain = domain_number(world, act.domain)
    slot = slot_number(world, act.domain, act.slot)
    return int(world.arrays.atom_of[CODES[act.intent], domain, slot])


def decode(codec: Codec, coded: Coded, from_row: bool = False) -> Act:
    """With `from_row`, the value is spelt as its cell is."""
    schema = codec.schema
    domain = schema.domain_names[coded.domain] if coded.domain >= 0 else ""
    slot = schema.fields[coded.slot].name if coded.slot >= 0 else SLOT_NAMES[coded.slot]
    value = "" if coded.value == kernel.NONE else codec.value_of(coded, from_row)
    atom = codec.world.atoms[coded.atom].name if coded.atom != kernel.NOWHERE else ""
    return Act(_INTENTS[coded.intent], domain, slot, value, atom=atom)
