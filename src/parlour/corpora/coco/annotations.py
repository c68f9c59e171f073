"""COCO's files of captions and of boxes."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec.json import decode

from parlour.archives.archive import walk
from parlour.errors import InputError, malformed


class Box(msgspec.Struct, frozen=True, gc=False):
    """An object in a picture."""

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
    """An image as an annotation file describes it."""

    id: int
    file_name: str  # as spelt
    width: int
    height: int


@dataclass(slots=True)
class Scene:
    """All that is known of an image, from any number of files."""

    id: str
    file_name: str  # in lower case, without any folder
    source: str  # the annotation file
    captions: list[str] = field(default_factory=list)
    boxes: list[Box] | None = None  # None if no file gives them
    picture: Picture | None = None  # that the boxes lie in
    boxed_in: list[str] = field(default_factory=list)  # every file that gives them


class Annotation(msgspec.Struct, gc=False):
    """A caption or a box. Masks are most of a file, and are not decoded unless they are wanted."""

    image_id: int | str = 0
    caption: str | None = None
    bbox: tuple[float, float, float, float] | None = None
    category_id: int | str = 0
    id: int | str = 0
    area: float | None = None
    iscrowd: bool | int | None = False
    segmentation: msgspec.Raw = msgspec.Raw(b"[]")
    segments_info: msgspec.Raw = msgspec.Raw()


def read_scenes(paths: Sequence[Path], outlines: bool = False) -> list[Scene]:
    """Read every file of captions or boxes, and join what they say of each image.

    A scene's source is the first file to caption it. Keypoints and panoptic files are passed over.
    """
    scenes: dict[tuple[str, str], Scene] = {}
    for entry in walk(paths, [".json"]):
        if "keypoints" in entry.name:  # those box only people
            continue
        members = entry.members()
        if {"images", "annotations"} <= members.keys():
            _add(scenes, _AnnotationFile(members, entry.place, outlines))
    return list(scenes.values())


def opens_like(head: bytes) -> bool:
    """Tell whether a JSON file begins as COCO's do."""
    first_key = rb'\W*\{\s*"(info|licenses|images|annotations|categories)"'
    names_images = b'"image_id"' in head or b'"file_name"' in head
    return names_images and re.match(first_key, head) is not None


def outline_of(segment: object) -> str:
    """Return a mask's polygons as JSON. A crowd's mask is not polygons, and is dropped."""
    polygons = segment if isinstance(segment, list) else []
    return json.dumps([[*map(float, polygon)] for polygon in polygons], separators=(",", ":"))


def plain_name(file_name: str) -> str:
    """Return a file's name in lower case, without any folder."""
    return file_name.replace("\\", "/").lower().rpartition("/")[2]


def scene_id(file_name: str) -> str:
    """Return a name that is the same in COCO's editions of 2014 and 2017."""
    return re.sub(r"^coco_(train|val)2014_", "", plain_name(file_name))


def _add(scenes: dict[tuple[str, str], Scene], file: "_AnnotationFile") -> None:
    for key, image in file.images.items():
        file_name = plain_name(image["file_name"])
        name = scene_id(file_name)
        scene = scenes.setdefault((str(key), name), Scene(name, file_name, file.place))
        if not scene.captions and key in file.captions:
            scene.captions = file.captions[key]
            scene.source = file.place
            scene.file_name = file_name
        if not file.boxes:
            continue
        scene.boxed_in.append(file.place)
        if scene.boxes is None:
            scene.boxes = file.boxes.get(key, [])
            if scene.boxes:
                scene.picture = Picture(key, image["file_name"], image["width"], image["height"])


class _AnnotationFile:
    """One file's images, captions and boxes, each by the id of the image."""

    def __init__(self, members: dict[str, msgspec.Raw], place: str, outlines: bool) -> None:
        self.place = place
        self.outlines = outlines
        self.images: dict[Any, dict[str, Any]] = {}
        self.captions: defaultdict[Any, list[str]] = defaultdict(list)
        self.boxes: defaultdict[Any, list[Box]] = defaultdict(list)
        self._reached = "categories"
        with malformed(lambda: f"{place}, {self._reached}: not in COCO's format"):
            self._read(members)

    def _read(self, members: dict[str, msgspec.Raw]) -> None:
        categories = {
            category["id"]: (str(category["name"]), str(category.get("supercategory") or ""))
            for category in decode(members.get("categories", b"[]"))
        }
        self._reached = "images"
        for number, image in enumerate(decode(members["images"]), 1):
            self._reached = f"image {number}"
            if not isinstance(image["file_name"], str):
                raise TypeError("its file_name is not text")
            self.images[image["id"]] = image
        self._reached = "annotations"
        decoder = msgspec.json.Decoder(Annotation, strict=False)
        for number, text in enumerate(decode(members["annotations"], type=list[msgspec.Raw]), 1):
            self._reached = f"annotation {number}"
            annotation = decoder.decode(text)
            if annotation.segments_info:  # a panoptic file, whose segments are not only objects
                self.images.clear()
                return
            self._add(annotation, categories)

    def _add(self, annotation: Annotation, categories: dict[Any, tuple[str, str]]) -> None:
        key = annotation.image_id
        if key not in self.images:
            raise InputError(f"{self.place}, {self._reached}: no image has the id {key!r}")
        if annotation.caption is not None:
            self.captions[key].append(" ".join(annotation.caption.split()))
        elif not annotation.iscrowd:
            outline = outline_of(decode(annotation.segmentation)) if self.outlines else "[]"
            category, kind = categories[annotation.category_id]
            self.boxes[key].append(box_of(annotation, self.images[key], category, kind, outline))


def box_of(
    annotation: Annotation, image: dict[str, Any], category: str, kind: str, outline: str
) -> Box:
    """Convert a box in pixels to shares of its picture."""
    if annotation.bbox is None:
        raise ValueError("it has neither a caption nor a bbox")
    x, y, w, h = annotation.bbox
    area = annotation.area or w * h
    left = x / image["width"]
    top = y / image["height"]
    width = w / image["width"]
    height = h / image["height"]
    if not (math.isfinite(left + top + width + height + area) and width >= 0 and height >= 0):
        raise ValueError(f"the box {list(annotation.bbox)}")
    ids = (annotation.id, annotation.category_id)
    return Box(category, left, top, width, height, *ids, kind, area, outline)


def boxes_beside(paths: Sequence[Path]) -> list[Path]:
    """For each captions_X.json among these paths, find instances_X.json."""
    files = (path for path in paths if path.is_file())
    beside = (file.with_name(file.name.replace("captions", "instances")) for file in files)
    return [path for path in beside if path not in paths and path.exists()]
