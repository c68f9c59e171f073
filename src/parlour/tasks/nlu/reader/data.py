"""What the reader is trained, validated and scored on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from parlour.archives.archive import files_under, walk
from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError

from ..sources import multiwoz, sgd
from .corpora import SgdTurn, labelled_sgd, read_multiwoz, read_sgd, sgd_domains
from .example import LabelledReply
from .generated import generate

SHARES = {"generated": 0.58, "sgd": 0.32, "multiwoz": 0.1}
MAX_GENERATED = 100_000
MAX_PER_SERVICE = 2_000
MAX_VALIDATING = 600
HELD_OUT = ("Calendar_1", "Flights_2", "Services_2")  # services of SGD's train split


@dataclass(frozen=True)
class ReaderData:
    """Training replies by source, and SGD's turns of services that none of them is about."""

    training: dict[str, list[LabelledReply]]
    validating: list[SgdTurn]
    testing: list[SgdTurn]
    """Of the dev split, in the services that the train split lacks."""


def corpus_files(paths: Sequence[Path]) -> list[ArchiveEntry]:
    """The files under these paths, but for test splits. SGD's train split must be among them."""
    files = [file for file in files_under(*paths) if not file.name.startswith("test")]
    entries = list(walk(files, (".json", ".txt")))
    if not sgd.services_of(entries, "train"):
        raise InputError(f"{paths[0]}: found no train/schema.json of Schema-Guided Dialogue")
    return entries


def read_data(paths: Sequence[Path], draws: int, seed: int) -> ReaderData:
    """`draws` is how many replies the whole training will draw, so a short one prepares few."""
    entries = corpus_files(paths)
    rng = Random(seed)
    by_service: dict[sgd.Service, dict[str, SgdTurn]] = defaultdict(dict)
    for turn in read_sgd(entries, "train"):
        by_service[turn.service][turn.text] = turn

    training: dict[str, list[LabelledReply]] = {name: [] for name in SHARES}
    validating: list[SgdTurn] = []
    for service, distinct in by_service.items():
        turns = rng.sample(list(distinct.values()), min(len(distinct), MAX_PER_SERVICE, draws))
        if service.name in HELD_OUT:
            validating += turns[: MAX_VALIDATING // len(HELD_OUT)]
        else:
            domains = sgd_domains(service)
            training["sgd"] += [
                labelled_sgd(own, rng.choice(domains[:1] + domains)) for own in turns
            ]
    if cambridge := multiwoz.world_of(entries):
        training["multiwoz"] = list(read_multiwoz(entries, cambridge))
    training["generated"] = list(generate(min(MAX_GENERATED, draws), seed))

    known = sgd.services_of(entries, "train")
    testing = [turn for turn in read_sgd(entries, "dev") if turn.service.name not in known]
    if not (validating or testing):
        raise InputError(
            f"{paths[0]}: has no turns to score on, of {HELD_OUT[0]} or of a dev split"
        )
    usable = {name: [own for own in replies if own.sentences] for name, replies in training.items()}
    return ReaderData(
        {name: own for name, own in usable.items() if own}, validating, testing[:draws]
    )
