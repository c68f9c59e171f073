"""Score an agent with tools: each seeded user is met several times, for pass^k.

pass^k is the chance that k trials with one user all succeed (Yao et al. 2024, tau-bench).
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import islice
from math import comb
from typing import Any

from parlour.errors import InputError
from parlour.evaluation.episode import BROKE, TIMED_OUT
from parlour.evaluation.tally import Tally
from parlour.evaluation.transcripts import Transcript
from parlour.runs.intervals import wilson

from .env import ToolEnv
from .journal import Journal
from .messages import Complete, Completion

HOPELESS = 4  # if so many dialogues in a row get no message at all, the agent is not there
MAX_TRIALS = 100

Start = Callable[[ToolEnv, int], Complete]
"""Makes the agent of one dialogue, given a seed of its own for any sampling."""


@dataclass
class Trial:
    """One meeting with one user."""

    number: int
    trial: int
    env: ToolEnv
    complete: Complete
    tokens: Counter[str] = field(default_factory=Counter)

    @property
    def verdict(self) -> dict[str, Any]:
        return self.env.episode.transcript()["verdict"]

    @property
    def is_broken(self) -> bool:
        """Whether the agent gave out, and did not merely lose."""
        return self.verdict["reason"] in (BROKE, TIMED_OUT)

    def ask(self) -> Completion:
        """The slow part of a step, which may run on a thread."""
        return self.complete(deepcopy(self.env.messages), self.env.functions())

    def take(self, answer: Callable[[], Completion]) -> None:
        """An agent that fails to answer loses the dialogue, with the error as its reason."""
        try:
            message, prompt_tokens, completion_tokens = answer()
            self.tokens.update(prompt_tokens=prompt_tokens, completion_tokens=completion_tokens)
            self.env.step(message)
        except Exception as error:  # whatever another's code raises
            cause = str(error) if isinstance(error, InputError | TimeoutError) else repr(error)
            reason = TIMED_OUT if isinstance(error, TimeoutError) else BROKE
            self.env.episode.abandon(reason, cause[:500])

    def transcript(self) -> Transcript:
        return self.env.transcript() | {"trial": self.trial, "tokens": dict(self.tokens)}


class Trials:
    """With `at_once` above one, that many of the agent's messages are awaited on threads."""

    def __init__(
        self,
        new_env: Callable[[], ToolEnv],
        start: Start,
        seed: int,
        at_once: int = 1,
        journal: Journal | None = None,
    ) -> None:
        self._new_env = new_env
        self._start = start
        self._seed = seed
        self._at_once = at_once
        self._journal = journal

    def run(self, n: int, trials: int, keep: Callable[[Transcript], object]) -> dict[str, Any]:
        """Score users 0 to n - 1. `keep` gets each transcript, by user and then by trial."""
        env = self._new_env()
        tally = Tally(env.world)
        abandoned = Counter[str]()
        wins = Counter[int]()
        tokens = Counter[str]()
        begun = (self._begin(number, trial) for number in range(n) for trial in range(trials))
        with closing(self._played(begun)) as played:
            for trial in _in_order(self._noted(played, min(HOPELESS, n * trials)), trials):
                episode = trial.env.episode
                tally.add(episode.talk.batch, episode.reward)
                verdict = trial.verdict
                if "error" in verdict:
                    abandoned[verdict["reason"]] += 1
                wins[trial.number] += verdict["success"]
                tokens += trial.tokens
                keep(trial.transcript())
        scores = tally.scores(self._seed, env.split, env.users, abandoned)
        for part in (scores, *scores["by_domain"].values()):
            _count_users_once(part, trials)
        passes = [pass_k(wins.values(), trials, k) for k in range(1, trials + 1)]
        return scores | {
            "trials": trials,
            "pass_k": passes[-1],
            "pass_k_ci95": list(wilson(round(passes[-1] * n), n)),
            "pass_by_k": passes,
            "tokens": tokens.total(),
            "prompt_tokens": tokens["prompt_tokens"],
            "completion_tokens": tokens["completion_tokens"],
        }

    def _begin(self, number: int, trial: int) -> Trial:
        """One that the journal has is played again from there, and so is over already."""
        env = self._new_env()
        env.reset(seed=self._seed, options={"dialogue": number})
        begun = Trial(number, trial, env, self._start(env, hash((self._seed, number, trial))))
        if self._journal and (record := self._journal.records.get((number, trial))):
            for message in record["messages"]:
                if message["role"] == "assistant" and not env.episode.over:
                    env.step(message)
            if env.messages != record["messages"] or not env.episode.over:
                raise self._journal.refusal("was written by another version of the simulator")
            begun.tokens.update(record["tokens"])
        return begun

    def _played(self, begun: Iterator[Trial]) -> Generator[Trial, None, None]:
        """As they end. Only this thread steps an environment."""
        if self._at_once == 1:
            for trial in begun:
                while not trial.env.episode.over:
                    trial.take(trial.ask)
                yield trial
            return
        pool = ThreadPoolExecutor(self._at_once)
        waiting: dict[Future[Completion], Trial] = {}
        try:
            ready = [*islice(begun, self._at_once)]
            while ready or waiting:
                if not ready:
                    for answer in wait(waiting, return_when=FIRST_COMPLETED).done:
                        ready.append(waiting.pop(answer))
                        ready[-1].take(answer.result)
                trial = ready.pop(0)
                if trial.env.episode.over:
                    yield trial
                    ready += islice(begun, 1)
                else:
                    waiting[pool.submit(trial.ask)] = trial
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _noted(self, played: Iterable[Trial], hopeless: int) -> Iterator[Trial]:
        """Write each to the journal, unless it broke: a later run should try that one again."""
        journal = self._journal
        silent = 0
        for trial in played:
            has_spoken = any(message["role"] == "assistant" for message in trial.env.messages)
            silent = 0 if has_spoken else silent + 1
            if silent == hopeless:
                raise InputError(f"the agent does not reply: {trial.verdict['error']}")
            is_new = journal and (trial.number, trial.trial) not in journal.records
            if journal and is_new and not trial.is_broken:
                record = trial.transcript()
                journal.add({name: record[name] for name in ("id", "trial", "messages", "tokens")})
            yield trial


def _in_order(played: Iterable[Trial], trials: int) -> Iterator[Trial]:
    early: dict[int, Trial] = {}
    due = 0
    for trial in played:
        early[trial.number * trials + trial.trial] = trial
        while due in early:
            yield early.pop(due)
            due += 1


def _count_users_once(rate: dict[str, Any], trials: int) -> None:
    """Trials with one user are not independent, so they do not narrow the interval."""
    rate["n"] //= trials
    rate["success_ci95"] = list(wilson(rate["success"] * rate["n"], rate["n"]))


def pass_k(wins: Iterable[int], trials: int, k: int) -> float:
    """The unbiased estimate, from how many of its trials each user's dialogue won."""
    chances = [comb(won, k) / comb(trials, k) for won in wins]
    return sum(chances) / len(chances)
