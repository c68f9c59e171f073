"""A scene's photo: finding it, cropping it, and marking its objects."""

import base64
import io
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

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


def numbered(photo: Image, objects: Sequence[Box], longest_side: int = 900) -> Image:
    """The photo with a numbered box round each object."""
    scale = longest_side / max(photo.size)
    marked = photo.resize([max(1, round(side * scale)) for side in photo.size])
    pen = ImageDraw.Draw(marked)
    for box in objects:
        pen.rectangle(_edges(box, marked), outline="#ffb000", width=2)
    for number, box in enumerate(objects, 1):
        corner = np.add(_edges(box, marked)[:2], 4).tolist()
        pen.text(corner, str(number), "white", font_size=22, stroke_width=3, stroke_fill="black")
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
