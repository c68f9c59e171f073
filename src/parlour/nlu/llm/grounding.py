"""Check a language model's acts against the world. What fails the check becomes an Unknown."""

import re
from collections.abc import Sequence
from dataclasses import replace

from parlour.dialogue.acts import ALL, DONT_CARE, ORDERS, RELATIONS, Act, Intent, intents_of
from parlour.dialogue.state import DialogueState
from parlour.tables.values import Mention, find_values, spell

from .columns import FIGURES, ColumnLookup, Columns
from .prompt import MEANINGS, ProposedAct

MAX_ACTS = 30
MAX_ALTERNATIVES = 4

_INTENTS = {intent.casefold(): intent for intent in MEANINGS}
_GENERAL = {Intent.GREET, Intent.THANK, Intent.BYE, Intent.HELP, Intent.CHAT, Intent.RESTART}
_GENERAL |= {Intent.AFFIRM, Intent.DENY}
_OF_A_SLOT = {*ORDERS, Intent.LOW, Intent.HIGH, Intent.CLEAR, Intent.REQUEST, Intent.VALUES}
_OF_A_SLOT |= {Intent.AVERAGE, Intent.TOTAL}
_END_MEANT = {Intent.AT_LEAST: "low", Intent.BELOW: "low"}
_END_MEANT |= {Intent.AT_MOST: "high", Intent.ABOVE: "high"}
_FLAGS = {"yes": "yes", "true": "yes", "": "yes", "no": "no", "false": "no"}


class Grounding:
    """The check of one turn. Every word that it passes on is the user's or the world's."""

    def __init__(self, columns: Columns, text: str, state: DialogueState) -> None:
        self.columns = columns
        self.text = text
        self.state = state
        self.mentions = find_values(text, state.now)

    def acts(self, proposals: Sequence[ProposedAct]) -> list[Act]:
        """The acts that hold. A yes does not, beside words that could not be used."""
        acts = list(dict.fromkeys(act for own in proposals for act in self._checked(own)))
        if len(acts) > MAX_ACTS:
            return []
        if intents_of(acts) & {Intent.UNKNOWN, Intent.DENY}:
            return [act for act in acts if act.intent != Intent.AFFIRM]
        return acts

    def _checked(self, proposal: ProposedAct) -> list[Act]:
        intent = _INTENTS.get(proposal.intent.casefold())
        words = self._as_typed(proposal.words)
        unknown = Act(Intent.UNKNOWN, value="value", words=words or self.text.strip())
        if intent is None:
            return [unknown]
        if intent in _GENERAL:
            return [Act(intent, words=words)]
        if intent == Intent.UNKNOWN:
            is_kind = proposal.value in ("column", "number")
            return [replace(unknown, value=proposal.value) if is_kind else unknown]
        if (domain := self._domain(proposal)) is None:
            return [unknown]

        act = Act(intent, domain, words=words)
        takes_slot = intent in RELATIONS or intent in _OF_A_SLOT or intent == Intent.COUNT
        if takes_slot and proposal.slot:
            if proposal.slot not in self.columns.get(domain, {}):
                return [replace(unknown, value="column")]
            act = replace(act, slot=proposal.slot)
        elif intent == Intent.INFORM and domain and not proposal.value:
            return [act]
        elif takes_slot and intent != Intent.COUNT:
            return [unknown]

        if intent in RELATIONS:
            return self._constraints(act, proposal.value) or [self._unusable(act, proposal.value)]
        value = self._argument(intent, proposal.value)
        return [unknown if value is None else replace(act, value=value)]

    def _unusable(self, act: Act, value: str) -> Act:
        """An Unknown with a column is searched for, which would misread "not x" and "under x"."""
        slot = self.columns[act.domain][act.slot].slot
        words = self._as_typed(value) or act.words or self.text.strip()
        if slot.is_detail or (slot.kind not in FIGURES and act.intent != Intent.EXCLUDE):
            return Act(Intent.UNKNOWN, act.domain, act.slot, words=words)
        return Act(Intent.UNKNOWN, value="value", words=act.words or self.text.strip())

    def _domain(self, proposal: ProposedAct) -> str | None:
        """The one named, or else the one that has the slot. None if the world lacks it."""
        if proposal.domain:
            return proposal.domain if proposal.domain in self.columns else None
        owners = [
            name for name, own in self.columns.items() if not proposal.slot or proposal.slot in own
        ]
        if self.state.domain in owners:
            return self.state.domain
        return owners[0] if len(owners) == 1 else ""

    def _argument(self, intent: Intent, value: str) -> str | None:
        """The place, count or reference of an act that is no constraint. None if it is unusable."""
        if intent == Intent.CANCEL:
            if value.casefold() in ("", ALL):
                return value.casefold()
            return self._as_typed(value) or None
        if intent not in (*ORDERS, Intent.REFER, Intent.SHOW):
            return ""
        if (intent, value.casefold()) in ((Intent.REFER, "middle"), (Intent.SHOW, ALL)):
            return value.casefold()
        mentions = find_values(value, self.state.now)
        number = mentions and (spell(mentions[0], "ordinal") or spell(mentions[0], "number"))
        if number and re.fullmatch(r"-?[1-9]\d{0,5}", number):
            return number if intent == Intent.REFER or int(number) > 0 else None
        return {Intent.REFER: None, Intent.SHOW: ALL}.get(intent, "")

    def _constraints(self, act: Act, value: str) -> list[Act]:
        """The act with its value as the table has it; nothing if the slot cannot have it."""
        column = self.columns[act.domain][act.slot]
        slot = column.slot
        if value.casefold() == DONT_CARE and act.intent == Intent.INFORM:
            return [replace(act, value=DONT_CARE)]
        if slot.kind == "flag" and value.casefold() in _FLAGS:
            return [replace(act, value=_FLAGS[value.casefold()])]
        if not value:
            answers_a_question = Intent.CLARIFY in intents_of(self.state.system_acts)
            return [act] if act.intent in (Intent.ABOVE, Intent.BELOW) or answers_a_question else []
        if cells := column.named(value):
            return [_one_of(act, cells)]
        if slot.kind in FIGURES:
            return self._figures(act, value, column)
        for mention in self._mentions_of(value, act.words):
            if cells := column.named(spell(mention, "weekday") or ""):
                return [_one_of(act, cells)]
        if slot.is_open:
            return [replace(act, value=typed)] if (typed := self._as_typed(value)) else []
        return self._by_words(act, value, column)

    def _by_words(self, act: Act, value: str, column: ColumnLookup) -> list[Act]:
        """A part of a row's name, words that a cell has, or a number that a text column holds."""
        cells = column.containing(value)
        if cells and column.slot.is_key and len(cells) <= MAX_ALTERNATIVES:
            return [_one_of(act, cells)]
        is_searched = column.slot.is_key or column.slot.kind == "description"
        if act.intent == Intent.CONTAINS or (is_searched and act.intent == Intent.INFORM):
            words = self._as_typed(value) or next(
                filter(None, (_find(value, c) for c in cells)), ""
            )
            return [replace(act, intent=Intent.CONTAINS, value=words)] if cells and words else []
        for mention in find_values(value, self.state.now):
            is_whole = mention.end - mention.start == len(value)
            if is_whole and (cells := column.named(spell(mention, "number") or "")):
                return [_one_of(act, cells)]
        return []

    def _figures(self, act: Act, value: str, column: ColumnLookup) -> list[Act]:
        spelt = {}
        for mention in self._mentions_of(value, act.words):
            if (figure := column.scale.spell(mention)) is not None:
                spelt[mention] = figure
        ends: dict[str, str] = {own.bound: figure for own, figure in spelt.items() if own.bound}
        if len(ends) < 2:
            widest = max(spelt, key=lambda mention: mention.end - mention.start, default=None)
            return [replace(act, value=spelt[widest])] if widest else []
        if act.intent in _END_MEANT:
            return [replace(act, value=ends[_END_MEANT[act.intent]])]
        if act.intent == Intent.EXCLUDE or column.slot.is_detail:
            return []
        return [
            replace(act, intent=Intent.AT_LEAST, value=ends["low"]),
            replace(act, intent=Intent.AT_MOST, value=ends["high"]),
        ]

    def _mentions_of(self, value: str, words: str) -> list[Mention]:
        """Read in its place if the user typed it, since the 7 of "7 to 8pm" is in the evening."""
        start = self.text.find(words)
        pattern = re.compile(rf"(?<![\d.,:]){re.escape(value)}(?![.,:]?\d)", re.IGNORECASE)
        match = pattern.search(self.text, start, start + len(words)) or pattern.search(self.text)
        if not match:
            return find_values(value, self.state.now)
        return [own for own in self.mentions if own.start < match.end() and match.start() < own.end]

    def _as_typed(self, words: str) -> str:
        return _find(words, self.text)


def _find(words: str, text: str) -> str:
    """These whole words as a text spells them, or nothing."""
    match = re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text, re.IGNORECASE)
    return match[0] if match else ""


def _one_of(act: Act, cells: list[str]) -> Act:
    """With several cells, the agent asks which."""
    first, *others = (replace(act, value=cell) for cell in cells[:MAX_ALTERNATIVES])
    return replace(first, alternatives=tuple(others))
