"""Train a run's stages to their ends, from wherever they stand, and score it."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.learn.checkpoint import Point
from parlour.learn.learner import Learner, Progress
from parlour.learn.recipe import Callback, Result
from parlour.learn.rl.reinforce import Reinforce
from parlour.learn.supervised import Supervised
from parlour.learn.trainer import Trainer, Validation
from parlour.nets.arithmetic import autocast, dtype_of, keep_freed_memory
from parlour.runs.folder import Run

from . import scores
from .evaluate import GameEvaluator, own_corpus
from .models.batches import GameExample
from .models.encoders import QuestionEncoder, plain
from .players import PARTS, WITNESS, Players
from .recipe import GuessWhat
from .report import write_game_report
from .self_play import SelfPlayer


class Stages:
    """The networks of a run, which the trainer is given one after another."""

    def __init__(self, run: Run, recipe: GuessWhat, callback: Callback) -> None:
        self.players = Players(run)
        self.recipe = recipe
        self.callback = callback
        self.dataset = own_corpus(self.players)
        wanted: set[str] = set(recipe.stages)
        if "reinforce" in wanted:
            wanted.add(WITNESS)
        self.parts = [part for part in PARTS if part in wanted]

    @cached_property
    def training(self) -> list[GameExample]:
        """Every game of the training scenes."""
        return self.players.lexicon.samples(self.dataset, self.dataset.train)

    @cached_property
    def validation(self) -> list[GameExample]:
        """The games that pick each stage's best weights."""
        limit = self.recipe.validation_games
        return self.players.lexicon.samples(self.dataset, self.dataset.validation[:limit])[:limit]

    def train(self) -> Result:
        """Train each stage that is not finished, and score the players together."""
        players = self.players
        run = players.run
        keep_freed_memory()
        for part in self.parts:
            if not players.has(part):
                self._train(part)
        self.callback.progress(1, "scoring")
        self.__dict__.pop("training", None)
        stages = {part: run.stage(part).result or {} for part in self.parts}
        evaluator = GameEvaluator(players)
        result = {"eval": evaluator.score(all_decoders=True), "stages": stages}
        run.write_metrics(run.stage(self.parts[-1]).read_metrics())
        write_game_report(evaluator, result["eval"])
        seconds = sum(stage["seconds"] for stage in stages.values()) + evaluator.seconds
        rate = stages.get("reinforce", {}).get("games_per_second")
        return {
            "seconds": seconds,
            **result,
            "games_per_second": rate,
            "samples": evaluator.examples(),
        }

    def _train(self, part: str) -> None:
        players = self.players
        stage = players.run.stage(part)
        stage.folder.mkdir(exist_ok=True)
        network = players.loaded("questioner") if part == "reinforce" else players.untrained(part)
        for frozen in self.recipe.needs(part):
            players.open(frozen)
        players.networks[part] = network
        trainer = Trainer(stage, self.recipe, Callback(partial(self._tell, part)))
        learner = self._self_play() if part == "reinforce" else self._imitation(part, network)
        settings = players.settings(part)
        examples = learner.progress.shown or len(self.dataset.train)
        key, score = self._validator(part)

        def validate(progress: Progress) -> Point:
            return {"epoch": progress.updates * settings.batch / examples, **score()}

        validation = Validation(validate, (key,), self.recipe.validations)
        best = trainer.fit(network.train(), learner, validation)
        speed = settings.steps * settings.batch / trainer.seconds
        facts = {"seconds": trainer.seconds, "updates": settings.steps, "kept": best}
        stage.finish(facts | {"games_per_second": speed})

    def _tell(self, part: str, share: float, status: str) -> None:
        share_of_all = (self.parts.index(part) + share) / len(self.parts)
        self.callback.progress(share_of_all, f"{part}, {status}")

    def _imitation(self, part: str, network: Any) -> Learner:
        players = self.players
        games = scores.successful(self.training)
        self._read_ahead()
        dtype = dtype_of(self.recipe.precision)
        seed = players.seed(part)

        def loss(rows: Array) -> Tensor:
            torch.manual_seed(int(learner.rng.integers(2**63)))
            board, dialogues, targets = scores.batch_of(
                [games[row] for row in rows], players.lexicon
            )
            with autocast(dtype):
                if part != "questioner":
                    return network.loss(board, dialogues, targets)
                beliefs = scores.beliefs_for(network, players, board, dialogues)
                return network.loss(board, dialogues, beliefs)

        learner = Supervised.shuffling(network, loss, len(games), players.settings(part), seed)
        return learner

    def _read_ahead(self) -> None:
        """Sentence vectors come several times as fast all at once as they do batch by batch."""
        texts = [text for game, _ in [*self.training, *self.validation] for text, _ in game.turns]
        for network in self.players.networks.values():
            for reader in network.modules():
                if isinstance(reader, QuestionEncoder) and reader.sentences:
                    reader.sentences.learn([*map(plain, dict.fromkeys(texts))])

    def _self_play(self) -> Learner:
        self._read_ahead()
        seed = self.players.seed("reinforce")
        torch.manual_seed(seed)
        player = SelfPlayer(self.players, self.training)
        return Reinforce(player, player.episodes, self.recipe.reinforce, seed)

    def _validator(self, part: str) -> tuple[str, Callable[[], Point]]:
        """The measure that picks the best checkpoint, and what takes it."""
        players = self.players
        games = self.validation
        told = scores.successful(games) or games
        if part in ("oracle", WITNESS, "guesser"):
            count = scores.right_guesses if part == "guesser" else scores.right_answers

            def accuracy() -> Point:
                return {"accuracy": _rate(count(players, part, told)), "n": len(told)}

            return "accuracy", accuracy

        def perplexity() -> Point:
            return {"perplexity": math.exp(_rate(scores.word_losses(players, part, told)))}

        def success() -> Point:
            played = scores.self_play(players, part, games, self.recipe.decoding("greedy"))
            return {"success": float(np.mean([game.is_won for game in played])), "n": len(games)}

        if players.has("oracle", "guesser"):
            return "success", lambda: success() | perplexity()
        return "perplexity", lambda: perplexity() | {"n": len(told)}


def _rate(counts: Array) -> float:
    return float(counts[:, 0].sum() / max(1, counts[:, 1].sum()))
