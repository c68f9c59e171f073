"""The simulator as Gymnasium environments, registered as `parlour/Concierge-v0`."""

from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete, MultiBinary
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from parlour.arrays import Array
from parlour.errors import InputError, unknown
from parlour.sim.batch import NEXT_DIALOGUE, SPLITS, TURN, Split, Stage
from parlour.sim.kernel.engine import Exchange
from parlour.sim.users import UserConfig
from parlour.world.conversation import verdict
from parlour.world.importers.town import open_world
from parlour.world.world import World

from .users import batch_of

WorldLike = World | str | PathLike[str] | None


class _Dialogues:
    """What the single and the vector environment share."""

    def __init__(
        self, count: int, world: WorldLike, preset: str | None, split: Split, users: dict[str, Any]
    ) -> None:
        if split not in SPLITS:
            raise InputError(unknown("split", split, SPLITS))
        if count < 1:
            raise InputError(f"num_envs must be 1 or more, not {count}")
        if not isinstance(world, World):
            world = open_world(None if world is None else Path(world))
        self.world, self.split, self.users = world, split, UserConfig(**users)
        self.batch = batch_of(world, count, world.state_size(preset), self.users, split)
        self.state_space = MultiBinary(world.state_size(preset))
        self.choice_space: Discrete = Discrete(len(world.compiled.actions))
        self._seeded = False

    def _begin(self, seed: int | None, rng: np.random.Generator) -> Exchange:
        if seed is not None or not self._seeded:
            seed = int(rng.integers(2**63)) if seed is None else seed
            self.batch.seed(seed, self.split, self.users)
            self._seeded = True
        self.batch.over[:] = True
        return self._run(NEXT_DIALOGUE)

    def _play(self, actions: Array, stages: int) -> Exchange:
        if not self._seeded:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        self.batch.choose(actions)
        return self._run(stages)

    def _run(self, stages: int) -> Exchange:
        """Write into new arrays, since callers keep what they are given."""
        batch = self.batch
        batch.io = Exchange(batch.io.actions, *map(np.empty_like, batch.io[1:]))
        return batch.run(stages | Stage.OBSERVE)

    def _advice(self) -> Array:
        return self.batch.run(Stage.ADVISE).advice.copy()


class ConciergeEnv(_Dialogues, gymnasium.Env):
    def __init__(
        self,
        world: WorldLike = None,
        preset: str | None = None,
        split: Split = "train",
        **users: Any,
    ) -> None:
        super().__init__(1, world, preset, split, users)
        self.observation_space, self.action_space = self.state_space, self.choice_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        io = self._begin(seed, self.np_random)
        return io.states[0], {"action_mask": io.masks[0].view(np.int8)}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        io = self._play(np.reshape(action, -1), TURN)
        info, over = {"action_mask": io.masks[0].view(np.int8)}, bool(self.batch.over[0])
        if over:
            info |= verdict(self.world, self.batch, 0)
        return io.states[0], float(io.rewards[0]), over, False, info

    def action_masks(self) -> Array:
        return self.batch.io.masks[0].copy()

    def expert_action(self) -> int:
        return int(self._advice()[0])


class ConciergeVectorEnv(_Dialogues, VectorEnv):
    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        world: WorldLike = None,
        preset: str | None = None,
        split: Split = "train",
        **users: Any,
    ) -> None:
        super().__init__(num_envs, world, preset, split, users)
        self.num_envs = num_envs
        self.single_observation_space = self.state_space
        self.single_action_space = self.choice_space
        self.observation_space = batch_space(self.state_space, num_envs)
        self.action_space = batch_space(self.choice_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        io = self._begin(seed, self.np_random)
        return io.states, self._info(io)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        io = self._play(actions, TURN | NEXT_DIALOGUE)
        return io.states, io.rewards, io.ended, np.zeros_like(io.ended), self._info(io)

    def _info(self, io: Exchange) -> dict[str, Any]:
        return {
            "action_mask": io.masks.view(np.int8),
            "_action_mask": np.ones_like(io.ended),
            "success": io.succeeded,
            "_success": io.ended.copy(),
        }

    def action_masks(self) -> Array:
        return self.batch.io.masks.copy()

    def expert_action(self) -> Array:
        return self._advice()
