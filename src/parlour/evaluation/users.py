"""A batch whose simulated users speak in acts or in words, as their habits say."""

from parlour.sim.batch import Batch, Split
from parlour.sim.users import UserConfig
from parlour.world.world import World


def batch_of(world: World, count: int, state_size: int, users: UserConfig, split: Split) -> Batch:
    """Yet to be seeded."""
    batch = Batch(world.compiled, count, state_size)
    if users.text:
        from .channel import Channel  # it loads torch

        batch.channel = Channel(world, unseen=split == "test")
    return batch
