"""From the network's logits to acts."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import DONT_CARE, ORDERS, RELATIONS, Act, Intent
from parlour.world.spec import TIME_SUFFIX

from . import labels
from .features import EncodedTurn
from .labels import SLOT_LABELS, TURN_LABELS
from .mentions.words import stems_of
from .spans import SURE, SpanDecoder, sigmoid

LIKELY = 0.5
SURE_YES = 0.8  # only a yes makes a booking, so a doubtful one is left out
FAINT = 0.05  # a reading below this is not even summed with others
BEST_GUESS = 0.2  # for a turn that would otherwise have no act
_WITHOUT_DOMAIN = {
    *(Intent.GREET, Intent.THANK, Intent.BYE, Intent.HELP, Intent.CHAT),
    *(Intent.AFFIRM, Intent.DENY),
}
_NEVER_GUESSED = {Intent.AFFIRM, Intent.BOOK, Intent.CHANGE, Intent.CANCEL, Intent.BYE}
_ORDERING = [intent in ORDERS for intent, _ in SLOT_LABELS]
# Within each set, doubt about which act it is must not leave the turn with none.
_SUMMED = [
    {Intent.REQUEST, Intent.VALUES, Intent.COUNT, Intent.AVERAGE, Intent.TOTAL, Intent.UNKNOWN},
    {Intent.LOWEST, Intent.HIGHEST, Intent.LOW, Intent.HIGH},
]
# Within each set, the likeliest act usually rules out the others. Only a sure one joins it.
_RIVALS = [
    {Intent.LOWEST, Intent.HIGHEST, Intent.LOW, Intent.HIGH},
    {Intent.BOOK, Intent.CANCEL, Intent.TERMS, Intent.BOOKINGS},
    {Intent.CHANGE, Intent.CANCEL, Intent.TERMS, Intent.ALSO},
]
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
    acts = [act for act in said if act.intent not in ORDERS]
    for act in scored:
        needed = SURE_YES if act.intent == Intent.AFFIRM else LIKELY
        if act.confidence >= needed and not any(_clash(act, other) for other in acts):
            acts.append(act)
    acts += list(_divided(scored, acts))
    acts = _with_one_order(acts, turn)
    acts = [act for act in acts if not any(_spells(act, other, turn) for other in acts)]
    if not acts:
        guesses = (act for act in scored if act.intent not in _NEVER_GUESSED)
        acts = [act for act in guesses if act.confidence >= BEST_GUESS][:1]
    if any(act.domain for act in acts) and all(act.intent != Intent.UNKNOWN for act in acts):
        acts += spans.unused_numbers(acts)
    places = [act.value for act in [*said, *acts] if act.intent in ORDERS and not act.slot]
    return _tidied(acts, places[0] if places else "")


def _slot_acts(turn: EncodedTurn, logits: Array, spans: SpanDecoder) -> Iterator[Act]:
    chances = sigmoid(logits)
    chances[[True, *(not heading.slots for heading in turn.headings)]] = 0
    # A column of timestamps is held as a date and a time, but is asked about as one.
    for group, heading in enumerate(turn.headings, 1):
        [(domain, name), *_] = heading.places
        date_slot = name.removesuffix(TIME_SUFFIX)
        if date_slot != name and (day := turn.group_of(domain, date_slot)):
            chances[day] = np.maximum(chances[day], chances[group])
            chances[group, _ORDERING] = 0
    for group, label in np.argwhere(chances >= FAINT):
        domain, slot = spans.slot_of(group)
        intent, value = SLOT_LABELS[label]
        needs_flag = value not in ("", DONT_CARE)
        needs_number = intent in (Intent.AVERAGE, Intent.TOTAL)
        if (needs_flag and slot.kind != "flag") or (needs_number and slot.kind != "number"):
            continue
        chance = float(chances[group, label]) * spans.relevance(domain)
        yield Act(intent, domain, slot.name, value, chance)


def _divided(scored: list[Act], chosen: list[Act]) -> Iterator[Act]:
    """The best reading of an act that is likely, but only with its possible slots summed."""
    for intents in _SUMMED:
        readings = [act for act in scored if act.intent in intents]
        is_likely = sum(act.confidence for act in readings) >= LIKELY
        if is_likely and not any(act.intent in intents for act in chosen):
            yield readings[0]


def _with_one_order(acts: list[Act], turn: EncodedTurn) -> list[Act]:
    """Rows have one order. Extremes of several slots stand only if their values are asked for."""
    asked = {act.slot for act in acts if act.intent == Intent.REQUEST}
    extremes = [act for act in acts if act.intent in ORDERS and act.slot]
    if all(act.slot in asked for act in extremes):
        return acts
    # "The latest" is better told by a date than by a year or a time of day.
    best = max(extremes, key=lambda act: (turn.slot_of(act).kind == "date", act.confidence))
    both_ends = [act for act in extremes if act.slot == best.slot]
    is_range = best.slot in asked or all(act.confidence >= SURE for act in both_ends)
    kept = both_ends if is_range else [best]
    return [act for act in acts if act not in extremes or act in kept]


def _spells(act: Act, other: Act, turn: EncodedTurn) -> bool:
    """Whether a value's words are spent on another act: "low" in "low fat", or a flag's name."""
    words = set(stems_of(act.words))
    if not words or not other.slot or other.slot == act.slot:
        return False
    if other.intent in (Intent.LOW, Intent.HIGH):
        return words == {other.intent.lower()}
    slot = turn.slot_of(other)
    return slot.kind == "flag" and words <= set(stems_of(slot.words))


def _turn_acts(logits: Array, spans: SpanDecoder) -> Iterator[Act]:
    for (intent, value), chance in zip(TURN_LABELS, sigmoid(logits).tolist(), strict=True):
        act = Act(intent, "" if intent in _WITHOUT_DOMAIN else spans.domain, "", value, chance)
        if (intent, value) == labels.UNKNOWN_COLUMN:
            words, tagged = spans.missing_column()
            act = replace(act, words=words, confidence=max(chance, tagged))
        if act.confidence >= FAINT:
            yield act


def _clash(act: Act, chosen: Act) -> bool:
    is_pair = act.slot == chosen.slot and {act.intent, chosen.intent} == ORDERS
    is_rival = any({act.intent, chosen.intent} <= group for group in _RIVALS)
    if is_rival and not is_pair and (act.intent, act.slot) != (chosen.intent, chosen.slot):
        return act.confidence < SURE
    if act.slot != chosen.slot:
        return False
    if act.slot and chosen.intent in {*RELATIONS, Intent.UNKNOWN} and act.intent in RELATIONS:
        return True
    return any({act.intent, chosen.intent} <= group for group in _EXCLUSIVE)


def _tidied(acts: list[Act], place: str) -> list[Act]:
    """Give an extreme its place in the order, and drop acts that others imply."""
    tidied = []
    for act in acts:
        others = [other for other in acts if other is not act]
        if act.intent in ORDERS:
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
