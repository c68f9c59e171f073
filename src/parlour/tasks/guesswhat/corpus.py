"""Scenes with their games, given or scripted, prepared once and split by image."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from itertools import islice
from pathlib import Path, PurePath

from msgspec import structs

from parlour.arrays import Array
from parlour.corpora import coco
from parlour.corpora.coco import Box, Picture, Scene, scene_id
from parlour.corpora.dataset import SPLITS, Dataset, Facts, Item
from parlour.corpora.guesswhat import Game, as_record, read_games
from parlour.corpora.records import split_in
from parlour.errors import InputError
from parlour.files import writing_lines
from parlour.nets.images import photo_features
from parlour.tasks.guesswhat.script.players import MIN_OBJECTS, games_in

from .recipe import GuessWhat
from .scenes.drawings import DRAWINGS, drawn_scene
from .scenes.pictures import looks, photo_files, photos_of

ENOUGH_GAMES = 1_000  # fewer, given beside COCO's boxes, are a test
Scenes = dict[str, list[Game]]  # by scene id; a scene's games have one picture and one split


def prepared(recipe: GuessWhat, paths: Sequence[Path], given_only: bool = False) -> Dataset:
    """An item is a scene with all its games. Its numbers are of the photo, and then each crop."""
    features = recipe.features if recipe.seeing_image() else "none"
    crops = "crop" in recipe.oracle.inputs
    games = "given" if given_only else recipe.games
    stores = coco.nearby(paths) if features in ("auto", "photos") else []

    def read(facts: Facts) -> Iterator[Item]:
        scenes = scenes_in(paths, games, recipe.games_per_scene, facts)
        facts["players"] = sorted({game.players for own in scenes.values() for game in own})
        facts["seen"] = features
        if features in ("auto", "photos"):
            at_hand = {name for name, _ in photo_files(paths, scenes)} if paths else {*scenes}
            facts["seen"] = _seen(features, crops, scenes, at_hand)
        if facts["seen"] != "photos":
            yield from map(_item, scenes.values())
            return
        look = photo_features(recipe.model)
        for name, photo in photos_of(paths, scenes, facts["notes"]):
            numbers = looks(look, photo, scenes[name][0].objects, crops)
            yield _item(scenes[name], numbers)

    key = ("guesswhat", games, recipe.games_per_scene, features, stores and (recipe.model, crops))
    return Dataset.of((*key, paths or (recipe.model, crops)), [*paths, *stores], read)


def scenes_in(paths: Sequence[Path], games: str, games_per_scene: int, facts: Facts) -> Scenes:
    """The games that the paths hold, or scripted ones, as `--games` asks."""
    if not paths:
        return scripted(map(drawn_scene, range(DRAWINGS)), games_per_scene)
    given = _by_scene(read_games(paths))
    count = sum(map(len, given.values()))
    wants_given = games == "given" or (games == "auto" and count >= ENOUGH_GAMES)
    boxed = [] if wants_given else coco.read_scenes(paths, outlines=True)
    if scenes := scripted((s for s in boxed if s.id not in given), games_per_scene):
        facts["notes"].append(f"Scripted players wrote the games, in {len(scenes):,} scenes")
        if given:
            facts["given_are_a_test"] = True
            facts["notes"].append(
                f"The {count:,} given games are a test; their scenes are left out"
            )
        return scenes
    if given and games != "scripted":
        return given
    no_games = "no GuessWhat?! games"
    no_boxes = f"no COCO image with {MIN_OBJECTS} or more boxes"
    wanted = {"given": no_games, "scripted": no_boxes, "auto": f"{no_games}, and {no_boxes}"}[games]
    raise InputError(f"{', '.join(map(str, paths))}: {wanted}")


def _most_held_out(splits: Iterable[str]) -> str:
    return max(splits, key=SPLITS.index, default="")


def _by_scene(games: Iterable[Game]) -> Scenes:
    scenes: Scenes = {}
    for game in games:
        own = scenes.setdefault(scene_id(game.picture.file_name), [])
        if own and own[0].objects != game.objects:
            game = _among(own[0], game)
        own.append(game)
    for own in scenes.values():
        own[0] = replace(own[0], split=_most_held_out(game.split for game in own))
    return scenes


def _among(first: Game, game: Game) -> Game:
    """Games of one image may list its objects in different orders."""
    if {*first.objects} != {*game.objects}:
        cause = f"games {first.id} and {game.id} give it different objects"
        raise InputError(f"{game.picture.file_name}: {cause}")
    return replace(
        game, objects=first.objects, target=first.objects.index(game.objects[game.target])
    )


def scripted(scenes: Iterable[Scene], count: int) -> Scenes:
    """So many scripted games in each scene that has enough objects."""
    found: Scenes = {}
    for scene in scenes:
        split = _most_held_out(split_in(PurePath(place).name) for place in scene.boxed_in)
        first = len(found) * count
        if games := [replace(g, id=first + g.id, split=split) for g in games_in(scene, count)]:
            found.setdefault(scene.id, games)
    return found


def write_scripted(paths: Sequence[Path], games_per_scene: int, folder: Path) -> None:
    """A file for each split that the files of boxes are named after, as the official ones are."""
    scenes = scenes_in(paths, "scripted", games_per_scene, {"notes": []})
    for split in {games[0].split for games in scenes.values()}:
        name = ".".join(
            filter(None, ["guesswhat", split.replace("validation", "valid"), "jsonl.gz"])
        )
        with writing_lines(folder / name, compressed=True) as file:
            for games in scenes.values():
                file.writelines(json.dumps(as_record(g)) + "\n" for g in games if g.split == split)


def _seen(features: str, crops: bool, scenes: Scenes, at_hand: set[str]) -> str:
    if features == "auto" and not crops and 2 * len(at_hand) <= len(scenes):
        return "boxes"
    if missing := [*islice((name for name in scenes if name not in at_hand), 1)]:
        lacking = f"{len(scenes) - len(at_hand):,} of {len(scenes):,} scenes have no photo"
        cure = "add the photos to --data" + ("" if crops else ", or use --features boxes")
        raise InputError(f"{scenes[missing[0]][0].picture.file_name} is missing: {lacking}; {cure}")
    return "photos"


def _item(games: list[Game], numbers: Array | None = None) -> Item:
    first = games[0]
    fields = [*map(structs.astuple, first.objects)]
    played = [(game.id, game.target, game.turns, game.status, game.players) for game in games]
    text = json.dumps([astuple(first.picture), fields, played])
    return Item(text, scene_id(first.picture.file_name), first.split, numbers)


def games_at(dataset: Dataset, row: int) -> list[Game]:
    """The games of one item of a prepared dataset."""
    picture, fields, played = json.loads(dataset.text(row))
    scene = Picture(*picture), tuple(Box(*box) for box in fields)
    return [
        Game(number, *scene, target, tuple((sys.intern(q), a) for q, a in turns), status, players)
        for number, target, turns, status, players in played
    ]
