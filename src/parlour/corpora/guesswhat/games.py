"""GuessWhat?! games (de Vries et al. 2017): read in both official layouts, written in the first."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from parlour.archives.archive import walk
from parlour.archives.entry import ArchiveEntry
from parlour.corpora.coco.annotations import Annotation, Box, Picture, box_of, outline_of
from parlour.corpora.records import split_in
from parlour.errors import InputError

ANSWERS = ("Yes", "No", "N/A")
YES, NO, NOT_APPLICABLE = range(3)
STATUSES = ("success", "failure", "incomplete")
MAX_OBJECTS = 100
MAX_TURNS = 200
MAX_CHARACTERS = 1_000  # in a question
OVERHANG = 0.02  # of the picture's side; COCO's boxes stick out by a pixel or so

Turn = tuple[str, int]  # a question as typed, and its answer
Objects = tuple[Box, ...]


@dataclass(frozen=True, slots=True)
class Game:
    """A picture, the object that the oracle had in mind, and the questions about it."""

    id: int
    picture: Picture
    objects: Objects
    target: int  # its place among the objects
    turns: tuple[Turn, ...] = ()
    status: str = "incomplete"
    players: str = "human"  # or else who wrote the dialogue, such as "scripted"
    split: str = ""


def has_games(entry: ArchiveEntry) -> bool:
    """Tell whether a file's first line is a game."""
    first_line = entry.glance().lstrip().split(b"\n")[0]
    return (
        first_line[:1] == b"{"
        and re.search(rb'"qas"\s*:\s*\[', first_line) is not None
        and (b'"objects"' in first_line or b'"object_id"' in first_line)
    )


def read_games(paths: Sequence[Path]) -> Iterator[Game]:
    """Stream the games under these paths. Those that have the same objects share them in memory."""
    interned: dict[Objects, Objects] = {}
    for entry in filter(has_games, walk(paths, [".jsonl", ".json"])):
        game_of = partial(_game, split=split_in(entry.name), interned=interned)
        yield from entry.records("not a GuessWhat?! game", game_of)


def _game(record: dict[str, Any], split: str, interned: dict[Objects, Objects]) -> Game:
    if "picture" in record:  # the second layout
        record["id"] = record["dialogue_id"]
        record["image"] = record["picture"] | {"id": record["picture_id"]}
    image = record["image"]
    file_name = image.get("file_name") or f"{int(image['id']):012}.jpg"
    picture = Picture(image["id"], str(file_name), image["width"], image["height"])
    listed = record["objects"]
    if isinstance(listed, dict):
        listed = [fields | {"id": int(key)} for key, fields in listed.items()]
    objects = tuple(_box(fields, image) for fields in listed)
    require_playable(picture, objects)
    target = _target(record, objects)
    if len(record["qas"]) > MAX_TURNS:
        raise InputError(f"game {record['id']} has more than {MAX_TURNS} questions")
    status = record["status"].strip().lower()
    if status not in STATUSES:
        raise InputError(f"the status {record['status']!r} is none of {', '.join(STATUSES)}")
    return Game(
        id=int(record["id"]),
        picture=picture,
        objects=interned.setdefault(objects, objects),
        target=target,
        turns=tuple(map(_turn, record["qas"])),
        status=status,
        players=str(record.get("players", "human")),
        split=split,
    )


def _box(fields: dict[str, Any], image: dict[str, Any]) -> Box:
    known = {key: fields[key] for key in ("bbox", "id", "category_id", "area") if key in fields}
    annotation = msgspec.convert(known, Annotation, strict=False)
    category = fields["category"].strip()
    kind = fields.get("supercategory", "").strip()
    return box_of(annotation, image, category, kind, outline_of(fields.get("segment")))


def _target(record: dict[str, Any], objects: Objects) -> int:
    ids = [str(box.id) for box in objects]
    wanted = str(record.get("object_id"))
    if ids.count(wanted) != 1:
        cause = "is not among" if wanted not in ids else "stands twice among"
        raise InputError(f"the target of game {record['id']}, {wanted}, {cause} its objects")
    return ids.index(wanted)


def _turn(pair: dict[str, str]) -> Turn:
    keys = ("q", "a") if "q" in pair else ("question", "answer")
    question, answer = (pair[key] for key in keys)
    require_short(question)
    answer = answer.strip().title()
    if answer not in ANSWERS:
        raise InputError(f"the answer {answer!r} is none of {', '.join(ANSWERS)}")
    return question.strip(), ANSWERS.index(answer)


def require_short(question: str) -> None:
    """Refuse a question that is over the limit."""
    if len(question) > MAX_CHARACTERS:
        raise InputError(f"a question has more than {MAX_CHARACTERS:,} characters")


def require_playable(picture: Picture, objects: Sequence[Box]) -> None:
    """Refuse a scene with too few objects, too many, or one outside the picture."""
    if not 2 <= len(objects) <= MAX_OBJECTS:
        cause = f"a game needs 2 to {MAX_OBJECTS} objects, and it has {len(objects)}"
        raise InputError(f"{picture.file_name}: {cause}")
    for box in objects:
        reach = max(-box.left, -box.top, box.left + box.width - 1, box.top + box.height - 1)
        if reach > OVERHANG or min(picture.width, picture.height) <= 0:
            where = f"{picture.file_name}, which is {picture.width} by {picture.height}"
            raise InputError(
                f"the {box.category} at {in_pixels(box, picture)} lies outside {where}"
            )


def in_pixels(box: Box, picture: Picture) -> list[float]:
    """Return a box as COCO writes it: left, top, width and height."""
    shares = (box.left, box.top, box.width, box.height)
    sides = (picture.width, picture.height, picture.width, picture.height)
    return [round(share * side, 2) for share, side in zip(shares, sides, strict=True)]


def as_record(game: Game) -> dict[str, Any]:
    """Return a game in the official layout, with `players` and each `supercategory` besides."""
    picture = game.picture
    image = {
        "id": picture.id,
        "file_name": picture.file_name,
        "coco_url": "",
        "width": picture.width,
        "height": picture.height,
    }
    objects = [
        {
            "id": box.id,
            "category": box.category,
            "category_id": box.category_id,
            "supercategory": box.kind,
            "bbox": in_pixels(box, picture),
            "area": box.area,
            "segment": json.loads(box.outline),
        }
        for box in game.objects
    ]
    qas = [
        {"id": number, "question": question, "answer": ANSWERS[answer]}
        for number, (question, answer) in enumerate(game.turns, game.id * MAX_TURNS)
    ]
    return {
        "id": game.id,
        "status": game.status,
        "players": game.players,
        "object_id": game.objects[game.target].id,
        "qas": qas,
        "image": image,
        "objects": objects,
    }
