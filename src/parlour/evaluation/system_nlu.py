"""What another agent's words amount to, where it gives no acts. It needs no trained model.

A row is named if its name is in the reply. A question is answered if the reply has that row's cell.
"""

import re

from parlour.nlu.glossary import Glossary, Term
from parlour.nlu.spotting import Context, Spotter
from parlour.nlu.tokens import stem, tokens_of
from parlour.sim.kernel.acts import NO_SLOT, UNKNOWN
from parlour.world.codec import Act
from parlour.world.conversation import Conversation

_REFUSAL = re.compile(
    r"\b(no match|nothing|none|(could|can) ?n[o']t find"
    r"|(there is|there are|have|found) no\b(?!.*record))",
    re.I,
)
_UNBOOKED = re.compile(r"\b(can(no|')t|could ?n[o']t|unable to) (book|reserve)|fully booked", re.I)
_REFERENCE = re.compile(
    r"(?i:reference|confirmation)(?: number| code)?(?: is)?[: #]*([A-Z0-9-]{5,})\b"
)
_UNKNOWN = re.compile(r"\b(unknown|no|not|n't)\b", re.I)
MAX_ROWS = 500  # of one name, that are looked through


class Listener:
    def __init__(self, glossary: Glossary) -> None:
        self.glossary, self.spotter = glossary, Spotter(glossary, (), mends_typos=False)

    def __call__(self, text: str, talk: Conversation) -> list[Act]:
        schema, dialogues = self.glossary.schema, talk.batch.dialogues
        if (domain := int(dialogues.now["focus"][0])) < 0:
            return []
        about, terms = (
            schema.domains[domain],
            [self.glossary.terms[s] for s in schema.slots[domain].values()],
        )
        tokens, mentions = self.spotter.spot(text, Context())

        def said(intent: str, slot: int, value: str) -> Act:
            return [intent, about.act, schema.slot_label(slot), value]

        key, names, reach = schema.slots[domain].get(about.key), list[str](), 0
        for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
            own = [r for r in mention.readings if r.slot == key and r.source == "value"]
            if own and mention.start >= reach:
                names.append(talk.codec.text(own[0].slot, own[0].values[0]))
                tokens[mention.start : mention.end] = [""] * (mention.end - mention.start)
            reach = max(reach, mention.end * any(r.source == "value" for r in mention.readings))
        words = f" {_plain(tokens)} "
        if _UNBOOKED.search(text):
            return [said("NoBook", NO_SLOT, "none")]
        if _REFUSAL.search(text) and not talk.batch.dialogues.topics["count"][0, domain]:
            return [said("NoOffer", NO_SLOT, "none")]

        is_list = dialogues.listings["to_show"][0, domain] > 1
        names = self._likeliest_first(names, talk, domain)[: None if is_list else 1]
        turn = [said("Select" if n else "Inform", key or 0, name) for n, name in enumerate(names)]
        asked = [term for term in terms if dialogues.flags["open"][0, term.field.number]]
        row = self._row(talk, domain, names, words) if about.table else None
        for term in asked if about.table else [term for term in terms if not term.is_said]:
            if answer := self._answer(term, row, talk, text, words):
                turn.append(said("Inform", term.field.number, answer))
        if (reference := _REFERENCE.search(text)) and row is not None:
            talk.codec.references[reference[1]] = row
            is_opaque = talk.world.spec.references == "opaque"
            turn.append(["Book", "Booking", "Ref", reference[1] if is_opaque else f"{row:08}"])
        for question in re.findall(r"[^.?!]*\?", text):
            named = (r for m in self.spotter.spot(question, Context())[1] for r in m.readings)
            slots = {r.slot: None for r in named if r.domain == domain and r.source == "name"}
            turn += [
                said("Request", slot, "?") for slot in slots if self.glossary.terms[slot].is_said
            ]
        return turn or [said("NoOffer", NO_SLOT, "none")] * bool(_REFUSAL.search(text))

    def _likeliest_first(self, names: list[str], talk: Conversation, domain: int) -> list[str]:
        """A name that is also some other cell's word may be there by chance."""
        about = self.glossary.schema.domains[domain]
        key = self.glossary.terms[self.glossary.schema.slots[domain][about.key]] if names else None
        return sorted(
            dict.fromkeys(names),
            key=lambda name: (
                key is None or not self.glossary.is_plain(key, talk.codec.literal(key.field, name))
            ),
        )

    def _row(self, talk: Conversation, domain: int, names: list[str], words: str) -> int | None:
        """Of the rows so named, the one of which the reply says most; on a tie, the tracker's."""
        world, topic = talk.world, talk.batch.dialogues.topics[0, domain]
        about, rows = world.schema.domains[domain], topic["shortlist"][: topic["count"]].tolist()
        if names:
            named = world.find(about.act, {about.key: names[0]})[:MAX_ROWS]
            rows = [row for row in rows if row in named] + named
        columns = world.tables[domain].columns.values()
        rows = rows if names else rows[:1]
        return max(
            rows, key=lambda row: sum(_has(words, column[row]) for column in columns), default=None
        )

    def _answer(
        self, term: Term, row: int | None, talk: Conversation, text: str, words: str
    ) -> str:
        field, spec = term.field, term.field.spec
        if spec.digits:
            return "".join(re.findall(rf"\b\d{{{spec.digits}}}\b", text)[:1])
        if field.domain not in talk.world.tables:
            return max((value for value in spec.values if _has(words, value)), key=len, default="")
        if row is None or spec.booking:
            return ""
        cell = talk.world.tables[field.domain].columns[field.name][row]
        if talk.codec.literal(field, cell) <= UNKNOWN:
            return "unknown" * bool(_UNKNOWN.search(text))
        return cell * (_has(words, cell) or _has(words, spec.aliases.get(cell, "")))


def _plain(tokens: list[str]) -> str:
    return " ".join(filter(None, (re.sub(r"\.0+$", "", stem(token)) for token in tokens)))


def _has(words: str, cell: str) -> bool:
    return bool(own := _plain(tokens_of(cell))) and f" {own} " in words
