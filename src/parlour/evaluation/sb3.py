"""The simulator as a Stable-Baselines3 `VecEnv`, stepped by the compiled batch."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from parlour.arrays import Array
from parlour.errors import InputError, needs_extra, unknown
from parlour.sim.batch import NEXT_DIALOGUE, TURN, Stage
from parlour.world.conversation import verdict

from .env import PART_KEYS, ConciergeVectorEnv, Info

with needs_extra("sb3"):
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

_METHODS = ("action_masks", "expert_action")  # each gives an array with a row per dialogue


class _SameStepEnv(ConciergeVectorEnv):
    """Begins a row's next dialogue in the step that ends its last, as Stable-Baselines3 expects."""

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": []}  # noqa: RUF012

    def step_rows(self, actions: Array) -> tuple[Array, Array, Array, list[Info]]:
        """Return the states, rewards and ends, and an info for each row."""
        turn = self._play(actions, TURN & ~Stage.TRACK)
        keys = (*PART_KEYS, "TimeLimit.truncated")
        infos: list[Info] = [
            dict(zip(keys, (*parts, False), strict=True)) for parts in turn.reward_parts.tolist()
        ]
        for row in np.flatnonzero(turn.ended).tolist():
            infos[row] |= verdict(self.world, self.batch, row) | {
                "is_success": bool(turn.succeeded[row]),
                "dialogue": int(self.batch.dialogues.now["index"][row]),
                "terminal_observation": turn.states[row].copy(),
            }
        # Only now are the users heard: those who go on, and the new ones.
        states = self._run(NEXT_DIALOGUE).states
        return states, turn.rewards.astype(np.float32), turn.ended, infos


class ConciergeVecEnv(VecEnv):
    """Many dialogues in one process. The keywords are those of the Gymnasium vector environment.

    No dialogue is truncated: one that reaches the limit of turns has failed.
    """

    def __init__(self, num_envs: int = 64, **options: Any) -> None:
        self.env = _SameStepEnv(num_envs, **options)
        self._actions = np.zeros(num_envs, np.int64)
        super().__init__(num_envs, self.env.single_observation_space, self.env.single_action_space)

    def reset(self) -> Array:
        """Begin new dialogues. After `seed(s)`, they are the first of the seed `s`."""
        states, _ = self.env.reset(seed=self._seeds[0])
        self._reset_seeds()
        return states

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[Info]]:
        return self.env.step_rows(self._actions)

    def action_masks(self) -> Array:
        """Return which actions can be filled in now, in each row."""
        return self.env.action_masks()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        """Call `action_masks` or `expert_action`, and return each row's part of the answer."""
        if method_name not in _METHODS:
            raise AttributeError(unknown("method", method_name, _METHODS))
        answer = getattr(self.env, method_name)(*args, **keywords)
        return [answer[row] for row in self._rows(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """All rows share one environment, so each has the same value."""
        return [getattr(self.env, attr_name)] * len(self._rows(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if set(self._rows(indices)) != set(range(self.num_envs)):
            raise InputError(f"all rows share one environment, so set {attr_name} for them all")
        setattr(self.env, attr_name, value)

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False] * len(self._rows(indices))

    def close(self) -> None:
        self.env.close()

    def _rows(self, indices: VecEnvIndices) -> Sequence[int]:
        return list(self._get_indices(indices))
