"""What a detector finds in a scene. Most scenes have no photo, so its mistakes are simulated.

The rates are DETR's on COCO's photos, as `bench/detector.py` measures them. They are part of the
benchmark: never change one to help a model.
"""

import zlib
from bisect import bisect
from collections.abc import Sequence

import numpy as np

from parlour.corpora.coco import Box
from parlour.tasks.guesswhat.script.players import MAX_OBJECTS, candidates

from .geometry import distinct, spatial

SIZES = (0.001, 0.003, 0.01, 0.03, 0.1)  # shares of the picture, which part six classes of size
FOUND = (0.01, 0.20, 0.40, 0.50, 0.66, 0.74)  # in each class, the chance of being found
BLUR = (0.240, 0.140, 0.122, 0.106, 0.093, 0.082)  # and an edge's deviation, as a share of its side
MISNAMED = 0.049  # the chance that a found object gets another category
FALSE_ALARMS = 0.208  # for each true object
FAMILIAR = 0.830  # the chance that a false alarm has a category that is in the scene


def size_class(box: Box) -> int:
    """Its place in `FOUND` and `BLUR`."""
    return bisect(SIZES, box.width * box.height)


def kept(found: Sequence[Box]) -> tuple[Box, ...]:
    """Of a real detector's boxes, the surest first, those that a game can use."""
    return candidates(distinct(found)[:MAX_OBJECTS])


def simulated(objects: Sequence[Box], categories: Sequence[str]) -> list[Box]:
    """Some objects are missed, blurred or misnamed, and some made up; alike at every look."""
    rng = np.random.default_rng(zlib.crc32(spatial(objects).tobytes()))

    def any_category() -> str:
        return categories[int(rng.integers(len(categories)))]

    found = []
    for box in objects:
        if rng.random() < FOUND[size_class(box)]:
            category = any_category() if rng.random() < MISNAMED else box.category
            found.append(_blurred(box, category, rng))
    for place in rng.integers(len(objects), size=rng.poisson(FALSE_ALARMS * len(objects))):
        like = objects[place]
        category = like.category if rng.random() < FAMILIAR else any_category()
        left, top = rng.random(2) * (1 - like.width, 1 - like.height)
        found.append(Box(category, left, top, like.width, like.height))
    return found[:MAX_OBJECTS]


def _blurred(box: Box, category: str, rng: np.random.Generator) -> Box:
    sides = np.array([box.width, box.height])
    corners = np.array([box.left, box.top]) + np.outer([0, 1], sides)
    corners += rng.normal(0, BLUR[size_class(box)], (2, 2)) * sides
    (left, top), (right, bottom) = np.sort(corners.clip(0, 1), axis=0)
    return Box(category, left, top, right - left, bottom - top)
