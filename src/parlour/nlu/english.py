"""What understanding knows of English before it meets a world."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import files

from parlour.corpora.vocabulary import word_lists
from parlour.english import joined, plural, singular, with_article, words_of_name  # noqa: F401

# Words that are seldom meant as a value, and never a slip of the finger for one.
COMMON = frozenset((files(__package__) / "common_words.txt").read_text("utf-8").split())

NUMBERS = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
    "twenty",
]  # fmt: skip
FIGURES = {word: number for number, word in enumerate(NUMBERS)}
FIGURES |= zip(
    ["thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"],
    range(30, 91, 10),
    strict=True,
)
FIGURES |= {"couple": 2, "few": 3, "several": 3, "dozen": 12}
SCALES = {"hundred": 100, "k": 1_000, "thousand": 1_000, "million": 1_000_000}
ORDINALS = {word: n for n, word in enumerate(["first", "second", "third", "fourth", "fifth"])} | {
    "last": -1
}


@dataclass(frozen=True)
class Concept:
    """What is known of the columns that have one of some names."""

    names: Sequence[str]
    kinds: str  # those that it suits
    cues: Sequence[str] = ()  # other words that point at such a column
    questions: Sequence[str] = ()
    phrases: Sequence[str] = ()
    low: Sequence[str] = ()  # "cheap", "cheaper", "cheapest"; then others like the first
    high: Sequence[str] = ()
    units: Sequence[str] = ()


def _concept(text: str) -> Concept:
    parts = word_lists(text.replace("; ", "\n"))
    return Concept(kinds=parts.pop("kinds", ["text number time date"])[0], **parts)


CONCEPTS = [
    _concept(text)
    for text in (files(__package__) / "concepts.txt").read_text("utf-8").split("\n\n")[1:]
]

# Values that mean the same.
SYNONYMS = [
    group.split(", ")
    for group in """
    centre, center, central, downtown, city centre, town centre, middle of town; north, northern
    south, southern; east, eastern; west, western; guesthouse, bed and breakfast, b and b
    cheap, inexpensive, budget, affordable, low cost, low priced, cheaply, cheapest, cheaper
    moderate, moderately, mid range, mid priced, reasonably priced, average price, medium priced
    expensive, pricey, upscale, high end, luxury, costly, fancy, upmarket, expensively
    small, little, compact; large, big; medium, middling, average; grey, gray; theatre, theater
    cinema, movie theater, movies; sparkling, bubbly, fizzy; rose, pink; gasoline, petrol, gas
    electricity, electric; automatic, auto; manual, stick shift; beef, steak; poultry, chicken
    seafood, shellfish; vegetarian, veggie; informal, casual; formal, smart; apartment, flat
    nightclub, club; swimming pool, pool; concert hall, concert; boat, boating; college, university
    france, french; italy, italian; spain, spanish; germany, german; portugal, portuguese
    united states, usa, america, american; united kingdom, uk, britain, british; brazil, brazilian
    chile, chilean; argentina, argentinian, argentine; australia, australian; austria, austrian
    china, chinese; japan, japanese; india, indian; mexico, mexican; canada, canadian; greece, greek
    south africa, south african; russia, russian; turkey, turkish; thailand, thai; korea, korean
    sweden, swedish; switzerland, swiss; netherlands, holland, dutch; belgium, belgian
    peru, peruvian
    poland, polish; ireland, irish; hungary, hungarian; lebanon, lebanese; vietnam, vietnamese
    monday, mon; tuesday, tue; wednesday, wed; thursday, thu; friday, fri
    """.strip()
    .replace("\n    ", "; ")
    .split("; ")
]
# What a price of low, medium or high is also called.
PRICE_LEVELS = {"low": "cheap", "medium": "moderate", "middle": "moderate", "high": "expensive"}

NOUNS = word_lists("""
    restaurant: place to eat, place to dine, eatery, somewhere to eat, dining
    bistro: restaurant, place to eat
    hotel: place to stay, lodging, accommodation, somewhere to stay, room
    inn: hotel, place to stay, room
    attraction: places to go, sight, something to do, things to do
    taxi: cab, ride
    cab: taxi
    car: vehicle, automobile
    model: car, vehicle
    cinema: movie theater
    movie: film
    film: movie
    book: novel, title
    product: item, article
    job: position, vacancy
    flight: plane
    song: track, tune
""")


def concept_of(words: str, kind: str) -> Concept | None:
    """By the whole name, or else by one of a short name's words, the last first."""
    parts = words.split()
    for name in [words, *(reversed(parts) if len(parts) <= 3 else ())]:
        for concept in CONCEPTS:
            if name in concept.names and kind in concept.kinds:
                is_partial = name != words
                return replace(concept, names=(), phrases=()) if is_partial else concept
    return None


# Words that change what a turn means, in groups that do so alike.
SIGNALS = {
    word: group
    for group, words in word_lists("""
    not: not, no, nor, never, neither, nothing, none, dont, doesnt, isnt, cant, cannot, wont, arent,
        shouldnt, wouldnt, didnt, mustnt, non, nope
    without: without, except, excluding, exclude, avoid, hate, dislike, apart, besides, skip, sans,
        minus, barring, allergic, lacking, away
    down: under, below, less, fewer, lower, beneath, cheaper, smaller, before, earlier, prior, <
    up: over, above, more, greater, higher, exceeding, bigger, larger, after, later, beyond, >
    lowest: lowest, smallest, fewest, least, minimal, worst, low, tiniest
    highest: highest, largest, biggest, most, greatest, best, high, top
    floor: min, minimum, plus, upwards, since
    ceiling: max, maximum, within, until, till, by, tops
    any: any, anything, anywhere, whatever, whichever, regardless, anyone
    indifferent: matter, care, mind, important, preference, fussy, bothered, picky, irrelevant
    other: another, other, others, different, else, alternative, alternatives, next
    anew: restart, reset, afresh, again, scratch, anew, forget, clear, wipe, drop, remove
    begin: start, starting, begin
    cancel: cancel, cancelled, canceled, undo
    book: book, booked, booking, reserve, reservation, reference, order, buy
    question: what, whats, which, how, where, wheres, who, whos, when, does, ?
    tell: tell, know, give, remind, show, list
    bye: bye, goodbye, farewell, quit
    thanks: thanks, thank, cheers, thx
    hello: hello, hi, hey, greetings
    yes: yes, yeah, yep, sure
    choose: choose, pick, surprise, choice
    link: or, but, than, between, up, to, at, instead, rather, same, with, from, called, named, in
    """).items()
    for word in words
}
