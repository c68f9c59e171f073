"""What was searched for, as a noun phrase: "red wines from France costing under $20"."""

import re
from collections.abc import Sequence

from parlour.dialogue.acts import DONT_CARE, Act, Intent
from parlour.english import joined, plural

from .columns import ADJECTIVE, filled, flag_modifier
from .phrases import Phrases

_OF_NUMBERS = {
    Intent.AT_LEAST: "at least {}",
    Intent.AT_MOST: "at most {}",
    Intent.ABOVE: "over {}",
    Intent.BELOW: "under {}",
}
_OF_MOMENTS = {
    Intent.AT_LEAST: "no earlier than {}",
    Intent.AT_MOST: "no later than {}",
    Intent.ABOVE: "after {}",
    Intent.BELOW: "before {}",
}
_PLACES = {"from": 0, "to": 1, "with": 3, "without": 4, "that": 5}  # by first word; others are 2


def searched_for(phrases: Phrases, constraints: Sequence[Act], is_plural: bool = True) -> str:
    before = []
    after = []
    for slot in dict.fromkeys(act.slot for act in constraints):
        own = [act for act in constraints if act.slot == slot]
        if _is_adjective(phrases, own):
            is_name = phrases.wordings[slot].is_proper
            values = [act.value if is_name else _lower_case(act.value) for act in own]
            before.append(joined(values, "or"))
        else:
            after.append(_after_the_noun(phrases, own, is_plural))
    after.sort(key=lambda phrase: _PLACES.get(phrase.split()[0], 2))
    having = [phrase for phrase in after if phrase.startswith("with ")]
    for later in having[1:]:
        after[after.index(later)] = "and" + later.removeprefix("with")
    noun = plural(phrases.noun) if is_plural else phrases.noun
    return " ".join([*before, noun, *after])


def _lower_case(value: str) -> str:
    """Of "Red" and "Dairy Products", but not of "SUV"."""
    return value.lower() if value.istitle() and len(value) > 2 else value


def _is_adjective(phrases: Phrases, own: Sequence[Act]) -> bool:
    slot = own[0].slot
    if phrases.wordings[slot].modifier != ADJECTIVE or phrases.spec.slots[slot].phrase:
        return False
    is_plain = all(act.intent == Intent.INFORM and phrases.truth(act) is None for act in own)
    is_short = all(len(act.value.split()) <= 2 and act.value[:1].isalpha() for act in own)
    # "Dairy products products" would not do.
    has_noun = any(phrases.noun in act.value.lower() for act in own)
    return is_plain and is_short and not has_noun


def _after_the_noun(phrases: Phrases, own: Sequence[Act], is_plural: bool) -> str:
    """One slot's constraints."""
    first = own[0]
    slot = phrases.spec.slots[first.slot]
    words = phrases.words(first.slot)
    truth = phrases.truth(first)
    if first.value == DONT_CARE:
        return f"with any {words}"
    if truth is not None:
        return flag_modifier(words, truth == (first.intent != Intent.EXCLUDE), is_plural)
    if slot.description or (first.intent == Intent.CONTAINS and not slot.separator):
        return _words_in_a_cell(own, words)

    alternatives = [phrases.value(act) for act in own if act.intent == Intent.INFORM]
    items = [phrases.value(act) for act in own if act.intent == Intent.CONTAINS]
    wanted = joined([*filter(None, [joined(alternatives, "or")]), *items])
    refused = joined([phrases.value(act) for act in own if act.intent == Intent.EXCLUDE], "or")
    forms = _OF_NUMBERS if slot.kind == "number" else _OF_MOMENTS
    bounds = joined([filled(forms[a.intent], phrases.value(a)) for a in own if a.intent in forms])
    if slot.phrase and wanted and not (bounds or refused):
        phrase = re.sub("^that is an? ", "of the type ", slot.phrase) if is_plural else slot.phrase
        return filled(phrase, wanted)
    template = phrases.wordings[first.slot].modifier
    if slot.separator and slot.kind == "text" and not template and not first.value.isdecimal():
        template = "with {}"
    if template in ("", ADJECTIVE):
        parts = [wanted, bounds, refused and f"other than {refused}"]
        return f"with {words} {' and '.join(filter(None, parts))}"
    parts = [
        bounds and filled(_for_a_bound(template, slot.kind), bounds),
        wanted and filled(template, wanted),
        refused and filled(_negated(template), refused),
    ]
    return " and ".join(filter(None, parts))


def _words_in_a_cell(own: Sequence[Act], column: str) -> str:
    wanted = [f'"{act.value}"' for act in own if act.intent != Intent.EXCLUDE]
    refused = [f'"{act.value}"' for act in own if act.intent == Intent.EXCLUDE]
    parts = [f"with {joined(wanted)}"] if wanted else []
    if refused:
        parts.append(f"without {joined(refused, 'or')}")
    return f"{' and '.join(parts)} in the {column}"


def _for_a_bound(template: str, kind: str) -> str:
    """It is "leaving at 10:00" but "leaving after 10:00", and "for $9" but "costing under $9"."""
    form = re.sub(r"\b(at|on|for) \{\}", "{}", template)
    return f"costing {form}" if form.startswith("{}") and kind == "number" else form


def _negated(template: str) -> str:
    if template.startswith("with "):
        return "without" + template.removeprefix("with")
    return f"not {template}"
