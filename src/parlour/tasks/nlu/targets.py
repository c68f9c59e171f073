"""An example's acts as the targets of the network's heads."""

import re

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import ALL, DONT_CARE, ORDERS, RELATIONS, Act, Intent
from parlour.nlu import labels
from parlour.nlu.example import Example
from parlour.nlu.features import EncodedTurn
from parlour.nlu.labels import OPERATORS, SLOT_LABELS, TURN_LABELS
from parlour.nlu.mentions.candidate import Candidate
from parlour.nlu.mentions.words import text_key
from parlour.tables.values import parse_number

IGNORED = -1


class Targets:
    """Built act by act. A target that the example says nothing about is IGNORED."""

    def __init__(self, example: Example, turn: EncodedTurn) -> None:
        self.example = example
        self.turn = turn
        groups, tokens = turn.arrays["members"].shape
        candidates = len(turn.arrays["spans"])
        self.turn_labels = np.zeros(len(TURN_LABELS), np.float32)
        self.slot_labels = np.zeros((groups, len(SLOT_LABELS)), np.float32)
        self.domains = np.zeros(groups, np.float32)
        self.accept = np.zeros(candidates, np.float32)
        self.operators = np.full(candidates, IGNORED)
        self.tags = np.full(tokens, IGNORED)
        self.links = np.full(tokens, IGNORED)

        self.tags[1 : len(turn.offsets) - 1] = labels.PLAIN
        self.accept[len(turn.candidates) :] = IGNORED
        self._ignore_unlabelled()
        for act in example.acts:
            self._add(act)

    def arrays(self) -> dict[str, Array]:
        """The targets, by the names of the logits."""
        candidates = self.turn.candidates
        rivals = np.eye(len(self.accept), dtype=np.float32)
        for number, candidate in enumerate(candidates):
            rivals[number, : len(candidates)] = [candidate.rivals(other) for other in candidates]
        return {
            "turn": self.turn_labels,
            "slots": self.slot_labels,
            "domains": self.domains,
            "accept": self.accept,
            "rivals": rivals,
            "operators": self.operators,
            "tags": self.tags,
            "links": self.links,
        }

    def _ignore_unlabelled(self) -> None:
        unlabelled = self.example.unlabelled
        self.turn_labels[[intent in unlabelled for intent, _ in TURN_LABELS]] = IGNORED
        self.slot_labels[:, [intent in unlabelled for intent, _ in SLOT_LABELS]] = IGNORED
        self.slot_labels[0] = IGNORED
        self.slot_labels[self.turn.arrays["is_domain"] > 0] = IGNORED
        if any(act.slot for act in self.example.acts):  # the domain is then no news
            self.turn_labels[TURN_LABELS.index((Intent.INFORM, ""))] = IGNORED
        if Intent.UNKNOWN in unlabelled:
            self.tags[:] = IGNORED

    def _add(self, act: Act) -> None:
        if act.domain:
            self.domains[self.turn.group_of(act.domain)] = 1
        group = self.turn.group_of(act.domain, act.slot) if act.slot else 0
        is_flag = group and self.turn.headings[group - 1].slot.kind == "flag"
        if act.intent == Intent.UNKNOWN:
            self._add_unknown(act, group)
        elif act.intent in RELATIONS and act.slot and act.value:
            if act.value == DONT_CARE or is_flag:
                self._add_spanless(act, group)
            else:
                self._add_value(act, group)
        elif group and (act.intent, "") in SLOT_LABELS:
            self.slot_labels[group, SLOT_LABELS.index((act.intent, ""))] = 1
            if act.intent in ORDERS and act.value not in ("", "1"):
                self._add_slotless(act, labels.RANK)
        elif act.intent in (Intent.SHOW, Intent.REFER) and act.value not in ("", ALL):
            self._add_slotless(act, act.intent)
        else:
            self._mark(act.intent, "")
            self._mark(act.intent, ALL if act.intent == Intent.SHOW else act.value)

    def _mark(self, intent: Intent, value: str) -> None:
        if (intent, value) in TURN_LABELS:
            self.turn_labels[TURN_LABELS.index((intent, value))] = 1

    def _add_spanless(self, act: Act, group: int) -> None:
        value = act.value.casefold()
        if act.intent == Intent.EXCLUDE:
            value = {"yes": "no", "no": "yes"}.get(value, value)
        if (Intent.INFORM, value) in SLOT_LABELS:
            self.slot_labels[group, SLOT_LABELS.index((Intent.INFORM, value))] = 1

    def _add_slotless(self, act: Act, operator: Intent) -> None:
        candidates = self.turn.candidates
        numbers = [number for number in self._giving(act, "") if _gives(candidates[number], act)]
        found = self._accept(numbers, operator)
        if operator != Intent.SHOW or not found:
            self._mark(operator, labels.FEW if operator == Intent.SHOW else act.value)

    def _add_unknown(self, act: Act, group: int) -> None:
        span = self._span(act)
        if act.slot or act.value == "value":
            self._tag(span, labels.VALUE, group)
        elif act.value == "column":
            self._mark(*labels.UNKNOWN_COLUMN)
            self._tag(span, labels.MISSING_COLUMN, 0)
        elif span:
            near = enumerate(self.turn.candidates)
            self._accept([n for n, c in near if not c.slot and c.overlaps(*span)], Intent.UNKNOWN)

    def _add_value(self, act: Act, group: int) -> None:
        numbers = self._giving(act, act.slot)
        slot = self.turn.headings[group - 1].slots.get(act.domain) if group else None
        # On a slot such as a train's departure, "after 9" is labelled as a plain value.
        is_plain = slot and slot.bound and act.intent == Intent.INFORM
        self._accept(numbers, None if is_plain else act.intent)
        spans = [(c.start, c.end) for c in map(self.turn.candidates.__getitem__, numbers) if c.end]
        if not numbers:
            self._tag(self._span(act), labels.VALUE, group)
        elif spans:
            for span in filter(None, [*spans, self._span(act)]):
                self._tag(span, labels.VALUE, group)

    def _giving(self, act: Act, slot: str) -> list[int]:
        """The candidates that read the act's words as its value."""
        own = {
            number: candidate
            for number, candidate in enumerate(self.turn.candidates)
            if candidate.slot == slot and (not slot or candidate.domain == act.domain)
        }
        equal = [number for number, candidate in own.items() if _gives(candidate, act)]
        span = self._span(act)
        if span is None:
            return equal
        here = [number for number, candidate in own.items() if candidate.overlaps(*span)]
        # A quantity in the right place is the right candidate, however the source rounds it.
        quantities = [number for number in here if own[number].is_quantity]
        if self.example.text.casefold().count(act.words.casefold()) > 1:
            return equal or quantities
        return [number for number in equal if number in here] or quantities or equal

    def _accept(self, numbers: list[int], operator: Intent | None) -> bool:
        # Of two mentions of one number, as in "2 for 2 nights", either may be this act's.
        places = {self.turn.candidates[number].start for number in numbers}
        is_quantity = any(self.turn.candidates[number].is_quantity for number in numbers)
        if is_quantity and len(places) > 1:
            numbers = self._likeliest(numbers)
        self.accept[numbers] = 1
        if operator:
            self.operators[numbers] = OPERATORS.index(operator)
        return bool(numbers)

    def _likeliest(self, numbers: list[int]) -> list[int]:
        """The mention next to the slot's name or in its unit, or else the first that is free."""
        candidates = self.turn.candidates
        taken = [candidates[number] for number in np.flatnonzero(self.accept == 1)]

        def fit(number: int) -> float:
            own = candidates[number]
            hints = ("named before", "named after", "same unit")
            is_free = not any(own.rivals(other) for other in taken)
            return 2 * is_free + sum(own.evidence.get(hint, 0) for hint in hints)

        return [max(numbers, key=fit)]

    def _tag(self, span: tuple[int, int] | None, tag: int, group: int) -> None:
        if span is None:  # it is somewhere, so no token is known to be plain
            self.tags[self.tags == labels.PLAIN] = IGNORED
            return
        tokens = self.turn.tokens_in(*span)
        self.tags[tokens] = tag
        self.links[tokens] = group if tag == labels.VALUE else IGNORED

    def _span(self, act: Act) -> tuple[int, int] | None:
        words = re.escape(act.words)
        match = re.search(rf"(?<!\w){words}(?!\w)", self.turn.text, re.IGNORECASE)
        match = match or re.search(words, self.turn.text, re.IGNORECASE)
        return match.span() if match and act.words else None


def _gives(candidate: Candidate, act: Act) -> bool:
    key = text_key(act.value)
    if candidate.is_quantity:
        return _number(candidate.values[0]) == _number(act.value)
    if key in map(text_key, candidate.values):
        return True
    parts = map(text_key, candidate.parts or candidate.values)
    is_spelt = "implied" not in candidate.evidence
    return act.intent == Intent.CONTAINS and is_spelt and any(p in key or key in p for p in parts)


def _number(value: str) -> object:
    number = parse_number(value)
    return value.casefold() if number is None else number
