"""The analyses of de Vries et al. (2017), of any set of games."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from parlour.runs.intervals import wilson

from .games import ANSWERS, Game

LAST_TURN = 10  # later turns count with this one
FULLEST_SCENE = 20  # and scenes with more objects, with this many
CELLS = 5  # along each side of the picture
COMMON_WORDS = {"is", "it", "the", "a", "an", "on", "in", "of", "to", "this", "that", "object"}

Table = dict[str, dict[str, Any]]
Groups = defaultdict[Any, Counter[Any]]


def analyse(games: Iterable[Game]) -> tuple[dict[str, Any], dict[str, Table]]:
    """Return counts and tables. An incomplete game is neither a success nor a failure."""
    statistics = _GameStatistics()
    for game in games:
        statistics.add(game)
    return statistics.counts(), statistics.tables()


class _GameStatistics:
    def __init__(self) -> None:
        self.images: set[str] = set()
        self.totals: Groups = defaultdict(Counter)
        self.answers_by_turn: Groups = defaultdict(Counter)
        self.words_by_turn: Groups = defaultdict(Counter)
        self.lengths_by_objects: Groups = defaultdict(Counter)
        self.wins_by_objects: Groups = defaultdict(Counter)
        self.wins_by_area: Groups = defaultdict(Counter)
        self.wins_by_position: Groups = defaultdict(Counter)

    def add(self, game: Game) -> None:
        self.images.add(game.picture.file_name)
        self.totals["splits"][game.split or "none"] += 1
        self.totals["players"][game.players] += 1
        self.totals["statuses"][game.status] += 1
        for number, (question, answer) in enumerate(game.turns, 1):
            turn = min(number, LAST_TURN)
            self.totals["answers"][ANSWERS[answer]] += 1
            self.answers_by_turn[turn][ANSWERS[answer]] += 1
            self.words_by_turn[turn].update(question.lower().replace("?", " ").split())
        if game.status == "incomplete":
            return
        objects = min(len(game.objects), FULLEST_SCENE)
        target = game.objects[game.target]
        area = 4 ** int(math.log(max(1, target.area), 4))
        position = (_cell(target.top + target.height / 2), _cell(target.left + target.width / 2))
        is_won = game.status == "success"
        self.lengths_by_objects[objects][len(game.turns)] += 1
        self.wins_by_objects[objects][is_won] += 1
        self.wins_by_area[area][is_won] += 1
        self.wins_by_position[position][is_won] += 1

    def counts(self) -> dict[str, Any]:
        names = ("splits", "players", "statuses", "answers")
        counts = {"images": len(self.images), "questions": self.totals["answers"].total()}
        return counts | {name: dict(self.totals[name]) for name in names}

    def tables(self) -> dict[str, Table]:
        words = {
            str(turn): {
                "length": counts.total() / self.answers_by_turn[turn].total(),
                "commonest": _commonest(counts),
            }
            for turn, counts in sorted(self.words_by_turn.items())
        }
        return {
            "questions_by_objects": _table(self.lengths_by_objects, "{}", _mean_length),
            "success_by_objects": _table(self.wins_by_objects, "{}", _success),
            "success_by_area": _table(self.wins_by_area, "from {:,}", _success),
            "success_by_position": _table(
                self.wins_by_position, "row {0[0]}, column {0[1]}", _success
            ),
            "answers_by_turn": _table(self.answers_by_turn, "{}", _answer_shares),
            "words_by_turn": words,
        }


def _cell(share: float) -> int:
    return 1 + min(CELLS - 1, max(0, int(CELLS * share)))


def _table(groups: Groups, label: str, measure: Callable[[Counter[Any]], dict[str, Any]]) -> Table:
    return {
        label.format(key): {"n": counts.total(), **measure(counts)}
        for key, counts in sorted(groups.items())
    }


def _mean_length(lengths: Counter[int]) -> dict[str, Any]:
    return {"questions": sum(lengths.elements()) / lengths.total()}


def _success(wins: Counter[bool]) -> dict[str, Any]:
    interval = wilson(wins[True], wins.total())
    return {"success": wins[True] / wins.total(), "success_ci95": list(interval)}


def _answer_shares(answers: Counter[str]) -> dict[str, Any]:
    return {answer: answers[answer] / answers.total() for answer in ANSWERS}


def _commonest(words: Counter[str]) -> list[str]:
    return [word for word, _ in words.most_common() if word not in COMMON_WORDS][:5]
