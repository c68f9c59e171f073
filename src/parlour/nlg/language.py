"""Acts and goals in one plain, fixed wording: for transcripts, and for experts that read text."""

from itertools import groupby
from typing import Any

from parlour.nlu.english import joined, with_article
from parlour.world.codec import Act
from parlour.world.schema import NOT_BOOK, Schema
from parlour.world.spec import Domain, Slot

_GENERAL = {
    "bye": "Goodbye.",
    "greet": "Hello.",
    "thank": "Thank you.",
    "reqmore": "Is there anything else?",
    "welcome": "You're welcome.",
}
_RELATIONS = {"AtLeast": "with {s} at least {v}", "AtMost": "with {s} at most {v}"}
_RELATIONS |= {"Exclude": "with {s} other than {v}", "Clear": "with any {s}"}
_RELATIONS |= {"Lowest": "with the lowest {s}", "Highest": "with the highest {s}"}


def _phrase(slot: Slot, value: str) -> str:
    if value == "dontcare":
        return f"with any {slot.words}"
    if value == "the same":
        return f"for the same {slot.words}"
    if slot.same and "same " in value:
        return f"in the {value}" if value.startswith("same") else value
    if slot.phrase:
        return slot.phrase.replace("{}", value)
    if value in ("yes", "no"):
        return f"{'with' if value == 'yes' else 'without'} {slot.words}"
    return f"with {slot.words} {value}"


def _phrases(pairs: list[tuple[Slot, str]]) -> str:
    return ", ".join(_phrase(slot, value) for slot, value in pairs if value != "none")


def _sentence(*parts: str) -> str:
    return " ".join(filter(None, parts)) + "."


class Narrator:
    """Follows one dialogue, since a Booking act does not say which domain it is about."""

    def __init__(self, schema: Schema) -> None:
        self.schema, self.focus = schema, 0

    def user(self, turn: list[Act]) -> str:
        return self._speak(turn, is_user=True)

    def agent(self, turn: list[Act]) -> str:
        return self._speak(turn, is_user=False)

    def _speak(self, turn: list[Act], is_user: bool) -> str:
        sentences = []
        turn = sorted(turn, key=lambda act: act[0] in _GENERAL)
        for (intent, label), group in groupby(turn, key=lambda act: act[:2]):
            if intent in _GENERAL:
                sentences.append(_GENERAL[intent])
                continue
            number = self.schema.find_domain(label)
            number = self.focus if number is None or number < 0 else number
            self.focus = number if is_user else self.focus
            pairs, special = [], {}
            for _, _, slot_label, value in group:
                slot = self.schema.find_slot(number, slot_label)
                if slot is not None and slot >= 0:
                    pairs.append((self.schema.fields[slot].spec, value))
                else:
                    special[slot_label] = value
            words = _user_words if is_user else _agent_words
            sentences += words(intent, self.schema.domains[number], pairs, special)
        return " ".join(sentences)


def _user_words(
    intent: str, domain: Domain, pairs: list[tuple[Slot, str]], special: dict[str, str]
) -> list[str]:
    if intent == "Request" and not pairs and "Ref" in special:
        return ["Please book it."]
    if intent == "Request":
        verb = "are" if len(pairs) > 1 else "is"
        return [f"What {verb} the {joined([slot.words for slot, _ in pairs])}?"]
    if intent == "Another":
        return [f"Is there another {domain.words}?"]
    if intent in _RELATIONS:
        return [
            _sentence("I'd like one", _RELATIONS[intent].format(s=s.words, v=v)) for s, v in pairs
        ]
    if intent == "Show":
        return [f"Show me {special['Choice']}."]
    if intent == "Restart":
        return ["Let's start over."]
    sentences = ["Any of them will do."] * ("Choice" in special)
    sentences += ["I don't want a booking."] * (NOT_BOOK in special)
    if "none" in special:
        sentences.append(_sentence(f"I need {with_article(domain.words)}", _phrases(pairs)))
    elif pairs:
        opening = "Please book it" if pairs[0][0].booking else "I'd like one"
        sentences.append(_sentence(opening, _phrases(pairs)))
    return sentences


def _agent_words(
    intent: str, domain: Domain, pairs: list[tuple[Slot, str]], special: dict[str, str]
) -> list[str]:
    if intent == "Request":
        return [f"Could you tell me the {joined([slot.words for slot, _ in pairs]) or 'details'}?"]
    if intent == "Select":
        return [f"Would you prefer {joined([value for _, value in pairs], 'or') or 'one of them'}?"]
    if intent == "NoOffer":
        return [_sentence(f"Sorry, there is no {domain.words}", _phrases(pairs) or "like that")]
    if intent == "NoBook":
        return [_sentence("Sorry, I cannot book it", _phrases(pairs))]

    booked = intent in ("Book", "OfferBooked")
    sentences = [f"I found {special['Choice']}."] if "Choice" in special else []
    sentences += ["It is booked."] * booked + ["Here is what you asked for."] * ("*" in special)
    key = domain.slots.get(domain.key) if domain.venue else None
    if names := [value for slot, value in pairs if slot is key]:
        sentences.append(
            f"{'I recommend' if intent == 'Recommend' else 'That is'} {joined(names)}."
        )
    facts = [f"the {slot.words} is {value}" for slot, value in pairs if slot is not key]
    facts += [f"your reference is {special['Ref']}"] if "Ref" in special else []
    if facts:
        sentences.append(joined(facts)[0].upper() + joined(facts)[1:] + ".")
    if intent == "OfferBook" or not sentences:
        sentences.append("Shall I book it?")
    return sentences


def describe_goal(schema: Schema, goal: dict[str, Any]) -> str:
    sentences = []
    for name, wanted in goal["domains"].items():
        domain = schema.domains[schema.domain_names.index(name)]
        parts, relations = [], wanted.get("relations", {})
        for name, value in wanted["info"].items():
            slot, other = domain.slots[name], wanted.get("alternatives", {}).get(name)
            if name in relations:
                parts.append(_RELATIONS[relations[name]].format(s=slot.words, v=value))
            else:
                parts.append(_phrases([(slot, f"{value} or {other}" if other else value)]))
        info = ", ".join(filter(None, parts))
        book = _phrases([(domain.slots[s], value) for s, value in wanted.get("book", {}).items()])
        steps = [f"Find {with_article(domain.words)} {info}".strip()]
        steps += [f"see {wanted.get('show')} of them"] * ("show" in wanted)
        if asked := [domain.slots[slot].words for slot in wanted.get("reqt", [])]:
            steps.append(f"ask for the {joined(asked)}")
        steps += [f"book it {book}"] * bool(book)
        sentences.append("; ".join(steps) + ".")
    return " ".join(sentences)
