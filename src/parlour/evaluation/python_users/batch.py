"""A batch of dialogues with Python users, for policies, training and the environments."""

from collections.abc import Mapping

import numpy as np

from parlour.arrays import Array
from parlour.sim.batch import MAX_ACTS, NEXT_DIALOGUE, Batch, Split, Stage
from parlour.sim.kernel.engine import Exchange
from parlour.sim.kernel.layout import CompiledWorld
from parlour.sim.users import UserConfig
from parlour.world.codec import Codec
from parlour.world.world import World

from .seat import Seat, UserFactory


class PythonUserBatch(Batch):
    """Runs the stages OPEN and RESPOND in Python, and all others in the kernel."""

    def __init__(self, world: World, compiled: CompiledWorld, count: int, state_size: int) -> None:
        super().__init__(compiled, count, state_size, room=MAX_ACTS)
        self.world = world
        self.seats: dict[int, Seat] = {}

    def seed(
        self, seed: int, split: Split, users: UserConfig, first: int = 0, group: int = 1
    ) -> None:
        super().seed(seed, split, users, first, group)
        self._user_of = UserFactory(self.world, seed, split, users)

    def run(self, stages: int) -> Exchange:
        if not stages & (Stage.RESPOND | Stage.OPEN):
            return super().run(stages)
        was_over = self.over.copy()
        reward_parts = np.zeros_like(self.io.reward_parts)
        succeeded = np.zeros(self.count, bool)
        if replying := stages & (Stage.FILL | Stage.DELIVER):
            reward_parts += super().run(replying).reward_parts
        if stages & Stage.RESPOND:
            verdicts = self._respond()
            reward_parts += verdicts.reward_parts
            succeeded |= verdicts.succeeded
        ended = self.over & ~was_over
        if stages & Stage.OPEN:
            self._open(self.over.copy() if stages & Stage.AT_ONCE else was_over)
        io = super().run(stages & (Stage.TRACK | Stage.OBSERVE))
        io.reward_parts[:] = reward_parts
        io.rewards[:] = reward_parts.sum(axis=1)
        io.ended[:] = ended
        io.succeeded[:] = succeeded
        return io

    def restore(self, snapshot: Mapping[str, Array]) -> None:
        """A snapshot cannot hold the users, so each row goes on to its next dialogue."""
        super().restore(snapshot)
        self.over[:] = True
        self.run(NEXT_DIALOGUE | Stage.OBSERVE)

    def _respond(self) -> Exchange:
        """Let each user answer, and judge the dialogues that then end."""
        ending = np.zeros(self.count, bool)
        for row in np.flatnonzero(~self.over).tolist():
            ending[row] = self.seats[row].respond(self, row)
        going_on = ~self.over & ~ending
        self.over[going_on] = True  # for a moment, so that the kernel passes over them
        super().run(Stage.TRACK)
        verdicts = super().run(Stage.VERDICT)
        self.over[going_on] = False
        return verdicts

    def _open(self, rows: Array) -> None:
        waiting = self.over & ~rows
        self.over[waiting] = False  # for a moment, as the kernel wipes all that are over
        super().run(Stage.WIPE)
        self.over[waiting] = True
        for row in np.flatnonzero(rows).tolist():
            user = self._user_of(int(self.dialogues.now["index"][row]))
            self.seats[row] = Seat(user, Codec(self.world), self, row)
