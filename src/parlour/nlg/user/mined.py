"""People's wordings, from the labelled turns that a world keeps of its corpus.

A turn becomes a template once its values are cut out. Labels are noisy, so it is kept only if what
is left says nothing more: no other value, number, slot or domain, and no yes, no or "that one".
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence

from parlour.corpora.utterances import read_utterances
from parlour.dialogue.acts import DONT_CARE, Act, Intent
from parlour.english import singular, word_set
from parlour.world.world import World

from .context import UserContext
from .values import value_words
from .wordings import Forms, Voice

HELD_OUT = 4  # one template in so many, chosen by its text, is for test dialogues alone
MIN_FORMS = 3  # fewer would be heard too often
MAX_WORDS = 24
MAX_VALUES = 300  # of a column, for its words to count as values
_PLACE = re.compile(r"\{(\d+)\}")
_WORD = re.compile(r"[a-z]+|\d+")
_ASKS_WHETHER = re.compile(r"\b(is|are|does|do) (it|this|that|they)\b", re.IGNORECASE)
_SAYS_MORE = word_set(
    "yes yeah yep sure no not t nope nothing never sorry actually instead else other another same "
    "either or but if any anything both them those these first second last cheapest earliest "
    "one two three four five six seven eight nine ten today tonight tomorrow morning afternoon "
    "evening noon pm free wifi reference confirmation cancel change sounds works fine matter "
    "latest earlier later interested hungry"
)
_BOOKING = word_set("book booked booking reserve reservation ticket table room seat")
_TIME_BOUNDS = {"at least": "after", "at most": "by|before"}

Signature = tuple[tuple[str, str, str], ...]
"""The intent, domain and slot of each of a turn's acts, sorted."""


class MinedWordings:
    """The templates of one world, by the acts that they say."""

    def __init__(self, world: World) -> None:
        self.world = world
        domains = world.spec.domains
        self._nouns = {
            name: _words(" ".join([name, about.words.split()[-1], *about.synonyms]))
            for name, about in domains.items()
        }
        self._titles = {
            (domain, name): _words(" ".join([name, slot.words, *slot.synonyms]))
            for domain, about in domains.items()
            for name, slot in about.slots.items()
        }
        self._telling = self._telling_words()
        listed: dict[tuple[Signature, bool], dict[str, None]] = defaultdict(dict)
        for turns in read_utterances(world.folder / world.spec.utterances):
            for turn in turns:
                acts = sorted(map(self._typed, turn["acts"]), key=_key)
                if acts and (template := self._template(turn["text"], acts)):
                    is_held_out = (
                        zlib.crc32(" ".join(_WORD.findall(template.lower())).encode()) % HELD_OUT
                        == 0
                    )
                    names_domain = not _words(template).isdisjoint(
                        self._nouns.get(acts[0].domain, ())
                    )
                    form = f"~{template}" if is_held_out else template
                    listed[tuple(map(_key, acts)), names_domain][form] = None
        self.forms = {key: Forms.of(list(forms)) for key, forms in listed.items()}

    def say(self, acts: Sequence[Act], context: UserContext, voice: Voice) -> str:
        """The turn in a person's words; empty if the corpus has too few for these acts."""
        is_new = any(act.domain not in ("", context.domain) for act in acts)
        said = sorted((act for act in acts if act.slot or act.intent != Intent.INFORM), key=_key)
        forms = self.forms.get((tuple(map(_key, said)), is_new), Forms())
        if len(voice.forms(forms)) < MIN_FORMS or not all(map(self._is_plain, said)):
            return ""

        def value(place: re.Match[str]) -> str:
            act = said[int(place[1])]
            spec = self.world.spec.domains[act.domain].slots[act.slot]
            return value_words(spec, act.value, voice, beside=place.string)

        text = _PLACE.sub(value, voice.pick(forms))
        text = re.sub(r"\b(1|one) people\b", r"\1 person", text)
        text = re.sub(r"\b(1|one) (night|day|ticket|star|adult|seat)s\b", r"\1 \2", text)
        return re.sub(r"\b([Aa])n? (?=(\w))", _article, text)

    def _typed(self, label: Sequence[str]) -> Act:
        intent, domain_label, slot_label, value = label
        schema = self.world.schema
        domain = schema.find_domain(domain_label)
        if intent in (Intent.BYE, Intent.THANK):
            return Act(Intent(intent))
        slot = None if domain is None or domain < 0 else schema.find_slot(domain, slot_label)
        if slot is None or slot < 0 or intent not in (Intent.INFORM, Intent.REQUEST):
            return Act(Intent.UNKNOWN)
        field = schema.fields[slot]
        return Act(Intent(intent), schema.domain_names[field.domain], field.name, value)

    def _is_plain(self, act: Act) -> bool:
        """Whether a template can say it: no flag's value, "any" or "the same day" is spelt out."""
        if act.intent != Intent.INFORM:
            return act.intent != Intent.UNKNOWN
        spec = self.world.spec.domains[act.domain].slots.get(act.slot)
        is_pointer = act.value == DONT_CARE or "same" in act.value.split()
        return spec is not None and not spec.flag and not is_pointer

    def _template(self, text: str, acts: list[Act]) -> str:
        """The text with a numbered place for each value, or nothing if it will not do."""
        if re.search("[{}~]", text) or len(text.split()) > MAX_WORDS:
            return ""
        if not all(map(self._is_plain, acts)) or len({act.domain for act in acts}) > 1:
            return ""
        if acts[0].intent == Intent.INFORM and _ASKS_WHETHER.search(text):
            return ""
        text = re.sub(r" (?=[,.?!:;]|n't|'\w)", "", text).replace(" - ", "-")
        for number, act in enumerate(acts):
            if act.intent == Intent.INFORM:
                bound = self._bound_before(act)
                value = rf"({bound})(?<![\w{{:]){re.escape(act.value)}(?![\w}}:])"
                text, count = re.subn(value, rf"\1{{{number}}}", text, flags=re.IGNORECASE)
                if count != 1:
                    return ""
        return text if self._says_only(_words(_PLACE.sub("", text)), acts) else ""

    def _bound_before(self, act: Act) -> str:
        """A value that is searched as a bound must be worded as one."""
        spec = self.world.spec.domains[act.domain].slots[act.slot]
        if spec.search not in _TIME_BOUNDS:
            return ""
        return f"(?:{_TIME_BOUNDS[spec.search] if spec.kind == 'time' else spec.search}) "

    def _says_only(self, words: set[str], acts: list[Act]) -> bool:
        domain = acts[0].domain
        titles = [self._titles.get((act.domain, act.slot), set()) for act in acts]
        requested = [
            own for act, own in zip(acts, titles, strict=True) if act.intent == Intent.REQUEST
        ]
        allowed = set(self._nouns.get(domain, ())).union(*titles)
        if any(domain and self.world.spec.domains[domain].slots[act.slot].booking for act in acts):
            allowed |= _BOOKING
        is_goodbye = acts[0].intent != Intent.BYE or words & {"bye", "goodbye"}
        says_more = (words - allowed) & self._telling or any(map(str.isdigit, words))
        return bool(is_goodbye) and not says_more and all(own & words for own in requested)

    def _telling_words(self) -> set[str]:
        """Words that would add to a turn's meaning."""
        telling = set(_SAYS_MORE | _BOOKING).union(*self._nouns.values(), *self._titles.values())
        for field in self.world.schema.fields:
            table = self.world.tables.get(field.domain)
            column = table.columns.get(field.name) if table else None
            values = [*(column.texts if column else field.spec.values), *field.spec.aliases]
            is_name = field.name == self.world.schema.domains[field.domain].key
            if (field.spec.search or field.spec.booking) and not is_name:
                telling |= _words(" ".join(values[:MAX_VALUES]))
        return telling - word_set("the a an and of to at in on for up by with place")


def _key(act: Act) -> tuple[str, str, str]:
    return act.intent.value, act.domain, act.slot


def _words(text: str) -> set[str]:
    return set(map(singular, _WORD.findall(text.lower())))


def _article(match: re.Match[str]) -> str:
    return f"{match[1]}n " if match[2].lower() in "aeio8" else f"{match[1]} "
