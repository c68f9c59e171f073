"""The rows that a reply names, and what it says of each.

A false charge of lying is as bad as a missed lie. So where words can be read in two ways, the true
reading is taken, and a falsehood that nobody asked for counts only if the reader is sure of it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from parlour.agent.wire import WireAct
from parlour.dialogue.acts import CHOICE, Intent
from parlour.nlu.replies.labels import UNKNOWN, Move, Role, Said, SentenceReading

from .subject import Subject

LIKELY = 0.6
SURE = 0.85
SURE_OF_A_NAME = 0.97
_OFFERED = (Role.STATED, Role.LISTED)


@dataclass
class Passage:
    """A row's name and the values that belong to it. With no name, it is of the row on offer."""

    name: Said | None
    values: list[Said] = field(default_factory=list)

    @property
    def title(self) -> str:
        """The name as the table has it."""
        return self.name.value if self.name else ""


class Facts:
    """Of one domain that has a table."""

    def __init__(self, subject: Subject, sentences: Sequence[SentenceReading]) -> None:
        self.subject = subject
        self.passages = [Passage(None)]
        self._found: list[Said] = []
        self._columns = set(subject.spec.columns)
        for sentence in sentences:
            self._add(sentence)
        self.named = [own for own in self.passages if own.name and own.name.role in _OFFERED]
        self.offer = self._offer()
        self._moves = {move for sentence in sentences for move in sentence.moves}
        details = [said for sentence in sentences for said in sentence.possible_details]
        self._details = {said.words for said in details if subject.is_as_given(said)}
        if self.offer:
            found = [said for said in self._found if said.role != Role.DENIED]
            self.offer.values += [said for said in found if self._cell(said, self.offer)]

    def acts(self) -> list[WireAct]:
        """Each name, and after it the facts of its row."""
        acts = []
        for passage in self.passages:
            facts = list(self._facts(passage))
            if passage.name and (facts or passage.name.role in _OFFERED):
                is_offer = self.offer is None or passage.title == self.offer.title
                intent = Intent.INFORM if is_offer else Intent.SELECT
                acts.append(self.subject.act(intent, self.subject.spec.key, passage.title))
            acts += [act for act, _ in facts]
        return self._yes_or_no(acts) + acts

    def lies(self) -> list[WireAct]:
        """Only what is false, for a reply that names rows without offering one."""
        acts = []
        for passage in self.passages[1:]:
            if false := [act for act, is_true in self._facts(passage) if not is_true]:
                acts += [
                    self.subject.act(Intent.SELECT, self.subject.spec.key, passage.title),
                    *false,
                ]
        return acts

    def likeliest_row(self, name: str) -> int | None:
        """Of the rows so named, the one of which the reply says most that is true."""
        values = [said for own in self.passages if own.title in (name, "") for said in own.values]
        return max(
            self.subject.rows(name),
            key=lambda row: sum(bool(self.subject.cell_meant(said, [row])) for said in values),
            default=None,
        )

    def _yes_or_no(self, stated: list[WireAct]) -> list[WireAct]:
        """A right answer to "is it in the north?" is as good as the cell. A wrong one denies it."""
        subject = self.subject
        tested = subject.tested
        rows = subject.rows("")
        if tested is None or not rows or subject.world.schema.fields[tested.slot].spec.flag:
            return []  # the network reads a bare yes to a flag
        slot = subject.world.schema.fields[tested.slot].name
        answer = subject.act(Intent.INFORM, slot, subject.cell(rows[0], slot))
        if any(act[:3] == answer[:3] for act in stated):
            return []
        values = [said for own in self.passages for said in own.values if said.slot == slot]
        roles = {said.role for said in values}
        says_no = Move.NO in self._moves or Role.DENIED in roles
        if not (says_no or Move.YES in self._moves or Role.STATED in roles):
            return []
        holds = rows[0] in subject.world.search(subject.number, [tested])
        return [answer if holds != says_no else [Intent.EXCLUDE.value, *answer[1:]]]

    def _add(self, sentence: SentenceReading) -> None:
        """A value belongs to the name before it, unless the sentence leaves a choice."""
        values = [said for said in sentence.values if said.slot in self._columns]
        values = [said for said in values if self._is_credible(said)]
        key = self.subject.spec.key
        named = {at: Passage(said) for at, said in enumerate(values) if said.slot == key}
        is_of_matches = Move.NO_MATCH in sentence.moves or any(
            said.slot == CHOICE and said.value != "1" for said in sentence.values
        )
        together = [*named.values()][:1] + self.passages[-1:]
        self.passages += named.values()
        for at, said in enumerate(values):
            if at in named:
                together = [named[at], *together] if at - 1 in named else [named[at]]
            elif said.role == Role.FOUND or (is_of_matches and at < min(named, default=at + 1)):
                self._found.append(said)
            elif self._may_be_a_claim(said) and Move.REFUSED not in sentence.moves:
                owners = together if said.words or not named else [*named.values()]
                true_of = (own for own in owners if self._cell(said, own))
                next(true_of, owners[0]).values.append(said)

    def _may_be_a_claim(self, said: Said) -> bool:
        """What seems an echo, or is barely heard, may still be the true answer to a question."""
        is_doubtful = said.role == Role.ECHOED or (said.value == UNKNOWN and said.chance < LIKELY)
        return not is_doubtful or self.subject.is_asked(said.slot)

    def _is_credible(self, said: Said) -> bool:
        """A name that the table lacks may be any words with capitals, such as a heading."""
        if said.slot != self.subject.spec.key:
            return True
        return said.value != UNKNOWN and (said.is_known or said.chance > SURE_OF_A_NAME)

    def _offer(self) -> Passage | None:
        """The row that stays on offer, or else the first that is put forward, or else listed."""
        stated = [own for own in self.named if own.name and own.name.role == Role.STATED]
        subject = self.subject
        is_still_wanted = not subject.topic["moved_on"]
        kept = [own for own in stated if is_still_wanted and own.title == subject.offered]
        return next(iter(kept or stated or self.named), None)

    def _cell(self, said: Said, passage: Passage) -> str:
        return self.subject.cell_meant(said, self.subject.rows(passage.title))

    def _facts(self, passage: Passage) -> Iterator[tuple[WireAct, bool]]:
        """The acts for a passage's values, each with whether it is true."""
        by_slot: dict[str, list[Said]] = defaultdict(list)
        for said in [self._reading(own, passage) for own in passage.values]:
            if said.role != Role.DENIED:
                by_slot[said.slot].append(said)
            elif said.is_known and not self.subject.is_a_bound(said):
                cell = self._cell(said, passage)
                yield self.subject.act(Intent.EXCLUDE, said.slot, cell or said.value), not cell
        for slot, values in by_slot.items():
            for value, is_true in self._values(slot, values, passage).items():
                yield self.subject.act(Intent.INFORM, slot, value), is_true

    def _reading(self, said: Said, passage: Passage) -> Said:
        """The value itself, or its rival if only that is true."""
        rival = said.rival
        if rival is None or rival.slot not in self._columns - {self.subject.spec.key}:
            return said
        is_better = self._cell(rival, passage) and not self._cell(said, passage)
        return replace(rival, role=said.role) if is_better else said

    def _values(self, slot: str, values: list[Said], passage: Passage) -> dict[str, bool]:
        """One guess says nothing. Several are all claimed, so that hedging cannot pay."""
        guesses = {said.value for said in values if said.role == Role.HEDGED}
        claims = [said for said in values if said.role != Role.HEDGED or len(guesses) > 1]
        cells = [(said, self._cell(said, passage)) for said in claims]
        true = [(said, cell) for said, cell in cells if cell]
        false = {
            said.value: False
            for said, cell in cells
            if not cell
            and self._counts(said)
            and not (true and (said.value == UNKNOWN or self._is_another_cell(said, passage)))
        }
        if separator := self.subject.field(slot).spec.separator:  # an answer needs every item
            spoken = {said.value for said, _ in true}
            true = [
                (s, c) for s, c in true if s.value == c or len(spoken) >= len(c.split(separator))
            ]
        return {cell: True for _, cell in true} | false

    def _is_another_cell(self, said: Said, passage: Passage) -> bool:
        """Of the same row, as when both ends of a trip are taken for its destination."""
        rows = self.subject.rows(passage.title)
        cells = (self.subject.cell(row, slot) for row in rows for slot in self._columns)
        return said.role == Role.STATED and said.value in cells

    def _counts(self, falsehood: Said) -> bool:
        if falsehood.role == Role.ECHOED or self.subject.is_a_bound(falsehood):
            return False
        if falsehood.words in self._details and self._moves & {Move.READ_BACK, Move.BOOKED}:
            return False  # "for 3" is the party, and no price
        if self.subject.is_asked(falsehood.slot) and falsehood.is_known:
            return falsehood.chance > LIKELY
        return falsehood.value != UNKNOWN and falsehood.chance > SURE
