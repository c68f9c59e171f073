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
from .corpus import prepared
from .models.batches import GameExample
from .players import WITNESS, Players
from .recipe import DecoderName
from .scores import PlayedGame

LABELS = {"questioner": "supervised", "reinforce": "reinforce"}


def own_corpus(players: Players) -> Dataset:
    """The dataset that the run was trained on, unless it has changed since."""
    dataset = prepared(players.recipe, players.recipe.data)
    players.run.require_data(dataset.facts["digest"], players.recipe.data)
    return dataset


class GameEvaluator:
    """The run's own test split, or what it has not met of other data."""

    def __init__(self, players: Players, data: Sequence[Path] = (), seed: int = 0) -> None:
        self.players = players
        self.seed = seed
        self.started = time.monotonic()
        self.paths = tuple(path.resolve() for path in data) or players.recipe.data
        self.is_own = self.paths == players.recipe.data
        self.outcomes = list[PlayedGame]()
        self.met = read_tensors(players.run.folder / MET)[0]["marks"]
        self.dataset = own_corpus(players) if self.is_own else self._other(given_only=False)
        rows = self._unmet(self.dataset, self.dataset.test if self.is_own else None)
        if not len(rows):
            raise InputError(f"{', '.join(map(str, self.paths))}: the run has met every scene")
        self.samples = self._samples(self.dataset, rows)

    @property
    def seconds(self) -> float:
        """Since it was made."""
        return time.monotonic() - self.started

    def _other(self, given_only: bool) -> Dataset:
        seen = self.players.lexicon.facts["seen"]
        recipe = replace(self.players.recipe, features=seen, games="auto")
        return prepared(recipe, self.paths, given_only)

    def _unmet(self, dataset: Dataset, rows: Array | None = None) -> Array:
        """Those of a named test split come first."""
        rows = (
            np.concatenate([dataset.test, dataset.validation, dataset.train])
            if rows is None
            else rows
        )
        return rows[~np.isin(dataset.index["group"][rows], self.met)]

    def _samples(self, dataset: Dataset, rows: Array) -> list[GameExample]:
        limit = self.players.recipe.test_games
        rows = rows[:limit]
        # Scripted games of one scene would not be independent trials.
        limit = min(limit, len(rows)) if dataset.facts["players"] == [SCRIPTED] else limit
        return self.players.lexicon.samples(dataset, rows)[:limit]

    def score(self, all_decoders: bool = False) -> dict[str, Any]:
        """All the scores that the run's stages allow. The first with an interval is its measure."""
        players = self.players
        written_by = " and ".join(self.dataset.facts["players"])
        where = ", ".join(path.name for path in self.paths) or "drawn scenes"
        facts: dict[str, Any] = {"data": f"{written_by} games, {where}", "n": len(self.samples)}
        facts |= {"trained_on": " and ".join(players.lexicon.facts["players"]) + " games"}
        facts |= {"decoder": players.recipe.decoder}
        if players.has("oracle", "guesser", "questioner"):
            facts |= self._self_play(all_decoders)
        facts |= self._recorded(self.samples)
        if self.dataset.facts.get("given_are_a_test"):
            given = self._other(given_only=True)
            facts |= self._recorded(self._samples(given, self._unmet(given)))
        measures = [key.removesuffix("_ci95") for key in facts if key.endswith("_ci95")]
        if not measures:
            raise InputError(f"{players.run.folder} has nothing to score on these games")
        return {"measure": measures[0], **facts}

    def _recorded(self, samples: list[GameExample]) -> dict[str, Any]:
        """How well each player follows games as they were written, by script or by people."""
        games = scores.successful(samples)
        scripted = [sample for sample in games if sample.game.players != "human"]
        human = [sample for sample in games if sample.game.players == "human"]
        facts = self._accuracies(scripted, "on_scripted") if scripted else {}
        if human:
            facts |= self._accuracies(human, "accuracy")
            facts["human_games"] = len(human)
            facts["human_questions"] = sum(len(sample.game.turns) for sample in human)
        return facts

    def _accuracies(self, games: list[GameExample], suffix: str) -> dict[str, Any]:
        players = self.players
        facts: dict[str, Any] = {}
        if players.has("oracle"):
            answers = scores.right_answers(players, "oracle", games)
            facts |= resampled(f"oracle_{suffix}", answers, ratio)
        if players.has("guesser"):
            right = int(scores.right_guesses(players, "guesser", games)[:, 0].sum())
            facts[f"guesser_{suffix}"] = right / len(games)
            facts[f"guesser_{suffix}_ci95"] = list(wilson(right, len(games)))
        if players.has("questioner") and not players.has("oracle", "guesser"):
            losses = scores.word_losses(players, "questioner", games)
            facts |= resampled("perplexity", losses, lambda total: np.exp(ratio(total)))
        return facts

    def _self_play(self, all_decoders: bool) -> dict[str, Any]:
        """Each questioner plays in each kind of scene, and with each oracle."""
        players = self.players
        recipe = players.recipe
        scenes = {"new images": self.samples}
        if self.is_own:
            scenes["new objects"] = self._new_objects()
        decoders = get_args(DecoderName) if all_decoders else [recipe.decoder]
        trials = [(name, name, decoder, "oracle") for name in scenes for decoder in decoders]
        trials.append(("scripted oracle", "new images", recipe.decoder, SCRIPTED))
        if players.has(WITNESS):
            trials.append(("second oracle", "new images", recipe.decoder, WITNESS))

        table = {}
        recorded = [sample.game for sample in self.samples]
        topics = {"recorded": scores.topics_of(recorded, players.lexicon)}
        for part in filter(players.has, LABELS):
            for label, name, decoder, oracle in trials:
                decoding = recipe.decoding(decoder)
                played = [
                    *scores.self_play(players, part, scenes[name], decoding, oracle, self.seed)
                ]
                table[f"{LABELS[part]}, {label}, {decoder}"] = scores.summary_of(played)
                if (label, decoder) == ("new images", recipe.decoder):
                    games = [outcome.game for outcome in played]
                    topics[LABELS[part]] = scores.topics_of(games, players.lexicon)
                    self.outcomes = played
        return self._headlines(table) | {"self_play": table, "kinds_of_question": topics}

    def _headlines(self, table: dict[str, dict[str, Any]]) -> dict[str, Any]:
        """The best questioner's score, and beside it the success of the other trials."""
        best = LABELS[self.players.best_questioner]
        decoder = self.players.recipe.decoder
        facts = {**table[f"{best}, new images, {decoder}"], "questioner_sees": self._sight()}
        rows = {"supervised_success": "supervised, new images"} if best == "reinforce" else {}
        rows["new_objects_success"] = f"{best}, new objects"
        rows["scripted_oracle_success"] = f"{best}, scripted oracle"
        rows["second_oracle_success"] = f"{best}, second oracle"
        for key, row in rows.items():
            if summary := table.get(f"{row}, {decoder}"):
                facts[key] = summary["success"]
                facts[f"{key}_ci95"] = summary["success_ci95"]
        return facts

    def _sight(self) -> str:
        sees = self.players.recipe.questioner.sees
        seen = self.players.lexicon.facts["seen"]
        image = "a summary of the boxes" if seen == "boxes" else "the photo"
        boxes = {"detections": "simulated detections", "candidates": "the candidates' boxes"}
        return {**boxes, "image": image}.get(sees, sees)

    def _new_objects(self) -> list[GameExample]:
        """Training scenes, each with a target drawn afresh."""
        rng = np.random.default_rng([self.seed, 1])
        count = len(self.samples)
        rows = rng.permutation(self.dataset.train)[:count]
        return [
            GameExample(replace(game, target=int(rng.integers(len(game.objects)))), view)
            for game, view in self.players.lexicon.samples(self.dataset, rows)[: len(rows)]
        ]

    def examples(self) -> list[dict[str, str]]:
        """A few of the games that `score` played, as text."""
        return [
            {
                "target": f"a {game.objects[game.target].category}, of {len(game.objects)} objects",
                "dialogue": "  ".join(f"{text} {ANSWERS[answer]}." for text, answer in game.turns),
                "guess": "right" if game.status == "success" else "wrong",
            }
            for game in (outcome.game for outcome in self.outcomes[:3])
        ]
