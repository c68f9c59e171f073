"""How to speak of a column, from its name: a price "costs", and a weight is "lightest".

A column that is none of these is spoken of by its own name, which is never wrong.
"""

import re
from dataclasses import dataclass, replace

from parlour.english import singular, with_article
from parlour.world.spec import Domain, Slot

ADJECTIVE = "{}"


@dataclass(frozen=True)
class Wording:
    """Templates in which {} stands for a value. An empty one means that there is no such form."""

    predicate: str = ""
    """Of a row: "costs {}"."""
    modifier: str = ""
    """After a noun: "at {}". ADJECTIVE goes before it instead, as in "red wines"."""
    lowest: str = ""
    highest: str = ""
    is_headline: bool = False
    """Worth saying whenever a row is offered."""
    is_proper: bool = False
    """Its values keep their capitals."""
    topic: str = ""
    """What to call the column, if not by its name."""


_PRICE = Wording("costs {}", "for {}", "cheapest", "most expensive", is_headline=True)
_STOCK = Wording("has {} left", "with {} left", topic="stock")
_NUMBERS = {
    "(unit |ticket |list |sale |retail )?(price|cost|fare)": _PRICE,
    "(monthly )?rent": Wording(
        "", "with a rent of {}", "cheapest", "most expensive", is_headline=True
    ),
    "weight": Wording("weighs {}", "weighing {}", "lightest", "heaviest"),
    "stars|star rating": Wording("has {} stars", "with {} stars", "", "best rated"),
    "(average |aggregate )?rating": Wording("is rated {}", "rated {}", "worst rated", "best rated"),
    "(units in |in )?stock": Wording("has {} in stock", "with {} in stock", topic="stock"),
    "abv|alcohol": Wording("has an alcohol content of {}", "", "weakest", "strongest"),
    "sleeps": Wording("sleeps {}", "sleeping {}"),
    "height": Wording(lowest="shortest", highest="tallest"),
    "length|duration": Wording(lowest="shortest", highest="longest"),
    "distance": Wording(lowest="nearest", highest="farthest"),
    "age": Wording("is aged {}", "aged {}", "youngest", "oldest"),
}
_TIMES = {
    "(departure|leaving)( time)?|departs|leaves": Wording(
        "leaves at {}", "leaving at {}", "earliest", "latest", is_headline=True
    ),
    "arrival( time)?|arrives": Wording("arrives at {}", "arriving at {}", "earliest", "latest"),
    "(start )?time": Wording("is at {}", "at {}", "earliest", "latest", is_headline=True),
}
_DATES = {
    "(departure |leaving )?date": Wording(
        "is on {}", "on {}", "earliest", "latest", is_headline=True
    )
}
_TEXTS = {
    "colou?r": Wording("is {}", ADJECTIVE),
    "genre|type|kind|style|level": Wording("", ADJECTIVE),
    "brand|make|cuisine|category": Wording("", ADJECTIVE, is_proper=True),
    r"city( of \w+)?|town|village|neighbou?rhood|district|area|location": Wording(
        "is in {}", "in {}"
    ),
    "day": Wording("is on {}", "on {}"),
    "author|artist": Wording("is by {}", "by {}"),
    "director": Wording("is directed by {}", "directed by {}"),
    "starring|actors|cast": Wording("stars {}", "starring {}"),
    "winery|brewery|manufacturer|maker|producer": Wording("is made by {}", "made by {}"),
    "harmonize|(food )?pairings?|(pairs|goes) with": Wording(
        "goes with {}", "to go with {}", topic="food pairing"
    ),
}
_BY_KIND = {"number": _NUMBERS, "time": _TIMES, "date": _DATES, "text": _TEXTS}
_BY_ROLE = {
    "origin": Wording("goes from {}", "from {}", is_headline=True),
    "destination": Wording("goes to {}", "to {}", is_headline=True),
}
_PLACE_COLUMNS = re.compile("address|bedrooms|sleeps|night|city")
_ADJECTIVE = re.compile(
    r"\w+(ed|proof|ic|[ai]ble|al|ous|ive|less|sex|vegan|arian|ant|ent)"
    r"|vegan|new|open|\w+ (free|friendly|safe|ready)|(good|suitable) for .*|(in|on|for) .*"
)
_MASS_NOUN = re.compile(
    r".*(ing|s|wi ?fi|internet|entry|access|breakfast|delivery|available)|.* .*"
)


def wordings_of(domain: Domain) -> dict[str, Wording]:
    """Two columns never share a verb: a wine "is from" its country, and its region is named."""
    wordings: dict[str, Wording] = {}
    for name, slot in domain.slots.items():
        wording = Wording() if slot.booking else _wording(domain, slot)
        if domain.stock and name == domain.stock.column:
            wording = _STOCK
        if wording.predicate and any(wording == other for other in wordings.values()):
            wording = replace(wording, predicate="") if slot.kind == "text" else Wording()
        wordings[name] = wording
    return wordings


def _wording(domain: Domain, slot: Slot) -> Wording:
    if slot.role:
        return _BY_ROLE[slot.role]
    words = slot.words
    if slot.kind == "number" and (rate := re.fullmatch(r"(?:price|cost|rate) (per \w+)", words)):
        return replace(_PRICE, predicate=f"costs {{}} {rate[1]}", modifier=f"for {{}} {rate[1]}")
    for pattern, wording in _BY_KIND[slot.kind].items():
        if re.fullmatch(pattern, words):
            return wording
    if slot.kind == "text" and words in ("country", "region", "state"):
        is_place = any(_PLACE_COLUMNS.search(other.words) for other in domain.slots.values())
        return Wording("is in {}", "in {}") if is_place else Wording("is from {}", "from {}")
    counted = re.fullmatch(r"(?:number of )(\w+)|(\w*(?:rooms|beds|doors|pages|seats))", words)
    if slot.kind == "number" and counted and not slot.unit:
        things = counted[1] or counted[2]
        return Wording(f"has {{}} {things}", f"with {{}} {things}")
    return Wording()


def filled(template: str, value: str) -> str:
    """With "1 night" for "1 nights". Braces in a table's own text stay as they are."""
    if value.rpartition(" ")[2] == "1":
        template = re.sub(r"(?<=\{\} )\w+", lambda noun: singular(noun[0]), template)
    return template.replace("{}", value)


def flag_predicate(words: str, is_true: bool, is_plural: bool = False) -> str:
    """Such as "is waterproof" or "does not allow pets", from the name of a yes-or-no column."""
    verb, rest = _flag_parts(words)
    if verb == "be":
        return f"{'are' if is_plural else 'is'}{'' if is_true else ' not'} {rest}"
    if not is_true:
        return f"{'do' if is_plural else 'does'} not {verb} {rest}"
    return f"{verb if is_plural else 'has' if verb == 'have' else verb + 's'} {rest}"


def flag_modifier(words: str, is_true: bool, is_plural: bool) -> str:
    verb, rest = _flag_parts(words)
    if verb == "have":
        return f"{'with' if is_true else 'without'} {rest}"
    return f"that {flag_predicate(words, is_true, is_plural)}"


def _flag_parts(words: str) -> tuple[str, str]:
    """A verb, and what follows it."""
    first, _, rest = words.partition(" ")
    if rest and first in ("is", "are"):
        return "be", rest
    if rest and first in ("serves", "accepts", "takes", "allows", "offers", "includes", "needs"):
        return first.removesuffix("s"), rest
    if words.endswith(" allowed"):
        return "allow", words.removesuffix(" allowed")
    if rest and first in ("has", "have", "with"):
        words = rest
    elif _ADJECTIVE.fullmatch(words):
        return "be", words
    return "have", words if _MASS_NOUN.fullmatch(words) else with_article(words)
