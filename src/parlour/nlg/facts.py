"""Sentences about rows: offers, answers, lists, figures and refusals."""

from collections.abc import Iterator, Sequence

from parlour.dialogue.acts import CHOICE, REFERENCE, Act, Intent, intents_of
from parlour.dialogue.state import Topic
from parlour.english import joined, plural

from .hints import best_slots
from .phrases import Phrases

MAX_CHOICES = 8  # values that a refusal suggests
_STATEMENTS = (Intent.INFORM, Intent.RECOMMEND)
_FIGURES = (
    Intent.COUNT,
    Intent.AVERAGE,
    Intent.TOTAL,
    Intent.VALUES,
    Intent.LOWEST,
    Intent.HIGHEST,
)


class FactSentences:
    """Words one reply's acts about one domain. Without a topic, only the acts are spoken of."""

    def __init__(
        self, phrases: Phrases, acts: Sequence[Act], topic: Topic | None, heard: Sequence[Act]
    ) -> None:
        self.phrases = phrases
        self.spec = phrases.spec
        self.acts = acts
        self.topic = topic
        self.heard = intents_of(heard)
        self.constraints = topic.constraints if topic else []

    def __iter__(self) -> Iterator[str]:
        intents = intents_of(self.acts)
        if Intent.NO_OFFER in intents:
            yield from self._refusal()
        if Intent.COMPARE in intents:
            yield from self._comparison()
        elif Intent.SHOW in intents:
            yield self._list()
        else:
            yield from (self._figure(act) for act in self.acts if act.intent in _FIGURES)
            yield from self._statements()
        asked = [act.slot for act in self._of(Intent.REQUEST) if act.slot not in self.spec.details]
        if asked:
            words = [self.phrases.words(slot) for slot in asked if slot in self.spec.slots]
            yield f"Could you tell me the {joined(words) or 'details'}?"

    def _of(self, *intents: Intent) -> list[Act]:
        return [act for act in self.acts if act.intent in intents]

    def _found(self, count: int) -> str:
        number = {0: "no", 1: "one"}.get(count, f"{count:,}")
        return f"{number} {self.phrases.search(self.constraints, is_plural=count != 1)}"

    def _statements(self) -> Iterator[str]:
        phrases = self.phrases
        key = self.spec.key
        stated = [act for act in self._of(*_STATEMENTS) if act.slot != REFERENCE]
        cells = [act for act in stated if act.slot in self.spec.slots and act.value]
        named = [act for act in stated if act.slot == key and (act.value or act.row is not None)]
        facts = [act for act in cells if act.slot != key]
        options = [act for act in self._of(Intent.SELECT) if act.slot in self.spec.slots]
        row = next((act.row for act in [*named, *facts] if act.row is not None), None)
        subject = phrases.value(named[0]) if named and row is None else phrases.name(row)
        verdict = "Yes, " if self._of(Intent.AFFIRM) else "No, " if self._of(Intent.DENY) else ""
        if len(facts) == 1 and not verdict and Intent.REQUEST in self.heard:
            verdict = {True: "Yes, ", False: "No, ", None: ""}[phrases.truth(facts[0])]

        is_named_by_user = (
            any(act.slot == key for act in self.constraints) or Intent.REFER in self.heard
        )
        is_asked = bool(self.topic and key in self.topic.slots and self.topic.slots[key].requested)
        if named and not (facts and is_named_by_user) and not self._of(Intent.DESCRIBE):
            if is_asked and self.topic and self.topic.on_offer:
                yield f"It is {subject}."
            else:
                yield from self._offer(row, subject, is_named_by_user, with_evidence=not facts)
            subject = "it"
        elif counts := [act.value for act in stated if act.slot == CHOICE]:
            yield f"I have {self._found(self.topic.count) if self.topic else counts[0]}."
        yield from self._facts(subject, facts, verdict)
        if options:
            names = joined([phrases.value(act) for act in options], "and" if named else "or")
            yield f"I also have {names}." if named else f"Would you prefer {names}?"

    def _offer(
        self, row: int | None, name: str, is_named_by_user: bool, with_evidence: bool
    ) -> Iterator[str]:
        topic = self.topic
        if topic is None or row is None:
            yield f"I suggest {name}."
            return
        slots = self._evidence(topic) if with_evidence else []
        if not self.spec.key:  # its name is made of its headlines already
            slots = [slot for slot in slots if slot not in self.phrases.headlines]
        offer = ", ".join(filter(None, [name, self.phrases.modifiers(row, slots)]))
        if Intent.ANOTHER in self.heard:
            yield f"There is also {offer}."
        elif is_named_by_user and (topic.count == 1 or Intent.REFER in self.heard):
            yield f"That is {offer}."
        elif topic.count == 1:
            yield f"I have {self._found(1)}: {offer}."
        elif topic.order:
            yield f"I have {self._found(topic.count)}."
            yield f"{self.phrases.extreme(topic.order)} is {offer}."
        elif self.heard & {Intent.LOWEST, Intent.HIGHEST}:  # the second cheapest, or the like
            yield f"Of {self._found(topic.count)}, that is {offer}."
        else:
            yield f"I have {self._found(topic.count)}."
            yield f"How about {offer}?"
            if not self.constraints and (hints := best_slots(self.phrases)[:3]):
                yield f"Or tell me the {joined([*map(self.phrases.words, hints)], 'or')} you want."

    def _evidence(self, topic: Topic) -> list[str]:
        """The row's headline cells, and those that the search left open but was about."""
        exact = [act.slot for act in topic.constraints if act.intent == Intent.INFORM]
        settled = {slot for slot in exact if exact.count(slot) == 1}
        settled |= {
            name for name, slot in self.spec.slots.items() if slot.separator or slot.description
        }
        about = [act.slot for act in [*topic.constraints, *filter(None, [topic.order])]]
        about += [
            name for name, slot in topic.slots.items() if name in self.spec.columns and slot.turn
        ]
        slots = dict.fromkeys([*self.phrases.headlines, *about])
        is_named = self.spec.key in settled
        return [
            s
            for s in slots
            if s != self.spec.key
            and (s not in settled or (is_named and s in self.phrases.headlines))
        ]

    def _facts(self, subject: str, facts: Sequence[Act], verdict: str = "") -> Iterator[str]:
        """ "X costs $20 and is from Chile. Its body is full." """
        phrases = self.phrases
        known = [act for act in facts if act.value != "unknown"]
        descriptions = [act for act in known if self.spec.slots[act.slot].description]
        if self._of(Intent.DESCRIBE):
            known = [act for act in known if act not in descriptions]
        predicates = [phrases.predicate(act) for act in known]
        others = [act for act, predicate in zip(known, predicates, strict=True) if not predicate]
        if any(predicates):
            yield f"{verdict}{subject} {joined([*filter(None, predicates)])}."
            subject = "it"
            verdict = ""
        if others and subject == "it":
            yield verdict + joined([f"its {self._is(act)}" for act in others]) + "."
        elif others and self.spec.table:
            yield f"{verdict}for {subject}, {joined([f'the {self._is(act)}' for act in others])}."
        elif others:
            yield joined([f"the {self._is(act)}" for act in others]) + "."
        if self._of(Intent.DESCRIBE):
            if not known:
                yield f"That is {subject}."
            yield from (phrases.value(act).rstrip(".") + "." for act in descriptions)
        if unknown := [phrases.words(act.slot) for act in facts if act.value == "unknown"]:
            yield f"I have no {joined(unknown, 'or')} on record for {subject}."

    def _is(self, act: Act) -> str:
        words = self.phrases.words(act.slot)
        return f"{words} {'are' if plural(words) == words else 'is'} {self.phrases.value(act)}"

    def _figure(self, act: Act) -> str:
        phrases = self.phrases
        rows = f"the {phrases.search(self.constraints, is_plural=True)}"
        if act.intent == Intent.COUNT and not act.slot:
            return (
                f"I have {self._found(int(act.value))} ({act.value})."
                if int(act.value) < 2
                else f"I have {self._found(int(act.value))}."
            )
        words = phrases.words(act.slot)
        if act.intent == Intent.COUNT:
            return f"Among {rows}, the number of different {plural(words)} is {act.value}."
        if act.value in ("unknown", "0") and (act.intent == Intent.VALUES or act.value != "0"):
            return f"I have no {words} on record for {rows}."
        if act.intent == Intent.VALUES:
            return f"For {rows}, {self._choices(act, len(act.parts))}."
        adjective = {Intent.AVERAGE: "average", Intent.TOTAL: "total"}.get(
            act.intent, act.intent.lower()
        )
        return f"The {adjective} {words} of {rows} is {phrases.value(act)}."

    def _choices(self, act: Act, most: int) -> str:
        values = [self._choice(part) for part in act.parts[:most]]
        words = self.phrases.words(act.slot)
        if more := int(act.value) - len(values):
            values.append(f"{more:,} more")
        if len(values) == 1:
            return f"the only {words} is {values[0]}"
        return f"the {plural(words)} are {joined(values)}"

    def _choice(self, act: Act) -> str:
        return {True: "yes", False: "no", None: self.phrases.value(act)}[self.phrases.truth(act)]

    def _list(self) -> str:
        phrases = self.phrases
        by_row: dict[int | None, list[Act]] = {}
        for act in self._of(Intent.INFORM, Intent.SELECT):
            by_row.setdefault(act.row, []).append(act)
        items = []
        for row, (first, *others) in by_row.items():
            head = phrases.value(first) if first.slot else phrases.name(row)
            cells = [
                phrases.value(act)
                if len(others) == 1
                else f"{phrases.words(act.slot)} {phrases.value(act)}"
                for act in others
            ]
            items.append(f"{head} ({', '.join(cells)})" if cells else head)
        count = self.topic.count if self.topic else len(items)
        slot = next(iter(by_row.values()))[0].slot
        listed = "; ".join(items) if any("," in item for item in items) else joined(items)
        if slot != self.spec.key:
            return f"I have {self._found(count)}. By {phrases.words(slot)}: {listed}."
        if len(items) == count:
            return f"I have {self._found(count)}: {listed}."
        if self.topic and self.topic.order:
            first = phrases.extreme(self.topic.order)
            return f"I have {self._found(count)}. Starting with {first}: {listed}."
        return f"I have {self._found(count)}, among them {listed}."

    def _comparison(self) -> Iterator[str]:
        cells = self._of(Intent.SELECT)
        for winner in self._of(Intent.LOWEST, Intent.HIGHEST):
            yield f"{self.phrases.name(winner.row)} is {self.phrases.extreme(winner)} of them."
        for row in dict.fromkeys(act.row for act in cells):
            yield from self._facts(self.phrases.name(row), [act for act in cells if act.row == row])
        (comparison,) = self._of(Intent.COMPARE)
        if comparison.slot:
            yield f"The difference is {self.phrases.value(comparison)}."
        if not cells:
            yield "I know of no difference between them."

    def _refusal(self) -> Iterator[str]:
        phrases = self.phrases
        echoed = [
            act for act in self._of(Intent.NO_OFFER) if act.slot in self.spec.slots and act.value
        ]
        wanted = self.constraints or [Act(Intent.INFORM, a.domain, a.slot, a.value) for a in echoed]
        other = "other " if self.topic and self.topic.rejected else ""
        yield f"Sorry, I have no {other}{phrases.search(wanted, is_plural=True)}."
        for act in self._of(Intent.RELAX):
            if act.row is not None:
                nearest = phrases.modifiers(act.row, [act.slot])
                words = phrases.words(act.slot)
                yield f"If the {words} can give, the nearest is {phrases.name(act.row)}, {nearest}."
            elif (
                act.slot != self.spec.key
                and act.parts
                and not self.spec.slots[act.slot].description
            ):
                choices = [self._choice(part) for part in act.parts[:MAX_CHOICES]]
                yield f"For the {phrases.words(act.slot)}, I could offer {joined(choices, 'or')}."
