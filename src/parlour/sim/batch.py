"""A batch of dialogues: the one way from Python into the compiled simulator."""

from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np

from parlour.arrays import Array
from parlour.errors import InputError
from parlour.runs.records import by_field
from parlour.sim.kernel.engine import CONTROL, REWARD_PARTS, Exchange, advance
from parlour.sim.kernel.engine import Stage as Stage
from parlour.sim.kernel.layout import CompiledWorld
from parlour.sim.kernel.moves.kinds import FIRST_DOMAIN_AT
from parlour.sim.kernel.state import USER_CONFIG, allocate

from .users import CHANCES, WEIGHTS, UserConfig

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")
MAX_ACTS = 256  # in a turn that comes from outside the simulator

TURN = Stage.FILL | Stage.DELIVER | Stage.RESPOND | Stage.TRACK
NEXT_DIALOGUE = Stage.WIPE | Stage.OPEN | Stage.TRACK


class Batch:
    """Row j plays dialogues j, j + count, j + 2 count... of a seed, each from its own stream."""

    has_users = True

    def __init__(
        self, compiled: CompiledWorld, count: int, state_size: int = 0, room: int = 0
    ) -> None:
        self.compiled = self._as_given = compiled
        self.count = count
        self.plays_moves = bool(compiled.summary["plays_moves"][0])
        if self.plays_moves:
            state_size = FIRST_DOMAIN_AT + len(compiled.domains)
        self.channel: Callable[[Batch], None] | None = None  # may change what the tracker hears
        self.texts = [""] * count  # and note here the words that it went through
        self.dialogues = allocate(compiled, count, room or int(compiled.summary["room"][0]))
        self.dialogues.now["over"] = True
        self.controls = np.zeros(1, CONTROL)
        self.io = Exchange(
            actions=np.zeros(count, np.int64),
            rewards=np.zeros(count, np.float64),
            ended=np.zeros(count, bool),
            succeeded=np.zeros(count, bool),
            states=np.zeros((count, state_size), np.int8),
            masks=np.zeros((count, len(compiled.actions)), bool),
            advice=np.zeros(count, np.int64),
            reward_parts=np.zeros((count, len(REWARD_PARTS)), np.float64),
        )

    def seed(
        self, seed: int, split: Split, users: UserConfig, first: int = 0, group: int = 1
    ) -> None:
        """Abandon all dialogues, so that the next to begin are numbers `first` and up.

        Each run of `group` neighbouring rows plays the same numbers, and so meets the same users.
        """
        if seed < 0:
            raise InputError(f"--seed must be 0 or more, not {seed}")
        control = self.controls[0]
        entropy = np.random.SeedSequence([seed, SPLITS.index(split)])
        control["seed"] = entropy.generate_state(1, np.uint64)[0]
        control["stride"] = self.count // group
        control["weights"] = [getattr(users, name) for name in WEIGHTS]
        control["users"] = (
            *(users.noise, *map(users.chance, ("change_of_mind", "another", "start_over"))),
            *(users.interrupts, users.variety),
            *(users.patience, users.acts_per_turn),
            *(users.order != "listed", users.order == "booking-first"),
            *(users.are_realistic, users.tolerance),
            users.mishearing if users.are_realistic and not users.text else 0.0,
        )
        domains = self._as_given.domains.copy()
        for name in set(CHANCES).difference(USER_CONFIG.names or ()):  # those not drawn per user
            chances = domains["chances"][name]
            chances[:] = np.maximum(chances, users.chance(name))
        self.compiled = self._as_given._replace(domains=domains)
        self.dialogues.now["index"] = first + np.arange(self.count) // group - control["stride"]
        self.dialogues.now["over"] = True

    def choose(self, actions: Array) -> None:
        """Set the actions that the next FILL plays."""
        actions = np.asarray(actions)
        table = len(self.compiled.actions)
        if actions.shape != (self.count,) or actions.dtype.kind not in "iu":
            raise InputError(f"expected {self.count} whole numbers as actions, not {actions!r}")
        if actions.min() < 0 or actions.max() >= table:
            raise InputError(f"actions must be between 0 and {table - 1}")
        self.io.actions[:] = actions

    def run(self, stages: int) -> Exchange:
        """Run these stages for every dialogue. The next call overwrites what this one returns."""
        if self.channel and stages & Stage.TRACK:
            heard = stages & (Stage.TRACK | Stage.OBSERVE)
            io = self._advance(stages - heard)
            outcome = (io.rewards, io.reward_parts, io.ended, io.succeeded)
            kept = [part.copy() for part in outcome]
            self.channel(self)
            self._advance(heard)
            for part, values in zip(outcome, kept, strict=True):
                part[:] = values
            return io
        return self._advance(stages)

    def _advance(self, stages: int) -> Exchange:
        controls = self.controls if self.has_users else None
        advance(self.compiled, self.dialogues, controls, self.io, int(stages))
        return self.io

    @property
    def over(self) -> Array:
        """Which dialogues have ended."""
        return self.dialogues.now["over"]

    def snapshot(self) -> dict[str, Array]:
        """Everything that changes, by field name, as views of the batch's memory."""
        arrays = {**self.dialogues._asdict(), **self.io._asdict(), "controls": self.controls}
        return by_field(arrays, "dialogues.")

    def restore(self, snapshot: Mapping[str, Array]) -> None:
        """Go back to a snapshot of a batch that was seeded as this one was.

        It may come from a release with fewer fields, or less room for acts: those stay blank.
        """
        for array in self.dialogues:
            array[...] = np.zeros((), array.dtype)
        for name, view in self.snapshot().items():
            if name in snapshot:
                stored = snapshot[name]
                view[tuple(slice(size) for size in stored.shape)] = stored


class LiveBatch(Batch):
    """The agent's side alone, with no simulated user and no judge, so it compiles sooner."""

    has_users = False
