"""A batch whose simulated users speak in acts or in words."""

from parlour.sim.batch import Batch, Split
from parlour.sim.users import UserConfig
from parlour.world.spaces import compiled_for
from parlour.world.world import World

from .python_users import PythonUserBatch


def batch_of(
    world: World,
    count: int,
    state_size: int,
    users: UserConfig,
    split: Split,
    plays_moves: bool = False,
) -> Batch:
    """A batch that has yet to be seeded."""
    compiled = compiled_for(world, plays_moves)
    if users.are_in_python:
        batch: Batch = PythonUserBatch(world, compiled, count, state_size)
    else:
        batch = Batch(compiled, count, state_size)
    if users.text:
        from .channel import TextChannel  # it loads the NLU, which acts do without

        batch.channel = TextChannel(world, split)
    return batch
