"""Prepare a policy's run, train it against the simulated users, and score it."""

from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from parlour.agent.kernel_policy import KernelPolicy
from parlour.agent.masks import guarded
from parlour.agent.pipeline import Agent
from parlour.agent.policies import BUILT_IN, Policy
from parlour.errors import InputError
from parlour.evaluation.episode import Simulation
from parlour.evaluation.evaluate import evaluate
from parlour.evaluation.evaluator import Evaluator, OwnAgent
from parlour.evaluation.summary import expert_section, sample_dialogue, summarise
from parlour.learn.checkpoint import Point
from parlour.learn.learner import Learner, Progress, new_network
from parlour.learn.recipe import Callback, NewRun, Result
from parlour.learn.rl.dqfd import DQfD
from parlour.learn.rl.ppo import PPO
from parlour.learn.trainer import Trainer, Validation
from parlour.runs.folder import Run
from parlour.runs.plots import learning_curves
from parlour.sim.batch import Split
from parlour.world.importers.town import open_world

from . import imitation
from .experts import classifier
from .experts.choose import Demonstrator, open_expert
from .experts.rofl import Rofl
from .recipe import CONTROL, Dqfd, Mle, PolicyRecipe, Ppo
from .stored import WORLD, new_policy_run, world_of
from .trained import network_policy
from .vector_env import DialogueEnv

HOPELESS = 0.1  # an expert that succeeds less often is pointed out before any time is spent
TUNED_EXPERT = "expert"


def prepare(recipe: PolicyRecipe, world_folder: Path | None) -> NewRun:
    """Open the world, and the corpus or expert that the policy will learn from."""
    world = open_world(world_folder, recipe.most_rows)
    if isinstance(recipe, Mle) and recipe.data:
        if recipe.actions == "moves":
            raise InputError("a corpus is labelled with acts, so --data needs --actions acts")
        imitation.from_corpus(world, 0, recipe.data)
        recipe = replace(recipe, data=tuple(path.resolve() for path in recipe.data))
    if isinstance(recipe, Dqfd | Mle):
        rofl = isinstance(recipe, Dqfd) and recipe.rofl
        open_expert(recipe.expert, world, recipe.actions == "moves", rofl)
        if recipe.expert not in (*BUILT_IN, CONTROL):
            recipe = replace(recipe, expert=str(Path(recipe.expert).resolve()))
    return new_policy_run(recipe, world)


class PolicyTask:
    """What the trainer needs for a policy: its network, its learner and its scores."""

    def __init__(self, run: Run, recipe: Any, callback: Callback) -> None:
        self.run = run
        self.recipe = recipe
        self.callback = callback
        self.trainer = Trainer(run, recipe, callback)
        self.world, self.space = world_of(run, None, recipe.most_rows)
        content = self.world.digest.encode(), self.world.parts.tobytes()
        self.trainer.require_same("world", run.folder / WORLD, *content)
        self.state_size = len(self.space.state)
        self.network = new_network(self.state_size, self.space.parts, recipe.learning, recipe.seed)
        self.policy = self._scored_policy()

    @cached_property
    def expert(self) -> Demonstrator:
        """Opened only if needed: once a checkpoint holds the demonstrations, it may be gone."""
        return open_expert(self.recipe.expert, self.world, self.space.plays_moves)

    def train(self) -> Result:
        """Train, and score the best weights on test goals."""
        learner = self._learner()
        metric = ("success", "reward")
        validation = Validation(self._validate, metric, self.recipe.validations, starts_early=True)
        best = self.trainer.fit(self.network, learner, validation)
        if any(table.left_out for table in self.world.tables.values()):
            self.world = world_of(self.run)[0]  # all its rows, where training had a sample
            self.policy = self._scored_policy()
        progress = learner.progress
        result: Result = {
            "eval": self._test(),
            "frames_per_second": progress.per_second(progress.frames),
        }
        if "expert" in self.trainer.notes:
            result["expert"] = self.trainer.notes["expert"]
        self._report(result, progress, best)
        return {"seconds": self.trainer.seconds, **result}

    def _test(self) -> dict[str, Any]:
        """What `eval` would give. In words that is the whole pipeline, with its read-backs."""
        recipe = self.recipe
        if not recipe.users.text:
            return self._score(self.policy, "test")
        policy = KernelPolicy(self.world, network_policy(self.network, self.space))
        start = OwnAgent(Agent(self.world, policy=policy))
        simulation = Simulation(self.world, recipe.users, recipe.seed, "test")
        return Evaluator(simulation, start, 1).run(recipe.test_dialogues)

    def _scored_policy(self) -> Policy:
        policy = network_policy(self.network, self.space)
        return guarded(self.world, policy) if self.recipe.guardrails else policy

    def _learner(self) -> Learner:
        recipe = self.recipe
        settings = recipe.learning
        users = replace(recipe.users, variety=max(recipe.varied, recipe.users.variety))
        env = DialogueEnv(
            self.world, self.space, settings.episodes, recipe.seed, users, recipe.guardrails
        )
        if isinstance(recipe, Ppo):
            return PPO(self.network, env, settings, recipe.seed)
        if isinstance(recipe, Mle):
            return imitation.imitator(self.network, self._to_imitate(env), settings, recipe.seed)
        learner = DQfD(self.network, env, settings, recipe.seed)
        if isinstance(recipe, Dqfd) and not self.trainer.resumed:
            self._demonstrate(learner, env)
        return learner

    def _to_imitate(self, env: DialogueEnv) -> imitation.Demonstrations:
        recipe = self.recipe
        if recipe.data:
            shown = imitation.from_corpus(self.world, self.state_size, recipe.data)
        else:
            shown = imitation.from_expert(env, self.expert.policy, recipe.learning.demonstrations)
        source = ", ".join(map(str, recipe.data)) or recipe.expert
        self.trainer.require_same("shown", source, *(part.tobytes() for part in shown))
        return shown

    def _demonstrate(self, learner: DQfD, env: DialogueEnv) -> None:
        """Score the expert and let it play. RoFL fine-tunes it meanwhile, and scores it again."""
        self.callback.progress(0, "the expert demonstrates")
        expert = self.expert
        scores = {"before": self._score(expert.policy, "test")}
        if (success := scores["before"]["success"]) < HOPELESS:
            sample = sample_dialogue(self.world, expert.policy, scores["before"], failed=True)
            title = f"The expert succeeds in only {success:.1%} of its dialogues. One:"
            self.callback.notice(replace(sample, title=title))
        if self.recipe.rofl and expert.tunable:
            learner.demonstrate(Rofl(expert.tunable, env, self.recipe, expert.learning_rate))
            scores["after"] = self._score(expert.policy, "test")
            kept = self.run.folder / TUNED_EXPERT
            if self.recipe.keep_expert and not kept.exists():  # as it does, after an early stop
                original = Run(Path(self.recipe.expert))
                classifier.save_tuned(expert.tunable.model, original, kept, scores["after"])
        else:
            learner.demonstrate(lambda: env.advice(expert.policy))
        self.trainer.notes["expert"] = scores

    def _score(self, policy: Policy, split: Split) -> dict[str, Any]:
        recipe = self.recipe
        n = recipe.test_dialogues if split == "test" else recipe.validation_dialogues
        policy = replace(policy, plays_moves=self.space.plays_moves)
        return evaluate(self.world, policy, n, recipe.seed, recipe.users, split)

    def _validate(self, progress: Progress) -> Point:
        scores = self._score(self.policy, "validation")
        return {
            "frames": progress.frames,
            "shown": progress.shown,
            **{key: scores[key] for key in ("n", "success", "success_ci95", "reward", "turns")},
            "frames_per_second": progress.per_second(progress.frames),
        }

    def _report(self, result: Result, progress: Progress, best: Point) -> None:
        sections = summarise(self.world, self.policy, result["eval"])
        if "expert" in result:
            sections.append(expert_section(result["expert"]))
        facts = [
            ("played", f"{progress.frames:,} frames, after {progress.shown:,} were shown"),
            ("learnt", f"{progress.updates:,} updates"),
            ("kept", f"update {best['updates']:,}, the best on {best['n']:,} validation dialogues"),
            *((name, str(value)) for name, value in asdict(self.recipe.learning).items()),
        ]
        title = f"{self.recipe.name} on {self.world.spec.name}"
        self.trainer.report(title, sections, learning_curves(self.trainer.history), facts)
