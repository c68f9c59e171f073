"""The words for one slot: its name, a value, a constraint on it, a question about it."""

import re
from functools import cached_property
from typing import NamedTuple

from parlour.dialogue.acts import DONT_CARE, ORDERS, Act, Intent
from parlour.english import joined, singular
from parlour.world.spec import Slot
from parlour.world.world import World

from ..columns import flag_modifier, flag_predicate
from .values import value_words
from .wordings import IDIOMS, Idioms, Voice, filled

_CLAUSE = re.compile(r"(whose|that|which|where|for which|if|[as][so] long as|provided)\b")
_VAGUE = {"yes", "no", "none", "other", "any", "all", "the", "one", "some", "unknown"}
_VAGUE |= {"low", "medium", "high"}

_LIMITS = {
    Intent.AT_MOST: ("at most", "by"),
    Intent.AT_LEAST: ("at least", "from"),
    Intent.BELOW: ("below", "before"),
    Intent.ABOVE: ("above", "after"),
}


class Modifier(NamedTuple):
    """Words that narrow a noun: "red" goes before it, and "from Chile" after."""

    words: str
    is_adjective: bool = False


def after_a_noun(modifiers: list[str]) -> str:
    """Phrases such as "from Chile" come first, and then the clauses, joined by "and"."""
    clauses = [words for words in modifiers if _CLAUSE.match(words)]
    phrases = [words for words in modifiers if words not in clauses]
    return ", ".join(filter(None, [*phrases, joined(clauses)]))


class SlotWords:
    """The ways that a user speaks of one slot."""

    def __init__(self, world: World, domain: str, name: str) -> None:
        self.name = name
        self._domain = world.spec.domains[domain]
        self._table = world.tables.get(world.schema.domain_names.index(domain))
        self._telling: dict[str, bool] = {}
        self.spec = self._domain.slots[name]
        self.is_name = self._domain.venue and name == self._domain.key

    def title(self, voice: Voice) -> str:
        """What the slot is called. A synonym is used only if no other slot answers to it."""
        taken = {word for slot in self._others for word in (slot.words, *slot.synonyms)}
        synonyms = [word for word in self.spec.synonyms if word not in taken]
        return voice.choice(synonyms) if synonyms and voice.varies(0.3) else self.spec.words

    def value(self, text: str, voice: Voice, beside: str = "") -> str:
        """`beside` is the wording around the value, which may have its unit already."""
        return value_words(self.spec, text, voice, beside)

    def constraint(self, acts: list[Act], voice: Voice) -> Modifier:
        """Of a turn's acts on this slot: one, or a value and its alternative."""
        first = acts[0]
        if first.intent in ORDERS:
            return self._extreme(first.intent, voice)
        if first.value == DONT_CARE and self.spec.flag:
            return Modifier(voice.say("with any flag", x=flag_predicate(self.spec.words, True)))
        if first.value == DONT_CARE:
            return Modifier(voice.say("with any", s=self.title(voice)))
        if self.points_elsewhere(first.value):
            return Modifier(self._the_same(first.value))
        if self.yes_or_no(first.value):
            is_wanted = (self.yes_or_no(first.value) == "yes") != (first.intent == Intent.EXCLUDE)
            return Modifier(self._flag(is_wanted, voice))
        if first.intent == Intent.EXCLUDE:
            return Modifier(self._exclusion(first.value, voice))
        if first.intent != Intent.INFORM or self.spec.search in ("at least", "at most"):
            return Modifier(self._bound(first, voice))
        return self._values([act.value for act in acts], voice)

    def limit(self, act: Act, voice: Voice, beside: str) -> str:
        """Such as "at most 20". A plain value of a slot that is searched as a bound is one too."""
        intent = act.intent
        if intent not in _LIMITS:
            intent = Intent.AT_MOST if self.spec.search == "at most" else Intent.AT_LEAST
        of_number, of_time = _LIMITS[intent]
        form = of_number if self.spec.kind == "number" else of_time
        return voice.say(form, v=self.value(act.value, voice, beside))

    def explicit(self, act: Act, voice: Voice) -> str:
        """A plain value with its slot's name, which leaves no doubt which slot is meant."""
        return f"{self.value(act.value, voice, self.spec.words)} as the {self.spec.words}"

    def detail(self, text: str, voice: Voice) -> str:
        """Of a booking: "for two people"."""
        if self.points_elsewhere(text):
            return self._the_same(text)
        if text == DONT_CARE:
            return voice.say("with any", s=self.spec.words)
        phrase = self.spec.phrase or f"with {{}} as the {self.spec.words}"
        if self.idioms.phrases and voice.varies(0.5):
            phrase = voice.pick(self.idioms.phrases)
        return self.in_phrase(phrase, text, voice)

    def indifference(self, voice: Voice) -> str:
        """That any value will do."""
        if self.spec.flag:
            return voice.say("any flag", x=flag_predicate(self.spec.words, True))
        return voice.say("any", s=self.title(voice))

    def own_question(self, voice: Voice) -> str:
        """One that does not fit "what is the ...?"; empty if there is none to use."""
        if self.spec.flag:
            predicate = flag_predicate(self.spec.words, True, is_plural=True)
            if predicate.startswith("are "):
                return voice.say("ask is", x=predicate.removeprefix("are "))
            return voice.say("ask does", x=predicate)
        if self.idioms.questions and voice.varies(0.55):
            return voice.pick(self.idioms.questions)
        return ""

    def yes_or_no(self, text: str) -> str:
        """What a flag's cell, such as TRUE, means. Empty for any other value."""
        meaning = self.spec.aliases.get(text, text).lower()
        return meaning if self.spec.flag and meaning in ("yes", "no") else ""

    def takes_as_it_is(self, text: str) -> bool:
        """Whether an Inform of this value means that value, and no bound, flag or pointer."""
        is_special = self.spec.flag or text == DONT_CARE or self.points_elsewhere(text)
        return self.spec.search in ("equal", None) and not is_special

    def points_elsewhere(self, text: str) -> bool:
        """As "the same day" does."""
        return bool(self.spec.same) and bool(re.search(r"\bsame\b", text))

    def is_telling(self, text: str) -> bool:
        """Whether the value alone shows which slot it is of."""
        if text not in self._telling:
            is_word = len(text) > 2 and text[0].isalpha() and text.lower() not in _VAGUE
            is_short_text = self.spec.kind == "text" and len(text.split()) <= 4
            self._telling[text] = is_word and is_short_text and self._columns_with(text) == 1
        return self._telling[text]

    @cached_property
    def is_only_moment(self) -> bool:
        """Whether "earlier" and "later" can mean no other column."""
        kinds = [slot.kind for slot in self._others if not slot.booking]
        return self.spec.kind in ("time", "date") and {"time", "date"}.isdisjoint(kinds)

    @cached_property
    def _others(self) -> list[Slot]:
        return [slot for name, slot in self._domain.slots.items() if name != self.name]

    @cached_property
    def idioms(self) -> Idioms:
        """None, where they could as well mean another slot of the domain."""
        own = IDIOMS.get(self.spec.words.lower())
        if own is None or any(IDIOMS.get(slot.words.lower()) == own for slot in self._others):
            return Idioms()
        return own

    def _columns_with(self, text: str) -> int:
        count = 0
        for name, column in self._table.columns.items() if self._table else ():
            separator = self._domain.slots[name].separator
            if separator:
                cells = (cell for cell in column.texts if text in cell)
                count += any(text in map(str.strip, cell.split(separator)) for cell in cells)
            else:
                count += text in column.texts
        return count

    def in_phrase(self, phrase: str, text: str, voice: Voice) -> str:
        """With "for one night" in place of "for one nights"."""
        if text == "1":
            phrase = re.sub(r"(?<=\{\} )\w+", lambda noun: singular(noun[0]), phrase)
        return filled(phrase, v=self.value(text, voice, phrase))

    def _the_same(self, text: str) -> str:
        if text == "the same":
            return f"for the same {self.spec.words}"
        if text.startswith("the same") and self.spec.phrase:
            return filled(self.spec.phrase, v=text)
        return f"in the {text}" if text.startswith("same") else text

    def _flag(self, is_wanted: bool, voice: Voice) -> str:
        if voice.varies(0.6):
            return voice.say("flag", x=flag_predicate(self.spec.words, is_wanted))
        return flag_modifier(self.spec.words, is_wanted, is_plural=False)

    def _extreme(self, intent: Intent, voice: Voice) -> Modifier:
        is_lowest = intent == Intent.LOWEST
        superlatives = self.idioms.lowest if is_lowest else self.idioms.highest
        if superlatives and voice.varies(0.7):
            return Modifier(f"the {voice.pick(superlatives)}", is_adjective=True)
        return Modifier(voice.say("lowest" if is_lowest else "highest", s=self.title(voice)))

    def _exclusion(self, text: str, voice: Voice) -> str:
        title = self.title(voice)
        if self.spec.separator:
            form = "items not"
        elif self.is_telling(text) and voice.varies(0.7):
            form = "plain not"
        else:
            form = "whose not"
        return voice.say(form, s=title, v=self.value(text, voice, title))

    def _bound(self, act: Act, voice: Voice) -> str:
        """A world's own phrase stands as it is."""
        if act.intent == Intent.INFORM and self.spec.phrase and not voice.varies(0.4):
            return self.in_phrase(self.spec.phrase, act.value, voice)
        title = self.title(voice)
        return voice.say("whose", s=title, x=self.limit(act, voice, title))

    def _values(self, texts: list[str], voice: Voice) -> Modifier:
        def listed(beside: str) -> str:
            words, *others = (self.value(text, voice, beside) for text in texts)
            for other in others:
                words = voice.say("either", v=words, x=other)
            return words

        phrase = self.spec.phrase
        is_telling = all(map(self.is_telling, texts))
        # "From Mexico" will not do where a state and a country are both so called.
        is_clear = is_telling or all(slot.phrase != phrase for slot in self._others)
        if not phrase and is_telling and self.idioms.phrases:
            phrase = voice.pick(self.idioms.phrases)
        if phrase and is_clear and not voice.varies(0.3):
            if len(texts) == 1:
                return Modifier(self.in_phrase(phrase, texts[0], voice))
            return Modifier(filled(phrase, v=listed(phrase)))
        if is_telling and not phrase and not self.is_name and voice.varies(0.7):
            if self.spec.separator:
                return Modifier(voice.say("plain items", v=listed("")))
            if len(texts) == 1 and voice.varies(0.6):
                return Modifier(listed(""), is_adjective=True)
            return Modifier(voice.say("plain", v=listed("")))
        title = self.title(voice)
        form = "whose items" if self.spec.separator else "whose"
        return Modifier(voice.say(form, s=title, x=listed(title)))
