"""A run's page: its scores, its learning curves, and games drawn on their pictures."""

from importlib.resources import files
from typing import Any

from PIL.Image import Image

from parlour.corpora.coco import scene_id
from parlour.corpora.guesswhat import ANSWERS
from parlour.runs.measures import summarise
from parlour.runs.plots import stage_curves
from parlour.runs.report import Section, rendered, write_report

from .evaluate import GameEvaluator
from .players import PARTS
from .scenes.pictures import data_address, photo_files, photos_of, polygons_of
from .scores import PlayedGame

SHOWN = 8
LONGEST_SIDE = 480


def write_game_report(evaluator: GameEvaluator, scores: dict[str, Any]) -> None:
    """Write report.html, from an evaluator that has given these scores."""
    players = evaluator.players
    run = evaluator.players.run
    parts = [part for part in PARTS if players.has(part)]
    histories = {part: run.stage(part).read_metrics() for part in parts}
    rows = []
    for part in parts:
        facts = run.stage(part).result or {}
        weights = sum(weight.numel() for weight in players[part].parameters())
        counts = (facts["updates"], facts["kept"]["updates"], weights, round(facts["seconds"]))
        rows.append([part, *(f"{count:,}" for count in counts)])
    training = Section("Training", ("stage", "updates", "kept", "weights", "seconds"), rows)
    page = (files(__package__) / "games.html").read_text("utf-8")
    gallery = rendered(page, games=_drawn_games(evaluator))
    sections = [*summarise(scores, []), training]
    write_report(
        run.report,
        f"GuessWhat?!, trained on {scores['trained_on']}",
        sections,
        stage_curves(histories),
        gallery,
    )


def _drawn_games(evaluator: GameEvaluator) -> list[dict[str, Any]]:
    """The first few, whether won or lost, favouring those that have a photo."""
    by_scene = {scene_id(o.game.picture.file_name): o for o in evaluator.outcomes}
    pictured = {name for name, _ in photo_files(evaluator.paths, by_scene)}
    chosen = sorted(by_scene, key=lambda name: name not in pictured)[:SHOWN]
    photos = dict(photos_of(evaluator.paths, chosen, notes=[]))
    return [_drawn_game(by_scene[name], photos.get(name)) for name in chosen]


def _drawn_game(outcome: PlayedGame, photo: Image | None) -> dict[str, Any]:
    game = outcome.game
    beliefs = outcome.beliefs
    guess = int(beliefs[-1].argmax())
    objects = [
        {"polygons": polygons_of(box, game.picture), "category": box.category, "belief": belief}
        | {"is_target": place == game.target, "is_guess": place == guess}
        for place, (box, belief) in enumerate(zip(game.objects, beliefs[-1].tolist(), strict=True))
    ]
    turns = [
        {"question": question, "answer": ANSWERS[answer], "belief": float(belief)}
        for (question, answer), belief in zip(game.turns, beliefs[1:, game.target], strict=True)
    ]
    return {
        "picture": game.picture,
        "photo": photo and data_address(photo, LONGEST_SIDE),
        "objects": sorted(objects, key=lambda o: (o["is_target"], o["is_guess"])),
        "target": game.objects[game.target].category,
        "is_won": outcome.is_won,
        "turns": turns,
    }
