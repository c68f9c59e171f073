"""The analyses of de Vries et al. (2017), of any set of games."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from parlour.runs.intervals import wilson

from .games import ANSWERS, Game

MAX_TURNS, MAX_OBJECTS, CELLS = 10, 20, 5  # later turns and fuller scenes count with the last
COMMON_WORDS = {"is", "it", "the", "a", "an", "on", "in", "of", "to", "this", "that", "object"}
Table = dict[str, dict[str, Any]]


def analyse(games: Iterable[Game]) -> tuple[dict[str, Any], dict[str, Table]]:
    """Counts, and tables. A game that was left incomplete is neither a success nor a failure."""
    counts = {name: Counter[str]() for name in ("splits", "players", "statuses", "answers")}
    questions, answers, words = (defaultdict[int, Counter[Any]](Counter) for _ in range(3))
    wins = {name: defaultdict[Any, Counter[bool]](Counter) for name in ("count", "size", "place")}
    images = set()
    for game in games:
        images.add(game.picture.file_name)
        for name, value in zip(
            counts, (game.split or "none", game.players, game.status), strict=False
        ):
            counts[name][value] += 1
        for turn, (question, answer) in enumerate(game.turns, 1):
            counts["answers"][ANSWERS[answer]] += 1
            answers[min(turn, MAX_TURNS)][ANSWERS[answer]] += 1
            words[min(turn, MAX_TURNS)].update(question.lower().replace("?", " ").split())
        if game.status != "incomplete":
            objects, box = min(len(game.objects), MAX_OBJECTS), game.objects[game.target]
            questions[objects][len(game.turns)] += 1
            centre = (box.top + box.height / 2, box.left + box.width / 2)
            place = tuple(1 + min(CELLS - 1, max(0, int(CELLS * share))) for share in centre)
            size = 4 ** int(math.log(max(1, box.area), 4))
            for name, key in zip(wins, (objects, size, place), strict=True):
                wins[name][key][game.status == "success"] += 1
    tables = {
        "questions_by_objects": {str(k): _mean(own) for k, own in sorted(questions.items())},
        "success_by_objects": _rates(wins["count"], "{}"),
        "success_by_area": _rates(wins["size"], "from {:,}"),
        "success_by_position": _rates(wins["place"], "row {0[0]}, column {0[1]}"),
        "answers_by_turn": {
            str(turn): {"n": own.total(), **{a: own[a] / own.total() for a in ANSWERS}}
            for turn, own in sorted(answers.items())
        },
        "words_by_turn": {
            str(turn): {"length": own.total() / answers[turn].total(), "commonest": _commonest(own)}
            for turn, own in sorted(words.items())
        },
    }
    totals = {"images": len(images), "questions": counts["answers"].total()}
    return totals | {name: dict(own) for name, own in counts.items()}, tables


def _mean(lengths: Counter[int]) -> dict[str, Any]:
    return {
        "n": lengths.total(),
        "questions": sum(k * n for k, n in lengths.items()) / lengths.total(),
    }


def _rates(groups: dict[Any, Counter[bool]], label: str) -> Table:
    return {
        label.format(key): {"n": own.total(), "success": own[True] / own.total()}
        | {"success_ci95": [*wilson(own[True], own.total())]}
        for key, own in sorted(groups.items())
    }


def _commonest(words: Counter[str]) -> list[str]:
    return [word for word, _ in words.most_common() if word not in COMMON_WORDS][:5]
