"""A turn as the arrays that the network reads.

The input is one sequence: the turn's tokens, then a few tokens for each heading. What the agent
last did, and what matched what, are flags on those tokens and relations between them (as in
RAT-SQL, Wang et al. 2020), so they cost no tokens of their own.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from functools import cached_property

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import Act

from .encoder import PretrainedEncoder
from .evidence import FLAGS, Context, Matches
from .example import DomainSchema, SlotSchema
from .headings import Heading, headings_of
from .mentions.candidate import EVIDENCE, Candidate
from .mentions.cells import CellIndex, SplitTurn
from .mentions.gazetteer import Gazetteer, Indexer, Paraphrases

MAX_TOKENS = 96  # of a turn; a longer one is read in pieces
MAX_NAME_TOKENS = 6
HEADING_POSITION = 128  # where every heading starts, so that their order means nothing
_FLAG = {name: number for number, name in enumerate(FLAGS)}
_EVIDENCE = {name: number for number, name in enumerate(EVIDENCE)}


class Relation(IntEnum):
    """How a token stands to one that it attends to."""

    PADDING = 0
    TURN_TO_TURN = 1
    TURN_TO_HEADING = 2
    HEADING_TO_TURN = 3
    SAME_HEADING = 4
    OTHER_HEADING = 5
    TO_ITS_NAME = 6
    FROM_ITS_NAME = 7
    TO_ITS_SLOT = 8
    TO_ITS_VALUE = 9
    TO_A_POSSIBLE_SLOT = 10
    TO_A_POSSIBLE_VALUE = 11


@dataclass(frozen=True)
class EncodedTurn:
    """The network's input, and what its positions stand for."""

    said: SplitTurn
    offsets: Array
    """[token, 2]: the characters of each token of the turn. Token 0 is the start mark."""
    headings: list[Heading]
    """Group 0 stands for no heading, so heading n is group n + 1."""
    candidates: list[Candidate]
    arrays: dict[str, Array]

    @property
    def text(self) -> str:
        """What the user said."""
        return self.said.text

    def tokens_in(self, start: int, end: int) -> slice:
        """The tokens that share a character with a span."""
        starts, ends = self._edges
        first = bisect_right(ends, start)
        return slice(first + 1, max(first, bisect_left(starts, end)) + 1)

    def may_be_a_value(self, tokens: list[int]) -> bool:
        """False if they only name a column or a domain, or are words such as "it"."""
        flags = self.arrays["flags"][tokens]
        is_name = flags[:, _FLAG["slot's name"]] + flags[:, _FLAG["domain's noun"]] > 0
        return any(
            is_content and word.start < end and start < word.end
            for start, end in self.offsets[tokens][~is_name]
            for word, is_content in zip(self.said.words, self.said.is_content, strict=True)
        )

    def group_of(self, domain: str, slot: str = "") -> int:
        """The group of a slot or of a domain, or 0 if it is not in the input."""
        return self._groups.get((domain, slot), 0)

    def slot_of(self, act: Act | Candidate) -> SlotSchema:
        """The slot that an act or a candidate of this turn is about."""
        return self.headings[self.group_of(act.domain, act.slot) - 1].slots[act.domain]

    @cached_property
    def _edges(self) -> list[list[int]]:
        edges: list[list[int]] = self.offsets[1:-1].T.tolist()
        return edges

    @cached_property
    def _groups(self) -> dict[tuple[str, str], int]:
        return {place: n for n, heading in enumerate(self.headings, 1) for place in heading.places}


class Featurizer:
    """Encodes turns about one schema."""

    def __init__(
        self,
        domains: Sequence[DomainSchema],
        encoder: PretrainedEncoder,
        paraphrases: Paraphrases,
        indexer: Indexer = CellIndex,
    ) -> None:
        self.encoder = encoder
        self.headings = headings_of(domains)
        self.gazetteer = Gazetteer(domains, encoder, paraphrases, indexer)

    def __call__(
        self, text: str, system_acts: Sequence[Act], domain: str, now: datetime
    ) -> EncodedTurn:
        """Encode a turn of at most MAX_TOKENS tokens."""
        said = SplitTurn.of(text, self.encoder)
        context = Context(system_acts, domain, now)
        matches = Matches(said, context, self.headings, self.gazetteer)
        tokens = self.encoder.tokenizer.encode(text)
        turn = EncodedTurn(said, np.array(tokens.offsets), matches.headings, matches.candidates, {})
        names = [self._name_tokens(naming.name) for naming in matches.namings]

        ids = [*tokens.ids, *(token for name in names for token in name)]
        groups = np.repeat(np.arange(len(names) + 1), [len(tokens.ids), *map(len, names)])
        positions = [*range(len(tokens.ids))]
        positions += [HEADING_POSITION + place for name in names for place in range(len(name))]
        members = (groups == np.arange(len(names) + 1)[:, None]).astype(np.float32)
        turn.arrays.update(
            words=self.encoder.word_vectors[ids],
            positions=np.array(positions),
            members=members,
            contents=np.stack([self._contents(None), *map(self._contents, matches.headings)]),
            is_domain=np.array([0, *(bool(h.domain) for h in matches.headings)], np.float32),
        )
        turn.arrays.update(self._candidate_arrays(turn))
        turn.arrays.update(_token_arrays(turn, matches, groups))
        return turn

    def _name_tokens(self, name: str) -> list[int]:
        return self.encoder.pieces(name)[:MAX_NAME_TOKENS] or [self.encoder.separator]

    def _contents(self, heading: Heading | None) -> Array:
        """A vector for what a column holds, which helps where its name is obscure."""
        if heading is None or heading.domain:
            return self.encoder.vector("")
        domain, slot = next(iter(heading.slots.items()))
        cells = self.gazetteer.finders[domain, slot.name].cells
        if slot.kind in ("text", "list") and cells.values:
            return cells.centre
        return self.encoder.vector(slot.unit.replace("{}", ""))

    def _candidate_arrays(self, turn: EncodedTurn) -> dict[str, Array]:
        count = max(1, len(turn.candidates))  # ONNX Runtime cannot multiply empty arrays
        groups, tokens = turn.arrays["members"].shape
        spans = np.zeros((count, tokens), np.float32)
        owners = np.zeros((count, groups), np.float32)
        evidence = np.zeros((count, len(EVIDENCE)), np.float32)
        values = np.zeros((count, self.encoder.word_vectors.shape[1]), np.float32)
        for number, candidate in enumerate(turn.candidates):
            own = turn.tokens_in(candidate.start, candidate.end)
            if own.stop == own.start:  # an implied value reads the start mark
                own = slice(0, 1)
            spans[number, own] = 1 / (own.stop - own.start)
            owners[number, turn.group_of(candidate.domain, candidate.slot)] = 1
            if candidate.domain:
                owners[number, turn.group_of(candidate.domain)] = 1
            for name, amount in candidate.evidence.items():
                evidence[number, _EVIDENCE[name]] = amount
            if "implied" in candidate.evidence:
                values[number] = self.encoder.vector(candidate.values[0])
        return {"spans": spans, "owners": owners, "evidence": evidence, "values": values}


def _token_arrays(turn: EncodedTurn, matches: Matches, groups: Array) -> dict[str, Array]:
    """Each token's flags, and its relation to every other."""
    flags = np.zeros((len(turn.headings) + 1, len(FLAGS)), np.float32)
    for group, names in enumerate(matches.group_flags()):
        for name, amount in names.items():
            flags[group, _FLAG[name]] = amount
    flags = flags[groups]
    for start, end, name in matches.span_flags():
        flags[turn.tokens_in(start, end), _FLAG[name]] = 1

    in_turn = groups == 0
    relations = np.where(groups[:, None] == groups, Relation.SAME_HEADING, Relation.OTHER_HEADING)
    relations[in_turn] = Relation.TURN_TO_HEADING
    relations[:, in_turn] = np.where(in_turn, Relation.TURN_TO_TURN, Relation.HEADING_TO_TURN)[
        :, None
    ]

    firsts = np.searchsorted(groups, np.arange(len(turn.headings) + 2)).tolist()

    def relate(start: int, end: int, group: int, there: Relation, back: Relation) -> None:
        said = turn.tokens_in(start, end)
        named = slice(firsts[group], firsts[group + 1])
        relations[said, named] = there
        relations[named, said] = back

    for candidate in sorted(turn.candidates, key=lambda found: found.is_sure):
        if candidate.slot and candidate.end:
            group = turn.group_of(candidate.domain, candidate.slot)
            pair = (Relation.TO_A_POSSIBLE_SLOT, Relation.TO_A_POSSIBLE_VALUE)
            if candidate.is_sure:
                pair = (Relation.TO_ITS_SLOT, Relation.TO_ITS_VALUE)
            relate(candidate.start, candidate.end, group, *pair)
    for group, naming in enumerate(matches.namings, 1):
        for number in naming.words:
            word = matches.said.words[number]
            relate(word.start, word.end, group, Relation.TO_ITS_NAME, Relation.FROM_ITS_NAME)
    return {"flags": flags, "relations": relations}
