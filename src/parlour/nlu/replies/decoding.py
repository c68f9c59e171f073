"""From the network's logits for one sentence to its reading."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import CHOICE, REFERENCE
from parlour.english import PEOPLE

from ..encoder import open_encoder
from ..example import SlotSchema
from ..mentions.words import words_of
from ..spans import sigmoid, softmax
from .features import PAIRS, EncodedSentence
from .labels import UNKNOWN, Move, Role, Said, SentenceReading, SlotMove
from .table import IndexedTable, Match

PLAUSIBLE = 0.03  # the probability that makes a second slot a rival
SURE = 0.8  # which a move needs if the agent can be called a liar for it
NAMED = 4.0  # added to a slot's logit for a value straight after its name
COUNTED = 8.0  # and to a detail's, for a number straight before what it counts
HINTED = 0.15
_CLAIMS = (Move.BOOKED, Move.CANCELLED, Move.NO_MATCH)
RARE = 0.72  # of a word that is not among the 5,000 commonest
_NOT_KNOWN = re.compile(r"\b(no|not|t|unknown|unlisted|unavailable|unsure)\b", re.IGNORECASE)
_NEGATION = re.compile(
    r"n['\u2019]t\b|\b(no|not|none|nothing|nowhere|never|neither|nor|without|lacks?|cannot"
    r"|isnt|doesnt|hardly|rather than|instead of|far from|other than|anything but|yet to"
    r"|wrong|false|incorrect|untrue)\b",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")
_NEW_VERB = re.compile(r" (?:and|but) (?=(?:it )?(?:has|is|costs)\b)")
_CLAUSE_END = re.compile(r"[,;\u2014] ")
_ENDS = {"from": "origin", "to": "destination"}  # which name the ends of a trip
_IMPOSSIBLE = -1e4

Respell = Callable[[SlotSchema, str], str]
"""Gives the cell that some words stand for without spelling it, or nothing."""


class SentenceDecoder:
    """Each token is given a slot or none, and each run of one slot becomes its values."""

    def __init__(
        self,
        table: IndexedTable,
        sentence: EncodedSentence,
        logits: Mapping[str, Array],
        respell: Respell,
    ) -> None:
        self.table = table
        self.sentence = sentence
        self.logits = logits
        self.respell = respell
        self.owners = softmax(self._pooled(logits["owners"].copy()))  # [T, S + 1]: none is last

    def reading(self) -> SentenceReading:
        """Its values, moves and questions."""
        chances = sigmoid(self.logits["moves"]).tolist()
        moves = {move for move in Move if chances[move] > (SURE if move in _CLAIMS else 0.5)}
        is_question = "?" in self.sentence.text
        if not is_question and chances[Move.READ_BACK] < chances[Move.BOOKED]:
            moves.discard(Move.READ_BACK)
        hints = frozenset(move for move in Move if chances[move] > HINTED)
        values = list(self._spelt())
        slot_moves = sigmoid(self.logits["slot_moves"][: len(self.table.domain.slots)])
        unspelt = list(self._unspelt(slot_moves, values))
        blanks = [said.chance for said in values + unspelt if said.value == UNKNOWN]
        if max(blanks, default=0) > 0.5:  # "I have no phone number for it"
            moves.discard(Move.NO_MATCH)
        values += [own for own in unspelt if Move.NO_MATCH not in moves or own.value == UNKNOWN]
        asking = np.flatnonzero(slot_moves[:, SlotMove.ASKS] > 0.5)
        asks = tuple(self.table.slots[number].name for number in asking)
        if not is_question:  # a line such as "Area: north" asks nothing
            stated = {said.slot for said in values if said.role == Role.STATED and said.words}
            asks = tuple(slot for slot in asks if slot not in stated)
        details = tuple(self._possible_details())
        domain = self.table.domain.name
        return SentenceReading(
            domain, tuple(values), frozenset(moves), asks, hints, details, is_question
        )

    def _pooled(self, owners: Array) -> Array:
        """The tokens of one cell or quantity have one owner."""
        spans: dict[tuple[int, int], list[Match]] = {}
        for match in self.sentence.matches:
            spans.setdefault((match.start, match.end), []).append(match)
        for start, end in sorted(spans, key=lambda span: span[1] - span[0]):
            tokens = self.sentence.tokens_in(start, end)
            scores = owners[tokens].mean(axis=0)
            for match in spans[start, end]:
                if self._follows_its_name(match.slot, tokens.start):
                    scores[match.slot] += NAMED
                if self._counts_a_detail(match, tokens):
                    scores[match.slot] += COUNTED
            if possible := self._possible_owners(spans[start, end]):
                scores = np.where(np.isin(range(len(scores)), possible), scores, _IMPOSSIBLE)
            owners[tokens] = scores
        return owners

    def _follows_its_name(self, slot: int, first: int) -> bool:
        """As in "the rating is 58", which is a rating however far it is from every cell."""
        before = self.sentence.tokens[first - 1].plain if first else ""
        if before in _ENDS:
            return self.table.slots[slot].role == _ENDS[before]
        if first < 2 or before not in ("is", "are", ":"):
            return False
        return bool(self.sentence.pairs[first - 2, slot, PAIRS.index("whole name")])

    def _counts_a_detail(self, match: Match, tokens: slice) -> bool:
        """As in "booked for 99 people", which is the party's size however unlikely it is."""
        slot = self.table.slots[match.slot]
        if not (slot.is_detail and slot.kind == "number"):
            return False
        nouns = PEOPLE if slot.words.endswith(PEOPLE) else slot.words.split()[-1:]
        closing = self.sentence.tokens[tokens.stop - 1 : tokens.stop + 1]  # the noun may be inside
        is_of_a_booking = self.logits["moves"][[Move.BOOKED, Move.READ_BACK]].max() > 0
        return bool(is_of_a_booking) and any(token.plain in nouns for token in closing)

    def _possible_owners(self, matches: list[Match]) -> list[int]:
        """A long or rare cell is never there by chance, so it belongs to a slot that has it."""
        holders = [match.slot for match in matches if "cell" in match.evidence]
        text = self.sentence.text[matches[0].start : matches[0].end]
        size = len(words_of(text))
        is_long = size > 1 and len(text) > 5
        is_rare = len(text) > 3 and text.isalpha() and open_encoder().rarity(text.lower()) > RARE
        is_name = any(self.table.slots[number].is_key for number in holders)
        if size > 3 or (is_name and (is_long or is_rare)):
            return holders
        if not (holders and is_long):
            return []
        return [*(match.slot for match in matches), len(self.table.slots)]

    def _spelt(self) -> Iterator[Said]:
        best = self.owners.argmax(axis=1).tolist()
        for place in range(1, len(best) - 1):
            if best[place - 1] == best[place + 1] and self.sentence.tokens[place].plain == "/":
                best[place] = best[place - 1]
        for owner, run in groupby(range(len(best)), best.__getitem__):
            if owner == len(self.table.slots):
                continue
            places = list(run)
            for said, tokens in self._values(owner, slice(places[0], places[-1] + 1)):
                yield replace(said, rival=self._rival(owner, tokens))

    def _possible_details(self) -> Iterator[Said]:
        for match in self.sentence.matches:
            if self.table.slots[match.slot].is_detail:
                tokens = self.sentence.tokens_in(match.start, match.end)
                words = self.sentence.text[match.start : match.end]
                said = self._said(match.slot, match.value, words, tokens)
                if said.role not in (Role.DENIED, Role.HEDGED):
                    yield said

    def _rival(self, owner: int, tokens: slice) -> Said | None:
        chances = self.owners[tokens, :-1].mean(axis=0)
        chances[owner] = 0
        if chances.max() < PLAUSIBLE:
            return None
        return next((said for said, _ in self._values(int(chances.argmax()), tokens)), None)

    def _values(self, owner: int, run: slice) -> Iterator[tuple[Said, slice]]:
        """The slot's cells or quantities in a run of tokens or, if none fits, all its words."""
        sentence = self.sentence
        slot = self.table.slots[owner]
        start = sentence.tokens[run.start].start
        end = sentence.tokens[run.stop - 1].end
        own = [m for m in sentence.matches if m.slot == owner and m.start < end and start < m.end]
        matches = _longest_apart(own)
        if matches and not self._leaves_more(slot, run, matches):
            for match in matches:
                tokens = sentence.tokens_in(match.start, match.end)
                words = sentence.text[match.start : match.end]
                yield self._said(owner, match.value, words, tokens), tokens
            return
        words = self._whole_words(start, end)
        is_figure = slot.kind == "number" or (slot.kind == "time" and not slot.is_detail)
        has_digit = any(map(str.isdigit, words))
        if not words or slot.name == CHOICE or slot.kind == "flag" or (is_figure and not has_digit):
            return
        if _NOT_KNOWN.search(words) and not has_digit and not slot.is_key:
            yield replace(self._said(owner, UNKNOWN, "", run), role=Role.STATED), run
            return
        if all(open_encoder().is_function_word(word.plain) for word in words_of(words)):
            return
        cell = "" if slot.name == REFERENCE else self.respell(slot, words)
        if not set(_DIGITS.findall(words)) <= set(_DIGITS.findall(cell)):
            cell = ""  # another figure is no other spelling
        said = replace(self._said(owner, cell or words, words, run), is_known=bool(cell))
        if has_digit and self._follows_its_name(owner, run.start):  # so it is no idle praise
            said = replace(said, chance=1.0)
        yield said, run

    def _leaves_more(self, slot: SlotSchema, run: slice, matches: list[Match]) -> bool:
        """Whether the run is some other value that has a cell inside it, as "99 Elm Road" may."""
        if slot.kind != "text":
            return False
        return any(
            token.plain.isdigit()
            for token in self.sentence.tokens[run]
            if not any(match.start <= token.start < match.end for match in matches)
        )

    def _whole_words(self, start: int, end: int) -> str:
        """A code is several tokens, and the run may have missed some."""
        text = self.sentence.text
        while start > 0 and text[start - 1].isalnum() and text[start].isalnum():
            start -= 1
        while end < len(text) and text[end].isalnum() and text[end - 1].isalnum():
            end += 1
        words = re.sub(r"^'\w* ", "", text[start - text.endswith("'", 0, start) : end])
        return words.strip(" .,;:!?'\"#-()")

    def _said(self, owner: int, value: str, words: str, tokens: slice) -> Said:
        roles = self.logits["roles"][tokens].mean(axis=0)
        if not self._is_negated(tokens):
            roles[Role.DENIED] = _IMPOSSIBLE
        role = Role(int(roles.argmax()))
        before = self.sentence.tokens[max(0, tokens.start - 2) : tokens.start]
        if role in (Role.FOUND, Role.ECHOED) and any(token.plain == "not" for token in before):
            role = Role.DENIED  # "five trains not to Ely"
        chance = float(self.owners[tokens, owner].mean())
        return Said(self.table.slots[owner].name, value, role, words, chance)

    def _is_negated(self, tokens: slice) -> bool:
        """A denial needs a word that denies, in the value's own clause."""
        text = self.sentence.text
        end = self.sentence.tokens[tokens.stop - 1].end
        clause = _NEW_VERB.split(text[:end])[-1] + _CLAUSE_END.split(text[end:])[0]
        return bool(_NEGATION.search(clause))

    def _unspelt(self, chances: Array, spelt: list[Said]) -> Iterator[Said]:
        """Flags, and cells that may have been called empty."""
        slots = {said.slot for said in spelt}
        role = Role.FOUND if CHOICE in slots else Role.STATED
        for slot, own in zip(self.table.slots, chances.tolist(), strict=False):
            holds = own[SlotMove.HOLDS]
            fails = own[SlotMove.FAILS]
            if slot.kind == "flag" and max(holds, fails) > max(0.5, own[SlotMove.BLANK]):
                yield Said(
                    slot.name, "yes" if holds > fails else "no", role, chance=max(holds, fails)
                )
            elif own[SlotMove.BLANK] > PLAUSIBLE and slot.name not in slots:
                yield Said(slot.name, UNKNOWN, Role.STATED, chance=own[SlotMove.BLANK])


def _longest_apart(matches: list[Match]) -> list[Match]:
    """Of those that overlap, the longest; in the order of their words."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda match: match.start - match.end):
        if all(match.end <= other.start or other.end <= match.start for other in kept):
            kept.append(match)
    return sorted(kept)
