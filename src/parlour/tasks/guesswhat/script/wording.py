"""The ways to say each scripted question. Earlier ones in a list are said more often."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from random import Random

from parlour.corpora.vocabulary import word_lists

from .meaning import Question
from .things import KINDS, LOOKS, kinds_of, names_of

_OPENINGS = ["is it {}?", "{}?", "is the object {}?", "is this {}?", "it is {}?"]
_OPENINGS += ["is the thing {}?", "is your object {}?", "would it be {}?"]
_PERSONAL = ["is he {}?", "is she {}?", "are they {}?"]
_WHERE = word_lists("""
    left: on the left, on the left side, in the left half, to the left, on our left,
        on the left side of the picture, left, on the left of the image, left of centre
    right: on the right, on the right side, in the right half, to the right, on our right,
        on the right side of the picture, right, on the right of the image, right of centre
    top: at the top, in the top half, in the upper part, high up, near the top of the photo
    bottom: at the bottom, in the bottom half, in the lower part, low down,
        near the bottom of the photo
    top left: at the top left, in the upper left, in the top left corner
    top right: at the top right, in the upper right, in the top right corner
    bottom left: at the bottom left, in the lower left, in the bottom left corner
    bottom right: at the bottom right, in the lower right, in the bottom right corner
    middle: in the middle, in the center, in the centre of the picture, near the middle
    far left: on the far left, all the way to the left, near the left edge
    far right: on the far right, all the way to the right, near the right edge
    foreground: in the foreground, in front, in the front, close to us, near the camera
    background: in the background, in the back, far away, in the distance, further back
    edge: at the edge of the picture, cut off by the frame, touching the border
""")
_SIZES = word_lists("""
    large: big, large, a big thing, one of the larger things, does it take up much of the picture?
    small: small, little, a small thing, one of the smaller things
    tiny: tiny, very small, hard to see, barely visible
""")
_FIRSTS = word_lists("""
    left: the leftmost _, the first _ from the left, the _ furthest to the left, the left most _
    right: the rightmost _, the first _ from the right, the _ furthest to the right,
        the right most _
    top: the highest _, the topmost _, the uppermost _
    front: the closest _, the _ closest to us, the nearest _, the _ nearest the camera, the front _
    largest: the biggest _, the largest _, the main _
    smallest: the smallest _, the tiniest _
""")
_NTH = word_lists("2: second, 2nd\n3: third, 3rd\n4: fourth, 4th")
_COUNTS = word_lists("2: two, 2\n3: three, 3\n4: four, 4\n5: five, 5\n6: six, 6")
_NEAR = ["next to", "near", "close to", "beside", "touching", "by"]


def say(question: Question, rng: Random) -> str:
    """Draw one way to ask a question."""
    phrase = _favoured(_phrases(question), rng)
    text = phrase if phrase.endswith("?") else _favoured(_openings(question), rng).format(phrase)
    return text.capitalize() if rng.random() < 0.5 else text


def _favoured(choices: Sequence[str], rng: Random) -> str:
    return choices[int(len(choices) * rng.random() ** 3)]


def _openings(question: Question) -> list[str]:
    is_personal = question.topic in ("position", "neighbour", "looks") and not question.noun
    return _OPENINGS + _PERSONAL if is_personal else _OPENINGS[: 3 if question.noun else None]


@cache
def _phrases(question: Question) -> list[str]:
    topic, claim, noun = question
    nouns = names_of(noun)[:3] if noun else ["one"]
    match topic:
        case "kind":
            return KINDS.get(claim, [_one(claim), f"some kind of {claim}"])
        case "category":
            return [form for name in names_of(claim) for form in (_one(name), f"the {name}")] + [
                f"one of the {_several(claim)}",
                f"that {claim}",
            ]
        case "position":
            named = [f"the {name} {where}" for name in nouns for where in _WHERE[claim][:3]]
            return named if noun else _WHERE[claim] + named[:2]
        case "size":
            return _SIZES[claim]
        case "order":
            return [form.replace("_", name) for name in nouns for form in _order(claim)]
        case "neighbour":
            names = names_of(claim)[:2]
            return [f"{near} {a}" for n in names for near in _NEAR for a in (_one(n), f"the {n}")]
    return [claim]


def _order(claim: str) -> list[str]:
    match claim.split():
        case ["1", order]:
            return _FIRSTS[order]
        case ["first", count, side]:
            forms = ("one of the {} on the {}", "among the first {} from the {}")
            return [f.format(n, side) for n in _COUNTS[count] for f in forms]
    nth, side = claim.split()
    return [f"the {word} _ from the {side}" for word in _NTH[nth]]


def _one(noun: str) -> str:
    return noun if noun in ("skis", "scissors") else f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _several(noun: str) -> str:
    odd = {"person": "people", "knife": "knives", "mouse": "mice", "sheep": "sheep"}
    odd |= {"skis": "skis", "scissors": "scissors"}
    return odd.get(noun, noun + ("es" if noun.endswith(("s", "ch", "sh")) else "s"))


def takes_noun(question: Question) -> bool:
    """Whether the question can name a category too."""
    return question.topic in ("position", "order") and not question.claim.startswith("first")


def wordings(kinds: Mapping[str, str]) -> Iterator[tuple[str, Question]]:
    """All that can be said of these categories, given each one's supercategory."""
    orders = [f"1 {order}" for order in _FIRSTS]
    for side in ("left", "right"):
        orders += [f"{nth} {side}" for nth in _NTH] + [f"first {n} {side}" for n in _COUNTS]
    claims = {"category": [*kinds], "neighbour": [*kinds], "order": orders}
    claims["kind"] = [*{k: None for pair in kinds.items() for k in kinds_of(*pair)}]
    claims |= {"position": [*_WHERE], "size": [*_SIZES]}
    claims["looks"] = [*{look: None for looks in LOOKS.values() for look in looks}]
    for plain in (Question(topic, claim) for topic, own in claims.items() for claim in own):
        for noun in ("", *(kinds if takes_noun(plain) else ())):
            question = plain._replace(noun=noun)
            for phrase in _phrases(question):
                for opening in ["{}"] if phrase.endswith("?") else _openings(question):
                    yield opening.format(phrase), question
