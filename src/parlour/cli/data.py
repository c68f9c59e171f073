"""parlour data"""

from dataclasses import dataclass, replace
from pathlib import Path

from tyro.conf import Positional

from parlour.corpora.dialogues.public import download
from parlour.corpora.summary import Summary, of_dialogues, summarise
from parlour.errors import InputError, require_within, unknown
from parlour.files import new_folder
from parlour.runs.measures import tables_in
from parlour.runs.report import Section

from .terminal import Json, answer, errors, log, parse


@dataclass(frozen=True)
class Show:
    """Recognise a corpus and summarise it."""

    path: Positional[Path]
    """A file or folder, as downloaded."""
    plot: Path | None = None
    """Draw the analyses of GuessWhat?! games in this .png, .svg or .pdf file."""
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


@dataclass(frozen=True)
class Script:
    """Have scripted players write GuessWhat?! games in the official format."""

    paths: Positional[list[Path]]
    """COCO's files of boxes; drawn scenes if left out."""
    out: Path
    """A new folder, for a file of games for each split."""
    games_per_scene: int = 6
    """Games in each scene."""
    json: Json = False


def main(arguments: list[str]) -> None:
    verb, *flags = arguments or ["--help"]
    if verb in ("-h", "--help"):
        usages = (
            "show PATH [--plot FILE]",
            "get NAME [--out FOLDER]",
            "script COCO... --out FOLDER",
        )
        print("usage:", "\n       ".join(f"parlour data {usage}" for usage in usages))
    elif verb == "show":
        show = parse(Show, "data show", flags)
        with errors.status("Reading"):
            summary = summarise(show.path)
        if show.plot:
            _plot(summary, show.path, show.plot)
        _describe(summary, show.path, show.json)
    elif verb == "get":
        get = parse(Get, "data get", flags)
        folder = get.out or Path("data", get.name)
        with errors.status("Downloading"):
            corpus = download(get.name, folder, get.mirror)
        _describe(of_dialogues(corpus), folder, get.json)
    elif verb == "script":
        script = parse(Script, "data script", flags)
        require_within(script, 1, 100, "games_per_scene")
        with new_folder(script.out) as draft, errors.status("Playing"):
            from parlour.tasks.guesswhat.corpus import write_scripted

            write_scripted(script.paths, script.games_per_scene, draft)
            summary = summarise(draft)
        _describe(replace(summary, tables={}), script.out, script.json)
    else:
        raise InputError(unknown("data command", verb, ["show", "get", "script"]))


def _plot(summary: Summary, path: Path, plot: Path) -> None:
    from parlour.corpora.guesswhat.plots import game_plots
    from parlour.runs.plots import save_plot

    if not summary.tables:
        raise InputError(f"{path}: --plot draws GuessWhat?! games, and this is {summary.format}")
    players = " and ".join(summary.counts["players"])
    save_plot(game_plots(summary.tables, f"{summary.records:,} {players} games"), plot)


def _describe(summary: Summary, path: Path, as_json: bool) -> None:
    for note in summary.notes:
        log(note)
    facts = {"path": str(path), "format": summary.format, "records": summary.records}
    rows = [("format", summary.format), (summary.unit, f"{summary.records:,}")]
    for name, count in summary.counts.items():
        parts = count.items() if isinstance(count, dict) else [("", count)]
        rows.append((name.replace("_", " "), ", ".join(f"{k} {n:,}".strip() for k, n in parts)))
    opening = Section("It opens", (), summary.opening)
    sections = [Section(str(path), (), rows), *tables_in(summary.tables), opening]
    answer(as_json, facts | summary.counts | summary.tables, lambda: sections)
