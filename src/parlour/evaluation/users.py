"""A batch whose simulated users speak in acts or in words."""

from parlour.sim.batch import Batch, Split
from parlour.sim.users import UserConfig
from parlour.world.spaces import compiled_for
from parlour.world.world import World


def batch_of(
    world: World,
    count: int,
    state_size: int,
    users: UserConfig,
    split: Split,
    plays_moves: bool = False,
) -> Batch:
    """A batch that has yet to be seeded."""
    batch = Batch(compiled_for(world, plays_moves), count, state_size)
    if users.text:
        from .channel import TextChannel  # it loads the NLU, which acts do without

        batch.channel = TextChannel(world, split)
    return batch
