"""An expert that is the rule expert, but for a random action in every fourth turn."""

import numpy as np

from parlour.arrays import Array
from parlour.sim.batch import Batch, Stage


def allow(batch: Batch) -> Array:
    """[dialogue, action]: what it would be content to play."""
    advised = np.arange(batch.io.masks.shape[1]) == batch.run(Stage.ADVISE).advice[:, None]
    is_dozing = batch.dialogues.now["turns"] % 4 == 3
    return np.where(is_dozing[:, None], batch.io.masks, advised)
