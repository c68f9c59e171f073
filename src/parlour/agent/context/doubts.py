"""Acts that cannot be taken as they are: close calls, and those that do not fit the world."""

from dataclasses import replace

from parlour.dialogue.acts import CHOICE, RELATIONS, Act, Intent, intents_of, of_slot, position_in
from parlour.dialogue.state import DialogueState, Topic
from parlour.world.world import World

_ABOUT_BOOKINGS = {Intent.BOOK, Intent.CHANGE, Intent.CANCEL}
_TURNING_AWAY = {Intent.DENY, Intent.RESTART}


def fitted(world: World, act: Act) -> Act:
    """The act, or an Unknown if the world lacks its domain or slot, as any NLU may err."""
    if not _fits(world, act):
        return Act(Intent.UNKNOWN, words=act.words or act.slot or act.domain)
    readings = (act, *act.alternatives)
    if act.alternatives and not all(
        _fits(world, one) and one.slot not in ("", CHOICE) for one in readings
    ):
        # There is no short question to ask about such a doubt, but an unsure yes books nothing.
        return replace(act, alternatives=(), confidence=min(act.confidence, 1 / len(readings)))
    return act


def _fits(world: World, act: Act) -> bool:
    if act.domain not in world.spec.domains:
        return not act.domain and act.slot in ("", CHOICE)
    return act.slot in ("", CHOICE) or act.slot in world.spec.domains[act.domain].slots


def with_answer(state: DialogueState, acts: list[Act]) -> list[Act]:
    """After "do you mean the price or the weight?", the reading that the user picks."""
    question = next((act for act in state.system_acts if act.intent == Intent.CLARIFY), None)
    if question is None:
        return _with_confirmation(state, acts)
    options = question.alternatives
    for act in acts:
        chosen = [
            option for option in options if (option.slot, option.value) == (act.slot, act.value)
        ]
        chosen = chosen or [option for option in options if option.slot == act.slot]
        if act.intent == Intent.REFER:
            chosen = [option for option in [position_in(options, act.value)] if option]
        if len(chosen) == 1 and (act.intent not in RELATIONS or act.value in ("", chosen[0].value)):
            return [*question.parts, chosen[0], *(other for other in acts if other is not act)]
    # A user who goes on regardless gets the likeliest reading, which the reply then states.
    is_overruled = any(act.slot == options[0].slot or act.intent in _TURNING_AWAY for act in acts)
    is_about_search = not intents_of(question.parts) & _ABOUT_BOOKINGS
    if intents_of(acts) == {Intent.AFFIRM}:
        return [*question.parts, options[0]]
    if is_about_search and intents_of(acts) & RELATIONS and not is_overruled:
        return [options[0], *acts]
    return acts


def _with_confirmation(state: DialogueState, acts: list[Act]) -> list[Act]:
    """After "you want a red one?", a yes says so again, and a bare no lifts it."""
    checks = [act for act in state.system_acts if act.intent == Intent.CONFIRM]
    verdicts = intents_of(acts) & {Intent.AFFIRM, Intent.DENY}
    if not checks or len(verdicts) != 1:
        return acts
    domain = checks[0].domain
    slot = checks[0].slot
    others = [act for act in acts if act.intent not in verdicts]
    if any(act.intent in RELATIONS for act in of_slot(others, slot)):
        return others
    if Intent.DENY in verdicts:
        return [Act(Intent.CLEAR, domain, slot), *others]
    held = of_slot(state.topics.get(domain, Topic()).constraints, slot)
    return [*(held or [Act(Intent.INFORM, domain, slot, act.value) for act in checks]), *others]


def without_doubts(state: DialogueState, acts: list[Act]) -> list[Act]:
    """A close call becomes a question, and what hangs on its answer waits for that."""
    doubtful = [act for act in acts if act.alternatives]
    if not doubtful:
        return acts
    first = doubtful[0]
    options = tuple(replace(act, alternatives=()) for act in (first, *first.alternatives))
    sure = [act for act in acts if not act.alternatives and act.intent != Intent.AFFIRM]
    settled = [
        act for act in sure if act.intent in RELATIONS and Intent.VERIFY not in intents_of(acts)
    ]
    if intents_of(acts) & _ABOUT_BOOKINGS:
        settled = []
    waiting = [act for act in sure if act not in settled] + doubtful[1:]
    question = Act(Intent.CLARIFY, first.domain, words=first.words, alternatives=options)
    state.notices.append(replace(question, parts=tuple(waiting)))
    return settled
