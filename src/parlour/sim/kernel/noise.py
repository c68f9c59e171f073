"""The channel between the user and the tracker."""

from parlour.compiled import rule

from .acts import BYE, INFORM, UNKNOWN, add, clear, each
from .chance import any_value, happens
from .layout import NOT_SEARCHED, CompiledWorld
from .state import DialogueArrays

CHANGED = 0.5  # of the disturbed acts that carry a value; all others are lost
ATTEMPTS = 20


@rule
def transmit(world: CompiledWorld, d: DialogueArrays) -> None:
    clear(d.heard)
    for act in each(d.said):
        value = act.value
        if act.intent != BYE and happens(d.now, d.now.users.noise):
            if act.intent == INFORM and act.slot >= 0 and happens(d.now, CHANGED):
                value = _another_value(world, d, act.slot, value)
            if value == act.value:
                continue
        add(d.heard, act.intent, act.domain, act.slot, value)


@rule
def _another_value(world: CompiledWorld, d: DialogueArrays, slot: int, value: int) -> int:
    if world.slots[slot].detail or world.slots[slot].search != NOT_SEARCHED:
        for _ in range(ATTEMPTS):
            other = any_value(world, d.now, slot)
            if other != value and other != UNKNOWN:
                return other
    return value
