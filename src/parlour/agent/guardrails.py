"""What no policy may do: deny a match, state what is not so, book unasked, or ignore a question."""

from dataclasses import replace

from parlour.dialogue.acts import CHOICE, DONT_CARE, REFERENCE, Act, Intent, intents_of
from parlour.dialogue.state import DialogueState, Topic
from parlour.world.world import World

from .availability import searches_in
from .search import TableSearch

# Only the desk refuses a booking, and only the user ends a dialogue.
_NEVER = (Intent.NO_BOOK, Intent.BYE)
_STATEMENTS = (Intent.INFORM, Intent.RECOMMEND, Intent.SELECT, Intent.OFFER_BOOK)
_ABOUT_BOOKING = (Intent.BOOK, Intent.OFFER_BOOKED, Intent.OFFER_BOOK, Intent.READ_BACK)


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
