"""The state vector. A position past the end of the vector is left out of it."""

from parlour.arrays import Array
from parlour.compiled import rule

from .acts import NOWHERE, each
from .layout import SHORTLIST, CompiledWorld, slots_of
from .state import DialogueArrays


@rule
def _set(state: Array, position: int, on: bool) -> None:
    if 0 <= position < len(state):
        state[position] = on


@rule
def write_state(world: CompiledWorld, d: DialogueArrays, state: Array) -> None:
    for position in range(len(state)):
        state[position] = 0
    for act in each(d.heard):
        _set(state, world.heard_at[act.intent, act.domain, act.slot], True)
    for act in each(d.reply):
        if act.atom != NOWHERE:
            _set(state, world.atoms[act.atom].position, True)
    _set(state, world.summary[0].terminated_at, d.now.over)

    for domain in range(len(d.topics)):
        about, topic = world.domains[domain], d.topics[domain]
        if not about.service:
            _set(state, about.count_at + min(topic.count, SHORTLIST), True)
        _set(state, about.booked_at, topic.booked)
        if not topic.mentioned:
            continue
        _set(state, about.focus_at, d.now.focus == domain)
        _set(state, about.offer_at, topic.on_offer)
        _set(state, about.to_book_at, topic.to_book)
        _set(state, about.refused_at, topic.refused)
        for slot in slots_of(world, domain):
            positions, flags = world.slots[slot], d.flags[slot]
            _set(state, positions.filled_at, flags.filled)
            _set(state, positions.open_at, flags.open)
            if flags.open:
                _set(state, about.asked_at, True)
            _set(state, positions.told_at, flags.told)
            _set(state, positions.repeated_at, flags.repeated)
