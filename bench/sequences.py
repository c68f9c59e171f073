"""Time the sequence engine beside a plain step loop, and beside JoeyNMT if it is installed."""

import logging
import tempfile
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from step_loop import StepLoop
from timing import flags, heading, report, take_turns

from parlour.corpora.vocabulary import END
from parlour.decode.choosing import Streams
from parlour.decode.recurrent import RecurrentStepper
from parlour.decode.search import search
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Banned, Constrained
from parlour.learn.recipe import create_run
from parlour.learn.sequences.batches import Buckets, padded
from parlour.learn.sequences.schedule import Schedule
from parlour.learn.sequences.scoring import own_corpus
from parlour.learn.sequences.task import SequenceTask
from parlour.learn.sequences.training import learner_for
from parlour.learn.trainer import cpu_threads
from parlour.nets.arithmetic import autocast, dtype_of
from parlour.recipes import RECIPES, recipe_of
from parlour.runs.folder import Run

DATA = {"caption": "coco/captions_val2017.json.gz", "parse": "ptb-sample", "speech": "timit-sample"}
EPSILON = {"caption": 0.75, "parse": 0.75, "speech": 0.0}  # where a run ends: its costliest
TURNS, UPDATES = {"caption": 8, "parse": 4, "speech": 4}, 6  # and the updates in a turn
BATCH = 32  # inputs that every searcher is given at a time


def untrained(name, data, scratch, precision="auto", epsilon=1.0):
    feeding = Schedule("linear", first_epsilon=epsilon, last_epsilon=epsilon)
    recipe = replace(
        RECIPES[name](), data=(data / DATA[name],), precision=precision, feeding=feeding
    )
    folder = Path(tempfile.mkdtemp(dir=scratch))
    create_run(folder, recipe)
    run = Run(folder)
    task = SequenceTask.open(run, recipe_of(run), trained=False)
    return task, own_corpus(run, task)


def peers_of(name, task):
    peers = {"step loop": StepLoop(name, task)}
    if name == "parse" and find_spec("joeynmt"):
        from joey_peer import Joey

        peers["JoeyNMT"] = Joey(task)
    return peers


def time_training(name, data, scratch):
    """All meet the same batches, and take turns."""

    def ours(precision, epsilon):
        return learner_for(*untrained(name, data, scratch, precision, epsilon)).train().__next__

    def theirs(model, precision):
        adam, left = torch.optim.Adam(model.parameters()), iter(batches)

        def update():
            adam.zero_grad()
            with autocast(dtype_of(precision)):
                loss = model.loss(next(left), EPSILON[name])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            adam.step()

        return update

    task, dataset = untrained(name, data, scratch)
    buckets = Buckets(partial(task.examples, dataset), dataset.train, task.recipe.learning.batch, 0)
    batches = list(map(buckets, range((1 + TURNS[name]) * UPDATES)))
    tokens = sum(int((batch.targets >= 0).sum()) for batch in batches[UPDATES:])
    for precision in ("auto", "fp32"):
        jobs = {"sampling": ours(precision, EPSILON[name]), "forcing": ours(precision, 1.0)}
        jobs |= {peer: theirs(model, precision) for peer, model in peers_of(name, task).items()}
        turns = {job: lambda f=f: [f() for _ in range(UPDATES)] for job, f in jobs.items()}
        rates = {job: tokens / seconds for job, seconds in take_turns(turns, TURNS[name]).items()}
        cost = rates["forcing"] / rates["sampling"]
        kind = str(dtype_of(precision)).removeprefix("torch.")
        peer_rates = (
            f"{rates[job]:,.0f}" if job in rates else "" for job in ("step loop", "JoeyNMT")
        )
        report(f"{name}, {kind}", f"{rates['sampling']:,.0f}", f"{cost:.2f}", *peer_rates)


def time_search(name, data, scratch):
    """With random weights and no end token, so that all take the same number of steps."""
    task, dataset = untrained(name, data, scratch)
    if name == "speech":
        task.recipe = replace(task.recipe, piece=0)
    examples = task.examples(dataset, dataset.train[: 4 * BATCH], np.random.default_rng(0))
    examples.sort(key=lambda example: len(example.source))
    peers = {peer: model.eval().beam_search for peer, model in peers_of(name, task).items()}

    @torch.inference_mode()
    def ours(sources, lengths, beam, steps):
        encoded = task.network.encoder(sources, lengths)
        stepper = RecurrentStepper(task.frozen, encoded, torch.ones_like(lengths))
        endless = Constrained(stepper, Banned(task.device, END))
        return search(endless, [steps] * len(lengths), Decoding(beam=beam), Streams(0, []))

    def job(searcher, groups, beam):
        left = iter([groups[0], *groups])

        def next_group():
            group = next(left)
            steps = int(np.mean([len(example.target) for example in group]))
            searcher(*padded([example.source for example in group]), beam, steps)

        return next_group

    in_batches = [examples[start : start + BATCH] for start in range(0, len(examples), BATCH)]
    alone = [[example] for example in examples[4::8]]
    for beam, groups in ((5, in_batches), (10, in_batches), (task.decoding.beam, alone)):
        jobs = {peer: job(s, groups, beam) for peer, s in {"ours": ours, **peers}.items()}
        each = {k: s / sum(map(len, groups)) for k, s in take_turns(jobs, len(groups)).items()}
        cells = {
            k: f"{1000 * s:.1f} ms" if groups is alone else f"{1 / s:,.0f}" for k, s in each.items()
        }
        what = "one input" if groups is alone else "inputs a second"
        report(
            f"{name}, beam {beam}, {what}",
            *(cells.get(k, "") for k in ("ours", "step loop", "JoeyNMT")),
        )


def main():
    args = flags(__doc__)
    logging.disable(logging.INFO)
    with tempfile.TemporaryDirectory() as scratch, cpu_threads(2):
        heading("Tokens a second", "Parlour", "Cost over teacher forcing", "Step loop", "JoeyNMT")
        for name in DATA:
            time_training(name, args.data, scratch)
        heading("Beam search, float32", "Parlour", "Step loop", "JoeyNMT")
        for name in DATA:
            time_search(name, args.data, scratch)


if __name__ == "__main__":
    main()
