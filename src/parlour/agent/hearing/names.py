"""Finds a person's name in a message. Any word may be one, so it goes by what stands around it."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz

from parlour.dialogue.acts import Act, Intent
from parlour.english import singular, word_set
from parlour.tables.values.almanac import WEEKDAYS
from parlour.world.lexicon import Lexicon, fold
from parlour.world.spec import Slot
from parlour.world.world import World

CUT = "\0"  # stands where a contact was cut out of a message
MAX_WORDS = 6
MAX_CLAUSES = 12  # each may cost a call of the NLU
MIN_ALIKE = 70  # of 100, for one spelling to be a correction of another
MIN_OTHER = 0.8  # the NLU's confidence that the words do something else than give a name
MIN_COURTESY = 0.95  # as it half takes any short, strange word for a goodbye

_WORD = re.compile(r"[^\s\d,;:!?()\"/\0]+|\S")
_TITLES = word_set("mr mrs ms mx dr prof st rev jr sr")
_ANNOUNCING = re.compile(
    r"\b(?:my (?:full |first )?name(?:'s| is| should be| to|:)?(?: actually| spelt| spelled)?"
    r"|i'm called|i am called"
    r"|(?:under|in) the name(?: of)?|(?:put|book|reserve) (?:it|that|them) (?:down )?under"
    r"|(?:booking|customer) name(?: is|:)?)\s+",
    re.IGNORECASE,
)
# Outside an order, these are about a row's name, or are no name at all.
_IN_AN_ORDER = re.compile(
    r"\b(?:(?:the )?name(?:'s| is| should be| to|:)|call me|under(?= (?-i:[A-Z])))\s+",
    re.IGNORECASE,
)
_SURNAME = re.compile(r"\b(?:my |the )?(?:sur|last |family )name(?:'s| is|:)? ", re.IGNORECASE)
_INTRODUCING = re.compile(
    r"\b(?P<hello>(?:hi|hello|hey)\W+)?(?:i'm|i am|this is)\s+", re.IGNORECASE
)
_FOR = re.compile(r"(?<!ing )(?<!go )\bfor (?=[A-Z])")
_BOOKING = re.compile(rf"\b(?:book|order|reserv)|{CUT}", re.IGNORECASE)
_LEADING = re.compile(
    r"(?:(?:yes|yeah|yep|no|ok|okay|sure|oh|ah|um|well|so|and|just|sorry|actually|it's|its|it is"
    r"|it's spelt|it's spelled|spelt|spelled|that's|that is|this is|i'm|im|i am|for|under|use|put"
    r"|name|should be|it should be|make it|make that|i meant|i said|i mean|me|down|as|please)"
    r"(?:\s+|$))*",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"(?:^|[,;:!?\0\n/]|\.\s|\s-\s|\sand\s)\s*")
_TRAILING = word_set("and please thanks thank here with at on for not but email phone mobile tel")
_NO_NAMES = _TRAILING | word_set(
    "a about actually after again all also am an another any anything are back be because before"
    " book booking bye can can't cancel change cheaper cheapest cheers correct could did didn't"
    " different does don't dunno either else enough fine forget from get give go goodbye got great"
    " had has have hello help hey hi hmm hold how i i'd i'll i'm i've idea if in instead into is"
    " isn't it it's its just know later leave less let let's like looking make maybe me mean mind"
    " more much must my nah name need needed never nevermind next no nope nothing now number of"
    " off ok okay one only or order other our over perfect prefer rather ready really restart right"
    " same say scrap second shall should show skip something sorry start stop sure take tell than"
    " that that's the them then there these they this those to today tomorrow tonight too under up"
    " us wait want was we what what's when where which who why won't would wrong yeah yep yes yet"
    " you your two three four five six seven eight nine ten twelve dozen interested spelt spelled"
    " misspelt misspelled incorrect"
)
_COURTESIES = {Intent.BYE, Intent.THANK}
_AS_A_NAME = {Intent.INFORM, Intent.CONTAINS, Intent.UNKNOWN, Intent.CHAT, Intent.GREET}


class FoundName(NamedTuple):
    """A name, and the part of the text that gave it."""

    name: str
    start: int
    end: int


class NameFinder:
    """Each method is for one situation, and returns None if the text has no name."""

    def __init__(self, world: World, domain: str, nlu: Callable[[str], list[Act]]) -> None:
        self._world = world
        self._spec = world.spec.domains[domain]
        self._nlu = nlu

    def announced(self, text: str, known: str, is_ordering: bool) -> FoundName | None:
        """After "my name is", or with capitals after "I'm" and "for". A surname amends `known`."""
        for cue in [_ANNOUNCING, _IN_AN_ORDER] if is_ordering else [_ANNOUNCING]:
            for match in cue.finditer(text):
                if found := _name_at(text, match.end()):
                    return found._replace(start=match.start())
        for match in _SURNAME.finditer(text):
            found = _name_at(text, match.end())
            if found:
                whole = " ".join([*(known.split()[:-1] or known.split()), found.name])
                return FoundName(whole, match.start(), found.end)
        is_of_an_order = is_ordering or _BOOKING.search(text)
        for cue in [_INTRODUCING, _FOR] if is_of_an_order else [_INTRODUCING]:
            for match in cue.finditer(text):
                found = _name_at(text, match.end())
                if found and _ends_a_clause(text, found.end) and self._is_meant(found.name, match):
                    return found._replace(start=match.start())
        return None

    def _is_meant(self, name: str, cue: re.Match[str]) -> bool:
        """As in "I'm Sam Hill" and "Hi, I'm Sam", but not in "I'm Irish" or "for Amber Ridge"."""
        if cue.re is _FOR:
            return _is_in_full(name) and not self._is_a_value(name)
        return _is_in_full(name) or bool(cue["hello"] and name[0].isupper())

    def answered(self, text: str, is_fresh: bool) -> FoundName | None:
        """Just after the agent has asked for it, even a row's name is the customer's."""
        for found in _clauses(text):
            if (is_fresh or not self._is_a_value(found.name)) and self._is_no_command(found.name):
                return found
        # An everyday word may begin a name, as in An Nguyen.
        whole = text.strip(f" .,{CUT}")
        is_odd = is_fresh and _is_in_full(whole) and not {*whole.lower().split()} <= _NO_NAMES
        if is_odd and whole.replace(" ", "").isalpha() and self._asks_nothing(whole):
            return FoundName(whole, text.index(whole), text.index(whole) + len(whole))
        return None

    def beside_a_contact(self, text: str) -> FoundName | None:
        """Unasked, as in "two for Friday. Jo Bloggs, jo@example.org"."""
        for found in _clauses(text):
            before = text[: found.start].rstrip(" ,;-/").removesuffix(" and")
            after = text[found.end :].lstrip(" ,;-/(").removeprefix("and ")
            is_beside = before.endswith(CUT) or after.startswith(CUT)
            if is_beside and not self._is_a_value(found.name) and self._is_no_command(found.name):
                return found
        return None

    def corrected(self, text: str, known: str) -> FoundName | None:
        """Another spelling of the name or of a word of it; or any name after "it's"."""
        words = known.split()
        for found in _clauses(text):
            old = re.compile(r",? not ([^,.;!]+)").match(text, found.end)
            found = found._replace(end=old.end() if old else found.end)
            likeness = [fuzz.ratio(fold(found.name), fold(word)) for word in words]
            if old and old[1] in words:
                return found._replace(name=known.replace(old[1], found.name, 1))
            if " " not in found.name and MIN_ALIKE <= max(likeness) < 100:
                words[likeness.index(max(likeness))] = found.name
                return found._replace(name=" ".join(words))
            if fuzz.ratio(fold(found.name), fold(known)) >= MIN_ALIKE:
                return found
            has_cue = re.search(r"\b(it's|it is|for) $", text[: text.find(found.name)].lower())
            if has_cue and _is_in_full(found.name) and not self._is_a_value(found.name):
                return found
        return None

    def _is_a_value(self, words: str) -> bool:
        lexicon = self._world.lexicon
        return lexicon.has(Lexicon(lexicon).encode(Slot(), words))

    def _is_no_command(self, words: str) -> bool:
        """Capitals settle it. Without them, the NLU tells "bigger ones" from a name."""
        names_the_rows = self._spec.words in map(singular, words.lower().split())
        return _is_in_full(words) or (not names_the_rows and self._asks_nothing(words))

    def _asks_nothing(self, words: str) -> bool:
        return not any(
            act.confidence >= (MIN_COURTESY if act.intent in _COURTESIES else MIN_OTHER)
            for act in self._nlu(words)
            if act.intent not in _AS_A_NAME
        )


def _is_in_full(name: str) -> bool:
    words = name.split()
    return len(words) > 1 and words[0][0].isupper() and words[-1][0].isupper()


def _clauses(text: str) -> Iterator[FoundName]:
    """Each clause that is nothing but a possible name, after words such as "it's"."""
    for start in islice(_CLAUSE.finditer(text), MAX_CLAUSES):
        leading = _LEADING.match(text, start.end())
        found = _name_at(text, leading.end() if leading else start.end())
        if found and _ends_a_clause(text, found.end):
            yield found._replace(start=start.end())


def _ends_a_clause(text: str, end: int) -> bool:
    following = _WORD.search(text, end)
    if following is None or following[0] in f",;!./(-{CUT}":
        return True
    return following[0].lower().strip(".") in _TRAILING


def _name_at(text: str, start: int) -> FoundName | None:
    """The words from here on that could be a name."""
    end = start
    for count, match in enumerate(_WORD.finditer(text, start)):
        word = match[0].rstrip(".")
        is_inside = bool(count) and text[start].isupper()
        is_on_new_line = "\n" in text[end : match.start()]
        if not word[:1].isalpha() or is_on_new_line or _is_no_name(word, is_inside):
            break
        if count == MAX_WORDS:
            return None
        end = match.start() + len(word)
        if word != match[0] and len(word) > 1 and word.lower() not in _TITLES:
            break  # a full stop
    return FoundName(text[start:end], start, end) if end > start else None


def _is_no_name(word: str, is_inside: bool) -> bool:
    """Within a name, a capital makes "More" and "Friday" a surname."""
    if is_inside and word.istitle() and word not in ("I", "I'd", "I'll", "I'm"):
        return word.lower() in _TRAILING
    return word.lower() in _NO_NAMES or (word.lower() in WEEKDAYS and word.lower().endswith("day"))
