"""A user's whole turn as words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from parlour.dialogue.acts import CHOICE, DONT_CARE, Act, Intent
from parlour.english import joined, plural, with_article
from parlour.world.world import World

from .slots import Modifier, SlotWords, after_a_noun, count_words
from .wordings import Voice

TYPO_RATE = 0.02  # of the words that have five letters or more

_STOCK_SENTENCES = {
    Intent.BYE: "bye",
    Intent.THANK: "thank",
    Intent.GREET: "greet",
    Intent.AFFIRM: "affirm",
    Intent.DENY: "deny",
    Intent.ANOTHER: "another",
    Intent.RESTART: "restart",
}


@dataclass(frozen=True)
class UserContext:
    """What the user can take as read."""

    domain: str = ""
    """The domain last spoken of."""
    asked: tuple[str, ...] = ()
    """The slots that the agent has just asked for."""
    has_booking: bool = False
    """In the domain of the turn. Without one, a Cancel only declines to book."""


class UserNLG:
    """Words a user's acts, from nothing but the world's description and tables."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.slots = {
            domain: {name: SlotWords(world, domain, name) for name in about.slots}
            for domain, about in world.spec.domains.items()
        }

    def __call__(
        self, acts: Sequence[Act], context: UserContext = UserContext(), voice: Voice | None = None
    ) -> str:
        """With no `voice`, in the plainest wording, which is the same each time."""
        voice = voice or Voice()
        sentences = []
        for domain, group in groupby(acts, lambda act: act.domain):
            own = list(group)
            if domain:
                sentences += _Passage(self, domain, context, voice).sentences(own)
            else:
                stock = [_STOCK_SENTENCES.get(act.intent) for act in own]
                sentences += [voice.say(name) for name in stock if name]
        if sentences and acts[0].domain and voice.varies_in_training(0.15):
            sentences[0] = f"{voice.say('lead')} {sentences[0]}"
        if sentences and acts[0].domain and voice.varies_in_training(0.08):
            sentences.append(voice.say("tail"))
        return _as_typed(sentences, voice)

    def clarification(self, acts: Sequence[Act], context: UserContext, voice: Voice) -> str:
        """Say again what was meant, naming each slot, and with no slip of the finger."""
        meant = []
        for act in acts:
            slot = self.slots[act.domain].get(act.slot) if act.domain else None
            if slot is None or act.intent != Intent.INFORM or not slot.takes_as_it_is(act.value):
                return self(acts, UserContext(context.domain, has_booking=context.has_booking))
            meant.append(slot.explicit(act, Voice()))
        return _as_typed([voice.say("mean", x=joined(meant))], Voice())


@dataclass
class _Parts:
    """A domain's acts, by the part of a passage that words them."""

    constraints: list[Act] = field(default_factory=list)
    details: list[Act] = field(default_factory=list)
    asked: list[SlotWords] = field(default_factory=list)
    others: dict[Intent, Act] = field(default_factory=dict)
    opens: bool = False
    leaves_choice: bool = False


class _Passage:
    """The sentences of one turn that are about one domain."""

    def __init__(self, nlg: UserNLG, domain: str, context: UserContext, voice: Voice) -> None:
        self.slots = nlg.slots[domain]
        self.context = context
        self.voice = voice
        self.is_new = domain != context.domain
        about = nlg.world.spec.domains[domain]
        self.noun = about.words
        if about.synonyms and voice.varies(0.4):
            self.noun = voice.choice(about.synonyms)

    def sentences(self, acts: list[Act]) -> list[str]:
        parts = self._sorted(acts)
        self.is_new |= parts.opens
        stock = [_STOCK_SENTENCES.get(intent) for intent in parts.others]
        first = [self._say(name) for name in stock if name]
        if Intent.CANCEL in parts.others:
            first.append(self._say("cancel" if self.context.has_booking else "decline"))

        shown = parts.others.get(Intent.SHOW)
        if self._is_a_name(parts.constraints) and not shown:
            first += self._naming(parts.constraints[0], parts.asked)
            parts.asked = []
        elif parts.constraints or parts.opens or shown:
            count = count_words(shown.value, self.voice) if shown else ""
            first.append(self._search(parts, count))

        sentences = first + self._rest(parts)
        if self.is_new and sentences and not (parts.constraints or parts.opens or shown):
            sentences[0] = f"about the {self.noun}, {sentences[0]}"
        return sentences

    def _sorted(self, acts: list[Act]) -> _Parts:
        parts = _Parts()
        for act in acts:
            slot = self.slots.get(act.slot)
            if slot and act.intent == Intent.REQUEST:
                parts.asked.append(slot)
            elif slot and slot.spec.booking:
                parts.details.append(act)
            elif slot:
                parts.constraints.append(act)
            elif act.intent != Intent.INFORM:
                parts.others[act.intent] = act
            elif act.slot == CHOICE:
                parts.leaves_choice = True
            else:
                parts.opens = True
        return parts

    def _say(self, name: str, **parts: str) -> str:
        return self.voice.say(name, n=self.noun, **parts)

    def _is_a_name(self, constraints: list[Act]) -> bool:
        if len(constraints) != 1:
            return False
        (act,) = constraints
        return (
            self.slots[act.slot].is_name and act.intent == Intent.INFORM and act.value != DONT_CARE
        )

    def _naming(self, act: Act, asked: list[SlotWords]) -> list[str]:
        name = self.slots[act.slot].value(act.value, self.voice)
        if asked and not any(slot.spec.flag for slot in asked):
            titles = joined([slot.title(self.voice) for slot in asked])
            return [self._say("ask of", v=name, x=titles)]
        return [self._say("named", v=name), *self._questions(asked)]

    def _search(self, parts: _Parts, count: str) -> str:
        if count and not parts.constraints:
            return self.voice.say("show", n=plural(self.noun), v=count)
        if len(parts.constraints) == 1 and not (self.is_new or count):
            remark = self._remark(parts.constraints[0])
            if remark:
                return remark
        names = dict.fromkeys(act.slot for act in parts.constraints)
        modifiers = [
            self.slots[name].constraint(
                [a for a in parts.constraints if a.slot == name], self.voice
            )
            for name in names
        ]
        after = after_a_noun([each.words for each in modifiers if not each.is_adjective])
        wish = f"{self._head(modifiers, count)} {after}".strip()
        return self._say("want" if self.is_new or count else "follow", x=wish)

    def _remark(self, act: Act) -> str:
        """A short answer to the agent's question, or a remark that stands alone; or nothing."""
        slot = self.slots[act.slot]
        is_answer = self._answers([act]) and self.voice.varies(0.6)
        if act.value == DONT_CARE:
            return self._say("shrug") if is_answer else slot.indifference(self.voice)
        if is_answer and slot.yes_or_no(act.value):
            return self._say(slot.yes_or_no(act.value))
        if is_answer:
            return self._say("answer", v=slot.value(act.value, self.voice))
        if act.intent == Intent.EXCLUDE and slot.is_telling(act.value) and self.voice.varies(0.65):
            return self._say("refuse", v=slot.value(act.value, self.voice))
        return ""

    def _answers(self, acts: list[Act]) -> bool:
        """Whether this is one plain value, for the one slot that the agent asked for."""
        first, *others = acts
        if others or first.intent != Intent.INFORM or self.context.asked != (first.slot,):
            return False
        return not self.slots[first.slot].points_elsewhere(first.value)

    def _head(self, modifiers: list[Modifier], count: str) -> str:
        """Such as "the three cheapest red wines"."""
        adjectives = [each.words for each in modifiers if each.is_adjective]
        superlatives = [words[4:] for words in adjectives if words.startswith("the ")]
        adjectives = superlatives + [words for words in adjectives if not words.startswith("the ")]
        if count:
            phrase = " ".join([count, *adjectives, plural(self.noun)])
            return f"the {phrase}" if superlatives else phrase
        if not (adjectives or self.is_new):
            return self._say("thing", x=with_article(self.noun))
        noun = self.noun if self.is_new or self.voice.varies(0.5) else "one"
        phrase = " ".join([*adjectives, noun])
        return f"the {phrase}" if superlatives else with_article(phrase)

    def _rest(self, parts: _Parts) -> list[str]:
        """What follows the search: choosing, booking and asking."""
        sentences = []
        if parts.leaves_choice:
            sentences.append(self._say("choose"))
        if parts.details:
            sentences.append(self._booking(parts.details, Intent.CHANGE in parts.others))
        elif Intent.BOOK in parts.others:
            sentences.append(self._say("book"))
        return sentences + self._questions(parts.asked)

    def _booking(self, details: list[Act], is_change: bool) -> str:
        if self._answers(details) and details[0].value != DONT_CARE and self.voice.varies(0.5):
            (act,) = details
            return self._say("answer", v=self.slots[act.slot].value(act.value, self.voice))
        amounts = [act for act in details if self.slots[act.slot].spec.phrase.startswith("{}")]
        in_order = amounts + [act for act in details if act not in amounts]
        phrases = [self.slots[act.slot].detail(act.value, self.voice) for act in in_order]
        if is_change:
            return self._say("change", x=" ".join(phrases))
        return self._say("order" if amounts else "book with", x=" ".join(phrases))

    def _questions(self, asked: list[SlotWords]) -> list[str]:
        own = {slot: slot.own_question(self.voice) for slot in asked}
        questions = [question for question in own.values() if question]
        titles = [slot.title(self.voice) for slot in asked if not own[slot]]
        if titles:
            questions.insert(0, self._say("ask", x=joined(titles)))
        return questions


def _as_typed(sentences: list[str], voice: Voice) -> str:
    """With capitals and stops, and the slips and shortcuts of someone at a keyboard."""
    stopped = [
        sentence[:1].upper() + sentence[1:] + ("" if sentence.endswith(("?", ".")) else ".")
        for sentence in sentences
    ]
    text = " ".join(stopped)
    if voice.varies(0.4):
        text = text.removesuffix(".")
    if voice.varies(0.3):
        text = re.sub(r"\b([Ww]hat|it|that) is\b(?= \w)", r"\1's", text)

    def perhaps_mistyped(word: re.Match[str]) -> str:
        return voice.mistype(word[0]) if voice.varies(TYPO_RATE) else word[0]

    return re.sub(r"[A-Za-z]{5,}", perhaps_mistyped, text)
