"""The simulator as Gymnasium environments.

`parlour/Concierge-v1` has realistic users and moves; `-v0`, cooperative ones and the table of acts.
"""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete, MultiBinary
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from parlour.agent.policies import RULE
from parlour.arrays import Array
from parlour.errors import InputError, unknown
from parlour.sim.batch import NEXT_DIALOGUE, SPLITS, TURN, Batch, Split, Stage
from parlour.sim.kernel.engine import REWARD_PARTS, Exchange
from parlour.sim.users import UserConfig
from parlour.world.conversation import verdict
from parlour.world.importers.town import open_world
from parlour.world.spaces import space_of
from parlour.world.world import World

from .python_users import PythonUserBatch
from .users import batch_of

WorldLike = World | str | PathLike[str] | None
Info = dict[str, Any]
PART_KEYS = [f"reward_{part}" for part in REWARD_PARTS]
SHARED_ARRAYS = ("matches", "marked")  # a batch's scratch space, which has no row per dialogue


class _SimulatorEnv:
    """What the single and the vector environment share."""

    def __init__(
        self,
        count: int,
        world: WorldLike,
        preset: str | None,
        split: Split,
        render_mode: str | None,
        users: dict[str, Any],
        group: int = 1,
    ) -> None:
        if split not in SPLITS:
            raise InputError(unknown("split", split, SPLITS))
        if count < 1:
            raise InputError(f"num_envs must be 1 or more, not {count}")
        if render_mode is not None:
            raise InputError(f"render_mode must be None, not {render_mode!r}: nothing is drawn")
        if not isinstance(world, World):
            world = open_world(None if world is None else Path(world))
        self.world = world
        self.split = split
        self.users = UserConfig(**users)
        self.group = group
        self.plays_moves = self.users.are_realistic and not preset
        self.space = space_of(world, self.plays_moves, preset)
        """Names the state's positions, and each action's parts."""
        self.state_size = len(self.space.state)
        self.batch = self._new_batch(count)
        self.state_space = MultiBinary(self.state_size)
        self.choice_space: Discrete = Discrete(len(self.space.actions))
        self._seed: int | None = None

    def _new_batch(self, count: int) -> Batch:
        return batch_of(
            self.world, count, self.state_size, self.users, self.split, self.plays_moves
        )

    def _begin(self, seed: int | None, rng: np.random.Generator) -> Exchange:
        """Start a new dialogue in every row."""
        if seed is None and self._seed is None:
            seed = int(rng.integers(2**63))
        if seed is not None:
            self.batch.seed(seed, self.split, self.users, group=self.group)
            self._seed = seed
        self.batch.over[:] = True
        return self._run(NEXT_DIALOGUE)

    def _play(self, actions: Array, stages: int) -> Exchange:
        if self._seed is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        self.batch.choose(actions)
        return self._run(stages)

    def _run(self, stages: int) -> Exchange:
        """Write into new arrays, since callers keep what they are given."""
        batch = self.batch
        batch.io = Exchange(batch.io.actions, *map(np.empty_like, batch.io[1:]))
        return batch.run(stages | Stage.OBSERVE)

    def _advice(self) -> Array:
        return RULE.act(self.batch).copy()


class ConciergeEnv(_SimulatorEnv, gymnasium.Env):
    """One dialogue at a time with a simulated user. Other keywords are those of `UserConfig`."""

    def __init__(
        self,
        world: WorldLike = None,
        preset: str | None = None,
        split: Split = "train",
        render_mode: str | None = None,
        **users: Any,
    ) -> None:
        super().__init__(1, world, preset, split, render_mode, users)
        self.observation_space = self.state_space
        self.action_space = self.choice_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Meet the next user, or with a seed the first of that seed's users."""
        super().reset(seed=seed)
        io = self._begin(seed, self.np_random)
        return io.states[0], {"action_mask": io.masks[0].view(np.int8)}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        """Play a turn. At the dialogue's end, the info holds the judge's verdict."""
        io = self._play(np.reshape(action, -1), TURN)
        parts = zip(PART_KEYS, io.reward_parts[0].tolist(), strict=True)
        info = {"action_mask": io.masks[0].view(np.int8), **dict(parts)}
        terminated = bool(self.batch.over[0])
        if terminated:
            info |= verdict(self.world, self.batch, 0)
        return io.states[0], float(io.rewards[0]), terminated, False, info

    def action_masks(self) -> Array:
        """Return which actions can be filled in now, as maskable policies expect."""
        return self.batch.io.masks[0].copy()

    def expert_action(self) -> int:
        """Return what the rule-based expert would do now."""
        return int(self._advice()[0])


class ConciergeVectorEnv(_SimulatorEnv, VectorEnv):
    """Many dialogues at a time, stepped by one call of the compiled simulator."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        world: WorldLike = None,
        preset: str | None = None,
        split: Split = "train",
        render_mode: str | None = None,
        group: int = 1,
        **users: Any,
    ) -> None:
        """Each run of `group` neighbouring rows meets the same users, as GRPO needs."""
        if group < 1 or num_envs % group:
            raise InputError(f"group must divide num_envs, which {group} does not")
        super().__init__(num_envs, world, preset, split, render_mode, users, group)
        self.num_envs = num_envs
        self.single_observation_space = self.state_space
        self.single_action_space = self.choice_space
        self.observation_space = batch_space(self.state_space, num_envs)
        self.action_space = batch_space(self.choice_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Array, Info]:
        """Start new dialogues in all rows, or in those where `options["reset_mask"]` is true.

        One seed deals its users out across the rows. With a seed for each row, a row meets the
        user that a single environment meets first with that seed.
        """
        mask = self._reset_mask(options)
        if mask.all() and (seed is None or isinstance(seed, int)):
            super().reset(seed=seed)
            io = self._begin(seed, self.np_random)
            return io.states, self._info(io)

        seeds = self._row_seeds(seed)
        if mask.all() and None not in seeds:
            self._begin(0, self.np_random)  # so that later dialogues owe nothing to earlier seeds
        elif self._seed is None:
            self._begin(None, self.np_random)
        for row in np.flatnonzero(mask).tolist():
            self._begin_row(row, seeds[row])
        io = self._run(Stage.OBSERVE)
        return io.states, self._info(io)

    def _reset_mask(self, options: Info | None) -> Array:
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs} booleans, not {mask!r}")
        return mask

    def _row_seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, int):
            return [seed + row // self.group for row in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(f"expected {self.num_envs} seeds, not {len(seed)}")
        return list(seed)

    def _begin_row(self, row: int, seed: int | None) -> None:
        """Open a dialogue in a spare batch and copy it in, which leaves the other rows alone."""
        assert self._seed is not None
        numbers = self.batch.dialogues.now["index"]
        if seed is None:
            number = int(numbers[row]) + self.num_envs // self.group
            self._spare.seed(self._seed, self.split, self.users, first=number)
        else:
            self._spare.seed(seed, self.split, self.users)
            number = int(np.random.default_rng(seed).integers(2**62))  # its next users follow this
        self._spare.run(NEXT_DIALOGUE)
        for name, array in self._spare.dialogues._asdict().items():
            if name not in SHARED_ARRAYS:
                getattr(self.batch.dialogues, name)[row] = array[0]
        if isinstance(self.batch, PythonUserBatch) and isinstance(self._spare, PythonUserBatch):
            self.batch.seats[row] = self._spare.seats[0]
        numbers[row] = number

    @cached_property
    def _spare(self) -> Batch:
        return self._new_batch(1)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        """Play a turn in each row. A row that ended at the last step starts anew instead."""
        io = self._play(actions, TURN | NEXT_DIALOGUE)
        return io.states, io.rewards, io.ended, np.zeros_like(io.ended), self._info(io)

    def _info(self, io: Exchange) -> Info:
        info = {"action_mask": io.masks.view(np.int8)}
        info |= dict(zip(PART_KEYS, io.reward_parts.T, strict=True))
        info |= {f"_{key}": np.ones_like(io.ended) for key in info}  # every row has them
        return info | {"success": io.succeeded, "_success": io.ended.copy()}

    def action_masks(self) -> Array:
        """Return which actions can be filled in now, in each row."""
        return self.batch.io.masks.copy()

    def expert_action(self) -> Array:
        """Return what the rule-based expert would do now, in each row."""
        return self._advice()
