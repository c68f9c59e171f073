"""Where objects lie, in the picture and among each other. Arrays end [..., objects, features]."""

from collections.abc import Sequence

import numpy as np

from parlour.arrays import Array
from parlour.corpora.coco import Box

LEFT, BOTTOM, RIGHT, TOP, X, Y, WIDTH, HEIGHT = range(8)
ORDERS = ("left", "right", "top", "front", "largest", "smallest")
GAP = 0.04  # boxes nearer than this are neighbours
SAME_THING = 0.6  # two boxes of one category that overlap more are of one object
SAME_BOX = 0.9  # and so are two of any categories


def spatial(boxes: Sequence[Box]) -> Array:
    """The official 8 numbers. The picture runs from -1 to 1, and y points up."""
    rows = []
    for box in boxes:
        left = 2 * box.left - 1
        top = 1 - 2 * box.top
        width = 2 * box.width
        height = 2 * box.height
        centre = (left + width / 2, top - height / 2)
        rows.append((left, top - height, left + width, top, *centre, width, height))
    return np.array(rows, np.float32)


def share_of_picture(places: Array) -> Array:
    """The area of each box, where the picture's is 1."""
    return places[..., WIDTH] * places[..., HEIGHT] / 4


def ranks(places: Array, rivals: Array) -> Array:
    """In each of the ORDERS, how many of its rivals come before an object."""
    x = places[..., X]
    area = share_of_picture(places)
    keys = (x, -x, -places[..., Y], places[..., BOTTOM], -area, area)
    return np.stack([(rivals & (k[..., None, :] < k[..., None])).sum(-1) for k in keys], -1)


def neighbours(places: Array) -> Array:
    """[..., objects, objects]. None is its own."""
    before = places[..., None, LEFT] < places[..., None, :, RIGHT] + GAP
    before &= places[..., None, BOTTOM] < places[..., None, :, TOP] + GAP
    return before & before.swapaxes(-1, -2) & ~np.eye(places.shape[-2], dtype=bool)


def overlap(one: Box, other: Box) -> float:
    """The area of the intersection over that of the union."""
    width = min(one.left + one.width, other.left + other.width) - max(one.left, other.left)
    height = min(one.top + one.height, other.top + other.height) - max(one.top, other.top)
    if width <= 0 or height <= 0:
        return 0.0
    shared = width * height
    return shared / (one.width * one.height + other.width * other.height - shared)


def distinct(boxes: Sequence[Box]) -> list[Box]:
    """Non-maximum suppression: of the boxes round one object, keep the first."""

    def are_one(one: Box, other: Box) -> bool:
        return overlap(one, other) > (SAME_THING if one.category == other.category else SAME_BOX)

    kept: list[Box] = []
    for box in boxes:
        if not any(are_one(box, earlier) for earlier in kept):
            kept.append(box)
    return kept
