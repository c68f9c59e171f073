"""What a scripted question can mean, and of which objects it is true."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parlour.arrays import Array
from parlour.corpora.coco import Box
from parlour.corpora.guesswhat import NO, NOT_APPLICABLE, YES
from parlour.tasks.guesswhat.scenes import geometry
from parlour.tasks.guesswhat.scenes.geometry import BOTTOM, LEFT, ORDERS, RIGHT, X, Y

from .things import kinds_of

LOOKS_TRUE = 0.35


class Question(NamedTuple):
    """What a question means, whatever its words."""

    topic: str  # kind, category, position, size, order, neighbour or looks
    claim: str
    noun: str = ""  # a category that it names too, as in "is it the car on the left?"


class Truth:
    """Sets of objects are the bits of an integer."""

    def __init__(self, objects: Sequence[Box]) -> None:
        self.objects = objects
        self.places = geometry.spatial(objects)
        self.categories = [box.category.lower() for box in objects]
        alike = np.equal.outer(self.categories, self.categories)
        self.alone = alike.sum(1) == 1
        self.holds: dict[Question, int] = defaultdict(int)
        touching = geometry.neighbours(self.places).tolist()
        for place, (box, category) in enumerate(zip(objects, self.categories, strict=True)):
            near = [
                c for c, is_near in zip(self.categories, touching[place], strict=True) if is_near
            ]
            claims = [("category", category), *(("neighbour", other) for other in near)]
            claims += [("kind", kind) for kind in kinds_of(category, box.kind.lower())]
            for topic, claim in claims:
                self.holds[Question(topic, claim)] |= 1 << place
        bits = 1 << np.arange(len(objects))
        for topic, tests in (
            ("position", _positions(self.places)),
            ("size", _sizes(self.places)),
            ("order", _orders(geometry.ranks(self.places, alike))),
        ):
            for claim, members in zip(tests, (np.array([*tests.values()]) @ bits), strict=True):
                self.holds[Question(topic, claim)] = int(members)

    def members(self, question: Question) -> int:
        """The objects that a question is true of."""
        named = self.holds.get(Question("category", question.noun), 0) if question.noun else -1
        return self.holds.get(Question(question.topic, question.claim), 0) & named

    def answer(self, question: Question, target: int) -> int:
        """With no mistakes."""
        if question.topic == "looks":  # made up, and the same whenever it is asked
            toss = zlib.crc32(f"{self.objects[target].id} {question.claim}".encode()) / 2**32
            return YES if toss < LOOKS_TRUE else NO
        if question.noun in ("", self.categories[target]) and self._is_moot(question, target):
            return NOT_APPLICABLE
        return YES if self.members(question) >> target & 1 else NO

    def _is_moot(self, question: Question, target: int) -> bool:
        """One of a kind has no order, and what lies across the middle is on neither side."""
        if question.topic == "position" and question.claim in ("left", "right"):
            left, right = self.places[target, [LEFT, RIGHT]]
            return bool(abs(left + right) < 0.1 * (right - left))
        return question.topic == "order" and bool(self.alone[target])


def _positions(places: Array) -> dict[str, Array]:
    x = places[:, X]
    y = places[:, Y]
    foot = places[:, BOTTOM]
    tests = {"left": x < 0, "right": x >= 0, "top": y > 0, "bottom": y <= 0}
    for level in ("top", "bottom"):
        tests |= {f"{level} {side}": tests[level] & tests[side] for side in ("left", "right")}
    tests |= {"middle": abs(x) < 1 / 3, "far left": x < -0.6, "far right": x > 0.6}
    size = geometry.share_of_picture(places) ** 0.5
    is_near = size - foot / 2 > 0.35  # large or low things are near the camera
    tests |= {"foreground": is_near, "background": ~is_near}
    return tests | {"edge": abs(places[:, :4]).max(1) > 0.98}


def _sizes(places: Array) -> dict[str, Array]:
    share = geometry.share_of_picture(places)
    return {"large": share > 0.06, "small": share < 0.015, "tiny": share < 0.003}


def _orders(ranks: Array) -> dict[str, Array]:
    """Among the objects of one category."""
    rank = dict(zip(ORDERS, ranks.T, strict=True))
    tests = {f"1 {order}": rank[order] == 0 for order in ORDERS}
    for side in ("left", "right"):
        tests |= {f"{nth} {side}": rank[side] == nth - 1 for nth in (2, 3, 4)}
        tests |= {f"first {count} {side}": rank[side] < count for count in (2, 3, 4, 5, 6)}
    return tests
