"""Fine-tune the encoder and the heads, calibrate them, and export what serving reads."""

from functools import lru_cache
from itertools import chain

import torch
from torch import Tensor

from parlour.learn.learner import set_weights
from parlour.learn.recipe import Callback, Result
from parlour.learn.supervised import Supervised
from parlour.learn.trainer import Trainer, Validation
from parlour.nets.arithmetic import autocast, dtype_of
from parlour.nets.device import seeded
from parlour.nlu.encoder import open_encoder
from parlour.nlu.model import IN_RUN, WEIGHTS, ModelCard, model_folder, read_card
from parlour.nlu.weights_file import load_weights
from parlour.runs.folder import Run
from parlour.runs.measures import summarise
from parlour.runs.plots import validation_curves

from .data import GENERATED, EncodedExample, Mix, read_sources, split
from .export import export
from .generated import generate
from .loss import losses, stacked
from .network import Logits, NluNetwork
from .paraphrases import learn_paraphrases
from .recipe import Understanding
from .scores import HeldOutReadings, HeldOutTurn

PARTS = 3  # of a batch, each of turns of about one length
UPDATES_PER_DRAW = 20


def train(run: Run, recipe: Understanding, callback: Callback) -> Result:
    """Train from wherever the run stands. Its `nlu` folder then holds the model."""
    trainer = Trainer(run, recipe, callback)
    sources = read_sources(recipe.data, recipe.leave_out)
    texts = (example.text.encode() for example in chain(*sources.values()))
    trainer.require_same("data", recipe.data[0], b"\n".join(texts))
    training, validating, testing = split(sources)

    encoder = open_encoder(recipe.encoder)
    with seeded(recipe.seed):
        network = NluNetwork(encoder)
    # Generated turns show that a word such as "priced" stands for no one value.
    invented = generate(sum(map(len, training.values())) // 20, recipe.seed)
    paraphrases = learn_paraphrases(chain(invented, *training.values()), encoder)
    if recipe.start:
        folder = model_folder(recipe.start_run)
        set_weights(network, load_weights(folder / WEIGHTS, encoder), folder / WEIGHTS)
        paraphrases = read_card(folder).paraphrases | paraphrases

    def held_out(mix: Mix) -> list[HeldOutTurn]:
        drawn = mix.examples(0, recipe.held_out)
        return [HeldOutTurn(name, own, mix.encode(own, paraphrases)) for name, own in drawn]

    validation_turns = held_out(Mix(validating, encoder, paraphrases, seed=-1))
    validation = Validation(
        lambda _: {"exact": HeldOutReadings(network, validation_turns).scores()["exact"]},
        metric=("exact",),
        times=min(8, recipe.learning.steps),
    )
    mix = Mix(training, encoder, paraphrases, recipe.seed)
    trainer.fit(network, _learner(network, mix, recipe), validation)

    temperatures = HeldOutReadings(network, validation_turns).temperatures()
    card = ModelCard(encoder=recipe.encoder, temperatures=temperatures, paraphrases=paraphrases)
    export(network, card, run.folder / IN_RUN)
    test_turns = held_out(Mix(testing, encoder, paraphrases, seed=-2))
    scores = {"measure": "exact", "data": ", ".join([*sources, f"{GENERATED} turns"])}
    scores |= HeldOutReadings(network, test_turns).scores()
    trainer.report("nlu", summarise(scores, []), validation_curves(trainer.history, "exact"))
    return {"seconds": trainer.seconds, "eval": scores, "samples": []}


def _learner(network: NluNetwork, mix: Mix, recipe: Understanding) -> Supervised:
    settings = recipe.learning
    updates = min(UPDATES_PER_DRAW, settings.steps)

    @lru_cache(1)
    def draw(number: int) -> list[list[EncodedExample]]:
        return mix.batches(number, updates * PARTS, max(2, settings.batch // PARTS))

    def loss(update: int) -> Tensor:
        number, place = divmod(update, updates)
        parts = draw(number)[place * PARTS :][:PARTS]
        with autocast(dtype_of("auto")):
            outputs = [network(stacked([example.inputs for example in part])) for part in parts]
        terms: list[Tensor] = []
        for part, output in zip(parts, outputs, strict=True):
            logits = Logits(*(own.float() for own in output))
            terms += losses(logits, stacked([example.targets for example in part])).values()
        return torch.stack(terms).sum() / PARTS

    return Supervised(network, loss, settings.steps * settings.batch, settings, recipe.seed)
