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
    shelf = task.corpus(task.recipe, task.recipe.data)
    run.require_data(shelf.facts["digest"], task.recipe.data)
    return shelf


def evaluate(
    run: Run,
    task: SequenceTask,
    data: tuple[Path, ...],
    most: int | None,
    decoding: Decoding,
    seed: int,
) -> Scored:
    """On the run's own test split, or on what it has not met of another corpus."""
    if tuple(path.resolve() for path in data) in ((), task.recipe.data):
        shelf = own_corpus(run, task)
        rows = shelf.test
    else:
        shelf = task.corpus(task.recipe, data, task.lexicon)
        rows = shelf.unmet(read_tensors(run.folder / MET)[0]["marks"])
        if not len(rows):
            raise InputError(f"{', '.join(map(str, data))}: the run was trained on all of it")
    scored = task.score(shelf, rows[: most or task.recipe.test_examples], decoding, seed)
    return scored.labelled(task.measure, data or task.recipe.data, decoding)
