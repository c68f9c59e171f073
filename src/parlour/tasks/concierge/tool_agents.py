"""Score an agent with tools that a user names: a language model, a function, or our expert."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from parlour.agent.tools.tool import Json
from parlour.errors import InputError, require_within
from parlour.evaluation.outside import within
from parlour.evaluation.tools.env import ToolEnv
from parlour.evaluation.tools.expert import ToolExpert
from parlour.evaluation.tools.journal import Journal
from parlour.evaluation.tools.messages import Completion, Message
from parlour.evaluation.tools.trials import MAX_TRIALS, Start, Trials
from parlour.evaluation.transcripts import Transcript
from parlour.plugins import load_object
from parlour.sim.batch import Split
from parlour.sim.kernel.engine import ENV_VERSION
from parlour.sim.users import UserConfig
from parlour.world.world import World

from .loading import LANGUAGE_MODEL

EXPERT = "tool-expert"
LOCAL_MODEL = "hf:"
USUAL_N = 100


@dataclass(frozen=True, kw_only=True)
class ToolScoring:
    """How an agent with tools is scored."""

    base_url: str = ""
    """The server of openai:MODEL, such as http://127.0.0.1:8080/v1. Its key is OPENAI_API_KEY."""
    trials: int = 1
    """How often each user is met. pass^k is the share of users with whom every trial succeeds."""
    seed: int = 0
    """Agents scored with one seed meet the same goals."""
    split: Split = "test"
    """Whose goals and wordings to meet. Use train to --save dialogues that will be learnt from."""
    temperature: float | None = None
    """If left out, a server uses its own, and hf:MODEL is greedy."""
    max_tokens: int | None = None
    """Of one message: 2,000 from a server, which may reason first, and 200 from hf:MODEL."""
    at_once: int = 8
    """Requests that a server or a function is given at a time."""
    timeout: float = 120.0
    """Seconds that it may take over a message, with any further tries."""
    say_tool: bool = False
    """The agent speaks through a tool, as it does when TRL trains it."""
    users: UserConfig = UserConfig()

    def __post_init__(self) -> None:
        require_within(self, 1, MAX_TRIALS, "trials")
        require_within(self, 0, 2**63 - 1, "seed")
        require_within(self, 1, 256, "at_once")
        require_within(self, 0.001, 3600, "timeout")
        if self.temperature is not None:
            require_within(self, 0, 2, "temperature")
        if self.max_tokens is not None:
            require_within(self, 1, 1_000_000, "max_tokens")


def is_tool_agent(name: str) -> bool:
    """Whether the name alone says so. A function of the user's needs `--tools`."""
    return name == EXPERT or name.startswith((LANGUAGE_MODEL, LOCAL_MODEL))


class ToolPlayer:
    """An agent with tools, in a world."""

    def __init__(self, name: str, world: World, scoring: ToolScoring) -> None:
        if scoring.base_url and not name.startswith(LANGUAGE_MODEL):
            raise InputError(f"--base-url is for {LANGUAGE_MODEL}MODEL, not for {name}")
        self.name = name
        self.world = world
        self.scoring = scoring
        self._start = _start_of(name, scoring)

    def journal(self, path: Path) -> Journal:
        """It is refused if it was begun with settings that would give other dialogues."""
        settings = asdict(self.scoring)
        for harmless in ("base_url", "trials", "at_once", "timeout"):
            del settings[harmless]
        whose = {"agent": self.name, "world": self.world.digest, "env_version": ENV_VERSION}
        return Journal(path, whose | settings)

    def score(
        self, n: int, keep: Callable[[Transcript], object], journal: Journal | None = None
    ) -> dict[str, Any]:
        """Meet users 0 to n - 1. `keep` gets each dialogue, with its messages."""
        scoring = self.scoring
        users = asdict(scoring.users)
        new_env = partial(
            ToolEnv, self.world, split=scoring.split, say_tool=scoring.say_tool, **users
        )
        is_ours = self.name == EXPERT or self.name.startswith(LOCAL_MODEL)
        trials = Trials(
            new_env, self._start, scoring.seed, 1 if is_ours else scoring.at_once, journal
        )
        with redirect_stdout(sys.stderr):  # an agent's own printing is not our answer
            return trials.run(n, scoring.trials, keep)


def _start_of(name: str, scoring: ToolScoring) -> Start:
    if name == EXPERT:
        return lambda env, seed: ToolExpert(env)
    if name.startswith(LANGUAGE_MODEL):
        if not scoring.base_url:
            raise InputError(f"{name} needs --base-url, the address of its server")
        from parlour.evaluation.tools.remote import RemoteModel

        remote = RemoteModel(
            name.removeprefix(LANGUAGE_MODEL),
            scoring.base_url,
            scoring.timeout,
            scoring.max_tokens or 2_000,
            scoring.temperature,
        )
        return lambda env, seed: remote
    if name.startswith(LOCAL_MODEL):
        from parlour.evaluation.tools.local import LocalModel  # it loads torch

        local = LocalModel(
            name.removeprefix(LOCAL_MODEL), scoring.max_tokens or 200, scoring.temperature
        )
        return lambda env, seed: partial(local, seed=seed)

    with redirect_stdout(sys.stderr):
        function = load_object(name)
    if not callable(function):
        raise InputError(f"with --tools, {name} must be a function of (messages, tools)")

    def complete(messages: list[Message], tools: list[Json]) -> Completion:
        return Completion(within(scoring.timeout, function, messages, tools))

    return lambda env, seed: complete
