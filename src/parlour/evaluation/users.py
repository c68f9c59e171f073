"""A batch whose simulated users speak in acts or in words, as their habits say."""

from parlour.sim.batch import Batch, Split
from parlour.sim.users import Habits
from parlour.world.world import World


def batch_of(world: World, count: int, state_size: int, habits: Habits, split: Split) -> Batch:
    """Yet to be seeded."""
    batch = Batch(world.rules, count, state_size)
    if habits.text:
        from .channel import Channel  # it loads torch

        batch.channel = Channel(world, unseen=split == "test")
    return batch
