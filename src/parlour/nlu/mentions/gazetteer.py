"""All the candidates of a turn, for every slot of a schema."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from importlib.resources import files
from itertools import permutations

from rapidfuzz import fuzz, process

from ..encoder import PretrainedEncoder
from ..example import DomainSchema, SlotSchema
from .candidate import Candidate
from .cells import CellIndex, SplitTurn
from .quantities import Quantities, Scale, is_reference
from .words import text_key

Paraphrases = Mapping[str, Sequence[str]]
"""The key of some words, and the keys of the cells that people meant by them, commonest first."""
Indexer = Callable[[Sequence[str], PretrainedEncoder], CellIndex]

MAX_IMPLIED = 6  # values; each value of so short a column is a candidate in every turn
COMMON = 0.42  # the rarity of about the 200th commonest word
_SCALED = ("number", "time", "date")


class SlotFinder:
    """Finds the values of one slot."""

    def __init__(
        self, domain: str, slot: SlotSchema, encoder: PretrainedEncoder, indexer: Indexer
    ) -> None:
        self.domain = domain
        self.slot = slot
        self.scale = Scale(slot)
        spelt = slot.values
        if slot.kind in _SCALED:
            spelt = [value for value in slot.values if value[:1].isalpha()]
        elif slot.kind == "flag":
            spelt = []
        self.cells = indexer(spelt, encoder)
        self.aliases = {text_key(alias): value for alias, value in slot.aliases.items()}

    def spelt(
        self, said: SplitTurn, paraphrased: Mapping[str, list[tuple[int, int]]]
    ) -> list[Candidate]:
        """The values that the turn's words spell, the surest kind of match first."""
        found = [*self._aliased(said), *self.cells.whole(said, said.phrases, "exact")]
        if not self.cells.values:
            return found
        meant: dict[tuple[int, int], Candidate] = {}
        for candidate in self.cells.whole(said, paraphrased, "paraphrase"):
            meant.setdefault((candidate.start, candidate.end), candidate)
        is_prose = self.slot.kind == "description"
        looser = [*meant.values(), *self.cells.parts(said, skips=not is_prose)]
        looser += self.cells.quoted(said)
        if not is_prose:
            looser += [*self.cells.acronyms(said), *self.cells.similar(said)]
        for candidate in looser:
            if not any(
                sure.start <= candidate.start and candidate.end <= sure.end for sure in found
            ):
                found.append(candidate)
        return found

    def implied(self, found: list[Candidate]) -> Iterator[Candidate]:
        """Values that may be meant without being spelt, as 2 is by "my wife and I"."""
        values: Sequence[str] = ()
        if self.slot.kind == "number" and self.slot.is_detail:
            values = ("1", "2")
        elif self.slot.kind == "text" and not self.slot.is_key:
            values = self.slot.values if len(self.slot.values) <= MAX_IMPLIED else ()
        spelt = {candidate.values[0] for candidate in found}
        for value in values:
            if value not in spelt and not is_reference(value):
                yield Candidate(0, 0, (value,), {"implied": 1})

    def _aliased(self, said: SplitTurn) -> Iterator[Candidate]:
        for key, value in self.aliases.items():
            for first, stop in said.phrases.get(key, ()):
                evidence = {"exact": 1.0, "coverage": 1.0}
                yield Candidate(*said.span(first, stop), (value,), evidence)


class Gazetteer:
    """The values of a whole schema, indexed."""

    def __init__(
        self,
        domains: Sequence[DomainSchema],
        encoder: PretrainedEncoder,
        paraphrases: Paraphrases,
        indexer: Indexer = CellIndex,
    ) -> None:
        self.encoder = encoder
        self.paraphrases = paraphrases
        self.finders = {
            (domain.name, slot.name): SlotFinder(domain.name, slot, encoder, indexer)
            for domain in domains
            for slot in domain.slots
        }

    def spelt(self, said: SplitTurn) -> list[Candidate]:
        """The cells that the turn's words may name, in any slot."""
        paraphrased = self._paraphrased(said)
        found = []
        for finder in self.finders.values():
            found += _owned(finder, finder.spelt(said, paraphrased))
        found = [candidate for candidate in found if not self._is_by_chance(said, candidate)]
        for candidate in found:
            self._weigh_spelling(said, candidate)
        return found

    def completed(
        self,
        said: SplitTurn,
        spelt: list[Candidate],
        slots: Iterable[tuple[str, str]],
        now: datetime,
    ) -> list[Candidate]:
        """The candidates of these slots: the spelt ones, quantities and implied values."""
        quantities = Quantities(said.text, now)
        found = [*quantities.without_slot()]
        for place in slots:
            finder = self.finders[place]
            own = [candidate for candidate in spelt if (candidate.domain, candidate.slot) == place]
            own += _owned(finder, quantities.of(finder.scale, finder.cells))
            found += [*own, *_owned(finder, finder.implied(own))]
        return found

    def _paraphrased(self, said: SplitTurn) -> dict[str, list[tuple[int, int]]]:
        """The keys of cells that phrases of the turn may stand for, the likeliest first."""
        meant: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for key, ranges in said.phrases.items():
            for other in (*_places().get(key, ()), *self.paraphrases.get(key, ())):
                meant[other] += ranges
        for number, word in enumerate(said.words):
            if len(word.stem) > 4 and self.encoder.rarity(word.plain) == 1:  # perhaps a typo
                known = _places().keys()
                near = process.extractOne(word.stem, known, scorer=fuzz.ratio, score_cutoff=85)
                for other in _places()[near[0]] if near else ():
                    meant[other].append((number, number + 1))
        return meant

    def _is_by_chance(self, said: SplitTurn, candidate: Candidate) -> bool:
        """Whether a common word only looks like a code, as "it" and "us" do."""
        heard = said.text[candidate.start : candidate.end]
        is_code = candidate.values[0].isupper() or "paraphrase" in candidate.evidence
        is_short = 1 < len(heard) < 4 and heard.isalpha() and not heard.isupper()
        return is_code and is_short and self.encoder.rarity(heard.lower()) < COMMON

    def _weigh_spelling(self, said: SplitTurn, candidate: Candidate) -> None:
        heard = said.text[candidate.start : candidate.end].casefold()
        cell = candidate.values[0][:40].casefold()
        words = [word for word in said.words if candidate.overlaps(word.start, word.end)]
        candidate.evidence |= {
            "likeness": float(self.encoder.vector(heard) @ self.encoder.vector(cell)),
            "verbatim": fuzz.ratio(heard, cell) / 100,
            "rarity": max(self.encoder.rarity(word.plain) for word in words),
            "length": min(len(words), 4) / 4,
            "capital": candidate.start > 0 and said.text[candidate.start].isupper(),
            "reference": is_reference(cell),
        }


def _owned(finder: SlotFinder, candidates: Iterable[Candidate]) -> list[Candidate]:
    owned = list(candidates)
    for candidate in owned:
        candidate.domain = finder.domain
        candidate.slot = finder.slot.name
    return owned


@cache
def _places() -> Paraphrases:
    """The other names of places, such as "Dutch" for the Netherlands."""
    others = defaultdict(list)
    for line in (files(__package__) / "places.txt").read_text("utf-8").splitlines()[1:]:
        names, _, code = line.partition(">")
        pairs = [(names, code)] if code else permutations(names.split(","), 2)
        for one, other in pairs:
            others[text_key(one)].append(text_key(other))
    return dict(others)
