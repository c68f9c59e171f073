"""What one reply of Parlour's own agent has to say, apart from its wording."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from parlour.dialogue.acts import REFERENCE, Act, Intent, intents_of
from parlour.nlg.phrases import Phrases

# A reply with any other act keeps the agent's own words.
REWORDED = {
    *(Intent.INFORM, Intent.RECOMMEND, Intent.SELECT, Intent.REQUEST, Intent.REQMORE, Intent.SHOW),
    *(Intent.NO_OFFER, Intent.RELAX, Intent.OFFER_BOOK, Intent.READ_BACK, Intent.BOOK),
    *(Intent.OFFER_BOOKED, Intent.NO_BOOK),
}


class Fact(NamedTuple):
    slot: str
    title: str
    value: str
    phrase: str = ""
    """Of a booking's detail: "for {} nights"."""


@dataclass
class Content:
    phrases: Phrases
    name: str = ""
    others: list[str] = field(default_factory=list)
    count: int = 0
    facts: list[Fact] = field(default_factory=list)
    asks: list[str] = field(default_factory=list)
    finds_nothing: bool = False
    ordered: str = ""
    details: list[Fact] = field(default_factory=list)
    reads_back: bool = False
    reference: str = ""
    is_refused: bool = False


def content_of(world, acts: list[Act], matches: int) -> Content | None:
    """None for a reply that is not reworded. `matches` is 0 if it gives no count."""
    if standing := [act for act in acts if act.intent == Intent.BOOKINGS]:  # say it is booked again
        last = standing[-1]
        acts = [replace(part, intent=Intent.BOOK) for part in last.parts]
        acts.append(Act(Intent.BOOK, last.domain, REFERENCE, last.value))
    domains = {act.domain for act in acts if act.domain}
    is_cancelling = any(act.intent == Intent.READ_BACK and act.value == "cancel" for act in acts)
    if len(domains) != 1 or is_cancelling or not intents_of(acts) <= REWORDED:
        return None
    phrases = Phrases(world, *domains)
    content = Content(phrases)
    for act in acts:
        _add(content, act)
    content.count = matches if content.name else 0
    has_words = content.name or content.facts or content.asks or content.finds_nothing
    return content if has_words or content.details or content.is_refused else None


def _add(content: Content, act: Act) -> None:
    phrases = content.phrases
    spec = phrases.spec
    is_booking = act.intent in (Intent.OFFER_BOOK, Intent.BOOK, Intent.OFFER_BOOKED)
    content.finds_nothing |= act.intent == Intent.NO_OFFER
    content.is_refused |= act.intent == Intent.NO_BOOK
    content.reads_back |= act.intent == Intent.READ_BACK
    if act.slot == REFERENCE:
        content.reference = act.value
    if act.slot not in spec.slots or act.intent in (Intent.NO_OFFER, Intent.RELAX, Intent.NO_BOOK):
        return
    if act.intent == Intent.REQUEST:
        content.asks.append(phrases.words(act.slot))
    elif act.slot == spec.key and is_booking:
        content.ordered = phrases.value(act)
    elif act.slot == spec.key and (act.intent == Intent.SELECT or content.name):
        content.others.append(phrases.value(act))
    elif act.slot == spec.key:
        content.name = phrases.value(act)
    elif act.slot in spec.details:
        title = phrases.words(act.slot)
        phrase = spec.slots[act.slot].phrase.replace("{} of them", "quantity {}")
        content.details.append(Fact(act.slot, title, phrases.value(act), phrase or f"{title} {{}}"))
    elif not is_booking and not content.others and act.value:
        value = "unknown" if act.value == "unknown" else phrases.choice(act)
        content.facts.append(Fact(act.slot, phrases.words(act.slot), value))
