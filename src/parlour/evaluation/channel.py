"""Between simulated users and the tracker: their acts become words, and the words acts again."""

from random import Random

import numpy as np

from parlour.nlg.speaker import Speaker, spoken
from parlour.nlu.teaching import understanding_of
from parlour.nlu.understanding import as_an_opening
from parlour.sim.batch import Batch
from parlour.sim.kernel.acts import STRANGE
from parlour.world.codec import Codec, write_acts
from parlour.world.world import World


class Channel:
    def __init__(self, world: World, unseen: bool) -> None:
        """With `unseen`, users keep to wordings that nothing has learnt from."""
        self.world, self.understanding = world, understanding_of(world)
        self.speaker = Speaker(self.understanding.glossary, Random(), unseen)

    def __call__(self, batch: Batch) -> None:
        heard, has = batch.dialogues.heard, self.world.lexicon.has
        rows = np.flatnonzero(~batch.over).tolist()
        if not (turns := [spoken(self.speaker, batch, row) for row in rows]):
            return
        understood = self.understanding(turns, Codec(self.world))
        for row, (text, context), turn in zip(rows, turns, understood, strict=True):
            turn = as_an_opening(turn, context)[: heard.shape[1] - 1]
            write_acts(
                heard[row], [act if has(act.value) else act._replace(value=STRANGE) for act in turn]
            )
            batch.texts[row] = text
