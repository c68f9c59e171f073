"""A scene's photo: finding it, cropping it, and marking its objects."""

import base64
import io
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import ImageDraw
from PIL.Image import Image

from parlour.archives.archive import walk
from parlour.archives.entry import ArchiveEntry
from parlour.arrays import Array
from parlour.corpora import coco
from parlour.corpora.coco import Box, Picture, scene_id
from parlour.corpora.guesswhat import in_pixels

from .drawings import drawn_photo

LABEL_SHARE = 1 / 16  # the width of an object's number, where the longest side is 1


def photo_files(
    paths: Sequence[Path], names: Collection[str]
) -> Iterator[tuple[str, ArchiveEntry]]:
    """The first file found for each of these scenes."""
    found: set[str] = set()
    for entry in walk(coco.nearby(paths), coco.PHOTOS):
        if (name := scene_id(entry.name)) in names and name not in found:
            found.add(name)
            yield name, entry


def photos_of(
    paths: Sequence[Path], names: Collection[str], notes: list[str]
) -> Iterator[tuple[str, Image]]:
    """Those that are at hand. With no paths, the scenes are drawn ones."""
    if not paths:
        return ((name, drawn_photo(name)) for name in names)
    entries = (entry for _, entry in photo_files(paths, names))
    return ((scene_id(entry.name), photo) for entry, photo in coco.open_photos(entries, notes))


def looks(
    look: Callable[[Image], Array], photo: Image, objects: Sequence[Box], crops: bool
) -> Array:
    """The photo's features, and then each crop's."""
    parts = [photo, *(photo.crop(_edges(box, photo)) for box in objects if crops)]
    return np.stack([look(part) for part in parts]).astype(np.float16)


def _edges(box: Box, photo: Image) -> tuple[int, int, int, int]:
    left = int(box.left * photo.width)
    top = int(box.top * photo.height)
    width = round(box.width * photo.width)
    height = round(box.height * photo.height)
    return left, top, left + max(1, width), top + max(1, height)


class Label(NamedTuple):
    """The disc that holds an object's number, and the point that a line joins it to, in pixels."""

    x: float
    y: float
    radius: float
    anchor: tuple[float, float]


def labels_of(objects: Sequence[Box], size: tuple[int, int]) -> list[Label]:
    """Each is at the free place nearest above its object, so that none covers another."""
    radius = min(max(size) * LABEL_SHARE, min(size)) / 2
    steps = (np.arange(radius, side - radius + 1e-6, radius / 2) for side in size)
    free = np.stack(np.meshgrid(*steps), -1).reshape(-1, 2)
    labels = []
    for box in objects:
        anchor = ((box.left + box.width / 2) * size[0], box.top * size[1])
        above = (anchor[0], anchor[1] - radius)  # so that it does not hide a small object
        x, y = free[np.linalg.norm(free - above, axis=1).argmin()].tolist()
        labels.append(Label(x, y, radius, anchor))
        apart = free[np.linalg.norm(free - (x, y), axis=1) > 2 * radius]
        if len(apart):  # a narrow strip may have too little room
            free = apart
    return labels


def numbered(photo: Image, objects: Sequence[Box], longest_side: int = 900) -> Image:
    """The photo with a numbered box round each object."""
    scale = longest_side / max(photo.size)
    marked = photo.resize([max(1, round(side * scale)) for side in photo.size])
    pen = ImageDraw.Draw(marked)
    labels = labels_of(objects, marked.size)
    for box, label in zip(objects, labels, strict=True):
        pen.rectangle(_edges(box, marked), outline="#ffb000", width=2)
        pen.line([label.anchor, (label.x, label.y)], "#ffb000", width=2)
    outlined: dict[str, Any] = {"font_size": 28, "stroke_width": 3, "stroke_fill": "black"}
    for number, label in enumerate(labels, 1):
        pen.text((label.x, label.y), str(number), "white", anchor="mm", **outlined)
    return marked


def polygons_of(box: Box, picture: Picture) -> list[str]:
    """The mask, or else the box, as the points of SVG polygons."""
    left, top, width, height = in_pixels(box, picture)
    corners = [left, top, left + width, top, left + width, top + height, left, top + height]
    return [" ".join(map(str, polygon)) for polygon in json.loads(box.outline) or [corners]]


def data_address(photo: Image, longest_side: int) -> str:
    """A small JPEG of the photo, as a data URL."""
    small = photo.copy()
    file = io.BytesIO()
    small.thumbnail((longest_side, longest_side))
    small.save(file, "JPEG", quality=80)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
