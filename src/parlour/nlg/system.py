"""The agent's acts as words. Every fact in them comes from an act, the state or the table."""

import re
from collections.abc import Iterator, Sequence

from parlour.dialogue.acts import RELATIONS, Act, Intent, Notice, intents_of
from parlour.dialogue.state import DialogueState, Topic
from parlour.english import joined, plural
from parlour.world.world import World

from . import answers, offers
from .bookings import booking_sentences, standing
from .constraints import searched_for
from .hints import abilities
from .phrases import Phrases, capitalised

MAX_QUOTED = 60  # characters of the user's own words
_FIXED = {
    Intent.BYE: "Goodbye!",
    Intent.WELCOME: "You're welcome.",
    Intent.THANK: "Thank you.",
    Intent.TERMS: (
        "Nothing is booked, changed or cancelled until I have read it back and you say yes. "
        "You can change or cancel a booking here afterwards."
    ),
}
_NOTICES = {
    Notice.UNSURE: "I may have misread that, so please check.",
    Notice.NO_MORE: "That is the last of the {nouns} that match.",
    Notice.NO_ORDER: "I have the {slot} only in words, so I cannot rank it or add it up.",
    Notice.NO_SUCH_POSITION: "I am not sure which one you mean. Could you give me its name?",
    Notice.ROW_GONE: "Sorry, {name} is no longer on my list.",
    Notice.WHICH_ROW: "Which {noun} would you like?",
    Notice.WHICH_BOOKING: "Which booking do you mean?",
    Notice.ONE_AT_A_TIME: "I take one booking at a time. Which would you like first?",
    Notice.NOT_BOOKABLE: "Sorry, I cannot take bookings for {nouns}.",
    Notice.NOTHING_BOOKED: "You have nothing booked.",
    Notice.NO_SUCH_BOOKING: "I have no such booking for you.",
    Notice.NOTHING_DONE: "No problem. I have not booked, changed or cancelled anything.",
    Notice.ALREADY_BOOKED: "You have that booked already.",
    Notice.WHAT_CHANGE: "What would you like to change?",
    Notice.PAST: "That {slot} has already passed.",
    Notice.WRONG_DAY: "That {noun} is only on a {words}.",
    Notice.NOT_ALLOWED: 'The {slot} cannot be "{words}".{allowed}',
    Notice.TRIAL: "This is only a trial, so the booking is not kept.",
}


class SystemNLG:
    def __init__(self, world: World) -> None:
        self.world = world
        self.phrases = {domain: Phrases(world, domain) for domain in world.spec.domains}

    def __call__(self, acts: Sequence[Act], state: DialogueState | None = None) -> str:
        """With the state, the reply also says what was searched for and how much was found."""
        domain = state.domain if state else ""
        remarks = [act for act in acts if act.intent in (Intent.UNKNOWN, Intent.NOTICE)]
        closing = [act for act in remarks if act.value == Notice.TRIAL]
        sentences = [self._remark(act, domain) for act in remarks if act not in closing]
        for name in dict.fromkeys(act.domain for act in acts if act.domain in self.phrases):
            sentences += self._about(name, [act for act in acts if act.domain == name], state)
        sentences += self._standing(acts)
        sentences += [self._clarification(act) for act in acts if act.intent == Intent.CLARIFY]
        sentences += [self._remark(act, domain) for act in closing]
        sentences += self._courtesies(intents_of(acts), domain)
        is_open = Intent.REQMORE in intents_of(acts) and not "".join(sentences).endswith("?")
        if is_open or not sentences:
            sentences.append("Is there anything else I can do for you?")
        return " ".join(capitalised(re.sub(r"\.\.$", ".", sentence)) for sentence in sentences)

    def _about(self, domain: str, acts: list[Act], state: DialogueState | None) -> Iterator[str]:
        phrases = self.phrases[domain]
        topic = state.topics.get(domain) if state else None
        heard = state.user_acts if state else []
        intents = intents_of(acts)
        if Intent.NO_OFFER in intents:
            yield from offers.refusal(phrases, acts, topic, heard)
        if Intent.COMPARE in intents:
            yield from answers.comparison(phrases, acts)
        elif topic and Intent.SHOW in intents:
            yield answers.listing(phrases, acts, topic)
        else:
            figures = [act for act in acts if act.intent in answers.FIGURES]
            yield from (answers.figure(phrases, act, topic or Topic()) for act in figures)
            yield from offers.statements(phrases, acts, topic, intents_of(heard))
        asked = [act.slot for act in acts if act.intent == Intent.REQUEST]
        if asked := [slot for slot in asked if slot not in phrases.spec.details]:
            words = [phrases.words(slot) for slot in asked if slot in phrases.spec.slots]
            yield f"Could you tell me the {joined(words) or 'details'}?"
        yield from booking_sentences(phrases, acts)

    def _standing(self, acts: Sequence[Act]) -> Iterator[str]:
        """Bookings of any domain: those that stand, are to be cancelled, or were."""

        def listed(bookings: Sequence[Act]) -> str:
            return joined([f"{self._booking(act)} (reference {act.value})" for act in bookings])

        if live := [act for act in acts if act.intent == Intent.BOOKINGS]:
            yield f"You have {listed(live)}."
        if cancelled := [act for act in acts if act.intent == Intent.CANCEL]:
            yield f"I have cancelled {listed(cancelled)}."
        for act in acts:
            if act.intent == Intent.READ_BACK and act.value == "cancel":
                yield f"Shall I cancel {listed(act.parts)}?"

    def _booking(self, act: Act) -> str:
        """Its table may have left the world since."""
        return standing(self.phrases[act.domain], act) if act.domain in self.phrases else act.words

    def _courtesies(self, intents: set[Intent], domain: str) -> Iterator[str]:
        if Intent.GREET in intents:
            yield f"Hello! {abilities(self.world, domain)}"
        if Intent.RESTART in intents:
            yield f"Let's start over. {abilities(self.world)}"
        if Intent.HELP in intents:
            yield abilities(self.world, domain)
            yield "You can also ask me to list, count or compare them."
        if Intent.CHAT in intents:
            nouns = [plural(spec.words) for spec in self.world.spec.domains.values()]
            yield f"I am an assistant for {joined(nouns[:5])}, and glad to help with those."
        yield from (words for intent, words in _FIXED.items() if intent in intents)

    def _remark(self, act: Act, focus: str) -> str:
        phrases = self.phrases[act.domain or focus or next(iter(self.phrases))]
        slot = phrases.spec.slots.get(act.slot)
        words = act.words[:MAX_QUOTED]
        if act.intent == Intent.UNKNOWN:
            if slot:
                return f'I could not use "{words}" as the {phrases.words(act.slot)}.'
            if act.value == "number":
                return f'What does "{words}" refer to? I have left it out for now.'
            if act.value == "column":
                return f'Sorry, I know nothing about "{words}" for these {plural(phrases.noun)}.'
            return f'Sorry, I could not use "{words}".'
        if act.value == Notice.NOT_UNDERSTOOD:
            return f"Sorry, I didn't understand that. {abilities(self.world, focus)}"
        if act.value == Notice.DROPPED:
            own = [held for held in act.parts if held.domain == phrases.domain]
            dropped = searched_for(phrases, own)
            return f"I am no longer looking only at {dropped}."
        is_closed = slot and (slot.closed or slot.kind == "text") and slot.values
        return _NOTICES[Notice(act.value)].format(
            noun=phrases.noun,
            nouns=plural(phrases.noun),
            slot=slot.words if slot else "",
            words=words,
            name=act.words or f"that {phrases.noun}",
            allowed=f" It can be {joined([*slot.values], 'or')}." if slot and is_closed else "",
        )

    def _clarification(self, question: Act) -> str:
        options = question.alternatives
        readings = []
        for act in options:
            phrases = self.phrases[act.domain]
            is_one_slot = len({(option.domain, option.slot) for option in options}) == 1
            is_one_domain = len({option.domain for option in options}) == 1
            if is_one_slot and act.value and len({option.intent for option in options}) == 1:
                readings.append(phrases.value(act))
            elif is_one_slot and act.value and act.intent in RELATIONS - {Intent.NEAR}:
                readings.append(searched_for(phrases, [act]))
            else:
                owner = "" if is_one_domain else f"{phrases.noun}'s "
                readings.append(f"the {owner}{phrases.topic(act.slot)}")
        start = f'By "{question.words[:MAX_QUOTED]}", do' if question.words else "Do"
        return f"{start} you mean {joined(readings, 'or')}?"
