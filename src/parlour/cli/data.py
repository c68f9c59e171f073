"""parlour data"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from parlour.corpora.dialogues import Corpus, read_corpus
from parlour.corpora.public import download
from parlour.errors import InputError, unknown
from parlour.runs.report import Section

from .terminal import Json, answer, errors, parse


@dataclass(frozen=True)
class Show:
    """Recognise a corpus and summarise it."""

    path: Positional[Path]
    """A file or folder, as downloaded."""
    json: Json = False


@dataclass(frozen=True)
class Get:
    """Download a public corpus."""

    name: Positional[str]
    """multiwoz, taskmaster, personachat, sgd, scripts, camrest, woz or kvret."""
    out: Path | None = None
    """A new folder; data/NAME if left out."""
    mirror: str | None = None
    """The address of a folder that has the same files under the same names."""
    json: Json = False


def main(arguments: list[str]) -> None:
    verb, *flags = arguments or ["--help"]
    if verb in ("-h", "--help"):
        print("usage: parlour data show PATH\n       parlour data get NAME [--out FOLDER]")
    elif verb == "show":
        show = parse(Show, "data show", flags)
        with errors.status("Reading"):
            corpus = read_corpus(show.path)
        _describe(corpus, show.path, show.json)
    elif verb == "get":
        get = parse(Get, "data get", flags)
        folder = get.out or Path("data", get.name)
        with errors.status("Downloading"):
            corpus = download(get.name, folder, get.mirror)
        _describe(corpus, folder, get.json)
    else:
        raise InputError(unknown("data command", verb, ["show", "get"]))


def _describe(corpus: Corpus, path: Path, as_json: bool) -> None:
    turns = [turn for dialogue in corpus.dialogues for turn in dialogue.turns]
    splits = Counter(dialogue.split or "none" for dialogue in corpus.dialogues)
    labelled = sum(turn.acts is not None for turn in turns)
    facts = {"path": str(path), "format": corpus.format, "records": len(corpus.dialogues)}
    facts |= {"turns": len(turns), "turns_with_acts": labelled, "splits": dict(splits)}
    rows = [
        ("format", corpus.format),
        ("dialogues", f"{len(corpus.dialogues):,}"),
        ("splits", ", ".join(f"{name} {count:,}" for name, count in splits.items())),
        ("turns", f"{len(turns):,}, of which {labelled:,} have acts"),
    ]
    opening = [(turn.speaker, turn.text) for turn in corpus.dialogues[0].turns[:4]]
    answer(as_json, facts, lambda: [Section(str(path), (), rows), Section("It opens", (), opening)])
