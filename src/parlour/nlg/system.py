"""The agent's acts as words. Every fact in them comes from an act, the state or the table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from parlour.dialogue.acts import RELATIONS, TOLD, Act, Intent, Notice, intents_of
from parlour.dialogue.state import DialogueState, Topic
from parlour.english import joined, plural, with_article
from parlour.world.world import World

from . import answers, offers
from .bookings import booking_parts, question_for, standing
from .constraints import searched_for
from .hints import abilities
from .parts import ReplyPart, part
from .phrases import Phrases, capitalised
from .stock import shortage

MAX_QUOTED = 60  # characters of the user's own words
_TERMS = (
    "Nothing is booked, changed or cancelled until I have read it back and you say yes. "
    "You can change or cancel a booking here afterwards."
)
_FIXED = {
    Intent.BYE: ReplyPart("goodbye", "Goodbye!"),
    Intent.WELCOME: ReplyPart("welcome", "You're welcome."),
    Intent.THANK: ReplyPart("thanks", "Thank you."),
    Intent.TERMS: ReplyPart("terms", _TERMS),
}
_PERSON_TOLD = (
    "I am an automated assistant and cannot put you through, but I have left a message that you "
    "would like to speak to a person. I cannot say when it will be read."
)
_NOBODY = "I am an automated assistant, and this is only a trial, so there is nobody I can call."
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
    Notice.NEEDED: "I cannot make the booking without your details.",
    Notice.NOTED: "Thank you, I have noted that.",
    Notice.STOCK_VARIES: "How many are left depends on the {slot}. {question}?",
}


class SystemNLG:
    """Our own wording, in the owner's voice wherever the world has a template."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.phrases = {domain: Phrases(world, domain) for domain in world.spec.domains}

    def __call__(self, acts: Sequence[Act], state: DialogueState | None = None) -> str:
        """With the state, the reply also says what was searched for and how much was found."""
        domain = state.domain if state else ""
        parts = [own for own in self._parts(acts, state, domain) if own.text]
        is_asking = bool(parts) and parts[-1].text.endswith("?")
        if not parts or (Intent.REQMORE in intents_of(acts) and not is_asking):
            parts.append(part("anything_else", ["Is there anything else I can do for you?"]))
        voiced = " ".join(filter(None, (self._voiced(own, domain) for own in parts)))
        return voiced or " ".join(own.text for own in parts)

    def _voiced(self, said: ReplyPart, domain: str) -> str:
        if said.kind not in self.world.voice:
            return said.text
        noun = self.phrases[domain or next(iter(self.phrases))].noun
        common = {"text": said.text, "noun": noun, "nouns": plural(noun)}
        return self.world.voice(said.kind, {**common, **said.values()})

    def _parts(
        self, acts: Sequence[Act], state: DialogueState | None, domain: str
    ) -> Iterator[ReplyPart]:
        remarks = [act for act in acts if act.intent in (Intent.UNKNOWN, Intent.NOTICE)]
        closing = [act for act in remarks if act.value in (Notice.TRIAL, Notice.STOCK_VARIES)]
        yield from (self._remark_part(act, domain) for act in remarks if act not in closing)
        for name in dict.fromkeys(act.domain for act in acts if act.domain in self.phrases):
            yield from self._about(name, [act for act in acts if act.domain == name], state)
        yield from self._standing(acts)
        yield part("clarify", [self._clarification(a) for a in acts if a.intent == Intent.CLARIFY])
        yield from (self._remark_part(act, domain) for act in closing)
        yield from self._courtesies(acts, domain)

    def _about(
        self, domain: str, acts: list[Act], state: DialogueState | None
    ) -> Iterator[ReplyPart]:
        phrases = self.phrases[domain]
        topic = state.topics.get(domain) if state else None
        heard = state.user_acts if state else []
        intents = intents_of(acts)

        def values() -> dict[str, Any]:
            rows = [act.row for act in acts if act.row is not None]
            return {
                "row": phrases.cells(rows[0] if rows else None),
                "count": topic.count if topic else 0,
                "search": searched_for(phrases, topic.constraints if topic else []),
            }

        if Intent.NO_OFFER in intents:
            yield part("no_match", offers.refusal(phrases, acts, topic, heard), values)
        if Intent.COMPARE in intents:
            yield part("comparison", answers.comparison(phrases, acts), values)
        elif topic and Intent.SHOW in intents:
            yield part("list", [answers.listing(phrases, acts, topic)], values)
        else:
            figures = [act for act in acts if act.intent in answers.FIGURES]
            sentences = [answers.figure(phrases, act, topic or Topic()) for act in figures]
            yield part("figure", sentences, values)
            kind = "offer" if _is_offer(phrases, acts, heard) else "answer"
            yield part(kind, offers.statements(phrases, acts, topic, intents_of(heard)), values)
        yield part("clarify", _checks(phrases, acts, topic))
        asked = [act.slot for act in acts if act.intent == Intent.REQUEST]
        if asked := [slot for slot in asked if slot not in phrases.spec.details]:
            words = [phrases.words(slot) for slot in asked if slot in phrases.spec.slots]
            yield part("ask", [f"Could you tell me the {joined(words) or 'details'}?"])
        yield from booking_parts(phrases, acts)
        yield from shortage(phrases, acts)

    def _standing(self, acts: Sequence[Act]) -> Iterator[ReplyPart]:
        """Bookings of any domain: those that stand, are to be cancelled, or were."""

        def listed(kind: str, sentence: str, bookings: Sequence[Act]) -> ReplyPart:
            words = joined([f"{self._booking(act)} (reference {act.value})" for act in bookings])
            return part(kind, [sentence.format(words)], lambda: {"order": words})

        if live := [act for act in acts if act.intent == Intent.BOOKINGS]:
            yield listed("bookings", "You have {}.", live)
        if cancelled := [act for act in acts if act.intent == Intent.CANCEL]:
            yield listed("cancelled", "I have cancelled {}.", cancelled)
        for act in acts:
            if act.intent == Intent.READ_BACK and act.value == "cancel":
                yield listed("read_back_cancel", "Shall I cancel {}?", act.parts)

    def _booking(self, act: Act) -> str:
        """Its table may have left the world since."""
        return standing(self.phrases[act.domain], act) if act.domain in self.phrases else act.words

    def _courtesies(self, acts: Sequence[Act], domain: str) -> Iterator[ReplyPart]:
        intents = intents_of(acts)
        name = self.world.voice.name
        if Intent.GREET in intents:
            hello = f"Hello, I am {name}." if name else "Hello!"
            yield part("greeting", [hello, abilities(self.world, domain)])
        if Intent.RESTART in intents:
            yield part("start_over", ["Let's start over.", abilities(self.world)])
        if Intent.HELP in intents:
            more = "You can also ask me to list, count or compare them."
            yield part("help", [abilities(self.world, domain), more])
        if Intent.CHAT in intents:
            nouns = joined([plural(spec.words) for spec in self.world.spec.domains.values()][:5])
            who = f"{name}, an assistant" if name else "an assistant"
            yield part("small_talk", [f"I am {who} for {nouns}, and glad to help with those."])
        if Intent.PERSON in intents:
            told = any(act.intent == Intent.PERSON and act.value == TOLD for act in acts)
            yield part("person", [_PERSON_TOLD if told else _NOBODY], lambda: {"told": told})
        yield from (own for intent, own in _FIXED.items() if intent in intents)

    def _remark_part(self, act: Act, focus: str) -> ReplyPart:
        kind = "not_used" if act.intent == Intent.UNKNOWN else act.value.replace(" ", "_")
        return part(kind, [self._remark(act, focus)])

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
        if act.value == Notice.NOT_ALLOWED and slot and slot.contact:
            return f'"{words}" does not look like {with_article(slot.words)}.'
        is_closed = slot and (slot.closed or slot.kind == "text") and slot.values
        return _NOTICES[Notice(act.value)].format(
            noun=phrases.noun,
            nouns=plural(phrases.noun),
            slot=slot.words if slot else "",
            question=capitalised(question_for(phrases, act.slot)) if slot else "",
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


def _is_offer(phrases: Phrases, acts: list[Act], heard: list[Act]) -> bool:
    """Whether the reply puts a row forward, and does not answer a question about one."""
    is_named = any(act.slot == phrases.spec.key and act.row is not None for act in acts)
    is_asked = intents_of(heard) & {Intent.REQUEST, Intent.VERIFY, Intent.DESCRIBE}
    return is_named and not is_asked


def _checks(phrases: Phrases, acts: list[Act], topic: Topic | None) -> Iterator[str]:
    """The question about a constraint that the policy doubts."""
    doubted = [replace(act, intent=Intent.INFORM) for act in acts if act.intent == Intent.CONFIRM]
    doubted = [act for act in doubted if act.slot in phrases.spec.slots]
    slots = {act.slot for act in doubted}
    held = [act for act in topic.constraints if act.slot in slots] if topic else []
    if doubted:
        wanted = with_article(searched_for(phrases, held or doubted, is_plural=False))
        yield f"Just to check: you want {wanted}?"
