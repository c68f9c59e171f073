"""Score a run on scenes that it has never met."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from parlour.arrays import Array
from parlour.corpora.dataset import Dataset
from parlour.corpora.guesswhat import ANSWERS
from parlour.errors import InputError
from parlour.runs.folder import MET
from parlour.runs.intervals import ratio, resampled, wilson
from parlour.runs.tensors import read_tensors
from parlour.tasks.guesswhat.script.players import SCRIPTED

from . import scores
from .board import Sample
from .corpus import prepared
from .players import WITNESS, Players
from .recipe import DecoderName
from .scores import Outcome

LABELS = {"questioner": "supervised", "reinforce": "reinforce"}


def own_corpus(players: Players) -> Dataset:
    shelf = prepared(players.recipe, players.recipe.data)
    players.run.require_data(shelf.facts["digest"], players.recipe.data)
    return shelf


class GameEvaluator:
    """The run's own test split, or what it has not met of other data."""

    def __init__(self, players: Players, data: Sequence[Path] = (), seed: int = 0) -> None:
        self.players, self.seed, self.started = players, seed, time.monotonic()
        self.paths = tuple(path.resolve() for path in data) or players.recipe.data
        self.is_own, self.outcomes = self.paths == players.recipe.data, list[Outcome]()
        self.met = read_tensors(players.run.folder / MET)[0]["marks"]
        self.shelf = own_corpus(players) if self.is_own else self._other(given_only=False)
        rows = self._unmet(self.shelf, self.shelf.test if self.is_own else None)
        if not len(rows):
            raise InputError(f"{', '.join(map(str, self.paths))}: the run has met every scene")
        self.samples = self._samples(self.shelf, rows)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def _other(self, given_only: bool) -> Dataset:
        seen = self.players.lexicon.facts["seen"]
        recipe = replace(self.players.recipe, features=seen, games="auto")
        return prepared(recipe, self.paths, given_only)

    def _unmet(self, shelf: Dataset, rows: Array | None = None) -> Array:
        """Those of a named test split come first."""
        rows = np.concatenate([shelf.test, shelf.validation, shelf.train]) if rows is None else rows
        return rows[~np.isin(shelf.index["group"][rows], self.met)]

    def _samples(self, shelf: Dataset, rows: Array) -> list[Sample]:
        most = self.players.recipe.test_games
        rows = rows[:most]
        # Scripted games of one scene would not be independent trials.
        most = min(most, len(rows)) if shelf.facts["players"] == [SCRIPTED] else most
        return self.players.lexicon.samples(shelf, rows)[:most]

    def score(self, all_decoders: bool = False) -> dict[str, Any]:
        players, written_by = self.players, " and ".join(self.shelf.facts["players"])
        where = ", ".join(path.name for path in self.paths) or "drawn scenes"
        facts: dict[str, Any] = {"data": f"{written_by} games, {where}", "n": len(self.samples)}
        facts |= {"trained_on": " and ".join(players.lexicon.facts["players"]) + " games"}
        facts |= {"decoder": players.recipe.decoder}
        if players.has("oracle", "guesser", "questioner"):
            facts |= self._self_play(all_decoders)
        facts |= self._recorded(self.samples)
        if self.shelf.facts.get("given_are_a_test"):
            given = self._other(given_only=True)
            facts |= self._recorded(self._samples(given, self._unmet(given)))
        measures = [key.removesuffix("_ci95") for key in facts if key.endswith("_ci95")]
        if not measures:
            raise InputError(f"{players.run.folder} has nothing to score on these games")
        return {"measure": measures[0], **facts}

    def _recorded(self, samples: list[Sample]) -> dict[str, Any]:
        """How well each player follows games as they were written."""
        players, facts = self.players, dict[str, Any]()
        for is_human in (False, True):
            games = [
                s for s in scores.successful(samples) if (s.game.players == "human") == is_human
            ]
            name = "{}_accuracy" if is_human else "{}_on_scripted"
            if games and players.has("oracle"):
                facts |= resampled(
                    name.format("oracle"), scores.right_answers(players, "oracle", games), ratio
                )
            if games and players.has("guesser"):
                right, key = (
                    int(scores.right_guesses(players, "guesser", games)[:, 0].sum()),
                    name.format("guesser"),
                )
                facts |= {key: right / len(games), f"{key}_ci95": [*wilson(right, len(games))]}
            if games and players.has("questioner") and not players.has("oracle", "guesser"):
                losses = scores.word_losses(players, "questioner", games)
                facts |= resampled("perplexity", losses, lambda total: np.exp(ratio(total)))
            if games and is_human:
                facts["human_games"] = len(games)
                facts["human_questions"] = sum(len(sample.game.turns) for sample in games)
        return facts

    def _self_play(self, all_decoders: bool) -> dict[str, Any]:
        players, recipe, best = self.players, self.players.recipe, self.players.best_questioner
        scenes = {"new images": self.samples}
        if self.is_own:
            scenes["new objects"] = self._new_objects()
        table, recorded = {}, [sample.game for sample in self.samples]
        topics = {"recorded": scores.topics_of(recorded, players.lexicon)}
        oracles = {SCRIPTED: "scripted oracle", WITNESS: "second oracle"}
        if not players.has(WITNESS):
            del oracles[WITNESS]
        for part in filter(players.has, LABELS):
            decoders = get_args(DecoderName) if all_decoders else [recipe.decoder]
            trials = [(name, name, decoder, "oracle") for name in scenes for decoder in decoders]
            trials += [(label, "new images", recipe.decoder, o) for o, label in oracles.items()]
            for label, name, decoder, oracle in trials:
                decoding = recipe.decoding(decoder)
                played = [
                    *scores.self_play(players, part, scenes[name], decoding, oracle, self.seed)
                ]
                table[f"{LABELS[part]}, {label}, {decoder}"] = scores.summary_of(played)
                if (label, decoder) == ("new images", recipe.decoder):
                    topics[LABELS[part]] = scores.topics_of(
                        [o.game for o in played], players.lexicon
                    )
                    self.outcomes = played
        facts = {
            **table[f"{LABELS[best]}, new images, {recipe.decoder}"],
            "questioner_sees": self._sight(),
        }
        for key, row in (
            ("supervised_success", "supervised, new images" * (best == "reinforce")),
            ("new_objects_success", f"{LABELS[best]}, new objects"),
            ("scripted_oracle_success", f"{LABELS[best]}, scripted oracle"),
            ("second_oracle_success", f"{LABELS[best]}, second oracle"),
        ):
            if own := table.get(f"{row}, {recipe.decoder}"):
                facts |= {key: own["success"], f"{key}_ci95": own["success_ci95"]}
        return facts | {"self_play": table, "kinds_of_question": topics}

    def _sight(self) -> str:
        sees, seen = self.players.recipe.questioner.sees, self.players.lexicon.facts["seen"]
        image = "a summary of the boxes" if seen == "boxes" else "the photo"
        return {"candidates": "the candidates' boxes", "image": image}.get(sees, sees)

    def _new_objects(self) -> list[Sample]:
        """Training scenes, each with a target drawn afresh."""
        rng, count = np.random.default_rng([self.seed, 1]), len(self.samples)
        rows = rng.permutation(self.shelf.train)[:count]
        return [
            Sample(replace(game, target=int(rng.integers(len(game.objects)))), view)
            for game, view in self.players.lexicon.samples(self.shelf, rows)[: len(rows)]
        ]

    def examples(self) -> list[dict[str, str]]:
        return [
            {
                "target": f"a {game.objects[game.target].category}, of {len(game.objects)} objects",
                "dialogue": "  ".join(f"{text} {ANSWERS[answer]}." for text, answer in game.turns),
                "guess": "right" if game.status == "success" else "wrong",
            }
            for game in (outcome.game for outcome in self.outcomes[:3])
        ]
