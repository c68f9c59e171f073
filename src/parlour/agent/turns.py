"""Which turns are the policy's, and what to say to the others."""

from parlour.dialogue.acts import RELATIONS, Act, Intent, Notice, intents_of, notice
from parlour.dialogue.state import DialogueState
from parlour.world.world import World

MIN_SURE = 0.6
_SEARCHING = {*RELATIONS, Intent.LOWEST, Intent.HIGHEST, Intent.CLEAR, Intent.ANOTHER, Intent.REFER}
_ASKING = {Intent.REQUEST, Intent.DESCRIBE, Intent.SHOW, Intent.COMPARE, Intent.VERIFY}
_ASKING |= {Intent.AVERAGE, Intent.TOTAL, Intent.VALUES}
_FINAL = (Notice.NO_MORE, Notice.NO_SUCH_POSITION, Notice.ROW_GONE)  # they are the whole answer
_COURTESIES = {
    Intent.BYE: Intent.BYE,
    Intent.HELP: Intent.HELP,
    Intent.RESTART: Intent.RESTART,
    Intent.THANK: Intent.WELCOME,
    Intent.GREET: Intent.GREET,
    Intent.CHAT: Intent.CHAT,
}


def needs_policy(world: World, state: DialogueState, about_bookings: list[Act]) -> bool:
    """Whether the turn searched or asked, and the desk has not already answered all of it."""
    is_answered = any(act.intent == Intent.NOTICE and act.value in _FINAL for act in state.notices)
    if is_answered or not state.domain:
        return False
    if not state.in_words:
        return not state.user_acts or any(act.domain for act in state.user_acts)
    topic = state.topics[state.domain]
    intents = intents_of(act for act in state.user_acts if act.domain)
    if Intent.REQUEST in intents_of(state.tracked):
        return True
    if about_bookings:
        return Intent.OFFER_BOOK in intents_of(about_bookings[:1]) and not topic.on_offer
    is_refused = bool(state.tracked) and not topic.count
    details = world.spec.domains[state.domain].details
    is_searching = any(
        act.intent in _SEARCHING and act.slot not in details for act in state.tracked
    )
    return is_refused or is_searching or bool(intents & (_ASKING | {Intent.REFER}))


def unused_words(state: DialogueState, reply: list[Act]) -> list[Act]:
    """The parts of the turn that could not be used, unless the reply accounts for them already."""
    unknown = [act for act in state.user_acts if act.intent == Intent.UNKNOWN]
    searched = {(act.slot, act.value) for act in state.tracked}
    is_explained = bool(intents_of(reply) & {Intent.DENY, Intent.NOTICE})
    return [
        act
        for act in unknown
        if not (act.slot and (is_explained or (act.slot, act.words) in searched))
    ]


def caveat(state: DialogueState, answer: list[Act]) -> list[Act]:
    """A warning, where an answer rests on an act that the NLU was unsure of."""
    is_unsure = any(act.confidence < MIN_SURE for act in state.user_acts if act.slot)
    return [notice(Notice.UNSURE)] if answer and is_unsure else []


def courtesy(state: DialogueState) -> list[Act]:
    """The reply to a turn that asks nothing of the table."""
    intents = intents_of(state.user_acts)
    for heard, said in _COURTESIES.items():
        if heard in intents and (state.in_words or heard != Intent.RESTART):
            return [Act(said)]
    if state.in_words and not intents:
        return [notice(Notice.NOT_UNDERSTOOD)]
    return [Act(Intent.REQMORE)]
