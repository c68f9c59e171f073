"""Labelled turns made up from a world, for understanding to learn from."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from parlour.nlg.phrasing import filled
from parlour.nlg.speaker import Speaker
from parlour.sim.kernel import acts
from parlour.sim.kernel.acts import (
    ANY,
    CHOICE,
    GENERAL,
    INFORM,
    NO_SLOT,
    NONE,
    NUMBER,
    NUMBER_SCALE,
)
from parlour.world.codec import Coded

from .english import COMMON, FIGURES, ORDINALS, SIGNALS
from .glossary import Glossary, Term
from .spotting import Context

KINDS = {"opening": 24, "follow": 20, "ask": 14, "named": 9, "answer": 6, "booking": 9}
KINDS |= {"remark": 11, "courtesy": 3, "aside": 3, "stranger": 2, "jumble": 8, "refusal": 6}
NOISE = 0.25  # of the lessons have a word that means nothing put in


class Lesson(NamedTuple):
    text: str
    context: Context
    acts: list[Coded]


def act(intent: int, domain: int, slot: int = NO_SLOT, value: int = NONE) -> Coded:
    return Coded(value, intent, domain, slot)


class Teacher:
    def __init__(self, glossary: Glossary, seed: int = 0) -> None:
        self.glossary, self.rng = glossary, Random(seed)
        self.speaker = Speaker(glossary, self.rng)
        self.chance, self.codec = self.speaker.chance, self.speaker.codec
        self.filler = sorted(
            COMMON.difference(SIGNALS, FIGURES, ORDINALS, glossary.words, ["today", "tomorrow"])
        )

    def lessons(self, count: int) -> Iterator[Lesson]:
        schema = self.glossary.schema
        sizes = [len(slots) for slots in schema.slots]
        while count:
            (kind,) = self.rng.choices([*KINDS], [*KINDS.values()])
            (self.domain,) = self.rng.choices(range(len(sizes)), sizes)
            self.terms = [self.glossary.terms[slot] for slot in schema.slots[self.domain].values()]
            if lesson := getattr(self, f"_{kind}")():
                count -= 1
                yield lesson._replace(text=self._with_noise(lesson.text))

    def _said(self, turn: list[Coded], context: Context) -> Lesson | None:
        return Lesson(self.speaker.say(turn, context), context, turn) if turn else None

    def _with_noise(self, text: str) -> str:
        words = text.split()
        places = [p for p in range(len(words) + 1) if p == 0 or words[p - 1].lower() in _GAPS]
        while self.chance(NOISE):
            junk = self._made_up() if self.chance(0.4) else self.rng.choice(self.filler)
            words.insert(self.rng.choice([*places, len(words)]), junk)
            places = [0]
        return " ".join(words)

    def _made_up(self) -> str:
        return "".join(self.rng.choice("bdgklmprstvz") + self.rng.choice("aiou") for _ in range(4))

    def _elsewhere(self) -> Context:
        domains = len(self.glossary.schema.domains)
        return Context(GENERAL if self.chance(0.5) else self.rng.randrange(domains))

    def _here(self) -> Context:
        """Perhaps just after a question, which the user may pass over."""
        asked = [term.field.number for term in self._some("is_said", 1)] * self.chance(0.2)
        return Context(self.domain, (*asked,), offered_booking=self.chance(0.1))

    def _some(self, trait: str, count: int, booking: bool | None = None) -> list[Term]:
        terms = [
            term
            for term in self.terms
            if getattr(term, trait) and (term.values or trait != "is_said")
        ]
        if booking is not None:
            terms = [
                term for term in terms if term.field.spec.booking == booking and not term.is_key
            ]
        terms.sort(key=lambda term: self.rng.random() ** (1 + 1.5 * _is_rich(term, trait)))
        return terms[:count]

    def _value(self, term: Term) -> int:
        value = self.rng.choice(term.values)
        if term.is_comparable and value >= acts.DATE + acts.KIND and self.chance(0.5):
            return NUMBER + round(float(f"{(value - NUMBER) / NUMBER_SCALE:.2g}") * NUMBER_SCALE)
        return value

    def _constraint(self, term: Term) -> list[Coded]:
        spec, value, other, toss = (
            term.field.spec,
            self._value(term),
            self._value(term),
            self.rng.random(),
        )

        def of(intent: int, value: int = value) -> Coded:
            return act(intent, self.domain, term.field.number, value)

        if toss < 0.09 and not spec.booking:
            return [of(INFORM, ANY)]
        if toss < 0.17 and spec.same:
            others = [f.domain for f in self.glossary.schema.fields if f.name == term.field.name]
            named = self.rng.choice(
                [domain for domain in others if domain != self.domain] or others
            )
            return [of(INFORM, acts.SAME_AS + named if "{}" in spec.same else acts.SAME)]
        if spec.venue and toss < 0.4:
            venues = [n for n, domain in enumerate(self.glossary.schema.domains) if domain.venue]
            return [of(INFORM, acts.VENUE_OF + self.rng.choice(venues))] if venues else [of(INFORM)]
        if not term.is_told or term.is_flag:
            return [of(INFORM)]
        if term.is_comparable and min(value, other) >= acts.TIME:
            if toss > 0.8:
                return [of(self.rng.choice([acts.LOWEST, acts.HIGHEST]), NONE)]
            if toss > 0.35 + 0.3 * (spec.search != "equal"):
                usual = {"at least": acts.AT_LEAST, "at most": acts.AT_MOST}.get(spec.search or "")
                if not usual and value != other and self.chance(0.12):
                    return [
                        of(acts.AT_LEAST, min(value, other)),
                        of(acts.AT_MOST, max(value, other)),
                    ]
                bound = self.rng.choice([acts.AT_LEAST, acts.AT_MOST])
                is_strict = spec.kind != "time" and self.chance(0.5)
                return [of(INFORM if bound == usual else bound), *[of(acts.EXCLUDE)] * is_strict]
        if spec.search != "equal" or value == other or self.chance(0.72):
            return [of(INFORM)]
        forms = [[of(acts.EXCLUDE)], [of(INFORM), of(INFORM, other)]] * 3
        forms += [
            [of(acts.EXCLUDE), of(acts.EXCLUDE, other)],
            [of(INFORM), of(acts.EXCLUDE, other)],
        ]
        return self.rng.choice(forms)

    def _constraints(self, *counts: int) -> list[Coded]:
        terms = self._some("is_said", self.rng.choice(counts), booking=False)
        return [own for term in terms for own in self._constraint(term)]

    def _requests(self, turn: list[Coded], *counts: int) -> list[Coded]:
        slots = [term.field.number for term in self._some("is_told", self.rng.choice(counts))]
        return [
            act(acts.REQUEST, self.domain, s) for s in slots if all(s != own.slot for own in turn)
        ]

    def _show(self) -> list[Coded]:
        count = NUMBER + self.rng.choice([2, 3, 3, 3, 4, 5, 5, 10]) * NUMBER_SCALE
        return [act(acts.SHOW, self.domain, CHOICE, count)] * any(t.is_key for t in self.terms)

    def _opening(self) -> Lesson | None:
        turn = [act(INFORM, self.domain), *self._constraints(0, 1, 1, 1, 2, 2, 2, 3, 3, 4)]
        turn += self._show() * self.chance(0.1) + self._requests(turn, 1, 2) * self.chance(0.1)
        restart = [act(acts.RESTART, self.domain)] * self.chance(0.03)
        return self._said(restart + turn, Context(self.domain) if restart else self._elsewhere())

    def _follow(self) -> Lesson | None:
        turn = self._constraints(1, 1, 1, 2, 3)
        turn += self._requests(turn, 1) * self.chance(0.06)
        return self._said(turn, self._here() if self.chance(0.85) else self._elsewhere())

    def _refusal(self) -> Lesson | None:
        terms = [
            term
            for term in self._some("is_said", 9, False)
            if term.is_told and not term.is_comparable
        ]
        turn = [
            act(acts.EXCLUDE, self.domain, t.field.number, self._value(t))
            for t in terms[-1:]
            if not t.is_flag
        ]
        return self._said(turn, self._here())

    def _ask(self) -> Lesson | None:
        context = self._here() if self.chance(0.9) else self._elsewhere()
        return self._said(self._requests([], 1, 1, 1, 2, 2, 3, 4), context)

    def _named(self) -> Lesson | None:
        if not (keys := [term for term in self._some("is_key", 1) if term.values]):
            return None
        shown = [self.rng.choice(keys[0].values) for _ in range(self.rng.randint(2, 5))]
        turn = [act(INFORM, self.domain, keys[0].field.number, self.rng.choice(shown))]
        turn += self._requests(turn, 0, 1, 1, 2)
        context = self._here() if self.chance(0.3) else self._elsewhere()
        return self._said(
            turn, Context(self.domain, shown=(*shown,)) if self.chance(0.1) else context
        )

    def _answer(self) -> Lesson | None:
        if not (terms := self._some("is_said", 1)):
            return None
        slot, is_any = terms[0].field.number, self.chance(0.3) and not terms[0].field.spec.booking
        turn = [act(INFORM, self.domain, slot, ANY if is_any else self._value(terms[0]))]
        return self._said(turn, Context(self.domain, (slot,)))

    def _booking(self) -> Lesson | None:
        if not (terms := self._some("is_said", self.rng.randint(1, 3), booking=True)):
            return None
        if self.chance(0.05):
            offer = Context(self.domain, offered_booking=True)
            return Lesson(
                self.speaker.pick("yes"), offer, [act(acts.REQUEST, self.domain, acts.REF)]
            )
        turn = [own for term in terms for own in self._constraint(term)]
        turn = [act(acts.REQUEST, self.domain, acts.REF)] if self.chance(0.2) else turn
        if self.chance(0.15) and (named := self._named()):
            turn = named.acts[:1] + turn
        return self._said(turn, self._here() if self.chance(0.9) else self._elsewhere())

    def _remark(self) -> Lesson | None:
        remarks = [
            [act(intent, self.domain)] for intent in (acts.ANOTHER, acts.RESTART, acts.CANCEL)
        ]
        remarks += [[act(INFORM, self.domain, CHOICE)], self._show(), remarks[0]]
        remarks += [[act(acts.REQUEST, self.domain, acts.REF)]]
        return self._said(self.rng.choice(remarks), Context(self.domain))

    def _courtesy(self) -> Lesson | None:
        intent = self.rng.choice([acts.BYE, acts.THANK, acts.GREET])
        lesson = self._said([act(intent, GENERAL)], self._elsewhere())
        is_thankful = lesson and intent == acts.BYE and self.chance(0.3)
        return (
            lesson._replace(text=f"{self.speaker.pick('thank')}, {lesson.text}")
            if lesson and is_thankful
            else lesson
        )

    def _aside(self) -> Lesson:
        babble = " ".join(
            self.rng.choices([*self.filler, *[self._made_up()] * 300], k=self.rng.randint(1, 6))
        )
        return Lesson(
            self.speaker.pick("aside") if self.chance(0.6) else babble, self._elsewhere(), []
        )

    def _jumble(self) -> Lesson | None:
        """Among words that say nothing, a slot's name is asked for and a value is wanted."""
        turn, parts = self._requests([], 1, 1, 2), []
        if self.chance(0.5):
            values = [(term, self._value(term)) for term in self._some("is_said", 2)]
            values = [(t, v) for t, v in values if t.is_told and self.glossary.is_plain(t, v)]
            turn = [act(INFORM, self.domain, term.field.number, value) for term, value in values]
        for value, _, _, slot, _ in turn:
            name = f"{self.rng.choice(['the', 'its'])} {self.glossary.terms[slot].field.spec.words}"
            parts += [*self._idle_words(), self.codec.text(slot, value) if value else name]
        text = " ".join([*parts, *self._idle_words()]) + self.rng.choice("?. ")
        return Lesson(text, Context(self.domain), turn) if turn else None

    def _idle_words(self) -> list[str]:
        pools = (self.filler, _EVERYDAY, _EVERYDAY)
        return [self.rng.choice(self.rng.choice(pools)) for _ in range(self.rng.randint(0, 5))]

    def _stranger(self) -> Lesson | None:
        """A value that the table lacks, in words that show its slot."""
        terms = [
            t for t in self._some("is_said", 9) if t.field.spec.kind == "text" and not t.is_flag
        ]
        if not (terms := [term for term in terms if not term.field.spec.booking]):
            return None
        alike = (
            term for term in self.terms if term.field.spec.phrase == terms[0].field.spec.phrase
        )
        has_own_phrase = next(alike) is terms[0]  # of slots that share one, the first takes it
        spec, name = (
            terms[0].field.spec,
            " ".join(self._made_up() for _ in range(self.rng.choice([1, 1, 2]))),
        )
        self.speaker.noun = self.glossary.nouns(self.domain)[0]
        words = self.speaker.pick("whose", s=spec.words, x=name)
        words = (
            filled(spec.phrase, v=name)
            if spec.phrase and has_own_phrase and self.chance(0.7)
            else words
        )
        turn = [
            act(INFORM, self.domain, terms[0].field.number, self.codec.lexicon.encode(spec, name))
        ]
        if self.chance(0.5):
            return Lesson(self.speaker.pick("follow", x=words), self._here(), turn)
        return Lesson(
            self.speaker.pick("want", x=f"a {self.speaker.noun} {words}"), self._elsewhere(), turn
        )


def _is_rich(term: Term, trait: str) -> bool:
    """There is more to learn about figures, and about slots that have questions of their own."""
    return term.is_comparable if trait == "is_said" else bool(term.concept.questions)


_EVERYDAY = re.findall(
    r"\w+",
    """i you we me it is be would could can do have to for of up out on in at with about that this
    if so and please know think first before""",
)
_GAPS = {"a", "an", "i", "you", "me", "to", "please", "its", "their"}
