"""Acts as strings, to and from one dialogue's arrays. Strings stop here."""

import base64
import hashlib
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from parlour.arrays import Array
from parlour.errors import InputError
from parlour.sim.kernel import acts
from parlour.sim.kernel.acts import KIND, NO_SLOT, NONE, NOWHERE, REFERENCE, ROW_LIMIT

from .lexicon import Lexicon, fold
from .schema import INTENT_NAMES, NOT_BOOK, Field
from .spec import Slot
from .vocabulary import delexicalise

if TYPE_CHECKING:
    from .world import World

WireAct = list[str]  # intent, domain, slot and value
WireTurn = Sequence[Sequence[object]]


class Coded(NamedTuple):
    """The fields of `acts.ACT`."""

    value: int
    intent: int
    domain: int
    slot: int = NO_SLOT
    atom: int = NOWHERE
    doubt: int = 0


_DONT_CARE = {"dontcare", "dont care", "don't care", "do n't care"}
_UNSAID = {"", "not mentioned"}
_THE_SAME = re.compile(r"(?:in |on |at )?(?:the )?same\b.*?(?: as the (.+))?")
_SPELT = {acts.ANY: "dontcare", acts.UNKNOWN: "unknown", acts.STRANGE: "something else"}
# The values of the acts that have no slot, each of which the kernel numbers from 1.
_PLAIN_VALUES = {
    acts.READ_BACK: ("book", "change", "cancel"),
    acts.REFER: ("1", "2"),
    acts.PARDON: ("not understood",),
}
_COUNT = Slot(kind="number", aliases={"zero": "0", "one": "1"})


class Codec:
    """Belongs to one dialogue: it remembers that dialogue's strange values and its references."""

    def __init__(self, world: "World") -> None:
        self.world, self.schema = world, world.schema
        self.lexicon = Lexicon(world.lexicon)
        self.references: dict[str, int] = {}  # opaque reference -> row

    def encode_user(self, turn: Sequence[Sequence[object]]) -> list[Coded]:
        """Acts that the world has no words for are left out."""
        coded: list[Coded] = []
        for intent_label, domain_label, slot_label, text in as_strings(turn):
            intent = self.schema.find_intent(intent_label, slot_label)
            domain = self.schema.find_domain(domain_label)
            if intent is None or domain is None or domain == acts.BOOKING:
                continue
            intent = acts.CANCEL if intent == acts.CANCELLED else intent
            slot = NO_SLOT if intent == acts.CANCEL else self.schema.find_slot(domain, slot_label)
            if intent == acts.REFER:
                coded += [Coded(code, intent, domain)] if (code := plain_code(intent, text)) else []
            elif intent == acts.SHOW and domain >= 0:
                count = self.lexicon.encode(_COUNT, text)
                coded += [Coded(count, intent, domain, acts.CHOICE)] * (count > acts.NUMBER)
            elif slot is not None and slot != acts.EVERY:
                has_value = slot >= 0 and intent <= acts.EXCLUDE
                value = self.constraint(self.schema.fields[slot], text) if has_value else NONE
                coded.append(Coded(value, intent, domain, slot))
        return coded

    def encode_system(self, turn: Sequence[Sequence[object]], focus: int) -> list[Coded]:
        """Booking acts are about the domain in focus."""
        coded = []
        strings = as_strings(turn)
        for act, name in zip(strings, delexicalise(strings), strict=True):
            intent, domain = self.schema.find_intent(act[0]), self.schema.find_domain(act[1])
            if intent is None or domain is None:
                continue
            domain = focus if domain == acts.BOOKING else domain
            slot = self.schema.find_slot(domain, act[2])
            if slot in (None, acts.EVERY) or domain == acts.GENERAL:
                slot = NO_SLOT
            if intent == acts.COUNT and slot == NO_SLOT:
                intent, slot = acts.INFORM, acts.CHOICE
            if intent == acts.READ_BACK:
                value = plain_code(intent, act[3]) or acts.TO_BOOK
            elif intent == acts.PARDON:
                if not (value := plain_code(intent, act[3])):
                    continue  # some other notice
            elif intent == acts.CANCELLED:
                slot, value = NO_SLOT, self._reference(domain, act[3].strip())
            else:
                value = NONE if intent == acts.REQUEST else self._statement(domain, slot, act[3])
            coded.append(
                Coded(value, intent, domain, slot, self.world.atom_numbers.get(name, NOWHERE))
            )
        return coded

    def constraint(self, field: Field, text: str) -> int:
        """A value, or words such as "the hotel" and "the same day" that point at one."""
        folded, literal = fold(text), self.literal(field, text)
        if not (field.spec.venue or field.spec.same) or self._cell_text(field.number, literal):
            return literal
        if field.spec.venue and folded.startswith("the "):
            domain = self._real_domain(folded.removeprefix("the "))
            if domain is not None and self.schema.domains[domain].venue:
                return acts.VENUE_OF + domain
        if field.spec.same:
            for domain, name in enumerate(self.schema.domain_names):
                if folded == fold(field.spec.same.replace("{}", name)):
                    return acts.SAME_AS + domain if "{}" in field.spec.same else acts.SAME
            if match := _THE_SAME.fullmatch(folded):
                domain = self._real_domain(match[1] or "")
                return acts.SAME if domain is None else acts.SAME_AS + domain
        return literal

    def literal(self, field: Field, text: str) -> int:
        if fold(text) in _UNSAID:
            return NONE
        return acts.ANY if fold(text) in _DONT_CARE else self.lexicon.encode(field.spec, text)

    def _real_domain(self, name: str) -> int | None:
        domain = self.schema.find_domain(name)
        return domain if domain is not None and domain >= 0 else None

    def _statement(self, domain: int, slot: int, text: str) -> int:
        folded = fold(text)
        if slot == NO_SLOT:
            return NONE
        if slot == acts.CHOICE:
            return self.lexicon.encode(_COUNT, text)
        if slot == acts.REF:
            return self._reference(domain, text.strip())
        value = self.constraint(self.schema.fields[slot], text)
        if folded == "none" and self._cell_text(slot, value) is None:
            return NONE
        return value

    def _reference(self, domain: int, text: str) -> int:
        if fold(text) in {"none", "?", "unknown", *_UNSAID, *_DONT_CARE}:
            return NONE
        row = self.references.get(text, NOWHERE)
        if self.world.spec.references == "row" and re.fullmatch(r"[0-9]{8}", text):
            row = int(text)
        exists = 0 <= row < self.world.arrays.domains["rows"][domain]
        return REFERENCE + (row + 1 if exists else 0)

    def decode(self, turn: Array) -> list[WireAct]:
        """Spell a list of acts of either side."""
        return self.spell(coded_acts(turn))

    def spell(self, turn: Sequence[Coded]) -> list[WireAct]:
        return [self._spell(act) for act in turn]

    def _spell(self, act: Coded) -> WireAct:
        _, intent, domain, slot, atom, _ = act
        slot_label = self.schema.slot_label(slot)
        if atom != NOWHERE:
            domain, slot_label = self.world.atoms[atom].domain, self.world.atoms[atom].slot_label
        if intent == acts.CANCEL:
            intent, slot_label = acts.INFORM, NOT_BOOK
        from_row = atom != NOWHERE and intent != acts.NO_OFFER
        text = "?" if intent == acts.REQUEST else self.value_of(act, from_row)
        return [INTENT_NAMES[intent], self.schema.domain_label(domain), slot_label, text]

    def value_of(self, act: Coded, from_row: bool = False) -> str:
        if act.intent in _PLAIN_VALUES and act.value != NONE:
            return _PLAIN_VALUES[act.intent][act.value - 1]
        return self.text(
            acts.REF if act.intent == acts.CANCELLED else act.slot, act.value, from_row
        )

    def text(self, slot: int, value: int, from_row: bool = False) -> str:
        if value == NONE:
            return "none"
        if slot == acts.CHOICE:
            return "any" if value == acts.ANY else self.lexicon.decode(_COUNT, value)
        if slot == acts.REF:
            return self._reference_text(value)
        if value in _SPELT:
            return _SPELT[value]
        spec = self.schema.fields[slot].spec
        if value == acts.SAME:
            return spec.same if "{}" not in spec.same else "the same"
        if value < REFERENCE:
            wording = "the {}" if value >= acts.VENUE_OF else spec.same
            return wording.replace("{}", self.schema.domain_names[value % KIND])
        # A timetable's 01:27 is 25:27 as a bound, so only answers keep the table's own spelling.
        in_table = self._cell_text(slot, value) if from_row or spec.kind != "time" else None
        return in_table or self.lexicon.decode(spec, value)

    def _reference_text(self, value: int) -> str:
        row = value % ROW_LIMIT - 1
        if self.world.spec.references == "row":
            return f"{row:08}"
        text = base64.b32encode(hashlib.sha256(str(value).encode()).digest())[:8].decode()
        self.references[text] = row
        return text

    def _cell_text(self, slot: int, value: int) -> str | None:
        column = self.world.coded_columns.get(slot)
        return column.spelling(value) if column else None


def plain_code(intent: int, text: str) -> int:
    """The number of a read-back's kind or of a position, or NONE."""
    known = _PLAIN_VALUES[intent]
    return 1 + known.index(fold(text)) if fold(text) in known else NONE


def as_strings(turn: Sequence[Sequence[object]]) -> list[WireAct]:
    if not isinstance(turn, list | tuple):
        raise InputError(f"a turn is a list of acts, not {turn!r:.60}")
    for act in turn:
        if not isinstance(act, list | tuple) or len(act) != 4:
            raise InputError(f"an act is [intent, domain, slot, value], not {act!r:.60}")
    return [["" if part is None else str(part) for part in act] for act in turn]


def listed_acts(turn: Array) -> Array:
    return turn[1 : 1 + turn["value"][0]]


def coded_acts(turn: Array) -> list[Coded]:
    return [*map(Coded._make, listed_acts(turn).tolist())]


def write_acts(target: Array, coded: list[Coded]) -> None:
    if len(coded) >= len(target):
        raise InputError(f"a turn holds at most {len(target) - 1} acts, not {len(coded)}")
    target[: 1 + len(coded)] = np.array([Coded(len(coded), 0, 0, 0, 0), *coded], acts.ACT)
