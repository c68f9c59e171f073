"""The scenes that are played in when no data is given. Each follows from its number."""

from pathlib import PurePath

import numpy as np
from msgspec.structs import replace
from PIL.Image import Image

from parlour.corpora import drawn
from parlour.corpora.coco import Picture, Scene, outline_of

DRAWINGS = 6_000
PIXELS = 256
_CATEGORIES = [f"{colour} {shape}" for shape in drawn.SHAPES for colour in drawn.COLOURS]


def _shapes(number: int) -> list[drawn.Shape]:
    rng = np.random.default_rng([6, number])
    return drawn.draw_scene(rng, int(rng.integers(3, 13)), grid=4)


def drawn_scene(number: int) -> Scene:
    """The boxes of a drawing."""
    boxes = []
    name = f"drawing-{number}.png"
    for place, shape in enumerate(_shapes(number)):
        box = shape.box
        category = f"{shape.colour} {shape.box.category}"
        corners = np.round(drawn.outline(box, PIXELS), 1).flatten().tolist()
        area = round(box.width * box.height * PIXELS**2, 1)
        box = replace(box, category=category, kind=box.category, outline=outline_of([corners]))
        category_id = _CATEGORIES.index(category) + 1
        boxes.append(replace(box, id=number * 100 + place, category_id=category_id, area=area))
    return Scene(name, name, "", boxes=boxes, picture=Picture(number, name, PIXELS, PIXELS))


def drawn_photo(name: str) -> Image:
    """The picture of a drawing, by its file name."""
    return drawn.picture(_shapes(int(PurePath(name).stem.removeprefix("drawing-"))), PIXELS)


def is_drawn(category: str) -> bool:
    """Whether the drawings have this category."""
    return category in _CATEGORIES
