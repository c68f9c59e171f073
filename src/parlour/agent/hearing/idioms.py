"""Everyday turns of phrase that the trained NLU misses."""

import re

from parlour.dialogue.acts import ORDERS, Act, Intent, intents_of
from parlour.dialogue.state import DialogueState
from parlour.world.world import World

_SCRAPPING = re.compile(
    r"\W*(?:(?:ok|okay|no|oh|actually|sorry|right)\W+)*"
    r"(?:(?:scrap|scratch|forget|ignore|never ?mind)(?: about)? (?:all )?(?:that|this|it|those)"
    r"|(?:let's )?start (?:over|again|afresh))(?: all)?\s*[,.;:!-]",
    re.IGNORECASE,
)
_WHO_MAKES = re.compile(
    r"\bwho (?:makes|made|produce[sd]|manufacture[sd]|brews|brewed|bottles|builds|built)\b"
    r"|\b(?:maker|producer|manufacturer|made by)\b",
    re.IGNORECASE,
)
_MAKER = re.compile("winery|vineyard|brewery|distillery|manufacturer|maker|producer|brand|make")
_OF_SEVERAL = {*ORDERS, Intent.COUNT, Intent.VALUES, Intent.SHOW, Intent.AVERAGE, Intent.TOTAL}


def with_fresh_start(text: str, acts: list[Act], state: DialogueState) -> list[Act]:
    """A "scrap that" ahead of a question starts over. During an order it only calls that off."""
    intents = intents_of(acts)
    is_missed = bool(intents & _OF_SEVERAL) and not intents & {Intent.RESTART, Intent.CANCEL}
    if is_missed and not state.proposal and _SCRAPPING.match(text):
        return [Act(Intent.RESTART), *acts]
    return acts


def with_maker(world: World, text: str, acts: list[Act]) -> list[Act]:
    """A "who makes it?" asks for the winery, the brand or the like, if the table has one."""
    if not _WHO_MAKES.search(text):
        return acts
    return [_as_maker(world, act) for act in acts]


def _as_maker(world: World, act: Act) -> Act:
    spec = world.spec.domains.get(act.domain)
    if not (spec and act.intent == Intent.UNKNOWN and act.value == "column"):
        return act
    makers = [name for name in spec.columns if _MAKER.fullmatch(spec.slots[name].words)]
    return Act(Intent.REQUEST, act.domain, makers[0]) if makers else act
