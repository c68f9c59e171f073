"""What a corpus holds, whichever kind it is."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from parlour.archives.archive import walk
from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError

from . import coco, guesswhat, timit, treebank
from .dialogues.reader import Corpus, is_simulated, read_corpus
from .guesswhat.analysis import analyse
from .replies import mixture

Line = tuple[str, str]
SAMPLED_FILES = 2_000


@dataclass(frozen=True)
class Summary:
    """What `parlour data show` prints."""

    format: str
    unit: str
    records: int
    opening: list[Line]
    counts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    tables: dict[str, Any] = field(default_factory=dict)


Summariser = Callable[[Path], Summary]


def summarise(path: Path) -> Summary:
    """Recognise the corpus at a path, read all of it, and count what it holds."""
    summary = _read(path)
    if not summary.records:
        raise InputError(". ".join([f"{path}: no {summary.unit} in it", *summary.notes]))
    return summary


def _read(path: Path) -> Summary:
    entries = walk([path], {*mixture.ENDINGS, *treebank.ENDINGS, ".phn"})
    faults = []  # a damaged file matters only if no other shows what the corpus is
    for entry in islice(entries, SAMPLED_FILES):
        try:
            summariser = _summariser_of(entry)
        except InputError as error:
            faults.append(error)
            continue
        if summariser:
            return summariser(path)
    if path.is_file() and mixture.own_format(path.name):
        return _replies(path)
    try:
        return _dialogues(path)
    except InputError as error:
        raise (faults[0] if faults else error) from None


def _summariser_of(entry: ArchiveEntry) -> Summariser | None:
    if entry.name.endswith(".phn"):
        return _recordings
    if entry.name.endswith((".json", ".jsonl")) and guesswhat.has_games(entry):
        return _games
    if is_simulated(entry):
        return _dialogues
    if treebank.has_trees(entry):
        return _trees
    if mixture.format_of(entry):
        return _replies
    return _scenes if entry.name.endswith(".json") and coco.opens_like(entry.glance()) else None


def of_dialogues(corpus: Corpus) -> Summary:
    """Summarise dialogues that have been read already."""
    turns = [turn for dialogue in corpus.dialogues for turn in dialogue.turns]
    counts = {
        "turns": len(turns),
        "turns_with_acts": sum(turn.acts is not None for turn in turns),
        "splits": dict(Counter(dialogue.split or "none" for dialogue in corpus.dialogues)),
    }
    opening = [(turn.speaker, turn.text) for turn in corpus.dialogues[0].turns[:4]]
    return Summary(corpus.format, "dialogues", len(corpus.dialogues), opening, counts)


def _dialogues(path: Path) -> Summary:
    return of_dialogues(read_corpus(path))


def _replies(path: Path) -> Summary:
    pairs = mixture.Mixture([path])
    splits: Counter[str] = Counter()
    opening: list[Line] = []
    for pair in pairs:
        splits[pair.split or "none"] += 1
        opening = opening or [("prompt", pair.prompt), ("reply", pair.reply)]
    skipped = {what: count for what, count in pairs.skipped.counts.items() if count}
    counts = {"splits": dict(splits), "skipped": skipped}
    name = " + ".join(sorted(pairs.formats))
    return Summary(name, "replies", splits.total(), opening, counts, pairs.skipped.notes())


def _trees(path: Path) -> Summary:
    lengths = []
    opening: list[Line] = []
    for entry in treebank.tree_files([path]):
        for tree in treebank.read_trees(entry.text(), entry.place):
            lengths.append(len(tree.words))
            opening = opening or [("tree", str(tree))]
    return Summary("treebank", "trees", len(lengths), opening, {"words": sum(lengths)})


def _recordings(path: Path) -> Summary:
    speakers = set()
    phones = set()
    lengths = []
    opening: list[Line] = []
    for utterance in timit.read_utterances([path]):
        labels = [phone for _, phone in utterance.phones]
        speakers.add(utterance.speaker)
        phones.update(labels)
        lengths.append(len(utterance.samples))
        opening = opening or [(utterance.speaker, " ".join(labels))]
    seconds = round(sum(lengths) / timit.RATE)
    counts = {"speakers": len(speakers), "seconds": seconds, "phones": len(phones)}
    return Summary("timit", "recordings", len(lengths), opening, counts)


def _games(path: Path) -> Summary:
    games = guesswhat.read_games([path])
    first = next(games)
    counts, tables = analyse(chain([first], games))
    opening = [(guesswhat.ANSWERS[answer], question) for question, answer in first.turns]
    total = sum(counts["statuses"].values())
    return Summary("guesswhat", "games", total, opening, counts, tables=tables)


def _scenes(path: Path) -> Summary:
    scenes = coco.read_scenes([path])
    photos = coco.photos_named(coco.nearby([path]), {scene.file_name for scene in scenes})
    counts = {
        "captions": sum(len(scene.captions) for scene in scenes),
        "boxes": sum(len(scene.boxes or ()) for scene in scenes),
        "photos": sum(1 for _ in photos),
    }
    opening = [(scene.file_name, caption) for scene in scenes[:1] for caption in scene.captions]
    return Summary("coco", "images", len(scenes), opening, counts)
