"""What no policy may do: deny a match, state what is not so, book unasked, or ignore a question."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import CHOICE, DONT_CARE, REFERENCE, Act, Intent, intents_of
from parlour.dialogue.state import DialogueState, Topic
from parlour.sim.batch import Batch
from parlour.sim.kernel import acts as kernel
from parlour.sim.kernel.moves.kinds import SITUATIONS, Feature, Part
from parlour.world.spaces import MOVES, playable, with_feature, with_part
from parlour.world.world import World

from .availability import searches_in
from .expert import first_that_applies
from .policies import Policy
from .search import TableSearch

# Only the desk refuses a booking, and only the user ends a dialogue.
_NEVER = (Intent.NO_BOOK, Intent.BYE)
_STATEMENTS = (Intent.INFORM, Intent.RECOMMEND, Intent.SELECT, Intent.OFFER_BOOK)
_ABOUT_BOOKING = (Intent.BOOK, Intent.OFFER_BOOKED, Intent.OFFER_BOOK, Intent.READ_BACK)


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
    slots = world.compiled.slots[: len(world.schema.fields)]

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


class GroundingGuardrails:
    """Checks the acts of any policy, one of your own included, against the table."""

    def __init__(self, world: World) -> None:
        self.world = world

    def check(self, state: DialogueState, acts: list[Act]) -> list[Act]:
        """The acts that are true and on topic. A person also gets all that the turn asked for."""
        topic = state.topics[state.domain]
        search = searches_in(self.world, state).get(state.domain)
        kept = [self._grounded(search, topic, act) for act in acts if self._is_allowed(state, act)]
        reply = [act for act in kept if act]
        if state.in_words and search:
            reply = _completed(search, state, reply)
        elif state.in_words and Intent.INFORM in intents_of(reply):
            reply = _with_order(state, reply)
        return reply or [Act(Intent.REQMORE)]

    def _is_allowed(self, state: DialogueState, act: Act) -> bool:
        spec = self.world.spec.domains[state.domain]
        if act.intent in _NEVER or act.domain not in (state.domain, ""):
            return False
        if act.slot not in ("", CHOICE, REFERENCE) and not (act.domain and act.slot in spec.slots):
            return False
        if act.intent == Intent.NO_OFFER:
            return state.topics[state.domain].count == 0
        is_about_booking = act.intent in _ABOUT_BOOKING or act.slot in (*spec.details, REFERENCE)
        return not (state.in_words and is_about_booking)  # people book at the desk

    def _grounded(self, search: TableSearch | None, topic: Topic, act: Act) -> Act | None:
        """A statement about a column gets its value from the row, whatever the policy put."""
        if act.slot == CHOICE:
            return replace(act, value=str(topic.count))
        if not (search and act.intent in _STATEMENTS and act.slot in search.spec.columns):
            return act
        if not topic.rows:
            return None
        row = topic.rows[0] if act.row is None else act.row
        return replace(search.fact(row, act.slot, act.intent), atom=act.atom)


def _with_order(state: DialogueState, reply: list[Act]) -> list[Act]:
    """A service repeats what was ordered, so that a misheard place can be put right."""
    told = {act.slot for act in reply}
    slots = state.topics[state.domain].slots
    unsaid = {name: slot.value for name, slot in slots.items() if not (slot.told or name in told)}
    order = [Act(Intent.INFORM, state.domain, name, value) for name, value in unsaid.items()]
    return [act for act in order if act.value not in ("", DONT_CARE)] + reply


def _completed(search: TableSearch, state: DialogueState, reply: list[Act]) -> list[Act]:
    """A search is answered with a row, a question or a refusal, and a question with its cell."""
    topic = state.topics[search.domain]
    if not topic.count:
        return [act for act in reply if act.intent == Intent.NO_OFFER] or [
            Act(Intent.NO_OFFER, search.domain)
        ]
    key = search.spec.key
    row = topic.rows[0]
    said = [act for act in reply if act.domain and act.row in (None, row)]
    said = [act for act in said if act.intent != Intent.SELECT and act.slot]
    asked = [name for name, slot in topic.slots.items() if slot.requested]
    is_asking = Intent.REQUEST in intents_of(said)
    if Intent.CONFIRM in intents_of(said) and not asked:
        return [act for act in said if act.intent == Intent.CONFIRM]
    if is_asking and (search.spec.needs or not asked) and Intent.RECOMMEND not in intents_of(reply):
        return said
    if asked and topic.order and topic.order.intent in intents_of(state.user_acts):
        asked = list(dict.fromkeys([*asked, topic.order.slot]))  # what it won by
    told = {act.slot for act in said if act.intent in _STATEMENTS}
    answers = [search.fact(row, name) for name in asked if name in search.spec.columns]
    answers = [act for act in answers if act.slot not in told]
    told |= {act.slot for act in answers}
    if key not in told and not (topic.on_offer and told):
        said.insert(0, search.fact(row, key, Intent.RECOMMEND))
    return said + answers
