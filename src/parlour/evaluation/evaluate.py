"""Play a policy against the simulated user and add up the judge's verdicts."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from parlour.agent.policies import Policy
from parlour.arrays import Array
from parlour.errors import InputError
from parlour.runs.intervals import wilson
from parlour.sim.batch import NEXT_DIALOGUE, TURN, Batch, Split, Stage
from parlour.sim.kernel import judge
from parlour.sim.kernel.engine import ENV_VERSION
from parlour.sim.users import UserConfig
from parlour.world.world import World

from .transcripts import Recorder, Transcript
from .users import batch_of

SIDE_BY_SIDE = 1024
MAX_DIALOGUES = 100_000_000


def require_sample_size(n: int) -> None:
    if not 1 <= n <= MAX_DIALOGUES:
        raise InputError(f"-n must be between 1 and {MAX_DIALOGUES:,}, not {n}")


def evaluate(
    world: World,
    policy: Policy,
    n: int,
    seed: int = 0,
    users: UserConfig = UserConfig(),
    split: Split = "test",
    keep: Callable[[Transcript], object] | None = None,
) -> dict[str, Any]:
    """Score dialogues 0 to n - 1 of a seed; `keep` gets each one's transcript."""
    require_sample_size(n)
    tally = Tally(world)
    for first in range(0, n, SIDE_BY_SIDE):
        batch = batch_of(world, min(SIDE_BY_SIDE, n - first), policy.state_size, users, split)
        batch.seed(seed, split, users, first)
        batch.run(NEXT_DIALOGUE | Stage.OBSERVE)
        recorder, reward = Recorder(world, batch) if keep else None, 0.0
        while not batch.over.all():
            batch.choose(policy.act(batch))
            reward += batch.run(TURN | Stage.OBSERVE).rewards.sum()
            if recorder:
                recorder.note_turn()
        tally.add(batch, reward)
        if keep and recorder:
            for transcript in recorder.transcripts():
                keep(transcript)
    return tally.scores(seed, split, users)


class Tally:
    def __init__(self, world: World) -> None:
        self.world, self.sums = world, dict[str, Any]()

    def add(self, batch: Batch, reward: float) -> None:
        for name, amount in (*_tally(batch), ("reward", reward), ("n", batch.count)):
            self.sums[name] = self.sums.get(name, 0) + amount

    def scores(
        self, seed: int, split: Split, users: UserConfig, broken: Mapping[str, int] = {}
    ) -> dict[str, Any]:
        """`broken` counts, by their own reasons, the dialogues that were abandoned."""
        scores = _scores(self.world, self.sums, broken)
        return scores | {
            "world": self.world.spec.name,
            "seed": seed,
            "split": split,
            "users": asdict(users),
        }


def _tally(batch: Batch) -> Iterator[tuple[str, Array]]:
    now, topics = batch.dialogues.now, batch.dialogues.topics
    yield "failures", np.bincount(now["failure"], minlength=len(judge.REASONS))
    yield "complete", now["complete"].sum()
    yield "turns", now["turns"].sum()
    yield "acts", now["acts"].sum()
    yield "wanted", topics["wanted"].sum(axis=0)
    yield "met", (topics["wanted"] & (topics["failure"] == judge.SUCCESS)).sum(axis=0)

    right, missed, spurious = (topics[key].sum(axis=1) for key in ("right", "missed", "spurious"))
    asking = right + missed > 0
    right, missed, spurious = right[asking], missed[asking], spurious[asking]
    yield "asking", asking.sum()
    yield "inform_precision", (right / np.maximum(right + spurious, 1)).sum()
    yield "inform_recall", (right / (right + missed)).sum()
    yield "inform_f1", (2 * right / (2 * right + missed + spurious)).sum()

    wanted = topics["wants_booking"].sum(axis=1)
    made = (topics["wants_booking"] & topics["booked_right"]).sum(axis=1)
    yield "booking", (wanted > 0).sum()
    yield "book_rate", (made / np.maximum(wanted, 1)).sum()


def _scores(world: World, sums: dict[str, Any], broken: Mapping[str, int]) -> dict[str, Any]:
    def mean(name: str, count: int) -> float | None:
        return float(sums[name] / count) if count else None

    def rate(successes: int, count: int) -> dict[str, Any]:
        interval = list(wilson(successes, count))
        return {"n": count, "success": successes / count, "success_ci95": interval}

    failures = Counter(dict(zip(judge.REASONS, sums["failures"].tolist(), strict=True)))
    successes, n = failures.pop(judge.REASONS[judge.SUCCESS]), sums["n"]
    failures[judge.REASONS[judge.UNANSWERED]] -= sum(broken.values())
    failures.update(broken)
    domains = zip(world.spec.domains, sums["met"].tolist(), sums["wanted"].tolist(), strict=True)
    return rate(successes, n) | {
        "complete": mean("complete", n),
        **{
            f"inform_{k}": mean(f"inform_{k}", sums["asking"])
            for k in ("precision", "recall", "f1")
        },
        "book_rate": mean("book_rate", sums["booking"]),
        **{name: mean(name, n) for name in ("turns", "acts", "reward")},
        "by_domain": {name: rate(met, wanted) for name, met, wanted in domains if wanted},
        "failures": {reason: count for reason, count in failures.most_common() if count},
        "env_version": ENV_VERSION,
    }
