"""The agent's acts as words. Every fact comes from the acts, the tracker or the table."""

from collections.abc import Iterator

from parlour.nlu.english import concept_of, joined, plural, with_article
from parlour.sim.kernel import acts
from parlour.sim.kernel.acts import CHOICE, NONE, REF, UNKNOWN
from parlour.world.codec import Coded, coded_acts, listed_acts
from parlour.world.conversation import Conversation
from parlour.world.schema import Field
from parlour.world.spec import Domain

_COURTESIES = {acts.BYE: "Goodbye!", acts.WELCOME: "You're welcome."}
_BOUNDS = {acts.AT_LEAST: ("at least", "over"), acts.AT_MOST: ("at most", "under")}
_MOMENTS = {acts.AT_LEAST: ("no earlier than", "after"), acts.AT_MOST: ("no later than", "before")}
MAX_HINTS = 5


class Replier:
    """Words the reply that a conversation has just delivered."""

    def __init__(self, talk: Conversation) -> None:
        self.talk, self.schema, self.dialogues = talk, talk.world.schema, talk.batch.dialogues

    def reply(self, reference: str = "") -> str:
        """`reference` is given where a booking's own differs from the one in its act."""
        turn = coded_acts(self.dialogues.reply[0])
        sentences: list[str] = []
        for domain in dict.fromkeys(act.domain for act in turn if act.domain >= 0):
            sentences += self._about(
                domain, [act for act in turn if act.domain == domain], reference
            )
        if not sentences:
            sentences += self._still_on_offer()
        intents = [act.intent for act in turn]
        sentences += [words for intent, words in _COURTESIES.items() if intent in intents]
        if acts.GREET in intents:
            sentences.append(f"Hello! {self.help()}")
        if not sentences or (acts.REQMORE in intents and not sentences[-1].endswith("?")):
            sentences.append("Is there anything else I can do for you?")
        return " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)

    def _still_on_offer(self) -> list[str]:
        """Where a new constraint changed nothing, the user should hear that it was taken."""
        heard, focus = listed_acts(self.dialogues.heard[0]), int(self.dialogues.now["focus"][0])
        if (
            focus < 0
            or not (heard["slot"] >= 0).any()
            or not self.dialogues.topics["on_offer"][0, focus]
        ):
            return []
        return [f"{self._found(focus)}.", f"I still suggest {self._subject(focus)}."]

    def help(self) -> str:
        focus, domains = int(self.dialogues.now["focus"][0]), self.schema.domains
        if focus < 0 and len(domains) > 1:
            return f"I can find you {joined([with_article(d.words) for d in domains[:8]], 'or')}."
        domain = domains[max(0, focus)]
        searched, told = (
            self._plainest(domain, names) for names in (domain.searched, domain.requested)
        )
        offers = [f"find {with_article(domain.words)} by {joined(searched or ['name'], 'or')}"]
        told = [words for words in told if words not in searched] or told
        offers += [f"tell you its {joined(told[:3], 'or')}"] * bool(told)
        return f"I can {', and '.join(offers + ['book it'] * bool(domain.details))}."

    @staticmethod
    def _plainest(domain: Domain, names: list[str]) -> list[str]:
        """The words for a few of these slots, those that people know by name first."""
        slots = [domain.slots[name] for name in names if name != domain.key]
        slots.sort(key=lambda slot: concept_of(slot.words, slot.kind) is None)
        return [slot.words for slot in slots[:MAX_HINTS]]

    def _about(self, domain: int, turn: list[Coded], reference: str) -> Iterator[str]:
        about, fields = self.schema.domains[domain], self.schema.fields
        key, intents = self.schema.slots[domain].get(about.key), {act.intent for act in turn}

        def of(*wanted: int) -> list[tuple[Field, int]]:
            return [(fields[s], v) for v, i, _, s, _ in turn if i in wanted and s >= 0]

        if acts.NO_OFFER in intents:
            yield self._nothing(domain)
        told = [(f, v) for f, v in of(acts.INFORM, acts.RECOMMEND, acts.OFFER_BOOK) if v != NONE]
        names = [
            self._value(f, v) for f, v in told + of(acts.SELECT) if f.number == key and about.venue
        ]
        facts = [(f, v) for f, v in told if f.number != key or not about.venue]
        is_booked = bool({acts.BOOK, acts.OFFER_BOOKED} & intents)
        if names and not (self._was_named(domain) and (facts or is_booked)):
            yield self._offer(domain, names)
            if not names[1:]:
                stated = {field.number for field, _ in facts}
                facts += [(fields[s], v) for s, v in self._evidence(domain) if s not in stated]
        elif any(act.slot == CHOICE for act in turn):
            yield self._found(domain) + "."
        if facts:
            yield from self._facts(
                domain, facts, is_fresh=bool(names) and not self._was_named(domain)
            )
        if options := [
            self._value(f, v) for f, v in of(acts.SELECT) if f.number != key or not names
        ]:
            yield f"Would you prefer {joined(options, 'or')}?"
        if acts.NO_BOOK in intents:
            yield (
                f"Sorry, I can't book that {self._details(domain)}".strip()
                + ". Would something else suit you?"
            )
        references = [
            self.talk.codec.text(REF, act.value) for act in turn if act.slot == REF and act.value
        ]
        if references:
            yield f"I have booked {self._subject(domain)} {self._details(domain)}".strip() + "."
            yield f"Your reference is {reference or references[0]}."
        elif is_booked:
            yield f"So that is {self._subject(domain)} {self._details(domain)}".strip() + "."
        if asked := [field.spec.words for field, _ in of(acts.REQUEST)]:
            yield f"Could you tell me the {joined(asked)}?"
        elif acts.OFFER_BOOK in intents or (
            acts.INFORM in intents and turn[0].slot == acts.NO_SLOT
        ):
            yield "Shall I book it?"

    def _was_named(self, domain: int) -> bool:
        key = self.schema.slots[domain].get(self.schema.domains[domain].key, -1)
        return key >= 0 and self.dialogues.values["heard"][0, key] > UNKNOWN

    def _cell(self, domain: int, slot: int) -> int:
        """Of the row on offer."""
        compiled, row = self.talk.world.compiled, self.dialogues.topics["shortlist"][0, domain, 0]
        return int(compiled.cells[compiled.slots["first_cell"][slot] + row])

    def _subject(self, domain: int) -> str:
        about = self.schema.domains[domain]
        if not about.key or not self.dialogues.topics["count"][0, domain]:
            return f"the {about.words}"
        key = self.schema.slots[domain][about.key]
        name = self._value(self.schema.fields[key], self._cell(domain, key))
        return name if about.venue else f"the {about.words} {name}"

    def _found(self, domain: int) -> str:
        count, noun = (
            int(self.dialogues.topics["count"][0, domain]),
            self.schema.domains[domain].words,
        )
        found = f"one {noun}" if count == 1 else f"{count:,} {plural(noun)}"
        return f"I found {found} {self._wanted(domain)}".strip()

    def _offer(self, domain: int, names: list[str]) -> str:
        order, slot = self.dialogues.listings[["order", "order_slot"]][0, domain].tolist()
        pole, found = "lowest" if order == acts.LOWEST else "highest", self._found(domain)
        extreme = f"with the {pole} {self.schema.fields[slot].spec.words}"
        if names[1:]:
            return (
                f"{found}. {f'Those {extreme} are' if order else 'Here are some:'} {joined(names)}."
            )
        if self._was_named(domain):
            return f"I have {names[0]}. {self._invitation(domain)}"
        if self.dialogues.topics["count"][0, domain] == 1:
            return f"{found}: {names[0]}."
        return f"{found}. {f'The one {extreme} is' if order else 'I suggest'} {names[0]}."

    def _invitation(self, domain: int) -> str:
        about = self.schema.domains[domain]
        return f"You can ask me for its {joined(self._plainest(about, about.requested), 'or')}."

    def _held(self, domain: int) -> dict[int, list[tuple[int, int]]]:
        """By slot, the tracker's relations and values."""
        held: dict[int, list[tuple[int, int]]] = {}
        for value, intent, own, slot, _ in coded_acts(self.dialogues.belief[0]):
            if own == domain and slot >= 0:
                held.setdefault(slot, []).append((intent, value))
        return held

    def _evidence(self, domain: int) -> list[tuple[int, int]]:
        """The offer's own values, where the user's constraints leave them open."""
        slots = [s for s, own in self._held(domain).items() if own[1:] or own[0][0] != acts.INFORM]
        order, by = self.dialogues.listings[["order", "order_slot"]][0, domain].tolist()
        key = self.schema.slots[domain][self.schema.domains[domain].key]
        return [
            (slot, self._cell(domain, slot))
            for slot in {*slots, *[by] * bool(order)}
            if slot != key
        ]

    def _wanted(self, domain: int) -> str:
        phrases, others = [], []
        for slot, held in self._held(domain).items():
            field = self.schema.fields[slot]
            spec, bounds = field.spec, _BOUNDS if field.spec.kind == "number" else _MOMENTS
            shunned = [value for intent, value in held if intent == acts.EXCLUDE]
            wanted = joined([self._value(field, v) for i, v in held if i == acts.INFORM], "or")
            parts = [
                f"{bounds[i][v in shunned]} {self._value(field, v)}" for i, v in held if i in bounds
            ]
            shunned = [v for v in shunned if not any(i in bounds and own == v for i, own in held)]
            if shunned and not wanted:
                parts.append(f"other than {joined([self._value(field, v) for v in shunned], 'or')}")
            if wanted and spec.phrase:
                phrases.append(spec.phrase.replace("{}", wanted))
            elif wanted in ("yes", "no"):
                others.append("no " * (wanted == "no") + spec.words)
            elif wanted:
                parts.insert(0, wanted)
            others += [f"{spec.words} {' and '.join(parts)}"] * bool(parts)
        return ", ".join([*phrases, f"with {joined(others)}"] if others else phrases)

    def _nothing(self, domain: int) -> str:
        held = listed_acts(self.dialogues.belief[0])
        other = "other " * bool(
            ((held["intent"] == acts.ANOTHER) & (held["domain"] == domain)).any()
        )
        missing = (
            f"Sorry, I have no {other}{self.schema.domains[domain].words} {self._wanted(domain)}"
        )
        return f'{missing.strip()}. You could change what you asked for, or say "start over".'

    def _facts(self, domain: int, facts: list[tuple[Field, int]], is_fresh: bool) -> Iterator[str]:
        """`is_fresh` if the row was named in the sentence before."""
        known = [
            f"{'its' if is_fresh else 'the'} {f.spec.words} {_verb(f)} {self._value(f, v)}"
            for f, v in facts
            if v != UNKNOWN
        ]
        subject = "it" if is_fresh else self._subject(domain)
        if known:
            yield f"{'' if is_fresh else f'For {subject}, '}{joined(known)}."
        if unknown := [field.spec.words for field, value in facts if value == UNKNOWN]:
            yield f"I have no {joined(unknown, 'or')} on record for {subject}."

    def _details(self, domain: int) -> str:
        parts = []
        for name in self.schema.domains[domain].details:
            field = self.schema.fields[self.schema.slots[domain][name]]
            if (value := int(self.dialogues.values["heard"][0, field.number])) > UNKNOWN:
                phrase = field.spec.phrase or f"with {field.spec.words} {{}}"
                parts.append(phrase.replace("{}", self._value(field, value)))
        return f"({', '.join(parts)})" if parts else ""

    def _value(self, field: Field, value: int) -> str:
        spec, codec = field.spec, self.talk.codec
        text = codec.text(field.number, value, from_row=True)
        if spec.aliases.get(text) in ("yes", "no"):
            return spec.aliases[text]
        return spec.unit.replace("{}", text) if spec.unit and value >= acts.TIME else text


def _verb(field: Field) -> str:
    words = field.spec.words
    return "are" if words.endswith("s") and not words.endswith(("ss", "us", "is")) else "is"
