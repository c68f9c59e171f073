"""COCO's files of captions and of boxes, and the photos near them."""

import io
import json
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from parlour.errors import InputError, malformed

from .archive import Entry, walk

PHOTOS = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif")
MOST_PIXELS = 170_000_000
_UNUSED = ("keypoints", "coco_url", "flickr_url", "date_captured")


@dataclass(frozen=True, slots=True)
class Box:
    category: str
    left: float  # these four are shares of the picture's width and height, from its top left
    top: float
    width: float
    height: float
    id: int = 0
    category_id: int = 0
    kind: str = ""  # COCO's supercategory
    area: float = 0.0  # in pixels, of the mask where there is one
    outline: str = "[]"  # the mask's polygons in pixels, as JSON, which takes a tenth of the memory


@dataclass(frozen=True, slots=True)
class Picture:
    id: int
    file_name: str  # as spelt
    width: int
    height: int


@dataclass(slots=True)
class Scene:
    id: str
    file_name: str  # in lower case, without any folder
    source: str  # the annotation file
    captions: list[str] = field(default_factory=list)
    boxes: list[Box] | None = None  # None if no file gives them
    picture: Picture | None = None  # that the boxes lie in
    boxed_in: list[str] = field(default_factory=list)  # every file that gives them


def read_scenes(paths: Sequence[Path], outlines: bool = False) -> list[Scene]:
    """What several files say of one image is joined. Its source is the first to caption it."""
    scenes: dict[tuple[str, str], Scene] = {}
    for entry in walk(paths, [".json"]):
        content = entry.json(object_hook=partial(_slimmed, outlines))
        is_coco = isinstance(content, dict) and {"images", "annotations"} <= set(content)
        if is_coco and "keypoints" not in entry.name:  # those box only people
            _add(scenes, content, entry.place)
    return list(scenes.values())


def opens_like(head: bytes) -> bool:
    first_key = rb'\W*\{\s*"(info|licenses|images|annotations|categories)"'
    return re.match(first_key, head) is not None and (
        b'"image_id"' in head or b'"file_name"' in head
    )


def _slimmed(outlines: bool, record: dict[str, Any]) -> dict[str, Any]:
    for key in _UNUSED:
        record.pop(key, None)
    if (polygons := record.pop("segmentation", None)) and outlines:
        record["outline"] = outline_of(polygons)
    return record


def outline_of(segment: object) -> str:
    """A crowd's mask is not polygons, and is dropped."""
    polygons = segment if isinstance(segment, list) else []
    return json.dumps([[*map(float, polygon)] for polygon in polygons], separators=(",", ":"))


def plain_name(file_name: str) -> str:
    return PurePath(file_name.replace("\\", "/").lower()).name


def scene_id(file_name: str) -> str:
    """COCO's editions of 2014 and 2017 give one image different prefixes."""
    return re.sub(r"^coco_(train|val)2014_", "", plain_name(file_name))


def _add(scenes: dict[tuple[str, str], Scene], content: dict[str, Any], place: str) -> None:
    at = "categories"
    with malformed(lambda: f"{place}, {at}: not in COCO's format"):
        kinds = content.get("categories", [])
        names = {c["id"]: (str(c["name"]), str(c.get("supercategory") or "")) for c in kinds}
        images, captions, boxes = {}, dict[Any, list[str]](), dict[Any, list[Box]]()
        for number, image in enumerate(content["images"], 1):
            at = f"image {number}"
            images[image["id"]] = (plain_name(image["file_name"]), image)
        for number, note in enumerate(content["annotations"], 1):
            at = f"annotation {number}"
            if note["image_id"] not in images:
                raise InputError(f"{place}, {at}: no image has the id {note['image_id']!r}")
            if "caption" in note:
                captions.setdefault(note["image_id"], []).append(" ".join(note["caption"].split()))
            elif not note.get("iscrowd"):
                box = box_of(note, images[note["image_id"]][1], *names[note["category_id"]])
                boxes.setdefault(note["image_id"], []).append(box)
    for key, (file_name, image) in images.items():
        name = scene_id(file_name)
        scene = scenes.setdefault((str(key), name), Scene(name, file_name, place))
        if not scene.captions and key in captions:
            scene.captions, scene.source, scene.file_name = captions[key], place, file_name
        if boxes:
            scene.boxed_in.append(place)
        if boxes and scene.boxes is None:
            scene.boxes = boxes.get(key, [])
            if scene.boxes:
                scene.picture = Picture(key, image["file_name"], image["width"], image["height"])


def box_of(note: dict[str, Any], image: dict[str, Any], category: str, kind: str = "") -> Box:
    sizes = [image["width"], image["height"]] * 2
    shares = [value / size for value, size in zip(note["bbox"], sizes, strict=True)]
    if not all(map(math.isfinite, shares)) or min(shares[2:]) < 0:
        raise ValueError(f"the box {note['bbox']}")
    left, top, width, height = shares
    area = float(note.get("area") or note["bbox"][2] * note["bbox"][3])
    ids, outline = (note.get("id", 0), note.get("category_id", 0)), note.get("outline", "[]")
    if not (all(isinstance(id, int | str) for id in ids) and 0 <= area < math.inf):
        raise ValueError(f"the ids {ids} or the area {area}")
    return Box(category, left, top, width, height, *ids, kind, area, outline)


def nearby(paths: Sequence[Path]) -> list[Path]:
    """These paths, and the places beside them where COCO keeps photos."""
    found = list(paths)
    for path in (path.resolve() for path in paths):
        folder = path if path.is_dir() else path.parent
        is_apart = folder.name.lower().startswith("annotations")
        for neighbour in sorted(
            [*folder.iterdir(), *(folder.parent.iterdir() if is_apart else ())]
        ):
            name = neighbour.name.lower()
            is_store = name.removesuffix(".zip").rstrip("0123456789") in _STORES
            if (is_store or name.endswith(PHOTOS)) and not neighbour.is_relative_to(path):
                found.append(neighbour)
    return found


_STORES = ("images", "photos", "train", "val", "test")


def boxes_beside(paths: Sequence[Path]) -> list[Path]:
    """For captions_X.json, instances_X.json."""
    named = (p.with_name(p.name.replace("captions", "instances")) for p in paths if p.is_file())
    return [path for path in named if path not in paths and path.exists()]


def photos_named(paths: Sequence[Path], names: Collection[str]) -> Iterator[Entry]:
    found: set[str] = set()
    for entry in walk(paths, PHOTOS):
        if entry.name in names and entry.name not in found:
            found.add(entry.name)
            yield entry


def open_photo(data: bytes, place: object) -> Image.Image:
    """Upright, in 8-bit RGB, and on white where it was transparent."""
    try:
        photo: Image.Image = Image.open(io.BytesIO(data))
        if photo.width * photo.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        photo = ImageOps.exif_transpose(photo)
        if photo.mode.startswith("I"):  # Pillow would clip 16 bits to 8, not scale them
            photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
        if photo.has_transparency_data:
            white = Image.new("RGBA", photo.size, "white")
            photo = Image.alpha_composite(white, photo.convert("RGBA"))
        return photo.convert("RGB")
    except Image.DecompressionBombError:
        raise InputError(f"{place}: more than {MOST_PIXELS:,} pixels") from None
    except Image.UnidentifiedImageError:
        raise InputError(f"{place}: not an image; save it as JPEG or PNG") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{place}: a broken image: {error}") from None
