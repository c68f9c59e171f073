"""Measure DETR's mistakes on COCO's photos, and play GuessWhat?! there on what it really finds."""

from typing import NamedTuple

import numpy as np
from recipes import run_of
from timing import flags, heading, report, scored

from parlour.corpora.coco import Box, scene_id
from parlour.nets.detector import Detector
from parlour.runs.folder import Run
from parlour.tasks.guesswhat import scores
from parlour.tasks.guesswhat.corpus import scenes_in
from parlour.tasks.guesswhat.evaluate import GameEvaluator
from parlour.tasks.guesswhat.players import Players
from parlour.tasks.guesswhat.recipe import CONFIDENCE, DETR
from parlour.tasks.guesswhat.scenes.detections import FOUND, kept, size_class
from parlour.tasks.guesswhat.scenes.geometry import overlap
from parlour.tasks.guesswhat.scenes.pictures import photos_of

MATCH = 0.5  # the overlap at which COCO counts a box as found


class Pair(NamedTuple):
    true: Box
    found: Box


def matched(objects, found):
    """Each box, the surest first, takes the free object that it overlaps most."""
    free = list(objects)
    pairs = []
    false_alarms = []
    for box in found:
        nearest = max(free, key=lambda true: overlap(true, box), default=None)
        if nearest and overlap(nearest, box) >= MATCH:
            free.remove(nearest)
            pairs.append(Pair(nearest, box))
        else:
            false_alarms.append(box)
    return pairs, false_alarms


def edge_errors(true, found):
    left = (found.left - true.left) / true.width
    top = (found.top - true.top) / true.height
    return left, top, left + found.width / true.width - 1, top + found.height / true.height - 1


def measure(scenes, detections):
    objects = []
    pairs = []
    familiar = []
    for name, found in detections.items():
        true = scenes[name][0].objects
        hits, false_alarms = matched(true, found)
        objects += true
        pairs += hits
        familiar += [box.category in {t.category for t in true} for box in false_alarms]
    heading("Class of size", "Objects", "Found", "Blur")
    for size in range(len(FOUND)):
        count = sum(size_class(box) == size for box in objects)
        errors = [edge_errors(*pair) for pair in pairs if size_class(pair.true) == size]
        report(size, count, f"{len(errors) / count:.2f}", f"{np.std(errors):.3f}")
    heading("Photos", "Misnamed", "False alarms for each object", "Of a category in the scene")
    misnamed = np.mean([true.category != found.category for true, found in pairs])
    rates = misnamed, len(familiar) / len(objects), np.mean(familiar)
    report(len(detections), *(f"{rate:.3f}" for rate in rates))


def play(run, paths, detections):
    players = Players(Run(run))
    samples = GameEvaluator(players, paths).samples

    def score(label):
        played = scores.self_play(players, "reinforce", samples, players.recipe.decoding())
        summary = scores.summary_of([*played])
        report(label, scored(summary), f"{summary['repeat_share']:.3f}")

    heading("The questioner sees", "Score", "Games with a repeat")
    score("Simulated detections")
    for game, view in samples:
        players.lexicon.detect(view, detections[scene_id(game.picture.file_name)])
    score("DETR's own")


if __name__ == "__main__":
    args = flags(__doc__)
    paths = [args.data / "coco/instances_photos.json"]
    scenes = scenes_in(paths, "scripted", 1, {"notes": []})
    detector = Detector(DETR)
    photos = photos_of(paths, scenes, [])
    detections = {name: kept(detector(photo, CONFIDENCE)) for name, photo in photos}
    measure(scenes, detections)
    play(run_of("guesswhat", args), paths, detections)
