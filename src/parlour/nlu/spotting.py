"""Find the words of a turn that may stand for something in the world."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, lru_cache
from importlib.resources import files

from dateutil import parser
from rapidfuzz import process
from rapidfuzz.distance import OSA

from parlour.sim.kernel import acts
from parlour.sim.kernel.acts import CHOICE, NUMBER, NUMBER_SCALE, TIME
from parlour.sim.kernel.layout import MAX_SHOWN
from parlour.world.codec import Coded
from parlour.world.lexicon import fold, minutes_of

from .english import FIGURES, ORDINALS, SCALES, SIGNALS
from .glossary import LITTLE_WORDS, Glossary, Reading
from .tokens import stem, tokens_of

_DIGITS = re.compile(r"-?(\d{1,3}(,\d{3})+|\d+)([.,]\d+)?")
_MONTHS = "january february march april may june july august september october november december"
_MONTH = f"(?:{'|'.join(f'{name}|{name[:3]}' for name in _MONTHS.split())})"
_DAY = r"\d\d?(?: (?:st|nd|rd|th))?"
_DATE = re.compile(
    rf"(?:\d{{4}}-\d\d?-\d\d?|\d\d?[/.]\d\d?[/.]\d{{4}}|today|tomorrow"
    rf"|(?:{_DAY}(?: of)? {_MONTH}|{_MONTH}(?: the)? {_DAY})(?:(?: ,)? \d{{4}})?)(?!\S)"
)
_CLOCK = re.compile(
    r"noon|midday|midnight|\d\d?(?:[:.]\d\d)?(?: (?:[ap] \. m(?: \.)?|[ap]m|o clock))?(?!\S)"
)
_LISTS = (
    file.read_text("utf-8") for file in files(__package__).iterdir() if file.name.endswith(".txt")
)
ORDINARY = {*tokens_of(" ".join([*_LISTS, _MONTHS, *FIGURES, *SIGNALS, "noon am pm clock th"]))}


@dataclass
class Mention:
    start: int
    end: int
    readings: list[Reading]
    is_corrected: bool = False


@dataclass(frozen=True)
class Context:
    """What the agent knows as the user speaks."""

    focus: int = acts.GENERAL
    asked: tuple[int, ...] = ()  # slots that it has just asked for
    shown: tuple[int, ...] = ()  # names that it has last listed
    offered_booking: bool = False

    def after(self, reply: Sequence[Coded], focus: int) -> "Context":
        asked = {
            slot: None for _, intent, _, slot, _ in reply if intent == acts.REQUEST and slot >= 0
        }
        shown = self.shown if focus == self.focus else ()
        if listed := [
            act.slot for act in reply if act.intent == acts.SELECT and act.domain == focus
        ]:
            shown = (*(act.value for act in reply if act.slot == listed[0]),)
        return Context(focus, (*asked,), shown, any(act.intent == acts.OFFER_BOOK for act in reply))


class Spotter:
    def __init__(
        self, glossary: Glossary, vocabulary: Collection[str], mends_typos: bool = True
    ) -> None:
        """`vocabulary` has further words that are known to be rightly spelt."""
        self.glossary, self.known = glossary, {*ORDINARY, *vocabulary}
        self.corrected = lru_cache(2**16)(self._corrected if mends_typos else str)
        said = [term for term in glossary.terms if term.is_said and not term.is_flag]
        kinds = ("number", "time", "date", "text")
        self.slots = {k: [t.field for t in said if t.field.spec.kind == k] for k in kinds}
        self.tables = [n for n, domain in enumerate(glossary.schema.domains) if domain.key]

    @cached_property
    def _spellings(self) -> dict[tuple[str, int], list[str]]:
        """By first letter and length. The world's own words come first, and win a tie."""
        groups = defaultdict(list)
        for word in (*sorted(self.glossary.words), *sorted(self.known)):
            groups[word[0], len(word)].append(word)
        return groups

    def is_known(self, token: str) -> bool:
        is_own = token in self.glossary.words or stem(token) in self.glossary.words
        return is_own or token in self.known or stem(token) in self.known or not token.isalpha()

    def _corrected(self, token: str) -> str:
        if len(token) < 3 or self.is_known(token) or stem(token) in self.glossary.phrases:
            return token
        slips = 1 + (len(token) > 7)
        lengths = range(len(token) - slips, len(token) + slips + 1)
        words = [word for length in lengths for word in self._spellings.get((token[0], length), ())]
        if len(token) < 5:  # most changes to a short word make another word
            words = [word for word in words if len({*word} ^ {*token}) <= (len(word) > len(token))]
        found = process.extract(token, words, scorer=OSA.distance, score_cutoff=slips, limit=8)
        ranked = ((far, word not in self.glossary.words, word) for word, far, _ in found)
        return min(ranked, default=(0, 0, token))[2]

    def spot(self, text: str, context: Context) -> tuple[list[str], list[Mention]]:
        typed = tokens_of(text)
        tokens, spans = (
            [*map(self.corrected, typed)],
            defaultdict[tuple[int, int], list[Reading]](list),
        )
        for found in (
            self._phrases(tokens, text),
            self._figures(tokens),
            self._pointers(tokens, context),
        ):
            for start, end, readings in found:
                spans[start, end] += readings
        for start, end, readings in self._strangers(tokens):
            spans[start, end] += readings
        mentions = [
            Mention(a, b, own, typed[a:b] != tokens[a:b]) for (a, b), own in spans.items() if own
        ]
        return tokens, mentions

    def _phrases(self, tokens: list[str], text: str) -> Iterator[tuple[int, int, list[Reading]]]:
        """Words that are only part of a value count where no longer phrase has them."""
        glossary, reach = self.glossary, 0
        stems, phrases = [*map(stem, tokens)], glossary.phrases
        for start, key in enumerate(stems):
            found = [(start + 1, phrases[key])] if key in phrases else []
            for end in (
                range(start + 2, min(len(stems), start + self.glossary.longest) + 1) if key else ()
            ):
                if stems[end - 1] and (key := key + stems[end - 1]) in phrases:
                    is_whole = tokens[start] not in LITTLE_WORDS or key in glossary.opened_by_little
                    found += [(end, phrases[key])] * is_whole
            for end, readings in reversed(found):
                kept = [
                    r for r in readings if end > reach or r.source not in ("part", "part of name")
                ]
                yield (
                    start,
                    end,
                    [self._as_spelt(r, text) if len(r.values) > 1 else r for r in kept],
                )
                reach = max(reach, end)

    def _as_spelt(self, reading: Reading, text: str) -> Reading:
        """Of values with the same tokens, such as A and A-, the one that was typed."""
        term, typed = self.glossary.terms[reading.slot], fold(text)
        spelt = {fold(self.glossary.spelling(term, value)): value for value in reading.values}
        fitting = [own for own in spelt if own in typed] if reading.source == "value" else []
        return reading._replace(values=(spelt[max(fitting, key=len)],)) if fitting else reading

    def _figures(self, tokens: list[str]) -> Iterator[tuple[int, int, list[Reading]]]:
        past = 0
        for start, token in enumerate(tokens):
            if start < past or not (token[-1].isdecimal() or token in _OPENS_A_FIGURE):
                continue
            rest = " ".join(tokens[start : start + 7])
            for kind, pattern, read in (("date", _DATE, _day), ("time", _CLOCK, _minute)):
                if (
                    self.slots[kind]
                    and (match := pattern.match(rest))
                    and (value := read(match[0]))
                ):
                    end = start + 1 + match[0].count(" ")
                    yield start, end, self._readings(kind, value)
                    past = end if end > start + 1 else past
            if start >= past and (number := _number(tokens, start)):
                past, amount = number
                value = NUMBER + round(amount * NUMBER_SCALE)
                is_count = 2 <= amount <= 10 * MAX_SHOWN and amount.is_integer()
                counts = [Reading("count", domain, CHOICE, (value,)) for domain in self.tables]
                yield start, past, self._readings("number", value) + counts * is_count

    def _readings(self, kind: str, value: int) -> list[Reading]:
        return [
            Reading("figure", field.domain, field.number, (value,)) for field in self.slots[kind]
        ]

    def _pointers(
        self, tokens: list[str], context: Context
    ) -> Iterator[tuple[int, int, list[Reading]]]:
        """To "the second one", and to "the same day"."""
        schema = self.glossary.schema
        for place, token in enumerate(tokens):
            if (
                token in ORDINALS
                and context.shown
                and context.focus in self.tables
                and ORDINALS[token] < len(context.shown)
            ):
                key = schema.slots[context.focus][schema.domains[context.focus].key]
                name = context.shown[ORDINALS[token]]
                yield place, place + 1, [Reading("ordinal", context.focus, key, (name,))]
            if token == "same":
                after = (self.glossary.phrases.get(stem(t), ()) for t in tokens[place : place + 6])
                named = (r.domain for readings in after for r in readings if r.source == "domain")
                value = (
                    acts.SAME_AS + d
                    if (d := next(named, None)) is not None and "as" in tokens[place:]
                    else acts.SAME
                )
                fields = (field for field in schema.fields if field.spec.same)
                yield (
                    place,
                    place + 1,
                    [Reading("same", f.domain, f.number, (value,)) for f in fields],
                )

    def _strangers(self, tokens: list[str]) -> Iterator[tuple[int, int, list[Reading]]]:
        """Runs of unusual words, which may be a value that the table lacks."""
        start = None
        for place, token in enumerate([*tokens, "."]):
            if (
                token.isalpha()
                and ORDINARY.isdisjoint(both := (token, stem(token)))
                and both[1] not in self.glossary.phrases
            ):
                start = place if start is None else start
            elif start is not None:
                fields = (field for field in self.slots["text"] if not field.spec.booking)
                yield start, place, [Reading("stranger", f.domain, f.number) for f in fields]
                start = None


_OPENS_A_FIGURE = {*FIGURES, "noon", "midday", "midnight", "today", "tomorrow"}
_OPENS_A_FIGURE |= {part for name in _MONTHS.split() for part in (name, name[:3])}


def _number(tokens: list[str], start: int) -> tuple[int, float] | None:
    """Where it ends, and its value."""
    token, end = tokens[start], start + 1
    if match := _DIGITS.fullmatch(token):
        amount = float(token.replace(",", "" if match[2] else "."))
    elif token in FIGURES:
        amount = FIGURES[token]
        if amount >= 20 and 0 < FIGURES.get("".join(tokens[end : end + 1]), 0) < 10:
            amount, end = amount + FIGURES[tokens[end]], end + 1
    else:
        return None
    if scale := SCALES.get("".join(tokens[end : end + 1])):
        amount, end = amount * scale, end + 1
    return (end, float(amount)) if abs(amount) < 10**12 else None


def _minute(text: str) -> int | None:
    """A bare hour is on the 24-hour clock, but one before 7 is taken for the afternoon."""
    text = {"noon": "12pm", "midday": "12pm", "midnight": "24:00"}.get(text, text)
    text = re.sub(r"(?<=\d)\.(?=\d)", ":", text).replace(" ", "").removesuffix("oclock")
    if text.isdecimal():
        text = f"{int(text) + 12 * (0 < int(text) < 7)}:00" if int(text) <= 24 else ""
    return None if (minutes := minutes_of(text)) is None else TIME + minutes


def _day(text: str) -> int | None:
    """With no year, this one. 01/02/2030 could be two days, and is neither."""
    if text in ("today", "tomorrow"):
        return acts.DATE + (date.today() + timedelta(text == "tomorrow")).toordinal()
    text = re.sub(r" (st|nd|rd|th|of|the)\b", "", text)
    try:
        orders = (False, True) if text[1:3].strip("0123456789") in ("/", ".") else (False,)
        days = {parser.parse(text, dayfirst=order).toordinal() for order in orders}
    except (ValueError, OverflowError):
        return None
    return acts.DATE + days.pop() if len(days) == 1 else None
