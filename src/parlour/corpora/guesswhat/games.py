"""GuessWhat?! games (de Vries et al. 2017): read in both official layouts, written in the first."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import msgspec

from parlour.archives.archive import Entry, walk
from parlour.corpora.coco import Box, Note, Picture, box_of, outline_of
from parlour.corpora.records import split_in
from parlour.errors import InputError

ANSWERS = ("Yes", "No", "N/A")
YES, NO, NOT_APPLICABLE = range(3)
STATUSES = ("success", "failure", "incomplete")
MAX_OBJECTS, MAX_TURNS, MAX_CHARACTERS = 100, 200, 1_000
OVERHANG = 0.02  # of the picture's side; COCO's boxes stick out by a pixel or so

Turn = tuple[str, int]  # a question as typed, and its answer


@dataclass(frozen=True, slots=True)
class Game:
    id: int
    picture: Picture
    objects: tuple[Box, ...]
    target: int  # its place among the objects
    turns: tuple[Turn, ...] = ()
    status: str = "incomplete"
    players: str = "human"  # or else who wrote the dialogue, such as "scripted"
    split: str = ""


def game_files(paths: Sequence[Path]) -> Iterator[Entry]:
    return filter(has_games, walk(paths, [".jsonl", ".json"]))


def has_games(entry: Entry) -> bool:
    first_line = entry.glance().lstrip().split(b"\n")[0]
    return (
        first_line[:1] == b"{"
        and re.search(rb'"qas"\s*:\s*\[', first_line) is not None
        and (b'"objects"' in first_line or b'"object_id"' in first_line)
    )


def read_games(paths: Sequence[Path]) -> Iterator[Game]:
    """Games that have the same objects share them in memory."""
    met: dict[tuple[Box, ...], tuple[Box, ...]] = {}
    for entry in game_files(paths):
        game_of = partial(_game, split=split_in(PurePath(entry.place).name), met=met)
        yield from entry.records("not a GuessWhat?! game", game_of)


def _game(record: dict[str, Any], split: str, met: dict[Any, tuple[Box, ...]]) -> Game:
    if "picture" in record:
        record["id"] = record["dialogue_id"]
        record["image"] = record["picture"] | {"id": record["picture_id"]}
    image, listed = record["image"], record["objects"]
    if isinstance(listed, dict):
        listed = [note | {"id": int(key)} for key, note in listed.items()]
    file_name = image.get("file_name") or f"{int(image['id']):012}.jpg"
    picture = Picture(image["id"], str(file_name), image["width"], image["height"])
    objects = tuple(_box(note, image) for note in listed)
    require_playable(picture, objects)
    ids, wanted = [str(box.id) for box in objects], str(record.get("object_id"))
    if ids.count(wanted) != 1:
        cause = "is not among" if wanted not in ids else "stands twice among"
        raise InputError(f"the target of game {record['id']}, {wanted}, {cause} its objects")
    if len(record["qas"]) > MAX_TURNS:
        raise InputError(f"game {record['id']} has more than {MAX_TURNS} questions")
    if (status := record["status"].strip().lower()) not in STATUSES:
        raise InputError(f"the status {record['status']!r} is none of {', '.join(STATUSES)}")
    turns, players = tuple(map(_turn, record["qas"])), str(record.get("players", "human"))
    objects = met.setdefault(objects, objects)
    return Game(
        int(record["id"]), picture, objects, ids.index(wanted), turns, status, players, split
    )


def _box(note: dict[str, Any], image: dict[str, Any]) -> Box:
    names = note["category"].strip(), note.get("supercategory", "").strip()
    known = {key: note[key] for key in ("bbox", "id", "category_id", "area") if key in note}
    return box_of(
        msgspec.convert(known, Note, strict=False), image, *names, outline_of(note.get("segment"))
    )


def _turn(pair: dict[str, str]) -> Turn:
    question, answer = (pair["q"], pair["a"]) if "q" in pair else (pair["question"], pair["answer"])
    require_short(question)
    if (answer := answer.strip().title()) not in ANSWERS:
        raise InputError(f"the answer {answer!r} is none of {', '.join(ANSWERS)}")
    return question.strip(), ANSWERS.index(answer)


def require_short(question: str) -> None:
    if len(question) > MAX_CHARACTERS:
        raise InputError(f"a question has more than {MAX_CHARACTERS:,} characters")


def require_playable(picture: Picture, objects: Sequence[Box]) -> None:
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
    shares, sides = (box.left, box.top, box.width, box.height), [picture.width, picture.height] * 2
    return [round(share * side, 2) for share, side in zip(shares, sides, strict=True)]


def as_record(game: Game) -> dict[str, Any]:
    """The official keys, with `players` and each object's `supercategory` besides."""
    picture = game.picture
    image = {"id": picture.id, "file_name": picture.file_name, "coco_url": ""}
    objects = [
        {"id": box.id, "category": box.category, "category_id": box.category_id}
        | {"supercategory": box.kind, "bbox": in_pixels(box, picture), "area": box.area}
        | {"segment": json.loads(box.outline)}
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
        "image": image | {"width": picture.width, "height": picture.height},
        "objects": objects,
    }
