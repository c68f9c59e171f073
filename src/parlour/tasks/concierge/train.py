"""Begin a run, and train it to its end from wherever it stands."""

import math
from dataclasses import asdict, replace
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any

from parlour.agent.agent import network_policy
from parlour.agent.policies import BUILT_IN, Policy
from parlour.errors import InputError
from parlour.evaluation.evaluate import evaluate
from parlour.evaluation.summary import expert_section, sample_dialogue, summarise
from parlour.learn.checkpointer import Callback, Checkpointer
from parlour.learn.dqfd import DQfD
from parlour.learn.learner import Learner, Progress, new_network
from parlour.learn.ppo import PPO
from parlour.learn.vector_env import Expert
from parlour.runs.folder import Run
from parlour.runs.plots import learning_curves
from parlour.runs.report import Section, write_report
from parlour.sim.batch import Split
from parlour.sim.kernel.engine import ENV_VERSION
from parlour.tasks.concierge.experts.choose import Teacher, open_teacher
from parlour.tasks.concierge.experts.rofl import Rofl
from parlour.world.importers.town import open_world

from . import imitation
from .experts import classifier
from .recipe import Dqfd, Mle, PolicyRecipe, Ppo, TextExpert
from .stored import WORLD, create_policy_run, world_of
from .vector_env import Dialogues

HOPELESS = 0.1  # an expert that succeeds less often is pointed out before any time is spent
_MERIT = itemgetter("success", "reward")


def begin(folder: Path, recipe: PolicyRecipe | TextExpert, world_folder: Path | None) -> Run:
    """Everything that the run needs is opened first, so that bad input leaves nothing behind."""
    if isinstance(recipe, TextExpert):
        return classifier.create(folder, recipe)
    world = open_world(world_folder, recipe.most_rows)
    if isinstance(recipe, Mle) and recipe.data:
        imitation.from_corpus(world, 0, recipe.data)
        recipe = replace(recipe, data=tuple(path.resolve() for path in recipe.data))
    if isinstance(recipe, Dqfd | Mle):
        open_teacher(recipe.expert, world, isinstance(recipe, Dqfd) and recipe.rofl)
        if recipe.expert not in BUILT_IN:
            recipe = replace(recipe, expert=str(Path(recipe.expert).resolve()))
    return create_policy_run(folder, recipe, world)


def train(run: Run, recipe: PolicyRecipe | TextExpert, callback: Callback) -> dict[str, Any]:
    """Returns the run's result: its seconds and its score on what it has not met."""
    if run.config.get("env_version") != ENV_VERSION:
        raise InputError(f"{run.folder} was begun in another version of the environment")
    if isinstance(recipe, TextExpert):
        return classifier.train(run, recipe, callback)
    return PolicyTraining(run, recipe, callback).finish()


class PolicyTraining:
    def __init__(self, run: Run, recipe: Any, callback: Callback) -> None:
        self.run, self.recipe, self.callback, self.session = (
            run,
            recipe,
            callback,
            Checkpointer(run),
        )
        self.world, self.state_size = world_of(run, None, recipe.most_rows)
        content = self.world.digest.encode(), self.world.parts.tobytes()
        self.session.require_same("world", run.folder / WORLD, *content)
        self.network = new_network(self.state_size, self.world.parts, recipe.learning, recipe.seed)
        self.policy = network_policy(self.network, self.state_size)
        self.rofl = isinstance(recipe, Dqfd) and recipe.rofl

    @cached_property
    def teacher(self) -> Teacher:
        """Opened only if needed: once a checkpoint holds the demonstrations, it may be gone."""
        return open_teacher(self.recipe.expert, self.world)

    def _learner(self) -> Learner:
        recipe, settings, network = self.recipe, self.recipe.learning, self.network
        users = replace(recipe.users, variety=max(recipe.varied, recipe.users.variety))
        dialogues = Dialogues(self.world, settings.episodes, self.state_size, recipe.seed, users)
        if isinstance(recipe, Ppo):
            return PPO(network, dialogues, settings, recipe.seed)
        if isinstance(recipe, Mle):
            shown, source = (
                self._shown(dialogues),
                ", ".join(map(str, recipe.data)) or recipe.expert,
            )
            self.session.require_same("shown", source, *(part.tobytes() for part in shown))
            return imitation.imitator(network, shown, settings, recipe.seed)
        return DQfD(network, dialogues, self._expert(dialogues), settings, recipe.seed)

    def _shown(self, dialogues: Dialogues) -> imitation.Shown:
        if self.recipe.data:
            return imitation.from_corpus(self.world, self.state_size, self.recipe.data)
        frames = self.recipe.learning.demonstrations
        return imitation.from_expert(dialogues, self.teacher.policy, frames)

    def _expert(self, dialogues: Dialogues) -> Expert:
        if self.rofl and not self.session.resumed and self.teacher.tunable:
            return Rofl(self.teacher.tunable, dialogues, self.recipe, self.teacher.learning_rate)
        return lambda: dialogues.advice(self.teacher.policy)

    def finish(self) -> dict[str, Any]:
        recipe, session, notes = self.recipe, self.session, self.session.notes
        if not session.resumed:
            if isinstance(recipe, Dqfd):
                self._meet_expert()
            self._validate(Progress())
        learner, last_round = self._learner(), session.seconds
        for progress in session.rounds(learner, recipe.checkpoint_seconds):
            if progress.frames:  # pre-training is left out, so that the rate means one thing
                notes["playing"] = notes.get("playing", 0.0) + session.seconds - last_round
            last_round = session.seconds
            if self.rofl and "after" not in notes["expert"]:
                notes["expert"]["after"] = self._score(self.teacher.policy, "test")
            due = math.sqrt(progress.share) * recipe.validations >= len(session.history)
            if due or progress.share == 1:
                self._validate(progress)
            self.callback.progress(progress.share, self._status(progress))
        return self._conclude(learner.progress)

    def _status(self, progress: Progress) -> str:
        success = f"success {self.session.history[-1]['success']:.3f}"
        if not progress.frames:
            return f"{success}, imitating, update {progress.updates:,}"
        return f"{success}, {progress.frames:,} frames, {self._rate(progress):,.0f} a second"

    def _score(self, policy: Policy, split: Split) -> dict[str, Any]:
        recipe = self.recipe
        n = recipe.test_dialogues if split == "test" else recipe.validation_dialogues
        return evaluate(self.world, policy, n, recipe.seed, recipe.users, split)

    def _meet_expert(self) -> None:
        self.callback.progress(0, "the expert demonstrates")
        scores = self._score(self.teacher.policy, "test")
        self.session.notes["expert"] = {"before": scores}
        if scores["success"] < HOPELESS:
            sample = sample_dialogue(self.world, self.teacher.policy, scores, failed=True)
            title = f"The expert succeeds in only {scores['success']:.1%} of its dialogues. One:"
            self.callback.notice(replace(sample, title=title))

    def _rate(self, progress: Progress) -> float:
        return progress.frames / self.session.notes.get("playing", math.inf)

    def _validate(self, progress: Progress) -> None:
        session, scores = self.session, self._score(self.policy, "validation")
        point = {key: getattr(progress, key) for key in ("frames", "shown", "updates", "loss")}
        point |= {key: scores[key] for key in ("n", "success", "success_ci95", "reward", "turns")}
        point |= {"seconds": round(session.seconds, 2), "frames_per_second": self._rate(progress)}
        session.record(point, self.network, _MERIT)

    def _conclude(self, progress: Progress) -> dict[str, Any]:
        run, session = self.run, self.session
        best = session.return_to_best(self.network, _MERIT)
        if any(table.left_out for table in self.world.tables.values()):
            self.world = world_of(run)[0]
        result: dict[str, Any] = {
            "eval": self._score(self.policy, "test"),
            "frames_per_second": self._rate(progress),
        }
        sections = summarise(self.world, self.policy, result["eval"])
        if expert := session.notes.get("expert"):
            result["expert"] = expert
            sections.append(expert_section(expert))
        facts = [
            ("played", f"{progress.frames:,} frames, after {progress.shown:,} were shown"),
            ("learnt", f"{progress.updates:,} updates, in {session.seconds:,.0f} seconds in all"),
            ("kept", f"update {best['updates']:,}, the best on {best['n']:,} validation dialogues"),
            *((name, str(value)) for name, value in asdict(self.recipe.learning).items()),
        ]
        title = f"{run.config['recipe']} on {self.world.spec.name}"
        sections.append(Section("Training", (), facts))
        write_report(run.report, title, sections, learning_curves(session.history))
        return {"seconds": session.seconds, **result}
