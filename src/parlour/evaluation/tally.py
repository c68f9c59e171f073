"""The judge's verdicts on many dialogues, added up into scores."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from parlour.arrays import Array
from parlour.runs.intervals import wilson
from parlour.sim.batch import Batch, Split
from parlour.sim.kernel import judge
from parlour.sim.kernel.engine import ENV_VERSION
from parlour.sim.users import UserConfig
from parlour.world.world import World


def success_rate(successes: int, n: int) -> dict[str, Any]:
    return {"n": n, "success": successes / n, "success_ci95": list(wilson(successes, n))}


class Tally:
    def __init__(self, world: World) -> None:
        self.world = world
        self._sums: dict[str, Any] = {}

    def add(self, batch: Batch, reward: float) -> None:
        """Count a batch whose dialogues are all over, and the reward that they earned."""
        for name, amount in (*_counts(batch), ("reward", reward), ("n", batch.count)):
            self._sums[name] = self._sums.get(name, 0) + amount

    def scores(
        self, seed: int, split: Split, users: UserConfig, broken: Mapping[str, int] = {}
    ) -> dict[str, Any]:
        """`broken` counts, by their own reasons, the dialogues that were abandoned."""
        failures = Counter(dict(zip(judge.REASONS, self._sums["failures"].tolist(), strict=True)))
        successes = failures.pop(judge.REASONS[judge.SUCCESS])
        failures[judge.REASONS[judge.UNANSWERED]] -= sum(broken.values())
        failures.update(broken)
        return success_rate(successes, self._sums["n"]) | {
            "complete": self._mean("complete", "n"),
            "inform_precision": self._mean("inform_precision", "asking"),
            "inform_recall": self._mean("inform_recall", "asking"),
            "inform_f1": self._mean("inform_f1", "asking"),
            "book_rate": self._mean("book_rate", "booking"),
            "turns": self._mean("turns", "n"),
            "acts": self._mean("acts", "n"),
            "reward": self._mean("reward", "n"),
            "by_domain": self._by_domain(),
            "failures": {reason: count for reason, count in failures.most_common() if count},
            "env_version": ENV_VERSION,
            "world": self.world.spec.name,
            "seed": seed,
            "split": split,
            "users": asdict(users),
        }

    def _mean(self, name: str, over: str) -> float | None:
        count = self._sums[over]
        return float(self._sums[name] / count) if count else None

    def _by_domain(self) -> dict[str, dict[str, Any]]:
        met = self._sums["met"].tolist()
        wanted = self._sums["wanted"].tolist()
        return {
            name: success_rate(met[domain], wanted[domain])
            for domain, name in enumerate(self.world.spec.domains)
            if wanted[domain]
        }


def _counts(batch: Batch) -> Iterator[tuple[str, Array]]:
    now = batch.dialogues.now
    topics = batch.dialogues.topics
    yield "failures", np.bincount(now["failure"], minlength=len(judge.REASONS))
    yield "complete", now["complete"].sum()
    yield "turns", now["turns"].sum()
    yield "acts", now["acts"].sum()
    yield "wanted", topics["wanted"].sum(axis=0)
    yield "met", (topics["wanted"] & (topics["failure"] == judge.SUCCESS)).sum(axis=0)

    asking = (topics["right"] + topics["missed"]).sum(axis=1) > 0
    right = topics["right"][asking].sum(axis=1)
    missed = topics["missed"][asking].sum(axis=1)
    spurious = topics["spurious"][asking].sum(axis=1)
    yield "asking", asking.sum()
    yield "inform_precision", (right / np.maximum(right + spurious, 1)).sum()
    yield "inform_recall", (right / (right + missed)).sum()
    yield "inform_f1", (2 * right / (2 * right + missed + spurious)).sum()

    wanted = topics["wants_booking"].sum(axis=1)
    made = (topics["wants_booking"] & topics["booked_right"]).sum(axis=1)
    yield "booking", (wanted > 0).sum()
    yield "book_rate", (made / np.maximum(wanted, 1)).sum()
