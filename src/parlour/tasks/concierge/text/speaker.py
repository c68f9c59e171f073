"""A user's acts as words, in many ways. It serves the simulated user and the lessons alike."""

import re
from datetime import date
from importlib.resources import files
from itertools import groupby
from random import Random

from ..batch import Batch
from ..sim import acts
from ..sim.acts import ANY, CHOICE, INFORM, NO_SLOT, REF
from ..world.codec import Codec, Coded, listed_acts
from .english import NUMBERS, joined, plural, with_article
from .glossary import Glossary, Term
from .spotting import Context

TYPOS = 0.02  # of the words that have five letters or more
_ALONE = {acts.BYE: "bye", acts.THANK: "thank", acts.GREET: "greet", acts.ANOTHER: "another"}
_ALONE |= {acts.RESTART: "restart", acts.CANCEL: "cancel"}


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
    return re.sub(r"\{(\w?)\}", lambda place: parts[place[1] or "v"], form)


class Speaker:
    def __init__(self, glossary: Glossary, rng: Random, unseen: bool = False) -> None:
        """With `unseen`, it keeps to the wordings that are never learnt from."""
        self.glossary, self.rng, self.unseen = glossary, rng, unseen
        self.codec, self.noun = Codec(glossary.world), ""

    def pick(self, name: str, **parts: str) -> str:
        return filled(self.rng.choice(WORDINGS[name][self.unseen]), n=self.noun, **parts)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def say(self, turn: list[Coded], context: Context) -> str:
        sentences = []
        for domain, own in groupby(turn, lambda act: act[2]):
            sentences += self._about(domain, [*own], context)
        if turn and turn[0][2] >= 0 and not self.unseen:
            sentences[0] = f"{self.pick('lead')} " * self.chance(0.15) + sentences[0]
            sentences[-1] += f" {self.pick('tail')}" * self.chance(0.08)
        text = " ".join(s + "." * (s[-1:] != "?" and self.chance(0.6)) for s in sentences)
        if self.chance(0.3):
            text = re.sub(r"\b(what|where|who|it|that) is\b", r"\1's", text)
        return re.sub(r"[A-Za-z]{5,}", self._perhaps_mistyped, text[:1].upper() + text[1:])

    def _perhaps_mistyped(self, word: re.Match[str]) -> str:
        if not self.chance(TYPOS):
            return word[0]
        text, at = word[0], self.rng.randrange(1, len(word[0]) - 1)
        slip = self.rng.choice(
            [text[at + 1], text[at + 1] + text[at], text[at] + text[at : at + 2]]
        )
        return text[:at] + slip + text[at + 2 :]

    def _about(self, domain: int, turn: list[Coded], context: Context) -> list[str]:
        if domain >= 0:
            nouns = self.glossary.nouns(domain)
            self.noun = nouns[0] if self.chance(0.6) else self.rng.choice(nouns)
        sentences = [self.pick(_ALONE[intent]) for _, intent, *_ in turn if intent in _ALONE]
        terms, said, details, asked = self.glossary.terms, dict[int, list[Coded]](), [], []
        special = {(intent, slot): value for value, intent, _, slot, _ in turn if slot < 0}
        for act in (act for act in turn if act[3] >= 0):
            if act[1] == acts.REQUEST:
                asked.append(terms[act[3]])
            elif terms[act[3]].field.spec.booking:
                details.append(act)
            else:
                said.setdefault(act[3], []).append(act)
        is_new = (INFORM, NO_SLOT) in special or domain != context.focus
        count, only = special.get((acts.SHOW, CHOICE)), next(iter(said.values()), [])
        if len(said) == len(only) == 1 and self._is_name(only[0]) and not count:
            name, shown = self._value(terms[only[0][3]], only[0][0]), context.shown
            if only[0][0] in shown[:5]:
                name = ["first", "second", "third", "fourth", "fifth"][shown.index(only[0][0])]
                sentences.append(self.pick("ordinal", v=name))
            elif asked:
                sentences.append(self._ask_of(name, asked))
                asked = []
            else:
                sentences.append(self.pick("named", v=name))
        elif said or (INFORM, NO_SLOT) in special:
            sentences.append(self._search(said, is_new, count, context))
        elif count:
            self.noun = plural(self.noun)
            sentences.append(self.pick("show", v=self._count(count)))
        sentences += [self.pick("choose")] * ((INFORM, CHOICE) in special)
        if details:
            sentences.append(self._booking(details, context, is_new and not sentences))
        sentences += [self.pick("book")] * ((acts.REQUEST, REF) in special)
        if asked:
            question = self._ask(asked)
            sentences.append(f"about the {self.noun}, " * (is_new and not sentences) + question)
        return sentences

    def _is_name(self, act: Coded) -> bool:
        term = self.glossary.terms[act[3]]
        return term.is_key and act[1] == INFORM and act[0] != ANY

    def _search(
        self, said: dict[int, list[Coded]], is_new: bool, count: int | None, context: Context
    ) -> str:
        if (
            len(said) == 1
            and not is_new
            and not count
            and (short := self._short(*said.values(), context))
        ):  # type: ignore[call-arg]
            return short
        before, after = [], []
        for slot, own in said.items():
            is_adjective, words = self._fragment(self.glossary.terms[slot], own)
            (before if is_adjective else after).append(words)
        is_extreme = any(words.startswith("the ") for words in before)
        before.sort(key=lambda words: not words.startswith("the "))
        before = [words.removeprefix("the ") for words in before]
        before = [self.pick("praise")] * self.chance(0.1 * (not is_extreme)) + before
        if count or (is_new and self.chance(0.15)):
            head = " ".join([*([self._count(count)] if count else []), *before, plural(self.noun)])
            head = "the " * is_extreme + head
        elif before or is_new:
            head = " ".join([*before, self.noun if is_new or self.chance(0.5) else "one"])
            head = " ".join(before) if before and self.chance(0.25) else head
            head = f"the {head}" if is_extreme else with_article(head)
            head = (
                before[0]
                if len(before) == 1 and not (is_new or after) and self.chance(0.4)
                else head
            )
        else:
            head = self.pick("thing") * self.chance(0.6)
        tail = self.rng.choice([" ", ", ", " and "]).join(after)
        return self.pick("want" if is_new or count else "follow", x=f"{head} {tail}".strip())

    def _short(self, own: list[Coded], context: Context) -> str:
        """An answer to the agent's question, or a remark that stands alone."""
        (value, intent, _, slot, _), term = own[0], self.glossary.terms[own[0][3]]
        is_answer = context.asked == (slot,) and self.chance(0.6)
        if len(own) > 1:
            return ""
        if value == ANY:
            return self.pick("shrug") if is_answer else self.pick("any", s=self._name(term))
        if intent == acts.EXCLUDE and self.glossary.is_plain(term, value) and self.chance(0.65):
            return self.pick("refuse", v=self._value(term, value))
        if is_answer and intent == INFORM and term.is_flag:
            return self.pick("no" if self.glossary.spelling(term, value) == "no" else "yes")
        return (
            self.pick("answer", v=self._value(term, value))
            if is_answer and intent == INFORM
            else ""
        )

    def _fragment(self, term: Term, own: list[Coded]) -> tuple[bool, str]:
        """Whether it goes before the noun, and its words."""
        (value, intent, *_), name, spec = own[0], self._name(term), term.field.spec
        if intent in (acts.LOWEST, acts.HIGHEST):
            return self._extreme(term, intent == acts.LOWEST)
        if value == ANY:
            return False, self.pick("with any", s=name)
        if value == acts.SAME or acts.SAME_AS <= value < acts.VENUE_OF:
            words = self.codec.text(term.field.number, value)
            return False, f"for the same {spec.words}" if words == "the same" else words
        if term.is_flag:
            is_no = (self.glossary.spelling(term, value).lower() == "no") != (
                intent == acts.EXCLUDE
            )
            return False, self.pick("without" if is_no else "with", s=name)
        if intent in (acts.AT_LEAST, acts.AT_MOST) or spec.search in ("at least", "at most"):
            return False, self._bound(term, own)
        values = [self._value(term, act[0]) for act in own]
        is_plain = all(act[0] < acts.TEXT or self.glossary.is_plain(term, act[0]) for act in own)
        is_mixed = own[-1][1] != intent
        words = (
            self.pick("rather" if is_mixed else "either", v=values[0], x=values[-1])
            if own[1:]
            else values[0]
        )
        phrases = [spec.phrase] * bool(spec.phrase) * 2 + [*term.concept.phrases]
        if intent == acts.EXCLUDE:
            is_bare = is_plain and self.chance(0.7)
            return False, self.pick("plain not" if is_bare else "whose not", s=name, v=words)
        if (
            phrases
            and (spec.phrase or is_plain)
            and self.chance(
                0.7
                if is_plain
                else 0.85
                - 0.5
                * term.is_told
                * (not term.is_key and self.glossary.world.spec.vocabulary.shorthand)
            )
        ):
            return False, filled(self.rng.choice(phrases), v=words)
        if is_plain and term.is_told and self.chance(0.7):
            is_adjective = not term.is_key and self.chance(0.6)
            return is_adjective, words if is_adjective else self.pick("plain", v=words)
        return False, self.pick("whose", s=name, x=words)

    def _extreme(self, term: Term, is_low: bool) -> tuple[bool, str]:
        own, other = (term.concept.low, term.concept.high)[:: 1 if is_low else -1]
        if own and self._alone_has(term) and self.chance(0.7):
            forms = [f"the {own[2]}"] * 3 + [f"the most {own[0]}", f"the least {other[0]}"]
            forms += [own[0], own[1], self.rng.choice(own)]
            return True, self.rng.choice(forms[:5] if self.unseen else forms)
        return False, self.pick("lowest" if is_low else "highest", s=self._name(term))

    def _alone_has(self, term: Term) -> bool:
        """Is it the only slot of its domain that its concept's words could mean?"""
        own = self.glossary.schema.slots[term.field.domain].values()
        rivals = (self.glossary.terms[slot].concept for slot in own)
        concept = term.concept
        return sum((c.low, c.cues) == (concept.low, concept.cues) for c in rivals) == 1

    def _bound(self, term: Term, own: list[Coded]) -> str:
        spec, concept, value = term.field.spec, term.concept, self._value(term, own[0][0])
        is_low = own[0][1] == acts.AT_MOST or (own[0][1] == INFORM and spec.search == "at most")
        if own[0][1] == INFORM and not own[1:] and spec.phrase and self.chance(0.6):
            return filled(spec.phrase, v=value)
        is_strict = own[-1][1] == acts.EXCLUDE or (spec.kind == "time" and self.chance(0.5))
        if own[-1][1] == acts.AT_MOST and own[1:]:
            words = self.pick("between", v=value, x=self._value(term, own[1][0]))
        elif is_strict and concept.low and self._alone_has(term) and self.chance(0.2):
            return f"{(concept.low if is_low else concept.high)[1]} than {value}"
        else:
            names = ("at least", "at most", "above", "below")
            names = names if spec.kind == "number" else ("from", "by", "after", "before")
            words = self.pick(names[2 * is_strict + is_low], v=value)
        has_unit = value != self.codec.text(term.field.number, own[0][0]) and spec.kind == "number"
        is_evident = self.glossary.evident(term.field.domain, own[0][0]) is term
        if (is_evident or (has_unit and not value.isalpha())) and self.chance(
            0.5 * (not self.unseen)
        ):
            return self.pick("bare", x=words)
        return self.pick("whose", s=self._name(term), x=words)

    def _booking(self, details: list[Coded], context: Context, names_domain: bool) -> str:
        terms = [self.glossary.terms[act[3]] for act in details]
        if (
            context.asked == (details[0][3],)
            and not details[1:]
            and details[0][0] > acts.REFERENCE
            and self.chance(0.5)
        ):
            return self.pick("answer", v=self._value(terms[0], details[0][0]))
        parts = [self._detail(term, act) for term, act in zip(terms, details, strict=True)]
        return f"for the {self.noun}, " * names_domain + self.pick("book with", x=" ".join(parts))

    def _detail(self, term: Term, act: Coded) -> str:
        spec = term.field.spec
        if act[0] < acts.REFERENCE or not spec.phrase:
            return self._fragment(term, [act])[1]
        if term.concept.units and self.chance(0.5):
            return f"for {self._count(act[0])} {self.rng.choice(term.concept.units)}"
        return filled(spec.phrase, v=self._value(term, act[0], with_unit=False))

    def _ask(self, asked: list[Term]) -> str:
        term = asked[0]
        if not asked[1:] and term.is_flag and self.chance(0.7):
            return self.pick("ask flag", s=self._name(term))
        if not asked[1:] and (question := self._own_question(term)):
            return question
        if (
            not asked[1:]
            and term.field.spec.kind == "number"
            and self.chance(0.2 * (not self.unseen))
        ):
            return self.pick("ask count", s=self._name(term))
        own = [*map(self._own_question, asked)]
        if asked[1:] and all(own):
            return joined([question.rstrip("?") for question in own]) + "?"
        if asked[1:] and self.chance(0.35):
            return f"{self._ask(asked[:1]).rstrip('?')} and {self._ask(asked[1:])}"
        return self.pick("ask", x=joined([*map(self._name, asked)]))

    def _own_question(self, term: Term) -> str:
        questions = term.concept.questions
        is_used = questions and not self.unseen and self.chance(0.55) and self._alone_has(term)
        return self.rng.choice(questions) if is_used else ""

    def _ask_of(self, name: str, asked: list[Term]) -> str:
        if not asked[1:] and " it" in (question := self._ask(asked)) and self.chance(0.6):
            return (
                re.sub(r"\bit\b", lambda _: name, question, count=1)
                if re.search(r"\bit\b", question)
                else f"{name}: {question}"
            )
        return self.pick("ask of", v=name, x=joined([*map(self._name, asked)]))

    def _name(self, term: Term) -> str:
        """A synonym is used only where no other slot of the domain answers to it."""
        name = term.field.spec.words if self.chance(0.7) else self.rng.choice(term.names)
        return name if self.glossary.means_only(name, term) else term.field.spec.words

    def _count(self, value: int) -> str:
        text = self.codec.text(CHOICE, value)
        is_small = text.isdecimal() and int(text) < len(NUMBERS)
        return NUMBERS[int(text)] if is_small and self.chance(0.5) else text

    def _value(self, term: Term, value: int, with_unit: bool = True) -> str:
        text, spec = self.codec.text(term.field.number, value), term.field.spec
        if value >= acts.DATE + acts.KIND:
            text = self._count(value) if self.chance(0.3) else text
            units = [spec.unit] if spec.unit else [f"{{}} {unit}" for unit in term.concept.units]
            is_dressed = with_unit and units and self._alone_has(term) and self.chance(0.35)
            return filled(self.rng.choice(units), v=text) if is_dressed else text
        if value >= acts.DATE and self.chance(0.6):
            day = date.fromordinal(value - acts.DATE)
            return self.rng.choice([f"{day.day} {day:%B %Y}", f"{day:%B} {day.day}, {day.year}"])
        if acts.TIME <= value < acts.TIME + acts.DAY and self.chance(0.3):
            hour, minute = divmod(value - acts.TIME, 60)
            return f"{hour % 12 or 12}{f':{minute:02}' * bool(minute)} {'ap'[hour > 11]}m"
        if (
            not self.unseen
            and self.chance(0.25)
            and (others := self.glossary.other_ways(term, value))
        ):
            return self.rng.choice(others)
        return text.lower() if self.chance(0.5) else text


def spoken(speaker: Speaker, batch: Batch, row: int) -> tuple[str, Context]:
    """A simulated user's turn, after any noise. Its wording follows from its own seed and turn."""
    dialogues, now = batch.dialogues, batch.dialogues.now[row]
    context = Context().after(listed_acts(dialogues.reply[row]).tolist(), int(now["focus"]))
    speaker.rng.seed(int(now["key"]) + int(now["turns"]))
    return speaker.say(listed_acts(dialogues.heard[row]).tolist(), context), context
