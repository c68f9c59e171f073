"""Train the reader's network, export it, and score what was exported."""

from functools import lru_cache
from random import Random

import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.learn.recipe import Callback, Result
from parlour.learn.supervised import Supervised
from parlour.learn.trainer import Trainer, Validation
from parlour.nets.device import seeded
from parlour.nlu.encoder import open_encoder
from parlour.nlu.replies.reader import GRAPH, load_network
from parlour.runs.folder import Run
from parlour.runs.measures import summarise
from parlour.runs.plots import validation_curves

from ..loss import stacked
from .batches import ReplyLoss, draw_batches
from .data import SHARES, read_data
from .example import LabelledReply
from .network import ReaderNetwork, export
from .recipe import ReplyReading
from .scores import score

UPDATES_PER_DRAW = 10


def train(run: Run, recipe: ReplyReading, callback: Callback) -> Result:
    """Train from wherever the run stands. The last weights are kept."""
    trainer = Trainer(run, recipe, callback)
    settings = recipe.learning
    data = read_data(recipe.data, settings.steps * settings.batch, recipe.seed)
    texts = (text for source in data.training.values() for own in source for text in own.sentences)
    trainer.require_same("data", recipe.data[0], "\n".join(texts).encode())
    sources = [(replies, SHARES[name]) for name, replies in data.training.items()]

    encoder = open_encoder()
    with seeded(recipe.seed):
        network = ReaderNetwork(encoder.word_vectors.shape[1])
    reply_loss = ReplyLoss(network, encoder)

    @lru_cache(1)
    def draw(number: int) -> list[list[LabelledReply]]:
        rng = Random(f"{recipe.seed} {number}")
        return draw_batches(sources, UPDATES_PER_DRAW, settings.batch, rng)

    def loss(update: int) -> Tensor:
        number, place = divmod(update, UPDATES_PER_DRAW)
        return reply_loss(draw(number)[place], Random(f"{recipe.seed} {update}").getrandbits(32))

    @torch.inference_mode()
    def logits(inputs: dict[str, Array]) -> dict[str, Array]:
        return {
            name: own[0].numpy() for name, own in network(**stacked([inputs]))._asdict().items()
        }

    def validate(_: object) -> dict[str, float]:
        return {"f1": score(logits, data.validating)["f1"] if data.validating else 0.0}

    learner = Supervised(network, loss, settings.steps * settings.batch, settings, recipe.seed)
    trainer.fit(network, learner, Validation(validate, metric=(), times=min(6, settings.steps)))

    export(network, stacked(reply_loss.inputs(sources[0][0][0])[:1]), run.folder / GRAPH)
    where = "SGD's dev services that train lacks" if data.testing else "held-out services of SGD"
    scores = {"measure": "f1", "data": where}
    scores |= score(load_network(run.folder / GRAPH), data.testing or data.validating)
    trainer.report("reader", summarise(scores, []), validation_curves(trainer.history, "f1"))
    return {"seconds": trainer.seconds, "eval": scores, "samples": []}
