"""Score whatever a user names against the simulated users, for `eval` and `parlour.evaluate`."""

import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from parlour.agent.kernel_policy import KernelPolicy
from parlour.agent.masks import guarded
from parlour.agent.policies import BUILT_IN, Policy
from parlour.errors import InputError, first_problem, require_within
from parlour.evaluation.episode import Simulation, StartDialogue
from parlour.evaluation.evaluate import evaluate, require_sample_size
from parlour.evaluation.evaluator import Evaluator, OwnAgent
from parlour.evaluation.function_policy import PolicyFunction, function_policy, takes_state_and_mask
from parlour.evaluation.outside import is_outside, open_outside
from parlour.evaluation.tools.journal import Journal
from parlour.evaluation.transcripts import Transcript
from parlour.plugins import load_object, name_of
from parlour.runs.folder import Run
from parlour.sim.batch import Split
from parlour.sim.users import UserConfig
from parlour.world.world import World

from .loading import STAGES, Source, load_agent
from .recipe import CONTROL, TextExpert
from .stored import recipe_of, usual_users
from .tool_agents import USUAL_N, ToolPlayer, ToolScoring, is_tool_agent

BATCH_DIALOGUES = 5_000  # played by default on the fast batch
WHOLE_DIALOGUES = 500  # and by an agent that takes them one at a time
MAX_FAILED = 2_000  # transcripts that are kept

Keep = Callable[[Transcript], object]


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """How an agent is scored."""

    seed: int = 0
    """Agents scored with one seed meet the same goals, none of which training draws from."""
    split: Split = "test"
    """Whose goals and wordings to meet. Use train to --save dialogues that will be learnt from."""
    no_guardrails: bool = False
    """Play a policy bare, and not under the guardrails that it is served with."""
    batched: bool = False
    """Call a function of state and mask once a turn, with a row for each dialogue."""
    at_once: int = 8
    """Dialogues that an agent from outside is given at a time."""
    timeout: float = 10.0
    """Seconds that it may take over a turn."""
    token: str = ""
    """A bearer token for an agent at an address. PARLOUR_EVAL_TOKEN sets it too."""
    users: UserConfig = UserConfig()

    def __post_init__(self) -> None:
        require_within(self, 0, 2**63 - 1, "seed")
        require_within(self, 1, 256, "at_once")
        require_within(self, 0.001, 3600, "timeout")


@dataclass(frozen=True)
class BatchPlayer:
    """A policy on the fast batch. In acts, that gives the dialogues of the served agent."""

    world: World
    policy: Policy
    scoring: Scoring
    usual_n = BATCH_DIALOGUES

    def score(self, n: int, keep: Keep | None = None) -> dict[str, Any]:
        scoring = self.scoring
        with redirect_stdout(sys.stderr):  # a function's own printing is not our answer
            return evaluate(
                self.world, self.policy, n, scoring.seed, scoring.users, scoring.split, keep
            )


@dataclass(frozen=True)
class DialoguePlayer:
    """A whole agent, ours or another's, met one dialogue at a time."""

    world: World
    start: StartDialogue
    scoring: Scoring
    at_once: int = 1
    usual_n = WHOLE_DIALOGUES

    def score(self, n: int, keep: Keep | None = None) -> dict[str, Any]:
        """The scores also have the first failures' transcripts, as `failed`."""
        failed: list[Transcript] = []

        def note(transcript: Transcript) -> None:
            note_failure(failed, transcript)
            if keep:
                keep(transcript)

        scoring = self.scoring
        simulation = Simulation(self.world, scoring.users, scoring.seed, scoring.split)
        with redirect_stdout(sys.stderr):  # an agent's own printing is not our answer
            scores = Evaluator(simulation, self.start, self.at_once).run(n, note)
        return scores | {"failed": failed}


def note_failure(failed: list[Transcript], transcript: Transcript) -> None:
    """Add the transcript to the list if it is of a failure, and the list has room."""
    if not transcript["verdict"]["success"] and len(failed) < MAX_FAILED:
        failed.append(transcript)


def evaluate_agent(
    source: Source | PolicyFunction, n: int | None = None, **settings: Any
) -> dict[str, Any]:
    """Return what `parlour eval SOURCE --json` prints.

    The keywords are the fields of `Scoring` and of `UserConfig`, and those of `load_agent`.
    """
    n = settings.pop("dialogues", n)
    if n is not None:
        require_sample_size(n)
    settings["users"] = name_of(settings.get("users") or usual_users(source))
    if settings.pop("tools", False) or (isinstance(source, str) and is_tool_agent(source)):
        tool_scoring = _validated(ToolScoring, settings)
        world = _only_a_world(str(source), settings)
        return score_with_tools(ToolPlayer(str(source), world, tool_scoring), n or USUAL_N)
    if isinstance(settings.get("guardrails"), bool):
        settings["no_guardrails"] = not settings.pop("guardrails")
    scoring = _validated(Scoring, settings)
    player = open_player(source, scoring, **settings)
    return player.score(n or player.usual_n)


def score_with_tools(
    player: ToolPlayer, n: int, keep: Keep | None = None, journal: Journal | None = None
) -> dict[str, Any]:
    """The scores also have the first failures' transcripts, less the tools, as `failed`."""
    failed: list[Transcript] = []

    def note(transcript: Transcript) -> None:
        note_failure(failed, {name: part for name, part in transcript.items() if name != "tools"})
        if keep:
            keep(transcript)

    return player.score(n, note, journal) | {"failed": failed}


def _validated(group: Any, settings: dict[str, Any]) -> Any:
    """The group of settings, with its users'. They are removed from the others."""
    users = _taken(UserConfig, settings)
    given = _taken(group, settings) | {"users": users}
    try:
        return TypeAdapter(group).validate_python(given)
    except ValidationError as error:
        raise InputError(first_problem(error)) from None


def _taken(group: Any, settings: dict[str, Any]) -> dict[str, Any]:
    """Remove from the settings those that are fields of the group, and return them."""
    names = [field.name for field in fields(group)]
    return {name: settings.pop(name) for name in names if name in settings}


def open_player(
    source: Source | PolicyFunction, scoring: Scoring, **options: Any
) -> BatchPlayer | DialoguePlayer:
    """The agent as it is served, or the batch where that plays the same dialogues.

    `options` are those of `load_agent`.
    """
    options = {option: value for option, value in options.items() if value not in (None, "", ())}
    if callable(source):
        return _function_player(source, _only_a_world("a function", options), scoring)
    name = os.fspath(source)
    if is_outside(name):
        return _outside_player(name, _only_a_world(name, options), scoring)

    run = run_named(name)
    recipe = recipe_of(run) if run else None
    if name == CONTROL or isinstance(recipe, TextExpert):
        from .experts.choose import open_expert  # it loads torch

        world = _only_a_world(name, options)
        return BatchPlayer(
            world, open_expert(name, world, scoring.users.are_realistic).policy, scoring
        )

    agent = load_agent(name, **options)
    has_own_stages = any(stage in options for stage in STAGES if stage != "nlu")
    if scoring.users.text or has_own_stages or not isinstance(agent.policy, KernelPolicy):
        return DialoguePlayer(agent.world, OwnAgent(agent, not scoring.no_guardrails), scoring)
    policy = agent.policy.batch_policy
    is_bare = name in BUILT_IN or scoring.no_guardrails or (recipe and not recipe.guardrails)
    if not is_bare:
        policy = guarded(agent.world, policy)
    return BatchPlayer(agent.world, policy, scoring)


def _outside_player(name: str, world: World, scoring: Scoring) -> BatchPlayer | DialoguePlayer:
    with redirect_stdout(sys.stderr):
        found = None if "://" in name else load_object(name)
        if found and takes_state_and_mask(found):
            return _function_player(found, world, scoring)
        start = open_outside(name, scoring.timeout, scoring.token, found)
    return DialoguePlayer(world, start, scoring, scoring.at_once)


def _function_player(function: PolicyFunction, world: World, scoring: Scoring) -> BatchPlayer:
    """It plays bare, on the states and masks of the Gymnasium environment."""
    policy = function_policy(function, world.state_size(None), scoring.batched)
    return BatchPlayer(world, policy, scoring)


def run_named(name: str) -> Run | None:
    """The run of this name, or None if it names something else."""
    is_run = name not in BUILT_IN and not is_outside(name) and Path(name, "config.json").is_file()
    return Run(Path(name)) if is_run else None


def _only_a_world(name: str, options: dict[str, Any]) -> World:
    """The world for an agent that has none of its own: a folder or a table, or else the town."""
    others = [option for option in options if option in (*STAGES, "base_url")]
    if others:
        raise InputError(f"--{others[0].replace('_', '-')} does not apply to {name}")
    world = options.pop("world", None)
    if isinstance(world, World):
        return world
    return load_agent(world or "rule", **options).world
