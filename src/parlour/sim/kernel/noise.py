"""The channel between the user and the tracker."""

from parlour.arrays import Array, Record
from parlour.compiled import rule

from .acts import (
    COMPARE,
    EXCLUDE,
    GENERAL,
    INFORM,
    REQUEST,
    UNKNOWN,
    VERIFY,
    add,
    clear,
    each,
    remove_at,
    size,
)
from .chance import any_value, below, happens, uniform, usual_value
from .layout import NOT_SEARCHED, CompiledWorld, listed
from .state import DialogueArrays

CHANGED = 0.5  # of the disturbed acts that carry a value; all others are lost
ATTEMPTS = 20


@rule
def transmit(world: CompiledWorld, d: DialogueArrays) -> None:
    """Put what was said into `heard`, through `--noise` and then the errors of a real NLU."""
    clear(d.heard)
    for act in each(d.said):
        value = act.value
        if not d.now.over and happens(d.now, d.now.users.noise):
            if act.intent == INFORM and act.slot >= 0 and happens(d.now, CHANGED):
                value = _another_value(world, d, act.slot, value)
            if value == act.value:
                continue
        add(d.heard, act.intent, act.domain, act.slot, value)
    if d.now.users.mishearing > 0 and not d.now.over:
        _mishear(world, d)


@rule
def _mishear(world: CompiledWorld, d: DialogueArrays) -> None:
    rates, scale = world.behaviour[0], d.now.users.mishearing
    domain = GENERAL
    for place in range(size(d.heard), 0, -1):
        act = d.heard[place]
        domain = act.domain if act.slot >= 0 else domain
        if act.intent <= EXCLUDE and act.slot >= 0:
            meant = act.value
            draw = uniform(d.now) / scale
            if draw < rates.loses_value:
                remove_at(d.heard, place)
                continue
            if draw < rates.loses_value + rates.changes_value:
                act.value = _another_value(world, d, act.slot, meant)
            act.doubt = _doubt(
                d, rates.doubt_if_right if act.value == meant else rates.doubt_if_wrong
            )
        elif _can_be_lost(act):
            is_question = act.intent == REQUEST and act.slot >= 0
            if happens(d.now, scale * (rates.loses_request if is_question else rates.loses_value)):
                remove_at(d.heard, place)
    if domain != GENERAL and happens(d.now, scale * rates.invents_value):
        _invent(world, d, domain)


@rule
def _can_be_lost(act: Record) -> bool:
    """What makes a turn a question, or names its domain, is spread over all its words."""
    return act.intent not in (INFORM, VERIFY, COMPARE)


@rule
def _doubt(d: DialogueArrays, at_least: Array) -> int:
    draw, doubt = uniform(d.now), 0
    for share in at_least:
        doubt += draw < share
    return doubt


@rule
def _invent(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    features = listed(world, world.domains[domain].features)
    if len(features) == 0:
        return
    slot = features[below(d.now, len(features))]
    value = usual_value(world, d.now, slot)
    is_new = value != UNKNOWN
    for act in each(d.said):
        is_new &= act.slot != slot
    if is_new:
        add(d.heard, INFORM, domain, slot, value)
        d.heard[size(d.heard)].doubt = _doubt(d, world.behaviour[0].doubt_if_wrong)


@rule
def _another_value(world: CompiledWorld, d: DialogueArrays, slot: int, value: int) -> int:
    if world.slots[slot].detail or world.slots[slot].search != NOT_SEARCHED:
        for _ in range(ATTEMPTS):
            other = any_value(world, d.now, slot)
            if other != value and other != UNKNOWN:
                return other
    return value
