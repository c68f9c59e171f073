"""Captioned scenes with their features, from COCO's files or generated."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

import numpy as np

from parlour.arrays import Array
from parlour.corpora import coco, drawn
from parlour.corpora.coco import Scene
from parlour.corpora.dataset import Dataset, Facts, Item
from parlour.corpora.records import split_in
from parlour.errors import InputError
from parlour.nets.images import box_features, photo_features

from .scores import words_of

MAX_WORDS = 200  # in a caption
PLACES = (
    ("at the top left", "at the top", "at the top right"),
    ("on the left", "in the middle", "on the right"),
    ("at the bottom left", "at the bottom", "at the bottom right"),
)


def captioned(
    paths: Sequence[Path], seen: str, model: str, categories: list[str] | None
) -> Dataset:
    """An item's text is its name and then its captions, a line each."""
    if not paths:
        return Dataset.of(("drawn", seen, model), (), lambda facts: _drawn(seen, model, facts))
    annotations = [*paths, *coco.boxes_beside(paths)]
    stores = coco.nearby(paths)

    def read(facts: Facts) -> Iterator[Item]:
        scenes = [scene for scene in coco.read_scenes(annotations) if scene.captions]
        if not scenes:
            raise InputError(f"{', '.join(map(str, paths))}: no captions in COCO's format")
        by_name = {scene.file_name: scene for scene in scenes}
        photos = () if seen == "boxes" else coco.photos_named(stores, by_name)
        at_hand = {entry.name for entry in photos}
        facts["seen"] = seen if seen != "auto" else _best_seen(scenes, at_hand)
        if facts["seen"] == "photos":
            _note_missing(facts, scenes, [s for s in scenes if s.file_name not in at_hand], "photo")
            look = photo_features(model)
            entries = coco.photos_named(stores, by_name)
            for entry, photo in coco.open_photos(entries, facts["notes"]):
                yield _item(by_name[entry.name], look(photo))
        else:
            _note_missing(facts, scenes, [s for s in scenes if s.boxes is None], "boxes")
            found = sorted({box.category for scene in scenes for box in scene.boxes or ()})
            facts["categories"] = categories or found
            for scene in scenes:
                if scene.boxes is not None:
                    yield _item(scene, box_features(scene.boxes, facts["categories"]))

    return Dataset.of(("captions", seen, model, categories), [*annotations, *stores], read)


def _best_seen(scenes: list[Scene], at_hand: set[str]) -> str:
    listed = Counter(scene.source for scene in scenes)
    pictured = Counter(scene.source for scene in scenes if scene.file_name in at_hand)
    has_photos = any(2 * pictured[source] > count for source, count in listed.items())
    return "photos" if has_photos or all(scene.boxes is None for scene in scenes) else "boxes"


def _note_missing(facts: Facts, scenes: list[Scene], missing: list[Scene], what: str) -> None:
    if len(missing) == len(scenes):
        cause = f"no {what} for {missing[0].file_name} or any other image; add them to --data"
        raise InputError(f"{missing[0].source}: {cause}")
    if missing:
        left_out = f"{len(missing):,} of {len(scenes):,} captioned images have no {what}"
        facts["notes"].append(f"{left_out} and are left out, such as {missing[0].file_name}")
    if what == "boxes":
        facts["notes"].append("The model sees each scene's boxes, not its photo")


def _item(scene: Scene, features: Array) -> Item:
    captions = [words for caption in scene.captions if (words := words_of(caption))]
    if not captions or max(map(len, captions)) > MAX_WORDS:
        cause = f"a caption of {scene.file_name} must have 1 to {MAX_WORDS} words"
        raise InputError(f"{scene.source}: {cause}")
    text = "\n".join([scene.id, *map(" ".join, captions)])
    return Item(text, scene.id, split_in(PurePath(scene.source).name), features[None])


def _drawn(seen: str, model: str, facts: Facts) -> Iterator[Item]:
    rng = np.random.default_rng(0)
    facts["seen"] = seen.replace("auto", "photos")
    look = photo_features(model)
    facts["categories"] = list(drawn.SHAPES)
    for number in range(4_000):
        shapes = drawn.draw_scene(rng, int(rng.integers(1, 3)))
        captions = [
            opening + " and ".join(_described(shape, sized) for shape in shapes)
            for opening, sized in (("", True), ("there is ", True), ("", False))
        ]
        boxes = box_features([shape.box for shape in shapes], drawn.SHAPES)
        features = boxes if seen == "boxes" else look(drawn.picture(shapes))
        yield _item(Scene(f"drawing {number}", "", "", captions), features)


def _described(shape: drawn.Shape, sized: bool) -> str:
    size = ("large " if shape.is_large else "small ") if sized else ""
    return f"a {size}{shape.colour} {shape.box.category} {PLACES[shape.row][shape.column]}"
