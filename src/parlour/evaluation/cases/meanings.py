"""The check `means`: what the NLU must take a turn for, in the context that the case gives."""

from collections.abc import Iterable
from dataclasses import replace

from parlour.agent.pipeline import Agent, Dialogue
from parlour.agent.wire import from_wire, to_wire
from parlour.dialogue.acts import Act, Intent
from parlour.dialogue.state import DialogueState
from parlour.errors import InputError
from parlour.tables.values import parse_number
from parlour.world.codec import WireAct, WireTurn
from parlour.world.world import World

from .checks import FailedCheck
from .reading import CaseTurn

COMPARISONS = (Intent.ABOVE, Intent.BELOW)


def failed_meaning(agent: Agent, turn: CaseTurn, dialogue: Dialogue) -> FailedCheck | None:
    """Check the reading of the turn that the dialogue is about to take."""
    if turn.means is None:
        return None
    heard = agent.understand(turn.say, context_of(agent.world, turn, dialogue.state))
    if is_same_reading(heard, meant_acts(agent.world, turn.means)):
        return None
    return FailedCheck("means", turn.means, spelt(agent.world, heard))


def user_acts(world: World, turn: WireTurn) -> list[Act]:
    """The inverse of `spelt`. A comparison with "none" is one with the row on offer."""
    return [
        replace(act, value="") if act.intent in COMPARISONS and act.value == "none" else act
        for act in from_wire(world, turn)
    ]


def meant_acts(world: World, means: WireTurn) -> list[Act]:
    """The typed acts. One that this world has no words for is refused."""
    acts = user_acts(world, means)
    for act, given in zip(acts, means, strict=True):
        if act.intent == Intent.UNKNOWN:
            raise InputError(f"{list(given)} is not an act about this table")
    return acts


def context_of(world: World, turn: CaseTurn, state: DialogueState) -> DialogueState:
    """What the NLU reads the turn against: the dialogue so far, unless the turn has `after`."""
    if turn.after is None:
        return state
    before = from_wire(world, turn.after, turn.domain)
    return DialogueState(state.now, domain=turn.domain, system_acts=before)


def is_same_reading(some: Iterable[Act], others: Iterable[Act]) -> bool:
    """Order, case and the spelling of numbers do not count, nor does merely naming the table."""
    return _gist(some) == _gist(others)


def spelt(world: World, acts: Iterable[Act]) -> list[WireAct]:
    """A user's acts, as `means` has them."""
    return to_wire(world, acts, is_user=True)


def _gist(acts: Iterable[Act]) -> set[tuple[object, ...]]:
    return {
        (act.intent, act.domain if act.slot else "", act.slot, _comparable(act.value))
        for act in acts
        if act.slot or act.intent != Intent.INFORM
    }


def _comparable(value: str) -> object:
    number = parse_number(value)
    return value.casefold() if number is None else number
