"""From the network's logits to acts."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import DONT_CARE, RELATIONS, Act, Intent

from . import labels
from .features import EncodedTurn
from .labels import SLOT_LABELS, TURN_LABELS
from .spans import SpanDecoder, sigmoid

LIKELY = 0.5
SURE_YES = 0.8  # only a yes makes a booking, so a doubtful one is left out
BEST_GUESS = 0.2  # for a turn that would otherwise have no act
_WITHOUT_DOMAIN = {
    *(Intent.GREET, Intent.THANK, Intent.BYE, Intent.HELP, Intent.CHAT),
    *(Intent.AFFIRM, Intent.DENY),
}
_NEVER_GUESSED = {Intent.AFFIRM, Intent.BOOK, Intent.CHANGE, Intent.CANCEL, Intent.BYE}
_EXTREMES = (Intent.LOWEST, Intent.HIGHEST)
# Of each set, a turn has at most one act; or, for acts with a slot, one for each slot.
_EXCLUSIVE = [
    {Intent.AFFIRM, Intent.DENY},
    {Intent.INFORM, Intent.LOW, Intent.HIGH, Intent.ABOVE, Intent.BELOW, Intent.CLEAR},
    {Intent.REFER},
    {Intent.SHOW},
]


def decode(turn: EncodedTurn, logits: Mapping[str, Array]) -> list[Act]:
    """The acts of a turn, those with values in the order in which they were said."""
    spans = SpanDecoder(turn, logits)
    said = spans.acts()
    scored = [*_slot_acts(turn, logits["slots"], spans), *_turn_acts(logits["turn"], spans)]
    scored.sort(key=lambda act: act.confidence, reverse=True)
    acts = [act for act in said if act.intent not in _EXTREMES]
    for act in scored:
        needed = SURE_YES if act.intent == Intent.AFFIRM else LIKELY
        if act.confidence >= needed and not any(_clash(act, other) for other in acts):
            acts.append(act)
    if not acts:
        guesses = (act for act in scored if act.intent not in _NEVER_GUESSED)
        acts = [act for act in guesses if act.confidence >= BEST_GUESS][:1]
    places = [act.value for act in [*said, *acts] if act.intent in _EXTREMES and not act.slot]
    return _tidied(acts, places[0] if places else "")


def _slot_acts(turn: EncodedTurn, logits: Array, spans: SpanDecoder) -> Iterator[Act]:
    chances = sigmoid(logits)
    for group, label in np.argwhere(chances >= BEST_GUESS):
        if group and turn.headings[group - 1].slots:
            domain, slot = spans.slot_of(group)
            intent, value = SLOT_LABELS[label]
            needs_flag = value not in ("", DONT_CARE)
            needs_number = intent in (Intent.AVERAGE, Intent.TOTAL)
            if (needs_flag and slot.kind != "flag") or (needs_number and slot.kind != "number"):
                continue
            yield Act(intent, domain, slot.name, value, float(chances[group, label]))


def _turn_acts(logits: Array, spans: SpanDecoder) -> Iterator[Act]:
    for (intent, value), chance in zip(TURN_LABELS, sigmoid(logits).tolist(), strict=True):
        if chance >= BEST_GUESS:
            domain = "" if intent in _WITHOUT_DOMAIN else spans.domain
            is_column = (intent, value) == labels.UNKNOWN_COLUMN
            yield Act(
                intent, domain, "", value, chance, spans.missing_column() if is_column else ""
            )


def _clash(act: Act, chosen: Act) -> bool:
    if act.slot != chosen.slot:
        return False
    if act.slot and chosen.intent in {*RELATIONS, Intent.UNKNOWN} and act.intent in RELATIONS:
        return act.value != DONT_CARE or chosen.intent != Intent.EXCLUDE
    return any({act.intent, chosen.intent} <= group for group in _EXCLUSIVE)


def _tidied(acts: list[Act], place: str) -> list[Act]:
    """Give an extreme its place in the order, and drop acts that others imply."""
    tidied = []
    for act in acts:
        others = [other for other in acts if other is not act]
        if act.intent in _EXTREMES:
            if act.slot:
                tidied.append(replace(act, value=place))
        elif not _is_implied(act, others):
            tidied.append(act)
    return tidied


def _is_implied(act: Act, others: list[Act]) -> bool:
    if act.intent == Intent.CHAT:
        return any(other.domain for other in others)
    if act.intent == Intent.INFORM and not act.slot:
        return any(other.slot for other in others)
    is_bare = not act.slot and not act.value
    return is_bare and any(other.intent == act.intent for other in others)
