"""The acts that come from particular words: values, and words that could not be used."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import Act, Intent

from . import labels
from .example import SlotSchema
from .features import EncodedTurn
from .labels import OPERATORS, SLOT_OPERATORS
from .mentions.candidate import Candidate
from .venues import with_venues

CLOSE = 0.75  # of the best reading's probability, which another needs to be asked about
SURE = 0.85
MAX_ALTERNATIVES = 3
_UNLIKELY = -5.0  # a score too low to be worth decoding
_WRONG_UNIT = 3.0  # taken from the score of "3 kg" as a count, where a column has weights
_BOUNDS = {
    "at least": (Intent.AT_LEAST, Intent.ABOVE, Intent.NEAR),
    "at most": (Intent.AT_MOST, Intent.BELOW, Intent.NEAR),
}
_UNORDERED = (Intent.INFORM, Intent.EXCLUDE, Intent.CONTAINS)


def sigmoid(logits: Array) -> Array:
    """Logits as probabilities."""
    return np.asarray(1 / (1 + np.exp(-logits.clip(-30, 30))))


def softmax(logits: Array) -> Array:
    """Along the last axis."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


class SpanDecoder:
    """Chooses among a turn's candidates, and finds the values that none of them gives."""

    def __init__(self, turn: EncodedTurn, logits: Mapping[str, Array]) -> None:
        self.turn = turn
        self.logits = logits
        self.tags = softmax(logits["tags"][: len(turn.offsets)])
        scores = zip(turn.headings, logits["domains"][1:].tolist(), strict=True)
        self.domains = {heading.domain: score for heading, score in scores if heading.domain}
        self.domain = max(self.domains, key=self.domains.__getitem__)

    def slot_of(self, group: int) -> tuple[str, SlotSchema]:
        """Of a heading's slots, the one in the likeliest domain."""
        slots = self.turn.headings[group - 1].slots
        domain = max(slots, key=lambda name: self.domains.get(name, -np.inf))
        return domain, slots[domain]

    def relevance(self, domain: str) -> float:
        """1 for a domain that the turn may well be about, and less for an unlikely one."""
        return min(1.0, 4 * float(np.exp(self.domains.get(domain, -np.inf))))

    def acts(self) -> list[Act]:
        """In the order of their words."""
        chosen = list(self._chosen())
        spelt = [(own, acts) for own, acts in chosen if own.end and not self._trails(own, chosen)]
        placed = [(own.start, act) for own, acts in spelt for act in acts]
        placed += self._loose([candidate for candidate, _ in chosen])
        acts = [act for _, act in sorted(placed, key=lambda pair: pair[0])]
        given = {act.slot for act in acts}
        acts += [own[0] for found, own in chosen if not found.end and found.slot not in given]
        distinct = {(act.intent, act.domain, act.slot, act.value or act.words): act for act in acts}
        return [act for act in distinct.values() if not self._is_outdone(act, acts)]

    def unused_numbers(self, acts: list[Act]) -> list[Act]:
        """Amounts that no act took. Small bare numbers, such as "one", are often no amounts."""
        unused = []
        for found in self.turn.candidates:
            words = self.turn.text[found.start : found.end]
            is_amount = found.evidence.get("money") or not found.evidence.get("small")
            if found.slot or "number" not in found.evidence or not is_amount:
                continue
            tokens = self.turn.tokens_in(found.start, found.end)
            is_used = any(words in act.words or act.words in words for act in acts if act.words)
            if not is_used and self.turn.may_be_a_value(list(range(tokens.start, tokens.stop))):
                unused.append(Act(Intent.UNKNOWN, self.domain, "", "number", 0.5, words))
        return unused

    def _trails(self, part: Candidate, chosen: list[tuple[Candidate, list[Act]]]) -> bool:
        """Whether it only lengthens the value before it, as "City" does in "New York City"."""
        return bool(part.parts) and any(
            own.slot == part.slot and own.is_sure and self.turn.text[own.end : part.start] == " "
            for own, _ in chosen
        )

    def _is_outdone(self, act: Act, acts: list[Act]) -> bool:
        """A booking detail has one value, so a doubtful second one is a misreading."""
        if act.confidence >= SURE or not act.slot or not self.turn.slot_of(act).is_detail:
            return False
        alike = (other for other in acts if (other.intent, other.slot) == (act.intent, act.slot))
        return any(other.confidence > act.confidence for other in alike)

    def missing_column(self) -> tuple[str, float]:
        """The words that most seem to name a column that is not there, and their chance."""
        chances = self.tags[1:-1, labels.MISSING_COLUMN]
        if not len(chances):
            return "", 0.0
        first = int(chances.argmax())
        last = first
        while first > 0 and chances[first - 1] > chances.max() / 5:
            first -= 1
        while last + 1 < len(chances) and chances[last + 1] > chances.max() / 5:
            last += 1
        start, end = self._whole_words(first + 1, last + 1)
        return self.turn.text[start:end], float(chances.max())

    def _chosen(self) -> Iterator[tuple[Candidate, list[Act]]]:
        """The best candidate of each set of rivals, if that is likelier than none of them."""
        candidates = self.turn.candidates
        scores = with_venues(self.turn, self.logits["accept"][: len(candidates)], self.domain)
        scores = scores - _WRONG_UNIT * np.array(
            [_belongs_elsewhere(c, candidates) for c in candidates]
        )
        odds = np.exp(scores.clip(max=30))
        left = [int(number) for number in np.argsort(-scores) if scores[number] > _UNLIKELY]
        while left:
            best = candidates[left[0]]
            rivals = [left[0], *(number for number in left[1:] if best.rivals(candidates[number]))]
            left = [number for number in left if number not in rivals]
            if odds[rivals].sum() < 1:
                continue
            readings: dict[tuple[int, str], list[int]] = {}
            for number in rivals:
                own = candidates[number]
                group = self.turn.group_of(own.domain, own.slot)
                readings.setdefault((group, own.values[0].casefold()), []).append(number)
            [acts, *others] = [
                self._acts_of(numbers[0], float(odds[numbers].sum() / (1 + odds[rivals].sum())))
                for numbers in readings.values()
            ]
            least = CLOSE * acts[0].confidence
            close = [act for act, *_ in others if act.slot and act.confidence >= least]
            if close and acts[0].slot and best.end:
                acts[0] = replace(acts[0], alternatives=tuple(close[:MAX_ALTERNATIVES]))
            yield best, acts

    def _acts_of(self, number: int, chance: float) -> list[Act]:
        candidate = self.turn.candidates[number]
        words = self.turn.text[candidate.start : candidate.end]
        chances = dict(zip(OPERATORS, softmax(self.logits["operators"][number]), strict=True))
        if not candidate.slot:
            intent = max(_slotless_operators(candidate), key=chances.__getitem__)
            value = "number" if intent == Intent.UNKNOWN else candidate.values[0]
            return [Act(intent, self.domain, "", value, chance * float(chances[intent]), words)]

        slot = self.turn.slot_of(candidate)
        merged: dict[Intent, float] = {}
        for operator in SLOT_OPERATORS:
            intent = _meaning(operator, slot, candidate)
            merged[intent] = merged.get(intent, 0) + float(chances[operator])
        intent = max(merged, key=merged.__getitem__)
        act = Act(intent, candidate.domain, slot.name, "", chance * merged[intent], words)
        return _with_values(act, slot, candidate)

    def _loose(self, chosen: list[Candidate]) -> Iterator[tuple[int, Act]]:
        """Runs of tokens that seem to be a value, but that no chosen candidate accounts for."""
        is_value = self.tags[:, labels.VALUE] > 0.5
        links = self.logits["links"]
        tokens = range(1, len(self.tags) - 1)
        for group, run in groupby(tokens, lambda n: links[n].argmax() if is_value[n] else None):
            own = list(run)
            start, end = self._whole_words(own[0], own[-1])
            words = self.turn.text[start:end]
            if group is None or not self.turn.may_be_a_value(own):
                continue
            act = Act(Intent.UNKNOWN, self.domain, "", "value", words=words)
            act = replace(act, confidence=float(self.tags[own, labels.VALUE].mean()))
            if group:
                domain, slot = self.slot_of(int(group))
                act = replace(act, domain=domain, slot=slot.name, value=words)
                if self.relevance(domain) < 0.5:
                    continue
                if slot.is_open:
                    act = replace(act, intent=Intent.INFORM)
            is_implied = any(not found.end and found.slot == act.slot for found in chosen)
            if not is_implied and not any(found.overlaps(start, end) for found in chosen):
                chosen.append(Candidate(start, end, (words,)))
                yield from ((start, own) for own in self._after_all(act, start, end) or [act])

    def _after_all(self, unknown: Act, start: int, end: int) -> list[Act]:
        """If the slot does hold all these words, they are no unknown value."""
        said = self.turn.said
        words = [
            word
            for word, is_content in zip(said.words, said.is_content, strict=True)
            if is_content and start <= word.start < end
        ]
        for number, found in enumerate(self.turn.candidates):
            is_spelt = {"exact", "part"}.intersection(found.evidence)
            is_own = (found.domain, found.slot) == (unknown.domain, unknown.slot)
            covers = all(found.overlaps(word.start, word.end) for word in words)
            if is_own and is_spelt and covers and not found.evidence.get("typo"):
                return self._acts_of(number, unknown.confidence)
        return []

    def _whole_words(self, first: int, last: int) -> tuple[int, int]:
        text = self.turn.text
        start = int(self.turn.offsets[first, 0])
        end = int(self.turn.offsets[last, 1])
        while start > 0 and text[start - 1].isalnum() and text[start].isalnum():
            start -= 1
        while end < len(text) and text[end].isalnum() and text[end - 1].isalnum():
            end += 1
        return start, end


def _slotless_operators(candidate: Candidate) -> list[Intent]:
    if not candidate.values[0].removeprefix("-").isdigit():
        return [Intent.UNKNOWN]
    if candidate.values[0].startswith("-"):
        return [Intent.REFER, Intent.UNKNOWN]
    return [Intent.SHOW, Intent.REFER, labels.RANK, Intent.UNKNOWN]


def _meaning(operator: Intent, slot: SlotSchema, candidate: Candidate) -> Intent:
    """What an operator comes to on a slot that cannot take it, or that has it built in."""
    if slot.is_detail or slot.is_open or not slot.values:
        return operator if operator == Intent.EXCLUDE else Intent.INFORM
    if slot.kind in ("number", "time", "date"):
        is_plain = operator == Intent.CONTAINS or not candidate.is_quantity
        if slot.kind == "time" and operator in _BOUNDS.get(slot.bound, ()):
            is_plain = True
        return Intent.INFORM if is_plain else operator
    if slot.kind == "description" and operator != Intent.EXCLUDE and candidate.parts:
        return Intent.CONTAINS
    return operator if operator in _UNORDERED else Intent.INFORM


def _with_values(act: Act, slot: SlotSchema, candidate: Candidate) -> list[Act]:
    """Words that are part of several cells stand for them all."""
    values = candidate.values
    if slot.kind == "list" or not candidate.parts:
        if len(values) > 1 and act.intent == Intent.CONTAINS:
            act = replace(act, intent=Intent.INFORM)
    elif act.intent == Intent.CONTAINS or (len(values) > 1 and act.intent == Intent.INFORM):
        act = replace(act, intent=Intent.CONTAINS)
        values = candidate.parts
    return [replace(act, value=value) for value in values]


def _belongs_elsewhere(candidate: Candidate, candidates: Sequence[Candidate]) -> bool:
    """Whether its unit is that of another column, and nothing names its own."""
    reasons = ("same unit", "named before", "named after", "detail", "asked")
    if not candidate.evidence.get("has unit") or any(map(candidate.evidence.get, reasons)):
        return False
    return any(
        other.evidence.get("same unit")
        and (other.domain, other.start, other.end)
        == (candidate.domain, candidate.start, candidate.end)
        for other in candidates
    )
