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
from .layout import Rules, record
from .noise import transmit
from .observe import write_state
from .relations import draw_manners
from .state import HABITS, Dialogue, one_of, wipe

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


CONTROL = record(seed="u8", stride="i8", habits=HABITS)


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
def advance(rules: Rules, batch: Dialogue, controls: Array, io: Exchange, stages: int) -> None:
    control = controls[0]
    for i in range(len(batch.now)):
        d = one_of(batch, i)
        reward, playing = 0.0, not d.now.over
        if playing:
            if stages & Stage.FILL:
                fill(rules, d, io.actions[i])
            if stages & Stage.DELIVER:
                reward -= _deliver(rules, d)
            if stages & Stage.RESPOND:
                user.respond(rules, d)
                transmit(rules, d)
            if stages & Stage.VERDICT:
                point_at_venues(rules, d, False)
                d.now.over = True
        ended = playing and d.now.over
        if ended:
            judge.pass_verdict(rules, d)
        succeeded = ended and d.now.failure == judge.SUCCESS
        if stages & ~(Stage.ADVISE | Stage.CONFIRM):
            io.rewards[i] = reward + succeeded * judge.SUCCESS_REWARD
            io.ended[i], io.succeeded[i] = ended, succeeded

        if stages & Stage.WIPE and d.now.over and (stages & Stage.AT_ONCE or not playing):
            _begin(rules, d, control, stages)
            playing = True
        if playing and stages & Stage.TRACK:
            tracker.hear_user(rules, d)
            bookings.hear_user(d)
            judge.hear_user(rules, d)
        if stages & Stage.OBSERVE:
            write_state(rules, d, io.states[i])
            write_mask(rules, d, io.masks[i])
        if stages & Stage.ADVISE:
            io.advice[i] = advise(rules, d, stages & Stage.CONFIRM != 0)


@rule
def _deliver(rules: Rules, d: Dialogue) -> float:
    """Return what the turn costs."""
    bookings.refuse_full(rules, d)
    tracker.hear_agent(rules, d)
    judge.hear_agent(rules, d)
    bookings.hear_agent(rules, d)
    d.now.turns += 1
    d.now.acts += size(d.reply)
    return judge.TURN_COST + judge.ACT_COST * size(d.reply)


@rule
def _begin(rules: Rules, d: Dialogue, control: Record, stages: int) -> None:
    wipe(rules, d)
    d.now.index += control.stride
    d.now.key = scramble(control.seed, d.now.index)
    d.now.chance = scramble(d.now.key, -2)
    if stages & Stage.OPEN:
        draw_goal(rules, d)
        if rules.summary[0].has_manners:
            draw_manners(rules, d)
        # After the goal, so that users with other habits still meet the same goals.
        user.take_on_habits(d, control.habits)
        draw_quirks(rules, d)
        user.open_dialogue(rules, d)
        transmit(rules, d)
