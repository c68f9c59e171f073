"""One turn of every dialogue in a batch. Callers pick the stages, so any of them can run apart."""

from enum import IntEnum
from typing import NamedTuple

from parlour.arrays import Array, Record
from parlour.compiled import kernel, rule

from . import bookings, judge, tracker, user
from .actions import fill, write_mask
from .acts import size
from .chance import scramble
from .expert import advise
from .goals import draw_goal, draw_quirks, point_at_venues
from .layout import CompiledWorld, record
from .noise import transmit
from .observe import write_state
from .relations import draw_relations
from .state import USER_CONFIG, DialogueArrays, one_of, wipe

ENV_VERSION = 1  # raise it with any change to goals, user, tracker, judge, reward or state


class Stage(IntEnum):
    FILL = 1 << 0  # turn the action into the agent's acts
    DELIVER = 1 << 1  # the desk, the tracker and the judge take the agent's acts
    RESPOND = 1 << 2  # the simulated user answers, through the noise
    TRACK = 1 << 3  # the tracker and the judge take the user's acts
    VERDICT = 1 << 4  # judge a dialogue that is not over, against a goal written from outside
    WIPE = 1 << 5  # a dialogue that was over becomes the next one, blank
    OPEN = 1 << 6  # ... with a goal and the user's first turn
    AT_ONCE = 1 << 7  # ... in the very call that ended it
    OBSERVE = 1 << 8
    ADVISE = 1 << 9
    CONFIRM = 1 << 10  # ... as the expert that confirms every value


CONTROL = record(seed="u8", stride="i8", users=USER_CONFIG)


class Exchange(NamedTuple):
    """What passes between a batch and its caller, one row per dialogue."""

    actions: Array
    rewards: Array
    ended: Array
    succeeded: Array
    states: Array
    masks: Array
    advice: Array


@kernel
def advance(
    world: CompiledWorld, batch: DialogueArrays, controls: Array, io: Exchange, stages: int
) -> None:
    control = controls[0]
    for i in range(len(batch.now)):
        d = one_of(batch, i)
        reward, playing = 0.0, not d.now.over
        if playing:
            if stages & Stage.FILL:
                fill(world, d, io.actions[i])
            if stages & Stage.DELIVER:
                reward -= _deliver(world, d)
            if stages & Stage.RESPOND:
                user.respond(world, d)
                transmit(world, d)
            if stages & Stage.VERDICT:
                point_at_venues(world, d, False)
                d.now.over = True
        ended = playing and d.now.over
        if ended:
            judge.pass_verdict(world, d)
        succeeded = ended and d.now.failure == judge.SUCCESS
        if stages & ~(Stage.ADVISE | Stage.CONFIRM):
            io.rewards[i] = reward + succeeded * judge.SUCCESS_REWARD
            io.ended[i], io.succeeded[i] = ended, succeeded

        if stages & Stage.WIPE and d.now.over and (stages & Stage.AT_ONCE or not playing):
            _begin(world, d, control, stages)
            playing = True
        if playing and stages & Stage.TRACK:
            tracker.hear_user(world, d)
            bookings.hear_user(d)
            judge.hear_user(world, d)
        if stages & Stage.OBSERVE:
            write_state(world, d, io.states[i])
            write_mask(world, d, io.masks[i])
        if stages & Stage.ADVISE:
            io.advice[i] = advise(world, d, stages & Stage.CONFIRM != 0)


@rule
def _deliver(world: CompiledWorld, d: DialogueArrays) -> float:
    """Return what the turn costs."""
    bookings.refuse_full(world, d)
    tracker.hear_agent(world, d)
    judge.hear_agent(world, d)
    bookings.hear_agent(world, d)
    d.now.turns += 1
    d.now.acts += size(d.reply)
    return judge.TURN_COST + judge.ACT_COST * size(d.reply)


@rule
def _begin(world: CompiledWorld, d: DialogueArrays, control: Record, stages: int) -> None:
    wipe(world, d)
    d.now.index += control.stride
    d.now.key = scramble(control.seed, d.now.index)
    d.now.chance = scramble(d.now.key, -2)
    if stages & Stage.OPEN:
        draw_goal(world, d)
        draw_relations(world, d)
        # After the goal, so that users with other settings still meet the same goals.
        user.take_on_config(d, control.users)
        draw_quirks(world, d)
        user.open_dialogue(world, d)
        transmit(world, d)
