"""The parts of a user's sentence: a value, a slot's name, a constraint, a question."""

import re
from datetime import date
from importlib.resources import files
from random import Random

from parlour.nlu.english import NUMBERS, joined
from parlour.nlu.glossary import Glossary, Term
from parlour.sim.kernel import acts
from parlour.sim.kernel.acts import ANY, AT_LEAST, AT_MOST, CHOICE, EXCLUDE, INFORM
from parlour.world.codec import Codec, Coded


def _wordings() -> dict[str, tuple[list[str], list[str]]]:
    text = (files(__package__) / "wordings.txt").read_text("utf-8").partition("\n\n")[2]
    lists = {}
    for name, listed in (line.split(": ", 1) for line in text.replace("\n |", " |").splitlines()):
        learnt = [form for form in listed.split(" | ") if form[0] != "~"]
        lists[name] = learnt, [form[1:] for form in listed.split(" | ") if form[0] == "~"] or learnt
    return lists


WORDINGS = _wordings()


def filled(form: str, **parts: str) -> str:
    """Braces in a table's own text stay as they are."""
    return re.sub(r"\{([nsvx]?)\}", lambda place: parts.get(place[1] or "v", place[0]), form)


class Phrasing:
    def __init__(self, glossary: Glossary, rng: Random, unseen: bool = False) -> None:
        """With `unseen`, it keeps to the wordings that are never learnt from."""
        self.glossary, self.rng, self.unseen = glossary, rng, unseen
        self.codec, self.noun = Codec(glossary.world), ""

    def pick(self, name: str, **parts: str) -> str:
        return filled(self.rng.choice(WORDINGS[name][self.unseen]), n=self.noun, **parts)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def chance_if_learnt(self, probability: float) -> bool:
        """For a way of speaking that has no unseen form."""
        return not self.unseen and self.chance(probability)

    def name(self, term: Term) -> str:
        """A synonym is used only where no other slot of the domain answers to it."""
        name = term.field.spec.words if self.chance(0.7) else self.rng.choice(term.names)
        return name if self.glossary.means_only(name, term) else term.field.spec.words

    def count(self, value: int) -> str:
        text = self.codec.text(CHOICE, value)
        is_small = text.isdecimal() and int(text) < len(NUMBERS)
        return NUMBERS[int(text)] if is_small and self.chance(0.5) else text

    def value(self, term: Term, value: int, with_unit: bool = True) -> str:
        text, spec = self.codec.text(term.field.number, value), term.field.spec
        if value >= acts.DATE + acts.KIND:
            text = self.count(value) if self.chance(0.3) else text
            units = [spec.unit] if spec.unit else [f"{{}} {unit}" for unit in term.concept.units]
            is_dressed = with_unit and units and self._alone_has(term) and self.chance(0.35)
            return filled(self.rng.choice(units), v=text) if is_dressed else text
        if value >= acts.DATE and self.chance(0.6):
            day = date.fromordinal(value - acts.DATE)
            return self.rng.choice([f"{day.day} {day:%B %Y}", f"{day:%B} {day.day}, {day.year}"])
        if acts.TIME <= value < acts.TIME + acts.DAY and self.chance(0.3):
            hour, minute = divmod(value - acts.TIME, 60)
            return f"{hour % 12 or 12}{f':{minute:02}' * bool(minute)} {'ap'[hour > 11]}m"
        if self.chance_if_learnt(0.25) and (others := self.glossary.other_ways(term, value)):
            return self.rng.choice(others)
        return text.lower() if self.chance(0.5) else text

    def _alone_has(self, term: Term) -> bool:
        """Is it the only slot of its domain that its concept's words could mean?"""
        slots, own = self.glossary.schema.slots[term.field.domain].values(), term.concept
        concepts = (self.glossary.terms[slot].concept for slot in slots)
        return sum((other.low, other.cues) == (own.low, own.cues) for other in concepts) == 1

    def constraint(self, said: list[Coded]) -> tuple[bool, str]:
        """Of one slot's acts: whether they go before the noun, and their words."""
        first, term = said[0], self.glossary.terms[said[0].slot]
        if first.intent in (acts.LOWEST, acts.HIGHEST):
            return self._extreme(term, first.intent == acts.LOWEST)
        if first.value == ANY:
            return False, self.pick("with any", s=self.name(term))
        if first.value == acts.SAME or acts.SAME_AS <= first.value < acts.VENUE_OF:
            words = self.codec.text(first.slot, first.value)
            return False, f"for the same {term.field.spec.words}" if words == "the same" else words
        if term.is_flag:
            is_no = self.glossary.spelling(term, first.value).lower() == "no"
            is_wanted = is_no == (first.intent == EXCLUDE)
            return False, self.pick("with" if is_wanted else "without", s=self.name(term))
        if first.intent in (AT_LEAST, AT_MOST) or term.field.spec.search not in ("equal", None):
            return False, self._bound(term, said)
        return self._values(term, said)

    def _values(self, term: Term, said: list[Coded]) -> tuple[bool, str]:
        spec, words = term.field.spec, self.value(term, said[0].value)
        if said[1:]:
            joint = "either" if said[-1].intent == said[0].intent else "rather"
            words = self.pick(joint, v=words, x=self.value(term, said[-1].value))
        is_plain = all(a.value < acts.TEXT or self.glossary.is_plain(term, a.value) for a in said)
        if said[0].intent == EXCLUDE:
            form = "plain not" if is_plain and self.chance(0.7) else "whose not"
            return False, self.pick(form, s=self.name(term), v=words)
        phrases = [spec.phrase] * 2 * bool(spec.phrase) + [*term.concept.phrases] * is_plain
        # "From Mexico" will not do where a state and a country are both so called.
        slots = self.glossary.schema.domains[term.field.domain].slots.values()
        is_clear = is_plain or sum(other.phrase == spec.phrase for other in slots) == 1
        if phrases and is_clear and self.chance(0.7):
            return False, filled(self.rng.choice(phrases), v=words)
        if is_plain and term.is_told and self.chance(0.7):
            is_adjective = not term.is_key and self.chance(0.6)
            return is_adjective, words if is_adjective else self.pick("plain", v=words)
        return False, self.pick("whose", s=self.name(term), x=words)

    def _extreme(self, term: Term, is_low: bool) -> tuple[bool, str]:
        own, opposite = (term.concept.low, term.concept.high)[:: 1 if is_low else -1]
        if own and self._alone_has(term) and self.chance(0.7):
            plain, comparative, superlative = own[:3]
            forms = [f"the {superlative}"] * 3 + [f"the most {plain}", f"the least {opposite[0]}"]
            forms += [plain, comparative, self.rng.choice(own)] * (not self.unseen)
            return True, self.rng.choice(forms)
        return False, self.pick("lowest" if is_low else "highest", s=self.name(term))

    def _bound(self, term: Term, said: list[Coded]) -> str:
        (first, last), spec, concept = (said[0], said[-1]), term.field.spec, term.concept
        value = self.value(term, first.value)
        if said == [first] and first.intent == INFORM and spec.phrase and self.chance(0.6):
            return filled(spec.phrase, v=value)
        is_ceiling = first.intent == AT_MOST or (first.intent, spec.search) == (INFORM, "at most")
        is_strict = last.intent == EXCLUDE or (spec.kind == "time" and self.chance(0.5))
        if said[1:] and last.intent == AT_MOST:
            words = self.pick("between", v=value, x=self.value(term, last.value))
        elif is_strict and concept.low and self._alone_has(term) and self.chance(0.2):
            return f"{(concept.low if is_ceiling else concept.high)[1]} than {value}"
        elif spec.kind == "number":
            forms = ("above", "below") if is_strict else ("at least", "at most")
            words = self.pick(forms[is_ceiling], v=value)
        else:
            words = self.pick(
                (("after", "before") if is_strict else ("from", "by"))[is_ceiling], v=value
            )
        has_unit = spec.kind == "number" and not re.fullmatch(r"[\w.-]+", value)
        is_evident = has_unit or self.glossary.evident(first.domain, first.value) is term
        if is_evident and self.chance_if_learnt(0.5):
            return self.pick("bare", x=words)
        return self.pick("whose", s=self.name(term), x=words)

    def detail(self, act: Coded) -> str:
        """Of a booking."""
        term = self.glossary.terms[act.slot]
        if act.value < acts.REFERENCE or not term.field.spec.phrase:
            return self.constraint([act])[1]
        if term.concept.units and act.value > acts.NUMBER and self.chance(0.5):
            amount = f"{self.count(act.value)} {self.rng.choice(term.concept.units)}"
            return "for " * self.chance(0.6) + amount
        return filled(term.field.spec.phrase, v=self.value(term, act.value, with_unit=False))

    def question(self, asked: list[Term]) -> str:
        first, *others = asked
        if all(own := [*map(self._own_question, asked)]):
            return joined([question.rstrip("?") for question in own]) + "?"
        if others and self.chance(0.35):
            return f"{self.question([first]).rstrip('?')} and {self.question(others)}"
        if not others and first.is_flag and self.chance(0.7):
            return self.pick("ask flag", s=self.name(first))
        if not others and first.field.spec.kind == "number" and self.chance_if_learnt(0.2):
            return self.pick("ask count", s=self.name(first))
        return self.pick("ask", x=joined([*map(self.name, asked)]))

    def _own_question(self, term: Term) -> str:
        questions = term.concept.questions
        is_used = questions and self.chance_if_learnt(0.55) and self._alone_has(term)
        return self.rng.choice(questions) if is_used else ""
