"""COCO. Files of captions and boxes go in; scenes, and the photos near them, come out."""

from .annotations import (
    Box,
    Picture,
    Scene,
    boxes_beside,
    opens_like,
    outline_of,
    read_scenes,
    scene_id,
)
from .photos import PHOTOS, nearby, open_photo, open_photos, photos_named

__all__ = [
    "PHOTOS",
    "Box",
    "Picture",
    "Scene",
    "boxes_beside",
    "nearby",
    "open_photo",
    "open_photos",
    "opens_like",
    "outline_of",
    "photos_named",
    "read_scenes",
    "scene_id",
]
