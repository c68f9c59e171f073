"""One turn of every dialogue in a batch. Callers pick the stages, so any of them can run apart."""

from enum import IntEnum
from typing import NamedTuple

from parlour.arrays import Array, Record
from parlour.compiled import by_reference, kernel, rule

from . import bookings, cooperative, judge, moves, realistic, tracker
from .actions import fill, show_as_asked, write_mask
from .acts import size
from .chance import below, happens, scramble
from .expert import advise
from .goals import draw_goal, draw_quirks, point_at_venues
from .layout import CompiledWorld, record
from .noise import transmit
from .observe import write_state
from .relations import draw_relations
from .state import USER_CONFIG, DialogueArrays, one_of, wipe

ENV_VERSION = 2  # raise it with any change to goals, user, tracker, judge, reward or state
VARIED_QUIRKS = 0.15  # the chance of each change of course, for a user drawn by `variety`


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


REWARD_PARTS = ("success", "turns", "acts", "off_topic")
CONTROL = record(seed="u8", stride="i8", users=USER_CONFIG, weights=("f8", len(REWARD_PARTS)))


class Exchange(NamedTuple):
    """What passes between a batch and its caller, one row per dialogue."""

    actions: Array
    rewards: Array
    ended: Array
    succeeded: Array
    states: Array
    masks: Array
    advice: Array
    reward_parts: Array  # [dialogue, part], which add up to the reward


@kernel
def advance(
    arrays: CompiledWorld, batch: DialogueArrays, controls: Array | None, io: Exchange, stages: int
) -> None:
    """Given no `controls`, Numba leaves out the users and the judge, and compiles much sooner."""
    world = by_reference(arrays)
    plays_moves = world.summary[0].plays_moves
    for i in range(len(batch.now)):
        d = by_reference(one_of(batch, i))
        playing = not d.now.over
        turns = acts = strays = 0
        if playing and stages & Stage.FILL:
            if plays_moves:
                moves.play(world, d, world.actions[io.actions[i]])
            else:
                fill(world, d, io.actions[i])
            show_as_asked(world, d)
        if playing and stages & Stage.DELIVER:
            strays = _deliver(world, d, controls)
            turns, acts = 1, size(d.reply)
        if controls is not None:
            if playing and stages & Stage.RESPOND:
                _take_turn(world, d, False)
            ended = playing and _settle(world, d, stages)
            succeeded = ended and d.now.failure == judge.SUCCESS
            if stages & ~(Stage.ADVISE | Stage.CONFIRM):
                io.ended[i], io.succeeded[i] = ended, succeeded
                _pay(controls[0], io, i, (int(succeeded), -turns, -acts, -strays))

        if stages & Stage.WIPE and d.now.over and (stages & Stage.AT_ONCE or not playing):
            wipe(world, d)
            playing = True
            if controls is not None:
                _begin(world, d, controls[0], stages)
        if playing and stages & Stage.TRACK:
            tracker.hear_user(world, d)
            bookings.hear_user(d)
            if controls is not None:
                judge.hear_user(world, d)
        if stages & Stage.OBSERVE and plays_moves:
            moves.observe(world, d, io.states[i], io.masks[i])
        elif stages & Stage.OBSERVE:
            write_state(world, d, io.states[i])
            write_mask(world, d, io.masks[i])
        if stages & Stage.ADVISE and not plays_moves:
            io.advice[i] = advise(world, d, stages & Stage.CONFIRM != 0)


@rule
def _deliver(world: CompiledWorld, d: DialogueArrays, controls: Array | None) -> int:
    """Return 1 if the reply is off topic."""
    bookings.refuse_full(world, d)
    tracker.hear_agent(world, d)
    strays = False
    if controls is not None:
        strays = judge.hear_agent(world, d)
    bookings.hear_agent(world, d)
    d.now.turns += 1
    d.now.acts += size(d.reply)
    return int(strays)


@rule
def _take_turn(world: CompiledWorld, d: DialogueArrays, is_first: bool) -> None:
    if d.now.realistic:
        realistic.respond(world, d)
    elif is_first:
        cooperative.open_dialogue(world, d)
    else:
        cooperative.respond(world, d)
    transmit(world, d)


@rule
def _settle(world: CompiledWorld, d: DialogueArrays, stages: int) -> bool:
    """Judge the dialogue if it has just ended, and return whether it has."""
    if stages & Stage.VERDICT:
        point_at_venues(world, d, False)
        d.now.over = True
    if d.now.over:
        judge.pass_verdict(world, d)
    return d.now.over


@rule
def _pay(control: Record, io: Exchange, i: int, counts: tuple[int, ...]) -> None:
    io.rewards[i] = 0.0
    for part in range(len(counts)):
        io.reward_parts[i, part] = control.weights[part] * counts[part]
        io.rewards[i] += io.reward_parts[i, part]


@rule
def _begin(world: CompiledWorld, d: DialogueArrays, control: Record, stages: int) -> None:
    d.now.index += control.stride
    d.now.key = scramble(control.seed, d.now.index)
    d.now.chance = scramble(d.now.key, -2)
    if stages & Stage.OPEN:
        draw_goal(world, d)
        draw_relations(world, d)
        # After the goal, so that users with other settings still meet the same goals.
        _take_on_config(d, control.users)
        draw_quirks(world, d)
        if d.now.realistic:
            realistic.draw_traits(world, d)
        _take_turn(world, d, True)


@rule
def _take_on_config(d: DialogueArrays, usual: Record) -> None:
    own = d.now.users
    own.noise, own.patience, own.acts_per_turn = usual.noise, usual.patience, usual.acts_per_turn
    own.shuffle, own.books_first = usual.shuffle, usual.books_first
    own.change_of_mind, own.another = usual.change_of_mind, usual.another
    own.start_over, own.interrupts = usual.start_over, usual.interrupts
    own.tolerance, own.mishearing = usual.tolerance, usual.mishearing
    d.now.realistic = usual.realistic
    if happens(d.now, usual.variety):
        own.patience, own.acts_per_turn = 3 + below(d.now, 8), 1 + below(d.now, 6)
        own.shuffle, own.books_first = happens(d.now, 0.5), happens(d.now, 0.5)
        own.change_of_mind = own.another = own.start_over = VARIED_QUIRKS
        own.interrupts = 0.7 * happens(d.now, 0.5)
