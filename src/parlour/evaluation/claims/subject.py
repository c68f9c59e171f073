"""One domain, as the dialogue stands when a reply arrives."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from parlour.agent.wire import WireAct
from parlour.arrays import Array
from parlour.dialogue.acts import CHOICE, REFERENCE, Intent
from parlour.nlu.mentions.words import stems_of
from parlour.nlu.replies.labels import UNKNOWN, Said
from parlour.nlu.replies.table import squashed
from parlour.sim.kernel import acts as kernel
from parlour.tables.values import parse_number
from parlour.world.codec import Coded, coded_acts
from parlour.world.conversation import Conversation
from parlour.world.schema import Field
from parlour.world.world import World

MAX_ROWS = 500  # of one name, that are looked through
_SPECIAL_SLOTS = {"": kernel.NO_SLOT, CHOICE: kernel.CHOICE, REFERENCE: kernel.REF}


def awaited(talk: Conversation) -> Array:
    """For each of the world's slots, whether the user has asked for it or about it."""
    is_awaited = np.array(talk.batch.dialogues.flags["open"][0])
    heard = coded_acts(talk.batch.dialogues.heard[0])
    if any(act.intent in (kernel.VERIFY, kernel.COMPARE) for act in heard):
        is_awaited[[act.slot for act in heard if act.slot >= 0]] = True
    return is_awaited


class Subject:
    """What the tracker holds of a domain, and what is true of its rows."""

    def __init__(self, talk: Conversation, name: str) -> None:
        self.talk = talk
        self.world = talk.world
        self.name = name
        self.number = self.world.schema.domain_names.index(name)
        self.spec = self.world.spec.domains[name]
        self.table = self.world.tables.get(self.number)
        self.topic = talk.batch.dialogues.topics[0, self.number]
        self._slots = self.world.schema.slots[self.number]

    def field(self, slot: str) -> Field:
        """A slot by its name."""
        return self.world.schema.fields[self._slots[slot]]

    def act(self, intent: Intent, slot: str = "", value: str = "none") -> WireAct:
        """An act about this domain."""
        schema = self.world.schema
        label = schema.slot_label(
            self._slots[slot] if slot in self._slots else _SPECIAL_SLOTS[slot]
        )
        return [intent.value, self.spec.act, label, value]

    def is_asked(self, slot: str) -> bool:
        """Whether the user is waiting to hear it."""
        return bool(awaited(self.talk)[self._slots[slot]])

    def is_given(self, slot: str) -> bool:
        """Whether the user has said a value of it."""
        return bool(self.talk.batch.dialogues.flags["filled"][0, self._slots[slot]])

    def is_as_given(self, said: Said) -> bool:
        """Whether it is the value that the user last gave for its slot."""
        field = self.field(said.slot)
        heard = self.talk.batch.dialogues.values["heard"][0, field.number]
        return bool(heard == self.talk.codec.literal(field, said.value))

    def is_a_bound(self, said: Said) -> bool:
        """Whether the user gave this very value as a limit, which an agent may well repeat."""
        field = self.field(said.slot)
        code = self.talk.codec.literal(field, said.value)
        is_searched_so = field.spec.search in ("at least", "at most")
        return any(
            (held.slot, held.value) == (field.number, code)
            and (is_searched_so or held.intent in (kernel.AT_LEAST, kernel.AT_MOST))
            for held in [*coded_acts(self.talk.batch.dialogues.belief[0]), *self.heard]
        )

    @cached_property
    def heard(self) -> list[Coded]:
        """The user's last acts about this domain."""
        acts = coded_acts(self.talk.batch.dialogues.heard[0])
        return [act for act in acts if act.domain == self.number]

    @cached_property
    def tested(self) -> Coded | None:
        """The constraint of a question such as "is it in the north?", if that was just asked."""
        is_asking = any(act.intent == kernel.VERIFY for act in self.heard)
        constraints = (act for act in self.heard if act.intent <= kernel.EXCLUDE and act.slot >= 0)
        return next(constraints, None) if is_asking else None

    @cached_property
    def shortlist(self) -> list[int]:
        """The first few rows that match the user's wishes."""
        return list(self.topic["shortlist"][: self.topic["count"]].tolist())

    @cached_property
    def offered(self) -> str:
        """The name of the row on offer, if there is one."""
        code = int(self.topic["named"])
        has_name = self.spec.key and code != kernel.NONE
        return self.talk.codec.text(self._slots[self.spec.key], code) if has_name else ""

    def rows(self, name: str) -> list[int]:
        """Those so named, the matching ones first. With no name, those that the talk is of."""
        if not name:
            named = self.rows(self.offered) if self.offered else []
            return named + self.shortlist if self.topic["moved_on"] or not named else named
        named = _rows_named(self.world, self.name, name)
        matching = [row for row in self.shortlist if row in named]
        return matching + [row for row in named if row not in matching]

    def cell(self, row: int, slot: str) -> str:
        """As acts spell it."""
        return self.world.cell(self.name, row, slot)

    def cell_meant(self, said: Said, rows: Sequence[int]) -> str:
        """The cell, of one of these rows, that a value is a way to say. Empty if there is none."""
        cells = {self.cell(row, said.slot): row for row in reversed(rows)}
        for cell, row in reversed(cells.items()):
            if self.agrees(said, cell):
                return cell
            shown = self.world.shown(self.name, row, said.slot)
            if not said.is_known and squashed(said.words) == squashed(shown):
                return cell
        return ""

    def agrees(self, said: Said, value: str) -> bool:
        """Whether what was said is this value, in any format."""
        field = self.field(said.slot)
        literal = self.talk.codec.literal
        if said.value == UNKNOWN and literal(field, value) <= kernel.UNKNOWN:
            return True
        if literal(field, said.value) == literal(field, value):
            return True
        if field.spec.separator:
            items = value.split(field.spec.separator)
            return squashed(said.value) in map(squashed, items)
        if field.spec.kind == "number":
            return _is_rounded(said.value, value)
        return field.spec.kind == "text" and not said.is_known and _is_alike(said.words, value)


@lru_cache(10_000)
def _rows_named(world: World, domain: str, name: str) -> list[int]:
    return world.find(domain, {world.spec.domains[domain].key: name})[:MAX_ROWS]


def _is_rounded(said: str, cell: str) -> bool:
    """4.3 may stand for 4.27, but 4 may not."""
    number = parse_number(said)
    exact = parse_number(cell)
    if number is None or exact is None or "." not in said:
        return False
    places = len(said.partition(".")[2])
    if places > 3:  # converted from another unit, in which it was rounded
        return abs(number - exact) <= abs(exact) / 100
    return number == round(exact, places)


def _is_alike(words: str, cell: str) -> bool:
    """As "northern" is to "north", "Elm Rd" to "9 Elm Road", or "+44 20 7946 0018" to its cell."""
    digits, own_digits = (re.sub(r"\D", "", text).lstrip("0") for text in (words, cell))
    if len(own_digits) > 6 and digits.endswith(own_digits):
        return len(digits) - len(own_digits) <= 4
    if digits and digits != own_digits:
        return False
    said = stems_of(words)
    own = stems_of(cell)
    shared = [word for word in own if any(_is_a_form(word, other) for other in said)]
    is_part = all(any(_is_a_form(word, other) for other in own) for word in said)
    return bool(shared) and (len(shared) == len(own) or is_part)


def _is_a_form(word: str, other: str) -> bool:
    shorter, longer = sorted([word, other], key=len)
    if shorter in ("rd", "st", "ave", "ln", "blvd"):
        return longer.startswith(shorter[0])
    return word == other or (len(shorter) > 3 and longer.startswith(shorter))
