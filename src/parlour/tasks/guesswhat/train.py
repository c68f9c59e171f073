"""Train a run's stages to their ends, from wherever they stand, and score it."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.learn.checkpointer import Callback, Checkpointer
from parlour.learn.learner import Learner
from parlour.learn.reinforce import Reinforce
from parlour.learn.supervised import Supervised
from parlour.nets.arithmetic import autocast, dtype_of, keep_freed_memory
from parlour.runs.folder import Run
from parlour.runs.measures import merit_by

from . import scores
from .board import Sample
from .evaluate import Trial, own_corpus
from .players import PARTS, WITNESS, Players
from .readers import QuestionReader, plain
from .recipe import GuessWhat
from .report import write_game_report
from .self_play import SelfPlayer


def train(run: Run, recipe: GuessWhat, callback: Callback) -> dict[str, Any]:
    return Training(run, recipe, callback).finish()


class Training:
    def __init__(self, run: Run, recipe: GuessWhat, callback: Callback) -> None:
        self.players, self.callback = Players(run), callback
        self.recipe, self.shelf = recipe, own_corpus(self.players)
        wanted = {*self.recipe.stages, *[WITNESS] * ("reinforce" in self.recipe.stages)}
        self.parts = [part for part in PARTS if part in wanted]

    @cached_property
    def training(self) -> list[Sample]:
        return self.players.lexicon.samples(self.shelf, self.shelf.train)

    @cached_property
    def validation(self) -> list[Sample]:
        most = self.recipe.validation_games
        return self.players.lexicon.samples(self.shelf, self.shelf.validation[:most])[:most]

    def finish(self) -> dict[str, Any]:
        players, run = self.players, self.players.run
        keep_freed_memory()
        for part in self.parts:
            if not players.has(part):
                self._train(part)
        self.callback.progress(1, "scoring")
        self.__dict__.pop("training", None)
        stages = {part: run.stage(part).result or {} for part in self.parts}
        trial = Trial(players)
        result = {"eval": trial.score(all_decoders=True), "stages": stages}
        run.write_metrics(run.stage(self.parts[-1]).read_metrics())
        write_game_report(trial, result["eval"])
        seconds = sum(stage["seconds"] for stage in stages.values()) + trial.seconds
        rate = stages.get("reinforce", {}).get("games_per_second")
        return {"seconds": seconds, **result, "games_per_second": rate, "samples": trial.examples()}

    def _train(self, part: str) -> None:
        players, recipe, stage = self.players, self.recipe, self.players.run.stage(part)
        stage.folder.mkdir(exist_ok=True)
        is_practice = part == "reinforce"
        network = players.loaded("questioner") if is_practice else players.untrained(part)
        for frozen in self.recipe.needs(part):
            players.open(frozen)
        players.networks[part], session = network, Checkpointer(stage)
        learner = self._practice() if is_practice else self._imitation(part, network)
        key, validate = self._validator(part)
        s, examples = players.settings(part), learner.progress.shown or len(self.shelf.train)
        losses, merit = session.notes.setdefault("losses", []), merit_by(key)

        network.train()
        for progress in session.rounds(learner, recipe.checkpoint_seconds):
            losses.append(progress.loss)
            if progress.share * recipe.validations >= len(session.history) + 1:
                network.eval()
                point = {
                    "updates": progress.updates,
                    "epoch": progress.updates * s.batch / examples,
                }
                point |= {"loss": float(np.mean(losses)), **validate()}
                session.record(point | {"seconds": round(session.seconds, 2)}, network, merit)
                losses.clear()
                network.train()
            known = f", {key} {session.history[-1][key]:.3f}" if session.history else ""
            share = (self.parts.index(part) + progress.share) / len(self.parts)
            self.callback.progress(share, f"{part}{known}")
        best = session.return_to_best(network.eval(), merit)
        facts = {"seconds": session.seconds, "updates": s.steps, "kept": best}
        stage.finish(facts | {"games_per_second": s.steps * s.batch / session.seconds})

    def _imitation(self, part: str, network: Any) -> Learner:
        players, games = self.players, scores.successful(self.training)
        self._read_ahead()
        dtype, seed = dtype_of(self.recipe.precision), players.seed(part)

        def loss(rows: Array) -> Tensor:
            torch.manual_seed(int(learner.rng.integers(2**63)))
            board, dialogues, targets = scores.batch_of(
                [games[row] for row in rows], players.lexicon
            )
            with autocast(dtype):
                if part != "questioner":
                    return network.loss(board, dialogues, targets)
                return network.loss(board, dialogues, scores.beliefs_for(players, board, dialogues))

        learner = Supervised.shuffling(network, loss, len(games), players.settings(part), seed)
        return learner

    def _read_ahead(self) -> None:
        """Sentence vectors come several times as fast all at once as they do batch by batch."""
        texts = [text for game, _ in [*self.training, *self.validation] for text, _ in game.turns]
        for network in self.players.networks.values():
            for reader in network.modules():
                if isinstance(reader, QuestionReader) and reader.sentences:
                    reader.sentences.learn([*map(plain, dict.fromkeys(texts))])

    def _practice(self) -> Learner:
        self._read_ahead()
        torch.manual_seed(seed := self.players.seed("reinforce"))
        player = SelfPlayer(self.players, self.training)
        return Reinforce(player, player.episodes, self.recipe.reinforce, seed)

    def _validator(self, part: str) -> tuple[str, Callable[[], dict[str, Any]]]:
        """The measure that picks the best checkpoint, and what takes it."""
        players, games = self.players, self.validation
        told = scores.successful(games) or games
        if part in ("oracle", WITNESS, "guesser"):
            count = scores.right_guesses if part == "guesser" else scores.right_answers
            return "accuracy", lambda: {
                "accuracy": _rate(count(players, part, told)),
                "n": len(told),
            }

        def perplexity() -> dict[str, Any]:
            return {"perplexity": math.exp(_rate(scores.word_losses(players, part, told)))}

        def success() -> dict[str, Any]:
            played = scores.self_play(players, part, games, self.recipe.decoding("greedy"))
            return {"success": float(np.mean([game.is_won for game in played])), "n": len(games)}

        if players.has("oracle", "guesser"):
            return "success", lambda: success() | perplexity()
        return "perplexity", lambda: perplexity() | {"n": len(told)}


def _rate(counts: Array) -> float:
    return float(counts[:, 0].sum() / max(1, counts[:, 1].sum()))
