"""What a corpus holds, whichever kind it is."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from parlour.archives.archive import Entry, walk
from parlour.errors import InputError

from . import coco, guesswhat, timit, treebank
from .dialogues.reader import Corpus, is_simulated, read_corpus
from .guesswhat.analysis import analyse
from .replies import mixture

Line = tuple[str, str]
SAMPLED_FILES = 2_000


@dataclass(frozen=True)
class Summary:
    format: str
    unit: str
    records: int
    opening: list[Line]
    counts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    tables: dict[str, Any] = field(default_factory=dict)


def summarise(path: Path) -> Summary:
    entries = walk([path], {*mixture.ENDINGS, *treebank.ENDINGS, ".phn"})
    reader = next(filter(None, map(_reader_of, islice(entries, SAMPLED_FILES))), None)
    if not reader and path.is_file() and mixture.own_format(path.name):
        reader = _replies
    summary = reader(path) if reader else of_dialogues(read_corpus(path))
    if not summary.records:
        raise InputError(". ".join([f"{path}: no {summary.unit} in it", *summary.notes]))
    return summary


def _reader_of(entry: Entry) -> Any:
    if entry.name.endswith(".phn"):
        return _recordings
    if entry.name.endswith((".json", ".jsonl")) and guesswhat.has_games(entry):
        return _games
    if is_simulated(entry):
        return lambda path: of_dialogues(read_corpus(path))
    if treebank.has_trees(entry):
        return _trees
    if mixture.format_of(entry):
        return _replies
    return _scenes if entry.name.endswith(".json") and coco.opens_like(entry.glance()) else None


def of_dialogues(corpus: Corpus) -> Summary:
    turns = [turn for dialogue in corpus.dialogues for turn in dialogue.turns]
    counts = {
        "turns": len(turns),
        "turns_with_acts": sum(turn.acts is not None for turn in turns),
        "splits": dict(Counter(dialogue.split or "none" for dialogue in corpus.dialogues)),
    }
    opening = [(turn.speaker, turn.text) for turn in corpus.dialogues[0].turns[:4]]
    return Summary(corpus.format, "dialogues", len(corpus.dialogues), opening, counts)


def _replies(path: Path) -> Summary:
    pairs, splits, opening = mixture.Mixture([path]), Counter[str](), list[Line]()
    for pair in pairs:
        splits[pair.split or "none"] += 1
        opening = opening or [("prompt", pair.prompt), ("reply", pair.reply)]
    name, counts = " + ".join(sorted(pairs.formats)), {"splits": dict(splits)}
    counts["skipped"] = dict(+pairs.skipped.counts)
    return Summary(name, "replies", splits.total(), opening, counts, pairs.skipped.notes())


def _trees(path: Path) -> Summary:
    lengths, opening = [], list[Line]()
    for entry in treebank.tree_files([path]):
        for tree in treebank.read_trees(entry.text(), entry.place):
            lengths.append(len(tree.words))
            opening = opening or [("tree", str(tree))]
    return Summary("treebank", "trees", len(lengths), opening, {"words": sum(lengths)})


def _recordings(path: Path) -> Summary:
    said = [(u.speaker, len(u.samples), u.phones) for u in timit.read_utterances([path])]
    counts = {
        "speakers": len({speaker for speaker, _, _ in said}),
        "seconds": round(sum(samples for _, samples, _ in said) / timit.RATE),
        "phones": len({phone for _, _, phones in said for _, phone in phones}),
    }
    opening = [(speaker, " ".join(p for _, p in phones)) for speaker, _, phones in said[:1]]
    return Summary("timit", "recordings", len(said), opening, counts)


def _games(path: Path) -> Summary:
    counts, tables = analyse(guesswhat.read_games([path]))
    turns = next(guesswhat.read_games([path])).turns
    opening = [(guesswhat.ANSWERS[answer], question) for question, answer in turns]
    return Summary(
        "guesswhat", "games", sum(counts["statuses"].values()), opening, counts, [], tables
    )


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
