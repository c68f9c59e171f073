"""Every way to refer to something in a world: its values, its slots and its domains."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from parlour.sim.kernel.acts import DATE, KIND, NO_SLOT, TEXT, TIME, UNKNOWN, VENUE_OF
from parlour.world.schema import Field
from parlour.world.world import World

from .english import (
    COMMON,
    NOUNS,
    PRICE_LEVELS,
    SYNONYMS,
    Concept,
    concept_of,
    singular,
    words_of_name,
)
from .tokens import key_of, stem, tokens_of

MAX_WORDS = 24  # in a value that is looked for
PARTS_WITHIN = 20_000  # values in a column that may be named in part
MAX_MEANT = 12  # by one part
LITTLE_WORDS = {
    "a", "an", "as", "at", "be", "for", "i", "in", "is", "it", "no", "of", "on", "or", "to",
}  # fmt: skip
_NAMES = ("name", "other name")
_SYNONYMS = {key_of(tokens_of(word)): group for group in SYNONYMS for word in group}


class Reading(NamedTuple):
    """One thing that some words may stand for."""

    source: str  # how they do: value, synonym, part, figure, name, cue, low, high, domain...
    domain: int
    slot: int = NO_SLOT
    values: tuple[int, ...] = ()


@dataclass(frozen=True)
class Term:
    """What language needs to know of a slot."""

    field: Field
    concept: Concept
    values: list[int]  # those of its column or its list, in rising order
    is_key: bool
    is_flag: bool
    is_said: bool  # users give values for it
    is_told: bool  # users ask for it

    @property
    def names(self) -> list[str]:
        spec = self.field.spec
        return [spec.words, *spec.synonyms, *self.concept.names]

    @property
    def is_comparable(self) -> bool:
        return self.is_told and self.field.spec.kind != "text"


class Glossary:
    def __init__(self, world: World) -> None:
        self.world, self.schema, self.longest = world, world.schema, 1
        self.phrases: dict[str, tuple[Reading, ...]] = {}
        self.words: set[str] = set()
        self.opened_by_little: set[str] = set()  # so that "in expensive" is not "inexpensive"
        self.units: dict[str, set[int]] = defaultdict(set)  # by the first word of each
        self.others: dict[tuple[int, int], list[str]] = defaultdict(list)  # ways to say a value
        self.terms = [self._term(field) for field in world.schema.fields]
        figures = [
            t
            for t in self.terms
            if t.is_said and t.is_comparable and max(t.values, default=0) >= TIME
        ]
        self.comparable = [
            [t for t in figures if t.field.domain == d] for d in range(len(world.spec.domains))
        ]
        for number, (name, domain) in enumerate(world.spec.domains.items()):
            for noun in self.nouns(number) + [words_of_name(name)] * (" " not in name):
                self._add(tokens_of(noun), Reading("domain", number))
                for term in self.terms if domain.venue else ():
                    if term.field.spec.venue:
                        self._add(
                            ["the", *tokens_of(noun)], self._of(term, "venue", VENUE_OF + number)
                        )
        for term in sorted(self.terms, key=lambda term: term.is_key):
            self._add_names(term)
            if term.is_said and not term.is_flag:
                self._add_values(term)

    def nouns(self, domain: int) -> list[str]:
        about, name = self.schema.domains[domain], self.schema.domain_names[domain]
        plain = [name] * (name.isalpha() and singular(name) == name)
        own = [*dict.fromkeys([about.words, *plain, *about.synonyms])]
        return own + [other for noun in own for other in NOUNS.get(noun, ()) if other not in own]

    def _term(self, field: Field) -> Term:
        world, spec, domain = self.world, field.spec, self.schema.domains[field.domain]
        column = world.coded_columns.get(int(world.compiled.slots["members"][field.number]))
        values = {world.lexicon.encode(spec, text) for text in spec.values}
        is_said = bool(spec.search or spec.booking or field.name == domain.key)
        if column and (is_said or len(column.values) <= 3):
            values.update(column.values.tolist())
        ordered = sorted(values - {UNKNOWN})
        spelt = {world.lexicon.decode(spec, value).lower() for value in ordered[:4]}
        is_flag = bool(spelt & {"yes", "no"}) and spelt <= {"yes", "no", "free"}
        concept = concept_of(spec.words, spec.kind) or concept_of(field.name.lower(), spec.kind)
        if not concept and spec.kind in ("time", "date"):
            concept = replace(concept_of("date", "date"), names=(), questions=(), cues=())  # type: ignore[type-var]
        is_told = bool(column) or bool(spec.request)
        is_key = field.name == domain.key
        return Term(field, concept or Concept((), ""), ordered, is_key, is_flag, is_said, is_told)

    def spelling(self, term: Term, value: int) -> str:
        return self.world.lexicon.decode(term.field.spec, value)

    @staticmethod
    def _of(term: Term, source: str, *values: int) -> Reading:
        return Reading(source, term.field.domain, term.field.number, values)

    def _add(self, tokens: list[str], reading: Reading) -> None:
        """Values of one slot that are spelt alike share a reading."""
        if not (key := key_of(tokens)) or len(tokens) > MAX_WORDS:
            return
        self.words.update(tokens)
        if tokens[0] in LITTLE_WORDS:
            self.opened_by_little.add(key)
        self.longest = max(self.longest, len(tokens))
        known = self.phrases.get(key, ())
        for place, other in enumerate(known):
            if other[1:3] == reading[1:3] and bool(other.values) == bool(reading.values):
                if other.source == reading.source and len(other.values) <= MAX_MEANT:
                    both = other._replace(values=(*dict.fromkeys(other.values + reading.values),))
                    self.phrases[key] = (*known[:place], both, *known[place + 1 :])
                return
        self.phrases[key] = (*known, reading)

    def _add_names(self, term: Term) -> None:
        spec, concept = term.field.spec, term.concept
        own = [spec.words, words_of_name(term.field.name), *spec.synonyms]
        parts = [w for name in own for w in tokens_of(name) if len(w) > 2 and w not in COMMON]
        nouns = {key_of(tokens_of(noun)) for noun in self.nouns(term.field.domain)}
        ways: dict[str, Iterable[str]] = {"name": own, "other name": concept.names}
        if term.is_comparable:
            ways |= {"low": concept.low, "high": concept.high}
        ways |= {"cue": concept.cues, "part of name": [p for p in parts if stem(p) not in nouns]}
        for source, texts in ways.items():
            for text in texts:
                self._add(tokens_of(text), self._of(term, source))
        for unit in [*concept.units, spec.unit.replace("{}", "")]:
            for token in tokens_of(unit)[-1:]:
                self.units[stem(token)].add(term.field.number)

    def _add_values(self, term: Term) -> None:
        spec = term.field.spec
        texts = [value for value in term.values if value // KIND == TEXT // KIND]
        has_parts, parts = len(texts) <= PARTS_WITHIN, defaultdict[tuple[str, ...], list[int]](list)
        others: list[tuple[str, int]] = []
        for value in texts:
            self._add(
                tokens := tokens_of(self.spelling(term, value)), self._of(term, "value", value)
            )
            if has_parts:
                key = key_of(tokens)
                key = PRICE_LEVELS.get(key, key) if "cheap" in term.concept.low else key
                others += [(synonym, value) for synonym in _SYNONYMS.get(key, ())]
                for part in _parts_of(tokens):
                    parts[part].append(value)
        others += [(alias, self.world.lexicon.encode(spec, alias)) for alias in spec.aliases]
        for text, value in others:
            self._add(tokens_of(text), self._of(term, "synonym", value))
            self.others[term.field.number, value].append(text)
        for part, values in parts.items():
            rivals = self.phrases.get(key_of(part), ())  # "cabernet" is a grape before it is a wine
            is_free = not term.is_key or all(r.domain != term.field.domain for r in rivals)
            if is_free and len(values) <= (3 if term.is_key else MAX_MEANT):
                self._add([*part], self._of(term, "part", *values))
                if self.phrases.get(key_of(part)) == (self._of(term, "part", values[0]),):
                    self.others[term.field.number, values[0]].append(" ".join(part))

    def other_ways(self, term: Term, value: int) -> list[str]:
        """To say a value, which could not be taken for another's own spelling."""
        return [
            text
            for text in self.others.get((term.field.number, value), ())
            if {
                r.values
                for r in self.phrases[key_of(tokens_of(text))]
                if r.domain == term.field.domain
            }
            == {(value,)}
        ]

    def means_only(self, name: str, term: Term) -> bool:
        readings = self.phrases.get(key_of(tokens_of(name)), ())
        named = {r.slot for r in readings if r.domain == term.field.domain and r.source in _NAMES}
        return named == {term.field.number}

    def evident(self, domain: int, value: int) -> Term | None:
        """The slot that a bare figure is of: the price, or the one of a few that it fits."""
        terms = [t for t in self.comparable[domain] if _kind_of(t.values[-1]) == _kind_of(value)]
        within = [
            term
            for term in terms
            if term.values[bisect_left(term.values, TIME)] <= value <= term.values[-1]
        ]
        prices = [term for term in within or terms if "cheap" in term.concept.low]
        chosen = prices or (within if within and len(terms) <= 3 else terms)
        return chosen[0] if len(chosen) == 1 else None

    def is_plain(self, term: Term, value: int) -> bool:
        """Whether the value alone shows which slot it is of."""
        if value >= TIME or not self.world.lexicon.has(value):
            return False
        tokens = tokens_of(self.spelling(term, value))
        readings = self.phrases.get(key_of(tokens), ())
        rivals = [r for r in readings if r.domain == term.field.domain and r.source == "value"]
        is_word = len(key_of(tokens)) > 2 and not key_of(tokens).isdecimal()
        return len(rivals) == 1 and is_word and not COMMON.issuperset(tokens)


def _kind_of(figure: int) -> int:
    return min(figure // KIND, DATE // KIND + 1)


def _parts_of(tokens: list[str]) -> list[tuple[str, ...]]:
    """Runs of its words that say something, and two words in the other order."""
    words = [token for token in tokens if stem(token)]
    runs = {
        (*words[a:b],) for a in range(len(words)) for b in range(a + 1, min(len(words), a + 4) + 1)
    }
    runs |= {(*words[::-1],)} if len(words) == 2 else set()
    telling = {word for word in words if word not in COMMON and len(word) > 2 and word.isalpha()}
    runs = {run for run in runs if run[0] in telling or run[-1] in telling}
    runs |= {(*words[1:],)} if words[:1] == ["the"] and telling else set()
    return sorted(runs - {(*words,)})
