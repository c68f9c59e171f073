"""Fine-tune an NLU on corrections, and keep it only if every case that passed still does."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

from parlour.errors import InputError
from parlour.learn.learner import set_weights
from parlour.learn.recipe import Callback, Result
from parlour.learn.supervised import Supervised
from parlour.learn.trainer import Trainer, Validation
from parlour.nlu.encoder import open_encoder
from parlour.nlu.model import IN_RUN, WEIGHTS, ModelCard, model_folder, read_card
from parlour.nlu.weights_file import load_weights
from parlour.runs.folder import Run
from parlour.runs.measures import summarise
from parlour.runs.plots import validation_curves
from parlour.runs.report import Section

from ..export import export
from ..generated import generate
from ..network import NluNetwork
from ..recipe import Understanding
from ..scores import HeldOutReadings, HeldOutTurn
from ..sources import simulated
from .rehearsal import Rehearsal
from .sets import WorldCases, read_corrections, read_old_cases

TRAINED_LAYERS = 4  # the encoder's last; the others stay as they are
SIMULATED_DIALOGUES = 40  # in the owner's world, whose turns are rehearsed
HELD_OUT_SEED = 2**32  # above those of the turns that are trained on
TRIAL = "trial"  # the folder of a run where a model waits until it has passed
MAX_NAMED = 10  # cases, in a message
ALIAS_HINT = "a new word for one of many values needs an alias in world.toml, not training"


def train(run: Run, recipe: Understanding, callback: Callback) -> Result:
    """Train from wherever the run stands. The run names cases by their ids, and quotes none."""
    trainer = Trainer(run, recipe, callback)
    corrections = [read_corrections(folder) for folder in recipe.data]
    world = corrections[0].world
    old = [own for path in recipe.cases for own in read_old_cases(path, world)]
    cases = (case.model_dump_json().encode() for own in corrections + old for case in own.cases)
    trainer.require_same("data", recipe.data[0], b"\n".join(cases))

    start = recipe.start_run
    corrections_passing = [own.passing(start) for own in corrections]
    old_passing = [own.passing(start) for own in old]
    card = read_card(model_folder(start))
    network = _network(model_folder(start), card)
    examples = [example for own in corrections for example in own.examples(start)]
    familiar = [
        list(simulated.played(world, SIMULATED_DIALOGUES)),
        [example for own in old_passing for example in own.examples(start)],
    ]
    rehearsal = Rehearsal(network, card, examples, familiar, recipe.seed)
    settings = recipe.learning
    loss = partial(rehearsal.loss, batch=settings.batch)
    learner = Supervised(network, loss, len(examples), settings, recipe.seed)
    trainer.fit(network, learner, _validation(rehearsal, recipe))

    trial = run.folder / TRIAL
    trial.mkdir(exist_ok=True)
    export(rehearsal.blended(), card, trial / IN_RUN, exact=True)
    corrections_after = [own.passing(trial) for own in corrections]
    old_after = [own.passing(trial) for own in old]
    broken = _lost(corrections_passing + old_passing, corrections_after + old_after)
    not_mended = _lost(corrections, corrections_after)
    scores = _scores(trainer.history, recipe.held_out) | {
        "kept": not broken,
        "broken": broken,
        "not_mended": not_mended,
        "cases_passed": {
            "corrections": _tally(corrections, corrections_passing, corrections_after),
            "old cases": _tally(old, old_passing, old_after),
        },
    }
    trainer.report("nlu", summarise(scores, []), validation_curves(trainer.history, "exact"))
    result = {"seconds": trainer.seconds, "eval": scores, "samples": []}
    shutil.rmtree(run.folder / IN_RUN, ignore_errors=True)  # if a kill came just after this
    if not broken:
        (trial / IN_RUN).rename(run.folder / IN_RUN)
    shutil.rmtree(trial)
    run.weights.unlink()
    if broken:
        run.finish(result)
        raise InputError(_refusal(broken))
    if not_mended:
        rows = [("cases", _named(not_mended)), ("hint", ALIAS_HINT)]
        callback.notice(Section("Not mended", (), rows))
    return result


def _network(folder: Path, card: ModelCard) -> NluNetwork:
    encoder = open_encoder(card.encoder)
    network = NluNetwork(encoder)
    set_weights(network, load_weights(folder / WEIGHTS, encoder), folder / WEIGHTS)
    network.requires_grad_(False)
    network.layers[-TRAINED_LAYERS:].requires_grad_(True)
    network.heads.requires_grad_(True)
    return network


def _validation(rehearsal: Rehearsal, recipe: Understanding) -> Validation:
    """Before and after, on other tables, to show what is forgotten. It chooses nothing."""
    examples = generate(recipe.held_out, HELD_OUT_SEED)
    turns = [HeldOutTurn("generated", own, rehearsal.encode(own)) for own in examples]

    def score(_: object) -> dict[str, Any]:
        scores = HeldOutReadings(rehearsal.blended(), turns).scores()
        return {key: scores[key] for key in ("exact", "exact_ci95")}

    return Validation(score, metric=(), times=1, starts_early=True)


def _scores(history: list[dict[str, Any]], count: int) -> dict[str, Any]:
    return {
        "measure": "exact",
        "data": "generated turns about other tables",
        "n": count,
        "exact_before": history[0]["exact"],
        "exact": history[-1]["exact"],
        "exact_ci95": history[-1]["exact_ci95"],
    }


def _lost(before: list[WorldCases], after: list[WorldCases]) -> list[str]:
    pairs = zip(before, after, strict=True)
    return [case.id for was, now in pairs for case in was.cases if case not in now.cases]


def _tally(*stages: list[WorldCases]) -> dict[str, int]:
    counts = (sum(len(own.cases) for own in stage) for stage in stages)
    return dict(zip(("of", "before", "after"), counts, strict=True))


def _named(ids: list[str]) -> str:
    return ", ".join(ids[:MAX_NAMED])


def _refusal(broken: list[str]) -> str:
    cause = f"it misses {len(broken):,} of the cases that passed before ({_named(broken)})"
    cure = "see whether a correction contradicts them, or try a lower --learning-rate"
    return f"the new NLU is not kept: {cause}; {cure}"
