"""The guardrails as masks: the actions that a policy may choose among, in a batch of any size."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np

from parlour.arrays import Array
from parlour.sim.batch import Batch
from parlour.sim.kernel import acts as kernel
from parlour.sim.kernel.moves.kinds import SITUATIONS, Feature, Part
from parlour.world.spaces import MOVES, playable, with_feature, with_part
from parlour.world.world import World

from .expert import first_that_applies
from .policies import Policy


def on_topic(world: World, policy: Policy) -> Policy:
    """The policy, held to the domain that the user spoke of last, as every move is."""
    allowed = _on_topic_actions(world)

    def act(batch: Batch) -> Array:
        if not batch.plays_moves:
            batch.io.masks[:] &= allowed[batch.dialogues.now["focus"]]
        return policy.act(batch)

    return replace(policy, act=act)


def guarded(world: World, policy: Policy) -> Policy:
    """The policy as it is served, for a batch of any size: it chooses among the fitting actions."""
    guard_acts = cache(partial(_guard_of_acts, world))

    def act(batch: Batch) -> Array:
        guard = guard_moves if batch.plays_moves else guard_acts()
        guard(batch)
        return policy.act(batch)

    return replace(policy, act=act)


def candid_actions(world: World) -> Callable[[Batch], Array]:
    """The possible actions that keep to the domain and refuse nothing falsely.

    It is the least that a policy needs to be told if it sees neither the table nor the dialogue.
    """
    table = cache(partial(_candid_acts, world))

    def candid(batch: Batch) -> Array:
        focus = batch.dialogues.now["focus"]
        has_match = batch.dialogues.topics["count"][np.arange(batch.count), focus] > 0
        if batch.plays_moves:
            return batch.io.masks & ~(has_match[:, None] & with_part(Part.REFUSE))
        return batch.io.masks & table()[has_match.astype(int), focus]

    return candid


def _candid_acts(world: World) -> Array:
    """[whether a row matches, domain, action]"""
    intents = np.array([atom.intent for atom in world.atoms])
    allowed = _on_topic_actions(world) & ~(world.parts @ (intents == kernel.NO_BOOK))
    return np.stack([allowed, allowed & ~(world.parts @ (intents == kernel.NO_OFFER))])


def guard_moves(batch: Batch) -> None:
    """Narrow the batch's masks to the moves that fit."""
    batch.io.masks[:] = _fitting_moves()[batch.dialogues.now["features"] % SITUATIONS]


@cache
def _fitting_moves() -> Array:
    """[situation, move]. Where the live desk would speak, its move is the only one."""
    is_ordering = with_feature(Feature.ORDERING)
    is_ready = with_feature(Feature.READY)
    is_asked = with_feature(Feature.QUESTION)
    is_needy = with_feature(Feature.NEEDY)
    is_extra = with_part(Part.RECITE | Part.ASK_DETAILS | Part.COMMIT)
    answers = with_part(Part.ANSWER) & ~with_part(Part.DESCRIBE) & (is_needy | ~with_part(Part.ASK))
    searches = with_part(Part.OFFER | Part.ASK | Part.CONFIRM) & ~with_part(Part.ANSWER)
    rules = [
        (with_feature(Feature.HEARD_NOTHING), with_part(Part.PARDON)),
        (~with_feature(Feature.DOMAIN), MOVES == 0),
        (with_feature(Feature.AGREED), with_part(Part.COMMIT)),
        (is_ready & ~is_asked, with_part(Part.READ_BACK)),
        (is_ordering & ~is_ready, with_part(Part.ASK_DETAILS)),
        (~with_feature(Feature.MATCH), with_part(Part.REFUSE)),
        (is_asked, answers & ~is_extra),
    ]
    return playable() & first_that_applies(rules, searches & ~is_extra)


def _guard_of_acts(world: World) -> Callable[[Batch], None]:
    fitting = _fitting_actions(world)
    relevant = _on_topic_actions(world)
    idle = _idle_actions(world)
    slots = world.arrays.slots[: len(world.schema.fields)]

    def guard(batch: Batch) -> None:
        dialogues = batch.dialogues
        focus = dialogues.now["focus"]
        topics = dialogues.topics[np.arange(batch.count), focus]
        in_focus = slots["domain"] == focus[:, None]
        has_match = topics["count"] > 0
        is_asked = (dialogues.flags["open"][:, : len(slots)] & in_focus).any(axis=1)
        is_missing = dialogues.values["heard"][:, : len(slots)] <= kernel.UNKNOWN
        is_ordered = topics["to_book"] & ~(is_missing & in_focus & slots["detail"]).any(axis=1)
        heard = dialogues.heard[:, : 1 + dialogues.heard["value"][:, 0].max()]
        is_said = np.arange(heard.shape[1]) <= heard["value"][:, :1]
        is_urged = ((heard["slot"] == kernel.REF) & is_said).any(axis=1)
        situation = 8 * has_match + 4 * is_asked + 2 * is_ordered + is_urged
        masks = batch.io.masks & relevant[focus] & fitting[situation]
        batch.io.masks[:] = np.where(masks.any(axis=1, keepdims=True), masks, batch.io.masks & idle)

    return guard


def _on_topic_actions(world: World) -> Array:
    """[domain, action]. The last row, for there being no domain yet, allows all."""
    spoken = np.array([atom.domain for atom in world.atoms])
    elsewhere = (spoken >= 0) & (spoken != np.arange(len(world.spec.domains))[:, None])
    allowed = ~(elsewhere @ world.parts.T)
    return np.vstack([allowed, np.ones_like(allowed[0])])


def _idle_actions(world: World) -> Array:
    return ~(world.parts @ np.array([atom.domain != kernel.GENERAL for atom in world.atoms]))


def _fitting_actions(world: World) -> Array:
    """[situation, action]"""
    intents = np.array([atom.intent for atom in world.atoms])
    has_reference = np.array([atom.slot_label == "Ref" for atom in world.atoms])
    parts = world.parts
    books = parts @ (np.isin(intents, (kernel.BOOK, kernel.OFFER_BOOKED)) & has_reference)
    denies = parts @ (intents == kernel.NO_OFFER)
    never = parts @ np.isin(intents, (kernel.NO_BOOK, kernel.BYE))
    idles = _idle_actions(world)
    fitting = []
    for has_match, is_asked, is_ordered, is_urged in product((False, True), repeat=4):
        barred = never.copy()
        if has_match:
            barred |= denies
        if is_asked or not has_match:
            barred |= idles
        if not is_ordered:
            barred |= books
        elif has_match and is_urged:  # "book it", when all is known
            barred |= ~books
        fitting.append(~barred)
    return np.array(fitting)
