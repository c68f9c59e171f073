"""COCO's files of captions and of boxes, and the photos near them."""

import io
import json
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from PIL import Image, ImageOps

from parlour.archives.archive import Entry, existing, walk
from parlour.errors import InputError, malformed

PHOTOS = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif")
MAX_PIXELS = 170_000_000


class Box(msgspec.Struct, frozen=True, gc=False):
    category: str
    left: float  # these four are shares of the picture's width and height, from its top left
    top: float
    width: float
    height: float
    id: int | str = 0
    category_id: int | str = 0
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


class Note(msgspec.Struct, gc=False):
    """An annotation. Its mask is most of a file, and is not decoded unless it is wanted."""

    image_id: int | str = 0
    caption: str | None = None
    bbox: tuple[float, float, float, float] | None = None
    category_id: int | str = 0
    id: int | str = 0
    area: float | None = None
    iscrowd: bool | int | None = False
    segmentation: msgspec.Raw = msgspec.Raw(b"[]")


def read_scenes(paths: Sequence[Path], outlines: bool = False) -> list[Scene]:
    """What several files say of one image is joined. Its source is the first to caption it."""
    scenes: dict[tuple[str, str], Scene] = {}
    for entry in walk(paths, [".json"]):
        is_coco = {"images", "annotations"} <= (members := entry.members()).keys()
        if is_coco and "keypoints" not in entry.name:  # those box only people
            _add(scenes, members, entry.place, outlines)
    return list(scenes.values())


def opens_like(head: bytes) -> bool:
    first_key = rb'\W*\{\s*"(info|licenses|images|annotations|categories)"'
    return re.match(first_key, head) is not None and (
        b'"image_id"' in head or b'"file_name"' in head
    )


def outline_of(segment: object) -> str:
    """A crowd's mask is not polygons, and is dropped."""
    polygons = segment if isinstance(segment, list) else []
    return json.dumps([[*map(float, polygon)] for polygon in polygons], separators=(",", ":"))


def plain_name(file_name: str) -> str:
    return file_name.replace("\\", "/").lower().rpartition("/")[2]


def scene_id(file_name: str) -> str:
    """COCO's editions of 2014 and 2017 give one image different prefixes."""
    return re.sub(r"^coco_(train|val)2014_", "", plain_name(file_name))


def _add(
    scenes: dict[tuple[str, str], Scene],
    members: dict[str, msgspec.Raw],
    place: str,
    outlines: bool,
) -> None:
    at, number, decode = "categories", 0, msgspec.json.decode
    with malformed(lambda: f"{place}, {at}{f' {number}' * bool(number)}: not in COCO's format"):
        kinds = decode(members.get("categories", b"[]"))
        names = {c["id"]: (str(c["name"]), str(c.get("supercategory") or "")) for c in kinds}
        images, captions, boxes = {}, defaultdict[Any, list[str]](list), defaultdict(list)
        at = "image"
        for number, image in enumerate(decode(members["images"]), 1):  # noqa: B007
            images[image["id"]] = (plain_name(image["file_name"]), image)
        at, number, note_of = "annotation", 0, msgspec.json.Decoder(Note, strict=False).decode
        for number, text in enumerate(decode(members["annotations"], type=list[msgspec.Raw]), 1):
            if (note := note_of(text)).image_id not in images:
                raise InputError(f"{place}, {at} {number}: no image has the id {note.image_id!r}")
            if note.caption is not None:
                captions[note.image_id].append(" ".join(note.caption.split()))
            elif not note.iscrowd:
                outline = outline_of(decode(note.segmentation)) if outlines else "[]"
                box = box_of(note, images[note.image_id][1], *names[note.category_id], outline)
                boxes[note.image_id].append(box)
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


def box_of(note: Note, image: dict[str, Any], category: str, kind: str, outline: str) -> Box:
    if note.bbox is None:
        raise ValueError("it has neither a caption nor a bbox")
    (x, y, w, h), width, height = note.bbox, image["width"], image["height"]
    x, y, area, w, h = x / width, y / height, note.area or w * h, w / width, h / height
    if not (math.isfinite(x + y + w + h + area) and w >= 0 and h >= 0):
        raise ValueError(f"the box {[*note.bbox]}")
    return Box(category, x, y, w, h, note.id, note.category_id, kind, area, outline)


def nearby(paths: Sequence[Path]) -> list[Path]:
    """These paths, and the places beside them where COCO keeps photos."""
    found = list(paths)
    for path in map(Path.resolve, existing(paths)):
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
        if photo.width * photo.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        photo = ImageOps.exif_transpose(photo)
        if photo.mode.startswith("I"):  # Pillow would clip 16 bits to 8, not scale them
            photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
        if photo.has_transparency_data:
            white = Image.new("RGBA", photo.size, "white")
            photo = Image.alpha_composite(white, photo.convert("RGBA"))
        return photo.convert("RGB")
    except Image.DecompressionBombError:
        raise InputError(f"{place}: more than {MAX_PIXELS:,} pixels") from None
    except Image.UnidentifiedImageError:
        raise InputError(f"{place}: not an image; save it as JPEG or PNG") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{place}: a broken image: {error}") from None
