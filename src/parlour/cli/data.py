"""parlour data"""

from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from parlour.corpora.public import download
from parlour.corpora.summary import Summary, of_dialogues, summarise
from parlour.errors import InputError, unknown
from parlour.runs.report import Section

from .terminal import Json, answer, errors, log, parse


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
            summary = summarise(show.path)
        _describe(summary, show.path, show.json)
    elif verb == "get":
        get = parse(Get, "data get", flags)
        folder = get.out or Path("data", get.name)
        with errors.status("Downloading"):
            corpus = download(get.name, folder, get.mirror)
        _describe(of_dialogues(corpus), folder, get.json)
    else:
        raise InputError(unknown("data command", verb, ["show", "get"]))


def _describe(summary: Summary, path: Path, as_json: bool) -> None:
    for note in summary.notes:
        log(note)
    facts = {"path": str(path), "format": summary.format, "records": summary.records}
    rows = [("format", summary.format), (summary.unit, f"{summary.records:,}")]
    for name, count in summary.counts.items():
        parts = count.items() if isinstance(count, dict) else [("", count)]
        rows.append((name.replace("_", " "), ", ".join(f"{k} {n:,}".strip() for k, n in parts)))
    sections = [Section(str(path), (), rows), Section("It opens", (), summary.opening)]
    answer(as_json, facts | summary.counts, lambda: sections)
