"""A user's questions about one slot."""

import re

from parlour.dialogue.acts import Act, Intent
from parlour.english import joined

from .slots import SlotWords
from .wordings import Voice

_PLURAL_VERBS = {"is": "are", "isn't": "aren't", "has": "have", "does": "do", "doesn't": "don't"}


def requests(asked: list[SlotWords], voice: Voice) -> list[str]:
    """One question for most of the slots, and one each for those that have their own."""
    if [slot.is_name for slot in asked] == [True] and voice.varies(0.8):
        return [voice.say("which")]
    own = {slot: slot.own_question(voice) for slot in asked}
    questions = [question for question in own.values() if question]
    if titles := [slot.title(voice) for slot in asked if not own[slot]]:
        questions.insert(0, voice.say("ask", x=joined(titles)))
    return questions


def verify(slot: SlotWords, act: Act, voice: Voice) -> str:
    """Whether the row on offer meets a constraint: "does it have parking?"."""
    if slot.spec.flag:
        return slot.own_question(voice)
    title = slot.title(voice)
    is_plain = act.intent in (Intent.INFORM, Intent.VERIFY, Intent.CONTAINS, Intent.EXCLUDE)
    if not is_plain or slot.spec.search in ("at least", "at most"):
        return voice.say("verify", s=title, x=slot.limit(act, voice, title))
    if slot.spec.separator:
        return voice.say("verify has", x=slot.value(act.value, voice))
    if slot.is_telling(act.value) and not slot.is_name and voice.varies(0.7):
        phrase = slot.spec.phrase or (
            voice.pick(slot.idioms.phrases) if slot.idioms.phrases else "{}"
        )
        if not phrase.startswith(("that ", "with ")):
            return voice.say("verify is", x=slot.in_phrase(phrase, act.value, voice))
    return voice.say("verify", s=title, x=slot.value(act.value, voice, title))


def compare(slot: SlotWords, order: Intent, voice: Voice) -> str:
    """Such as "which of those is cheaper?"."""
    is_lower = order != Intent.HIGHEST
    adjectives = slot.idioms.lower if is_lower else slot.idioms.higher
    if adjectives and not voice.varies(0.25):
        return voice.say("compare", x=voice.pick(adjectives))
    return voice.say("compare by", s=slot.title(voice), x=_direction(slot, is_lower))


def further(slot: SlotWords, bound: Intent, voice: Voice) -> str:
    """Such as "anything cheaper?", than the row on offer."""
    is_lower = bound == Intent.BELOW
    adjectives = slot.idioms.lower if is_lower else slot.idioms.higher
    if adjectives and not voice.varies(0.15):
        return voice.say("further", x=voice.pick(adjectives))
    if slot.is_only_moment:
        return voice.say("further", x=_direction(slot, is_lower))
    return voice.say("further", x=voice.say(_direction(slot, is_lower), s=slot.title(voice)))


def _direction(slot: SlotWords, is_lower: bool) -> str:
    if slot.spec.kind in ("time", "date"):
        return "earlier" if is_lower else "later"
    return "lower" if is_lower else "higher"


def of_several(modifiers: str) -> str:
    """Words that followed "a wine", to follow "wines"."""

    def agreeing(match: re.Match[str]) -> str:
        return f"{match[1]} {_PLURAL_VERBS.get(match[2], match[2].removesuffix('s'))}"

    spelt_out = modifiers.replace("that's", "that is")
    agreed = re.sub(r"\b(that|which|it) (\w+s|isn't|doesn't)\b", agreeing, spelt_out)
    return re.sub(r"\bit\b", "they", re.sub(r"\bits\b", "their", agreed))


def without_preposition(details: str) -> str:
    """After "make it", "for six people" is "six people"."""
    return re.sub(r"^(for|on|at) ", "", details)
