"""What another agent's words amount to, where it gives no acts. It needs no trained model.

A row is named if its name is in the reply. A question is answered if the reply has that row's cell.
docs/test-bench.md lists the rules.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from parlour.agent.wire import WireAct
from parlour.bookings.ledger import Booking
from parlour.english import words_of_name
from parlour.nlg.columns import flag_predicate
from parlour.sim.kernel.acts import NO_SLOT, UNKNOWN
from parlour.world.conversation import Conversation
from parlour.world.schema import Field
from parlour.world.world import World

from .matching import Words, has_run, words_of

MAX_ROWS = 500  # of one name, that are looked through
MAX_WORDS = 24  # in a name that is looked for

_NO_MATCH = re.compile(
    r"\b(no match|nothing|none|(could|can) ?n[o']t find"
    r"|(there is|there are|have|found) no\b(?!.*record))",
    re.IGNORECASE,
)
_NO_BOOKING = re.compile(
    r"\b(can(no|')t|could ?n[o']t|unable to) (book|reserve)|fully booked", re.IGNORECASE
)
_REFERENCE = re.compile(
    r"(?i:reference|confirmation)(?: number| code)?(?: is)?[: #]*([A-Z0-9-]{5,})\b"
)
_READ_BACK = re.compile(
    r"\b(?:(?:shall|should|may|can) I|me to)(?: go ahead and)?"
    r"(?: (book|order|reserve|confirm|change|cancel|go ahead)\b(?:[^.?!]|\.\d)*)?\?",
    re.IGNORECASE,
)
_NOT_KNOWN = re.compile(r"\b(unknown|no|not)\b|n't\b", re.IGNORECASE)


FALSE_BOOKING = "false claim of a booking"
Bookings = Sequence[Booking] | None


class Reading(NamedTuple):
    acts: list[WireAct]
    fault: str = ""


class SystemNLU:
    def __init__(self, world: World) -> None:
        self.world = world
        self._values = {domain: _values_by_words(world, domain) for domain in world.tables}

    def read(self, text: str, talk: Conversation, bookings: Bookings = None) -> Reading:
        return Reading(self(text, talk))

    def batch(self, replies: Iterable[tuple[str, Conversation, Bookings]]) -> list[Reading]:
        return [self.read(*reply) for reply in replies]

    def __call__(self, text: str, talk: Conversation) -> list[WireAct]:
        """The acts of a reply. `talk` must have tracked the turn that it answers."""
        domain = talk.focus
        if domain < 0:
            return []
        has_matches = talk.batch.dialogues.topics["count"][0, domain] > 0
        if _NO_BOOKING.search(text):
            return [self._act("NoBook", domain)]
        if _NO_MATCH.search(text) and not has_matches:
            return [self._act("NoOffer", domain)]

        names, other_words = self._names(text, domain)
        if talk.batch.dialogues.listings["to_show"][0, domain] <= 1:
            names = names[:1]
        row = self._row(talk, names, other_words)
        turn = [
            *self._offers(domain, names),
            *self._answers(talk, row, text, other_words),
            *self._booking(talk, row, text),
            *self._read_back(talk, text),
            *self._questions(domain, text),
        ]
        if not turn and _NO_MATCH.search(text):
            return [self._act("NoOffer", domain)]
        return turn

    def _act(self, intent: str, domain: int, slot: int = NO_SLOT, value: str = "none") -> WireAct:
        schema = self.world.schema
        return [intent, schema.domain_label(domain), schema.slot_label(slot), value]

    def _fields(self, domain: int) -> list[Field]:
        schema = self.world.schema
        return [schema.fields[slot] for slot in schema.slots[domain].values()]

    def _names(self, text: str, domain: int) -> tuple[list[str], Words]:
        """The rows' names in the text, the likeliest first, and the words that are left.

        The longest value wins, so a name within another cell is not one.
        """
        words = words_of(text)
        values = self._values.get(domain, {})
        names: dict[str, bool] = {}  # whether each may be there by chance
        rest: list[str] = []
        start = 0
        while start < len(words):
            ends = range(min(len(words), start + MAX_WORDS), start, -1)
            end = next((end for end in ends if words[start:end] in values), start + 1)
            name, is_other_cell = values.get(words[start:end], ("", False))
            if name:
                names[name] = is_other_cell or len("".join(words[start:end])) < 3
            if name and not is_other_cell:
                rest.append("")
            else:
                rest += words[start:end]
            start = end
        return sorted(names, key=names.__getitem__), tuple(rest)

    def _row(self, talk: Conversation, names: list[str], words: Words) -> int | None:
        """Of the rows so named, the one of which the reply says most; on a tie, the tracker's."""
        domain = talk.focus
        if domain not in self.world.tables:
            return None
        about = self.world.schema.domains[domain]
        topic = talk.batch.dialogues.topics[0, domain]
        tracked = topic["shortlist"][: topic["count"]].tolist()
        if not names:
            return tracked[0] if tracked else None
        named = self.world.find(about.act, {about.key: names[0]})[:MAX_ROWS]
        rows = [row for row in tracked if row in named] + named
        columns = [field for field in self._fields(domain) if not field.spec.booking]
        return max(
            rows,
            key=lambda row: sum(self._states(words, field, row) for field in columns),
            default=None,
        )

    def _states(self, words: Words, field: Field, row: int) -> bool:
        """As the world spells the cell, or as the owner's table did. A list needs each item."""
        spec = field.spec
        domain = self.world.schema.domain_names[field.domain]
        cell = self.world.tables[field.domain].columns[field.name][row]
        meaning = spec.aliases.get(cell, cell)
        ways = [cell, meaning, self.world.shown(domain, row, field.name)]
        if spec.flag and meaning.lower() in ("yes", "no"):
            ways.append(flag_predicate(spec.words, meaning.lower() == "yes"))

        def is_said(text: str) -> bool:
            _, without_names = self._names(text, field.domain)
            return has_run(words, without_names)

        if spec.separator and all(map(is_said, cell.split(spec.separator))):
            return True
        return any(map(is_said, ways))

    def _offers(self, domain: int, names: list[str]) -> list[WireAct]:
        schema = self.world.schema
        key = schema.slots[domain].get(schema.domains[domain].key, NO_SLOT)
        return [
            self._act("Select" if place else "Inform", domain, key, name)
            for place, name in enumerate(names)
        ]

    def _answers(
        self, talk: Conversation, row: int | None, text: str, words: Words
    ) -> list[WireAct]:
        """To what the user has asked or, in a service, with whatever it supplies."""
        domain = talk.focus
        is_open = talk.batch.dialogues.flags["open"][0]
        answers: dict[int, str] = {}
        for field in self._fields(domain):
            if domain not in self.world.tables and not field.spec.search:
                answers[field.number] = _supplied(field, text, words)
            elif is_open[field.number] and row is not None and not field.spec.booking:
                cell = self.world.tables[domain].columns[field.name][row]
                if talk.codec.literal(field, cell) <= UNKNOWN and _NOT_KNOWN.search(text):
                    answers[field.number] = "unknown"
                elif self._states(words, field, row):
                    answers[field.number] = cell
        return [self._act("Inform", domain, slot, said) for slot, said in answers.items() if said]

    def _booking(self, talk: Conversation, row: int | None, text: str) -> list[WireAct]:
        match = _REFERENCE.search(text)
        if not match or row is None:
            return []
        talk.codec.references[match[1]] = row
        reference = match[1] if self.world.spec.references == "opaque" else f"{row:08}"
        return [["Book", "Booking", "Ref", reference]]

    def _read_back(self, talk: Conversation, text: str) -> list[WireAct]:
        """An offer to book is one only when the user has given every detail."""
        match = _READ_BACK.search(text)
        if not match:
            return []
        domain = talk.focus
        if (match[1] or "").lower() == "cancel":
            return [self._act("ReadBack", domain, value="cancel")]
        dialogues = talk.batch.dialogues
        details = [field.number for field in self._fields(domain) if field.spec.booking]
        if not (details and dialogues.flags["filled"][0, details].all()):
            return []
        kind = "change" if dialogues.topics["booked"][0, domain] else "book"
        return [self._act("ReadBack", domain, value=kind)]

    def _questions(self, domain: int, text: str) -> list[WireAct]:
        """A question that names a row offers it, whatever else it mentions."""
        questions = [part for part in re.split(r"(?<=[.?!])\s", text) if part.endswith("?")]
        asking = words_of(" ".join(part for part in questions if not self._names(part, domain)[0]))
        return [
            self._act("Request", domain, field.number, "?")
            for field in self._fields(domain)
            if (field.spec.search or field.spec.booking)
            and any(has_run(asking, words_of(name)) for name in _slot_names(field))
        ]


def _slot_names(field: Field) -> list[str]:
    return [field.spec.words, words_of_name(field.name), *field.spec.synonyms]


def _supplied(field: Field, text: str, words: Words) -> str:
    """What a service's reply gives for a slot such as the car, or nothing."""
    if field.spec.digits:
        match = re.search(rf"\b\d{{{field.spec.digits}}}\b", text)
        return match[0] if match else ""
    said = [value for value in field.spec.values if has_run(words, words_of(value))]
    return max(said, key=len, default="")


def _values_by_words(world: World, domain: int) -> dict[Words, tuple[str, bool]]:
    """For each searched text: the name that it is, if any, and whether another column has it."""
    about = world.schema.domains[domain]
    columns = world.tables[domain].columns
    values: dict[Words, tuple[str, bool]] = {}
    for name in about.searched:
        if name != about.key and about.slots[name].kind == "text":
            values |= dict.fromkeys(map(words_of, columns[name].texts), ("", True))
    for text in reversed(columns[about.key].texts) if about.key else ():
        words = words_of(text)
        _, is_other_cell = values.get(words, ("", False))
        values[words] = (text, is_other_cell)
    return values
