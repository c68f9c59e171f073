"""Score a sequence task's run on what it has not met."""

from pathlib import Path

from parlour.corpora.dataset import Dataset
from parlour.decode.settings import Decoding
from parlour.errors import InputError
from parlour.runs.folder import MET, Run
from parlour.runs.tensors import read_tensors

from .generator import Scored
from .task import SequenceTask


def own_corpus(run: Run, task: SequenceTask) -> Dataset:
    """The dataset that the run was trained on, unless it has changed since."""
    dataset = task.corpus(task.recipe, task.recipe.data)
    run.require_data(dataset.facts["digest"], task.recipe.data)
    return dataset


def evaluate(
    run: Run,
    task: SequenceTask,
    data: tuple[Path, ...],
    limit: int | None,
    decoding: Decoding,
    seed: int,
) -> Scored:
    """On the run's own test split, or on what it has not met of another corpus."""
    if tuple(path.resolve() for path in data) in ((), task.recipe.data):
        dataset = own_corpus(run, task)
        rows = dataset.test
    else:
        dataset = task.corpus(task.recipe, data, task.lexicon)
        rows = dataset.unmet(read_tensors(run.folder / MET)[0]["marks"])
        if not len(rows):
            raise InputError(f"{', '.join(map(str, data))}: the run was trained on all of it")
    scored = task.score(dataset, rows[: limit or task.recipe.test_examples], decoding, seed)
    return scored.labelled(task.measure, data or task.recipe.data, decoding)
